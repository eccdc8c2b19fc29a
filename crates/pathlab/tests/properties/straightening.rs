//! Tests of the shape and the cost of a pathfinder's paths.

use std::panic::catch_unwind;

use pathlab::algorithms::{AStar, AStarBucket, Jps, Polyanya};
use pathlab::verify::verify_path;
use pathlab::{Cost, Grid, Movement, Moves, Path, Pathfinder, Point, Query};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::episodes::{generate_episodes, select_queries};
use crate::support::build_if_supported;

/// The greatest distance of a cell of `path` from the line through its endpoints.
fn measure_deviation(path: &Path) -> f64 {
    let (start, goal) = (path.waypoints[0], *path.waypoints.last().unwrap());
    let compute_cross_product =
        |Point { x, y }| (x - start.x) * (goal.y - start.y) - (y - start.y) * (goal.x - start.x);
    let max_product = path.cells().map(|cell| compute_cross_product(cell).abs()).max().unwrap();
    f64::from(max_product) / start.compute_distance(goal).max(1.0)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn path_on_empty_map_follows_straight_line(start in (0..30, 0..30), goal in (0..30, 0..30), moves in prop::sample::select(&Moves::ALL)) {
        let grid = Grid::from_fn(30, 30, |_| true).unwrap();
        for spec in ["astar", "astar-bucket", "dijkstra", "jps", "bae", "dstar-lite"] {
            if let Some(mut finder) = build_if_supported(spec, &grid, moves) {
                prop_assert!(measure_deviation(finder.find(start, goal).unwrap()) < 0.71, "{spec}");
            }
        }
    }

    #[test]
    fn straightened_path_is_valid_and_costs_no_more(episode in generate_episodes()) {
        let grid = &episode.grid;
        for moves in Moves::ALL {
            let mut finder = Pathfinder::new(AStarBucket, grid, moves).unwrap();
            for query in select_queries(grid, episode.batches[0].1) {
                let Some(optimum) = finder.find_with(query, &mut ()).unwrap().map(Path::get_cost) else { continue };
                let cost = verify_path(grid, moves, query, finder.find(query.start, query.goal).unwrap());
                prop_assert!(cost.unwrap().unwrap().is_at_most(optimum, 1e-9));
            }
        }
    }
}

#[test]
fn king_path_leaves_straight_line_only_to_pass_obstacle() {
    let query = Query::new((0, 15), (29, 15));
    let grid = Grid::from_fn(30, 30, |cell| cell != Point::new(14, 15)).unwrap();
    let mut finder = Pathfinder::new(AStarBucket, &grid, Moves::King).unwrap();
    assert!(measure_deviation(finder.find(query.start, query.goal).unwrap()) <= 2.0);
    finder.set_straightening(false);
    assert!(measure_deviation(finder.find(query.start, query.goal).unwrap()) > 10.0);
}

#[test]
fn four_connected_path_stays_near_blocked_line() {
    let grid = Grid::from_fn(30, 30, |cell| cell != Point::new(15, 15)).unwrap();
    let mut finder = Pathfinder::new(Jps, &grid, Moves::Four).unwrap();
    assert!(measure_deviation(finder.find((0, 0), (29, 29)).unwrap()) <= 3.0);
}

#[test]
fn cost_and_cells_panic_for_another_movement_model() {
    let grid = Grid::from_fn(9, 9, |_| true).unwrap();
    let octile_path =
        Pathfinder::new(Jps, &grid, Moves::Octile).unwrap().find((0, 0), (3, 1)).unwrap().clone();
    let king_path =
        Pathfinder::new(AStar, &grid, Moves::King).unwrap().find((0, 0), (3, 1)).unwrap().clone();
    let any_angle_path = Pathfinder::new(Polyanya, &grid, Movement::AnyAngle)
        .unwrap()
        .find((0, 0), (4, 3))
        .unwrap()
        .clone();
    assert_eq!([octile_path.get_cost(), octile_path.cost(Moves::OctileCut)], [Cost::new(2, 1); 2]);
    assert_eq!([&king_path, &any_angle_path].map(|path| path.get_cost().to_f64()), [3.0, 5.0]);
    assert!(catch_unwind(|| king_path.cost(Moves::Octile)).is_err());
    assert!(catch_unwind(|| any_angle_path.cost(Moves::Octile)).is_err());
    assert!(catch_unwind(|| any_angle_path.cells().count()).is_err());
    assert!(!grid.is_path_valid(&any_angle_path, Moves::Octile));
}
