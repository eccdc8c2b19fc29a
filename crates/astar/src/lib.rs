//! A\* (Hart, Nilsson and Raphael, 1968) and related best-first searches.
//!
//! A\* expands nodes in order of f = g + h, where g is the cost of the best known path from the
//! start, and the heuristic h estimates the cost to the goal. If h is admissible (it never
//! overestimates), the path that A\* returns is optimal.
//!
//! ```
//! use pathlab_astar::AStar;
//! use pathlab_core::{Grid, Moves, Pathfinder};
//! let grid = Grid::from_rows(&["..#.", "....", "...."])?;
//! let mut pathfinder = Pathfinder::new(AStar, &grid, Moves::Octile)?;
//! let path = pathfinder.find((0, 0), (3, 0)).expect("the goal is reachable");
//! assert_eq!(path.cost(Moves::Octile).to_string(), "4.414213562");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Reading order
//!
//! 1. `textbook.rs`: [`AStarTextbook`], the whole algorithm in one function.
//! 2. [`pathlab_search::Frontier`]: the same loop, optimised, and generic over f and the open list.
//! 3. `variant/`: [`Variant`], which configures that loop for A\* and its variants.
//! 4. `delta_f.rs` and `open_list/`: incremental f-values, and the alternative open lists, closed
//!    lists and tie-breaking rules.
//! 5. `bidirectional/`: BAE\* and NBS, which run one loop from each endpoint.
//! 6. `ara.rs`, `ida.rs` and `fringe.rs`: the searches that iterate with a changing weight or
//!    threshold.
//!
//! All but the first are a [`HeuristicSearch`], which `algorithm.rs` makes an algorithm.
#![allow(non_upper_case_globals)]

mod algorithm;
mod ara;
mod bidirectional;
mod delta_f;
mod fringe;
mod ida;
mod open_list;
mod strategy;
mod textbook;
pub mod variant;

pub use ara::Ara;
pub use fringe::Fringe;
pub use ida::Ida;
pub use strategy::HeuristicSearch;
pub use textbook::AStarTextbook;
pub use variant::Variant;

/// The type of [`AStar`](const@AStar).
pub type AStar = Variant;
/// `astar`: A\* with a heap as its open list.
pub const AStar: Variant = Variant::ASTAR;

/// The type of [`AStarBucket`](const@AStarBucket).
pub type AStarBucket = Variant;
/// `astar-bucket`: A\* with a bucket queue as its open list.
pub const AStarBucket: Variant = Variant::BUCKET;

/// The type of [`Canonical`](const@Canonical).
pub type Canonical = Variant;
/// `canonical`: canonical A\* (Sturtevant and Rabin, 2016), which is `astar-bucket` with the
/// neighbour pruning of Jump Point Search.
pub const Canonical: Variant = Variant::CANONICAL;
