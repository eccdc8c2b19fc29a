//! Preprocessing one map, and saving the index.

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use pathlab_core::{AgentSpec, Algorithm, Budget, Prepared};
use pathlab_experiment::{
    AgentSize, ImportOptions, LimitOptions, MovementOption, SizeLimit, SolverSpec, ThreadOptions,
    TimeLimit,
};
use pathlab_formats::InputError;
use pathlab_formats::import::MapInflation;
use pathlab_harness::ProgressListener;
use serde::{Deserialize, Serialize};

use crate::api::load_map::{CostOptions, import_single_map};
use crate::error::{RequestError, Result, SelectionError};
use crate::files::{check_can_create, write_file};
use crate::machine;
use crate::registry::Registry;

/// The options of [`build_index`].
#[derive(Args, Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct IndexRequest {
    /// A map of any supported format
    #[arg(value_name = "MAP")]
    pub file: PathBuf,
    /// The algorithm, such as hub-labels or astar:landmarks=8
    #[arg(long, value_name = "NAME")]
    pub algo: SolverSpec,
    /// The index file to write
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// Allow --out to overwrite a file
    #[arg(long)]
    pub force: bool,
    /// Movement model: octile, octile-cut, octile-squeeze, four, king or any-angle [default: octile]
    #[arg(long, value_name = "MODEL")]
    pub moves: Option<MovementOption>,
    /// The side length of a square agent, in cells; a list such as 1,2,4 stores an index for each [default: 1]
    #[arg(long, value_name = "N", value_delimiter = ',')]
    pub agent_size: Vec<AgentSize>,
    /// The cell costs
    #[command(flatten)]
    #[serde(flatten)]
    pub cost_options: CostOptions,
    /// Time limit for preprocessing [default: 5m]
    #[arg(long, value_name = "TIME")]
    pub prepare_timeout: Option<TimeLimit>,
    /// Memory limit for one index, such as 8GB [default: a quarter of the free memory]
    #[arg(long, value_name = "SIZE")]
    pub prepare_memory: Option<SizeLimit>,
    /// The size of the thread pool
    #[command(flatten)]
    #[serde(flatten)]
    pub threads: ThreadOptions,
    /// How to interpret the map file
    #[command(flatten)]
    #[serde(flatten)]
    pub import_options: ImportOptions,
}

/// The result of [`build_index`].
#[derive(Clone, Debug, Serialize)]
pub struct IndexOutput {
    /// The file that was written.
    pub file: PathBuf,
    /// Its size.
    pub file_bytes: usize,
    /// The algorithm's name.
    pub algorithm: String,
    /// If `false`, the file is only a header, and loading it rebuilds the index.
    pub has_tables: bool,
    /// The wall-clock time of preprocessing.
    pub build_seconds: f64,
    /// How the map file was interpreted, unless it is a Moving AI map that was read unchanged.
    pub import_summary: Option<String>,
    /// The warnings of the import.
    pub warnings: Vec<String>,
}

/// Preprocesses a map and saves the index, as `pathlab index build` does.
/// [`Pathfinder::load`](crate::Pathfinder::load) reads the file.
pub fn build_index(
    request: &IndexRequest,
    registry: &Registry,
    listener: &dyn ProgressListener,
) -> Result<IndexOutput> {
    let algorithm = registry.build(request.algo.clone()).map_err(SelectionError::from)?;
    check_can_create(&request.out, request.force)?;
    let movement = request.moves.map_or_default(|movement| movement.0);
    let source = pathlab_workload::resolve_map_source(&request.file)?;
    // The pathfinder inflates the map, so that a program loads the index with the original one.
    let import_options = ImportOptions {
        radius: None,
        inflation_radius: None,
        inflation_decay: None,
        inflation_cost: None,
        ..request.import_options.clone()
    };
    let importer = request.cost_options.create_importer(&import_options, Some(movement));
    let map = import_single_map(&importer, &source)?;
    let inflation =
        MapInflation::from_options(&request.import_options, map.transform, Some(movement))
            .map_err(|error| InputError::new(&source, error))?
            .map(|resolved| resolved.get_inflation());
    let agent = AgentSpec { movement, sizes: request.list_agent_sizes(), inflation };
    if map.grid.has_terrain() && !movement.supports_terrain() {
        return Err(RequestError::AnyAngleTerrain.into());
    }

    let (name, has_tables) = (algorithm.name(), algorithm.as_persistent().is_some());
    let mut budget = request.create_budget();
    if let Some(progress) = listener.on_build_start(&name, &source.to_string()) {
        budget = budget.with_progress(progress);
    }
    let start_time = Instant::now();
    let prepared = machine::run_in_thread_pool(&request.threads, || {
        Ok(Prepared::new(algorithm, &map.grid, agent, &budget)?)
    })?;
    let build_seconds = start_time.elapsed().as_secs_f64();

    let bytes = prepared.to_bytes();
    write_file(&request.out, &bytes, request.force)?;
    Ok(IndexOutput {
        file: request.out.clone(),
        file_bytes: bytes.len(),
        algorithm: name,
        has_tables,
        build_seconds,
        warnings: map.list_warnings(),
        import_summary: map.import_summary,
    })
}

impl IndexRequest {
    fn list_agent_sizes(&self) -> Vec<usize> {
        let sizes = self.agent_size.iter().map(|size| size.0 as usize);
        if self.agent_size.is_empty() { vec![1] } else { sizes.collect() }
    }

    fn create_budget(&self) -> Budget {
        let Self { prepare_timeout, prepare_memory, .. } = *self;
        let limits = machine::resolve_limits(&LimitOptions {
            timeout: None,
            prepare_timeout,
            prepare_memory,
        });
        let timeout = limits.preprocessing_timeout.unwrap_or(Budget::DEFAULT_TIME);
        Budget::new(timeout, limits.max_preprocessing_bytes)
    }
}
