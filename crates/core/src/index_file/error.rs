//! The errors of loading an index.

use std::{fmt, io};

use crate::BuildError;

/// Why a saved index was not loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum IndexFileError {
    /// The file could not be opened or read.
    #[error("the index file could not be read: {0}")]
    Io(io::Error),
    /// The data does not start with the signature of an index file.
    #[error("the data is not a pathlab index file")]
    NotAnIndexFile,
    /// The file ends before its last record does.
    #[error("the index file is truncated: it ends after {byte_count} bytes")]
    Truncated {
        /// The size of the file.
        byte_count: u64,
    },
    /// The file has changed since it was written.
    #[error("the index file is corrupted: the checksum at byte {offset} does not match")]
    Corrupted {
        /// The position of the first checksum that does not match.
        offset: u64,
    },
    /// The checksums match, but the content is not what the algorithm writes.
    #[error("the index file is invalid: {0}")]
    Invalid(String),
    /// The file is intact, but belongs to another version, algorithm, agent or map.
    #[error("the index file has a different {field}: expected {expected}, found {found}")]
    Mismatch {
        /// The first field of the header that differs.
        field: HeaderField,
        /// Its value for the arguments of the call.
        expected: String,
        /// Its value in the file.
        found: String,
    },
    /// The algorithm does not support the problem, or loading exceeded the budget.
    #[error(transparent)]
    Build(#[from] BuildError),
}

/// A part of the header that must match when an index is loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HeaderField {
    /// The release of pathlab, and the revision of the file format.
    Version,
    /// The name of the algorithm.
    Algorithm,
    /// The values of the algorithm's parameters.
    Parameters,
    /// The movement model.
    Movement,
    /// The list of agent sizes.
    AgentSizes,
    /// The obstacle inflation.
    Inflation,
    /// The width and height of the map.
    MapSize,
    /// Which cells of the map are free.
    MapCells,
    /// The cost rule of the map, or that it has no terrain.
    CostRule,
    /// The costs of the map's free cells.
    MapCosts,
}

impl HeaderField {
    /// Fails with [`IndexFileError::Mismatch`] unless `expected` and `found` are equal.
    pub(crate) fn check_match(
        self,
        expected: impl Into<String>,
        found: impl Into<String>,
    ) -> Result<(), IndexFileError> {
        let (expected, found) = (expected.into(), found.into());
        if expected == found {
            return Ok(());
        }
        Err(IndexFileError::Mismatch { field: self, expected, found })
    }
}

impl fmt::Display for HeaderField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Version => "pathlab version",
            Self::Algorithm => "algorithm",
            Self::Parameters => "parameter setting",
            Self::Movement => "movement model",
            Self::AgentSizes => "list of agent sizes",
            Self::Inflation => "obstacle inflation",
            Self::MapSize => "map size",
            Self::MapCells => "map (hash of the cells)",
            Self::CostRule => "cost rule",
            Self::MapCosts => "terrain (hash of the cell costs)",
        })
    }
}
