//! Time and memory limits for preprocessing, and its progress callback.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::BuildError;

/// Receives the name of the current phase, and the fraction of it that is complete.
pub type Progress = Arc<dyn Fn(&str, f64) + Send + Sync>;

/// The time and memory limits for building one index. The timer starts when the budget is created.
pub struct Budget {
    started: Instant,
    time_limit: Duration,
    max_bytes: usize,
    progress: Option<Progress>,
    cancel_flag: Option<Arc<AtomicBool>>,
}

impl Budget {
    /// Several times what the hardest Moving AI map needs.
    pub const DEFAULT_TIME: Duration = Duration::from_mins(5);

    /// A budget of `time_limit` from now, and `max_bytes` of memory.
    pub fn new(time_limit: Duration, max_bytes: usize) -> Self {
        Self { started: Instant::now(), time_limit, max_bytes, progress: None, cancel_flag: None }
    }

    /// The same budget, which forwards each [`Self::report_progress`] to `progress`.
    pub fn with_progress(self, progress: Progress) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// The same budget, which also ends when another thread sets `cancel_flag`.
    pub fn with_cancel_flag(self, cancel_flag: Arc<AtomicBool>) -> Self {
        Self { cancel_flag: Some(cancel_flag), ..self }
    }

    /// A budget with the same timer, limits and cancel flag, which reports no progress.
    pub fn without_progress(&self) -> Self {
        Self { progress: None, cancel_flag: self.cancel_flag.clone(), ..*self }
    }

    /// A budget with the same limits, whose timer starts now. It has no callback or cancel flag.
    pub fn restart_timer(&self) -> Self {
        Self::new(self.time_limit, self.max_bytes)
    }

    /// Fails if a build that is estimated to take `duration` and `total_bytes` exceeds a limit.
    pub fn check_estimate(&self, duration: Duration, total_bytes: usize) -> Result<(), BuildError> {
        if total_bytes > self.max_bytes {
            Err(BuildError::EstimatedMemory { estimate: total_bytes, limit: self.max_bytes })
        } else if duration > self.time_limit {
            Err(BuildError::EstimatedTimeout { estimate: duration, limit: self.time_limit })
        } else {
            Ok(())
        }
    }

    /// Fails if the time limit has passed, `total_bytes` exceeds the memory limit, or the cancel
    /// flag is set. Call it before allocating.
    pub fn check_limits(&self, total_bytes: usize) -> Result<(), BuildError> {
        if total_bytes > self.max_bytes {
            Err(BuildError::MemoryLimit(self.max_bytes))
        } else if self.started.elapsed() > self.time_limit {
            Err(BuildError::Timeout(self.time_limit))
        } else if self
            .cancel_flag
            .as_ref()
            .is_some_and(|cancel_flag| cancel_flag.load(Ordering::Relaxed))
        {
            Err(BuildError::Cancelled)
        } else {
            Ok(())
        }
    }

    /// Reports that `done_count` of the `total_count` items of `phase` are complete.
    pub fn report_progress(&self, phase: &str, done_count: usize, total_count: usize) {
        if let Some(progress) = &self.progress {
            progress(phase, done_count as f64 / total_count.max(1) as f64);
        }
    }
}

/// Five minutes and 4 GB.
impl Default for Budget {
    fn default() -> Self {
        Self::new(Self::DEFAULT_TIME, 4_000_000_000)
    }
}
