//! The pipeline by which every command selects its solvers.
//!
//! 1. [`Candidates`] resolves the options against the registry. It reads no map, so a misspelt
//!    name fails at once.
//! 2. [`Candidates::select_solvers`] keeps the candidates that support the [`Requirements`] of the
//!    maps, and returns the excluded ones with their reasons.

mod candidates;
mod directory;
mod fingerprint;
mod published_name;
mod selected_solver;
mod support;

pub use candidates::{Candidates, Selection};
pub use directory::expand_solver_directories;
pub use published_name::{format_published_name, list_parameter_settings};
pub use selected_solver::{SelectedSolver, get_agent_model, list_solver_handles};
pub use support::Requirements;
