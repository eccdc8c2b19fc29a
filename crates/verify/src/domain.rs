//! The [`Domain`] trait, and the errors that make a path invalid.

use pathlab_core::polyline::{IllegalSegment, SegmentViolation};
use pathlab_core::{Cost, FixedPoint, Grid, Interrupted, Point, Query, Verdict};

use crate::answer::Answer;
use crate::oracle_limit::OracleLimit;

/// The optimal cost of a query: `Ok(None)` if no path exists, and `Err` if the oracle reached its
/// expansion limit.
pub type OracleResult = Result<Option<Cost>, Interrupted>;

/// The operations that differ between grid paths and any-angle paths.
pub trait Domain {
    /// Checks the path of `answer`, and recomputes its cost. Returns `Ok(None)` for an empty path.
    fn verify_answer(
        &self,
        grid: &Grid,
        query: Query,
        answer: &Answer,
    ) -> Result<Option<Cost>, PathError>;

    /// Returns the points to draw for the path of `answer`, which may be invalid.
    fn get_polyline(&self, grid: &Grid, answer: &Answer) -> Vec<FixedPoint>;

    /// Returns the cost between consecutive points of a valid polyline, or `None` if `to` cannot be
    /// the start of a query.
    fn compute_segment_cost(&self, grid: &Grid, from: FixedPoint, to: FixedPoint) -> Option<Cost>;

    /// Runs the oracle on `query`, within `limit`.
    fn find_optimum(&self, grid: &Grid, query: Query, limit: OracleLimit) -> OracleResult;

    /// Runs the oracle on each of `queries` with no work limit, so `grid` should be small.
    fn find_optima(&self, grid: &Grid, queries: &[Query]) -> Vec<Option<Cost>>;

    /// Estimates the oracle's work, in grid expansions, on a query for which grid A\* expands
    /// `expansion_count` nodes.
    fn estimate_oracle_work(&self, expansion_count: u64) -> u64 {
        expansion_count
    }
}

/// The first reason why a path is invalid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PathError {
    /// The first and last points of the path, which are not the query's start and goal.
    #[error("the path runs from {0} to {1}")]
    WrongEndpoint(FixedPoint, FixedPoint),
    /// The start or the goal is this cell, at which the agent does not fit, so no path exists.
    #[error("the endpoint {0} is blocked, so there is no path")]
    BlockedEndpoint(Point),
    /// The movement model forbids the step between these adjacent cells.
    #[error("the step from {0} to {1} {2}")]
    IllegalStep(Point, Point, StepViolation),
    /// These consecutive waypoints of a grid path are not in one row, column or diagonal.
    #[error("the segment from {0} to {1} is neither straight nor diagonal")]
    NonOctileSegment(Point, Point),
    /// There is no line of sight between these consecutive points of an any-angle path.
    #[error("the segment from {0} to {1} {2}")]
    IllegalSegment(FixedPoint, FixedPoint, SegmentViolation),
}

impl From<IllegalSegment> for PathError {
    fn from((from, to, violation): IllegalSegment) -> Self {
        Self::IllegalSegment(from, to, violation)
    }
}

impl PathError {
    /// Returns the verdict for an answer with this error.
    pub fn get_verdict(self) -> Verdict {
        match self {
            Self::WrongEndpoint(..) => Verdict::WrongEndpoint,
            Self::BlockedEndpoint(_)
            | Self::IllegalStep(..)
            | Self::NonOctileSegment(..)
            | Self::IllegalSegment(..) => Verdict::IllegalStep,
        }
    }

    /// Returns the two ends of the invalid step. For a wrong endpoint, both are that endpoint.
    pub fn get_wrong_step(self, query: Query) -> (FixedPoint, FixedPoint) {
        match self {
            Self::IllegalStep(from, to, _) | Self::NonOctileSegment(from, to) => {
                (from.into(), to.into())
            }
            Self::IllegalSegment(from, to, _) => (from, to),
            Self::BlockedEndpoint(cell) => (cell.into(), cell.into()),
            Self::WrongEndpoint(first, _) if first != query.start.into() => (first, first),
            Self::WrongEndpoint(_, last) => (last, last),
        }
    }

    pub(crate) fn get_collision_point(self) -> Option<FixedPoint> {
        match self {
            Self::IllegalSegment(.., violation) => violation.get_collision_point(),
            _ => None,
        }
    }
}

/// The rule that a step of a grid path violates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StepViolation {
    /// The destination is outside the grid.
    #[error("leaves the map")]
    LeavesMap,
    /// The destination is blocked.
    #[error("enters a blocked cell")]
    EntersBlockedCell,
    /// At the destination, the footprint of an agent larger than one cell covers this blocked cell.
    #[error("moves the agent's footprint onto the blocked cell {0}")]
    OverlapsBlockedCell(Point),
    /// At the destination, part of the agent's footprint is outside the grid.
    #[error("moves part of the agent's footprint off the map")]
    FootprintLeavesMap,
    /// The step is diagonal on a 4-connected grid.
    #[error("is diagonal, which the movement model does not allow")]
    IsDiagonal,
    /// This cell, beside a diagonal step, is blocked.
    #[error("cuts the corner of the blocked cell {0}")]
    CutsCorner(Point),
    /// Both cells beside a diagonal step are blocked.
    #[error("squeezes between the blocked cells {0} and {1}")]
    SqueezesBetween(Point, Point),
}
