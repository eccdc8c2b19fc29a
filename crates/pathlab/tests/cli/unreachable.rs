//! `--unreachable` on scenario files, and its default in `check`.

use crate::support::{FAILURE, SUCCESS, TestDirectory, assert_contains_all};

/// Returns the index of each query in `run_directory` that has no path.
fn list_unreachable_queries(directory: &TestDirectory, run_directory: &str) -> Vec<String> {
    let rows = directory.read_rows(&format!("{run_directory}/results.csv")).into_iter();
    rows.filter(|row| row["optimal_cost"].is_empty()).map(|row| row["query"].clone()).collect()
}

#[test]
fn only_check_adds_unreachable_queries_to_starter_set_by_default() {
    let directory = TestDirectory::new();
    // Two of the five maps have several components.
    for (command, run_directory, expected_queries) in [
        ("check", "default", &["200", "200"][..]),
        ("check --unreachable 0%", "none", &[]),
        ("run --no-report", "timed", &[]),
        ("run --no-report --unreachable 50%", "half", &["200", "201", "200", "201"]),
    ] {
        directory.run_command(
            SUCCESS,
            &format!("{command} --algo jps --sample 4 --out {run_directory}"),
        );
        assert_eq!(list_unreachable_queries(&directory, run_directory), expected_queries);
    }
}

#[test]
fn printed_command_reproduces_crash_on_added_query() {
    let directory = TestDirectory::new();
    directory.write_corridor("set", 2, "[ $c != 3 -a $a != 3 ] || exit 9");
    directory.write_file("set/a.map", "type octile\nheight 1\nwidth 4\nmap\n..@.\n");
    directory.write_file("set/a.scen", "version 1\n0 a.map 4 1 0 0 1 0 1\n");
    let check_command = "check set --solver 'mine=sh set/solver.sh' --algo mine";
    directory.run_command(SUCCESS, check_command);
    directory.run_command(FAILURE, &format!("{check_command} --unreachable 1% --out run"));
    let command = directory.read_column("run/verdicts.csv", "command").remove(0);
    let (_, arguments) = command.split_once(" explain ").unwrap();
    assert_contains_all(
        &directory.run_command(FAILURE, &format!("explain {arguments}")),
        &["mine: crash"],
    );
}

#[test]
fn unreachable_queries_follow_last_step_of_dynamic_scenario() {
    let directory = TestDirectory::new();
    directory.run_command(
        SUCCESS,
        "data generate-edits starter/random.map --workload buildings --queries 20 --out set",
    );
    directory.run_command(SUCCESS, "check set --algo jps --unreachable 10% --out run");
    assert!(list_unreachable_queries(&directory, "run").ends_with(&["20".into(), "21".into()]));
}

#[test]
fn unreachable_option_warns_if_every_map_has_one_component() {
    let command = "check starter/maze.map --algo jps --sample 2 --unreachable 10%";
    assert_contains_all(
        &TestDirectory::new().run_command(SUCCESS, command),
        &["--unreachable generated no query"],
    );
}
