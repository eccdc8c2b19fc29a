//! Request and reply over a solver's standard input and output, with timeouts.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use itertools::Itertools;
use pathlab_verify::Failure;

use crate::external::error::SolverError;
use crate::external::process::SolverProcess;
use crate::external::process_stats::ProcessGroupStats;
use crate::external::protocol::{ProtocolError, quote_excerpt};

/// The interval at which a solver that has not replied is checked for an exit or a timeout.
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// The time to wait for the exit status of a solver that has closed its standard output.
const EXIT_TIMEOUT: Duration = Duration::from_millis(250);

pub struct Request {
    pub text: String,
    pub max_reply_bytes: u64,
    /// Receives each line as it arrives. The reply is the first for which it returns `false`.
    pub consume_line: Option<LineConsumer>,
}

pub type LineConsumer = Box<dyn FnMut(&str) -> bool + Send>;

impl Request {
    /// Returns an empty line at the end of `stdout`.
    fn read_reply_line(&mut self, stdout: &mut impl BufRead) -> Vec<u8> {
        let mut line = Vec::new();
        loop {
            let _ = stdout.by_ref().take(self.max_reply_bytes).read_until(b'\n', &mut line);
            let Some(consume_line) = &mut self.consume_line else { return line };
            if !line.ends_with(b"\n") || !consume_line(&String::from_utf8_lossy(&line)) {
                return line;
            }
            line.clear();
        }
    }
}

struct Reply {
    line: Vec<u8>,
    round_trip_time: Duration,
}

/// A running solver. A dedicated thread does the pipe I/O, because a read or write can block
/// forever.
pub struct SolverConnection {
    process: SolverProcess,
    pub stats: ProcessGroupStats,
    /// The cell count of the largest map that the process has loaded; 0 before the first map.
    pub max_cell_count: usize,
    /// Whether the reply to the latest `map` request declared `patch`.
    pub accepts_patches: bool,
    /// Whether that reply declared `trace`.
    pub accepts_traces: bool,
    requests: Sender<Request>,
    replies: Receiver<Reply>,
}

impl SolverConnection {
    /// Runs the shell command `command` in `working_directory`.
    pub fn new(command: &str, working_directory: &Path) -> Result<Self, SolverError> {
        let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
        let mut process = SolverProcess::spawn_command(
            Command::new(shell)
                .args([flag, command])
                .current_dir(working_directory)
                .stdin(Stdio::piped())
                .stdout(Stdio::piped()),
        )?;
        let mut stdin = process.child.stdin.take().expect("stdin is piped");
        let mut stdout = BufReader::new(process.child.stdout.take().expect("stdout is piped"));
        let (requests, request_receiver) = mpsc::channel::<Request>();
        let (reply_sender, replies) = mpsc::channel();
        thread::spawn(move || {
            for mut request in request_receiver {
                let send_time = Instant::now();
                // The write fails if the solver has exited, but its earlier output can still be
                // read.
                let _ = stdin.write_all(request.text.as_bytes());
                let line = request.read_reply_line(&mut stdout);
                let reply = Reply { line, round_trip_time: send_time.elapsed() };
                if reply.line.is_empty() || reply_sender.send(reply).is_err() {
                    return;
                }
            }
        });
        let stats = ProcessGroupStats::default();
        Ok(Self {
            process,
            stats,
            max_cell_count: 0,
            accepts_patches: false,
            accepts_traces: false,
            requests,
            replies,
        })
    }

    /// Records that the solver has loaded a map of `cell_count` cells.
    pub fn record_loaded_map(&mut self, cell_count: usize) {
        // The solver's processes and threads are listed once, after it has finished starting them.
        if self.max_cell_count == 0 {
            self.stats = ProcessGroupStats::from_group_id(self.process.group_id);
        }
        self.max_cell_count = self.max_cell_count.max(cell_count);
    }

    /// Sends `request`, and returns the connection, the parsed reply and the round-trip time.
    ///
    /// Any failure kills the solver. With no reply within `timeout`, the failure is
    /// `timeout_error`.
    pub fn send_request<T>(
        mut self,
        request: Request,
        timeout: Duration,
        timeout_error: SolverError,
        parse_reply: impl Fn(&[&str]) -> Result<T, ProtocolError>,
    ) -> Result<(Self, T, Duration), Failure> {
        let max_bytes = request.max_reply_bytes;
        let _ = self.requests.send(request);
        let error = match self.wait_for_reply(timeout) {
            Ok(reply) if reply.line.len() as u64 == max_bytes => {
                SolverError::ReplyTooLong { max_bytes }
            }
            Ok(reply) => {
                let line = String::from_utf8_lossy(&reply.line);
                match parse_reply(&line.split_whitespace().collect_vec()) {
                    Ok(message) => return Ok((self, message, reply.round_trip_time)),
                    Err(cause) => {
                        SolverError::MalformedReply { excerpt: quote_excerpt(&line), cause }
                    }
                }
            }
            Err(RecvTimeoutError::Timeout) => timeout_error,
            Err(RecvTimeoutError::Disconnected) => self.diagnose_disconnection(),
        };
        Err(self.process.kill_with_error(error, &[]))
    }

    /// Waits for up to `timeout`, excluding the time for which the solver is preempted. Returns
    /// `Disconnected` if the solver has exited, even if one of its children keeps the pipe open.
    fn wait_for_reply(&mut self, timeout: Duration) -> Result<Reply, RecvTimeoutError> {
        let start_time = Instant::now();
        loop {
            match self.replies.recv_timeout(POLL_INTERVAL) {
                Err(RecvTimeoutError::Timeout) => {}
                result => return result,
            }
            let has_timed_out =
                start_time.elapsed().saturating_sub(self.stats.read_run_queue_time()) > timeout;
            let exit_status = self.process.wait_for_exit(Duration::ZERO);
            // A launcher may exit with status 0 and leave a background process to reply.
            let has_crashed = exit_status.is_some_and(|status| !status.success());
            if has_timed_out || has_crashed {
                let has_exited = exit_status.is_some() || self.stats.has_busiest_process_exited();
                return match self.replies.recv_timeout(POLL_INTERVAL) {
                    Err(_) if has_exited => Err(RecvTimeoutError::Disconnected),
                    result => result,
                };
            }
        }
    }

    fn diagnose_disconnection(&mut self) -> SolverError {
        match self.process.wait_for_exit(EXIT_TIMEOUT) {
            Some(status) => SolverError::Exited(status),
            None if self.stats.has_busiest_process_exited() => SolverError::ExitedInPipeline,
            None => SolverError::StdoutClosed,
        }
    }
}
