//! Jump Point Search (JPS): A* that skips the symmetric paths of a grid.
//!
//! A grid has many optimal paths that differ only in the order of their moves. JPS follows one of
//! them, the *canonical* path, which takes diagonal moves before straight ones. So it prunes most
//! neighbours of a node, and *jumps* in each remaining direction to the next *jump point*: a cell
//! at which an obstacle may force the path to turn. Only jump points enter the open list.
//!
//! The neighbours that pruning keeps on an obstacle-free grid are *natural*. Those that it keeps only
//! because an obstacle blocks the canonical path to them are *forced*.
//!
//! [`JpsTextbook`] is the algorithm of Harabor and Grastien, "Online Graph Pruning for Pathfinding
//! on Grid Maps" (2011). [`Jps`](const@Jps) and [`JpsPlus`](const@JpsPlus) add the optimisations of
//! their "Improving Jump Point Search" (2014). Read the modules in this order:
//!
//! | Module | Contents |
//! |---|---|
//! | `textbook` | The whole algorithm, with no optimisation |
//! | `search`, `goal_test` | The optimised A* over jump points |
//! | `expander` | The interface through which the search gets a node's successors |
//! | `unpruned_expander`, `pruned_expander` | The successors without and with intermediate pruning |
//! | `locator` | The operations that those need: a straight jump and a diagonal jump |
//! | `block_scan`, `bitmap` | Those jumps by scanning bitmaps (`jps`) |
//! | `jump_table` | Those jumps by table lookup (`jps-plus:table=distances`) |
//! | `graph` | Stored successor lists, which replace the jumps (`jps-plus`) |
//! | `neighbourhood` | The natural and forced neighbours of each cell |
//! | `successors` | The packed jumps that one expansion produces |
//! | `config`, `index`, `algorithm` | The parameters, the index of a grid, and the `Algorithm` implementation |
//! | `weighted` | Weighted JPS, for grids whose cells differ in cost |
//!
//! `Moves::Four` has no diagonal moves, and its canonical paths take vertical moves first. Under
//! that model, read "vertical" for "diagonal" and "horizontal" for "straight" throughout.
//!
//! ```
//! use pathlab_core::{Grid, Moves, Pathfinder};
//! let grid = Grid::from_rows(&["..#.", "....", "...."])?;
//! let mut finder = Pathfinder::new(pathlab_jps::Jps, &grid, Moves::Octile)?;
//! let path = finder.find((0, 0), (3, 0)).expect("the goal is reachable");
//! assert_eq!(path.cost(Moves::Octile).to_string(), "4.414213562");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod algorithm;
mod bitmap;
mod block_scan;
mod config;
mod expander;
mod goal_test;
mod graph;
mod index;
mod jump_table;
mod locator;
mod neighbourhood;
mod pruned_expander;
mod search;
mod successors;
mod textbook;
mod unpruned_expander;
mod weighted;

pub use algorithm::{ByCostModel, Jps, JpsPlus, JumpPointSearch};
pub use textbook::JpsTextbook;
