//! Running the solvers on the query, with tracing.

use itertools::Itertools;
use pathlab_harness::explain_query;

use super::output::ExplainOutput;
use super::output_files::{OutputFile, list_output_files, write_output_files};
use super::request::{ExplainListener, ExplainRequest, LoadedQuery};
use crate::error::{RequestError, Result};
use crate::files::check_can_create;
use crate::machine;
use crate::memory_estimate::{MapSize, estimate_run_memory};
use crate::registry::Registry;
use crate::solver_selection::{
    Candidates, Requirements, SelectedSolver, Selection, get_agent_model, list_solver_handles,
};

/// Traces and validates each solver's search on one query, as `pathlab explain` does. In a
/// dynamic scenario, the solvers first get the earlier patches and queries.
///
/// ```
/// use pathlab::{ExplainRequest, Registry};
/// let mut request = ExplainRequest {
///     file: "starter/maze.map.scen".into(),
///     query: Some("3".parse()?),
///     ..Default::default()
/// };
/// request.solver_options.algo = vec!["jps".into()];
/// let output = pathlab::explain(&request, &Registry::built_in(), &())?;
/// assert_eq!(output.searches[0].cost, output.optimal_cost);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn explain(
    request: &ExplainRequest,
    registry: &Registry,
    listener: &dyn ExplainListener,
) -> Result<ExplainOutput> {
    let candidates = Candidates::from_options(&request.solver_options, registry)?;
    let (problem, episode) = request.load_query(listener)?;
    let agent = get_agent_model(&request.solver_options);
    let (grid, movement) = (&problem.grid, agent.movement);
    if grid.has_terrain() && !movement.supports_terrain() {
        return Err(RequestError::AnyAngleTerrain.into());
    }
    let is_dynamic = episode.is_some();
    let requirements = Requirements { is_dynamic, ..Requirements::from_grid(grid, movement) };
    let Selection { solvers, excluded } = candidates.select_solvers(&requirements)?;
    let limits = machine::resolve_limits(&request.limit_options);
    estimate_run_memory(&solvers, &[MapSize::from_grid(grid)], limits.max_preprocessing_bytes)
        .get_thread_count()?;

    let solver_names = solvers.iter().map(SelectedSolver::get_name).collect_vec();
    let mut files = Vec::new();
    for path in &request.out {
        files.extend(list_output_files(path, &solver_names)?);
    }
    files.iter().try_for_each(|file| check_can_create(&file.path, request.force))?;

    let solvers = list_solver_handles(&solvers, agent.size);
    let mut outputs = if let Some(episode) = episode {
        let is_animated = files.iter().any(OutputFile::is_animation);
        let steps = episode.explain_steps(is_animated, agent, &solvers, limits);
        steps.into_iter().map(|step| ExplainOutput::from_step(&problem, agent, step)).collect()
    } else {
        let LoadedQuery { query, reference_cost, .. } = problem;
        let explanation = explain_query(grid, agent, query, reference_cost, &solvers, limits);
        vec![ExplainOutput::new(problem, agent, explanation)]
    };
    let mut output = outputs.pop().expect("the chosen query is always explained");
    write_output_files(&files, &outputs, &output, request)?;
    output.excluded_solvers = excluded;
    output.written_files = files.into_iter().map(|file| file.path).collect();
    Ok(output)
}
