//! Tests that a patched pathfinder answers as one that is built for the patched map does.

use std::time::Duration;

use pathlab::algorithms::{Jps, JpsPlus, Oracle, Polyanya};
use pathlab::generators::MapGenerator;
use pathlab::verify::verify_path;
use pathlab::{
    AnyAlgorithm, Budget, BuildError, Grid, MetricsProbe, Movement, Moves, Patch, PatchError, Path,
    Pathfinder, Point, Prepared, Query, Registry,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::episodes::{Episode, generate_episodes};
use crate::support::build_algorithm;

/// A repair gives these the same tables as a rebuild does, and so the same paths.
const EXACTLY_REPAIRED_SPECS: &str = "astar astar-bucket canonical dijkstra bfs bae nbs jps \
    jps:prune=false jps-plus:prune=false jps-plus:table=distances astar:ties=straight astar:open=buckets \
    ara fringe";
const OTHER_SPECS: &str =
    "jps-plus jps-plus:bounding=reachable jps:landmarks=2 ida lpa-star:heuristic=zero";

/// Returns a pathfinder for each spec that supports the problem.
fn build_pathfinders(grid: &Grid, moves: Moves) -> Vec<(&'static str, Pathfinder<AnyAlgorithm>)> {
    let specs = EXACTLY_REPAIRED_SPECS.split(' ').chain(OTHER_SPECS.split(' '));
    specs
        .filter_map(|spec| Some((spec, Pathfinder::new(build_algorithm(spec), grid, moves).ok()?)))
        .collect()
}

fn check_episode(Episode { mut grid, batches }: Episode, moves: Moves) {
    let mut pathfinders = build_pathfinders(&grid, moves);
    for (patches, cell_indices) in batches {
        let previous_grid = grid.clone();
        for patch in &patches {
            grid.apply_patch(patch).unwrap();
        }
        pathfinders.retain_mut(|(spec, pathfinder)| match pathfinder.apply_patches(&patches) {
            Ok(()) => true,
            Err(error) => {
                let is_unsupported =
                    matches!(error, PatchError::Build(BuildError::Unsupported { .. }));
                assert!(is_unsupported && grid.has_terrain(), "{spec}: {error}");
                assert_eq!(pathfinder.get_grid(), &previous_grid);
                false
            }
        });
        let free_cells: Vec<_> = grid.iter_points().filter(|&cell| grid.is_free(cell)).collect();
        if free_cells.is_empty() {
            continue;
        }
        let [start, goals @ ..] = cell_indices.map(|index| *index.get(&free_cells));
        let optima = Oracle::compute_costs_from(&grid, moves, start);
        for (spec, pathfinder) in &mut pathfinders {
            assert_eq!(pathfinder.get_grid(), &grid);
            let has_same_paths = EXACTLY_REPAIRED_SPECS.split(' ').any(|other| other == *spec)
                && !grid.has_terrain();
            let mut rebuilt = has_same_paths
                .then(|| Pathfinder::new(build_algorithm(&spec), &grid, moves).unwrap());
            for goal in goals.into_iter().chain([patches[0].top_left]) {
                let path = pathfinder.find(start, goal).cloned().unwrap_or_default();
                let cost = verify_path(&grid, moves, Query { start, goal }, &path).unwrap();
                let context = format!("{spec} under {moves} from {start} to {goal} on {grid:?}");
                assert_eq!(cost.is_some(), optima.contains_key(&goal), "{context}");
                assert_eq!(pathfinder.is_path_valid(&path), cost.is_some(), "{context}");
                if let Some(cost) = cost {
                    assert!(cost.is_at_most(optima[&goal], grid.get_tolerance()), "{context}");
                    assert!(
                        (path.cost(moves).to_f64() - cost.to_f64()).abs() <= 1e-12 * cost.to_f64(),
                        "{context}"
                    );
                }
                if let Some(rebuilt) = &mut rebuilt {
                    let expected = rebuilt.find(start, goal).cloned().unwrap_or_default();
                    assert_eq!(path.waypoints, expected.waypoints, "{context}");
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn repaired_index_answers_optimally_after_random_patches(episode in generate_episodes(), moves in prop::sample::select(&Moves::ALL)) {
        check_episode(episode, moves);
    }
}

fn build_empty_grid(side: usize) -> Grid {
    Grid::from_fn(side, side, |_| true).unwrap()
}

fn build_wall(left: i32, height: usize) -> Patch {
    Patch::new((left, 0), Grid::from_fn(1, height, |_| false).unwrap())
}

#[test]
fn every_algorithm_follows_patches_under_every_movement_model() {
    for name in Registry::built_in().list_names() {
        let algorithm = build_algorithm(&name);
        for movement in algorithm.get_capabilities().list_movements() {
            let mut pathfinder =
                Pathfinder::new(algorithm.clone(), &build_empty_grid(6), movement).unwrap();
            let old_path = pathfinder.find((0, 0), (5, 0)).unwrap().clone();
            pathfinder.apply_patch(&build_wall(3, 6)).unwrap();
            assert!(!pathfinder.is_path_valid(&old_path), "{name} under {movement}");
            assert_eq!(pathfinder.find((0, 0), (5, 0)), None, "{name} under {movement}");
            pathfinder.apply_patch(&Patch::from_cell((3, 5), true)).unwrap();
            let path = pathfinder.find((0, 0), (5, 0)).unwrap().clone();
            assert!(pathfinder.is_path_valid(&path), "{name} under {movement}");
        }
    }
}

#[test]
fn split_is_searched_once_and_then_rejected_by_its_labels() {
    // The first wall leaves a component that is flood-filled, and the second one that is too large.
    for (spec, wall_x) in [("astar", 1), ("jps", 1), ("jps-plus", 60), ("dijkstra", 60)] {
        let mut pathfinder =
            Pathfinder::new(build_algorithm(spec), &build_empty_grid(128), Moves::Octile).unwrap();
        pathfinder.apply_patch(&build_wall(wall_x, 128)).unwrap();
        let mut count_expansions = |query| {
            let mut probe = MetricsProbe::start(Duration::MAX);
            assert_eq!(pathfinder.find_with_metrics(query, &mut probe), Ok(None));
            probe.expanded
        };
        assert!(count_expansions(Query::new((0, 0), (100, 5))) > 0, "{spec}");
        assert_eq!(count_expansions(Query::new((127, 9), (0, 77))), 0, "{spec}");
    }
}

#[test]
fn failed_batch_changes_nothing() {
    let grid = build_empty_grid(8);
    let mut pathfinder = Pathfinder::new(Jps, &grid, Moves::Octile).unwrap();
    let result = pathfinder.apply_patches(&[build_wall(3, 8), build_wall(8, 1)]);
    assert!(matches!(result, Err(PatchError::OutsideMap { .. })));
    assert_eq!(pathfinder.get_grid(), &grid);
    assert!(pathfinder.find((0, 0), (7, 7)).is_some());

    let mut pathfinder = Pathfinder::new(Polyanya, &grid, Movement::AnyAngle).unwrap();
    let swamp = Patch::new((1, 1), Grid::with_costs(1, 1, vec![3.0]).unwrap());
    let result = pathfinder.apply_patches(&[build_wall(3, 8), swamp]);
    assert!(matches!(result, Err(PatchError::Build(BuildError::Unsupported { .. }))));
    assert!(pathfinder.find((0, 0), (7, 7)).is_some());
}

#[test]
fn patch_leaves_pathfinders_that_share_the_index_and_earlier_paths_unchanged() {
    let grid = Grid::with_costs(3, 1, vec![1.0, 3.0, 1.0]).unwrap();
    let prepared = Prepared::new(Jps, &grid, Moves::Octile, &Budget::default()).unwrap();
    let [mut patched, mut unpatched] = [(); 2].map(|()| prepared.pathfinder());
    let mut paths: Vec<Path> = Vec::new();
    for cost in [5.0, 7.0] {
        paths.push(patched.find((0, 0), (2, 0)).unwrap().clone());
        patched
            .apply_patch(&Patch::new((1, 0), Grid::with_costs(1, 1, vec![cost]).unwrap()))
            .unwrap();
    }
    paths.extend(
        [&mut patched, &mut unpatched].map(|finder| finder.find((0, 0), (2, 0)).unwrap().clone()),
    );
    let costs: Vec<_> = paths.iter().map(|path| path.cost(Moves::Octile).to_f64()).collect();
    assert_eq!(costs, [4.0, 6.0, 8.0, 4.0]);
    let mut rebuilt = Pathfinder::new(Jps, patched.get_grid(), Moves::Octile).unwrap();
    assert_eq!(rebuilt.find((0, 0), (2, 0)), Some(&paths[2]));
    assert_ne!(paths[1], paths[2]);
}

/// Covers the compaction of lists, the renumbering of corners and the relabelling of components.
#[test]
fn index_size_stays_bounded_and_answers_stay_optimal_over_many_patches() {
    let grid = MapGenerator::Rooms.generate_grid_with_grain(64, 64, 1, None).unwrap();
    let mut pathfinder = Pathfinder::new(JpsPlus, &grid, Moves::Octile).unwrap();
    let mut reference = Pathfinder::new(Jps, &grid, Moves::Octile).unwrap();
    let get_cell = |step: usize| Point::from_index(step * 1237 % 4096, 64);
    let mut max_bytes_by_half = [0; 2];
    for step in 0..20_000 {
        // Each cell is inverted, and restored 20 steps later.
        let [new_cell, old_cell] = [step + 20, step].map(get_cell);
        let patches = [
            Patch::from_cell(new_cell, !grid.is_free(new_cell)),
            Patch::from_cell(old_cell, grid.is_free(old_cell)),
        ];
        pathfinder.apply_patches(&patches).unwrap();
        reference.apply_patches(&patches).unwrap();
        let (start, goal) = (get_cell(3 * step), get_cell(5 * step + 1));
        let get_cost = |path: Option<&Path>| path.map(|path| path.cost(Moves::Octile));
        assert_eq!(get_cost(pathfinder.find(start, goal)), get_cost(reference.find(start, goal)));
        let max_bytes = &mut max_bytes_by_half[step / 10_000];
        *max_bytes = pathfinder.get_index_bytes().max(*max_bytes);
    }
    assert!(max_bytes_by_half[1] < max_bytes_by_half[0] * 11 / 10, "{max_bytes_by_half:?}");
}
