//! The basic types of pathlab: a [`Grid`], the [`Moves`] allowed on it, exact [`Cost`]s, and the
//! [`Algorithm`] trait.

mod agent;
mod algorithm;
mod budget;
mod build_error;
mod capabilities;
mod cost;
mod cost_table;
mod distance_transform;
mod dyn_algorithm;
mod dyn_probe;
mod first_move;
mod fixed_point;
mod fractional;
mod geometry;
mod grid;
pub mod huge_pages;
mod index_file;
mod inflation;
mod intermediate_path;
pub mod map_file;
mod metrics_probe;
mod movement;
mod moves;
mod no_path;
mod parameter;
mod path;
mod pathfinder;
pub mod polyline;
mod prepared;
mod probe;
mod reference_cost;
mod region;
mod sliced_search;
mod smoothing;
mod straightening;
mod value_error;
mod verdict;

pub use agent::{AgentError, AgentMap, AgentSpec};
pub use algorithm::{
    Algorithm, DistanceOracle, FirstMoveLookup, FractionalSearch, PersistIndex, RebuildRequired,
    RepairIndex, ResumableSearch, check_support, prepare_or_panic, read_capabilities,
};
pub use budget::{Budget, Progress};
pub use build_error::{BuildError, ProblemFeature};
pub use capabilities::{Capabilities, Promise};
pub use cost::{Additive, Cost, StepCosts};
pub use cost_table::{CostRule, CostTable};
pub use dyn_algorithm::AnyAlgorithm;
pub use fixed_point::{FixedPoint, FractionalQuery};
pub use fractional::{FractionalError, FractionalPath};
pub use geometry::{Direction, DirectionSet, Point, Query};
pub use grid::{CostChunk, EpisodeStep, Grid, GridError, Patch, PatchError, round_to_hundredths};
pub use index_file::{
    AlgorithmIdentity, FixedCodec, HeaderField, IndexFileError, IndexHeader, IndexReader,
    IndexWriter, get_field_byte_count,
};
pub use inflation::{Inflation, InflationCost, InflationError};
pub use intermediate_path::{FIRST_MOVES_LENGTH, IntermediatePath, PathKind};
pub use metrics_probe::{MetricsProbe, SliceLimit};
pub use movement::Movement;
pub use moves::Moves;
pub use no_path::NoPathReason;
pub use parameter::{Parameter, ParameterError, Value, Values};
pub use path::Path;
pub use pathfinder::Pathfinder;
pub use prepared::Prepared;
pub use probe::{Interrupted, NodeValues, Probe};
pub use reference_cost::ReferenceCost;
pub use region::Region;
pub use sliced_search::{SearchStatus, SlicedSearch};
pub use smoothing::{SmoothedPath, SmoothingError};
pub use value_error::ValueError;
pub use verdict::{OptimumSource, Verdict};
