//! Generates random test cases that target common bugs, and enumerates all small test cases.

use std::iter;

use itertools::Itertools;
use pathlab_core::{Cost, Direction, Grid, Moves, Point, Query};
use pathlab_generators::MapGenerator;
use pathlab_verify::Oracle;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::fuzz::test_case::TestCase;

pub const QUERIES_PER_MAP: usize = 32;
/// Queries share starts, because the oracle runs one Dijkstra search per start.
const GOALS_PER_START: usize = 8;

/// Generates a random test case. Each `case_index` uses its own random stream of `seed`.
pub fn generate_random_case(seed: u64, case_index: u64) -> TestCase {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream(case_index);
    let (width, height) = choose_size(&mut rng);
    let grid = generate_grid(width as usize, height as usize, &mut rng);

    let free_cells = grid.iter_points().filter(|&cell| grid.is_free(cell)).collect_vec();
    let is_on_border =
        |cell: &Point| cell.x == 0 || cell.y == 0 || cell.x == width - 1 || cell.y == height - 1;
    let border_cells = free_cells.iter().copied().filter(is_on_border).collect_vec();
    let mut choose_endpoint = || {
        let uses_border = !border_cells.is_empty() && rng.random_ratio(1, 3);
        let candidates = if uses_border { &border_cells } else { &free_cells };
        *candidates.choose(&mut rng).expect("the grid has a free cell")
    };

    let mut queries = Vec::new();
    while queries.len() < QUERIES_PER_MAP {
        let start = choose_endpoint();
        let goals = find_near_tie_goals(&grid, start)
            .into_iter()
            .chain(iter::repeat_with(&mut choose_endpoint))
            .take(GOALS_PER_START);
        queries.extend(goals.map(|goal| Query { start, goal }));
    }
    let last_query = &mut queries[QUERIES_PER_MAP - 1];
    last_query.goal = last_query.start;
    TestCase::from_queries(grid, queries)
}

/// Extends some small test cases to detect a one-byte visit stamp that wraps around.
///
/// Appends a long query, then one-step queries that touch few cells, then the reverse of the long
/// query at the point where the stamp repeats.
pub fn add_stamp_wraparound_queries(test_case: TestCase, case_index: u64) -> TestCase {
    /// A stamp may skip 0, or increase by 2.
    const STAMP_PERIODS: [usize; 3] = [256, 255, 254];
    const CASE_STRIDE: u64 = 16;
    const MAX_CELLS: usize = 100;

    let (mut queries, grid) = (test_case.list_queries(), test_case.grid);
    let longest_query =
        queries.iter().copied().max_by_key(|query| query.start.get_sorted_deltas(query.goal));
    let find_one_step_query = |start: Point| {
        let mut goals = Direction::STRAIGHT.into_iter().map(|direction| start.step(direction));
        goals.find(|&goal| grid.is_free(goal)).map(|goal| Query { start, goal })
    };
    let one_step_query = queries.iter().find_map(|query| find_one_step_query(query.goal));
    if let Some((longest_query, one_step_query)) = longest_query.zip(one_step_query)
        && case_index.is_multiple_of(CASE_STRIDE)
        && grid.cell_count() <= MAX_CELLS
    {
        let period = STAMP_PERIODS[(case_index / CASE_STRIDE) as usize % STAMP_PERIODS.len()];
        queries.push(longest_query);
        queries.extend(iter::repeat_n(one_step_query, period - 1));
        queries.push(Query::new(longest_query.goal, longest_query.start));
    }
    TestCase::from_queries(grid, queries)
}

/// Returns the cells that a slightly suboptimal path from `start` reaches. A rounded √2 or a large
/// epsilon selects the wrong path to these cells, and random goals seldom include them.
fn find_near_tie_goals(grid: &Grid, start: Point) -> Vec<Point> {
    /// The shortest paths that differ by less than this have 7 straight and 5 diagonal steps.
    const MAX_COST_GAP: f64 = 0.15;
    /// The side that 5 diagonal steps need.
    const MIN_SIDE: usize = 6;

    if grid.width().min(grid.height()) < MIN_SIDE {
        return Vec::new();
    }
    let costs = Oracle::compute_costs_from(grid, Moves::Octile, start);
    let has_near_tie = |&cell: &Point| {
        // The extra cost of reaching `cell` through its neighbour in `direction`.
        let compute_gap = |direction| {
            let neighbour_cost = *costs.get(&cell.step(direction))?;
            let step_cost = Moves::Octile.step(grid, cell, direction)?;
            Some(neighbour_cost + step_cost - *costs.get(&cell)?)
        };
        let mut gaps = Direction::ALL.into_iter().filter_map(compute_gap);
        gaps.any(|gap| gap > Cost::ZERO && gap.to_f64() < MAX_COST_GAP)
    };
    grid.iter_points().filter(has_near_tie).collect()
}

/// Returns a random width and height.
fn choose_size(rng: &mut ChaCha8Rng) -> (i32, i32) {
    /// The bits in a machine word or in one or two unaligned loads, and the range of a byte.
    const BOUNDARY_SIZES: [i32; 8] = [32, 56, 64, 64, 112, 128, 128, 256];

    let (long_side, short_side) = match rng.random_range(0..20) {
        0 => (rng.random_range(1..=9), 1),
        1..=9 => (rng.random_range(2..=9), rng.random_range(2..=9)),
        10..=12 => (rng.random_range(8..=28), rng.random_range(4..=20)),
        13..=15 => (rng.random_range(30..=56), rng.random_range(16..=32)),
        _ => {
            let boundary = BOUNDARY_SIZES.choose(rng).expect("the array is not empty");
            (boundary + rng.random_range(-2..=2), rng.random_range(1..=7))
        }
    };
    if rng.random() { (long_side, short_side) } else { (short_side, long_side) }
}

/// Generates a grid with at least one free cell. Style 0 uses a [`MapGenerator`], styles 1 to 3
/// have thin walls with random gaps, and the other styles have uniformly random obstacles.
fn generate_grid(width: usize, height: usize, rng: &mut ChaCha8Rng) -> Grid {
    let style = rng.random_range(0..10);
    let generated_grid = MapGenerator::WITHOUT_COSTS
        .choose(rng)
        .filter(|_| style == 0)
        .and_then(|generator| generator.generate_grid(width, height, rng.random()).ok());

    // Low densities cause many ties, and high densities many components. Large grids use the
    // densities at which competing paths differ most in their number of diagonal steps.
    let is_large = width.min(height) >= 16 && style > 1;
    let noise_percentages: &[_] =
        if is_large { &[1, 8, 12, 15, 18, 22] } else { &[0, 1, 3, 8, 15, 25, 35, 45] };
    let noise_percentage = *noise_percentages.choose(rng).expect("the array is not empty");
    let wall_spacing = rng.random_range(2..=9);
    let wall_slope = *[-1, 0, 1].choose(rng).expect("the array is not empty");
    let always_free_cell =
        Point::new(rng.random_range(0..width as i32), rng.random_range(0..height as i32));

    let is_free = |cell: Point| {
        let is_noise = rng.random_range(0..100) < noise_percentage;
        if cell == always_free_cell {
            true
        } else if let Some(generated_grid) = &generated_grid {
            generated_grid.is_free(cell)
        } else if (1..=3).contains(&style) && !is_large {
            // A diagonal wall also tests that a solver does not pass between its cells.
            let is_on_wall = (cell.x + wall_slope * cell.y) % wall_spacing == 0;
            !is_on_wall || is_noise
        } else {
            !is_noise
        }
    };
    Grid::from_fn(width, height, is_free).expect("the size is within the limits")
}

/// Iterates over each (width, height) up to `max_side`, in ascending order of area.
fn iter_sizes(max_side: usize) -> impl Iterator<Item = (usize, usize)> {
    (1..=max_side).cartesian_product(1..=max_side).sorted_by_key(|(width, height)| width * height)
}

/// Returns the number of grids up to `max_side` × `max_side`.
pub fn count_exhaustive_cases(max_side: usize) -> u64 {
    iter_sizes(max_side).map(|(width, height)| 1 << (width * height)).sum()
}

/// Generates the grid at `case_index` among all grids up to `max_side` × `max_side`, in ascending
/// order of area, with every pair of free cells as a query.
pub fn generate_exhaustive_case(max_side: usize, case_index: u64) -> TestCase {
    // The index among the grids of one size is the bit mask of the blocked cells.
    let mut blocked_mask = case_index;
    let mut sizes = iter_sizes(max_side);
    let (width, height) = loop {
        let (width, height) = sizes.next().expect("case_index is less than the case count");
        let grid_count = 1 << (width * height);
        if blocked_mask < grid_count {
            break (width, height);
        }
        blocked_mask -= grid_count;
    };
    let free_flags = (0..width * height).map(|index| blocked_mask >> index & 1 == 0).collect();
    let grid = Grid::new(width, height, free_flags).expect("the size is within the limits");
    let free_cells = grid.iter_points().filter(|&cell| grid.is_free(cell)).collect_vec();
    let pairs = free_cells.iter().cartesian_product(&free_cells);
    TestCase::from_queries(grid, pairs.map(|(&start, &goal)| Query { start, goal }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exhaustive_cases_cover_each_grid_once() {
        let grids = (0..count_exhaustive_cases(3))
            .map(|case_index| generate_exhaustive_case(3, case_index).grid.to_string());
        assert_eq!(grids.unique().count(), 2 + 2 * 4 + 2 * 8 + 16 + 2 * 64 + 512);
        assert_eq!(count_exhaustive_cases(4), 74_954);
    }
}
