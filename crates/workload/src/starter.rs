//! The built-in data sets. `starter` has five maps that are small enough for the naive algorithms,
//! `starter-terrain` has one map with cell costs, and `starter-dynamic` has one dynamic scenario for
//! each edit workload.
//!
//! They are generated on first use, so an installed program needs no data files. The directory
//! `datasets/starter` contains the same bytes as `starter`.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use pathlab_experiment::QueryGenerationOptions;
use pathlab_formats::Source;
use pathlab_generators::MapGenerator;

use crate::{EditGenerator, EditWorkload, QueryGenerator};

/// The name of the default data set.
pub const DATASET_NAME: &str = "starter";
const TERRAIN_DATASET_NAME: &str = "starter-terrain";
const DYNAMIC_DATASET_NAME: &str = "starter-dynamic";

const GENERATORS: [MapGenerator; 5] = [
    MapGenerator::Rooms,
    MapGenerator::Maze,
    MapGenerator::Random,
    MapGenerator::Caves,
    MapGenerator::City,
];
const WIDTH: usize = 95;
const HEIGHT: usize = 71;
const SEED: u64 = 1;

const DYNAMIC_SCENARIOS: [(MapGenerator, EditWorkload); 3] = [
    (MapGenerator::Rooms, EditWorkload::Doors { queries_per_update: 10 }),
    (MapGenerator::Caves, EditWorkload::Buildings { queries_per_update: 10 }),
    (MapGenerator::Maze, EditWorkload::Navigation { sensor_radius: 5 }),
];
const DYNAMIC_QUERY_COUNT: usize = 200;

/// The name and the content of each file in a data set.
type LazyFiles = LazyLock<Vec<(String, String)>>;

static FILES: LazyFiles =
    LazyLock::new(|| GENERATORS.into_iter().flat_map(generate_files).collect());
static TERRAIN_FILES: LazyFiles = LazyLock::new(|| generate_files(MapGenerator::Terrain).into());
static DYNAMIC_FILES: LazyFiles =
    LazyLock::new(|| DYNAMIC_SCENARIOS.into_iter().flat_map(generate_dynamic_files).collect());

fn generate_dynamic_files(
    (generator, workload): (MapGenerator, EditWorkload),
) -> [(String, String); 2] {
    let grid = generator.generate_grid(WIDTH, HEIGHT, SEED).expect("the size is within the limits");
    let query_generator = QueryGenerator::new(&grid);
    let generated = EditGenerator { query_generator, query_count: DYNAMIC_QUERY_COUNT, seed: SEED }
        .generate_scenario(workload)
        .expect("the map suits the workload");
    let [patch_name, scenario_name] =
        ["patch", "scen"].map(|extension| format!("{}.{extension}", workload.get_name()));
    let texts = generated.scenario.format_files(&patch_name).expect("the patches fit the map");
    [(patch_name, texts.patches), (scenario_name, texts.scenario)]
}

fn generate_files(generator: MapGenerator) -> [(String, String); 2] {
    let grid = generator.generate_grid(WIDTH, HEIGHT, SEED).expect("the size is within the limits");
    let map_name = format!("{}.map", generator.get_name());
    QueryGenerator::new(&grid).generate_files(&map_name, &QueryGenerationOptions::default())
}

/// Whether `input_paths` denote the whole of `starter`, and nothing else.
pub fn is_starter_set(input_paths: &[PathBuf]) -> bool {
    input_paths.iter().all(|path| path == Path::new(DATASET_NAME) && !path.is_dir())
}

/// Yields the name and the content of each file in `starter`.
pub fn list_files() -> impl Iterator<Item = (&'static str, &'static str)> {
    list_dataset_files(Path::new(DATASET_NAME))
}

/// Yields the name and the content of each file in `dataset`, or nothing if it is not built in.
pub fn list_dataset_files(
    dataset: &Path,
) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
    let datasets = [
        (DATASET_NAME, &FILES),
        (TERRAIN_DATASET_NAME, &TERRAIN_FILES),
        (DYNAMIC_DATASET_NAME, &DYNAMIC_FILES),
    ];
    let matching_dataset = datasets.into_iter().find(|(name, _)| dataset == Path::new(name));
    matching_dataset
        .into_iter()
        .flat_map(|(_, files)| files.iter())
        .map(|(file_name, content)| (file_name.as_str(), content.as_str()))
}

/// Returns the built-in file at `path`, such as `starter/maze.map`.
pub fn get_source(path: &Path) -> Option<Source> {
    let (_, content) =
        list_dataset_files(path.parent()?).find(|&(file_name, _)| path.ends_with(file_name))?;
    Some(Source::Embedded(path.to_owned(), content))
}
