//! Tests that a verdict claims only what was validated.

use itertools::Itertools;

use crate::support::{BAD_INPUT, FAILURE, SUCCESS, TestDirectory, UNCHECKED, assert_contains_all};

#[test]
fn check_reports_optimum_source_for_generated_reference_costs() {
    let directory = TestDirectory::new();
    for (output_directory, options, expected_sources) in [
        ("alone", "--algo jps", ["oracle", "stated"]),
        ("two", "--algo jps,astar", ["agreement", "oracle"]),
        ("four", "--algo jps --moves four", ["alone", "oracle"]),
    ] {
        let output = directory.run_command(
            SUCCESS,
            &format!("check {options} --unreachable 0% --out {output_directory}"),
        );
        let settled_by =
            directory.read_column(&format!("{output_directory}/results.csv"), "settled_by");
        assert_eq!(settled_by.iter().sorted().dedup().collect_vec(), expected_sources);
        assert_contains_all(&output, &["the oracle for 65 queries"]);
        assert_eq!(output.contains("agree"), output_directory == "two", "{output}");
        assert!(!output.contains("published"), "{output}");
    }
}

#[test]
#[cfg(unix)]
fn unanswered_queries_give_unchecked_exit_status() {
    let directory = TestDirectory::new();
    directory.write_corridor(".", 4, "test $c = 3 && sleep 600");
    directory.write_file("walled/a.map", "type octile\nheight 1\nwidth 3\nmap\n..@\n");
    directory.write_file("walled/a.scen", "version 1\n0 a.map 3 1 0 0 2 0 2\n");
    let hanging_solver = "a.scen --solver 'mine=sh solver.sh' --timeout 1s";
    let unresponsive_solver = "a.scen --solver 'mine=sleep 600' --prepare-timeout 100ms";
    for (options, expected_statuses, expected_message) in [
        (hanging_solver, [SUCCESS, UNCHECKED], "mine left 1 of its 3 queries unanswered"),
        (unresponsive_solver, [UNCHECKED, UNCHECKED], "mine answered none of its 3 queries"),
        ("a.scen --algo jps,ch --prepare-memory 1B", [UNCHECKED, UNCHECKED], "ch answered none"),
        ("walled", [UNCHECKED, UNCHECKED], "none of 1 query got an answer"),
    ] {
        directory.run_command(expected_statuses[0], &format!("run {options} --no-report"));
        assert_contains_all(
            &directory.run_command(expected_statuses[1], &format!("check {options}")),
            &["UNCHECKED", expected_message],
        );
    }
    directory
        .run_command(FAILURE, &format!("check {unresponsive_solver} --solver 'malformed=yes'"));
}

#[test]
fn report_counts_agreement_among_solvers_that_answered() {
    let directory = TestDirectory::new();
    directory.run_command(SUCCESS, "run --sample 2 --no-report --out run");
    directory.edit_run("run", "slow", |row| {
        row["algorithm"] != "naive" || row.insert("verdict".into(), "timeout".into()).is_some()
    });
    let headline = "OK: the solvers that answered agree on the optimal cost on 10 of 10 queries.";
    assert_contains_all(
        &directory.run_command(SUCCESS, "report slow"),
        &[headline, "naive: 10 timeout"],
    );
}

#[test]
fn report_and_compare_reject_different_maps_with_same_name() {
    let directory = TestDirectory::new();
    directory.write_file("set/a.scen", "version 1\n0 a.map 3 2 0 0 2 0 2\n");
    for (output_directory, rows) in
        [("a", "...\n...\n"), ("b", ".@.\n...\n"), ("resaved", "...\r\n...\r\n")]
    {
        directory.write_file("set/a.map", format!("type octile\nheight 2\nwidth 3\nmap\n{rows}"));
        directory.run_command(
            SUCCESS,
            &format!("check set --algo jps --ignore-reference --out {output_directory}"),
        );
    }
    directory.run_command(SUCCESS, "compare a resaved");
    for command in ["report", "compare"] {
        assert_contains_all(
            &directory.run_command(BAD_INPUT, &format!("{command} a b")),
            &["map a.map differs"],
        );
    }
    std::fs::remove_file(directory.get_path("b/run.json")).unwrap();
    assert_contains_all(
        &directory.run_command(BAD_INPUT, "report a b"),
        &["has a different optimal cost"],
    );
}

#[test]
#[cfg(target_os = "linux")]
fn check_distinguishes_map_names_with_invalid_utf8() {
    use std::os::unix::ffi::OsStrExt;
    let directory = TestDirectory::new();
    directory.write_file("set/.keep", "");
    for name in [b"caf\xe9.map", b"caf\xe8.map"] {
        let path = directory.get_path("set").join(std::ffi::OsStr::from_bytes(name));
        std::fs::write(path, "type octile\nheight 1\nwidth 3\nmap\n...\n").unwrap();
    }
    assert_contains_all(
        &directory.run_command(SUCCESS, "check set --algo jps --queries 3 --out run"),
        &["6 of 6 queries"],
    );
    assert_eq!(
        directory.read_column("run/preparation.csv", "map"),
        ["caf\\xE8.map", "caf\\xE9.map"]
    );
}

#[test]
fn merge_and_report_detect_query_replaced_by_duplicate() {
    let directory = TestDirectory::new();
    for shard in [1, 2] {
        let check_command = "check starter/maze.map.scen --algo jps,astar --sample 8";
        directory.run_command(SUCCESS, &format!("{check_command} --shard {shard}/2 --out {shard}"));
    }
    let [first_shard, second_shard] =
        ["1", "2"].map(|shard| directory.read_file(&format!("{shard}/results.csv")));
    let [first_shard, second_shard] =
        [&first_shard, &second_shard].map(|text| text.lines().collect_vec());
    for (output_directory, duplicated_rows) in [
        ("foreign", &second_shard[3..5]),
        ("own", &first_shard[1..3]),
        ("half", &[first_shard[3], first_shard[3]]),
    ] {
        directory.write_file(
            "1/results.csv",
            [&first_shard[..3], duplicated_rows, &first_shard[5..]].concat().join("\n") + "\n",
        );
        assert_contains_all(
            &directory.run_command(BAD_INPUT, &format!("merge 1 2 --out {output_directory}")),
            &["results.csv line"],
        );
    }
    assert_contains_all(
        &directory.run_command(SUCCESS, "report 1"),
        &["PARTIAL", "Rows are missing"],
    );
}

#[test]
#[cfg(unix)]
fn explain_handles_enclosed_goal_and_detour_on_large_map() {
    const SIDE: usize = 2500;
    let directory = TestDirectory::new();
    let mut rows = vec![".".repeat(SIDE); SIDE];
    for (y, enclosure_row) in [(9, "@@@"), (10, "@.@"), (11, "@@@")] {
        rows[y].replace_range(9..12, enclosure_row);
    }
    directory.write_file(
        "a.map",
        format!("type octile\nheight {SIDE}\nwidth {SIDE}\nmap\n{}", rows.join("\n")),
    );
    let output = directory.run_command(SUCCESS, "explain a.map --from 0,0 --to 10,10 --algo jps");
    assert_contains_all(&output, &["there is no path"]);
    directory.write_file(
        "solver.sh",
        format!(
            "head -n {} >/dev/null; echo ready; read query; echo path 1 0 0 2 0 3 1 4 0",
            SIDE + 1
        ),
    );
    let output = directory.run_command(
        FAILURE,
        "explain a.map --from 0,0 --to 4,0 --solver 'mine=sh solver.sh' --algo mine",
    );
    assert_contains_all(&output, &["the step from 2,0 to 3,1 leaves every optimal path"]);
}
