//! The oracle's graph for any-angle paths.

use pathlab_core::{Budget, BuildError, Cost, Grid, Interrupted, Point, Probe, Query};
use petgraph::graph::{EdgeReference, NodeIndex, UnGraph};
use petgraph::visit::EdgeRef;

use crate::petgraph_astar::{Solution, run_astar};
use pathlab_core::polyline::{get_free_flags, verify_polyline};

/// Approximately the largest graph that can be built within the default preprocessing timeout.
const MAX_CORNERS: usize = 100_000;

/// Returns the `vertices` at which exactly one cell is blocked. A shortest path turns only at
/// these.
pub fn find_convex_corners(grid: &Grid, vertices: impl Iterator<Item = Point>) -> Vec<Point> {
    let count_free_cells =
        |vertex| get_free_flags(grid, vertex).into_iter().filter(|&is_free| is_free).count();
    vertices.filter(|&vertex| count_free_cells(vertex) == 3).collect()
}

/// A graph of convex corners, with an edge between each pair that has line of sight.
#[derive(Clone)]
pub struct VisibilityGraph {
    grid: Grid,
    graph: UnGraph<Point, ()>,
}

impl VisibilityGraph {
    /// Builds the graph of all the corners of `grid`, within `budget`.
    pub fn new(grid: &Grid, budget: &Budget) -> Result<Self, BuildError> {
        let corners = find_convex_corners(grid, grid.iter_points());
        if corners.len() > MAX_CORNERS {
            return Err(BuildError::TooLarge {
                quantity: "the number of corners",
                limit: MAX_CORNERS as u64,
            });
        }
        let mut graph = Self::from_corners(grid, &[]);
        for (corner_index, &corner) in corners.iter().enumerate() {
            budget.report_progress(
                "testing line of sight",
                corner_index.pow(2),
                corners.len().pow(2),
            );
            // Each thread has a copy of the graph as its scratch.
            budget.check_limits(graph.get_size_bytes() * (2 + rayon::current_num_threads()))?;
            graph.insert_node(corner);
        }
        Ok(graph)
    }

    /// Builds the graph of `corners`, with no limit on time or memory.
    pub(super) fn from_corners(grid: &Grid, corners: &[Point]) -> Self {
        let mut graph = Self { grid: grid.clone(), graph: UnGraph::default() };
        for &corner in corners {
            graph.insert_node(corner);
        }
        graph
    }

    pub fn get_size_bytes(&self) -> usize {
        size_of_val(self.graph.raw_nodes()) + size_of_val(self.graph.raw_edges())
    }

    /// Adds a node at `point`, with an edge to each node that is visible from it.
    fn insert_node(&mut self, point: Point) -> NodeIndex {
        let existing_nodes = self.graph.node_indices();
        let new_node = self.graph.add_node(point);
        for existing_node in existing_nodes {
            let existing_point = self.graph[existing_node];
            let is_visible = point == existing_point
                || verify_polyline(&self.grid, &[point.into(), existing_point.into()]).is_ok();
            if is_visible {
                self.graph.add_edge(new_node, existing_node, ());
            }
        }
        new_node
    }

    /// Finds a shortest path with A\*. The endpoints are nodes of the graph only during the search.
    pub fn find_path(
        &mut self,
        query: Query,
        probe: &mut impl Probe,
    ) -> Result<Option<Solution>, Interrupted> {
        let start = self.insert_node(query.start);
        let goal = self.insert_node(query.goal);

        let graph = &self.graph;
        let compute_distance = |from: NodeIndex, to: NodeIndex| {
            Cost::from_f64(graph[from].compute_distance(graph[to]))
        };
        let get_edge_cost =
            |edge: EdgeReference<()>| compute_distance(edge.source(), edge.target());
        let compute_h = |node| compute_distance(node, goal);
        let mut result =
            run_astar(graph, [start, goal], |node| graph[node], get_edge_cost, compute_h, probe);

        self.graph.remove_node(goal);
        self.graph.remove_node(start);
        if let Ok(Some(solution)) = &mut result {
            // An endpoint may coincide with a corner.
            solution.waypoints.dedup();
        }
        result
    }
}
