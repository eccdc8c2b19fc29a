//! Behaves like an entry to the Grid-based Path Planning Competition, quirks included.
//! `STAND_IN` selects a fault for any query whose goal is in column 11. With the prefix
//! `dynamic`, it selects the dynamic track.

mod dynamic;

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::time::Duration;

use pathlab::algorithms::Jps;
use pathlab::formats::moving_ai::{map_file, scenario_file};
use pathlab::{Moves, Pathfinder, Point, Query};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().collect();
    let fault = std::env::var("STAND_IN").unwrap_or_default();
    if let Some(fault) = fault.strip_prefix("dynamic") {
        return dynamic::run_entry(&arguments, fault.trim_start_matches('-'));
    }
    let [_, flag, map, scenario] = &arguments[..] else {
        println!("Usage run <flag> <map> <scenario>");
        return Err("invalid arguments".into());
    };
    assert!(
        std::env::var_os("GPPC_MEMORY_TRACK").is_none(),
        "the kit would run pmap while it is timed"
    );
    if flag == "-pre" {
        // Like real entries, it trusts an index that is already there.
        if !fs::exists("index_data/index")? {
            fs::copy(map, "index_data/index")?;
        }
        return Ok(());
    }

    // The any-angle kit prints six decimals. An octile path is a legal answer there too.
    let decimals = if fault == "any-angle" { ".000000" } else { "" };
    let format_points = |points: &[Point]| {
        let fields = points.iter().map(|Point { x, y }| format!("{x}{decimals} {y}{decimals} "));
        fields.collect::<Vec<_>>().concat()
    };
    let mut finder = Pathfinder::new(
        Jps,
        &map_file::parse_map(&fs::read("index_data/index")?, map)?,
        Moves::Octile,
    )?;
    let (mut times_file, mut paths_file) =
        (File::create("result.csv")?, BufWriter::new(File::create("run.stdout")?));
    writeln!(
        times_file,
        "map,scen,experiment_id,path_size,path_length,ref_length,time_cost,20steps_cost,max_step_time"
    )?;
    for (query_index, row) in
        scenario_file::parse_scenario(&fs::read(scenario)?, scenario)?.rows.iter().enumerate()
    {
        let Query { start, goal } = row.query;
        let mut points =
            finder.find(start, goal).map_or(vec![start], |path| path.waypoints.clone());
        if start == goal {
            points.clear();
        }
        assert!(query_index > 0 || points.len() > 1, "the first path is empty");
        match fault.as_str() {
            _ if goal.x != 11 => {}
            "crash" => {
                fs::write("run.stderr", "out of luck\n")?;
                std::process::abort();
            }
            "quit" => return Ok(()),
            "hang" => std::thread::sleep(Duration::from_mins(10)),
            "flood" => loop {
                paths_file.write_all(&[b'x'; 4096])?;
            },
            "detour" => points.splice(..0, [start, points[1]]).for_each(drop),
            _ => {}
        }
        writeln!(
            times_file,
            "{map},{scenario},{query_index},{},0,0,{},400,0",
            points.len(),
            1000 + query_index
        )?;
        writeln!(
            paths_file,
            "a log line\n{}valid {} {}0.0",
            format_points(&[start, goal]),
            points.len(),
            format_points(&points)
        )?;
    }
    Ok(paths_file.flush()?)
}
