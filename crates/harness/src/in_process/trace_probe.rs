//! The probe that records the events of a search.

use std::time::Duration;

use pathlab_core::{Interrupted, MetricsProbe, NodeValues, PathKind, Point, Probe};

use crate::event_log::{EventKind, EventRecorder};

/// Passes nodes to `recorder`. `metrics` counts them, and enforces the timeout.
pub struct TraceProbe {
    pub recorder: EventRecorder,
    pub metrics: MetricsProbe,
}

impl Probe for TraceProbe {
    fn expanded(&mut self, cell: Point) -> Result<(), Interrupted> {
        self.metrics.expanded(cell)?;
        self.recorder.record_event(EventKind::Expanded, cell, cell);
        Ok(())
    }

    fn generated(&mut self, cell: Point, get_parent: impl FnOnce() -> Point) {
        self.metrics.add_generated(1);
        self.recorder.record_event(EventKind::Generated, cell, get_parent());
    }

    fn add_generated(&mut self, node_count: usize) {
        self.metrics.add_generated(node_count);
    }

    fn reads_values(&self) -> bool {
        self.recorder.limits.has_values
    }

    fn report_values(&mut self, compute_values: impl FnOnce() -> NodeValues) {
        self.recorder.record_values(compute_values);
    }

    fn report_interval(&mut self, compute_endpoints: impl FnOnce() -> [[f64; 2]; 2]) {
        self.recorder.record_interval(compute_endpoints);
    }

    fn report_discard(&mut self, cell: Point) {
        self.recorder.record_event(EventKind::Discarded, cell, cell);
    }

    fn enter_side(&mut self, is_backward: bool) {
        self.recorder.is_backward = is_backward;
    }

    fn report_path(&mut self, kind: PathKind, waypoints: &[Point]) {
        self.metrics.report_path(kind, waypoints);
    }

    fn list_steps(&mut self, count: usize) {
        self.metrics.list_steps(count);
    }

    fn count(&mut self, name: &'static str, amount: u64) {
        self.metrics.count(name, amount);
    }

    fn exclude_setup_time(&mut self, time: Duration) {
        self.metrics.exclude_setup_time(time);
    }

    fn on_restart(&mut self) {
        self.recorder.take_log();
        self.metrics.on_restart();
    }

    /// A search may report the successors of a whole step together. With one expansion per step,
    /// each follows the expansion of its parent.
    fn get_step_capacity(&self) -> usize {
        1
    }
}
