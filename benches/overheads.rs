//! Costs that should be negligible: the harness's clock and counters, the size of the map under
//! a short query, and an unreachable goal.
#![allow(missing_docs)]

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{Criterion, criterion_group, criterion_main};
use pathlab::algorithms::{
    AStar, AStarBucket, AStarTextbook, Canonical, Ch, Dijkstra, HubLabels, Jps, JpsPlus,
    JpsTextbook, Naive, NaiveFour, Oracle, Polyanya, Smoothed, Subgoal, Theta, Variant,
};
use pathlab::harness::{InProcessSolver, ResourceLimits, Solver, Worker};
use pathlab::{
    Algorithm, Grid, Interrupted, Movement, Moves, Path, Pathfinder, Point, Probe, Query,
};
use pathlab_benches::load_problems;

struct EmptySearch;

impl Algorithm for EmptySearch {
    type Index = ();
    type Scratch = ();

    fn name(&self) -> String {
        "nothing".into()
    }

    fn supports(&self, _: Moves) -> bool {
        true
    }

    fn prepare(&self, _: &Grid, _: Moves) {}

    fn scratch(&self, (): &()) {}

    fn search(
        &self,
        (): &(),
        (): &mut (),
        _: Query,
        _: &mut Path,
        _: &mut impl Probe,
    ) -> Result<(), Interrupted> {
        Ok(())
    }
}

/// Ignores every event. Unlike `()`, it is never replaced with a counting probe.
struct EmptyProbe;

impl Probe for EmptyProbe {
    const COUNTS_ONLY: bool = true;
}

fn build_worker(algorithm: impl Algorithm, grid: &Grid, movement: Movement) -> Box<dyn Worker> {
    let limits = ResourceLimits {
        query_timeout: Duration::from_mins(1),
        preprocessing_timeout: None,
        max_preprocessing_bytes: usize::MAX,
    };
    InProcessSolver::new(algorithm, false)
        .preprocess_map(grid, movement, limits, None)
        .expect("preprocessing succeeds")
        .create_worker()
}

/// The sum of the times that the harness would record.
fn sum_recorded_times(worker: &mut dyn Worker, queries: &[Query]) -> Duration {
    worker
        .answer_queries(queries)
        .into_iter()
        .map(|answer| answer.expect("the query meets its timeout").time)
        .sum()
}

fn bench_empty_search(criterion: &mut Criterion) {
    let mut worker = build_worker(
        EmptySearch,
        &Grid::from_rows(&["."]).expect("the rows are valid"),
        Movement::default(),
    );
    criterion.bench_function("recorded time of an empty search", |bencher| {
        bencher.iter_custom(|iteration_count| {
            (0..iteration_count)
                .map(|_| sum_recorded_times(worker.as_mut(), &[Query::new((0, 0), (0, 0))]))
                .sum()
        });
    });
}

/// Prints how much longer the harness's recorded time is than that of a search with no probe. The two
/// alternate, and each query takes its fastest round, since the difference is below a machine's drift.
fn print_counter_overhead<A: Algorithm>(build_algorithm: impl Fn() -> A, query_count: usize) {
    const ROUND_COUNT: usize = 7;
    let algorithm = build_algorithm();
    let (movement, _) = pathlab::read_capabilities(&algorithm).bounds[0];
    let (mut counted_total, mut bare_total) = (Duration::ZERO, Duration::ZERO);
    for (_, grid, queries) in load_problems(query_count) {
        let mut worker = build_worker(build_algorithm(), &grid, movement);
        let mut finder = Pathfinder::new(build_algorithm(), &grid, movement)
            .expect("the movement model is supported");
        let mut min_times = vec![[Duration::MAX; 2]; queries.len()];
        for _ in 0..ROUND_COUNT {
            for ([counted, _], &query) in min_times.iter_mut().zip(&queries) {
                *counted = sum_recorded_times(worker.as_mut(), &[query]).min(*counted);
            }
            for ([_, bare], &query) in min_times.iter_mut().zip(&queries) {
                let started = Instant::now();
                black_box(finder.find_with(query, &mut EmptyProbe).ok());
                *bare = started.elapsed().min(*bare);
            }
        }
        counted_total += min_times.iter().map(|[counted, _]| counted).sum::<Duration>();
        bare_total += min_times.iter().map(|[_, bare]| bare).sum::<Duration>();
    }
    let overhead = counted_total.div_duration_f64(bare_total) - 1.0;
    println!("counters of {}: {:+.1}%", algorithm.name(), 100.0 * overhead);
}

fn print_counter_overheads() {
    // The slower an algorithm, the fewer queries it gets per map.
    print_counter_overhead(|| AStar, 60);
    print_counter_overhead(|| AStarBucket, 60);
    print_counter_overhead(|| Dijkstra, 60);
    print_counter_overhead(|| Canonical, 60);
    print_counter_overhead(Variant::greedy, 60);
    print_counter_overhead(Variant::breadth_first, 60);
    print_counter_overhead(Variant::bidirectional, 30);
    print_counter_overhead(Variant::near_optimal_bidirectional, 30);
    print_counter_overhead(|| Jps, 1000);
    print_counter_overhead(|| JpsPlus, 1000);
    print_counter_overhead(|| Subgoal, 1000);
    print_counter_overhead(|| Ch, 1000);
    print_counter_overhead(|| HubLabels, 1000);
    print_counter_overhead(|| Smoothed(Jps), 1000);
    print_counter_overhead(|| Polyanya, 300);
    print_counter_overhead(|| Theta::Basic, 20);
    print_counter_overhead(|| Theta::Lazy, 20);
    print_counter_overhead(|| JpsTextbook, 60);
    print_counter_overhead(|| AStarTextbook, 10);
    print_counter_overhead(|| Oracle, 10);
    print_counter_overhead(|| Naive, 1);
    print_counter_overhead(|| NaiveFour, 1);
}

/// Ten steps round a small wall in an open field, and a goal that is walled in.
fn bench_short_queries<A: Algorithm>(criterion: &mut Criterion, build_algorithm: impl Fn() -> A) {
    for side in [64, 4096] {
        let (centre, isolated_cell) = (Point::new(side / 2, side / 2), Point::new(0, 0));
        let is_wall = |cell: Point| {
            cell.x == centre.x && cell.get_sorted_deltas(centre).0 <= 2
                || cell.get_sorted_deltas(isolated_cell).0 == 1
        };
        let grid = Grid::from_fn(side as usize, side as usize, |cell| !is_wall(cell))
            .expect("the size is within the limits");
        let mut finder = Pathfinder::new(build_algorithm(), &grid, Moves::Octile)
            .expect("octile moves are supported");
        let start = Point::new(centre.x - 5, centre.y);
        for (case_name, goal) in
            [("ten steps", Point::new(centre.x + 5, centre.y)), ("unreachable", isolated_cell)]
        {
            let name = format!("{case_name}/{}/{side}", build_algorithm().name());
            criterion.bench_function(&name, |bencher| {
                bencher.iter(|| finder.find(black_box(start), goal).is_some());
            });
        }
    }
}

fn bench_overheads(criterion: &mut Criterion) {
    print_counter_overheads();
    bench_empty_search(criterion);
    bench_short_queries(criterion, || AStar);
    bench_short_queries(criterion, || AStarBucket);
    bench_short_queries(criterion, || Dijkstra);
    bench_short_queries(criterion, || Jps);
    bench_short_queries(criterion, || JpsPlus);
}

criterion_group! {
    name = benches;
    config = Criterion::default().warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_millis(500));
    targets = bench_overheads
}
criterion_main!(benches);
