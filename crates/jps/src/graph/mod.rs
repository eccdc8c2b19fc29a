//! The *jump point graph* of `jps-plus` (Harabor, Uras, Stuckey and Koenig, 2019): the successors of
//! JPS (P), stored for every jump point and incoming direction.

mod bounding_box;
mod box_index;
mod corner_table;
mod edge_block;
mod expander;
mod goal_bounding;
mod optimal_boxes;
mod reachability;
mod repair;
mod successor_lists;

pub use expander::GraphExpander;
pub use goal_bounding::build_bounded_graph;
pub use repair::GraphRepairer;
pub use successor_lists::JumpPointGraph;
