//! Searches for a violation of a suboptimality bound by hill climbing.
//!
//! Random maps seldom approach the bound. So a small test case is mutated repeatedly, and a
//! mutation is kept unless it lowers the ratio of path cost to optimal cost.

use itertools::Itertools;
use pathlab_core::{Direction, Grid, Point, Query};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::fuzz::target::FuzzTarget;
use crate::fuzz::terrain::add_terrain;
use crate::fuzz::test_case::{TestCase, TestOutcome};

/// Each mutation runs one query.
const MUTATIONS_PER_CLIMB: u64 = 2500;

/// Returns the number of hill climbs that run about `query_count` queries in total.
pub fn count_hill_climbs(target: &FuzzTarget, query_count: u64) -> u64 {
    /// Each mutation is a new map, for which a process-per-batch solver starts several processes.
    const PROCESS_SLOWDOWN: u64 = 32;
    let starts_processes = target.solver.get_profile().starts_process_per_batch;
    let mutation_count =
        if starts_processes { query_count / PROCESS_SLOWDOWN } else { query_count };
    mutation_count / MUTATIONS_PER_CLIMB
}

/// Runs one hill climb, which `seed` and `stream_index` determine.
pub fn run_hill_climb(target: &FuzzTarget, seed: u64, stream_index: u64) -> TestOutcome {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream(stream_index);
    let mut current_case =
        add_terrain(generate_initial_case(&mut rng), target.terrain, stream_index);
    let mut max_cost_ratio = 0.0;
    let mut cost_ratios = Vec::new();
    for _ in 0..MUTATIONS_PER_CLIMB {
        let mutated_case = mutate_case(&current_case, &mut rng);
        let cost_ratio =
            target.run_test_case(&mutated_case.clone().scale_up(target.agent.size))?[0];
        if cost_ratio >= max_cost_ratio {
            current_case = mutated_case;
            max_cost_ratio = cost_ratio;
        }
        cost_ratios.push(cost_ratio);
    }
    Ok(cost_ratios)
}

/// Generates a small square grid with one query.
fn generate_initial_case(rng: &mut ChaCha8Rng) -> TestCase {
    let side = rng.random_range(5..=12);
    let mut choose_cell = || Point::new(rng.random_range(0..side), rng.random_range(0..side));
    let query = Query { start: choose_cell(), goal: choose_cell() };
    let is_free = |cell| cell == query.start || cell == query.goal || rng.random_ratio(4, 5);
    let grid = Grid::from_fn(side as usize, side as usize, is_free).expect("the grid is small");
    TestCase::from_queries(grid, [query])
}

/// Toggles one to three cells between free and blocked, and moves each endpoint by one step with
/// probability 1/6.
fn mutate_case(test_case: &TestCase, rng: &mut ChaCha8Rng) -> TestCase {
    let (grid, query) = (&test_case.grid, test_case.get_last_query());
    let mut endpoints = [query.start, query.goal];
    for endpoint in &mut endpoints {
        let neighbour = endpoint.step(*Direction::ALL.choose(rng).expect("the array is not empty"));
        if rng.random_ratio(1, 6) && grid.contains(neighbour) {
            *endpoint = neighbour;
        }
    }
    let cells = grid.iter_points().collect_vec();
    let toggle_count = rng.random_range(1..=3);
    let toggled_cells = cells.sample(rng, toggle_count).copied().collect_vec();

    let is_free =
        |cell| endpoints.contains(&cell) || grid.is_free(cell) != toggled_cells.contains(&cell);
    // A blocked cell has cost 0, so a newly freed cell gets the grid's minimum cost.
    let get_cost =
        |cell| if is_free(cell) { grid.get_cost(cell).max(grid.get_cost_range().0) } else { 0.0 };
    let grid = grid
        .build_with_costs(grid.width(), grid.height(), get_cost)
        .expect("the size is unchanged");
    TestCase::from_queries(grid, [Query::new(endpoints[0], endpoints[1])])
}
