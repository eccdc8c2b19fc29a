//! A* over jump points (Harabor and Grastien, "Improving Jump Point Search", 2014).
//!
//! It is the loop of `textbook`, over any [`JumpPointExpander`]. By default the jumps ignore the
//! goal, and [`GoalTest`] detects it, at most once per expansion.

use num_traits::{AsPrimitive, Bounded, Zero};
use pathlab_core::huge_pages::allocate_huge_page_vec;
use pathlab_core::{Moves, Path, Point, Probe, Query};
use pathlab_search::{
    CostScale, Node, PaddedLayout, Precision, PriorityFunction, ReexpansionCounter, SearchError,
    Successor, TieBreakingHeap, report_generated, report_generated_count,
};

use crate::expander::{Expansion, JumpNode, JumpPointExpander, SuccessorKey, SuccessorSink};
use crate::goal_test::GoalTest;
use crate::locator::JumpPointLocator;
use crate::successors::get_turning_point;

/// A generated node. A jump point gets a new one each time that its g-value improves.
#[derive(Clone, Copy)]
struct SearchNode<G> {
    node: JumpNode,
    successor_key: SuccessorKey,
    /// The index of the parent in [`SearchState::search_nodes`].
    parent_index: u32,
    g: G,
}

/// The index of the start node, which is its own parent.
const START_INDEX: u32 = 0;
/// Marks an entry of the open list that stands for the goal, reached directly from its node.
const GOAL_FLAG: u32 = 1 << 31;

/// The state of a search, which later searches reuse. `P` is the integer type of costs.
pub struct SearchState<P: Precision> {
    /// By id, the lowest g-value so far.
    g_values: Vec<P::Entry>,
    search_nodes: Vec<SearchNode<P::Entry>>,
    /// Each entry holds an f-value and an index into `search_nodes`.
    open_list: TieBreakingHeap<P>,
    /// `Some` under an inconsistent heuristic, which can improve the g-value of an expanded node.
    /// Pruning depends on the last move into a cell, so the node must then be expanded again.
    pub reexpansions: Option<ReexpansionCounter>,
}

impl<P: Precision> SearchState<P> {
    pub fn new(
        id_count: usize,
        open_list: TieBreakingHeap<P>,
        reexpansions: Option<ReexpansionCounter>,
    ) -> Self {
        Self {
            g_values: allocate_huge_page_vec(P::Entry::max_value(), id_count),
            search_nodes: Vec::new(),
            open_list,
            reexpansions,
        }
    }

    /// Tracks the ids below `id_count`, which a patch may have raised.
    #[inline(always)]
    pub fn set_id_count(&mut self, id_count: usize) {
        self.g_values.resize(id_count, P::Entry::max_value());
    }

    /// Prepares for the next search, in time proportional to the size of the last.
    pub fn reset(&mut self) {
        for SearchNode { node, .. } in self.search_nodes.drain(..) {
            set_g(&mut self.g_values, node, P::Entry::max_value());
        }
    }

    /// Whether no search has begun since the last reset.
    #[inline(always)]
    pub fn is_reset(&self) -> bool {
        self.search_nodes.is_empty()
    }

    /// Writes the path to the generated node that is nearest to `goal`.
    pub fn write_partial_path(
        &self,
        get_point: impl Fn(JumpNode) -> Point,
        moves: Moves,
        goal: Point,
        path: &mut Path,
    ) {
        let points = self.search_nodes.iter().map(|entry| get_point(entry.node));
        // The bits of non-negative floats have the same order as their values.
        let get_distance_bits = |&(point, _): &(Point, u32)| point.compute_distance(goal).to_bits();
        if let Some((end, node_index)) = points.zip(0..).min_by_key(get_distance_bits) {
            reconstruct_path(get_point, moves, &self.search_nodes, node_index, end, path);
        }
    }

    /// Searches from `start` to `goal`, which must be distinct and free, or continues the paused
    /// search. `priority` computes f = g + h, with h multiplied by the heuristic weight. Unless
    /// `IS_GENERAL`, the heuristic and the tie-breaking rule are the defaults.
    #[inline(never)]
    pub fn run_astar<E: JumpPointExpander, F: PriorityFunction<P>, const IS_GENERAL: bool>(
        &mut self,
        mut expander: E,
        mut goal_test: GoalTest<impl JumpPointLocator>,
        priority: &F,
        query @ Query { start, goal }: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        let Self { g_values, search_nodes, open_list, reexpansions } = self;
        let g_values = g_values.as_mut_slice();
        let neighbourhoods = goal_test.neighbourhoods;
        let (layout, step_costs) = (neighbourhoods.layout, P::get_step_costs(neighbourhoods.moves));
        let mut reexpansions = reexpansions.as_mut().filter(|_| IS_GENERAL);
        let compute_f = |point, g| {
            priority.compute_f(Successor { cell_id: layout.get_cell_id(point), point, g })
        };

        if search_nodes.is_empty() {
            let ((node, successor_key), g) = (expander.create_start(start), P::Entry::zero());
            set_g(g_values, node, g);
            search_nodes.push(SearchNode { node, successor_key, parent_index: START_INDEX, g });
            open_list.reset_for_query(query);
            open_list.reset_with_entry(compute_f(start, g.as_()), START_INDEX);
        }

        // The node from which the goal is reached directly.
        let mut last_index = None;
        // `run_steps` repeats the closure while it returns `true`.
        probe.run_steps(
            #[inline(always)]
            |probe| {
                // 1. Take the node with the minimum f, unless a cheaper path to it was found since.
                let Some((f, node_index)) = open_list.pop_entry::<IS_GENERAL>(probe) else {
                    return Ok(false);
                };
                if IS_GENERAL && node_index & GOAL_FLAG != 0 {
                    last_index = Some(node_index & !GOAL_FLAG);
                    return Ok(false);
                }
                let SearchNode { node, successor_key, g, .. } = search_nodes[node_index as usize];
                if get_g(g_values, node) < g {
                    return Ok(true);
                }
                let (point, g): (_, P::Cost) = (expander.get_point(node), g.as_());
                let cell_id = layout.get_cell_id(point);
                priority.check_overflow(Node { cell_id, point, g, f })?;
                if E::GENERATES_GOAL && point == goal {
                    last_index = Some(node_index);
                    return Ok(false);
                }
                probe.expanded(point)?;
                probe.report_values(|| CostScale::UNIFORM.convert_values::<P>(g, f - g, f));
                if let Some(reexpansions) = &mut reexpansions {
                    reexpansions.record_expansion(cell_id);
                    reexpansions.record_reopening(cell_id);
                }

                // 2. Open each successor whose g-value improves.
                let jump_limit = compute_jump_limit::<P>(f);
                let expansion =
                    Expansion { node, point, successor_key, jump_limit, goal, step_costs };
                let mut relaxation = Relaxation::<P, _, _, IS_GENERAL> {
                    layout,
                    g_values,
                    search_nodes,
                    open_list,
                    compute_f: &compute_f,
                    probe,
                    parent_index: node_index,
                    parent_point: point,
                    parent_g: g,
                };
                let may_pass_goal = expander.expand_node::<P>(expansion, &mut relaxation);

                // 3. Test for the goal.
                if may_pass_goal && goal_test.has_direct_path(point) {
                    let g = P::check_cost(g + step_costs.compute_distance(point, goal))?;
                    if !IS_GENERAL || g <= f {
                        last_index = Some(node_index);
                        return Ok(false);
                    }
                    // The heuristic is below the grid distance, so a cheaper path may remain.
                    let goal = Successor { cell_id: layout.get_cell_id(goal), point: goal, g };
                    open_list.push_entry::<true>(
                        (g, node_index | GOAL_FLAG),
                        goal,
                        true,
                        |_| true,
                        probe,
                    );
                }
                Ok::<_, SearchError>(true)
            },
        )?;
        if let Some(last_index) = last_index {
            let get_point = |node| expander.get_point(node);
            reconstruct_path(get_point, neighbourhoods.moves, search_nodes, last_index, goal, path);
        }
        report_generated_count(probe, search_nodes.len() - 1);
        Ok(())
    }
}

/// Relaxes the edges from one expanded node. `F` computes f from a point and its g-value.
struct Relaxation<'a, P: Precision, F, R, const IS_GENERAL: bool> {
    layout: PaddedLayout,
    g_values: &'a mut [P::Entry],
    search_nodes: &'a mut Vec<SearchNode<P::Entry>>,
    open_list: &'a mut TieBreakingHeap<P>,
    compute_f: &'a F,
    probe: &'a mut R,
    parent_index: u32,
    parent_point: Point,
    parent_g: P::Cost,
}

impl<P: Precision, F: Fn(Point, P::Cost) -> P::Cost, R: Probe, const IS_GENERAL: bool>
    SuccessorSink<P::Cost> for Relaxation<'_, P, F, R, IS_GENERAL>
{
    #[inline(always)]
    fn is_improvement(&self, successor: JumpNode, cost: P::Cost) -> bool {
        let g: P::Entry = (self.parent_g + cost).as_();
        g < get_g(self.g_values, successor)
    }

    #[inline(always)]
    fn open_node(
        &mut self,
        successor: JumpNode,
        point: Point,
        cost: P::Cost,
        successor_key: SuccessorKey,
    ) {
        let g = self.parent_g + cost;
        let is_new = get_g(self.g_values, successor) == P::Entry::max_value();
        set_g(self.g_values, successor, g.as_());
        let f = (self.compute_f)(point, g);
        let entry = (f, self.search_nodes.len() as u32);
        let node = Successor { cell_id: self.layout.get_cell_id(point), point, g };
        self.open_list.push_entry::<IS_GENERAL>(entry, node, is_new, |_| true, self.probe);
        self.search_nodes.push(SearchNode {
            node: successor,
            successor_key,
            parent_index: self.parent_index,
            g: g.as_(),
        });
        report_generated(self.probe, point, self.parent_point);
        self.probe.report_values(|| CostScale::UNIFORM.convert_values::<P>(g, f - g, f));
    }
}

/// The maximum value stands for infinity, and is also that of an untracked id.
#[inline(always)]
fn get_g<G: Bounded + Copy>(g_values: &[G], node: JumpNode) -> G {
    g_values.get(node.get_id()).map_or(G::max_value(), |&g| g)
}

#[inline(always)]
fn set_g<G>(g_values: &mut [G], node: JumpNode, g: G) {
    if let Some(entry) = g_values.get_mut(node.get_id()) {
        *entry = g;
    }
}

/// The jump limit, in steps, for a node with the f-value `f`. A much longer jump would end at a
/// node whose f-value is too high to be expanded soon. A shift replaces the division by the cost of
/// a step, so the limit is between one and two times `f`.
#[inline(always)]
fn compute_jump_limit<P: Precision>(f: P::Cost) -> u32 {
    let step_count: u64 = (f >> P::OCTILE_COSTS.straight.ilog2() as usize).as_();
    step_count.min(1 << 30) as u32 + 1
}

/// Writes the path from the start through the search node `last_index` to `goal`.
#[inline(always)]
fn reconstruct_path<G>(
    get_point: impl Fn(JumpNode) -> Point,
    moves: Moves,
    search_nodes: &[SearchNode<G>],
    last_index: u32,
    goal: Point,
    path: &mut Path,
) {
    let ancestor_indices = std::iter::successors(Some(last_index), |&node_index| {
        (node_index != START_INDEX).then(|| search_nodes[node_index as usize].parent_index)
    });
    let mut child = goal;
    path.waypoints.push(goal);
    for node_index in ancestor_indices {
        let parent = get_point(search_nodes[node_index as usize].node);
        // The turning point is the intermediate jump point that the search pruned.
        path.waypoints.push(get_turning_point(moves, parent, child));
        path.waypoints.push(parent);
        child = parent;
    }
    path.waypoints.dedup();
    path.waypoints.reverse();
}
