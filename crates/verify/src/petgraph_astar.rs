//! petgraph's A\*, instrumented with a [`Probe`].

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::hash::Hash;

use pathlab_core::{Cost, Interrupted, NodeValues, Point, Probe};
use petgraph::visit::{EdgeFiltered, IntoEdges, Visitable};

/// An optimal path and its cost.
pub struct Solution {
    pub cost: Cost,
    pub waypoints: Vec<Point>,
}

/// Runs petgraph's A\* from `start` to `goal`, and reports expanded and generated nodes to `probe`.
///
/// petgraph has no instrumentation, so the events are inferred from the order of its callbacks. It
/// runs the goal test on every entry that it pops, including stale ones. It reads a node's edges
/// only when it expands the node, and evaluates the heuristic for each neighbour, right after the cost
/// of the edge to it. Each of those counts as generated.
pub fn run_astar<G: IntoEdges<NodeId: Eq + Hash> + Visitable>(
    graph: G,
    [start, goal]: [G::NodeId; 2],
    get_point: impl Fn(G::NodeId) -> Point,
    get_edge_cost: impl Fn(G::EdgeRef) -> Cost,
    compute_h: impl Fn(G::NodeId) -> Cost,
    probe: &mut impl Probe,
) -> Result<Option<Solution>, Interrupted> {
    let reads_values = probe.reads_values();
    let probe = RefCell::new(probe);
    let probe_status = Cell::new(Ok(()));
    let current_node = Cell::new(start);
    let is_expansion_reported = Cell::new(false);
    // petgraph's g-values are private, so they are recomputed if `probe` reads them.
    let g_values = RefCell::new(HashMap::new());
    let get_g = |node| g_values.borrow().get(&node).copied().unwrap_or(Cost::ZERO);
    let last_edge_cost = Cell::new(Cost::ZERO);
    let report_values = |node| {
        probe.borrow_mut().report_values(|| NodeValues::from_costs(get_g(node), compute_h(node)));
    };

    let is_goal = |node| {
        current_node.set(node);
        is_expansion_reported.set(false);
        node == goal
    };
    let instrumented_graph = EdgeFiltered::from_fn(graph, |_| {
        if !is_expansion_reported.replace(true) && probe_status.get().is_ok() {
            probe_status.set(probe.borrow_mut().expanded(get_point(current_node.get())));
            report_values(current_node.get());
        }
        // petgraph's search cannot be cancelled. Hiding all further edges empties its open list.
        probe_status.get().is_ok()
    });
    // Records the g-value of the neighbour `node`, and returns whether it is an improvement.
    let relax_node = |node| {
        let g = get_g(current_node.get()) + last_edge_cost.get();
        let is_improvement = g_values.borrow().get(&node).is_none_or(|&old_g| g < old_g);
        if is_improvement {
            g_values.borrow_mut().insert(node, g);
        }
        is_improvement
    };
    let report_and_compute_h = |node| {
        if node != start {
            if !reads_values || relax_node(node) {
                probe.borrow_mut().generated(get_point(node), || get_point(current_node.get()));
                report_values(node);
            } else {
                probe.borrow_mut().add_generated(1);
            }
        }
        compute_h(node)
    };
    let record_edge_cost = |edge| {
        last_edge_cost.set(get_edge_cost(edge));
        last_edge_cost.get()
    };

    let result = petgraph::algo::astar(
        &instrumented_graph,
        start,
        is_goal,
        record_edge_cost,
        report_and_compute_h,
    );
    probe_status.get()?;
    Ok(result.map(|(cost, nodes)| Solution {
        cost,
        waypoints: nodes.into_iter().map(&get_point).collect(),
    }))
}
