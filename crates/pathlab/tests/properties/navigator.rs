//! Tests of the `Navigator` queries against the oracle, and against brute force.

use itertools::Itertools;
use pathlab::algorithms::Oracle;
use pathlab::verify::verify_path;
use pathlab::{
    AgentSpec, Building, Cost, CostRule, DistanceField, Grid, Inflation, Movement, Moves,
    Navigator, NavigatorError, NoPathReason, Patch, Path, Point, Query, Region,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Unit, uniform, exactly representable, real-valued, widely varying and extreme cell costs. 0 is
/// blocked.
const CELL_COST_SETS: [&[f64]; 9] = [
    &[0.0, 1.0, 1.0],
    &[0.0, 2.5, 2.5],
    &[0.0, 1.0, 1.5, 7.0],
    &[0.0, 0.123, 1.0, 4.321],
    &[0.0, 0.001, 0.001, 1e6],
    &[0.0, 1e-9, 1e-9],
    &[0.0, 1e-9, 1.3e-9, 4e-9],
    &[0.0, 2.5e11, 7e11, 1e12],
    &[0.0, 1e-9, 1.3e-9, 7e11, 1e12],
];

fn generate_grids() -> impl Strategy<Value = Grid> {
    let select_cost_set = prop::sample::select;
    (1..12_usize, 1..9_usize, select_cost_set(&CELL_COST_SETS[..]), 0..CostRule::ALL.len())
        .prop_flat_map(|(width, height, cost_set, rule_index)| {
            prop::collection::vec(prop::sample::select(cost_set), width * height).prop_map(
                move |costs| {
                    Grid::with_costs(width, height, costs).unwrap().under(CostRule::ALL[rule_index])
                },
            )
        })
}

/// Generates points that may be blocked, duplicated or outside the grid.
fn generate_points() -> impl Strategy<Value = Vec<Point>> {
    prop::collection::vec((-1..9, -1..7).prop_map(Point::from), 0..8)
}

fn find_min_cost(grid: &Grid, moves: Moves, start: Point, goals: &[Point]) -> Option<f64> {
    let costs = grid.is_free(start).then(|| Oracle::compute_costs_from(grid, moves, start))?;
    goals.iter().filter_map(|goal| costs.get(goal)).min().map(|cost| cost.to_f64())
}

fn are_close(expected: Option<f64>, actual: Option<f64>) -> bool {
    expected == actual
        || expected
            .zip(actual)
            .is_some_and(|(expected, actual)| (expected - actual).abs() <= 1e-6 * expected)
}

/// The cells of `building`, by repeated growth instead of a flood fill.
fn list_building_cells(grid: &Grid, building: Building) -> Vec<Point> {
    let (first_cell, radius) = match building {
        Building::Rectangle(region) => {
            return grid.iter_points().filter(|&cell| region.contains(cell)).collect();
        }
        Building::Connected { cell, radius } => (cell, if grid.is_free(cell) { 0 } else { radius }),
    };
    let mut cells = Vec::from_iter(grid.contains(first_cell).then_some(first_cell));
    while let Some(cell) = grid.iter_points().find(|&cell| {
        !grid.is_free(cell)
            && cell.get_sorted_deltas(first_cell).0 <= radius
            && !cells.contains(&cell)
            && cells.iter().any(|other| other.get_sorted_deltas(cell) == (1, 0))
    }) {
        cells.push(cell);
    }
    cells
}

fn generate_buildings() -> impl Strategy<Value = Building> {
    (-1..9, -1..7, 0..4_usize, 0..4_usize, any::<bool>()).prop_map(
        |(x, y, width, height, is_rectangle)| {
            let cell = Point::new(x, y);
            if is_rectangle {
                Region::new(cell, width, height).into()
            } else {
                Building::from_cell(cell, width as u32)
            }
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn nearest_goal_and_distance_field_match_oracle(grid in generate_grids(), goals in generate_points(), moves in prop::sample::select(&Moves::ALL[..]), cost_limit in 0.0..9.0) {
        let mut navigator = Navigator::new(&grid, moves);
        let [limited_field, full_field] = [Some(cost_limit), None].map(|cost_limit| navigator.distance_field(goals.clone(), cost_limit));
        for start in grid.iter_points() {
            let expected_cost = find_min_cost(&grid, moves, start, &goals);
            let actual_cost = navigator.nearest_goal(start, goals.clone()).map(|path| {
                let goal = *path.waypoints.last().unwrap();
                assert!(goals.contains(&goal));
                assert_eq!(verify_path(&grid, moves, Query { start, goal }, &path), Ok(Some(path.cost(moves))));
                path.cost(moves).to_f64()
            });
            prop_assert!(are_close(expected_cost, actual_cost), "{start}: {expected_cost:?}, {actual_cost:?}");
            for (field, expected_cost) in [(&full_field, expected_cost), (&limited_field, expected_cost.filter(|&cost| cost <= cost_limit))] {
                prop_assert!(are_close(expected_cost, field.get_cost(start)), "{start}: {expected_cost:?}, {field:?}");
                let cost_via_first_step = field.get_direction(start).map(|direction| {
                    moves.step(&grid, start, direction).map(Cost::to_f64).unwrap() + field.get_cost(start.step(direction)).unwrap()
                });
                prop_assert!(are_close(expected_cost.filter(|&cost| cost > 0.0), cost_via_first_step));
            }
        }
    }

    #[test]
    fn nearest_source_has_minimum_cost_and_blocked_sources_are_reported(mut grid in generate_grids(), sources in generate_points(), moves in prop::sample::select(&Moves::ALL[..]), blocked_index in any::<prop::sample::Index>()) {
        let mut navigator = Navigator::new(&grid, moves);
        let handle = navigator.track_distance_field(&sources, None);
        let patch = Patch::from_cell(Point::from_index(blocked_index.index(grid.cell_count()), grid.width()), false);
        navigator.apply_patch(&patch).unwrap();
        grid.apply_patch(&patch).unwrap();
        let (mut field, mut source_indices) = (DistanceField::default(), Vec::new());
        let result = navigator.distance_field_into(&sources, None, &mut field);
        let single_fields = sources.iter().map(|source| navigator.distance_field([source], None)).collect_vec();
        let view = navigator.get_tracked_field(&handle).unwrap();

        let expected_blocked = sources.iter().positions(|&source| !grid.is_free(source)).collect_vec();
        prop_assert_eq!(&field.iter_blocked_sources().collect_vec(), &expected_blocked);
        prop_assert_eq!(&view.iter_blocked_sources().collect_vec(), &expected_blocked);
        prop_assert_eq!(result.err().map(|error| error.first_index), expected_blocked.first().copied());
        prop_assert_eq!([view.check_sources(), view.to_distance_field().check_sources()], [result; 2]);

        field.compute_source_indices(&mut source_indices);
        for (cell, source_index) in grid.iter_points().zip_eq(source_indices) {
            prop_assert_eq!(field.find_nearest_source(cell), source_index.map(|index| index as usize));
            for source_index in [field.find_nearest_source(cell), view.find_nearest_source(cell)] {
                let cost = source_index.map(|index| single_fields[index].get_cost(cell).unwrap());
                prop_assert!(are_close(field.get_cost(cell), cost), "{cell}");
            }
        }
    }

    #[test]
    fn path_beside_building_is_cheapest_for_agent_after_patch(mut grid in generate_grids(), building in generate_buildings(), starts in generate_points(), moves in prop::sample::select(&Moves::ALL[..]), size in 1..3_usize, patch_corner in (0..12, 0..9), patch_cost in prop::sample::select(&[0.0, 1.0][..])) {
        let mut navigator = Navigator::with_agent(&grid, moves.with_agent_size(size)).unwrap();
        let handle = navigator.track_distance_field(&starts, None);
        let patch = Patch::new(patch_corner, Grid::with_costs(2, 2, vec![patch_cost; 4]).unwrap());
        prop_assert_eq!(navigator.apply_patch(&patch).is_ok(), grid.apply_patch(&patch).is_ok());

        let (agent_grid, cells) = (grid.build_agent_grid(size).unwrap(), list_building_cells(&grid, building));
        let is_beside = |&position: &Point| {
            let pairs = Region::new(position, size, size).iter_points().flat_map(|own_cell| cells.iter().map(move |cell| cell.get_sorted_deltas(own_cell)));
            agent_grid.is_free(position) && pairs.min() == Some((1, 0))
        };
        let goals = grid.iter_points().filter(is_beside).collect_vec();
        prop_assert_eq!(navigator.list_positions_beside(building), &goals);

        let mut path = Path::default();
        for &start in &starts {
            let expected_cost = find_min_cost(&agent_grid, moves, start, &goals);
            let result = navigator.find_path_beside_into(start, building, &mut path);
            prop_assert!(are_close(expected_cost, result.ok().map(|()| path.get_cost().to_f64())));
            let expected_reason = match (agent_grid.is_free(start), goals.is_empty()) {
                (false, _) => NoPathReason::StartBlocked,
                (true, true) => NoPathReason::GoalBlocked,
                (true, false) => NoPathReason::Disconnected,
            };
            match result {
                Ok(()) => prop_assert!(path.waypoints[0] == start && goals.contains(path.waypoints.last().unwrap()) && agent_grid.is_path_valid(&path, moves)),
                Err(reason) => prop_assert!(reason == expected_reason && path.is_empty()),
            }
        }
        let expected_field = Navigator::new(&agent_grid, moves).distance_field(&starts, None);
        let view = navigator.get_tracked_field(&handle).unwrap();
        prop_assert!(grid.iter_points().all(|cell| are_close(expected_field.get_cost(cell), view.get_cost(cell))));
    }

    #[test]
    fn nearest_free_cell_minimizes_euclidean_distance(grid in generate_grids(), target in (-20..30, -20..30).prop_map(Point::from)) {
        let free_cells = grid.iter_points().filter(|&cell| grid.is_free(cell));
        let expected = free_cells.min_by_key(|cell| (cell.x - target.x).pow(2) + (cell.y - target.y).pow(2));
        prop_assert_eq!(grid.find_nearest_free_cell(target), expected);
    }

    #[test]
    fn nearest_reachable_minimizes_euclidean_distance(grid in generate_grids(), points in generate_points(), moves in prop::sample::select(&Moves::ALL[..])) {
        let navigator = Navigator::new(&grid, moves);
        for (&start, &goal) in points.iter().cartesian_product(&points) {
            let compute_squared_distance = |cell: Point, end: Point| (cell.x - end.x).pow(2) + (cell.y - end.y).pow(2);
            let reachable = grid.is_free(start).then(|| Oracle::compute_costs_from(&grid, moves, start).into_keys());
            let expected = reachable.into_iter().flatten().min_by_key(|&cell| (compute_squared_distance(cell, goal), compute_squared_distance(cell, start), cell.y, cell.x));
            prop_assert_eq!(navigator.nearest_reachable(start, goal), expected);
        }
    }
}

#[test]
fn cost_limit_is_inclusive_and_goal_may_be_outside_grid() {
    let grid = Grid::with_costs(4, 1, vec![0.1; 4]).unwrap();
    let mut navigator = Navigator::new(&grid, Moves::Octile);
    for (cost_limit, expected_cell_count) in
        [(0.3, 4), (0.299, 3), (0.0, 1), (-1.0, 0), (f64::MAX, 4)]
    {
        let costs = navigator.distance_field([(0, 0)], Some(cost_limit)).costs;
        assert_eq!(
            costs.into_iter().filter(|cost| cost.is_finite()).count(),
            expected_cell_count,
            "{cost_limit}"
        );
    }
    assert_eq!(navigator.nearest_reachable((0, 0), (i32::MAX, i32::MIN)), Some(Point::new(3, 0)));
}

#[test]
fn distance_field_is_exact_beyond_32_bit_range() {
    let grid = Grid::from_fn(30_000, 1, |_| true).unwrap();
    let mut navigator = Navigator::new(&grid, Moves::Octile);
    for (cost_limit, expected_cost) in
        [(None, Some(29_999.0)), (Some(29_999.0), Some(29_999.0)), (Some(25_000.0), None)]
    {
        let field = navigator.distance_field([(0, 0)], cost_limit);
        assert_eq!(
            (field.get_cost((25_000, 0)), field.get_cost((29_999, 0))),
            (Some(25_000.0), expected_cost)
        );
    }
    assert_eq!(navigator.nearest_goal((0, 0), [(29_999, 0)]).unwrap().cells().count(), 30_000);
}

#[test]
fn nearest_goal_matches_distance_field_with_many_goals() {
    let grid =
        Grid::from_fn(60, 50, |Point { x, y }| (x * x + 7 * y * y + x * y) % 11 > 1).unwrap();
    let goals = grid.iter_points().step_by(37).collect_vec();
    for moves in Moves::ALL {
        let mut navigator = Navigator::new(&grid, moves);
        let field = navigator.distance_field(goals.clone(), None);
        for start in grid.iter_points() {
            let path = navigator.nearest_goal(start, goals.clone());
            let cost = path.map(|path| path.cost(moves).to_f64());
            assert!(are_close(field.get_cost(start), cost), "{start} under {moves}");
        }
    }
}

#[test]
fn reused_field_equals_new_field() {
    let get_cost = |index: usize| [0.0, 0.5, 1.0, 0.5, 3.0][index * index % 13 % 5];
    let grids = [(90, 70), (70, 90)].map(|(width, height)| {
        Grid::with_costs(width, height, (1..=width * height).map(get_cost).collect()).unwrap()
    });
    let mut field = DistanceField::default();
    for grid in grids.iter().flat_map(|grid| [grid.clone(), grid.without_terrain()]) {
        let mut navigator = Navigator::new(&grid, Moves::King);
        let limits = [2.0, 1.0, 2.0, 0.0, f64::NAN, 1.5, -1.0, 2.0, 1e9, 1.0, 2.0];
        for (index, limit) in (0..).zip(limits) {
            let sources = [(7 * index, 5 * index), (69 - index, 3)];
            let result = navigator.distance_field_into(sources, Some(limit), &mut field);
            let expected = navigator.distance_field(sources, Some(limit));
            assert_eq!(result, expected.check_sources());
            assert!(
                field.costs == expected.costs && field.directions == expected.directions,
                "{index}"
            );
        }
    }
}

#[test]
fn radius_separates_building_from_adjoining_wall() {
    let grid = Grid::from_rows(&["#########", "......##.", "......##.", "........."]).unwrap();
    let mut navigator = Navigator::new(&grid, Moves::Octile);
    for (radius, expected_end) in [(1, (5, 1)), (u32::MAX, (0, 1))] {
        let path = navigator.find_path_beside((0, 1), Building::from_cell((6, 2), radius)).unwrap();
        assert_eq!(path.waypoints.last(), Some(&expected_end.into()));
    }
    let huge_region = Region { left: i32::MIN, top: i32::MIN, right: i32::MAX, bottom: i32::MAX };
    for building in [huge_region.into(), Building::from_cell((i32::MAX, i32::MIN), u32::MAX)] {
        assert_eq!(navigator.find_path_beside((0, 1), building), Err(NoPathReason::GoalBlocked));
    }
}

#[test]
fn positions_beside_building_keep_inflation_radius() {
    let grid = Grid::from_fn(11, 11, |cell| cell != Point::new(5, 5)).unwrap();
    let agent = AgentSpec { inflation: Some(Inflation::new(2.0).unwrap()), ..Moves::Octile.into() };
    let mut navigator = Navigator::with_agent(&grid, agent).unwrap();
    let expected = [(5, 2), (2, 5), (8, 5), (5, 8)].map(Point::from);
    assert_eq!(navigator.list_positions_beside(Building::from_cell((5, 5), 0)), expected);
}

#[test]
fn navigator_rejects_unsupported_agents() {
    let get_error =
        |agent: AgentSpec| Navigator::with_agent(&Grid::from_rows(&["."]).unwrap(), agent).err();
    assert_eq!(get_error(Movement::AnyAngle.into()), Some(NavigatorError::AnyAngle));
    assert_eq!(
        get_error(Moves::Four.with_agent_sizes([1, 2])),
        Some(NavigatorError::MultipleSizes(vec![1, 2]))
    );
    for sizes in [vec![], vec![0]] {
        assert!(matches!(
            get_error(Moves::Four.with_agent_sizes(sizes)),
            Some(NavigatorError::InvalidAgent(_))
        ));
    }
}

#[test]
fn nearest_goal_path_is_straightened_and_records_movement() {
    let mut navigator = Navigator::new(&Grid::from_fn(30, 30, |_| true).unwrap(), Moves::King);
    let path = navigator.nearest_goal((15, 0), [(15, 29)]).unwrap();
    assert!(path.cells().all(|cell| cell.x == 15));
    assert_eq!(path.get_movement(), Some(Moves::King.into()));
}
