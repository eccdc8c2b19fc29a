//! The paths that a search reports before it ends.

use std::time::Duration;

use crate::{Path, Point};

/// The *first moves* of a path cover this length, as in the Grid-based Path Planning Competition.
pub const FIRST_MOVES_LENGTH: usize = 20;

/// What an intermediate path claims.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathKind {
    /// It leads from the start to the goal, and an anytime search continues to improve on it.
    Solution,
    /// The final path will begin with it. Report one as soon as it has [`FIRST_MOVES_LENGTH`].
    Prefix,
}

/// A path that a search reported before it ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IntermediatePath {
    /// What the path claims.
    pub kind: PathKind,
    /// The time from the start of the search to the report.
    pub time: Duration,
    /// The reported waypoints.
    pub path: Path,
}

impl IntermediatePath {
    /// The most that one query may report.
    pub const MAX_COUNT: usize = 1000;

    /// Copies `waypoints`.
    pub fn new(kind: PathKind, time: Duration, waypoints: &[Point]) -> Self {
        Self { kind, time, path: waypoints.iter().copied().collect() }
    }
}
