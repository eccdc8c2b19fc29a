//! Tests of `pathlab explain` on dynamic scenarios.

use std::fs::File;
use std::io::BufReader;

use image::codecs::gif::GifDecoder;
use image::{AnimationDecoder, Frame};
use serde_json::{Value, json};

use crate::support::{BAD_INPUT, FAILURE, SUCCESS, TestDirectory, assert_contains_all};

const BLOCK_CELL: &str = "P 0 0 2 0\n";
const FREE_CELL: &str = "P 0 1 2 0\n";
const STRAIGHT_QUERY: &str = "Q 0 0 0 4 0 4\n";
const DETOUR_QUERY: &str = "Q 0 0 0 4 0 4.82842712\n";

/// Creates `a.scen`, whose map is 5×2 and whose patches block and free one cell.
fn create_scenario(commands: &[&str]) -> TestDirectory {
    let directory = TestDirectory::new();
    let format_patch = |index, symbol| format!("patch {index}\nheight 1\nwidth 1\nmap\n{symbol}\n");
    let patches = [format_patch(0, '@'), format_patch(1, '.')].concat();
    directory.write_file("a.patch", format!("type patch\npatches 2\n{patches}"));
    let header = "version 2\nheight 2\nwidth 5\ncost 1 octile\npatch a.patch\ncommands\n";
    directory.write_file("a.scen", format!("{header}{}", commands.concat()));
    directory
}

fn parse_json_lines(output: &str) -> Vec<Value> {
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn explain_replays_earlier_steps_and_shows_current_map() {
    let directory = create_scenario(&[STRAIGHT_QUERY, STRAIGHT_QUERY, BLOCK_CELL, DETOUR_QUERY]);
    let command = "explain a.scen --query 1 --algo astar,dstar-lite --json";
    let lines = parse_json_lines(&directory.run_command(SUCCESS, command));
    assert_eq!(lines[0]["expanded"], json!([[0, 0], [1, 0], [2, 0], [3, 0]]));
    assert_eq!((&lines[1]["expanded"], &lines[1]["cost"]), (&json!([]), &json!(4.0)));

    assert_contains_all(
        &directory.run_command(SUCCESS, "explain a.scen --algo subgoal --out a.trace.yaml"),
        &[
            "Query 2: 1 cell has changed since query 1.",
            "optimum is 4.828427125",
            "#",
            "subgoal: ok",
        ],
    );
    assert_contains_all(&directory.read_file("a.trace.yaml"), &["walls: [[2, 0, 1]]"]);
    for (options, message) in [("--query 3", "0 to 2"), ("--from 0,0 --to 1,1", "with --query")] {
        let output = directory.run_command(BAD_INPUT, &format!("explain a.scen {options}"));
        assert_contains_all(&output, &[message]);
    }
}

#[test]
fn replanners_are_defaults_only_on_dynamic_scenarios() {
    let directory = create_scenario(&[STRAIGHT_QUERY]);
    directory.write_file("a.txt", "S..G\n");
    for command in ["explain", "check"] {
        let output = directory.run_command(SUCCESS, &format!("{command} a.scen"));
        assert_contains_all(&output, &["dstar-lite", "lpa-star"]);
    }
    assert!(!directory.run_command(SUCCESS, "explain a.txt").contains("dstar-lite"));
}

#[test]
fn explain_checks_reference_cost_and_accepts_blocked_goal_with_no_path() {
    let directory =
        create_scenario(&[STRAIGHT_QUERY, BLOCK_CELL, STRAIGHT_QUERY, "Q 0 0 0 2 0 -1\n"]);
    assert_contains_all(&directory.run_command(FAILURE, "explain a.scen --query 1"), &["is wrong"]);
    let output = directory.run_command(SUCCESS, "explain a.scen --query 2");
    assert_contains_all(
        &output,
        &["there is no path, since 2,0 is blocked", "dstar-lite: ok", "naive: ok"],
    );
}

#[test]
fn dynamic_scenario_is_rejected_where_map_is_expected() {
    let directory = create_scenario(&[STRAIGHT_QUERY]);
    let output = directory.run_command(BAD_INPUT, "data generate-edits a.scen --workload doors");
    assert_contains_all(&output, &["a dynamic scenario, not a map"]);
}

#[cfg(unix)]
#[test]
fn command_of_failed_check_reproduces_stale_path() {
    let directory = create_scenario(&[STRAIGHT_QUERY, BLOCK_CELL, DETOUR_QUERY]);
    let script = "while read word rest; do case $word in map) echo ready;; query) echo path 900 0 0 4 0;; esac; done";
    directory.write_file("solver.sh", script);
    let output =
        directory.run_command(FAILURE, "check a.scen --solver 'mine=sh solver.sh' --algo mine");
    let line = output.lines().find(|line| line.contains(" explain ")).unwrap();
    let command = &line[line.find(" explain ").unwrap()..];
    assert_contains_all(&directory.run_command(FAILURE, command), &["Query 1", "S!X*G"]);
}

#[test]
fn animation_has_one_frame_per_query_and_highlights_blocked_cells() {
    let directory =
        create_scenario(&[STRAIGHT_QUERY, BLOCK_CELL, DETOUR_QUERY, FREE_CELL, STRAIGHT_QUERY]);
    directory.run_command(SUCCESS, "explain a.scen --algo dstar-lite --out a.gif");
    let reader = BufReader::new(File::open(directory.get_path("a.gif")).unwrap());
    let frames = GifDecoder::new(reader).unwrap().into_frames().map(Result::unwrap);
    let has_orange =
        |frame: Frame| frame.buffer().pixels().any(|pixel| pixel.0 == [230, 97, 0, 255]);
    assert_eq!(frames.map(has_orange).collect::<Vec<_>>(), [false, true, false]);
}
