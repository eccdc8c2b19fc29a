//! First-move queries, for an agent whose goal may change at every step.

use crate::{Algorithm, Movement, Pathfinder, Point, Query};

impl<A: Algorithm> Pathfinder<A> {
    /// The cell after `start` on a path to `goal`, or under [`Movement::AnyAngle`] the next waypoint.
    /// Returns `None` if there is no path, or `start` is `goal`.
    ///
    /// A [`crate::FirstMoveLookup`] answers without a search. Repeating the query from each new cell
    /// is certain to reach `goal` only if the algorithm is optimal.
    pub fn find_first_move(
        &mut self,
        start: impl Into<Point>,
        goal: impl Into<Point>,
    ) -> Option<Point> {
        let query = Query::new(start, goal);
        if let Some(lookup) = self.prepared.algorithm.as_first_move_lookup() {
            return lookup.look_up_first_move(&self.prepared.indexes[self.size_index].index, query);
        }
        let path = self.find(query.start, query.goal)?;
        if path.get_movement() == Some(Movement::AnyAngle) {
            path.waypoints.iter().copied().find(|&waypoint| waypoint != query.start)
        } else {
            path.cells().nth(1)
        }
    }
}
