//! The corners of a grid, and the tangent lines that connect any cell to them.

use std::cmp::Ordering;

use pathlab_core::{
    Budget, BuildError, Cost, Grid, IndexFileError, IndexReader, IndexWriter, Movement, Point,
    Query,
};
use pathlab_search::{Components, Corner, LineOfSight, PaddedLayout, RankBitVector};

use crate::geometry::any_angle::shadowcasting::visit_visible_runs;
use crate::geometry::any_angle::visibility_index::VisibilityIndex;
use crate::geometry::model::{DirectCheck, Edge, Geometry, collect_subgoals, permute_items};
use crate::packed::{INFINITE_COST, PackedCostNode, PackedPoint};
use crate::subgoal_graph::SubgoalGraph;

/// The cost scale until the longest path has been bounded.
const INITIAL_COST_SCALE: f64 = 1e5;
/// At this scale, rounding changes a path's length by less than half of [`Movement::tolerance`].
const MIN_COST_SCALE: f64 = 1e7;

/// The first moves of an edge are its pseudo-angle around the corner, from one wall to the other.
/// Each of the two quadrants beside the walls spans this many units. The quadrant between them has
/// no tangent line, and spans none.
const QUADRANT_ANGLE: i32 = 127;
/// A turn is pruned only if it misses being taut by more than this pseudo-angle, so that rounding
/// cannot prune a shortest path.
const ANGLE_TOLERANCE: u8 = 3;

/// Builds the visibility graph, with the largest cost scale at which no path cost overflows.
pub fn build_visibility_graph(
    grid: &Grid,
    budget: &Budget,
) -> Result<SubgoalGraph<VisibilityGraphGeometry>, BuildError> {
    let mut graph = SubgoalGraph::new(VisibilityGraphGeometry::new(grid, budget)?, budget)?;
    graph.geometry.maximize_cost_scale(graph.compute_cost_bound(grid))?;
    // Recompute the edge costs at the new scale.
    for node_id in 0..graph.get_node_count() {
        let tail_point = graph.geometry.get_point(node_id);
        for edge_id in graph.edges.get_range(node_id) {
            let Edge { head, head_point, .. } = &mut graph.edges.items[edge_id];
            let cost = graph.geometry.compute_direct_cost(tail_point, head_point.to_point());
            *head = PackedCostNode::new(head.get_node_id(), cost);
        }
    }
    Ok(graph)
}

/// Iterates over the convex corners of `grid`, in row-major order.
pub fn iter_corners(grid: &Grid) -> impl Iterator<Item = Corner> {
    grid.iter_points().filter_map(|point| Corner::from_vertex(grid, point))
}

/// The convex corners of a grid, and its line-of-sight test.
pub struct VisibilityGraphGeometry {
    components: Components,
    line_of_sight: LineOfSight,
    layout: PaddedLayout,
    /// Has a set bit for each corner, and a sentinel at cell 0. So the rank of a cell is the number
    /// of corners up to and including it, in row-major order.
    corner_bits: RankBitVector,
    /// The node id of each corner, in row-major order.
    node_ids: Vec<u32>,
    /// Indexed by node id.
    corners: Vec<Corner>,
    /// The integer cost of a length of one cell.
    cost_scale: f64,
}

impl VisibilityGraphGeometry {
    fn new(grid: &Grid, budget: &Budget) -> Result<Self, BuildError> {
        let layout = PaddedLayout::new(grid);
        budget.check_limits(layout.get_cell_count())?;
        let corners = collect_subgoals(iter_corners(grid))?;
        let cell_ids = corners.iter().map(|corner| layout.get_cell_id(corner.point));
        Ok(Self {
            components: Components::new(grid, Movement::AnyAngle.get_connecting_moves()),
            line_of_sight: LineOfSight::new(grid),
            layout,
            corner_bits: RankBitVector::new(layout.get_cell_count(), cell_ids.chain([0])),
            node_ids: (0..corners.len() as u32).collect(),
            corners,
            cost_scale: INITIAL_COST_SCALE,
        })
    }

    /// Sets the largest scale that keeps `cost_bound`, which is at the current scale, below
    /// [`INFINITE_COST`]. Fails if that is below [`MIN_COST_SCALE`].
    fn maximize_cost_scale(&mut self, cost_bound: u64) -> Result<(), BuildError> {
        // 1% is reserved for rounding errors.
        let max_cost = 0.99 * INFINITE_COST as f64;
        self.cost_scale = (self.cost_scale * max_cost / cost_bound as f64).floor();
        if self.cost_scale < MIN_COST_SCALE {
            let max_length_in_thousands = (max_cost / MIN_COST_SCALE / 1000.0).floor();
            return Err(BuildError::TooLarge {
                quantity: "the length of a path",
                limit: 1000 * max_length_in_thousands as u64,
            });
        }
        Ok(())
    }

    /// The ids of the corners in the row of `first`, from `first.x` to `last_x` inclusive.
    fn list_nodes_in_run(&self, first: Point, last_x: i32) -> impl Iterator<Item = usize> {
        let [start_index, end_index] = [first.x - 1, last_x]
            .map(|x| self.corner_bits.get_rank(self.layout.get_cell_id(Point { x, ..first })));
        self.node_ids[start_index..end_index].iter().map(|&node_id| node_id as usize)
    }

    #[inline(always)]
    fn build_edge(&self, from: Point, head_id: usize, first_moves: u8) -> Edge {
        let head_point = self.get_point(head_id);
        Edge {
            head: PackedCostNode::new(head_id, self.compute_direct_cost(from, head_point)),
            head_point: PackedPoint::new(head_point),
            first_moves,
            pruned_moves: self.get_first_moves(head_id, from),
        }
    }
}

/// First moves are the pseudo-angle of an edge, and pruned moves are that of its reverse edge.
impl Geometry for VisibilityGraphGeometry {
    const NO_MOVES: u8 = u8::MAX;
    const PRUNES_CONTIGUOUS_RANGE: bool = true;
    type AccessIndex = VisibilityIndex;

    fn get_node_count(&self) -> usize {
        self.corners.len()
    }

    fn get_size_bytes(&self) -> usize {
        self.components.get_size_bytes()
            + self.line_of_sight.get_size_bytes()
            + self.corner_bits.get_size_bytes()
            + size_of_val(self.node_ids.as_slice())
            + size_of_val(self.corners.as_slice())
    }

    #[inline(always)]
    fn get_point(&self, node_id: usize) -> Point {
        self.corners[node_id].point
    }

    fn renumber_nodes(&mut self, new_ids: Vec<u32>) {
        permute_items(&mut self.corners, &new_ids);
        self.node_ids = new_ids;
    }

    fn write_tables(&self, writer: &mut IndexWriter) {
        self.corner_bits.write_tables(writer);
        writer.write_table(&self.node_ids);
        writer.write_table(&self.corners);
        writer.write_value(&self.cost_scale);
    }

    fn read_tables(reader: &mut IndexReader, grid: &Grid) -> Result<Self, IndexFileError> {
        let layout = PaddedLayout::new(grid);
        let corner_bits = RankBitVector::read_tables(reader, layout.get_cell_count())?;
        let node_ids = reader.read_table()?;
        Ok(Self {
            corners: reader.read_table_of_length(node_ids.len())?,
            cost_scale: reader.read_value()?,
            components: Components::new(grid, Movement::AnyAngle.get_connecting_moves()),
            line_of_sight: LineOfSight::new(grid),
            layout,
            corner_bits,
            node_ids,
        })
    }

    #[inline(always)]
    fn check_direct_path(&self, query: Query) -> DirectCheck {
        if !self.components.is_connected(query) {
            DirectCheck::Unreachable
        } else if self.line_of_sight.is_clear(query.start, query.goal) {
            DirectCheck::DirectPath { turning_point: query.goal }
        } else {
            DirectCheck::NeedsSearch
        }
    }

    #[inline(always)]
    fn get_turning_point(_: Point, to: Point) -> Point {
        to
    }

    #[inline(always)]
    fn compute_direct_cost(&self, from: Point, to: Point) -> u64 {
        (from.compute_distance(to) * self.cost_scale + 0.5) as i64 as u64
    }

    #[inline(always)]
    fn compute_direct_distance(query: Query) -> Cost {
        Cost::from_f64(query.start.compute_distance(query.goal))
    }

    fn decode_cost(&self, cost: u64) -> Cost {
        Cost::from_f64(cost as f64 / self.cost_scale)
    }

    fn find_edges(&self, node_id: usize) -> Vec<Edge> {
        let from = self.get_point(node_id);
        let mut edges = Vec::new();
        visit_visible_runs(self.components.get_grid(), self.corners[node_id], |first, last_x| {
            let head_ids = self
                .list_nodes_in_run(first, last_x)
                .filter(|&head_id| self.corners[head_id].is_tangent(from));
            edges.extend(head_ids.map(|head_id| {
                let first_moves = self.get_first_moves(node_id, self.get_point(head_id));
                self.build_edge(from, head_id, first_moves)
            }));
        });
        edges
    }

    /// The pseudo-angle increases with the true angle, though not linearly. The two directions of
    /// one tangent line differ by [`QUADRANT_ANGLE`].
    #[inline(always)]
    fn get_first_moves(&self, node_id: usize, to: Point) -> u8 {
        let (x, y) = self.corners[node_id].get_mirrored_offset(to);
        match x.cmp(&y) {
            Ordering::Equal => Self::NO_MOVES,
            Ordering::Greater => (QUADRANT_ANGLE * -y / (x - y)) as u8,
            Ordering::Less => (QUADRANT_ANGLE + QUADRANT_ANGLE * y / (y - x)) as u8,
        }
    }

    #[inline(always)]
    fn get_pruned_moves(&self, _: usize, reverse_first_moves: u8) -> u8 {
        reverse_first_moves
    }

    /// A taut path continues straight or turns towards the obstacle, so its two pseudo-angles
    /// differ by at least [`QUADRANT_ANGLE`].
    #[inline(always)]
    fn is_turn_allowed(reverse_angle: u8, next_angle: u8) -> bool {
        let is_taut = reverse_angle.abs_diff(next_angle) >= QUADRANT_ANGLE as u8 - ANGLE_TOLERANCE;
        let has_empty_edge = reverse_angle.max(next_angle) == Self::NO_MOVES;
        is_taut | has_empty_edge
    }

    fn build_access_index(
        &self,
        grid: &Grid,
        budget: &Budget,
        allocated_bytes: usize,
    ) -> Result<(VisibilityIndex, usize), BuildError> {
        let visibility = VisibilityIndex::new(grid, &self.corners, budget, allocated_bytes)?;
        let index_bytes = visibility.get_size_bytes();
        Ok((visibility, index_bytes))
    }

    #[inline(always)]
    fn visit_access_edges(
        &self,
        visibility: &VisibilityIndex,
        from: Point,
        mut visit_edge: impl FnMut(Edge),
    ) {
        let corner_at_cell = self.list_nodes_in_run(from, from.x);
        for node_id in corner_at_cell.chain(visibility.list_visible_corners(from)) {
            visit_edge(self.build_edge(from, node_id, Self::NO_MOVES));
        }
    }
}
