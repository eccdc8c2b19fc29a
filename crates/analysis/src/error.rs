//! The error type of this crate.

use std::io;
use std::path::PathBuf;

use itertools::Itertools;
use pathlab_experiment::{Metric, suggest_spelling};
use pathlab_records::{RunDirectoryError, file_names};

/// Runs could not be loaded, combined or compared.
#[derive(Debug, thiserror::Error)]
pub enum AnalysisError {
    /// A file of a run is unreadable or malformed.
    #[error(transparent)]
    RunDirectory(#[from] RunDirectoryError),
    /// The directory has no `results.csv`.
    #[error("{}: not a run directory, since it contains no {}", .0.display(), file_names::RESULTS)]
    NotARunDirectory(PathBuf),
    /// A temporary file for the times of repeats could not be written or read.
    #[error(
        "{}: cannot sort the times of repeats in this temporary directory (set TMPDIR): {}",
        std::env::temp_dir().display(),
        .0
    )]
    TemporaryFile(io::Error),
    /// A metric is neither built in nor a custom counter of any solver.
    #[error("unknown metric '{name}'.{} The metrics are {}", suggest_metric(name, available_names), available_names.join(", "))]
    UnknownMetric {
        /// The requested metric.
        name: String,
        /// The built-in metrics and the custom counters.
        available_names: Vec<String>,
    },
    /// This metric needs the necessary expansions, and no query has them.
    #[error(
        "the run has no necessary expansions, which the metric '{0}' needs; run it with --count-necessary"
    )]
    MissingNecessaryCounts(Metric),
    /// Two runs have different maps of the same name.
    #[error(
        "{}: map {map_name} differs from the map of that name in {}, so the runs cannot be combined",
        directory.display(),
        other_directories.iter().map(|path| path.display()).join(" or ")
    )]
    MapMismatch {
        /// The run that was being added.
        directory: PathBuf,
        /// The name that both maps have.
        map_name: String,
        /// The runs that were added before.
        other_directories: Vec<PathBuf>,
    },
    /// Two runs have different endpoints or maps for the same query number.
    #[error(
        "{}: query {query_number} of {scenario_name} differs from the query of that number in {}",
        directory.display(),
        other_directory.display()
    )]
    QueryMismatch {
        /// The run that was being added.
        directory: PathBuf,
        /// The scenario that contains the query.
        scenario_name: String,
        /// The query's number in that scenario.
        query_number: u32,
        /// The run that it conflicts with.
        other_directory: PathBuf,
    },
    /// Two runs have different optimal costs for the same query.
    #[error(
        "{}: query {query_number} of {scenario_name} has a different optimal cost in {}, so their maps differ or one run is wrong",
        directory.display(),
        other_directory.display()
    )]
    OptimumMismatch {
        /// The run that was being added.
        directory: PathBuf,
        /// The scenario that contains the query.
        scenario_name: String,
        /// The query's number in that scenario.
        query_number: u32,
        /// The run that it conflicts with.
        other_directory: PathBuf,
    },
    /// The runs of a regression check differ in movement model, agent size or costs.
    #[error(
        "{} was run under {new_rules}, but {} under {old_rules}",
        new_directory.display(),
        old_directory.display()
    )]
    RulesMismatch {
        /// The old run.
        old_directory: PathBuf,
        /// The movement model and cost rule of the old run.
        old_rules: String,
        /// The new run.
        new_directory: PathBuf,
        /// The movement model and cost rule of the new run.
        new_rules: String,
    },
    /// A slowdown limit was given, but one of the runs is not timed.
    #[error("{}: --max-slowdown needs times in both runs; create them with 'run', not 'check'", .0.display())]
    MissingTimes(PathBuf),
}

fn suggest_metric(name: &str, available_names: &[String]) -> String {
    suggest_spelling(name, &available_names.iter().map(String::as_str).collect_vec())
}
