//! Tests that the example's algorithm is available from the pathlab command line.

use assert_cmd::Command;

/// Exit status: some queries were not validated.
const UNCHECKED: i32 = 3;

#[test]
fn check_runs_and_stores_custom_algorithm() {
    let directory = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_pathlab-example"));
    command
        .current_dir(&directory)
        .args(["check", "--moves", "king", "--sample", "4", "--out", "."])
        .assert()
        .success();
    let summary = std::fs::read_to_string(directory.path().join("summary.csv")).unwrap();
    assert!(summary.contains("starter,breadth-first,21,21,0,"), "{summary}");
}

#[test]
fn commands_report_unchecked_when_custom_algorithm_is_unsupported() {
    for arguments in [
        "check --sample 2",
        "run --sample 2 --no-report",
        "check starter-terrain --moves four --sample 2",
        "explain starter/maze.map.scen --query 3",
    ] {
        let directory = tempfile::tempdir().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_pathlab-example"));
        let output = command.current_dir(&directory).args(arguments.split(' ')).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(UNCHECKED), "{text}");
        assert!(text.contains("Not run: breadth-first "), "{text}");
    }
}

#[test]
fn unreported_index_size_is_stored_as_unknown() {
    let directory = tempfile::tempdir().unwrap();
    let arguments =
        "check starter/maze.map.scen --moves four --algo naive,breadth-first --sample 1 --out .";
    let mut command = Command::new(env!("CARGO_BIN_EXE_pathlab-example"));
    command.current_dir(&directory).args(arguments.split(' ')).assert().success();
    let rows = std::fs::read_to_string(directory.path().join("preparation.csv")).unwrap();
    assert!(rows.contains(",naive,,0,") && rows.contains(",breadth-first,,,"), "{rows}");
}
