//! Writing the job scripts.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use minijinja::{Environment, context};
use pathlab_experiment::{Experiment, Shard};
use pathlab_formats::Workload;
use pathlab_harness::Plan;
use pathlab_records::{RunWriter, file_names};
use pathlab_workload::catalogue;

use crate::api::experiment_file::read_experiment;
use crate::error::{OutputError, RequestError, Result};
use crate::files::{resolve_output_directory, write_file};
use crate::registry::Registry;
use crate::run_plan::RunPlan;
use crate::solver_selection::{Candidates, expand_solver_directories};
use crate::{invocation, machine};

/// The subdirectory of the run directory that contains the scripts and logs.
const SCRIPT_DIRECTORY: &str = "slurm";
const SHARD_SCRIPT: &str = "shard.sbatch";
const SUBMIT_SCRIPT: &str = "submit.sh";
const TEMPLATES: [(&str, &str); 3] = [
    (SHARD_SCRIPT, include_str!("shard.sbatch")),
    ("merge.sbatch", include_str!("merge.sbatch")),
    (SUBMIT_SCRIPT, include_str!("submit.sh")),
];

#[derive(Args)]
pub struct SlurmRequest {
    /// The experiment file
    #[arg(value_name = "EXPERIMENT")]
    experiment: PathBuf,
    /// Number of tasks in the job array
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(Shard::MAX_COUNT)))]
    shards: u32,
    /// Output directory for the scripts, the shards and the merged run; every node must have access to it [default: the experiment's, or a new one under reports/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The Slurm partition
    #[arg(long, value_name = "NAME")]
    partition: Option<String>,
    /// Time limit of each task, in sbatch syntax; a task that reaches it is requeued and resumes
    #[arg(long, value_name = "TIME")]
    time: Option<String>,
    /// Memory of each task, in sbatch syntax
    #[arg(long, value_name = "SIZE", alias = "memory")]
    mem: Option<String>,
    /// Other options for sbatch, such as --account=lab --exclusive
    #[arg(value_name = "SBATCH_OPTION", last = true)]
    extra_options: Vec<String>,
}

pub struct SlurmOutput {
    /// The directory of the merged run.
    pub output_directory: PathBuf,
    pub script_directory: PathBuf,
    /// The absolute path of the script that submits the jobs.
    pub submit_script: PathBuf,
    /// The inputs that the jobs will load.
    pub workload: Workload,
}

/// Validates the experiment, and writes the scripts that run it. It submits nothing.
pub fn write_slurm_scripts(request: &SlurmRequest, registry: &Registry) -> Result<SlurmOutput> {
    let mut experiment = read_experiment(&request.experiment)?;
    experiment.config.solvers = expand_solver_directories(&experiment.config.solvers, registry)?;
    if experiment.shard.is_some() {
        return Err(RequestError::ShardedExperiment(request.experiment.clone()).into());
    }
    let plan = validate_experiment(&experiment, registry)?;

    let requested_directory = request.out.as_deref().or(experiment.out.as_deref());
    let output_directory = resolve_output_directory(requested_directory, "run")?;
    let script_directory = output_directory.join(SCRIPT_DIRECTORY);
    let has_scripts = script_directory.join(SHARD_SCRIPT).exists();
    if !has_scripts {
        RunWriter::check_no_overwrite(&output_directory, "")?;
    }

    let experiment_text = plan.build_stored_experiment().format_toml(&script_directory, "run");
    let mut job_files = vec![(file_names::EXPERIMENT, experiment_text)];
    job_files.extend(render_scripts(request, &experiment, &output_directory)?);

    // Queued tasks may depend on the existing files, so only the sbatch options in the submit
    // script can change. Every file is checked before any is written.
    let mut pending_files = Vec::new();
    for (name, text) in job_files {
        let path = script_directory.join(name);
        if (has_scripts && name == SUBMIT_SCRIPT) || !path.exists() {
            pending_files.push((path, text));
        } else if fs::read(&path).is_ok_and(|existing| existing != text.as_bytes()) {
            return Err(OutputError::ModifiedScript(path).into());
        }
    }
    for (path, text) in pending_files {
        write_file(&path, text.as_bytes(), true)?;
    }
    let submit_script = make_absolute(&script_directory.join(SUBMIT_SCRIPT))?;
    Ok(SlurmOutput { output_directory, script_directory, submit_script, workload: plan.workload })
}

/// Plans the run, so that an error appears now instead of in every queued task. Memory is not
/// checked, since the tasks run on other machines.
fn validate_experiment<'a>(experiment: &'a Experiment, registry: &Registry) -> Result<RunPlan<'a>> {
    let config = &experiment.config;
    let candidates = Candidates::from_options(&config.solvers, registry)?;
    let workload = pathlab_workload::load_workload(&experiment.inputs, config)?;
    let limits = machine::resolve_limits(&config.limits);
    let plan = RunPlan::from_workload(experiment, &candidates, workload, limits)?;
    if let Some(solver) = plan.selection.excluded.first() {
        return Err(RequestError::ExcludedSolver { reason: solver.reason.clone() }.into());
    }
    plan.build_manifest(&Plan::new(&plan.workload, 1, None), true)?;
    Ok(plan)
}

/// The file name and content of each script.
fn render_scripts(
    request: &SlurmRequest,
    experiment: &Experiment,
    output_directory: &Path,
) -> Result<Vec<(&'static str, String)>> {
    let sbatch_options = list_sbatch_options(request, experiment);
    let executable = invocation::get_executable_path()
        .map_err(|cause| OutputError::Io { path: invocation::get_program().into(), cause })?;
    let executable = convert_to_string(executable)?;
    let output_directory = convert_to_string(make_absolute(output_directory)?)?;
    if output_directory.contains('\\') {
        return Err(OutputError::BackslashInLogPath(output_directory.into()).into());
    }
    // Slurm expands `%` anywhere in the path of a log.
    let log_pattern = format!("{}/{SCRIPT_DIRECTORY}/logs", output_directory.replace('%', "%%"));
    // The default data directory depends on the working directory, which the tasks do not share.
    let data_directory =
        catalogue::get_data_directory().ok().and_then(|directory| directory.canonicalize().ok());
    let variables = context! {
        pathlab => shlex::try_quote(&executable)?,
        out => shlex::try_quote(&output_directory)?,
        log_pattern => shlex::try_quote(&log_pattern)?,
        shards => request.shards,
        options => shlex::try_join(sbatch_options.iter().map(String::as_str))?,
        merge_options => shlex::try_join(remove_array_option(&sbatch_options))?,
        data => data_directory.as_deref().and_then(Path::to_str).map(shlex::try_quote).transpose()?,
        no_report => experiment.no_report,
    };
    let render_script =
        |(name, template)| Ok((name, Environment::new().render_str(template, &variables)? + "\n"));
    TEMPLATES.into_iter().map(render_script).collect()
}

fn list_sbatch_options(request: &SlurmRequest, experiment: &Experiment) -> Vec<String> {
    let named_values = [
        ("cpus-per-task", &experiment.threads.threads.map(|count| count.to_string())),
        ("partition", &request.partition),
        ("time", &request.time),
        ("mem", &request.mem),
    ];
    let named_options = named_values
        .into_iter()
        .filter_map(|(name, value)| Some(format!("--{name}={}", value.as_ref()?)));
    named_options.chain(request.extra_options.iter().cloned()).collect()
}

/// Removes `--array` and its value, which must not apply to the merge job.
fn remove_array_option(options: &[String]) -> Vec<&str> {
    // sbatch accepts any unambiguous prefix of a long option.
    let is_array_flag = |flag: &str| flag == "-a" || flag.len() > 3 && "--array".starts_with(flag);
    let mut options = options.iter().map(String::as_str);
    let mut remaining_options = Vec::new();
    while let Some(option) = options.next() {
        if is_array_flag(option) {
            options.next();
        } else if !option.starts_with("-a") && !option.split('=').next().is_some_and(is_array_flag)
        {
            remaining_options.push(option);
        }
    }
    remaining_options
}

fn make_absolute(path: &Path) -> Result<PathBuf, OutputError> {
    std::path::absolute(path).map_err(|cause| OutputError::Io { path: path.to_owned(), cause })
}

fn convert_to_string(path: PathBuf) -> Result<String, OutputError> {
    path.into_os_string().into_string().map_err(|path| OutputError::NonUnicodePath(path.into()))
}
