//! The main loop of Theta* (Nash, Daniel, Koenig and Felner, 2007) and Lazy Theta* (Nash, Koenig
//! and Tovey, 2010).
//!
//! When a node is expanded, there are two candidate paths to each neighbour:
//!
//! - *Path 1* goes through the node, as in A*.
//! - *Path 2* goes straight from the node's parent. It is never longer, but needs line of sight.
//!
//! Theta* takes path 2 if it has line of sight. Lazy Theta* always takes path 2, and falls back to
//! path 1 if the check fails when the neighbour is expanded.

use num_traits::AsPrimitive;
use pathlab_core::huge_pages::allocate_huge_page_vec;
use pathlab_core::{Direction, DirectionSet, Path, Point, Probe, Query};
use pathlab_search::{
    Components, Frontier, MoveMasks, Node, NodeTable, Precision, PrecisionGenericSearch,
    PriorityFunction, SearchError, Successor, TieStackQueue,
};

use crate::theta::vertex_graph::VertexGraph;

/// The index of both variants.
pub struct ThetaIndex {
    pub(super) is_lazy: bool,
    pub(super) graph: VertexGraph,
}

/// One thread's working memory. `P` is the integer type that represents costs.
pub struct ThetaScratch<P: Precision> {
    node_table: NodeTable<P>,
    open_list: TieStackQueue<P::Heap>,
    /// Valid for each vertex that has been generated. The start is its own parent.
    parent_ids: Vec<u32>,
}

/// The Euclidean distance from `from` to `to`, rounded to the nearest integer cost.
#[inline(always)]
fn compute_euclidean_cost<P: Precision>(from: Point, to: Point) -> P::Cost {
    let cost: i64 = (from.compute_distance(to) * P::OCTILE_COSTS.straight as f64 + 0.5).as_();
    (cost as u64).into()
}

/// Computes f = g + h, where h is the Euclidean distance to the goal.
struct EuclideanPriority {
    goal: Point,
}

impl<P: Precision> PriorityFunction<P> for EuclideanPriority {
    #[inline(always)]
    fn compute_f(&self, node: Successor<P::Cost>) -> P::Cost {
        let h = compute_euclidean_cost::<P>(node.point, self.goal);
        node.g + h
    }
}

/// The state of one query.
struct ThetaSearch<'a, P: Precision, const IS_LAZY: bool> {
    graph: &'a VertexGraph,
    frontier: Frontier<'a, P, MoveMasks, EuclideanPriority, TieStackQueue<P::Heap>>,
    parent_ids: &'a mut [u32],
}

impl<P: Precision, const IS_LAZY: bool> ThetaSearch<'_, P, IS_LAZY> {
    #[inline(never)]
    fn run_astar(mut self, goal: Point, probe: &mut impl Probe) -> Result<(), SearchError> {
        while let Some(Node { cell_id: vertex_id, point, g, .. }) = self.frontier.pop_node(probe)? {
            let mut node = Successor { cell_id: vertex_id, point, g };
            if IS_LAZY && !self.has_line_of_sight(self.get_parent(vertex_id), node) {
                node.g = P::check_cost(self.repair_parent(vertex_id))?;
            }
            if point == goal {
                break;
            }
            probe.expanded(point)?;
            self.frontier.report_values(node, probe);
            self.expand_node(node, probe);
        }
        Ok(())
    }

    #[inline(always)]
    fn expand_node(&mut self, node: Successor<P::Cost>, probe: &mut impl Probe) {
        let parent = self.get_parent(node.cell_id);
        self.frontier.mark_closed(node.cell_id);

        // Branchless filter: a neighbour cannot improve if it is closed or has `parent` already.
        let mut candidate_moves = DirectionSet(0);
        for direction in self.graph.get_legal_moves(node.cell_id) {
            let node_table = &self.frontier.nodes;
            let neighbour_id = self.graph.cell_graph.get_neighbour_id(node.cell_id, direction);
            let has_same_parent = self.parent_ids[neighbour_id] as usize == parent.cell_id;
            let is_sibling = node_table.is_reached(neighbour_id) & has_same_parent;
            let is_candidate = !(node_table.is_closed(neighbour_id) | is_sibling);
            candidate_moves.0 |= u8::from(is_candidate) << direction as u8;
        }

        for direction in candidate_moves {
            let neighbour_id = self.graph.cell_graph.get_neighbour_id(node.cell_id, direction);
            let point = node.point.step(direction);
            let build_successor = |from: Successor<P::Cost>| {
                let g = from.g + compute_euclidean_cost::<P>(from.point, point);
                Successor { cell_id: neighbour_id, point, g }
            };
            let is_improvement = |g| self.frontier.nodes.is_improvement(neighbour_id, g, false);

            // Path 2. If it is no improvement, path 1 is none either, by the triangle inequality.
            let (mut new_parent, mut successor) = (parent, build_successor(parent));
            if !is_improvement(successor.g) {
                continue;
            }
            if !IS_LAZY && !self.has_line_of_sight(parent, successor) {
                // Path 1.
                (new_parent, successor) = (node, build_successor(node));
                if !is_improvement(successor.g) {
                    continue;
                }
            }
            self.parent_ids[neighbour_id] = new_parent.cell_id as u32;
            let f = self.frontier.compute_f(successor); // g + h
            self.frontier.relax_node(successor, direction, f, probe);
            probe.generated(point, || new_parent.point);
            self.frontier.report_values(successor, probe);
        }
    }

    #[inline(always)]
    fn get_parent(&self, vertex_id: usize) -> Successor<P::Cost> {
        let parent_id = self.parent_ids[vertex_id] as usize;
        Successor {
            cell_id: parent_id,
            point: self.graph.cell_graph.layout.get_point(parent_id),
            g: self.frontier.nodes.get_g(parent_id),
        }
    }

    /// Whether `parent` has line of sight to `node`.
    ///
    /// The segment passes between two neighbours of `node`. If both are known to be visible from
    /// `parent`, so is `node`, because no cell fits between those two lines of sight. That avoids
    /// most of the full checks.
    #[inline(always)]
    fn has_line_of_sight(&self, parent: Successor<P::Cost>, node: Successor<P::Cost>) -> bool {
        let (dx, dy) = (parent.point.x - node.point.x, parent.point.y - node.point.y);
        let [straight, diagonal] = Direction::get_octant_directions(dx, dy);
        let is_known_visible = |direction: Direction| {
            let node_table = &self.frontier.nodes;
            let neighbour_id = self.graph.cell_graph.get_neighbour_id(node.cell_id, direction);
            // Lazy Theta* has verified the parents of closed nodes only.
            let has_verified_parent = || {
                if IS_LAZY {
                    node_table.is_closed(neighbour_id)
                } else {
                    node_table.is_reached(neighbour_id)
                }
            };
            self.graph.get_legal_moves(node.cell_id).contains(direction)
                && has_verified_parent()
                && self.parent_ids[neighbour_id] as usize == parent.cell_id
        };
        let is_between_visible_neighbours = (dx.abs() == dy.abs() || is_known_visible(straight))
            && (dx * dy == 0 || is_known_visible(diagonal));
        is_between_visible_neighbours || self.graph.line_of_sight.is_clear(parent.point, node.point)
    }

    /// Lazy Theta*'s fallback to path 1: makes the best closed neighbour the parent of `vertex_id`.
    /// Returns the new g-value.
    fn repair_parent(&mut self, vertex_id: usize) -> P::Cost {
        let (node_table, layout) = (&self.frontier.nodes, self.graph.cell_graph.layout);
        let compute_g_via = |neighbour_id| {
            node_table.get_g(neighbour_id)
                + compute_euclidean_cost::<P>(
                    layout.get_point(neighbour_id),
                    layout.get_point(vertex_id),
                )
        };
        let (g, parent_id) = self
            .graph
            .get_legal_moves(vertex_id)
            .map(|direction| layout.get_neighbour_id(vertex_id, direction))
            .filter(|&neighbour_id| node_table.is_closed(neighbour_id))
            .map(|neighbour_id| (compute_g_via(neighbour_id), neighbour_id))
            .min()
            .expect("the neighbour that generated the vertex is closed");
        self.parent_ids[vertex_id] = parent_id as u32;
        // The direction is unused, because paths are reconstructed from `parent_ids`.
        self.frontier.nodes.set_node(vertex_id, g, Direction::West);
        g
    }
}

impl PrecisionGenericSearch for ThetaIndex {
    type Scratch<P: Precision> = ThetaScratch<P>;

    fn get_components(&self) -> &Components {
        &self.graph.cell_graph.components
    }

    fn create_scratch<P: Precision>(&self) -> ThetaScratch<P> {
        let layout = self.graph.cell_graph.layout;
        ThetaScratch {
            node_table: NodeTable::new(layout),
            open_list: TieStackQueue::default(),
            parent_ids: allocate_huge_page_vec(0, layout.get_cell_count()),
        }
    }

    fn run_query<P: Precision>(
        &self,
        ThetaScratch { node_table, open_list, parent_ids }: &mut ThetaScratch<P>,
        Query { start, goal }: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        let (graph, layout) = (&self.graph, self.graph.cell_graph.layout);
        parent_ids[layout.get_cell_id(start)] = layout.get_cell_id(start) as u32;
        let priority = EuclideanPriority { goal };
        let frontier = Frontier::new(start, &graph.cell_graph, priority, node_table, open_list);
        let result = if self.is_lazy {
            ThetaSearch::<P, true> { graph, frontier, parent_ids }.run_astar(goal, probe)
        } else {
            ThetaSearch::<P, false> { graph, frontier, parent_ids }.run_astar(goal, probe)
        };
        if result.is_ok() {
            path.trace_back(goal, |point| {
                (point != start)
                    .then(|| layout.get_point(parent_ids[layout.get_cell_id(point)] as usize))
            });
        }
        node_table.reset();
        result
    }
}
