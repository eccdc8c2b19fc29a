//! Tests of a heuristic weight in the searches that must reopen nodes.

use pathlab::algorithms::{AStar, Canonical, Jps, JpsPlus};
use pathlab::verify::verify_path;
use pathlab::{
    Algorithm, AnyAlgorithm, CostRule, Grid, Interrupted, Moves, Pathfinder, Point, Probe, Query,
};

use crate::support::compute_hash;

const WEIGHTS: [f64; 5] = [1.01, 1.2, 2.0, 5.0, 100.0];

#[derive(Default)]
struct ExpansionCounter(u64);

impl Probe for ExpansionCounter {
    fn expanded(&mut self, _: Point) -> Result<(), Interrupted> {
        self.0 += 1;
        Ok(())
    }
}

/// Builds a square map of parallelograms that each have one cost, from 1 to `max_cost`.
fn build_region_grid(side: u32, seed: u32, max_cost: u32, obstacle_percentage: u32) -> Grid {
    let region_side = 5 + side / 10;
    let compute_cost = |cell_index: u32| {
        let (x, y) = (cell_index % side, cell_index / side);
        if compute_hash([seed, cell_index, 0], 100) < obstacle_percentage {
            return 0.0;
        }
        let region = [seed, (x + y / 3) / region_side, (y + x / 2) / region_side];
        f64::from(1 + compute_hash(region, max_cost))
    };
    let costs = (0..side * side).map(compute_cost).collect();
    Grid::with_costs(side as usize, side as usize, costs).unwrap()
}

fn generate_queries(grid: &Grid, query_count: u32) -> Vec<Query> {
    let cells: Vec<_> = grid.iter_points().filter(|&cell| grid.is_free(cell)).collect();
    let select_cell =
        |index, end| cells[compute_hash([index, end, 1], cells.len() as u32) as usize];
    (0..query_count).map(|index| Query::new(select_cell(index, 0), select_cell(index, 1))).collect()
}

/// Lists each algorithm, without and with landmarks.
fn list_algorithms() -> Vec<(String, AnyAlgorithm)> {
    let algorithms =
        [AnyAlgorithm::new(Jps), AnyAlgorithm::new(JpsPlus), AnyAlgorithm::new(Canonical)];
    let list_variants = |algorithm: AnyAlgorithm| {
        ["0", "4"].map(|count| {
            let name = format!("{}:landmarks={count}", algorithm.name());
            (name, algorithm.with("landmarks", count).unwrap())
        })
    };
    algorithms.into_iter().flat_map(list_variants).collect()
}

fn create_pathfinder(
    algorithm: &AnyAlgorithm,
    weight: f64,
    grid: &Grid,
    moves: Moves,
) -> Pathfinder<AnyAlgorithm> {
    Pathfinder::new(algorithm.with("weight", &weight.to_string()).unwrap(), grid, moves).unwrap()
}

#[test]
fn weight_at_most_triples_expansions_of_each_query_and_reduces_their_total() {
    let grid = build_region_grid(256, 1, 8, 0).under(CostRule::Ends);
    let queries = generate_queries(&grid, 20);
    for (name, algorithm) in list_algorithms() {
        let count_expansions = |weight| -> Vec<u64> {
            let mut pathfinder = create_pathfinder(&algorithm, weight, &grid, Moves::Octile);
            let run_query = |&query: &Query| {
                let mut counter = ExpansionCounter::default();
                assert!(pathfinder.find_with(query, &mut counter).unwrap().is_some());
                counter.0
            };
            queries.iter().map(run_query).collect()
        };
        let unweighted_counts = count_expansions(1.0);
        for weight in WEIGHTS {
            let counts = count_expansions(weight);
            for (count, unweighted_count) in counts.iter().zip(&unweighted_counts) {
                assert!(
                    *count <= 3 * unweighted_count,
                    "{name}:weight={weight} expanded {count} nodes, and {unweighted_count} with weight=1"
                );
            }
            if weight >= 5.0 {
                let [total, unweighted_total] =
                    [&counts, &unweighted_counts].map(|counts| counts.iter().sum::<u64>());
                assert!(2 * total < unweighted_total, "{name}:weight={weight} expanded {total}");
            }
        }
    }
}

#[test]
fn weighted_search_is_complete_and_within_its_bound() {
    let movement_models = [Moves::Octile, Moves::OctileCut, Moves::OctileSqueeze, Moves::Four];
    // The periods 4, 3 and 5 are coprime, so the seeds cover every combination.
    for seed in 0..60 {
        let (moves, rule) = (movement_models[seed % 4], CostRule::ALL[seed % 3]);
        let (max_cost, obstacle_percentage) =
            [(1, 25), (3, 0), (9, 3), (9, 12), (50, 30)][seed % 5];
        let grid = build_region_grid(40, seed as u32, max_cost, obstacle_percentage).under(rule);
        let queries = generate_queries(&grid, 12);
        let compute_costs = |algorithm: &AnyAlgorithm, weight| -> Vec<_> {
            let mut pathfinder = create_pathfinder(algorithm, weight, &grid, moves);
            let run_query = |&query: &Query| {
                let path = pathfinder.find(query.start, query.goal)?;
                Some(verify_path(&grid, moves, query, path).unwrap()?.to_f64())
            };
            queries.iter().map(run_query).collect()
        };
        let optimal_costs = compute_costs(&AnyAlgorithm::new(AStar), 1.0);
        for (name, algorithm) in list_algorithms() {
            for weight in WEIGHTS {
                for (cost, optimum) in compute_costs(&algorithm, weight).iter().zip(&optimal_costs)
                {
                    assert!(
                        cost.is_some() == optimum.is_some()
                            && *cost <= optimum.map(|optimum| weight * optimum + 1e-9),
                        "{name}:weight={weight}, seed {seed}: cost {cost:?}, optimum {optimum:?}"
                    );
                }
            }
        }
    }
}
