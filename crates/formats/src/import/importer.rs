//! The import pipeline: detect the format, parse, inflate obstacles, and resolve locations.

use std::sync::Arc;

use itertools::Itertools;
use pathlab_core::{CostRule, CostTable, Grid, Movement, Point};
use pathlab_experiment::{ImportOptions, Location, SolverOptions};

use crate::dynamic::is_dynamic_scenario;
use crate::error::ParseError;
use crate::hash::hash_files;
use crate::import::detect::{self, Format, JsonDocument};
use crate::import::grid_builder::GridBuilder;
use crate::import::imported_map::ImportedMap;
use crate::import::inflate::MapInflation;
use crate::import::parsed_grid::ParsedGrid;
use crate::import::raster::{esri_ascii, npy, tiff};
use crate::import::request::ParseRequest;
use crate::import::{image, json, ldtk, locations, moving_ai, option_checks, ros, text, tiled};
use crate::lines::decode_text;
use crate::{InputError, Source, memory};

/// The options that convert a map file to a grid. One that does not apply to the file is an error.
#[derive(Clone, Debug, Default)]
pub struct MapImporter {
    /// The options of the formats.
    pub options: ImportOptions,
    /// The costs of symbols.
    pub cost_table: Option<CostTable>,
    /// The cost rule, or `None` for the map's own.
    pub cost_rule: Option<CostRule>,
    /// The movement model whose paths `options.radius` must hold for, or `None` for every model.
    pub movement: Option<Movement>,
    /// The locations to resolve to cells; at most two. The cells of a marker are free.
    pub locations: Vec<Location>,
}

impl MapImporter {
    /// Creates the importer of a run, with no locations.
    pub fn new(options: &ImportOptions, solver_options: &SolverOptions) -> Self {
        Self {
            options: options.clone(),
            cost_table: solver_options.get_cost_table().cloned(),
            cost_rule: solver_options.get_cost_rule(),
            movement: Some(solver_options.get_movement()),
            locations: Vec::new(),
        }
    }

    /// Imports the map in `source`.
    pub fn import_map(&self, source: &Source) -> Result<ImportedMap, InputError> {
        self.finish_map(self.parse_grid(&source.read_bytes()?.into(), source)?, source)
    }

    /// Imports the map in `bytes`, which is the content of `source`.
    pub fn import_bytes(&self, bytes: &[u8], source: &Source) -> Result<ImportedMap, InputError> {
        self.finish_map(self.parse_grid(&bytes.to_vec().into(), source)?, source)
    }

    /// Imports the map in `source`, and hashes that file together with the files that it refers to.
    pub fn import_and_hash_map(
        &self,
        source: &Source,
    ) -> Result<(ImportedMap, String), InputError> {
        let bytes = Arc::new(source.read_bytes()?);
        let parsed_grid = self.parse_grid(&bytes, source)?;
        let sha256 = hash_files(&bytes, &parsed_grid.referenced_files);
        Ok((self.finish_map(parsed_grid, source)?, sha256))
    }

    /// Fails if an option is set that does not apply to a dynamic scenario.
    pub(crate) fn check_dynamic_options(&self) -> Result<(), ParseError> {
        if self.options != ImportOptions::default() {
            return Err(ParseError::new(
                "a dynamic scenario accepts no map import option, such as --passable or --radius; \
                 use --terrain to give its symbols costs or to block them",
            ));
        }
        Ok(())
    }

    /// Applies the cost rule to `grid`, the final map of the dynamic scenario `source`.
    /// `is_symbol_used` tells which symbols occur in its patches.
    pub(crate) fn finish_dynamic_map(
        &self,
        grid: Grid,
        is_symbol_used: &[bool; 256],
        source: &Source,
    ) -> Result<ImportedMap, InputError> {
        let is_used = |symbol: u8| symbol == b'.' || is_symbol_used[usize::from(symbol)];
        let unused_entries = match &self.cost_table {
            Some(cost_table) => moving_ai::find_unused_symbols(cost_table, is_used)
                .map_err(|error| error.with_file(source))?,
            None => Vec::new(),
        };
        let parsed_grid = ParsedGrid {
            unused_entries,
            has_original_costs: self.cost_table.is_none(),
            ..ParsedGrid::new(grid, String::new(), Vec::new())
        };
        self.finish_map(parsed_grid, source)
    }

    fn list_locations(&self) -> Vec<&Location> {
        self.locations.iter().chain(&self.options.within).collect()
    }

    fn parse_grid(&self, bytes: &Arc<Vec<u8>>, source: &Source) -> Result<ParsedGrid, InputError> {
        let format = Format::from_content(source.get_path(), bytes);
        let markers = locations::list_markers(&self.list_locations());
        let (options, cost_table) = (&self.options, self.cost_table.as_ref());
        let request = ParseRequest { source, options, cost_table, markers: &markers };
        option_checks::check_options(format, options, cost_table)
            .map_err(|error| InputError::new(source, error))?;
        // Every other case allocates a parse tree or a float per cell. Binary formats are checked
        // again when their dimensions are known.
        let expansion_factor = match format {
            Format::MovingAi if !request.has_costs() => 3,
            Format::Npy | Format::Image | Format::Tiff => 1,
            _ => 12,
        };
        memory::check_available_memory("reading the map", expansion_factor * bytes.len())
            .map_err(|error| InputError::new(source, error))?;

        let result = match format {
            Format::MovingAi => moving_ai::parse_grid(bytes, request),
            Format::Image => image::parse_grid(bytes, request),
            Format::Ros => return ros::parse_grid(bytes, request),
            Format::Tiff => tiff::parse_grid(bytes, request),
            Format::EsriAscii => {
                decode_text(bytes).and_then(|text| esri_ascii::parse_grid(&text, request))
            }
            Format::Npy => npy::parse_grid(bytes, request),
            Format::TiledXml => {
                decode_text(bytes).and_then(|text| tiled::parse_xml(&text, request))
            }
            Format::Json => decode_text(bytes).and_then(|text| parse_json(&text, request)),
            Format::Text => decode_text(bytes)
                .and_then(|text| text::parse_grid(&text, options, GridBuilder::new(request))),
        };
        if result.is_err() && is_dynamic_scenario(bytes) {
            return Err(InputError::new(source, "the file is a dynamic scenario, not a map"));
        }
        result.map_err(|error| format.add_fallback_hint(source.get_path(), error.with_file(source)))
    }

    fn finish_map(&self, parsed: ParsedGrid, source: &Source) -> Result<ImportedMap, InputError> {
        let ParsedGrid { mut grid, transform, mut warnings, .. } = parsed;
        let mut clauses = vec![parsed.import_summary];
        if let Some(transform) = transform
            && transform.get_cell_side().is_none()
        {
            let cell_size = transform.describe_cell_size();
            warnings.push(format!("{cell_size}, but the searches treat it as a square"));
        }
        let mut location_cells =
            locations::resolve_locations(&self.list_locations(), transform, parsed.marker_cells)
                .map_err(|error| InputError::new(source, error))?;
        let within_cell = self.options.within.as_ref().and_then(|_| location_cells.pop());
        if let Some(cell) = within_cell.filter(|&cell| !grid.is_free(cell)) {
            let hint = transform
                .filter(|_| !grid.contains(cell))
                .map_or_default(|transform| transform.format_unit_hint(cell));
            let message = format!("--within: the cell {cell} is blocked or outside the map{hint}");
            return Err(InputError::new(source, message));
        }

        let mut clearance_movements = None;
        let inflation = MapInflation::from_options(&self.options, transform, self.movement)
            .map_err(|error| InputError::new(source, error))?;
        if let Some(inflation) = &inflation {
            let radius = self.options.radius.map_or_default(|radius| radius.to_string());
            let create_error = |cause| InputError::new(source, format!("--radius {radius}{cause}"));
            let inflated_grid = inflation.inflate_grid(&grid);
            let is_newly_blocked =
                |cell: &Point| grid.is_free(*cell) && !inflated_grid.is_free(*cell);
            // A query between blocked locations is valid, and has no path.
            if location_cells.is_empty()
                && inflated_grid.count_free_cells() == 0
                && grid.count_free_cells() > 0
            {
                return Err(create_error(format!(" blocks every cell: {inflation}")));
            }
            if let Some(cell) = within_cell.filter(is_newly_blocked) {
                return Err(create_error(format!(" blocks the cell {cell} of --within")));
            }
            for cell in location_cells.iter().copied().filter(is_newly_blocked).dedup() {
                warnings.push(format!(
                    "--radius {radius} blocks the cell {cell}, which is otherwise free"
                ));
            }
            grid = inflated_grid;
            clauses.push(inflation.to_string());
            clearance_movements = inflation.get_valid_movements();
        }

        let original_rule = grid.get_cost_rule();
        if let Some(cost_rule) = self.cost_rule {
            grid = grid.under(cost_rule);
        }
        clauses.extend(describe_costs(&grid));
        let import_summary = clauses.iter().filter(|clause| !clause.is_empty()).join("; ");
        Ok(ImportedMap {
            import_summary: Some(import_summary).filter(|summary| !summary.is_empty()),
            source: source.clone(),
            warnings: warnings
                .iter()
                .map(|warning| format!("{}: {warning}", source.get_file_name()))
                .collect(),
            unused_entries: parsed.unused_entries,
            transform,
            location_cells,
            within_cell,
            clearance_movements,
            has_original_costs: parsed.has_original_costs
                && inflation.is_none()
                && grid.get_cost_rule() == original_rule,
            grid,
        })
    }
}

/// Returns the clauses of an import summary that describe the cost rule and the tolerance.
fn describe_costs(grid: &Grid) -> Vec<String> {
    if !grid.has_terrain() {
        return Vec::new();
    }
    let mut clauses = vec![match grid.get_effective_cost_rule() {
        Some(rule) => format!("{} (--cost-rule {rule})", rule.get_description()),
        None => {
            format!("every free cell costs {}", CostTable::format_cost(grid.get_cost_range().0))
        }
    }];
    if grid.get_tolerance() > 0.0 {
        let max_cost_ratio = 1.0 + grid.get_tolerance();
        clauses.push(format!(
            "the costs are real numbers, so a path is optimal if it costs at most \
             {max_cost_ratio} times the minimum"
        ));
    }
    clauses
}

fn parse_json(text: &str, request: ParseRequest) -> Result<ParsedGrid, ParseError> {
    let (options, builder) = (request.options, GridBuilder::new(request));
    let document = detect::detect_json_document(text)?;
    if !matches!(document, JsonDocument::Tiled) {
        option_checks::reject_tiled_options(options).map_err(ParseError::new)?;
    }
    match document {
        JsonDocument::Array(array) => json::parse_array(text, array, options, builder),
        JsonDocument::Object(members) => json::parse_object(text, members, options, builder),
        JsonDocument::Tiled => tiled::parse_json(text, request),
        JsonDocument::Ldtk => ldtk::parse_grid(text, options, builder),
    }
}
