//! The edges of the navigation mesh.

use pathlab_core::{Point, implement_fixed_codec};

/// The id of no edge, corner or polygon. It is out of range for every table.
pub const NO_ID: u32 = u32::MAX;

/// A directed edge of a polygon. The polygon is on its left.
#[derive(Clone, Copy)]
pub struct PolygonEdge {
    pub end: Point,
    /// The obstacle corner at `end`, or [`NO_ID`].
    pub corner_id: u32,
    /// The edge of the same polygon that starts at `end`.
    pub next_id: u32,
    /// The opposite edge, in the adjacent polygon. It is [`NO_ID`] for a *wall*, which is an edge
    /// that borders an obstacle.
    pub twin_id: u32,
    pub polygon_id: u32,
    /// A search crosses this edge only if the rank of the goal's polygon is in this range. It is
    /// empty for a wall, and has the polygons on the far side for a bridge.
    pub goal_ranks: RankRange,
}

implement_fixed_codec!(PolygonEdge { end, corner_id, next_id, twin_id, polygon_id, goal_ranks });

/// A range of polygon ranks, which wraps around at `u32::MAX`. `dead_ends` assigns the ranks.
#[derive(Clone, Copy, PartialEq)]
pub struct RankRange {
    start: u32,
    pub rank_count: u32,
}

implement_fixed_codec!(RankRange { start, rank_count });

impl RankRange {
    pub const EMPTY: Self = Self::new(0, 0);
    pub const ALL: Self = Self::new(0, u32::MAX);

    /// The ranks from `start` up to, but excluding, `end`.
    pub const fn new(start: u32, end: u32) -> Self {
        Self { start, rank_count: end.wrapping_sub(start) }
    }

    /// The ranks that are not in this range, which must not be empty.
    pub fn get_complement(self) -> Self {
        Self::new(self.start.wrapping_add(self.rank_count), self.start)
    }

    #[inline(always)]
    pub fn contains(self, rank: u32) -> bool {
        rank.wrapping_sub(self.start) < self.rank_count
    }
}
