//! Tests of saving and loading an index.

use std::hash::Hasher;
use std::time::Duration;

use itertools::Itertools;
use pathlab::algorithms::{AStar, Jps, Smoothed};
use pathlab::generators::MapGenerator;
use pathlab::{
    AgentSpec, Algorithm, AlgorithmIdentity, AnyAlgorithm, Budget, BuildError, CostRule, Grid,
    HeaderField, IndexFileError, IndexHeader, Inflation, InflationCost, Interrupted, Movement,
    Moves, Patch, Pathfinder, Point, Prepared, Probe, Query, Registry,
};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use twox_hash::XxHash3_64;

use crate::support::build_algorithm;

/// With the default configurations, these cover every kind of stored table.
const VARIANT_SPECS: &str = "jps-plus:table=distances jps-plus:prune=false jps-plus:bounding=reachable \
    jps-plus:landmarks=2 jps:landmarks=9 astar:landmarks=8:arity=2 astar:heuristic=differential:open=scan \
    astar-bucket:landmarks=3 canonical:landmarks=1:weight=1.5 bae:landmarks=2 nbs:landmarks=2 greedy:landmarks=2 \
    jps-plus:bounding=optimal hpa:cluster=4 ara:landmarks=2";

const SIGNATURE_BYTES: usize = "pathlab index\n".len();

type Finder = Pathfinder<AnyAlgorithm>;

fn list_algorithms() -> Vec<AnyAlgorithm> {
    let registry = Registry::built_in();
    let specs = registry.list_names().chain(VARIANT_SPECS.split(' ').map(String::from));
    specs.map(|spec| registry.build(spec.as_str()).unwrap()).collect()
}

/// A uniform-cost grid, one with exact costs, and one with inexact and asymmetric costs.
fn generate_grids(width: usize, height: usize) -> [Grid; 3] {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let uniform_grid = Grid::from_fn(width, height, |_| rng.random_bool(0.85)).unwrap();
    let add_terrain = |cost: f64| {
        let get_cost =
            |cell: Point| uniform_grid.get_cost(cell) * [1.0, cost][cell.x as usize / 3 % 2];
        Grid::with_costs(width, height, uniform_grid.iter_points().map(get_cost).collect()).unwrap()
    };
    [add_terrain(3.0), add_terrain(1.2345).under(CostRule::Entered), uniform_grid]
}

fn create_inflated_agent() -> AgentSpec {
    let cost = InflationCost { radius: 2.0, decay_rate: Some(1.5), max_cost: 4.0 };
    let inflation = Inflation::new(0.1)
        .and_then(|inflation| inflation.with_cost(cost)?.with_cell_size([1.0, 0.5]));
    AgentSpec { inflation: Some(inflation.unwrap()), ..Moves::Octile.into() }
}

/// A problem for each layout of the file.
fn list_small_problems() -> [(&'static str, Grid, Movement); 13] {
    let ([terrain_grid, _, grid], octile) = (generate_grids(6, 5), Moves::Octile.into());
    [
        ("jps", &grid, octile),
        ("subgoal", &grid, octile),
        ("ch", &grid, octile),
        ("hub-labels", &grid, octile),
        ("hub-labels", &grid, Movement::AnyAngle),
        ("polyanya", &grid, Movement::AnyAngle),
        ("jps-plus:bounding=reachable", &grid, octile),
        ("jps-plus:bounding=optimal", &grid, octile),
        ("cpd", &grid, octile),
        ("hpa:cluster=4", &terrain_grid, octile),
        ("jps-plus:table=distances", &grid, octile),
        ("jps-plus:landmarks=1", &terrain_grid, octile),
        ("bae:landmarks=2", &terrain_grid, octile),
    ]
    .map(|(spec, grid, movement)| (spec, grid.clone(), movement))
}

/// Every event of a search, from which all the counters derive.
#[derive(Debug, Default, PartialEq)]
struct EventLog {
    expanded_cells: Vec<Point>,
    generated_count: usize,
    list_step_count: usize,
}

impl Probe for EventLog {
    fn expanded(&mut self, cell: Point) -> Result<(), Interrupted> {
        self.expanded_cells.push(cell);
        Ok(())
    }

    fn generated(&mut self, _: Point, _: impl FnOnce() -> Point) {
        self.generated_count += 1;
    }

    fn list_steps(&mut self, count: usize) {
        self.list_step_count += count;
    }
}

/// Runs a fixed sample of queries for each agent size.
fn run_queries(finder: &mut Finder) -> Vec<(Option<Vec<Point>>, EventLog)> {
    let cells = finder.get_grid().iter_points().collect_vec();
    let mut results = Vec::new();
    for size in finder.get_prepared().get_agent_spec().sizes.clone() {
        finder.select_agent_size(size).unwrap();
        for (&start, &goal) in cells.iter().step_by(37).zip(cells.iter().rev().step_by(29)) {
            let mut log = EventLog::default();
            let path = finder.find_with(Query::new(start, goal), &mut log).unwrap();
            results.push((path.map(|path| path.waypoints.clone()), log));
        }
    }
    results
}

/// Loads `bytes` with only the information in their header, and `grid`.
fn load_with_header(bytes: &[u8], grid: &Grid) -> Finder {
    let header = IndexHeader::from_bytes(bytes).unwrap();
    let algorithm = Registry::built_in().build_from_identity(&header.algorithm).unwrap();
    Finder::from_bytes(bytes, algorithm, grid, header.agent).unwrap()
}

fn save_to_bytes(algorithm: impl Algorithm, grid: &Grid, agent: impl Into<AgentSpec>) -> Vec<u8> {
    Prepared::new(algorithm, grid, agent, &Budget::default()).unwrap().to_bytes()
}

fn get_load_error(
    bytes: &[u8],
    algorithm: impl Algorithm,
    grid: &Grid,
    agent: impl Into<AgentSpec>,
) -> Option<IndexFileError> {
    Prepared::from_bytes(bytes, algorithm, grid, agent, &Budget::default()).err()
}

/// Returns the offset of each checksum in the intact file `bytes`.
fn find_checksum_offsets(bytes: &[u8]) -> Vec<usize> {
    let (mut hasher, mut offset, mut offsets) = (XxHash3_64::new(), SIGNATURE_BYTES, Vec::new());
    while offset < bytes.len() {
        if bytes[offset..].starts_with(&hasher.finish().to_le_bytes()) {
            offsets.push(offset);
            offset += 8;
        } else {
            hasher.write(&bytes[offset..=offset]);
            offset += 1;
        }
    }
    offsets
}

/// Makes the checksums at `offsets` match the edited `bytes`.
fn forge_checksums(bytes: &mut [u8], offsets: &[usize]) {
    let (mut hasher, mut record_start) = (XxHash3_64::new(), SIGNATURE_BYTES);
    for &offset in offsets {
        hasher.write(&bytes[record_start..offset]);
        record_start = offset + 8;
        bytes[offset..record_start].copy_from_slice(&hasher.finish().to_le_bytes());
    }
}

#[test]
fn loaded_index_gives_same_paths_and_counters() {
    let agents = Movement::iter_all().map(AgentSpec::from);
    let agents = agents
        .chain([Moves::Octile.with_agent_sizes([2, 1]), create_inflated_agent()])
        .collect_vec();
    for (algorithm, grid) in
        list_algorithms().into_iter().cartesian_product(&generate_grids(23, 14))
    {
        for agent in &agents {
            let mut built = match Finder::new(algorithm.clone(), grid, agent.clone()) {
                Err(BuildError::Unsupported { .. }) => continue,
                result => result.unwrap(),
            };
            let bytes = built.to_bytes();
            let mut loaded = load_with_header(&bytes, grid);
            let context = format!("{} for {agent:?}", algorithm.name());
            assert_eq!(run_queries(&mut loaded), run_queries(&mut built), "{context}");
            assert_eq!(loaded.get_index_bytes(), built.get_index_bytes(), "{context}");
            assert!(loaded.to_bytes() == bytes, "{context}");
        }
    }
}

#[test]
fn successor_lists_and_their_boxes_are_restored() {
    // On a map with few corners `jps-plus` stores lists, and on a random one jump distances.
    for generator in [MapGenerator::Rooms, MapGenerator::Random] {
        let grid = generator.generate_grid(90, 70, 1).unwrap();
        let algorithm = build_algorithm("jps-plus:bounding=reachable");
        let mut built = Finder::new(algorithm, &grid, Moves::Octile).unwrap();
        let mut loaded = load_with_header(&built.to_bytes(), &grid);
        assert_eq!(run_queries(&mut loaded), run_queries(&mut built));
    }
}

#[test]
fn loading_does_not_preprocess_and_observes_budget() {
    let [.., grid] = generate_grids(23, 14);
    for (spec, movement) in [
        ("hub-labels", Movement::AnyAngle),
        ("ch", Moves::Octile.into()),
        ("jps:landmarks=2", Moves::Octile.into()),
    ] {
        let bytes = save_to_bytes(build_algorithm(spec), &grid, movement);
        let load =
            |budget| Prepared::from_bytes(&bytes, build_algorithm(spec), &grid, movement, &budget);
        let reject_progress = std::sync::Arc::new(|phase: &str, _| panic!("{phase}"));
        assert!(load(Budget::default().with_progress(reject_progress)).is_ok());
        let error = load(Budget::new(Duration::MAX, 100)).err();
        assert!(matches!(error, Some(IndexFileError::Build(BuildError::MemoryLimit(100)))));
    }
}

#[test]
fn patched_index_loads_for_patched_map_only_and_accepts_more_patches() {
    let walls =
        [(8, 5), (12, 2)].map(|cell| Patch::new(cell, Grid::from_rows(&["##"; 3]).unwrap()));
    let agent = Moves::Octile.with_agent_sizes([1, 2]);
    for (algorithm, grid) in
        list_algorithms().into_iter().cartesian_product(&generate_grids(23, 14))
    {
        let Ok(mut patched) = Finder::new(algorithm.clone(), grid, agent.clone()) else { continue };
        patched.apply_patch(&walls[0]).unwrap();
        run_queries(&mut patched);
        let bytes = patched.to_bytes();
        let error = get_load_error(&bytes, algorithm.clone(), grid, agent.clone());
        assert!(matches!(
            error,
            Some(IndexFileError::Mismatch { field: HeaderField::MapCells, .. })
        ));

        let mut loaded = load_with_header(&bytes, patched.get_grid());
        let mut built = Finder::new(algorithm.clone(), patched.get_grid(), agent.clone()).unwrap();
        assert_eq!(run_queries(&mut loaded), run_queries(&mut built), "{}", algorithm.name());
        for finder in [&mut loaded, &mut built] {
            finder.apply_patch(&walls[1]).unwrap();
        }
        assert_eq!(run_queries(&mut loaded), run_queries(&mut built), "{}", algorithm.name());
    }
}

/// A patched grid keeps the cost range of its overwritten cells, and an equal new grid does not.
#[test]
fn index_is_rebuilt_for_equal_map_with_another_cost_range() {
    let [terrain_grid, _, uniform_grid] = generate_grids(23, 14);
    let cell = uniform_grid.iter_points().find(|&cell| uniform_grid.is_free(cell)).unwrap();
    let create_patch = |cost| Patch::new(cell, Grid::with_costs(1, 1, vec![cost]).unwrap());
    for (spec, grid) in ["astar:landmarks=4", "jps-plus"]
        .into_iter()
        .cartesian_product([terrain_grid, uniform_grid])
    {
        let mut patched = Finder::new(build_algorithm(spec), &grid, Moves::Octile).unwrap();
        patched.apply_patches(&[create_patch(0.25), create_patch(1.0)]).unwrap();
        let equal_grid =
            patched.get_grid().build_with_costs(23, 14, |cell| grid.get_cost(cell)).unwrap();
        let mut built = Finder::new(build_algorithm(spec), &equal_grid, Moves::Octile).unwrap();
        let mut loaded = load_with_header(&patched.to_bytes(), &equal_grid);
        assert_eq!(run_queries(&mut loaded), run_queries(&mut built), "{spec}");
    }
}

#[test]
fn mismatch_names_field_and_both_values() {
    use HeaderField::{AgentSizes, CostRule as Rule, MapCells, MapCosts, MapSize, Parameters};
    let [grid, other_costs, uniform_grid] = generate_grids(9, 7);
    let (spec, octile) = ("astar:landmarks=2", AgentSpec::from(Moves::Octile));
    let bytes = save_to_bytes(build_algorithm(spec), &grid, Moves::Octile);
    let assert_mismatch =
        |spec: &str, grid: &Grid, agent: &AgentSpec, expected_field, values: &str| {
            let error = get_load_error(&bytes, build_algorithm(spec), grid, agent.clone()).unwrap();
            assert!(
                matches!(error, IndexFileError::Mismatch { field, .. } if field == expected_field),
                "{error}"
            );
            assert!(error.to_string().contains(values), "{error}");
        };
    assert_mismatch(
        "bae:landmarks=2",
        &grid,
        &octile,
        HeaderField::Algorithm,
        "expected bae, found astar",
    );
    assert_mismatch("astar", &grid, &octile, Parameters, "expected landmarks=0, found landmarks=2");
    assert_mismatch(
        spec,
        &grid,
        &Moves::King.into(),
        HeaderField::Movement,
        "expected king, found octile",
    );
    assert_mismatch(
        spec,
        &grid,
        &Moves::Octile.with_agent_size(2),
        AgentSizes,
        "expected [2], found [1]",
    );
    assert_mismatch(spec, &grid, &create_inflated_agent(), HeaderField::Inflation, "found none");

    let mut other_cells = grid.clone();
    let free_cell = grid.iter_points().find(|&cell| grid.is_free(cell)).unwrap();
    other_cells.apply_patch(&Patch::from_cell(free_cell, false)).unwrap();
    for (other_grid, field, values) in [
        (&generate_grids(7, 9)[0], MapSize, "expected 7x9, found 9x7"),
        (&other_cells, MapCells, "hash of the cells"),
        (&uniform_grid, Rule, "expected none (no terrain), found touched"),
        (&grid.under(CostRule::Ends), Rule, "expected ends, found touched"),
        (&other_costs.under(CostRule::Touched), MapCosts, "hash of the cell costs"),
    ] {
        assert_mismatch(spec, other_grid, &octile, field, values);
    }

    let (mut edited_bytes, offsets) = (bytes.clone(), find_checksum_offsets(&bytes));
    edited_bytes[offsets[0] + 8] = b'X';
    forge_checksums(&mut edited_bytes, &offsets);
    let error = IndexHeader::from_bytes(&edited_bytes).unwrap_err();
    assert!(
        matches!(error, IndexFileError::Mismatch { field: HeaderField::Version, .. }),
        "{error}"
    );
}

#[test]
fn spellings_of_one_configuration_have_same_identity() {
    let identity = AlgorithmIdentity::new(&AStar.with("landmarks", "8").unwrap());
    assert_eq!(identity, AlgorithmIdentity::new(&build_algorithm("ASTAR:landmarks=8.0:weight=1")));
    assert_ne!(identity, AlgorithmIdentity::new(&AStar));
}

#[test]
fn smoothed_algorithm_stores_and_checks_inner_algorithm() {
    let [.., grid] = generate_grids(9, 7);
    let create_algorithm = |count| Smoothed(Jps.with("landmarks", count).unwrap());
    let bytes = save_to_bytes(create_algorithm("2"), &grid, Movement::AnyAngle);
    let budget = Budget::default();
    let loaded =
        Prepared::from_bytes(&bytes, create_algorithm("2"), &grid, Movement::AnyAngle, &budget);
    assert_eq!(loaded.unwrap().to_bytes(), bytes);
    let error = get_load_error(&bytes, create_algorithm("3"), &grid, Movement::AnyAngle).unwrap();
    assert!(error.to_string().contains("expected landmarks=3, found landmarks=2"), "{error}");
}

#[test]
fn save_replaces_file_and_leaves_no_temporary_file() {
    let (directory, [.., grid]) = (tempfile::tempdir().unwrap(), generate_grids(9, 7));
    let finder = Finder::new(build_algorithm("ch"), &grid, Moves::Octile).unwrap();
    let load = |path| Finder::load(path, build_algorithm("ch"), &grid, Moves::Octile).err();
    let [path, subdirectory] = ["a.index", "b"].map(|name| directory.path().join(name));
    assert!(matches!(load(&path), Some(IndexFileError::Io(_))));
    std::fs::write(&path, "type octile").unwrap();
    assert!(matches!(load(&path), Some(IndexFileError::NotAnIndexFile)));
    finder.save(&path).unwrap();
    assert!(load(&path).is_none());
    assert_eq!(std::fs::read(&path).unwrap(), finder.to_bytes());

    std::fs::create_dir(&subdirectory).unwrap();
    assert!(finder.save(&subdirectory).is_err());
    assert_eq!(directory.path().read_dir().unwrap().count(), 2);
}

/// No checksum detects that an older file has the same layout and another meaning.
#[test]
fn stored_tables_change_only_with_format_number() {
    let mut hasher = XxHash3_64::new();
    for (spec, grid, movement) in list_small_problems() {
        let bytes = save_to_bytes(build_algorithm(spec), &grid, movement);
        // The first two records are the version, and every checksum depends on it.
        for &[previous_offset, offset] in find_checksum_offsets(&bytes)[1..].array_windows() {
            hasher.write(&bytes[previous_offset + 8..offset]);
        }
    }
    let hint = "increase the format number in index_file/header.rs, and update this hash";
    assert_eq!(format!("{:016x}", hasher.finish()), "5a5cfa35e2dc283f", "{hint}");
}

/// `PATHLAB_INDEX_MUTATIONS` sets the number of mutations of each file.
#[test]
fn loader_rejects_damaged_files_and_never_panics() {
    let mutation_count =
        std::env::var("PATHLAB_INDEX_MUTATIONS").map_or(300, |text| text.parse().unwrap());
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for (spec, ref grid, movement) in list_small_problems() {
        let algorithm = build_algorithm(spec);
        let bytes = save_to_bytes(algorithm.clone(), grid, movement);
        let load = |bytes: &[u8]| get_load_error(bytes, algorithm.clone(), grid, movement);
        for length in 0..bytes.len() {
            let error = load(&bytes[..length]);
            assert!(matches!(error, Some(IndexFileError::Truncated { .. })), "{spec}: {error:?}");
        }
        assert!(matches!(load(&[&bytes[..], &[0]].concat()), Some(IndexFileError::Invalid(_))));

        let checksum_offsets = find_checksum_offsets(&bytes);
        for _ in 0..mutation_count {
            let (mut edited_bytes, offset) = (bytes.clone(), rng.random_range(0..bytes.len()));
            if rng.random() {
                edited_bytes[offset] ^= 1 << rng.random_range(0..8);
            } else {
                let end = bytes.len().min(offset + rng.random_range(1..=16));
                edited_bytes[offset..end].fill([0, 0xff, rng.random()][rng.random_range(0..3)]);
            }
            match load(&edited_bytes) {
                Some(IndexFileError::Corrupted { .. } | IndexFileError::NotAnIndexFile) => {}
                error => assert!(edited_bytes == bytes, "{spec}, byte {offset}: {error:?}"),
            }
            // With matching checksums, the edit reaches the code behind them.
            forge_checksums(&mut edited_bytes, &checksum_offsets);
            load(&edited_bytes);
        }
    }
}
