//! Errors in input files.

use std::fmt::{self, Display};
use std::io;

use pathlab_core::GridError;

use crate::memory::InsufficientMemory;

pub use pathlab_core::map_file::quote_excerpt;

/// An invalid or unreadable input, with the location and the cause of the error.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct InputError {
    /// The file, directory or option that is invalid.
    pub file: String,
    /// The 1-based line number, if the error is on one line.
    pub line: Option<usize>,
    /// The cause.
    pub message: String,
}

impl InputError {
    /// Creates an error that applies to all of `file`.
    pub fn new(file: impl Display, message: impl Display) -> Self {
        Self { file: file.to_string(), line: None, message: message.to_string() }
    }

    /// Creates an error on the 1-based `line` of `file`.
    pub fn from_line(file: impl Display, line: usize, message: impl Display) -> Self {
        Self { line: Some(line), ..Self::new(file, message) }
    }
}

impl Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{} line {line}: {}", self.file, self.message),
            None => write!(f, "{}: {}", self.file, self.message),
        }
    }
}

/// An error from a parser, which has the content of a file but not its name.
#[derive(Debug, thiserror::Error)]
pub enum ParseError {
    /// The content is malformed, ambiguous, or inconsistent with the import options.
    #[error("{message}")]
    InvalidContent { line: Option<usize>, message: String },
    #[error(transparent)]
    InvalidGrid(#[from] GridError),
    #[error(transparent)]
    InsufficientMemory(#[from] InsufficientMemory),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    /// A decoder or decompressor failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl ParseError {
    /// Creates an [`Self::InvalidContent`] error without a line number.
    pub fn new(message: impl Display) -> Self {
        Self::from_line(None, message)
    }

    /// Creates an [`Self::InvalidContent`] error on the 1-based `line`.
    pub fn from_line(line: impl Into<Option<usize>>, message: impl Display) -> Self {
        Self::InvalidContent { line: line.into(), message: message.to_string() }
    }

    /// Attaches the name of the file that was being parsed.
    pub fn with_file(self, file: impl Display) -> InputError {
        let line = if let Self::InvalidContent { line, .. } = self { line } else { None };
        InputError { line, ..InputError::new(file, self) }
    }
}
