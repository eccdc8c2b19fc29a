//! Tests of `pathlab data generate-edits` and of the data set `starter-dynamic`.

use crate::support::{BAD_INPUT, SUCCESS, TestDirectory, assert_contains_all, list_file_names};

#[test]
fn generated_reference_costs_pass_the_check() {
    let directory = TestDirectory::new();
    directory.run_command(SUCCESS, "data generate costmap --size 48x40 --out 'my map.map'");
    for map in ["starter/maze.map", "'my map.map'"] {
        for workload in ["doors", "buildings", "navigation"] {
            let options = format!("--workload {workload} --queries 30 --out edits");
            directory.run_command(SUCCESS, &format!("data generate-edits {map} {options}"));
        }
    }
    assert!(directory.read_file("edits/my_map-doors-1.patch").starts_with("type terrain-patch"));
    directory.run_command(SUCCESS, "check edits --algo astar,petgraph --out run");
    let flags = directory.read_column("run/results.csv", "published_ok");
    assert!(flags.len() > 240 && flags.iter().all(|flag| flag == "true"));
}

#[test]
fn existing_file_is_replaced_only_with_force() {
    let directory = TestDirectory::new();
    let command = "data generate-edits starter/rooms.map --workload doors --queries 20 --out out";
    directory.write_file("out/rooms-doors-1.scen", "mine");
    assert_contains_all(
        &directory.run_command(BAD_INPUT, command),
        &["rooms-doors-1.scen", "--force"],
    );
    assert_eq!(list_file_names(&directory.get_path("out")), ["rooms-doors-1.scen"]);
    assert_eq!(directory.read_file("out/rooms-doors-1.scen"), "mine");
    directory.run_command(SUCCESS, &format!("{command} --force"));
    assert!(directory.read_file("out/rooms-doors-1.scen").starts_with("version 2"));
}

#[test]
fn unsuitable_map_or_option_is_explained() {
    let directory = TestDirectory::new();
    for (name, row) in [("blocked", "@@"), ("single", ".@"), ("pair", "..")] {
        let map = format!("type octile\nheight 1\nwidth 2\nmap\n{row}\n");
        directory.write_file(&format!("{name}.map"), map);
    }
    for (arguments, expected_message) in [
        ("blocked.map --workload doors", "no free cell"),
        ("single.map --workload navigation", "are connected"),
        ("pair.map --workload buildings", "pair.map: the map is too small"),
        ("pair.map --workload navigation", "senses no new obstacle"),
        ("pair.map --workload doors --queries 10", "would have no update"),
        ("pair.map --workload doors --sensor-radius 3", "applies to --workload navigation"),
        ("pair.map --workload navigation --queries-per-update 3", "applies to doors"),
    ] {
        let output =
            directory.run_command(BAD_INPUT, &format!("data generate-edits {arguments} --out out"));
        assert_contains_all(&output, &[expected_message]);
    }
    assert!(!directory.get_path("out").exists());

    directory.write_file("open.txt", "....................\n".repeat(20));
    let output = directory
        .run_command(SUCCESS, "data generate-edits open.txt --workload doors --queries 50");
    assert_contains_all(&output, &["no narrow passage", "4 updates and 50 queries"]);
}

#[test]
fn starter_dynamic_has_every_workload_and_runs_replanning_algorithms() {
    let directory = TestDirectory::new();
    directory.run_command(SUCCESS, "run starter-dynamic --sample 2 --no-report --out run");
    let rows = directory.read_rows("run/results.csv");
    for scenario in ["doors.scen", "buildings.scen", "navigation.scen"] {
        assert!(rows.iter().any(|row| row["scenario"] == scenario && row["update_ns"] != "0"));
    }
    for algorithm in ["astar", "jps-plus", "dstar-lite", "lpa-star"] {
        assert!(rows.iter().any(|row| row["algorithm"] == algorithm), "{algorithm}");
    }
}
