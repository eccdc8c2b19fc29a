//! The best-first search engine that the optimised algorithms share. The verifier and the oracle
//! do not depend on it.
//!
//! Start with [`Frontier`], the best-first loop. It has four type parameters:
//!
//! | Parameter | Determines |
//! |---|---|
//! | [`Precision`] | The integer types that represent costs exactly |
//! | [`Expander`] | The successors of a node, and the edge costs |
//! | [`PriorityFunction`] | The f-value of a node: g + h for A\* |
//! | [`OpenList`] | The data structure that holds the open nodes |
//!
//! A cell has two addresses: a `point` is its map coordinates, and a `cell_id` is its index in the
//! per-cell tables (see [`PaddedLayout`]). A map has *terrain* if its free cells differ in cost,
//! and is *uniform-cost* otherwise.

mod alternating;
mod arch;
mod best_first;
mod cost;
mod counting;
mod dijkstra;
mod graph;
mod heuristic;
mod node;
mod node_table;
mod open_list;
mod pausing;
mod priority;
mod queue;
mod reexpansions;
mod tie_breaking;
mod tie_breaking_heap;
mod visibility;

pub use alternating::AlternatingOpenList;
pub use arch::simd::prefetch_element;
pub use best_first::Frontier;
pub use cost::fallback::{
    PrecisionGenericSearch, PrecisionGenericTask, ScratchByPrecision, ScratchVisitor,
};
pub use cost::precision::{
    Precision, Precision32, Precision64, Precision128, PrecisionKind, SearchError,
    compute_convergent,
};
pub use cost::scale::{CostScale, EdgeCosts, UnitEdgeCosts};
pub use counting::{report_generated, report_generated_count};
pub use dijkstra::{DijkstraScratch, StopCondition};
pub use graph::components::Components;
pub use graph::direct_path::{Segment, get_direct_segments};
pub use graph::expander::{Expander, GridExpander};
pub use graph::layout::{PaddedLayout, build_neighbourhood_grid};
pub use graph::move_masks::MoveMasks;
pub use graph::pruning::PruningTable;
pub use graph::rank_bits::RankBitVector;
pub use heuristic::config::{HeuristicConfig, HeuristicKind};
pub use heuristic::distance::DynamicHeuristic;
pub use heuristic::index::HeuristicIndex;
pub use node::{Node, Successor};
pub use node_table::NodeTable;
pub use open_list::{DialOpenList, OpenList};
pub use pausing::PausableSearch;
pub use priority::{AStarPriority, DijkstraPriority, GreedyPriority, Heuristic, PriorityFunction};
pub use queue::delta_f::DeltaFBucketQueue;
pub use queue::indexed_heap::IndexedHeap;
pub use queue::key::{IntegerCost, Key};
pub use queue::priority_queue::{PeekableQueue, PriorityQueue};
pub use queue::quaternary_heap::QuaternaryHeap;
pub use queue::tie_stack::TieStackQueue;
pub use queue::two_level_bucket::TwoLevelBucketQueue;
pub use reexpansions::ReexpansionCounter;
pub use tie_breaking::{TieBreaker, TieBreaking, compute_line_deviation};
pub use tie_breaking_heap::TieBreakingHeap;
pub use visibility::corner::Corner;
pub use visibility::line_of_sight::LineOfSight;
