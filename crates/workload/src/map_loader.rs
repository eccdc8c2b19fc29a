//! Imports one map, and combines it with its queries into a [`Map`].

use pathlab_core::{Grid, Progress};
use pathlab_experiment::RunConfig;
use pathlab_formats::dynamic::{ImportedScenario, import_scenario};
use pathlab_formats::hash::hash_display_output;
use pathlab_formats::import::{ImportedMap, MapImporter};
use pathlab_formats::memory::{InsufficientMemory, MemoryEstimate};
use pathlab_formats::{InputError, Map, Problem, Scenario, Source};

use crate::dynamic_problems::{convert_steps, count_max_free_cells};
use crate::query_generator::build_uniform_agent_grid;
use crate::reference_costs::{self, MovementMatch};
use crate::scenario_loader::ScenarioMapQueries;
use crate::{QueryGenerator, preview, problems};

/// The maximum side of [`Map::preview`], in digits.
const MAX_PREVIEW_SIDE: usize = 48;

/// Returns the progress callback for generating queries on the map with the given file name.
pub type ProgressFactory<'a> = &'a (dyn Fn(&str) -> Option<Progress> + Sync);
/// Fails if the run would need too much memory for the given grid.
pub type MemoryCheck<'a> = &'a (dyn Fn(&Grid) -> Result<(), InsufficientMemory> + Sync);

/// The context that all maps of a workload are loaded in.
pub struct MapLoader<'a> {
    pub scenarios: &'a [Scenario],
    pub config: &'a RunConfig,
    pub create_progress: ProgressFactory<'a>,
    pub check_memory: MemoryCheck<'a>,
}

impl MapLoader<'_> {
    /// Loads the map that all of `query_sets` refer to. Also returns a [`MovementMatch`] for each
    /// scenario whose reference costs are for an unknown movement model.
    pub fn load_map(
        &self,
        query_sets: &[ScenarioMapQueries],
    ) -> Result<(Map, Vec<MovementMatch>), InputError> {
        let first_set = &query_sets[0];
        if let Some(patch_source) = &first_set.patch_source {
            return Ok((self.load_dynamic_map(first_set, patch_source)?, Vec::new()));
        }
        self.check_import_options(query_sets)?;
        let (imported_map, sha256) =
            self.create_importer().import_and_hash_map(&first_set.map_source)?;
        self.check_grid(&imported_map.grid, &first_set.map_source)?;
        let (problems, movement_matches) = self.create_problems(query_sets, &imported_map)?;
        let grid = imported_map.grid.clone();
        Ok((self.build_map(first_set, imported_map, &grid, sha256, problems), movement_matches))
    }

    fn load_dynamic_map(
        &self,
        query_set: &ScenarioMapQueries,
        patch_source: &Source,
    ) -> Result<Map, InputError> {
        let source = &query_set.map_source;
        let imported = import_scenario(source, patch_source, &self.create_importer())?;
        self.check_grid(&imported.final_map.grid, source)?;
        let movement = self.config.solvers.get_movement();
        let problems = convert_steps(&imported, query_set.scenario_index as u32, movement);
        let ImportedScenario { scenario, final_map, sha256, .. } = imported;
        let map = self.build_map(query_set, final_map, &scenario.initial_grid, sha256, problems);
        Ok(Map { max_free_cell_count: count_max_free_cells(&scenario), ..map })
    }

    fn create_importer(&self) -> MapImporter {
        MapImporter::new(&self.config.import, &self.config.solvers)
    }

    /// `initial_grid` differs from the grid of `imported_map` only if the map is dynamic.
    fn build_map(
        &self,
        query_set: &ScenarioMapQueries,
        imported_map: ImportedMap,
        initial_grid: &Grid,
        sha256: String,
        problems: Vec<Problem>,
    ) -> Map {
        let ImportedMap {
            grid,
            import_summary,
            warnings,
            unused_entries,
            transform,
            has_original_costs,
            ..
        } = imported_map;
        let free_cell_count = initial_grid.count_free_cells();
        let agent_size = self.config.solvers.get_agent_size();
        Map {
            dataset: self.scenarios[query_set.scenario_index].dataset.clone(),
            name: query_set.map_source.get_file_name(),
            source: query_set.map_source.clone(),
            patch_source: query_set.patch_source.clone(),
            sha256,
            cells_sha256: hash_display_output(initial_grid),
            import_summary,
            warnings,
            unused_entries,
            transform,
            importer: self.create_importer(),
            cost_rule: grid.get_cost_rule(),
            effective_cost_rule: grid.get_effective_cost_rule(),
            cost_range: grid.get_cost_range(),
            relative_tolerance: self.config.solvers.get_movement().get_tolerance(&grid),
            agent_size,
            has_original_costs: has_original_costs && agent_size == 1,
            width: grid.width(),
            height: grid.height(),
            free_cell_count,
            max_free_cell_count: free_cell_count,
            // The initial map of a dynamic scenario is often empty.
            preview: preview::render_preview(&grid, MAX_PREVIEW_SIDE),
            png_image: preview::render_png(&grid),
            problems,
            warm_up_queries: Vec::new(),
            sampled_fraction: 1.0,
        }
    }

    /// Rejects `--within` if one of `query_sets` comes from a scenario file, and `--radius` if that
    /// file has reference costs.
    fn check_import_options(&self, query_sets: &[ScenarioMapQueries]) -> Result<(), InputError> {
        let options = &self.config.import;
        for query_set in query_sets {
            let option = if options.radius.is_some() && query_set.has_reference_costs() {
                "--radius"
            } else if options.within.is_some() && query_set.rows.is_some() {
                "--within"
            } else {
                continue;
            };
            let scenario_source = &self.scenarios[query_set.scenario_index].source;
            let message = format!(
                "{option} applies to a map with no scenario, and this map has {scenario_source}; \
                 use `pathlab data import` to create a new map and scenario"
            );
            return Err(InputError::new(&query_sets[0].map_source, message));
        }
        Ok(())
    }

    /// Checks the `grid` of `source` against the run's movement model and the available memory.
    fn check_grid(&self, grid: &Grid, source: &Source) -> Result<(), InputError> {
        let movement = self.config.solvers.get_movement();
        if grid.has_terrain() && !movement.supports_terrain() {
            let message = format!("{movement} moves do not support terrain costs");
            return Err(InputError::new(source, message));
        }
        (self.check_memory)(grid).map_err(|error| InputError::new(source, error))
    }

    /// Converts or generates the problems of each of `query_sets`.
    fn create_problems(
        &self,
        query_sets: &[ScenarioMapQueries],
        imported_map: &ImportedMap,
    ) -> Result<(Vec<Problem>, Vec<MovementMatch>), InputError> {
        let (source, grid) = (&query_sets[0].map_source, &imported_map.grid);
        let movement = self.config.solvers.get_movement();
        let agent_size = self.config.solvers.get_agent_size();
        let agent_grid = build_uniform_agent_grid(grid, agent_size);
        let (mut problems, mut movement_matches) = (Vec::new(), Vec::new());
        for query_set in query_sets {
            let scenario = &self.scenarios[query_set.scenario_index];
            let scenario_index = query_set.scenario_index as u32;
            let Some(rows) = &query_set.rows else {
                let generator = QueryGenerator {
                    grid,
                    within_cell: imported_map.within_cell,
                    moves: movement.get_connecting_moves(),
                    agent_size,
                    progress: (self.create_progress)(&source.get_file_name()),
                };
                let options = &self.config.query_generation;
                problems.extend(problems::generate_problems(
                    &generator,
                    options,
                    scenario_index,
                    source,
                )?);
                continue;
            };

            let start_index = problems.len();
            for (query_index, row) in rows {
                problems::check_row(row, grid, source, &scenario.source)?;
                let query_index = *query_index as u32;
                let problem = problems::convert_row(
                    row,
                    scenario_index,
                    query_index,
                    grid,
                    imported_map.has_original_costs,
                    movement,
                );
                let has_free_endpoints = agent_grid.has_free_endpoints(row.query);
                problems.push(Problem { has_free_endpoints, ..problem });
            }
            let are_costs_applicable = imported_map.has_original_costs && agent_size == 1;
            if !scenario.is_published && query_set.has_reference_costs() && are_costs_applicable {
                let models = reference_costs::detect_movement_models(
                    grid,
                    &problems[start_index..],
                    movement,
                );
                movement_matches.push(MovementMatch { scenario_index, models });
            }
        }
        Ok((problems, movement_matches))
    }
}

/// Returns how many maps fit in memory at once, estimated from the largest file. Each map is checked
/// again when its dimensions are known.
pub fn get_thread_count(query_sets_by_map: &[Vec<ScenarioMapQueries>]) -> usize {
    /// A `.map` file has one byte per cell, and query generation allocates this many bytes per cell.
    const BYTES_PER_FILE_BYTE: u64 = 20;
    let file_sizes =
        query_sets_by_map.iter().map(|query_sets| query_sets[0].map_source.get_byte_count());
    let bytes_per_thread = BYTES_PER_FILE_BYTE * file_sizes.max().unwrap_or(0);
    let estimate = MemoryEstimate { job: "reading the maps", shared_bytes: 0, bytes_per_thread };
    estimate.get_thread_count().unwrap_or(1)
}
