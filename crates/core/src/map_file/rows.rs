//! The rows of cells, which map files and patch files share.

use crate::CostTable;
use crate::map_file::error::{MapError, MapErrorKind};

/// Appends the result of `convert_symbol` for each cell of `row`, whose index is `y`.
#[inline]
pub fn append_symbols<T>(
    cells: &mut Vec<T>,
    row: &str,
    y: usize,
    width: usize,
    is_valid: impl Fn(u8) -> bool,
    convert_symbol: impl Fn(u8) -> T,
) -> Result<(), MapErrorKind> {
    check_symbols(row, y, is_valid)?;
    check_row_width(row.len(), width)?;
    cells.extend(row.bytes().map(convert_symbol));
    Ok(())
}

/// Appends the numbers in `row` to `costs`, which holds `y` rows.
pub fn append_costs(
    costs: &mut Vec<f64>,
    row: &str,
    y: usize,
    width: usize,
) -> Result<(), MapErrorKind> {
    for field in row.split_whitespace() {
        costs.push(parse_cost(field)?);
    }
    check_row_width(costs.len() - y * width, width)
}

/// Calls `parse_row(row, y)` on the next `height` lines, which follow `last_line_number`.
pub fn read_rows<'a>(
    lines: &mut impl Iterator<Item = (usize, &'a str)>,
    height: usize,
    mut last_line_number: usize,
    mut parse_row: impl FnMut(&str, usize) -> Result<(), MapErrorKind>,
) -> Result<(), MapError> {
    for y in 0..height {
        let Some((line_number, row)) = lines.next() else {
            let kind = MapErrorKind::MissingRows { expected: height, actual: y };
            return Err(MapError { line_number: last_line_number + 1, kind });
        };
        parse_row(row, y).map_err(|kind| MapError { line_number, kind })?;
        last_line_number = line_number;
    }
    Ok(())
}

fn parse_cost(field: &str) -> Result<f64, MapErrorKind> {
    let cost = field
        .parse()
        .ok()
        .filter(|&cost| CostTable::is_blocked_cost(cost) || CostTable::is_valid_cost(cost));
    cost.ok_or_else(|| MapErrorKind::InvalidCost { field: field.to_owned() })
}

fn check_symbols(row: &str, y: usize, is_valid: impl Fn(u8) -> bool) -> Result<(), MapErrorKind> {
    // This pass has no early exit, so it vectorizes. The second pass runs only to locate an error.
    let is_row_valid = row.bytes().fold(true, |all_valid, symbol| all_valid & is_valid(symbol));
    if !is_row_valid
        && let Some((x, symbol)) =
            row.chars().enumerate().find(|&(_, c)| !c.is_ascii() || !is_valid(c as u8))
    {
        return Err(MapErrorKind::UnknownSymbol { symbol, x, y });
    }
    Ok(())
}

fn check_row_width(actual: usize, expected: usize) -> Result<(), MapErrorKind> {
    if actual != expected {
        return Err(MapErrorKind::WidthMismatch { expected, actual });
    }
    Ok(())
}
