//! Loads the rows of run directories, and computes statistics over them.
//!
//! - [`results`] reads one or more runs into [`Results`], which every other module takes as input.
//! - [`metric`] evaluates a metric for a solver and a query; [`summary`] aggregates the metrics.
//! - [`paired_comparison`], [`ranking`] and [`wilcoxon`] decide whether one solver is faster.
//! - [`updates`] finds the number of queries per update at which a solver pays off.
//! - [`status`], [`path_quality`] and [`regression`] evaluate correctness and changes between runs.
//! - [`units`] and [`redaction`] format single values for display.
//!
//! Solvers, queries, maps and data sets are identified by their indexes in [`Results`]. Sentences,
//! tables and charts are built from these values by `pathlab-report`.

mod error;
mod intervals;
pub mod metric;
pub mod paired_comparison;
pub mod path_quality;
pub mod ranking;
pub mod redaction;
pub mod regression;
pub mod results;
pub mod statistics;
pub mod status;
pub mod summary;
pub mod units;
pub mod updates;
pub mod wilcoxon;

pub use error::AnalysisError;
pub use results::Results;
pub use summary::Summary;
pub use units::{format_count, format_shell_command, sanitize_text};
