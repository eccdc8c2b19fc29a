//! The errors of reading a `.map` file.

use std::fmt::Display;
use std::io;
use std::path::PathBuf;

use crate::CostTable;

/// Why a `.map` file could not be read.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum MapFileError {
    /// The file could not be opened or read.
    #[error("{}: {error}", path.display())]
    Io { path: PathBuf, error: io::Error },
    /// The file is not a valid map.
    #[error("{} {error}", path.display())]
    InvalidContent { path: PathBuf, error: MapError },
}

/// An error in the text of a map.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line_number}: {kind}")]
pub struct MapError {
    /// The 1-based line number.
    pub line_number: usize,
    /// The cause.
    pub kind: MapErrorKind,
}

impl MapError {
    pub(super) fn from_header(line_number: usize, message: impl Display) -> Self {
        Self { line_number, kind: MapErrorKind::InvalidHeader(message.to_string()) }
    }
}

/// The cause of a [`MapError`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum MapErrorKind {
    /// The header is malformed or incomplete.
    #[error("{0}")]
    InvalidHeader(String),
    /// A symbol is neither free nor blocked.
    #[error(
        "unknown terrain symbol {symbol:?} at column {} (x={x}, y={y}); '.', 'G' and 'S' are free, \
         and '@', 'O', 'T' and 'W' are blocked",
        x + 1
    )]
    UnknownSymbol { symbol: char, x: usize, y: usize },
    /// A cell of a map of `type terrain` is not a valid cost.
    #[error(
        "{} is neither 0 (a blocked cell) nor a cost from {:e} to {:e}",
        quote_excerpt(field),
        CostTable::MIN_COST,
        CostTable::MAX_COST
    )]
    InvalidCost { field: String },
    /// A row is too short or too long.
    #[error("the row has {actual} cells but the header has width {expected}")]
    WidthMismatch { expected: usize, actual: usize },
    /// There are too few rows.
    #[error("the file ends after {actual} rows but the header has height {expected}")]
    MissingRows { expected: usize, actual: usize },
    /// There are too many rows.
    #[error("there are more rows than the header's height {expected}")]
    ExtraRow { expected: usize },
}

/// Quotes, escapes and truncates `text` from an input file, so that it is safe to print.
pub fn quote_excerpt(text: &str) -> String {
    const MAX_CHARACTERS: usize = 40;
    let excerpt: String = text.chars().take(MAX_CHARACTERS).flat_map(char::escape_debug).collect();
    let ellipsis = if text.chars().nth(MAX_CHARACTERS).is_some() { "…" } else { "" };
    format!("'{excerpt}{ellipsis}'")
}
