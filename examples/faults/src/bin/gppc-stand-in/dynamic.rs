//! Behaves like an entry to the dynamic track. Each update takes 700 ns, and each search 1000 ns.

use std::error::Error;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use pathlab::algorithms::Jps;
use pathlab::formats::Source;
use pathlab::formats::dynamic::import_scenario;
use pathlab::formats::import::MapImporter;
use pathlab::{EpisodeStep, Moves, Pathfinder, Point, Query};

const UPDATE_NANOSECONDS: u64 = 700;
const SEARCH_NANOSECONDS: u64 = 1000;

pub fn run_entry(arguments: &[String], fault: &str) -> Result<(), Box<dyn Error>> {
    let [_, flag, scenario_path, ..] = arguments else {
        println!("Usage run <flag> <scenario>");
        return Err("invalid arguments".into());
    };
    let patch_source = Source::File(Path::new(scenario_path).with_extension("patch"));
    let source = Source::File(scenario_path.into());
    let scenario = import_scenario(&source, &patch_source, &MapImporter::default())?.scenario;
    let initial_map = scenario.initial_grid.to_string();
    if flag == "-pre" {
        return Ok(fs::write("index_data/index", initial_map)?);
    }
    assert_eq!(fs::read_to_string("index_data/index")?, initial_map, "-pre had another map");

    let mut finder = Pathfinder::new(Jps, &scenario.initial_grid, Moves::Octile)?;
    let mut stdout = File::create("run.stdout")?;
    let mut rows = vec![
        "scen,experiment_id,snapshot_id,snapshot_time,path_size,path_length,ref_length,time_cost,20steps_cost,max_step_time\n".to_owned(),
    ];
    for (query_index, EpisodeStep { patches, query }) in scenario.steps.iter().enumerate() {
        let Query { start, goal } = *query;
        assert!(fault != "update-crash" || goal.x != 11, "the update failed");
        if fault != "stale" {
            finder.apply_patches(patches)?;
        }
        writeln!(stdout, "query {query_index} 0 {} {} {} {}", start.x, start.y, goal.x, goal.y)?;
        match fault {
            _ if goal.x != 11 => {}
            "crash" => std::process::abort(),
            "hang" => std::thread::sleep(Duration::from_mins(10)),
            _ => {}
        }
        let points = finder.find(start, goal).map_or_default(|path| path.waypoints.clone());
        write_path(&mut stdout, &points)?;

        let update_time = if patches.is_empty() { 0 } else { UPDATE_NANOSECONDS };
        let total_time = update_time + SEARCH_NANOSECONDS;
        let first_moves_time = update_time + SEARCH_NANOSECONDS / 4;
        rows.push(format!(
            "{scenario_path},{query_index},0,{update_time},0,0,0,{total_time},{first_moves_time},0\n"
        ));
    }
    Ok(fs::write("result.csv", rows.concat())?)
}

/// Writes `points` in parts, as an entry that returns a path incrementally does.
fn write_path(stdout: &mut File, points: &[Point]) -> std::io::Result<()> {
    let Some((Point { x, y }, earlier_points)) = points.split_last() else {
        return writeln!(stdout, "path complete 0\neval empty-path -1\nfinal empty-path -1");
    };
    for Point { x, y } in earlier_points {
        writeln!(stdout, "a log line\npath incomplete 1 {x} {y}\neval incomplete 0")?;
    }
    writeln!(stdout, "path complete 1 {x} {y}\neval complete 0\nfinal complete 0")
}
