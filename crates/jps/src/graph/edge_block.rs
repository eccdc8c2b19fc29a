//! The unit of storage of a successor list.

use pathlab_core::implement_fixed_codec;

use crate::expander::JumpNode;
use crate::graph::bounding_box::BoundingBox;

/// Some edges of one node, in one cache line. A node's list is one or more consecutive blocks.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct EdgeBlock {
    /// An unused slot has the id 0.
    pub targets: [JumpNode; Self::CAPACITY],
    /// In the units of [`pathlab_search::Precision32`].
    pub costs: [u32; Self::CAPACITY],
    /// In the last block of a list, it contains every cell that the node's jumps pass.
    pub scanned_box: BoundingBox,
    pub is_last: bool,
    edge_count: u8,
}

/// For each slot of an [`EdgeBlock`], a box of the goals for which its edge is needed.
pub type EdgeBoxes = [BoundingBox; EdgeBlock::CAPACITY];

implement_fixed_codec!(EdgeBlock { targets, costs, scanned_box, is_last, edge_count });

impl EdgeBlock {
    pub const CAPACITY: usize = 6;

    pub fn new() -> Self {
        let (targets, costs) = Default::default();
        Self { targets, costs, scanned_box: BoundingBox::EMPTY, is_last: false, edge_count: 0 }
    }

    pub fn is_full(&self) -> bool {
        usize::from(self.edge_count) == Self::CAPACITY
    }

    pub fn push_edge(&mut self, target: JumpNode, cost: u32) {
        let index = usize::from(self.edge_count);
        (self.targets[index], self.costs[index]) = (target, cost);
        self.edge_count += 1;
    }

    /// Makes this the last block of its list.
    pub fn finish_list(&mut self, scanned_box: BoundingBox) {
        (self.scanned_box, self.is_last) = (scanned_box, true);
    }

    /// A bit for each slot that is in use.
    #[inline(always)]
    pub fn get_edge_mask(&self) -> u32 {
        (1 << self.edge_count) - 1
    }

    pub fn get_targets(&self) -> &[JumpNode] {
        &self.targets[..self.edge_count.into()]
    }
}
