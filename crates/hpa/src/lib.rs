//! HPA\*: Botea, Müller and Schaeffer, "Near Optimal Hierarchical Path-Finding", 2004.
//!
//! Preprocessing divides the map into square *clusters*. An *entrance* is a stretch of the border
//! between two clusters that is free on both sides, and gets one or two *transitions*: moves across
//! the border. Their cells are the nodes of the *abstract graph*, whose edges are the transitions and
//! the optimal paths inside a cluster. A query has four steps:
//!
//! 1. *Connect* the start and the goal to the nodes of their clusters.
//! 2. *Search* the abstract graph with A\*.
//! 3. *Refine* each edge of the result into cells.
//! 4. *Smooth* the path, which removes most of the detours through the transitions.
//!
//! A path is found whenever one exists, but its cost has no bound. There is one level of clusters.
//!
//! | Module | Contents |
//! |---|---|
//! | `partition` | The clusters of a map |
//! | `transitions` | The entrances and transitions of a cluster |
//! | `cluster`, `local_search` | The nodes and edges of a cluster, and the searches that find them |
//! | `graph` | Building and repairing the abstract graph |
//! | `abstract_search` | Steps 1 to 3 |
//! | `smoothing` | Step 4 |
//! | `step_model` | The moves and their costs, in floating point |
//! | `query`, `algorithm` | A whole query, and the `Algorithm` implementation |
//!
//! ```
//! use pathlab_core::{Algorithm, Grid, Moves, Pathfinder};
//! let grid = Grid::from_fn(40, 40, |cell| cell.x != 20 || cell.y == 39)?;
//! let mut finder = Pathfinder::new(pathlab_hpa::Hpa.with("cluster", "8")?, &grid, Moves::Four)?;
//! assert_eq!(finder.find((0, 0), (39, 0)).unwrap().get_cost().to_f64(), 117.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod abstract_search;
mod algorithm;
mod cluster;
mod graph;
mod local_search;
mod partition;
mod query;
mod smoothing;
mod step_model;
mod transitions;

pub use algorithm::Hpa;
