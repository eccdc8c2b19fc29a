//! Agents that are larger than one cell.

mod clearance;
mod map;
mod spec;

pub use map::AgentMap;
pub use spec::{AgentError, AgentSpec};
