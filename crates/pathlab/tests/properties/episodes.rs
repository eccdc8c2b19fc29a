//! Random maps, with batches of patches and queries.

use pathlab::generators::MapGenerator;
use pathlab::{CostRule, Grid, Patch, Point, Query};
use proptest::prelude::*;
use proptest::sample::Index;

/// The costs of a map and of its patches. 0 is a blocked cell, and no costs stand for no terrain.
const COST_SETS: [(&[f64], &[f64]); 6] = [
    (&[], &[]),
    (&[], &[]),
    (&[2.0, 2.0, 2.0, 6.0], &[0.0, 2.0, 4.0, 6.0]),
    (&[2.0, 6.0], &[0.0, 0.5, 2.0, 3.0, 20.0, 900.0]),
    (&[0.123, 7.5], &[0.0, 0.123, 0.2, 25.0, 1e6]),
    (&[], &[0.0, 0.0, 1.0, 1.0, 1.0, 3.0]),
];

#[derive(Clone, Debug)]
pub struct Episode {
    pub grid: Grid,
    /// The patches of a batch, and the indices among the free cells of the endpoints of its queries.
    pub batches: Vec<(Vec<Patch>, [Index; 3])>,
}

fn generate_patches(
    width: usize,
    height: usize,
    costs: &'static [f64],
) -> impl Strategy<Value = Patch> {
    let max_sizes = prop::sample::select(vec![(1, 1), (3, 3), (1, height), (width, 1), (9, 9)]);
    (max_sizes, any::<[Index; 5]>(), any::<u64>()).prop_map(
        move |((max_width, max_height), indices, bits)| {
            let pick_length = |index: Index, max_length: usize| {
                if max_length > 9 { max_length } else { 1 + index.index(max_length) }
            };
            let patch_width = pick_length(indices[0], max_width).min(width);
            let patch_height = pick_length(indices[1], max_height).min(height);
            let left = indices[2].index(width - patch_width + 1) as i32;
            let top = indices[3].index(height - patch_height + 1) as i32;
            // All blocked, all free, or mixed.
            let bits = *indices[4].get(&[0, u64::MAX, bits]);
            let iter_bits =
                (0..patch_width * patch_height).map(|index| bits.rotate_left(3 * index as u32));
            let cells = if costs.is_empty() {
                Grid::new(patch_width, patch_height, iter_bits.map(|bits| bits & 3 != 0).collect())
            } else {
                let costs = iter_bits.map(|bits| costs[bits as usize % costs.len()]);
                Grid::with_costs(patch_width, patch_height, costs.collect())
            };
            Patch::new((left, top), cells.unwrap())
        },
    )
}

pub fn generate_episodes() -> impl Strategy<Value = Episode> {
    // The longer sides exceed a bitmap word and the maximum stored jump distance.
    let sizes = prop::sample::select(vec![(1, 9), (7, 6), (24, 24), (140, 6), (6, 140)]);
    let blocked_percents = prop::sample::select(vec![0, 0, 3, 25]);
    let cost_models = (prop::sample::select(&COST_SETS), prop::sample::select(&CostRule::ALL));
    (sizes, blocked_percents, cost_models, any::<u64>()).prop_flat_map(
        |((width, height), blocked_percent, ((map_costs, patch_costs), rule), seed)| {
            let noise = MapGenerator::Random
                .generate_grid_with_grain(
                    width,
                    height,
                    seed,
                    std::num::NonZero::new(blocked_percent),
                )
                .unwrap();
            let is_free = |cell| blocked_percent == 0 || noise.is_free(cell);
            let grid = if map_costs.is_empty() {
                Grid::from_fn(width, height, is_free).unwrap()
            } else {
                let get_cost = |cell: Point| {
                    let cost = map_costs[(cell.x / 5 + cell.y / 4) as usize % map_costs.len()];
                    if is_free(cell) { cost } else { 0.0 }
                };
                Grid::with_costs(width, height, noise.iter_points().map(get_cost).collect())
                    .unwrap()
                    .under(rule)
            };
            let patches = prop::collection::vec(generate_patches(width, height, patch_costs), 1..3);
            prop::collection::vec((patches, any::<[Index; 3]>()), 1..10)
                .prop_map(move |batches| Episode { grid: grid.clone(), batches })
        },
    )
}

/// The queries from the first of `cell_indices` to the others, among the free cells of `grid`.
pub fn select_queries(grid: &Grid, cell_indices: [Index; 3]) -> Vec<Query> {
    let free_cells: Vec<_> = grid.iter_points().filter(|&cell| grid.is_free(cell)).collect();
    if free_cells.is_empty() {
        return Vec::new();
    }
    let [start, goals @ ..] = cell_indices.map(|index| *index.get(&free_cells));
    goals.map(|goal| Query { start, goal }).into()
}
