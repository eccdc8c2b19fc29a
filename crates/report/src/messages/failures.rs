//! Descriptions of failed queries, with the commands that reproduce them.

use std::collections::BTreeMap;

use itertools::Itertools;
use pathlab_analysis::redaction::Redactions;
use pathlab_analysis::results::{QueryInfo, Results, SolverResults};
use pathlab_analysis::units::{format_query_count, format_shell_command, sanitize_text};
use pathlab_core::{Cost, OptimumSource, Query, Verdict};
use pathlab_experiment::{
    QueryGenerationOptions, RunConfig, build_arguments, build_condition_arguments,
};
use pathlab_records::{Manifest, MapInfo};
use serde::Serialize;

/// The description of one query and its answers.
#[derive(Serialize)]
pub struct QueryDetails {
    /// The scenario file, the line and the endpoints.
    #[serde(rename = "place")]
    pub location: String,
    /// One line each for a wrong reference cost, the optimal cost and every solver's answer.
    pub lines: Vec<String>,
    /// The command that reproduces the query.
    #[serde(skip)]
    pub command: String,
    /// `command` without the values of environment variables, for the HTML page.
    redacted_command: String,
    /// The variables that `redacted_command` reads from the environment.
    variable_names: Vec<String>,
}

/// The queries of one map that have the same wrong verdict from one solver, or a wrong reference cost.
#[derive(Serialize)]
pub struct FailureGroup {
    /// Names the solver, the verdict, the number of queries and the map.
    pub heading: String,
    /// The first query of the group.
    pub first_failure: QueryDetails,
    /// The index of that query.
    #[serde(skip)]
    pub query_index: usize,
    /// `None` if the reference cost is wrong.
    #[serde(skip)]
    pub solver_index: Option<usize>,
}

/// One group per solver, map and wrong verdict; then one per map for the queries in `refuted_indices`.
pub(crate) fn list_failure_groups(
    results: &Results,
    refuted_indices: &[usize],
) -> Vec<FailureGroup> {
    let build_group = |solver_index: Option<usize>, cause: &str, query_indices: &[usize]| {
        let query_index = query_indices[0];
        let map = &results.maps[results.queries[query_index].map_index as usize];
        let heading = format!(
            "{cause} on {} of {}/{}",
            format_query_count(query_indices.len()),
            results.datasets[map.dataset_index],
            map.name
        );
        let first_failure = describe_query(results, query_index, solver_index);
        FailureGroup { heading: sanitize_text(&heading), first_failure, query_index, solver_index }
    };

    let mut groups = Vec::new();
    for (solver_index, solver) in results.solvers.iter().enumerate() {
        let mut wrong_answers = BTreeMap::<_, Vec<_>>::new();
        for (query_index, query) in results.queries.iter().enumerate() {
            if let Some(verdict) = solver[query_index].verdict.filter(|verdict| verdict.is_wrong())
            {
                wrong_answers.entry((query.map_index, verdict)).or_default().push(query_index);
            }
        }
        for ((_, verdict), query_indices) in wrong_answers {
            let cause = format!("{}: {verdict}", solver.name);
            groups.push(build_group(Some(solver_index), &cause, &query_indices));
        }
    }
    let refuted_by_map = refuted_indices
        .iter()
        .copied()
        .into_group_map_by(|&index| results.queries[index].map_index);
    for (_, query_indices) in refuted_by_map.into_iter().sorted() {
        groups.push(build_group(None, "the scenario: a wrong reference cost", &query_indices));
    }
    groups
}

/// Describes a query with the answers of all solvers. In a run of many, it describes only that of any
/// `solver_index`: the page has descriptions for each solver, so its size would be quadratic.
pub(crate) fn describe_query(
    results: &Results,
    query_index: usize,
    solver_index: Option<usize>,
) -> QueryDetails {
    const MAX_DESCRIBED_SOLVERS: usize = 12;
    let solvers = match solver_index.filter(|_| results.solvers.len() > MAX_DESCRIBED_SOLVERS) {
        Some(index) => &results.solvers[index..=index],
        None => &results.solvers,
    };
    describe_answers(results, query_index, &solvers.iter().collect_vec())
}

/// Describes a query with the answer of one solver and, for comparison, the first correct answer of
/// an in-process algorithm. The command therefore runs no other external solver.
pub(crate) fn describe_solver_failure(
    results: &Results,
    solver_index: usize,
    query_index: usize,
) -> QueryDetails {
    let correct_solver = (results.solvers.iter())
        .find(|solver| !solver.info.is_self_timed && solver[query_index].is_solved());
    let solvers = correct_solver.into_iter().chain([&results.solvers[solver_index]]);
    describe_answers(results, query_index, &solvers.collect_vec())
}

fn describe_answers(
    results: &Results,
    query_index: usize,
    solvers: &[&SolverResults],
) -> QueryDetails {
    let query = &results.queries[query_index];
    let scenario = &results.scenarios[query.scenario_index as usize];
    let manifest = results.runs[usize::from(query.run_index)].manifest.as_ref();
    // Merging runs can append the movement model to a data set's name, so match the longest prefix.
    let dataset = &results.datasets[scenario.dataset_index];
    let scenario_info = manifest
        .iter()
        .flat_map(|manifest| &manifest.scenarios)
        .filter(|info| info.name == scenario.name && dataset.starts_with(&info.dataset))
        .max_by_key(|info| info.dataset.len());
    let path = scenario_info.map_or(&scenario.name, |info| &info.path);
    // `--unreachable` adds queries with no line to a scenario file, so the source is their map.
    let generated_map =
        results.get_map_info(query.map_index as usize).filter(|_| query.line_number == 0);

    let (start, goal) = (query.endpoints.start, query.endpoints.goal);
    let line =
        if query.line_number > 0 { format!(" line {}", query.line_number) } else { String::new() };
    let location = format!("{path}{line} (query {}), from {start} to {goal}", query.number);
    let mut lines = describe_expected_cost(query);
    lines.extend(solvers.iter().filter_map(|solver| describe_answer(solver, query_index)));

    let mut command = build_reproduction_command(manifest, path, query, generated_map);
    let solver_arguments = solvers
        .iter()
        .filter(|solver| {
            solver[query_index].verdict.is_some_and(|verdict| verdict != Verdict::Skipped)
        })
        .map(|solver| &solver.info.arguments);
    command.extend(solver_arguments.unique().flatten().cloned());
    let mut redactions = Redactions::default();
    let redacted_command = redactions.redact_arguments(&command);
    QueryDetails {
        location: sanitize_text(&location),
        lines,
        command: format_shell_command(&command),
        redacted_command: format_shell_command(&redacted_command),
        variable_names: redactions.list_variable_names(),
    }
}

fn format_cost(cost: Option<f64>) -> String {
    cost.map_or("no path".to_owned(), |cost| Cost::from_f64(cost).to_string())
}

fn describe_expected_cost(query: &QueryInfo) -> Vec<String> {
    let mut lines = Vec::new();
    if let (Some(false), Some(cost)) = (query.is_reference_correct, query.reference_cost.get()) {
        lines.push(format!("the scenario has the reference cost {cost}, which is wrong"));
    }
    lines.extend(query.optimum_source.map(|source| match source {
        OptimumSource::Unfinished => {
            "optimum: not known, since the oracle reached its limit".to_owned()
        }
        _ => format!("optimum: {}", format_cost(query.optimal_cost.get())),
    }));
    lines
}

/// Returns `None` if `solver` has no row for the query.
fn describe_answer(solver: &SolverResults, query_index: usize) -> Option<String> {
    let (verdict, cost) = (solver[query_index].verdict?, solver[query_index].cost.get());
    // An invalid path can lack a cost too, so only these verdicts mean "no path".
    let has_cost_text = cost.is_some() || matches!(verdict, Verdict::Ok | Verdict::FalseNoPath);
    let cost_text = if has_cost_text { format!(", {}", format_cost(cost)) } else { String::new() };
    let failure = solver.failures.get(&query_index).filter(|failure| !failure.message.is_empty());
    let failure_text = failure.map_or_default(|failure| format!(" ({})", failure.message));
    Some(sanitize_text(&format!("{}: {verdict}{cost_text}{failure_text}", solver.name)))
}

/// The command that runs `query` of the scenario at `scenario_path`, without the arguments that
/// select solvers. `generated_map` is the query's map, if the query was generated.
fn build_reproduction_command(
    manifest: Option<&Manifest>,
    scenario_path: &str,
    query: &QueryInfo,
    generated_map: Option<&MapInfo>,
) -> Vec<String> {
    let program = manifest
        .and_then(|manifest| manifest.program.as_ref().or(manifest.command.first()))
        .map_or("pathlab", String::as_str);
    let Query { start, goal } = query.endpoints;
    let (subcommand, query_arguments) = match generated_map.zip(manifest) {
        // `explain` takes no endpoints on a dynamic map, so `check` generates the query again.
        Some((map, manifest)) if map.is_dynamic() => {
            let config = &manifest.options.config;
            let (sample, query_generation) = (config.sample, config.query_generation.clone());
            let query_generation = QueryGenerationOptions { queries: None, ..query_generation };
            (
                "check",
                build_arguments(&RunConfig { sample, query_generation, ..RunConfig::default() }),
            )
        }
        Some(_) => {
            ("explain", vec!["--from".into(), start.to_string(), "--to".into(), goal.to_string()])
        }
        None => ("explain", vec!["--query".into(), query.number.to_string()]),
    };
    let path = generated_map.map_or(scenario_path, |map| &map.path);
    // A leading hyphen would be parsed as an option.
    let path = if path.starts_with('-') { format!("./{path}") } else { path.to_owned() };
    let mut command = vec![program.to_owned(), subcommand.to_owned(), path];
    command.extend(query_arguments);
    if let Some(manifest) = manifest {
        let config = &manifest.options.config;
        command.extend(build_arguments(&config.import));
        command.extend(build_condition_arguments(&config.solvers, &config.limits));
    }
    command
}
