//! Estimating a run's memory from the sizes of its maps, before anything is allocated.

use pathlab_core::Grid;
use pathlab_experiment::ParameterSetting;
use pathlab_formats::Map;
use pathlab_formats::memory::MemoryEstimate;
use pathlab_verify::Oracle;

use crate::solver_selection::SelectedSolver;

/// A search falls back to 64-bit costs at path length 19,000. Under a movement model other than
/// octile, or with a heuristic weight, a query of half that octile length can reach it.
const MIN_LONG_PATH_LENGTH: u32 = 9500;
/// On terrain, a search uses 128-bit costs if the cell costs differ by about this factor.
const MIN_WIDE_COST_RATIO: f64 = 1e9;
/// The peak memory per node of a search over hash maps, such as the oracle's.
const BYTES_PER_HASHED_NODE: f64 = 140.0;

/// The properties of a map that determine a solver's memory.
#[derive(Clone, Copy)]
pub struct MapSize {
    cell_count: f64,
    /// 0 if the grid is in memory already.
    grid_bytes: f64,
    /// Above 1, each solver has its own agent grid.
    agent_size: usize,
    has_terrain: bool,
    is_dynamic: bool,
    /// Whether searches need node entries of twice the usual width.
    has_wide_entries: bool,
    /// The expected maximum number of nodes that a search over hash maps stores.
    hashed_node_count: f64,
}

impl MapSize {
    /// The lower bound that holds before the queries are known.
    pub fn from_grid(grid: &Grid) -> Self {
        let (cell_count, has_terrain) =
            (grid.cell_count() as f64, grid.get_effective_cost_rule().is_some());
        Self {
            cell_count,
            grid_bytes: 0.0,
            agent_size: 1,
            has_terrain,
            is_dynamic: false,
            has_wide_entries: false,
            hashed_node_count: 0.0,
        }
    }

    pub fn from_map(map: &Map) -> Self {
        let max_length =
            map.problems.iter().filter_map(|problem| problem.approximate_length).max().unwrap_or(0);
        let (cell_count, has_terrain) =
            ((map.width * map.height) as f64, map.effective_cost_rule.is_some());
        let (min_cost, max_cost) = map.cost_range;
        Self {
            cell_count,
            grid_bytes: cell_count * if has_terrain { 9.0 } else { 1.0 },
            agent_size: map.agent_size,
            has_terrain,
            is_dynamic: map.is_dynamic(),
            has_wide_entries: if has_terrain {
                max_cost / min_cost >= MIN_WIDE_COST_RATIO
            } else {
                max_length >= MIN_LONG_PATH_LENGTH
            },
            hashed_node_count: map.estimate_expansions(max_length).min(Oracle::MAX_EXPANSIONS)
                as f64,
        }
    }
}

/// The memory for running `solvers` on `maps`. `index_budget_bytes` is the limit of `--prepare-memory`.
pub fn estimate_run_memory(
    solvers: &[SelectedSolver],
    maps: &[MapSize],
    index_budget_bytes: usize,
) -> MemoryEstimate {
    let (mut shared_bytes, mut bytes_per_thread) = (Vec::new(), 0.0_f64);
    for &map in maps {
        let index_bytes =
            solvers.iter().map(|solver| estimate_index_bytes(solver, map, index_budget_bytes));
        let index_bytes = index_bytes.collect::<Vec<_>>();
        let grid_count = 1 + if map.agent_size > 1 { solvers.len() } else { 0 };
        let mut map_bytes = grid_count as f64 * map.grid_bytes + index_bytes.iter().sum::<f64>();
        let oracle_bytes = BYTES_PER_HASHED_NODE * map.hashed_node_count;
        let scratch_bytes = solvers.iter().map(|solver| estimate_scratch_bytes(solver, map));
        let mut thread_bytes = oracle_bytes + scratch_bytes.sum::<f64>();
        if map.is_dynamic {
            // One thread holds all of it. The verifier and each solver patch a copy of the grid,
            // and a rebuild holds one more grid and index.
            let rebuild_bytes = map.grid_bytes + index_bytes.into_iter().fold(0.0, f64::max);
            let copy_bytes = (solvers.len() + 1) as f64 * map.grid_bytes;
            thread_bytes += std::mem::take(&mut map_bytes) + copy_bytes + rebuild_bytes;
        }
        shared_bytes.push(map_bytes);
        bytes_per_thread = bytes_per_thread.max(thread_bytes);
    }
    // The next map is preprocessed while the previous one is still in memory.
    shared_bytes.sort_by(f64::total_cmp);
    let shared_bytes = shared_bytes.iter().rev().take(2).sum::<f64>() as u64;
    MemoryEstimate { job: "the run", shared_bytes, bytes_per_thread: bytes_per_thread as u64 }
}

/// An algorithm that is not built in is assumed to need as much memory as `astar`.
fn estimate_index_bytes(solver: &SelectedSolver, map: MapSize, index_budget_bytes: usize) -> f64 {
    let landmark_bytes = match solver.parameters.get("landmarks") {
        Some(ParameterSetting::Number(landmark_count)) => 4.0 * landmark_count,
        _ => 0.0,
    };
    let has_goal_bounds =
        solver.parameters.get("bounding") == Some(&ParameterSetting::Choice("optimal".to_owned()));
    // Bytes per cell that are always allocated, and those that the budget limits.
    let (fixed_bytes, budgeted_bytes) = match solver.spec.name.as_str() {
        _ if solver.is_external() || uses_hash_maps(solver) => (0.0, 0.0),
        "subgoal" | "ch" | "hub-labels" | "polyanya" => (0.0, 80.0),
        // Its rows have no bound that is linear in the number of cells.
        "cpd" => (0.0, 200.0),
        "hpa" => (7.0, 40.0),
        "jps-plus" if has_goal_bounds => (3.5, landmark_bytes + 80.0),
        "jps" if map.has_terrain => (13.0, landmark_bytes),
        _ if map.has_terrain => (7.0, landmark_bytes),
        "jps-plus" => (10.5, landmark_bytes),
        _ => (3.5, landmark_bytes),
    };
    map.cell_count * fixed_bytes + (map.cell_count * budgeted_bytes).min(index_budget_bytes as f64)
}

fn estimate_scratch_bytes(solver: &SelectedSolver, map: MapSize) -> f64 {
    if uses_hash_maps(solver) {
        return BYTES_PER_HASHED_NODE * map.hashed_node_count;
    }
    let node_table_bytes = match (map.has_terrain, map.has_wide_entries) {
        (true, true) => 17.5,
        (true, false) => 9.5,
        (false, true) => 17.0,
        (false, false) => 5.0,
    };
    let bytes_per_cell = match solver.spec.name.as_str() {
        // This process stores only the map text that it sends to the solver.
        _ if solver.is_external() => 3.0,
        "subgoal" | "ch" | "hub-labels" | "polyanya" => 2.0,
        "cpd" => 0.0,
        "hpa" | "ida" => node_table_bytes + 4.0,
        // Each cell has an exact cost and a parent.
        "astar-textbook" => 42.0,
        "ara" | "bae" | "nbs" | "theta" | "lazy-theta" | "dstar-lite" | "lpa-star" => {
            2.0 * node_table_bytes
        }
        _ => node_table_bytes,
    };
    map.cell_count * bytes_per_cell
}

/// Whether the solver's memory grows with the number of nodes searched, not with the map size.
fn uses_hash_maps(solver: &SelectedSolver) -> bool {
    matches!(solver.spec.name.as_str(), "naive" | "naive-4" | "jps-textbook" | "petgraph")
}

#[cfg(test)]
mod tests {
    use pathlab_core::{Algorithm, Budget, Moves, Prepared};
    use pathlab_generators::MapGenerator;

    use super::*;
    use crate::registry::Registry;

    #[test]
    fn index_estimate_covers_every_built_in_algorithm() {
        let registry = Registry::built_in();
        for name in registry
            .list_names()
            .chain(["jps:landmarks=8", "jps-plus:bounding=optimal"].map(str::to_owned))
        {
            // The preprocessing of `cpd` is quadratic.
            let side = if name == "cpd" { 48 } else { 200 };
            let grid = MapGenerator::Rooms.generate_grid(side, side, 1).unwrap();
            let algorithm = registry.build(name.as_str()).unwrap();
            let grid_moves = Moves::ALL.into_iter().find(|&moves| algorithm.supports(moves));
            let movement = grid_moves.map_or(pathlab_core::Movement::AnyAngle, Into::into);
            let index = Prepared::new(algorithm, &grid, movement, &Budget::default()).unwrap();
            let solver =
                SelectedSolver::from_registry(&registry, name.as_str().into(), None).unwrap();
            let estimated_bytes =
                estimate_index_bytes(&solver, MapSize::from_grid(&grid), usize::MAX);
            assert!(
                index.get_index_bytes() as f64 <= estimated_bytes,
                "{name}: {}",
                index.get_index_bytes()
            );
        }
    }
}
