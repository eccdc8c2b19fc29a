//! Finds the optimal paths of a scenario's steps, for its reference costs.

use std::sync::atomic::{AtomicUsize, Ordering};

use pathlab_core::{EpisodeStep, Grid, Moves, Path, Pathfinder, Progress};
use pathlab_formats::dynamic::GridCursor;
use pathlab_jps::Jps;
use rayon::prelude::*;

/// Answers consecutive steps under octile moves.
pub struct StepSolver(Pathfinder<Jps>);

impl StepSolver {
    pub fn new(grid: &Grid, agent_size: usize) -> Self {
        Self(
            Pathfinder::new(Jps, grid, Moves::Octile.with_agent_size(agent_size))
                .expect("JPS supports every map under octile moves"),
        )
    }

    /// Returns the map after the steps so far.
    pub fn get_grid(&self) -> &Grid {
        self.0.get_grid()
    }

    /// Applies the patches of `step`, and returns an optimal path for its query if there is one.
    pub fn solve_step(&mut self, EpisodeStep { patches, query }: &EpisodeStep) -> Option<&Path> {
        self.0.apply_patches(patches).expect("the patches are parts of the map");
        self.0.find_with(*query, &mut ()).ok().flatten()
    }
}

pub fn compute_path_cost(path: &Path) -> f64 {
    path.cost(Moves::Octile).to_f64()
}

/// Computes the optimal cost of each of `steps` for an agent of size 1, with one range of them per thread.
pub fn compute_step_costs(
    initial_grid: &Grid,
    steps: &[EpisodeStep],
    progress: Option<&Progress>,
) -> Vec<Option<f64>> {
    let chunk_length = steps.len().div_ceil(rayon::current_num_threads());
    let completed_count = AtomicUsize::new(0);
    let solve_chunk = |(chunk_index, chunk): (usize, &[EpisodeStep])| {
        // The first step's patches are applied twice, which has no further effect.
        let mut solver = StepSolver::new(
            GridCursor::new(initial_grid, steps).advance_to(chunk_index * chunk_length),
            1,
        );
        let compute_cost = |step| {
            if let Some(progress) = progress {
                let previous_count = completed_count.fetch_add(1, Ordering::Relaxed);
                progress("searching", previous_count as f64 / steps.len() as f64);
            }
            solver.solve_step(step).map(compute_path_cost)
        };
        chunk.iter().map(compute_cost).collect::<Vec<_>>()
    };
    steps.par_chunks(chunk_length).enumerate().flat_map_iter(solve_chunk).collect()
}
