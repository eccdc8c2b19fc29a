//! Assigning solvers to rounds, one for each movement model and cost rule, on static and on dynamic
//! maps.

use itertools::Itertools;
use pathlab_core::{CostRule, Movement};
use pathlab_harness::fuzz::Campaign;
use pathlab_records::ExcludedSolver;
use pathlab_verify::AgentModel;

use super::output::{FuzzOutcome, FuzzProblem, FuzzResult};
use super::request::{FuzzRequest, MAX_EXHAUSTIVE_SIDE};
use crate::error::SelectionError;
use crate::registry::Registry;
use crate::solver_selection::{Candidates, Requirements, SelectedSolver};

/// Unless only terrain is tested, a terrain round gets `--queries` divided by this.
const TERRAIN_QUERY_DIVISOR: u64 = 5;
/// Unless only dynamic maps are tested, their rounds get the static round's queries divided by this.
const DYNAMIC_QUERY_DIVISOR: u64 = 5;

/// The solvers to test on one kind of problem.
pub struct Round {
    pub problem: FuzzProblem,
    pub campaign: Campaign,
    pub solvers: Vec<SelectedSolver>,
}

impl Round {
    /// Limits a dynamic round to the solvers that take patches and have passed the static round, in
    /// which an external solver declares `patch`. With `--dynamic` or a scenario, all are tested.
    pub fn filter_dynamic_solvers(&mut self, request: &FuzzRequest, results: &[FuzzResult]) {
        if !self.problem.is_dynamic || request.dynamic || request.scenario.is_some() {
            return;
        }
        let static_problem = FuzzProblem { is_dynamic: false, ..self.problem };
        let has_passed = |solver: &SelectedSolver| {
            results.iter().any(|result| {
                (result.solver.as_str(), result.problem) == (solver.get_name(), static_problem)
                    && matches!(result.outcome, FuzzOutcome::Passed { .. })
            })
        };
        self.solvers.retain(|solver| has_passed(solver) && solver.accepts_patches());
    }
}

/// The rounds that have at least one solver, and the user's algorithms that are excluded.
pub fn plan_rounds(
    request: &FuzzRequest,
    registry: &Registry,
) -> Result<(Vec<Round>, Vec<ExcludedSolver>), SelectionError> {
    let options = &request.solver_options;
    let candidates = Candidates::from_fuzz_options(options, registry)?;
    let required_rule =
        request.is_terrain_only().then(|| options.get_cost_rule().unwrap_or_default());
    let requirements = Requirements {
        movement: options.moves.map(|model| model.0),
        cost_rules: Vec::from_iter(required_rule),
        is_dynamic: false,
    };
    let excluded_solvers = candidates.partition_by_support(&requirements)?.excluded;

    let plan_round = |problem| {
        let solvers =
            candidates.solvers.iter().filter(|solver| is_tested(solver, problem, request));
        Round {
            problem,
            campaign: plan_campaign(problem, request),
            solvers: solvers.cloned().collect(),
        }
    };
    let rounds = list_problems(request)
        .map(plan_round)
        .filter(|round| !round.solvers.is_empty())
        .collect_vec();
    if rounds.is_empty() {
        return Err(SelectionError::NoSupportedSolver { first_reason: None });
    }
    Ok((rounds, excluded_solvers))
}

/// Each movement model without terrain and then, if it supports terrain, under each cost rule. Each
/// of those is static and then dynamic, unless `request` excludes one.
fn list_problems(request: &FuzzRequest) -> impl Iterator<Item = FuzzProblem> {
    let size = request.solver_options.get_agent_size();
    let movements =
        Movement::iter_all().filter(move |&movement| size == 1 || movement != Movement::AnyAngle);
    let problems = movements.flat_map(move |movement| {
        let agent = AgentModel { movement, size };
        let terrain_rules = CostRule::ALL.into_iter().filter(move |_| movement.supports_terrain());
        let cost_rules = std::iter::once(None).chain(terrain_rules.map(Some));
        cost_rules
            .cartesian_product([false, true])
            .map(move |(cost_rule, is_dynamic)| FuzzProblem { agent, cost_rule, is_dynamic })
    });
    problems
        .filter(|problem| if problem.is_dynamic { !request.exhaustive } else { !request.dynamic })
}

fn plan_campaign(problem: FuzzProblem, request: &FuzzRequest) -> Campaign {
    if request.exhaustive {
        return Campaign::Exhaustive(MAX_EXHAUSTIVE_SIDE);
    }
    let mut query_count = request.get_query_count();
    if problem.cost_rule.is_some() && !request.is_terrain_only() {
        query_count = query_count.div_ceil(TERRAIN_QUERY_DIVISOR);
    }
    if problem.is_dynamic && !request.dynamic {
        query_count = query_count.div_ceil(DYNAMIC_QUERY_DIVISOR);
    }
    let (seed, min_query_count) = (request.get_seed(), query_count);
    if problem.is_dynamic {
        Campaign::Episodes { seed, min_query_count }
    } else {
        Campaign::Random { seed, min_query_count }
    }
}

/// Whether `solver` supports `problem`, and `request` asks for it. An external solver's
/// capabilities are not known in advance, so it gets only the requested or default problem.
fn is_tested(solver: &SelectedSolver, problem: FuzzProblem, request: &FuzzRequest) -> bool {
    let (options, capabilities) = (&request.solver_options, &solver.get_profile().capabilities);
    let tests_every_movement = options.moves.is_none() && !solver.is_external();
    let is_movement_tested = capabilities.get_bound(problem.agent.movement).is_some()
        && (tests_every_movement || problem.agent.movement == options.get_movement());

    let Some(rule) = problem.cost_rule else {
        return is_movement_tested && !request.is_terrain_only();
    };
    let is_rule_requested = if solver.is_external() {
        request.is_terrain_only() && rule == options.get_cost_rule().unwrap_or_default()
    } else {
        options.get_cost_rule().is_none_or(|requested_rule| rule == requested_rule)
            && (request.is_terrain_only() || !request.exhaustive)
    };
    is_movement_tested && is_rule_requested && capabilities.supports_cost_rule(Some(rule))
}
