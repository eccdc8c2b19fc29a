//! Path reconstruction for `ties=straight`.

use pathlab_core::{Path, Query};
use pathlab_search::{Expander, GridExpander, NodeTable, Precision, compute_line_deviation};

/// Reconstructs the path for `ties=straight`. Of the predecessors that reach a cell
/// within its g-value, it takes the one nearest to the start-goal line. The stored parent is often
/// a different one, which was expanded first because its f-value was lower.
pub fn reconstruct_straightest_path<P: Precision>(
    expander: &GridExpander,
    nodes: &NodeTable<P>,
    query: Query,
    path: &mut Path,
) {
    let move_masks = expander.get_move_masks();
    let unit_costs = expander.get_cost_scale().get_unit_edge_costs::<P>(move_masks.moves);
    path.trace_back(query.goal, |point| {
        let cell_id = move_masks.layout.get_cell_id(point);
        let predecessor_directions = move_masks.get_legal_moves(cell_id).filter(|&direction| {
            let neighbour_id = move_masks.layout.get_neighbour_id(cell_id, direction);
            let edge_costs = expander.get_edge_costs::<P>(neighbour_id, unit_costs);
            nodes.get_g(neighbour_id) + edge_costs.get_cost(direction.get_opposite())
                <= nodes.get_g(cell_id)
        });
        predecessor_directions
            .map(|direction| point.step(direction))
            .min_by_key(|&predecessor| compute_line_deviation(predecessor, query))
    });
}
