//! The pipeline from a run's input paths to its [`Workload`].

use std::path::PathBuf;

use itertools::Itertools;
use pathlab_core::Movement;
use pathlab_experiment::{QueryGenerationOptions, RunConfig};
use pathlab_formats::memory::run_with_thread_limit;
use pathlab_formats::{InputError, Map, Scenario, Source, Workload, paths};
use rayon::prelude::*;

use crate::inputs::{self, Input};
use crate::map_loader::{self, MapLoader, MemoryCheck, ProgressFactory};
use crate::scenario_loader::ScenarioMapQueries;
use crate::{octile_costs, reference_costs, scenario_loader, unreachable};

/// Loads the scenario files, maps, directories and data sets in `input_paths`, or the starter set if
/// `input_paths` is empty.
pub fn load_workload(input_paths: &[PathBuf], config: &RunConfig) -> Result<Workload, InputError> {
    load_workload_with_hooks(input_paths, config, &|_| None, &|_| Ok(()))
}

/// Like [`load_workload`], with two callbacks:
///
/// - `create_progress` receives a map's file name, and returns the progress callback for generating
///   its queries.
/// - `check_memory` can reject a map as soon as it is parsed, before any slow work on it.
pub fn load_workload_with_hooks(
    input_paths: &[PathBuf],
    config: &RunConfig,
    create_progress: ProgressFactory,
    check_memory: MemoryCheck,
) -> Result<Workload, InputError> {
    let inputs = inputs::resolve_inputs(input_paths)?;
    check_generation_options(&inputs, &config.query_generation)?;

    let (scenarios, query_sets_by_map) = load_scenarios(&inputs)?;
    let loader = MapLoader { scenarios: &scenarios, config, create_progress, check_memory };
    let loaded_maps =
        run_with_thread_limit(map_loader::get_thread_count(&query_sets_by_map), || {
            collect_in_order(
                query_sets_by_map.par_iter().map(|query_sets| loader.load_map(query_sets)),
            )
        })?;
    let (mut maps, movement_matches): (Vec<_>, Vec<_>) = loaded_maps.into_iter().unzip();
    if config.solvers.cost_rule.is_some() && maps.iter().all(|map| map.cost_rule.is_none()) {
        let message = "no map has costs; specify them with --terrain or --costs";
        return Err(InputError::new("--cost-rule", message));
    }
    disambiguate_map_names(&mut maps);

    let movement = config.solvers.get_movement();
    let mut workload = Workload { scenarios, maps };
    let movement_matches = movement_matches.into_iter().flatten();
    reference_costs::assign_reference_models(&mut workload, movement_matches, movement);
    let query_counts = unreachable::count_scenario_queries(&workload);
    if let Some(sample_size) = config.sample {
        workload.retain_sample(sample_size.0 as usize);
    }
    // These follow the sampling, which could otherwise omit all of them.
    unreachable::add_unreachable_problems(&mut workload, query_counts, config)?;
    if movement == Movement::AnyAngle {
        let Workload { scenarios, maps } = &mut workload;
        collect_in_order(
            maps.par_iter_mut().map(|map| octile_costs::set_octile_costs(map, scenarios)),
        )?;
    }
    Ok(workload)
}

/// A map that an input denotes, before it has been read.
pub struct MapSource {
    /// The map file, or the scenario file if that is dynamic.
    pub source: Source,
    /// The patch file of a dynamic scenario.
    pub patch_source: Option<Source>,
    /// The number of queries that the scenarios have on the map.
    pub query_count: usize,
}

/// Lists the maps that `input_paths` denote. No map is read.
pub fn list_map_sources(input_paths: &[PathBuf]) -> Result<Vec<MapSource>, InputError> {
    let (_, query_sets_by_map) = load_scenarios(&inputs::resolve_inputs(input_paths)?)?;
    let count_queries = |query_sets: Vec<ScenarioMapQueries>| {
        let rows = query_sets.iter().filter_map(|query_set| query_set.rows.as_ref());
        MapSource {
            source: query_sets[0].map_source.clone(),
            patch_source: query_sets[0].patch_source.clone(),
            query_count: rows.map(Vec::len).sum(),
        }
    };
    Ok(query_sets_by_map.into_iter().map(count_queries).collect())
}

/// Returns the scenario of each input, and for each map the query sets that refer to it.
fn load_scenarios(
    inputs: &[Input],
) -> Result<(Vec<Scenario>, Vec<Vec<ScenarioMapQueries>>), InputError> {
    let named_inputs = inputs.par_iter().zip(inputs::derive_dataset_names(inputs));
    let scenario_results = named_inputs.enumerate().map(|(scenario_index, (input, dataset))| {
        scenario_loader::load_scenario(scenario_index, input, dataset)
    });
    let (scenarios, query_sets): (Vec<_>, Vec<_>) =
        collect_in_order(scenario_results)?.into_iter().unzip();
    let query_sets_by_map =
        scenario_loader::group_by_map(query_sets.into_iter().flatten(), &scenarios);
    Ok((scenarios, query_sets_by_map))
}

/// Rejects a query count in `options` that would be ignored because every input is a scenario.
fn check_generation_options(
    inputs: &[Input],
    options: &QueryGenerationOptions,
) -> Result<(), InputError> {
    let has_custom_count =
        options.get_query_count() != QueryGenerationOptions::default().get_query_count();
    if has_custom_count && !inputs.iter().any(|input| matches!(input, Input::Map(_))) {
        return Err(InputError::new(
            "--queries",
            "the option applies to a map with no scenario, and every input has one; \
             use --sample to run fewer of a scenario's queries",
        ));
    }
    Ok(())
}

/// Prefixes parent directories to the names of maps that have the same file name in one data set.
fn disambiguate_map_names(maps: &mut [Map]) {
    let maps_by_name =
        maps.iter_mut().into_group_map_by(|map| (map.dataset.clone(), map.name.clone()));
    for maps in maps_by_name.into_values().filter(|maps| maps.len() > 1) {
        let canonical_paths = maps
            .iter()
            .map(|map| map.source.canonicalize_path().get_path().to_owned())
            .collect_vec();
        for (map, name) in maps.into_iter().zip(paths::find_unique_suffixes(&canonical_paths)) {
            map.name = name;
        }
    }
}

/// Collects `results`, or returns the first error in input order. Collecting directly into a `Result`
/// would return an error that depends on thread scheduling.
fn collect_in_order<T: Send>(
    results: impl ParallelIterator<Item = Result<T, InputError>>,
) -> Result<Vec<T>, InputError> {
    results.collect::<Vec<_>>().into_iter().collect()
}
