//! Expands a node by reading its stored successor list.

use pathlab_core::Point;
use pathlab_search::Precision;

use crate::block_scan::BlockScanLocator;
use crate::expander::{Expansion, JumpNode, JumpPointExpander, SuccessorKey, SuccessorSink};
use crate::goal_test::GoalTest;
use crate::graph::edge_block::EdgeBlock;
use crate::graph::successor_lists::{JumpPointGraph, NO_LIST};
use crate::pruned_expander::PrunedExpander;

/// The id of a node in the graph is its corner index. The start is not in the graph, and nor are
/// the cells at which its jumps reach their length limit. Those nodes are expanded by scanning, and
/// their id is the number of corners plus the cell id, which is untracked.
pub struct GraphExpander<'a> {
    pub graph: &'a JumpPointGraph,
    pub scanner: PrunedExpander<'a, BlockScanLocator>,
    /// Receives the expanded nodes whose lists a patch has discarded. They are scanned too.
    pub unlisted_nodes: &'a mut Vec<JumpNode>,
    pub goal_test: GoalTest<'a, BlockScanLocator>,
}

impl GraphExpander<'_> {
    /// Returns the scanner's form of `node`, if `node` is not in the graph.
    #[inline(always)]
    fn get_scanned_node(&self, node: JumpNode) -> Option<JumpNode> {
        let cell_id = node.get_id().checked_sub(self.graph.corners.count_corners())?;
        Some(JumpNode::new(cell_id, node.get_last_move()))
    }
}

impl JumpPointExpander for GraphExpander<'_> {
    fn create_start(&self, start: Point) -> (JumpNode, SuccessorKey) {
        let (node, key) = self.scanner.create_start(start);
        (
            JumpNode::new(self.graph.corners.count_corners() + node.get_id(), node.get_last_move()),
            key,
        )
    }

    #[inline(always)]
    fn get_point(&self, node: JumpNode) -> Point {
        match self.get_scanned_node(node) {
            Some(node) => self.scanner.get_point(node),
            None => self.graph.get_point(node),
        }
    }

    #[inline(always)]
    fn expand_node<P: Precision>(
        &mut self,
        expansion: Expansion<P::Cost>,
        sink: &mut impl SuccessorSink<P::Cost>,
    ) -> bool {
        let Expansion { node, point, successor_key, goal, step_costs, .. } = expansion;
        if successor_key == NO_LIST || self.get_scanned_node(node).is_some() {
            std::hint::cold_path();
            // A scan takes far longer than the goal test, which may make it unnecessary.
            if self.goal_test.has_direct_path(point) {
                return true;
            }
            let (node, successor_key) = match self.get_scanned_node(node) {
                Some(node) => (node, successor_key),
                None => self.record_unlisted_node(node, point),
            };
            self.scan_successors::<P>(Expansion { node, successor_key, ..expansion }, sink);
            return false;
        }
        let graph = self.graph;
        let mut block_index = successor_key;
        loop {
            let block = graph.get_block(block_index);
            // A jump has no detour, so it costs the obstacle-free distance.
            let get_cost = |index: usize| {
                if P::IS_32_BIT {
                    return u64::from(block.costs[index]).into();
                }
                step_costs.compute_distance(point, graph.get_point(block.targets[index]))
            };
            // The CPU can predict neither the number of edges nor which pass a test, so all slots
            // are tested without a branch.
            if let Some(boxes) = graph.get_edge_boxes(block_index) {
                for index in filter_slots(u32::MAX, |index| boxes[index].contains(goal)) {
                    let (target, cost) = (block.targets[index], get_cost(index));
                    if sink.is_improvement(target, cost) {
                        sink.open_node(
                            target,
                            graph.get_point(target),
                            cost,
                            graph.prefetch_list(target),
                        );
                    }
                }
            } else {
                let is_improvement =
                    |index: usize| sink.is_improvement(block.targets[index], get_cost(index));
                for index in filter_slots(block.get_edge_mask(), is_improvement) {
                    open_graph_node(graph, block.targets[index], get_cost(index), goal, sink);
                }
            }
            if block.is_last {
                return block.scanned_box.contains(goal);
            }
            block_index += 1;
        }
    }
}

/// Evaluates `predicate` for every slot of a block, and returns those of `slot_mask` that satisfy it.
#[inline(always)]
fn filter_slots(slot_mask: u32, predicate: impl Fn(usize) -> bool) -> SlotSet {
    let get_bit = |index| u32::from(predicate(index)) << index;
    SlotSet((0..EdgeBlock::CAPACITY).map(get_bit).sum::<u32>() & slot_mask)
}

/// Slot indices, one bit each.
struct SlotSet(u32);

impl Iterator for SlotSet {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let index = self.0.lowest_one()?;
        self.0 &= self.0 - 1;
        Some(index as usize)
    }
}

/// Opens `node`, unless its bounding box excludes `goal`.
#[inline(always)]
fn open_graph_node<C>(
    graph: &JumpPointGraph,
    node: JumpNode,
    cost: C,
    goal: Point,
    sink: &mut impl SuccessorSink<C>,
) {
    if graph.may_reach(node, goal) {
        sink.open_node(node, graph.get_point(node), cost, graph.prefetch_list(node));
    }
}

impl GraphExpander<'_> {
    /// Returns the scanner's form of `node`, which is at `point`, and its key.
    fn record_unlisted_node(&mut self, node: JumpNode, point: Point) -> (JumpNode, SuccessorKey) {
        self.unlisted_nodes.push(node);
        let neighbourhoods = self.scanner.neighbourhoods;
        let node = JumpNode::new(neighbourhoods.layout.get_cell_id(point), node.get_last_move());
        (node, neighbourhoods.get_successor_key(node))
    }

    /// Expands a node that has no list. `expansion` has the scanner's form of the node.
    #[inline(always)]
    fn scan_successors<P: Precision>(
        &mut self,
        expansion: Expansion<P::Cost>,
        sink: &mut impl SuccessorSink<P::Cost>,
    ) {
        let (graph, neighbourhoods) = (self.graph, self.scanner.neighbourhoods);
        self.scanner.visit_successors(
            expansion,
            #[inline(always)]
            |successor, cost| {
                let (cell_id, last_move) = (successor.get_id(), successor.get_last_move());
                if neighbourhoods.get_forcing_moves(cell_id).contains(last_move) {
                    let node = JumpNode::new(graph.corners.get_index(cell_id), last_move);
                    if sink.is_improvement(node, cost) {
                        open_graph_node(graph, node, cost, expansion.goal, sink);
                    }
                } else {
                    let node = JumpNode::new(graph.corners.count_corners() + cell_id, last_move);
                    let key = neighbourhoods.get_successor_key(successor);
                    sink.open_node(node, neighbourhoods.layout.get_point(cell_id), cost, key);
                }
            },
        );
    }
}
