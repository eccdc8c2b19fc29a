//! The interface through which contraction and labelling use a movement model.
//!
//! - A *subgoal* is a point at an obstacle corner. Shortest paths need to turn around obstacles
//!   only at subgoals, so those are the nodes of the graph.
//! - A *direct path* is the shortest path between two points if obstacles are ignored: diagonal and
//!   then straight moves under octile movement, and a line segment under any-angle movement.
//! - An *access edge* is a direct path that connects a cell to a subgoal.
//! - *Turn pruning* skips a pair of consecutive edges if the path through them is not taut, meaning
//!   that it could be shortened at the subgoal between them. Each edge has two bytes for this test,
//!   [`Edge::first_moves`] and [`Edge::pruned_moves`], whose encoding depends on the geometry.

use pathlab_core::{
    Budget, BuildError, Cost, Grid, IndexFileError, IndexReader, IndexWriter, Point, Query,
    implement_fixed_codec,
};

use crate::packed::{MAX_NODE_COUNT, PackedCostNode, PackedPoint};

/// The width and height, in cells, of the tiles that index per-cell data. The cells of a tile are
/// the bits of a `u64`.
pub const TILE_SIDE: usize = 8;

/// The bit that represents the cell `(x, y)` in the cell mask of its tile.
#[inline(always)]
pub fn get_tile_bit_index(x: usize, y: usize) -> usize {
    y % TILE_SIDE * TILE_SIDE + x % TILE_SIDE
}

/// A directed edge from its *tail* to its *head*, which is a subgoal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Edge {
    /// The id of the head, and the cost of the edge.
    pub head: PackedCostNode,
    pub head_point: PackedPoint,
    /// The direction in which the edge leaves its tail.
    pub first_moves: u8,
    /// The directions in which no shortest path leaves the head after this edge.
    pub pruned_moves: u8,
}

implement_fixed_codec!(Edge { head, head_point, first_moves, pruned_moves });

/// The result of trying to answer a query without the graph.
pub enum DirectCheck {
    /// The goal is not reachable from the start.
    Unreachable,
    /// The direct path through `turning_point` is valid, and therefore optimal.
    DirectPath { turning_point: Point },
    /// The goal is reachable, but the direct path is blocked.
    NeedsSearch,
}

/// The subgoals of one map under one movement model, and the direct paths between them.
pub trait Geometry: Sized + Sync {
    /// The first moves of an empty path. They are never pruned.
    const NO_MOVES: u8;
    /// Whether the first moves that one edge prunes are always a contiguous range of values.
    const PRUNES_CONTIGUOUS_RANGE: bool;
    /// Temporary data for finding the access edges of every cell.
    type AccessIndex: Sync;

    fn get_node_count(&self) -> usize;
    fn get_size_bytes(&self) -> usize;
    fn get_point(&self, node_id: usize) -> Point;
    /// Changes the id of each node from `id` to `new_ids[id]`.
    fn renumber_nodes(&mut self, new_ids: Vec<u32>);

    /// Writes the tables that [`Self::read_tables`] does not recompute.
    fn write_tables(&self, writer: &mut IndexWriter);
    /// Restores the geometry of `grid`.
    fn read_tables(reader: &mut IndexReader, grid: &Grid) -> Result<Self, IndexFileError>;

    /// Tests whether the endpoints of `query` are connected, and whether a direct path joins them.
    fn check_direct_path(&self, query: Query) -> DirectCheck;
    /// The point at which the direct path turns. For a straight path it is an endpoint.
    fn get_turning_point(from: Point, to: Point) -> Point;
    /// The integer cost of the direct path, which is an admissible heuristic.
    fn compute_direct_cost(&self, from: Point, to: Point) -> u64;
    /// The length of the direct path of `query`, in cells.
    fn compute_direct_distance(query: Query) -> Cost;
    /// Converts an integer `cost` to a length in cells.
    fn decode_cost(&self, cost: u64) -> Cost;

    /// The edges from `node_id` to the subgoals that it reaches directly.
    fn find_edges(&self, node_id: usize) -> Vec<Edge>;

    /// The [`Edge::first_moves`] of the direct path from `node_id` to `to`.
    fn get_first_moves(&self, node_id: usize, to: Point) -> u8;
    /// The [`Edge::pruned_moves`] of an edge into `node_id` whose reverse edge has the first moves
    /// `reverse_first_moves`.
    fn get_pruned_moves(&self, node_id: usize, reverse_first_moves: u8) -> u8;
    /// Whether an edge with `first_moves` can follow an edge with `pruned_moves`.
    fn is_turn_allowed(pruned_moves: u8, first_moves: u8) -> bool;

    /// Returns the access index and its size in bytes. `allocated_bytes` of `budget` are in use.
    fn build_access_index(
        &self,
        grid: &Grid,
        budget: &Budget,
        allocated_bytes: usize,
    ) -> Result<(Self::AccessIndex, usize), BuildError>;
    /// Calls `visit_edge` with each access edge of the free cell `from`.
    fn visit_access_edges(
        &self,
        access_index: &Self::AccessIndex,
        from: Point,
        visit_edge: impl FnMut(Edge),
    );
}

/// Collects `subgoals`. Fails if there are too many for a node id.
pub fn collect_subgoals<T>(subgoals: impl Iterator<Item = T>) -> Result<Vec<T>, BuildError> {
    let subgoals: Vec<_> = subgoals.take(MAX_NODE_COUNT).collect();
    if subgoals.len() == MAX_NODE_COUNT {
        return Err(BuildError::TooLarge {
            quantity: "the number of corners",
            limit: MAX_NODE_COUNT as u64 - 1,
        });
    }
    Ok(subgoals)
}

/// Moves each `items[i]` to the index `new_indices[i]`.
pub fn permute_items<T: Copy>(items: &mut [T], new_indices: &[u32]) {
    let old_items = items.to_vec();
    for (item, &new_index) in old_items.into_iter().zip(new_indices) {
        items[new_index as usize] = item;
    }
}
