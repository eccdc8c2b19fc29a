//! The probes of an algorithm whose type is erased.

use std::time::Duration;

use crate::{Interrupted, MetricsProbe, NodeValues, PathKind, Point, Probe};

/// The two probe types for which every erased search is compiled.
pub enum Observer<'a> {
    Metrics(&'a mut MetricsProbe),
    Callback(CallbackProbe<'a>),
}

/// Forwards each event to a probe of any type, with one virtual call.
pub struct CallbackProbe<'a> {
    pub callback: &'a mut dyn FnMut(ProbeEvent) -> Result<(), Interrupted>,
    /// See [`Probe::reads_values`].
    pub reads_values: bool,
    /// See [`Probe::get_step_capacity`].
    pub step_capacity: usize,
}

/// A call of one of [`Probe`]'s methods.
#[derive(Clone, Copy)]
pub enum ProbeEvent<'a> {
    Expanded(Point),
    Generated(Point, Point),
    GeneratedCount(usize),
    Values(NodeValues),
    Interval([[f64; 2]; 2]),
    Discarded(Point),
    Side { is_backward: bool },
    Path(PathKind, &'a [Point]),
    ListSteps(usize),
    Count(&'static str, u64),
    SetupTime(Duration),
    Restarted,
}

impl ProbeEvent<'_> {
    pub fn dispatch_to(self, probe: &mut impl Probe) -> Result<(), Interrupted> {
        match self {
            Self::Expanded(cell) => probe.expanded(cell)?,
            Self::Generated(cell, parent) => probe.generated(cell, || parent),
            Self::GeneratedCount(node_count) => probe.add_generated(node_count),
            Self::Values(values) => probe.report_values(|| values),
            Self::Interval(endpoints) => probe.report_interval(|| endpoints),
            Self::Discarded(cell) => probe.report_discard(cell),
            Self::Side { is_backward } => probe.enter_side(is_backward),
            Self::Path(kind, waypoints) => probe.report_path(kind, waypoints),
            Self::ListSteps(count) => probe.list_steps(count),
            Self::Count(name, amount) => probe.count(name, amount),
            Self::SetupTime(time) => probe.exclude_setup_time(time),
            Self::Restarted => probe.on_restart(),
        }
        Ok(())
    }
}

/// Only an expansion can be interrupted, so the other results are all `Ok`.
impl Probe for CallbackProbe<'_> {
    fn expanded(&mut self, cell: Point) -> Result<(), Interrupted> {
        (self.callback)(ProbeEvent::Expanded(cell))
    }

    fn generated(&mut self, cell: Point, parent: impl FnOnce() -> Point) {
        let _ = (self.callback)(ProbeEvent::Generated(cell, parent()));
    }

    fn add_generated(&mut self, node_count: usize) {
        let _ = (self.callback)(ProbeEvent::GeneratedCount(node_count));
    }

    fn reads_values(&self) -> bool {
        self.reads_values
    }

    fn report_values(&mut self, compute_values: impl FnOnce() -> NodeValues) {
        if self.reads_values {
            let _ = (self.callback)(ProbeEvent::Values(compute_values()));
        }
    }

    fn report_interval(&mut self, compute_endpoints: impl FnOnce() -> [[f64; 2]; 2]) {
        if self.reads_values {
            let _ = (self.callback)(ProbeEvent::Interval(compute_endpoints()));
        }
    }

    fn report_discard(&mut self, cell: Point) {
        let _ = (self.callback)(ProbeEvent::Discarded(cell));
    }

    fn enter_side(&mut self, is_backward: bool) {
        let _ = (self.callback)(ProbeEvent::Side { is_backward });
    }

    fn report_path(&mut self, kind: PathKind, waypoints: &[Point]) {
        let _ = (self.callback)(ProbeEvent::Path(kind, waypoints));
    }

    fn list_steps(&mut self, count: usize) {
        let _ = (self.callback)(ProbeEvent::ListSteps(count));
    }

    fn count(&mut self, name: &'static str, amount: u64) {
        let _ = (self.callback)(ProbeEvent::Count(name, amount));
    }

    fn exclude_setup_time(&mut self, time: Duration) {
        let _ = (self.callback)(ProbeEvent::SetupTime(time));
    }

    fn on_restart(&mut self) {
        let _ = (self.callback)(ProbeEvent::Restarted);
    }

    fn get_step_capacity(&self) -> usize {
        self.step_capacity
    }
}
