//! Optimal octile costs, computed with JPS.

use itertools::Itertools;
use pathlab_core::{Budget, Cost, EpisodeStep, Grid, Moves, Pathfinder, Prepared, Query};
use pathlab_formats::dynamic::DynamicScenario;
use pathlab_formats::memory::{MemoryEstimate, run_with_thread_limit};
use pathlab_formats::{InputError, Map, Problem, Scenario};
use pathlab_jps::Jps;
use rayon::prelude::*;

/// Estimates the memory of `job`, which runs JPS on `grid`: one index, and a scratch in two
/// precisions for each thread.
pub fn estimate_jps_memory(job: &'static str, grid: &Grid) -> MemoryEstimate {
    let cell_count = grid.cell_count() as u64;
    MemoryEstimate { job, shared_bytes: 5 * cell_count, bytes_per_thread: 14 * cell_count }
}

/// Computes the optimal octile cost of each query in parallel. `None` means that there is no path.
pub fn compute_octile_costs(grid: &Grid, queries: &[Query]) -> Vec<Option<Cost>> {
    let prepared = Prepared::new(Jps, grid, Moves::Octile, &Budget::default())
        .expect("JPS supports every map under octile moves");
    let compute_cost = |pathfinder: &mut Pathfinder<Jps>, query: &Query| {
        pathfinder.find(query.start, query.goal).map(|path| path.cost(Moves::Octile))
    };
    queries.par_iter().map_init(|| prepared.pathfinder(), compute_cost).collect()
}

/// Sets [`Problem::octile_cost`] for every problem of `map`. If all have published reference costs
/// that apply to the map, those are used without a search.
pub fn set_octile_costs(map: &mut Map, scenarios: &[Scenario]) -> Result<(), InputError> {
    let is_published = |problem: &Problem| scenarios[problem.scenario_index as usize].is_published;
    if map.has_original_costs && map.problems.iter().all(is_published) {
        for problem in &mut map.problems {
            let has_path = problem.approximate_length.is_some();
            let reference = problem.reference.filter(|_| has_path);
            problem.octile_cost = reference.map(|(_, reference_cost)| reference_cost.value);
        }
        return Ok(());
    }

    if let Some(scenario) = map.load_dynamic_scenario()? {
        set_dynamic_octile_costs(&scenario, &mut map.problems);
        return Ok(());
    }
    let grid = map.load_grid()?;
    let thread_count = estimate_jps_memory("computing octile costs", &grid)
        .get_thread_count()
        .map_err(|error| InputError::new(&map.source, error))?;
    let queries = map.problems.iter().map(|problem| problem.query).collect_vec();
    let costs = run_with_thread_limit(thread_count, || compute_octile_costs(&grid, &queries));
    for (problem, cost) in map.problems.iter_mut().zip(costs) {
        problem.octile_cost = cost.map(Cost::to_f64);
    }
    Ok(())
}

fn set_dynamic_octile_costs(scenario: &DynamicScenario, problems: &mut [Problem]) {
    const EXPECTATION: &str = "JPS supports every map under octile moves";
    let mut pathfinder =
        Pathfinder::new(Jps, &scenario.initial_grid, Moves::Octile).expect(EXPECTATION);
    let mut problems = problems.iter_mut().peekable();
    for (step_index, EpisodeStep { patches, query }) in (0..).zip(&scenario.steps) {
        pathfinder.apply_patches(patches).expect(EXPECTATION);
        if let Some(problem) = problems.next_if(|problem| problem.query_index == step_index) {
            let path = pathfinder.find(query.start, query.goal);
            problem.octile_cost = path.map(|path| path.cost(Moves::Octile).to_f64());
        }
    }
}
