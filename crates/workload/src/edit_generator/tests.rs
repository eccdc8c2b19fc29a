//! Replays generated scenarios on a plain grid, with Dijkstra's algorithm as the oracle.

use itertools::Itertools;
use pathlab_core::{Pathfinder, Region};
use pathlab_dijkstra::Dijkstra;
use pathlab_generators::MapGenerator;

use super::*;

const WORKLOADS: [EditWorkload; 3] = [
    EditWorkload::Doors { queries_per_update: 3 },
    EditWorkload::Buildings { queries_per_update: 1 },
    EditWorkload::Navigation { sensor_radius: 1 },
];

fn generate_scenario(
    grid: &Grid,
    workload: EditWorkload,
    seed: u64,
) -> Result<GeneratedScenario, EditError> {
    EditGenerator { query_generator: QueryGenerator::new(grid), query_count: 120, seed }
        .generate_scenario(workload)
}

/// Returns the map at each query. Asserts that every patch changes the map.
fn list_grids(scenario: &DynamicScenario) -> Vec<Grid> {
    let mut grid = scenario.initial_grid.clone();
    let mut grids = Vec::new();
    for step in &scenario.steps {
        for patch in &step.patches {
            assert!(grid.apply_patch(patch).unwrap().is_some(), "{patch:?}");
        }
        grids.push(grid.clone());
    }
    grids
}

#[test]
fn reference_costs_are_optimal_and_free_cells_keep_their_costs() {
    use MapGenerator::{Caves, Costmap, Maze, Rooms};
    let mut unreachable_count = 0;
    for (seed, map_generator) in (1..).zip([Rooms, Maze, Caves, Costmap]) {
        let original_grid = map_generator.generate_grid(45, 37, seed).unwrap();
        for workload in WORKLOADS {
            let scenario = generate_scenario(&original_grid, workload, seed).unwrap().scenario;
            let costs = &scenario.cost_columns[0].costs;
            for ((grid, step), &cost) in
                list_grids(&scenario).iter().zip(&scenario.steps).zip(costs)
            {
                let Query { start, goal } = step.query;
                assert!(grid.is_free(start) && grid.is_free(goal));
                let mut oracle = Pathfinder::new(Dijkstra, grid, Moves::Octile).unwrap();
                let expected =
                    oracle.find(start, goal).map(|path| path.cost(Moves::Octile).to_f64());
                assert_eq!(cost, expected, "{map_generator:?} {workload:?} {step:?}");
                let mut common_cells = (grid.iter_points())
                    .filter(|&cell| grid.is_free(cell) && original_grid.is_free(cell));
                assert!(common_cells.all(|cell| {
                    grid.get_cost(cell).total_cmp(&original_grid.get_cost(cell)).is_eq()
                }));
            }
            let scenario_unreachable_count = costs.iter().filter(|cost| cost.is_none()).count();
            assert!(3 * scenario_unreachable_count < costs.len(), "{map_generator:?} {workload:?}");
            unreachable_count += scenario_unreachable_count;
        }
    }
    assert!(unreachable_count > 0);
}

#[test]
fn agent_knows_every_obstacle_in_range_and_no_false_one() {
    let true_grid = MapGenerator::Rooms.generate_grid(40, 30, 1).unwrap();
    for sensor_radius in [1, 2, 7] {
        let workload = EditWorkload::Navigation { sensor_radius };
        let GeneratedScenario { scenario, note } =
            generate_scenario(&true_grid, workload, 1).unwrap();
        assert_eq!(note, None);
        assert!(scenario.steps.iter().map(|step| step.query.goal).all_equal());
        assert!(scenario.initial_grid.count_free_cells() > true_grid.count_free_cells());
        for (grid, step) in list_grids(&scenario).iter().zip(&scenario.steps) {
            assert!(true_grid.is_free(step.query.start));
            let sensed_region = Region::new(step.query.start, 1, 1)
                .expand_within(sensor_radius.into(), grid.get_bounds());
            assert!(
                sensed_region
                    .iter_points()
                    .all(|cell| grid.is_free(cell) == true_grid.is_free(cell))
            );
            assert!(grid.iter_points().all(|cell| grid.is_free(cell) || !true_grid.is_free(cell)));
        }
    }
}

#[test]
fn scenario_depends_only_on_seed() {
    let grid = MapGenerator::City.generate_grid(40, 40, 1).unwrap();
    for workload in WORKLOADS {
        let [first, repeated, other] =
            [1, 1, 2].map(|seed| generate_scenario(&grid, workload, seed).unwrap().scenario.steps);
        assert!(first == repeated && first != other, "{workload:?}");
    }
}

#[test]
fn every_tiny_map_gives_an_update_or_an_error() {
    for (workload, bits) in WORKLOADS.into_iter().cartesian_product(0..64) {
        let grid = Grid::from_fn(3, 2, |cell| bits >> (3 * cell.y + cell.x) & 1 == 1).unwrap();
        match generate_scenario(&grid, workload, 1) {
            Ok(GeneratedScenario { scenario, .. }) => {
                assert!(!list_grids(&scenario).iter().all_equal());
            }
            Err(error) => assert_eq!(error == EditError::NoFreeCell, bits == 0),
        }
    }
}
