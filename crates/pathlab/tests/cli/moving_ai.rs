//! Tests on Moving AI benchmark files, which are not distributed with the project. `PATHLAB_MOVINGAI`
//! names a directory that contains `suite`, `legacy`, `mapf`, and the original archives in `zips`.

use crate::support::{FAILURE, SUCCESS, TestDirectory, assert_contains_all};

fn get_benchmark_path(name: &str) -> String {
    format!("{}/{name}", std::env::var("PATHLAB_MOVINGAI").expect("PATHLAB_MOVINGAI is set"))
}

#[test]
#[ignore = "needs PATHLAB_MOVINGAI"]
fn check_matches_reference_costs_on_sample_of_every_archive() {
    for name in ["dao", "bg512", "sc1", "street", "room", "random", "suite", "mapf"] {
        let directory = TestDirectory::new();
        let mut dataset = get_benchmark_path(name);
        if !["suite", "mapf"].contains(&name) {
            directory.run_with_arguments(
                SUCCESS,
                &["data", "fetch", name, "--mirror", &get_benchmark_path("zips")],
            );
            dataset = name.to_owned();
        }
        let algorithms = "astar,astar-bucket,dijkstra,jps,jps-plus,subgoal";
        directory.run_command(
            SUCCESS,
            &format!("check '{dataset}' --algo {algorithms} --sample 4 --timeout 1m --out run"),
        );
        assert!(
            directory.read_rows("run/results.csv").iter().all(|row| row["verdict"] == "ok"
                && ["published", "oracle"].contains(&&*row["settled_by"])),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs PATHLAB_MOVINGAI"]
fn hierarchies_match_all_reference_costs_on_benchmark_maps() {
    let inputs = ["brc202d", "AR0011SR", "16room_000", "maze512-8-0", "AcrosstheCape"]
        .map(|name| get_benchmark_path(&format!("suite/{name}.map.scen")));
    let mut arguments = vec!["check", "--algo", "ch,hub-labels"];
    arguments.extend(inputs.iter().map(String::as_str));
    assert_contains_all(
        &TestDirectory::new().run_with_arguments(SUCCESS, &arguments),
        &["OK: all 2 solvers agree on the optimal cost"],
    );
}

#[test]
#[ignore = "needs PATHLAB_MOVINGAI"]
fn check_matches_weighted_reference_costs_without_cost_table() {
    let directory = TestDirectory::new();
    directory.run_with_arguments(
        SUCCESS,
        &["data", "fetch", "weighted", "--mirror", &get_benchmark_path("zips")],
    );
    let maps = "data/weighted/Map3.map data/weighted/Map17.map";
    let output = directory.run_command(
        SUCCESS,
        &format!("check {maps} --algo astar,dijkstra,jps --sample 4 --timeout 1m --out run"),
    );
    assert_contains_all(&output, &["published costs", "mean of its two ends"]);
    assert_eq!(directory.read_column("run/results.csv", "published_ok"), ["true"; 24]);
}

#[test]
#[ignore = "needs PATHLAB_MOVINGAI"]
fn check_passes_legacy_scenarios_and_refutes_invalid_one() {
    let directory = TestDirectory::new();
    for name in ["arena", "arena2", "AR0011SR", "brc000d"] {
        directory.run_with_arguments(
            SUCCESS,
            &[
                "check",
                &get_benchmark_path(&format!("legacy/{name}.map.scen")),
                "--algo",
                "jps",
                "--out",
                name,
            ],
        );
        let verdicts = directory.read_column(&format!("{name}/results.csv"), "verdict");
        assert!(verdicts.len() > 100 && verdicts.iter().all(|verdict| verdict == "ok"), "{name}");
    }
    let output = directory.run_with_arguments(
        FAILURE,
        &[
            "check",
            &get_benchmark_path("legacy/battleground.map.scen"),
            "--algo",
            "jps",
            "--sample",
            "200",
        ],
    );
    assert_contains_all(&output, &["REFUTED", "invalid-query", "no wrong answer"]);
}

#[test]
#[ignore = "needs PATHLAB_MOVINGAI"]
fn polyanya_and_hub_labels_agree_on_benchmark_maps() {
    let maps = ["brc202d", "AR0011SR", "16room_000"]
        .map(|name| get_benchmark_path(&format!("suite/{name}.map.scen")));
    let output = TestDirectory::new().run_command(
        SUCCESS,
        &format!(
            "check {} --moves any-angle --algo polyanya,hub-labels --sample 500",
            maps.join(" ")
        ),
    );
    assert_contains_all(&output, &["OK: all 2 solvers agree on the optimal cost"]);
}
