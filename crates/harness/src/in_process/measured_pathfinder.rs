//! Measures the searches and the updates of a [`Pathfinder`].

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use pathlab_core::{
    AnyAlgorithm, IntermediatePath, Interrupted, MetricsProbe, Patch, Path, Pathfinder, Prepared,
    Query, Verdict,
};
use pathlab_verify::{Answer, Counters, Failure, ReportedPath, ResourceUsage};

use crate::event_log::{EventRecorder, TraceLimits};
use crate::in_process::panic::catch_panic;
use crate::in_process::trace_probe::TraceProbe;
use crate::measure::memory::AllocationTracker;
use crate::measure::preemption::{get_preempted_time, start_measurement};
use crate::solver::{AnswerResult, TracedAnswer};

/// The properties of an algorithm and of the run that affect a measurement.
#[derive(Clone)]
pub struct MeasurementSettings {
    /// Whether a search may sleep or wait for other threads. No built-in algorithm does.
    pub can_block: bool,
    pub build_thread_count: usize,
    pub query_timeout: Duration,
    pub counts_list_steps: bool,
    pub repairs_index: bool,
    pub cancel_flag: Option<Arc<AtomicBool>>,
}

impl MeasurementSettings {
    /// Calls `build_index`, which builds or repairs an index, and returns its result and its time.
    pub fn measure_build<T>(&self, build_index: impl FnOnce() -> T) -> (T, Duration) {
        start_measurement(self.can_block);
        let start_time = Instant::now();
        let result = build_index();
        let elapsed = start_time.elapsed();
        // Preemption is measured per thread, so a parallel build is not corrected for it.
        let preempted_time = get_preempted_time(elapsed).filter(|_| self.build_thread_count == 1);
        (result, elapsed.saturating_sub(preempted_time.unwrap_or_default()))
    }

    /// Starts the clock of one search.
    #[inline]
    fn start_probe(&self) -> MetricsProbe {
        MetricsProbe::start(self.query_timeout)
            .with_preemption_source(get_preempted_time)
            .with_cancel_flag(self.cancel_flag.clone())
    }

    fn read_counters(&self, probe: &MetricsProbe) -> Counters {
        let custom = probe.custom_counters.iter().map(|&(name, count)| (name.to_owned(), count));
        Counters {
            expanded: Some(probe.expanded),
            generated: Some(probe.generated),
            list_steps: self.counts_list_steps.then_some(probe.list_steps),
            custom: custom.collect(),
        }
    }
}

/// A pathfinder whose operations are timed, and whose panics become crashes.
pub struct MeasuredPathfinder {
    pathfinder: Pathfinder<AnyAlgorithm>,
    settings: MeasurementSettings,
    tracker: AllocationTracker,
    /// The state of `tracker` when the scratch was new.
    initial_tracker: AllocationTracker,
    has_panicked: bool,
}

impl MeasuredPathfinder {
    /// Allocates a scratch for `index`.
    pub fn new(
        index: &Arc<Prepared<AnyAlgorithm>>,
        settings: MeasurementSettings,
    ) -> Result<Self, Failure> {
        let mut tracker = AllocationTracker::default();
        let (pathfinder, _) = catch_panic(|| tracker.measure_peak_bytes(|| index.pathfinder()))?;
        Ok(Self { pathfinder, settings, tracker, initial_tracker: tracker, has_panicked: false })
    }

    /// Whether an operation has panicked, which may leave the index or the scratch inconsistent.
    pub fn has_panicked(&self) -> bool {
        self.has_panicked
    }

    /// Calls `operation`, and converts a panic into a crash.
    fn run_guarded<T>(&mut self, operation: impl FnOnce(&mut Self) -> T) -> Result<T, Failure> {
        catch_panic(|| operation(self)).inspect_err(|_| self.has_panicked = true)
    }

    /// See [`Pathfinder::discard_search_state`].
    pub fn discard_search_state(&mut self) -> Result<(), Failure> {
        if self.settings.repairs_index {
            self.run_guarded(|Self { pathfinder, tracker, .. }| {
                tracker.measure_peak_bytes(|| pathfinder.discard_search_state());
            })?;
        }
        Ok(())
    }

    /// Applies `patches`, and returns the time of the repair or the rebuild.
    pub fn apply_patches(&mut self, patches: &[Patch]) -> Result<Duration, Failure> {
        let ((result, time), _) =
            self.run_guarded(|Self { pathfinder, tracker, settings, .. }| {
                tracker.measure_peak_bytes(|| {
                    settings.measure_build(|| pathfinder.apply_patches(patches))
                })
            })?;
        // A rebuild replaces the scratch, and its index is not part of the tracked memory.
        if !self.settings.repairs_index {
            self.tracker = self.initial_tracker;
        }
        result?;
        Ok(time)
    }

    /// Returns the answer "no path" if an endpoint of `query` is blocked, and the algorithm is one
    /// for static maps. Such an algorithm may assume that both endpoints are free.
    pub fn reject_blocked_endpoint(&self, query: Query) -> Option<Answer> {
        let grid = self.pathfinder.get_grid();
        let has_free_endpoints = grid.has_free_endpoints(query);
        (!has_free_endpoints && !self.settings.repairs_index).then(|| Answer {
            counters: self.settings.read_counters(&MetricsProbe::start(Duration::MAX)),
            ..Answer::default()
        })
    }

    pub fn answer_query(&mut self, query: Query) -> AnswerResult {
        self.run_guarded(|Self { pathfinder, tracker, settings, .. }| {
            let ((search_result, elapsed, probe), memory_bytes) =
                tracker.measure_peak_bytes(|| {
                    start_measurement(settings.can_block);
                    // The timed window runs from `start_probe` to the read of the probe's time.
                    let mut probe = settings.start_probe();
                    (
                        pathfinder.find_with_metrics(query, &mut probe),
                        probe.get_elapsed_time(),
                        probe,
                    )
                });
            let preempted_time = get_preempted_time(elapsed);

            let counters = settings.read_counters(&probe);
            let result = copy_paths(search_result, &probe.intermediate_paths);
            // The tracker counted the allocation of these lists, so it must also count the
            // deallocation.
            tracker.measure_peak_bytes(|| drop((probe.custom_counters, probe.intermediate_paths)));
            Ok(Answer {
                time: elapsed.saturating_sub(preempted_time.unwrap_or_default()),
                counters,
                usage: ResourceUsage { memory_bytes, preempted_time, round_trip_time: None },
                ..result?
            })
        })?
    }

    /// Answers `query`, and records its events. The answer's time includes the recording. After a
    /// failure, the events are those up to the failure.
    pub fn trace_query(&mut self, query: Query, limits: TraceLimits) -> TracedAnswer {
        let recorder = EventRecorder::new(limits, self.pathfinder.get_grid());
        start_measurement(self.settings.can_block);
        let mut probe = TraceProbe { recorder, metrics: self.settings.start_probe() };
        let result = self.run_guarded(|Self { pathfinder, settings, .. }| {
            let search_result = pathfinder.find_with(query, &mut probe);
            let elapsed = probe.metrics.get_elapsed_time();
            Ok(Answer {
                time: elapsed.saturating_sub(get_preempted_time(elapsed).unwrap_or_default()),
                counters: settings.read_counters(&probe.metrics),
                ..copy_paths(search_result, &probe.metrics.intermediate_paths)?
            })
        });
        (result.flatten(), probe.recorder.take_log())
    }
}

/// Returns an answer with only the paths of a search, or its timeout.
fn copy_paths(
    search_result: Result<Option<&Path>, Interrupted>,
    intermediate_paths: &[IntermediatePath],
) -> AnswerResult {
    let (path_count, max_count) = (intermediate_paths.len(), ReportedPath::MAX_COUNT);
    if path_count > max_count {
        let detail = format!("report_path was called {path_count} times; the limit is {max_count}");
        return Err(Failure::new(Verdict::Crash, detail));
    }
    let copy_report = |&IntermediatePath { kind, time, ref path }: &IntermediatePath| {
        ReportedPath { kind, time, path: path.clone(), fractional_points: None }
    };
    let reported_paths = intermediate_paths.iter().map(copy_report).collect();
    let Ok(path) = search_result else {
        return Err(Failure { reported_paths, ..Failure::new(Verdict::Timeout, "") });
    };
    // On terrain a path shares the cells of its grid, so a clone would make the next patch copy the
    // map.
    let path = path.map_or_default(|path| path.waypoints.iter().copied().collect());
    Ok(Answer { path, reported_paths, ..Answer::default() })
}
