//! Letting Ctrl-C interrupt work that does not hold the GIL.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use pathlab::{
    AnyAlgorithm, Interrupted, NoPathReason, Path, Pathfinder, Point, Probe, Query, SearchStatus,
    SliceLimit,
};
use pyo3::prelude::*;

use crate::error::to_runtime_error;

const SIGNAL_POLL_INTERVAL: Duration = Duration::from_millis(50);
const EXPANSIONS_PER_SIGNAL_CHECK: u32 = 4096;

thread_local! {
    static IS_IN_SIGNAL_HANDLER: Cell<bool> = const { Cell::new(false) };
}

/// Runs Python's signal handlers, and returns any exception that one raises.
pub fn check_signals() -> PyResult<()> {
    let was_in_handler = IS_IN_SIGNAL_HANDLER.replace(true);
    #[allow(clippy::redundant_closure_for_method_calls)]
    let result = Python::attach(|py| py.check_signals());
    IS_IN_SIGNAL_HANDLER.set(was_in_handler);
    result
}

/// Fails inside a handler that [`check_signals`] runs, since the interrupted call holds locks.
pub fn reject_reentrant_call() -> PyResult<()> {
    if IS_IN_SIGNAL_HANDLER.get() {
        return Err(to_runtime_error(
            "a signal handler cannot use a Pathfinder while it interrupts one",
        ));
    }
    Ok(())
}

/// Runs `task` in a new pool of `thread_count` threads (0 means one per core), and sets
/// `cancel_flag` on a signal. The pool is not reused, since it would deadlock a forked process.
pub fn run_cancellable<T: Send>(
    py: Python,
    thread_count: usize,
    cancel_flag: &AtomicBool,
    task: impl FnOnce() -> T + Send,
) -> PyResult<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build();
    let pool = pool.map_err(to_runtime_error)?;
    py.detach(|| {
        pool.in_place_scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            scope.spawn(move |_| _ = sender.send(task()));
            loop {
                match receiver.recv_timeout(SIGNAL_POLL_INTERVAL) {
                    Err(RecvTimeoutError::Timeout) => check_signals()
                        .inspect_err(|_| cancel_flag.store(true, Ordering::Relaxed))?,
                    result => return result.map_err(to_runtime_error),
                }
            }
        })
    })
}

/// Answers `query` with periodic calls of `check_interrupt`, and stops at its first error.
pub fn find_path_interruptibly<E>(
    finder: &mut Pathfinder<AnyAlgorithm>,
    query: Query,
    check_interrupt: impl Fn() -> Result<(), E>,
) -> Result<Result<Path, NoPathReason>, E> {
    if !finder.is_resumable() {
        let mut probe = SignalProbe { check_interrupt, expansions_since_check: 0, status: Ok(()) };
        let result = finder.find_interruptibly(query, &mut probe);
        probe.status?;
        return Ok(result.expect("only `check_interrupt` interrupts the search").cloned());
    }
    let mut search = finder.start_search(query.start, query.goal);
    loop {
        match finder.resume_search(&mut search, SliceLimit::Time(SIGNAL_POLL_INTERVAL)) {
            SearchStatus::Running => check_interrupt()?,
            SearchStatus::Found => return Ok(Ok(search.into_path().unwrap_or_default())),
            SearchStatus::NoPath(reason) => return Ok(Err(reason)),
        }
    }
}

/// Checks for signals inside a search that cannot pause.
struct SignalProbe<F, E> {
    check_interrupt: F,
    expansions_since_check: u32,
    /// The first error of `check_interrupt`.
    status: Result<(), E>,
}

impl<F: Fn() -> Result<(), E>, E> Probe for SignalProbe<F, E> {
    fn expanded(&mut self, _: Point) -> Result<(), Interrupted> {
        self.expansions_since_check =
            (self.expansions_since_check + 1) % EXPANSIONS_PER_SIGNAL_CHECK;
        if self.expansions_since_check == 0 && self.status.is_ok() {
            self.status = (self.check_interrupt)();
        }
        self.status.as_ref().copied().map_err(|_| Interrupted)
    }
}
