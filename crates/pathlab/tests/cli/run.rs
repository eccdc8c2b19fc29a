//! Tests of `pathlab run`, `check`, `fuzz` and `algorithms`.

use itertools::Itertools;

use crate::support::{
    BAD_INPUT, SUCCESS, TestDirectory, UNCHECKED, YARD_SCENARIO, assert_contains_all,
    list_file_names,
};

#[test]
fn run_writes_complete_run_directory_with_default_options() {
    let directory = TestDirectory::new();
    let output = directory.run_command(SUCCESS, "run --sample 8");
    assert_contains_all(
        &output,
        &["OK: all 4 solvers agree on the optimal cost on 40 of 40 queries."],
    );
    let run_directory = format!("reports/{}", list_file_names(&directory.get_path("reports"))[0]);
    assert_eq!(
        list_file_names(&directory.get_path(&run_directory)),
        [
            ".report-hashes",
            "charts",
            "experiment.toml",
            "preparation.csv",
            "report.html",
            "results.csv",
            "run.json",
            "summary.csv",
            "tables"
        ]
    );
    assert_eq!(
        directory.read_column(&format!("{run_directory}/results.csv"), "algorithm")[..4],
        ["naive", "astar", "dijkstra", "jps"]
    );
    assert_eq!(directory.read_rows(&format!("{run_directory}/preparation.csv")).len(), 5 * 4);

    let manifest: serde_json::Value =
        serde_json::from_str(&directory.read_file(&format!("{run_directory}/run.json"))).unwrap();
    assert_eq!((&manifest["format_version"], &manifest["complete"]), (&2.into(), &true.into()));
    assert_eq!(manifest["maps"][0]["sha256"].as_str().unwrap().len(), 64);
}

#[test]
fn check_rows_are_independent_of_thread_count() {
    let directory = TestDirectory::new();
    for thread_count in ["1", "2", "7"] {
        directory.run_with_arguments(
            SUCCESS,
            &["check", "--algo", "astar,jps", "--threads", thread_count, "--out", thread_count],
        );
        assert_eq!(
            directory.read_file("1/results.csv"),
            directory.read_file(&format!("{thread_count}/results.csv"))
        );
    }
    assert!(directory.read_column("1/results.csv", "time_ns").iter().all(String::is_empty));
}

#[test]
fn run_finishes_each_repeat_on_all_maps_before_next_repeat() {
    let directory = TestDirectory::new();
    directory.run_command(SUCCESS, "run --algo jps --sample 2 --repeat 3 --no-report --out run");
    let repeats = directory.read_column("run/results.csv", "repeat");
    assert_eq!(
        repeats.iter().dedup_with_count().collect_vec(),
        [(10, &"0".into()), (10, &"1".into()), (10, &"2".into())]
    );
    assert_eq!(directory.read_column("run/summary.csv", "queries"), ["10"]);
    assert!(!directory.get_path("run/report.html").exists());
}

#[test]
fn sample_is_stratified_by_path_cost() {
    let directory = TestDirectory::new();
    directory
        .run_command(SUCCESS, &format!("check '{YARD_SCENARIO}' --algo jps --sample 2 --out run"));
    assert_eq!(directory.read_column("run/results.csv", "cost"), ["6.000000000", "15.828427125"]);
}

#[test]
fn run_rejects_output_directory_with_existing_run() {
    let directory = TestDirectory::new();
    directory.run_command(SUCCESS, &format!("check '{YARD_SCENARIO}' --out run"));
    let original_results = directory.read_file("run/results.csv");
    assert_contains_all(
        &directory.run_command(BAD_INPUT, &format!("run '{YARD_SCENARIO}' --out run")),
        &["already contains a run"],
    );
    assert_eq!(directory.read_file("run/results.csv"), original_results);
}

#[test]
fn solver_selection_follows_movement_model_and_rejects_unsupported_solver() {
    let directory = TestDirectory::new();
    for (moves, expected) in
        [("four", "naive-4 naive astar dijkstra jps"), ("king", "naive astar dijkstra")]
    {
        let output = directory.run_with_arguments(
            SUCCESS,
            &["check", YARD_SCENARIO, "--moves", moves, "--out", moves],
        );
        assert_eq!(
            directory.read_column(&format!("{moves}/summary.csv"), "algorithm").join(" "),
            expected
        );
        assert_contains_all(&output, &["the oracle for 1 query"]);
    }
    assert_contains_all(
        &directory.run_command(BAD_INPUT, "check --algo jps --moves king"),
        &["jps does not support king"],
    );
    assert_contains_all(
        &directory.run_command(BAD_INPUT, "check --algo dijsktra"),
        &["Did you mean 'dijkstra'?"],
    );
    assert!(!directory.get_path("reports").exists());
}

#[test]
fn oracle_checks_every_map_with_small_sample() {
    let output =
        TestDirectory::new().run_command(SUCCESS, "check --moves four --algo jps --sample 3");
    assert_contains_all(&output, &["the oracle for 5 queries"]);
}

#[test]
fn run_samples_naive_solver_on_large_map_and_counts_timeouts() {
    let directory = TestDirectory::new();
    directory.write_file(
        "field.map",
        format!(
            "type octile\nheight 300\nwidth 300\nmap\n{}",
            (".".repeat(300) + "\n").repeat(300)
        ),
    );
    let output = directory.run_command(
        UNCHECKED,
        "run field.map --algo naive,jps --timeout 1ns --no-report --out run",
    );
    assert_contains_all(
        &output,
        &["naive: 4 timeout", "196 skipped", "jps: 200 timeout", "UNCHECKED"],
    );
}

#[test]
fn check_reports_blocked_endpoint_as_invalid_query() {
    let directory = TestDirectory::new();
    directory.write_file("a.map", "type octile\nheight 1\nwidth 3\nmap\n..@\n");
    directory.write_file("a.scen", "version 1\n0 a.map 3 1 0 0 2 0 2\n0 a.map 3 1 0 0 1 0 1\n");
    let output = directory.run_command(SUCCESS, "check a.scen --algo jps --out run");
    assert_eq!(directory.read_column("run/results.csv", "verdict"), ["invalid-query", "ok"]);
    assert_contains_all(&output, &["1 invalid-query", "1 of 2 queries"]);
}

#[test]
fn algorithms_lists_registry_as_json() {
    let algorithms: serde_json::Value =
        serde_json::from_str(&TestDirectory::new().run_command(SUCCESS, "algorithms --json"))
            .unwrap();
    assert_eq!(
        algorithms[0],
        serde_json::json!({"name": "naive-4", "published_name": "A*", "moves": ["four"], "cost_rules": [], "optimal": true, "parameters": []})
    );
}

#[test]
fn fuzz_passes_for_every_built_in_algorithm() {
    let output = TestDirectory::new().run_command(SUCCESS, "fuzz --queries 1600");
    let count_passes = |fragment: &str| {
        output.lines().filter(|line| line.starts_with("ok") && line.contains(fragment)).count()
    };
    assert_eq!(count_passes(" moves: "), 16 * 5 + 3 * 4 + 2 + 5 + 6, "{output}");
    assert_eq!(
        ["touched: ", "ends: ", "entered: "].map(count_passes),
        [16, 16, 14].map(|count| count * 5 + 3 * 4),
        "{output}"
    );
    assert_contains_all(
        &output,
        &["ok    jps-plus under four moves and the cost rule ends, with patches"],
    );
}

#[test]
fn preprocessing_records_thread_count_and_is_skipped_over_budget() {
    let directory = TestDirectory::new();
    let base_command =
        "run starter/maze.map.scen --algo jps,ch,hub-labels --sample 5 --threads 3 --no-report";
    directory.run_command(SUCCESS, &format!("{base_command} --out ample"));
    assert_eq!(directory.read_column("ample/preparation.csv", "threads"), ["1", "3", "3"]);
    for (output_directory, budget, reason) in [
        ("small", "--prepare-memory 20kB", "memory limit of 20 kB"),
        ("brief", "--prepare-timeout 1ns", "time limit of 1ns"),
    ] {
        let output = directory
            .run_command(UNCHECKED, &format!("{base_command} {budget} --out {output_directory}"));
        assert_contains_all(&output, &["hub-labels: 5 skipped", reason]);
        assert_eq!(
            directory.read_column(&format!("{output_directory}/results.csv"), "verdict")[..3],
            ["ok", "skipped", "skipped"]
        );
    }
    assert_contains_all(
        &directory.run_command(UNCHECKED, "fuzz --algo ch --prepare-memory 1B"),
        &["memory limit of 1 B", "UNCHECKED"],
    );
    assert_contains_all(
        &directory.run_command(BAD_INPUT, "run --prepare-memory 500"),
        &["with its unit"],
    );
}
