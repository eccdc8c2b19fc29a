//! Tests of path smoothing, against floating-point clipping of each segment to every cell.

use itertools::Itertools;
use pathlab::{
    Grid, Movement, Moves, Navigator, Patch, Path, Pathfinder, Point, SmoothedPath, SmoothingError,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::build_algorithm;

const EPSILON: f64 = 1e-9;

/// The fraction of the segment that is within `half_side` of `centre` on both axes. Coordinates are
/// those of cell centres.
fn clip_segment([from, to]: [Point; 2], centre: [f64; 2], half_side: f64) -> f64 {
    let (mut entry, mut exit) = (0.0_f64, 1.0_f64);
    for (start, end, centre) in [(from.x, to.x, centre[0]), (from.y, to.y, centre[1])] {
        let [first, second] = [-half_side, half_side]
            .map(|offset| (centre + offset - f64::from(start)) / f64::from(end - start));
        (entry, exit) = (entry.max(first.min(second)), exit.min(first.max(second)));
    }
    (exit - entry).max(0.0)
}

fn integrate_cost(grid: &Grid, segment: [Point; 2]) -> f64 {
    let get_weighted_cost = |cell: Point| {
        let fraction = clip_segment(segment, [cell.x.into(), cell.y.into()], 0.5);
        if fraction > EPSILON { fraction * grid.get_cost(cell) } else { 0.0 }
    };
    segment[0].compute_distance(segment[1]) * grid.iter_points().map(get_weighted_cost).sum::<f64>()
}

fn is_segment_legal(grid: &Grid, moves: Moves, segment: [Point; 2]) -> bool {
    let half_side = if matches!(moves, Moves::Octile | Moves::Four) { 1.0 } else { 0.5 };
    grid.iter_points().filter(|&cell| !grid.is_free(cell)).all(|Point { x, y }| {
        let crosses_double_corner = [-1, 1].into_iter().any(|dx| {
            let vertex = [f64::from(x) + f64::from(dx) / 2.0, f64::from(y) + 0.5];
            !grid.is_free(Point::new(x + dx, y + 1)) && clip_segment(segment, vertex, EPSILON) > 0.0
        });
        clip_segment(segment, [x.into(), y.into()], half_side - EPSILON) == 0.0
            && !(moves == Moves::OctileCut && crosses_double_corner)
    })
}

fn generate_grids() -> impl Strategy<Value = Grid> {
    let costs = prop::sample::select(&[1.0, 1.1, 7.0, 1e12][..]);
    (2..14_usize, 2..10_usize, 1..15_u32, costs).prop_flat_map(
        |(width, height, weight, high_cost)| {
            let cell_cost = prop_oneof![1 => Just(0.0), 2 => Just(high_cost), weight => Just(1.0)];
            prop::collection::vec(cell_cost, width * height)
                .prop_map(move |costs| Grid::with_costs(width, height, costs).unwrap())
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn smoothing_takes_exactly_legal_shortcuts_that_cost_no_more(grid in generate_grids(), moves in prop::sample::select(&Moves::ALL[..]), cell_indices in any::<[prop::sample::Index; 4]>()) {
        // A path that ignores the terrain is not optimal, and so has more kinds of shortcut.
        let mut navigators = [&grid, &grid.without_terrain()].map(|grid| Navigator::new(grid, moves));
        let endpoints = cell_indices.map(|index| Point::from_index(index.index(grid.cell_count()), grid.width()));
        let mut smoothed_path = SmoothedPath::default();
        for (index, [start, goal]) in endpoints.into_iter().array_combinations().enumerate() {
            let Some(path) = navigators[index % 2].nearest_goal(start, [goal]) else { continue };
            grid.smooth_path_into(&path, moves, &mut smoothed_path).unwrap();
            let (cells, waypoints) = (path.cells().collect_vec(), smoothed_path.get_waypoints());
            prop_assert_eq!([waypoints.first(), waypoints.last()], [Some(&start), Some(&goal)]);
            let sum_costs = |points: &[Point]| points.array_windows().map(|&segment| integrate_cost(&grid, segment)).sum::<f64>();
            prop_assert!((smoothed_path.get_cost() - sum_costs(waypoints)).abs() <= EPSILON * sum_costs(waypoints));

            for &segment in waypoints.array_windows() {
                let [first_index, last_index] = segment.map(|end| cells.iter().position(|&cell| cell == end).unwrap());
                prop_assert!(is_segment_legal(&grid, moves, segment), "{segment:?}");
                prop_assert!(sum_costs(&segment) <= sum_costs(&cells[first_index..=last_index]) * (1.0 + EPSILON));
            }
            for corner @ &[before, _, after] in waypoints.array_windows() {
                let is_cheaper = sum_costs(&[before, after]) < sum_costs(corner) * (1.0 - EPSILON);
                prop_assert!(!(is_cheaper && is_segment_legal(&grid, moves, [before, after])), "{corner:?}");
            }
        }
    }
}

#[test]
fn smoothed_path_stays_on_road_around_swamp() {
    let path = Path::from_iter([(0, 0), (4, 0), (4, 4)].map(Point::from));
    for (swamp_cost, expected_cost) in [(9.0, 8.0), (1.0, 32_f64.sqrt())] {
        let get_cost = |index| if index < 5 || index % 5 == 4 { 1.0 } else { swamp_cost };
        let grid = Grid::with_costs(5, 5, (0..25).map(get_cost).collect()).unwrap();
        let cost = grid.smooth_path(&path, Moves::Octile).unwrap().get_cost();
        assert!((cost - expected_cost).abs() < EPSILON, "{cost}");
    }
}

#[test]
fn pathfinder_smooths_on_agent_grid_and_rejects_invalid_paths() {
    let grid = Grid::from_rows(&["......", "......", "..#...", "......"]).unwrap();
    let agent = Moves::Octile.with_agent_sizes([1, 2]);
    let mut finder = Pathfinder::new(build_algorithm("jps"), &grid, agent).unwrap();
    let path = finder.select_agent_size(2).unwrap().find((0, 0), (4, 1)).unwrap().clone();
    assert_eq!(finder.smooth_path(&path).unwrap().get_waypoints().len(), 3);
    assert_eq!(
        finder.select_agent_size(1).unwrap().smooth_path(&path).unwrap().get_waypoints().len(),
        2
    );

    finder.apply_patch(&Patch::from_cell((1, 0), false)).unwrap();
    for path in [&path, &Path::default()] {
        assert_eq!(finder.smooth_path(path), Err(SmoothingError::InvalidPath(Moves::Octile)));
    }
    assert_eq!(grid.smooth_path(&path, Movement::AnyAngle), Err(SmoothingError::AnyAnglePath));
}
