//! The idle processes of an external solver.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use crate::external::connection::SolverConnection;
use crate::external::error::SolverError;
use crate::sync::lock_mutex;

/// A process that has loaded a map with more cells than this is not reused for a smaller map. A
/// process seldom releases memory, so the smaller map would report the peak memory of the larger
/// one.
const MAX_SMALL_MAP_CELLS: usize = 1 << 14;

/// Reuses processes between maps, because starting one can take longer than a small map's queries.
pub struct ConnectionPool {
    command: String,
    working_directory: PathBuf,
    idle_connections: Mutex<Vec<SolverConnection>>,
    /// Whether any process has sent `ready ... patch`.
    pub has_declared_patch: AtomicBool,
}

impl ConnectionPool {
    pub fn new(command: &str, working_directory: &Path) -> Self {
        Self {
            command: command.to_owned(),
            working_directory: working_directory.to_owned(),
            idle_connections: Mutex::default(),
            has_declared_patch: AtomicBool::default(),
        }
    }

    pub fn close_idle_connections(&self) {
        lock_mutex(&self.idle_connections).clear();
    }

    /// Returns an idle connection that suits a map of `cell_count` cells, or starts a new process.
    pub fn acquire_connection(&self, cell_count: usize) -> Result<SolverConnection, SolverError> {
        let idle_connection = lock_mutex(&self.idle_connections).pop();
        let is_reusable = |connection: &SolverConnection| {
            connection.max_cell_count <= MAX_SMALL_MAP_CELLS.max(cell_count)
        };
        match idle_connection.filter(is_reusable) {
            Some(connection) => Ok(connection),
            None => SolverConnection::new(&self.command, &self.working_directory),
        }
    }

    pub fn release_connection(&self, connection: SolverConnection) {
        lock_mutex(&self.idle_connections).push(connection);
    }
}
