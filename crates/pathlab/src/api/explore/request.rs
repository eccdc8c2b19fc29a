//! The options of `explore`, and loading the map that they describe.

use std::path::{Path, PathBuf};

use clap::Args;
use pathlab_core::Query;
use pathlab_experiment::{
    BoundedInteger, ImportOptions, LimitOptions, Location, SolverOptions, has_extension,
};
use pathlab_formats::Source;
use pathlab_formats::import::MapImporter;

use super::document::Document;
use crate::api::explain::{ExplainListener, ExplainRequest, LoadedQuery};
use crate::api::load_map::import_single_map;
use crate::error::Result;

const DEFAULT_INPUT: &str = "starter/rooms.map.scen";

/// The options of [`Explorer::new`](crate::Explorer::new).
#[derive(Args, Clone, Debug, Default)]
pub struct ExploreRequest {
    /// A map of any supported format, or a scenario; it is never overwritten [default: a starter map]
    #[arg(value_name = "MAP|SCEN")]
    pub input: Option<PathBuf>,
    /// The start on a map, written as for `pathlab explain` [default: the map's S, or a cell near a corner]
    #[arg(long, value_name = "LOCATION", requires_all = ["to", "input"], allow_hyphen_values = true)]
    pub from: Option<Location>,
    /// The goal
    #[arg(long, value_name = "LOCATION", requires = "from", allow_hyphen_values = true)]
    pub to: Option<Location>,
    /// The zero-based index of the query in the scenario [default: the last]
    #[arg(long, value_name = "N", conflicts_with_all = ["from", "to"])]
    pub query: Option<BoundedInteger<0, { u32::MAX as u64 }>>,
    /// The solvers, the movement model and the terrain
    #[command(flatten)]
    pub solver_options: SolverOptions,
    /// The time and memory limits
    #[command(flatten)]
    pub limit_options: LimitOptions,
    /// How to interpret the map file
    #[command(flatten)]
    pub import_options: ImportOptions,
}

impl ExploreRequest {
    pub(super) fn load_document(&self, listener: &dyn ExplainListener) -> Result<Document> {
        let path = self.input.as_deref().unwrap_or(Path::new(DEFAULT_INPUT));
        let explain_request = ExplainRequest {
            file: path.to_owned(),
            from: self.from.clone(),
            to: self.to.clone(),
            solver_options: self.solver_options.clone(),
            import_options: self.import_options.clone(),
            ..ExplainRequest::default()
        };
        let create_document = |LoadedQuery { grid, query, transform, warnings, .. }| -> Result<_> {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            Ok(Document { transform, warnings, ..Document::new(name, grid, Some(query))? })
        };
        if self.from.is_some() || self.to.is_some() {
            return create_document(explain_request.load_query(listener)?.0);
        }
        if self.query.is_none() && !has_extension(path, "scen") {
            let source = pathlab_workload::resolve_map_source(path)?;
            let importer = MapImporter::new(&self.import_options, &self.solver_options);
            return import_document(&importer, &source, listener);
        }

        let scenario = explain_request.load_scenario(self.query.map(|index| index.0), listener)?;
        let mut document = create_document(scenario.loaded_query)?;
        if scenario.episode.is_some() {
            document.warnings.push(
                "the scenario is dynamic: this is the map of one query, and the solvers get none \
                 of the earlier patches; `pathlab explain --out FILE.html` replays them"
                    .to_owned(),
            );
        } else {
            document.scenario_queries = scenario.map_queries.into();
        }
        Ok(document)
    }
}

/// Imports a map. If it has one `S` and one `G`, they are the query.
pub fn import_document(
    importer: &MapImporter,
    source: &Source,
    listener: &dyn ExplainListener,
) -> Result<Document> {
    let locations = ["S", "G"].map(|marker| Location::Marker(marker.into())).into();
    let map = import_single_map(&MapImporter { locations, ..importer.clone() }, source)
        .or_else(|_| import_single_map(importer, source))?;
    if let Some(import_summary) = &map.import_summary {
        listener.on_map_imported(source, import_summary);
    }
    let query = map.location_cells.as_array().map(|&[start, goal]| Query::new(start, goal));
    let (transform, warnings) = (map.transform, map.list_warnings());
    Ok(Document { transform, warnings, ..Document::new(source.get_file_name(), map.grid, query)? })
}
