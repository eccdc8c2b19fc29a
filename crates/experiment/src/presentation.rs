//! The options of figures and tables. The flags of the `plot` and `table` commands produce the same
//! types as the `[[figure]]` and `[[table]]` sections of an experiment file.
// The doc comments on fields are help text, which is not Markdown.
#![allow(clippy::doc_markdown)]

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::choices::{
    ChartKind, CurveStatistic, Grouping, Preset, Scale, Statistic, TableKind, Typeface,
};
use crate::merge::{Merge, implement_merge};
use crate::metric::Metric;
use crate::spec::SolverSpec;
use crate::values::{BoundedInteger, FigureSize, FontSize, SolverPair};

/// The keys of the arrays of tables in an experiment file. They have no flags.
pub const SECTION_KEYS: [&str; 2] = ["figure", "table"];

/// The options of the report.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, rename_all = "kebab-case")]
#[cfg_attr(feature = "cli", command(next_help_heading = "Report"))]
pub struct Presentation {
    /// The default style of every figure and table.
    #[cfg_attr(feature = "cli", command(flatten))]
    #[serde(flatten)]
    pub style: StyleOptions,
    /// The two solvers of the scatter plot [default: the baseline and the fastest other solver]
    #[cfg_attr(feature = "cli", arg(long, value_name = "A,B"))]
    pub scatter: Option<SolverPair>,
    /// The `[[figure]]` sections, which the report adds to its default figures.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub figure: Vec<Figure>,
    /// The `[[table]]` sections, which the report adds to its default tables.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub table: Vec<TableSpec>,
}

implement_merge!(Presentation { style, scatter, figure, table });

/// Style options, which can be set for the whole run and overridden for one figure or table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, rename_all = "kebab-case")]
pub struct StyleOptions {
    /// The solver that speed-ups are relative to [default: astar, or else the first solver]
    #[cfg_attr(feature = "cli", arg(long, value_name = "SOLVER"))]
    pub baseline: Option<String>,
    /// Size preset: page, column (of a paper) or slides [default: the run's preset, or else page]
    #[cfg_attr(feature = "cli", arg(long, value_name = "SIZE"))]
    pub preset: Option<Preset>,
    /// Display name of a solver, data set or map, such as 'astar=Plain A*'
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME=TEXT", allow_hyphen_values = true))]
    pub label: Vec<String>,
    /// Name in LaTeX tables, as unescaped TeX, such as 'astar=A$^*$'. Other output shows --label, or else this text without its markup
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME=TEX", allow_hyphen_values = true))]
    pub tex_label: Vec<String>,
    /// Colour of a solver, such as 'jps=#d55e00' or jps=teal
    #[cfg_attr(
        feature = "cli",
        arg(long, alias = "color", value_name = "NAME=COLOUR", allow_hyphen_values = true)
    )]
    pub colour: Vec<String>,
    /// Typeface of figures: sans or serif [default: sans]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FACE"))]
    pub font: Option<Typeface>,
    /// Size of the text in figures, in points [default: the preset's, at least 8]
    #[cfg_attr(feature = "cli", arg(long, value_name = "POINTS"))]
    pub font_size: Option<FontSize>,
    /// Draw the text of PDF figures as outlines, so that they contain no font
    #[cfg_attr(feature = "cli", arg(long))]
    pub outline_text: bool,
}

implement_merge!(StyleOptions {
    baseline,
    preset,
    label,
    tex_label,
    colour,
    font,
    font_size,
    outline_text
});

/// The data that a figure or table shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, rename_all = "kebab-case")]
pub struct DataSelection {
    /// Metric to show: time (with updates), query-time, update-time, expanded, generated, list-steps, cost-ratio, memory, scratch, index, preparation, round-trip, or a solver's custom counter [default: time]
    #[cfg_attr(feature = "cli", arg(long, value_name = "METRIC"))]
    pub metric: Option<Metric>,
    /// Solvers to show, in order; the name of a sweep selects all its values [default: all]
    #[cfg_attr(feature = "cli", arg(long, value_name = "A,B", value_delimiter = ','))]
    pub algo: Vec<SolverSpec>,
    /// Data sets to show, in order [default: all]
    #[cfg_attr(feature = "cli", arg(long, value_name = "A,B", value_delimiter = ','))]
    pub dataset: Vec<String>,
    /// Maps to show, in order [default: all]
    #[cfg_attr(feature = "cli", arg(long, value_name = "A,B", value_delimiter = ','))]
    pub map: Vec<String>,
    /// Group the results into panels or columns: dataset, map, length (of the optimal path) or none
    #[cfg_attr(feature = "cli", arg(long, value_name = "GROUP"))]
    pub by: Option<Grouping>,
    /// Path lengths at which a new bucket of --by length starts, such as 100,200,400 [default: at most 10 buckets of equal width]
    #[cfg_attr(feature = "cli", arg(long, value_name = "A,B", value_delimiter = ','))]
    pub buckets: Vec<BoundedInteger<1, { u64::MAX }>>,
    /// Title of the figure, or caption of the table
    #[cfg_attr(feature = "cli", arg(long, value_name = "TEXT"))]
    pub title: Option<String>,
    /// Overrides of the run's style.
    #[cfg_attr(feature = "cli", command(flatten))]
    #[serde(flatten)]
    pub style: StyleOptions,
}

implement_merge!(DataSelection { metric, algo, dataset, map, by, buckets, title, style });

/// The options of one chart.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, rename_all = "kebab-case")]
pub struct Figure {
    /// Chart type: speedup, by-length, speedup-by-length, spread, profile, cactus, scatter, trade-off, parameter, agreement, updates, cumulative or break-even; or the name of any chart in a report
    #[cfg_attr(feature = "cli", arg(value_name = "KIND", required = true))]
    pub kind: Option<ChartKind>,
    /// Output file: .pdf, .svg or .png, or .csv for the plotted data; may be repeated
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE", required = true))]
    pub out: Vec<PathBuf>,
    /// The data to plot.
    #[cfg_attr(feature = "cli", command(flatten))]
    #[serde(flatten)]
    pub selection: DataSelection,
    /// Metric on the x axis. For by-length: length, bucket, or the baseline's value of a metric, such as expanded. For trade-off: any metric
    #[cfg_attr(feature = "cli", arg(long, value_name = "METRIC"))]
    pub x: Option<Metric>,
    /// Scale of the x axis: linear or log
    #[cfg_attr(feature = "cli", arg(long, value_name = "SCALE"))]
    pub x_scale: Option<Scale>,
    /// Scale of the y axis: linear or log
    #[cfg_attr(feature = "cli", arg(long, value_name = "SCALE"))]
    pub y_scale: Option<Scale>,
    /// Label of the x axis
    #[cfg_attr(feature = "cli", arg(long, value_name = "TEXT"))]
    pub x_label: Option<String>,
    /// Label of the y axis
    #[cfg_attr(feature = "cli", arg(long, value_name = "TEXT"))]
    pub y_label: Option<String>,
    /// Width, or width and height, such as 8.4cm or 7x3in [default: the preset's size]
    #[cfg_attr(feature = "cli", arg(long, value_name = "WxH"))]
    pub size: Option<FigureSize>,
    /// Statistic on the curves of by-length and speedup-by-length: median or mean [default: median]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub statistic: Option<CurveStatistic>,
}

implement_merge!(Figure {
    kind,
    out,
    selection,
    x,
    x_scale,
    y_scale,
    x_label,
    y_label,
    size,
    statistic
});

/// The options of one table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, rename_all = "kebab-case")]
pub struct TableSpec {
    /// Table type: metric (solvers against data sets or maps), head-to-head, competition, speedups, spread, work, paths, verdicts, updates or break-even [default: metric]
    #[cfg_attr(feature = "cli", arg(long, value_name = "KIND"))]
    pub kind: Option<TableKind>,
    /// Output file: .tex, .md or .csv; may be repeated [default: standard output]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub out: Vec<PathBuf>,
    /// The data to tabulate.
    #[cfg_attr(feature = "cli", command(flatten))]
    #[serde(flatten)]
    pub selection: DataSelection,
    /// Statistic in each cell of a metric table: mean, mean-sd (mean ± standard deviation), median, p99, max or total [default: mean]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub statistic: Option<Statistic>,
    /// Swap the rows and columns of a metric table. By default, the rows are solvers or, with --by length, buckets
    #[cfg_attr(feature = "cli", arg(long))]
    pub transpose: bool,
    /// Add a row or column for all the selected queries to a metric table
    #[cfg_attr(feature = "cli", arg(long))]
    pub overall: bool,
    /// Columns to show after the row labels, in order: their headers, with hyphens for spaces [default: all]
    #[cfg_attr(feature = "cli", arg(long, value_name = "A,B", value_delimiter = ','))]
    pub columns: Vec<String>,
    /// Write LaTeX as a complete table environment, with --title as its caption and KEY as its label, such as tab:times
    #[cfg_attr(feature = "cli", arg(long, value_name = "KEY"))]
    pub float: Option<String>,
}

implement_merge!(TableSpec { kind, out, selection, statistic, transpose, overall, columns, float });

impl Presentation {
    /// Merges these options over `base`: each option that is unset in `self` is taken from `base`.
    pub fn merge_over(mut self, base: Self) -> Self {
        self.merge(base);
        self
    }

    /// Lists the data selection of each user-defined figure and table.
    pub fn list_selections(&self) -> impl Iterator<Item = &DataSelection> {
        let figure_selections = self.figure.iter().map(|figure| &figure.selection);
        figure_selections.chain(self.table.iter().map(|table| &table.selection))
    }
}

impl Figure {
    /// The file extensions of the supported output formats.
    pub const FORMATS: [&str; 4] = ["svg", "png", "pdf", "csv"];
    /// The formats that are written unless a file name has an extension.
    pub const IMAGE_FORMATS: [&str; 3] = ["svg", "png", "pdf"];
}

impl TableSpec {
    /// The file extensions of the supported output formats.
    pub const FORMATS: [&str; 3] = ["tex", "md", "csv"];
}
