//! The result of running one solver on one query: an [`Answer`] or a [`Failure`].

use std::time::Duration;

use pathlab_core::{FixedPoint, IntermediatePath, PatchError, Path, PathKind, Verdict};

/// A solver's unvalidated answer to one query.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    /// The path. It is empty if the solver reports that no path exists.
    pub path: Path,
    /// The exact points of an external solver's any-angle path, if any coordinate is not an
    /// integer. `path` then holds the rounded points.
    pub fractional_points: Option<Vec<FixedPoint>>,
    /// The search time.
    pub time: Duration,
    /// On a dynamic map, the time to apply the patches before the query: zero if there are none,
    /// and otherwise at least 1 ns. `None` on a static map.
    pub update_time: Option<Duration>,
    /// The solutions and prefixes that the solver reported before this answer, in order.
    pub reported_paths: Vec<ReportedPath>,
    /// A GPPC entry's own time to the first moves. For other solvers, `reported_paths` determines it.
    pub first_moves_time: Option<Duration>,
    /// The operation counts that the solver reported.
    pub counters: Counters,
    /// The measurements that the harness took.
    pub usage: ResourceUsage,
}

/// An unvalidated path that a solver reported before its answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReportedPath {
    /// What the path claims.
    pub kind: PathKind,
    /// The search time up to the report.
    pub time: Duration,
    /// The path.
    pub path: Path,
    /// See [`Answer::fractional_points`].
    pub fractional_points: Option<Vec<FixedPoint>>,
}

impl ReportedPath {
    /// The maximum number of solutions and prefixes per query.
    pub const MAX_COUNT: usize = IntermediatePath::MAX_COUNT;

    /// Returns an answer that has only this path.
    pub fn to_answer(&self) -> Answer {
        let (path, fractional_points) = (self.path.clone(), self.fractional_points.clone());
        Answer { path, fractional_points, ..Answer::default() }
    }
}

/// Returns the paths that a solver reported before its answer or its timeout.
pub fn get_reported_paths(result: &Result<Answer, Failure>) -> &[ReportedPath] {
    let (Ok(Answer { reported_paths, .. }) | Err(Failure { reported_paths, .. })) = result;
    reported_paths
}

/// The operation counts of one search. A count is `None` if the solver does not report it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    /// The number of nodes expanded.
    pub expanded: Option<u64>,
    /// The number of nodes generated.
    pub generated: Option<u64>,
    /// The number of open- and closed-list operations.
    pub list_steps: Option<u64>,
    /// Solver-specific counters, as (name, count) pairs.
    pub custom: Vec<(String, u64)>,
}

/// The harness's measurements of one search. A field is `None` if it could not be measured.
#[derive(Clone, Copy, Debug, Default)]
pub struct ResourceUsage {
    /// The peak size of an in-process solver's scratch, or an external solver's peak resident size.
    pub memory_bytes: Option<u64>,
    /// How long the search was preempted. [`Answer::time`] and `round_trip_time` exclude it.
    pub preempted_time: Option<Duration>,
    /// The time from sending the query to an external solver until its answer was read.
    pub round_trip_time: Option<Duration>,
}

/// The reason why a solver has no answer to a query.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// `crash`, `timeout`, `skipped` or `invalid-query`.
    pub verdict: Verdict,
    /// The message for the `detail` column. It may be empty.
    pub detail: String,
    /// See [`Answer::update_time`]. It is also `None` if the update failed.
    pub update_time: Option<Duration>,
    /// The paths that the solver reported before it failed. They are verified after a timeout.
    pub reported_paths: Vec<ReportedPath>,
}

impl Failure {
    /// Creates a failure from its verdict and message.
    pub fn new(verdict: Verdict, detail: impl Into<String>) -> Self {
        Self { verdict, detail: detail.into(), update_time: None, reported_paths: Vec::new() }
    }
}

/// A valid patch fails only if a rebuild does, which has the same verdict as on a static map.
impl From<PatchError> for Failure {
    fn from(error: PatchError) -> Self {
        Self::new(Verdict::Skipped, error.to_string())
    }
}
