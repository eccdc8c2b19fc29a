//! The interface between the search and the ways of identifying a node's successors.

use pathlab_core::{Direction, Point, StepCosts, implement_fixed_codec};
use pathlab_search::Precision;

/// A jump point and the direction of the move into it, which determines its successors. It is
/// packed into one integer, and each [`JumpPointExpander`] defines its own ids. An id beyond
/// the search's table of g-values is *untracked*, which suits a node that only one path reaches.
#[derive(Clone, Copy, Default)]
pub struct JumpNode(u32);

implement_fixed_codec!(JumpNode { 0 });

impl JumpNode {
    const DIRECTION_BITS: u32 = 3;

    #[inline(always)]
    pub fn new(id: usize, last_move: Direction) -> Self {
        Self((id as u32) << Self::DIRECTION_BITS | last_move as u32)
    }

    #[inline(always)]
    pub fn get_id(self) -> usize {
        (self.0 >> Self::DIRECTION_BITS) as usize
    }

    #[inline(always)]
    pub fn get_last_move(self) -> Direction {
        Direction::from_bits(self.0 as usize)
    }
}

/// Identifies a node's successors: the bits of its unpruned moves, or the position of its stored list.
/// It is looked up when the node is opened, so that the expansion does not wait for memory.
pub type SuccessorKey = u32;

/// The node that is being expanded, and the constants of the search.
#[derive(Clone, Copy)]
pub struct Expansion<C> {
    pub node: JumpNode,
    pub point: Point,
    pub successor_key: SuccessorKey,
    /// See [`crate::locator::JumpStart::jump_limit`].
    pub jump_limit: u32,
    pub goal: Point,
    pub step_costs: StepCosts<C>,
}

/// Receives the successors of an expansion, each with the cost of the jump to it.
pub trait SuccessorSink<C> {
    /// Whether the jump improves the g-value of `successor`.
    fn is_improvement(&self, successor: JumpNode, cost: C) -> bool;

    /// Opens `successor`, which is at `point`. The jump must be an improvement.
    fn open_node(&mut self, successor: JumpNode, point: Point, cost: C, key: SuccessorKey);
}

/// Defines the graph of jump points that the search explores.
pub trait JumpPointExpander {
    /// Whether the goal is generated like a jump point. Otherwise the search tests for it.
    const GENERATES_GOAL: bool = false;

    /// The start has no last move, so none of its moves is pruned.
    fn create_start(&self, start: Point) -> (JumpNode, SuccessorKey);

    fn get_point(&self, node: JumpNode) -> Point;

    /// Opens each successor whose g-value improves. Returns `false` if the jumps cannot have passed
    /// the goal.
    fn expand_node<P: Precision>(
        &mut self,
        expansion: Expansion<P::Cost>,
        sink: &mut impl SuccessorSink<P::Cost>,
    ) -> bool;
}
