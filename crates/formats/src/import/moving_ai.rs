//! Applies the import options to a `.map` file.

use pathlab_core::{CostTable, Grid};

use crate::error::ParseError;
use crate::import::grid_builder::GridBuilder;
use crate::import::parsed_grid::ParsedGrid;
use crate::import::request::ParseRequest;
use crate::import::unused_entry::{UnusedEntry, find_unused_costs};
use crate::moving_ai::{map_file, weighted};

/// Parses a `.map` file.
pub fn parse_grid(bytes: &[u8], request: ParseRequest) -> Result<ParsedGrid, ParseError> {
    let parsed_grid = parse_cells(bytes, request)?;
    let transform = map_file::parse_transform(bytes)?;
    Ok(ParsedGrid { transform, ..parsed_grid })
}

fn parse_cells(bytes: &[u8], request: ParseRequest) -> Result<ParsedGrid, ParseError> {
    let mut builder = GridBuilder::new(request);
    // Only these options require `builder`, which is the slower path.
    let has_legend_or_markers = builder.legend.has_entries() || !request.markers.is_empty();
    if let Some(grid) = map_file::parse_terrain_map(bytes)? {
        if request.cost_table.is_some() || has_legend_or_markers {
            return Err(ParseError::new(
                "the map specifies its own costs and blocked cells, so it accepts no --terrain, \
                 --passable, --blocked or markers",
            ));
        }
        return Ok(wrap_original_grid(grid, ""));
    }
    if has_legend_or_markers {
        let (width, symbols) = map_file::parse_symbols(bytes)?;
        builder.legend.has_endpoint_symbols = false;
        for &symbol in &symbols {
            builder.push_symbol(char::from(symbol).encode_utf8(&mut [0; 4]))?;
        }
        let mut parsed_grid = builder.build_grid(width, "as a Moving AI map")?;
        parsed_grid.has_original_costs &= has_standard_obstacles(&parsed_grid.grid, &symbols);
        return Ok(parsed_grid);
    }
    if let Some(cost_table) = request.cost_table {
        let (_, symbols) = map_file::parse_symbols(bytes)?;
        let unused_entries = find_unused_symbols(cost_table, |symbol| symbols.contains(&symbol))?;
        let grid = map_file::parse_with_cost_table(bytes, cost_table)?;
        return Ok(ParsedGrid {
            unused_entries,
            ..ParsedGrid::new(grid, String::new(), Vec::new())
        });
    }
    match map_file::parse_octile_map(bytes) {
        Ok(grid) => Ok(wrap_original_grid(grid, "")),
        Err(error) => parse_weighted_map(bytes).ok_or(error),
    }
}

/// Returns the entries of `cost_table` for whose symbols `is_used` is false.
pub fn find_unused_symbols(
    cost_table: &CostTable,
    is_used: impl Fn(u8) -> bool,
) -> Result<Vec<UnusedEntry>, ParseError> {
    find_unused_costs(cost_table, |name| match name.as_bytes() {
        b"comma" => is_used(b','),
        &[symbol] => is_used(symbol),
        _ => false,
    })
}

/// Wraps a grid whose obstacles and costs are those of the file.
fn wrap_original_grid(grid: Grid, import_summary: &str) -> ParsedGrid {
    let parsed_grid = ParsedGrid::new(grid, import_summary.to_owned(), Vec::new());
    ParsedGrid { has_original_costs: true, ..parsed_grid }
}

/// Parses `bytes` if it is a map of Moving AI's `weighted` set.
fn parse_weighted_map(bytes: &[u8]) -> Option<ParsedGrid> {
    let (width, symbols) = map_file::parse_symbols(bytes).ok()?;
    let cost_table = weighted::find_cost_table(&symbols)?;
    let grid = Grid::with_terrain(width, symbols.len() / width, symbols, &cost_table).ok()?;
    let import_summary = "with the published costs of Moving AI's weighted set";
    Some(wrap_original_grid(grid.under(weighted::COST_RULE), import_summary))
}

/// Whether every standard symbol in `symbols` is free or blocked in `grid` as the format defines.
fn has_standard_obstacles(grid: &Grid, symbols: &[u8]) -> bool {
    grid.iter_rows().flatten().zip(symbols).all(|(&is_free, symbol)| {
        let opposite_symbols =
            if is_free { CostTable::BLOCKED_SYMBOLS } else { CostTable::FREE_SYMBOLS };
        !opposite_symbols.contains(symbol)
    })
}
