//! Answers a query from the kept tree, or from a new one if the kept tree does not apply.

use pathlab_core::{Path, Point, Probe, Query};
use pathlab_search::{
    Components, Expander, GridExpander, HeuristicIndex, Precision, PrecisionGenericSearch,
    PrecisionKind, SearchError,
};

use crate::tree::ShortestPathTree;

/// The graph, and the direction in which it is searched.
pub struct ReplannerIndex {
    /// Has reversed edges if `is_backward`.
    pub(crate) expander: GridExpander,
    pub(crate) heuristic: HeuristicIndex,
    /// Whether the root is the goal and the target is the start, as in D\* Lite.
    pub(crate) is_backward: bool,
}

/// The state that is kept between queries.
pub struct PersistentSearch<P: Precision> {
    pub(crate) tree: ShortestPathTree<P>,
    /// The last query, or `None` if `tree` must be reset before it is used.
    pub(crate) last_query: Option<Query>,
}

impl ReplannerIndex {
    pub(crate) fn get_root_and_target(&self, Query { start, goal }: Query) -> (Point, Point) {
        if self.is_backward { (goal, start) } else { (start, goal) }
    }

    /// Whether the tree that answered `last_query` can answer `query`.
    fn can_continue(&self, last_query: Query, query: Query) -> bool {
        if self.is_backward { last_query.goal == query.goal } else { last_query == query }
    }
}

impl PrecisionGenericSearch for ReplannerIndex {
    const SUPPORTS_TERRAIN: bool = true;
    type Scratch<P: Precision> = PersistentSearch<P>;

    fn get_components(&self) -> &Components {
        self.expander.get_components()
    }

    fn get_min_precision(&self) -> PrecisionKind {
        self.expander.get_min_precision()
    }

    fn create_scratch<P: Precision>(&self) -> PersistentSearch<P> {
        let tree = ShortestPathTree::new(self.expander.get_move_masks().layout);
        PersistentSearch { tree, last_query: None }
    }

    /// Unlike other searches, this leaves its state in the scratch. Each precision keeps its own.
    fn run_query<P: Precision>(
        &self,
        PersistentSearch { tree, last_query }: &mut PersistentSearch<P>,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        self.heuristic.check_overflow::<P>()?;
        let (root, target) = self.get_root_and_target(query);
        if last_query.replace(query).is_some_and(|last| self.can_continue(last, query)) {
            tree.move_target(target);
        } else {
            let heuristic_costs = self.heuristic.get_heuristic_step_costs::<P>();
            tree.reset(target, heuristic_costs.expect("the heuristic is a grid distance"));
            tree.add_root(root);
        }
        probe.enter_side(self.is_backward);
        tree.compute_shortest_path(&self.expander, P::COST_LIMIT, probe)?;

        if tree.get_cost(target) < P::COST_LIMIT {
            let get_parent = |&point: &Point| Some(point.step(tree.get_step_to_parent(point)?));
            path.waypoints.extend(std::iter::successors(Some(target), get_parent));
            if !self.is_backward {
                path.waypoints.reverse();
            }
        }
        Ok(())
    }
}
