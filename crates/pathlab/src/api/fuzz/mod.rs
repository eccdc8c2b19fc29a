//! Fuzzing solvers against the oracle on small maps.

mod files;
mod output;
mod request;
mod rounds;
mod runner;
mod scenario;
mod verdicts;

pub use output::{FuzzFailure, FuzzListener, FuzzOutcome, FuzzOutput, FuzzProblem, FuzzResult};
pub use request::FuzzRequest;
pub use runner::fuzz;
