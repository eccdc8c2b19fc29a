//! Traces each solver's search for one query, and locates the first error in a wrong answer.

use std::time::Duration;

use itertools::{Itertools, izip};
use pathlab_core::{Cost, FixedPoint, Grid, Point, Query, ReferenceCost, Verdict};
use pathlab_verify::{
    AgentModel, AnswerValidation, Counters, Failure, OracleResult, QueryContext, get_domain,
};
use rayon::prelude::*;

use crate::event_log::{EventLog, TraceLimits};
use crate::settings::ResourceLimits;
use crate::solver::{SolverList, TracedAnswer, create_worker, run_preprocessing};

/// The optimal cost of one query, and every solver's search for it.
pub struct Explanation {
    /// The oracle's result.
    pub optimum: OracleResult,
    /// Whether the reference cost is correct; `None` if it was not checked.
    pub is_reference_correct: Option<bool>,
    /// One trace per solver.
    pub traces: Vec<SearchTrace>,
}

/// One solver's search and its validated answer.
pub struct SearchTrace {
    /// The solver's name.
    pub name: String,
    /// The result of validating the answer.
    pub validation: AnswerValidation,
    /// The points of an any-angle path, or the cells of a grid path up to the first outside the
    /// grid.
    pub polyline: Vec<FixedPoint>,
    /// The operation counts of the search.
    pub counters: Counters,
    /// The time of the search, or `None` after a failure.
    pub search_time: Option<Duration>,
    /// The events of the search. An external solver has them only if it accepts `trace` requests.
    pub log: EventLog,
    /// The first error in the path, if the path is invalid or suboptimal.
    pub first_error: Option<FirstError>,
}

impl SearchTrace {
    /// Iterates over the expanded cells, in expansion order.
    pub fn iter_expanded_cells(&self) -> impl Iterator<Item = Point> {
        self.log.iter_expansions().map(|event| event.cell)
    }
}

/// The first step of a path that is invalid, or that makes the path suboptimal.
pub struct FirstError {
    /// The two ends of the step.
    pub step: (FixedPoint, FixedPoint),
    /// The obstacle that blocks the step, in an any-angle path.
    pub collision_point: Option<FixedPoint>,
    /// The error message.
    pub description: String,
}

/// Runs and traces `solvers` on `query`, and validates their answers against the oracle.
///
/// The solvers run even if an endpoint is blocked, because some algorithms define a result for that
/// case.
pub fn explain_query(
    grid: &Grid,
    agent: AgentModel,
    query: Query,
    reference_cost: Option<ReferenceCost>,
    solvers: &SolverList,
    limits: ResourceLimits,
) -> Explanation {
    let answers = solvers.par_iter().map(|solver| {
        let prepared = run_preprocessing(solver.as_ref(), grid, agent.movement, limits, None);
        let mut worker = create_worker(prepared);
        // Recording slows a search, so an in-process answer comes from an untraced one.
        let is_in_process = !solver.get_profile().is_self_timed;
        let untraced_result = is_in_process.then(|| worker.answer_queries(&[query]).remove(0));
        let (traced_result, log) = worker.trace_query(query, TraceLimits::DEFAULT);
        (untraced_result.unwrap_or(traced_result), log)
    });
    let context = QueryContext::new(grid, agent, query, limits.query_timeout);
    let endpoint_failure = context.check_endpoints().err();
    explain_answers(&context, reference_cost, endpoint_failure.as_ref(), solvers, answers.collect())
}

/// Validates one of `answers` for each of `solvers`. An `endpoint_failure` replaces every verdict.
pub fn explain_answers(
    context: &QueryContext,
    reference_cost: Option<ReferenceCost>,
    endpoint_failure: Option<&Failure>,
    solvers: &SolverList,
    answers: Vec<TracedAnswer>,
) -> Explanation {
    let QueryContext { grid, agent, .. } = *context;
    let (results, logs): (Vec<_>, Vec<_>) = answers.into_iter().unzip();
    let claims = solvers.iter().map(|solver| solver.get_profile().get_claim(agent.movement));
    let answers = claims.zip(&results).collect_vec();
    let compute_optimum = |best_cost| match context.check_endpoints() {
        Ok(()) => context.run_oracle(best_cost),
        Err(_) => Ok(None),
    };
    let mut oracle_result = None;
    let run_oracle = |best_cost| *oracle_result.insert(compute_optimum(best_cost));
    let mut validations = context.validate_answers(&answers, run_oracle).validations;
    // Validation does not run the oracle if no solver answered.
    let optimum = oracle_result.unwrap_or_else(|| compute_optimum(None));

    if let Some(failure) = endpoint_failure {
        for validation in &mut validations {
            validation.verdict = failure.verdict;
            validation.detail.clone_from(&failure.detail);
            validation.wrong_step = None;
        }
    }
    let is_reference_correct = match (optimum, endpoint_failure) {
        (Ok(cost), None) => QueryContext { reference_cost, ..*context }.check_reference_cost(cost),
        _ => None,
    };

    let mut traces = Vec::new();
    for (solver, result, log, validation) in izip!(solvers, results, logs, validations) {
        let search_time = result.as_ref().ok().map(|answer| answer.time);
        let polyline =
            get_domain(agent).get_polyline(grid, &validation.select_shown_answer(&result));
        traces.push(SearchTrace {
            name: solver.get_profile().name.clone(),
            first_error: find_first_error(context, &validation, &polyline, optimum),
            validation,
            polyline,
            counters: result.map_or_default(|answer| answer.counters),
            search_time,
            log,
        });
    }
    Explanation { optimum, is_reference_correct, traces }
}

fn find_first_error(
    context: &QueryContext,
    validation: &AnswerValidation,
    polyline: &[FixedPoint],
    optimum: OracleResult,
) -> Option<FirstError> {
    if validation.verdict == Verdict::Suboptimal {
        let (from, to) = find_first_suboptimal_step(context, polyline, optimum.ok()??)?;
        let description = format!("the step from {from} to {to} leaves every optimal path");
        return Some(FirstError { step: (from, to), collision_point: None, description });
    }
    Some(FirstError {
        step: validation.wrong_step?,
        collision_point: validation.collision_point,
        description: validation.detail.clone(),
    })
}

/// Returns the first step of `polyline` after which g + h\* exceeds `optimum`, where g is the cost
/// along `polyline` and h\* is the optimal cost to the goal. That sum never decreases along a path,
/// so binary search applies. Returns `None` if the oracle cannot compute h\* for a point.
fn find_first_suboptimal_step(
    context: &QueryContext,
    polyline: &[FixedPoint],
    optimum: Cost,
) -> Option<(FixedPoint, FixedPoint)> {
    let QueryContext { grid, agent, query, .. } = *context;
    let mut g = Cost::ZERO;
    let mut g_values = vec![g];
    for &[from, to] in polyline.array_windows() {
        g = g + get_domain(agent).compute_segment_cost(grid, from, to)?;
        g_values.push(g);
    }

    let mut optimal_index = 0;
    let mut suboptimal_index = polyline.len() - 1;
    while suboptimal_index - optimal_index > 1 {
        let middle_index = optimal_index.midpoint(suboptimal_index);
        let suffix_query = Query { start: polyline[middle_index].round_to_point(), ..query };
        let h_star =
            get_domain(agent).find_optimum(grid, suffix_query, context.oracle_limit).ok()??;
        if (g_values[middle_index] + h_star).is_at_most(optimum, agent.movement.get_tolerance(grid))
        {
            optimal_index = middle_index;
        } else {
            suboptimal_index = middle_index;
        }
    }
    Some((polyline[optimal_index], polyline[suboptimal_index]))
}
