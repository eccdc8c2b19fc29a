//! Counts the necessary expansions of a query: the nodes with f < C\*.
//!
//! A\* expands all of them, whatever its tie-breaking (Dechter and Pearl, 1985).

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use pathlab_core::{Cost, Grid, Movement, Probe, Query};
use petgraph::visit::{EdgeRef, IntoEdges};

use crate::agent::AgentModel;
use crate::grid_graph::GridGraph;
use crate::oracle_limit::OracleLimit;

/// Counts the cells with g\* + h < `optimum`, where g\* is the optimal cost from the start and h is
/// the movement model's default heuristic.
///
/// Returns `None` under any-angle movement, whose nodes depend on the algorithm, and if the count
/// exceeds `limit`.
pub fn count_necessary_expansions(
    grid: &Grid,
    agent: AgentModel,
    Query { start, goal }: Query,
    optimum: Cost,
    mut limit: OracleLimit,
) -> Option<u64> {
    let Movement::Steps(moves) = agent.movement else { return None };
    let graph = GridGraph::new(grid, moves, agent.size);
    let compute_f = |cell, g: Cost| g + moves.compute_lower_bound(grid, cell, goal);
    let tolerance = agent.movement.get_tolerance(grid);

    // h is consistent, so A* pops the cells in order of f, each with its optimal g.
    let mut g_values = HashMap::from([(start, Cost::ZERO)]);
    let mut open_list = BinaryHeap::from([Reverse((compute_f(start, Cost::ZERO), start))]);
    let mut closed_cells = HashSet::new();
    while let Some(Reverse((f, cell))) = open_list.pop()
        && !optimum.is_at_most(f, tolerance)
    {
        if !closed_cells.insert(cell) {
            continue;
        }
        limit.expanded(cell).ok()?;
        let g = g_values[&cell];
        for edge in graph.edges(cell) {
            let (neighbour, new_g) = (edge.target(), g + *edge.weight());
            if g_values.get(&neighbour).is_none_or(|&old_g| new_g < old_g) {
                g_values.insert(neighbour, new_g);
                open_list.push(Reverse((compute_f(neighbour, new_g), neighbour)));
            }
        }
    }
    Some(closed_cells.len() as u64)
}
