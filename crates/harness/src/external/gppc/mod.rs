//! Runs an unmodified entry to the Grid-based Path Planning Competition (GPPC).
//!
//! An entry is an executable that is built from the competition's start kit. It is invoked as
//! `run -pre MAP none` to preprocess a map, and then as `run -check MAP SCENARIO` to answer
//! queries. It appends a row to `result.csv` after each query, and prints its paths to
//! `run.stdout`.
//!
//! A dynamic-track entry is invoked as `run -pre SCENARIO` and `run -check SCENARIO`, with a
//! `version 2` scenario. It writes `result.csv` only when it exits.

mod dynamic_output;
mod entry;
mod episode;
mod invocation;
mod output;
mod prepared;
mod progress;
mod supervisor;
mod track;

pub use entry::GppcEntry;
