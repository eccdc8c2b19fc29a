//! Passes the answers of a batch to `pathlab-verify`.

use itertools::Itertools;
use pathlab_core::Grid;
use pathlab_formats::Workload;
use pathlab_verify::{QueryContext, QueryValidation};

use crate::batch::Batch;
use crate::settings::RunSettings;
use crate::solver::SolverList;

/// The parts of a run that affect validation.
pub struct BatchValidator<'a> {
    pub workload: &'a Workload,
    pub solvers: &'a SolverList,
    pub settings: &'a RunSettings,
}

impl BatchValidator<'_> {
    /// Returns the validation context of the query `query_index` of `batch`, whose map is `grid`.
    pub fn build_context<'grid>(
        &self,
        batch: &Batch,
        query_index: usize,
        grid: &'grid Grid,
    ) -> QueryContext<'grid> {
        let problem_index = batch.get_problem_index(query_index);
        let problem = &batch.loaded_map.map.problems[problem_index];
        QueryContext {
            reference_cost: problem.reference.map(|(_, reference_cost)| reference_cost),
            is_published: self.workload.scenarios[problem.scenario_index as usize].is_published,
            is_in_oracle_sample: batch.loaded_map.is_in_oracle_sample(problem_index),
            // The count is the same in every repeat.
            counts_necessary_expansions: self.settings.counts_necessary_expansions
                && batch.range.repeat == 0,
            ..QueryContext::new(
                grid,
                self.settings.agent,
                problem.query,
                self.settings.limits.query_timeout,
            )
        }
    }

    /// Validates the solvers' answers to the query `query_index` of `batch`.
    pub fn validate_query(
        &self,
        batch: &Batch,
        query_index: usize,
        context: &QueryContext,
    ) -> QueryValidation {
        let movement = self.settings.agent.movement;
        let claims = self.solvers.iter().map(|solver| solver.get_profile().get_claim(movement));
        let answers = claims.zip(batch.iter_query_results(query_index)).collect_vec();
        let problem_index = batch.get_problem_index(query_index);
        context.validate_answers(&answers, |best_cost| {
            if context.check_endpoints().is_err() {
                return Ok(None);
            }
            let sampled_optimum =
                batch.loaded_map.get_sampled_optimum(problem_index, context.grid, context.agent);
            sampled_optimum.or_else(|_| context.run_oracle(best_cost))
        })
    }

    /// Like [`Self::validate_query`], on a dynamic map that is now `grid`. If an endpoint is
    /// blocked and the scenario does not state that there is no path, the query is invalid, and
    /// that failure replaces the answers.
    pub fn validate_step(
        &self,
        batch: &mut Batch,
        query_index: usize,
        grid: &Grid,
    ) -> QueryValidation {
        let context = self.build_context(batch, query_index, grid);
        let states_no_path = context.reference_cost.is_some_and(|cost| cost.value < 0.0);
        if !states_no_path && let Err(failure) = context.check_endpoints() {
            batch.replace_answers(query_index, &failure);
        }
        self.validate_query(batch, query_index, &context)
    }
}
