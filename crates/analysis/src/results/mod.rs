//! The rows of one or more runs in memory, with the repeats of each query aggregated.

mod episodes;
mod interner;
mod merge;
mod model;
mod optional_f64;
mod read;
mod repeat_times;
mod solutions;

pub use model::{
    EpisodePosition, FailureRecord, InputFile, PreprocessingResult, QueryInfo, QueryResult,
    Results, Run, SolverResults,
};
pub use optional_f64::OptionalF64;
pub use solutions::Improvement;
