//! The events of one search, and their recording within limits.

use pathlab_core::{Grid, NodeValues, Point};

/// The entry of [`EventLog::intervals`] for an event that has no interval.
const NO_INTERVAL: [f32; 4] = [f32::NAN; 4];

/// What a search did with a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventKind {
    /// The search took the node from its open list, to generate its successors.
    Expanded,
    /// The search reached the node for the first time, or with a lower g.
    Generated,
    /// The search removed the node from its open list without expanding it.
    Discarded,
}

/// An event in the trace of a search. A value that the solver did not report is NaN.
#[derive(Clone, Copy, Debug)]
pub struct SearchEvent {
    /// What happened to the node.
    pub kind: EventKind,
    /// Whether the node belongs to a search from the goal.
    pub is_backward: bool,
    /// The node's cell, or the root of an interval.
    pub cell: Point,
    /// The parent of a generated node. It equals `cell` if there is none, and in an expansion.
    pub parent: Point,
    /// See [`NodeValues::g`].
    pub g: f32,
    /// See [`NodeValues::h`].
    pub h: f32,
    /// See [`NodeValues::f`].
    pub f: f32,
}

/// The events of one search, in order.
#[derive(Clone, Debug, Default)]
pub struct EventLog {
    /// The events that are within the [`TraceLimits`].
    pub events: Vec<SearchEvent>,
    /// Empty, or one `[x1, y1, x2, y2]` per event, in corner coordinates: the ends of the node's
    /// interval, or NaN if it has none.
    pub intervals: Vec<[f32; 4]>,
    /// The events from this index on are expansions only, since generated nodes were omitted. It
    /// equals the length of `events` if none was omitted.
    pub detailed_event_count: usize,
    /// Whether expansions were omitted too.
    pub is_truncated: bool,
}

impl EventLog {
    /// Iterates over the expansions.
    pub fn iter_expansions(&self) -> impl Iterator<Item = &SearchEvent> {
        self.events.iter().filter(|event| event.kind == EventKind::Expanded)
    }

    /// Frees the generated nodes and the intervals.
    pub(crate) fn retain_expansions(&mut self) {
        self.events = self.iter_expansions().copied().collect();
        self.intervals = Vec::new();
        self.detailed_event_count = 0;
    }
}

/// The limits on the size of an [`EventLog`].
#[derive(Clone, Copy, Debug)]
pub struct TraceLimits {
    /// After this many events, only expansions are recorded.
    pub max_detailed_event_count: usize,
    /// After this many events, none is recorded. The search continues.
    pub max_event_count: usize,
    /// Whether g, h, f and intervals are recorded.
    pub has_values: bool,
}

impl TraceLimits {
    /// Records every expansion, since a picture of the search needs them all.
    pub const DEFAULT: Self =
        Self { max_detailed_event_count: 2_000_000, max_event_count: usize::MAX, has_values: true };
}

/// Builds an [`EventLog`] within [`TraceLimits`].
pub(crate) struct EventRecorder {
    pub limits: TraceLimits,
    /// The side of the following events.
    pub is_backward: bool,
    /// The path cost of one unit of the solver's values.
    unit_cost: f64,
    log: EventLog,
    has_omitted_event: bool,
    is_latest_recorded: bool,
}

impl EventRecorder {
    /// Creates a recorder for a search on `grid`.
    pub fn new(limits: TraceLimits, grid: &Grid) -> Self {
        // If all cells have the same cost, a solver receives the map without it.
        let is_uniform = grid.get_effective_cost_rule().is_none();
        Self {
            limits,
            is_backward: false,
            unit_cost: if is_uniform { grid.get_cost_range().0 } else { 1.0 },
            log: EventLog::default(),
            has_omitted_event: false,
            is_latest_recorded: false,
        }
    }

    pub fn record_event(&mut self, kind: EventKind, cell: Point, parent: Point) {
        let (event_count, is_expansion) = (self.log.events.len(), kind == EventKind::Expanded);
        self.is_latest_recorded = event_count < self.limits.max_event_count
            && (is_expansion || event_count < self.limits.max_detailed_event_count);
        if !self.is_latest_recorded {
            self.has_omitted_event = true;
            self.log.is_truncated |= is_expansion;
            return;
        }
        let (is_backward, [g, h, f]) = (self.is_backward, [f32::NAN; 3]);
        self.log.events.push(SearchEvent { kind, is_backward, cell, parent, g, h, f });
        if !self.has_omitted_event {
            self.log.detailed_event_count += 1;
        }
    }

    /// Adds values to the latest event, unless it was omitted.
    pub fn record_values(&mut self, compute_values: impl FnOnce() -> NodeValues) {
        if self.can_annotate_latest()
            && let Some(event) = self.log.events.last_mut()
        {
            let NodeValues { g, h, f } = compute_values();
            [event.g, event.h, event.f] = [g, h, f].map(|value| (value * self.unit_cost) as f32);
        }
    }

    /// Adds an interval to the latest event, unless it was omitted.
    pub fn record_interval(&mut self, compute_endpoints: impl FnOnce() -> [[f64; 2]; 2]) {
        if self.can_annotate_latest() {
            let [[x1, y1], [x2, y2]] = compute_endpoints();
            self.log.intervals.resize(self.log.events.len() - 1, NO_INTERVAL);
            self.log.intervals.push([x1, y1, x2, y2].map(|coordinate| coordinate as f32));
        }
    }

    /// Returns the events so far, and starts a new log.
    pub fn take_log(&mut self) -> EventLog {
        (self.is_backward, self.has_omitted_event, self.is_latest_recorded) = (false, false, false);
        let mut log = std::mem::take(&mut self.log);
        if !log.intervals.is_empty() {
            log.intervals.resize(log.events.len(), NO_INTERVAL);
        }
        log
    }

    fn can_annotate_latest(&self) -> bool {
        self.limits.has_values && self.is_latest_recorded
    }
}
