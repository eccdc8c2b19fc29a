//! Adds queries with no path to the queries of scenario files (`--unreachable`).

use itertools::Itertools;
use pathlab_core::{Grid, Query};
use pathlab_experiment::RunConfig;
use pathlab_formats::dynamic::GridCursor;
use pathlab_formats::{InputError, Map, Problem, Workload};

use crate::QueryGenerator;
use crate::problems::create_generated_problem;

/// Returns the number of queries in each scenario of `workload`, which must not be sampled yet.
pub fn count_scenario_queries(workload: &Workload) -> Vec<u32> {
    let mut query_counts = vec![0; workload.scenarios.len()];
    for problem in workload.maps.iter().flat_map(|map| &map.problems) {
        query_counts[problem.scenario_index as usize] += 1;
    }
    query_counts
}

/// Adds `--unreachable` of each scenario file's query count on each map, rounded up. The new
/// queries of a scenario are numbered from its entry in `next_query_indices`.
pub fn add_unreachable_problems(
    workload: &mut Workload,
    mut next_query_indices: Vec<u32>,
    config: &RunConfig,
) -> Result<(), InputError> {
    let options = &config.query_generation;
    let fraction = options.get_unreachable_fraction();
    if fraction == 0.0 {
        return Ok(());
    }
    for map in &mut workload.maps {
        // A map with no scenario file already has its unreachable queries.
        let file_problems = map.problems.iter().filter(|problem| problem.reference.is_some());
        let query_counts = file_problems.counts_by(|problem| problem.scenario_index);
        if query_counts.is_empty() {
            continue;
        }
        let grid = load_final_grid(map)?;
        let generator = QueryGenerator {
            moves: config.solvers.get_movement().get_connecting_moves(),
            agent_size: map.agent_size,
            ..QueryGenerator::new(&grid)
        };
        for (scenario_index, query_count) in query_counts {
            // The offset keeps 7% of 100, which is 7.000000000000001, from rounding up to 8.
            let added_count = (fraction * query_count as f64 - 1e-9).ceil() as usize;
            let queries = generator.sample_unreachable_queries(added_count, options.get_seed());
            let next_query_index = &mut next_query_indices[scenario_index as usize];
            insert_queries(map, scenario_index, *next_query_index, &queries);
            *next_query_index += queries.len() as u32;
        }
    }

    let is_unreachable =
        |problem: &Problem| problem.reference.is_none() && problem.approximate_length.is_none();
    if !workload.maps.iter().flat_map(|map| &map.problems).any(is_unreachable)
        && let Some(map) = workload.maps.first_mut()
    {
        let warning = "--unreachable generated no query; it needs a map with two or more \
                       connected components";
        map.warnings.push(warning.to_owned());
    }
    Ok(())
}

/// Returns the grid of `map` after all its patches, if it has any.
fn load_final_grid(map: &Map) -> Result<Grid, InputError> {
    let Some(scenario) = map.load_dynamic_scenario()? else { return map.load_grid() };
    let mut grid_cursor = GridCursor::new(&scenario.initial_grid, &scenario.steps);
    Ok(grid_cursor.advance_to(scenario.steps.len() - 1).clone())
}

/// Inserts `queries` after the last problem of the scenario `scenario_index` on `map`.
fn insert_queries(map: &mut Map, scenario_index: u32, first_query_index: u32, queries: &[Query]) {
    let index = map.problems.partition_point(|problem| problem.scenario_index <= scenario_index);
    let problems = (first_query_index..).zip(queries).map(|(query_index, &query)| {
        create_generated_problem(scenario_index, query_index, query, None)
    });
    map.problems.splice(index..index, problems);
    if !map.warm_up_queries.is_empty() {
        map.warm_up_queries.splice(index..index, vec![Vec::new(); queries.len()]);
    }
}
