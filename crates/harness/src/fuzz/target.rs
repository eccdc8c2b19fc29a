//! Runs one solver on one test case.

use pathlab_core::{Cost, Verdict};
use pathlab_formats::dynamic::GridCursor;
use pathlab_verify::{AgentModel, QueryContext, get_domain};

use crate::episode::EpisodeSession;
use crate::fuzz::terrain::TerrainGenerator;
use crate::fuzz::test_case::{Counterexample, TestCase, TestOutcome, compute_optima};
use crate::settings::ResourceLimits;
use crate::solver::{AnswerResult, Solver, create_worker, run_preprocessing};

/// A solver, and the settings under which it is fuzzed.
pub struct FuzzTarget<'a> {
    pub solver: &'a dyn Solver,
    pub agent: AgentModel,
    pub terrain: Option<TerrainGenerator<'a>>,
    pub limits: ResourceLimits,
}

impl FuzzTarget<'_> {
    pub fn run_test_case(&self, test_case: &TestCase) -> TestOutcome {
        self.check_against_optima(test_case, &compute_optima(test_case, self.agent))
    }

    /// Runs the steps in order on a new worker, and stops at the first failure. `optima` has the
    /// optimal cost of each query.
    pub fn check_against_optima(
        &self,
        test_case: &TestCase,
        optima: &[Option<Cost>],
    ) -> TestOutcome {
        let Self { solver, agent: AgentModel { movement, .. }, limits, .. } = *self;
        let TestCase { grid, steps, is_dynamic } = test_case;
        if *is_dynamic {
            let mut session = EpisodeSession::new(solver, grid, steps, movement, limits, None);
            let results = steps.iter().map(|_| session.answer_step());
            return self.validate_results(test_case, results, optima);
        }
        let queries = test_case.list_queries();
        let mut worker = create_worker(run_preprocessing(solver, grid, movement, limits, None));
        // Queries run lazily and one at a time, so a solver that hangs costs only one timeout.
        let starts_processes = solver.get_profile().starts_process_per_batch;
        let batch_size = if starts_processes { queries.len().max(1) } else { 1 };
        let results = queries.chunks(batch_size).flat_map(|batch| worker.answer_queries(batch));
        self.validate_results(test_case, results, optima)
    }

    fn validate_results(
        &self,
        test_case: &TestCase,
        results: impl Iterator<Item = AnswerResult>,
        optima: &[Option<Cost>],
    ) -> TestOutcome {
        let Self { solver, agent, limits, .. } = *self;
        let claim = solver.get_profile().get_claim(agent.movement);
        let steps = &test_case.steps;
        let mut grid_cursor = GridCursor::new(&test_case.grid, steps);
        let mut cost_ratios = Vec::new();
        for (step_index, result) in results.enumerate() {
            let (query, optimum) = (steps[step_index].query, optima[step_index]);
            let grid = grid_cursor.advance_to(step_index);
            let context = QueryContext::new(grid, agent, query, limits.query_timeout);
            let validation = context
                .validate_answers(&[(claim, &result)], |_| Ok(optimum))
                .validations
                .remove(0);
            if validation.verdict != Verdict::Ok {
                let steps = steps[..=step_index].to_vec();
                let answer = validation.select_shown_answer(&result);
                return Err(Box::new(Counterexample {
                    test_case: TestCase { grid: test_case.grid.clone(), steps, ..*test_case },
                    validation,
                    polyline: get_domain(agent).get_polyline(grid, &answer),
                    is_reproducible: true,
                    is_rebuild_correct: None,
                }));
            }
            cost_ratios.push(match (validation.cost, optimum) {
                (Some(cost), Some(optimum)) if optimum > Cost::ZERO => {
                    cost.to_f64() / optimum.to_f64()
                }
                _ => 1.0,
            });
        }
        Ok(cost_ratios)
    }
}
