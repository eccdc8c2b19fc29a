//! Adds random cell costs to a test case.

use itertools::Itertools;
use pathlab_core::{CostRule, CostTable, Grid, Point};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::fuzz::test_case::TestCase;

/// Sets of cell costs that cause ties and near ties, span a wide range, are below 1, are
/// inexact, or are at the limits.
const COST_SETS: [&[f64]; 12] = [
    &[1.0, 2.0],
    &[1.0, 3.0, 5.0],
    &[1.0, 1.41, 1.42, 2.0],
    &[2.0, 2.01],
    &[0.25, 0.5, 1.0, 9.0],
    &[0.01, 1.0, 1000.0],
    &[1.0, 1.0 / 3.0, std::f64::consts::PI],
    &[1.0, 1.0001, 1.00025],
    &[0.001, 0.7, 1e6],
    &[CostTable::MIN_COST, 1.3e-9, 4e-9],
    &[2.5e11, 7e11, CostTable::MAX_COST],
    &[CostTable::MIN_COST, 1.3e-9, 7e11, CostTable::MAX_COST],
];
/// More areas are smaller, so areas range from single cells to regions that JPS can jump across.
const AREA_COUNTS: [i32; 6] = [1, 2, 4, 8, 16, 200];

/// The settings for generating cell costs.
#[derive(Clone, Copy, Debug)]
pub struct TerrainGenerator<'a> {
    /// The cost rule of the generated grids.
    pub cost_rule: CostRule,
    /// The cell costs to use in addition to 1. If `None`, each map uses a set that targets common
    /// bugs.
    pub cost_table: Option<&'a CostTable>,
}

/// Adds random cell costs to `test_case`, if there is a `generator`.
pub fn add_terrain(
    test_case: TestCase,
    generator: Option<TerrainGenerator>,
    seed: u64,
) -> TestCase {
    match generator {
        Some(generator) => generator.cover_with_costs(test_case, seed),
        None => test_case,
    }
}

impl TerrainGenerator<'_> {
    /// Returns the costs that the patches of an episode on `grid` write: the grid's own, and in half
    /// of the episodes others, which may lie outside its range or need a finer resolution.
    pub(super) fn choose_patch_costs(self, grid: &Grid, rng: &mut ChaCha8Rng) -> Vec<f64> {
        let other_costs = if rng.random() { self.choose_cost_set(rng) } else { Vec::new() };
        let costs = grid.iter_points().map(|cell| grid.get_cost(cell)).chain(other_costs);
        costs.filter(|&cost| cost > 0.0).unique_by(|cost| cost.to_bits()).collect()
    }

    fn choose_cost_set(self, rng: &mut ChaCha8Rng) -> Vec<f64> {
        match self.cost_table {
            Some(table) => {
                let costs = table.iter_entries().map(|(_, cost)| cost);
                costs.filter(|&cost| cost > 0.0).chain([1.0]).collect()
            }
            None => COST_SETS[rng.random_range(0..COST_SETS.len())].to_vec(),
        }
    }

    /// Covers the free cells of `test_case` with random uniform-cost areas.
    fn cover_with_costs(self, test_case: TestCase, seed: u64) -> TestCase {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let cost_set = self.choose_cost_set(&mut rng);
        let area_count = AREA_COUNTS[rng.random_range(0..AREA_COUNTS.len())];
        let choose_cost =
            |rng: &mut ChaCha8Rng| *cost_set.choose(rng).expect("the cost set is not empty");

        let grid = &test_case.grid;
        let (width, height) = (grid.width() as i32, grid.height() as i32);
        let mut costs = vec![choose_cost(&mut rng); grid.cell_count()];
        for _ in 0..area_count {
            let centre = Point::new(rng.random_range(0..width), rng.random_range(0..height));
            let radius = rng.random_range(0..=width.max(height) / (1 + area_count / 2));
            let cost = choose_cost(&mut rng);
            let shear = rng.random_range(-1..=1);
            let is_in_area = |cell: &Point| {
                let (dx, dy) = (cell.x - centre.x, cell.y - centre.y);
                (dx + shear * dy).abs().max(dy.abs()) <= radius
            };
            for cell in grid.iter_points().filter(is_in_area) {
                costs[grid.get_index(cell)] = cost;
            }
        }
        for blocked_cell in grid.iter_points().filter(|&cell| !grid.is_free(cell)) {
            costs[grid.get_index(blocked_cell)] = 0.0;
        }
        let weighted_grid = Grid::with_costs(grid.width(), grid.height(), costs)
            .expect("the costs are within the limits");
        TestCase { grid: weighted_grid.under(self.cost_rule), ..test_case }
    }
}
