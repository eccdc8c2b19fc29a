//! The settings and resource limits of a run.

use std::time::Duration;

use pathlab_core::Grid;
use pathlab_verify::AgentModel;

/// The settings that apply to every solver of a run.
#[derive(Clone, Copy, Debug)]
pub struct RunSettings {
    /// The movement model, which every solver must support, and the agent size, to which every solver
    /// must be [adapted](crate::adapt_to_agent_size).
    pub agent: AgentModel,
    /// The time and memory limits.
    pub limits: ResourceLimits,
    /// Whether to record times.
    pub is_timed: bool,
    /// `--no-skip`: whether quadratic-time solvers run every query of a large map, not a sample.
    pub no_skip: bool,
    /// `--count-necessary`: whether to count each query's necessary expansions.
    pub counts_necessary_expansions: bool,
}

/// The time and memory limits of each solver.
#[derive(Clone, Copy, Debug)]
pub struct ResourceLimits {
    /// The time limit for one query.
    pub query_timeout: Duration,
    /// The time limit for preprocessing one map; `None` for the solver's default.
    pub preprocessing_timeout: Option<Duration>,
    /// The memory limit for an in-process solver's preprocessing of one map.
    pub max_preprocessing_bytes: usize,
}

impl ResourceLimits {
    /// Returns an external solver's preprocessing timeout, whose default grows with the size of
    /// `grid`.
    pub(crate) fn get_external_preprocessing_timeout(&self, grid: &Grid) -> Duration {
        const BASE_TIMEOUT: Duration = Duration::from_secs(10);
        const MICROSECONDS_PER_CELL: u64 = 60;
        let time_for_cells =
            Duration::from_micros(MICROSECONDS_PER_CELL * grid.cell_count() as u64);
        self.preprocessing_timeout.unwrap_or(BASE_TIMEOUT + time_for_cells)
    }
}
