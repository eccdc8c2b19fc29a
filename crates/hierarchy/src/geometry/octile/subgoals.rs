//! The subgoals of a grid under octile moves, and the edges that connect any cell to them.

use pathlab_core::{
    Budget, BuildError, Cost, Grid, IndexFileError, IndexReader, IndexWriter, Moves, Point, Query,
    implement_fixed_codec,
};
use pathlab_search::{MoveMasks, PaddedLayout, RankBitVector};

use crate::geometry::model::{DirectCheck, Edge, Geometry, collect_subgoals, permute_items};
use crate::geometry::octile::clearance::ClearanceTable;
use crate::geometry::octile::turns::{CornerMask, compute_first_moves};
use crate::packed::{
    INFINITE_COST, MAX_PATH_LENGTH, PackedCostNode, PackedPoint, compute_octile_cost,
    decode_octile_cost,
};
use crate::subgoal_graph::SubgoalGraph;

/// An upper bound on the memory per cell of the move masks and the component labels.
const MOVE_MASK_BYTES_PER_CELL: usize = 6;

/// Builds the simple subgoal graph. Fails if a shortest path could be too long for exact costs.
pub fn build_subgoal_graph(
    grid: &Grid,
    budget: &Budget,
) -> Result<SubgoalGraph<OctileGeometry>, BuildError> {
    let graph = SubgoalGraph::new(OctileGeometry::new(grid, budget)?, budget)?;
    if graph.compute_cost_bound(grid) >= INFINITE_COST {
        return Err(BuildError::TooLarge {
            quantity: "the length of a path",
            limit: MAX_PATH_LENGTH,
        });
    }
    Ok(graph)
}

/// The data of one subgoal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SubgoalCell {
    point: PackedPoint,
    corners: CornerMask,
    legal_moves: u8,
    /// The straight directions in which an obstacle comes before any other subgoal.
    dead_end_moves: u8,
}

implement_fixed_codec!(SubgoalCell { point, corners, legal_moves, dead_end_moves });

/// The subgoals and the clearances of a grid.
pub struct OctileGeometry {
    move_masks: MoveMasks,
    clearances: ClearanceTable,
    /// Has a set bit for each subgoal, and gives its index in row-major order.
    subgoal_bits: RankBitVector,
    /// The node id of each subgoal, in row-major order.
    node_ids: Vec<u32>,
    /// Indexed by node id.
    pub subgoals: Vec<SubgoalCell>,
}

impl OctileGeometry {
    fn new(grid: &Grid, budget: &Budget) -> Result<Self, BuildError> {
        let cell_count = PaddedLayout::new(grid).get_cell_count();
        budget.check_limits(
            cell_count * (ClearanceTable::BYTES_PER_CELL + MOVE_MASK_BYTES_PER_CELL),
        )?;
        let move_masks = MoveMasks::new(grid, Moves::Octile);
        let layout = move_masks.layout;
        let clearances = ClearanceTable::new(&move_masks);

        let find_corners =
            |cell_id| CornerMask::from_legal_moves(move_masks.get_legal_moves(cell_id));
        let cell_ids = (0..cell_count).filter(|&cell_id| find_corners(cell_id).is_subgoal());
        let subgoals = collect_subgoals(cell_ids.map(|cell_id| SubgoalCell {
            point: PackedPoint::new(layout.get_point(cell_id)),
            corners: find_corners(cell_id),
            legal_moves: move_masks.get_legal_moves(cell_id).0,
            dead_end_moves: clearances.find_dead_end_moves(cell_id).0,
        }))?;
        let cell_ids = subgoals.iter().map(|subgoal| layout.get_cell_id(subgoal.point.to_point()));
        let subgoal_bits = RankBitVector::new(cell_count, cell_ids);
        let node_ids = (0..subgoals.len() as u32).collect();
        Ok(Self { move_masks, clearances, subgoal_bits, node_ids, subgoals })
    }

    #[inline(always)]
    pub fn is_subgoal(&self, point: Point) -> bool {
        self.subgoal_bits.contains(self.move_masks.layout.get_cell_id(point))
    }

    /// Calls `visit_edge` with each access edge of `from`, but may omit those of more than `radius`
    /// steps. A subgoal has one access edge, of cost 0, to itself.
    #[inline(always)]
    pub fn visit_access_edges_within(
        &self,
        from: Point,
        radius: u32,
        mut visit_edge: impl FnMut(Edge),
    ) {
        if self.is_subgoal(from) {
            return visit_edge(self.build_edge(from, from));
        }
        self.clearances.visit_direct_h_reachable(from, radius, |subgoal| {
            let edge = self.build_edge(from, subgoal);
            // Skip the edge if it can only continue straight into a dead end. A goal there has a
            // direct path, which `check_direct_path` finds.
            let SubgoalCell { legal_moves, dead_end_moves, .. } =
                self.subgoals[edge.head.get_node_id()];
            let onward_moves =
                legal_moves & !edge.pruned_moves & !(dead_end_moves & edge.first_moves);
            if onward_moves != 0 {
                visit_edge(edge);
            }
        });
    }

    #[inline(always)]
    fn build_edge(&self, from: Point, subgoal: Point) -> Edge {
        let row_major_index =
            self.subgoal_bits.get_rank(self.move_masks.layout.get_cell_id(subgoal));
        let node_id = self.node_ids[row_major_index] as usize;
        Edge {
            head: PackedCostNode::new(node_id, compute_octile_cost(from, subgoal)),
            head_point: PackedPoint::new(subgoal),
            first_moves: compute_first_moves(from, subgoal),
            pruned_moves: self.get_pruned_moves(node_id, compute_first_moves(subgoal, from)),
        }
    }
}

/// First moves and pruned moves are the bits of a `DirectionSet`.
impl Geometry for OctileGeometry {
    const NO_MOVES: u8 = 0;
    const PRUNES_CONTIGUOUS_RANGE: bool = false;
    /// The clearance table is sufficient.
    type AccessIndex = ();

    fn get_node_count(&self) -> usize {
        self.subgoals.len()
    }

    fn get_size_bytes(&self) -> usize {
        self.move_masks.get_size_bytes()
            + self.clearances.get_size_bytes()
            + self.subgoal_bits.get_size_bytes()
            + self.subgoals.len() * (size_of::<SubgoalCell>() + size_of::<u32>())
    }

    #[inline(always)]
    fn get_point(&self, node_id: usize) -> Point {
        self.subgoals[node_id].point.to_point()
    }

    fn renumber_nodes(&mut self, new_ids: Vec<u32>) {
        permute_items(&mut self.subgoals, &new_ids);
        self.node_ids = new_ids;
    }

    fn write_tables(&self, writer: &mut IndexWriter) {
        self.clearances.write_tables(writer);
        self.subgoal_bits.write_tables(writer);
        writer.write_table(&self.node_ids);
        writer.write_table(&self.subgoals);
    }

    fn read_tables(reader: &mut IndexReader, grid: &Grid) -> Result<Self, IndexFileError> {
        let move_masks = MoveMasks::new(grid, Moves::Octile);
        let clearances = ClearanceTable::read_tables(reader, move_masks.layout)?;
        let subgoal_bits = RankBitVector::read_tables(reader, move_masks.layout.get_cell_count())?;
        let node_ids = reader.read_table()?;
        let subgoals = reader.read_table_of_length(node_ids.len())?;
        Ok(Self { move_masks, clearances, subgoal_bits, node_ids, subgoals })
    }

    /// Tries two paths: diagonal moves first, and diagonal moves last.
    #[inline(always)]
    fn check_direct_path(&self, query: Query) -> DirectCheck {
        let Query { start, goal } = query;
        if !self.move_masks.components.is_connected(query) {
            DirectCheck::Unreachable
        } else if self.clearances.has_diagonal_first_path(start, goal) {
            DirectCheck::DirectPath { turning_point: Self::get_turning_point(start, goal) }
        } else if self.clearances.has_diagonal_first_path(goal, start) {
            DirectCheck::DirectPath { turning_point: Self::get_turning_point(goal, start) }
        } else {
            DirectCheck::NeedsSearch
        }
    }

    #[inline(always)]
    fn get_turning_point(from: Point, to: Point) -> Point {
        from.get_diagonal_first_turn(to)
    }

    #[inline(always)]
    fn compute_direct_cost(&self, from: Point, to: Point) -> u64 {
        compute_octile_cost(from, to)
    }

    #[inline(always)]
    fn compute_direct_distance(query: Query) -> Cost {
        Moves::Octile.compute_distance(query.start, query.goal)
    }

    #[inline(always)]
    fn decode_cost(&self, cost: u64) -> Cost {
        decode_octile_cost(cost)
    }

    fn find_edges(&self, node_id: usize) -> Vec<Edge> {
        let from = self.get_point(node_id);
        let mut edges = Vec::new();
        self.clearances.visit_direct_h_reachable(from, u32::MAX, |subgoal| {
            edges.push(self.build_edge(from, subgoal));
        });
        edges
    }

    fn get_first_moves(&self, node_id: usize, to: Point) -> u8 {
        compute_first_moves(self.get_point(node_id), to)
    }

    #[inline(always)]
    fn get_pruned_moves(&self, node_id: usize, reverse_first_moves: u8) -> u8 {
        self.subgoals[node_id].corners.get_pruned_moves(reverse_first_moves)
    }

    #[inline(always)]
    fn is_turn_allowed(pruned_moves: u8, first_moves: u8) -> bool {
        first_moves & pruned_moves == 0
    }

    fn build_access_index(
        &self,
        _: &Grid,
        _: &Budget,
        _: usize,
    ) -> Result<((), usize), BuildError> {
        Ok(((), 0))
    }

    #[inline(always)]
    fn visit_access_edges(&self, (): &(), from: Point, visit_edge: impl FnMut(Edge)) {
        self.visit_access_edges_within(from, u32::MAX, visit_edge);
    }
}
