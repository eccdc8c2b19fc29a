//! Tests of `--agent-size` and of the inflation cost.

use std::sync::Arc;
use std::time::Duration;

use pathlab::harness::{
    InProcessSolver, ResourceLimits, Solver, adapt_to_agent_size, explain_query,
};
use pathlab::verify::{AgentModel, Oracle};
use pathlab::{Grid, Moves, Query, Verdict};

use crate::support::{BAD_INPUT, FAILURE, SUCCESS, TestDirectory, assert_contains_all};

const DOORS: &str = include_str!("../imports/agents/doors.txt");

/// A directory with `doors.txt`: a wall with a door one cell wide, and another two cells wide.
fn create_doors_directory() -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write_file("doors.txt", DOORS);
    directory
}

#[test]
fn explain_finds_the_door_that_fits_the_agent() {
    let directory = create_doors_directory();
    let query = "doors.txt --blocked 1 --from 1,2 --to 8,2 --algo astar,jps";
    for (agent_size, expected) in [
        (1, "8,2, the optimum is 7."),
        (2, "with a 2x2 agent, the optimum is 16.656854249."),
        (3, "there is no path."),
        (4, "there is no path, since the agent does not fit at 8,2."),
    ] {
        let command = format!("explain {query} --agent-size {agent_size} --out {agent_size}.svg");
        // The wall is one cell thick only on the original map.
        assert_contains_all(&directory.run_command(SUCCESS, &command), &[expected, ".@."]);
    }
    assert_contains_all(&directory.read_file("2.svg"), &["2x2", "fill-opacity"]);
}

#[test]
fn verifier_rejects_answers_from_grid_derived_for_another_size() {
    let rows: Vec<_> = DOORS.lines().map(|row| row.replace(' ', "")).collect();
    let grid =
        Grid::from_fn(11, 12, |cell| rows[cell.y as usize].as_bytes()[cell.x as usize] == b'0');
    let solvers = [1, 2, 3].map(|derived_size| {
        let solver: Arc<dyn Solver> = Arc::new(InProcessSolver::new(Oracle, true));
        adapt_to_agent_size(solver, derived_size)
    });
    let agent = AgentModel { movement: Moves::Octile.into(), size: 2 };
    let limits = ResourceLimits {
        query_timeout: Duration::from_mins(1),
        preprocessing_timeout: None,
        max_preprocessing_bytes: usize::MAX,
    };
    let query = Query::new((1, 2), (8, 2));
    let traces = explain_query(&grid.unwrap(), agent, query, None, &solvers, limits).traces;
    let verdicts: Vec<_> = traces.iter().map(|trace| trace.validation.verdict).collect();
    assert_eq!(verdicts, [Verdict::IllegalStep, Verdict::Ok, Verdict::FalseNoPath]);
    assert_contains_all(&traces[0].validation.detail, &["footprint onto the blocked cell 5,3"]);
}

#[test]
fn agent_size_is_stored_and_compared() {
    let directory = create_doors_directory();
    let input = "doors.txt --blocked 1 --queries 12 --algo jps";
    let output = directory.run_command(SUCCESS, &format!("run {input} --agent-size 2 --out two"));
    assert_contains_all(&output, &["The agent is 2x2 cells", "on 12 of 12 queries"]);
    assert_contains_all(&directory.read_file("two/experiment.toml"), &["agent-size = 2"]);
    assert_contains_all(&directory.read_file("two/report.html"), &["octile, agent size 2"]);
    let output = directory.run_command(SUCCESS, "add two --algo astar --out added");
    assert_contains_all(&output, &["The agent is 2x2 cells", "all 2 solvers agree"]);

    directory.run_command(SUCCESS, &format!("check {input} --agent-size 1 --shard 1/2 --out a"));
    directory.run_command(SUCCESS, &format!("check {input} --agent-size 2 --shard 2/2 --out b"));
    directory.run_command(SUCCESS, &format!("check {input} --shard 2/2 --out c"));
    directory.run_command(SUCCESS, "merge a c --out one");
    directory.mark_incomplete("b");
    for (command, expected) in [
        ("check --resume --out b --agent-size 3", "--agent-size was 2 and is now 3"),
        ("merge a b --out mixed", "--agent-size was not set and is now 2"),
        ("add two --algo dijkstra --agent-size 3", "cannot be changed"),
        ("compare one two", "agent size 2"),
    ] {
        assert_contains_all(&directory.run_command(BAD_INPUT, command), &[expected]);
    }
}

#[test]
fn scenario_costs_are_unused_and_unfitting_endpoints_are_invalid() {
    let directory = create_doors_directory();
    directory.run_command(SUCCESS, "data import doors.txt --blocked 1 --queries 30 --out a.map");
    let output = directory.run_command(SUCCESS, "check a.map.scen --agent-size 2 --algo jps");
    assert_contains_all(
        &output,
        &["are for an agent of size 1", "invalid-query (the agent does not fit at an endpoint)"],
    );
}

#[test]
fn generated_scenarios_fit_the_agent_and_have_costs_for_size_1() {
    let directory = create_doors_directory();
    let options = "--agent-size 2 --queries 24";
    directory.run_command(SUCCESS, &format!("data import doors.txt --blocked 1 {options} --out s"));
    directory.run_command(SUCCESS, &format!("data generate terrain --size 24 {options} --out s"));
    for workload in ["doors", "buildings --queries-per-update 1", "navigation --sensor-radius 1"] {
        let command = format!("data generate-edits s/doors.map --workload {workload} {options}");
        directory.run_command(SUCCESS, &format!("{command} --out s"));
    }
    for agent_size in [1, 2] {
        let command = format!("check s --algo astar,dstar-lite --agent-size {agent_size}");
        let output = directory.run_command(SUCCESS, &command);
        assert!(!output.contains("invalid-query"), "{output}");
        assert_eq!(output.contains("not used"), agent_size > 1, "{output}");
    }
}

#[test]
fn fuzz_passes_for_larger_agents_with_terrain_and_patches() {
    let directory = TestDirectory::new();
    for options in ["--agent-size 2 --moves four", "--agent-size 3 --moves octile"] {
        let command =
            format!("fuzz --dynamic --algo astar --cost-rule touched --queries 96 {options}");
        assert_contains_all(&directory.run_command(SUCCESS, &command), &["agent", "OK"]);
    }
}

#[cfg(unix)]
#[test]
fn external_solver_gets_agent_grid_and_reproduction_commands_keep_size() {
    let directory = TestDirectory::new();
    directory.write_file("a.txt", "....\n..#.\n....\n");
    // The solver saves its map, and reports that there is no path.
    directory.write_file(
        "solver.sh",
        "while read word a b c; do case $word in
           map) for _ in $(seq $b); do read row; echo $row; done > map.txt; echo ready;;
           query) echo none 1;;
         esac; done",
    );
    let options = "--solver 'mine=sh solver.sh' --algo mine --agent-size 2 --threads 1";
    let output = directory.run_command(FAILURE, &format!("check a.txt --queries 4 {options}"));
    assert_eq!(directory.read_file("map.txt"), ".@@@\n.@@@\n@@@@\n");
    let fuzz_output = directory.run_command(FAILURE, &format!("fuzz --queries 1 {options}"));
    for (output, subcommand) in [(output, " explain "), (fuzz_output, " check ")] {
        let line = output.lines().find(|line| line.contains(subcommand)).unwrap();
        assert_contains_all(line, &["--agent-size 2"]);
        directory.run_command(FAILURE, &line[line.find(subcommand).unwrap()..]);
    }
}

#[test]
fn invalid_agent_options_name_their_cause() {
    let directory = create_doors_directory();
    for (options, expected) in [
        ("--agent-size 0", "from 1 to 255"),
        ("--agent-size 2 --moves any-angle", "use --radius"),
        ("--agent-size 255", "no free square of 255x255"),
        ("--agent-size 2 --within 4,0", "does not fit at the cell 4,0 of --within"),
        ("--inflation-cost 3", "require --inflation-radius"),
        ("--radius 1 --inflation-radius 1", "above the radius 1"),
        ("--inflation-radius 2 --inflation-cost 0", "from 0.01 to 999"),
        ("--inflation-radius 2m", "--inflation-radius 2m: only a ROS map"),
        ("--inflation-radius 2 --moves any-angle", "do not support terrain"),
    ] {
        let command = format!("check doors.txt --blocked 1 {options}");
        assert_contains_all(&directory.run_command(BAD_INPUT, &command), &[expected]);
    }
    assert_contains_all(&directory.run_command(BAD_INPUT, "fuzz --agent-size 9"), &["at most 8"]);
}

#[test]
fn inflation_cost_is_in_map_units_and_disables_reference_costs() {
    let directory = TestDirectory::new();
    directory.write_file("a.pgm", "P2 5 1 255 0 255 255 255 255 ");
    directory.write_file(
        "a.yaml",
        "image: a.pgm\nresolution: 0.1\norigin: [0, 0, 0]\nnegate: 0\n\
         occupied_thresh: 0.65\nfree_thresh: 0.196\n",
    );
    let options = "--radius 0.15 --inflation-radius 0.3m --inflation-decay 10 --moves octile";
    directory.run_command(SUCCESS, &format!("data import a.yaml {options} --out a.map"));
    assert!(directory.read_file("a.map").ends_with("\n0 0 11 4.68 1\n"));

    directory.write_file(
        "e.toml",
        "inputs = ['a.map.scen']\nalgo = 'astar'\ninflation-radius = 2\ninflation-cost = 0.5",
    );
    let output = directory.run_command(SUCCESS, "check e.toml");
    assert_contains_all(&output, &["costs up to 0.5 more", "so they are not used"]);
}

#[test]
fn run_with_agent_size_has_format_that_older_readers_reject() {
    let directory = create_doors_directory();
    directory.run_command(
        SUCCESS,
        "check doors.txt --blocked 1 --agent-size 2 --algo jps --queries 3 --out run",
    );
    assert_contains_all(&directory.read_file("run/run.json"), &["\"format_version\": 3"]);
}
