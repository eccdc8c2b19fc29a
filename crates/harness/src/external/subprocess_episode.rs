//! Runs an episode on an external solver that uses the line protocol.

use std::time::Duration;

use pathlab_core::{Patch, Query};
use pathlab_verify::{Answer, Failure};

use crate::event_log::{EventLog, TraceLimits};
use crate::external::connection::SolverConnection;
use crate::external::map_session::MapSession;
use crate::solver::{AnswerResult, EpisodeWorker, PreprocessingSummary, TracedAnswer};

pub struct SubprocessEpisode {
    /// Its grid has the patches so far.
    session: MapSession,
    /// `None` after a failure has killed the process.
    connection: Option<SolverConnection>,
    preprocessing: PreprocessingSummary,
}

impl SubprocessEpisode {
    pub fn new(session: MapSession) -> Result<Self, Failure> {
        let (connection, preprocessing) = session.open_connection()?;
        Ok(Self { session, connection: Some(connection), preprocessing })
    }

    fn take_connection(&mut self) -> SolverConnection {
        self.connection.take().expect("a worker is dropped after it loses its process")
    }
}

impl EpisodeWorker for SubprocessEpisode {
    fn summarize_preprocessing(&self) -> PreprocessingSummary {
        self.preprocessing
    }

    fn apply_patches(&mut self, patches: &[Patch]) -> Result<Duration, Failure> {
        let grid = &mut self.session.grid;
        let previous_cost_rule = grid.get_effective_cost_rule();
        let mut has_changed = false;
        for patch in patches {
            has_changed |= grid.apply_patch(patch)?.is_some();
        }
        // Once cell costs differ, the solver needs a `costs` request, which follows a `map` request.
        let has_same_cost_rule = grid.get_effective_cost_rule() == previous_cost_rule;

        let connection = self.take_connection();
        let (connection, update) = if connection.accepts_patches && has_same_cost_rule {
            self.session.send_patches(connection, patches)?
        } else if has_changed {
            self.session.send_map(connection)?
        } else {
            (connection, PreprocessingSummary::default())
        };
        self.connection = Some(connection);
        Ok(update.time)
    }

    fn answer_query(&mut self, query: Query) -> AnswerResult {
        // The protocol guarantees that both endpoints are free.
        if !self.session.grid.has_free_endpoints(query) {
            return Ok(Answer::default());
        }
        let connection = self.take_connection();
        let (connection, answer) = self.session.send_query(connection, query)?;
        self.connection = Some(connection);
        Ok(answer)
    }

    fn trace_query(&mut self, query: Query) -> TracedAnswer {
        if !self.session.grid.has_free_endpoints(query) {
            return (self.answer_query(query), EventLog::default());
        }
        let connection = self.take_connection();
        let (result, log) = self.session.send_trace(connection, query, TraceLimits::DEFAULT);
        let result = result.map(|(connection, answer)| {
            self.connection = Some(connection);
            answer
        });
        (result, log)
    }

    fn needs_restart(&self) -> bool {
        self.connection.is_none()
    }
}

impl Drop for SubprocessEpisode {
    /// The process's next request is a `map`, which replaces its patched map.
    fn drop(&mut self) {
        if let Some(connection) = self.connection.take() {
            self.session.pool.release_connection(connection);
        }
    }
}
