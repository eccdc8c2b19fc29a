//! Tests of `run`, `check` and the commands that continue a run, on dynamic scenarios.

use std::fmt::Write;

use crate::support::{
    BAD_INPUT, FAILURE, SUCCESS, TestDirectory, YARD_SCENARIO, assert_contains_all,
};

/// A wall with a door at 2,0 and a gap at 2,2; a closed door; an open door; and a swamp.
const DOOR_PATCHES: &str = "type patch\npatches 4
patch 0\nheight 3\nwidth 1\nmap\n.\n@\n.
patch 1\nheight 1\nwidth 1\nmap\n@
patch 2\nheight 1\nwidth 1\nmap\n.
patch 3\nheight 1\nwidth 1\nmap\nS\n";

/// Two queries each with the door open, with it closed, and with the gap closed too. In the last
/// two steps, the goal and the start are blocked. The columns are `4c` and `8c-ncc`.
const DOOR_CYCLE: &str = "P 0 0 2 0
Q 0 0 0 4 0 4 4\nQ 0 4 0 0 0 4 4
P 0 1 2 0
Q 0 0 0 4 0 8 6.82842712\nQ 0 1 0 3 0 6 6
P 0 1 2 2
Q 0 0 0 4 0 -1 -1\nQ 0 0 0 1 1 2 1.41421356
Q 0 0 0 2 0 -1 -1\nQ 0 2 0 0 0 -1 -1\n";
pub const STEPS_PER_CYCLE: usize = 8;

/// Writes `NAME.scen`, which repeats [`DOOR_CYCLE`] `cycle_count` times, and its patch file.
pub fn write_door_scenario(directory: &TestDirectory, name: &str, cycle_count: usize) {
    let header = "version 2\nheight 3\nwidth 5\ncost 2 4c 8c-ncc\npatch door.patch\ncommands\n";
    directory
        .write_file(&format!("d/{name}.scen"), header.to_owned() + &DOOR_CYCLE.repeat(cycle_count));
    directory.write_file("d/door.patch", DOOR_PATCHES);
}

fn create_door_directory() -> TestDirectory {
    let directory = TestDirectory::new();
    write_door_scenario(&directory, "door", 1);
    directory
}

fn replace_in_file(directory: &TestDirectory, path: &str, old: &str, new: &str) {
    directory.write_file(path, directory.read_file(path).replacen(old, new, 1));
}

#[test]
fn run_verifies_each_step_on_its_own_map_and_times_only_updates() {
    let directory = create_door_directory();
    directory.run_command(SUCCESS, "run d --algo naive,astar,jps,ch --no-report --out run");
    let rows = directory.read_rows("run/results.csv");
    let costs = ["4", "4", "6.828427125", "6", "", "1.414213562", "", ""];
    assert_eq!(rows.len(), 4 * STEPS_PER_CYCLE);
    for row in rows {
        let query_index: usize = row["query"].parse().unwrap();
        let parse_cost = |text: &str| text.parse::<f64>().ok();
        assert_eq!(parse_cost(&row["cost"]), parse_cost(costs[query_index]), "{row:?}");
        assert_eq!([&row["verdict"], &row["published_ok"]], ["ok", "true"], "{row:?}");
        let update_ns: u64 = row["update_ns"].parse().unwrap();
        assert_eq!(update_ns > 0, [2, 4].contains(&query_index), "{row:?}");
    }
    assert_contains_all(&directory.read_file("run/run.json"), &["\"format_version\": 3"]);

    directory.run_command(SUCCESS, "run --algo jps --sample 1 --no-report --out static");
    assert_eq!(directory.read_column("static/results.csv", "update_ns"), [""; 5]);
}

#[test]
fn check_uses_cost_column_of_its_movement_model() {
    let directory = create_door_directory();
    for (moves, expected) in [("four", "true"), ("king", ""), ("any-angle", "")] {
        directory.run_command(SUCCESS, &format!("check d --moves {moves} --out {moves}"));
        let values = directory.read_column(&format!("{moves}/results.csv"), "published_ok");
        assert!(values.iter().all(|value| value == expected), "{moves}: {values:?}");
    }
    let rows = directory.read_rows("any-angle/results.csv");
    assert!(rows.iter().any(|row| row["octile_cost"] == "6.828427125"));
}

#[test]
fn check_refutes_wrong_reference_cost_and_wrong_no_path() {
    for (old, new, location) in [
        ("8 6.82842712", "8 4", "line 11"),
        ("8 6.82842712", "8 -1", "line 11"),
        ("4 0 -1 -1", "4 0 -1 4", "line 14"),
    ] {
        let directory = create_door_directory();
        replace_in_file(&directory, "d/door.scen", old, new);
        assert_contains_all(
            &directory.run_command(FAILURE, "check d --algo jps"),
            &["REFUTED", location],
        );
        directory.run_command(SUCCESS, "check d --algo jps --moves four --out four");
    }
}

#[test]
fn blocked_endpoint_is_invalid_unless_reference_is_no_path() {
    let directory = create_door_directory();
    replace_in_file(&directory, "d/door.scen", "Q 0 2 0 0 0 -1 -1", "Q 0 2 0 0 0 2 2");
    directory.run_command(SUCCESS, "check d --algo astar --out run");
    assert_eq!(directory.read_column("run/results.csv", "verdict")[6..], ["ok", "invalid-query"]);
}

#[test]
fn terrain_option_applies_to_later_patches() {
    let directory = create_door_directory();
    replace_in_file(&directory, "d/door.scen", "P 0 1 2 0", "P 0 3 2 0");
    directory
        .run_command(SUCCESS, "check d --terrain S=3 --cost-rule entered --algo astar --out run");
    let costs = directory.read_column("run/results.csv", "cost");
    assert_eq!([&costs[0], &costs[2]].map(|cost| cost.parse::<f64>().unwrap()), [4.0, 6.0]);
    assert_contains_all(
        &directory.run_command(BAD_INPUT, "check d --terrain S=3 --algo ch"),
        &["terrain"],
    );
}

#[test]
fn sample_keeps_whole_snapshots_with_their_updates() {
    let directory = TestDirectory::new();
    write_door_scenario(&directory, "door", 10);
    directory.run_command(SUCCESS, "run d --algo astar --sample 10 --no-report --out run");
    let mut actual = String::new();
    for row in directory.read_rows("run/results.csv") {
        assert_eq!([&row["verdict"], &row["published_ok"]], ["ok", "true"], "{row:?}");
        let marker = if row["update_ns"] == "0" { " " } else { " P " };
        write!(actual, "{marker}{}", row["query"]).unwrap();
    }
    assert_eq!(actual, " P 10 11 P 28 29 30 31 P 50 51 P 68 69 70 71");
}

#[test]
fn quadratic_sample_depends_on_largest_map_and_skipped_rows_keep_update_time() {
    // The initial map has one free row, and the update frees the others.
    const SIDE: usize = 256;
    let directory = TestDirectory::new();
    let format_patch = |patch_id, symbol: &str| {
        let rows = format!("{}\n", symbol.repeat(SIDE)).repeat(SIDE - 1);
        format!("patch {patch_id}\nheight {}\nwidth {SIDE}\nmap\n{rows}", SIDE - 1)
    };
    let patches = [format_patch(0, "@"), format_patch(1, ".")].concat();
    directory.write_file("a.patch", format!("type patch\npatches 2\n{patches}"));
    let header = format!("version 2\nheight {SIDE}\nwidth {SIDE}\ncost 1 octile\npatch a.patch");
    let queries = "Q 0 0 0 1 0 1\n".repeat(4);
    directory.write_file(
        "a.scen",
        format!("{header}\ncommands\nP 0 0 0 1\n{queries}P 0 1 0 1\n{queries}"),
    );
    directory.run_command(SUCCESS, "run a.scen --algo naive --no-report --out run");
    let rows = directory.read_rows("run/results.csv");
    assert_eq!(rows.iter().filter(|row| row["verdict"] == "ok").count(), 4);
    assert_eq!(rows[4]["verdict"], "skipped");
    assert!(rows[4]["update_ns"].parse::<u64>().unwrap() > 0);
}

#[test]
fn shards_threads_and_add_reproduce_rows_of_whole_run() {
    let directory = TestDirectory::new();
    write_door_scenario(&directory, "long", 40);
    write_door_scenario(&directory, "short", 2);
    let command = format!("run d '{YARD_SCENARIO}' --repeat 2 --no-report");
    directory.run_command(SUCCESS, &format!("{command} --algo astar,jps --threads 1 --out whole"));
    // One of the shards has no dynamic map.
    for shard in 1..=3 {
        let options = format!("--algo astar,jps --threads 3 --shard {shard}/3 --out shard-{shard}");
        directory.run_command(SUCCESS, &format!("{command} {options}"));
    }
    directory.run_command(SUCCESS, "merge shard-1 shard-2 shard-3 --no-report --out merged");
    directory.assert_same_rows("whole", "merged");

    directory.run_command(SUCCESS, &format!("{command} --algo astar --out base"));
    directory.run_command(SUCCESS, "add base --algo jps --out added");
    for column in ["algorithm", "cost", "expanded"] {
        let read_column = |run| directory.read_column(&format!("{run}/results.csv"), column);
        assert_eq!(read_column("added"), read_column("whole"));
    }
}

#[test]
fn resume_and_merge_reject_changed_patch_file() {
    let directory = create_door_directory();
    directory.run_command(SUCCESS, "check d --algo jps --shard 1/2 --out first");
    replace_in_file(&directory, "d/door.patch", "S", "G");
    directory.run_command(SUCCESS, "check d --algo jps --shard 2/2 --out second");
    for command in ["check --resume --out first", "merge first second --out merged"] {
        let output = directory.run_command(BAD_INPUT, command);
        assert_contains_all(&output, &["the dynamic map of d/door.scen has changed"]);
    }
}

#[test]
fn inputs_other_than_valid_scenario_are_rejected_with_cause() {
    let directory = create_door_directory();
    assert_contains_all(&directory.run_command(SUCCESS, "data info d"), &["updates     2", "5x3"]);
    assert_contains_all(
        &directory.run_command(BAD_INPUT, "check d/door.patch"),
        &["pass the scenario"],
    );
    assert_contains_all(
        &directory.run_command(BAD_INPUT, "check d --radius 1"),
        &["no map import option"],
    );
    replace_in_file(&directory, "d/door.scen", "door.patch", "missing.patch");
    let output = directory.run_command(BAD_INPUT, "check d");
    assert_contains_all(&output, &["door.scen line 5", "missing.patch' was not found"]);
}

#[test]
#[ignore = "needs PATHLAB_DYNAMIC"]
fn check_matches_reference_costs_of_gppc_scenarios() {
    let input = std::env::var("PATHLAB_DYNAMIC").expect("PATHLAB_DYNAMIC is set");
    let directory = TestDirectory::new();
    directory
        .run_command(SUCCESS, &format!("check '{input}' --algo jps-plus --timeout 1m --out run"));
    let rows = directory.read_rows("run/results.csv");
    assert!(rows.iter().all(|row| row["verdict"] == "ok" && row["published_ok"] == "true"));
    let no_path_count = rows.iter().filter(|row| row["cost"].is_empty()).count();
    assert_eq!((rows.len(), no_path_count), (4200, 200));
}
