//! Builds the [`Workload`](pathlab_formats::Workload) of a run from its input paths.
//!
//! - [`load_workload`] resolves files, directories and data set names, pairs each scenario with its
//!   maps, and determines the movement model of its reference costs.
//! - [`QueryGenerator`] generates queries for a map that has no scenario, and [`EditGenerator`] a
//!   dynamic scenario.
//! - [`starter`] is the built-in data set. [`catalogue`] lists Moving AI's benchmark sets, and
//!   [`fetch`] downloads them.
//!
//! The parsers and the data types of a workload are in `pathlab-formats`.

pub mod catalogue;
mod download;
mod dynamic_problems;
mod edit_generator;
pub mod fetch;
mod inputs;
mod load;
mod map_loader;
mod map_lookup;
mod octile_costs;
pub mod preview;
mod problems;
mod published;
mod query_generator;
mod reference_costs;
mod scenario_loader;
pub mod starter;
mod unreachable;

pub use edit_generator::{EditError, EditGenerator, EditWorkload, GeneratedScenario};
pub use inputs::resolve_map_source;
pub use load::{MapSource, list_map_sources, load_workload, load_workload_with_hooks};
pub use preview::render_preview;
pub use query_generator::{PlacementError, QueryGenerator};
