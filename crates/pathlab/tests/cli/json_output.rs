//! Tests of `--json` on `run` and `check`.

use serde_json::{Value, json};

use crate::support::{BAD_INPUT, FAILURE, PATHLAB, SUCCESS, TestDirectory};

/// Runs pathlab with `--json`, asserts that `exit_status` matches the process's, and returns the object.
fn run_with_json(directory: &TestDirectory, arguments: &str) -> Value {
    let mut command = directory.build_command(PATHLAB);
    let output = command.args(shlex::split(arguments).unwrap()).arg("--json").output().unwrap();
    let object: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(object["exit_status"], output.status.code().unwrap());
    object
}

#[test]
fn json_contains_output_directory_verdict_and_summary() {
    for (command, query_count) in [("run --no-report", 10), ("check", 12)] {
        let directory = TestDirectory::new();
        let object = run_with_json(&directory, &format!("{command} --algo astar,jps --sample 2"));
        assert_eq!((&object["exit_status"], &object["verdict"]), (&json!(SUCCESS), &json!("ok")));
        assert_eq!(object["summary"][1]["algorithm"], "jps");
        assert_eq!(object["summary"][1]["solved"], query_count);
        let summary_path = format!("{}/summary.csv", object["output_directory"].as_str().unwrap());
        assert_eq!(directory.read_column(&summary_path, "algorithm"), ["astar", "jps"]);
    }
}

#[test]
#[cfg(unix)]
fn json_reports_wrong_answers_and_errors() {
    let directory = TestDirectory::new();
    let object = run_with_json(&directory, "check --solver =mine=false --algo =mine --sample 1");
    assert_eq!((&object["exit_status"], &object["verdict"]), (&json!(FAILURE), &json!("wrong")));
    assert_eq!(object["summary"][0]["algorithm"], "=mine", "only CSV files escape formulas");

    let object = run_with_json(&directory, "run missing.scen");
    assert_eq!(
        (&object["exit_status"], &object["output_directory"]),
        (&json!(BAD_INPUT), &Value::Null)
    );
    assert!(object["error"].as_str().unwrap().contains("missing.scen"));
}
