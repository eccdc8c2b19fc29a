//! A compressed path database (CPD): Strasser, Botea and Harabor, "Compressing Optimal Paths with
//! Run Length Encoding", 2015.
//!
//! The *first-move matrix* holds, for every source and target cell, the first move of an optimal
//! path. A query needs no search: it looks up a move, takes it, and repeats. Each row is run-length
//! encoded, with the targets in an order that gives nearby cells, and so equal moves, nearby columns.
//!
//! | Module | Contents |
//! |---|---|
//! | `column_order` | The order of the targets |
//! | `symbols` | What a row stores for a target, including two extensions of the paper |
//! | `row` | Computing, compressing and searching one row |
//! | `database` | The rows of a map, and path extraction |
//! | `algorithm` | The `Algorithm` implementation |
//!
//! ```
//! use pathlab_core::{Grid, Moves, Pathfinder, Point};
//! let grid = Grid::from_rows(&[".#.", ".#.", "..."])?;
//! let mut finder = Pathfinder::new(pathlab_cpd::Cpd, &grid, Moves::Octile)?;
//! assert_eq!(finder.find_first_move((0, 0), (2, 0)), Some(Point::new(0, 1)));
//! assert_eq!(finder.find((0, 0), (2, 0)).unwrap().cells().count(), 7);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod algorithm;
mod column_order;
mod database;
mod row;
mod symbols;

pub use algorithm::Cpd;
