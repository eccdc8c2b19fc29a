//! Tests of any-angle queries between fractional positions, against a brute-force visibility graph.

use itertools::Itertools;
use pathlab::polyline::{get_free_flags, verify_polyline};
use pathlab::{
    FixedPoint, FractionalError, FractionalPath, Grid, Movement, Moves, NoPathReason, Pathfinder,
    Point,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::build_algorithm;

/// Whether `position` is in the closed square of a free cell, and is not an ambiguous double corner.
fn is_position_free(grid: &Grid, [x, y]: [f64; 2]) -> bool {
    let is_within = |value: f64, cell: i32| (0.0..=1.0).contains(&(value - f64::from(cell)));
    let cells = grid
        .iter_points()
        .filter(|&cell| grid.is_free(cell) && is_within(x, cell.x) && is_within(y, cell.y));
    match cells.collect_vec()[..] {
        [upper, lower] => lower != Point::new(upper.x - 1, upper.y + 1),
        ref cells => !cells.is_empty(),
    }
}

/// Dijkstra's algorithm from the first of `positions`, over them and every convex corner. Returns
/// the cost of each position.
fn compute_optimal_costs(grid: &Grid, positions: &[FixedPoint]) -> Vec<f64> {
    let is_corner = |&vertex: &Point| {
        get_free_flags(grid, vertex).into_iter().filter(|&is_free| is_free).count() == 3
    };
    let mut nodes = positions.to_vec();
    nodes.extend(grid.iter_points().filter(is_corner).map(FixedPoint::from));
    let mut costs = vec![f64::INFINITY; nodes.len()];
    costs[0] = 0.0;
    // No path continues from a goal, which may be at a double corner.
    let mut open_indices = std::iter::once(0).chain(positions.len()..nodes.len()).collect_vec();
    while let Some(slot) =
        open_indices.iter().position_min_by(|&&a, &&b| costs[a].total_cmp(&costs[b]))
    {
        let index = open_indices.swap_remove(slot);
        for (other_index, &other) in nodes.iter().enumerate() {
            let cost = costs[index] + nodes[index].compute_distance(other);
            if cost < costs[other_index]
                && (nodes[index] == other || verify_polyline(grid, &[nodes[index], other]).is_ok())
            {
                costs[other_index] = cost;
            }
        }
    }
    costs
}

/// Generates grids with positions, many of them on grid lines or one unit away.
fn generate_cases() -> impl Strategy<Value = (Grid, Vec<FixedPoint>)> {
    const UNITS: i64 = FixedPoint::UNITS_PER_CELL;
    let generate_coordinates = |side: usize| {
        let offsets =
            prop_oneof![2 => Just(0), 1 => Just(UNITS / 2), 1 => -1..=1_i64, 2 => 0..UNITS];
        (0..=side as i64, offsets).prop_map(|(line, offset)| line * UNITS - offset)
    };
    (1..16_usize, 1..12_usize, 0.6..1.0).prop_flat_map(move |(width, height, free_fraction)| {
        let cells = prop::collection::vec(prop::bool::weighted(free_fraction), width * height);
        let position = (generate_coordinates(width), generate_coordinates(height))
            .prop_map(|(x, y)| FixedPoint { x, y });
        (
            cells.prop_map(move |cells| Grid::new(width, height, cells).unwrap()),
            prop::collection::vec(position, 16),
        )
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn polyanya_is_optimal_between_fractional_positions((grid, positions) in generate_cases()) {
        let mut finder = Pathfinder::new(build_algorithm("polyanya"), &grid, Movement::AnyAngle).unwrap();
        let (start, mut path) = (positions[0], FractionalPath::default());
        for (&goal, optimum) in positions.iter().zip(compute_optimal_costs(&grid, &positions)) {
            let expected = match [start, goal].map(|end| is_position_free(&grid, end.to_f64())) {
                [false, _] => Err(NoPathReason::StartBlocked),
                [_, false] => Err(NoPathReason::GoalBlocked),
                _ => optimum.is_finite().ok_or(NoPathReason::Disconnected),
            };
            let result = finder.find_fractional_into(start.to_f64(), goal.to_f64(), &mut path);
            prop_assert_eq!(result, expected.map_err(FractionalError::from), "{} to {}", start, goal);
            if expected.is_ok() {
                prop_assert_eq!([path.points.first(), path.points.last()], [Some(&start), Some(&goal)]);
                prop_assert_eq!(verify_polyline(&grid, &path.points), Ok(()));
                prop_assert!((path.get_cost() - optimum).abs() < 1e-9, "{path:?}, expected {optimum}");
            }
        }
    }
}

#[test]
fn rounding_keeps_position_on_its_side_of_double_corner() {
    let grid = Grid::from_rows(&[".#", "#."]).unwrap();
    let mut finder =
        Pathfinder::new(build_algorithm("polyanya"), &grid, Movement::AnyAngle).unwrap();
    let below_one = 1_f64.next_down();
    for (goal, expected) in [
        ([below_one, below_one], Ok(())),
        ([1.0, below_one], Ok(())),
        ([1.0, 1.0], Err(NoPathReason::Disconnected)),
        ([1_f64.next_up(), 0.5], Err(NoPathReason::GoalBlocked)),
        ([-1e-300, 0.5], Err(NoPathReason::GoalBlocked)),
        ([0.5, f64::MAX], Err(NoPathReason::GoalBlocked)),
    ] {
        let result = finder.find_fractional([-0.0, 0.5], goal).map(|_| ());
        assert_eq!(result, expected.map_err(FractionalError::from), "{goal:?}");
    }
}

#[test]
fn fractional_path_is_exact_on_map_of_maximum_width() {
    let grid = Grid::from_fn(Grid::MAX_SIDE, 2, |cell| cell != Point::new(16_000, 0)).unwrap();
    let mut finder =
        Pathfinder::new(build_algorithm("polyanya"), &grid, Movement::AnyAngle).unwrap();
    let path = finder.find_fractional((0.25, 0.999_999), (32_000.0, 0.999_999)).unwrap();
    assert_eq!(
        path.iter_points().collect_vec(),
        [[0.25, 0.999_999], [16_000.0, 1.0], [16_001.0, 1.0], [32_000.0, 0.999_999]]
    );
}

#[test]
fn invalid_fractional_query_has_clear_error() {
    let grid = Grid::from_rows(&[".."]).unwrap();
    for (name, movement, x, expected) in [
        ("polyanya", Movement::AnyAngle, f64::NAN, "must be finite, not [NaN, 0.5]"),
        ("polyanya", Movement::AnyAngle, f64::INFINITY, "must be finite"),
        ("theta", Movement::AnyAngle, 0.5, "theta does not support fractional endpoints"),
        ("jps", Moves::Octile.into(), 0.5, "require any-angle moves, not octile moves"),
    ] {
        let mut finder = Pathfinder::new(build_algorithm(name), &grid, movement).unwrap();
        let message = finder.find_fractional([x, 0.5], [1.5, 0.5]).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
