//! Tests that a time-sliced search answers as one call does.

use std::time::Duration;

use pathlab::algorithms::{AStar, AStarTextbook, Oracle};
use pathlab::generators::MapGenerator;
use pathlab::verify::verify_path;
use pathlab::{
    Algorithm, AnyAlgorithm, Grid, Interrupted, MetricsProbe, Moves, NoPathReason, Patch,
    Pathfinder, Point, Probe, Query, SearchStatus, SliceLimit, SlicedSearch,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::episodes::{Episode, generate_episodes, select_queries};
use crate::support::{build_algorithm, build_if_supported};

const OPTIMAL_SPECS: &str = "astar astar-bucket canonical dijkstra bfs bae nbs jps jps-plus \
    jps:prune=false jps-plus:table=distances astar:ties=oldest astar:landmarks=2 astar:open=buckets \
    ara fringe bae:ties=oldest jps:heuristic=zero:ties=newest";
const SUBOPTIMAL_SPECS: &str =
    "greedy astar:weight=2:reopen=true canonical:weight=1.5 jps:weight=1.5";

fn build_pathfinders(
    specs: &str,
    grid: &Grid,
    moves: Moves,
) -> Vec<(String, Pathfinder<AnyAlgorithm>)> {
    let build = |spec: &str| Some((spec.into(), build_if_supported(spec, grid, moves)?));
    specs.split(' ').filter_map(build).collect()
}

fn get_counters(probe: &MetricsProbe) -> ([u64; 3], Vec<(&'static str, u64)>) {
    ([probe.expanded, probe.generated, probe.list_steps], probe.custom_counters.clone())
}

fn finish_search<A: Algorithm>(
    finder: &mut Pathfinder<A>,
    search: &mut SlicedSearch<A>,
) -> SearchStatus {
    finder.resume_search(search, SliceLimit::Expansions(u64::MAX))
}

/// Interleaves the slices of all `queries`, and compares each result with that of one call.
fn check_slices(grid: &Grid, moves: Moves, queries: &[Query], slice_size: u64) {
    let specs = format!("{OPTIMAL_SPECS} {SUBOPTIMAL_SPECS}");
    for (spec, mut finder) in build_pathfinders(&specs, grid, moves) {
        assert!(finder.is_resumable(), "{spec}");
        let mut searches: Vec<_> =
            queries.iter().map(|query| finder.start_search(query.start, query.goal)).collect();
        while searches.iter().any(|search| search.get_status() == SearchStatus::Running) {
            for search in &mut searches {
                let previous_count = search.get_metrics().expanded;
                let status = finder.resume_search(search, SliceLimit::Expansions(slice_size));
                // The bidirectional searches expand nodes in pairs.
                let max_count = previous_count
                    + slice_size
                    + u64::from(spec.starts_with("bae") || spec == "nbs");
                assert!(search.get_metrics().expanded <= max_count, "{spec}");
                if status == SearchStatus::Running && previous_count < 5 * slice_size {
                    let Query { start, goal } = search.get_query();
                    let path = finder.find_partial_path(search).unwrap();
                    let end = *path.waypoints.last().unwrap();
                    assert!(
                        verify_path(grid, moves, Query::new(start, end), path).is_ok(),
                        "{spec}"
                    );
                    assert!(end.compute_distance(goal) <= start.compute_distance(goal), "{spec}");
                }
            }
        }
        for (search, &query) in searches.iter().zip(queries) {
            assert_eq!(search.get_path(), finder.find(query.start, query.goal), "{spec}");
            let mut probe = MetricsProbe::start(Duration::MAX);
            finder.find_with_metrics(query, &mut probe).unwrap();
            assert_eq!(get_counters(search.get_metrics()), get_counters(&probe), "{spec}");
        }
    }
}

/// Leaves searches paused across patches, and across the queries that refine the index.
fn check_patched_slices(Episode { grid, batches }: &Episode, moves: Moves) {
    for (spec, mut finder) in build_pathfinders("astar dijkstra bae jps jps-plus", grid, moves) {
        let mut searches = Vec::new();
        for (patches, cell_indices) in batches {
            if finder.apply_patches(patches).is_err() {
                assert_eq!(spec, "bae", "only BAE* lacks a cost rule");
                break;
            }
            let mut older_searches = std::mem::take(&mut searches);
            for query in select_queries(finder.get_grid(), *cell_indices) {
                for list in [&mut older_searches, &mut searches] {
                    let mut search = finder.start_search(query.start, query.goal);
                    if finder.resume_search(&mut search, SliceLimit::Expansions(2))
                        == SearchStatus::Running
                    {
                        list.push(search);
                    }
                }
            }
            for mut search in older_searches {
                finish_search(&mut finder, &mut search);
                let (grid, query) = (finder.get_grid(), search.get_query());
                let cost = search
                    .get_path()
                    .map(|path| verify_path(grid, moves, query, path).unwrap().unwrap());
                let optimum = Oracle::find_optimum(grid, moves, query).unwrap();
                assert_eq!(cost.is_some(), optimum.is_some(), "{spec}");
                assert!(
                    cost.zip(optimum).is_none_or(
                        |(cost, optimum)| cost.is_at_most(optimum, grid.get_tolerance())
                    ),
                    "{spec}"
                );
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn slices_give_path_and_counters_of_one_call(episode in generate_episodes(), moves in prop::sample::select(&Moves::ALL), slice_size in 1..9_u64) {
        check_slices(&episode.grid, moves, &select_queries(&episode.grid, episode.batches[0].1), slice_size);
    }

    #[test]
    fn paused_search_is_correct_for_patched_map(episode in generate_episodes(), moves in prop::sample::select(&Moves::ALL)) {
        check_patched_slices(&episode, moves);
    }
}

#[test]
fn sliced_search_restarts_in_wider_precision() {
    // The serpentine path has 24,000 steps, which overflows 32-bit costs.
    let is_free = |Point { x, y }| y % 2 == 0 || x == if y % 4 == 1 { 1999 } else { 0 };
    let grid = Grid::from_fn(2000, 23, is_free).unwrap();
    check_slices(&grid, Moves::Octile, &[Query::new((0, 0), (0, 22))], 1500);
}

/// Records the least distance to `goal` among the nodes that the first expansions generate.
struct NearestNodeProbe {
    goal: Point,
    remaining_expansions: u64,
    min_distance: f64,
}

impl Probe for NearestNodeProbe {
    fn expanded(&mut self, _: Point) -> Result<(), Interrupted> {
        self.remaining_expansions = self.remaining_expansions.checked_sub(1).ok_or(Interrupted)?;
        Ok(())
    }

    fn generated(&mut self, cell: Point, _: impl FnOnce() -> Point) {
        self.min_distance = self.min_distance.min(cell.compute_distance(self.goal));
    }
}

#[test]
fn partial_path_ends_at_generated_node_nearest_to_goal() {
    let query @ Query { start, goal } = Query::new((2, 3), (58, 0));
    let is_free = |Point { x, y }| (x % 9 != 5 || y % 7 == 6) && (x != 52 || y == 59);
    let grid = Grid::from_fn(60, 60, is_free).unwrap();
    for (spec, mut finder) in
        build_pathfinders("astar canonical dijkstra jps jps-plus", &grid, Moves::Octile)
    {
        // The last count overflows the node table's list of touched cells.
        for expansion_count in [1, 2, 9, if spec.starts_with("jps") { 20 } else { 400 }] {
            let mut probe = NearestNodeProbe {
                goal,
                remaining_expansions: expansion_count,
                min_distance: start.compute_distance(goal),
            };
            finder.find_with(query, &mut probe).unwrap_err();
            let mut search = finder.start_search(start, goal);
            finder.resume_search(&mut search, SliceLimit::Expansions(expansion_count));
            let end = *finder.find_partial_path(&mut search).unwrap().waypoints.last().unwrap();
            assert!(
                end.compute_distance(goal).total_cmp(&probe.min_distance).is_eq(),
                "{spec}, {expansion_count}"
            );
        }
    }
}

#[test]
fn time_limit_of_zero_makes_progress_and_pauses() {
    let grid = MapGenerator::Maze.generate_grid(99, 99, 1).unwrap();
    let free_cells: Vec<_> = grid.iter_points().filter(|&cell| grid.is_free(cell)).collect();
    let mut finder = Pathfinder::new(AStar, &grid, Moves::Octile).unwrap();
    let mut search = finder.start_search(free_cells[0], free_cells[free_cells.len() - 1]);
    let mut slice_count = 1;
    while finder.resume_search(&mut search, SliceLimit::Time(Duration::ZERO))
        == SearchStatus::Running
    {
        slice_count += 1;
    }
    assert!(slice_count > 1 && search.get_status() == SearchStatus::Found);
}

#[test]
fn restarted_and_cancelled_searches_leave_no_state() {
    let grid = Grid::from_fn(30, 30, |Point { x, y }| x != 15 || y == 29).unwrap();
    for (spec, mut finder) in build_pathfinders(OPTIMAL_SPECS, &grid, Moves::Four) {
        let expected = finder.find((29, 3), (0, 5)).cloned();
        let [mut restarted, mut cancelled] = [(); 2].map(|()| finder.start_search((0, 0), (29, 0)));
        for search in [&mut restarted, &mut cancelled] {
            assert_eq!(
                finder.resume_search(search, SliceLimit::Expansions(1)),
                SearchStatus::Running,
                "{spec}"
            );
        }
        finder.restart_search(&mut restarted, (29, 3), (0, 5));
        finish_search(&mut finder, &mut restarted);
        assert_eq!(restarted.get_path(), expected.as_ref(), "{spec}");
        finder.cancel_search(cancelled);
        assert_eq!(finder.find((29, 3), (0, 5)), expected.as_ref(), "{spec}");
    }
}

#[test]
fn algorithm_that_cannot_pause_ends_in_first_slice() {
    let mut finder =
        Pathfinder::new(AStarTextbook, &Grid::from_rows(&["....."]).unwrap(), Moves::Four).unwrap();
    let mut search = finder.start_search((0, 0), (4, 0));
    assert!(!finder.is_resumable());
    assert_eq!(finder.resume_search(&mut search, SliceLimit::Expansions(1)), SearchStatus::Found);
    assert_eq!(search.get_metrics().expanded, 4);
}

#[test]
fn failed_query_reports_its_reason() {
    let mut finder =
        Pathfinder::new(AStar, &Grid::from_rows(&["....."]).unwrap(), Moves::Four).unwrap();
    finder.apply_patch(&Patch::from_cell((2, 0), false)).unwrap();
    for (start, goal, expected) in [
        ((2, 0), (2, 0), NoPathReason::StartBlocked),
        ((0, 0), (2, 0), NoPathReason::GoalBlocked),
        ((0, 0), (9, 0), NoPathReason::GoalBlocked),
        ((0, 0), (4, 0), NoPathReason::Disconnected),
    ] {
        let mut search = finder.start_search(start, goal);
        assert_eq!(finish_search(&mut finder, &mut search), SearchStatus::NoPath(expected));
        assert_eq!(finder.try_find(start, goal), Err(expected));
    }
}

#[test]
fn pathfinder_selected_by_name_moves_to_another_thread() {
    let grid = Grid::from_rows(&["..."]).unwrap();
    let mut finder = Pathfinder::new(build_algorithm("jps"), &grid, Moves::Octile).unwrap();
    let mut search = finder.start_search((0, 0), (2, 0));
    let thread = std::thread::spawn(move || finish_search(&mut finder, &mut search));
    assert_eq!(thread.join().unwrap(), SearchStatus::Found);
}
