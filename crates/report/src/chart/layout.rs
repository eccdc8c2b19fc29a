//! Computes the positions of a chart's parts. From the top: the title, the note, the grid of panels,
//! the x axis label and the legend.
//!
//! Text is never truncated or shrunk. It is wrapped, and the chart exceeds its requested size if the
//! wrapped text needs more room.

use itertools::Itertools;
use pathlab_analysis::units::{Unit, format_count};
use pathlab_core::Verdict;
use pathlab_experiment::{FigureSize, Preset};

use crate::chart::format::ChartFormat;
use crate::chart::legend::{Legend, measure_marker_legend};
use crate::chart::model::{AxisKind, Chart, Mark, Panel, Series};
use crate::chart::panel_axes::AxisBuilder;
use crate::chart::style::{UNITS_PER_POINT, choose_column_count};
use crate::chart::text::FontMetrics;

/// With more lines than this, a single panel labels each line at its end instead of in a legend.
const MAX_LEGEND_LINES: usize = 6;
/// Rows are compressed, and square plots shrunk, to keep a chart below this height in points.
const MAX_PREFERRED_HEIGHT: f64 = 330.0;
/// Panels are side by side only if each has this width.
const MIN_PANEL_WIDTH_EMS: f64 = 10.5;
const MIN_PLOT_WIDTH_EMS: f64 = 6.0;
const MIN_TILE_WIDTH_EMS: f64 = 5.0;
const PANEL_GAP_EMS: f64 = 1.6;

/// The geometry of a chart, in drawing units. Pairs are `(x, y)` or `(width, height)`.
pub struct ChartLayout {
    pub font: FontMetrics,
    pub title_font: FontMetrics,
    pub size: (f64, f64),
    pub margin: f64,
    pub title_lines: Vec<String>,
    pub note_lines: Vec<String>,
    pub x_label_lines: Vec<String>,
    pub y_label_lines: Vec<String>,
    /// The lines of each series' label, wrapped to fit beside a row or a line.
    pub series_labels: Vec<Vec<String>>,
    pub has_line_end_labels: bool,
    /// Whether each [`Mark::Point`] is labelled in its panel, instead of in the legend.
    pub has_point_labels: bool,
    pub legend: Legend,
    /// The number of panels per row.
    pub column_count: usize,
    /// The width of the y axis label and the tick or row labels.
    pub y_axis_width: f64,
    /// The top left corner of the first plot area.
    pub plot_origin: (f64, f64),
    pub plot_size: (f64, f64),
    /// The offset between adjacent plot areas.
    pub panel_stride: (f64, f64),
    /// The y coordinates above the first row of panels, and below the last.
    pub panels_top: f64,
    pub panels_bottom: f64,
}

impl ChartLayout {
    pub fn new(chart: &Chart, format: ChartFormat, has_point_labels: bool) -> Self {
        // The text of the y axis depends on the size of the plots, and that on the width of the
        // text, so the reserved width grows until the text fits.
        let mut y_axis_width = 0.0;
        loop {
            let mut layout = Self::from_format(chart, format, has_point_labels, y_axis_width);
            layout.divide_width(chart, format);
            layout.divide_height(chart, format);
            y_axis_width = layout.measure_y_axis(chart);
            if y_axis_width <= layout.y_axis_width {
                return layout;
            }
        }
    }

    /// Wraps the text that depends only on the chart's width. The panels have no geometry yet.
    fn from_format(
        chart: &Chart,
        format: ChartFormat,
        has_point_labels: bool,
        y_axis_width: f64,
    ) -> Self {
        let (width, _, font) = format.resolve_dimensions(chart);
        let title_font = FontMetrics { size: 1.25 * font.size, ..font };
        let margin = 0.6 * font.size;
        let min_content_width = measure_marker_legend(chart, font).unwrap_or(12.0 * font.size);
        let width = width.max(min_content_width + 2.0 * margin);
        let content_width = width - 2.0 * margin;
        let title = if format.has_title { &chart.title } else { "" };
        let note = if format.has_note { &chart.note } else { "" };

        // Series are identified by row labels, by labels at points or line ends, or by the legend.
        let series_labels = (chart.series.iter())
            .map(|series| wrap_series_label(series, font, content_width))
            .collect_vec();
        // The curves of a performance profile all end at the same height.
        let is_profile = matches!(chart.y_axis.kind, AxisKind::Numeric(Unit::Percent, _));
        let has_line_end_labels = chart.panels.len() == 1
            && chart.iter_marks().filter(|mark| mark.is_line()).count() > MAX_LEGEND_LINES
            && !is_profile
            && series_labels.iter().all(|lines| lines.len() == 1)
            && font.measure_max_width(series_labels.iter().flatten()) < 0.4 * content_width;
        let legend_marks = chart.iter_marks().filter(|mark| match mark {
            Mark::Point { .. } if has_point_labels => false,
            _ => !has_line_end_labels,
        });
        Self {
            font,
            title_font,
            size: (width, 0.0),
            margin,
            title_lines: title_font.wrap_text(title, content_width),
            note_lines: font.wrap_text(note, content_width),
            x_label_lines: font.wrap_text(&chart.x_axis.label, content_width),
            y_label_lines: Vec::new(),
            series_labels,
            has_line_end_labels,
            has_point_labels,
            legend: Legend::new(chart, legend_marks, font, content_width),
            column_count: 1,
            y_axis_width,
            plot_origin: (0.0, 0.0),
            plot_size: (0.0, 0.0),
            panel_stride: (0.0, 0.0),
            panels_top: 0.0,
            panels_bottom: 0.0,
        }
    }

    /// Divides the width among the columns of panels.
    fn divide_width(&mut self, chart: &Chart, format: ChartFormat) {
        let em = self.font.size;
        let left = self.margin + self.y_axis_width;
        let end_labels_width = if self.has_line_end_labels {
            self.font.measure_max_width(self.series_labels.iter().flatten()) + 2.0 * em
        } else {
            0.0
        };
        let right = self.margin + 0.8 * em + end_labels_width;
        let tile_column_count = chart.panels.iter().map(|panel| list_tile_columns(panel).len());
        let min_tiles_width = tile_column_count.max().unwrap_or(0) as f64 * MIN_TILE_WIDTH_EMS;
        let min_plot_width = min_tiles_width.max(MIN_PLOT_WIDTH_EMS) * em;
        self.size.0 = self.size.0.max(left + min_plot_width + right).round();

        let panels_width = self.size.0 - left - right;
        self.column_count = count_panel_columns(chart, format, panels_width / em);
        self.plot_origin.0 = left;
        self.panel_stride.0 = (panels_width + PANEL_GAP_EMS * em) / self.column_count as f64;
        self.plot_size.0 = self.panel_stride.0 - PANEL_GAP_EMS * em;
    }

    /// Divides the height among the rows of panels, and makes a scatter plot square.
    fn divide_height(&mut self, chart: &Chart, format: ChartFormat) {
        let (_, fixed_height_points, font) = format.resolve_dimensions(chart);
        let (em, line_height) = (font.size, font.get_line_height());
        let row_count = chart.panels.len().div_ceil(self.column_count) as f64;

        // Reserve height for the text above and below the panels, and around each plot area.
        self.panels_top = self.margin
            + self.title_lines.len() as f64 * self.title_font.get_line_height()
            + self.note_lines.len() as f64 * line_height;
        let (panel_header, panel_footer) = self.measure_panel_text(chart);
        let bottom_line_count =
            self.x_label_lines.len() + usize::from(measure_marker_legend(chart, font).is_some());
        let bottom =
            bottom_line_count as f64 * line_height + self.legend.height + 1.5 * self.margin;
        let fit_plot_height = |chart_height_points: f64| {
            let panels_height = chart_height_points * UNITS_PER_POINT - self.panels_top - bottom;
            panels_height / row_count - panel_header - panel_footer
        };

        let has_rows = matches!(chart.y_axis.kind, AxisKind::Rows);
        let series_count = chart.series.len() as f64;
        let min_plot_height = if has_rows || self.has_line_end_labels {
            series_count * self.measure_row_height(chart)
        } else {
            4.0 * em
        };
        let plot_width = self.plot_size.0;
        let plot_height = match fixed_height_points {
            _ if chart.find_max_bin_count().is_some() => {
                let max_height = fixed_height_points.unwrap_or(MAX_PREFERRED_HEIGHT * row_count);
                let side = plot_width.min(fit_plot_height(max_height)).max(min_plot_height);
                self.plot_origin.0 += (plot_width - side) * self.column_count as f64 / 2.0;
                self.plot_size.0 = side;
                self.panel_stride.0 = side + PANEL_GAP_EMS * em;
                side
            }
            Some(height_points) => fit_plot_height(height_points),
            None if has_rows => {
                (series_count * 1.25 * line_height).min(fit_plot_height(MAX_PREFERRED_HEIGHT))
            }
            None => {
                let marks = chart.iter_marks();
                let labelled_count = marks.filter_map(Mark::get_legend_series).unique().count();
                let labels_height = labelled_count.min(16) as f64 * 1.5 * em;
                (0.55 * plot_width).max(plot_width.min(12.0 * em)).max(labels_height)
            }
        };
        self.plot_size.1 = plot_height.max(min_plot_height);

        // A scatter plot may have narrowed, which wraps its titles further.
        let (panel_header, panel_footer) = self.measure_panel_text(chart);
        self.plot_origin.1 = self.panels_top + panel_header;
        self.panel_stride.1 = panel_header + self.plot_size.1 + panel_footer;
        self.panels_bottom = self.panels_top + row_count * self.panel_stride.1;
        let min_height = fixed_height_points.unwrap_or(0.0) * UNITS_PER_POINT;
        self.size.1 = (self.panels_bottom + bottom).max(min_height).round();
        self.y_label_lines =
            font.wrap_text(&chart.y_axis.label, self.panels_bottom - self.panels_top);
    }

    /// Returns the heights of the text above and below each plot area.
    fn measure_panel_text(&self, chart: &Chart) -> (f64, f64) {
        let (mut title_line_count, mut footer_line_count) = (0, 1);
        for panel in &chart.panels {
            title_line_count = title_line_count.max(self.wrap_panel_text(&panel.title).len());
            let x_label_lines = self.wrap_panel_text(panel.x_label.as_deref().unwrap_or_default());
            let column_labels = self.wrap_column_labels(chart, panel);
            footer_line_count = (column_labels.iter().map(|(_, lines)| lines.len()))
                .fold(footer_line_count.max(1 + x_label_lines.len()), usize::max);
        }
        let line_height = self.font.get_line_height();
        let measure_lines = |line_count: usize| (line_count as f64 + 0.4) * line_height;
        (measure_lines(title_line_count), measure_lines(footer_line_count))
    }

    /// Returns the least height of a row that fits every series label and every tile.
    fn measure_row_height(&self, chart: &Chart) -> f64 {
        let label_line_count = self.series_labels.iter().map(Vec::len).fold(1, usize::max);
        // Wrapped labels need a gap, to show which lines belong together.
        let gap = if label_line_count > 1 { 0.3 } else { 0.0 };
        let mut line_count = label_line_count as f64 + gap;
        for panel in &chart.panels {
            let tile_width = self.plot_size.0 / list_tile_columns(panel).len().max(1) as f64;
            for mark in &panel.marks {
                if let Mark::Tile { verdict_counts, .. } = mark {
                    let lines = wrap_tile_text(verdict_counts, self.font, tile_width);
                    line_count = line_count.max(lines.len() as f64 + 0.4);
                }
            }
        }
        line_count * self.font.get_label_spacing()
    }

    /// Returns the width that the label of the y axis and its tick or row labels need.
    fn measure_y_axis(&self, chart: &Chart) -> f64 {
        let font = self.font;
        let tick_labels_width = if matches!(chart.y_axis.kind, AxisKind::Rows) {
            font.measure_max_width(self.series_labels.iter().flatten())
        } else {
            let (_, y_axis) = self.create_axis_builder(chart).build_axes(&chart.panels[0]);
            font.measure_max_width(y_axis.iter_labels())
        };
        let label_width = self.y_label_lines.len() as f64 * font.get_label_spacing();
        label_width + tick_labels_width + font.size
    }

    pub fn create_axis_builder<'a>(&self, chart: &'a Chart) -> AxisBuilder<'a> {
        AxisBuilder { chart, font: self.font, plot_size: self.plot_size }
    }

    /// Wraps the title or the x label of one panel.
    pub fn wrap_panel_text(&self, text: &str) -> Vec<String> {
        self.font.wrap_text(text, self.plot_size.0 + self.font.size)
    }

    /// Returns the index and the wrapped label of each column of tiles in `panel`.
    pub fn wrap_column_labels(&self, chart: &Chart, panel: &Panel) -> Vec<(usize, Vec<String>)> {
        let (columns, labels) = (list_tile_columns(panel), chart.x_axis.get_column_labels());
        let max_width = self.plot_size.0 / columns.len() as f64 - 0.5 * self.font.size;
        let wrap_label = |column: usize| (column, self.font.wrap_text(&labels[column], max_width));
        columns.map(wrap_label).collect()
    }
}

/// Returns the lines of a tile of `tile_width`.
pub fn wrap_tile_text(
    verdict_counts: &[(Verdict, usize)],
    font: FontMetrics,
    tile_width: f64,
) -> Vec<String> {
    let wrap_count = |(verdict, query_count): &(Verdict, usize)| {
        let text = format!("{} {verdict}", format_count(*query_count));
        font.wrap_text(&text, tile_width - 0.2 * font.size)
    };
    verdict_counts.iter().flat_map(wrap_count).collect()
}

/// Returns the range of columns in which `panel` has tiles.
fn list_tile_columns(panel: &Panel) -> std::ops::Range<usize> {
    let columns = panel.marks.iter().filter_map(|mark| match mark {
        Mark::Tile { column, .. } => Some(*column),
        _ => None,
    });
    columns.minmax().into_option().map_or_default(|(first, last)| first..last + 1)
}

/// Wraps the label of `series` for a chart of `content_width`. The suffix is on the label's line if
/// both fit, and otherwise starts a new line.
fn wrap_series_label(series: &Series, font: FontMetrics, content_width: f64) -> Vec<String> {
    let max_width = (0.45 * content_width).min(26.0 * font.size);
    let lines = font.wrap_text(&format!("{}{}", series.label, series.label_suffix), max_width);
    if lines.len() == 1 {
        return lines;
    }
    [&series.label, &series.label_suffix].map(|text| font.wrap_text(text, max_width)).concat()
}

/// Returns the number of panels per row, given a total width of `width_ems`.
fn count_panel_columns(chart: &Chart, format: ChartFormat, width_ems: f64) -> usize {
    let panel_count = chart.panels.len();
    let preferred_count = match (&chart.x_axis.kind, format.size) {
        (AxisKind::Columns(_), _) => 1,
        (_, None) => choose_column_count(format.preset, panel_count),
        // Fill a fixed size with panels whose aspect ratio is near 1.2.
        (_, Some(FigureSize { width, height: Some(height) })) => {
            (panel_count as f64 * width / height / 1.2).sqrt().round() as usize
        }
        (_, Some(_)) => {
            let closest_preset = if width_ems < 40.0 { Preset::Column } else { Preset::Page };
            choose_column_count(closest_preset, panel_count)
        }
    };
    preferred_count.min((width_ems / MIN_PANEL_WIDTH_EMS) as usize).clamp(1, panel_count)
}
