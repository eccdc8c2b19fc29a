//! Generates queries for a map that has no scenario.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use itertools::Itertools;
use pathlab_core::{
    Budget, Cost, Grid, MetricsProbe, Moves, Path, Pathfinder, Point, Prepared, Progress, Query,
};
use pathlab_experiment::QueryGenerationOptions;
use pathlab_formats::memory::MemoryEstimate;
use pathlab_formats::moving_ai::{map_file, scenario_file};
use pathlab_jps::Jps;
use pathlab_search::Components;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::octile_costs::{compute_octile_costs, estimate_jps_memory};

/// The search budget, in node expansions per requested query.
const EXPANSIONS_PER_QUERY: u64 = 40_000;
/// The minimum number of pairs that are solved between two checks of the budget.
const MIN_BATCH_SIZE: usize = 10;

/// Generates queries for one map. The output depends only on the map, the options and the seed.
pub struct QueryGenerator<'a> {
    /// The map.
    pub grid: &'a Grid,
    /// If set, every query starts in the connected component of this cell.
    pub within_cell: Option<Point>,
    /// The moves that define which cells are connected.
    pub moves: Moves,
    /// The side of the agent, from 1 to 255. It fits at the endpoints of every query.
    pub agent_size: usize,
    /// Receives the progress of the searches.
    pub progress: Option<Progress>,
}

/// Why no query can be generated on a map.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum PlacementError {
    #[error("the map has no free cell")]
    NoFreeCell,
    #[error("--agent-size {size}: the map has no free square of {size}x{size} cells")]
    NoPosition { size: usize },
    #[error("--agent-size {size}: the agent does not fit at the cell {cell} of --within")]
    Within { size: usize, cell: Point },
}

/// Returns the grid, without terrain, whose free cells are those at which an agent fits on `grid`.
pub(crate) fn build_uniform_agent_grid(grid: &Grid, agent_size: usize) -> Grid {
    grid.without_terrain()
        .build_agent_grid(agent_size)
        .expect("the agent size is within its limits")
}

/// A random pair of connected cells, with the result of its search.
struct SolvedPair {
    query: Query,
    cost: Cost,
    expansion_count: u64,
    /// Cached only if the search was expensive, because the paths of all pairs may not fit in memory.
    path: Option<Path>,
}

impl<'a> QueryGenerator<'a> {
    /// Creates a generator for all of `grid` under octile moves, for an agent of size 1, without
    /// progress reports.
    pub fn new(grid: &'a Grid) -> Self {
        Self { grid, within_cell: None, moves: Moves::Octile, agent_size: 1, progress: None }
    }

    /// Fails if the agent fits nowhere, or not at `within_cell`.
    pub fn check_agent_fits(&self) -> Result<(), PlacementError> {
        let (grid, size) = (self.build_agent_grid(), self.agent_size);
        match self.within_cell {
            _ if self.grid.count_free_cells() == 0 => Err(PlacementError::NoFreeCell),
            _ if grid.count_free_cells() == 0 => Err(PlacementError::NoPosition { size }),
            Some(cell) if !grid.is_free(cell) => Err(PlacementError::Within { size, cell }),
            _ => Ok(()),
        }
    }

    /// Returns the grid, without terrain, whose free cells are those at which the agent fits.
    pub(crate) fn build_agent_grid(&self) -> Grid {
        build_uniform_agent_grid(self.grid, self.agent_size)
    }

    /// Estimates the memory that [`Self::generate_queries`] allocates.
    pub fn estimate_memory(&self) -> MemoryEstimate {
        estimate_jps_memory("generating queries", self.grid)
    }

    /// Generates queries with their optimal octile lengths, ignoring cell costs. They are sorted by
    /// length, and the unreachable ones, whose length is `None`, are last.
    pub fn generate_queries(&self, options: &QueryGenerationOptions) -> Vec<(Query, Option<Cost>)> {
        let (query_count, seed) = (options.get_query_count(), options.get_seed());
        let grid = &self.build_agent_grid();
        let (moves, components) = label_components(grid, self.moves);
        let start_region = &self.get_start_region(&components);

        let unreachable_count =
            (options.get_unreachable_fraction() * query_count as f64).round() as usize;
        let unreachable_queries =
            generate_unreachable_queries(start_region, &components, unreachable_count, seed);
        let reachable_count = query_count.saturating_sub(unreachable_queries.len());
        self.generate_reachable_queries(start_region, &components, moves, reachable_count, seed)
            .into_iter()
            .map(|(query, cost)| (query, Some(cost)))
            .chain(unreachable_queries.into_iter().map(|query| (query, None)))
            .collect()
    }

    /// Samples `query_count` uniformly random pairs of connected cells, with no search. Returns none
    /// if the map has no free cell.
    pub(crate) fn sample_random_queries(
        &self,
        query_count: usize,
        rng: &mut ChaCha8Rng,
    ) -> Vec<Query> {
        let components = Components::new(&self.build_agent_grid(), self.moves);
        sample_connected_pairs(&self.get_start_region(&components), &components, query_count, rng)
    }

    /// Samples `query_count` queries that have no path. Returns none if the map has one component.
    pub(crate) fn sample_unreachable_queries(&self, query_count: usize, seed: u64) -> Vec<Query> {
        let (_, components) = label_components(&self.build_agent_grid(), self.moves);
        generate_unreachable_queries(
            &self.get_start_region(&components),
            &components,
            query_count,
            seed,
        )
    }

    /// Returns a grid whose free cells are those at which a query may start.
    fn get_start_region(&self, components: &Components) -> Grid {
        let grid = components.get_grid();
        let Some(start) = self.within_cell else { return grid.clone() };
        let is_reachable = |goal| components.is_connected(Query { start, goal });
        Grid::from_fn(grid.width(), grid.height(), is_reachable).expect("the size is unchanged")
    }

    /// Returns the name and the content of a `.map` file called `map_name`, and of a generated
    /// scenario for it. The scenario's reference costs include cell costs, and are for an agent of
    /// size 1, as in every scenario file.
    pub fn generate_files(
        &self,
        map_name: &str,
        options: &QueryGenerationOptions,
    ) -> [(String, String); 2] {
        let (queries, mut costs): (Vec<_>, Vec<_>) =
            self.generate_queries(options).into_iter().unzip();
        if self.grid.has_terrain() || self.agent_size > 1 {
            costs = compute_octile_costs(self.grid, &queries);
        }
        let scenario_text =
            scenario_file::format_scenario(map_name, self.grid, queries.into_iter().zip(costs));
        let map_text = map_file::format_map(self.grid);
        [(map_name.to_owned(), map_text), (format!("{map_name}.scen"), scenario_text)]
    }

    /// Generates `query_count` reachable queries from the free cells of `start_region`, sorted by
    /// length. Returns none if it has no free cell.
    ///
    /// Uniformly random pairs of cells are rarely close together. So each query is a subpath of a
    /// random pair's optimal path, which is itself optimal, and the subpath lengths increase linearly
    /// up to the longest path. If searches are expensive, there are fewer pairs than queries, and
    /// each path provides several subpaths.
    fn generate_reachable_queries(
        &self,
        start_region: &Grid,
        components: &Components,
        moves: Moves,
        query_count: usize,
        seed: u64,
    ) -> Vec<(Query, Cost)> {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let random_pairs = sample_connected_pairs(start_region, components, query_count, &mut rng);
        let prepared = Prepared::new(Jps, components.get_grid(), moves, &Budget::default())
            .expect("JPS supports both octile models");
        let mut pairs = self.solve_random_pairs(&prepared, &random_pairs);
        pairs.sort_by_key(|pair| pair.cost);

        let step_ranges = select_subpaths(&pairs, query_count, &mut rng);
        let completed_count = AtomicUsize::new(0);
        let extract_subpaths =
            |pathfinder: &mut Pathfinder<Jps>, (pair, step_ranges): (&SolvedPair, Vec<_>)| {
                let path = pair
                    .path
                    .as_ref()
                    .or_else(|| pathfinder.find_with(pair.query, &mut ()).ok()?);
                let path = path.expect("the pair has already been solved");
                self.report_progress("extracting subpaths", &completed_count, pairs.len());
                step_ranges.into_iter().map(|steps| create_subpath_query(path, steps)).collect_vec()
            };
        let queries_by_pair: Vec<_> = pairs
            .par_iter()
            .zip(step_ranges)
            .map_init(|| prepared.pathfinder(), extract_subpaths)
            .collect();
        queries_by_pair.into_iter().flatten().sorted_by_key(|&(_, cost)| cost).collect()
    }

    /// Solves a prefix of `queries` in batches, until the budget is spent. The budget counts
    /// expansions and not time, so the prefix is the same on every machine.
    fn solve_random_pairs(
        &self,
        prepared: &Arc<Prepared<Jps>>,
        queries: &[Query],
    ) -> Vec<SolvedPair> {
        let max_expansions = EXPANSIONS_PER_QUERY * queries.len() as u64;
        let completed_count = AtomicUsize::new(0);
        let mut total_expansions = 0;
        let mut pairs = Vec::<SolvedPair>::new();
        while total_expansions < max_expansions && pairs.len() < queries.len() {
            // The remaining budget, divided by the mean number of expansions per pair so far.
            let batch_size = (max_expansions - total_expansions) as usize * pairs.len()
                / total_expansions.max(1) as usize;
            let batch_end = queries.len().min(pairs.len() + batch_size.max(MIN_BATCH_SIZE));
            let solve_pair = |pathfinder: &mut Pathfinder<Jps>, &query: &Query| {
                let mut probe = MetricsProbe::start(Duration::MAX);
                let path = pathfinder.find_with(query, &mut probe).ok().flatten();
                let path = path.expect("the start and the goal are in one component");
                self.report_progress("searching", &completed_count, batch_end);
                let expansion_count = probe.expanded;
                SolvedPair {
                    query,
                    cost: path.cost(Moves::Octile),
                    expansion_count,
                    path: (expansion_count > EXPANSIONS_PER_QUERY).then(|| path.clone()),
                }
            };
            let batch = &queries[pairs.len()..batch_end];
            pairs.par_extend(batch.par_iter().map_init(|| prepared.pathfinder(), solve_pair));
            total_expansions = pairs.iter().map(|pair| pair.expansion_count).sum();
        }
        pairs
    }

    /// Reports `completed_count` as a fraction of `total_count`, and increments it.
    fn report_progress(&self, phase: &str, completed_count: &AtomicUsize, total_count: usize) {
        if let Some(progress) = &self.progress {
            let previous_count = completed_count.fetch_add(1, Ordering::Relaxed);
            progress(phase, previous_count as f64 / total_count as f64);
        }
    }
}

/// Returns an octile model that has the same connected components as `moves`, and those components.
/// [`Moves::Octile`] is preferred, so that runs under different models get the same queries.
fn label_components(grid: &Grid, moves: Moves) -> (Moves, Components) {
    let octile_components = Components::new(grid, Moves::Octile);
    if matches!(moves, Moves::OctileSqueeze | Moves::King) {
        let components = Components::new(grid, Moves::OctileSqueeze);
        if components.list_sizes().len() < octile_components.list_sizes().len() {
            return (Moves::OctileSqueeze, components);
        }
    }
    (Moves::Octile, octile_components)
}

/// Samples `pair_count` pairs of connected free cells of `region`. The goal equals the start only if
/// no other cell of its component was sampled.
fn sample_connected_pairs(
    region: &Grid,
    components: &Components,
    pair_count: usize,
    rng: &mut ChaCha8Rng,
) -> Vec<Query> {
    let cells = sample_free_cells(region, 2 * pair_count, rng);
    let cells_by_component =
        cells.iter().copied().into_group_map_by(|&cell| components.get_label(cell));
    let select_goal = |&start: &Point| {
        let candidates = &cells_by_component[&components.get_label(start)];
        // Scan the candidates cyclically from a random index.
        let (head, tail) =
            candidates.split_at(rng.random_range(0..candidates.len() as u32) as usize);
        let goal = tail.iter().chain(head).copied().find(|&cell| cell != start);
        Query { start, goal: goal.unwrap_or(start) }
    };
    cells.iter().take(pair_count).map(select_goal).collect()
}

/// Selects `query_count` subpaths in total from `pairs`, which must be sorted by cost. Returns the
/// step ranges of each pair. A range may extend past the end of its path.
fn select_subpaths(
    pairs: &[SolvedPair],
    query_count: usize,
    rng: &mut ChaCha8Rng,
) -> Vec<Vec<Range<usize>>> {
    let count_steps = |pair: &SolvedPair| {
        let (straight_count, diagonal_count) = pair.cost.counts();
        (straight_count + diagonal_count) as usize
    };
    let Some(max_step_count) = pairs.last().map(count_steps) else { return Vec::new() };
    let mut sample_integer = |max_value: usize| rng.random_range(0..=max_value as u32) as usize;
    let mut step_ranges = vec![Vec::new(); pairs.len()];
    for query_index in 0..query_count {
        let pair_index = query_index * pairs.len() / query_count;
        let target_step_count = (max_step_count * (query_index + 1)).div_ceil(query_count);
        // A pair's first subpath is a prefix. The others have a random start, and omit up to a
        // quarter of the path even at the longest, so that they differ from each other.
        let steps = if step_ranges[pair_index].is_empty() {
            0..target_step_count
        } else {
            let path_step_count = count_steps(&pairs[pair_index]);
            let step_count =
                target_step_count.min(path_step_count - sample_integer(path_step_count / 4));
            let first_step = sample_integer(path_step_count - step_count);
            first_step..first_step + step_count
        };
        step_ranges[pair_index].push(steps);
    }
    step_ranges
}

/// Returns the endpoints and the octile length of the part of `path` that consists of `steps`.
fn create_subpath_query(path: &Path, steps: Range<usize>) -> (Query, Cost) {
    let subpath: Path = path.cells().skip(steps.start).take(steps.len() + 1).collect();
    let (start, goal) = (subpath.waypoints[0], subpath.waypoints[subpath.waypoints.len() - 1]);
    (Query { start, goal }, subpath.cost(Moves::Octile))
}

/// Generates up to `query_count` queries from a free cell of `start_region` to another component.
/// Returns none if the map has only one component.
fn generate_unreachable_queries(
    start_region: &Grid,
    components: &Components,
    query_count: usize,
    seed: u64,
) -> Vec<Query> {
    if query_count == 0 {
        return Vec::new();
    }
    let grid = components.get_grid();
    // The complement of the seed gives a random stream independent of the reachable queries.
    let mut rng = ChaCha8Rng::seed_from_u64(!seed);
    let cells = sample_free_cells(start_region, 2 * query_count, &mut rng);
    let is_unreachable = |start: Point, goal: Point| {
        grid.is_free(goal) && !components.is_connected(Query { start, goal })
    };
    // Random cells rarely hit a small component, so a scan finds one as a fallback goal.
    let Some(&first_cell) = cells.first() else { return Vec::new() };
    let Some(isolated_cell) = grid.iter_points().find(|&cell| is_unreachable(first_cell, cell))
    else {
        return Vec::new();
    };
    let create_query = |&[start, random_goal]: &[Point; 2]| {
        let candidates = [random_goal, isolated_cell, first_cell];
        let goal = candidates.into_iter().find(|&goal| is_unreachable(start, goal))?;
        Some(Query { start, goal })
    };
    cells.as_chunks().0.iter().filter_map(create_query).collect()
}

/// Samples `sample_size` free cells uniformly with replacement, or none if there is no free cell.
/// Cells are selected by rank, since rejection sampling is slow if free cells are rare.
pub fn sample_free_cells(grid: &Grid, sample_size: usize, rng: &mut ChaCha8Rng) -> Vec<Point> {
    let rows = grid.iter_rows().collect_vec();
    // `prefix_sums[y]` is the number of free cells above row `y`.
    let mut prefix_sums = vec![0];
    let mut free_cell_count = 0;
    for row in &rows {
        free_cell_count += row.iter().filter(|&&is_free| is_free).count() as u32;
        prefix_sums.push(free_cell_count);
    }
    let sample_cell = |_| {
        let rank = rng.random_range(0..free_cell_count.max(1));
        let y = prefix_sums.partition_point(|&prefix_sum| prefix_sum <= rank) - 1;
        let rank_in_row = (rank - prefix_sums[y]) as usize;
        let x = rows.get(y)?.iter().positions(|&is_free| is_free).nth(rank_in_row)?;
        Some(Point::new(x as i32, y as i32))
    };
    (0..sample_size).filter_map(sample_cell).collect()
}
