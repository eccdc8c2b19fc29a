//! The time of a one-cell patch. Each iteration blocks another free cell, or frees it again.
#![allow(missing_docs)]

use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use pathlab::{Moves, Patch, Pathfinder, Registry};
use pathlab_benches::load_problems;

/// A prime, so that consecutive cells are far apart and miss the cache on a large map.
const CELL_STRIDE: usize = 1_000_003;

fn bench_patches(criterion: &mut Criterion) {
    for (map_name, grid, _) in load_problems(1) {
        let free_cells: Vec<_> = grid.iter_points().filter(|&cell| grid.is_free(cell)).collect();
        let mut group = criterion.benchmark_group(format!("patch/{map_name}"));
        group.warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1));
        for name in ["astar", "jps", "jps-plus"] {
            let algorithm = Registry::built_in().build(name).expect("the algorithm is built in");
            let mut finder =
                Pathfinder::new(algorithm, &grid, Moves::Octile).expect("the model is supported");
            let mut patch_count = 0;
            group.bench_function(name, |bencher| {
                bencher.iter(|| {
                    let cell = free_cells[patch_count / 2 * CELL_STRIDE % free_cells.len()];
                    let patch = Patch::from_cell(cell, patch_count % 2 == 1);
                    patch_count += 1;
                    finder.apply_patch(&patch).expect("the cell is on the map");
                });
            });
        }
    }
}

criterion_group!(benches, bench_patches);
criterion_main!(benches);
