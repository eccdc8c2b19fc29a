//! The options of `explain`, and loading the query that they describe.

use std::path::PathBuf;

use clap::Args;
use pathlab_core::{Grid, GridError, Query, ReferenceCost};
use pathlab_experiment::{
    BoundedInteger, ImportOptions, LimitOptions, Location, RunConfig, SolverOptions,
};
use pathlab_formats::dynamic::is_dynamic_scenario;
use pathlab_formats::import::{Format, MapImporter};
use pathlab_formats::{InputError, MapTransform, Problem, Source};
use serde::Deserialize;

use super::episode::Episode;
use crate::api::load_map::import_single_map;
use crate::error::{Error, RequestError, Result};

/// The options of [`explain`](crate::explain).
#[derive(Args, Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct ExplainRequest {
    /// A map, with --from and --to unless it has one S and one G; or a scenario, with --query
    #[arg(value_name = "MAP|SCEN")]
    pub file: PathBuf,
    /// The start: X,Y; a marker such as A; a colour such as red; the name of a Tiled object; or world coordinates such as 2.5m,-1m or 96px,40px
    #[arg(long, value_name = "LOCATION", requires = "to", allow_hyphen_values = true)]
    pub from: Option<Location>,
    /// The goal
    #[arg(long, value_name = "LOCATION", requires = "from", allow_hyphen_values = true)]
    pub to: Option<Location>,
    /// The zero-based index of the query in the scenario; in a dynamic scenario, by default the last
    #[arg(long, value_name = "N", conflicts_with_all = ["from", "to"])]
    pub query: Option<BoundedInteger<0, { u32::MAX as u64 }>>,
    /// Write an image (.png, .svg), an animation (.gif), a page that steps through the searches (.html) or a Posthoc trace (.trace.yaml); may be repeated
    #[arg(long, value_name = "FILE")]
    pub out: Vec<PathBuf>,
    /// Allow --out to overwrite files
    #[arg(long)]
    pub force: bool,
    /// The solvers, the movement model and the terrain
    #[command(flatten)]
    #[serde(flatten)]
    pub solver_options: SolverOptions,
    /// The time and memory limits
    #[command(flatten)]
    #[serde(flatten)]
    pub limit_options: LimitOptions,
    /// How to interpret the map file
    #[command(flatten)]
    #[serde(flatten)]
    pub import_options: ImportOptions,
}

/// Receives the events of [`explain`](crate::explain).
pub trait ExplainListener {
    /// The map was imported from `source`, with the interpretation that `import_summary` describes.
    /// A Moving AI map that is read unchanged has no such event.
    fn on_map_imported(&self, _source: &Source, _import_summary: &str) {}
}

impl ExplainListener for () {}

/// A query and its map.
pub struct LoadedQuery {
    /// The map, with the patches that precede the query.
    pub grid: Grid,
    /// The endpoints.
    pub query: Query,
    /// The scenario's cost for this query, if it has one.
    pub reference_cost: Option<ReferenceCost>,
    /// The transform to world coordinates, if the map has any.
    pub transform: Option<MapTransform>,
    /// The warnings of the import.
    pub warnings: Vec<String>,
}

/// One query of a scenario, with its context.
pub struct LoadedScenario {
    pub loaded_query: LoadedQuery,
    /// The steps that lead to the query, if the scenario is dynamic.
    pub episode: Option<Episode>,
    /// Every query of the scenario on the same map.
    pub map_queries: Vec<Query>,
}

impl ExplainRequest {
    /// Loads the query and, if it belongs to a dynamic scenario, the steps that lead to it.
    pub(crate) fn load_query(
        &self,
        listener: &dyn ExplainListener,
    ) -> Result<(LoadedQuery, Option<Episode>)> {
        let load_from_map = |endpoints| Ok((self.load_map_query(endpoints, listener)?, None));
        let load_from_scenario = |query_index| {
            let scenario = self.load_scenario(query_index, listener)?;
            Ok((scenario.loaded_query, scenario.episode))
        };
        let error = match (self.query, &self.from, &self.to) {
            (Some(index), None, None) => return load_from_scenario(Some(index.0)),
            (None, Some(_), Some(_)) if self.has_dynamic_scenario() => {
                RequestError::EndpointsInDynamicScenario
            }
            (None, Some(start), Some(goal)) => {
                return load_from_map(Some([start.clone(), goal.clone()]));
            }
            (None, None, None) if self.has_dynamic_scenario() => {
                return load_from_scenario(None);
            }
            (None, None, None) => return load_from_map(None),
            (None, Some(_), None) => RequestError::MissingOption { option: "from", required: "to" },
            (None, None, Some(_)) => RequestError::MissingOption { option: "to", required: "from" },
            (Some(_), start, _) => {
                let other = if start.is_some() { "from" } else { "to" };
                RequestError::ConflictingOptions { option: "query", other }
            }
        };
        Err(error.into())
    }

    /// An unreadable file is reported when it is loaded as a map.
    fn has_dynamic_scenario(&self) -> bool {
        Format::from_extension(&self.file).is_none()
            && pathlab_workload::resolve_map_source(&self.file)
                .and_then(|source| source.read_bytes())
                .is_ok_and(|bytes| is_dynamic_scenario(&bytes))
    }

    /// The query between `endpoints`, or by default between the markers `S` and `G`.
    fn load_map_query(
        &self,
        endpoints: Option<[Location; 2]>,
        listener: &dyn ExplainListener,
    ) -> Result<LoadedQuery> {
        let source = pathlab_workload::resolve_map_source(&self.file)?;
        let import_with_locations = |locations: [Location; 2]| {
            let importer = MapImporter::new(&self.import_options, &self.solver_options);
            import_single_map(&MapImporter { locations: locations.into(), ..importer }, &source)
        };
        let map = match endpoints {
            Some(endpoints) => import_with_locations(endpoints)?,
            None => import_with_locations(["S", "G"].map(|marker| Location::Marker(marker.into())))
                .map_err(|cause| Error::EndpointMarkers(Box::new(cause)))?,
        };
        if let Some(import_summary) = &map.import_summary {
            listener.on_map_imported(&source, import_summary);
        }
        let query = Query::new(map.location_cells[0], map.location_cells[1]);
        map.grid.check_endpoints(query).map_err(|cause| {
            let hint = match (&cause, map.transform) {
                (GridError::EndpointOutside { point, .. }, Some(transform)) => {
                    transform.format_unit_hint(*point)
                }
                _ => String::new(),
            };
            InputError::new(self.file.display(), format!("{cause}{hint}"))
        })?;
        let (warnings, transform) = (map.list_warnings(), map.transform);
        Ok(LoadedQuery { grid: map.grid, query, reference_cost: None, transform, warnings })
    }

    /// The query at `query_index`, or by default the last.
    pub(crate) fn load_scenario(
        &self,
        query_index: Option<u64>,
        listener: &dyn ExplainListener,
    ) -> Result<LoadedScenario> {
        let config = RunConfig {
            solvers: self.solver_options.clone(),
            import: self.import_options.clone(),
            ..RunConfig::default()
        };
        let workload = pathlab_workload::load_workload(std::slice::from_ref(&self.file), &config)?;
        // Generated queries have no scenario file, and therefore no hash.
        if !matches!(&workload.scenarios[..], [scenario] if scenario.sha256.is_some()) {
            return Err(RequestError::QueryWithoutScenario.into());
        }
        let max_index = workload.count_queries() - 1;
        let query_index = query_index.unwrap_or(max_index as u64);
        let (map, problem) = workload
            .maps
            .iter()
            .flat_map(|map| map.problems.iter().map(move |problem| (map, problem)))
            .find(|(_, problem)| u64::from(problem.query_index) == query_index)
            .ok_or_else(|| RequestError::QueryOutOfRange {
                scenario: self.file.clone(),
                max_index,
            })?;
        if let Some(import_summary) = &map.import_summary {
            listener.on_map_imported(&map.source, import_summary);
        }
        let get_reference_cost = |problem: &Problem| problem.reference.map(|(_, cost)| cost);
        let episode = map.load_dynamic_scenario()?.map(|mut scenario| {
            scenario.steps.truncate(query_index as usize + 1);
            Episode {
                scenario,
                reference_costs: map.problems.iter().map(get_reference_cost).collect(),
            }
        });
        let loaded_query = LoadedQuery {
            grid: match &episode {
                Some(episode) => episode.build_final_grid(),
                None => map.load_grid()?,
            },
            query: problem.query,
            reference_cost: get_reference_cost(problem),
            transform: map.transform,
            warnings: workload.list_warnings(),
        };
        let map_queries = map.problems.iter().map(|problem| problem.query).collect();
        Ok(LoadedScenario { loaded_query, episode, map_queries })
    }
}
