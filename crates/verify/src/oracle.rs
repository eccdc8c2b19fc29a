//! The reference solver, which defines the optimal cost of a query.

use std::collections::HashMap;

use pathlab_core::{
    Algorithm, Budget, BuildError, Cost, Grid, Interrupted, Moves, Path, Point, Probe, Promise,
    Query,
};

use crate::agent::AgentModel;
use crate::any_angle::VisibilityGraph;
use crate::dispatch::get_domain;
use crate::domain::OracleResult;
use crate::grid_graph::GridGraph;
use crate::oracle_limit::OracleLimit;

/// `petgraph`: petgraph's A\* with exact costs, on the grid or on a visibility graph.
///
/// The oracle shares no data structure with the algorithms that it validates. It implements
/// [`Algorithm`], so it can also be benchmarked.
pub struct Oracle;

impl Oracle {
    /// The expansion limit per query. It covers any query on a map of 2,048² cells, and takes a few
    /// seconds and under a gigabyte.
    pub const MAX_EXPANSIONS: u64 = 1 << 22;

    /// Returns the optimal cost of `query`, or `Ok(None)` if no path exists.
    ///
    /// Connectivity is tested first and without a limit, so `Err(Interrupted)` means that a path
    /// exists and the search reached [`Self::MAX_EXPANSIONS`].
    pub fn find_optimum(grid: &Grid, agent: impl Into<AgentModel>, query: Query) -> OracleResult {
        Self::find_optimum_within(grid, agent.into(), query, Self::MAX_EXPANSIONS.into())
    }

    /// [`Self::find_optimum`] with another `limit`.
    pub(crate) fn find_optimum_within(
        grid: &Grid,
        agent: AgentModel,
        query: Query,
        limit: OracleLimit,
    ) -> OracleResult {
        let graph = GridGraph::new(grid, agent.movement.get_connecting_moves(), agent.size);
        if graph.has_path(query) {
            get_domain(agent).find_optimum(grid, query, limit)
        } else {
            Ok(None)
        }
    }

    /// Returns the optimal cost from `start` to every reachable cell.
    pub fn compute_costs_from(grid: &Grid, moves: Moves, start: Point) -> HashMap<Point, Cost> {
        GridGraph::new(grid, moves, 1).compute_costs_from(start)
    }
}

/// The graph that the oracle searches when it runs as an [`Algorithm`].
#[derive(Clone)]
pub enum OracleGraph {
    Grid(Grid, Moves),
    Visibility(Grid, VisibilityGraph),
}

impl Algorithm for Oracle {
    type Index = OracleGraph;
    /// A copy of the index, because a search inserts its endpoints into the visibility graph.
    type Scratch = OracleGraph;

    fn name(&self) -> String {
        "petgraph".into()
    }

    fn supports(&self, _: Moves) -> bool {
        true
    }

    fn supports_terrain(&self) -> bool {
        true
    }

    fn any_angle_promise(&self) -> Option<Promise> {
        Some(Promise::Optimal)
    }

    fn prepare(&self, grid: &Grid, moves: Moves) -> OracleGraph {
        OracleGraph::Grid(grid.clone(), moves)
    }

    fn prepare_any_angle(&self, grid: &Grid, budget: &Budget) -> Result<OracleGraph, BuildError> {
        Ok(OracleGraph::Visibility(grid.clone(), VisibilityGraph::new(grid, budget)?))
    }

    fn index_bytes(&self, index: &OracleGraph) -> usize {
        match index {
            OracleGraph::Grid(..) => 0,
            OracleGraph::Visibility(_, graph) => graph.get_size_bytes(),
        }
    }

    fn scratch(&self, index: &OracleGraph) -> OracleGraph {
        index.clone()
    }

    fn search(
        &self,
        _: &OracleGraph,
        scratch: &mut OracleGraph,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), Interrupted> {
        let solution = match scratch {
            OracleGraph::Grid(grid, moves) => {
                path.set_terrain(grid);
                GridGraph::new(grid, *moves, 1).find_path(query, probe)?
            }
            OracleGraph::Visibility(grid, graph) => {
                let has_free_endpoints = grid.has_free_endpoints(query);
                if has_free_endpoints { graph.find_path(query, probe)? } else { None }
            }
        };
        path.waypoints = solution.map_or_default(|solution| solution.waypoints);
        Ok(())
    }
}
