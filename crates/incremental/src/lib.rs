//! Incremental search: Lifelong Planning A\* (Koenig, Likhachev and Furcy, 2004) and D\* Lite
//! (Koenig and Likhachev, 2002). After a change of the map, they repair their last search.
//!
//! Both are a [`ShortestPathTree`], so read that first.
//!
//! ```
//! use pathlab_core::{Grid, Moves, Patch, Pathfinder};
//! let grid = Grid::from_rows(&["....", "....", "...."])?;
//! let mut finder = Pathfinder::new(pathlab_incremental::DStarLite, &grid, Moves::Four)?;
//! assert_eq!(finder.find((0, 0), (3, 0)).unwrap().cells().count(), 4);
//! // The agent takes a step, and sees an obstacle.
//! finder.apply_patch(&Patch::from_cell((2, 0), false))?;
//! assert_eq!(finder.find((1, 0), (3, 0)).unwrap().cells().count(), 5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod algorithm;
mod key;
mod query;
mod tree;

pub use algorithm::{DStarLite, LpaStar, Replanner};
pub use tree::ShortestPathTree;
