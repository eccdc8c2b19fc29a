//! Tests of the searches that keep their state while the map changes: D\* Lite, LPA\* and the
//! tracked distance fields of a `Navigator`.

use std::time::Duration;

use pathlab::algorithms::{AStar, DStarLite, LpaStar, Oracle, Replanner};
use pathlab::generators::MapGenerator;
use pathlab::verify::verify_path;
use pathlab::{
    Algorithm, Cost, CostRule, Grid, MetricsProbe, Moves, Navigator, Patch, Pathfinder, Point,
    Query,
};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::support::StopAfter;

const WIDTH: usize = 11;
const HEIGHT: usize = 8;

/// Unit, uniform, exact, inexact and extreme cell costs. 0 is blocked.
const CELL_COST_SETS: [&[f64]; 7] = [
    &[0.0, 1.0, 1.0],
    &[0.0, 1.0, 1.0, 1.0, 1.0, 1.0],
    &[0.0, 2.5, 2.5, 2.5],
    &[0.0, 1.0, 1.0, 1.5, 7.0],
    &[0.0, 0.123, 1.0, 4.321],
    &[0.0, 0.01, 999.99, 1000.0, 1000.0],
    &[0.0, 1e-9, 1.3e-9, 7e11, 1e12],
];

#[derive(Clone, Debug)]
enum Operation {
    ApplyPatches(Vec<Patch>),
    MoveStart(Point),
    MoveGoal(Point),
    /// Blocks the start and the goal, and frees them after a query.
    ToggleEndpoints,
    InterruptAfter(u32),
    DiscardState,
}

fn generate_point() -> impl Strategy<Value = Point> {
    (0..WIDTH as i32, 0..HEIGHT as i32).prop_map(Point::from)
}

fn generate_cells(
    costs: &'static [f64],
    (width, height): (usize, usize),
    rule: CostRule,
) -> impl Strategy<Value = Grid> {
    prop::collection::vec(select(costs), width * height)
        .prop_map(move |costs| Grid::with_costs(width, height, costs).unwrap().under(rule))
}

fn generate_patch(costs: &'static [f64], rule: CostRule) -> impl Strategy<Value = Patch> {
    (1..4_usize, 1..4_usize).prop_flat_map(move |size @ (width, height)| {
        let top_left = (0..=(WIDTH - width) as i32, 0..=(HEIGHT - height) as i32);
        (top_left, generate_cells(costs, size, rule))
            .prop_map(|(top_left, cells)| Patch::new(top_left, cells))
    })
}

/// A few of the patches have other costs than the map, so that the index is rebuilt.
fn generate_episode() -> impl Strategy<Value = (Grid, Vec<Operation>)> {
    let cost_set = || select(&CELL_COST_SETS[..]);
    (cost_set(), cost_set(), select(&CostRule::ALL[..])).prop_flat_map(|(costs, other_costs, rule)| {
        let patch = prop_oneof![40 => generate_patch(costs, rule), 1 => generate_patch(other_costs, rule)];
        let operation = prop_oneof![
            12 => prop::collection::vec(patch, 1..3).prop_map(Operation::ApplyPatches),
            5 => generate_point().prop_map(Operation::MoveStart),
            1 => generate_point().prop_map(Operation::MoveGoal),
            1 => Just(Operation::ToggleEndpoints),
            3 => (0..12_u32).prop_map(Operation::InterruptAfter),
            1 => Just(Operation::DiscardState),
        ];
        (generate_cells(costs, (WIDTH, HEIGHT), rule), prop::collection::vec(operation, 1..40))
    })
}

fn are_close(actual: Option<f64>, expected: Option<f64>) -> bool {
    match (actual, expected) {
        (Some(actual), Some(expected)) => (actual - expected).abs() <= 1e-6 * expected,
        _ => actual == expected,
    }
}

/// Checks the answer to `query` against the oracle, and returns its number of expansions.
fn check_query(finder: &mut Pathfinder<impl Algorithm>, moves: Moves, query: Query) -> u64 {
    let mut probe = MetricsProbe::start(Duration::MAX);
    let path = finder.find_with(query, &mut probe).unwrap().cloned().unwrap_or_default();
    let grid = finder.get_grid();
    if !grid.has_free_endpoints(query) {
        assert!(path.is_empty(), "{query:?} on {grid:?}");
        return probe.expanded;
    }
    let cost = verify_path(grid, moves, query, &path).unwrap();
    let expected = Oracle::find_optimum(grid, moves, query).unwrap();
    let is_within_tolerance =
        !grid.has_exact_costs() && are_close(cost.map(Cost::to_f64), expected.map(Cost::to_f64));
    assert!(
        cost == expected || is_within_tolerance,
        "{query:?}: {cost:?}, {expected:?} on {grid:?}"
    );
    probe.expanded
}

fn run_episode(algorithm: Replanner, grid: &Grid, moves: Moves, operations: &[Operation]) {
    let mut finder = Pathfinder::new(algorithm, grid, moves).unwrap();
    let mut query = Query::new((1, 1), (9, 6));
    // After an interruption, the next operation meets an unfinished search.
    let mut expansion_limit = None;
    for operation in operations {
        match operation {
            Operation::ApplyPatches(patches) => finder.apply_patches(patches).unwrap(),
            &Operation::MoveStart(start) => query.start = start,
            &Operation::MoveGoal(goal) => query.goal = goal,
            Operation::ToggleEndpoints => {
                for cell in [query.start, query.goal] {
                    let was_free = finder.get_grid().is_free(cell);
                    finder.apply_patch(&Patch::from_cell(cell, false)).unwrap();
                    check_query(&mut finder, moves, query);
                    finder.apply_patch(&Patch::from_cell(cell, was_free)).unwrap();
                }
            }
            &Operation::InterruptAfter(limit) => {
                expansion_limit = Some(limit);
                continue;
            }
            Operation::DiscardState => finder.discard_search_state(),
        }
        match expansion_limit.take() {
            Some(limit) => drop(finder.find_with(query, &mut StopAfter(limit))),
            None => drop(check_query(&mut finder, moves, query)),
        }
    }
}

fn check_navigator(navigator: &mut Navigator, moves: Moves, start: Point, goals: &[Point]) {
    let grid = navigator.get_grid().clone();
    let costs = grid.is_free(start).then(|| Oracle::compute_costs_from(&grid, moves, start));
    let costs = costs.unwrap_or_default();
    let compute_squared_distance = |cell: Point| (cell.x - 5).pow(2) + (cell.y - 4).pow(2);
    assert_eq!(
        navigator.nearest_reachable(start, (5, 4)).map(compute_squared_distance),
        costs.keys().copied().map(compute_squared_distance).min()
    );
    let expected = goals.iter().filter_map(|goal| costs.get(goal)).min().map(|cost| cost.to_f64());
    let path = navigator.nearest_goal(start, goals.iter().copied());
    assert!(are_close(path.map(|path| path.cost(moves).to_f64()), expected), "{start} {grid:?}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn replanners_are_optimal_after_any_operations((grid, operations) in generate_episode(), moves in select(&Moves::ALL[..])) {
        for algorithm in [DStarLite, LpaStar] {
            run_episode(algorithm, &grid, moves, &operations);
        }
    }

    #[test]
    fn patched_navigator_matches_new_navigator_and_oracle(
        (grid, operations) in generate_episode(),
        moves in select(&Moves::ALL[..]),
        sources in prop::collection::vec(generate_point(), 0..4),
        limit in prop::option::of(-1.0..15.0),
    ) {
        let mut navigator = Navigator::new(&grid, moves);
        let handle = navigator.track_distance_field(sources.clone(), limit);
        for operation in operations {
            match operation {
                Operation::ApplyPatches(patches) => patches.iter().try_for_each(|patch| navigator.apply_patch(patch))?,
                Operation::MoveStart(start) => check_navigator(&mut navigator, moves, start, &sources),
                _ => continue,
            }
            let grid = navigator.get_grid();
            let expected_field = Navigator::new(grid, moves).distance_field(sources.clone(), limit);
            let field = navigator.get_tracked_field(&handle).unwrap().to_distance_field();
            for cell in grid.iter_points() {
                let expected = expected_field.get_cost(cell);
                prop_assert!(are_close(field.get_cost(cell), expected), "{cell} on {grid:?}");
                let cost_via_first_step = field.get_direction(cell).map(|direction| {
                    moves.step(grid, cell, direction).unwrap().to_f64() + field.get_cost(cell.step(direction)).unwrap()
                });
                prop_assert!(are_close(cost_via_first_step, expected.filter(|&cost| cost > 0.0)));
            }
        }
    }
}

#[test]
fn replanners_expand_one_path_on_open_map_and_reuse_it() {
    let grid = Grid::from_fn(200, 200, |_| true).unwrap();
    let query = Query::new((0, 0), (199, 80));
    for algorithm in [DStarLite, LpaStar] {
        let mut finder = Pathfinder::new(algorithm, &grid, Moves::Octile).unwrap();
        assert_eq!(check_query(&mut finder, Moves::Octile, query), 199);
        finder.apply_patch(&Patch::from_cell((20, 190), false)).unwrap();
        assert_eq!(check_query(&mut finder, Moves::Octile, query), 0);
        finder.discard_search_state();
        assert_eq!(check_query(&mut finder, Moves::Octile, query), 199);
    }
}

#[test]
fn dstar_lite_expands_fewer_nodes_than_astar_as_agent_meets_obstacles() {
    let grid = Grid::from_fn(120, 120, |cell| cell.x != 60 || cell.y < 10).unwrap();
    let (mut query, moves) = (Query::new((5, 100), (110, 100)), Moves::Octile);
    let mut finder = Pathfinder::new(DStarLite, &grid, moves).unwrap();
    check_query(&mut finder, moves, query);
    let (mut expansion_count, mut astar_expansion_count) = (0, 0);
    for _ in 0..10 {
        let cells: Vec<_> = finder.find(query.start, query.goal).unwrap().cells().collect();
        query.start = cells[1];
        finder.apply_patch(&Patch::from_cell(cells[3], false)).unwrap();
        expansion_count += check_query(&mut finder, moves, query);
        let mut astar = Pathfinder::new(AStar, finder.get_grid(), moves).unwrap();
        astar_expansion_count += check_query(&mut astar, moves, query);
    }
    assert!(5 * expansion_count < astar_expansion_count, "{expansion_count}");
}

/// A path costs 19,600 if the door is closed, which overflows 32-bit costs, and 2 if it is open.
#[test]
fn replanners_and_tracked_field_are_exact_across_precision_fallback() {
    let (grid, moves) =
        (Grid::from_fn(9800, 3, |cell| cell.y != 1 || cell.x % 9799 == 0).unwrap(), Moves::Four);
    let mut finders =
        [DStarLite, LpaStar].map(|algorithm| Pathfinder::new(algorithm, &grid, moves).unwrap());
    let mut navigator = Navigator::new(&grid, moves);
    let handle = navigator.track_distance_field([(0, 0)], None);
    for (is_open, expected) in [(true, 2.0), (false, 19_600.0)].repeat(2) {
        let patch = Patch::from_cell((0, 1), is_open);
        for finder in &mut finders {
            finder.apply_patch(&patch).unwrap();
            assert_eq!(
                finder.find((0, 2), (0, 0)).unwrap().cost(moves),
                Cost::new(expected as i64, 0)
            );
        }
        navigator.apply_patch(&patch).unwrap();
        assert_eq!(navigator.get_tracked_field(&handle).unwrap().get_cost((0, 2)), Some(expected));
    }
}

/// The key modifier passes the limit of 32-bit costs several times.
#[test]
fn dstar_lite_is_optimal_after_start_has_moved_far() {
    let grid = MapGenerator::Random.generate_grid(2000, 4, 1).unwrap();
    let mut finder = Pathfinder::new(DStarLite, &grid, Moves::King).unwrap();
    for round in 0..40 {
        finder.apply_patch(&Patch::from_cell((900 + round, round % 2), false)).unwrap();
        let start = Point::new(if round % 2 == 0 { 20 * round } else { 1999 - round }, 2);
        finder
            .apply_patches(&[start, Point::new(1000, 2)].map(|cell| Patch::from_cell(cell, true)))
            .unwrap();
        check_query(&mut finder, Moves::King, Query::new(start, (1000, 2)));
    }
}

#[test]
fn tracked_field_does_not_drift_and_rejects_foreign_handle() {
    let grid = MapGenerator::Costmap.generate_grid(40, 40, 1).unwrap();
    let free_cells: Vec<_> = grid.iter_points().filter(|&cell| grid.is_free(cell)).collect();
    let mut navigator = Navigator::new(&grid, Moves::Octile);
    let handle = navigator.track_distance_field([free_cells[0]], None);
    for is_free in [false, true] {
        for &cell in free_cells.iter().step_by(7) {
            navigator.apply_patch(&Patch::from_cell(cell, is_free)).unwrap();
        }
    }
    assert!(navigator.apply_patch(&Patch::from_cell((40, 0), false)).is_err());
    let mut other_navigator = Navigator::new(&grid, Moves::Octile);
    assert_eq!(
        navigator.get_tracked_field(&handle).unwrap().to_distance_field().costs,
        other_navigator.distance_field([free_cells[0]], None).costs
    );
    let _other_handle = other_navigator.track_distance_field([free_cells[0]], None);
    assert!(other_navigator.get_tracked_field(&handle).is_none());
}
