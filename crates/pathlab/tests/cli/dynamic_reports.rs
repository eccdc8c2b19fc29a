//! Tests of the statistics and the report of a run with dynamic scenarios. All times are synthetic.

use crate::support::{
    BAD_INPUT, FAILURE, Row, SUCCESS, TestDirectory, YARD_SCENARIO, assert_contains_all,
};

/// Each solver's time per update and per query, in microseconds.
const MEAN_TIMES: [(&str, u32, u32); 4] =
    [("astar", 1, 100), ("jps", 2, 20), ("jps-plus", 502, 10), ("dijkstra", 1, 400)];

/// Writes the run `timed`, which has the queries of `inputs` and the times of [`MEAN_TIMES`].
fn create_timed_run(inputs: &str) -> TestDirectory {
    let directory = TestDirectory::new();
    let options = "--algo astar,jps,jps-plus,dijkstra --no-report --out measured";
    directory.run_command(SUCCESS, &format!("run {inputs} {options}"));
    directory.edit_run("measured", "timed", |row| {
        let (_, update_us, query_us) =
            MEAN_TIMES.into_iter().find(|(name, ..)| *name == row["algorithm"]).unwrap();
        set_update_time(row, update_us);
        row.insert("stalled_ns".into(), String::new());
        row.insert("time_ns".into(), format!("{query_us}000")).is_some()
    });
    directory
}

/// Sets the update time of `row`, if it follows an update.
fn set_update_time(row: &mut Row, update_us: u32) {
    if !["", "0"].contains(&row["update_ns"].as_str()) {
        row.insert("update_ns".into(), format!("{update_us}000"));
    }
}

#[test]
fn report_counts_updates_and_separates_static_maps() {
    let directory = create_timed_run(&format!("starter-dynamic/doors.scen '{YARD_SCENARIO}'"));
    assert_contains_all(
        &directory.run_command(SUCCESS, "report timed"),
        &[
            "On the static maps alone jps-plus is the fastest, and on the dynamic maps alone jps is",
            "include 19 updates",
            "jps takes 2.00 µs per update and 20.0 µs per query",
        ],
    );
    let summaries = directory.read_rows("timed/summary.csv");
    let summary = &summaries[2];
    let actual =
        ["algorithm", "mean_ns", "mean_query_ns", "mean_update_ns"].map(|key| &summary[key]);
    // 10 µs + 19 × 502 µs / 200 queries.
    assert_eq!(actual, ["jps-plus", "57690.0", "10000.0", "502000.0"]);

    let rows = directory.read_rows("timed/tables/break-even.csv");
    let break_even_ranges: Vec<_> =
        rows.iter().map(|row| ["algorithm", "against", "faster"].map(|key| &row[key])).collect();
    let expected = [
        ["astar", "jps", "never"],
        ["jps", "jps-plus", "below"],
        ["jps-plus", "jps", "above"],
        ["dijkstra", "jps", "never"],
    ];
    assert_eq!(break_even_ranges, expected);
    assert_eq!(rows[2]["queries per update"].parse(), Ok(50.0));
    assert_eq!(rows[1]["range"], rows[2]["range"]);

    for stem in ["updates", "cumulative", "break-even"] {
        assert!(directory.get_path(&format!("timed/charts/{stem}.pdf")).exists(), "{stem}");
    }
    assert_contains_all(
        &directory.read_file("timed/report.html"),
        &["The time of updates is excluded.", "of which 502 µs in the update", "final state"],
    );
    let table = directory.run_command(SUCCESS, "table timed --kind break-even --baseline astar");
    assert!(table.lines().any(|line| line.contains("jps ") && line.contains("always")), "{table}");
    for arguments in ["plot cumulative timed --out a.svg", "table timed --kind updates"] {
        let output = directory.run_command(BAD_INPUT, &format!("{arguments} --dataset clean"));
        assert_contains_all(&output, &["needs a dynamic scenario"]);
    }
}

#[test]
fn compare_detects_slower_updates_before_a_tenth_of_the_queries() {
    let directory = create_timed_run("starter-dynamic/doors.scen");
    directory.run_command(SUCCESS, "compare timed timed --max-slowdown 10%");
    directory.edit_run("timed", "slower", |row| {
        if row["algorithm"] == "jps" {
            set_update_time(row, 204);
        }
        true
    });
    assert_contains_all(
        &directory.run_command(FAILURE, "compare timed slower --max-slowdown 10%"),
        &["jps: time +100.0% at the median", "astar: time +0.0%"],
    );
}

#[test]
fn wrong_path_is_drawn_only_on_static_map() {
    let directory = TestDirectory::new();
    let inputs = format!("'{YARD_SCENARIO}' starter-dynamic/doors.scen");
    directory.run_command(SUCCESS, &format!("check {inputs} --algo jps --out correct"));
    directory.edit_run("correct", "wrong", |row| {
        row["query"] != "3" || row.insert("verdict".into(), "illegal-step".into()).is_some()
    });
    directory.run_command(FAILURE, "report wrong");
    let page = directory.read_file("wrong/report.html");
    let failures: Vec<_> = page.split("<details class=\"failure\"").skip(1).collect();
    let has_diagram = failures.iter().map(|failure| failure.contains("class=\"diagrams\""));
    assert_eq!(has_diagram.collect::<Vec<_>>(), [true, false]);
    assert_contains_all(failures[1], &["The map is dynamic"]);
}
