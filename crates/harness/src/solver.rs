//! The interface that in-process and external solvers share.
//!
//! A [`Solver`] preprocesses a map into a [`PreparedSolver`], which all threads share. Each thread
//! creates its own [`Worker`] from that to answer queries.
//!
//! On a dynamic map, a solver creates one [`EpisodeWorker`] instead, which owns its index.

use std::sync::Arc;
use std::time::Duration;

use pathlab_core::{Capabilities, EpisodeStep, Grid, Movement, Patch, Progress, Promise, Query};
use pathlab_verify::{Answer, Failure, SolverClaim};

use crate::event_log::{EventLog, TraceLimits};
use crate::measure::suspension::repeat_if_suspended;
use crate::settings::ResourceLimits;

/// The solvers of a run, in the order of their rows.
pub type SolverList = [Arc<dyn Solver>];

/// A solver's answer to one query, or the reason why it has none.
pub(crate) type AnswerResult = Result<Answer, Failure>;

/// A solver's result for one query, and the events of its search.
pub type TracedAnswer = (Result<Answer, Failure>, EventLog);

/// See [`Answer::update_time`].
pub(crate) fn get_update_time(result: &AnswerResult) -> Option<Duration> {
    let (Ok(Answer { update_time, .. }) | Err(Failure { update_time, .. })) = result;
    *update_time
}

/// A solver that has preprocessed a map, or the reason why its preprocessing failed.
pub(crate) type PreprocessingResult = Result<Arc<dyn PreparedSolver>, Failure>;

/// The name and static properties of a solver.
#[derive(Clone, Debug)]
pub struct SolverProfile {
    /// The value of the `algorithm` column.
    pub name: String,
    /// The problems that the solver supports.
    pub capabilities: Capabilities,
    /// Whether the solver is part of pathlab. An optimal built-in solver is tested against the
    /// oracle, so validation accepts its cost as evidence of the optimum.
    pub is_built_in: bool,
    /// Whether the solver measures and reports its own search times.
    pub is_self_timed: bool,
    /// Whether each call of [`Worker::answer_queries`] starts a process, so batches should be
    /// large.
    pub starts_process_per_batch: bool,
}

impl SolverProfile {
    /// Returns the properties that validation needs under `movement`.
    pub fn get_claim(&self, movement: Movement) -> SolverClaim {
        let bound = self.capabilities.get_bound(movement).unwrap_or(Promise::Optimal);
        SolverClaim { bound, is_built_in: self.is_built_in }
    }
}

/// An algorithm or external program that answers pathfinding queries.
pub trait Solver: Send + Sync {
    /// Returns the solver's name and static properties.
    fn get_profile(&self) -> &SolverProfile;

    /// Preprocesses `grid`. The solver must support `movement`.
    fn preprocess_map(
        &self,
        grid: &Grid,
        movement: Movement,
        limits: ResourceLimits,
        progress: Option<Progress>,
    ) -> Result<Arc<dyn PreparedSolver>, Failure>;

    /// Preprocesses `grid` for an episode. `steps` are the steps that the worker will be given, for
    /// a solver that needs them in advance; `grid` already has the patches of the first.
    fn start_episode(
        &self,
        grid: &Grid,
        steps: &[EpisodeStep],
        movement: Movement,
        limits: ResourceLimits,
        progress: Option<Progress>,
    ) -> Result<Box<dyn EpisodeWorker + '_>, Failure>;

    /// Whether the solver updates its index from patches, rather than preprocessing the map again.
    /// A solver of the line protocol declares that only when it receives its first map.
    fn accepts_patches(&self) -> bool {
        self.get_profile().capabilities.repairs_index
    }

    /// Discards any state that persists between maps, such as idle processes.
    fn reset_state(&self) {}
}

/// A solver that has preprocessed one map.
pub trait PreparedSolver: Send + Sync {
    /// Returns the preprocessing time.
    fn get_preprocessing_time(&self) -> Duration;

    /// Whether the preprocessing time includes starting a process or sending it the map.
    fn includes_process_overhead(&self) -> bool {
        false
    }

    /// Returns the size of the index, if known.
    fn get_index_bytes(&self) -> Option<u64>;

    /// Returns the number of threads that preprocessing could use, if known.
    fn get_thread_count(&self) -> Option<usize> {
        None
    }

    /// Returns the values of the four methods above.
    fn summarize_preprocessing(&self) -> PreprocessingSummary {
        PreprocessingSummary {
            time: self.get_preprocessing_time(),
            includes_process_overhead: self.includes_process_overhead(),
            index_bytes: self.get_index_bytes(),
            thread_count: self.get_thread_count(),
        }
    }

    /// Creates a worker for the calling thread.
    fn create_worker(self: Arc<Self>) -> Box<dyn Worker>;
}

/// Answers queries on one map, on one thread.
pub trait Worker: Send {
    /// Returns one result for each of `queries`, in order.
    fn answer_queries(&mut self, queries: &[Query]) -> Vec<Result<Answer, Failure>>;

    /// Answers `query` with one search, and records its events within `limits`. The answer's time
    /// includes the recording. The log is empty if the solver cannot be traced.
    fn trace_query(&mut self, query: Query, _limits: TraceLimits) -> TracedAnswer {
        (self.answer_queries(&[query]).remove(0), EventLog::default())
    }
}

/// The measurements of one preprocessing. [`PreparedSolver`] describes each.
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs)]
pub struct PreprocessingSummary {
    pub time: Duration,
    pub includes_process_overhead: bool,
    pub index_bytes: Option<u64>,
    pub thread_count: Option<usize>,
}

/// Answers the steps of one episode in order, on one thread. [`EpisodeSession`](crate::EpisodeSession)
/// makes the calls.
///
/// Each step is one call of `apply_patches`, unless it is the first or has no patches, and then one
/// call of `answer_query` or `trace_query`. Only a quadratic-time solver's queries may be omitted.
pub trait EpisodeWorker {
    /// Returns the measurements of preprocessing the initial map. It is called before any step.
    fn summarize_preprocessing(&self) -> PreprocessingSummary;

    /// Updates the solver's map, and returns the time that this took. After a failure, the worker
    /// is dropped.
    fn apply_patches(&mut self, patches: &[Patch]) -> Result<Duration, Failure>;

    /// Answers `query` on the current map. An endpoint may be blocked.
    fn answer_query(&mut self, query: Query) -> Result<Answer, Failure>;

    /// Like [`Self::answer_query`], and also returns the events of that search, if it has any.
    fn trace_query(&mut self, query: Query) -> TracedAnswer {
        (self.answer_query(query), EventLog::default())
    }

    /// Whether the latest query failed in a way that lost the solver's map, as by killing its
    /// process. The worker is then dropped, and a new one starts at the next step.
    fn needs_restart(&self) -> bool {
        false
    }
}

/// Calls [`Solver::preprocess_map`], and repeats the call if the process was suspended during it.
pub(crate) fn run_preprocessing(
    solver: &dyn Solver,
    grid: &Grid,
    movement: Movement,
    limits: ResourceLimits,
    progress: Option<&Progress>,
) -> PreprocessingResult {
    repeat_if_suspended(|| solver.preprocess_map(grid, movement, limits, progress.cloned()))
}

/// Creates a worker. If preprocessing failed, the worker returns that failure for every query.
pub fn create_worker(
    preprocessing_result: Result<Arc<dyn PreparedSolver>, Failure>,
) -> Box<dyn Worker> {
    match preprocessing_result {
        Ok(prepared) => Box::new(SuspensionAwareWorker(prepared.create_worker())),
        Err(failure) => Box::new(FailingWorker(failure)),
    }
}

struct FailingWorker(Failure);

impl Worker for FailingWorker {
    fn answer_queries(&mut self, queries: &[Query]) -> Vec<AnswerResult> {
        vec![Err(self.0.clone()); queries.len()]
    }
}

/// Repeats any timed call during which the process was suspended.
struct SuspensionAwareWorker(Box<dyn Worker>);

impl Worker for SuspensionAwareWorker {
    fn answer_queries(&mut self, queries: &[Query]) -> Vec<AnswerResult> {
        repeat_if_suspended(|| self.0.answer_queries(queries))
    }

    fn trace_query(&mut self, query: Query, limits: TraceLimits) -> TracedAnswer {
        repeat_if_suspended(|| self.0.trace_query(query, limits))
    }
}
