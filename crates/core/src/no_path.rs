//! Why a query has no path.

use crate::{Grid, Query};

/// Why a query has no path. A cell outside the map, or where the agent does not fit, is blocked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum NoPathReason {
    /// The start is blocked. The goal may be too.
    #[error("the start is blocked, or the agent does not fit there")]
    StartBlocked,
    /// The goal is blocked.
    #[error("the goal is blocked, or the agent does not fit there")]
    GoalBlocked,
    /// Both endpoints are free, and in different connected components.
    #[error("the start and the goal are disconnected")]
    Disconnected,
}

impl Grid {
    /// Whether the start and the goal of `query` are both free.
    #[inline]
    pub fn has_free_endpoints(&self, query: Query) -> bool {
        self.is_free(query.start) && self.is_free(query.goal)
    }

    /// The reason why `query`, for which a search has failed, has no path.
    pub(crate) fn diagnose_failure(&self, query: Query) -> NoPathReason {
        match [query.start, query.goal].map(|cell| self.is_free(cell)) {
            [false, _] => NoPathReason::StartBlocked,
            [true, false] => NoPathReason::GoalBlocked,
            [true, true] => NoPathReason::Disconnected,
        }
    }
}
