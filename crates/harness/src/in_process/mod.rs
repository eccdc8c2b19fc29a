//! Adapts an [`Algorithm`](pathlab_core::Algorithm) to the [`Solver`](crate::Solver) interface, and
//! measures its time, counters and memory.

mod measured_pathfinder;
mod panic;
mod solver;
mod trace_probe;
mod workers;

pub use solver::InProcessSolver;
