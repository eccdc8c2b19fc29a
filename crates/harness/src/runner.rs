//! Executes a [`Plan`] on a thread pool.
//!
//! Each thread takes tasks from a shared [`Schedule`]. Most tasks are batches of consecutive
//! queries on one map. For a batch, the thread runs every solver, validates the answers, encodes
//! them as CSV rows, and submits the rows to a [`ReorderBuffer`]. The buffer writes rows in plan
//! order, so their order does not depend on the thread count, and an interrupted run can resume
//! after its last row.
//!
//! A dynamic map is one task, whose thread runs its batches in order.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use itertools::Itertools;
use pathlab_core::{Grid, Verdict};
use pathlab_formats::InputError;
use pathlab_formats::dynamic::GridCursor;
use pathlab_records::{RunDirectoryError, RunWriter};
use pathlab_verify::{Failure, QueryContext, QueryValidation};

use crate::batch::Batch;
use crate::batch_validator::BatchValidator;
use crate::episode::{EpisodeRecorder, PlannedEpisode, RecorderInputs};
use crate::loaded_map::LoadedMap;
use crate::measure::warm_up::{TimedQuery, WarmUpWorker};
use crate::plan::Plan;
use crate::progress::ProgressListener;
use crate::reorder_buffer::{EncodedBatch, ReorderBuffer};
use crate::row_encoder::RowEncoder;
use crate::schedule::{MAX_BATCH_SIZE, Schedule, Task, shuffle_solver_indices};
use crate::settings::RunSettings;
use crate::solver::{
    AnswerResult, PreprocessingResult, PreprocessingSummary, Solver, SolverList, create_worker,
    run_preprocessing,
};
use crate::sync::lock_mutex;

/// A batch is truncated once one solver has spent this long on it.
const MAX_BATCH_DURATION: Duration = Duration::from_secs(1);

/// The delay before a batch that contains a crash is written. A job scheduler signals pathlab and
/// its external solvers together; the delay lets pathlab exit before it records a killed solver as
/// a crash.
const CRASH_WRITE_DELAY: Duration = Duration::from_millis(100);

/// The reason why a run stopped early.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    /// A map could not be reloaded.
    #[error(transparent)]
    Input(#[from] InputError),
    /// The rows could not be written.
    #[error(transparent)]
    RunDirectory(#[from] RunDirectoryError),
}

/// Runs `solvers` on the queries of `plan` that `writer` does not have yet, validates the answers
/// and writes the rows. Uses every thread of the current rayon pool.
pub fn run_plan(
    plan: &Plan,
    solvers: &SolverList,
    settings: &RunSettings,
    writer: &mut RunWriter,
    listener: &dyn ProgressListener,
) -> Result<(), RunError> {
    listener.on_run_start(plan, writer);
    let thread_count = rayon::current_num_threads();
    let completed_count = writer.get_completed_query_count();
    let runner = Runner {
        solvers,
        settings,
        listener,
        schedule: Mutex::new(Schedule::new(plan, solvers, settings, completed_count, thread_count)),
        validator: BatchValidator { workload: plan.workload, solvers, settings },
        encoder: RowEncoder::new(plan, solvers, settings),
        output: ReorderBuffer::new(writer, completed_count, thread_count),
    };

    // If any solver preprocesses in parallel, this loop runs once per map and repeat. Otherwise the
    // schedule enqueues the later maps while the threads run, and one iteration does most or all of
    // them.
    while let Some(loaded_map) = runner.enqueue_next_map() {
        if !loaded_map.map.is_dynamic() {
            runner.run_parallel_preprocessing(&loaded_map);
        }
        // Only the tasks keep the map alive, so it is freed when the last of them ends.
        drop(loaded_map);
        let thread_results =
            rayon::broadcast(|_| runner.output.abort_on_error(|| runner.run_tasks()));
        thread_results.into_iter().collect::<Result<(), RunError>>()?;
    }
    Ok(())
}

/// The state that all threads share.
struct Runner<'a> {
    solvers: &'a SolverList,
    settings: &'a RunSettings,
    listener: &'a dyn ProgressListener,
    schedule: Mutex<Schedule<'a>>,
    validator: BatchValidator<'a>,
    encoder: RowEncoder<'a>,
    output: ReorderBuffer<'a>,
}

/// One thread's workers for one map, by solver index. They hold the solvers' scratch memory and
/// processes, so they are reused from batch to batch.
struct CachedWorkers<'a> {
    loaded_map: Arc<LoadedMap<'a>>,
    workers: Vec<WarmUpWorker>,
}

impl<'a> Runner<'a> {
    fn enqueue_next_map(&self) -> Option<Arc<LoadedMap<'a>>> {
        lock_mutex(&self.schedule).enqueue_next_map()
    }

    fn pop_task(&self) -> Option<Task<'a>> {
        lock_mutex(&self.schedule).pop_task()
    }

    /// Runs the preprocessing that uses the whole thread pool. No other task runs at the same time,
    /// so it neither disturbs another measurement nor is disturbed by one.
    fn run_parallel_preprocessing(&self, loaded_map: &LoadedMap) {
        for (solver_index, solver) in self.solvers.iter().enumerate() {
            if solver.get_profile().capabilities.prepares_in_parallel {
                // The result is cached, and the map's first batch reports any error.
                let _ = self.get_or_preprocess(loaded_map, solver_index);
            }
        }
    }

    /// The main loop of one thread. Returns when the schedule is empty or another thread has
    /// failed.
    fn run_tasks(&self) -> Result<(), RunError> {
        let mut cached_workers = None;
        while let Some(task) = self.pop_task() {
            // The first two tasks only fill caches in `loaded_map`, which the batches read.
            match task {
                Task::RunOracle { loaded_map, problem_index } => {
                    let grid = loaded_map.get_grid()?;
                    let _ =
                        loaded_map.get_sampled_optimum(problem_index, grid, self.settings.agent);
                }
                Task::Preprocess { loaded_map, solver_index } => {
                    let _ = self.get_or_preprocess(&loaded_map, solver_index);
                }
                Task::RunBatch(batch) => {
                    if self.output.wait_for_capacity(batch.range).is_break() {
                        break;
                    }
                    let workers = self.get_workers(&mut cached_workers, &batch.loaded_map)?;
                    self.run_batch(batch, workers)?;
                }
                Task::RunEpisode(batch) => {
                    cached_workers = None;
                    if self.run_episode(batch)?.is_break() {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    /// Returns a solver's preprocessing result for a map. The first caller computes it, and
    /// concurrent callers wait.
    fn get_or_preprocess(
        &self,
        loaded_map: &LoadedMap,
        solver_index: usize,
    ) -> Result<PreprocessingResult, InputError> {
        let grid = loaded_map.get_grid()?;
        let solver = self.solvers[solver_index].as_ref();
        let RunSettings { agent, limits, .. } = *self.settings;
        let result = loaded_map.preprocessing_results[solver_index].get_or_init(|| {
            let progress =
                self.listener.on_build_start(&solver.get_profile().name, &loaded_map.map.name);
            run_preprocessing(solver, grid, agent.movement, limits, progress.as_ref())
        });
        Ok(result.clone())
    }

    /// Returns this thread's workers for `loaded_map`, and creates them unless they are in `cache`.
    fn get_workers<'cache>(
        &self,
        cache: &'cache mut Option<CachedWorkers<'a>>,
        loaded_map: &Arc<LoadedMap<'a>>,
    ) -> Result<&'cache mut [WarmUpWorker], InputError> {
        // Free the workers of the previous map before allocating new ones.
        cache.take_if(|cached| !Arc::ptr_eq(&cached.loaded_map, loaded_map));
        let cached = match cache {
            Some(cached) => cached,
            None => cache.insert(self.create_workers(loaded_map)?),
        };
        Ok(&mut cached.workers)
    }

    fn create_workers(
        &self,
        loaded_map: &Arc<LoadedMap<'a>>,
    ) -> Result<CachedWorkers<'a>, InputError> {
        let mut workers = Vec::new();
        for (solver_index, solver) in self.solvers.iter().enumerate() {
            let worker = create_worker(self.get_or_preprocess(loaded_map, solver_index)?);
            workers.push(WarmUpWorker::new(worker, solver.get_profile()));
        }
        Ok(CachedWorkers { loaded_map: loaded_map.clone(), workers })
    }

    /// Answers, validates, encodes and submits the queries of `batch`. Those that do not fit in
    /// [`MAX_BATCH_DURATION`] go back to the schedule.
    fn run_batch(
        &self,
        mut batch: Batch<'a>,
        workers: &mut [WarmUpWorker],
    ) -> Result<(), RunError> {
        let start_time = Instant::now();
        let loaded_map = batch.loaded_map.clone();
        let grid = loaded_map.get_grid()?;
        let build_context = |query_index| self.validator.build_context(&batch, query_index, grid);
        let mut contexts = (0..batch.range.problem_indices.len()).map(build_context).collect_vec();

        for solver_index in shuffle_solver_indices(workers.len(), batch.range) {
            let worker = &mut workers[solver_index];
            let query_count = self.run_solver(&mut batch, &contexts, solver_index, worker);
            contexts.truncate(query_count);
        }
        let query_count = contexts.len();
        let remainder = batch.split_off(query_count);

        let validate_query =
            |(query_index, context)| self.validator.validate_query(&batch, query_index, context);
        let validations = contexts.iter().enumerate().map(validate_query).collect_vec();
        let get_summary = |solver_index| loaded_map.summarize_preprocessing(solver_index);
        let encoded = self.encode_batch(&batch, grid, &validations, get_summary, start_time);
        lock_mutex(&self.schedule).finish_batch(query_count, encoded.duration, remainder);
        self.submit_batch(&batch, encoded)
    }

    /// Answers, validates, encodes and submits the queries of `batch`, which is on a dynamic map, in
    /// parts of up to [`MAX_BATCH_SIZE`]. Returns `Break` if the run has been aborted.
    fn run_episode(&self, batch: Batch<'a>) -> Result<ControlFlow<()>, RunError> {
        let loaded_map = batch.loaded_map.clone();
        let map = loaded_map.map;
        let scenario = map.load_dynamic_scenario()?.expect("the map of an episode is dynamic");
        let episode = PlannedEpisode::new(scenario, &map.problems);
        let start_recorder = |solver: &'a Arc<dyn Solver>| {
            EpisodeRecorder::new(RecorderInputs {
                solver: solver.as_ref(),
                episode: &episode,
                loaded_map: &loaded_map,
                settings: self.settings,
                progress: self.listener.on_build_start(&solver.get_profile().name, &map.name),
            })
        };
        let mut recorders = self.solvers.iter().map(start_recorder).collect_vec();
        let mut grid_cursor = GridCursor::new(&episode.initial_grid, &episode.steps);

        let mut remainder = Some(batch);
        while let Some(mut batch) = remainder {
            if self.output.wait_for_capacity(batch.range).is_break() {
                return Ok(ControlFlow::Break(()));
            }
            let start_time = Instant::now();
            let mut query_count = batch.range.problem_indices.len().min(MAX_BATCH_SIZE);
            for solver_index in shuffle_solver_indices(recorders.len(), batch.range) {
                let problem_indices = &batch.range.problem_indices[..query_count];
                let recorder = &mut recorders[solver_index];
                query_count =
                    extend_results(&mut batch.results[solver_index], query_count, |index| {
                        recorder.answer_problem(problem_indices[index] as usize)
                    });
            }
            remainder = batch.split_off(query_count);

            let validate_step = |query_index| {
                let step_index = episode.get_step_index(batch.get_problem_index(query_index));
                self.validator.validate_step(
                    &mut batch,
                    query_index,
                    grid_cursor.advance_to(step_index),
                )
            };
            let validations = (0..query_count).map(validate_step).collect_vec();
            let get_summary = |solver_index: usize| recorders[solver_index].get_preprocessing();
            let grid = &episode.initial_grid;
            let encoded = self.encode_batch(&batch, grid, &validations, get_summary, start_time);
            self.submit_batch(&batch, encoded)?;
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Only the size of `grid` matters. `start_time` is when the work on `batch` began.
    fn encode_batch(
        &self,
        batch: &Batch,
        grid: &Grid,
        validations: &[QueryValidation],
        get_summary: impl Fn(usize) -> Option<PreprocessingSummary>,
        start_time: Instant,
    ) -> EncodedBatch {
        EncodedBatch {
            result_rows: self.encoder.encode_result_rows(batch, grid, validations),
            preprocessing_rows: self.encoder.encode_preprocessing_rows(batch, get_summary),
            query_count: validations.len(),
            duration: start_time.elapsed(),
        }
    }

    fn submit_batch(&self, batch: &Batch, encoded: EncodedBatch) -> Result<(), RunError> {
        if batch.has_crash() {
            thread::sleep(CRASH_WRITE_DELAY);
        }
        self.listener.on_queries_done(encoded.query_count);
        Ok(self.output.submit_batch(batch.range.start_index, encoded)?)
    }

    /// Runs one solver on the queries of `contexts` that it has not answered yet, and stores the
    /// results in `batch`. Returns the number of queries that the batch keeps, which is less than
    /// `contexts.len()` if the solver exceeds [`MAX_BATCH_DURATION`].
    fn run_solver(
        &self,
        batch: &mut Batch,
        contexts: &[QueryContext],
        solver_index: usize,
        worker: &mut WarmUpWorker,
    ) -> usize {
        let Batch { loaded_map, range, results } = batch;
        let results = &mut results[solver_index];
        let profile = self.solvers[solver_index].get_profile();

        // Returns the query to run, or the reason not to run it.
        let select_query = |query_index: usize| {
            let context = &contexts[query_index];
            let problem_index = range.problem_indices[query_index] as usize;
            context.check_endpoints()?;
            if profile.capabilities.is_quadratic
                && !loaded_map.is_in_quadratic_sample(problem_index)
            {
                return Err(Failure::new(Verdict::Skipped, ""));
            }
            let warm_up_queries = match loaded_map.map.warm_up_queries.get(problem_index) {
                Some(queries) if self.settings.is_timed => queries.as_slice(),
                _ => &[],
            };
            Ok(TimedQuery { query: context.query, warm_up_queries })
        };

        if profile.starts_process_per_batch && results.len() < contexts.len() {
            let selections = (results.len()..contexts.len()).map(select_query).collect_vec();
            results.extend(run_selected_queries(worker, selections));
            return contexts.len();
        }
        extend_results(results, contexts.len(), |query_index| {
            select_query(query_index).and_then(|query| worker.answer_query(&query))
        })
    }
}

/// Appends `answer_query(query_index)` to `results` until there are `query_count`, or until
/// [`MAX_BATCH_DURATION`] has passed. Returns the number of queries that the batch keeps.
fn extend_results(
    results: &mut Vec<AnswerResult>,
    query_count: usize,
    mut answer_query: impl FnMut(usize) -> AnswerResult,
) -> usize {
    let start_time = Instant::now();
    results.reserve(query_count.saturating_sub(results.len()));
    while results.len() < query_count {
        results.push(answer_query(results.len()));
        if start_time.elapsed() > MAX_BATCH_DURATION {
            return results.len();
        }
    }
    query_count
}

/// Returns one result for each of `selections`: the worker's result for a query, or the failure
/// that replaces a query that is not run.
fn run_selected_queries(
    worker: &mut WarmUpWorker,
    selections: Vec<Result<TimedQuery, Failure>>,
) -> Vec<AnswerResult> {
    let queries = selections.iter().flatten().copied().collect_vec();
    let mut results = worker.answer_queries(&queries).into_iter();
    let mut take_result = |_| results.next().expect("a worker returns one result per query");
    selections.into_iter().map(|selection| selection.and_then(&mut take_result)).collect()
}
