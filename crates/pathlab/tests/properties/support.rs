//! Solvers, queries and the optimality assertion that the property tests share.

use std::time::Duration;

use pathlab::Algorithm;
use pathlab::algorithms::Oracle;
use pathlab::experiment::QueryGenerationOptions;
use pathlab::harness::{InProcessSolver, ResourceLimits, Solver};
use pathlab::verify::verify_path;
use pathlab::workload::QueryGenerator;
use pathlab::{
    AnyAlgorithm, BuildError, Cost, Grid, Interrupted, Movement, Moves, Pathfinder, Point, Probe,
    Query, Registry,
};

pub const LIMITS: ResourceLimits = ResourceLimits {
    query_timeout: Duration::from_mins(10),
    preprocessing_timeout: None,
    max_preprocessing_bytes: usize::MAX,
};

pub const OPTIMIZED_SPECS: &str = "astar astar-bucket canonical dijkstra jps jps-plus subgoal ch hub-labels bae nbs dstar-lite lpa-star \
    jps:prune=false jps-plus:prune=false jps-plus:table=distances jps-plus:bounding=reachable \
    astar:landmarks=8 astar-bucket:landmarks=3 jps:landmarks=9 bae:landmarks=2 astar:ties=straight astar:arity=2 ara fringe";

pub fn build_algorithm(spec: impl AsRef<str>) -> AnyAlgorithm {
    Registry::built_in().build(spec.as_ref()).unwrap()
}

/// Returns `None` only if the algorithm does not support the problem.
pub fn build_if_supported(
    spec: &str,
    grid: &Grid,
    movement: impl Into<Movement>,
) -> Option<Pathfinder<AnyAlgorithm>> {
    match Pathfinder::new(build_algorithm(spec), grid, movement.into()) {
        Err(BuildError::Unsupported { .. }) => None,
        result => Some(result.unwrap()),
    }
}

pub fn wrap_in_solver(algorithm: AnyAlgorithm) -> Box<dyn Solver> {
    Box::new(InProcessSolver::new(algorithm, true))
}

pub fn build_optimized_solvers() -> Vec<Box<dyn Solver>> {
    OPTIMIZED_SPECS.split(' ').map(build_algorithm).map(wrap_in_solver).collect()
}

pub fn build_optimal_solvers() -> Vec<Box<dyn Solver>> {
    let is_optimal = |algorithm: &AnyAlgorithm| !["greedy", "hpa"].contains(&&*algorithm.name());
    Registry::built_in()
        .list_names()
        .map(build_algorithm)
        .filter(is_optimal)
        .map(wrap_in_solver)
        .collect()
}

/// Sends all queries to a single worker, so that state leaking between queries causes a failure.
pub fn assert_optimal(
    solvers: &[Box<dyn Solver>],
    grid: &Grid,
    moves: Moves,
    expected: &[(Query, Option<Cost>)],
) {
    let queries: Vec<_> = expected.iter().map(|&(query, _)| query).collect();
    for solver in
        solvers.iter().filter(|solver| solver.get_profile().capabilities.get_bound(moves).is_some())
    {
        let answers = solver
            .preprocess_map(grid, moves.into(), LIMITS, None)
            .unwrap()
            .create_worker()
            .answer_queries(&queries);
        for (&(query, optimum), answer) in expected.iter().zip(answers) {
            let cost = verify_path(grid, moves, query, &answer.unwrap().path);
            let is_optimal = match (&cost, optimum) {
                (&Ok(Some(cost)), Some(optimum)) => {
                    let tolerance = grid.get_tolerance();
                    cost.is_at_most(optimum, tolerance) && optimum.is_at_most(cost, tolerance)
                }
                _ => cost == Ok(optimum),
            };
            assert!(
                is_optimal,
                "{} under {moves} on {query:?}: {cost:?}, expected {optimum:?}",
                solver.get_profile().name
            );
        }
    }
}

pub fn solve_with_oracle(
    grid: &Grid,
    moves: Moves,
    queries: impl IntoIterator<Item = Query>,
) -> Vec<(Query, Option<Cost>)> {
    queries
        .into_iter()
        .map(|query| (query, Oracle::find_optimum(grid, moves, query).unwrap()))
        .collect()
}

pub fn generate_queries(grid: &Grid, query_count: u64, seed: u64) -> Vec<(Query, Cost)> {
    let queries =
        QueryGenerator::new(grid).generate_queries(&QueryGenerationOptions::new(query_count, seed));
    queries.into_iter().map(|(query, cost)| (query, cost.unwrap())).collect()
}

/// Returns a pseudo-random number below `limit`.
pub fn compute_hash(values: [u32; 3], limit: u32) -> u32 {
    let mix_value = |hash: u64, value: u32| {
        (hash ^ hash >> 29 ^ u64::from(value)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    };
    (values.into_iter().fold(1 << 40, mix_value) >> 32) as u32 % limit
}

/// Interrupts a search after this many expansions.
pub struct StopAfter(pub u32);

impl Probe for StopAfter {
    fn expanded(&mut self, _: Point) -> Result<(), Interrupted> {
        self.0 = self.0.checked_sub(1).ok_or(Interrupted)?;
        Ok(())
    }
}
