//! Sends the requests of the line protocol for one map, and measures the replies.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use itertools::Itertools;
use pathlab_core::{Grid, Movement, Patch, Point, Query};
use pathlab_verify::{Answer, Failure, ResourceUsage};

use crate::event_log::{EventLog, EventRecorder, TraceLimits};
use crate::external::connection::{Request, SolverConnection};
use crate::external::connection_pool::ConnectionPool;
use crate::external::error::SolverError;
use crate::external::path_text::get_max_answer_bytes;
use crate::external::protocol::{
    ProtocolError, ReadyMessage, check_time_order, parse_answer, parse_event, parse_ready,
    parse_reported_path,
};
use crate::settings::ResourceLimits;
use crate::solver::PreprocessingSummary;
use crate::sync::lock_mutex;

/// The time that is added to the query timeout for pipe I/O and for the solver's parsing and
/// printing.
const IO_GRACE_PERIOD: Duration = Duration::from_millis(250);

/// The inputs that are needed to load one map into a process.
pub struct MapSession {
    pub pool: Arc<ConnectionPool>,
    pub grid: Grid,
    pub movement: Movement,
    pub limits: ResourceLimits,
}

impl MapSession {
    /// Returns a connection to a process that has loaded the map and any cell costs.
    pub fn open_connection(&self) -> Result<(SolverConnection, PreprocessingSummary), Failure> {
        self.send_map(self.pool.acquire_connection(self.grid.cell_count())?)
    }

    /// Replaces the process's map with the whole grid and any cell costs.
    pub fn send_map(
        &self,
        connection: SolverConnection,
    ) -> Result<(SolverConnection, PreprocessingSummary), Failure> {
        let Self { pool, grid, movement, .. } = self;
        let mut summary = PreprocessingSummary::default();

        let (width, height) = (grid.width(), grid.height());
        let map_request = format!("map {width} {height} {movement}\n{}", grid.without_terrain());
        let (mut connection, ready) = self.send_map_data(connection, map_request, &mut summary)?;
        connection.accepts_patches = ready.accepts_patches;
        connection.accepts_traces = ready.accepts_traces;
        pool.has_declared_patch.fetch_or(ready.accepts_patches, Ordering::Relaxed);

        if let Some(rule) = grid.get_effective_cost_rule() {
            if !ready.cost_rules.contains(&rule) {
                pool.release_connection(connection);
                let supported_rules = ready.cost_rules;
                return Err(SolverError::UnsupportedCostRule { rule, supported_rules }.into());
            }
            let costs_request = format!("costs {rule}\n{}", grid.format_costs());
            (connection, _) = self.send_map_data(connection, costs_request, &mut summary)?;
        }
        connection.stats.reset_peak_bytes();
        Ok((connection, summary))
    }

    /// Sends the rectangle of each of `patches`, which the grid already has.
    pub fn send_patches(
        &self,
        mut connection: SolverConnection,
        patches: &[Patch],
    ) -> Result<(SolverConnection, PreprocessingSummary), Failure> {
        let mut summary = PreprocessingSummary::default();
        for patch in patches {
            // The grid's cells have costs even if the patch has none.
            let Patch { top_left: Point { x, y }, cells } =
                self.grid.extract_patch(patch.get_region());
            let rectangle = format!("{x} {y} {} {}", cells.width(), cells.height());
            let request = match self.grid.get_effective_cost_rule() {
                Some(_) => format!("patch-costs {rectangle}\n{}", cells.format_costs()),
                None => format!("patch {rectangle}\n{}", cells.without_terrain()),
            };
            (connection, _) = self.send_map_data(connection, request, &mut summary)?;
        }
        Ok((connection, summary))
    }

    /// Sends a request whose reply is 'ready', and adds the measurements to `summary`.
    fn send_map_data(
        &self,
        connection: SolverConnection,
        text: String,
        summary: &mut PreprocessingSummary,
    ) -> Result<(SolverConnection, ReadyMessage), Failure> {
        let request =
            Request { text, max_reply_bytes: get_max_answer_bytes(&self.grid), consume_line: None };
        let timeout = self.limits.get_external_preprocessing_timeout(&self.grid);
        let timeout_error = SolverError::ReadyTimeout { timeout };
        let (mut connection, ready, round_trip_time) =
            connection.send_request(request, timeout, timeout_error, parse_ready)?;
        connection.record_loaded_map(self.grid.cell_count());

        let time = ready.preprocessing_time.unwrap_or(round_trip_time);
        let preempted_time = connection.stats.finish_request(time).unwrap_or_default();
        summary.time = summary.time.saturating_add(time.saturating_sub(preempted_time));
        summary.index_bytes = ready.index_bytes;
        summary.includes_process_overhead |= ready.preprocessing_time.is_none();
        Ok((connection, ready))
    }

    pub fn send_query(
        &self,
        connection: SolverConnection,
        query: Query,
    ) -> Result<(SolverConnection, Answer), Failure> {
        let parse_reply = |tokens: &[&str]| parse_answer(tokens, self.movement);
        self.send_search(connection, "query", query, |_| false, parse_reply)
    }

    /// Like [`Self::send_query`], and also returns the events that the solver sent before its answer
    /// or its failure. A solver that has not declared `trace` receives a `query` request.
    pub fn send_trace(
        &self,
        connection: SolverConnection,
        query: Query,
        limits: TraceLimits,
    ) -> (Result<(SolverConnection, Answer), Failure>, EventLog) {
        if !connection.accepts_traces {
            return (self.send_query(connection, query), EventLog::default());
        }
        // A solver in an infinite loop must not exhaust the memory before its timeout.
        let max_event_count = limits
            .max_event_count
            .min(TraceLimits::DEFAULT.max_detailed_event_count + 2 * self.grid.cell_count());
        let recorder = EventRecorder::new(TraceLimits { max_event_count, ..limits }, &self.grid);
        let recorder = Arc::new(Mutex::new(recorder));

        let max_cell = self.get_max_cell();
        let shared_recorder = Arc::clone(&recorder);
        let record_line = move |line: &str| {
            let tokens = line.split_whitespace().collect_vec();
            let Ok(Some(event)) = parse_event(&tokens, max_cell) else { return false };
            let mut recorder = lock_mutex(&shared_recorder);
            recorder.record_event(event.kind, event.cell, event.parent);
            recorder.record_values(|| event.values);
            true
        };
        let result = self.send_search(connection, "trace", query, record_line, |tokens| {
            // A malformed event is not consumed, so it arrives here as the reply.
            parse_event(tokens, max_cell)?;
            parse_answer(tokens, self.movement)
        });
        (result, lock_mutex(&recorder).take_log())
    }

    /// Returns the bottom-right cell, or the bottom-right corner under any-angle movement.
    fn get_max_cell(&self) -> Point {
        let offset = i32::from(self.movement != Movement::AnyAngle);
        Point::new(self.grid.width() as i32 - offset, self.grid.height() as i32 - offset)
    }

    /// Sends a `query` or a `trace` request, and returns the answer with its measurements.
    /// `consume_event` receives each line that is not a solution or a prefix.
    fn send_search(
        &self,
        connection: SolverConnection,
        keyword: &str,
        Query { start, goal }: Query,
        mut consume_event: impl FnMut(&str) -> bool + Send + 'static,
        parse_reply: impl Fn(&[&str]) -> Result<Answer, ProtocolError>,
    ) -> Result<(SolverConnection, Answer), Failure> {
        let (movement, timeout) = (self.movement, self.limits.query_timeout);
        let reported_paths = Arc::new(Mutex::new(Vec::new()));
        let shared_paths = Arc::clone(&reported_paths);
        let consume_line = move |line: &str| {
            let mut paths = lock_mutex(&shared_paths);
            let Ok(Some(path)) = parse_reported_path(line.split_whitespace(), movement, &paths)
            else {
                return consume_event(line);
            };
            paths.push(path);
            true
        };
        let request = Request {
            text: format!("{keyword} {} {} {} {}\n", start.x, start.y, goal.x, goal.y),
            max_reply_bytes: get_max_answer_bytes(&self.grid),
            consume_line: Some(Box::new(consume_line)),
        };
        let result = connection.send_request(
            request,
            timeout.saturating_add(IO_GRACE_PERIOD),
            SolverError::AnswerTimeout { timeout },
            |tokens| {
                let paths = lock_mutex(&reported_paths);
                // A malformed solution or prefix is not consumed, so it arrives here as the reply.
                parse_reported_path(tokens.iter().copied(), movement, &paths)?;
                let answer = parse_reply(tokens)?;
                check_time_order(&paths, answer.time).map(|()| answer)
            },
        );
        let reported_paths = std::mem::take(&mut *lock_mutex(&reported_paths));
        let (mut connection, answer, round_trip_time) = match result {
            Ok(reply) => reply,
            Err(failure) => return Err(Failure { reported_paths, ..failure }),
        };
        let memory_bytes = connection.stats.read_peak_bytes();
        let preempted_time = connection.stats.finish_request(answer.time);

        let subtract_preemption =
            |time: Duration| time.saturating_sub(preempted_time.unwrap_or_default());
        let round_trip_time = Some(subtract_preemption(round_trip_time));
        let usage = ResourceUsage { memory_bytes, preempted_time, round_trip_time };
        let time = subtract_preemption(answer.time);
        Ok((connection, Answer { time, reported_paths, usage, ..answer }))
    }
}
