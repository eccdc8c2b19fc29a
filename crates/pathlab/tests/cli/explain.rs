//! Tests of `pathlab explain`.

use serde_json::{Value, json};

use crate::support::{
    BAD_INPUT, FAILURE, SUCCESS, TestDirectory, YARD_SCENARIO, assert_contains_all, list_file_names,
};

#[test]
fn explain_json_lists_path_cells_and_expansions_in_order() {
    let directory = TestDirectory::new();
    directory.write_file("a.map", "type octile\nheight 1\nwidth 6\nmap\n....@.\n");
    let output =
        directory.run_command(SUCCESS, "explain a.map --from 0,0 --to 3,0 --algo astar,jps --json");
    let lines: Vec<Value> =
        output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let path = json!([[0, 0], [1, 0], [2, 0], [3, 0]]);
    let expansions = [0, 1, 2]
        .map(|x| json!({"x": x, "y": 0, "g": f64::from(x), "h": f64::from(3 - x), "f": 3.0}));
    assert_eq!(
        lines[0],
        json!({
            "algorithm": "astar", "verdict": "ok", "cost": 3.0, "path": path,
            "expanded": [[0, 0], [1, 0], [2, 0]],
            "expansions": expansions, "are_expansions_truncated": false,
        })
    );
    assert_eq!((&lines[1]["path"], &lines[1]["expanded"]), (&path, &json!([[0, 0]])));

    let unreachable_output =
        directory.run_command(SUCCESS, "explain a.map --from 0,0 --to 5,0 --algo jps --json");
    assert_contains_all(&unreachable_output, &["\"cost\":null", "\"path\":[]"]);
    assert_contains_all(
        &directory.run_command(BAD_INPUT, "explain a.map --from 0,0 --to 6,0"),
        &["goal (6,0) is outside"],
    );
}

#[test]
fn explain_draws_small_map_in_terminal() {
    let directory = TestDirectory::new();
    assert_contains_all(
        &directory.run_command(SUCCESS, &format!("explain '{YARD_SCENARIO}' --query 0 --algo jps")),
        &["optimum is 3.000000000", "  S**G@.......\n"],
    );
    assert_contains_all(
        &directory.run_command(BAD_INPUT, &format!("explain '{YARD_SCENARIO}' --query 8")),
        &["numbered 0 to 7"],
    );
}

#[test]
fn explain_writes_images_and_traces_and_overwrites_only_with_force() {
    let directory = TestDirectory::new();
    let explain_arguments = ["explain", YARD_SCENARIO, "--query", "3", "--algo", "astar,jps"];
    let output_arguments =
        ["--out", "a.png", "--out", "a.svg", "--out", "a.gif", "--out", "a.trace.yaml"];
    directory.run_with_arguments(SUCCESS, &[&explain_arguments[..], &output_arguments].concat());
    for (file_name, signature) in [
        ("a.png", &b"\x89PNG"[..]),
        ("a.svg", b"<svg"),
        ("a.gif", b"GIF89a"),
        ("a-astar.trace.yaml", b"version: 1.4.0"),
    ] {
        assert!(
            std::fs::read(directory.get_path(file_name)).unwrap().starts_with(signature),
            "{file_name}"
        );
    }
    assert_contains_all(
        &directory.read_file("a-astar.trace.yaml"),
        &[
            "{ type: generating, id: \"1,0\", pId: \"0,0\", x: 1, y: 0, g: 1, h: 12.485281, f: 13.485281 }",
            "walls: [[4, 0, 1], [1, 1, 2]",
        ],
    );
    assert_contains_all(
        &directory
            .run_with_arguments(BAD_INPUT, &[&explain_arguments[..], &["--out", "a.png"]].concat()),
        &["a.png exists"],
    );
    directory.run_with_arguments(
        SUCCESS,
        &[&explain_arguments[..], &["--out", "a.png", "--force"]].concat(),
    );
}

#[test]
fn explain_writes_one_trace_per_solver_with_long_names() {
    let directory = TestDirectory::new();
    let sweep = "astar:open=indexed-scan:closed=scan:ties=oldest:weight=1/2";
    directory.run_command(
        SUCCESS,
        &format!("explain '{YARD_SCENARIO}' --query 3 --algo {sweep} --out a.trace.yaml --force"),
    );
    assert_eq!(list_file_names(&directory.get_path("")).len(), 2);
}

#[test]
fn explain_marks_blocked_cell_on_invalid_path() {
    let directory = TestDirectory::new();
    directory.write_file("a.txt", "S.#.G\n.....\n");
    let script = "while read word rest; do case $word in map) echo ready;; query) echo path 900 0 0 4 0;; esac; done";
    directory.write_file("solver.sh", script);
    assert_contains_all(
        &directory.run_command(FAILURE, "explain a.txt --solver 'mine=sh solver.sh' --algo mine"),
        &["S!X*G"],
    );
}
