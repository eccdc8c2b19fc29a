//! Moving AI `.scen` files.
//!
//! A row has nine fields: bucket, map name, map width, map height, start x, start y, goal x, goal y
//! and reference cost. The legacy format omits the width and the height.

use std::collections::HashMap;
use std::fmt::{Display, Write};

use itertools::Itertools;
use pathlab_core::{Cost, Grid, Movement, Point, Query, ReferenceCost};

use crate::error::{InputError, quote_excerpt};
use crate::lines::{decode_text, enumerate_non_blank_lines};

/// The content of a scenario file.
#[derive(Debug, PartialEq)]
pub struct ScenarioFile {
    /// The distinct map names, as written, in order of first occurrence.
    pub map_names: Vec<String>,
    /// The queries, in file order.
    pub rows: Vec<ScenarioRow>,
}

/// One query of a scenario file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScenarioRow {
    /// The 1-based line number.
    pub line_number: usize,
    /// The bucket, which groups queries of similar length; `None` if the field is not an integer.
    pub bucket: Option<u32>,
    /// An index into [`ScenarioFile::map_names`].
    pub map_index: usize,
    /// The width and the height of the map; `None` in the legacy format.
    pub map_size: Option<(i32, i32)>,
    /// The start and the goal.
    pub query: Query,
    /// The optimal cost according to the file.
    pub reference_cost: ReferenceCost,
}

impl ScenarioRow {
    /// Removes the movement model of the reference costs if they are all 0, unless that is correct
    /// for every query.
    pub(crate) fn mark_placeholder_costs(rows: &mut [Self]) {
        let are_costs_placeholders = rows.iter().all(|row| row.reference_cost.value == 0.0)
            && rows.iter().any(|row| row.query.start != row.query.goal);
        if are_costs_placeholders {
            for row in rows {
                row.reference_cost.movement = None;
            }
        }
    }
}

/// Returns the text of a `.scen` file. A cost of `None` means that there is no path.
pub fn format_scenario(
    map_name: &str,
    grid: &Grid,
    queries: impl IntoIterator<Item = (Query, Option<Cost>)>,
) -> String {
    let (width, height) = (grid.width(), grid.height());
    let (min_cell_cost, _) = grid.get_cost_range();
    let decimal_count = count_cost_decimals(min_cell_cost);
    let mut text = "version 1\n".to_owned();
    for (Query { start, goal }, cost) in queries {
        let cost = cost.unwrap_or_default().to_f64();
        let bucket = (cost / 4.0) as u64;
        let endpoints = format!("{}\t{}\t{}\t{}", start.x, start.y, goal.x, goal.y);
        let _ = writeln!(
            text,
            "{bucket}\t{map_name}\t{width}\t{height}\t{endpoints}\t{cost:.decimal_count$}"
        );
    }
    text
}

/// Returns the number of decimals of a file's reference costs: eight, as in Moving AI's files, and
/// more if `min_cost` needs them for nine significant digits. Every row has the same number,
/// because [`DecimalPrecision`] is per file.
pub(crate) fn count_cost_decimals(min_cost: f64) -> usize {
    (9 - count_integer_digits(min_cost)).max(8) as usize
}

/// Parses a `.scen` file, which must have at least one query. `file_name` is used only in errors.
pub fn parse_scenario(bytes: &[u8], file_name: &dyn Display) -> Result<ScenarioFile, InputError> {
    let text = decode_text(bytes).map_err(|error| error.with_file(file_name))?;
    let mut parser = ScenarioParser::default();
    for (line_number, line) in enumerate_non_blank_lines(&text) {
        parser
            .parse_line(line_number, line)
            .map_err(|error| InputError::from_line(file_name, line_number, error))?;
    }
    if parser.rows.is_empty() {
        let message = if text.trim().is_empty() {
            "the file is empty, so it contains no queries"
        } else {
            "the file contains no queries"
        };
        return Err(InputError::from_line(file_name, 1, message));
    }
    Ok(parser.into_scenario())
}

/// An error in one line of a scenario file.
#[derive(Debug, thiserror::Error)]
pub(crate) enum RowError {
    #[error("the file looks like a map, not a scenario; the files may be swapped")]
    MapHeader,
    #[error("the row has {actual} fields, expected {expected}")]
    FieldCountMismatch { expected: usize, actual: usize },
    #[error("{name} {} is not an integer", quote_excerpt(field))]
    InvalidInteger { name: &'static str, field: String },
    #[error("reference cost {} is not a finite, non-negative number", quote_excerpt(field))]
    InvalidCost { field: String },
}

#[derive(Default)]
struct ScenarioParser<'a> {
    map_indices: HashMap<&'a str, usize>,
    /// Most rows repeat this name, which saves a lookup in `map_indices`.
    previous_map_name: &'a str,
    rows: Vec<ScenarioRow>,
    cost_precision: DecimalPrecision,
    /// The fields after the map name in the current line. The buffer is reused for every line.
    fields: Vec<&'a str>,
}

impl<'a> ScenarioParser<'a> {
    /// The number of fields after the map size: four coordinates and the reference cost.
    const QUERY_FIELD_COUNT: usize = 5;

    /// Appends the row in `line`, unless `line` is a comment, a title or a header.
    fn parse_line(&mut self, line_number: usize, line: &'a str) -> Result<(), RowError> {
        let unquoted_line = line.trim_start_matches('"');
        let has_prefix = |prefix: &str| {
            unquoted_line.get(..prefix.len()).is_some_and(|text| text.eq_ignore_ascii_case(prefix))
        };
        if has_prefix("#") || has_prefix("//") || has_prefix("version") {
            return Ok(());
        }
        if has_prefix("type octile") {
            return Err(RowError::MapHeader);
        }
        let map_name = split_row(line, &mut self.fields);
        if self.rows.is_empty() && is_title_or_column_names(line, map_name, &self.fields) {
            return Ok(());
        }

        // The first row determines the format of the file.
        let is_legacy = match self.rows.first() {
            Some(first_row) => first_row.map_size.is_none(),
            None => self.fields.len() == Self::QUERY_FIELD_COUNT,
        };
        let (map_size, fields) = match (is_legacy, self.fields.as_slice()) {
            (false, [width, height, fields @ ..]) if fields.len() == Self::QUERY_FIELD_COUNT => {
                let width = parse_integer("map width", width)?;
                let height = parse_integer("map height", height)?;
                (Some((width, height)), fields)
            }
            (true, fields) if fields.len() == Self::QUERY_FIELD_COUNT => (None, fields),
            (_, fields) => {
                return Err(RowError::FieldCountMismatch {
                    expected: if is_legacy { 7 } else { 9 },
                    actual: 1 + usize::from(!map_name.is_empty()) + fields.len(),
                });
            }
        };
        let start =
            Point::new(parse_integer("start x", fields[0])?, parse_integer("start y", fields[1])?);
        let goal =
            Point::new(parse_integer("goal x", fields[2])?, parse_integer("goal y", fields[3])?);
        let reference_cost = ReferenceCost {
            value: self.cost_precision.parse_cost(fields[4])?,
            tolerance: 0.0,
            movement: Some(Movement::default()),
        };
        let map_count = self.map_indices.len();
        let map_index = match self.rows.last() {
            Some(previous_row) if map_name == self.previous_map_name => previous_row.map_index,
            _ => *self.map_indices.entry(map_name).or_insert(map_count),
        };
        self.previous_map_name = map_name;
        let leading_digits = unquoted_line.split(|c: char| !c.is_ascii_digit()).next();
        self.rows.push(ScenarioRow {
            line_number,
            bucket: leading_digits.and_then(|digits| digits.parse().ok()),
            map_index,
            map_size,
            query: Query { start, goal },
            reference_cost,
        });
        Ok(())
    }

    /// Sets the properties of the reference costs that depend on all rows.
    fn into_scenario(self) -> ScenarioFile {
        let Self { map_indices, mut rows, cost_precision, .. } = self;
        ScenarioRow::mark_placeholder_costs(&mut rows);
        for ScenarioRow { reference_cost, .. } in &mut rows {
            reference_cost.tolerance = cost_precision.compute_tolerance(reference_cost.value);
        }
        let sorted_maps = map_indices.into_iter().sorted_by_key(|&(_, index)| index);
        ScenarioFile { map_names: sorted_maps.map(|(name, _)| name.to_owned()).collect(), rows }
    }
}

fn is_title_or_column_names(line: &str, map_name: &str, fields: &[&str]) -> bool {
    let number_count = fields.iter().filter(|field| field.parse::<f64>().is_ok()).count();
    let has_bucket_and_map_name = line.starts_with(|c: char| c.is_ascii_digit())
        && map_name.to_ascii_lowercase().ends_with(".map");
    number_count < 3 && !has_bucket_and_map_name
}

/// Returns the map name in `row`, and replaces the content of `fields` with the fields after it.
/// The character that follows the bucket is the row's delimiter.
fn split_row<'a>(row: &'a str, fields: &mut Vec<&'a str>) -> &'a str {
    const MAX_FIELDS: usize = 64;
    let trim_field = |field: &'a str| field.trim().trim_matches('"');
    let is_possible_delimiter = |c: char| c.is_whitespace() || matches!(c, ',' | ';' | '|');
    let after_bucket = row.trim_start_matches(|c| !is_possible_delimiter(c));
    let delimiter =
        after_bucket.trim_start_matches(' ').chars().next().filter(|&c| is_possible_delimiter(c));
    let is_delimiter = |c: char| match delimiter {
        Some(delimiter) if !delimiter.is_whitespace() => c == delimiter,
        _ => c.is_whitespace(),
    };
    let remainder = after_bucket.trim_start_matches(|c: char| c == ' ' || is_delimiter(c));

    // The map name may contain the delimiter, so the search for its end starts at its extension.
    let extension_index =
        remainder.as_bytes().windows(4).rposition(|window| window.eq_ignore_ascii_case(b".map"));
    let search_start = extension_index.or_else(|| remainder.find('\t')).unwrap_or(0);
    let name_end = remainder[search_start..]
        .find(is_delimiter)
        .map_or(remainder.len(), |offset| search_start + offset);
    let (map_name, after_name) = remainder.split_at(name_end);

    fields.clear();
    let is_plain_byte = |byte| matches!(byte, b'0'..=b'9' | b'.' | b'\t');
    if is_delimiter('\t') && after_name.bytes().all(is_plain_byte) {
        // The rows of a published scenario need no decoding or trimming.
        fields.extend(after_name.split_ascii_whitespace().take(MAX_FIELDS));
    } else {
        let trimmed_fields = after_name.split(is_delimiter).map(trim_field);
        fields.extend(trimmed_fields.filter(|field| !field.is_empty()).take(MAX_FIELDS));
    }
    trim_field(map_name)
}

/// Parses an integer, which may end in `.0`. `name` identifies the field in an error.
fn parse_integer(name: &'static str, field: &str) -> Result<i32, RowError> {
    let digits = field.trim_suffix(".0");
    digits.parse().map_err(|_| RowError::InvalidInteger { name, field: field.to_owned() })
}

/// The precision of a file's reference costs, as the maximum over all rows. One row is not enough,
/// because legacy files omit trailing zeros: `5` may mean 5.00000.
#[derive(Debug, Default)]
pub(crate) struct DecimalPrecision {
    fraction_digit_count: i32,
    significant_digit_count: i32,
}

impl DecimalPrecision {
    /// Parses a cost with a decimal point or a decimal comma, and records its precision.
    pub fn parse_cost(&mut self, field: &str) -> Result<f64, RowError> {
        const MAX_DIGITS: i32 = 30;
        let field = field.replace(',', ".");
        let Some(cost) = field.parse().ok().filter(|cost: &f64| cost.is_finite() && *cost >= 0.0)
        else {
            return Err(RowError::InvalidCost { field });
        };
        let (mantissa, exponent) = field.split_once(['e', 'E']).unwrap_or((&field, "0"));
        let fraction = mantissa.split_once('.').map_or("", |(_, fraction)| fraction);
        let fraction_digit_count = (fraction.len().min(MAX_DIGITS as usize) as i32)
            .saturating_sub(exponent.parse().unwrap_or(0))
            .clamp(-MAX_DIGITS, MAX_DIGITS);
        let significant_digit_count = count_integer_digits(cost) + fraction_digit_count;
        self.fraction_digit_count = self.fraction_digit_count.max(fraction_digit_count);
        self.significant_digit_count = self.significant_digit_count.max(significant_digit_count);
        Ok(cost)
    }

    /// Returns the maximum absolute error of `cost`: one unit in its last digit, plus the error from
    /// an inexact √2.
    pub fn compute_tolerance(&self, cost: f64) -> f64 {
        /// Moving AI's costs were computed with √2 = 1.414213562.
        const SQRT2_RELATIVE_ERROR: f64 = 3e-10;
        const LEGACY_SIGNIFICANT_DIGITS: i32 = 6;
        let integer_digit_count = count_integer_digits(cost);
        let last_digit_exponent = if self.fraction_digit_count == 0 {
            (integer_digit_count - LEGACY_SIGNIFICANT_DIGITS).min(-1)
        } else {
            (integer_digit_count - self.significant_digit_count).max(-self.fraction_digit_count)
        };
        SQRT2_RELATIVE_ERROR * cost + 10_f64.powi(last_digit_exponent)
    }
}

/// Returns the number of digits before the decimal point. For a positive `value` below 1, that is
/// minus the number of leading zeros after the point.
fn count_integer_digits(value: f64) -> i32 {
    if value > 0.0 { value.log10().floor() as i32 + 1 } else { 1 }
}
