//! The layout of a chart's legend.

use itertools::Itertools;
use pathlab_analysis::units::format_count;

use crate::chart::model::{Chart, Mark};
use crate::chart::text::FontMetrics;

pub const DENSITY_HEADING: &str = "queries per dot:";

/// A grid of legend entries.
#[derive(Default)]
pub struct Legend {
    /// The series index and the label's lines of each entry.
    pub entries: Vec<(usize, Vec<String>)>,
    /// The width and height of each entry.
    pub entry_size: (f64, f64),
    pub column_count: usize,
    pub height: f64,
}

impl Legend {
    /// Creates a legend for the series of `marks`.
    pub fn new<'a>(
        chart: &Chart,
        marks: impl Iterator<Item = &'a Mark>,
        font: FontMetrics,
        max_width: f64,
    ) -> Self {
        let symbol_width = 3.5 * font.size;
        let create_entry = |series_index: usize| {
            let label = &chart.series[series_index].label;
            (series_index, font.wrap_text(label, max_width - symbol_width))
        };
        let series_indexes = marks.filter_map(Mark::get_legend_series);
        let entries = series_indexes.sorted().dedup().map(create_entry).collect_vec();
        let labels = entries.iter().map(|(_, lines)| lines);
        let entry_width = font.measure_max_width(labels.clone().flatten()) + symbol_width;
        let entry_height = labels.map(Vec::len).fold(1, usize::max) as f64 * font.get_line_height();
        let max_column_count = ((max_width / entry_width) as usize).max(1);
        let row_count = entries.len().div_ceil(max_column_count);
        let column_count = entries.len().div_ceil(row_count.max(1));
        let height = row_count as f64 * entry_height;
        Self { entries, entry_size: (entry_width, entry_height), column_count, height }
    }
}

/// Returns the width of an entry in the legend of a scatter plot.
pub fn measure_density_entry(font: FontMetrics, max_bin_count: usize) -> f64 {
    font.measure_width(&format_count(max_bin_count)) + 1.8 * font.size
}

/// Returns the width of the one-line legend of a scatter plot or of time pairs, if `chart` has one.
pub fn measure_marker_legend(chart: &Chart, font: FontMetrics) -> Option<f64> {
    match chart.find_max_bin_count() {
        Some(count) => {
            Some(font.measure_width(DENSITY_HEADING) + 3.0 * measure_density_entry(font, count))
        }
        None => chart.has_time_pairs().then_some(15.0 * font.size),
    }
}
