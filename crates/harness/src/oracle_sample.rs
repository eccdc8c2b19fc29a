//! Selects the queries that the oracle solves even if other evidence confirms their optimal cost.
//!
//! Each map has a budget of `EXPANSIONS_PER_QUERY × query_count + base_budget / map_count`
//! estimated expansions. The selection does not depend on timing, so it is the same on every
//! machine.

use itertools::Itertools;
use pathlab_core::Movement;
use pathlab_formats::{Map, Problem, Workload};
use pathlab_verify::{AgentModel, get_domain};

/// The candidates are the queries whose index is a multiple of this.
const CANDIDATE_STRIDE: usize = 16;
/// This many oracle expansions take under a tenth of the time of a JPS query.
const EXPANSIONS_PER_QUERY: u64 = 3;
/// The base budget, which keeps the sample of a small run large, for a map with published reference
/// costs.
const BASE_BUDGET_WITH_REFERENCE: u64 = 1 << 17;
/// The base budget for any other map.
const BASE_BUDGET_WITHOUT_REFERENCE: u64 = 1 << 21;

/// Returns at least one index into `map.problems`, in ascending order.
pub fn select_oracle_sample(workload: &Workload, map: &Map, agent: AgentModel) -> Vec<usize> {
    let estimate_work = |problem_index: usize| {
        let length = map.problems[problem_index].approximate_length.unwrap_or(u32::MAX);
        get_domain(agent).estimate_oracle_work(map.estimate_expansions(length))
    };
    let candidates = (0..map.problems.len()).step_by(CANDIDATE_STRIDE);

    let mut remaining_budget = compute_budget(workload, map, agent.movement);
    let mut sample = Vec::new();
    // Scenarios are sorted by path length. Bit-reversed order mixes short and long queries.
    for problem_index in candidates.clone().sorted_by_key(|index| index.reverse_bits()) {
        let work = estimate_work(problem_index);
        if work <= remaining_budget {
            remaining_budget -= work;
            sample.push(problem_index);
        }
    }
    if sample.is_empty() {
        sample.extend(candidates.min_by_key(|&index| estimate_work(index)));
    }
    sample.sort_unstable();
    sample
}

fn compute_budget(workload: &Workload, map: &Map, movement: Movement) -> u64 {
    let is_published =
        |problem: &Problem| workload.scenarios[problem.scenario_index as usize].is_published;
    let has_published_reference = movement == Movement::default()
        && map.has_original_costs
        && map.problems.iter().all(is_published);
    let base_budget = if has_published_reference {
        BASE_BUDGET_WITH_REFERENCE
    } else {
        BASE_BUDGET_WITHOUT_REFERENCE
    };
    EXPANSIONS_PER_QUERY * map.problems.len() as u64 + base_budget / workload.maps.len() as u64
}
