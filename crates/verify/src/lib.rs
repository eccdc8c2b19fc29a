//! Validates the answers of pathfinding solvers.
//!
//! - [`verify_path`] checks a path against the movement model and recomputes its cost.
//! - [`Oracle`] computes optimal costs with petgraph's A\* and Dijkstra implementations.
//! - [`QueryContext::validate_answers`] combines the two, and gives each answer to a query a verdict.
//!
//! Grid paths and any-angle paths each implement [`Domain`]. This crate depends on no algorithm
//! crate, so a bug in a search cannot also be in the code that checks the search.

mod agent;
mod answer;
mod any_angle;
mod dispatch;
mod domain;
mod grid;
mod grid_graph;
mod necessary;
mod oracle;
mod oracle_limit;
mod petgraph_astar;
mod prefix;
mod validate;

pub use agent::AgentModel;
pub use answer::{Answer, Counters, Failure, ReportedPath, ResourceUsage};
pub use any_angle::count_turns;
pub use dispatch::{get_domain, verify_path};
pub use domain::{Domain, OracleResult, PathError, StepViolation};
pub use oracle::Oracle;
pub use oracle_limit::OracleLimit;
pub use validate::{
    AnswerValidation, QueryContext, QueryValidation, SolverClaim, VerifiedSolution,
};
