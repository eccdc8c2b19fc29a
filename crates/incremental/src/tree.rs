//! The search that LPA\* and D\* Lite share, in the optimised version of their papers.
//!
//! Each node has two estimates of its cost from the root. Its g-value is the one that its last
//! expansion set. Its rhs-value is one step ahead: the minimum of g(p) + cost(p, node) over its
//! predecessors p, and 0 at the root. The queue holds the *inconsistent* nodes, where they differ.
//!
//! ```text
//! after a change of the map                               update_regions
//!     recompute rhs where an incoming edge changed        recompute_rhs
//!
//! while the minimum key is below the target's             compute_shortest_path
//!     node = pop
//!     if its key is outdated: push it with its new key
//!     else if g(node) > rhs(node)                         expand_overconsistent
//!         g(node) = rhs(node)
//!         lower the rhs of each successor that improves
//!     else                                                expand_underconsistent
//!         g(node) = ∞
//!         recompute the rhs of each child
//! ```
//!
//! The papers remove and reorder queue entries. Here a node is pushed again whenever its key may
//! have fallen, and an entry is skipped if its node is consistent (lazy deletion).

use num_traits::Zero;
use pathlab_core::{Direction, DirectionSet, Point, Probe, Region, StepCosts};
use pathlab_search::{
    Expander, GridExpander, Key, NodeTable, PaddedLayout, PeekableQueue, Precision, PriorityQueue,
    QuaternaryHeap, SearchError, TieStackQueue, UnitEdgeCosts,
};

use crate::key::KeyFunction;

/// The number of entries that the queue may gain before it is first rebuilt.
const MIN_REBUILD_ENTRY_COUNT: usize = 4096;

/// A tree of shortest paths from one or more roots, which is repaired when the map changes.
///
/// Every method must get the same `expander`, and [`Self::update_regions`] must follow each repair
/// of it.
pub struct ShortestPathTree<P: Precision> {
    layout: PaddedLayout,
    g_values: NodeTable<P>,
    /// Also holds each node's parent: the predecessor that gives the minimum.
    rhs_values: NodeTable<P>,
    keys: KeyFunction<P>,
    /// Has an entry for each inconsistent node, with a key no higher than the node's current one.
    queue: TieStackQueue<QuaternaryHeap<P::Key>>,
    /// The length of `queue` that triggers [`Self::rebuild_queue`].
    rebuild_entry_count: usize,
}

/// The edges of the map, with costs in the units of `P`.
#[derive(Clone, Copy)]
struct Graph<'a, C> {
    expander: &'a GridExpander,
    unit_costs: UnitEdgeCosts<C>,
}

impl<P: Precision> ShortestPathTree<P> {
    /// Creates a tree with no root and no target.
    pub fn new(layout: PaddedLayout) -> Self {
        Self {
            layout,
            g_values: NodeTable::new(layout),
            rhs_values: NodeTable::new(layout),
            keys: KeyFunction::without_target(),
            queue: TieStackQueue::default(),
            rebuild_entry_count: MIN_REBUILD_ENTRY_COUNT,
        }
    }

    /// Removes every node, in time proportional to the work since the last reset. The search is
    /// then directed at `target`, with the grid distance under `heuristic_costs` as h.
    pub fn reset(&mut self, target: Point, heuristic_costs: StepCosts<P::Cost>) {
        self.g_values.reset();
        self.rhs_values.reset();
        self.keys = KeyFunction { target, heuristic_costs, key_modifier: P::Cost::zero() };
        self.queue.clear();
        self.rebuild_entry_count = MIN_REBUILD_ENTRY_COUNT;
    }

    /// Makes `root` a node of cost 0. It may be blocked, and must be on the map.
    pub fn add_root(&mut self, root: Point) {
        let cell_id = self.layout.get_cell_id(root);
        // A root has no parent, so its direction is arbitrary.
        self.rhs_values.set_node(cell_id, P::Cost::zero(), Direction::West);
        self.push_if_inconsistent(cell_id, root, &mut ());
    }

    /// Directs the search at another `target`. This is what D\* Lite adds to LPA\*.
    pub fn move_target(&mut self, target: Point) {
        self.keys.move_target(target);
        // kₘ grows with every move, and must not overflow a key.
        if self.keys.key_modifier >= P::COST_LIMIT {
            self.rebuild_queue();
        }
    }

    /// Returns the cost of `point` from the nearest root. It is final for the nodes that
    /// [`Self::compute_shortest_path`] covered, and above every cost limit for an unreached node.
    #[inline(always)]
    pub fn get_cost(&self, point: Point) -> P::Cost {
        self.rhs_values.get_g(self.layout.get_cell_id(point))
    }

    /// Returns the step from the reached node `point` to its parent, or `None` at a root.
    #[inline(always)]
    pub fn get_step_to_parent(&self, point: Point) -> Option<Direction> {
        let direction = self.rhs_values.get_parent_direction(self.layout.get_cell_id(point));
        (!self.get_cost(point).is_zero()).then(|| direction.get_opposite())
    }

    /// Recomputes the rhs-values that the cells in `changed_regions` can affect.
    pub fn update_regions(&mut self, expander: &GridExpander, changed_regions: &[Region]) {
        let graph = Self::build_graph(expander);
        let bounds = expander.get_move_masks().components.get_grid().get_bounds();
        for region in changed_regions {
            // A cell determines the edges of its neighbours too.
            for point in region.expand_within(1, bounds).iter_points() {
                self.recompute_rhs(graph, point, &mut ());
            }
        }
        self.limit_queue_length();
    }

    /// The main loop: expands nodes until the target's cost and path are final. With no target, or
    /// one that costs at least `cost_limit`, it ends when every cost below `cost_limit` is final.
    ///
    /// # Errors
    /// `Interrupted` if `probe` cancels the search, and `CostOverflow` if the result needs costs
    /// beyond [`Precision::COST_LIMIT`]. The tree stays valid, and a later call continues.
    #[inline(never)]
    pub fn compute_shortest_path(
        &mut self,
        expander: &GridExpander,
        cost_limit: P::Cost,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        let graph = Self::build_graph(expander);
        let target_id = self.layout.get_cell_id(self.keys.target);
        let cost_limit = cost_limit.min(P::COST_LIMIT);
        self.limit_queue_length();
        // `run_steps` repeats the closure while it returns `true`.
        probe.run_steps(
            #[inline(always)]
            |probe| {
                let Some(min_key) = self.queue.peek(probe) else { return Ok(false) };
                let target_cost = self.rhs_values.get_g(target_id).min(cost_limit);
                if min_key >= self.keys.compute_stop_key(target_cost) {
                    return P::check_cost(target_cost).map(|_| false);
                }
                self.process_min_entry(graph, min_key, probe)?;
                Ok(true)
            },
        )
    }

    /// Removes the entry `min_key` from the queue, and expands its node if the entry is current.
    #[inline(always)]
    fn process_min_entry(
        &mut self,
        graph: Graph<P::Cost>,
        min_key: P::Key,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        let cell_id = min_key.get_payload() as usize;
        let point = self.layout.get_point(cell_id);
        let (g, rhs) = (self.g_values.get_g(cell_id), self.rhs_values.get_g(cell_id));
        if g == rhs || min_key < self.keys.compute_key(cell_id, point, g, rhs) {
            // Otherwise each duplicate of the entry would be pushed again after every move.
            while self.queue.peek(probe) == Some(min_key) {
                self.queue.pop(probe);
            }
            self.push_if_inconsistent(cell_id, point, probe);
            return Ok(());
        }
        // An interruption must leave the entry in the queue.
        probe.expanded(point)?;
        self.report_values(graph.expander, point, g.min(rhs), probe);
        self.queue.pop(probe);
        if g > rhs {
            self.expand_overconsistent(graph, cell_id, point, probe);
        } else {
            self.expand_underconsistent(graph, cell_id, point, probe);
        }
        Ok(())
    }

    /// The node's cost has fallen. This is an expansion of A\*.
    #[inline(always)]
    fn expand_overconsistent(
        &mut self,
        Graph { expander, unit_costs }: Graph<P::Cost>,
        cell_id: usize,
        point: Point,
        probe: &mut impl Probe,
    ) {
        let g = self.rhs_values.get_g(cell_id);
        self.g_values.set_node(cell_id, g, Direction::West);

        let move_masks = expander.get_move_masks();
        let edge_costs = expander.get_edge_costs::<P>(cell_id, unit_costs);
        let improving_moves = self.rhs_values.find_improved_neighbours(cell_id, &edge_costs, false);
        for direction in DirectionSet(move_masks.get_legal_moves(cell_id).0 & improving_moves.0) {
            let successor_id = move_masks.get_neighbour_id(cell_id, direction);
            let rhs = g + edge_costs.get_cost(direction);
            self.rhs_values.set_node(successor_id, rhs, direction);
            self.push_if_inconsistent(successor_id, point.step(direction), probe);
            probe.generated(point.step(direction), || point);
            self.report_values(expander, point.step(direction), rhs, probe);
        }
    }

    /// The node's cost has risen, so its children must choose their parents again. If the node is
    /// still reachable, a later expansion sets its new g-value.
    #[inline(always)]
    fn expand_underconsistent(
        &mut self,
        graph: Graph<P::Cost>,
        cell_id: usize,
        point: Point,
        probe: &mut impl Probe,
    ) {
        self.g_values.mark_unreached(cell_id);
        self.push_if_inconsistent(cell_id, point, probe);

        let move_masks = graph.expander.get_move_masks();
        for direction in move_masks.get_legal_moves(cell_id) {
            let successor_id = move_masks.get_neighbour_id(cell_id, direction);
            if self.rhs_values.get_parent_direction(successor_id) == direction {
                self.recompute_rhs(graph, point.step(direction), probe);
            }
        }
    }

    /// Sets the rhs-value and the parent of `point` from the g-values of all its predecessors.
    fn recompute_rhs(
        &mut self,
        Graph { expander, unit_costs }: Graph<P::Cost>,
        point: Point,
        probe: &mut impl Probe,
    ) {
        let cell_id = self.layout.get_cell_id(point);
        let old_rhs = self.rhs_values.get_g(cell_id);
        // Every edge has a positive cost, so only a root has rhs = 0.
        if old_rhs.is_zero() {
            return;
        }
        let move_masks = expander.get_move_masks();
        let edge_costs = expander.get_incoming_edge_costs::<P>(cell_id, unit_costs);
        // A move is legal if its reverse is, so the predecessors are the successors.
        let candidates = move_masks.get_legal_moves(cell_id).filter_map(|direction| {
            let predecessor_id = move_masks.get_neighbour_id(cell_id, direction);
            let cost = self.g_values.get_g(predecessor_id) + edge_costs.get_cost(direction);
            self.g_values.is_reached(predecessor_id).then_some((cost, direction))
        });
        match candidates.min_by_key(|&(cost, _)| cost) {
            Some((rhs, direction)) => {
                self.rhs_values.set_node(cell_id, rhs, direction.get_opposite());
                probe.generated(point, || point.step(direction));
                self.report_values(expander, point, rhs, probe);
            }
            None => self.rhs_values.mark_unreached(cell_id),
        }
        if self.rhs_values.get_g(cell_id) != old_rhs {
            self.push_if_inconsistent(cell_id, point, probe);
        }
    }

    /// Reports the values of the node at `point`, which was just expanded or generated at cost `g`.
    #[inline(always)]
    fn report_values(
        &self,
        expander: &GridExpander,
        point: Point,
        g: P::Cost,
        probe: &mut impl Probe,
    ) {
        probe.report_values(|| self.keys.compute_values(point, g, expander.get_cost_scale()));
    }

    /// The papers' `UpdateVertex`.
    #[inline(always)]
    fn push_if_inconsistent(&mut self, cell_id: usize, point: Point, probe: &mut impl Probe) {
        let (g_values, rhs_values) = (&self.g_values, &self.rhs_values);
        let (g, rhs) = (g_values.get_g(cell_id), rhs_values.get_g(cell_id));
        if g != rhs {
            let is_inconsistent = |key: P::Key| {
                let queued_id = key.get_payload() as usize;
                g_values.get_g(queued_id) != rhs_values.get_g(queued_id)
            };
            self.queue.push(self.keys.compute_key(cell_id, point, g, rhs), is_inconsistent, probe);
        }
    }

    /// A node that the search never needs gains an entry at each change, so without this the queue
    /// would grow with the number of patches.
    fn limit_queue_length(&mut self) {
        if self.queue.count_entries() > self.rebuild_entry_count {
            self.rebuild_queue();
        }
    }

    /// Sets kₘ to 0, and leaves one entry for each inconsistent node, with its current key.
    #[cold]
    fn rebuild_queue(&mut self) {
        let keys = std::iter::from_fn(|| self.queue.pop(&mut ()));
        let mut cell_ids: Vec<_> = keys.map(Key::get_payload).collect();
        cell_ids.sort_unstable();
        cell_ids.dedup();
        self.keys.key_modifier = P::Cost::zero();
        for cell_id in cell_ids.into_iter().map(|cell_id| cell_id as usize) {
            self.push_if_inconsistent(cell_id, self.layout.get_point(cell_id), &mut ());
        }
        self.rebuild_entry_count = MIN_REBUILD_ENTRY_COUNT + 2 * self.queue.count_entries();
    }

    #[inline(always)]
    fn build_graph(expander: &GridExpander) -> Graph<'_, P::Cost> {
        let moves = expander.get_move_masks().moves;
        Graph { expander, unit_costs: expander.get_cost_scale().get_unit_edge_costs::<P>(moves) }
    }
}

#[cfg(test)]
mod tests {
    use pathlab_core::{Grid, Moves, Patch};
    use pathlab_search::Precision32;

    use super::*;

    #[test]
    fn queue_length_is_bounded_under_repeated_patches() {
        for is_searched in [false, true] {
            let mut grid = Grid::from_fn(9, 9, |_| true).unwrap();
            let mut expander = GridExpander::new(&grid, Moves::Octile);
            let mut tree = ShortestPathTree::<Precision32>::new(expander.get_move_masks().layout);
            tree.reset(Point::new(8, 4), Precision32::get_step_costs(Moves::Octile));
            tree.add_root(Point::new(0, 4));
            tree.compute_shortest_path(&expander, u64::MAX, &mut ()).unwrap();
            for patch_index in 0..10 * MIN_REBUILD_ENTRY_COUNT {
                // This cell is on the frontier, and is never expanded.
                let patch = Patch::from_cell((4, 5), patch_index % 2 == 1);
                let regions = [grid.apply_patch(&patch).unwrap().unwrap()];
                expander.repair_edges(&grid, &regions).unwrap();
                tree.update_regions(&expander, &regions);
                if is_searched {
                    tree.compute_shortest_path(&expander, u64::MAX, &mut ()).unwrap();
                }
                assert!(tree.queue.count_entries() < 2 * MIN_REBUILD_ENTRY_COUNT);
            }
        }
    }
}
