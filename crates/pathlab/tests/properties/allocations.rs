//! Tests that a query allocates nothing once the buffers have grown.

use pathlab::generators::MapGenerator;
use pathlab::harness::AllocationTracker;
use pathlab::{
    Building, CountingAllocator, DistanceField, Grid, Movement, Moves, Navigator, Patch, Path,
    Pathfinder, Point, Query, SearchStatus, SliceLimit, SmoothedPath,
};

use crate::support::{OPTIMIZED_SPECS, build_algorithm, build_if_supported, generate_queries};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

/// The bytes that a call of `run_queries` allocates after earlier ones. Dijkstra's algorithm
/// rotates three buffers, which need several calls to grow.
fn measure_steady_state(mut run_queries: impl FnMut()) -> Option<u64> {
    (0..4).for_each(|_| run_queries());
    AllocationTracker::default().measure_peak_bytes(run_queries).1
}

fn build_problems() -> [(Grid, Vec<Query>); 2] {
    let grid = MapGenerator::Random.generate_grid(24, 24, 1).unwrap();
    let get_cost = |cell: Point| grid.get_cost(cell) * f64::from(1 + cell.x / 9 + cell.y / 7);
    let terrain = Grid::with_costs(24, 24, grid.iter_points().map(get_cost).collect()).unwrap();
    let queries: Vec<_> =
        generate_queries(&grid, 4, 1).into_iter().map(|(query, _)| query).collect();
    [(grid, queries.clone()), (terrain, queries)]
}

#[test]
fn measurement_detects_temporary_allocation() {
    assert_eq!(measure_steady_state(|| drop(std::hint::black_box(vec![0_u8; 9]))), Some(9));
}

#[test]
fn pathfinder_allocates_nothing_in_steady_state() {
    let other_specs = "polyanya theta jps-smoothed ida cpd hpa:cluster=4 jps-plus:bounding=optimal";
    let movements = [Moves::Octile.into(), Moves::King.into(), Movement::AnyAngle];
    for ((grid, queries), movement) in itertools::iproduct!(build_problems(), movements) {
        for spec in OPTIMIZED_SPECS.split(' ').chain(other_specs.split(' ')) {
            let Some(mut finder) = build_if_supported(spec, &grid, movement) else {
                continue;
            };
            let mut search = finder.start_search((0, 0), (0, 0));
            let byte_count = measure_steady_state(|| {
                for &Query { start, goal } in &queries {
                    finder.find(start, goal).unwrap();
                    finder.restart_search(&mut search, start, goal);
                    while finder.resume_search(&mut search, SliceLimit::Expansions(50))
                        == SearchStatus::Running
                    {
                        finder.find_partial_path(&mut search).unwrap();
                    }
                }
            });
            assert_eq!(
                byte_count,
                Some(0),
                "{spec} under {movement}, terrain: {}",
                grid.has_terrain()
            );
        }
    }
}

#[test]
fn weighted_search_on_patched_map_allocates_nothing_in_steady_state() {
    for ((grid, queries), spec) in
        itertools::iproduct!(build_problems(), ["jps:weight=2", "canonical:weight=2"])
    {
        let mut finder = Pathfinder::new(build_algorithm(spec), &grid, Moves::Octile).unwrap();
        finder.apply_patch(&Patch::from_cell((12, 12), false)).unwrap();
        let byte_count = measure_steady_state(|| {
            for query in &queries {
                finder.find(query.start, query.goal);
            }
        });
        assert_eq!(byte_count, Some(0), "{spec}");
    }
}

#[test]
fn navigator_allocates_nothing_in_steady_state() {
    for (grid, queries) in build_problems() {
        let mut navigator = Navigator::new(&grid, Moves::Octile);
        let mut smoothed_path = SmoothedPath::default();
        let (mut path, mut field) = (Path::default(), DistanceField::default());
        let byte_count = measure_steady_state(|| {
            for &Query { start, goal } in &queries {
                navigator.nearest_goal_into(start, [goal], &mut path).unwrap();
                grid.smooth_path_into(&path, Moves::Octile, &mut smoothed_path).unwrap();
                navigator
                    .find_path_beside_into(start, Building::from_cell(goal, 3), &mut path)
                    .unwrap();
                navigator.distance_field_into([start, goal], None, &mut field).unwrap();
            }
        });
        assert_eq!(byte_count, Some(0));
    }
}
