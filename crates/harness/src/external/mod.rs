//! Solvers that run as child processes.
//!
//! A [`SubprocessSolver`] uses pathlab's line protocol on standard input and output. A
//! [`GppcEntry`] uses the files and command line of the Grid-based Path Planning Competition.

mod cleanup;
mod connection;
mod connection_pool;
mod error;
mod gppc;
mod map_session;
mod path_text;
mod process;
mod process_stats;
mod profile;
mod protocol;
mod subprocess;
mod subprocess_episode;

pub use cleanup::kill_all_solvers;
pub use gppc::GppcEntry;
pub use subprocess::SubprocessSolver;
