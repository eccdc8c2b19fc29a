//! Resolves the solver, data set and map names in the user's options to indexes into [`Results`].

use itertools::Itertools;
use pathlab_analysis::results::{Results, SolverResults};
use pathlab_experiment::{DataSelection, Metric, SolverSpec, StyleOptions};

use crate::error::ViewError;

/// The preferred baseline if the options name none.
const DEFAULT_BASELINE: &str = "astar";

/// Returns the index of the solver called `name`.
pub fn find_solver(results: &Results, name: &str) -> Result<usize, ViewError> {
    let solvers = &results.solvers;
    solvers
        .iter()
        .position(|solver| solver.name.eq_ignore_ascii_case(name))
        // With several runs, `solver.name` may include the run directory; `info.name` never does.
        .or_else(|| solvers.iter().position(|solver| solver.info.name == name))
        .ok_or_else(|| create_name_error("solver", name, solvers.iter().map(|solver| &solver.name)))
}

/// Returns the indexes of the selected solvers in the selection's order; by default, all solvers.
pub fn select_solvers(
    results: &Results,
    selection: &DataSelection,
) -> Result<Vec<usize>, ViewError> {
    let mut solver_ids = Vec::new();
    for spec in &selection.algo {
        solver_ids.extend(match_solvers(results, spec)?);
    }
    if solver_ids.is_empty() {
        solver_ids.extend(0..results.solvers.len());
    }
    Ok(solver_ids.into_iter().unique().collect())
}

/// Returns the solvers that `spec` names exactly, with any sweep expanded. Failing that, returns
/// every variant that has the name and at least the parameters of `spec`.
fn match_solvers(results: &Results, spec: &SolverSpec) -> Result<Vec<usize>, ViewError> {
    let expanded_specs = spec.expand_sweep().map_err(ViewError::InvalidSweep)?;
    let exact_matches =
        expanded_specs.iter().map(|spec| find_solver(results, &spec.to_string())).try_collect();
    exact_matches.or_else(|error| {
        let is_variant = |solver: &SolverResults| {
            let solver_spec = &solver.info.spec;
            solver_spec.name.eq_ignore_ascii_case(&spec.name)
                && spec.parameters.iter().all(|pair| solver_spec.parameters.contains(pair))
        };
        let variant_ids = results.solvers.iter().positions(is_variant).collect_vec();
        if variant_ids.is_empty() { Err(error) } else { Ok(variant_ids) }
    })
}

/// Returns the index of the baseline solver, which does not depend on the selected solvers.
pub fn find_baseline(
    results: &Results,
    selection: &DataSelection,
    default_style: &StyleOptions,
) -> Result<usize, ViewError> {
    if let Some(name) = selection.style.baseline.as_ref().or(default_style.baseline.as_ref()) {
        return find_solver(results, name);
    }
    let get_rank = |solver: &SolverResults| {
        let lacks_counter = match &selection.metric {
            Some(Metric::Counter(name)) => !solver.counters.contains_key(name),
            _ => false,
        };
        let lacks_times =
            solver.query_results.iter().all(|result| result.get_solved_time_ns().is_none());
        (lacks_counter, lacks_times, solver.info.name != DEFAULT_BASELINE)
    };
    Ok(results.solvers.iter().position_min_by_key(get_rank).unwrap_or(0))
}

/// Returns the names that identify a map: `DATASET/FILE`, `FILE`, and `FILE` without `.map`.
pub fn list_map_names(results: &Results, map_id: usize) -> [String; 3] {
    let map = &results.maps[map_id];
    let qualified_name = format!("{}/{}", results.datasets[map.dataset_index], map.name);
    // A dynamic map is named after its scenario file.
    let stem = map.name.trim_end_matches(".scen").trim_end_matches(".map");
    [qualified_name, map.name.clone(), stem.to_owned()]
}

/// Returns the indexes of the selected maps in the selection's order; by default, all maps.
pub fn select_maps(results: &Results, selection: &DataSelection) -> Result<Vec<usize>, ViewError> {
    let mut candidate_ids = Vec::new();
    for dataset_name in &selection.dataset {
        let map_ids = (results.maps.iter())
            .positions(|map| {
                results.datasets[map.dataset_index].eq_ignore_ascii_case(dataset_name.trim())
            })
            .collect_vec();
        if map_ids.is_empty() {
            return Err(create_name_error("data set", dataset_name, results.datasets.iter()));
        }
        candidate_ids.extend(map_ids);
    }
    if selection.dataset.is_empty() {
        candidate_ids.extend(0..results.maps.len());
    }

    let mut selected_ids = Vec::new();
    for map_name in &selection.map {
        let has_name = |&map_id: &usize| {
            let known_names = list_map_names(results, map_id);
            known_names.iter().any(|known_name| known_name.eq_ignore_ascii_case(map_name.trim()))
        };
        let map_ids = candidate_ids.iter().copied().filter(has_name).collect_vec();
        if map_ids.is_empty() {
            let known_names = candidate_ids.iter().map(|&map_id| &results.maps[map_id].name);
            return Err(create_name_error("map", map_name, known_names));
        }
        selected_ids.extend(map_ids);
    }
    if selection.map.is_empty() {
        selected_ids = candidate_ids;
    }
    Ok(selected_ids.into_iter().unique().collect())
}

/// Splits `NAME=VALUE`. Both parts may contain `=`, so `NAME` is the longest known name.
pub fn split_assignment<'a>(
    results: &Results,
    assignment: &'a str,
) -> Result<(&'a str, &'a str), ViewError> {
    let Some((longest_name, _)) = assignment.rsplit_once('=') else {
        return Err(ViewError::InvalidAssignment(assignment.to_owned()));
    };
    let known_names = list_known_names(results);
    assignment
        .rmatch_indices('=')
        .map(|(index, _)| (assignment[..index].trim(), assignment[index + 1..].trim()))
        .find(|(name, _)| known_names.iter().any(|known_name| known_name == name))
        .ok_or_else(|| {
            create_name_error("solver, data set or map", longest_name, known_names.iter())
        })
}

/// Lists every name of a solver, data set or map.
fn list_known_names(results: &Results) -> Vec<String> {
    let solver_names = (results.solvers.iter())
        .flat_map(|solver| [solver.name.clone(), solver.info.spec.name.clone()]);
    let map_names = (0..results.maps.len()).flat_map(|map_id| list_map_names(results, map_id));
    // A shard or an interrupted run may have no rows for some of the maps in its manifest.
    let planned_maps = results.iter_manifests().flat_map(|manifest| &manifest.maps);
    let planned_names = planned_maps.flat_map(|map| {
        [&map.dataset, &map.name, map.name.trim_end_matches(".map")].map(str::to_owned)
    });
    solver_names
        .chain(results.datasets.iter().cloned())
        .chain(map_names)
        .chain(planned_names)
        .unique()
        .collect()
}

fn create_name_error<'a>(
    category: &'static str,
    name: &str,
    known_names: impl Iterator<Item = &'a String>,
) -> ViewError {
    let known_names = known_names.cloned().collect();
    ViewError::UnknownName { category, name: name.to_owned(), known_names }
}
