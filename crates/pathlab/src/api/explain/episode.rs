//! Explaining a query of a dynamic scenario, and the earlier queries that an animation shows.

use itertools::Itertools;
use pathlab_core::{Grid, ReferenceCost};
use pathlab_formats::dynamic::{DynamicScenario, GridCursor};
use pathlab_harness::{Explanation, ResourceLimits, SolverList, TracedStep, explain_episode};
use pathlab_report::search_plot::MapChanges;
use pathlab_verify::AgentModel;

const MAX_FRAME_COUNT: usize = 60;
/// Each frame holds a map and its expansions, so a larger map gets fewer frames.
const MAX_CELLS_IN_ALL_FRAMES: usize = 1 << 25;
/// The first query, the chosen one, and the one before it.
const MIN_FRAME_COUNT: usize = 3;

/// A dynamic scenario, up to and including the query that is explained.
pub struct Episode {
    pub scenario: DynamicScenario,
    /// By step index.
    pub reference_costs: Vec<Option<ReferenceCost>>,
}

/// One query of an episode, with the map on which it runs.
pub struct ExplainedStep {
    pub step: TracedStep,
    pub changes: MapChanges,
    pub explanation: Explanation,
}

impl Episode {
    /// Returns the map on which the last query runs.
    pub fn build_final_grid(&self) -> Grid {
        self.create_cursor().advance_to(self.get_last_index()).clone()
    }

    /// Replays the episode, and explains its last query. If `is_animated`, the result starts with
    /// the queries of the earlier frames.
    pub fn explain_steps(
        &self,
        is_animated: bool,
        agent: AgentModel,
        solvers: &SolverList,
        limits: ResourceLimits,
    ) -> Vec<ExplainedStep> {
        let DynamicScenario { initial_grid, steps, .. } = &self.scenario;
        let step_indices =
            if is_animated { self.select_frames() } else { vec![self.get_last_index()] };

        let mut cursor = self.create_cursor();
        let mut earlier_map = (step_indices[0].checked_sub(1))
            .map(|step_index| (step_index, cursor.advance_to(step_index).clone()));
        let (mut traced_steps, mut changes) = (Vec::new(), Vec::new());
        for step_index in step_indices {
            let grid = cursor.advance_to(step_index).clone();
            changes.push(compare_maps(
                earlier_map.replace((step_index, grid.clone())),
                step_index,
                &grid,
            ));
            let (query, reference_cost) =
                (steps[step_index].query, self.reference_costs[step_index]);
            traced_steps.push(TracedStep { step_index, grid, query, reference_cost });
        }

        let explanations = explain_episode(
            initial_grid,
            steps,
            &self.reference_costs,
            &traced_steps,
            agent,
            solvers,
            limits,
        );
        itertools::izip!(traced_steps, changes, explanations)
            .map(|(step, changes, explanation)| ExplainedStep { step, changes, explanation })
            .collect()
    }

    /// Selects the step indices of an animation. If not all fit, it has an even sample of those that
    /// follow a patch. It always has the first step and the last two.
    fn select_frames(&self) -> Vec<usize> {
        let (steps, last_index) = (&self.scenario.steps, self.get_last_index());
        let frame_count = (MAX_CELLS_IN_ALL_FRAMES / self.scenario.initial_grid.cell_count())
            .clamp(MIN_FRAME_COUNT, MAX_FRAME_COUNT);
        if steps.len() <= frame_count {
            return (0..=last_index).collect();
        }
        let updates = (1..last_index - 1).filter(|&index| !steps[index].patches.is_empty());
        let update_indices = updates.collect_vec();
        let sample_size = update_indices.len().min(frame_count - MIN_FRAME_COUNT);
        let sample = (0..sample_size).map(|rank| {
            let stratum_centre = (2 * rank + 1) * update_indices.len() / (2 * sample_size);
            update_indices[stratum_centre]
        });
        [0].into_iter().chain(sample).chain([last_index - 1, last_index]).collect()
    }

    fn get_last_index(&self) -> usize {
        self.scenario.steps.len() - 1
    }

    fn create_cursor(&self) -> GridCursor<'_> {
        GridCursor::new(&self.scenario.initial_grid, &self.scenario.steps)
    }
}

/// Compares `grid`, the map of the query `query_index`, with that of an earlier query.
fn compare_maps(earlier_map: Option<(usize, Grid)>, query_index: usize, grid: &Grid) -> MapChanges {
    let (earlier_query_index, earlier_grid) = earlier_map.unzip();
    let changed_cells = earlier_grid.map_or_default(|earlier_grid| {
        let has_changed =
            |&cell: &_| grid.get_cost(cell).total_cmp(&earlier_grid.get_cost(cell)).is_ne();
        grid.iter_points().filter(has_changed).collect()
    });
    MapChanges { query_index, earlier_query_index, changed_cells }
}

#[cfg(test)]
mod tests {
    use pathlab_core::{EpisodeStep, Patch, Query};

    use super::*;

    #[test]
    fn frame_count_is_bounded_by_map_size_and_frames_follow_patches() {
        let build_step = |index: usize| EpisodeStep {
            patches: vec![Patch::from_cell((0, 0), true); usize::from(index.is_multiple_of(5))],
            query: Query::new((0, 0), (1, 1)),
        };
        for (side, step_count, expected_count) in
            [(8, 60, 60), (8, 61, 14), (8, 999, 60), (1024, 999, 32)]
        {
            let scenario = DynamicScenario {
                initial_grid: Grid::new(side, side, vec![true; side * side]).unwrap(),
                steps: (0..step_count).map(build_step).collect(),
                buckets: Vec::new(),
                cost_columns: Vec::new(),
            };
            let indices = Episode { scenario, reference_costs: Vec::new() }.select_frames();
            assert_eq!(indices.len(), expected_count);
            assert!(indices.is_sorted_by(|earlier, later| earlier < later));
            assert!(indices.ends_with(&[step_count - 2, step_count - 1]));
        }
    }
}
