//! The commands as functions: each takes a typed request, prints nothing, and returns a
//! serializable result.
//!
//! A request derives `clap::Args`, so the doc comments of its fields are the command's help text.

pub mod add;
pub mod experiment_file;
pub mod explain;
pub mod explore;
pub mod fuzz;
pub mod index;
pub mod json_options;
pub mod ladder;
pub mod load_map;
pub mod merge;
pub mod render;
pub mod report;
pub mod run;
pub mod run_output;
pub mod slurm;
