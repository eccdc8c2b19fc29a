//! The preprocessing of an in-process solver.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Once};

use pathlab_core::{
    Algorithm, AnyAlgorithm, Budget, BuildError, EpisodeStep, Grid, Movement, Prepared, Progress,
    Verdict,
};
use pathlab_verify::Failure;

use crate::in_process::measured_pathfinder::{MeasuredPathfinder, MeasurementSettings};
use crate::in_process::panic::catch_panic;
use crate::in_process::workers::{PatchingWorker, PreparedAlgorithm};
use crate::settings::ResourceLimits;
use crate::solver::{EpisodeWorker, PreparedSolver, PreprocessingSummary, Solver, SolverProfile};

/// A solver that runs a Rust [`Algorithm`] in this process.
pub struct InProcessSolver {
    algorithm: AnyAlgorithm,
    profile: SolverProfile,
    table_initialization: Once,
    cancel_flag: Option<Arc<AtomicBool>>,
}

impl InProcessSolver {
    /// Wraps `algorithm`. See [`SolverProfile::is_built_in`] for the effect of `is_built_in`.
    pub fn new(algorithm: impl Algorithm, is_built_in: bool) -> Self {
        let algorithm = AnyAlgorithm::new(algorithm);
        let profile = SolverProfile {
            name: algorithm.name(),
            capabilities: algorithm.get_capabilities().clone(),
            is_built_in,
            is_self_timed: false,
            starts_process_per_batch: false,
        };
        Self { algorithm, profile, table_initialization: Once::new(), cancel_flag: None }
    }

    /// The same solver, whose preprocessing and searches fail with a timeout while `cancel_flag` is
    /// set. They read it only when they check their time limit, so a short one still finishes.
    pub fn with_cancel_flag(self, cancel_flag: Arc<AtomicBool>) -> Self {
        Self { cancel_flag: Some(cancel_flag), ..self }
    }

    /// Built-in algorithms share lookup tables that are computed on first use. Building a small
    /// index first keeps that cost out of the preprocessing time of whichever algorithm runs first.
    fn initialize_shared_tables(&self, movement: Movement) {
        if self.profile.is_built_in {
            self.table_initialization.call_once(|| {
                let grid = Grid::from_rows(&["...", ".#.", "..."]).expect("the rows are valid");
                drop(Prepared::new(self.algorithm.clone(), &grid, movement, &Budget::default()));
            });
        }
    }

    fn build_index(
        &self,
        grid: &Grid,
        movement: Movement,
        limits: ResourceLimits,
        progress: Option<Progress>,
    ) -> Result<PreparedAlgorithm, Failure> {
        let SolverProfile { ref capabilities, is_built_in, .. } = self.profile;
        let timeout = limits.preprocessing_timeout.unwrap_or(Budget::DEFAULT_TIME);
        let mut budget = Budget::new(timeout, limits.max_preprocessing_bytes);
        if let Some(progress) = progress {
            budget = budget.with_progress(progress);
        }
        if let Some(cancel_flag) = &self.cancel_flag {
            budget = budget.with_cancel_flag(cancel_flag.clone());
        }
        let thread_count =
            if capabilities.prepares_in_parallel { rayon::current_num_threads() } else { 1 };
        let settings = MeasurementSettings {
            can_block: !is_built_in,
            build_thread_count: thread_count,
            query_timeout: limits.query_timeout,
            counts_list_steps: capabilities.counts_list_steps,
            repairs_index: capabilities.repairs_index,
            cancel_flag: self.cancel_flag.clone(),
        };

        catch_panic(|| {
            self.initialize_shared_tables(movement);
            let (build_result, time) = settings
                .measure_build(|| Prepared::new(self.algorithm.clone(), grid, movement, &budget));
            let index = build_result.map_err(|error| {
                let is_cancelled = error == BuildError::Cancelled;
                let verdict = if is_cancelled { Verdict::Timeout } else { Verdict::Skipped };
                Failure::new(verdict, error.to_string())
            })?;
            // `Algorithm::index_bytes` defaults to 0, so for a user's algorithm 0 means unknown.
            let index_bytes = index.get_index_bytes() as u64;
            let preprocessing = PreprocessingSummary {
                time,
                includes_process_overhead: false,
                index_bytes: (index_bytes > 0 || is_built_in).then_some(index_bytes),
                thread_count: Some(thread_count),
            };
            Ok(PreparedAlgorithm { index, preprocessing, settings })
        })?
    }
}

impl Solver for InProcessSolver {
    fn get_profile(&self) -> &SolverProfile {
        &self.profile
    }

    fn preprocess_map(
        &self,
        grid: &Grid,
        movement: Movement,
        limits: ResourceLimits,
        progress: Option<Progress>,
    ) -> Result<Arc<dyn PreparedSolver>, Failure> {
        Ok(Arc::new(self.build_index(grid, movement, limits, progress)?))
    }

    fn start_episode(
        &self,
        grid: &Grid,
        _: &[EpisodeStep],
        movement: Movement,
        limits: ResourceLimits,
        progress: Option<Progress>,
    ) -> Result<Box<dyn EpisodeWorker + '_>, Failure> {
        // When this returns, the pathfinder is the only owner of its cells and its index. Otherwise
        // the first update would copy them.
        let private_grid = grid
            .build_with_costs(grid.width(), grid.height(), |cell| grid.get_cost(cell))
            .expect("the size and the costs are those of a valid grid");
        let PreparedAlgorithm { index, preprocessing, settings } =
            self.build_index(&private_grid, movement, limits, progress)?;
        let pathfinder = MeasuredPathfinder::new(&index, settings)?;
        Ok(Box::new(PatchingWorker { pathfinder, preprocessing }))
    }
}
