//! Running an [`Experiment`].

use pathlab_experiment::{Experiment, Percent, Presentation};
use pathlab_harness::ProgressListener;
use pathlab_workload::starter::is_starter_set;

use crate::api::run_output::{RunOutput, write_run_report};
use crate::error::Result;
use crate::machine::run_in_thread_pool;
use crate::registry::Registry;
use crate::run_plan::RunPlan;
use crate::solver_selection::{Candidates, expand_solver_directories};

/// The default `--unreachable` of `check` on the starter set, whose own queries all have a path.
const STARTER_UNREACHABLE_PERCENT: Percent<100> = Percent(5.0);

/// Times and validates every query, and writes the run directory, as `pathlab run` does.
///
/// ```
/// use pathlab::{Registry, experiment::Experiment};
/// let directory = tempfile::tempdir()?;
/// let mut experiment =
///     Experiment { out: Some(directory.path().into()), no_report: true, ..Default::default() };
/// experiment.config.solvers.algo = vec!["jps".into(), "astar:weight=1.5".into()];
/// experiment.config.sample = Some("5".parse()?);
/// let output = pathlab::run(&experiment, &Registry::built_in(), &())?;
/// assert!(!output.status.has_failed);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn run(
    experiment: &Experiment,
    registry: &Registry,
    listener: &dyn ProgressListener,
) -> Result<RunOutput> {
    run_experiment(experiment.clone(), registry, listener, true)
}

/// Like [`run`], but with no timing, repeats or charts, as `pathlab check` does.
pub fn check(
    experiment: &Experiment,
    registry: &Registry,
    listener: &dyn ProgressListener,
) -> Result<RunOutput> {
    let mut experiment = experiment.clone();
    experiment.config.repeat = None;
    experiment.presentation = Presentation::default();
    if is_starter_set(&experiment.inputs) {
        experiment.config.query_generation.unreachable.get_or_insert(STARTER_UNREACHABLE_PERCENT);
    }
    run_experiment(experiment, registry, listener, false)
}

fn run_experiment(
    mut experiment: Experiment,
    registry: &Registry,
    listener: &dyn ProgressListener,
    is_timed: bool,
) -> Result<RunOutput> {
    experiment.config.solvers = expand_solver_directories(&experiment.config.solvers, registry)?;
    let candidates = Candidates::from_options(&experiment.config.solvers, registry)?;
    run_in_thread_pool(&experiment.threads, || {
        let directory = RunPlan::new(&experiment, &candidates, listener)?.execute_queries(
            is_timed,
            listener,
            |_| Ok(()),
        )?;
        write_run_report(&directory, &experiment.presentation, is_timed && !experiment.no_report)
    })
}
