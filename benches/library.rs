//! The library calls that a game makes, on a small and a large map. It prints microseconds per call.

use std::hint::black_box;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use pathlab::generators::MapGenerator;
use pathlab::{
    AgentSpec, AnyAlgorithm, Building, Direction, DistanceField, FractionalPath, Grid, Inflation,
    InflationCost, Movement, Moves, Navigator, Patch, Path, Pathfinder, Point, Query, Registry,
    SearchStatus, SliceLimit,
};

const ROUND_COUNT: usize = 9;
const ROUND_TIME: Duration = Duration::from_millis(20);

/// The mean time of a call, in microseconds, over one round.
fn time_round<T>(mut call: impl FnMut() -> T) -> f64 {
    let (start_time, mut call_count) = (Instant::now(), 0);
    while start_time.elapsed() < ROUND_TIME {
        // Doubling the batch keeps the reads of the clock negligible.
        let batch_size = call_count.max(1);
        (0..batch_size).for_each(|_| drop(black_box(call())));
        call_count += batch_size;
    }
    start_time.elapsed().as_secs_f64() * 1e6 / f64::from(call_count)
}

fn print_time<T>(name: &str, mut call: impl FnMut() -> T) {
    let times = (0..ROUND_COUNT).map(|_| time_round(&mut call));
    println!("{name:40}{:12.2}", times.fold(f64::INFINITY, f64::min));
}

fn build_algorithm(spec: &str) -> AnyAlgorithm {
    static REGISTRY: LazyLock<Registry> = LazyLock::new(Registry::built_in);
    REGISTRY.build(spec).expect("the spec is valid")
}

fn build_finder(spec: &str, grid: &Grid, agent: impl Into<AgentSpec>) -> Pathfinder<AnyAlgorithm> {
    Pathfinder::new(build_algorithm(spec), grid, agent).expect("the problem is supported")
}

/// A query from near the top left corner of `grid` to the reachable cell nearest to the opposite one.
fn select_query(grid: &Grid) -> Query {
    let navigator = Navigator::new(grid, Moves::Octile);
    let centre = grid.find_nearest_free_cell([grid.width() / 2; 2]).expect("a cell is free");
    let corners = [[0, 0], [grid.width(), grid.height() * 3 / 4]];
    let [start, goal] = corners
        .map(|corner| navigator.nearest_reachable(centre, corner).expect("the centre is free"));
    Query { start, goal }
}

/// Alternates one call with slices of 1,000 expansions, since they differ by less than the drift.
fn print_slice_overheads(grid: &Grid, Query { start, goal }: Query) {
    for spec in ["astar", "astar-bucket", "bae", "dijkstra", "jps", "jps-plus"] {
        let mut finder = build_finder(spec, grid, Moves::Octile);
        let mut search = finder.start_search(start, goal);
        let (mut call_time, mut sliced_time) = (f64::INFINITY, f64::INFINITY);
        for _ in 0..ROUND_COUNT {
            call_time = call_time.min(time_round(|| finder.find(start, goal).is_some()));
            sliced_time = sliced_time.min(time_round(|| {
                finder.restart_search(&mut search, start, goal);
                while finder.resume_search(&mut search, SliceLimit::Expansions(1000))
                    == SearchStatus::Running
                {}
            }));
        }
        let (name, expansion_count) = (format!("find, {spec}"), search.get_metrics().expanded);
        let overhead = 100.0 * (sliced_time / call_time - 1.0);
        println!(
            "{name:40}{call_time:12.2}  {expansion_count} expansions; in slices {overhead:+.1}%"
        );
    }
}

fn print_agent_times(grid: &Grid, query: Query) {
    let inflation =
        Inflation::new(0.5).and_then(|inflation| inflation.with_cost(InflationCost::new(4.0)));
    let inflated_spec =
        AgentSpec::from(Moves::Octile).with_inflation(inflation.expect("the radii are valid"));
    let patches = [false, true].map(|is_free| Patch::from_cell(query.start, is_free));
    for (name, spec) in [
        ("size 1", Moves::Octile.into()),
        ("sizes 1 to 3", Moves::Octile.with_agent_sizes(1..=3)),
        ("inflation", inflated_spec),
    ] {
        print_time(&format!("new, {name}"), || build_finder("jps", grid, spec.clone()));
        let mut finder = build_finder("jps", grid, spec);
        print_time(&format!("two patches, {name}"), || {
            patches.iter().try_for_each(|patch| finder.apply_patch(patch))
        });
    }
}

fn print_path_times(grid: &Grid, Query { start, goal }: Query) {
    let mut finder = build_finder("astar", grid, Moves::Octile);
    let mut search = finder.start_search(start, goal);
    finder.resume_search(&mut search, SliceLimit::Expansions(grid.width() as u64 / 2));
    print_time("find_partial_path", || finder.find_partial_path(&mut search).is_some());
    let path = finder.find(start, goal).expect("the goal is reachable").clone();
    print_time("smooth_path", || finder.smooth_path(&path));

    let mut finder = build_finder("astar-bucket", grid, Moves::King);
    for should_straighten in [false, true] {
        finder.set_straightening(should_straighten);
        print_time(&format!("find, king, straighten={should_straighten}"), || {
            finder.find(start, goal).is_some()
        });
    }
}

fn print_navigator_times(grid: &Grid, Query { start, goal }: Query) {
    let mut navigator = Navigator::new(grid, Moves::Octile);
    let (mut path, mut field, mut indices) =
        (Path::default(), DistanceField::default(), Vec::new());
    let wall = grid
        .find_nearest_cell(start.jump(Direction::SouthEast, 10), start, |cell| !grid.is_free(cell));
    let wall = wall.expect("a cell is blocked");
    print_time("find_nearest_free_cell", || navigator.find_nearest_free_cell(wall));
    print_time("find_path_beside_into", || {
        navigator.find_path_beside_into(start, Building::from_cell(wall, 16), &mut path)
    });
    print_time("distance_field_into, limit 8", || {
        navigator.distance_field_into([start], Some(8.0), &mut field)
    });
    print_time("distance_field", || navigator.distance_field([start, goal], None));
    print_time("distance_field_into", || {
        navigator.distance_field_into([start, goal], None, &mut field)
    });
    print_time("compute_source_indices", || field.compute_source_indices(&mut indices));
}

fn print_index_times(spec: &str, grid: &Grid, movement: Movement) {
    let start_time = Instant::now();
    let finder = build_finder(spec, grid, movement);
    println!("{:40}{:12.2}", format!("new, {spec}"), start_time.elapsed().as_secs_f64() * 1e6);
    print_time(&format!("to_bytes, {spec}"), || finder.to_bytes());
    let (bytes, algorithm) = (finder.to_bytes(), build_algorithm(spec));
    print_time(&format!("from_bytes, {spec}"), || {
        Pathfinder::from_bytes(&bytes, algorithm.clone(), grid, movement)
            .expect("the index matches")
    });
}

fn print_fractional_time(grid: &Grid, Query { start, goal }: Query) {
    let (mut finder, mut path) =
        (build_finder("polyanya", grid, Movement::AnyAngle), FractionalPath::default());
    let to_position = |Point { x, y }| [f64::from(x) + 0.3, f64::from(y) + 0.6];
    print_time("find, polyanya", || finder.find(start, goal).is_some());
    print_time("find_fractional_into", || {
        finder.find_fractional_into(to_position(start), to_position(goal), &mut path)
    });
}

fn main() {
    for side in [32, 2048] {
        let [city, terrain] = [MapGenerator::City, MapGenerator::Terrain]
            .map(|generator| generator.generate_grid(side, side, 7).expect("the size is valid"));
        for (name, grid) in [("city", &city), ("terrain", &terrain)] {
            let query = select_query(grid);
            println!("\n{name}, {side}x{side}, from {} to {}", query.start, query.goal);
            print_slice_overheads(grid, query);
            print_agent_times(grid, query);
            print_path_times(grid, query);
            print_navigator_times(grid, query);
            if !grid.has_terrain() {
                print_fractional_time(grid, query);
                print_index_times("hub-labels", grid, Moves::Octile.into());
            }
        }
    }
}
