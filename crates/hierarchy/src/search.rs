//! A* on a graph of subgoals, with the octile distance as the heuristic.
//!
//! The start and the goal are not nodes of the graph. Each *side* of the search, forward and
//! backward, first connects its endpoint to the graph by *access edges*. A node that both sides
//! have reached is a *meeting node*, and gives a path of cost `forward g + backward g`.
//!
//! - On a subgoal graph (Uras, Koenig and Hernández, 2013), only the forward side expands subgoals.
//! - On the upward graph of a contraction hierarchy (Geisberger et al., 2008), the sides alternate.
//!
//! The first meeting node need not be optimal. A side stops when its minimum f is at least the cost
//! of the best path so far. Connecting an endpoint counts as one expansion, on either side.
//!
//! `geometry::model` defines direct paths, access edges and turn pruning.

use pathlab_core::{Interrupted, NodeValues, Point, Probe, Query};

use crate::geometry::model::{Edge, Geometry};
use crate::geometry::octile::OctileGeometry;
use crate::packed::{
    INFINITE_COST, MAX_NODE_COUNT, NodeQueue, PackedCostNode, STRAIGHT_COST, compute_octile_cost,
};
use crate::search_radius::list_search_radii;
use crate::subgoal_graph::SubgoalGraph;

/// The side that searches from the start.
pub const FORWARD: usize = 0;
/// The side that searches from the goal.
pub const BACKWARD: usize = 1;

/// An id that no node has. It is the parent of a node that was reached by an access edge.
const NO_NODE: usize = MAX_NODE_COUNT;

/// The state of one node on one side of the search.
#[derive(Clone, Copy)]
struct NodeState {
    g_and_parent: PackedCostNode,
    /// The edge from the parent.
    edge_id: u32,
    /// The [`Edge::pruned_moves`] of that edge.
    pruned_moves: u8,
    is_closed: bool,
}

impl NodeState {
    const UNREACHED: Self = Self {
        g_and_parent: PackedCostNode::new(NO_NODE, INFINITE_COST),
        edge_id: 0,
        pruned_moves: 0,
        is_closed: false,
    };

    #[inline(always)]
    fn get_g(&self) -> u64 {
        self.g_and_parent.get_cost()
    }
}

/// The memory that a [`GraphSearch`] allocates for each node.
pub const SEARCH_BYTES_PER_NODE: usize = size_of::<[NodeState; 2]>();

/// The node whose edges are being relaxed, or an endpoint with the id [`NO_NODE`].
#[derive(Clone, Copy)]
struct CurrentNode {
    node_id: usize,
    point: Point,
    g: u64,
}

/// The parent of a node, and the edge from that parent to the node.
#[derive(Clone, Copy)]
pub struct ParentPointer {
    pub node_id: usize,
    pub edge_id: usize,
}

/// A search in which only the forward side expands subgoals.
pub type UnidirectionalSearch = GraphSearch<1>;
/// A search in which both sides expand nodes.
pub type BidirectionalSearch = GraphSearch<2>;

/// One thread's search state. The first `SIDE_COUNT` sides expand nodes.
pub struct GraphSearch<const SIDE_COUNT: usize> {
    /// Indexed by node id, then by side.
    states: Vec<[NodeState; 2]>,
    /// The nodes whose states must be reset after the search.
    reached_ids: Vec<u32>,
    /// Indexed by side, and ordered by f.
    open_lists: [NodeQueue; 2],
    /// The meeting node of the best path so far, with the cost of that path.
    best_meeting: PackedCostNode,
}

impl<const SIDE_COUNT: usize> GraphSearch<SIDE_COUNT> {
    pub(crate) fn new(node_count: usize) -> Self {
        Self {
            states: vec![[NodeState::UNREACHED; 2]; node_count],
            reached_ids: Vec::new(),
            open_lists: Default::default(),
            best_meeting: PackedCostNode::new(NO_NODE, INFINITE_COST),
        }
    }

    /// Finds an optimal path for a `query` whose endpoints are connected but have no direct path.
    /// Calls `read_result` with the meeting node and the path cost, and then resets the node
    /// states. Close endpoints are first searched within a small radius, and the search is repeated
    /// without one if that finds no path.
    #[inline(always)]
    pub(crate) fn run_query(
        &mut self,
        graph: &SubgoalGraph<OctileGeometry>,
        query: Query,
        probe: &mut impl Probe,
        mut read_result: impl FnMut(&Self, PackedCostNode),
    ) -> Result<(), Interrupted> {
        for radius in list_search_radii(query) {
            let result = self.run_astar(graph, query, radius, probe);
            let has_path = result.is_ok() && self.best_meeting.get_node_id() != NO_NODE;
            if has_path {
                read_result(self, self.best_meeting);
            }
            for node_id in self.reached_ids.drain(..) {
                self.states[node_id as usize] = [NodeState::UNREACHED; 2];
            }
            if has_path || result.is_err() {
                return result;
            }
        }
        unreachable!("connected cells with no direct path have a path through the subgoal graph")
    }

    /// The cost of the path that [`Self::run_query`] finds.
    pub(crate) fn compute_cost(
        &mut self,
        graph: &SubgoalGraph<OctileGeometry>,
        query: Query,
    ) -> u64 {
        let mut cost = INFINITE_COST;
        self.run_query(graph, query, &mut (), |_, meeting_node| cost = meeting_node.get_cost())
            .expect("the no-op probe never interrupts a search");
        cost
    }

    /// Sets `best_meeting`. Its node is [`NO_NODE`] if no path is shorter than `radius` cells.
    fn run_astar(
        &mut self,
        graph: &SubgoalGraph<OctileGeometry>,
        query: Query,
        radius: u32,
        probe: &mut impl Probe,
    ) -> Result<(), Interrupted> {
        self.best_meeting = PackedCostNode::new(NO_NODE, u64::from(radius) * STRAIGHT_COST);
        let endpoints = [query.start, query.goal];

        // Connect both endpoints to the graph. Access edges are not stored, so their id is unused.
        for side in [FORWARD, BACKWARD] {
            let (source, target) = (endpoints[side], endpoints[1 - side]);
            self.open_lists[side].clear();
            probe.enter_side(side == BACKWARD);
            // An endpoint that is a subgoal is counted when the main loop expands it.
            if !graph.geometry.is_subgoal(source) {
                probe.expanded(source)?;
                probe.report_values(|| compute_values(0, source, target));
            }
            let endpoint = CurrentNode { node_id: NO_NODE, point: source, g: 0 };
            graph.geometry.visit_access_edges_within(source, radius, |edge| {
                self.relax_edge(side, target, endpoint, edge, 0, probe);
            });
        }

        let mut is_side_active = [true, SIDE_COUNT == 2];
        while is_side_active != [false; 2] {
            for side in 0..SIDE_COUNT {
                is_side_active[side] = is_side_active[side]
                    && self.expand_next_node(graph, side, endpoints[1 - side], probe)?;
            }
        }
        Ok(())
    }

    /// Expands the node with the minimum f on `side`, which searches towards `target`. Returns
    /// `false` once no open node of that side can improve the best path.
    #[inline(always)]
    fn expand_next_node(
        &mut self,
        graph: &SubgoalGraph<OctileGeometry>,
        side: usize,
        target: Point,
        probe: &mut impl Probe,
    ) -> Result<bool, Interrupted> {
        let Some(entry) = self.open_lists[side].pop(probe) else { return Ok(false) };
        let (node_id, f) = (entry.get_node_id(), entry.get_cost());
        if f >= self.best_meeting.get_cost() {
            return Ok(false);
        }
        let state = &mut self.states[node_id][side];
        let is_stale_entry = std::mem::replace(&mut state.is_closed, true);
        if is_stale_entry {
            return Ok(true);
        }
        let (g, pruned_moves) = (state.get_g(), state.pruned_moves);
        let current = CurrentNode { node_id, point: graph.geometry.get_point(node_id), g };
        probe.enter_side(side == BACKWARD);
        probe.expanded(current.point)?;
        probe.report_values(|| compute_values(g, current.point, target));
        for (edge_id, &edge) in graph.edges.get_range(node_id).zip(&graph.edges[node_id]) {
            if OctileGeometry::is_turn_allowed(pruned_moves, edge.first_moves)
                && g + edge.head.get_cost() < self.states[edge.head.get_node_id()][side].get_g()
            {
                self.relax_edge(side, target, current, edge, edge_id, probe);
            }
        }
        Ok(true)
    }

    /// Makes `parent` the parent of the head of `edge`, whose g-value this must improve.
    #[inline(always)]
    fn relax_edge(
        &mut self,
        side: usize,
        target: Point,
        parent: CurrentNode,
        edge: Edge,
        edge_id: usize,
        probe: &mut impl Probe,
    ) {
        let (node_id, point) = (edge.head.get_node_id(), edge.head_point.to_point());
        let g = parent.g + edge.head.get_cost();
        let states = &mut self.states[node_id];
        states[side] = NodeState {
            g_and_parent: PackedCostNode::new(parent.node_id, g),
            edge_id: edge_id as u32,
            pruned_moves: edge.pruned_moves,
            is_closed: false,
        };
        self.reached_ids.push(node_id as u32);
        // Only an endpoint has g = 0, and endpoints do not count as generated.
        if g > 0 {
            probe.generated(point, || parent.point);
            probe.report_values(|| compute_values(g, point, target));
        }

        // If the opposite side has not reached the node, its g is infinite and this has no effect.
        let meeting = PackedCostNode::new(node_id, g + states[1 - side].get_g());
        let is_better_path = meeting.get_cost() < self.best_meeting.get_cost();
        self.best_meeting = if is_better_path { meeting } else { self.best_meeting };

        let h = compute_octile_cost(point, target);
        let f = g + h;
        if f < self.best_meeting.get_cost() {
            self.open_lists[side].push(PackedCostNode::new(node_id, f), probe);
        }
    }

    /// Follows the parent pointers of `side` from `node_id` to the node at which that side entered
    /// the graph.
    #[inline(always)]
    pub(crate) fn trace_parents(
        &self,
        side: usize,
        node_id: usize,
    ) -> impl Iterator<Item = ParentPointer> {
        let get_parent = move |node_id: usize| {
            let state = self.states[node_id][side];
            let parent_id = state.g_and_parent.get_node_id();
            (parent_id != NO_NODE)
                .then_some(ParentPointer { node_id: parent_id, edge_id: state.edge_id as usize })
        };
        std::iter::successors(get_parent(node_id), move |parent| get_parent(parent.node_id))
    }
}

/// Returns the values of the node at `point`, which has the integer cost `g`, for a trace.
fn compute_values(g: u64, point: Point, target: Point) -> NodeValues {
    let convert_cost = |cost: u64| cost as f64 / STRAIGHT_COST as f64;
    NodeValues::new(convert_cost(g), convert_cost(compute_octile_cost(point, target)))
}
