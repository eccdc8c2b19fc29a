//! Tests of external solvers on dynamic scenarios.

use crate::support::{FAILURE, SUCCESS, TestDirectory, assert_contains_all};

const EXAMPLES_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/python");
const RUN_SOLVER: &str =
    "run --solver 'mine=sh solver.sh' --algo mine --threads 1 --no-report --out run a.scen";

/// Writes a corridor whose last two cells are blocked and then freed, and a solver that appends its
/// requests to `log`. It answers `map` with `ready_reply`, and runs the shell command `hook` after
/// each request.
fn create_fixture(ready_reply: &str, hook: &str) -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write_file(
        "a.patch",
        "type patch\npatches 2\npatch 0\nheight 1\nwidth 1\nmap\n@\npatch 1\nheight 1\nwidth 2\nmap\n..\n",
    );
    directory.write_file(
        "a.scen",
        "version 2\nheight 1\nwidth 5\ncost 1 octile\npatch a.patch\ncommands\nQ 0 0 0 4 0 4\n\
         P 0 0 3 0\nP 0 0 4 0\nQ 0 0 0 2 0 2\nQ 0 0 0 1 0 1\nP 0 1 3 0\nQ 0 0 0 3 0 3\n",
    );
    let script = format!(
        "while read word a b c d; do
           row=; [ $word = query ] || read row
           echo $word $a $b $c $d $row >> log
           {hook}
           case $word in
             map) echo {ready_reply};;
             patch) echo ready 30;;
             query) echo path 777 $a $b $c $d;;
           esac
         done"
    );
    directory.write_file("solver.sh", script);
    directory
}

/// Returns the `map` and `patch` requests that the solver has received.
fn read_updates(directory: &TestDirectory) -> Vec<String> {
    let log = directory.read_file("log");
    log.lines().filter(|line| !line.starts_with("query")).map(str::to_owned).collect()
}

#[test]
fn solver_that_declares_patch_receives_rectangles() {
    let directory = create_fixture("ready 5000 patch", "");
    directory.run_command(SUCCESS, RUN_SOLVER);
    assert_eq!(
        read_updates(&directory),
        ["map 5 1 octile .....", "patch 3 0 1 1 @", "patch 4 0 1 1 @", "patch 3 0 2 1 .."]
    );
    assert_eq!(directory.read_column("run/results.csv", "update_ns"), ["0", "60", "0", "30"]);
    assert_eq!(directory.read_column("run/results.csv", "time_ns"), ["777"; 4]);
}

#[test]
fn solver_without_patch_receives_whole_map_as_update() {
    let directory = create_fixture("ready 5000", "");
    directory.run_command(SUCCESS, RUN_SOLVER);
    let expected_requests = [".....", "...@@", "....."].map(|row| format!("map 5 1 octile {row}"));
    assert_eq!(read_updates(&directory), expected_requests);
    assert_eq!(directory.read_column("run/results.csv", "update_ns"), ["0", "5000", "0", "5000"]);
}

#[test]
fn restarted_solver_receives_current_map() {
    for (hook, verdict, expected_status) in [
        ("[ $word$c = query2 ] && exit 3", "crash", FAILURE),
        ("[ $word$c = query2 ] && sleep 600", "timeout", SUCCESS),
        ("[ $word$a = patch4 ] && exit 3", "crash", FAILURE),
    ] {
        let directory = create_fixture("ready patch", hook);
        directory.run_command(expected_status, &format!("{RUN_SOLVER} --timeout 500ms"));
        assert_eq!(
            directory.read_column("run/results.csv", "verdict"),
            ["ok", verdict, "ok", "ok"]
        );
        assert_eq!(read_updates(&directory)[3..], ["map 5 1 octile ...@@", "patch 3 0 2 1 .."]);
    }
}

#[test]
fn reused_process_receives_map_of_next_scenario() {
    let directory = create_fixture("ready patch", "echo $$ >> process_ids");
    let scenario = directory.read_file("a.scen");
    directory.write_file("b.scen", scenario.replace("width 5", "width 6"));
    directory.run_command(SUCCESS, &format!("{RUN_SOLVER} b.scen"));
    assert_eq!(read_updates(&directory)[4], "map 6 1 octile ......");
    let process_ids = directory.read_file("process_ids");
    assert_eq!(process_ids.lines().next(), process_ids.lines().last());
}

#[test]
fn fuzz_passes_example_solvers_with_patches_and_fails_solver_that_ignores_them() {
    let directory = TestDirectory::new();
    let terrain_solver = format!("--solver 'mine=python3 {EXAMPLES_DIRECTORY}/terrain_solver.py'");
    let output = directory.run_command(
        SUCCESS,
        &format!("fuzz {terrain_solver} --cost-rule ends --dynamic --queries 320"),
    );
    assert_contains_all(
        &output,
        &["ok    mine under octile moves and the cost rule ends, with patches"],
    );

    let source = std::fs::read_to_string(format!("{EXAMPLES_DIRECTORY}/solver.py")).unwrap();
    directory.write_file("stale.py", source.replace("free.discard((x, y))", "pass"));
    directory.write_file("correct.py", source);
    let solvers = "--solver 'correct=python3 correct.py' --solver 'stale=python3 stale.py'";
    assert_contains_all(
        &directory.run_command(FAILURE, &format!("fuzz {solvers} --dynamic --queries 160")),
        &["ok    correct under octile moves, with patches", "FAIL  stale under", "is stale"],
    );
}
