//! The best-first search loop. With f = g + h it is A\* (Hart, Nilsson and Raphael, 1968).
//!
//! The steps are those of `astar-textbook`:
//!
//! ```text
//! g(start) = 0; push start                                Frontier::new
//! while node = pop minimum f, and node is not the goal    Frontier::pop_until_goal
//!     close node                                          Frontier::expand_node
//!     for each successor of node
//!         g = g(node) + cost(node, successor)
//!         if g < g(successor)
//!             g(successor) = g; parent(successor) = node  Frontier::relax_node
//!             push successor with f = g + h(successor)
//! ```

use num_traits::Zero;
use pathlab_core::{Direction, DirectionSet, Point, Probe};

use crate::cost::precision::{Precision, SearchError};
use crate::cost::scale::{EdgeCosts, UnitEdgeCosts};
use crate::counting::{report_generated, report_generated_count};
use crate::graph::expander::Expander;
use crate::graph::layout::PaddedLayout;
use crate::node::{Node, Successor};
use crate::node_table::NodeTable;
use crate::open_list::OpenList;
use crate::priority::PriorityFunction;
use crate::reexpansions::ReexpansionCounter;

/// A best-first search in progress, over an [`Expander`] `E`, a [`PriorityFunction`] `F` and an
/// [`OpenList`] `L`.
pub struct Frontier<'a, P: Precision, E, F, L> {
    /// The g-value, parent and closed flag of every node.
    pub nodes: &'a mut NodeTable<P>,
    /// The nodes that await expansion.
    pub open_list: &'a mut L,
    /// Setting this enables reopening: a closed node returns to the open list if its g-value
    /// improves.
    pub reexpansions: Option<&'a mut ReexpansionCounter>,
    expander: &'a E,
    priority: F,
    layout: PaddedLayout,
    unit_costs: UnitEdgeCosts<P::Cost>,
}

impl<'a, P: Precision, E: Expander, F: PriorityFunction<P>, L: OpenList<P>>
    Frontier<'a, P, E, F, L>
{
    /// Starts a search with `start` as the only open node, if `nodes` has been reset. Otherwise
    /// continues the paused search that is in `nodes` and `open_list`.
    #[inline(always)]
    pub fn new(
        start: Point,
        expander: &'a E,
        priority: F,
        nodes: &'a mut NodeTable<P>,
        open_list: &'a mut L,
    ) -> Self {
        let move_masks = expander.get_move_masks();
        let layout = move_masks.layout;
        let unit_costs = expander.get_cost_scale().get_unit_edge_costs::<P>(move_masks.moves);

        if nodes.is_reset() {
            let g = P::Cost::zero();
            let start = Successor { cell_id: layout.get_cell_id(start), point: start, g };
            open_list.reset_with_start(start, priority.compute_f(start));
            // The start has no parent, so its direction is arbitrary.
            nodes.set_node(start.cell_id, g, Direction::West);
        }
        Self { nodes, open_list, reexpansions: None, expander, priority, layout, unit_costs }
    }

    /// The main loop: expands nodes until the path to `goal` is final or the open list is empty.
    #[inline(always)]
    pub fn expand_until_goal(
        &mut self,
        goal: Point,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        let goal_id = self.layout.get_cell_id(goal);
        // `run_steps` repeats the closure while it returns `true`.
        probe.run_steps(
            #[inline(always)]
            |probe| {
                let Some(node) = self.pop_until_goal(goal_id, probe)? else { return Ok(false) };
                self.expand_node(node, probe, |_| {})?;
                Ok::<_, SearchError>(true)
            },
        )?;
        self.report_totals(probe);
        Ok(())
    }

    /// Pops the next node to expand. Returns `None` if the path to `goal_id` is final or the open
    /// list is empty.
    #[inline(always)]
    pub fn pop_until_goal(
        &mut self,
        goal_id: usize,
        probe: &mut impl Probe,
    ) -> Result<Option<Node<P::Cost>>, SearchError> {
        if !L::IS_APPROXIMATE || !self.nodes.is_reached(goal_id) {
            return Ok(self.pop_node(probe)?.filter(|node| node.cell_id != goal_id));
        }
        // An approximate open list returns only a lower bound on f, so g(goal) is final once that
        // bound reaches it. Until then, skip the nodes whose exact f cannot improve on g(goal).
        while let Some(node @ Node { cell_id, point, g, f: min_f }) = self.pop_node(probe)?
            && min_f < self.nodes.get_g(goal_id)
        {
            let f = self.priority.compute_f(Successor { cell_id, point, g });
            if f < self.nodes.get_g(goal_id) {
                return Ok(Some(node));
            }
        }
        // `pop_node` checks for overflow, but may never have popped the goal.
        P::check_cost(self.nodes.get_g(goal_id)).map(|_| None)
    }

    /// Pops an open node of minimum f. Returns `None` if the open list is empty.
    #[inline(always)]
    pub fn pop_node(
        &mut self,
        probe: &mut impl Probe,
    ) -> Result<Option<Node<P::Cost>>, SearchError> {
        while let Some((f, cell_id)) = self.open_list.pop_min(self.nodes, probe) {
            if let Some(upcoming_id) = self.open_list.get_prefetch_hint() {
                self.nodes.prefetch_neighbourhood(upcoming_id);
                self.expander.prefetch_cell(upcoming_id);
            }
            // Lazy deletion: a node is pushed again whenever its g-value improves. Its best entry
            // is popped first and closes it, so the other entries are skipped here.
            if !self.nodes.is_closed(cell_id) {
                return self.load_node(cell_id, f).map(Some);
            }
        }
        Ok(None)
    }

    /// Returns the node of an entry that the open list has returned. Fails if its costs overflow `P`.
    #[inline(always)]
    pub fn load_node(&self, cell_id: usize, f: P::Cost) -> Result<Node<P::Cost>, SearchError> {
        let (point, g) = (self.layout.get_point(cell_id), self.nodes.get_g(cell_id));
        let node = Node { cell_id, point, g, f };
        self.priority.check_overflow(node)?;
        Ok(node)
    }

    /// Closes `node`, and relaxes each outgoing edge that improves a neighbour's g-value. Calls
    /// `on_relax` with each of those successors.
    #[inline(always)]
    pub fn expand_node(
        &mut self,
        node: Node<P::Cost>,
        probe: &mut impl Probe,
        mut on_relax: impl FnMut(Successor<P::Cost>),
    ) -> Result<(), SearchError> {
        self.report_expansion(node, probe)?;
        let can_reopen = L::IS_APPROXIMATE || self.reexpansions.is_some();
        let get_parent_direction =
            || (!node.g.is_zero()).then(|| self.nodes.get_parent_direction(node.cell_id));
        let successor_moves = self.expander.get_successor_mask(node.cell_id, get_parent_direction);
        let candidate_moves =
            self.open_list.filter_successors(node.cell_id, successor_moves, self.nodes, probe);

        // One SIMD comparison tests `node.g + edge_cost < neighbour.g` for all eight neighbours.
        let edge_costs = self.get_edge_costs(node.cell_id);
        let improving_moves =
            self.nodes.find_improved_neighbours(node.cell_id, &edge_costs, can_reopen);

        // Keep this store after the comparison. Before it, the narrow store would block
        // store-to-load forwarding for the vector load of the same row.
        self.mark_closed(node.cell_id);

        for direction in DirectionSet(candidate_moves.0 & improving_moves.0) {
            let cell_id = self.expander.get_move_masks().get_neighbour_id(node.cell_id, direction);
            let g = node.g + edge_costs.get_cost(direction);
            let successor = Successor { cell_id, point: node.point.step(direction), g };
            self.prefetch_next_cell(cell_id, direction);
            // For A*, f = g + h.
            let f = self.priority.compute_f_incrementally(node, direction, successor);
            self.relax_node(successor, direction, f, probe);
            report_generated(probe, successor.point, node.point);
            self.report_values(successor, probe);
            on_relax(successor);
        }
        Ok(())
    }

    /// Stores the improved g-value of `successor` and the `direction` of the move from its parent,
    /// and pushes the node with priority `f`.
    #[inline(always)]
    pub fn relax_node(
        &mut self,
        successor: Successor<P::Cost>,
        direction: Direction,
        f: P::Cost,
        probe: &mut impl Probe,
    ) {
        let is_reopened = self.reexpansions.as_mut().is_some_and(|reexpansions| {
            if self.nodes.is_closed(successor.cell_id) {
                reexpansions.record_reopening(successor.cell_id);
            }
            reexpansions.is_reopened(successor.cell_id)
        });
        let is_new = !self.nodes.is_reached(successor.cell_id);
        self.nodes.set_node(successor.cell_id, successor.g, direction);
        self.open_list.push_node(successor, f, is_new, self.nodes, probe);
        if !is_reopened {
            self.open_list.push_unexpanded_node(successor, f, self.nodes, probe);
        }
    }

    /// Marks `cell_id` as expanded.
    #[inline(always)]
    pub fn mark_closed(&mut self, cell_id: usize) {
        self.nodes.mark_closed(cell_id);
        if let Some(reexpansions) = &mut self.reexpansions {
            reexpansions.record_expansion(cell_id);
        }
    }

    /// Returns the costs of the edges that leave `cell_id`.
    #[inline(always)]
    pub fn get_edge_costs(&self, cell_id: usize) -> EdgeCosts<P::Cost> {
        self.expander.get_edge_costs::<P>(cell_id, self.unit_costs)
    }

    /// Returns the f-value of `successor`.
    #[inline(always)]
    pub fn compute_f(&self, successor: Successor<P::Cost>) -> P::Cost {
        self.priority.compute_f(successor)
    }

    /// Reports that `node` is about to be expanded. Fails if `probe` interrupts the search.
    #[inline(always)]
    pub fn report_expansion(
        &self,
        Node { cell_id, point, g, .. }: Node<P::Cost>,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        probe.expanded(point)?;
        self.report_values(Successor { cell_id, point, g }, probe);
        Ok(())
    }

    /// Reports g, h and f of `node`, which was just expanded or generated.
    #[inline(always)]
    pub fn report_values(&self, node: Successor<P::Cost>, probe: &mut impl Probe) {
        probe.report_values(|| self.priority.compute_values(node, self.expander.get_cost_scale()));
    }

    /// Reports the counters that the loop does not update. Call it once, after the search.
    pub fn report_totals(&self, probe: &mut impl Probe) {
        let push_count = self.nodes.get_update_count();
        // The start is pushed, but not generated.
        report_generated_count(probe, push_count - 1);
        probe.list_steps(self.open_list.count_unreported_operations(push_count));
    }

    /// Prefetches the cell after `cell_id` in `direction`, which the expansion of `cell_id` will
    /// read. Only the 64- and 128-bit tables benefit, because they rarely fit in the cache.
    #[inline(always)]
    fn prefetch_next_cell(&self, cell_id: usize, direction: Direction) {
        if !P::IS_32_BIT && !L::IS_APPROXIMATE {
            let next_id = self.expander.get_move_masks().get_neighbour_id(cell_id, direction);
            self.nodes.prefetch_cell(next_id);
            self.expander.prefetch_cell(next_id);
        }
    }
}
