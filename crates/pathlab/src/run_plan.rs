//! The stages that `run`, `check`, `add`, `ladder` and `slurm` share: load the workload, select
//! the solvers, build the manifest, and execute the queries.

use std::path::PathBuf;

use pathlab_analysis::Results;
use pathlab_core::{Grid, Movement};
use pathlab_experiment::Experiment;
use pathlab_formats::Workload;
use pathlab_formats::memory::run_with_thread_limit;
use pathlab_harness::{Plan, ProgressListener, ResourceLimits, RunSettings};
use pathlab_records::{Manifest, RunWriter};

use crate::error::{Error, RequestError, Result};
use crate::memory_estimate::{MapSize, estimate_run_memory};
use crate::solver_selection::{
    Candidates, Requirements, SelectedSolver, Selection, get_agent_model, list_solver_handles,
};
use crate::{files, machine, manifest};

/// An experiment whose inputs are loaded and whose solvers are selected.
pub struct RunPlan<'a> {
    experiment: &'a Experiment,
    pub workload: Workload,
    pub selection: Selection,
    limits: ResourceLimits,
}

impl<'a> RunPlan<'a> {
    /// Plans a run on this machine. A map that is too large for the available memory is rejected
    /// before queries are generated for it.
    pub fn new(
        experiment: &'a Experiment,
        candidates: &Candidates,
        listener: &dyn ProgressListener,
    ) -> Result<Self> {
        let Experiment { inputs, config, .. } = experiment;
        if experiment.resume && experiment.out.is_none() {
            return Err(RequestError::ResumeWithoutDirectory.into());
        }
        let limits = machine::resolve_limits(&config.limits);
        let check_memory = |grid: &Grid| {
            // A selection error is reported below, once every map is loaded.
            let requirements = Requirements::from_grid(grid, config.solvers.get_movement());
            let selection = candidates.select_solvers(&requirements).unwrap_or_default();
            estimate_run_memory(
                &selection.solvers,
                &[MapSize::from_grid(grid)],
                limits.max_preprocessing_bytes,
            )
            .get_thread_count()
            .map(drop)
        };
        let track_progress = |map_name: &str| listener.on_build_start("queries", map_name);
        let workload = pathlab_workload::load_workload_with_hooks(
            inputs,
            config,
            &track_progress,
            &check_memory,
        )?;
        Self::from_workload(experiment, candidates, workload, limits)
    }

    /// Plans a run on a `workload` that is already loaded, with no memory check.
    pub fn from_workload(
        experiment: &'a Experiment,
        candidates: &Candidates,
        workload: Workload,
        limits: ResourceLimits,
    ) -> Result<Self> {
        let movement = experiment.config.solvers.get_movement();
        if experiment.config.count_necessary && movement == Movement::AnyAngle {
            let (option, other) = ("count-necessary", "moves any-angle");
            return Err(RequestError::ConflictingOptions { option, other }.into());
        }
        let selection =
            candidates.select_solvers(&Requirements::from_workload(&workload, movement))?;
        Ok(Self { experiment, workload, selection, limits })
    }

    /// The experiment as a run directory stores it: with absolute paths, explicit defaults and
    /// the list of selected solvers.
    pub fn build_stored_experiment(&self) -> Experiment {
        let mut experiment = self.experiment.with_absolute_paths();
        experiment.resolve_defaults();
        // Naming one external solver would deselect the others, so none is added to the list.
        let specs = &mut experiment.config.solvers.algo;
        let is_listed = |solver: &&SelectedSolver| {
            !solver.is_external()
                || specs.iter().any(|spec| spec.name.eq_ignore_ascii_case(&solver.spec.name))
        };
        let listed_solvers = self.selection.solvers.iter().filter(is_listed);
        *specs = listed_solvers.map(|solver| solver.spec.clone()).collect();
        experiment
    }

    /// Builds the manifest, and checks the report options against it, so that a misspelt name
    /// fails before the run instead of after it.
    pub fn build_manifest(&self, query_plan: &Plan, is_timed: bool) -> Result<Manifest> {
        let experiment = self.build_stored_experiment();
        let manifest = manifest::build_manifest(experiment, query_plan, &self.selection, is_timed);
        pathlab_report::check_names(
            &Results::from_manifest(&manifest),
            &self.experiment.presentation,
        )
        .map_err(|cause| Error::PlannedReport(Box::new(Error::Report(cause.into()))))?;
        Ok(manifest)
    }

    /// Runs the queries in the current rayon pool, writes their rows, and returns the run
    /// directory. Nothing is written if `check_manifest` fails.
    pub fn execute_queries(
        &self,
        is_timed: bool,
        listener: &dyn ProgressListener,
        check_manifest: impl FnOnce(&Manifest) -> Result<(), RequestError> + Send,
    ) -> Result<PathBuf> {
        let Experiment { out, resume, shard, config, .. } = self.experiment;
        let query_plan = Plan::new(&self.workload, config.get_repeat_count(), *shard);
        let settings = RunSettings {
            agent: get_agent_model(&config.solvers),
            limits: self.limits,
            is_timed,
            no_skip: config.no_skip,
            counts_necessary_expansions: config.count_necessary,
        };
        let thread_count = self.count_threads_within_memory()?;
        if thread_count < rayon::current_num_threads() {
            listener.on_thread_count_reduced(thread_count);
        }
        run_with_thread_limit(thread_count, || {
            let manifest = self.build_manifest(&query_plan, is_timed)?;
            check_manifest(&manifest)?;
            let directory =
                files::resolve_output_directory(out.as_deref(), manifest.get_command_name())?;
            let mut writer = if *resume {
                RunWriter::resume_run(&directory, manifest, query_plan.iter_row_ids())?
            } else {
                RunWriter::create_run(&directory, manifest)?
            };
            let solvers = list_solver_handles(&self.selection.solvers, settings.agent.size);
            pathlab_harness::run_plan(&query_plan, &solvers, &settings, &mut writer, listener)?;
            writer.finish_run()?;
            listener.on_run_end();
            Ok(directory)
        })
    }

    fn count_threads_within_memory(&self) -> Result<usize> {
        let maps = &self.workload.maps;
        // Each repeat preprocesses its maps again, so two copies of one map can be in memory.
        let copy_count = self.experiment.config.get_repeat_count().min(2) as usize;
        let map_sizes = maps.iter().map(MapSize::from_map).collect::<Vec<_>>().repeat(copy_count);
        let estimate = estimate_run_memory(
            &self.selection.solvers,
            &map_sizes,
            self.limits.max_preprocessing_bytes,
        );
        estimate.get_thread_count().map_err(|cause| {
            let largest_map = maps.iter().max_by_key(|map| map.width * map.height);
            Error::RunMemory {
                map: largest_map.map_or_default(|map| map.source.to_string()),
                cause,
            }
        })
    }
}
