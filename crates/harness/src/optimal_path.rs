//! Finds an optimal path, which a report draws beside a suboptimal one.

use pathlab_core::{Algorithm, Grid, Movement, Path, Query};
use pathlab_verify::{AgentModel, Oracle, QueryValidation};

use crate::solver::AnswerResult;

/// Returns the path of one of `results` that is valid and optimal, or else that of the oracle.
pub fn find_optimal_path<'a>(
    grid: &Grid,
    agent: AgentModel,
    query: Query,
    results: impl Iterator<Item = &'a AnswerResult>,
    query_validation: &QueryValidation,
) -> Option<Path> {
    let optimum = query_validation.optimum?.to_f64();
    let max_cost = optimum * (1.0 + agent.movement.get_tolerance(grid));
    let solver_path =
        results.zip(&query_validation.validations).find_map(|(result, validation)| {
            let is_optimal =
                !validation.verdict.is_wrong() && validation.cost?.to_f64() <= max_cost;
            result.as_ref().ok().filter(|_| is_optimal).map(|answer| answer.path.clone())
        });
    solver_path.or_else(|| find_oracle_path(grid, agent, query))
}

/// Returns `None` for an agent that the oracle's [`Algorithm`] does not support, and where it is
/// too slow: on a huge grid, or under any-angle movement, which needs the whole visibility graph.
fn find_oracle_path(grid: &Grid, agent: AgentModel, query: Query) -> Option<Path> {
    let Movement::Steps(moves) = agent.movement else { return None };
    if agent.size > 1 || grid.cell_count() as u64 > Oracle::MAX_EXPANSIONS {
        return None;
    }
    let (index, mut path) = (Oracle.prepare(grid, moves), Path::default());
    Oracle.search(&index, &mut Oracle.scratch(&index), query, &mut path, &mut ()).ok()?;
    Some(path)
}
