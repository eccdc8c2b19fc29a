//! The map of each step of an episode, in the memory of one.

use pathlab_core::{EpisodeStep, Grid};

/// A grid that moves forward through the steps of an episode.
pub struct GridCursor<'a> {
    grid: Grid,
    steps: &'a [EpisodeStep],
    /// The number of steps whose patches `grid` has.
    applied_count: usize,
}

impl<'a> GridCursor<'a> {
    /// Creates a cursor before the first of `steps`, whose patches must all apply to `initial_grid`.
    pub fn new(initial_grid: &Grid, steps: &'a [EpisodeStep]) -> Self {
        Self { grid: initial_grid.clone(), steps, applied_count: 0 }
    }

    /// Returns the map on which the query of the step `step_index` runs.
    ///
    /// # Panics
    ///
    /// If `step_index` is less than in the previous call.
    pub fn advance_to(&mut self, step_index: usize) -> &Grid {
        let new_steps = &self.steps[self.applied_count..=step_index];
        for patch in new_steps.iter().flat_map(|step| &step.patches) {
            self.grid.apply_patch(patch).expect("the patches of an episode are valid");
        }
        self.applied_count = step_index + 1;
        &self.grid
    }
}
