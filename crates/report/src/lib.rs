//! Renders the results of a run as statistics, tables, charts and an HTML page.
//!
//! This crate runs no searches, so a report can be rebuilt from any stored run directory.

mod chart;
mod contents;
mod error;
mod export;
mod labels;
mod ladder;
mod length_buckets;
mod messages;
mod name_resolution;
mod page;
mod publish;
mod render;
mod report;
mod report_files;
pub mod search_plot;
mod table;
mod view;

pub use error::{RenderError, ReportError, TableError, ViewError};
pub use messages::captions::format_bound;
pub use messages::failures::FailureGroup;
pub use messages::regression::{RunComparison, compare_runs};
pub use messages::status::{RunStatus, RunVerdict};
pub use messages::verdicts::SolverVerdict;
pub use publish::SkippedOutputs;
pub use render::RenderedFigure;
pub use report::{Report, check_names};
pub use report_files::contains_report;
pub use table::Table;
