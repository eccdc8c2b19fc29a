//! An external solver that uses the line protocol, which `docs/protocol.md` specifies.

use std::path::Path;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use pathlab_core::{CostRule, EpisodeStep, Grid, Movement, Progress, Promise, Query};
use pathlab_verify::Failure;

use crate::event_log::{EventLog, TraceLimits};
use crate::external::connection::SolverConnection;
use crate::external::connection_pool::ConnectionPool;
use crate::external::map_session::MapSession;
use crate::external::profile::build_external_profile;
use crate::external::subprocess_episode::SubprocessEpisode;
use crate::measure::suspension::repeat_if_suspended;
use crate::settings::ResourceLimits;
use crate::solver::{
    AnswerResult, EpisodeWorker, PreparedSolver, PreprocessingSummary, Solver, SolverProfile,
    TracedAnswer, Worker,
};
use crate::sync::lock_mutex;

/// A program that answers queries on its standard input and output. Each thread uses its own
/// process.
pub struct SubprocessSolver {
    profile: SolverProfile,
    pool: Arc<ConnectionPool>,
}

impl SubprocessSolver {
    /// Creates a solver that runs the shell command `command` in `working_directory`, and is
    /// validated against the suboptimality `bound`.
    pub fn new(name: &str, command: &str, working_directory: &Path, bound: Promise) -> Self {
        let mut profile = build_external_profile(name, Movement::iter_all(), bound);
        // The supported cost rules are unknown until the solver sends its 'ready' line.
        profile.capabilities.cost_rules = CostRule::ALL.into();
        Self { profile, pool: Arc::new(ConnectionPool::new(command, working_directory)) }
    }

    fn create_session(
        &self,
        grid: &Grid,
        movement: Movement,
        limits: ResourceLimits,
    ) -> MapSession {
        MapSession { pool: self.pool.clone(), grid: grid.clone(), movement, limits }
    }
}

impl Solver for SubprocessSolver {
    fn get_profile(&self) -> &SolverProfile {
        &self.profile
    }

    fn preprocess_map(
        &self,
        grid: &Grid,
        movement: Movement,
        limits: ResourceLimits,
        _: Option<Progress>,
    ) -> Result<Arc<dyn PreparedSolver>, Failure> {
        let session = self.create_session(grid, movement, limits);
        let (connection, preprocessing) = session.open_connection()?;
        let first_connection = Mutex::new(Some(connection));
        Ok(Arc::new(PreparedSubprocess { session, preprocessing, first_connection }))
    }

    fn start_episode(
        &self,
        grid: &Grid,
        _: &[EpisodeStep],
        movement: Movement,
        limits: ResourceLimits,
        _: Option<Progress>,
    ) -> Result<Box<dyn EpisodeWorker + '_>, Failure> {
        Ok(Box::new(SubprocessEpisode::new(self.create_session(grid, movement, limits))?))
    }

    fn accepts_patches(&self) -> bool {
        self.pool.has_declared_patch.load(Ordering::Relaxed)
    }

    fn reset_state(&self) {
        self.pool.close_idle_connections();
    }
}

struct PreparedSubprocess {
    session: MapSession,
    preprocessing: PreprocessingSummary,
    /// The process that `preprocessing` measured, until a worker takes it.
    first_connection: Mutex<Option<SolverConnection>>,
}

impl PreparedSolver for PreparedSubprocess {
    fn get_preprocessing_time(&self) -> Duration {
        self.preprocessing.time
    }

    fn includes_process_overhead(&self) -> bool {
        self.preprocessing.includes_process_overhead
    }

    fn get_index_bytes(&self) -> Option<u64> {
        self.preprocessing.index_bytes
    }

    fn create_worker(self: Arc<Self>) -> Box<dyn Worker> {
        Box::new(SubprocessWorker { prepared: self, connection: None, open_failure: None })
    }
}

struct SubprocessWorker {
    prepared: Arc<PreparedSubprocess>,
    /// `None` before the first query, and after a failure has killed the process.
    connection: Option<SolverConnection>,
    /// The reason why opening a connection failed. The worker then fails every remaining query.
    open_failure: Option<Failure>,
}

impl SubprocessWorker {
    /// Returns a connection that has loaded the map, and opens one if necessary.
    fn take_connection(&mut self) -> Result<SolverConnection, Failure> {
        let take_first_connection = || lock_mutex(&self.prepared.first_connection).take();
        if let Some(connection) = self.connection.take().or_else(take_first_connection) {
            return Ok(connection);
        }
        if let Some(failure) = &self.open_failure {
            return Err(failure.clone());
        }
        let (connection, _) = repeat_if_suspended(|| self.prepared.session.open_connection())
            .inspect_err(|failure| self.open_failure = Some(failure.clone()))?;
        Ok(connection)
    }

    fn answer_query(&mut self, query: Query) -> AnswerResult {
        let connection = self.take_connection()?;
        let (connection, answer) = self.prepared.session.send_query(connection, query)?;
        self.connection = Some(connection);
        Ok(answer)
    }
}

impl Worker for SubprocessWorker {
    fn answer_queries(&mut self, queries: &[Query]) -> Vec<AnswerResult> {
        queries.iter().map(|&query| self.answer_query(query)).collect()
    }

    fn trace_query(&mut self, query: Query, limits: TraceLimits) -> TracedAnswer {
        let (result, log) = match self.take_connection() {
            Ok(connection) => self.prepared.session.send_trace(connection, query, limits),
            Err(failure) => (Err(failure), EventLog::default()),
        };
        let result = result.map(|(connection, answer)| {
            self.connection = Some(connection);
            answer
        });
        (result, log)
    }
}

impl Drop for SubprocessWorker {
    fn drop(&mut self) {
        if let Some(connection) = self.connection.take() {
            self.prepared.session.pool.release_connection(connection);
        }
    }
}
