//! Writes batches in plan order, whatever the order in which the threads finish them.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use pathlab_records::{RunDirectoryError, RunWriter};

use crate::plan::QueryRange;
use crate::sync::lock_mutex;

/// Bounds the memory of the buffer.
const MAX_BUFFERED_BATCHES_PER_THREAD: usize = 64;
/// Bounds the completed work that is lost if the process is killed.
const MAX_BUFFERED_DURATION_PER_THREAD: Duration = Duration::from_secs(2);
/// Replaces both bounds for an episode. One thread runs all of it, so with those bounds the
/// episodes would run one after another.
const MAX_BUFFERED_BYTES_PER_THREAD: usize = 32 << 20;

/// The CSV rows of one batch.
pub struct EncodedBatch {
    pub result_rows: Vec<u8>,
    pub preprocessing_rows: Vec<u8>,
    pub query_count: usize,
    /// The time to answer, validate and encode the batch.
    pub duration: Duration,
}

/// Holds each finished batch until all earlier batches have been written.
pub struct ReorderBuffer<'a> {
    state: Mutex<BufferState<'a>>,
    state_changed: Condvar,
    thread_count: usize,
}

struct BufferState<'a> {
    writer: &'a mut RunWriter,
    /// The plan index of the first query that has not been written.
    next_index: usize,
    /// The finished batches, by the plan index of their first query.
    buffered_batches: BTreeMap<usize, EncodedBatch>,
    is_aborted: bool,
}

impl BufferState<'_> {
    fn is_full(&self, thread_count: usize, is_episode: bool) -> bool {
        if is_episode {
            let sizes = self.buffered_batches.values().map(|batch| batch.result_rows.len());
            return sizes.sum::<usize>() > MAX_BUFFERED_BYTES_PER_THREAD * thread_count;
        }
        let durations = self.buffered_batches.values().map(|batch| batch.duration);
        self.buffered_batches.len() > MAX_BUFFERED_BATCHES_PER_THREAD * thread_count
            || durations.sum::<Duration>() > MAX_BUFFERED_DURATION_PER_THREAD * thread_count as u32
    }
}

impl<'a> ReorderBuffer<'a> {
    /// `writer` already has the rows of the first `completed_count` queries.
    pub fn new(writer: &'a mut RunWriter, completed_count: usize, thread_count: usize) -> Self {
        let state = BufferState {
            writer,
            next_index: completed_count,
            buffered_batches: BTreeMap::new(),
            is_aborted: false,
        };
        Self { state: Mutex::new(state), state_changed: Condvar::new(), thread_count }
    }

    /// Blocks while the buffer is full, unless the batch of `range` is the next to be written.
    /// Returns `Break` if the run has been aborted.
    pub fn wait_for_capacity(&self, range: QueryRange) -> ControlFlow<()> {
        let must_wait = |state: &mut BufferState| {
            !state.is_aborted
                && range.start_index > state.next_index
                && state.is_full(self.thread_count, range.map.is_dynamic())
        };
        match self.state_changed.wait_while(lock_mutex(&self.state), must_wait) {
            Ok(state) if !state.is_aborted => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        }
    }

    /// Adds the batch at `start_index`, and writes every batch whose predecessors have been
    /// written.
    pub fn submit_batch(
        &self,
        start_index: usize,
        batch: EncodedBatch,
    ) -> Result<(), RunDirectoryError> {
        let state = &mut *lock_mutex(&self.state);
        state.buffered_batches.insert(start_index, batch);
        // A failed write does not advance `next_index`, so no later batch is ever written.
        while let Some(batch) = state.buffered_batches.remove(&state.next_index) {
            state.writer.append_rows(&batch.result_rows, &batch.preprocessing_rows)?;
            state.next_index += batch.query_count;
        }
        self.state_changed.notify_all();
        Ok(())
    }

    /// Calls `run_thread`, and aborts the run if it fails or panics. The other threads could
    /// otherwise wait forever for the batch that this thread did not submit.
    pub fn abort_on_error<E>(&self, run_thread: impl FnOnce() -> Result<(), E>) -> Result<(), E> {
        let outcome = panic::catch_unwind(AssertUnwindSafe(run_thread));
        lock_mutex(&self.state).is_aborted |= !matches!(outcome, Ok(Ok(())));
        self.state_changed.notify_all();
        outcome.unwrap_or_else(|payload| panic::resume_unwind(payload))
    }
}
