//! The probe that counts a search's work and times it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use crate::{IntermediatePath, Interrupted, PathKind, Point, Probe};

/// The timeout is checked once in this many expansions.
const EXPANSIONS_PER_CLOCK_READ: u64 = 1024;

/// Returns the part of a search's wall time so far in which it was preempted.
type PreemptionSource = fn(Duration) -> Option<Duration>;

/// Where a slice of a [time-sliced search](crate::Pathfinder::resume_search) ends. Every slice makes
/// some progress, even under a limit of zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SliceLimit {
    /// After this many expansions.
    Expansions(u64),
    /// Once this time has passed.
    Time(Duration),
}

/// Counts the work of one search, and interrupts it at a timeout.
pub struct MetricsProbe {
    /// See [`Probe::expanded`].
    pub expanded: u64,
    /// See [`Probe::generated`].
    pub generated: u64,
    /// See [`Probe::list_steps`].
    pub list_steps: u64,
    /// The algorithm's custom counters; see [`Probe::count`].
    pub custom_counters: Vec<(&'static str, u64)>,
    /// See [`Probe::report_path`].
    pub intermediate_paths: Vec<IntermediatePath>,
    started: Instant,
    timeout: Duration,
    get_preempted_time: PreemptionSource,
    cancel_flag: Option<Arc<AtomicBool>>,
    /// The expansions after which [`Probe::run_steps`] interrupts the search.
    remaining_expansions: u64,
    /// The expansions between its reads of the clock, at most [`EXPANSIONS_PER_CLOCK_READ`].
    max_batch_size: u64,
    /// Whether [`Probe::run_steps`] checks the time limit, so that an expansion need not.
    is_batch: bool,
    is_unread: bool,
    copies_paths: bool,
}

impl MetricsProbe {
    /// Starts the clock.
    #[inline]
    pub fn start(timeout: Duration) -> Self {
        Self::start_at(Instant::now(), timeout)
    }

    #[inline]
    fn start_at(started: Instant, timeout: Duration) -> Self {
        Self {
            expanded: 0,
            generated: 0,
            list_steps: 0,
            custom_counters: Vec::new(),
            intermediate_paths: Vec::new(),
            started,
            timeout,
            get_preempted_time: |_| None,
            cancel_flag: None,
            remaining_expansions: u64::MAX,
            max_batch_size: EXPANSIONS_PER_CLOCK_READ,
            is_batch: false,
            is_unread: false,
            copies_paths: true,
        }
    }

    /// A probe with no timeout, for a caller that will not read it. It omits the custom counters
    /// and intermediate paths, which allocate, and does not read the clock.
    #[inline]
    pub fn start_unread() -> Self {
        static FIRST_USE: LazyLock<Instant> = LazyLock::new(Instant::now);
        Self { is_unread: true, copies_paths: false, ..Self::start_at(*FIRST_USE, Duration::MAX) }
    }

    /// Replaces the limits with `limit`, and keeps the counters. A slice must not allocate, so it
    /// records no intermediate paths.
    #[inline]
    pub(crate) fn start_slice(&mut self, limit: SliceLimit) {
        /// An expansion rarely takes 1 µs, so a batch takes a small fraction of the slice.
        const SLICE_MICROSECONDS_PER_EXPANSION: u128 = 8;
        const MIN_BATCH_SIZE: u128 = 16;
        (self.remaining_expansions, self.timeout) = match limit {
            SliceLimit::Expansions(count) => (count, Duration::MAX),
            SliceLimit::Time(time) => {
                self.started = Instant::now();
                (u64::MAX, time)
            }
        };
        self.copies_paths = false;
        let batch_size = self.timeout.as_micros() / SLICE_MICROSECONDS_PER_EXPANSION;
        self.max_batch_size =
            batch_size.clamp(MIN_BATCH_SIZE, EXPANSIONS_PER_CLOCK_READ.into()) as u64;
    }

    pub(crate) fn reset_counters(&mut self) {
        (self.expanded, self.generated, self.list_steps) = (0, 0, 0);
        self.custom_counters.clear();
        self.intermediate_paths.clear();
    }

    /// The same probe, whose timeout excludes the time that `get_preempted_time` returns.
    #[inline]
    pub fn with_preemption_source(self, get_preempted_time: PreemptionSource) -> Self {
        Self { get_preempted_time, ..self }
    }

    /// The same probe, which also interrupts the search while another thread has set `cancel_flag`.
    /// It reads the flag only when it checks the timeout.
    #[inline]
    pub fn with_cancel_flag(self, cancel_flag: Option<Arc<AtomicBool>>) -> Self {
        Self { cancel_flag, ..self }
    }

    /// The time so far, less any that was [excluded](Probe::exclude_setup_time).
    #[inline]
    pub fn get_elapsed_time(&self) -> Duration {
        self.started.elapsed()
    }
}

/// Fails if `timeout` has passed or `cancel_flag` is set. This takes no `MetricsProbe`, so that a
/// search can keep the counters in registers.
#[cold]
#[inline(never)]
fn check_limits(
    started: Instant,
    timeout: Duration,
    get_preempted_time: PreemptionSource,
    cancel_flag: Option<&AtomicBool>,
) -> Result<(), Interrupted> {
    if cancel_flag.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
        return Err(Interrupted);
    }
    let elapsed = started.elapsed();
    let is_within_limit = elapsed <= timeout
        || elapsed.saturating_sub(get_preempted_time(elapsed).unwrap_or_default()) <= timeout;
    is_within_limit.ok_or(Interrupted)
}

impl Probe for MetricsProbe {
    const COUNTS_ONLY: bool = true;

    #[inline(always)]
    fn expanded(&mut self, _: Point) -> Result<(), Interrupted> {
        self.expanded += 1;
        if !self.is_batch && self.expanded.is_multiple_of(EXPANSIONS_PER_CLOCK_READ) {
            check_limits(
                self.started,
                self.timeout,
                self.get_preempted_time,
                self.cancel_flag.as_deref(),
            )?;
        }
        Ok(())
    }

    #[inline(always)]
    fn generated(&mut self, _: Point, _: impl FnOnce() -> Point) {
        self.generated += 1;
    }

    #[inline(always)]
    fn add_generated(&mut self, node_count: usize) {
        self.generated += node_count as u64;
    }

    #[inline(always)]
    fn list_steps(&mut self, count: usize) {
        self.list_steps += count as u64;
    }

    fn count(&mut self, name: &'static str, amount: u64) {
        match self.custom_counters.iter_mut().find(|(counter_name, _)| *counter_name == name) {
            Some((_, total)) => *total += amount,
            None if self.is_unread => {}
            None => self.custom_counters.push((name, amount)),
        }
    }

    /// Copying the path is excluded from the search's time.
    #[inline]
    fn report_path(&mut self, kind: PathKind, waypoints: &[Point]) {
        // One path beyond the limit shows that it was exceeded.
        if self.copies_paths && self.intermediate_paths.len() <= IntermediatePath::MAX_COUNT {
            let time = self.get_elapsed_time();
            self.intermediate_paths.push(IntermediatePath::new(kind, time, waypoints));
            self.exclude_setup_time(self.get_elapsed_time().saturating_sub(time));
        }
    }

    fn exclude_setup_time(&mut self, time: Duration) {
        self.started += time;
    }

    fn on_restart(&mut self) {
        self.reset_counters();
    }

    #[inline(always)]
    fn get_step_capacity(&self) -> usize {
        EXPANSIONS_PER_CLOCK_READ.saturating_sub(self.expanded) as usize
    }

    #[inline(always)]
    fn run_steps<E: From<Interrupted>>(
        &mut self,
        mut step: impl FnMut(&mut Self) -> Result<bool, E>,
    ) -> Result<(), E> {
        loop {
            // A local copy lets the compiler keep the counters in registers, and drop the clock test.
            let custom_counters = std::mem::take(&mut self.custom_counters);
            // Every batch counts up to the same constant, which saves another register.
            let batch_size = self.remaining_expansions.clamp(1, self.max_batch_size);
            let first_count = EXPANSIONS_PER_CLOCK_READ - batch_size;
            let mut batch = Self {
                expanded: first_count,
                custom_counters,
                intermediate_paths: std::mem::take(&mut self.intermediate_paths),
                cancel_flag: None,
                is_batch: true,
                ..*self
            };
            let result = loop {
                match step(&mut batch) {
                    Ok(true) if batch.expanded < EXPANSIONS_PER_CLOCK_READ => {}
                    result => break result,
                }
            };
            let expansion_count = batch.expanded - first_count;
            self.expanded += expansion_count;
            self.remaining_expansions = self.remaining_expansions.saturating_sub(expansion_count);
            (self.generated, self.list_steps) = (batch.generated, batch.list_steps);
            (self.custom_counters, self.started) = (batch.custom_counters, batch.started);
            self.intermediate_paths = batch.intermediate_paths;
            if !result? {
                return Ok(());
            }
            self.check_interruption()?;
        }
    }

    #[inline(always)]
    fn check_interruption(&mut self) -> Result<(), Interrupted> {
        (self.remaining_expansions > 0).ok_or(Interrupted)?;
        check_limits(
            self.started,
            self.timeout,
            self.get_preempted_time,
            self.cancel_flag.as_deref(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn preemption_does_not_count_towards_the_time_limit() {
        let expand_nodes = |mut probe: MetricsProbe| {
            std::thread::sleep(Duration::from_millis(1));
            (0..EXPANSIONS_PER_CLOCK_READ).try_for_each(|_| probe.expanded(Point::new(0, 0)))
        };
        assert_eq!(expand_nodes(MetricsProbe::start(Duration::ZERO)), Err(Interrupted));
        assert_eq!(
            expand_nodes(MetricsProbe::start(Duration::ZERO).with_preemption_source(Some)),
            Ok(())
        );
    }
}
