//! A workload, and its scenarios and maps.

use pathlab_core::{CostRule, EpisodeStep, Grid, Query};

use crate::dynamic::{DynamicScenario, import_scenario};
use crate::import::{MapImporter, UnusedEntry, describe_unused_entries};
use crate::workload::problem::Problem;
use crate::{InputError, MapTransform, Source};

/// The queries of a run, grouped by map. It holds no grids: [`Map::load_grid`] reads one on demand.
#[derive(Debug, Default)]
pub struct Workload {
    /// The scenarios, in input order.
    pub scenarios: Vec<Scenario>,
    /// The maps, in the order in which the scenarios first refer to them.
    pub maps: Vec<Map>,
}

impl Workload {
    /// Counts the queries on all maps.
    pub fn count_queries(&self) -> usize {
        self.maps.iter().map(|map| map.problems.len()).sum()
    }

    /// Returns the warnings of each map, and one for each option with entries that no map uses.
    pub fn list_warnings(&self) -> Vec<String> {
        let map_warnings = self.maps.iter().flat_map(|map| map.warnings.clone());
        let unused_entries: Vec<_> =
            self.maps.iter().map(|map| map.unused_entries.clone()).collect();
        map_warnings.chain(describe_unused_entries(&unused_entries)).collect()
    }
}

/// A source of queries: a scenario file, or a map for which queries were generated.
#[derive(Debug)]
pub struct Scenario {
    /// The name of the data set that contains the file.
    pub dataset: String,
    /// The scenario file, or the map file if the queries were generated.
    pub source: Source,
    /// The hash of the scenario file, or `None` if the queries were generated.
    pub sha256: Option<String>,
    /// Whether the file's fingerprint is that of a scenario published by Moving AI.
    pub is_published: bool,
    /// A note for the user on how the reference costs are used. `None` if there are none, or if they
    /// are octile costs in an octile run.
    pub note: Option<String>,
}

/// A map file, its metadata and all queries on it.
#[derive(Debug)]
pub struct Map {
    /// The name of the data set that contains the file.
    pub dataset: String,
    /// The file name, with enough parent directories to be unique in the data set.
    pub name: String,
    /// The map file, or the scenario file of a dynamic map.
    pub source: Source,
    /// The patch file, if the map is dynamic. Such a map has one scenario, whose step indices are
    /// the [`Problem::query_index`] values. Its images show the final map, its size is that of
    /// the initial map, and its cost fields cover the patches too.
    pub patch_source: Option<Source>,
    /// See [`MapImporter::import_and_hash_map`].
    pub sha256: String,
    /// The hash of the cells, which is independent of the file's format and encoding.
    pub cells_sha256: String,
    /// See [`crate::import::ImportedMap::import_summary`].
    pub import_summary: Option<String>,
    /// See [`crate::import::ImportedMap::warnings`].
    pub warnings: Vec<String>,
    /// See [`crate::import::ImportedMap::unused_entries`].
    pub unused_entries: Vec<UnusedEntry>,
    /// See [`crate::import::ImportedMap::transform`].
    pub transform: Option<MapTransform>,
    /// The options that the map was imported with.
    pub importer: MapImporter,
    /// The cost rule, if the map has cell costs.
    pub cost_rule: Option<CostRule>,
    /// The cost rule, if the free cells do not all have the same cost.
    pub effective_cost_rule: Option<CostRule>,
    /// The minimum and the maximum cost of a free cell.
    pub cost_range: (f64, f64),
    /// The fraction of the optimum by which the cost of an optimal path may exceed it.
    pub relative_tolerance: f64,
    /// The side of the agent for which the queries are answered.
    pub agent_size: usize,
    /// Whether [`crate::import::ImportedMap::has_original_costs`] holds, and `agent_size` is 1.
    pub has_original_costs: bool,
    /// The number of columns.
    pub width: usize,
    /// The number of rows.
    pub height: usize,
    /// The number of free cells.
    pub free_cell_count: usize,
    /// The maximum number of free cells at any query, on which estimates of work are based.
    pub max_free_cell_count: usize,
    /// A low-resolution image: rows of digits, from `0` (all cells blocked) to `9` (all cells free).
    pub preview: Vec<String>,
    /// A high-resolution image, encoded as PNG.
    pub png_image: Vec<u8>,
    /// The queries, ordered by scenario and then by position in the scenario.
    pub problems: Vec<Problem>,
    /// In a sampled workload, for each problem, the omitted queries just before it, in file order.
    pub warm_up_queries: Vec<Vec<Query>>,
    /// The fraction of the map's queries that `problems` holds; 1 unless the workload is sampled.
    pub sampled_fraction: f64,
}

impl Map {
    /// Estimates the node expansions of A\* for a path of length `path_length`. The estimate is
    /// quadratic in `path_length`, up to the number of free cells.
    pub fn estimate_expansions(&self, path_length: u32) -> u64 {
        /// The fixed cost of a query, in expansions.
        const QUERY_OVERHEAD: u64 = 100;
        QUERY_OVERHEAD + (u64::from(path_length).pow(2) / 4).min(self.max_free_cell_count as u64)
    }

    /// Whether the map is patched between queries.
    pub fn is_dynamic(&self) -> bool {
        self.patch_source.is_some()
    }

    /// Imports the map file again, or the initial map if the map is dynamic. Fails if its hash no
    /// longer equals [`Self::sha256`].
    pub fn load_grid(&self) -> Result<Grid, InputError> {
        if let Some(scenario) = self.load_dynamic_scenario()? {
            return Ok(scenario.initial_grid);
        }
        let (imported_map, sha256) = self.importer.import_and_hash_map(&self.source)?;
        self.check_hash(&sha256, "the file").map(|()| imported_map.grid)
    }

    /// Imports the scenario of a dynamic map again, with the steps that a sample omits, followed by
    /// a step for each generated problem. Returns `None` if the map is static.
    /// Fails if the hash no longer equals [`Self::sha256`].
    pub fn load_dynamic_scenario(&self) -> Result<Option<DynamicScenario>, InputError> {
        let Some(patch_source) = &self.patch_source else { return Ok(None) };
        let imported = import_scenario(&self.source, patch_source, &self.importer)?;
        self.check_hash(&imported.sha256, "the file or its patch file")?;
        let mut scenario = imported.scenario;
        let generated_problems = self.problems.iter().filter(|problem| problem.reference.is_none());
        let create_step =
            |problem: &Problem| EpisodeStep { patches: Vec::new(), query: problem.query };
        scenario.steps.extend(generated_problems.map(create_step));
        Ok(Some(scenario))
    }

    fn check_hash(&self, sha256: &str, subject: &str) -> Result<(), InputError> {
        let is_unchanged = sha256 == self.sha256;
        let report_change = || format!("{subject} changed during the run");
        is_unchanged.ok_or_else(|| InputError::new(&self.source, report_change()))
    }
}
