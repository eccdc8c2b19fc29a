//! The header of a `.map` file.

use crate::map_file::error::{MapError, quote_excerpt};
use crate::{CostRule, Grid};

/// The lines of a `.map` file up to `map`.
#[derive(Clone, Copy, Debug)]
pub struct Header<'a> {
    /// The number of columns.
    pub width: usize,
    /// The number of rows.
    pub height: usize,
    /// `Some` if the map is of `type terrain`.
    pub cost_rule: Option<CostRule>,
    /// The line number and the unparsed value of the `transform` line, which gives world coordinates.
    pub transform: Option<(usize, &'a str)>,
    /// The number of the `map` line, which ends the header.
    pub last_line_number: usize,
}

/// Consumes `lines` up to and including the `map` line.
pub fn parse_header<'a>(
    lines: &mut impl Iterator<Item = (usize, &'a str)>,
) -> Result<Header<'a>, MapError> {
    let (mut width, mut height, mut transform) = (None, None, None);
    let (mut has_costs, mut cost_rule) = (false, CostRule::default());
    let (mut has_header_started, mut is_file_empty) = (false, true);
    for (line_number, line) in lines {
        is_file_empty = false;
        let is_separator = |c: char| c.is_whitespace() || ":=,;".contains(c);
        let (key, value) = line.split_once(is_separator).unwrap_or((line, ""));
        let value = value.trim_start_matches(is_separator);

        let is_key = |name: &str| key.eq_ignore_ascii_case(name);
        let create_error = |message: String| MapError::from_header(line_number, message);
        let parse_dimension = |name| {
            value.parse::<usize>().ok().filter(|&dimension| dimension > 0).ok_or_else(|| {
                create_error(format!("{name} {} is not a positive integer", quote_excerpt(value)))
            })
        };
        if is_key("height") {
            height = Some(parse_dimension("height")?);
        } else if is_key("width") {
            width = Some(parse_dimension("width")?);
        } else if is_key("type") {
            has_costs = value.eq_ignore_ascii_case("terrain");
            if !has_costs && !value.eq_ignore_ascii_case("octile") {
                let map_type = quote_excerpt(value);
                let message = format!("the type is {map_type}, not 'octile' or 'terrain'");
                return Err(create_error(message));
            }
        } else if is_key("rule") && has_costs {
            cost_rule = value.parse().map_err(|error| MapError::from_header(line_number, error))?;
        } else if is_key("transform") && has_header_started {
            transform = Some((line_number, value));
        } else if is_key("map") && value.is_empty() {
            let report_missing =
                |name| create_error(format!("the header has no {name} line before 'map'"));
            return Ok(Header {
                width: width.ok_or_else(|| report_missing("width"))?,
                height: height.ok_or_else(|| report_missing("height"))?,
                cost_rule: has_costs.then_some(cost_rule),
                transform,
                last_line_number: line_number,
            });
        } else if is_key("version") && value.starts_with('1') {
            let message = "the file looks like a scenario, not a map; the files may be swapped";
            return Err(MapError::from_header(line_number, message));
        } else if has_header_started && !line.starts_with('#') {
            let actual = quote_excerpt(line);
            let message = format!("expected 'height', 'width' or 'map', but found {actual}");
            return Err(create_error(message));
        } else {
            // A title or a comment.
            continue;
        }
        has_header_started = true;
        if let (Some(width), Some(height)) = (width, height) {
            Grid::check_size(width, height)
                .map_err(|error| MapError::from_header(line_number, error))?;
        }
    }
    let cause = if is_file_empty { "the file is empty" } else { "the file has no complete header" };
    let message = format!("{cause}; expected 'type octile', 'height', 'width' and 'map' lines");
    Err(MapError::from_header(1, message))
}
