//! Tests of what is specific to HPA*, goal bounding, CPDs, ARA*, Fringe Search and IDA*, and of the
//! parameters `heuristic` and `ties`.

use std::collections::HashSet;
use std::time::Duration;

use itertools::{Itertools, iproduct};
use pathlab::algorithms::Oracle;
use pathlab::generators::MapGenerator;
use pathlab::verify::verify_path;
use pathlab::{
    Algorithm, AnyAlgorithm, Budget, BuildError, Cost, FIRST_MOVES_LENGTH, Grid, Interrupted,
    MetricsProbe, Moves, Path, PathKind, Pathfinder, Point, Probe, Promise, Query, SearchStatus,
    SliceLimit,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::episodes::{Episode, generate_episodes};
use crate::support::{build_algorithm, build_if_supported, generate_queries};

type Finder = Pathfinder<AnyAlgorithm>;

fn build_finder(spec: &str, grid: &Grid) -> Finder {
    build_if_supported(spec, grid, Moves::Octile).unwrap()
}

fn run_query(finder: &mut Finder, query: Query) -> (Path, MetricsProbe) {
    let mut probe = MetricsProbe::start(Duration::MAX);
    let path = finder.find_with_metrics(query, &mut probe).unwrap();
    (path.cloned().unwrap_or_default(), probe)
}

fn list_free_cells(grid: &Grid) -> Vec<Point> {
    grid.iter_points().filter(|&cell| grid.is_free(cell)).collect()
}

/// Asserts that each of `specs` meets its own bound from `starts` to every free cell.
fn assert_bounds(specs: &[String], grid: &Grid, moves: Moves, starts: &[Point]) {
    let mut finders = (specs.iter())
        .filter_map(|spec| Some((spec, build_if_supported(spec, grid, moves)?)))
        .map(|(spec, finder)| (spec, build_algorithm(spec).promise(moves), finder))
        .collect_vec();
    for &start in starts {
        let optima = Oracle::compute_costs_from(grid, moves, start);
        for goal in list_free_cells(grid) {
            let (query, optimum) = (Query { start, goal }, optima.get(&goal));
            for (spec, bound, finder) in &mut finders {
                let cost = verify_path(grid, moves, query, &run_query(finder, query).0).unwrap();
                let is_within_bound = |(cost, &optimum): (Cost, &Cost)| {
                    *bound != Promise::Optimal || cost.is_at_most(optimum, grid.get_tolerance())
                };
                assert!(
                    cost.is_some() == optimum.is_some()
                        && cost.zip(optimum).is_none_or(is_within_bound),
                    "{spec} under {moves}, {query:?}: {cost:?}, optimum {optimum:?} on {grid:?}"
                );
            }
        }
    }
}

#[test]
fn preprocessed_baselines_meet_their_bounds_between_all_pairs() {
    let specs = ["cpd", "jps-plus:bounding=optimal", "hpa:cluster=4", "hpa:cluster=5:smooth=false"];
    for (moves, blocked_percent) in iproduct!(Moves::ALL, [4_u16, 18, 38]) {
        let seed = u64::from(blocked_percent) + moves as u64;
        let grid = MapGenerator::Random
            .generate_grid_with_grain(17, 11, seed, blocked_percent.try_into().ok())
            .unwrap();
        assert_bounds(&specs.map(String::from), &grid, moves, &list_free_cells(&grid));
    }
}

#[test]
fn every_heuristic_and_tie_breaking_rule_meets_its_bound() {
    let names =
        "astar astar-bucket canonical greedy bae nbs jps jps-plus ara fringe ida dstar-lite";
    let settings = "heuristic=zero heuristic=manhattan heuristic=chebyshev heuristic=euclidean \
        heuristic=octile ties=larger-g ties=smaller-g ties=oldest ties=newest ties=straight";
    let is_declared = |&(name, setting): &(&str, &str)| {
        let (parameter, value) = setting.split_once('=').unwrap();
        build_algorithm(name).with(parameter, value).is_ok()
    };
    let specs = iproduct!(names.split(' '), settings.split(' ')).filter(is_declared);
    let specs = specs.map(|(name, setting)| format!("{name}:{setting}")).collect_vec();
    assert_eq!(specs.len(), 12 * 5 - 1 + 8 * 5);
    let grid = MapGenerator::Random.generate_grid(14, 10, 3).unwrap();
    let get_cost = |cell: Point| grid.get_cost(cell) * f64::from(1 + cell.x / 5 * (cell.y / 4));
    let terrain = Grid::with_costs(14, 10, grid.iter_points().map(get_cost).collect()).unwrap();
    let starts = list_free_cells(&grid).into_iter().step_by(70).collect_vec();
    for (grid, moves) in iproduct!([&grid, &terrain], Moves::ALL) {
        assert_bounds(&specs, grid, moves, &starts);
    }
}

#[test]
fn smaller_g_expands_every_tie_and_larger_g_follows_one_path() {
    let grid = Grid::from_fn(10, 10, |_| true).unwrap();
    for (name, (ties, expected)) in
        iproduct!(["astar", "astar-bucket", "ara:weight=1"], [("smaller-g", 99), ("larger-g", 18)])
    {
        let mut finder =
            build_if_supported(&format!("{name}:ties={ties}"), &grid, Moves::Four).unwrap();
        let expansion_count = run_query(&mut finder, Query::new((0, 0), (9, 9))).1.expanded;
        // ARA* stops once it has generated the goal, before the last cell of the same f.
        let skipped_count = u64::from(name.starts_with("ara") && ties == "smaller-g");
        assert_eq!(expansion_count, expected - skipped_count, "{name}:ties={ties}");
    }
}

#[test]
fn goal_bounding_prunes_more_than_reachability_boxes() {
    let grid = MapGenerator::Rooms.generate_grid(100, 100, 2).unwrap();
    let queries = generate_queries(&grid, 20, 1);
    let [reachable_count, optimal_count] = ["reachable", "optimal"].map(|bounding| {
        let mut finder = build_finder(&format!("jps-plus:bounding={bounding}"), &grid);
        queries.iter().map(|&(query, _)| run_query(&mut finder, query).1.expanded).sum::<u64>()
    });
    assert!(3 * optimal_count < 2 * reachable_count, "{optimal_count} and {reachable_count}");
}

#[test]
fn quadratic_preprocessing_declines_large_map_from_its_estimate() {
    let grid = MapGenerator::Random.generate_grid(700, 700, 1).unwrap();
    for spec in ["cpd", "jps-plus:bounding=optimal"] {
        let budget = Budget::new(Duration::from_mins(1), usize::MAX);
        let error = Pathfinder::within(build_algorithm(spec), &grid, Moves::Octile, &budget).err();
        assert!(matches!(error, Some(BuildError::EstimatedTimeout { .. })), "{spec}: {error:?}");
    }
}

#[test]
fn first_moves_lead_along_optimal_path_with_and_without_lookup() {
    let grid = MapGenerator::Rooms.generate_grid(40, 30, 1).unwrap();
    for spec in ["cpd", "jps"] {
        let mut finder = build_finder(spec, &grid);
        for (query, optimum) in generate_queries(&grid, 6, 1) {
            let get_next = |&cell: &Point| finder.find_first_move(cell, query.goal);
            let path: Path = std::iter::successors(Some(query.start), get_next).collect();
            assert_eq!(path.cells().count(), path.waypoints.len(), "{spec}");
            assert_eq!(
                verify_path(&grid, Moves::Octile, query, &path),
                Ok(Some(optimum)),
                "{spec}"
            );
        }
        assert_eq!(finder.find_first_move(list_free_cells(&grid)[0], (-1, 0)), None, "{spec}");
    }
}

#[test]
fn reported_prefix_has_first_moves_of_final_path() {
    let grid = MapGenerator::Maze.generate_grid(47, 47, 1).unwrap();
    let (query, _) = *generate_queries(&grid, 4, 1).last().unwrap();
    for spec in ["cpd", "hpa:cluster=4"] {
        let (path, probe) = run_query(&mut build_finder(spec, &grid), query);
        let [prefix] = &probe.intermediate_paths[..] else { panic!("{spec} reports one prefix") };
        let cells = prefix.path.cells().collect_vec();
        assert!(
            prefix.kind == PathKind::Prefix
                && prefix.path.get_cost().to_f64() >= FIRST_MOVES_LENGTH as f64,
            "{spec}"
        );
        assert!(path.cells().collect_vec().starts_with(&cells), "{spec}");
    }
}

#[test]
fn smoothing_never_raises_cost_and_leaves_small_mean_excess() {
    for generator in MapGenerator::WITHOUT_COSTS {
        let grid = generator.generate_grid(200, 200, 5).unwrap();
        let mut finders = ["hpa", "hpa:smooth=false"].map(|spec| build_finder(spec, &grid));
        let mut total_excess = 0.0;
        for (query, optimum) in generate_queries(&grid, 20, 1) {
            let [smoothed_cost, raw_cost] = finders.each_mut().map(|finder| {
                verify_path(&grid, Moves::Octile, query, &run_query(finder, query).0)
                    .unwrap()
                    .unwrap()
            });
            assert!(smoothed_cost <= raw_cost, "{generator:?} {query:?}");
            total_excess += smoothed_cost.to_f64() / optimum.to_f64() - 1.0;
        }
        assert!(total_excess / 20.0 < 0.02, "{generator:?}: {}", total_excess / 20.0);
    }
}

fn check_hpa_episode(Episode { mut grid, batches }: Episode, moves: Moves) {
    const SPEC: &str = "hpa:cluster=4";
    let mut finder = build_if_supported(SPEC, &grid, moves).unwrap();
    for (patches, cell_indices) in batches {
        for patch in &patches {
            grid.apply_patch(patch).unwrap();
        }
        finder.apply_patches(&patches).unwrap();
        let (mut rebuilt, free_cells) =
            (build_if_supported(SPEC, &grid, moves).unwrap(), list_free_cells(&grid));
        if free_cells.is_empty() {
            continue;
        }
        for [start, goal] in
            cell_indices.map(|index| *index.get(&free_cells)).into_iter().array_combinations()
        {
            let query = Query { start, goal };
            let [path, expected] =
                [&mut finder, &mut rebuilt].map(|finder| run_query(finder, query).0);
            let cost = verify_path(&grid, moves, query, &path).unwrap();
            assert_eq!(
                cost.is_some(),
                Oracle::find_optimum(&grid, moves, query).unwrap().is_some()
            );
            // On terrain, a repair keeps the old minimum cost in its heuristic.
            assert!(
                grid.has_terrain() || path.waypoints == expected.waypoints,
                "{query:?} on {grid:?}"
            );
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn repaired_hpa_is_complete_and_equals_rebuilt_one(episode in generate_episodes(), moves in prop::sample::select(&Moves::ALL)) {
        check_hpa_episode(episode, moves);
    }
}

#[test]
fn ara_reports_solutions_within_initial_weight_and_offers_last_one_while_paused() {
    let grid = MapGenerator::Rooms.generate_grid(120, 120, 1).unwrap();
    let mut finder = build_finder("ara:weight=2:step=0.1", &grid);
    let mut max_solution_count = 0;
    for (query, optimum) in generate_queries(&grid, 10, 1) {
        let probe = run_query(&mut finder, query).1;
        let costs = (probe.intermediate_paths.iter())
            .map(|solution| {
                verify_path(&grid, Moves::Octile, query, &solution.path).unwrap().unwrap()
            })
            .collect_vec();
        assert!(costs.iter().all(|cost| cost.to_f64() <= 2.0 * optimum.to_f64()), "{costs:?}");
        assert!(costs.is_sorted_by(|earlier, later| earlier > later), "{costs:?}");
        assert_eq!(costs.last(), Some(&optimum));
        max_solution_count = max_solution_count.max(costs.len());

        let mut search = finder.start_search(query.start, query.goal);
        let status = finder.resume_search(&mut search, SliceLimit::Expansions(probe.expanded - 1));
        if costs.len() > 1 && status == SearchStatus::Running {
            let path = finder.find_partial_path(&mut search).unwrap();
            assert_eq!(path.waypoints.last(), Some(&query.goal));
        }
    }
    assert!(max_solution_count >= 3, "{max_solution_count}");
}

#[test]
fn ara_checks_timeout_between_iterations_without_expansions() {
    let grid = Grid::from_rows(&["..#..", "..#..", "....."]).unwrap();
    let mut probe = MetricsProbe::start(Duration::ZERO);
    let mut finder = build_finder("ara:weight=100:step=0.01", &grid);
    assert_eq!(finder.find_with_metrics(Query::new((0, 1), (4, 0)), &mut probe), Err(Interrupted));
}

#[test]
fn canonical_rejects_weight_with_tie_breaker_in_either_order() {
    let algorithm = build_algorithm("canonical");
    assert!(algorithm.with("weight", "2").unwrap().with("ties", "oldest").is_err());
    assert!(algorithm.with("ties", "oldest").unwrap().with("weight", "2").is_err());
}

#[derive(Default)]
struct ExpandedCells(Vec<Point>);

impl Probe for ExpandedCells {
    fn expanded(&mut self, cell: Point) -> Result<(), Interrupted> {
        self.0.push(cell);
        Ok(())
    }
}

#[test]
fn ida_expands_cells_again_in_each_iteration_and_fringe_does_not() {
    // The thresholds are 4, 6 and 8. The last iteration goes around the wall.
    let grid = Grid::from_rows(&["..#..", "..#..", "....."]).unwrap();
    let query = Query::new((0, 0), (4, 0));
    for (spec, expected_start_count) in [("fringe", 1), ("ida", 3)] {
        let mut finder = build_if_supported(spec, &grid, Moves::Four).unwrap();
        assert_eq!(run_query(&mut finder, query).1.custom_counters, [("iterations", 3)], "{spec}");
        let mut cells = ExpandedCells::default();
        finder.find_with(query, &mut cells).unwrap();
        assert_eq!(
            cells.0.iter().filter(|&&cell| cell == query.start).count(),
            expected_start_count
        );
        let has_repeats = cells.0.iter().collect::<HashSet<_>>().len() < cells.0.len();
        assert_eq!(has_repeats, spec == "ida");
    }
}
