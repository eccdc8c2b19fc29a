//! The error types of option values, parameter sweeps and experiment files.

use std::fmt::Display;
use std::io;
use std::path::PathBuf;

use crate::spelling::suggest_spelling;

/// An option's value is invalid. The message omits the option and the value, because the caller
/// (clap or the experiment file reader) prints both before it.
#[derive(Debug, thiserror::Error)]
pub enum ValueError {
    /// The value has the wrong format or is out of range. The field describes the valid values.
    #[error("expected {0}")]
    Expected(String),
    /// The value is not one of a fixed set of names.
    #[error("expected one of {}.{}", choices.join(", "), suggest_spelling(value, choices))]
    UnknownChoice {
        /// The value, in lowercase kebab-case.
        value: String,
        /// The valid names, without aliases.
        choices: Vec<&'static str>,
    },
    /// The value names a file that cannot be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// Another crate's parser rejected the value. The field is its message.
    #[error("{0}")]
    Parse(String),
}

impl ValueError {
    pub(crate) fn from_expectation(description: impl Into<String>) -> Self {
        Self::Expected(description.into())
    }

    pub(crate) fn from_parse_error(error: impl Display) -> Self {
        Self::Parse(error.to_string())
    }
}

/// A parameter sweep cannot be expanded.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum SweepError {
    #[error("{solver}: '{parameter}' is given twice; to try several values, write {parameter}=A/B")]
    DuplicateParameter { solver: String, parameter: String },
    #[error("{solver}: a sweep may expand to at most {max_count} solvers")]
    TooManyCombinations { solver: String, max_count: usize },
}

/// An experiment file, or a TOML table of options, is invalid. Each message includes its cause.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum ExperimentError {
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error(
        "{}: the file sets no options; for the starter set, write inputs = [\"starter\"]",
        path.display()
    )]
    EmptyFile { path: PathBuf },
    #[error("{}: two sections have the same out name '{}'", path.display(), name.display())]
    DuplicateOutput { path: PathBuf, name: PathBuf },
    /// Adds a location to any of the variants below.
    #[error("{} line {line_number}: {cause}", path.display())]
    AtLine { path: PathBuf, line_number: usize, cause: Box<Self> },

    /// The message of the TOML parser or deserializer.
    #[error("{0}")]
    Toml(String),
    #[error(
        "there is no key '{key}'.{} The keys are {}",
        suggest_spelling(key, valid_keys),
        valid_keys.join(", ")
    )]
    UnknownKey { key: String, valid_keys: Vec<String> },
    #[error("'{key}' is given twice")]
    DuplicateKey { key: String },
    #[error(
        "'{key}' is inside [{table}]; move it above the first [table] or, if it is a name, write {table} = [\"{key}=...\"]"
    )]
    KeyInsideTable { key: String, table: String },
    #[error("{key} takes {expected}, not {value}")]
    WrongType { key: String, expected: &'static str, value: String },
    #[error("{key} is empty")]
    EmptyList { key: String },
    #[error("{key} cannot be {value}: {reason}")]
    InvalidValue { key: String, value: String, reason: String },
    #[error(
        "input '{}' is not in this file's directory, but the current directory has an entry of that name; write its path, or run from another directory",
        input.display()
    )]
    AmbiguousInput { input: PathBuf },
    #[error("{key} must be an array of tables; begin each with [[{key}]]")]
    InvalidSection { key: String },
    #[error("a figure needs a kind, such as kind = \"by-length\"")]
    MissingFigureKind,
    #[error("out is a file name in the report's directory, so it cannot be {}", name.display())]
    OutputIsPath { name: PathBuf },
    #[error(
        "out '{}' must end in one of {}, or have no extension for the default formats",
        name.display(),
        formats.join(", ")
    )]
    UnknownOutputFormat { name: PathBuf, formats: &'static [&'static str] },
}
