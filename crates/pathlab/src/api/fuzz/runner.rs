//! Running the rounds, and saving their counterexamples.

use std::path::Path;

use pathlab_core::{Movement, Verdict};
use pathlab_experiment::{
    MovementOption, SolverOptions, build_arguments, build_condition_arguments, make_absolute,
};
use pathlab_harness::fuzz::{Counterexample, TerrainGenerator, TestCase, compute_optima};
use pathlab_verify::AgentModel;

use super::files::{find_unused_scenario_path, write_test_case};
use super::output::{FuzzFailure, FuzzListener, FuzzOutcome, FuzzOutput, FuzzResult};
use super::request::FuzzRequest;
use super::rounds::{Round, plan_rounds};
use super::scenario::plan_scenario_round;
use super::verdicts::write_verdicts;
use crate::error::Result;
use crate::files::{resolve_output_directory, sanitize_file_stem};
use crate::registry::Registry;
use crate::solver_selection::{SelectedSolver, list_solver_handles};
use crate::{invocation, machine};

/// Compares solvers with the oracle on small maps, and saves a shrunk counterexample for each
/// failure, as `pathlab fuzz` does.
pub fn fuzz(
    request: &FuzzRequest,
    registry: &Registry,
    listener: &dyn FuzzListener,
) -> Result<FuzzOutput> {
    request.check_options()?;
    let (rounds, excluded_solvers) = match &request.scenario {
        Some(path) => {
            let (round, excluded_solvers) = plan_scenario_round(path, request, registry)?;
            (vec![round], excluded_solvers)
        }
        None => plan_rounds(request, registry)?,
    };
    // The default output directory is created when its first file is written.
    let mut output_directory = request.out.clone();
    let mut results = Vec::new();

    for mut round in rounds {
        round.filter_dynamic_solvers(request, &results);
        let Round { problem, campaign, solvers } = round;
        if solvers.is_empty() {
            continue;
        }
        let agent = problem.agent;
        let cost_table = request.solver_options.get_cost_table();
        let terrain =
            problem.cost_rule.map(|rule| TerrainGenerator { cost_rule: rule, cost_table });
        let limits = machine::resolve_limits(&request.limit_options);
        let handles = list_solver_handles(&solvers, agent.size);
        listener.on_round_start(problem, campaign.get_case_count());
        let summaries = machine::run_in_thread_pool(&request.threads, || {
            let report_map = || listener.on_map_done();
            Ok(pathlab_harness::fuzz::fuzz_solvers(
                &handles,
                (agent, terrain),
                &campaign,
                limits,
                report_map,
            ))
        })?;
        listener.on_round_end();

        for (solver, summary) in solvers.iter().zip(summaries) {
            let outcome = match summary.counterexample {
                None => FuzzOutcome::Passed {
                    query_count: summary.passed_query_count,
                    max_cost_ratio: summary.max_cost_ratio,
                },
                Some(counterexample) if counterexample.validation.verdict == Verdict::Skipped => {
                    FuzzOutcome::Skipped { reason: counterexample.validation.detail }
                }
                Some(counterexample) => {
                    let directory = resolve_output_directory(output_directory.as_deref(), "fuzz")?;
                    let directory = output_directory.insert(directory);
                    let failure =
                        describe_failure(counterexample, solver, agent, directory, request);
                    FuzzOutcome::Failed(Box::new(failure))
                }
            };
            let result = FuzzResult { solver: solver.get_name().to_owned(), problem, outcome };
            // The listener gets a counterexample even if its files cannot be written.
            listener.on_result(&result);
            if let FuzzOutcome::Failed(failure) = &result.outcome {
                write_test_case(
                    &failure.counterexample.test_case,
                    agent.movement,
                    &failure.scenario_path,
                )?;
            }
            results.push(result);
        }
    }
    let directory = resolve_output_directory(output_directory.as_deref(), "fuzz")?;
    let verdicts_path = write_verdicts(&results, &excluded_solvers, &directory)?;
    Ok(FuzzOutput { results, excluded_solvers, verdicts_path })
}

fn describe_failure(
    counterexample: Counterexample,
    solver: &SelectedSolver,
    agent: AgentModel,
    output_directory: &Path,
    request: &FuzzRequest,
) -> FuzzFailure {
    let movement = agent.movement;
    let stem = format!("{}-{movement}", sanitize_file_stem(solver.get_name()));
    let scenario_path =
        find_unused_scenario_path(&counterexample.test_case, output_directory, &stem);
    let reproduction_command = counterexample.is_reproducible.then(|| {
        build_reproduction_command(&counterexample, solver, movement, &scenario_path, request)
    });
    let exploration_command = reproduction_command.as_ref().and_then(|command| {
        build_exploration_command(command, &counterexample.test_case, &scenario_path)
    });
    FuzzFailure {
        verdict: counterexample.validation.verdict,
        scenario_path,
        reproduction_command,
        exploration_command,
        optimal_cost: compute_optima(&counterexample.test_case, agent).pop().flatten(),
        counterexample,
    }
}

/// The `pathlab check` command that runs `solver` on the saved scenario.
fn build_reproduction_command(
    counterexample: &Counterexample,
    solver: &SelectedSolver,
    movement: Movement,
    scenario_path: &Path,
    request: &FuzzRequest,
) -> Vec<String> {
    let is_subprocess = !solver.options.solver.is_empty();
    // The saved files store the cell costs and the cost rule, so they need no options.
    let problem_options = SolverOptions {
        moves: Some(MovementOption(movement)),
        agent_size: request.solver_options.agent_size,
        solver_dir: is_subprocess
            .then(|| make_absolute(request.solver_options.get_solver_directory())),
        ..SolverOptions::default()
    };
    let scenario_argument = make_absolute(scenario_path).display().to_string();
    let mut command = vec![invocation::get_program(), "check".to_owned(), scenario_argument];
    command.extend(build_arguments(&solver.options));
    command.extend(build_condition_arguments(&problem_options, &request.limit_options));
    // A failure that depends on earlier queries needs one solver instance to get all of them.
    if counterexample.test_case.steps.len() > 1 && !counterexample.test_case.is_dynamic {
        command.extend(["--threads".to_owned(), "1".to_owned()]);
    }
    command
}

/// Converts `check_command` to one that shows the search. Only `explain` replays patches.
fn build_exploration_command(
    check_command: &[String],
    test_case: &TestCase,
    scenario_path: &Path,
) -> Option<Vec<String>> {
    let mut command = check_command.to_vec();
    if test_case.is_dynamic {
        let page_path = make_absolute(&scenario_path.with_extension("html"));
        "explain".clone_into(&mut command[1]);
        command.extend(["--out".to_owned(), page_path.display().to_string()]);
    } else if test_case.steps.len() == 1 {
        "explore".clone_into(&mut command[1]);
    } else {
        return None;
    }
    Some(command)
}
