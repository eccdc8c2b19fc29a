//! Builds the items of a phase of preprocessing in parallel, with progress reports and budget checks.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use pathlab_core::{Budget, BuildError};
use rayon::prelude::*;
use thread_local::ThreadLocal;

/// Small enough that one chunk cannot exceed the budget by much.
const MAX_CHUNK_LEN: usize = 512;
/// A smaller sample is too noisy to extrapolate.
const MIN_SAMPLE_TIME: Duration = Duration::from_millis(500);
const MIN_SAMPLE_COUNT: usize = 8;
/// Estimates are divided by this, because declining a map that fits is worse than a late timeout.
const SAFETY_FACTOR: f64 = 1.25;
/// A phase reports its progress about this many times.
const PROGRESS_REPORT_COUNT: usize = 1000;

/// A phase of preprocessing that builds `item_count` independent items.
#[derive(Clone, Copy)]
pub struct BuildPhase<'a> {
    /// The name in progress reports.
    pub name: &'a str,
    /// The number of items.
    pub item_count: usize,
    /// The memory in use apart from the output of this phase.
    pub allocated_bytes: usize,
    /// The limits of the whole build.
    pub budget: &'a Budget,
}

impl BuildPhase<'_> {
    /// The same phase, in which each thread also allocates `scratch_bytes`.
    pub fn with_scratch_bytes(self, scratch_bytes: usize) -> Self {
        let thread_count = rayon::current_num_threads().min(self.item_count);
        Self { allocated_bytes: self.allocated_bytes + thread_count * scratch_bytes, ..self }
    }

    /// Calls `build_item` in parallel on the first chunk of `remaining_indices`, and returns the
    /// items in order. Fails if the budget does not cover the `output_bytes` built so far.
    pub fn build_next_chunk<T: Send>(
        self,
        remaining_indices: Range<usize>,
        output_bytes: usize,
        build_item: impl Fn(usize) -> T + Sync,
    ) -> Result<Vec<T>, BuildError> {
        self.budget.report_progress(self.name, remaining_indices.start, self.item_count);
        self.budget.check_limits(self.allocated_bytes + output_bytes)?;
        Ok(remaining_indices.into_par_iter().take(MAX_CHUNK_LEN).map(&build_item).collect())
    }

    /// Builds all the items in parallel, and returns them in order. Each thread reuses one scratch.
    ///
    /// The items are built in a scattered order, so those that are complete are a fair sample. The
    /// phase fails as soon as their time or size, scaled to all items, exceeds the budget.
    pub fn build_all_items<S: Send, T: Send>(
        self,
        create_scratch: impl Fn() -> S + Sync,
        build_item: impl Fn(&mut S, usize) -> T + Sync,
        get_item_bytes: impl Fn(&T) -> usize + Sync,
    ) -> Result<Vec<T>, BuildError> {
        self.budget.check_limits(self.allocated_bytes)?;
        // Allocating a scratch does not recur, so only the time inside `build_item` is extrapolated.
        let (scratches, busy_time_ns) = (ThreadLocal::new(), AtomicU64::new(0));
        let (completed_count, output_bytes) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let build_and_check = |index| {
            let scratch = scratches.get_or(|| RefCell::new(create_scratch()));
            let start_time = Instant::now();
            let item = build_item(&mut scratch.borrow_mut(), index);
            let item_time_ns = start_time.elapsed().as_nanos() as u64;
            let item_bytes = get_item_bytes(&item);
            self.check_progress(
                completed_count.fetch_add(1, Ordering::Relaxed) + 1,
                output_bytes.fetch_add(item_bytes, Ordering::Relaxed) + item_bytes,
                Duration::from_nanos(
                    busy_time_ns.fetch_add(item_time_ns, Ordering::Relaxed) + item_time_ns,
                ),
            )?;
            Ok((index, item))
        };
        let mut indices: Vec<usize> = (0..self.item_count).collect();
        // Multiplying by 2⁶⁴ / φ spreads any range of positions evenly over the indices.
        indices.sort_unstable_by_key(|&index| (index as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let mut items: Vec<_> =
            indices.into_par_iter().map(build_and_check).collect::<Result<_, BuildError>>()?;
        items.sort_by_cached_key(|&(index, _)| index);
        Ok(items.into_iter().map(|(_, item)| item).collect())
    }

    fn check_progress(
        self,
        completed_count: usize,
        output_bytes: usize,
        busy_time: Duration,
    ) -> Result<(), BuildError> {
        if completed_count.is_multiple_of(self.item_count.div_ceil(PROGRESS_REPORT_COUNT)) {
            self.budget.report_progress(self.name, completed_count, self.item_count);
        }
        self.budget.check_limits(self.allocated_bytes + output_bytes)?;
        let elapsed_time = busy_time / rayon::current_num_threads() as u32;
        if elapsed_time < MIN_SAMPLE_TIME || completed_count < MIN_SAMPLE_COUNT {
            return Ok(());
        }
        let factor = self.item_count as f64 / completed_count as f64 / SAFETY_FACTOR;
        let total_bytes = self.allocated_bytes + (output_bytes as f64 * factor) as usize;
        self.budget.check_estimate(elapsed_time.mul_f64(factor), total_bytes)
    }
}
