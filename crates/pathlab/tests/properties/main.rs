//! Tests of every algorithm against the oracle, under every movement model that it supports.

mod agents;
mod allocations;
mod baselines;
mod episodes;

mod fractional;
mod navigator;
mod patches;
mod replanning;
mod saved_indexes;
mod sliced_search;
mod smoothing;
mod straightening;
mod support;
mod terrain;
mod tracing;
mod weights;

use std::time::Duration;

use itertools::Itertools;
use pathlab::algorithms::{Jps, Oracle};
use pathlab::generators::MapGenerator;
use pathlab::verify::verify_path;
use pathlab::{Budget, Cost, Grid, Interrupted, Movement, Moves, Path, Pathfinder, Point, Query};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{
    LIMITS, OPTIMIZED_SPECS, StopAfter, assert_optimal, build_algorithm, build_optimal_solvers,
    build_optimized_solvers, generate_queries, solve_with_oracle, wrap_in_solver,
};

fn generate_grids() -> impl Strategy<Value = Grid> {
    (1..70_usize, 1..12_usize, any::<bool>(), 0.55..1.0).prop_flat_map(
        |(long_side, short_side, is_tall, free_fraction)| {
            let (width, height) =
                if is_tall { (short_side, long_side) } else { (long_side, short_side) };
            let cells = prop::collection::vec(prop::bool::weighted(free_fraction), width * height);
            cells.prop_map(move |cells| Grid::new(width, height, cells).unwrap())
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn algorithms_are_optimal_on_random_maps(grid in generate_grids(), cell_indices in any::<[prop::sample::Index; 9]>()) {
        let free_cells: Vec<_> = grid.iter_points().filter(|&point| grid.is_free(point)).collect();
        prop_assume!(!free_cells.is_empty());
        let (start, goals) = (*cell_indices[0].get(&free_cells), cell_indices.iter().map(|cell_index| *cell_index.get(&free_cells)));
        for moves in Moves::ALL {
            let costs = Oracle::compute_costs_from(&grid, moves, start);
            let expected = goals.clone().flat_map(|goal| [Query::new(start, goal), Query::new(goal, start)].map(|query| (query, costs.get(&goal).copied())));
            assert_optimal(&build_optimal_solvers(), &grid, moves, &expected.collect::<Vec<_>>());
        }
    }
}

/// Covers segments longer than one bitmap word, and than one band of bitmap rows.
#[test]
fn any_angle_paths_satisfy_bounds_on_generated_maps() {
    let movement = Movement::AnyAngle;
    for generator in MapGenerator::WITHOUT_COSTS {
        let grain = [MapGenerator::Random, MapGenerator::JpsTrap]
            .contains(&generator)
            .then_some(if generator == MapGenerator::Random { 1 } else { 14 });
        let grid = generator
            .generate_grid_with_grain(
                170,
                90,
                7,
                grain.and_then(|grain: u16| grain.try_into().ok()),
            )
            .unwrap();
        let build_pathfinder =
            |name| Pathfinder::new(build_algorithm(name), &grid, movement).unwrap();
        let mut pathfinders =
            ["petgraph", "polyanya", "hub-labels", "theta", "lazy-theta", "jps-smoothed"]
                .map(build_pathfinder);
        for (query, octile_cost) in generate_queries(&grid, 12, 7) {
            let costs = pathfinders.each_mut().map(|pathfinder| {
                verify_path(
                    &grid,
                    movement,
                    query,
                    pathfinder.find(query.start, query.goal).unwrap(),
                )
                .unwrap()
                .unwrap()
            });
            let are_all_at_most =
                |costs: &[Cost], max_cost| costs.iter().all(|cost| cost.is_at_most(max_cost, 1e-7));
            assert!(
                are_all_at_most(&costs[..3], *costs.iter().min().unwrap()),
                "{generator:?} {query:?}: {costs:?}"
            );
            assert!(are_all_at_most(&costs[5..], octile_cost), "{generator:?} {query:?}");
        }
    }
}

#[test]
fn line_of_sight_agrees_with_path_validator() {
    for (width, height, blocked_percent) in [(9, 9, 35), (130, 3, 4), (3, 130, 4), (40, 40, 1)] {
        let grid = MapGenerator::Random
            .generate_grid_with_grain(width, height, 5, u16::try_into(blocked_percent).ok())
            .unwrap();
        let line_of_sight = pathlab_search::LineOfSight::new(&grid);
        let free_cells = grid.iter_points().filter(|&cell| grid.is_free(cell)).collect_vec();
        for (&start, &goal) in
            free_cells.iter().step_by(free_cells.len() / 60 + 1).cartesian_product(&free_cells)
        {
            let verdict = verify_path(
                &grid,
                Movement::AnyAngle,
                Query { start, goal },
                &Path::from_iter([start, goal]),
            );
            assert_eq!(
                line_of_sight.is_clear(start, goal),
                verdict.is_ok(),
                "{start} to {goal} on {grid:?}"
            );
        }
    }
}

#[test]
fn grid_algorithm_rejects_any_angle_movement() {
    let grid = Grid::from_rows(&["."]).unwrap();
    assert!(
        Pathfinder::new(pathlab::algorithms::AStarTextbook, &grid, Movement::AnyAngle).is_err()
    );
    assert_eq!(
        wrap_in_solver(build_algorithm("astar-textbook"))
            .get_profile()
            .capabilities
            .get_bound(Movement::AnyAngle),
        None
    );
}

#[test]
fn optimized_algorithms_are_optimal_on_generated_maps() {
    for generator in MapGenerator::WITHOUT_COSTS {
        let grid = generator.generate_grid(300, 170, 7).unwrap();
        for moves in Moves::ALL {
            let queries = generate_queries(&grid, 6, 7).into_iter().map(|(query, _)| query);
            assert_optimal(
                &build_optimized_solvers(),
                &grid,
                moves,
                &solve_with_oracle(&grid, moves, queries),
            );
        }
    }
}

/// Covers long jumps, diagonal jumps that reach the jump limit, and queue compaction and growth.
#[test]
fn optimized_algorithms_are_optimal_on_large_sparse_map() {
    let is_wall = |Point { x, y }| {
        x == 590 && y > 3 || y == 300 && (150..590).contains(&x) || (x, y) == (280, 140)
    };
    let grid = Grid::from_fn(600, 420, |point| !is_wall(point)).unwrap();
    let queries = [
        ((0, 419), (599, 419)),
        ((599, 0), (0, 0)),
        ((589, 301), (589, 299)),
        ((0, 0), (585, 419)),
    ];
    for moves in Moves::ALL {
        assert_optimal(
            &build_optimized_solvers(),
            &grid,
            moves,
            &solve_with_oracle(&grid, moves, queries.map(|(start, goal)| Query::new(start, goal))),
        );
    }
}

#[test]
fn costs_are_exact_beyond_32_bit_range() {
    // Corridors two cells wide, joined at alternate ends: the path cost is about 60,000.
    let is_free = |Point { x, y }| y % 3 != 2 || x == if y % 6 == 2 { 1499 } else { 0 };
    let serpentine_grid = Grid::from_fn(1500, 119, is_free).unwrap();
    let queries =
        [Query::new((0, 0), (0, 118)), Query::new((5, 0), (9, 1)), Query::new((700, 118), (0, 60))];
    for moves in [Moves::Octile, Moves::Four] {
        let expected = solve_with_oracle(&serpentine_grid, moves, queries);
        assert!(expected[0].1 > Some(Cost::new(50_000, 0)));
        assert_optimal(&build_optimized_solvers(), &serpentine_grid, moves, &expected);
    }
    let widest_grid =
        Grid::from_fn(Grid::MAX_SIDE, 3, |point| point != Point::new(31_000, 1)).unwrap();
    let end_to_end_query = Query::new((0, 1), (Grid::MAX_SIDE as i32 - 1, 1));
    assert_optimal(
        &build_optimized_solvers(),
        &widest_grid,
        Moves::Octile,
        &[(end_to_end_query, Some(Cost::new(31_997, 2)))],
    );
}

#[test]
fn optimized_algorithms_expand_no_nodes_for_unreachable_or_blocked_goal() {
    let grid = Grid::from_rows(&["...@.", "...@."]).unwrap();
    let queries = [(4, 0), (3, 0), (-1, 7)].map(|goal| Query::new((0, 0), goal));
    for solver in build_optimized_solvers() {
        for answer in solver
            .preprocess_map(&grid, Moves::Octile.into(), LIMITS, None)
            .unwrap()
            .create_worker()
            .answer_queries(&queries)
        {
            let answer = answer.unwrap();
            assert_eq!((answer.path.is_empty(), answer.counters.expanded), (true, Some(0)));
        }
    }
}

#[test]
fn counters_are_independent_of_previous_queries() {
    let grid = MapGenerator::City.generate_grid(400, 400, 3).unwrap();
    let queries: Vec<_> =
        generate_queries(&grid, 12, 3).into_iter().map(|(query, _)| query).collect();
    for solver in build_optimized_solvers() {
        let prepared = solver.preprocess_map(&grid, Moves::Octile.into(), LIMITS, None).unwrap();
        let collect_counters = |queries: &[Query]| {
            prepared
                .clone()
                .create_worker()
                .answer_queries(queries)
                .into_iter()
                .map(|answer| answer.unwrap().counters)
        };
        let isolated_counters = queries.chunks(1).flat_map(collect_counters);
        assert!(
            isolated_counters
                .eq(collect_counters(&[&queries[..], &queries].concat()).skip(queries.len())),
            "{}",
            solver.get_profile().name
        );
    }
}

#[test]
fn search_is_correct_after_interrupted_search() {
    for spec in
        OPTIMIZED_SPECS.split(' ').chain(["astar-textbook"]).filter(|&spec| spec != "hub-labels")
    {
        let algorithm = build_algorithm(spec);
        let grid = MapGenerator::Rooms.generate_grid(200, 200, 1).unwrap();
        let (query, expected_cost) = generate_queries(&grid, 4, 1)[3];
        let mut pathfinder = Pathfinder::new(algorithm, &grid, Moves::Octile).unwrap();
        for expansion_limit in [0, 1, 9] {
            pathfinder.discard_search_state();
            assert_eq!(
                pathfinder.find_with(query, &mut StopAfter(expansion_limit)),
                Err(Interrupted)
            );
            assert_eq!(
                pathfinder.find(query.start, query.goal).unwrap().cost(Moves::Octile),
                expected_cost
            );
        }
    }
}

#[test]
fn pathfinder_rejects_unsupported_movement_model() {
    let grid = Grid::from_rows(&["."]).unwrap();
    assert_eq!(
        Pathfinder::new(Jps, &grid, Moves::King).err().unwrap().to_string(),
        "jps does not support king moves"
    );
}

#[test]
fn straight_tie_breaking_stays_within_one_cell_of_line() {
    let grid = Grid::from_fn(60, 60, |_| true).unwrap();
    for (moves, goal) in
        Moves::ALL.into_iter().cartesian_product([(59, 20), (7, 0), (3, 41), (59, 59)])
    {
        let deviates_from_line = |spec| {
            let mut pathfinder = Pathfinder::new(build_algorithm(spec), &grid, moves).unwrap();
            pathfinder.set_straightening(false);
            let (dx, dy) = (f64::from(goal.0), f64::from(goal.1));
            let compute_distance_to_line = |cell: Point| {
                (f64::from(cell.x) * dy - f64::from(cell.y) * dx).abs() / dx.hypot(dy)
            };
            pathfinder
                .find((0, 0), goal)
                .unwrap()
                .cells()
                .any(|cell| compute_distance_to_line(cell) > 1.0)
        };
        assert!(!deviates_from_line("astar:ties=straight"), "{moves} to {goal:?}");
        assert!(deviates_from_line("astar") || goal != (59, 20));
    }
}

#[test]
fn landmarks_use_four_bytes_per_cell_and_respect_memory_limit() {
    let grid = MapGenerator::Rooms.generate_grid(254, 254, 1).unwrap();
    let measure_bytes_per_cell = |spec, max_bytes| {
        let prepared = pathlab::Prepared::new(
            build_algorithm(spec),
            &grid,
            Moves::Octile,
            &Budget::new(Duration::MAX, max_bytes),
        );
        prepared.map(|prepared| prepared.get_index_bytes() / (256 * 256)).ok()
    };
    assert_eq!(
        measure_bytes_per_cell("astar:landmarks=8", usize::MAX),
        measure_bytes_per_cell("astar", 0).map(|base_bytes| base_bytes + 32)
    );
    assert_eq!(measure_bytes_per_cell("jps:landmarks=8", 2_000_000), None);
}
