//! Integer costs, and compact representations of nodes and points.
//!
//! A straight move costs 470,832 and a diagonal move 665,857. Their ratio is a convergent of the
//! continued fraction of √2, so integer costs order paths exactly up to a length of 665,857 cells.
//! `pathlab_search::Precision` has the argument.

use pathlab_core::{Cost, Point, Probe, StepCosts, implement_fixed_codec};
use pathlab_search::{PriorityQueue, QuaternaryHeap, compute_convergent};

const STEP_COSTS: StepCosts<u64> = compute_convergent(8);
pub const STRAIGHT_COST: u64 = STEP_COSTS.straight;
const DIAGONAL_COST: u64 = STEP_COSTS.diagonal;
const NODE_ID_BITS: u32 = 24;

/// Every shortest path must be shorter than this many cells.
pub const MAX_PATH_LENGTH: u64 = 660_000;
/// Greater than the cost of every shortest path. A [`PackedCostNode`] can hold three times this.
pub const INFINITE_COST: u64 = MAX_PATH_LENGTH * STRAIGHT_COST;
/// Every node id is less than this value, which is also the bit mask of an id.
pub const MAX_NODE_COUNT: usize = (1 << NODE_ID_BITS) - 1;

/// The octile distance from `from` to `to`, as an integer cost.
#[inline(always)]
pub fn compute_octile_cost(from: Point, to: Point) -> u64 {
    STEP_COSTS.compute_distance(from, to)
}

/// Recovers the exact value a + b√2 from an integer `cost` below [`INFINITE_COST`].
#[inline]
pub fn decode_octile_cost(cost: u64) -> Cost {
    // DIAGONAL_COST² = 2·STRAIGHT_COST² + 1, so DIAGONAL_COST is its own inverse mod STRAIGHT_COST.
    let diagonal_count = cost % STRAIGHT_COST * DIAGONAL_COST % STRAIGHT_COST;
    let straight_count = (cost - diagonal_count * DIAGONAL_COST) / STRAIGHT_COST;
    Cost::new(straight_count as i64, diagonal_count as i64)
}

/// A 40-bit cost and a 24-bit node id in one integer, ordered by cost and then by id. It serves as
/// the head and cost of an edge, as an entry of a label, and as a key in a priority queue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PackedCostNode(u64);

implement_fixed_codec!(PackedCostNode { 0 });

impl PackedCostNode {
    #[inline(always)]
    pub const fn new(node_id: usize, cost: u64) -> Self {
        Self(cost << NODE_ID_BITS | node_id as u64)
    }

    #[inline(always)]
    pub fn get_node_id(self) -> usize {
        self.0 as usize & MAX_NODE_COUNT
    }

    #[inline(always)]
    pub fn get_cost(self) -> u64 {
        self.0 >> NODE_ID_BITS
    }

    #[inline(always)]
    pub fn add_cost(self, cost: u64) -> Self {
        Self(self.0 + (cost << NODE_ID_BITS))
    }
}

/// A priority queue of nodes that pops the minimum cost first.
#[derive(Default)]
pub struct NodeQueue(QuaternaryHeap<u64>);

impl NodeQueue {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline(always)]
    pub fn push(&mut self, entry: PackedCostNode, probe: &mut impl Probe) {
        self.0.push(entry.0, |_| true, probe);
    }

    #[inline(always)]
    pub fn pop(&mut self, probe: &mut impl Probe) -> Option<PackedCostNode> {
        self.0.pop(probe).map(PackedCostNode)
    }
}

/// A [`Point`] with 16-bit coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PackedPoint([u16; 2]);

implement_fixed_codec!(PackedPoint { 0 });

impl PackedPoint {
    #[inline(always)]
    pub fn new(point: Point) -> Self {
        Self([point.x as u16, point.y as u16])
    }

    #[inline(always)]
    pub fn to_point(self) -> Point {
        Point::new(self.0[0].into(), self.0[1].into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decode_octile_cost_is_exact_below_max_path_length() {
        assert_eq!(DIAGONAL_COST.pow(2) - 2 * STRAIGHT_COST.pow(2), 1);
        const { assert!(MAX_PATH_LENGTH < DIAGONAL_COST) };
        let max_entry = PackedCostNode::new(MAX_NODE_COUNT, 3 * INFINITE_COST);
        assert_eq!(max_entry.get_cost(), 3 * INFINITE_COST);
        for (straight_count, diagonal_count) in
            [(0, 0), (7, 0), (0, 7), (659_999, 0), (0, 466_000), (90_001, 400_003)]
        {
            let cost = straight_count * STRAIGHT_COST + diagonal_count * DIAGONAL_COST;
            let expected = Cost::new(straight_count as i64, diagonal_count as i64);
            assert_eq!(decode_octile_cost(cost), expected);
        }
    }
}
