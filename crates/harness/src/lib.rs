//! Runs pathfinding solvers on queries, measures them, and has `pathlab-verify` validate each
//! answer.
//!
//! A [`Solver`] is a Rust algorithm ([`InProcessSolver`]) or another program ([`external`]). This
//! crate depends on no algorithm crate. It has three entry points:
//!
//! - [`run_plan`] benchmarks solvers on the queries of a [`Plan`], and writes the result rows.
//! - [`explain_query`] traces the searches for one query.
//! - [`fuzz::fuzz_solvers`] searches generated maps for wrong answers.

mod agent_solver;
mod batch;
mod batch_validator;
mod episode;
mod event_log;
pub mod external;
pub mod fuzz;
mod in_process;
mod loaded_map;
mod measure;
mod optimal_path;
mod oracle_sample;
mod plan;
mod progress;
mod quadratic_sample;
mod reorder_buffer;
mod row_encoder;
mod runner;
mod schedule;
mod settings;
mod solver;
mod sync;
mod trace;

pub use agent_solver::adapt_to_agent_size;
pub use episode::{EpisodeSession, TracedStep, explain_episode};
pub use event_log::{EventKind, EventLog, SearchEvent, TraceLimits};
pub use in_process::InProcessSolver;
pub use measure::memory::{AllocationTracker, CountingAllocator};
pub use plan::Plan;
pub use progress::ProgressListener;
pub use runner::{RunError, run_plan};
pub use settings::{ResourceLimits, RunSettings};
pub use solver::{
    EpisodeWorker, PreparedSolver, PreprocessingSummary, Solver, SolverList, SolverProfile,
    TracedAnswer, Worker, create_worker,
};
pub use trace::{Explanation, FirstError, SearchTrace, explain_answers, explain_query};
