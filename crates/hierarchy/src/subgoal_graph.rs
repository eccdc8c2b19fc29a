//! A graph whose nodes are the subgoals of a [`Geometry`].

use pathlab_core::{Budget, BuildError, Grid, IndexFileError, IndexReader, IndexWriter, Point};
use pathlab_preprocessing::{BuildPhase, CsrArray};

use crate::geometry::model::{Edge, Geometry};
use crate::packed::{INFINITE_COST, NodeQueue, PackedCostNode};

/// The subgoals of a map, and the outgoing edges of each.
pub struct SubgoalGraph<G> {
    pub(crate) geometry: G,
    /// One row per node. The id of an edge is its index in `edges.items`.
    pub(crate) edges: CsrArray<Edge>,
}

impl<G: Geometry> SubgoalGraph<G> {
    /// Connects each subgoal of `geometry` to the subgoals that it reaches directly.
    pub(crate) fn new(geometry: G, budget: &Budget) -> Result<Self, BuildError> {
        let node_count = geometry.get_node_count();
        let phase = BuildPhase {
            name: "connecting subgoals",
            item_count: node_count,
            allocated_bytes: geometry.get_size_bytes(),
            budget,
        };
        let mut edges = CsrArray::default();
        while edges.get_row_count() < node_count {
            let remaining_ids = edges.get_row_count()..node_count;
            let rows =
                phase.build_next_chunk(remaining_ids, edges.get_size_bytes(), |node_id| {
                    geometry.find_edges(node_id)
                })?;
            rows.into_iter().try_for_each(|row| edges.push_row(row))?;
        }
        Ok(Self { geometry, edges })
    }

    pub(crate) fn write_tables(&self, writer: &mut IndexWriter) {
        self.geometry.write_tables(writer);
        self.edges.write_tables(writer);
    }

    pub(crate) fn read_tables(
        reader: &mut IndexReader,
        grid: &Grid,
    ) -> Result<Self, IndexFileError> {
        let geometry = G::read_tables(reader, grid)?;
        let edges = CsrArray::read_tables(reader, geometry.get_node_count())?;
        Ok(Self { geometry, edges })
    }

    pub(crate) fn get_node_count(&self) -> usize {
        self.edges.get_row_count()
    }

    pub(crate) fn get_size_bytes(&self) -> usize {
        self.geometry.get_size_bytes() + self.edges.get_size_bytes()
    }

    /// An upper bound on the cost of every shortest path in `grid`. Each endpoint reaches a subgoal
    /// within the length of the grid's diagonal, and from there the root of its component.
    pub(crate) fn compute_cost_bound(&self, grid: &Grid) -> u64 {
        let bottom_right = Point::new(grid.width() as i32, grid.height() as i32);
        let diagonal_cost = self.geometry.compute_direct_cost(Point::new(0, 0), bottom_right);
        2 * (self.compute_max_root_distance() + diagonal_cost)
    }

    /// Runs Dijkstra's algorithm from the *root* of each connected component, its node with the
    /// lowest id. Returns the maximum g-value, capped at [`INFINITE_COST`].
    fn compute_max_root_distance(&self) -> u64 {
        let mut g_values = vec![u64::MAX; self.get_node_count()];
        let mut open_list = NodeQueue::default();
        let mut max_g = 0;
        for root_id in 0..g_values.len() {
            if g_values[root_id] == u64::MAX {
                g_values[root_id] = 0;
                open_list.clear();
                open_list.push(PackedCostNode::new(root_id, 0), &mut ());
            }
            while let Some(entry) = open_list.pop(&mut ()) {
                let (node_id, g) = (entry.get_node_id(), entry.get_cost());
                if g > g_values[node_id] {
                    continue;
                }
                if g >= INFINITE_COST {
                    return INFINITE_COST;
                }
                max_g = max_g.max(g);
                for successor in self.edges[node_id].iter().map(|edge| edge.head.add_cost(g)) {
                    if successor.get_cost() < g_values[successor.get_node_id()] {
                        g_values[successor.get_node_id()] = successor.get_cost();
                        open_list.push(successor, &mut ());
                    }
                }
            }
        }
        max_g
    }
}
