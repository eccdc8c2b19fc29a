//! Builds columns of numbers: scales them to one unit, rounds them and aligns them.

use itertools::{Itertools, izip};
use pathlab_analysis::units::{Unit, format_count};

use crate::table::model::{Cell, Column, NO_VALUE};

/// A value before it is scaled and formatted as a [`Cell`].
#[derive(Clone, Copy, Default)]
pub struct NumericEntry {
    pub value: Option<f64>,
    /// The standard deviation, which is shown after `value` and a ± sign.
    pub deviation: Option<f64>,
    pub is_best: bool,
    /// The number of queries that other solvers solved and that `value` does not cover. If it is
    /// positive, the value is shown in brackets.
    pub missing_count: usize,
}

impl NumericEntry {
    fn is_bracketed(&self) -> bool {
        self.missing_count > 0 && self.value.is_some()
    }

    /// The text before and from the alignment point: the ± sign or, without one, the decimal point.
    fn format_parts(&self, unit: Unit, scale: f64, aligns_deviations: bool) -> (String, String) {
        let Some(value) = self.value else { return (NO_VALUE.to_owned(), String::new()) };
        let (integer, fraction) = split_digits(&unit.format_digits(value / scale));
        if !aligns_deviations {
            return (integer, fraction);
        }
        let deviation_text = self.deviation.map_or_default(|deviation| {
            let decimal_count = fraction.len().saturating_sub(1);
            let (integer, fraction) =
                split_digits(&format!("{:.decimal_count$}", deviation / scale));
            format!(" ± {integer}{fraction}")
        });
        (integer + &fraction, deviation_text)
    }
}

/// The integer part with thousands separators, and the fractional part with its decimal point.
fn split_digits(digits: &str) -> (String, String) {
    let (integer, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
    (integer.parse().map_or(integer.to_owned(), format_count), fraction.to_owned())
}

/// The characters that give all `suffixes` the same width. Digits have one width, and so do
/// commas and points.
fn compute_paddings(suffixes: &[String]) -> Vec<String> {
    const WIDTH_CLASSES: [(&str, &str); 3] = [("±", " ± "), (".,", "."), ("0123456789", "0")];
    let mut paddings = vec![String::new(); suffixes.len()];
    for (characters, filler) in WIDTH_CLASSES {
        let count_matches =
            |suffix: &String| suffix.matches(|character| characters.contains(character)).count();
        let max_count = suffixes.iter().map(count_matches).max().unwrap_or(0);
        for (padding, suffix) in paddings.iter_mut().zip(suffixes) {
            *padding += &filler.repeat(max_count - count_matches(suffix));
        }
    }
    paddings
}

impl From<Option<f64>> for NumericEntry {
    fn from(value: Option<f64>) -> Self {
        Self { value, ..Self::default() }
    }
}

impl Column {
    /// Shows `entries` in one multiple of `unit`, aligned at the decimal point.
    pub fn from_numbers(
        header: &str,
        unit: Unit,
        entries: impl IntoIterator<Item = impl Into<NumericEntry>>,
    ) -> Self {
        let entries: Vec<NumericEntry> = entries.into_iter().map_into().collect();
        Self::from_scaled_numbers(header, unit, select_scale(unit, &entries), &entries)
    }

    /// Like [`Self::from_numbers`], with a result of [`select_scale`] that columns can share.
    pub fn from_scaled_numbers(
        header: &str,
        unit: Unit,
        (scale, unit_suffix): (f64, &'static str),
        entries: &[NumericEntry],
    ) -> Self {
        let has_deviations = entries.iter().any(|entry| entry.deviation.is_some());
        let (prefixes, suffixes): (Vec<_>, Vec<_>) =
            entries.iter().map(|entry| entry.format_parts(unit, scale, has_deviations)).unzip();
        let bracket_padding = if entries.iter().any(NumericEntry::is_bracketed) { ")" } else { "" };

        let build_cell = |(entry, prefix, suffix, digit_padding): (&NumericEntry, _, _, String)| {
            let (text, padding) = if entry.is_bracketed() {
                (format!("({prefix}{suffix})"), digit_padding)
            } else {
                (format!("{prefix}{suffix}"), digit_padding + bracket_padding)
            };
            Cell {
                text,
                padding,
                value: entry.value.map(|value| value / scale),
                deviation: entry.deviation.map(|deviation| deviation / scale),
                is_best: entry.is_best,
                csv_text: None,
                missing_count: entry.missing_count,
            }
        };
        let unit_label = match unit_suffix {
            "k" => "thousands",
            "M" => "millions",
            "G" => "billions",
            _ => unit_suffix.trim(),
        };
        Self {
            header: header.to_owned(),
            unit: unit_label,
            cells: izip!(entries, &prefixes, &suffixes, compute_paddings(&suffixes))
                .map(build_cell)
                .collect(),
            note: None,
        }
    }
}

/// The scale and the suffix that suit the smallest positive value of `entries`.
pub fn select_scale<'a>(
    unit: Unit,
    entries: impl IntoIterator<Item = &'a NumericEntry>,
) -> (f64, &'static str) {
    let positive_values =
        entries.into_iter().filter_map(|entry| entry.value).filter(|&value| value > 0.0);
    let (min_value, max_value) = positive_values.minmax().into_option().unwrap_or((1.0, 1.0));
    // 0.327 and 98.2 are easier to read than 327 and 98,192.
    let has_five_digits = max_value >= 10_000.0 * unit.select_scale(min_value).0;
    unit.select_scale(if has_five_digits { 10.0 * min_value } else { min_value })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numeric_column_uses_one_unit_and_aligns_decimal_points() {
        let entries = [(Some(950.0), 0), (Some(23_456_700.0), 0), (Some(12_340.0), 7), (None, 0)];
        let entries = entries.map(|(value, missing_count)| NumericEntry {
            value: value.map(|value| 10.0 * value),
            missing_count,
            ..NumericEntry::default()
        });
        let column = Column::from_numbers("mean", Unit::Nanoseconds, entries);
        assert_eq!(column.format_title(), "mean (µs)");
        let padded_cells =
            column.cells.iter().map(|cell| format!("{}|{}", cell.text, cell.padding));
        assert_eq!(padded_cells.collect_vec(), ["9.50|)", "234,567|.00)", "(123)|.00", "–|.00)"]);
    }

    #[test]
    fn column_with_deviations_aligns_plus_minus_signs() {
        let entries = [(1234.0, Some(1500.0)), (2.5, Some(0.251)), (7.0, None)]
            .map(|(value, deviation)| NumericEntry { deviation, ..Some(value).into() });
        let column = Column::from_numbers("mean", Unit::Count, entries);
        let padded_cells =
            column.cells.iter().map(|cell| format!("{}|{}", cell.text, cell.padding));
        assert_eq!(
            padded_cells.collect_vec(),
            ["1,234 ± 1,500|", "2.50 ± 0.25|0", "7.00| ± .0000"]
        );
    }
}
