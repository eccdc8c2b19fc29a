//! Tests of the solutions and prefixes that a solver reports before its answer.

use itertools::Itertools;

use crate::support::{
    BAD_INPUT, FAILURE, SUCCESS, TestDirectory, UNCHECKED, YARD_SCENARIO, assert_contains_all,
};

const SOLVER_OPTIONS: &str = "--solver 'mine=sh solver.sh' --algo mine";

/// Writes a corridor with one query, from 0,0 to 22,0. The solver runs the shell command
/// `query_hook`, and then answers with the time 777.
fn create_fixture(query_hook: &str) -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write_corridor(".", 25, query_hook);
    directory.write_file("a.scen", "version 1\n0 a.map 25 1 0 0 22 0 22\n");
    directory
}

/// Returns the mean of `metric` for the only solver of the run in `run_directory`.
fn read_mean(directory: &TestDirectory, run_directory: &str, metric: &str) -> String {
    let options = format!("--metric {metric} --by none --force --out table.csv");
    directory.run_command(SUCCESS, &format!("table {run_directory} {options}"));
    directory.read_file("table.csv").lines().last().unwrap().split(',').nth(1).unwrap().to_owned()
}

#[test]
fn reported_paths_survive_repeats_shards_and_resumption() {
    let directory = create_fixture(
        "echo solution 100 0 0 24 0 22 0; echo prefix 200 0 0 19 0; echo solution 300 0 0 23 0 22 0;
         echo prefix 400 0 0 7 0 20 0; echo prefix 500 0 0 21 0",
    );
    for shard in [1, 2] {
        let options = format!("--repeat 3 --shard {shard}/2 --no-report --out shard-{shard}");
        directory.run_command(SUCCESS, &format!("run a.scen {SOLVER_OPTIONS} {options}"));
    }
    directory.run_command(SUCCESS, "merge shard-1 shard-2 --no-report --out run");
    let text = directory.read_file("run/results.csv");
    directory.write_file("run/results.csv", &text[..text.len() - 5]);
    directory.mark_incomplete("run");
    directory.run_command(SUCCESS, "run --resume --out run");
    assert_eq!(
        directory.read_column("run/results.csv", "solutions"),
        ["26.000000000@100 24.000000000@300"; 3]
    );
    assert_eq!(directory.read_column("run/results.csv", "first_moves_ns"), ["400"; 3]);

    directory.edit_run("run", "edited", |row| {
        let time_ns = ["10", "90", "20"][row["repeat"].parse::<usize>().unwrap()];
        row.insert("solutions".into(), format!("26@{time_ns}"));
        row.insert("first_moves_ns".into(), format!("{time_ns}0"));
        true
    });
    assert_eq!(read_mean(&directory, "edited", "first-solution"), "20");
    assert_eq!(read_mean(&directory, "edited", "first-moves"), "200");

    directory
        .edit_run("run", "malformed", |row| row.insert("solutions".into(), "26".into()).is_some());
    let output = directory.run_command(BAD_INPUT, "table malformed");
    assert_contains_all(&output, &["\"26\", which is not COST@NANOSECONDS"]);
}

#[test]
fn invalid_reported_path_fails_query_and_is_named() {
    for (query_hook, verdict, detail) in [
        (
            "echo solution 1 0 0 22 0; echo prefix 1 0 0; echo solution 2 0 0 25 0 22 0",
            "illegal-step",
            "solution 2: the step from 24,0 to 25,0 leaves the map",
        ),
        (
            "echo solution 1 0 0 21 0",
            "wrong-endpoint",
            "solution 1: the path runs from 0,0 to 21,0",
        ),
        (
            "echo prefix 1 0 0 2 0 1 0",
            "illegal-step",
            "prefix 1 has 1,0 where the final path has 3,0",
        ),
        ("echo prefix 1 0 0; echo prefix 1 0 0 23 0", "illegal-step", "prefix 2 is longer than"),
        ("echo solution 1", "crash", "expected 'solution NANOSECONDS X Y X Y ...'"),
        ("echo prefix 5 0 0; echo prefix 4 0 0", "crash", "less than the 5 of an earlier line"),
        ("echo prefix 778 0 0", "crash", "less than the 778 of an earlier line"),
        ("yes prefix 1 0 0", "crash", "at most 1000 solutions and prefixes"),
    ] {
        let directory = create_fixture(query_hook);
        let output =
            directory.run_command(FAILURE, &format!("check a.scen {SOLVER_OPTIONS} --out run"));
        assert_eq!(directory.read_column("run/results.csv", "verdict"), [verdict], "{query_hook}");
        assert_contains_all(&output, &[detail]);
    }
}

#[test]
fn solution_refutes_final_path_that_matches_wrong_reference_cost() {
    let directory = create_fixture("echo solution 1 0 0 $c 0; echo path 2 0 0 24 0 $c 0; continue");
    // The oracle always solves the first query, so only the second depends on the solution.
    directory
        .write_file("a.scen", "version 1\n0 a.map 25 1 0 0 24 0 24\n0 a.map 25 1 0 0 22 0 26\n");
    directory.run_command(FAILURE, &format!("check a.scen {SOLVER_OPTIONS} --out run"));
    assert_eq!(directory.read_column("run/results.csv", "verdict"), ["ok", "suboptimal"]);
}

#[test]
fn solutions_within_timeout_are_kept_and_charted() {
    // The solver replies at once, and states times beyond the timeout of one minute.
    let directory = create_fixture(
        "echo solution 100 0 0 24 0 22 0; echo solution 70000000000 0 0 22 0;
         echo path 80000000000 0 0 22 0; continue",
    );
    let options = format!("{SOLVER_OPTIONS} --timeout 1m --no-report --out run");
    directory.run_command(UNCHECKED, &format!("run a.scen {options}"));
    let row = &directory.read_rows("run/results.csv")[0];
    assert_eq!([&row["verdict"], &row["solutions"]], ["timeout", "26.000000000@100"]);
    directory.run_command(SUCCESS, "plot anytime run --out chart.svg");
    assert_contains_all(&directory.read_file("chart.svg"), &["90% of queries", "mine†"]);
}

#[test]
fn built_in_anytime_search_gets_chart_in_default_report() {
    let directory = TestDirectory::new();
    let options = "--algo ara,astar --no-report --out run";
    directory.run_command(SUCCESS, &format!("run '{YARD_SCENARIO}' {options}"));
    for row in directory.read_rows("run/results.csv") {
        let costs =
            row["solutions"].split_whitespace().map(|entry| entry.split('@').next().unwrap());
        let expected_last_cost = (row["algorithm"] == "ara").then_some(&*row["cost"]);
        assert_eq!(costs.collect_vec().last().copied(), expected_last_cost, "{row:?}");
        assert_eq!(row["first_moves_ns"], row["time_ns"]);
    }
    directory.run_command(SUCCESS, "report run");
    assert_contains_all(&directory.read_file("run/charts/anytime.svg"), &["ara", "astar"]);
}
