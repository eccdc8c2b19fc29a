//! Fits the two axes of a panel to its data and its size.

use itertools::Itertools;
use pathlab_experiment::Scale;

use crate::chart::axis::{Axis, AxisExtent};
use crate::chart::model::{AxisKind, Chart, Mark, Panel};
use crate::chart::text::FontMetrics;

/// A label may extend this far beyond the right edge of a plot area.
const MAX_OVERHANG_EMS: f64 = 1.2;
/// The distance from a mark to its value label.
pub const VALUE_LABEL_OFFSET_EMS: f64 = 0.6;

/// The inputs that the axes of all panels share.
pub struct AxisBuilder<'a> {
    pub chart: &'a Chart,
    pub font: FontMetrics,
    pub plot_size: (f64, f64),
}

impl AxisBuilder<'_> {
    /// Whether the value labels leave at least half of the x axis to the data.
    pub fn has_room_for_value_labels(&self) -> bool {
        let mut labels = self.chart.iter_marks().filter_map(Mark::format_value_label);
        labels.all(|label| self.measure_value_label(&label) <= self.plot_size.0 / 2.0)
    }

    /// Builds the x and y axes of `panel`. All panels share their y range, and also their x range if
    /// it is logarithmic. A scatter plot uses one range for both axes.
    pub fn build_axes(&self, panel: &Panel) -> (Axis, Axis) {
        let chart = self.chart;
        let is_scatter_plot = chart.find_max_bin_count().is_some();
        let x_axis = if is_scatter_plot || chart.x_axis.is_logarithmic() {
            self.build_x_axis(&chart.iter_marks().collect_vec())
        } else {
            self.build_x_axis(&panel.marks.iter().collect_vec())
        };
        if is_scatter_plot {
            return (x_axis.clone(), x_axis);
        }
        let y_values = chart.iter_marks().flat_map(Mark::list_data_points).map(|(_, y)| y);
        let extent = AxisExtent {
            length: self.plot_size.1,
            end_padding: 0.0,
            measure_label: &|_| 1.5 * self.font.size,
        };
        (x_axis, self.build_axis(&chart.y_axis.kind, &y_values.collect_vec(), &extent))
    }

    /// Builds the x axis for `marks`, with the least end padding that fits their value labels.
    fn build_x_axis(&self, marks: &[&Mark]) -> Axis {
        let (font, length) = (self.font, self.plot_size.0);
        let list_x_values = |mark: &&Mark| mark.list_data_points().into_iter().map(|(x, _)| x);
        let values = marks.iter().flat_map(list_x_values).collect_vec();
        let measure_mark = |mark: &&Mark| {
            let width = self.measure_value_label(&mark.format_value_label()?);
            Some((list_x_values(mark).reduce(f64::max)?, width))
        };
        let mut value_labels = marks.iter().filter_map(measure_mark).collect_vec();
        if !self.has_room_for_value_labels() {
            value_labels.clear();
        }

        let mut extent = AxisExtent {
            length,
            end_padding: 0.0,
            measure_label: &|label| font.measure_width(label) + 0.8 * font.size,
        };
        loop {
            let mut axis = self.build_axis(&self.chart.x_axis.kind, &values, &extent);
            let is_label_inside =
                |&(x, width): &(f64, f64)| axis.normalise_value(x) * length + width <= length;
            if value_labels.iter().all(is_label_inside) || extent.end_padding >= length / 2.0 {
                axis.remove_overflowing_tick(|position, label| {
                    position * length + font.measure_width(label) / 2.0
                        <= length + MAX_OVERHANG_EMS * font.size
                });
                return axis;
            }
            extent.end_padding += font.size;
        }
    }

    /// Returns the length of the x axis that a value label needs to the right of its mark.
    fn measure_value_label(&self, label: &str) -> f64 {
        self.font.measure_width(label)
            + (VALUE_LABEL_OFFSET_EMS - MAX_OVERHANG_EMS) * self.font.size
    }

    fn build_axis(&self, kind: &AxisKind, values: &[f64], extent: &AxisExtent) -> Axis {
        let (min, max) = values.iter().copied().minmax().into_option().unwrap_or_default();
        match kind {
            AxisKind::Numeric(unit, Scale::Linear) => Axis::new_linear(values, *unit, extent),
            AxisKind::Numeric(unit, Scale::Log) => Axis::new_logarithmic(values, *unit, extent),
            AxisKind::Parameter(scale) => {
                let exceeds_one_decade =
                    min >= 0.0 && values.iter().any(|&value| value > 0.0 && max > 10.0 * value);
                let is_logarithmic = scale.map_or(exceeds_one_decade, |scale| scale == Scale::Log);
                Axis::from_tick_values(values, is_logarithmic, extent)
            }
            AxisKind::Rows => Axis::from_categories(0..self.chart.series.len()).into_reversed(),
            AxisKind::Columns(_) => Axis::from_categories(min as usize..max as usize + 1),
        }
    }
}
