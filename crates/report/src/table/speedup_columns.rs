//! The columns of a speed-up and of its confidence interval.

use pathlab_analysis::metric::Measure;
use pathlab_analysis::paired_comparison::PairedComparison;
use pathlab_analysis::statistics::Average;
use pathlab_analysis::units::{Unit, invert_interval};

use crate::table::model::{Cell, Column, NO_VALUE};

/// Returns the columns of the speed-ups in `measure`, and of their intervals. If `measure` is a
/// time, a slow-down is shown as its reciprocal in every format but CSV.
pub fn build_speedup_columns(
    header: &str,
    measure: &Measure,
    comparisons: &[PairedComparison],
    average: Average,
) -> [Column; 2] {
    let is_time = measure.get_unit() == Unit::Nanoseconds;
    let select_slowdown = |speedup: Option<f64>| {
        speedup.filter(|&speedup| is_time && Unit::Ratio.is_slowdown(speedup))
    };
    let speedups = comparisons.iter().map(|comparison| comparison.get_speedup(average));
    // A slow-down is left out at first, so that its decimals do not widen the padding of the others.
    let aligned_speedups =
        speedups.clone().map(|speedup| speedup.filter(|_| select_slowdown(speedup).is_none()));
    let mut speedup_column = Column::from_numbers(header, Unit::Ratio, aligned_speedups);
    let mut interval_column = Column::from_texts("95% interval", []);
    for (cell, comparison) in speedup_column.cells.iter_mut().zip(comparisons) {
        let slowdown = select_slowdown(comparison.get_speedup(average));
        if let Some(speedup) = slowdown {
            let text = Unit::Ratio.format_value(speedup);
            *cell = Cell { text, value: slowdown, ..Cell::default() };
        }
        let interval = comparison.get_interval(average);
        interval_column.cells.push(build_interval_cell(interval, slowdown.is_some()));
    }
    [speedup_column, interval_column]
}

/// The cell's value, by which the page sorts it, is the lower bound of `interval`.
fn build_interval_cell(interval: Option<(f64, f64)>, is_slowdown: bool) -> Cell {
    let Some(interval) = interval.filter(|(low, high)| low < high) else {
        return Cell { text: NO_VALUE.to_owned(), ..Cell::default() };
    };
    let format_interval = |(low, high)| {
        format!("[{}, {}]", Unit::Ratio.format_digits(low), Unit::Ratio.format_digits(high))
    };
    let text = if is_slowdown {
        format_interval(invert_interval(interval)) + " slower"
    } else {
        format_interval(interval)
    };
    let csv_text = Some(format_interval(interval));
    Cell { text, value: Some(interval.0), csv_text, ..Cell::default() }
}
