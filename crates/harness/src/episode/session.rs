//! One solver's progress through an episode.

use std::time::{Duration, Instant};

use pathlab_core::{Budget, EpisodeStep, Grid, Movement, Progress, Query, Verdict};
use pathlab_formats::dynamic::GridCursor;
use pathlab_verify::{Answer, Failure};

use crate::event_log::EventLog;
use crate::measure::suspension::repeat_if_suspended;
use crate::settings::ResourceLimits;
use crate::solver::{AnswerResult, EpisodeWorker, PreprocessingSummary, Solver, TracedAnswer};

/// An update time of zero means that a step has no patches.
const MIN_UPDATE_TIME: Duration = Duration::from_nanos(1);

/// Gives the steps of an episode to one solver, in order, and handles its failures:
///
/// - After a crash, the solver preprocesses the current map again at the next step.
/// - If preprocessing fails, or an update exceeds a limit, every remaining step has that failure.
/// - The preprocessing time limit also applies to the sum of the updates. After it, the remaining
///   steps are skipped.
///
/// Each of the three `*_step` methods consumes one step, and panics if none is left.
pub struct EpisodeSession<'a> {
    solver: &'a dyn Solver,
    steps: &'a [EpisodeStep],
    movement: Movement,
    limits: ResourceLimits,
    progress: Option<Progress>,
    /// It advances only when a worker starts, so it normally shares the initial map.
    grid_cursor: GridCursor<'a>,
    state: WorkerState<'a>,
    preprocessing: Option<PreprocessingSummary>,
    next_step_index: usize,
    /// The time of all updates and restarts so far.
    total_update_time: Duration,
}

enum WorkerState<'a> {
    Running(Box<dyn EpisodeWorker + 'a>),
    NeedsRestart,
    Failed(Failure),
}

impl<'a> EpisodeSession<'a> {
    /// Has `solver` preprocess `initial_grid` with the patches of the first of `steps`, which must
    /// not be empty. Every patch must apply to the map.
    pub fn new(
        solver: &'a dyn Solver,
        initial_grid: &Grid,
        steps: &'a [EpisodeStep],
        movement: Movement,
        limits: ResourceLimits,
        progress: Option<Progress>,
    ) -> Self {
        let mut session = Self {
            solver,
            steps,
            movement,
            limits,
            progress,
            grid_cursor: GridCursor::new(initial_grid, steps),
            state: WorkerState::NeedsRestart,
            preprocessing: None,
            next_step_index: 0,
            total_update_time: Duration::ZERO,
        };
        session.preprocessing = session.start_worker(0).ok();
        session
    }

    /// Returns the measurements of preprocessing the initial map, or `None` if that failed.
    pub fn get_preprocessing(&self) -> Option<PreprocessingSummary> {
        self.preprocessing
    }

    /// Returns the number of steps that have been consumed.
    pub fn get_next_step_index(&self) -> usize {
        self.next_step_index
    }

    /// Applies the patches of the next step, and answers its query.
    pub fn answer_step(&mut self) -> Result<Answer, Failure> {
        self.run_step(|worker, query| worker.answer_query(query))
    }

    /// Like [`Self::answer_step`], and also returns the events of the search.
    pub fn trace_step(&mut self) -> TracedAnswer {
        let mut log = EventLog::default();
        let result = self.run_step(|worker, query| {
            let result;
            (result, log) = worker.trace_query(query);
            result
        });
        (result, log)
    }

    /// Applies the patches of the next step, and omits its query. The result is always a failure.
    pub fn skip_step(&mut self) -> Result<Answer, Failure> {
        self.run_step(|_, _| Err(Failure::new(Verdict::Skipped, "")))
    }

    fn run_step(
        &mut self,
        run_query: impl FnOnce(&mut dyn EpisodeWorker, Query) -> AnswerResult,
    ) -> AnswerResult {
        let step_index = self.next_step_index;
        self.next_step_index += 1;
        let update_time = Some(self.update_worker(step_index)?);
        let WorkerState::Running(worker) = &mut self.state else {
            unreachable!("a successful update leaves the worker running");
        };
        let result = run_query(worker.as_mut(), self.steps[step_index].query);
        if worker.needs_restart() {
            self.state = WorkerState::NeedsRestart;
        }
        match result {
            Ok(answer) => Ok(Answer { update_time, ..answer }),
            Err(failure) => Err(Failure { update_time, ..failure }),
        }
    }

    /// Brings the solver's map up to the step `step_index`, and returns that step's update time.
    fn update_worker(&mut self, step_index: usize) -> Result<Duration, Failure> {
        let patches = if step_index == 0 { &[] } else { self.steps[step_index].patches.as_slice() };
        let time_limit = self.limits.preprocessing_timeout.unwrap_or(Budget::DEFAULT_TIME);
        let start_time = Instant::now();
        let result = match &mut self.state {
            WorkerState::Failed(failure) => return Err(failure.clone()),
            WorkerState::Running(_) if patches.is_empty() => return Ok(Duration::ZERO),
            _ if self.total_update_time > time_limit => {
                let detail = format!(
                    "the updates of the scenario exceeded the preprocessing time limit of \
                     {time_limit:?} in total"
                );
                return Err(self.stop_worker(Failure::new(Verdict::Skipped, detail)));
            }
            WorkerState::Running(worker) => worker
                .apply_patches(patches)
                .map_err(|failure| self.handle_update_failure(&failure)),
            WorkerState::NeedsRestart => self.start_worker(step_index).map(|summary| summary.time),
        };
        self.total_update_time += *result.as_ref().unwrap_or(&start_time.elapsed());
        result
            .map(|time| if patches.is_empty() { Duration::ZERO } else { time.max(MIN_UPDATE_TIME) })
    }

    /// Starts a worker on the map of the step `step_index`.
    fn start_worker(&mut self, step_index: usize) -> Result<PreprocessingSummary, Failure> {
        let Self { solver, movement, limits, .. } = *self;
        let (grid, steps) = (self.grid_cursor.advance_to(step_index), &self.steps[step_index..]);
        let start_episode =
            || solver.start_episode(grid, steps, movement, limits, self.progress.clone());
        let worker =
            repeat_if_suspended(start_episode).map_err(|failure| self.stop_worker(failure))?;
        let summary = worker.summarize_preprocessing();
        self.state = WorkerState::Running(worker);
        Ok(summary)
    }

    /// Drops the worker, and returns the failure of the current step.
    fn handle_update_failure(&mut self, failure: &Failure) -> Failure {
        let detail = format!("during an update of the map, {}", failure.detail);
        let failure = Failure::new(failure.verdict, detail);
        if failure.verdict == Verdict::Crash {
            self.state = WorkerState::NeedsRestart;
            return failure;
        }
        self.stop_worker(failure)
    }

    /// Makes `failure` the result of every remaining step, and returns it.
    fn stop_worker(&mut self, failure: Failure) -> Failure {
        self.state = WorkerState::Failed(failure.clone());
        failure
    }
}
