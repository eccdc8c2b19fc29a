//! The format of a run directory, shared by the harness that writes it and the analysis that reads
//! it.

mod addition;
mod atomic_file;
pub mod csv_escape;
mod csv_header;
mod error;
pub mod file_names;
mod manifest;
mod manifest_diff;
mod merge;
mod migration;
mod normalizer;
mod reader;
mod recovery;
mod run_directory;
mod schema;
mod shards;
mod solution;
mod writer;

pub use addition::join_runs;
pub use atomic_file::{StagedFile, write_atomically};
pub use error::{MergeError, RunDirectoryError, ShardError};
pub use manifest::{
    ExcludedSolver, InvocationInfo, Machine, Manifest, MapInfo, ScenarioInfo, SolverInfo,
};
pub use migration::migrate_optimum_source;
pub use reader::{CsvReader, RowLocation};
pub use recovery::RowId;
pub use schema::{Decimal, InvalidCostError, PreparationRow, ResultRow, Row, encode_rows};
pub use shards::Shards;
pub use solution::{InvalidSolutionError, Solution};
pub use writer::RunWriter;
