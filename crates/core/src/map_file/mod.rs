//! The parser of `.map` files. Moving AI's `type octile` has one symbol per cell. The extension
//! `type terrain` has one numeric cost per cell.
//!
//! To read a map, call [`Grid::from_map_file`](crate::Grid::from_map_file) or
//! [`Grid::from_map_text`](crate::Grid::from_map_text). `pathlab-formats` adds other encodings,
//! legends and patch files to the parts that are exported here.

mod error;
mod header;
mod parser;
mod rows;

pub use error::{MapError, MapErrorKind, MapFileError, quote_excerpt};
pub use header::Header;
pub use parser::MapParser;
pub use rows::{append_costs, append_symbols, read_rows};
