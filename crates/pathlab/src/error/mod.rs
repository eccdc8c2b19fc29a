//! The errors of the API. Each message is complete: it includes the message of its cause.

mod explorer;
mod output;
mod request;
mod solver;

use std::path::PathBuf;

use pathlab_analysis::AnalysisError;
use pathlab_core::{BuildError, GridError};
use pathlab_experiment::ExperimentError;
use pathlab_formats::InputError;
use pathlab_formats::memory::InsufficientMemory;
use pathlab_harness::RunError;
use pathlab_records::{MergeError, RunDirectoryError};
use pathlab_report::{RenderError, ReportError};

pub use explorer::ExplorerError;
pub use output::OutputError;
pub use request::RequestError;
pub use solver::{RegistryError, SelectionError};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The reason why a command could not complete. A wrong answer is a result, not an error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message names its fields")]
pub enum Error {
    /// The request is incomplete or inconsistent.
    #[error(transparent)]
    Request(#[from] RequestError),
    /// The solvers could not be selected.
    #[error(transparent)]
    Selection(#[from] SelectionError),
    /// The explorer could not perform an operation.
    #[error(transparent)]
    Explorer(#[from] ExplorerError),
    /// An output file or directory could not be written.
    #[error(transparent)]
    Output(#[from] OutputError),
    /// A map, scenario or data set is invalid.
    #[error(transparent)]
    Input(#[from] InputError),
    /// A generated map is invalid.
    #[error(transparent)]
    Grid(#[from] GridError),
    /// An index could not be built.
    #[error(transparent)]
    Build(#[from] BuildError),
    /// A run directory could not be read or written.
    #[error(transparent)]
    RunDirectory(#[from] RunDirectoryError),
    /// A run stopped before its last query.
    #[error(transparent)]
    Run(#[from] RunError),
    /// The directories are not the shards of one run.
    #[error(transparent)]
    Merge(#[from] MergeError),
    /// A search would need more memory than is available.
    #[error(transparent)]
    Memory(#[from] InsufficientMemory),
    /// The worker threads could not be started.
    #[error(transparent)]
    ThreadPool(#[from] rayon::ThreadPoolBuildError),
    /// A path or an option cannot be written as a shell word.
    #[error(transparent)]
    ShellQuote(#[from] shlex::QuoteError),
    /// An experiment file is invalid.
    #[error(transparent)]
    Experiment(#[from] ExperimentError),
    /// A report, chart or table could not be built from the results.
    #[error(transparent)]
    Report(#[from] ReportError),
    /// A stored run could not be analysed.
    #[error(transparent)]
    Analysis(#[from] AnalysisError),
    /// A run would need more memory than is available. `map` is its largest map.
    #[error("{map}: {cause}")]
    RunMemory { map: String, cause: InsufficientMemory },
    /// A JSON request is malformed.
    #[error("invalid JSON request: {0}")]
    Json(serde_json::Error),
    /// An option of a JSON request is unknown, or its value is invalid.
    #[error("invalid option --{name}: {cause}")]
    InvalidOption { name: String, cause: Box<Self> },
    /// The report options name a solver, data set or map that the planned run does not have.
    #[error("the report could not be generated: {0}")]
    PlannedReport(Box<Self>),
    /// `add` could not read the experiment file of the existing run.
    #[error("the run's inputs are read from its experiment file: {0}")]
    StoredExperiment(Box<Self>),
    /// `explain` was given no endpoints, and could not read them from the map.
    #[error("without --from and --to, or --query, the map must have one S and one G: {0}")]
    EndpointMarkers(Box<Self>),
    /// An image could not be rendered.
    #[error("{path}: {cause}")]
    Render { path: PathBuf, cause: RenderError },
    /// A Slurm script could not be rendered.
    #[error(transparent)]
    Template(#[from] minijinja::Error),
}
