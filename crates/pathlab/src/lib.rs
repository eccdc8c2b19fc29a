//! A workbench that validates, benchmarks and visualises grid pathfinding algorithms.
//!
//! To find a path, create a [`Pathfinder`] for a grid:
//!
//! ```
//! use pathlab::{Grid, Moves, Pathfinder, algorithms::Jps};
//! let grid = Grid::from_rows(&["..#.", "....", "...."])?;
//! let mut finder = Pathfinder::new(Jps, &grid, Moves::Octile)?;
//! assert_eq!(finder.find((0, 0), (3, 0)).unwrap().cells().count(), 5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! To compare your own algorithm with the built-in ones, implement [`Algorithm`], add it to a
//! [`Registry`], and pass the registry to [`main`]. Your program then has every `pathlab` command.
//!
//! The commands are also functions, which take a typed request, print nothing, and return a
//! serializable result or an [`Error`]:
//!
//! | Function | Request | Result | Progress |
//! |---|---|---|---|
//! | [`run`], [`check`] | [`experiment::Experiment`] | [`RunOutput`] | [`ProgressListener`] |
//! | [`add`] | [`experiment::SolverOptions`] | [`RunOutput`] | [`ProgressListener`] |
//! | [`merge`] | [`MergeRequest`] | [`RunOutput`] | |
//! | [`report`] | [`ReportRequest`] | [`RunOutput`] | |
//! | [`explain`] | [`ExplainRequest`] | [`ExplainOutput`] | [`ExplainListener`] |
//! | [`fuzz`] | [`FuzzRequest`] | [`FuzzOutput`] | [`FuzzListener`] |
//! | [`ladder`] | [`LadderRequest`] | [`LadderOutput`] | [`ProgressListener`] |
//! | [`build_index`] | [`IndexRequest`] | [`IndexOutput`] | [`ProgressListener`] |
//! | [`plot`] | [`PlotRequest`] | [`PlotOutput`] | |
//! | [`table`] | [`TableRequest`] | [`TableOutput`] | |
//!
//! `()` implements every listener, and ignores all events. An [`Explorer`] has the operations of
//! `pathlab explore`.

mod api;
mod cli;
mod error;
mod files;
mod invocation;
mod machine;
mod manifest;
mod memory_estimate;
mod registry;
mod run_plan;
mod server;
mod solver_selection;
mod view;

/// The requests and results of an [`Explorer`].
pub mod explorer {
    pub use crate::api::explore::{
        EditRequest, ExportedFile, GenerateRequest, OpenRequest, PanelSettings, ParameterForm,
        SearchRequest, SearchResponse, SolverForm,
    };
    pub use crate::view::{DocumentState, Endpoints, PanelResult, TraceSummary, WrongStep};
}

pub use api::add::add;
pub use api::experiment_file::{create_output_directory, resolve_experiment};
pub use api::explain::{
    ExplainListener, ExplainOutput, ExplainRequest, LoadedQuery, SearchSummary, explain,
};
pub use api::explore::{ExploreRequest, Explorer};
pub use api::fuzz::{
    FuzzFailure, FuzzListener, FuzzOutcome, FuzzOutput, FuzzProblem, FuzzRequest, FuzzResult, fuzz,
};
pub use api::index::{IndexOutput, IndexRequest, build_index};
pub use api::json_options::parse_json_options;
pub use api::ladder::{LadderOutput, LadderRequest, StudyResult, ladder};
pub use api::load_map::{CostOptions, MapRequest, load_map};
pub use api::merge::{MergeRequest, merge};
pub use api::render::{
    PlotOutput, PlotRequest, StoredRuns, TableOutput, TableRequest, plot, table,
};
pub use api::report::{ReportRequest, report};
pub use api::run::{check, run};
pub use api::run_output::{RunOutput, StatusSummary};
pub use cli::{main, main_with_arguments, main_with_json_request};
pub use error::{Error, ExplorerError, OutputError, RegistryError, RequestError, SelectionError};
pub use pathlab_built_ins::algorithms;
pub use pathlab_core::*;
pub use pathlab_dijkstra::{
    BlockedSourceError, Building, DistanceField, FieldHandle, FieldView, Navigator, NavigatorError,
};
pub use pathlab_experiment as experiment;
pub use pathlab_formats as formats;
pub use pathlab_formats::MapTransform;
pub use pathlab_generators as generators;
pub use pathlab_harness as harness;
pub use pathlab_harness::{CountingAllocator, ProgressListener};
pub use pathlab_verify as verify;
pub use pathlab_workload as workload;
pub use registry::Registry;
