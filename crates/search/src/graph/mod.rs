//! A grid as a graph: cell ids, edges and edge costs.

pub mod cell_costs;
pub mod components;
pub mod direct_path;
pub mod expander;
pub mod layout;
pub mod move_masks;
pub mod pruning;
pub mod rank_bits;
pub mod run_labels;
