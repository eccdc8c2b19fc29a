//! The error types of this crate.

use itertools::Itertools;
use pathlab_analysis::AnalysisError;
use pathlab_experiment::{ChartKind, SweepError, TableKind, suggest_spelling};
use pathlab_records::RunDirectoryError;
use plotters::drawing::DrawingAreaErrorKind;
use resvg::usvg;
use thiserror::Error;

/// The maximum number of known names that an error message lists.
const MAX_LISTED_NAMES: usize = 30;

/// A report, figure or table cannot be built or written.
#[derive(Debug, Error)]
pub enum ReportError {
    /// A selection or style option does not match the results.
    #[error(transparent)]
    View(#[from] ViewError),
    /// The requested metric cannot be computed from the results.
    #[error(transparent)]
    Analysis(#[from] AnalysisError),
    /// The requested table cannot be built.
    #[error(transparent)]
    Table(#[from] TableError),
    /// The figure has no `kind`.
    #[error("the figure has no kind; set the key 'kind', for example to \"speedup\"")]
    MissingChartKind,
    /// The figure sets `x`, but this kind of chart has a fixed x axis.
    #[error("the x axis of the {0} chart cannot be chosen; remove --x")]
    FixedXAxis(ChartKind),
    /// The figure sets `metric`, but this kind of chart has fixed metrics.
    #[error("the {0} chart takes no metric; remove --metric")]
    FixedMetric(ChartKind),
    /// The figure sets `statistic`, but this kind of chart has no binned curves.
    #[error("--statistic applies to by-length and speedup-by-length, not to the {0} chart")]
    FixedStatistic(ChartKind),
    /// A cumulative chart was requested for the metric with this label, which is per map.
    #[error("{0} is measured per map, and a cumulative chart needs a metric per query")]
    PerMapMetric(String),
    /// The figure sets the scale of a categorical axis.
    #[error("a categorical axis has no scale; remove its --x-scale or --y-scale")]
    CategoricalAxisScale,
    /// A scatter plot was requested for this number of solvers, which is not 2.
    #[error("a scatter plot compares 2 solvers, but the selection has {0}; name 2 with --algo")]
    ScatterSolverCount(usize),
    /// A parameter chart was requested, but the selected solvers contain no sweep.
    #[error(
        "the parameter chart needs solvers that differ only in one numeric parameter, as in astar:weight=1/1.5"
    )]
    NoSweep,
    /// The results have no values for the chart's axes.
    #[error(
        "there is nothing to draw: the run has no {} for the selected solvers and maps",
        .axis_labels.join(" and ")
    )]
    NoData {
        /// The labels of the chart's numeric axes.
        axis_labels: Vec<String>,
    },
    /// The chart exceeds the limit on panels.
    #[error(
        "the chart would have {panel_count} panels, and the limit is {max_panel_count}; select fewer with --dataset or --map"
    )]
    TooManyPanels {
        /// The number of non-empty panels.
        panel_count: usize,
        /// The limit.
        max_panel_count: usize,
    },
    /// A graphics library failed.
    #[error(transparent)]
    Render(#[from] RenderError),
    /// An output file cannot be written.
    #[error(transparent)]
    RunDirectory(#[from] RunDirectoryError),
}

/// A table cannot be built from its specification and the results.
#[derive(Debug, Error)]
pub enum TableError {
    /// A metric cannot be evaluated.
    #[error(transparent)]
    Analysis(#[from] AnalysisError),
    /// An option of metric tables was given for this kind of table.
    #[error(
        "--statistic, --transpose and --overall apply only to a metric table, and this is a {0} table"
    )]
    UnsupportedOption(TableKind),
    /// A total was requested for the metric with this label, which is a ratio.
    #[error("{0} is a ratio and has no total; use --statistic mean")]
    TotalOfRatio(String),
    /// `--columns` names a column that the table does not have.
    #[error("the table has no column '{name}'.{}", describe_known_names(.name, .known_names))]
    UnknownColumn {
        /// The name as given.
        name: String,
        /// The names of the table's value columns.
        known_names: Vec<String>,
    },
    /// `--float` was given without `--title`.
    #[error("--float needs --title, which becomes the caption")]
    MissingFloatTitle,
    /// The value of `--float` is not a safe argument of `\label`.
    #[error(
        "--float '{0}' is not a valid key; use ASCII letters, digits and :._-, as in tab:times"
    )]
    InvalidFloatKey(String),
    /// The metric with this label has no value in the selection.
    #[error("the run has no {0} for the selected solvers and maps")]
    MissingMetric(String),
    /// A table of paths was requested, but the selection has no any-angle path.
    #[error("the run has no any-angle paths for the selected solvers and maps")]
    NoAnyAnglePaths,
    /// A head-to-head table was requested with a grouping other than by map.
    #[error(
        "a head-to-head table is always over maps; select them with --dataset or --map, not --by"
    )]
    UnsupportedGrouping,
    /// The selection has no dynamic scenario, or an option does not apply to one.
    #[error(transparent)]
    View(#[from] ViewError),
    /// No pair of the selected solvers can be compared.
    #[error("a break-even table needs two solvers with timed updates and no wrong answer")]
    NoBreakEven,
    /// `--metric` was given for this kind of table, which has fixed metrics.
    #[error("the {0} table takes no metric; remove --metric")]
    FixedMetric(TableKind),
    /// A head-to-head table was requested for a single solver.
    #[error("a head-to-head table needs two solvers")]
    TooFewSolvers,
}

/// A selection or style option is malformed, or names something that is not in the results.
#[derive(Debug, Error)]
pub enum ViewError {
    /// No solver, data set or map has the given name.
    #[error("the run has no {category} '{name}'.{}", describe_known_names(.name, .known_names))]
    UnknownName {
        /// What `name` should identify, such as "solver" or "map".
        category: &'static str,
        /// The name as given.
        name: String,
        /// The names that would be accepted.
        known_names: Vec<String>,
    },
    /// A solver specification has a malformed sweep.
    #[error(transparent)]
    InvalidSweep(#[from] SweepError),
    /// The value of `--label` or `--colour` has no `=`.
    #[error("'{0}' is not of the form NAME=VALUE")]
    InvalidAssignment(String),
    /// A figure or table of dynamic scenarios was requested, but the selection has no timed update.
    #[error("the run has no timed update for the selected maps; this needs a dynamic scenario")]
    NoUpdates,
    /// A value of `--tex-label` would break the table that contains it.
    #[error("--tex-label '{tex}' is not valid in a table cell: {reason}")]
    InvalidTexLabel {
        /// The TeX as given.
        tex: String,
        /// The syntax error.
        reason: &'static str,
    },
    /// Two different values of `--tex-label` have this plain text.
    #[error("two values of --tex-label have the plain text '{0}'; give one of them a --label")]
    AmbiguousTexLabel(String),
    /// `--buckets` was given with another grouping than `length`.
    #[error("--buckets needs --by length")]
    BucketsWithoutLength,
    /// The values of `--buckets` are not strictly increasing.
    #[error("the values of --buckets must increase, as in 100,200,400")]
    UnsortedBuckets,
    /// A figure or table of dynamic scenarios was requested with `--by length`.
    #[error("updates have no path length; use --by dataset, map or none")]
    UpdatesByLength,
    /// The value is not a CSS colour.
    #[error("'{0}' is not a valid colour; use a CSS colour such as #d55e00 or teal")]
    InvalidColour(String),
}

/// A graphics or template library failed to produce an image or a page.
#[derive(Debug, Error)]
pub enum RenderError {
    /// Drawing a chart failed.
    #[error(transparent)]
    Chart(#[from] DrawingAreaErrorKind<std::io::Error>),
    /// Rendering an HTML or SVG template failed.
    #[error(transparent)]
    Template(#[from] minijinja::Error),
    /// Parsing the generated SVG failed.
    #[error(transparent)]
    Svg(#[from] usvg::Error),
    /// PNG encoding failed.
    #[error(transparent)]
    Png(#[from] png::EncodingError),
    /// GIF encoding failed.
    #[error(transparent)]
    Gif(#[from] gif::EncodingError),
    /// PDF encoding failed, for the given reason.
    #[error("cannot encode the PDF: {0}")]
    Pdf(String),
    /// The image has a width or height of zero.
    #[error("the image has a width or height of zero")]
    EmptyImage,
    /// The image is too large to rasterise.
    #[error("the image is too large to rasterise: {width}×{height} pixels")]
    ImageTooLarge {
        /// The width in pixels.
        width: u32,
        /// The height in pixels.
        height: u32,
    },
}

/// Suggests a spelling for `name`, and lists the first of `known_names`.
fn describe_known_names(name: &str, known_names: &[String]) -> String {
    let known_names = known_names.iter().map(String::as_str).collect_vec();
    let listed_names = known_names.iter().take(MAX_LISTED_NAMES).join(", ");
    let suffix = if known_names.len() > MAX_LISTED_NAMES { ", and more" } else { "" };
    format!("{} It has {listed_names}{suffix}", suggest_spelling(name, &known_names))
}
