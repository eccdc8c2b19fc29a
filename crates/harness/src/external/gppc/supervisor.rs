//! Enforces the time and output limits on one invocation of a GPPC entry.

use std::time::{Duration, Instant};

use pathlab_verify::Failure;

use crate::external::error::SolverError;
use crate::external::gppc::output::OutputFiles;
use crate::external::gppc::progress::EntryProgress;
use crate::external::process::SolverProcess;
use crate::external::process_stats::ProcessGroupStats;

const MAX_POLL_INTERVAL: Duration = Duration::from_millis(50);
/// The time that is added to the query timeout, because the start kit validates each path after
/// timing it.
const VALIDATION_GRACE_PERIOD: Duration = Duration::from_secs(1);

/// The limits on the time for which an entry shows no progress.
#[derive(Clone, Copy)]
pub struct EntryTimeouts {
    /// Applies while the entry loads or updates its map.
    pub preprocessing: Duration,
    /// Applies to a search; `None` if the invocation answers no queries.
    pub query: Option<Duration>,
}

impl EntryTimeouts {
    /// Returns an error if `idle_time` is too long for what the entry is doing.
    fn check_idle_time(self, is_searching: bool, idle_time: Duration) -> Result<(), SolverError> {
        if let Some(timeout) = self.query
            && is_searching
        {
            let max_idle_time = timeout.saturating_add(VALIDATION_GRACE_PERIOD);
            return (idle_time <= max_idle_time).ok_or(SolverError::GppcQueryTimeout { timeout });
        }
        let timeout = self.preprocessing;
        (idle_time <= timeout).ok_or(SolverError::GppcPreprocessingTimeout { timeout })
    }
}

/// The outcome of one invocation.
pub struct Invocation {
    pub progress: EntryProgress,
    /// The process, if it exited with status 0.
    pub exit_result: Result<SolverProcess, Failure>,
    pub wall_time: Duration,
    pub memory_bytes: Option<u64>,
}

/// Waits for `process` to exit, and kills it if it exceeds `timeouts` or the size limit of `files`.
pub fn supervise_process(
    mut process: SolverProcess,
    files: OutputFiles,
    timeouts: EntryTimeouts,
) -> Invocation {
    let start_time = Instant::now();
    let mut progress = EntryProgress::default();
    let mut last_event_time = start_time;
    let mut memory_bytes = None;
    loop {
        // Peak memory is unreadable after the exit, so polling starts fast to sample short
        // invocations.
        let status = process.wait_for_exit((start_time.elapsed() / 4).min(MAX_POLL_INTERVAL));
        let wall_time = start_time.elapsed();
        let group_stats = ProcessGroupStats::from_group_id(process.group_id);
        memory_bytes = memory_bytes.max(group_stats.read_peak_bytes());
        if progress.read_new_events(files) {
            last_event_time = Instant::now();
        }

        let error = match status {
            _ if files.has_oversized_file() => {
                SolverError::OutputFileTooLarge { max_bytes: files.max_bytes }
            }
            Some(status) if status.success() => {
                let exit_result = Ok(process);
                return Invocation { progress, exit_result, wall_time, memory_bytes };
            }
            Some(status) => SolverError::Exited(status),
            None => {
                match timeouts.check_idle_time(progress.is_searching, last_event_time.elapsed()) {
                    Ok(()) => continue,
                    Err(error) => error,
                }
            }
        };
        let exit_result = Err(process.kill_with_error(error, &files.read_stderr()));
        return Invocation { progress, exit_result, wall_time, memory_bytes };
    }
}
