//! File formats for maps and scenarios, and the data types of a workload.
//!
//! - [`moving_ai`] parses and formats Moving AI `.map` and `.scen` files.
//! - [`dynamic`] parses and formats dynamic scenarios and their patch files.
//! - [`import`] detects the format of a map file (Moving AI, image, ROS, text, JSON, numpy, Tiled or
//!   `LDtk`) and converts the file to a [`Grid`](pathlab_core::Grid).
//! - [`Workload`], [`Scenario`], [`Map`] and [`Problem`] are plain data. `pathlab-workload` produces
//!   them, and `pathlab-harness` consumes them.
//!
//! Invalid input is reported as an [`InputError`]. This crate runs no search and uses no network.

pub mod dynamic;
mod error;
pub mod hash;
pub mod import;
mod lines;
mod map_transform;
pub mod memory;
pub mod moving_ai;
pub mod paths;
pub mod source;
mod workload;

pub use error::InputError;
pub use map_transform::{MapTransform, TransformError, YAxis};
pub use source::Source;
pub use workload::{Map, Problem, Scenario, Workload};
