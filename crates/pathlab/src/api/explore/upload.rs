//! Opening the files that a user drops on the page. Nothing here reads the disk.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use clap::Parser;
use itertools::Itertools;
use pathlab_core::{CostRule, CostTable, Query};
use pathlab_experiment::{ImportOptions, has_extension};
use pathlab_formats::import::MapImporter;
use pathlab_formats::moving_ai::scenario_file::{ScenarioFile, parse_scenario};
use pathlab_formats::source::get_base_name;
use pathlab_formats::{InputError, Source};

use super::document::Document;
use super::request::import_document;
use crate::error::{ExplorerError, Result};

/// The extensions of the maps that refer to other files, which may look like maps themselves.
const REFERRING_EXTENSIONS: [&str; 5] = ["yaml", "yml", "tmx", "tmj", "ldtk"];
const SIDECAR_EXTENSIONS: [&str; 2] = ["msk", "xml"];

/// Replaces the map, its scenario, or both.
#[derive(Clone, Debug, Default)]
pub struct OpenRequest {
    /// The content of each file, by name: a map, the files that it refers to, and a scenario.
    pub files: BTreeMap<String, Vec<u8>>,
    /// Import options as on the command line, such as `--blocked 3,4`.
    pub options: String,
}

/// Unlike on the command line, `--terrain` cannot be a path.
#[derive(Parser)]
#[command(name = "", no_binary_name = true, disable_help_flag = true)]
struct UploadOptions {
    #[arg(long, value_name = "COSTS", allow_hyphen_values = true)]
    terrain: Option<CostTable>,
    #[arg(long, value_name = "RULE")]
    cost_rule: Option<CostRule>,
    #[command(flatten)]
    import_options: ImportOptions,
}

impl OpenRequest {
    /// Loads the files. A scenario with no map applies to `current_document`.
    pub(super) fn load_document(self, current_document: &Document) -> Result<Document> {
        let files = Arc::new(self.files);
        let (scenario_names, other_names): (Vec<_>, Vec<_>) =
            files.keys().partition(|name| has_extension(Path::new(name), "scen"));
        let map_names = other_names.into_iter().min_set_by_key(|name| rank_map_file(name));
        if files.is_empty() || map_names.len() > 1 || scenario_names.len() > 1 {
            return Err(ExplorerError::AmbiguousFiles { names: files.keys().join(", ") }.into());
        }

        let mut document = match map_names.first() {
            Some(name) => {
                let source = Source::Uploaded(name.into(), files.clone());
                import_document(&parse_options(&self.options)?, &source, &())?
            }
            None => current_document.clone(),
        };
        if let Some(&name) = scenario_names.first() {
            let queries = list_queries(&parse_scenario(&files[name], name)?, name, &document)?;
            document.query = queries[queries.len() - 1];
            document.scenario_queries = queries.into();
        }
        Ok(document)
    }
}

/// The file with the lowest rank is the map.
fn rank_map_file(name: &str) -> u8 {
    let has_any_extension = |extensions: &[&str]| {
        extensions.iter().any(|extension| has_extension(Path::new(name), extension))
    };
    if has_any_extension(&REFERRING_EXTENSIONS) {
        0
    } else {
        1 + u8::from(has_any_extension(&SIDECAR_EXTENSIONS))
    }
}

fn parse_options(text: &str) -> Result<MapImporter, ExplorerError> {
    let create_error = |message: &str| ExplorerError::ImportOptions { message: message.to_owned() };
    let arguments = shlex::split(text).ok_or_else(|| create_error("a quote is not closed"))?;
    let UploadOptions { terrain, cost_rule, import_options } =
        UploadOptions::try_parse_from(arguments).map_err(|error| {
            let message = error.to_string();
            create_error(message.lines().next().unwrap_or_default().trim_start_matches("error: "))
        })?;
    Ok(MapImporter {
        options: import_options,
        cost_table: terrain,
        cost_rule,
        ..MapImporter::default()
    })
}

/// The queries of `scenario` for the map of `document`. There is at least one.
fn list_queries(
    scenario: &ScenarioFile,
    scenario_name: &str,
    Document { name, grid, .. }: &Document,
) -> Result<Vec<Query>, InputError> {
    let map_index = match &scenario.map_names[..] {
        [_] => Some(0),
        map_names => map_names.iter().position(|map_name| get_base_name(map_name) == name),
    };
    let map_index = map_index.ok_or_else(|| {
        InputError::new(scenario_name, format!("it refers to several maps, but not to {name}"))
    })?;
    let map_size = (grid.width() as i32, grid.height() as i32);
    let mut queries = Vec::new();
    for row in scenario.rows.iter().filter(|row| row.map_index == map_index) {
        let create_error = |message| InputError::from_line(scenario_name, row.line_number, message);
        // Some published scenarios exchange the width and the height.
        if let Some((width, height)) = row.map_size
            && ![(width, height), (height, width)].contains(&map_size)
        {
            return Err(create_error(format!(
                "the query is for a {width}x{height} map, but {name} is {}x{}; open the scenario \
                 together with its map",
                map_size.0, map_size.1
            )));
        }
        grid.check_endpoints(row.query).map_err(|cause| create_error(cause.to_string()))?;
        queries.push(row.query);
    }
    Ok(queries)
}
