//! The options of a run, in groups that other commands can reuse.
// The doc comments on fields are help text, which is not Markdown.
#![allow(clippy::doc_markdown)]

use std::path::PathBuf;
use std::time::Duration;

use pathlab_core::{CostRule, CostTable, Movement};
use serde::{Deserialize, Serialize};

use crate::choices::{Headers, Separator};
use crate::location::{Location, Radius};
use crate::merge::{Merge, implement_merge};
use crate::presentation::Presentation;
use crate::spec::SolverSpec;
use crate::values::{
    AgentSize, BoundedInteger, CostMapping, CostRuleOption, CostTableOption, LineRange,
    MovementOption, NamedValue, NonNegativeNumber, Percent, Shard, SizeLimit, TimeLimit,
};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(2);
const DEFAULT_QUERY_COUNT: usize = 200;
const DEFAULT_SEED: u64 = 1;

/// Every option of `pathlab run`. An unset option has its default value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, rename_all = "kebab-case")]
pub struct Experiment {
    /// An experiment.toml; scenario files, directories or data set names; or maps: Moving AI maps, images, ROS maps, GIS rasters, text grids, arrays, and Tiled or LDtk maps [default: the starter set]
    #[cfg_attr(feature = "cli", arg(value_name = "INPUT"))]
    pub inputs: Vec<PathBuf>,
    /// Output directory [default: a new directory under reports/]
    #[cfg_attr(feature = "cli", arg(long, value_name = "DIR"))]
    pub out: Option<PathBuf>,
    /// Resume the interrupted run in --out, with its stored options
    #[cfg_attr(feature = "cli", arg(long))]
    #[serde(skip)]
    pub resume: bool,
    /// Run only shard I of N; `pathlab merge` combines the shards
    #[cfg_attr(feature = "cli", arg(long, value_name = "I/N"))]
    pub shard: Option<Shard>,
    /// Write only the CSV files, without a report
    #[cfg_attr(feature = "cli", arg(long))]
    pub no_report: bool,
    /// The size of the thread pool.
    #[cfg_attr(feature = "cli", command(flatten))]
    #[serde(flatten)]
    pub threads: ThreadOptions,
    /// The options that determine the result rows.
    #[cfg_attr(feature = "cli", command(flatten))]
    #[serde(flatten)]
    pub config: RunConfig,
    /// The options of the report.
    #[cfg_attr(feature = "cli", command(flatten))]
    #[serde(flatten)]
    pub presentation: Presentation,
}

implement_merge!(Experiment {
    inputs,
    out,
    resume,
    shard,
    no_report,
    threads,
    config,
    presentation
});

/// The options that determine a run's rows. They cannot change when the run is resumed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, rename_all = "kebab-case")]
pub struct RunConfig {
    /// Sample N queries per scenario, evenly spaced by path length
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub sample: Option<BoundedInteger<1, { u64::MAX }>>,
    /// Run all queries N times, and report each query's median time [default: 1]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub repeat: Option<BoundedInteger<1, 100_000>>,
    /// Run naive and naive-4 on every query of a large map, instead of a sample
    #[cfg_attr(feature = "cli", arg(long))]
    pub no_skip: bool,
    /// Do not fail the run if a scenario's reference cost is wrong
    #[cfg_attr(feature = "cli", arg(long))]
    pub ignore_reference: bool,
    /// Count each query's necessary expansions, the nodes with f < C*, at the cost of one untimed search
    #[cfg_attr(feature = "cli", arg(long))]
    pub count_necessary: bool,
    /// The solvers, movement model and costs.
    #[cfg_attr(feature = "cli", command(flatten))]
    #[serde(flatten)]
    pub solvers: SolverOptions,
    /// The time and memory limits.
    #[cfg_attr(feature = "cli", command(flatten))]
    #[serde(flatten)]
    pub limits: LimitOptions,
    /// How map files are converted to grids.
    #[cfg_attr(feature = "cli", command(flatten))]
    #[serde(flatten)]
    pub import: ImportOptions,
    /// How queries are generated for a map without a scenario.
    #[cfg_attr(feature = "cli", command(flatten))]
    #[serde(flatten)]
    pub query_generation: QueryGenerationOptions,
}

implement_merge!(RunConfig {
    sample,
    repeat,
    no_skip,
    ignore_reference,
    count_necessary,
    solvers,
    limits,
    import,
    query_generation
});

/// The solvers to run, and the movement model and costs that they use.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, rename_all = "kebab-case")]
#[cfg_attr(feature = "cli", command(next_help_heading = "Solvers"))]
pub struct SolverOptions {
    /// Algorithms to run, such as jps,astar:weight=1/1.5; `pathlab algorithms` lists them
    #[cfg_attr(feature = "cli", arg(long, value_name = "A,B", value_delimiter = ','))]
    pub algo: Vec<SolverSpec>,
    /// Movement model: octile, octile-cut, octile-squeeze, four, king or any-angle [default: octile]
    #[cfg_attr(feature = "cli", arg(long, value_name = "MODEL"))]
    pub moves: Option<MovementOption>,
    /// Side of a square agent in cells, from 1 to 255; its position is its top left cell [default: 1]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub agent_size: Option<AgentSize>,
    /// Cell costs by character, number, tile id or colour, such as S=3,W=5,T=blocked, or a TOML file of them
    #[cfg_attr(feature = "cli", arg(long, value_name = "COSTS", allow_hyphen_values = true))]
    pub terrain: Option<CostTableOption>,
    /// The cells that determine a step's cost: touched (all four, for a diagonal step), ends, or entered [default: the map's rule; ends for a GIS raster; otherwise touched]
    #[cfg_attr(feature = "cli", arg(long, value_name = "RULE"))]
    pub cost_rule: Option<CostRuleOption>,
    /// Add an external solver that implements the line protocol, such as mine='python3 mine.py'
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "NAME=COMMAND", allow_hyphen_values = true)
    )]
    pub solver: Vec<NamedValue>,
    /// Add each program or subdirectory in DIR as an external solver, named after its file
    #[cfg_attr(feature = "cli", arg(long, value_name = "DIR"))]
    pub solvers: Vec<PathBuf>,
    /// Add a Grid-based Path Planning Competition entry as an external solver
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "NAME=EXECUTABLE", allow_hyphen_values = true)
    )]
    pub gppc: Vec<NamedValue>,
    /// Suboptimality bound of an external solver, as a multiple of the optimal cost, or `inf` for no bound
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME=FACTOR", allow_hyphen_values = true))]
    pub bound: Vec<NamedValue>,
    /// Working directory of each --solver [default: the current directory, or the experiment file's]
    #[cfg_attr(feature = "cli", arg(long, value_name = "DIR"))]
    pub solver_dir: Option<PathBuf>,
}

implement_merge!(SolverOptions {
    algo,
    moves,
    agent_size,
    terrain,
    cost_rule,
    solver,
    solvers,
    gppc,
    bound,
    solver_dir
});

/// Time and memory limits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, rename_all = "kebab-case")]
#[cfg_attr(feature = "cli", command(next_help_heading = "Resource limits"))]
pub struct LimitOptions {
    /// Time limit for one query [default: 2s]
    #[cfg_attr(feature = "cli", arg(long, value_name = "TIME"))]
    pub timeout: Option<TimeLimit>,
    /// Time limit for preprocessing one map [default: 5m; for an external solver, 10s plus 60s per million cells]
    #[cfg_attr(feature = "cli", arg(long, value_name = "TIME"))]
    pub prepare_timeout: Option<TimeLimit>,
    /// Memory limit for one map's index (landmarks, subgoals or labels), such as 8GB [default: a quarter of the free memory]
    #[cfg_attr(feature = "cli", arg(long, value_name = "SIZE"))]
    pub prepare_memory: Option<SizeLimit>,
}

implement_merge!(LimitOptions { timeout, prepare_timeout, prepare_memory });

/// How a map file is converted to a grid, where the file format does not specify it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, rename_all = "kebab-case")]
#[cfg_attr(feature = "cli", command(next_help_heading = "Map import"))]
pub struct ImportOptions {
    /// Minimum brightness of a light pixel in an image, from 0 to 255 [default: 128]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub threshold: Option<BoundedInteger<0, 255>>,
    /// Treat an image's dark pixels as free, and its light pixels as blocked
    #[cfg_attr(feature = "cli", arg(long))]
    pub invert: bool,
    /// Treat a ROS map's unknown cells as free instead of blocked
    #[cfg_attr(feature = "cli", arg(long))]
    pub unknown_free: bool,
    /// Symbols of free cells, such as 0 or X,I,E; write `space`, `comma`, or `blank` for an empty cell
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)
    )]
    pub passable: Vec<String>,
    /// Symbols of blocked cells, such as the Tiled ids 3,4,17
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)
    )]
    pub blocked: Vec<String>,
    /// Use a grid's numbers, an image's brightness or a ROS map's occupancy as cell costs: unchanged with `values`, or rescaled to a range such as 1..10. --blocked gives the value of an obstacle
    #[cfg_attr(feature = "cli", arg(long, value_name = "values|A..B"))]
    pub costs: Option<CostMapping>,
    /// The Tiled layers to combine, such as Walls,Trees; or the LDtk layer, JSON key or GeoTIFF band that contains the grid
    #[cfg_attr(feature = "cli", arg(long, value_name = "A,B"))]
    pub layer: Option<String>,
    /// Block the Tiled tiles for which this custom property is true
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub blocked_property: Option<String>,
    /// Use this custom property of the Tiled tiles as the cell cost
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub cost_property: Option<String>,
    /// Block the Tiled tiles that have a collision shape in their tileset
    #[cfg_attr(feature = "cli", arg(long))]
    pub collision_shapes: bool,
    /// The range of lines in a text file that contains the grid, such as 3-12
    #[cfg_attr(feature = "cli", arg(long, value_name = "A-B"))]
    pub lines: Option<LineRange>,
    /// Position of a text grid's column and row headers: none, top, left or both
    #[cfg_attr(feature = "cli", arg(long, value_name = "POSITION"))]
    pub headers: Option<Headers>,
    /// Delimiter between a text grid's cells: none, space, tab, comma, semicolon or bar
    #[cfg_attr(feature = "cli", arg(long, value_name = "DELIMITER"))]
    pub separator: Option<Separator>,
    /// Generate queries only among the cells reachable from this location: X,Y, a marker symbol, a colour, a Tiled object, or world coordinates such as 2.5m,-1m
    #[cfg_attr(feature = "cli", arg(long, value_name = "LOCATION", allow_hyphen_values = true))]
    pub within: Option<Location>,
    /// The minimum distance from a path to a blocked cell, such as 0.35m or 12px. Without a unit, it is in metres for a ROS map, and otherwise in cells
    #[cfg_attr(feature = "cli", arg(long, value_name = "R"))]
    pub radius: Option<Radius>,
    /// Add a cost to the cells within this distance of a blocked cell, which decays exponentially beyond --radius. Its units are those of --radius
    #[cfg_attr(feature = "cli", arg(long, value_name = "R"))]
    pub inflation_radius: Option<Radius>,
    /// The decay rate of the inflation cost, per unit of --inflation-radius [default: the rate that leaves 5% at --inflation-radius]
    #[cfg_attr(feature = "cli", arg(long, value_name = "RATE"))]
    pub inflation_decay: Option<NonNegativeNumber>,
    /// The maximum inflation cost, which is added to a cell at the distance --radius, from 0.01 to 999 [default: 10]
    #[cfg_attr(feature = "cli", arg(long, value_name = "COST"))]
    pub inflation_cost: Option<NonNegativeNumber>,
}

implement_merge!(ImportOptions {
    threshold,
    invert,
    unknown_free,
    passable,
    blocked,
    costs,
    layer,
    blocked_property,
    cost_property,
    collision_shapes,
    lines,
    headers,
    separator,
    within,
    radius,
    inflation_radius,
    inflation_decay,
    inflation_cost
});

/// How queries are generated for a map without a scenario.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, rename_all = "kebab-case")]
#[cfg_attr(feature = "cli", command(next_help_heading = "Query generation"))]
pub struct QueryGenerationOptions {
    /// Number of queries to generate for a map without a scenario [default: 200]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub queries: Option<BoundedInteger<1, 1_000_000>>,
    /// Percentage of queries that have no path, such as 10%; they are added to those of a scenario [default: 0%; 5% for `check` on the starter set]
    #[cfg_attr(feature = "cli", arg(long, value_name = "PERCENT"))]
    pub unreachable: Option<Percent<100>>,
    /// Random seed for generated queries and maps [default: 1]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub seed: Option<BoundedInteger<0, { u64::MAX }>>,
}

implement_merge!(QueryGenerationOptions { queries, unreachable, seed });

/// The size of the thread pool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, rename_all = "kebab-case")]
pub struct ThreadOptions {
    /// Number of threads [default: one per core]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub threads: Option<BoundedInteger<1, 1024>>,
}

implement_merge!(ThreadOptions { threads });

impl Experiment {
    /// Merges these options over `base`: each option that is unset in `self` is taken from `base`.
    pub fn merge_over(mut self, mut base: Self) -> Self {
        // The base's working directory applies only to the base's solver commands.
        let (solvers, base_solvers) = (&self.config.solvers, &mut base.config.solvers);
        if !solvers.solver.is_empty() && solvers.solver != base_solvers.solver {
            base_solvers.solver_dir = None;
        }
        self.merge(base);
        self
    }

    /// Sets default values explicitly, so that a stored experiment is unaffected if a later release
    /// changes them.
    pub fn resolve_defaults(&mut self) {
        let RunConfig { repeat, solvers, limits, query_generation, .. } = &mut self.config;
        repeat.get_or_insert(BoundedInteger(1));
        solvers.moves.get_or_insert(MovementOption(Movement::default()));
        // Size 1 is stored as unset, as in the runs of releases that have no such option.
        solvers.agent_size.take_if(|size| size.0 == 1);
        limits.timeout.get_or_insert(TimeLimit(DEFAULT_TIMEOUT));
        query_generation.queries.get_or_insert(BoundedInteger(DEFAULT_QUERY_COUNT as u64));
        query_generation.seed.get_or_insert(BoundedInteger(DEFAULT_SEED));
        query_generation.unreachable.get_or_insert(Percent(0.0));
        self.presentation.style.preset.get_or_insert_default();
    }
}

impl RunConfig {
    /// Returns the number of times that each query is run.
    pub fn get_repeat_count(&self) -> u32 {
        self.repeat.map_or(1, |count| count.0 as u32)
    }
}

impl SolverOptions {
    /// Returns the movement model, or the default.
    pub fn get_movement(&self) -> Movement {
        self.moves.map_or_default(|movement| movement.0)
    }

    /// Returns the agent size, or the default.
    pub fn get_agent_size(&self) -> usize {
        self.agent_size.map_or(1, |size| size.0 as usize)
    }

    /// Whether `--solver`, `--solvers` or `--gppc` is set.
    pub fn has_external_solvers(&self) -> bool {
        !self.solver.is_empty() || !self.solvers.is_empty() || !self.gppc.is_empty()
    }

    /// Returns the table of `--terrain`, if it is set.
    pub fn get_cost_table(&self) -> Option<&CostTable> {
        self.terrain.as_ref().map(|cost_table| &cost_table.0)
    }

    /// Returns the rule of `--cost-rule`, if it is set.
    pub fn get_cost_rule(&self) -> Option<CostRule> {
        self.cost_rule.map(|cost_rule| cost_rule.0)
    }

    /// Describes the movement model, the agent size and the costs. Optimal costs are comparable only
    /// between runs with the same description.
    pub fn describe_cost_model(&self) -> String {
        let terrain = self.get_cost_table().map_or_default(|table| format!(", terrain {table}"));
        let cost_rule = self.cost_rule.map_or_default(|rule| format!(", cost rule {rule}"));
        let agent = match self.get_agent_size() {
            1 => String::new(),
            size => format!(", agent size {size}"),
        };
        format!("{}{agent}{terrain}{cost_rule}", self.get_movement())
    }
}

impl LimitOptions {
    /// Returns the time limit for one query, or the default.
    pub fn get_timeout(&self) -> Duration {
        self.timeout.map_or(DEFAULT_TIMEOUT, |timeout| timeout.0)
    }
}

impl QueryGenerationOptions {
    /// Creates options for `query_count` queries that all have a path.
    pub fn new(query_count: u64, seed: u64) -> Self {
        Self {
            queries: Some(BoundedInteger(query_count)),
            unreachable: None,
            seed: Some(BoundedInteger(seed)),
        }
    }

    /// Returns the number of queries to generate, or the default.
    pub fn get_query_count(&self) -> usize {
        self.queries.map_or(DEFAULT_QUERY_COUNT, |count| count.0 as usize)
    }

    /// Returns the requested fraction, from 0 to 1, of queries with no octile path. It applies only
    /// to a map on which such queries exist.
    pub fn get_unreachable_fraction(&self) -> f64 {
        self.unreachable.map_or(0.0, Percent::to_fraction)
    }

    /// Returns the random seed, or the default. Equal seeds generate equal queries.
    pub fn get_seed(&self) -> u64 {
        self.seed.map_or(DEFAULT_SEED, |seed| seed.0)
    }
}
