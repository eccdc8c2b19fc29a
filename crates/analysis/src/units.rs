//! Formatting of quantities, counts and user-supplied text for display.

use itertools::Itertools;

/// Follows the name of a solver that reports its own times. An asterisk would read as in A*.
pub const SELF_TIMED_MARKER: &str = "†";

/// Marks a preprocessing time or a memory size that includes the overhead of a process.
pub const OVERHEAD_MARKER: &str = "‡";

/// The unit of a quantity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// A duration, shown in ns, µs, ms or s.
    Nanoseconds,
    /// A size, shown in B, kB, MB or GB.
    Bytes,
    /// A count, shown with the suffix k, M, G or T.
    Count,
    /// A speed-up. One below 1 is shown as its reciprocal, as in "162× slower".
    Ratio,
    /// A cost divided by the optimal cost. Close to 1, so shown with four decimals.
    CostRatio,
    /// A percentage.
    Percent,
    /// A number with no suffix.
    Dimensionless,
}

impl Unit {
    /// Formats `value` to three significant digits, with its suffix.
    pub fn format_value(self, value: f64) -> String {
        self.format_with_interval(value, None)
    }

    /// Formats `value`, followed by `interval` unless that has zero width. A slow-down and its
    /// interval are inverted, as in "162× [150, 175] slower".
    pub fn format_with_interval(self, value: f64, interval: Option<(f64, f64)>) -> String {
        if self.is_slowdown(value) {
            return self.format_with_interval(value.recip(), interval.map(invert_interval))
                + " slower";
        }
        let (digits, suffix) = self.format_parts(value);
        let bounds = interval.filter(|(low, high)| low < high).map_or_default(|(low, high)| {
            format!(" [{}, {}]", self.format_parts(low).0, self.format_parts(high).0)
        });
        digits + suffix + &bounds
    }

    /// Whether `value` is a speed-up below 1 whose reciprocal is not shown as 1.00.
    pub fn is_slowdown(self, value: f64) -> bool {
        self == Self::Ratio && value > 0.0 && round_to_three_digits(value.recip()) > 1.0
    }

    /// Formats a round `value`, such as an axis tick, without trailing zeros.
    pub fn format_tick(self, value: f64) -> String {
        let (scale, suffix) = self.select_scale(value);
        // Rounding to nine significant digits removes the error of the division.
        let scaled: f64 = format!("{:.8e}", value / scale).parse().unwrap_or(value);
        if value == 0.0 { "0".to_owned() } else { format!("{scaled}{suffix}") }
    }

    /// The three significant digits of `value`, and its suffix.
    pub fn format_parts(self, value: f64) -> (String, &'static str) {
        let rounded = round_to_three_digits(value);
        let (scale, suffix) = self.select_scale(rounded);
        let scaled = if self == Self::CostRatio { value } else { rounded / scale };
        (self.format_digits(scaled), suffix)
    }

    /// The power of 1000 that scales `value` to the range 1 to 999, or the nearest one that has a
    /// suffix; and that suffix.
    pub fn select_scale(self, value: f64) -> (f64, &'static str) {
        let suffixes: &[&str] = match self {
            Self::Nanoseconds => &[" ns", " µs", " ms", " s"],
            Self::Bytes => &[" B", " kB", " MB", " GB"],
            Self::Count => &["", "k", "M", "G", "T"],
            Self::Ratio => &["×"],
            Self::Percent => &["%"],
            Self::CostRatio | Self::Dimensionless => &[""],
        };
        let power = (get_decimal_exponent(value) / 3).clamp(0, suffixes.len() as i32 - 1);
        (1000_f64.powi(power), suffixes[power as usize])
    }

    /// Formats `value`, unscaled, with decimals up to its third significant digit.
    pub fn format_digits(self, value: f64) -> String {
        let decimal_count = match self {
            Self::CostRatio => 4,
            _ => (2 - get_decimal_exponent(round_to_three_digits(value))).max(0),
        };
        format!("{value:.*}", decimal_count as usize)
    }
}

/// Converts the interval of a ratio to the interval of its reciprocal.
pub fn invert_interval((low, high): (f64, f64)) -> (f64, f64) {
    (high.recip(), low.recip())
}

fn round_to_three_digits(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}

/// The power of ten of the leading digit. Returns 2 for 0, so that 0 is shown without decimals.
fn get_decimal_exponent(value: f64) -> i32 {
    if value == 0.0 { 2 } else { (value.abs().log10() + 1e-9).floor() as i32 }
}

/// Formats `count` with thousands separators.
pub fn format_count(count: usize) -> String {
    let digits = count.to_string();
    digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}

/// Formats `count`, followed by `singular` if it is 1 and by `plural` otherwise.
pub fn format_plural(count: usize, singular: &str, plural: &str) -> String {
    format!("{} {}", format_count(count), if count == 1 { singular } else { plural })
}

/// Formats "1 query", "2 queries" and so on.
pub fn format_query_count(query_count: usize) -> String {
    format_plural(query_count, "query", "queries")
}

/// Replaces control characters, which are invalid in XML and can be terminal escapes, by U+FFFD.
pub fn sanitize_text(text: &str) -> String {
    let is_forbidden =
        |character: char| character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}');
    text.replace(is_forbidden, "\u{fffd}")
}

/// Quotes and joins `arguments` into a command for a POSIX shell.
pub fn format_shell_command(arguments: &[String]) -> String {
    arguments
        .iter()
        .map(|argument| shlex::try_quote(&sanitize_text(argument)).unwrap_or_default().into_owned())
        .join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slowdown_is_formatted_as_reciprocal() {
        let texts = [0.006_19, 0.999, 2.0, 0.0].map(|speedup| Unit::Ratio.format_value(speedup));
        assert_eq!(texts, ["162× slower", "0.999×", "2.00×", "0×"]);
        let text = Unit::Ratio.format_with_interval(0.25, Some((0.2, 0.5)));
        assert_eq!(text, "4.00× [2.00, 5.00] slower");
    }

    #[test]
    fn formatting_uses_three_significant_digits_and_scaled_unit() {
        let times = [0.0, 7.0, 999.4, 999.6, 12_345.0, 2e9, 7.2e12]
            .map(|time_ns| Unit::Nanoseconds.format_value(time_ns));
        assert_eq!(times, ["0 ns", "7.00 ns", "999 ns", "1.00 µs", "12.3 µs", "2.00 s", "7200 s"]);
        assert_eq!(Unit::Dimensionless.format_value(0.001_234), "0.00123");
        assert_eq!(
            [0.5, 100.0, 2500.0].map(|value| Unit::Count.format_tick(value)),
            ["0.5", "100", "2.5k"]
        );
        assert_eq!([0, 999, 1_234_567].map(format_count), ["0", "999", "1,234,567"]);
    }
}
