//! Replays an episode, and traces the searches of some of its steps.

use itertools::Itertools;
use pathlab_core::{EpisodeStep, Grid, Query, ReferenceCost};
use pathlab_verify::{AgentModel, QueryContext};
use rayon::prelude::*;

use crate::episode::session::EpisodeSession;
use crate::settings::ResourceLimits;
use crate::solver::{Solver, SolverList, SolverProfile, TracedAnswer};
use crate::trace::{Explanation, explain_answers};

/// A step of an episode whose searches are traced.
pub struct TracedStep {
    /// The index of the step in its episode.
    pub step_index: usize,
    /// The map after the patches of the step.
    pub grid: Grid,
    /// The query of the step.
    pub query: Query,
    /// The scenario's cost for `query`, if it has one.
    pub reference_cost: Option<ReferenceCost>,
}

/// Gives `steps` to each of `solvers`, so that the state that it keeps is the same as in a run, and
/// explains each of `traced_steps`. Those must be in ascending order, and not empty. Only the last
/// keeps its generated nodes. `reference_costs` has an entry for each step.
pub fn explain_episode(
    initial_grid: &Grid,
    steps: &[EpisodeStep],
    reference_costs: &[Option<ReferenceCost>],
    traced_steps: &[TracedStep],
    agent: AgentModel,
    solvers: &SolverList,
    limits: ResourceLimits,
) -> Vec<Explanation> {
    let movement = agent.movement;
    let traced_indices = traced_steps.iter().map(|step| step.step_index).collect_vec();
    let has_path = |step_index: usize| {
        reference_costs[step_index]
            .is_some_and(|cost| cost.movement == Some(movement) && cost.value > 0.0)
    };
    let relevance_flags = flag_relevant_steps(steps, &traced_indices, has_path);
    let trace_solver = |solver: &dyn Solver| {
        let start_session =
            |steps| EpisodeSession::new(solver, initial_grid, steps, movement, limits, None);
        let SolverProfile { is_built_in, capabilities, .. } = solver.get_profile();
        // A built-in algorithm that rebuilds its index keeps no state.
        if *is_built_in && !capabilities.repairs_index {
            let merged_steps = merge_untraced_steps(steps, &traced_indices);
            let merged_indices = (0..merged_steps.len()).collect_vec();
            return trace_session(start_session(&merged_steps), &merged_indices, |_| false);
        }
        trace_session(start_session(steps), &traced_indices, |step_index| {
            !capabilities.is_quadratic && (!is_built_in || relevance_flags[step_index])
        })
    };
    let mut answers_by_solver: Vec<_> =
        solvers.par_iter().map(|solver| trace_solver(solver.as_ref()).into_iter()).collect();
    let answers_by_step = (traced_steps.iter())
        .map(|step| (step, answers_by_solver.iter_mut().filter_map(Iterator::next).collect()))
        .collect_vec();

    let explain_step = |(step, answers): (&TracedStep, Vec<TracedAnswer>)| {
        let TracedStep { ref grid, query, reference_cost, .. } = *step;
        let context = QueryContext::new(grid, agent, query, limits.query_timeout);
        // A blocked endpoint is valid if the scenario states that there is no path.
        let states_no_path = reference_cost.is_some_and(|cost| cost.value < 0.0);
        let endpoint_failure = context.check_endpoints().err().filter(|_| !states_no_path);
        explain_answers(&context, reference_cost, endpoint_failure.as_ref(), solvers, answers)
    };
    answers_by_step.into_par_iter().map(explain_step).collect()
}

/// Traces the steps with `traced_indices`. Of the others, answers those for which `is_replayed`
/// holds, and applies only the patches of the rest.
fn trace_session(
    mut session: EpisodeSession,
    traced_indices: &[usize],
    is_replayed: impl Fn(usize) -> bool,
) -> Vec<TracedAnswer> {
    let mut answers: Vec<TracedAnswer> = Vec::new();
    for &step_index in traced_indices {
        if let Some((_, log)) = answers.last_mut() {
            log.retain_expansions();
        }
        for earlier_index in session.get_next_step_index()..step_index {
            let _ = if is_replayed(earlier_index) {
                session.answer_step()
            } else {
                session.skip_step()
            };
        }
        answers.push(session.trace_step());
    }
    answers
}

/// Returns, for each step, whether its query can affect a built-in algorithm's search in a traced
/// step. A query with no path can refine the component labels. A replanner keeps its tree until it
/// searches for another goal, which is certain only for a query that `has_path`.
fn flag_relevant_steps(
    steps: &[EpisodeStep],
    traced_indices: &[usize],
    has_path: impl Fn(usize) -> bool,
) -> Vec<bool> {
    let mut relevance_flags = vec![false; steps.len()];
    // The goals whose trees a later traced step may use.
    let mut live_goals = Vec::new();
    for (step_index, step) in steps.iter().enumerate().rev() {
        if traced_indices.contains(&step_index) {
            live_goals.push(step.query.goal);
        }
        relevance_flags[step_index] = !live_goals.is_empty() || !has_path(step_index);
        if has_path(step_index) {
            live_goals.retain(|&goal| goal == step.query.goal);
        }
    }
    relevance_flags
}

/// Returns only the steps with `traced_indices`, each with all patches since the previous one.
fn merge_untraced_steps(steps: &[EpisodeStep], traced_indices: &[usize]) -> Vec<EpisodeStep> {
    let first_indices = [0].into_iter().chain(traced_indices.iter().map(|index| index + 1));
    let merge_range = |(first_index, &last_index): (usize, &usize)| EpisodeStep {
        patches: steps[first_index..=last_index]
            .iter()
            .flat_map(|step| step.patches.clone())
            .collect(),
        query: steps[last_index].query,
    };
    first_indices.zip(traced_indices).map(merge_range).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relevant_steps_reach_back_to_last_search_for_another_goal() {
        let steps = [7, 9, 7, 8, 7, 9, 7].map(|goal_x| EpisodeStep {
            patches: Vec::new(),
            query: Query::new((0, 0), (goal_x, 0)),
        });
        let relevance_flags =
            flag_relevant_steps(&steps, &[6], |index| steps[index].query.goal.x != 9);
        assert_eq!(relevance_flags, [false, true, false, true, true, true, true]);
    }
}
