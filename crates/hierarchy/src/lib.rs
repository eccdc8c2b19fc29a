//! Three optimal algorithms that preprocess the map. Each extends the index of the previous one:
//!
//! 1. [`Subgoal`] runs A* on a *subgoal graph*, whose nodes are the cells at obstacle corners.
//! 2. [`Ch`] ranks those nodes and adds shortcut edges, which makes a *contraction hierarchy*. A
//!    query then searches only upwards in rank, from both endpoints.
//! 3. [`HubLabels`] stores the results of those upward searches as *labels*. A query intersects two
//!    labels, and runs no search.
//!
//! All three support octile moves, preprocess on the current rayon pool, and can compute a distance
//! without the path. Hub labels also support any-angle movement, by contracting and labelling a
//! visibility graph instead.
//!
//! Read `geometry::model` first, for the terms that the other modules use.
//!
//! | Algorithm | Start at | Preprocessing | Query |
//! |---|---|---|---|
//! | [`Subgoal`] | `subgoal` | `geometry::octile`, `subgoal_graph` | `search` |
//! | [`Ch`] | `ch` | `contraction` | `search` |
//! | [`HubLabels`] | `hub_labels` | `labels::subgoal_labels`, `labels::tiles` | `labels::index` |
//!
//! ```
//! use pathlab_core::{Grid, Moves, Pathfinder};
//! let grid = Grid::from_rows(&["..#.", "..#.", "...."])?;
//! let mut finder = Pathfinder::new(pathlab_hierarchy::HubLabels, &grid, Moves::Octile)?;
//! assert_eq!(finder.find((0, 0), (3, 0)).unwrap().cells().count(), 7);
//! assert_eq!(finder.distance((0, 0), (3, 0)).unwrap().to_string(), "6.414213562");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod ch;
mod contraction;
mod cost_estimate;
mod geometry;
mod hub_labels;
mod labels;
mod packed;
mod path_writer;
mod search;
mod search_radius;
mod shared_steps;
mod subgoal;
mod subgoal_graph;
#[cfg(test)]
mod tests;

pub use ch::Ch;
pub use hub_labels::HubLabels;
pub use subgoal::Subgoal;
