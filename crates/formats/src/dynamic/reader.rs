//! Combines a scenario file and its patch file into a [`DynamicScenario`].

use pathlab_core::{EpisodeStep, Grid, Patch};

use crate::dynamic::command_file::{CommandFile, PatchCommand};
use crate::dynamic::grid_cursor::GridCursor;
use crate::dynamic::patch_file::{PatchFile, parse_patch_file};
use crate::dynamic::scenario::DynamicScenario;
use crate::error::{InputError, ParseError};
use crate::hash::hash_files;
use crate::import::{ImportedMap, MapImporter};
use crate::memory::check_available_memory;
use crate::source::Source;

/// A dynamic scenario, with the metadata of its import.
pub struct ImportedScenario {
    /// The initial map and the steps. Patches after the last query are dropped.
    pub scenario: DynamicScenario,
    /// The commands, with their line numbers.
    pub command_file: CommandFile,
    /// The map of the last step, whose cost range covers those of all steps. Its source is the
    /// scenario file.
    pub final_map: ImportedMap,
    /// The hash of both files.
    pub sha256: String,
}

/// Reads the scenario file `source` and its patch file `patch_source`, with the costs of `importer`.
pub fn import_scenario(
    source: &Source,
    patch_source: &Source,
    importer: &MapImporter,
) -> Result<ImportedScenario, InputError> {
    let bytes = source.read_bytes()?;
    let command_file = CommandFile::from_bytes(&bytes, source)?;
    importer.check_dynamic_options().map_err(|error| error.with_file(source))?;
    let patch_bytes = patch_source.read_bytes()?;
    let patch_file = parse_patch_file(&patch_bytes, importer.cost_table.as_ref())
        .map_err(|error| error.with_file(patch_source))?;

    let free_grid = create_free_grid(&command_file, &patch_file, importer)
        .map_err(|error| error.with_file(source))?;
    let (grid, steps) = build_steps(&command_file, &patch_file, free_grid)
        .map_err(|error| error.with_file(source))?;
    let final_grid = GridCursor::new(&grid, &steps).advance_to(steps.len() - 1).clone();
    let final_map = importer.finish_dynamic_map(final_grid, &patch_file.is_symbol_used, source)?;
    let scenario = DynamicScenario {
        initial_grid: grid.under(final_map.grid.get_cost_rule().unwrap_or_default()),
        steps,
        buckets: command_file.query_commands.iter().map(|command| command.bucket).collect(),
        cost_columns: command_file.list_cost_columns(),
    };
    let sha256 = hash_files(&bytes, &[patch_bytes]);
    Ok(ImportedScenario { scenario, command_file, final_map, sha256 })
}

/// Returns the map before the first command, in which every cell is `.`.
fn create_free_grid(
    command_file: &CommandFile,
    patch_file: &PatchFile,
    importer: &MapImporter,
) -> Result<Grid, ParseError> {
    let CommandFile { width, height, .. } = *command_file;
    let cell_count = width * height;
    let cost = match &importer.cost_table {
        Some(cost_table) => cost_table.get_symbol_cost(b'.'),
        None => patch_file.cost_rule.map(|_| 1.0),
    };
    // Loading keeps the initial map, and patches a copy of it.
    let bytes_per_cell = if cost.is_some() { 2 * 9 } else { 2 };
    check_available_memory("creating the map", bytes_per_cell * cell_count)?;
    Ok(match cost {
        Some(cost) => Grid::with_costs(width, height, vec![cost; cell_count])?
            .under(patch_file.cost_rule.unwrap_or_default()),
        None => Grid::new(width, height, vec![true; cell_count])?,
    })
}

/// Applies the patches before the first query to `grid`, and returns it with the steps.
fn build_steps(
    command_file: &CommandFile,
    patch_file: &PatchFile,
    mut grid: Grid,
) -> Result<(Grid, Vec<EpisodeStep>), ParseError> {
    let mut patch_commands = command_file.patch_commands.iter().peekable();
    let mut steps = Vec::new();
    for query_command in &command_file.query_commands {
        let line_number = query_command.line_number;
        let mut patches = Vec::new();
        while let Some(command) = patch_commands.next_if(|next| next.line_number < line_number) {
            let patch = resolve_patch(command, patch_file, &grid)?;
            if steps.is_empty() {
                grid.apply_patch(&patch)
                    .map_err(|error| ParseError::from_line(command.line_number, error))?;
            } else {
                patches.push(patch);
            }
        }
        let query = query_command.query;
        grid.check_endpoints(query).map_err(|error| ParseError::from_line(line_number, error))?;
        steps.push(EpisodeStep { patches, query });
    }
    patch_commands.try_for_each(|command| resolve_patch(command, patch_file, &grid).map(drop))?;
    if grid.has_terrain() {
        // Patches only widen the cost range, which would keep the cost of overwritten cells.
        grid = grid.build_with_costs(grid.width(), grid.height(), |cell| grid.get_cost(cell))?;
    }
    Ok((grid, steps))
}

/// Returns the patch of `command`, which must lie inside `grid`.
fn resolve_patch(
    &PatchCommand { line_number, patch_id, top_left }: &PatchCommand,
    patch_file: &PatchFile,
    grid: &Grid,
) -> Result<Patch, ParseError> {
    let Some(cells) = patch_file.patches.get(patch_id) else {
        let patch_count = patch_file.patches.len();
        let message = format!(
            "there is no patch {patch_id}: ids start at 0, and the patch count is {patch_count}"
        );
        return Err(ParseError::from_line(line_number, message));
    };
    let patch = Patch::new(top_left, cells.clone());
    grid.check_patch(&patch).map_err(|error| ParseError::from_line(line_number, error))?;
    Ok(patch)
}
