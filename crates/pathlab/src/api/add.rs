//! Adding solvers to a completed run.

use std::num::NonZero;
use std::path::Path;

use itertools::Itertools;
use pathlab_experiment::{
    BoundedInteger, Experiment, Presentation, SolverOptions, SolverSpec, make_absolute,
};
use pathlab_harness::ProgressListener;
use pathlab_records::{Manifest, RunWriter, file_names};

use crate::api::experiment_file::read_experiment;
use crate::api::run_output::{RunOutput, write_run_report};
use crate::error::{Error, OutputError, RequestError, Result};
use crate::machine::run_in_thread_pool;
use crate::registry::Registry;
use crate::run_plan::RunPlan;
use crate::solver_selection::{Candidates, expand_solver_directories};

/// The subdirectory of the output directory in which the added solvers run.
const STAGING_DIRECTORY: &str = "added";

/// Runs `added_solvers` on the queries of the run in `run_directory`, and writes the old and new
/// rows to `output_directory`, as `pathlab add` does. Repeating an interrupted call resumes it.
pub fn add(
    run_directory: &Path,
    added_solvers: &SolverOptions,
    output_directory: &Path,
    registry: &Registry,
    listener: &dyn ProgressListener,
) -> Result<RunOutput> {
    let base_manifest = read_complete_manifest(run_directory)?;
    let mut experiment = read_experiment(&run_directory.join(file_names::EXPERIMENT))
        .map_err(|cause| Error::StoredExperiment(Box::new(cause)))?;
    let added_solvers = expand_solver_directories(added_solvers, registry)?;
    let solver_options = merge_solver_options(&experiment.config.solvers, &added_solvers)?;
    let candidates = resolve_added_solvers(&solver_options, &base_manifest, registry)?;

    let staging_directory = output_directory.join(STAGING_DIRECTORY);
    let is_resuming = staging_directory.join(file_names::MANIFEST).exists();
    if !is_resuming {
        RunWriter::check_no_overwrite(output_directory, "")?;
        if staging_directory.exists() {
            return Err(OutputError::DirectoryExists(staging_directory).into());
        }
    }

    let mut staged_experiment = Experiment {
        out: Some(staging_directory.clone()),
        resume: true,
        presentation: Presentation::default(),
        ..experiment.clone()
    };
    staged_experiment.config.solvers = solver_options.clone();
    // Query times depend on the thread count, so use that of the base run if this machine can.
    let core_count = std::thread::available_parallelism().map_or(1, NonZero::get);
    staged_experiment.threads.threads =
        Some(BoundedInteger(base_manifest.thread_count.clamp(1, core_count) as u64));
    let check_same_inputs = |manifest: &Manifest| {
        base_manifest.diff_inputs(manifest).map_or(Ok(()), |changes| {
            Err(RequestError::InputsChanged { directory: run_directory.to_owned(), changes })
        })
    };
    run_in_thread_pool(&staged_experiment.threads, || {
        let plan = RunPlan::new(&staged_experiment, &candidates, listener)?;
        plan.execute_queries(base_manifest.is_timed, listener, check_same_inputs)
    })?;

    let base_specs = base_manifest.solvers.iter().map(|solver| solver.spec.clone());
    let added_specs = candidates.solvers.iter().map(|solver| solver.spec.clone());
    experiment.config.solvers =
        SolverOptions { algo: base_specs.chain(added_specs).collect(), ..solver_options };
    pathlab_records::join_runs(
        run_directory,
        &staging_directory,
        output_directory,
        experiment.with_absolute_paths(),
    )?;
    std::fs::remove_dir_all(&staging_directory)
        .map_err(|cause| OutputError::Io { path: staging_directory, cause })?;
    let includes_page = base_manifest.is_timed && !experiment.no_report;
    write_run_report(output_directory, &experiment.presentation, includes_page)
}

fn read_complete_manifest(run_directory: &Path) -> Result<Manifest> {
    let manifest = Manifest::from_directory(run_directory)?;
    if !manifest.is_complete {
        return Err(RequestError::IncompleteRun(run_directory.to_owned()).into());
    }
    if manifest.shard.is_some() {
        return Err(RequestError::UnmergedShard(run_directory.to_owned()).into());
    }
    Ok(manifest)
}

/// The options that declare the external solvers of both `base` and `added`, and whose `algo`
/// lists only the added solvers.
fn merge_solver_options(base: &SolverOptions, added: &SolverOptions) -> Result<SolverOptions> {
    let sets_agent = added.moves.is_some() || added.agent_size.is_some();
    if sets_agent || added.terrain.is_some() || added.cost_rule.is_some() {
        return Err(RequestError::ProblemOverridden.into());
    }
    let mut merged = SolverOptions { algo: added.algo.clone(), ..base.clone() };
    let unlisted_entries =
        added.solver.iter().chain(&added.gppc).filter(|entry| !is_listed(&entry.name, added));
    merged.algo.extend(unlisted_entries.map(|entry| SolverSpec::from_name(&entry.name)));
    if merged.algo.is_empty() {
        return Err(RequestError::NothingToAdd.into());
    }

    // A run has one working directory for all its solvers. An added solver that needs another
    // directory changes to it in its own command.
    let mut added_commands = added.solver.clone();
    if !added_commands.is_empty() {
        let added_directory = make_absolute(added.get_solver_directory());
        let shared_directory = merged.solver_dir.get_or_insert_with(|| added_directory.clone());
        if make_absolute(shared_directory) != added_directory {
            let directory_text = added_directory.to_string_lossy();
            let quoted_directory = shlex::try_quote(&directory_text)?;
            for command in &mut added_commands {
                command.value = format!("cd {quoted_directory} && {}", command.value);
            }
        }
    }
    merged.solver.extend(added_commands);
    merged.gppc.extend(added.gppc.iter().cloned());
    merged.bound.extend(added.bound.iter().cloned());

    let distinct_bounds = merged.bound.iter().unique_by(ToString::to_string);
    if let Some(bound) = distinct_bounds.duplicates_by(|bound| &bound.name).next() {
        return Err(RequestError::ConflictingBound { name: bound.name.clone() }.into());
    }
    Ok(merged)
}

/// The solvers that `options.algo` lists. It is an error if the base run has one of them.
fn resolve_added_solvers(
    options: &SolverOptions,
    base_manifest: &Manifest,
    registry: &Registry,
) -> Result<Candidates> {
    let mut candidates = Candidates::from_options(options, registry)?;
    // If `algo` lists no external solver, the candidates include all those of the base run.
    candidates.solvers.retain(|solver| is_listed(&solver.spec.name, options));
    for solver in &candidates.solvers {
        let name = solver.get_name();
        if base_manifest.solvers.iter().any(|existing| existing.name.eq_ignore_ascii_case(name)) {
            return Err(RequestError::SolverAlreadyInRun { name: name.to_owned() }.into());
        }
    }
    Ok(candidates)
}

fn is_listed(solver_name: &str, options: &SolverOptions) -> bool {
    options.algo.iter().any(|spec| spec.name.eq_ignore_ascii_case(solver_name))
}
