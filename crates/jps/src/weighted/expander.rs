//! The jumps from a node inside a uniform-cost region.
//!
//! Every cell along a cost boundary starts its own jumps, and most of them would scan the same
//! cells. So a jump is pruned if it is *dominated*: the node table already has a lower g-value for
//! its first cell.

use num_traits::AsPrimitive;
use pathlab_core::{Additive, Direction, DirectionSet, Point, Probe, StepCosts};
use pathlab_search::{
    Expander, Frontier, GridExpander, Node, OpenList, Precision, PriorityFunction, SearchError,
    Successor, report_generated,
};

use crate::locator::{JumpPointLocator, JumpStart};
use crate::weighted::index::WeightedIndex;

/// A diagonal jump prefetches the node table entry that is this many steps ahead.
const PREFETCH_DISTANCE: isize = 8;

/// The cell at which a jump stopped, and the direction of its last move.
pub type JumpSuccessor<C> = (Successor<C>, Direction);

/// The state of one expansion.
pub struct WeightedExpander<'a, 'f, L, P: Precision, F, O> {
    index: &'a WeightedIndex<L>,
    frontier: &'a mut Frontier<'f, P, GridExpander, F, O>,
    /// Buffered until all jumps are done, which gives the prefetches time to complete.
    successors: &'a mut Vec<JumpSuccessor<P::Cost>>,
    /// Constant during the expansion, because no jump leaves the uniform-cost region.
    step_costs: StepCosts<P::Cost>,
    /// In steps. A longer jump would end at a node whose f-value is too high to be expanded soon.
    jump_limit: u32,
    goal: Point,
}

impl<'a, 'f, L: JumpPointLocator, P: Precision, F: PriorityFunction<P>, O: OpenList<P>>
    WeightedExpander<'a, 'f, L, P, F, O>
{
    /// Closes a node, and opens the cells at which its jumps stop.
    #[inline(always)]
    pub fn expand_node<R: Probe>(
        index: &'a WeightedIndex<L>,
        frontier: &'a mut Frontier<'f, P, GridExpander, F, O>,
        Node { cell_id, point, g, f }: Node<P::Cost>,
        goal: Point,
        successors: &'a mut Vec<JumpSuccessor<P::Cost>>,
        probe: &mut R,
    ) -> Result<(), SearchError> {
        frontier.mark_closed(cell_id);
        successors.clear();
        let initial_update_count = frontier.nodes.get_update_count();
        let edge_costs = frontier.get_edge_costs(cell_id);
        let step_costs = StepCosts {
            straight: edge_costs.get_cost(Direction::East),
            diagonal: edge_costs.get_cost(Direction::SouthEast),
        };
        let convert_cost = |cost: P::Cost| -> f64 { cost.as_() };
        let jump_limit = (convert_cost(f) / convert_cost(step_costs.straight)).min(1e6) as u32 + 1;
        let mut expander = Self { index, frontier, successors, step_costs, jump_limit, goal };

        // Identify the successors: jump in each direction that pruning leaves.
        let node = Successor { cell_id, point, g };
        let Some(last_move) = expander.select_last_move(node) else { return Ok(()) };
        let DirectionSet(successor_mask) =
            index.neighbourhoods.get_successor_moves(cell_id, last_move);
        let DirectionSet(diagonal_mask) = index.neighbourhoods.pruning.diagonal_directions;
        for direction in DirectionSet(successor_mask & !diagonal_mask) {
            if !expander.is_dominated(node, direction) {
                expander.jump_straight(node, direction);
            }
        }
        DirectionSet(successor_mask & diagonal_mask)
            .try_for_each(|direction| expander.jump_diagonal(node, direction, probe))?;

        let Self { frontier, successors, .. } = expander;
        // The cells that a diagonal jump passes count as generated, but are never open.
        if !R::COUNTS_ONLY {
            probe.add_generated(frontier.nodes.get_update_count() - initial_update_count);
        }

        // Open each successor whose g-value improves.
        for &(successor, last_move) in &*successors {
            // Check for overflow first: too large a g-value would compare like an unreached cell's.
            let successor_g = P::check_cost(successor.g)?;
            if frontier.nodes.is_improvement(successor.cell_id, successor_g, true) {
                let successor_f = frontier.compute_f(successor); // g + h
                frontier.relax_node(successor, last_move, successor_f, probe);
                report_generated(probe, successor.point, point);
                frontier.report_values(successor, probe);
            }
        }
        Ok(())
    }

    /// Of the equally cheap last moves into `node`, selects a straight one if possible, since that
    /// prunes more neighbours. Returns `None` if a neighbour proves that `node.g` is not optimal:
    /// the cell will then be reached again with a lower g-value.
    #[inline(always)]
    fn select_last_move(&self, node: Successor<P::Cost>) -> Option<Direction> {
        let (node_table, neighbourhoods) = (&self.frontier.nodes, &self.index.neighbourhoods);
        let mut last_move = node_table.get_parent_direction(node.cell_id);
        if !neighbourhoods.pruning.diagonal_directions.contains(last_move) {
            return Some(last_move);
        }
        for straight in neighbourhoods.pruning.straight_scan_directions[last_move as usize] {
            let neighbour_id =
                neighbourhoods.layout.get_neighbour_id(node.cell_id, straight.get_opposite());
            let g_via_neighbour = node_table.get_g(neighbour_id) + self.step_costs.straight;
            if g_via_neighbour < node.g {
                return None;
            } else if g_via_neighbour == node.g {
                last_move = straight;
            }
        }
        Some(last_move)
    }

    /// Whether a cheaper path is known to the first cell of the straight jump from `from`.
    #[inline(always)]
    fn is_dominated(&self, from: Successor<P::Cost>, direction: Direction) -> bool {
        let neighbour_id =
            self.index.grid_expander.get_move_masks().get_neighbour_id(from.cell_id, direction);
        self.frontier.nodes.get_g(neighbour_id) < from.g + self.step_costs.straight
    }

    /// Adds the next jump point in `direction` as a successor, or the goal if that comes first.
    #[inline(always)]
    fn jump_straight(&mut self, from: Successor<P::Cost>, direction: Direction) {
        let start =
            JumpStart { cell_id: from.cell_id, point: from.point, jump_limit: self.jump_limit };
        let jump = self.index.locator.jump_straight(start, direction);
        let is_aligned_with_goal = from.point.x == self.goal.x || from.point.y == self.goal.y;
        let steps_to_goal =
            is_aligned_with_goal.then(|| self.count_steps_to_goal(from.point, direction)).flatten();
        let step_count = match steps_to_goal {
            Some(step_count) if jump.is_jump_point => step_count.min(jump.step_count),
            Some(step_count) if self.is_segment_legal(from.point, direction, step_count) => {
                // The goal may be any distance past a saturated dead end. Without the limit, the
                // g-value of so long a jump could overflow.
                step_count.min(self.jump_limit.max(jump.step_count))
            }
            _ if jump.is_jump_point => jump.step_count,
            _ => return,
        };
        self.push_successor(self.advance_node(from, direction, step_count), direction);
    }

    /// Steps along the diagonal `direction`, with a straight jump (a *branch*) in each of its two
    /// component directions from every cell.
    ///
    /// This applies the paper's *diagonal branch pruning*: once a branch is dominated, it stays
    /// dominated at the following cells, because the cheaper path can run parallel to the diagonal.
    /// Only an obstacle beside the diagonal makes it active again.
    #[inline(always)]
    fn jump_diagonal(
        &mut self,
        from: Successor<P::Cost>,
        direction: Direction,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        let neighbourhoods = &self.index.neighbourhoods;
        let branches = neighbourhoods.pruning.straight_scan_directions[direction as usize];
        let mut is_branch_active = branches.map(|branch| !self.is_dominated(from, branch));
        let (mut current, mut total_steps) = (from, 0);
        let steps_to_goal = self.count_steps_to_goal(from.point, direction).unwrap_or(u32::MAX);
        let max_steps = steps_to_goal.min(self.jump_limit);
        let prefetch_offset = PREFETCH_DISTANCE * neighbourhoods.layout.get_offset(direction);
        // The steps to the next cell that is on a cost boundary or has a blocked neighbour.
        let mut steps_to_boundary = 0;
        while steps_to_boundary > 0
            || neighbourhoods.get_legal_moves(current.cell_id).contains(direction)
        {
            if steps_to_boundary == 0 {
                let stored_steps =
                    self.index.diagonal_table.get_step_count(current.cell_id, direction);
                steps_to_boundary = stored_steps.min(max_steps - total_steps);
            }
            // With both branches pruned, the cells before the boundary need no visit.
            let step_count = if is_branch_active == [false; 2] { steps_to_boundary } else { 1 };
            current = self.advance_node(current, direction, step_count);
            total_steps += step_count;
            steps_to_boundary -= step_count;
            if steps_to_boundary == 0 {
                if total_steps == max_steps
                    || self.index.grid_expander.is_cost_boundary(current.cell_id)
                    || neighbourhoods.has_forced_neighbour(current.cell_id, direction)
                {
                    self.push_successor(current, direction);
                    break;
                }
                is_branch_active = is_branch_active.map(|is_active| {
                    is_active || neighbourhoods.has_blocked_neighbour(current.cell_id)
                });
            }
            if !self.frontier.nodes.is_improvement(current.cell_id, P::check_cost(current.g)?, true)
            {
                break;
            }
            let nodes = &self.frontier.nodes;
            if probe.reads_values()
                && nodes.is_reached(current.cell_id)
                && !nodes.is_closed(current.cell_id)
            {
                probe.report_discard(current.point);
            }
            // Record the g-value: path reconstruction needs it if the path turns here, and it
            // stops later diagonal jumps that are no cheaper.
            self.frontier.nodes.set_node(current.cell_id, current.g, direction);
            self.frontier.nodes.mark_closed(current.cell_id);
            self.frontier.nodes.prefetch_cell(current.cell_id.wrapping_add_signed(prefetch_offset));
            for (branch, is_active) in branches.into_iter().zip(&mut is_branch_active) {
                *is_active = *is_active && !self.is_dominated(current, branch);
                if *is_active {
                    self.jump_straight(current, branch);
                }
            }
        }
        Ok(())
    }

    /// The cell and the g-value after `step_count` moves in `direction`.
    #[inline(always)]
    fn advance_node(
        &self,
        from: Successor<P::Cost>,
        direction: Direction,
        step_count: u32,
    ) -> Successor<P::Cost> {
        let point = from.point.jump(direction, step_count as i32);
        let g = from.g + self.step_costs.get_step_cost(direction).multiply(step_count);
        Successor { cell_id: self.index.neighbourhoods.layout.get_cell_id(point), point, g }
    }

    #[inline(always)]
    fn push_successor(&mut self, successor: Successor<P::Cost>, last_move: Direction) {
        self.frontier.nodes.prefetch_cell(successor.cell_id);
        self.successors.push((successor, last_move));
    }

    /// The number of steps from `from` to the goal, if the goal lies exactly in `direction`.
    #[inline(always)]
    fn count_steps_to_goal(&self, from: Point, direction: Direction) -> Option<u32> {
        let (step_count, _) = from.get_sorted_deltas(self.goal);
        (from.jump(direction, step_count as i32) == self.goal).then_some(step_count)
    }

    /// Cold, because it is needed only when a dead-end jump points at the goal.
    #[cold]
    fn is_segment_legal(&self, from: Point, direction: Direction, step_count: u32) -> bool {
        self.index.neighbourhoods.is_segment_legal(from, direction, step_count)
    }
}
