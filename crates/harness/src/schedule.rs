//! Divides a [`Plan`] into tasks, and hands them to the runner's threads.
//!
//! Enqueueing a map adds its setup tasks (oracle searches, then preprocessing) and one batch of all
//! its queries. Setup tasks have priority. When there are none, a thread gets a prefix of the
//! earliest pending batch, with a size that adapts to the measured speed of the solvers.
//!
//! A dynamic map has no setup tasks, and its batch goes to one thread whole.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use pathlab_formats::Workload;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::batch::Batch;
use crate::loaded_map::LoadedMap;
use crate::oracle_sample::select_oracle_sample;
use crate::plan::{Plan, QueryRange};
use crate::quadratic_sample::select_quadratic_sample;
use crate::settings::RunSettings;
use crate::solver::{SolverList, SolverProfile};

/// Rows are written one batch at a time, so this is about the work that a killed run loses per
/// thread.
const TARGET_BATCH_DURATION: Duration = Duration::from_millis(500);
/// The maximum number of queries in a batch.
pub const MAX_BATCH_SIZE: usize = 256;
/// Replaces [`MAX_BATCH_SIZE`] if a solver starts a process for each batch.
const MAX_PROCESS_BATCH_SIZE: usize = 4096;
/// The limit on a batch's query count times its map's cell count. It bounds the validation time if
/// the oracle has to search the whole map for each query.
const MAX_ORACLE_CELLS_PER_BATCH: usize = 1 << 26;
/// Further maps are enqueued early only while the pending maps have fewer cells than this in total.
const MAX_PENDING_CELLS: usize = 1 << 24;

/// A unit of work for one thread.
pub enum Task<'a> {
    /// Solve one problem of the oracle sample. This precedes the map's batches, because an oracle
    /// search between two timed queries would evict the solvers' data from the CPU caches.
    RunOracle { loaded_map: Arc<LoadedMap<'a>>, problem_index: usize },
    /// Run one solver's preprocessing for a map.
    Preprocess { loaded_map: Arc<LoadedMap<'a>>, solver_index: usize },
    /// Run every solver on a batch of queries.
    RunBatch(Batch<'a>),
    /// Run every solver on all the remaining queries of a dynamic map.
    RunEpisode(Batch<'a>),
}

/// The task queue of a run.
pub struct Schedule<'a> {
    workload: &'a Workload,
    solvers: &'a SolverList,
    settings: &'a RunSettings,
    thread_count: usize,
    /// The number of queries in the plan, including completed ones.
    total_query_count: usize,
    /// The query ranges that have not been enqueued: one per repeat and map.
    remaining_ranges: Box<dyn Iterator<Item = QueryRange<'a>> + Send + 'a>,
    /// The `RunOracle` and `Preprocess` tasks of the enqueued maps.
    setup_tasks: VecDeque<Task<'a>>,
    /// The enqueued queries that no thread is running, by [`QueryRange::start_index`].
    pending_batches: BTreeMap<usize, Batch<'a>>,
    /// The number of queries that is expected to take [`TARGET_BATCH_DURATION`].
    target_batch_size: usize,
}

impl<'a> Schedule<'a> {
    /// Schedules the queries of `plan` after the first `completed_count`.
    pub fn new(
        plan: &'a Plan,
        solvers: &'a SolverList,
        settings: &'a RunSettings,
        completed_count: usize,
        thread_count: usize,
    ) -> Self {
        let skip_completed = move |range: QueryRange<'a>| {
            range.skip_queries(completed_count.saturating_sub(range.start_index))
        };
        Self {
            workload: plan.workload,
            solvers,
            settings,
            thread_count,
            total_query_count: plan.get_query_count(),
            remaining_ranges: Box::new(plan.iter_ranges().filter_map(skip_completed)),
            setup_tasks: VecDeque::new(),
            pending_batches: BTreeMap::new(),
            target_batch_size: MAX_BATCH_SIZE,
        }
    }

    /// Removes and returns the next task, or `None` if the enqueued maps have no task left.
    pub fn pop_task(&mut self) -> Option<Task<'a>> {
        self.enqueue_maps_early();
        if let Some(task) = self.setup_tasks.pop_front() {
            return Some(task);
        }
        let (_, mut batch) = self.pending_batches.pop_first()?;
        if batch.range.map.is_dynamic() {
            return Some(Task::RunEpisode(batch));
        }
        if let Some(remainder) = batch.split_off(self.compute_batch_size(batch.range)) {
            self.push_batch(remainder);
        }
        Some(Task::RunBatch(batch))
    }

    /// Records that `query_count` queries took `duration`, and requeues the `remainder` of their
    /// batch.
    pub fn finish_batch(
        &mut self,
        query_count: usize,
        duration: Duration,
        remainder: Option<Batch<'a>>,
    ) {
        let scaled_size = query_count as f64 * TARGET_BATCH_DURATION.div_duration_f64(duration);
        // The target at most doubles, so that one fast batch does not cause an oversized one.
        self.target_batch_size =
            (scaled_size as usize).min(2 * self.target_batch_size).clamp(1, MAX_BATCH_SIZE);
        if let Some(remainder) = remainder {
            self.push_batch(remainder);
        }
    }

    /// Enqueues the tasks of the next map and returns the map, or `None` at the end of the plan.
    pub fn enqueue_next_map(&mut self) -> Option<Arc<LoadedMap<'a>>> {
        let range = self.remaining_ranges.next()?;
        let solver_count = self.solvers.len();

        // The range omits the queries that are completed or belong to another shard.
        let mut oracle_sample = select_oracle_sample(self.workload, range.map, self.settings.agent);
        oracle_sample.retain(|&problem_index| range.contains_problem(problem_index));
        let quadratic_sample = if self.has_solver(|profile| profile.capabilities.is_quadratic) {
            select_quadratic_sample(range.map, self.settings.no_skip)
        } else {
            Vec::new()
        };
        let loaded_map =
            Arc::new(LoadedMap::new(range.map, solver_count, quadratic_sample, &oracle_sample));

        self.push_batch(Batch::new(loaded_map.clone(), range, solver_count));
        if range.map.is_dynamic() {
            return Some(loaded_map);
        }
        for problem_index in oracle_sample {
            let loaded_map = loaded_map.clone();
            self.setup_tasks.push_back(Task::RunOracle { loaded_map, problem_index });
        }
        for solver_index in shuffle_solver_indices(solver_count, range) {
            let loaded_map = loaded_map.clone();
            self.setup_tasks.push_back(Task::Preprocess { loaded_map, solver_index });
        }
        Some(loaded_map)
    }

    /// Keeps up to one map per thread pending, so that no thread is idle while a map is
    /// preprocessed.
    fn enqueue_maps_early(&mut self) {
        // Parallel preprocessing needs an idle pool, so the threads must stop at the end of each
        // map.
        if self.has_solver(|profile| profile.capabilities.prepares_in_parallel) {
            return;
        }
        while self.pending_batches.len() < self.thread_count
            && self.count_pending_cells() < MAX_PENDING_CELLS
        {
            if self.enqueue_next_map().is_none() {
                break;
            }
        }
    }

    /// Returns the maximum number of queries to take from the start of `range` as one batch.
    fn compute_batch_size(&self, range: QueryRange) -> usize {
        let remaining_count = self.total_query_count - range.start_index;
        if self.has_solver(|profile| profile.starts_process_per_batch) {
            let queries_per_thread = remaining_count.div_ceil(self.thread_count);
            return queries_per_thread.clamp(MAX_BATCH_SIZE, MAX_PROCESS_BATCH_SIZE);
        }

        let oracle_limit = MAX_ORACLE_CELLS_PER_BATCH / (range.map.width * range.map.height);
        // Batches shrink towards the end of the run, so that the threads finish together.
        let load_balance_limit = match self.thread_count {
            1 => MAX_BATCH_SIZE,
            thread_count => remaining_count / (4 * thread_count),
        };
        // A batch of a sampled run spans as much of the scenario as a batch of a full run, so the
        // solvers alternate equally often in both.
        let sampling_limit = (MAX_BATCH_SIZE as f64 * range.map.sampled_fraction) as usize;
        oracle_limit.min(load_balance_limit).min(sampling_limit).clamp(1, self.target_batch_size)
    }

    fn push_batch(&mut self, batch: Batch<'a>) {
        self.pending_batches.insert(batch.range.start_index, batch);
    }

    fn count_pending_cells(&self) -> usize {
        let maps = self.pending_batches.values().map(|batch| batch.range.map);
        maps.map(|map| map.width * map.height).sum()
    }

    fn has_solver(&self, predicate: impl Fn(&SolverProfile) -> bool) -> bool {
        self.solvers.iter().any(|solver| predicate(solver.get_profile()))
    }
}

/// Returns the order in which the solvers run on `range`. The order varies between ranges, so that
/// no solver always inherits the CPU cache state of the same predecessor.
pub fn shuffle_solver_indices(solver_count: usize, range: QueryRange) -> Vec<usize> {
    let mut solver_indices: Vec<_> = (0..solver_count).collect();
    solver_indices.shuffle(&mut ChaCha8Rng::seed_from_u64(range.start_index as u64));
    solver_indices
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use pathlab_core::Movement;
    use pathlab_experiment::RunConfig;
    use pathlab_verify::Oracle;

    use super::*;
    use crate::{InProcessSolver, ResourceLimits, Solver};

    #[test]
    fn shuffle_produces_every_solver_order() {
        let workload = pathlab_workload::load_workload(&[], &RunConfig::default()).unwrap();
        let plan = Plan::new(&workload, 12, None);
        let order_counts =
            plan.iter_ranges().map(|range| shuffle_solver_indices(3, range)).counts();
        assert_eq!(order_counts.len(), 6, "{order_counts:?}");
        assert!(order_counts.values().all(|&count| count < 20), "{order_counts:?}");
    }

    #[test]
    fn schedule_yields_each_remaining_query_once_in_order_when_batches_are_truncated() {
        let workload = pathlab_workload::load_workload(&[], &RunConfig::default()).unwrap();
        let plan = Plan::new(&workload, 2, None);
        let solvers = [Arc::new(InProcessSolver::new(Oracle, true)) as Arc<dyn Solver>];
        let limits = ResourceLimits {
            query_timeout: Duration::MAX,
            preprocessing_timeout: None,
            max_preprocessing_bytes: 0,
        };
        let settings = RunSettings {
            agent: Movement::default().into(),
            limits,
            is_timed: true,
            no_skip: false,
            counts_necessary_expansions: false,
        };

        for (completed_count, thread_count, duration) in
            [(0, 1, Duration::ZERO), (333, 7, 9 * TARGET_BATCH_DURATION)]
        {
            let mut schedule =
                Schedule::new(&plan, &solvers, &settings, completed_count, thread_count);
            let mut next_index = completed_count;
            let mut preprocessing_count = 0;
            while let Some(task) = schedule.pop_task() {
                preprocessing_count += usize::from(matches!(task, Task::Preprocess { .. }));
                let Task::RunBatch(mut batch) = task else { continue };
                assert_eq!(batch.range.start_index, next_index);
                if !duration.is_zero() && next_index >= completed_count + 200 {
                    assert_eq!(batch.range.problem_indices.len(), 1, "slow batches must shrink");
                }
                let remainder = batch.split_off(50);
                let query_count = batch.range.problem_indices.len();
                next_index += query_count;
                schedule.finish_batch(query_count, duration, remainder);
            }
            assert_eq!(next_index, 2000);
            assert_eq!(preprocessing_count, 10 - completed_count / 200);
        }
    }
}
