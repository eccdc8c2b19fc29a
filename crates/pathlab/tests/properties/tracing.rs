//! Tests of the events that searches report, of the limits of a trace, and of the cancel flag.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use itertools::{Itertools, iproduct};
use pathlab::algorithms::Oracle;
use pathlab::generators::MapGenerator;
use pathlab::harness::{
    EventKind, EventLog, InProcessSolver, ResourceLimits, SearchEvent, Solver, TraceLimits, Worker,
    create_worker,
};
use pathlab::{Cost, CostRule, Grid, Movement, Moves, Point, Query, Registry, Verdict};

use crate::support::{LIMITS, build_algorithm, compute_hash, generate_queries, wrap_in_solver};

/// The cell costs of the maps: none, uniform, exact, inexact, and a range that needs 128 bits.
const CELL_COSTS: [&[f64]; 5] =
    [&[], &[2.5], &[0.5, 1.0, 4.25], &[0.003, 0.007_123], &[1e-6, 1.0, 1e9]];

/// Builds a map with 20% obstacles, whose 4×4 blocks each have one of `costs`.
fn build_grid(seed: u32, costs: &[f64]) -> Grid {
    const SIDE: u32 = 16;
    let get_cost = |cell_index: u32| {
        let block = [seed, cell_index % SIDE / 4, cell_index / SIDE / 4];
        let cost = costs.get(compute_hash(block, costs.len().max(1) as u32) as usize);
        if compute_hash([seed, cell_index, 99], 5) == 0 { 0.0 } else { *cost.unwrap_or(&1.0) }
    };
    let cell_costs = (0..SIDE * SIDE).map(get_cost).collect();
    let grid = Grid::with_costs(SIDE as usize, SIDE as usize, cell_costs).unwrap();
    if costs.is_empty() { grid.without_terrain() } else { grid }
}

fn list_queries(grid: &Grid, seed: u32) -> impl Iterator<Item = Query> {
    generate_queries(&grid.without_terrain(), 3, seed.into()).into_iter().map(|(query, _)| query)
}

/// Returns `None` if the algorithm does not support the problem.
fn start_worker(spec: &str, grid: &Grid, movement: impl Into<Movement>) -> Option<Box<dyn Worker>> {
    let solver = wrap_in_solver(build_algorithm(spec));
    Some(solver.preprocess_map(grid, movement.into(), LIMITS, None).ok()?.create_worker())
}

/// Traces `query`, and asserts that tracing changes neither the path nor the counters.
fn trace_and_compare(worker: &mut dyn Worker, query: Query, spec: &str) -> EventLog {
    let expected = worker.answer_queries(&[query]).remove(0).unwrap();
    let (answer, log) = worker.trace_query(query, TraceLimits::DEFAULT);
    let answer = answer.unwrap();
    assert_eq!((&answer.path, &answer.counters), (&expected.path, &expected.counters), "{spec}");
    assert_eq!(Some(log.iter_expansions().count() as u64), expected.counters.expanded, "{spec}");
    assert_eq!((log.detailed_event_count, log.is_truncated), (log.events.len(), false), "{spec}");
    log
}

/// Compares within the precision of an `f32`. Either function returns `false` for NaN.
fn is_at_most(left: f32, right: f32) -> bool {
    left <= right * (1.0 + 1e-5)
}

fn is_close(left: f32, right: f32) -> bool {
    is_at_most(left, right) && is_at_most(right, left)
}

/// The optimal costs from one endpoint of a query to each cell, and from each cell to it.
struct EndpointCosts {
    outgoing: HashMap<Point, f32>,
    incoming: HashMap<Point, f32>,
}

impl EndpointCosts {
    fn new(grid: &Grid, moves: Moves, endpoint: Point) -> Self {
        let costs = Oracle::compute_costs_from(grid, moves, endpoint);
        let convert_cost = |cost: Cost| cost.to_f64() as f32;
        let compute_incoming = |(&cell, &cost)| {
            // Only this rule gives an edge and its reverse different costs.
            if grid.get_effective_cost_rule() != Some(CostRule::Entered) {
                return (cell, convert_cost(cost));
            }
            let optimum = Oracle::find_optimum(grid, moves, Query::new(cell, endpoint));
            (cell, convert_cost(optimum.unwrap().unwrap()))
        };
        Self {
            outgoing: costs.iter().map(|(&cell, &cost)| (cell, convert_cost(cost))).collect(),
            incoming: costs.iter().map(compute_incoming).collect(),
        }
    }
}

fn assert_correct_values(spec: &str, event: &SearchEvent, [start, goal]: &[EndpointCosts; 2]) {
    /// The algorithms that expand every node with its optimal g.
    const EXACT_SPECS: &str = "naive naive-4 astar-textbook astar astar:landmarks=4 dijkstra bfs \
        dstar-lite lpa-star petgraph fringe ida cpd";
    let SearchEvent { cell, g, h, f, .. } = *event;
    let (optimal_g, optimal_h) = if event.is_backward {
        (goal.incoming[&cell], start.outgoing[&cell])
    } else {
        (start.outgoing[&cell], goal.incoming[&cell])
    };
    let weight = match spec {
        "ara" => 3.0,
        _ if spec.ends_with("weight=2") => 2.0,
        _ => 1.0,
    };
    let has_correct_f = match spec {
        "greedy" => is_close(f, h),
        "bae" => is_at_most(g + h, f),
        _ => is_close(f, g + h),
    };
    let is_g_exact = event.kind == EventKind::Expanded && EXACT_SPECS.split(' ').contains(&spec);
    let has_correct_g = is_at_most(optimal_g, g) && (!is_g_exact || is_at_most(g, optimal_g));
    assert!(
        has_correct_f && has_correct_g && is_at_most(h, weight * optimal_h),
        "{spec}: {event:?}, with optimal g = {optimal_g} and optimal h = {optimal_h}"
    );
}

#[test]
fn grid_searches_report_values_in_unit_of_path_costs() {
    let registry = Registry::built_in();
    let variants = [
        "astar:landmarks=4",
        "astar:weight=2",
        "jps:weight=2",
        "canonical:weight=2",
        "hpa:cluster=4",
    ];
    let specs = registry.list_names().chain(variants.map(str::to_owned));
    let specs = specs.collect_vec();
    for ((costs, moves), seed) in iproduct!(CELL_COSTS, Moves::ALL).zip(0..) {
        let mut grid = build_grid(seed, costs);
        if grid.has_terrain() {
            grid = grid.under(CostRule::ALL[seed as usize % CostRule::ALL.len()]);
        }
        let mut workers = (specs.iter())
            .filter_map(|spec| Some((spec, start_worker(spec, &grid, moves)?)))
            .collect_vec();
        for query in list_queries(&grid, seed) {
            let endpoints = [query.start, query.goal];
            let costs = endpoints.map(|endpoint| EndpointCosts::new(&grid, moves, endpoint));
            for (spec, worker) in &mut workers {
                let events = trace_and_compare(worker.as_mut(), query, spec).events;
                for event in events.iter().filter(|event| event.kind != EventKind::Discarded) {
                    assert_correct_values(spec, event, &costs);
                }
            }
        }
    }
}

#[test]
fn any_angle_searches_report_euclidean_values_and_polyanya_reports_intervals() {
    let mut interval_count = 0;
    for (seed, spec) in iproduct!(0..8, ["theta", "lazy-theta", "polyanya", "petgraph"]) {
        let grid = build_grid(seed, &[]);
        let mut worker = start_worker(spec, &grid, Movement::AnyAngle).unwrap();
        for query in list_queries(&grid, seed) {
            let log = trace_and_compare(worker.as_mut(), query, spec);
            assert!(log.intervals.is_empty() || log.intervals.len() == log.events.len());
            for (index, event @ &SearchEvent { cell, g, h, f, .. }) in log.events.iter().enumerate()
            {
                let [min_g, min_h] = [query.start, query.goal]
                    .map(|endpoint| cell.compute_distance(endpoint) as f32);
                // Theta* rounds the cost of each segment to an integer.
                assert!(
                    is_close(f, g + h) && min_g < g + 1e-3 && min_h < h + 1e-3,
                    "{spec}: {event:?}"
                );
                match log.intervals.get(index).filter(|interval| !interval[0].is_nan()) {
                    Some(interval) => {
                        assert!(interval.iter().all(|value| (-1e-3..16.001).contains(value)));
                        interval_count += 1;
                    }
                    None => assert!(h < min_h + 1e-3, "{spec}: {event:?}"),
                }
            }
        }
    }
    assert!(interval_count > 0);
}

/// A query whose searches must expand more nodes than there are between two checks of the timeout.
fn build_detour_problem() -> (Grid, Query) {
    let grid = Grid::from_fn(80, 80, |Point { x, y }| x != 70 || y == 79).unwrap();
    (grid, Query::new((0, 0), (79, 0)))
}

fn trace_detour(spec: &str, limits: TraceLimits) -> EventLog {
    let (grid, query) = build_detour_problem();
    let (answer, log) =
        start_worker(spec, &grid, Moves::Octile).unwrap().trace_query(query, limits);
    assert!(!answer.unwrap().path.is_empty());
    log
}

#[test]
fn generated_nodes_follow_expansion_of_their_parent_on_same_side() {
    for (spec, expected_sides) in [
        ("astar", &[false][..]),
        ("dijkstra", &[false]),
        ("jps", &[false]),
        ("bae", &[false, true]),
        ("nbs", &[false, true]),
        ("ch", &[false, true]),
        ("dstar-lite", &[true]),
    ] {
        let events = trace_detour(spec, TraceLimits::DEFAULT).events;
        let mut latest_expansion = None;
        for &SearchEvent { kind, is_backward, cell, parent, .. } in &events {
            match kind {
                EventKind::Expanded => latest_expansion = Some((is_backward, cell)),
                EventKind::Discarded => panic!("{spec} discards no node"),
                EventKind::Generated => {
                    assert_eq!(latest_expansion, Some((is_backward, parent)), "{spec}");
                }
            }
        }
        let sides = events.iter().map(|event| event.is_backward).unique().collect_vec();
        assert_eq!(sides, expected_sides, "{spec}");
    }
}

#[test]
fn limits_omit_generated_nodes_then_expansions_and_keep_values_of_other_events() {
    let list_expansions = |log: &EventLog| {
        log.iter_expansions().map(|event| (event.cell, event.g.to_bits())).collect_vec()
    };
    let expected = list_expansions(&trace_detour("astar", TraceLimits::DEFAULT));

    let limits = TraceLimits { max_detailed_event_count: 100, ..TraceLimits::DEFAULT };
    let log = trace_detour("astar", limits);
    assert_eq!(list_expansions(&log), expected);
    assert!((100..110).contains(&log.detailed_event_count) && !log.is_truncated);
    assert!(log.events[100..].iter().all(|event| event.kind == EventKind::Expanded));

    let log = trace_detour("astar", TraceLimits { max_event_count: 200, ..limits });
    assert!(log.events.len() == 200 && log.is_truncated);
    assert!(expected.starts_with(&list_expansions(&log)));

    let log = trace_detour("astar", TraceLimits { has_values: false, ..limits });
    assert_eq!(log.iter_expansions().count(), expected.len());
    assert!(log.events.iter().all(|event| event.g.is_nan() && event.f.is_nan()));
}

#[test]
fn traced_search_stops_at_timeout_and_keeps_its_events() {
    let (grid, query) = build_detour_problem();
    let limits = ResourceLimits { query_timeout: Duration::ZERO, ..LIMITS };
    let solver = wrap_in_solver(build_algorithm("dijkstra"));
    let mut worker =
        create_worker(solver.preprocess_map(&grid, Moves::Octile.into(), limits, None));
    let (result, log) = worker.trace_query(query, TraceLimits::DEFAULT);
    assert_eq!(result.unwrap_err().verdict, Verdict::Timeout);
    assert!(!log.events.is_empty());
}

#[test]
fn cancel_flag_stops_searches_and_preprocessing_only_while_it_is_set() {
    let (grid, query) = build_detour_problem();
    let cancel_flag = Arc::new(AtomicBool::new(false));
    let start_cancellable_worker = |spec| {
        let solver =
            InProcessSolver::new(build_algorithm(spec), true).with_cancel_flag(cancel_flag.clone());
        create_worker(solver.preprocess_map(&grid, Moves::Octile.into(), LIMITS, None))
    };
    let list_failures = |worker: &mut dyn Worker| {
        let traced_result = worker.trace_query(query, TraceLimits::DEFAULT).0;
        [traced_result, worker.answer_queries(&[query]).remove(0)]
            .map(|result| result.err().map(|failure| failure.verdict))
    };
    for spec in ["astar", "astar-textbook", "dijkstra", "bae"] {
        let mut worker = start_cancellable_worker(spec);
        for is_cancelled in [true, false] {
            cancel_flag.store(is_cancelled, Ordering::Relaxed);
            let expected = [is_cancelled.then_some(Verdict::Timeout); 2];
            assert_eq!(list_failures(worker.as_mut()), expected, "{spec}");
        }
    }
    cancel_flag.store(true, Ordering::Relaxed);
    assert_eq!(list_failures(start_cancellable_worker("ch").as_mut()), [Some(Verdict::Timeout); 2]);
}

#[test]
fn no_node_below_optimal_cost_remains_open_on_terrain() {
    let mut discard_count = 0;
    for (seed, spec) in iproduct!(0..4, ["astar", "jps", "jps-plus"]) {
        let grid = MapGenerator::Terrain.generate_grid(95, 71, seed.into()).unwrap();
        let mut worker = start_worker(spec, &grid, Moves::Octile).unwrap();
        for query in list_queries(&grid, seed) {
            let optimum = Oracle::find_optimum(&grid, Moves::Octile, query).unwrap().unwrap();
            let events = trace_and_compare(worker.as_mut(), query, spec).events;
            discard_count +=
                events.iter().filter(|event| event.kind == EventKind::Discarded).count();
            let latest_events: HashMap<_, _> =
                events.iter().map(|event| (event.cell, event)).collect();
            for event in latest_events.values().filter(|event| event.kind == EventKind::Generated) {
                assert!(is_at_most(optimum.to_f64() as f32, event.f), "{spec}: {event:?}");
            }
        }
    }
    assert!(discard_count > 0);
}
