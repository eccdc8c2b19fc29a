//! `.map` files: their writer, and what [`pathlab_core::map_file`] omits from their reader, which is
//! other encodings, cost tables and world coordinates.

use std::fmt::Display;

use pathlab_core::map_file::{Header, MapError, MapErrorKind, MapParser};
pub(crate) use pathlab_core::map_file::{append_costs, append_symbols, read_rows};
use pathlab_core::{CostTable, Grid};

use crate::MapTransform;
use crate::error::{InputError, ParseError};
use crate::lines::{decode_prefix, decode_text, enumerate_non_blank_lines};

/// Returns the text of the `.map` file for `grid`.
pub fn format_map(grid: &Grid) -> String {
    format_map_with_transform(grid, None)
}

/// Like [`format_map`], with a header line for `transform`. Other programs do not read that line.
pub fn format_map_with_transform(grid: &Grid, transform: Option<MapTransform>) -> String {
    let transform_line = transform.map_or_default(|transform| {
        format!("transform {}\n", serde_json::to_string(&transform).expect("it has no map keys"))
    });
    let geometry = format!("height {}\nwidth {}\n{transform_line}", grid.height(), grid.width());
    match grid.get_cost_rule() {
        Some(rule) => format!("type terrain\n{geometry}rule {rule}\nmap\n{}", grid.format_costs()),
        None => format!("type octile\n{geometry}map\n{grid}"),
    }
}

/// Parses a `.map` file of either type. `file_name` is used only in errors.
///
/// ```
/// use pathlab_formats::moving_ai::map_file::parse_map;
///
/// let grid = parse_map(b"type octile\nheight 1\nwidth 3\nmap\n.T.\n", &"yard.map")?;
/// assert_eq!(grid.count_free_cells(), 2);
/// # Ok::<(), pathlab_formats::InputError>(())
/// ```
pub fn parse_map(bytes: &[u8], file_name: &dyn Display) -> Result<Grid, InputError> {
    parse_octile_map(bytes).map_err(|error| error.with_file(file_name))
}

/// Parses a map whose symbols have their standard meanings, or one of `type terrain`.
pub(crate) fn parse_octile_map(bytes: &[u8]) -> Result<Grid, ParseError> {
    Ok(create_parser(&decode_text(bytes)?)?.parse_grid()?)
}

/// Parses a map of `type octile` whose symbols have the costs in `cost_table`.
pub(crate) fn parse_with_cost_table(
    bytes: &[u8],
    cost_table: &CostTable,
) -> Result<Grid, ParseError> {
    if let Some((name, _)) =
        cost_table.iter_entries().find(|&(name, _)| name.len() > 1 && name != "comma")
    {
        return Err(ParseError::new(format!("--terrain: '{name}' is not a single map symbol")));
    }
    let has_cost: [bool; 256] =
        std::array::from_fn(|symbol| cost_table.get_symbol_cost(symbol as u8).is_some());
    let (width, symbols) = parse_valid_symbols(bytes, |symbol| has_cost[usize::from(symbol)])?;
    Ok(Grid::with_terrain(width, symbols.len() / width, symbols, cost_table)?)
}

/// Returns the width and the row-major symbols of a map, accepting any ASCII symbol.
pub(crate) fn parse_symbols(bytes: &[u8]) -> Result<(usize, Vec<u8>), ParseError> {
    parse_valid_symbols(bytes, |symbol| symbol.is_ascii())
}

/// Parses a map of `type terrain`. Returns `None` if the file has no valid header of that type.
pub(crate) fn parse_terrain_map(bytes: &[u8]) -> Result<Option<Grid>, ParseError> {
    let prefix = decode_prefix(bytes).unwrap_or_default();
    let has_costs = create_parser(&prefix).is_ok_and(|parser| parser.header.cost_rule.is_some());
    has_costs.then(|| parse_octile_map(bytes)).transpose()
}

/// Returns the transform in the header of a map, if it has one.
pub(crate) fn parse_transform(bytes: &[u8]) -> Result<Option<MapTransform>, ParseError> {
    let prefix = decode_prefix(bytes)?;
    create_parser(&prefix).map_or(Ok(None), |parser| parse_header_transform(parser.header))
}

fn parse_valid_symbols(
    bytes: &[u8],
    is_valid: impl Fn(u8) -> bool + Copy,
) -> Result<(usize, Vec<u8>), ParseError> {
    let text = decode_text(bytes)?;
    let parser = create_parser(&text)?;
    Ok((parser.header.width, parser.parse_cells(is_valid, |symbol| symbol)?))
}

/// Parses and validates the header of `text`.
fn create_parser(
    text: &str,
) -> Result<MapParser<'_, impl Iterator<Item = (usize, &str)>>, ParseError> {
    let parser = MapParser::new(enumerate_non_blank_lines(text), text.len())?;
    parse_header_transform(parser.header)?;
    Ok(parser)
}

fn parse_header_transform(header: Header) -> Result<Option<MapTransform>, ParseError> {
    let Some((line_number, json)) = header.transform else { return Ok(None) };
    let transform = serde_json::from_str(json).ok().filter(MapTransform::is_valid);
    transform
        .map(Some)
        .ok_or_else(|| ParseError::from_line(line_number, "the transform is not valid"))
}

/// Adds the options that would resolve the error.
impl From<MapError> for ParseError {
    fn from(MapError { line_number, kind }: MapError) -> Self {
        let MapErrorKind::UnknownSymbol { symbol, .. } = kind else {
            return Self::from_line(line_number, kind);
        };
        let message = format!(
            "{kind}. --terrain overrides them, as do --passable and --blocked for a static map{}",
            get_terrain_hint(symbol)
        );
        Self::from_line(line_number, message)
    }
}

/// Returns a hint if `symbol` is a terrain class, as in Moving AI's `weighted` set.
fn get_terrain_hint(symbol: char) -> &'static str {
    if ('A'..='P').contains(&symbol) {
        ". A map with terrain classes needs a cost for each symbol: \
         --terrain A=1,B=2.5,C=blocked or --terrain costs.toml"
    } else if symbol.is_ascii_lowercase() {
        ". If --terrain gives its upper-case form a cost, it needs one too"
    } else {
        ""
    }
}
