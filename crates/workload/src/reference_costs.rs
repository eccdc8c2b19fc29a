//! Determines the movement model that a scenario's reference costs are for.
//!
//! The scenario format does not record the model. Moving AI's costs are octile, but other scenarios
//! may use any model.

use std::collections::HashMap;

use itertools::Itertools;
use pathlab_any_angle::Polyanya;
use pathlab_core::{Algorithm, Cost, Grid, Movement, Moves, Pathfinder, Query};
use pathlab_dijkstra::Dijkstra;
use pathlab_formats::{Problem, Workload};
use pathlab_jps::Jps;

/// The number of short queries that decide whether the reference costs are octile costs.
const SHORT_SAMPLE_SIZE: usize = 32;
/// A query is short if its approximate length exceeds the minimum by at most this.
const MAX_SHORT_EXCESS: u32 = 300;
/// The number of queries of any length that are added if the run itself will not check octile costs.
const LONG_SAMPLE_SIZE: usize = 4;

/// The movement models that match one scenario's reference costs on one map.
pub struct MovementMatch {
    pub scenario_index: u32,
    pub models: Vec<Movement>,
}

/// Returns the movement models that the reference costs of `problems` are for. The first rule that
/// applies determines the result:
///
/// 1. Octile moves, if they match every cost in a sample.
/// 2. The models that match every cost.
/// 3. `run_movement`, if it matches as much of the sample as octile moves do. The run checks the rest.
///
/// A wrong cost can therefore never select a model that the run does not check.
pub fn detect_movement_models(
    grid: &Grid,
    problems: &[Problem],
    run_movement: Movement,
) -> Vec<Movement> {
    let octile = Movement::default();
    let valid_problems = problems.iter().filter(|problem| problem.has_free_endpoints).collect_vec();
    let min_length =
        valid_problems.iter().filter_map(|problem| problem.approximate_length).min().unwrap_or(0);
    let is_short = |problem: &&Problem| {
        problem.approximate_length.unwrap_or(0) <= min_length.saturating_add(MAX_SHORT_EXCESS)
    };
    let short_problems = valid_problems.iter().copied().filter(is_short).collect_vec();
    let mut sample = select_sample(&short_problems, SHORT_SAMPLE_SIZE);
    if run_movement != octile {
        sample.extend(select_sample(&valid_problems, LONG_SAMPLE_SIZE));
    }

    let count_matches =
        |movement| compare_costs(grid, movement, &sample).filter(|&is_match| is_match).count();
    let octile_match_count = count_matches(octile);
    if octile_match_count == sample.len() {
        return vec![octile];
    }
    let is_full_match = |&movement: &Movement| {
        compare_costs(grid, movement, &valid_problems).all(|is_match| is_match)
    };
    let models = Movement::iter_all()
        .filter(|&movement| movement != octile)
        .filter(is_full_match)
        .collect_vec();
    if models.is_empty() && count_matches(run_movement) >= octile_match_count {
        return vec![run_movement];
    }
    models
}

fn select_sample<'a>(problems: &[&'a Problem], sample_size: usize) -> Vec<&'a Problem> {
    let indices = Problem::sample_stratified(problems.iter().copied(), sample_size);
    indices.into_iter().map(|index| problems[index]).collect()
}

/// Lazily yields, for each problem, whether its reference cost is the optimum under `movement`.
fn compare_costs(
    grid: &Grid,
    movement: Movement,
    problems: &[&Problem],
) -> impl Iterator<Item = bool> {
    // `AnyAlgorithm` would compile each search for two more probes.
    let mut find_optimum = match movement {
        Movement::AnyAngle => build_optimum_finder(Polyanya, grid, movement),
        Movement::Steps(Moves::King) => build_optimum_finder(Dijkstra, grid, movement),
        Movement::Steps(_) => build_optimum_finder(Jps, grid, movement),
    };
    problems.iter().map(move |&&Problem { query, reference, .. }| {
        let (Some(find_optimum), Some((_, reference_cost))) = (&mut find_optimum, reference) else {
            return false;
        };
        reference_cost.matches_cost(query, find_optimum(query))
    })
}

/// Returns a query's optimal cost, or `None` if it has no path.
type OptimumFinder = Box<dyn FnMut(Query) -> Option<Cost>>;

/// Returns `None` if `algorithm` cannot preprocess `grid`.
fn build_optimum_finder(
    algorithm: impl Algorithm,
    grid: &Grid,
    movement: Movement,
) -> Option<OptimumFinder> {
    let mut pathfinder = Pathfinder::new(algorithm, grid, movement).ok()?;
    Some(Box::new(move |query| Some(pathfinder.find(query.start, query.goal)?.cost(movement))))
}

/// Sets the movement model of every reference cost in `workload`, and the note of every scenario.
///
/// A reference cost gets no model, and is not used, if its map does not have its original costs.
pub fn assign_reference_models(
    workload: &mut Workload,
    movement_matches: impl Iterator<Item = MovementMatch>,
    run_movement: Movement,
) {
    let scenario_models = select_scenario_models(movement_matches, run_movement);
    for map in &mut workload.maps {
        for problem in &mut map.problems {
            let Some((_, reference_cost)) = &mut problem.reference else { continue };
            let note = &mut workload.scenarios[problem.scenario_index as usize].note;
            if !map.has_original_costs && reference_cost.movement.is_some() {
                reference_cost.movement = None;
                let subject = match map.agent_size {
                    1 => "other cell costs, another cost rule or other obstacles",
                    _ => "an agent of size 1",
                };
                *note =
                    Some(format!("the reference costs are for {subject}, so they are not used"));
                continue;
            }
            if let Some(&model) = scenario_models.get(&problem.scenario_index) {
                reference_cost.movement = Some(model);
            }
            if note.is_none() {
                *note = describe_reference_model(reference_cost.movement, run_movement);
            }
        }
    }
}

/// Maps each scenario's index to a model that matches on all its maps, if there is one. Octile moves
/// take precedence, followed by `run_movement`.
fn select_scenario_models(
    movement_matches: impl Iterator<Item = MovementMatch>,
    run_movement: Movement,
) -> HashMap<u32, Movement> {
    let select_model = |(scenario_index, matches): (u32, Vec<MovementMatch>)| {
        let mut candidates =
            [Movement::default(), run_movement].into_iter().chain(Movement::iter_all());
        let model =
            candidates.find(|model| matches.iter().all(|entry| entry.models.contains(model)));
        Some((scenario_index, model?))
    };
    let matches_by_scenario = movement_matches.into_group_map_by(|entry| entry.scenario_index);
    matches_by_scenario.into_iter().filter_map(select_model).collect()
}

/// Describes how a run under `run_movement` uses reference costs for `reference_movement`, which is
/// `None` for placeholders. Octile costs in an octile run need no description.
fn describe_reference_model(
    reference_movement: Option<Movement>,
    run_movement: Movement,
) -> Option<String> {
    let Some(movement) = reference_movement else {
        return Some(
            "the reference costs are all 0, so they are placeholders and are not used".into(),
        );
    };
    let is_octile = movement == Movement::default();
    let description = match (is_octile, movement == run_movement) {
        (true, true) => return None,
        (true, false) if run_movement == Movement::AnyAngle => {
            "octile costs, and so only an upper bound".to_owned()
        }
        (true, false) => "octile costs, so they are not used".to_owned(),
        (false, true) => format!("checked under {movement} moves"),
        (false, false) => {
            format!("all those of {movement} moves, so they are not used; see --moves")
        }
    };
    Some(format!("the reference costs are {description}"))
}
