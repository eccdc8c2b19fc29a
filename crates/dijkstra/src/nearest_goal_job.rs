//! The search for the path to the nearest of several goals.

use num_traits::Zero;
use pathlab_core::{Path, Point, Probe};
use pathlab_search::{
    AStarPriority, DijkstraScratch, Expander, GridExpander, HeuristicIndex, Precision,
    PrecisionGenericTask, SearchError,
};

/// Multi-source A* from the goals to the start. A goal whose f exceeds the optimum is never
/// expanded.
pub struct NearestGoalJob<'a> {
    pub start: Point,
    pub goals: &'a [Point],
    pub path: &'a mut Path,
}

impl PrecisionGenericTask<GridExpander> for NearestGoalJob<'_> {
    fn run_task<P: Precision>(
        &mut self,
        expander: &GridExpander,
        scratch: &mut DijkstraScratch<P>,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        let layout = expander.get_move_masks().layout;
        let heuristic_index = HeuristicIndex::from_expander(expander);
        heuristic_index.check_overflow::<P>()?;
        let priority = AStarPriority(
            heuristic_index
                .try_build_grid_distance::<P>(self.start)
                .expect("the heuristic is the default one"),
        );
        scratch.run_multi_source_astar(
            (self.start, priority),
            expander,
            self.goals,
            probe,
            |nodes| {
                if !nodes.is_reached(layout.get_cell_id(self.start)) {
                    return;
                }
                let get_next_point = |&point: &Point| {
                    let cell = layout.get_cell_id(point);
                    let is_goal = nodes.get_g(cell).is_zero();
                    (!is_goal).then(|| point.step(nodes.get_parent_direction(cell).get_opposite()))
                };
                self.path.waypoints.extend(std::iter::successors(Some(self.start), get_next_point));
            },
        )
    }
}
