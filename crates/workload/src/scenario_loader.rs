//! Reads the scenario of each input, and groups its queries by map.

use std::collections::HashMap;

use itertools::Itertools;
use pathlab_core::Movement;
use pathlab_formats::dynamic::{CommandFile, is_dynamic_scenario};
use pathlab_formats::hash::hash_bytes;
use pathlab_formats::moving_ai::scenario_file::{self, ScenarioRow};
use pathlab_formats::{InputError, Scenario, Source};

use crate::inputs::Input;
use crate::{map_lookup, published};

/// The queries of one scenario on one map, before the map has been read.
pub struct ScenarioMapQueries {
    pub scenario_index: usize,
    /// The map file, or the scenario file if that is dynamic.
    pub map_source: Source,
    /// The patch file of a dynamic scenario.
    pub patch_source: Option<Source>,
    /// At least one row, each with its index in the scenario. `None` if queries must be generated.
    pub rows: Option<Vec<(usize, ScenarioRow)>>,
}

impl ScenarioMapQueries {
    /// Whether the queries come from a scenario file whose costs are not placeholders.
    pub fn has_reference_costs(&self) -> bool {
        self.rows.as_ref().is_some_and(|rows| rows[0].1.reference_cost.movement.is_some())
    }
}

/// Returns the scenario of `input`, and one query set for each map that it refers to.
pub fn load_scenario(
    scenario_index: usize,
    input: &Input,
    dataset: String,
) -> Result<(Scenario, Vec<ScenarioMapQueries>), InputError> {
    let source = input.get_source();
    let scenario =
        Scenario { dataset, source: source.clone(), sha256: None, is_published: false, note: None };
    if let Input::Map(_) = input {
        let query_set = ScenarioMapQueries {
            scenario_index,
            map_source: source.clone(),
            patch_source: None,
            rows: None,
        };
        return Ok((scenario, vec![query_set]));
    }

    let bytes = source.read_bytes()?;
    let scenario = Scenario { sha256: Some(hash_bytes(&bytes)), ..scenario };
    if is_dynamic_scenario(&bytes) {
        return load_dynamic_scenario(scenario_index, scenario, &bytes);
    }
    let file = scenario_file::parse_scenario(&bytes, source)?;
    let is_published = published::is_published(&file, source);
    let rows_by_map = file.rows.into_iter().enumerate().into_group_map_by(|(_, row)| row.map_index);
    let mut query_sets = Vec::new();
    for (map_index, rows) in rows_by_map.into_iter().sorted_by_key(|&(map_index, _)| map_index) {
        let (_, first_row) = rows[0];
        let map_source = map_lookup::find_map(source, &file.map_names[map_index])
            .map_err(|error| InputError::from_line(source, first_row.line_number, error))?;
        query_sets.push(ScenarioMapQueries {
            scenario_index,
            map_source,
            patch_source: None,
            rows: Some(rows),
        });
    }
    Ok((Scenario { is_published, ..scenario }, query_sets))
}

/// Parses `bytes`, the content of a dynamic `scenario`, and finds its patch file.
fn load_dynamic_scenario(
    scenario_index: usize,
    scenario: Scenario,
    bytes: &[u8],
) -> Result<(Scenario, Vec<ScenarioMapQueries>), InputError> {
    let source = &scenario.source;
    let file = CommandFile::from_bytes(bytes, source)?;
    let patch_source = map_lookup::find_patch_file(source, &file.patch_file_name)
        .map_err(|error| InputError::from_line(source, file.patch_line_number, error))?;
    let query_set = ScenarioMapQueries {
        scenario_index,
        map_source: source.clone(),
        patch_source: Some(patch_source),
        rows: Some(file.list_rows(Movement::default()).into_iter().enumerate().collect()),
    };
    let note = (!file.has_known_cost_column()).then(|| {
        "no cost column is for a supported movement model, so no reference cost is used".to_owned()
    });
    Ok((Scenario { note, ..scenario }, vec![query_set]))
}

/// Groups `query_sets` by data set and map file, in order of first occurrence.
pub fn group_by_map(
    query_sets: impl Iterator<Item = ScenarioMapQueries>,
    scenarios: &[Scenario],
) -> Vec<Vec<ScenarioMapQueries>> {
    let mut group_indices = HashMap::new();
    let mut groups = Vec::new();
    for query_set in query_sets {
        let dataset = &scenarios[query_set.scenario_index].dataset;
        let key = (dataset, query_set.map_source.canonicalize_path());
        let group_index = *group_indices.entry(key).or_insert_with(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        groups[group_index].push(query_set);
    }
    groups
}
