//! Tests of agents that are larger than one cell, against the definition of a footprint.

use pathlab::algorithms::{AStar, HubLabels, Jps, Oracle};
use pathlab::{
    AgentError, AgentSpec, BuildError, Grid, Inflation, InflationCost, Movement, Moves,
    NoPathReason, Patch, Path, Pathfinder, Region,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::episodes::{Episode, generate_episodes, select_queries};
use crate::support::build_algorithm;

fn build_expected_grid(grid: &Grid, size: usize) -> Grid {
    let get_footprint_cost = |position| {
        let iter_costs =
            || Region::new(position, size, size).iter_points().map(|cell| grid.get_cost(cell));
        if iter_costs().all(|cost| cost > 0.0) { iter_costs().fold(0.0, f64::max) } else { 0.0 }
    };
    grid.build_with_costs(grid.width(), grid.height(), get_footprint_cost).unwrap()
}

fn check_episode(Episode { mut grid, batches }: Episode, spec: &AgentSpec, algorithm: &str) {
    let moves = spec.movement.get_connecting_moves();
    let mut finder = Pathfinder::new(build_algorithm(algorithm), &grid, spec.clone()).unwrap();
    for (patches, cell_indices) in batches {
        for patch in &patches {
            grid.apply_patch(patch).unwrap();
        }
        finder.apply_patches(&patches).unwrap();
        assert_eq!(finder.get_grid(), &grid);
        let inflated_grid =
            spec.inflation.map(|inflation| inflation.inflate_grid(&grid, Some(spec.movement)));
        for &size in &spec.sizes {
            let expected_grid = build_expected_grid(inflated_grid.as_ref().unwrap_or(&grid), size);
            let agent_grid = finder.select_agent_size(size).unwrap().get_agent_grid();
            assert_eq!(
                agent_grid.format_costs().to_string(),
                expected_grid.format_costs().to_string()
            );
            for query in select_queries(&expected_grid, cell_indices) {
                let cost =
                    finder.find(query.start, query.goal).map(|path| path.get_cost().to_f64());
                let optimum = Oracle::find_optimum(&expected_grid, moves, query).unwrap();
                assert_eq!(cost.is_some(), optimum.is_some());
                assert!(
                    cost.zip(optimum).is_none_or(
                        |(cost, optimum)| (cost - optimum.to_f64()).abs() <= 1e-6 * cost
                    )
                );
            }
        }
    }
}

fn generate_specs() -> impl Strategy<Value = AgentSpec> {
    let inflation = Inflation::new(0.6).unwrap();
    let inflations =
        vec![None, None, Some(inflation), inflation.with_cost(InflationCost::new(2.5)).ok()];
    let sizes = prop::sample::select(vec![vec![1], vec![2], vec![3, 1, 2], vec![5, 2]]);
    let moves = prop::sample::select(vec![Moves::Octile, Moves::OctileCut, Moves::Four]);
    (moves, sizes, prop::sample::select(inflations)).prop_map(|(moves, sizes, inflation)| {
        AgentSpec { inflation, ..moves.with_agent_sizes(sizes) }
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn agent_grids_and_paths_follow_patches(episode in generate_episodes(), spec in generate_specs(), algorithm in prop::sample::select(&["astar", "jps", "jps-plus", "dstar-lite"])) {
        check_episode(episode, &spec, algorithm);
    }
}

#[test]
fn large_agent_avoids_narrow_door_and_follows_rebuilds() {
    let grid = Grid::from_rows(&["..#..", ".....", "..#..", ".....", "....."]).unwrap();
    let mut finder =
        Pathfinder::new(HubLabels, &grid, Moves::Octile.with_agent_sizes([2, 1])).unwrap();
    assert_eq!(finder.distance((0, 1), (3, 1)).unwrap().to_f64(), 7.0);
    assert_eq!(finder.try_find((0, 0), (4, 0)), Err(NoPathReason::GoalBlocked));
    let narrow_path = finder.select_agent_size(1).unwrap().find((0, 1), (3, 1)).unwrap().clone();
    assert!(finder.is_path_valid(&narrow_path));
    assert!(!finder.select_agent_size(2).unwrap().is_path_valid(&narrow_path));

    finder.apply_patch(&Patch::from_cell((2, 4), false)).unwrap();
    assert_eq!(finder.try_find((0, 1), (3, 1)), Err(NoPathReason::Disconnected));
    let error = finder.select_agent_size(3).err().unwrap();
    assert_eq!(error.to_string(), "the agent size 3 is not among the prepared sizes [2, 1]");
}

#[test]
fn invalid_agent_sizes_are_rejected() {
    let grid = Grid::from_rows(&["..", ".."]).unwrap();
    let any_angle_spec = AgentSpec { sizes: vec![2], ..Movement::AnyAngle.into() };
    for (spec, expected) in [
        (Moves::Four.with_agent_size(0), AgentError::InvalidSize(0)),
        (Moves::Four.with_agent_size(256), AgentError::InvalidSize(256)),
        (Moves::Four.with_agent_sizes([]), AgentError::NoSizes),
        (Moves::Four.with_agent_sizes([2, 2]), AgentError::DuplicateSize(2)),
        (any_angle_spec, AgentError::AnyAngleSize(2)),
    ] {
        assert_eq!(Pathfinder::new(Jps, &grid, spec).err(), Some(BuildError::Agent(expected)));
    }
    let mut finder = Pathfinder::new(AStar, &grid, Moves::Four.with_agent_size(255)).unwrap();
    assert_eq!(finder.find((0, 0), (0, 0)).map(Path::get_cost), None);
}
