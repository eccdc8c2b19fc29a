//! The content of `run.json`. `docs/results.md` describes its keys.

use std::collections::BTreeMap;

use pathlab_experiment::{Experiment, ParameterSetting, Shard, SolverSpec};
use serde::{Deserialize, Serialize};

/// The format version of a run that needs no later one.
const DEFAULT_FORMAT_VERSION: u32 = 2;
/// The format version of a run with a dynamic map or an agent size. A reader of version 2 would
/// ignore `update_ns` or the size, and so misrank the solvers or add rows for another problem.
pub(crate) const MAX_FORMAT_VERSION: u32 = 3;

/// The metadata of a run: everything except its rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Manifest {
    /// The version of the run directory format.
    pub format_version: u32,
    /// False until the last row is written.
    #[serde(rename = "complete")]
    pub is_complete: bool,
    /// The number of rows in `results.csv` when the run is complete.
    #[serde(rename = "rows")]
    pub row_count: u64,
    /// The command line that started the run.
    pub command: Vec<String>,
    /// The name or path that starts the program from any directory.
    pub program: Option<String>,
    /// The timestamp of the first invocation.
    #[serde(rename = "started")]
    pub start_time: String,
    /// The random seed of generated queries.
    pub seed: u64,
    /// The number of threads in the first invocation.
    #[serde(rename = "threads")]
    pub thread_count: usize,
    /// Version and build information, by component.
    pub versions: BTreeMap<String, String>,
    /// The machine of the first invocation.
    pub machine: Machine,
    /// The shard, if this directory contains only part of a run.
    pub shard: Option<Shard>,
    /// The first invocation, each later one and, after a merge, those of every shard.
    #[serde(rename = "starts")]
    pub invocations: Vec<InvocationInfo>,
    /// True for `run`, and false for `check`.
    #[serde(rename = "timed")]
    pub is_timed: bool,
    /// The options of the run.
    pub options: Experiment,
    /// The solvers, in the order of each query's rows.
    #[serde(rename = "algorithms")]
    pub solvers: Vec<SolverInfo>,
    /// The solvers that were excluded from the default selection.
    pub excluded_solvers: Vec<ExcludedSolver>,
    /// The sources of the queries.
    pub scenarios: Vec<ScenarioInfo>,
    /// The maps, in row order.
    pub maps: Vec<MapInfo>,
    /// The reasons why a map may not have been imported as the user intends.
    pub warnings: Vec<String>,
}

impl Manifest {
    /// Returns the lowest format version that can represent a run of `options` on `maps`.
    pub fn select_format_version(options: &Experiment, maps: &[MapInfo]) -> u32 {
        let has_large_agent = options.config.solvers.get_agent_size() > 1;
        let has_dynamic_map = maps.iter().any(MapInfo::is_dynamic);
        if has_dynamic_map || has_large_agent { MAX_FORMAT_VERSION } else { DEFAULT_FORMAT_VERSION }
    }

    /// Returns the subcommand that creates a run of this type: `run` or `check`.
    pub fn get_command_name(&self) -> &'static str {
        if self.is_timed { "run" } else { "check" }
    }

    /// Returns the maximum [`MapInfo::tolerance`] over all maps.
    pub fn get_max_tolerance(&self) -> f64 {
        self.maps.iter().map(|map| map.tolerance).fold(0.0, f64::max)
    }

    /// See [`pathlab_experiment::SolverOptions::describe_cost_model`].
    pub fn describe_cost_model(&self) -> String {
        self.options.config.solvers.describe_cost_model()
    }
}

/// One invocation of pathlab that started, resumed or extended a run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct InvocationInfo {
    /// The timestamp of its start.
    pub time: String,
    /// The shard that it ran, if any.
    pub shard: Option<Shard>,
    /// The number of threads.
    #[serde(rename = "threads")]
    pub thread_count: usize,
    /// The machine that it ran on.
    pub machine: Machine,
    /// The version of pathlab.
    pub version: Option<String>,
}

/// The hardware and operating system of a machine.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Machine {
    /// The processor model.
    pub cpu: String,
    /// The number of cores.
    #[serde(rename = "cores")]
    pub core_count: usize,
    /// The operating system.
    pub os: String,
    /// The processor architecture.
    pub arch: String,
}

/// The metadata of a built-in or external solver.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SolverInfo {
    /// The value of the `algorithm` column in its rows.
    pub name: String,
    /// The name in the literature of a built-in algorithm with these parameters.
    pub published_name: Option<String>,
    /// The name and parameters that selected it.
    pub spec: SolverSpec,
    /// The value of every parameter, including defaults.
    pub parameters: BTreeMap<String, ParameterSetting>,
    /// A description of the suboptimality bound that its paths were validated against.
    #[serde(rename = "promise")]
    pub bound: String,
    /// Whether it measures and reports its own times.
    #[serde(rename = "self_timed")]
    pub is_self_timed: bool,
    /// Whether the user named or supplied it. If so, the run is unchecked if it answers no query.
    #[serde(rename = "asked_for")]
    pub is_requested: bool,
    /// The index in [`Manifest::invocations`] of the invocation that added it; 0 for the original
    /// solvers.
    #[serde(rename = "added")]
    pub invocation_index: usize,
    /// The command-line arguments that select it.
    pub arguments: Vec<String>,
    /// The shell command of a `--solver`.
    pub command: Option<String>,
    /// The hash of an external solver's executable or script, if the file was found.
    pub sha256: Option<String>,
    /// The hash of every file that the command of a `--solver` names, by its path in the command.
    pub file_hashes: Option<BTreeMap<String, String>>,
    /// Whether `stalled_ns` has been subtracted from its self-reported times.
    pub subtracts_preemption: bool,
}

impl SolverInfo {
    /// Infers the metadata from `name`, for a run directory that records nothing else.
    pub fn from_name(name: &str) -> Self {
        let spec = SolverSpec::from(name);
        Self {
            name: name.into(),
            parameters: spec.infer_settings(),
            spec,
            arguments: vec!["--algo".into(), name.into()],
            ..Self::default()
        }
    }
}

/// A user-supplied algorithm that would have run by default, but does not support the problem.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExcludedSolver {
    /// The solver's name.
    pub name: String,
    /// A sentence that names the solver and the unsupported feature.
    pub reason: String,
}

/// The metadata of a source of queries: a scenario file, or a map with generated queries.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ScenarioInfo {
    /// The value of the `dataset` column in its rows.
    pub dataset: String,
    /// The value of the `scenario` column in its rows.
    pub name: String,
    /// The path of the scenario file, or of the map if the queries were generated.
    pub path: String,
    /// The hash of the scenario file, or `None` if the queries were generated.
    pub sha256: Option<String>,
    /// Whether the file is a published Moving AI scenario.
    #[serde(rename = "published")]
    pub is_published: bool,
    /// A description of the reference costs, if they are not octile costs.
    #[serde(rename = "remark")]
    pub note: Option<String>,
}

/// The metadata of a map.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MapInfo {
    /// The value of the `dataset` column in its rows.
    pub dataset: String,
    /// The value of the `map` column in its rows.
    pub name: String,
    /// The path of the map file, or of the scenario file if the map is dynamic.
    pub path: String,
    /// The path of the patch file, if the map is dynamic. The other fields then describe the
    /// initial map, except that the images show the final one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub patch_path: Option<String>,
    /// The hash of the file at `path`, and of the files that it refers to.
    pub sha256: String,
    /// The hash of the imported grid.
    pub cells_sha256: Option<String>,
    /// A description of how the file was converted to a grid.
    #[serde(rename = "how_read")]
    pub import_summary: Option<String>,
    /// The width in cells.
    pub width: usize,
    /// The height in cells.
    pub height: usize,
    /// The number of free cells.
    #[serde(rename = "free_cells")]
    pub free_cell_count: usize,
    /// The relative difference up to which two path costs count as equal; 0 if costs are exact.
    pub tolerance: f64,
    /// The number of queries on this map in each repeat.
    #[serde(rename = "queries")]
    pub query_count: usize,
    /// A thumbnail as rows of digits, from `0` (all blocked) to `9` (all free).
    pub preview: Vec<String>,
    /// A Base64-encoded PNG image. A shard stores it only for the maps on which it has queries.
    #[serde(rename = "picture")]
    pub png_base64: Option<String>,
    /// The minimum and maximum cell cost, if `png_base64` shades cells by cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost_range: Option<(f64, f64)>,
}

impl MapInfo {
    /// Whether the map is patched between queries.
    pub fn is_dynamic(&self) -> bool {
        self.patch_path.is_some()
    }

    /// Returns the cost rule of a map with differing costs. Only the import summary records it.
    pub fn get_cost_rule_name(&self) -> Option<&str> {
        let (_, remainder) = self.import_summary.as_ref()?.rsplit_once("(--cost-rule ")?;
        remainder.split(')').next()
    }

    /// Whether the two grids are known to differ. If either hash is missing, only the dimensions,
    /// free cell counts and previews are compared.
    pub fn has_different_cells(&self, other: &Self) -> bool {
        // The hash of the cells covers only the initial state of a dynamic map.
        if self.is_dynamic() || other.is_dynamic() {
            return self.sha256 != other.sha256;
        }
        let get_sizes = |map: &Self| (map.width, map.height, map.free_cell_count);
        match (&self.cells_sha256, &other.cells_sha256) {
            (Some(hash), Some(other_hash)) => hash != other_hash,
            _ => get_sizes(self) != get_sizes(other) || self.preview != other.preview,
        }
    }
}
