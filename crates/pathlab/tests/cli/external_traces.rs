//! Tests of the `trace` request of the line protocol.

use serde_json::{Value, json};

use crate::support::{FAILURE, SUCCESS, TestDirectory, assert_contains_all};

const EXAMPLES_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/python");
const EXPLAIN_SOLVER: &str =
    "explain a.map --from 0,0 --to 2,0 --solver 'mine=sh solver.sh' --algo mine";

/// Writes a corridor, and a solver that answers `map` with `ready_reply`. It runs the shell command
/// `trace_hook` before its answer to a `trace` request.
fn create_fixture(ready_reply: &str, trace_hook: &str) -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write_file("a.map", "type octile\nheight 1\nwidth 3\nmap\n...\n");
    let script = format!(
        "while read word a b c d; do
           case $word in
             map) read row; echo {ready_reply};;
             trace) {trace_hook}; echo path 777 $a $b $c $d;;
             query) echo path 777 $a $b $c $d;;
           esac
         done"
    );
    directory.write_file("solver.sh", script);
    directory
}

fn explain_as_json(directory: &TestDirectory, command_line: &str) -> Value {
    let output = directory.run_command(SUCCESS, &format!("{command_line} --json"));
    serde_json::from_str(output.lines().next().unwrap()).unwrap()
}

#[test]
fn example_solvers_send_events_in_unit_of_path_costs() {
    for (script, costs, [first_h, second_g, second_h]) in [
        ("solver.py", "1 1 1", [2.0, 1.0, 1.0]),
        ("solver.py", "3 3 3", [6.0, 3.0, 3.0]),
        ("terrain_solver.py", "1 4 2", [0.0, 2.5, 0.0]),
    ] {
        let directory = TestDirectory::new();
        directory.write_file("a.map", format!("type terrain\nheight 1\nwidth 3\nmap\n{costs}\n"));
        directory.write_file("solver.sh", format!("python3 '{EXAMPLES_DIRECTORY}/{script}'"));
        let command_line = format!("{EXPLAIN_SOLVER} --cost-rule ends --out a.trace.yaml");
        let expected = json!([
            {"x": 0, "y": 0, "g": 0.0, "h": first_h, "f": first_h},
            {"x": 1, "y": 0, "g": second_g, "h": second_h, "f": second_g + second_h},
        ]);
        assert_eq!(explain_as_json(&directory, &command_line)["expansions"], expected, "{costs}");
        let event = format!("generating, id: \"1,0\", pId: \"0,0\", x: 1, y: 0, g: {second_g},");
        assert_contains_all(&directory.read_file("a.trace.yaml"), &[&event]);
    }
}

#[test]
fn trace_is_sent_only_by_explain_and_only_if_declared() {
    let directory = create_fixture("ready", "exit 3");
    assert_eq!(explain_as_json(&directory, EXPLAIN_SOLVER)["expanded"], json!([]));

    let directory = create_fixture("ready 5 trace", "exit 3");
    directory.run_command(FAILURE, EXPLAIN_SOLVER);
    directory
        .run_command(SUCCESS, "check a.map --solver 'mine=sh solver.sh' --algo mine --out run");
}

#[test]
fn malformed_event_is_crash_that_quotes_line() {
    for (line, expected_cause) in [
        ("expand 1 0 1", "expected 'expand X Y G H'"),
        ("expand 1 0 nan 1", "finite G and H"),
        ("generate 1.5 0 1 1 0 0", "integer coordinates"),
        ("expand 3 0 1 1", "the cell 3,0 is outside the map"),
        ("generate 1 0 1 1 0 -1", "the cell 0,-1 is outside the map"),
        ("debug output", "expected 'path NANOSECONDS"),
    ] {
        let directory = create_fixture("ready trace", &format!("echo expand 0 0 0 2; echo {line}"));
        let output = directory.run_command(FAILURE, EXPLAIN_SOLVER);
        assert_contains_all(&output, &["mine: crash", line, expected_cause]);
    }
}

#[test]
fn solver_that_sends_events_forever_times_out() {
    let directory = create_fixture("ready trace", "while echo expand 0 0 0 2; do sleep 0.01; done");
    let search = explain_as_json(&directory, &format!("{EXPLAIN_SOLVER} --timeout 200ms"));
    assert_eq!((&search["verdict"], &search["expanded"][0]), (&json!("timeout"), &json!([0, 0])));
}

#[test]
fn json_values_and_posthoc_events_are_limited() {
    let directory = create_fixture("ready trace", "yes expand 0 0 0 2 | head -n 500123");
    let options = "--timeout 5m --json --out a.trace.yaml";
    let output = directory.run_command(SUCCESS, &format!("{EXPLAIN_SOLVER} {options}"));
    let (json_line, messages) = output.split_once('\n').unwrap();
    let search: Value = serde_json::from_str(json_line).unwrap();
    let counts = ["expanded", "expansions"].map(|key| search[key].as_array().unwrap().len());
    assert_eq!((counts, &search["are_expansions_truncated"]), ([500_123, 10_000], &json!(true)));
    assert_contains_all(messages, &["the first 500,000 events, and omits 123;", "NAME.html"]);
    assert_eq!(directory.read_file("a.trace.yaml").matches("type: expanding").count(), 500_000);
}
