//! Tests of the A* parameters and of `pathlab ladder`, the ablation study.

use itertools::Itertools;

use crate::support::{BAD_INPUT, SUCCESS, TestDirectory, YARD_SCENARIO, assert_contains_all};

const LIST_VARIANTS: &str = "astar:open=scan/indexed-scan/heap/indexed-heap/buckets:closed=scan/hash/table:ties=depth-first/oldest/straight,astar:arity=2/3/8:ties=newest/larger-g,astar:open=scan/indexed-heap:closed=scan/table:weight=3:reopen=true";
const HEURISTIC_VARIANTS: &str = "astar:heuristic=zero/manhattan/chebyshev/euclidean/octile/differential:weight=1/1.5:reopen=false/true,bae:weight=1/1.1/3:landmarks=0/3,astar-bucket:weight=1/1.1:landmarks=0/9,nbs:landmarks=2,greedy:landmarks=0/1";
const PRUNING_VARIANTS: &str = "jps:weight=1/1.1/9:landmarks=0/8,jps-plus:weight=1/1.5:landmarks=0/2,canonical:weight=1/1.1/9:landmarks=0/4";

#[test]
fn variants_satisfy_bounds_under_every_model_with_and_without_terrain() {
    let directory = TestDirectory::new();
    directory.run_with_arguments(
        SUCCESS,
        &["fuzz", "--algo", LIST_VARIANTS, "--queries", "320", "--timeout", "1m"],
    );
    directory
        .run_with_arguments(SUCCESS, &["fuzz", "--algo", HEURISTIC_VARIANTS, "--queries", "480"]);
    directory
        .run_with_arguments(SUCCESS, &["fuzz", "--algo", PRUNING_VARIANTS, "--queries", "960"]);
    assert_contains_all(
        &directory.run_command(SUCCESS, "fuzz --terrain S=3,W=0.75 --moves four --queries 640"),
        &["naive under four moves and the cost rule ends", "dijkstra under", "jps under"],
    );
}

#[test]
fn list_variants_change_list_steps_but_not_expansions() {
    let directory = TestDirectory::new();
    let algorithms = "naive,astar:open=scan/indexed-scan/heap/indexed-heap/buckets:closed=scan/hash/table:ties=oldest";
    directory.run_with_arguments(
        SUCCESS,
        &["check", "starter/rooms.map.scen", "--sample", "4", "--algo", algorithms, "--out", "run"],
    );
    let expansions = directory.read_column("run/summary.csv", "mean_expanded");
    assert!(expansions.len() == 16 && expansions.iter().all_equal(), "{expansions:?}");
    assert!(
        directory.read_column("run/summary.csv", "mean_list_steps").iter().unique().count() >= 10
    );
}

#[test]
fn order_preserving_parameters_do_not_change_expansions() {
    let directory = TestDirectory::new();
    for (output_directory, weight) in [("plain", ""), ("weighted", ":weight=1.5")] {
        let list_parameters = "open=heap/scan/indexed-scan/indexed-heap/buckets:closed=table/hash";
        let default_specs = if weight.is_empty() { "astar,astar:weight=1," } else { "" };
        directory.run_command(SUCCESS, &format!("check --sample 6 --algo {default_specs}astar{weight}:{list_parameters} --out {output_directory}"));
        let rows = directory.read_rows(&format!("{output_directory}/results.csv"));
        for rows in rows.chunk_by(|a, b| a["query"] == b["query"]) {
            assert!(
                rows.len() >= 10 && rows.iter().map(|row| &row["expanded"]).all_equal(),
                "{rows:?}"
            );
        }
    }
}

#[test]
fn reexpansion_counter_matches_trace() {
    let directory = TestDirectory::new();
    let arguments = "starter/caves.map.scen --algo astar:weight=2:reopen=true/false,jps:weight=3";
    directory.run_command(SUCCESS, &format!("check {arguments} --sample 20 --out run"));
    let mut total_reexpansion_count = 0;
    for rows in directory.read_rows("run/results.csv").chunks(3) {
        let traces = directory.run_command(
            SUCCESS,
            &format!("explain {arguments} --query {} --json", rows[0]["query"]),
        );
        for (row, trace) in rows.iter().zip(traces.lines()) {
            let trace: serde_json::Value = serde_json::from_str(trace).unwrap();
            let cells = trace["expanded"].as_array().unwrap();
            let reexpansion_count = cells.len() - cells.iter().unique().count();
            if row["algorithm"].ends_with("false") {
                assert_eq!((reexpansion_count, row["counters"].as_str()), (0, ""));
            } else {
                assert_eq!(row["counters"], format!("reexpanded={reexpansion_count}"));
            }
            total_reexpansion_count += reexpansion_count;
        }
    }
    assert!(total_reexpansion_count > 0);
}

#[test]
fn suboptimality_bound_follows_parameters_and_movement_model() {
    let directory = TestDirectory::new();
    for (moves, spec, expected_bound) in [
        ("octile", "astar:heuristic=manhattan", "a legal path"),
        ("four", "astar:heuristic=manhattan", "optimal"),
        ("king", "astar:heuristic=euclidean", "a legal path"),
        ("octile", "astar:weight=1.5", "at most 1.5 times the optimum"),
        ("octile", "astar:weight=2:heuristic=zero", "optimal"),
    ] {
        let output_directory = format!("{moves}-{spec}").replace(':', "-");
        directory.run_with_arguments(
            SUCCESS,
            &["check", YARD_SCENARIO, "--moves", moves, "--algo", spec, "--out", &output_directory],
        );
        assert_contains_all(
            &directory.read_file(&format!("{output_directory}/run.json")),
            &[&format!("\"promise\": \"{expected_bound}\"")],
        );
    }
}

#[test]
fn sweep_report_charts_measured_suboptimality() {
    let directory = TestDirectory::new();
    let output = directory.run_command(
        SUCCESS,
        "run --sample 6 --algo astar:weight=1/1.2/2,astar:landmarks=4 --out run",
    );
    assert_contains_all(&output, &["each within its suboptimality bound"]);
    let read_numeric_column = |column| {
        directory
            .read_column("run/summary.csv", column)
            .iter()
            .map(|value| value.parse::<f64>().unwrap())
            .collect_vec()
    };
    let (max_cost_ratios, mean_expansions) =
        (read_numeric_column("max_cost_ratio"), read_numeric_column("mean_expanded"));
    assert!(
        max_cost_ratios[0] <= 1.0
            && 1.0 < max_cost_ratios[1]
            && max_cost_ratios[1] <= 1.2
            && max_cost_ratios[2] <= 2.0,
        "{max_cost_ratios:?}"
    );
    assert!(mean_expansions[3] < mean_expansions[0] / 2.0, "{mean_expansions:?}");
    assert_contains_all(&directory.read_file("run/charts/parameter.svg"), &["astar, by weight"]);
    assert!(directory.get_path("run/charts/suboptimality.svg").exists());
}

#[test]
fn invalid_parameter_is_rejected_with_suggestion() {
    for (spec, expected_message) in [
        ("astar:wieght=2", "Did you mean 'weight'?"),
        ("astar:ties=olderst", "Did you mean 'oldest'?"),
        ("astra:weight=2", "Did you mean 'astar'?"),
        ("astar:weight=0.5", "a number from 1 to 100"),
        ("astar:weight=2:weight=3", "given twice"),
        ("astar:open=scan:arity=3", "has an arity"),
        ("dijkstra:weight=2", "takes no parameters"),
        ("jps:landmark=2", "Did you mean 'landmarks'?"),
        ("jps:weight", "NAME=VALUE"),
        ("bfs", "does not support octile"),
    ] {
        assert_contains_all(
            &TestDirectory::new().run_with_arguments(BAD_INPUT, &["check", "--algo", spec]),
            &[expected_message],
        );
    }
}

#[test]
fn ladder_writes_tables_and_charts() {
    let directory = TestDirectory::new();
    let output =
        directory.run_command(SUCCESS, &format!("ladder '{YARD_SCENARIO}' --repeat 1 --out study"));
    assert_contains_all(&output, &["closed-table", "exponent", "all 18 solvers agree"]);
    assert!(directory.read_column("study/summary.csv", "mean_expanded")[..5].iter().all_equal());
    assert_contains_all(
        &directory.read_file("study/charts/ladder.svg"),
        &["yard: time", "yard: expansions", "yard: list steps"],
    );
    directory.run_command(SUCCESS, "plot ladder study --preset slides --out slide.svg");
    assert_contains_all(
        &directory.read_file("slide.svg"),
        &["width=\"960pt\" height=\"540pt\"", "\nlist steps\n", "font-size=\"128\""],
    );
    assert!(
        directory.get_path("study/charts/growth.pdf").exists()
            && directory.get_path("study/tables/ladder.tex").exists()
    );
    directory.run_command(BAD_INPUT, &format!("ladder '{YARD_SCENARIO}' --out study"));
    // Resuming would give the ablation steps different names, so it is rejected.
    directory.mark_incomplete("study");
    assert_contains_all(
        &directory.run_command(BAD_INPUT, "run --resume --out study"),
        &["was tuned-loop"],
    );
}

#[test]
fn parameters_are_order_independent_and_contradictions_are_rejected() {
    let directory = TestDirectory::new();
    let run_check = |expected_status, parameters: [&str; 2], output_directory: &str| {
        let algorithm = format!("astar:{}", parameters.join(":"));
        directory.run_command(
            expected_status,
            &format!(
                "check starter/maze.map.scen --sample 5 --algo {algorithm} --out {output_directory}"
            ),
        )
    };
    for [first, second] in [["landmarks=0", "heuristic=differential"], ["open=heap", "arity=8"]] {
        assert_contains_all(
            &run_check(BAD_INPUT, [first, second], "rejected"),
            &[first, "contradicts", second],
        );
        assert_contains_all(
            &run_check(BAD_INPUT, [second, first], "rejected"),
            &[first, "contradicts", second],
        );
    }
    run_check(SUCCESS, ["landmarks=2", "heuristic=differential"], "forward");
    run_check(SUCCESS, ["heuristic=differential", "landmarks=2"], "backward");
    assert_eq!(
        directory.read_column("forward/results.csv", "expanded"),
        directory.read_column("backward/results.csv", "expanded")
    );
}
