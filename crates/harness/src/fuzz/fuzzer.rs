//! Runs a [`Campaign`] on a thread pool.

use std::sync::Mutex;

use itertools::Itertools;
use pathlab_core::Promise;
use pathlab_verify::AgentModel;
use rayon::prelude::*;

use crate::fuzz::campaign::Campaign;
use crate::fuzz::hill_climb::{count_hill_climbs, run_hill_climb};
use crate::fuzz::near_ties;
use crate::fuzz::shrink::shrink_counterexample;
use crate::fuzz::target::FuzzTarget;
use crate::fuzz::terrain::TerrainGenerator;
use crate::fuzz::test_case::{Counterexample, TestOutcome, compute_optima};
use crate::settings::ResourceLimits;
use crate::solver::SolverList;
use crate::sync::lock_mutex;

/// The result of fuzzing one solver.
#[derive(Debug, Default)]
pub struct FuzzSummary {
    /// The number of queries in the test cases that passed.
    pub passed_query_count: u64,
    /// The maximum ratio of path cost to optimal cost over those queries.
    pub max_cost_ratio: f64,
    /// The first failure, after shrinking. A timeout counts as a failure.
    pub counterexample: Option<Counterexample>,
}

/// The results of one solver so far.
#[derive(Default)]
struct FuzzState {
    summary: FuzzSummary,
    /// The index of the test case that produced `summary.counterexample`.
    failed_case_index: Option<u64>,
}

impl FuzzState {
    /// Whether no test case up to `case_index` is known to fail.
    fn is_active_at(&self, case_index: u64) -> bool {
        self.failed_case_index.is_none_or(|failed_index| case_index < failed_index)
    }

    fn record_outcome(&mut self, case_index: u64, outcome: TestOutcome) {
        match outcome {
            Ok(cost_ratios) => {
                let summary = &mut self.summary;
                summary.passed_query_count += cost_ratios.len() as u64;
                summary.max_cost_ratio =
                    cost_ratios.into_iter().fold(summary.max_cost_ratio, f64::max);
            }
            Err(counterexample) if self.is_active_at(case_index) => {
                self.failed_case_index = Some(case_index);
                self.summary.counterexample = Some(*counterexample);
            }
            Err(_) => {}
        }
    }
}

/// Runs `campaign` on each of `solvers` in the current rayon pool, and returns one summary per
/// solver.
///
/// The counterexamples do not depend on the thread count. `on_case_done` is called once per test
/// case.
pub fn fuzz_solvers(
    solvers: &SolverList,
    (agent, terrain): (AgentModel, Option<TerrainGenerator>),
    campaign: &Campaign,
    limits: ResourceLimits,
    on_case_done: impl Fn() + Sync,
) -> Vec<FuzzSummary> {
    let targets = solvers
        .iter()
        .map(|solver| FuzzTarget { solver: solver.as_ref(), agent, terrain, limits })
        .map(|target| (target, Mutex::<FuzzState>::default()))
        .collect_vec();

    // `par_bridge` starts the test cases in order, so every case before a failure is run.
    (0..campaign.get_case_count()).par_bridge().for_each(|case_index| {
        // The solvers share the test case and its optima, which are computed only if one is active.
        let mut solved_case = None;
        for (target, state) in &targets {
            if !lock_mutex(state).is_active_at(case_index) {
                continue;
            }
            let (test_case, optima) = solved_case.get_or_insert_with(|| {
                let test_case = campaign.generate_case(case_index, agent, terrain);
                let optima = compute_optima(&test_case, agent);
                (test_case, optima)
            });
            let outcome = target.check_against_optima(test_case, optima);
            lock_mutex(state).record_outcome(case_index, outcome);
        }
        on_case_done();
    });

    let finish_target = |(target, state): (FuzzTarget, Mutex<FuzzState>)| {
        run_hill_climbs(&target, &state, campaign);
        let mut summary = std::mem::take(&mut lock_mutex(&state).summary);
        summary.counterexample = summary
            .counterexample
            .map(|counterexample| shrink_counterexample(&target, counterexample));
        summary
    };
    targets.into_iter().map(finish_target).collect()
}

/// After a random campaign, tests the suboptimality bound of a bounded-suboptimal solver by hill
/// climbing.
fn run_hill_climbs(target: &FuzzTarget, state: &Mutex<FuzzState>, campaign: &Campaign) {
    let Campaign::Random { seed, min_query_count } = *campaign else { return };
    let bound = target.solver.get_profile().capabilities.get_bound(target.agent.movement);
    let Some(Promise::Within(_)) = bound else { return };

    let start_index = campaign.get_case_count();
    let end_index = start_index + count_hill_climbs(target, min_query_count);
    (start_index..end_index).par_bridge().for_each(|case_index| {
        if lock_mutex(state).is_active_at(case_index) {
            // The near-tie cases use no random stream.
            let stream_index = case_index - near_ties::CASE_COUNT;
            let outcome = run_hill_climb(target, seed, stream_index);
            lock_mutex(state).record_outcome(case_index, outcome);
        }
    });
}
