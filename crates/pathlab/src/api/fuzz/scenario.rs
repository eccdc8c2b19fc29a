//! The round that replays a user's dynamic scenario.

use std::path::Path;

use pathlab_experiment::RunConfig;
use pathlab_harness::fuzz::{Campaign, TestCase};
use pathlab_records::ExcludedSolver;

use super::output::FuzzProblem;
use super::request::FuzzRequest;
use super::rounds::Round;
use crate::error::{RequestError, Result, SelectionError};
use crate::registry::Registry;
use crate::solver_selection::{Candidates, Requirements, get_agent_model};

/// The round for the scenario at `path`, and the user's algorithms that are excluded.
pub fn plan_scenario_round(
    path: &Path,
    request: &FuzzRequest,
    registry: &Registry,
) -> Result<(Round, Vec<ExcludedSolver>)> {
    let options = &request.solver_options;
    let agent = get_agent_model(options);
    let candidates = Candidates::from_fuzz_options(options, registry)?;
    let config = RunConfig { solvers: options.clone(), ..RunConfig::default() };
    let workload = pathlab_workload::load_workload(&[path.to_owned()], &config)?;
    let scenario = match &workload.maps[..] {
        [map] => map.load_dynamic_scenario()?,
        _ => None,
    };
    let scenario = scenario.ok_or_else(|| RequestError::NotOneDynamicScenario(path.to_owned()))?;
    let test_case = TestCase::from_scenario(&scenario, agent)
        .ok_or_else(|| RequestError::NoFreeEndpoints(path.to_owned()))?;

    let requirements = Requirements::from_workload(&workload, agent.movement);
    let mut selection = candidates.select_solvers(&requirements)?;
    if options.algo.is_empty() {
        // A built-in algorithm that rebuilds has no repair to test, and may be too slow for the map.
        selection
            .solvers
            .retain(|solver| !solver.get_profile().is_built_in || solver.accepts_patches());
    }
    if selection.solvers.is_empty() {
        return Err(SelectionError::NoSupportedSolver { first_reason: None }.into());
    }
    let cost_rule = requirements.cost_rules.first().copied();
    let round = Round {
        problem: FuzzProblem { agent, cost_rule, is_dynamic: true },
        campaign: Campaign::Replay(test_case),
        solvers: selection.solvers,
    };
    Ok((round, selection.excluded))
}
