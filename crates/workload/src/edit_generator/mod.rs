//! Generates a dynamic scenario from a static map.

mod navigation;
mod patches;
mod sites;
mod step_solver;
#[cfg(test)]
mod tests;
mod toggles;

use std::cmp::Reverse;

use pathlab_core::{EpisodeStep, Grid, Moves, Query};
use pathlab_formats::dynamic::{CostColumn, DynamicScenario};
use pathlab_formats::memory::MemoryEstimate;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::QueryGenerator;
use crate::edit_generator::navigation::{Navigation, Sensor, record_navigation};
use crate::edit_generator::step_solver::compute_step_costs;
use crate::edit_generator::toggles::SiteToggler;
use crate::octile_costs::estimate_jps_memory;

/// The number of random pairs of cells from which a navigation's start and goal are selected.
const ROUTE_SAMPLE_SIZE: usize = 200;
/// The number of the longest of them that are tried.
const MAX_ROUTE_ATTEMPTS: usize = 20;

/// How a map changes, and which queries are asked on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EditWorkload {
    /// Each update closes or opens one narrow passage.
    Doors {
        /// The number of queries between two updates, which must be positive.
        queries_per_update: usize,
    },
    /// Each update blocks one rectangle, or restores one.
    Buildings {
        /// The number of queries between two updates, which must be positive.
        queries_per_update: usize,
    },
    /// An agent moves to a fixed goal on a map that it assumes to be free, and replans whenever it
    /// senses an obstacle. The scenario's map is the one that the agent knows.
    Navigation {
        /// The range of the sensor along each axis, in cells, which must be positive.
        sensor_radius: u16,
    },
}

impl EditWorkload {
    /// Returns the workload's name on the command line and in file names.
    pub fn get_name(self) -> &'static str {
        match self {
            Self::Doors { .. } => "doors",
            Self::Buildings { .. } => "buildings",
            Self::Navigation { .. } => "navigation",
        }
    }
}

/// Generates dynamic scenarios for one map, with octile reference costs that include cell costs,
/// for an agent of size 1. The output depends only on the map, the workload and the seed.
pub struct EditGenerator<'a> {
    /// The map, and the generator of its queries.
    pub query_generator: QueryGenerator<'a>,
    /// The number of queries. A navigation has fewer if the agent reaches its goal.
    pub query_count: usize,
    /// The random seed.
    pub seed: u64,
}

/// A generated scenario.
pub struct GeneratedScenario {
    /// The scenario.
    pub scenario: DynamicScenario,
    /// How it differs from the usual result of its workload, if it does.
    pub note: Option<&'static str>,
}

/// Why a map has no scenario for a workload.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum EditError {
    #[error("the map has no free cell")]
    NoFreeCell,
    #[error("no two of the sampled free cells are connected, so every query would be trivial")]
    NoConnectedCells,
    #[error(
        "--queries is {query_count}, but the first update follows query {queries_per_update}; \
         the scenario would have no update"
    )]
    TooFewQueries { query_count: usize, queries_per_update: usize },
    #[error("the map is too small: every patch would block the start or the goal of a query")]
    NoPatchFits,
    #[error(
        "the agent senses no new obstacle on its way, so the scenario would have no update; try \
         another --sensor-radius or --seed, or a map with more obstacles"
    )]
    NoObstacleSensed,
}

impl EditGenerator<'_> {
    /// Estimates the memory of [`Self::generate_scenario`], in which each thread has its own map and
    /// index.
    pub fn estimate_memory(&self) -> MemoryEstimate {
        let grid = self.query_generator.grid;
        let estimate = estimate_jps_memory("generating edits", grid);
        let bytes_per_cell = if grid.has_terrain() { 1 + size_of::<f64>() } else { 1 };
        let grid_bytes = (bytes_per_cell * grid.cell_count()) as u64;
        let bytes_per_thread = grid_bytes + estimate.shared_bytes + estimate.bytes_per_thread;
        MemoryEstimate { bytes_per_thread, ..estimate }
    }

    /// Generates a scenario with at least one update.
    pub fn generate_scenario(
        &self,
        workload: EditWorkload,
    ) -> Result<GeneratedScenario, EditError> {
        let grid = self.query_generator.grid;
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let (sites, queries_per_update, note) = match workload {
            EditWorkload::Navigation { sensor_radius } => {
                return self.generate_navigation(sensor_radius, &mut rng);
            }
            EditWorkload::Buildings { queries_per_update } => {
                (sites::sample_buildings(grid, &mut rng), queries_per_update, None)
            }
            EditWorkload::Doors { queries_per_update } => match sites::find_doors(grid, &mut rng) {
                doors if doors.is_empty() => {
                    let note = "The map has no narrow passage, so the doors are free-standing.";
                    (sites::sample_barriers(grid, &mut rng), queries_per_update, Some(note))
                }
                doors => (doors, queries_per_update, None),
            },
        };
        self.check_query_count(queries_per_update)?;
        let queries = self.sample_queries(self.query_count, &mut rng)?;
        let toggler = SiteToggler::new(grid, self.query_generator.agent_size, sites, rng);
        let steps = toggler.list_steps(&queries, queries_per_update);
        if steps.iter().all(|step| step.patches.is_empty()) {
            return Err(EditError::NoPatchFits);
        }
        let costs = compute_step_costs(grid, &steps, self.query_generator.progress.as_ref());
        Ok(GeneratedScenario { scenario: build_scenario(grid.clone(), steps, costs), note })
    }

    /// Uses the longest of some random routes on which the agent senses a new obstacle.
    fn generate_navigation(
        &self,
        sensor_radius: u16,
        rng: &mut ChaCha8Rng,
    ) -> Result<GeneratedScenario, EditError> {
        self.check_query_count(1)?;
        let QueryGenerator { grid, agent_size, ref progress, .. } = self.query_generator;
        let sensor = Sensor { true_grid: grid, agent_size, radius: sensor_radius.into() };
        let mut routes = self.sample_queries(ROUTE_SAMPLE_SIZE, rng)?;
        routes
            .sort_by_key(|route| Reverse(Moves::Octile.compute_distance(route.start, route.goal)));
        let Navigation { initial_grid, steps, costs, has_reached_goal } = (routes.into_iter())
            .take(MAX_ROUTE_ATTEMPTS)
            .map(|route| record_navigation(&sensor, route, self.query_count, progress.as_ref()))
            .find(|navigation| navigation.steps.len() > 1)
            .ok_or(EditError::NoObstacleSensed)?;
        let costs = match agent_size {
            1 => costs.into_iter().map(Some).collect(),
            _ => compute_step_costs(&initial_grid, &steps, progress.as_ref()),
        };
        let scenario = build_scenario(initial_grid, steps, costs);
        let note = (!has_reached_goal)
            .then_some("The scenario ends before the agent reaches its goal; see --queries.");
        Ok(GeneratedScenario { scenario, note })
    }

    fn check_query_count(&self, queries_per_update: usize) -> Result<(), EditError> {
        if self.query_count <= queries_per_update {
            return Err(EditError::TooFewQueries {
                query_count: self.query_count,
                queries_per_update,
            });
        }
        Ok(())
    }

    /// Samples `query_count` pairs of cells that are connected on the unedited map.
    fn sample_queries(
        &self,
        query_count: usize,
        rng: &mut ChaCha8Rng,
    ) -> Result<Vec<Query>, EditError> {
        match self.query_generator.sample_random_queries(query_count, rng) {
            queries if queries.is_empty() => Err(EditError::NoFreeCell),
            queries if queries.iter().all(|query| query.start == query.goal) => {
                Err(EditError::NoConnectedCells)
            }
            queries => Ok(queries),
        }
    }
}

/// `costs` holds the optimal octile cost of each of `steps`.
fn build_scenario(
    initial_grid: Grid,
    steps: Vec<EpisodeStep>,
    costs: Vec<Option<f64>>,
) -> DynamicScenario {
    /// The range of optimal costs in one bucket, as in Moving AI's scenarios.
    const BUCKET_WIDTH: f64 = 4.0;
    let buckets = costs.iter().map(|cost| (cost.unwrap_or(0.0) / BUCKET_WIDTH) as u32).collect();
    let cost_columns = vec![CostColumn { movement: Moves::Octile.into(), costs }];
    DynamicScenario { initial_grid, steps, buckets, cost_columns }
}
