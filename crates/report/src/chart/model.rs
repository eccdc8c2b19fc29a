//! A chart as plain data, independent of its size and output format.

use itertools::Itertools;
use pathlab_analysis::metric::Measure;
use pathlab_analysis::units::Unit;
use pathlab_analysis::updates::MeanTimes;
use pathlab_core::Verdict;
use pathlab_experiment::{BuiltInMetric, Scale};
use plotters::style::RGBColor;

use crate::chart::style::{SeriesStyle, assign_styles};
use crate::error::ReportError;
use crate::view::{QueryGroup, View};

/// `(x, y)` in the units of the axes.
pub type DataPoint = (f64, f64);

/// One or more panels that share their axis definitions and a legend.
pub struct Chart {
    pub title: String,
    /// Explains the marks, and states which queries the chart covers.
    pub note: String,
    pub x_axis: AxisSpec,
    pub y_axis: AxisSpec,
    pub panels: Vec<Panel>,
    /// One series per solver, in the order of [`View::solver_ids`], then one per sweep.
    pub series: Vec<Series>,
    /// Whether the [`Mark::ReferenceLine`]s are Pareto fronts.
    pub has_pareto_front: bool,
}

/// The label and style of one solver or sweep.
pub struct Series {
    pub label: String,
    /// Follows `label` in a row label, on the same line if it fits: " (3 failed)".
    pub label_suffix: String,
    pub style: SeriesStyle,
}

/// One plot area.
pub struct Panel {
    pub title: String,
    /// Set if the panels have different quantities on their x axes.
    pub x_label: Option<String>,
    pub marks: Vec<Mark>,
}

pub struct AxisSpec {
    pub label: String,
    pub kind: AxisKind,
}

/// How an axis maps values to positions.
pub enum AxisKind {
    /// A quantity, with ticks at round values.
    Numeric(Unit, Scale),
    /// A solver parameter, with ticks at the tested values. `None` infers the scale from them.
    Parameter(Option<Scale>),
    /// Categorical: one row per series, from the top.
    Rows,
    /// Categorical: one column per label. A panel shows only the columns in which it has marks.
    Columns(Vec<String>),
}

/// A graphical element of a panel. `series_index` is an index into [`Chart::series`]; on an
/// [`AxisKind::Rows`] axis it is also the row.
pub enum Mark {
    /// A polyline with markers at intervals.
    Line { series_index: usize, points: Vec<DataPoint> },
    /// A shaded band through `[x, min_y, max_y]` spans.
    Band { series_index: usize, spans: Vec<[f64; 3]> },
    /// A single marker.
    Point { series_index: usize, point: DataPoint },
    /// A polyline through the solvers of a sweep.
    Sweep { series_index: usize, points: Vec<SweepPoint> },
    /// A box plot of the minimum, the three quartiles, the 99th percentile and the maximum.
    BoxPlot { series_index: usize, quantiles: [f64; 6], label: String },
    /// A ratio with its confidence interval, labelled with its value. A ratio of times that is below
    /// 1 is labelled as a slow-down.
    Estimate { series_index: usize, value: f64, interval: Option<(f64, f64)>, is_time: bool },
    /// A solver's query time and update time on one row, joined by a line.
    TimePair { series_index: usize, times: MeanTimes },
    /// A grey polyline, such as a parity line or a Pareto front.
    ReferenceLine(Vec<DataPoint>),
    /// The dots of a scatter plot, each with the number of queries in its bin.
    ScatterBins(Vec<(DataPoint, usize)>),
    /// A matrix cell with the number of queries of each verdict, on a background colour.
    Tile {
        series_index: usize,
        column: usize,
        verdict_counts: Vec<(Verdict, usize)>,
        colour: RGBColor,
    },
}

/// One solver on the line of a sweep.
pub struct SweepPoint {
    /// The series of the solver, not of the sweep.
    pub series_index: usize,
    pub point: DataPoint,
    pub label: String,
}

impl Chart {
    /// Creates a chart with a series per solver and no panels. `measures` determine the footnotes.
    pub fn new(
        view: &View,
        measures: &[&Measure],
        title: &str,
        note: &str,
        [x_axis, y_axis]: [AxisSpec; 2],
    ) -> Self {
        let styles = assign_styles(view);
        let create_series = |&solver_id: &usize| {
            Series::new(view.get_footnoted_label(solver_id, measures), styles[solver_id])
        };
        Self {
            title: capitalise_title(title),
            note: note.to_owned() + &view.format_footnote(measures),
            x_axis,
            y_axis,
            panels: Vec::new(),
            series: view.solver_ids.iter().map(create_series).collect(),
            has_pareto_front: false,
        }
    }

    /// Sets one panel per group. `build_marks` receives the group's query ids.
    pub fn with_panels(
        self,
        groups: &[QueryGroup],
        build_marks: impl Fn(&[usize]) -> Vec<Mark>,
    ) -> Self {
        let build_panel =
            |group: &QueryGroup| Panel::new(group.title.clone(), build_marks(&group.query_ids));
        Self { panels: groups.iter().map(build_panel).collect(), ..self }
    }

    /// Iterates over the marks of all panels.
    pub fn iter_marks(&self) -> impl Iterator<Item = &Mark> + Clone {
        self.panels.iter().flat_map(|panel| &panel.marks)
    }

    /// Returns the maximum number of queries in one bin, or `None` if this is not a scatter plot.
    pub fn find_max_bin_count(&self) -> Option<usize> {
        let bins = self.iter_marks().filter_map(|mark| match mark {
            Mark::ScatterBins(bins) => Some(bins),
            _ => None,
        });
        bins.flatten().map(|&(_, query_count)| query_count).max()
    }

    /// Whether the chart needs a legend for the markers of [`Mark::TimePair`].
    pub fn has_time_pairs(&self) -> bool {
        self.iter_marks().any(|mark| matches!(mark, Mark::TimePair { .. }))
    }

    /// Whether some solvers are single points, as in a trade-off chart.
    pub fn has_standalone_points(&self) -> bool {
        self.iter_marks().any(|mark| matches!(mark, Mark::Point { .. }))
            && !self.iter_marks().any(Mark::is_line)
    }
}

impl Series {
    pub fn new(label: String, style: SeriesStyle) -> Self {
        Self { label, label_suffix: String::new(), style }
    }
}

impl Panel {
    pub fn new(title: String, marks: Vec<Mark>) -> Self {
        Self { title, x_label: None, marks }
    }
}

impl AxisSpec {
    /// Creates a numeric axis.
    pub fn new(label: impl Into<String>, unit: Unit, scale: Scale) -> Self {
        Self { label: label.into(), kind: AxisKind::Numeric(unit, scale) }
    }

    /// Creates a numeric axis that is logarithmic, except for metrics with a narrow range.
    pub fn from_measure(label: impl Into<String>, measure: &Measure) -> Self {
        let is_linear = [BuiltInMetric::CostRatio, BuiltInMetric::Length, BuiltInMetric::Bucket]
            .into_iter()
            .any(|metric| measure.is_metric(metric));
        Self::new(label, measure.get_unit(), if is_linear { Scale::Linear } else { Scale::Log })
    }

    /// Creates an axis without a label.
    pub fn from_kind(kind: AxisKind) -> Self {
        Self { label: String::new(), kind }
    }

    /// Returns the labels of an [`AxisKind::Columns`] axis. Any other axis has none.
    pub fn get_column_labels(&self) -> &[String] {
        match &self.kind {
            AxisKind::Columns(labels) => labels,
            _ => &[],
        }
    }

    /// Whether the axis is numeric and logarithmic.
    pub fn is_logarithmic(&self) -> bool {
        matches!(self.kind, AxisKind::Numeric(_, Scale::Log))
    }

    /// Replaces the label and the scale with those that the user gave.
    pub fn apply_overrides(
        &mut self,
        label: Option<&String>,
        scale: Option<Scale>,
    ) -> Result<(), ReportError> {
        if let Some(label) = label {
            self.label.clone_from(label);
        }
        let Some(scale) = scale else { return Ok(()) };
        match &mut self.kind {
            AxisKind::Numeric(_, axis_scale) => *axis_scale = scale,
            AxisKind::Parameter(axis_scale) => *axis_scale = Some(scale),
            AxisKind::Rows | AxisKind::Columns(_) => return Err(ReportError::CategoricalAxisScale),
        }
        Ok(())
    }
}

impl Mark {
    pub fn is_line(&self) -> bool {
        matches!(self, Self::Line { .. })
    }

    pub fn is_reference_line(&self) -> bool {
        matches!(self, Self::ReferenceLine(_))
    }

    /// Returns the label that is drawn to the right of the mark, if it has one.
    pub fn format_value_label(&self) -> Option<String> {
        match self {
            Self::Estimate { value, is_time: true, .. } => Some(Unit::Ratio.format_value(*value)),
            Self::Estimate { value, .. } => Some(Unit::Ratio.format_digits(*value) + "×"),
            Self::BoxPlot { label, .. } if !label.is_empty() => Some(label.clone()),
            _ => None,
        }
    }

    /// Lists the points that the axis ranges must include.
    pub fn list_data_points(&self) -> Vec<DataPoint> {
        match self {
            Self::Line { points, .. } | Self::ReferenceLine(points) => points.clone(),
            Self::Band { spans, .. } => {
                spans.iter().flat_map(|&[x, min_y, max_y]| [(x, min_y), (x, max_y)]).collect()
            }
            Self::Point { point, .. } => vec![*point],
            Self::Sweep { points, .. } => points.iter().map(|member| member.point).collect(),
            Self::BoxPlot { series_index, quantiles, .. } => {
                quantiles.map(|x| (x, *series_index as f64)).into()
            }
            Self::Estimate { series_index, value, interval, .. } => {
                let (lower, upper) = interval.unwrap_or((*value, *value));
                [lower, *value, upper].map(|x| (x, *series_index as f64)).into()
            }
            Self::TimePair { series_index, times } => {
                [times.query_ns, times.update_ns].map(|x| (x, *series_index as f64)).into()
            }
            Self::ScatterBins(bins) => bins.iter().map(|&(point, _)| point).collect(),
            Self::Tile { series_index, column, .. } => vec![(*column as f64, *series_index as f64)],
        }
    }

    /// Lists the series of the solvers whose data this mark shows.
    pub fn list_solver_series(&self) -> Vec<usize> {
        match self {
            Self::Line { series_index, .. }
            | Self::Point { series_index, .. }
            | Self::BoxPlot { series_index, .. }
            | Self::Estimate { series_index, .. }
            | Self::TimePair { series_index, .. }
            | Self::Tile { series_index, .. } => vec![*series_index],
            Self::Sweep { points, .. } => {
                points.iter().map(|member| member.series_index).collect_vec()
            }
            Self::Band { .. } | Self::ReferenceLine(_) | Self::ScatterBins(_) => Vec::new(),
        }
    }

    /// Returns the series for which this mark needs a legend entry.
    pub fn get_legend_series(&self) -> Option<usize> {
        match self {
            Self::Line { series_index, .. }
            | Self::Point { series_index, .. }
            | Self::Sweep { series_index, .. } => Some(*series_index),
            _ => None,
        }
    }
}

/// Converts the first character of `title` to upper case.
pub fn capitalise_title(title: &str) -> String {
    let mut characters = title.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}
