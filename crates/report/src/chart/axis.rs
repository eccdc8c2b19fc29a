//! Axis ranges and ticks, as a plotters coordinate type.

use std::ops::Range;

use itertools::Itertools;
use pathlab_analysis::units::Unit;
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

const MAX_TICKS: usize = 9;
/// The padding at each end of an axis, as a fraction of the data range.
const PADDING_FRACTION: f64 = 0.05;
/// The tick values within one decade of a logarithmic axis, from densest to sparsest.
const LOG_TICK_MANTISSAS: [&[f64]; 4] =
    [&[1.0, 1.5, 2.0, 3.0, 5.0, 7.0], &[1.0, 2.0, 5.0], &[1.0, 3.0], &[1.0]];
const MAX_DECADES_PER_TICK: i32 = 20;
/// A logarithmic axis of plain numbers with a tick outside this range is labelled in powers of ten.
const DECIMAL_TICK_RANGE: Range<f64> = 0.009..999.0;

/// A range of values with labelled ticks.
///
/// The *position* of a value is the value itself or, on a logarithmic axis, its base-10 logarithm.
#[derive(Clone)]
pub struct Axis {
    start_position: f64,
    end_position: f64,
    /// The position at which a logarithmic axis shows 0. `None` on a linear axis.
    zero_position: Option<f64>,
    /// The value and label of each tick.
    ticks: Vec<(f64, String)>,
}

/// The space available to an axis, in drawing units.
pub struct AxisExtent<'a> {
    pub length: f64,
    /// The length reserved beyond the maximum value, for the labels of marks.
    pub end_padding: f64,
    /// Returns the length that a tick label occupies along the axis, including spacing.
    pub measure_label: &'a dyn Fn(&str) -> f64,
}

impl Axis {
    /// Creates a linear axis that includes 0 or, for a cost ratio, 1.
    pub fn new_linear(values: &[f64], unit: Unit, extent: &AxisExtent) -> Self {
        let (origin, default_range) =
            if unit == Unit::CostRatio { (1.0, 0.01) } else { (0.0, 1.0) };
        let (min, max) = values.iter().copied().minmax().into_option().unwrap_or((0.0, 1.0));
        let min = min.min(origin);
        let max = if max > min + 1e-9 { max } else { min + default_range };

        let round_steps = (-9..20).flat_map(|exponent| {
            [1.0, 2.0, 2.5, 5.0].map(|mantissa| mantissa * 10_f64.powi(exponent))
        });
        // Path costs use the unit of counts, and may all be below 1.
        let has_integer_ticks = unit == Unit::Count && max >= 1.0;
        let is_valid_step = |step: &f64| {
            (max - min) / step <= MAX_TICKS as f64 && (!has_integer_ticks || step.fract() == 0.0)
        };
        let unticked_axis = Self::from_positions(min, max, None, extent);
        let build_axis = |step: f64| {
            let first_multiple = (unticked_axis.start_position / step).ceil() as i64;
            let last_multiple = (unticked_axis.end_position / step) as i64;
            let values = (first_multiple..=last_multiple).map(|multiple| multiple as f64 * step);
            unticked_axis.clone().with_ticks(values, unit)
        };
        let axis = round_steps
            .filter(is_valid_step)
            .map(build_axis)
            .find(|axis| axis.has_readable_ticks(extent));
        axis.unwrap_or(unticked_axis)
    }

    /// Creates a logarithmic axis with the densest round ticks that fit, including one near each end
    /// of the data.
    pub fn new_logarithmic(values: &[f64], unit: Unit, extent: &AxisExtent) -> Self {
        let positions = values.iter().filter(|&&value| value > 0.0).map(|value| value.log10());
        let (min, max) = positions.minmax().into_option().unwrap_or((0.0, 0.0));
        // A range below 0.4 decades would magnify noise, and might not contain two ticks.
        let widening = (0.2 - (max - min) / 2.0).max(0.0);
        let (min, max) = (min - widening, max + widening);

        let build_axis = |(mantissas, decade_step): (&[f64], i32)| {
            let round_values = (min as i32 - decade_step - 1..=max as i32 + decade_step + 1)
                .filter(|exponent| exponent % decade_step == 0)
                .flat_map(|exponent| {
                    mantissas.iter().map(move |mantissa| mantissa * 10_f64.powi(exponent))
                })
                .collect_vec();
            // Where the data passes the outermost tick by more than this, extend to the next tick.
            let max_overhang = 0.6 * f64::from(decade_step) / mantissas.len() as f64;
            let iter_positions = || round_values.iter().map(|value| value.log10());
            let start = iter_positions()
                .rfind(|&position| position <= min + max_overhang)
                .map_or(min, |position| position.min(min));
            let end = iter_positions()
                .find(|&position| position >= max - max_overhang)
                .map_or(max, |position| position.max(max));

            let has_zero = values.contains(&0.0);
            let zero_position =
                if has_zero { start - (0.2 * (end - start)).max(max_overhang) } else { start };
            let axis = Self::from_positions(zero_position, end, Some(zero_position), extent);
            let tick_range = start - PADDING_FRACTION * (end - start)..=axis.end_position;
            let tick_values =
                round_values.iter().copied().filter(|value| tick_range.contains(&value.log10()));
            axis.with_ticks(has_zero.then_some(0.0).into_iter().chain(tick_values), unit)
        };
        let powers_of_ten: &[f64] = &[1.0];
        (LOG_TICK_MANTISSAS.into_iter().map(|mantissas| (mantissas, 1)))
            .chain((2..=MAX_DECADES_PER_TICK).map(|decade_step| (powers_of_ten, decade_step)))
            .map(build_axis)
            .find(|axis| axis.has_readable_ticks(extent))
            .unwrap_or_else(|| build_axis((powers_of_ten, MAX_DECADES_PER_TICK)))
    }

    /// Creates an axis with a tick at each of `values`, except where labels would overlap.
    pub fn from_tick_values(values: &[f64], is_logarithmic: bool, extent: &AxisExtent) -> Self {
        let values = values.iter().copied().sorted_by(f64::total_cmp).dedup().collect_vec();
        let (min, max) = (values[0], values[values.len() - 1]);
        let mut axis = if is_logarithmic {
            Self::new_logarithmic(&values, Unit::Dimensionless, extent)
        } else {
            Self::from_positions(min, max.max(min + 1e-9), None, extent)
        };
        axis.ticks.clear();
        for value in values {
            axis.ticks.push((value, Unit::Dimensionless.format_tick(value)));
            if !axis.has_disjoint_labels(extent) {
                axis.ticks.pop();
            }
        }
        axis
    }

    /// Creates a categorical axis with an unlabelled tick at each of `indices`.
    pub fn from_categories(indices: Range<usize>) -> Self {
        Self {
            start_position: indices.start as f64 - 0.5,
            end_position: indices.end as f64 - 0.5,
            zero_position: None,
            ticks: indices.map(|index| (index as f64, String::new())).collect(),
        }
    }

    /// Swaps the two ends of the axis.
    pub fn into_reversed(self) -> Self {
        Self { start_position: self.end_position, end_position: self.start_position, ..self }
    }

    pub fn iter_labels(&self) -> impl Iterator<Item = &String> {
        self.ticks.iter().map(|(_, label)| label)
    }

    /// Removes the last tick unless `fits(position, label)`, where the position is from 0 to 1.
    pub fn remove_overflowing_tick(&mut self, fits: impl Fn(f64, &str) -> bool) {
        if self
            .ticks
            .last()
            .is_some_and(|(value, label)| !fits(self.normalise_value(*value), label))
        {
            self.ticks.pop();
        }
    }

    /// Creates an axis without ticks that covers the positions `min..=max` and the padding.
    fn from_positions(min: f64, max: f64, zero_position: Option<f64>, extent: &AxisExtent) -> Self {
        let padding = PADDING_FRACTION * (max - min);
        let reserved_fraction = (extent.end_padding / extent.length).min(0.5);
        let range = (max - min + 2.0 * padding) / (1.0 - reserved_fraction);
        let start_position = min - padding;
        let end_position = start_position + range;
        Self { start_position, end_position, zero_position, ticks: Vec::new() }
    }

    fn with_ticks(self, values: impl Iterator<Item = f64>, unit: Unit) -> Self {
        let values = values.collect_vec();
        let has_powers_of_ten = self.zero_position.is_some()
            && matches!(unit, Unit::Ratio | Unit::Count | Unit::Dimensionless)
            && values.iter().any(|value| *value > 0.0 && !DECIMAL_TICK_RANGE.contains(value));
        let format_label = |value: f64| match unit {
            _ if value == 0.0 => "0".to_owned(),
            _ if has_powers_of_ten => format_power_of_ten(value),
            Unit::Ratio => Unit::Dimensionless.format_tick(value) + "×",
            _ => unit.format_tick(value),
        };
        Self {
            ticks: values.into_iter().map(|value| (value, format_label(value))).collect(),
            ..self
        }
    }

    /// Maps `value` to 0 at the start of the axis and 1 at its end.
    pub fn normalise_value(&self, value: f64) -> f64 {
        let position = match self.zero_position {
            None => value,
            Some(_) if value > 0.0 => value.log10(),
            Some(zero_position) => zero_position,
        };
        (position - self.start_position) / (self.end_position - self.start_position)
    }

    fn has_readable_ticks(&self, extent: &AxisExtent) -> bool {
        self.ticks.len() <= MAX_TICKS && self.has_disjoint_labels(extent)
    }

    fn has_disjoint_labels(&self, extent: &AxisExtent) -> bool {
        let measure_label = extent.measure_label;
        self.ticks.array_windows().all(|[(value, label), (next_value, next_label)]| {
            let fraction = self.normalise_value(*next_value) - self.normalise_value(*value);
            fraction * extent.length >= measure_label(label).midpoint(measure_label(next_label))
        })
    }
}

/// Formats a round, positive `value` as in "10⁴" or "3×10⁻²".
fn format_power_of_ten(value: f64) -> String {
    const SUPERSCRIPT_DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let exponent = (value.log10() + 1e-9).floor() as i32;
    let superscript: String = (exponent.to_string().chars())
        .map(|character| character.to_digit(10))
        .map(|digit| digit.map_or('⁻', |digit| SUPERSCRIPT_DIGITS[digit as usize]))
        .collect();
    match Unit::Dimensionless.format_tick(value / 10_f64.powi(exponent)).as_str() {
        mantissa if exponent == 0 => mantissa.to_owned(),
        "1" => format!("10{superscript}"),
        mantissa => format!("{mantissa}×10{superscript}"),
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, &value: &f64, (start, end): (i32, i32)) -> i32 {
        start + (f64::from(end - start) * self.normalise_value(value)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        // "Light" points are plotters' minor grid lines, which these charts omit.
        if hint.weight().allow_light_points() {
            return Vec::new();
        }
        self.ticks.iter().map(|&(value, _)| value).collect()
    }

    fn range(&self) -> Range<f64> {
        let is_logarithmic = self.zero_position.is_some();
        let get_value = |position| if is_logarithmic { 10_f64.powf(position) } else { position };
        get_value(self.start_position)..get_value(self.end_position)
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        self.ticks
            .iter()
            .find(|(tick_value, _)| tick_value.total_cmp(value).is_eq())
            .map_or_default(|(_, label)| label.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Fits six labels.
    const EXTENT: AxisExtent =
        AxisExtent { length: 6.0, end_padding: 0.0, measure_label: &|_| 1.0 };

    fn list_labels(axis: &Axis) -> Vec<&str> {
        axis.ticks.iter().map(|(_, label)| label.as_str()).collect()
    }

    fn create_time_axis(values: &[f64]) -> Axis {
        Axis::new_logarithmic(values, Unit::Nanoseconds, &EXTENT)
    }

    #[test]
    fn logarithmic_axis_has_round_ticks() {
        let wide_axis = create_time_axis(&[700.0, 3e6]);
        assert_eq!(list_labels(&wide_axis), ["1 µs", "10 µs", "100 µs", "1 ms"]);
        let narrow_axis = create_time_axis(&[1234.0]);
        assert_eq!(list_labels(&narrow_axis), ["700 ns", "1 µs", "1.5 µs", "2 µs"]);
    }

    #[test]
    fn logarithmic_axis_maps_zero_below_positive_values() {
        let axis = create_time_axis(&[0.0, 10.0, 1e5]);
        assert!((1..axis.map(&10.0, (0, 1000))).contains(&axis.map(&0.0, (0, 1000))));
    }

    #[test]
    fn logarithmic_axis_has_tick_near_minimum_when_short() {
        let extent = AxisExtent { length: 3.0, ..EXTENT };
        let axis = Axis::new_logarithmic(&[0.02, 0.3, 1.0, 150.0], Unit::Ratio, &extent);
        assert_eq!(list_labels(&axis), ["0.01×", "1×", "100×"]);
    }

    #[test]
    fn wide_logarithmic_axis_has_powers_of_ten() {
        let axis = Axis::new_logarithmic(&[0.1, 1e3], Unit::Ratio, &EXTENT);
        assert_eq!(list_labels(&axis), ["10⁻¹", "1", "10¹", "10²", "10³"]);
        assert_eq!([3e4, 1.5e-12].map(format_power_of_ten), ["3×10⁴", "1.5×10⁻¹²"]);
    }

    #[test]
    fn linear_axis_ticks_depend_on_unit() {
        assert_eq!(list_labels(&Axis::new_linear(&[1.0], Unit::Count, &EXTENT)), ["0", "1"]);
        let ratio_axis = Axis::new_linear(&[1.0, 1.011], Unit::CostRatio, &EXTENT);
        assert_eq!(list_labels(&ratio_axis), ["1", "1.0025", "1.005", "1.0075", "1.01"]);
    }

    #[test]
    fn from_tick_values_omits_overlapping_labels() {
        let axis = Axis::from_tick_values(&[2.0, 1.0, 1.01, 1.5], false, &EXTENT);
        assert_eq!(list_labels(&axis), ["1", "1.5", "2"]);
    }
}
