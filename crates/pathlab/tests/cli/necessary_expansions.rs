//! Tests of `--count-necessary` and its metrics.

use crate::support::{BAD_INPUT, SUCCESS, TestDirectory, YARD_SCENARIO, assert_contains_all};

#[test]
fn necessary_count_matches_hand_computed_value() {
    let wall_map = "type octile\nheight 3\nwidth 3\nmap\n.@.\n.@.\n...\n";
    let terrain_map = "type terrain\nheight 1\nwidth 4\nmap\n2 6 2 2\n";
    for (map, query, options, expected) in [
        // Along the only path, f is 2, 2 + √2, 2 + 2√2, 4 + √2 and then C* = 6.
        (wall_map, "3 3 0 0 2 0 6", "", "4"),
        // With the Manhattan distance, f is 2, 4 and then 6.
        (wall_map, "3 3 0 0 2 0 6", "--moves four", "2"),
        // h is twice the distance, so f is 6, 8 and then C* = 10.
        (terrain_map, "4 1 0 0 3 0 10", "--cost-rule ends", "2"),
    ] {
        let directory = TestDirectory::new();
        directory.write_file("a.map", map);
        directory.write_file("a.scen", format!("version 1\n0 a.map {query}\n"));
        let options = format!("{options} --algo astar --repeat 2 --count-necessary --out run");
        directory.run_command(SUCCESS, &format!("run a.scen --no-report {options}"));
        assert_eq!(directory.read_column("run/results.csv", "necessary"), [expected, ""]);
    }
}

#[test]
fn optimal_astar_expands_every_necessary_node() {
    for inputs in ["starter", "starter --moves king", "starter-terrain"] {
        let directory = TestDirectory::new();
        let options = "--algo astar --sample 2 --count-necessary --out run";
        directory.run_command(SUCCESS, &format!("check {inputs} {options}"));
        let rows = directory.read_rows("run/results.csv");
        let mut necessary_total = 0;
        for row in rows.iter().filter(|row| !row["optimal_cost"].is_empty()) {
            let [necessary, expanded] =
                ["necessary", "expanded"].map(|column| row[column].parse::<u64>().unwrap());
            assert!(necessary <= expanded, "{row:?}");
            necessary_total += necessary;
        }
        assert!(necessary_total > 0);
    }
}

#[test]
fn necessary_metrics_require_count_necessary() {
    let directory = TestDirectory::new();
    let check_command = format!("check '{YARD_SCENARIO}' --algo astar");
    directory.run_command(SUCCESS, &format!("{check_command} --out plain"));
    for command in
        ["table plain --metric necessary", "plot spread plain --metric expansion-ratio --out a.svg"]
    {
        assert_contains_all(&directory.run_command(BAD_INPUT, command), &["--count-necessary"]);
    }

    directory.edit_run("plain", "counted", |row| {
        row.extend([("necessary".into(), "4".into()), ("expanded".into(), "10".into())]);
        true
    });
    let output = directory.run_command(SUCCESS, "table counted --metric expansion-ratio");
    assert_contains_all(&output, &["expanded / necessary", "2.50"]);

    let output = directory.run_command(BAD_INPUT, "check --count-necessary --moves any-angle");
    assert_contains_all(&output, &["--count-necessary cannot be used with --moves any-angle"]);
}
