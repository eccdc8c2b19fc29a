//! The binary forms of a map and a trace. Numbers are little-endian.

use pathlab_core::Grid;
use pathlab_harness::{EventKind, EventLog};
use serde::Serialize;

/// The browser gets at most this many events of one search.
pub const MAX_EVENT_COUNT: usize = 4_000_000;
const EVENTS_PER_PAGE: usize = 1 << 18;
const EVENT_BYTES: usize = 24;
const INTERVAL_BYTES: usize = 16;
const GENERATED_FLAG: u32 = 1;
const BACKWARD_FLAG: u32 = 2;
const DISCARDED_FLAG: u32 = 4;

/// The size and layout of an encoded trace.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct TraceSummary {
    /// The number of events in all pages.
    pub event_count: usize,
    /// The events from this index on are expansions only.
    pub detailed_event_count: usize,
    /// Whether the search continued after the last event.
    pub is_truncated: bool,
    /// The size of one encoded event.
    pub record_bytes: usize,
    /// The number of pages.
    pub page_count: usize,
}

impl TraceSummary {
    pub(crate) fn new(log: &EventLog) -> Self {
        let event_count = log.events.len().min(MAX_EVENT_COUNT);
        Self {
            event_count,
            detailed_event_count: log.detailed_event_count.min(event_count),
            is_truncated: log.is_truncated || event_count < log.events.len(),
            record_bytes: EVENT_BYTES + if log.intervals.is_empty() { 0 } else { INTERVAL_BYTES },
            page_count: event_count.div_ceil(EVENTS_PER_PAGE),
        }
    }
}

/// Encodes the cells in row-major order: an `f32` cost each if `grid` has terrain, and otherwise a
/// byte. A wall is 0.
pub fn encode_map(grid: &Grid) -> Vec<u8> {
    if grid.has_terrain() {
        grid.iter_points().flat_map(|cell| (grid.get_cost(cell) as f32).to_le_bytes()).collect()
    } else {
        grid.iter_rows().flatten().map(|&is_free| u8::from(is_free)).collect()
    }
}

/// Encodes one page of events, if it exists. A record has four `u16` for the cell and its parent, a
/// `u32` of flags, three `f32` for g, h and f, and four more if the search has intervals.
pub fn encode_trace_page(log: &EventLog, page_index: usize) -> Option<Vec<u8>> {
    let summary = TraceSummary::new(log);
    let events = log.events[..summary.event_count].chunks(EVENTS_PER_PAGE).nth(page_index)?;
    let mut bytes = Vec::with_capacity(events.len() * summary.record_bytes);
    for (event, event_index) in events.iter().zip(page_index * EVENTS_PER_PAGE..) {
        let coordinates = [event.cell.x, event.cell.y, event.parent.x, event.parent.y];
        let kind_flags = match event.kind {
            EventKind::Expanded => 0,
            EventKind::Generated => GENERATED_FLAG,
            EventKind::Discarded => DISCARDED_FLAG,
        };
        let flags = kind_flags | if event.is_backward { BACKWARD_FLAG } else { 0 };
        bytes.extend(coordinates.map(|value| (value as u16).to_le_bytes()).as_flattened());
        bytes.extend(flags.to_le_bytes());
        bytes.extend([event.g, event.h, event.f].map(f32::to_le_bytes).as_flattened());
        if let Some(interval) = log.intervals.get(event_index) {
            bytes.extend(interval.map(f32::to_le_bytes).as_flattened());
        }
    }
    Some(bytes)
}
