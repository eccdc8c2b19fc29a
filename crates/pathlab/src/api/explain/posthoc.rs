//! Search traces for the Posthoc visualiser, in version 1.4.0 of its format.

use std::collections::HashMap;
use std::fmt::Write;
use std::ops::Range;

use itertools::Itertools;
use pathlab_analysis::{format_count, sanitize_text};
use pathlab_core::{Grid, Point, Query};
use pathlab_harness::{EventKind, SearchEvent, SearchTrace};

/// The header of a trace. The first event lists the obstacles, so a trace needs no map file.
const HEADER: &str = r##"version: 1.4.0
views:
  main:
    - $: rect
      $if: ${{ $.type == "map" }}
      $for:
        $to: ${{ ($.walls || []).length }}
      x: ${{ $.walls[$.i][0] }}
      y: ${{ $.walls[$.i][1] }}
      width: ${{ $.walls[$.i][2] }}
      height: 1
      fill: "#464646"
    - $: rect
      $if: ${{ $.type != "map" }}
      x: ${{ $.x }}
      y: ${{ $.y }}
      width: 1
      height: 1
      fill: ${{ color[$.type] }}
pivot:
  x: ${{ $.x + 0.5 }}
  y: ${{ $.y + 0.5 }}
  scale: 1
events:
"##;

/// Obstacles more than this many cells outside the search's bounding box are omitted, so that a
/// small search on a large map has a small trace.
const OBSTACLE_MARGIN: i32 = 128;

/// The maximum number of search events in a trace, which then has about 50 MB.
const MAX_EVENT_COUNT: usize = 500_000;

/// The content of a `.trace.yaml` file.
pub fn format_trace(grid: &Grid, query: Query, trace: &SearchTrace) -> String {
    let events = trace.log.events.iter().take(MAX_EVENT_COUNT);
    let expansions = events.clone().filter(|event| event.kind == EventKind::Expanded);
    let path_cells = trace.polyline.iter().map(|point| point.round_to_point());
    let visited_cells = expansions
        .map(|event| event.cell)
        .chain(path_cells.clone())
        .chain([query.start, query.goal]);
    let obstacles = format_nearby_obstacles(grid, visited_cells);
    let mut text =
        format!("{HEADER}  - {{ type: map, id: map, x: 0, y: 0, walls: [{obstacles}] }}\n");
    let mut write_event =
        |kind: &str, cell @ Point { x, y }: Point, parent: Point, values: &str| {
            let parent =
                if parent == cell { String::new() } else { format!(", pId: \"{parent}\"") };
            let _ = writeln!(
                text,
                "  - {{ type: {kind}, id: \"{x},{y}\"{parent}, x: {x}, y: {y}{values} }}"
            );
        };
    write_event("source", query.start, query.start, "");
    write_event("destination", query.goal, query.goal, "");
    let mut parents = HashMap::new();
    for event @ &SearchEvent { kind, is_backward, cell, parent, .. } in events {
        let (kind, parent) = match kind {
            EventKind::Expanded => {
                ("expanding", *parents.get(&(is_backward, cell)).unwrap_or(&parent))
            }
            EventKind::Generated => {
                parents.insert((is_backward, cell), parent);
                ("generating", parent)
            }
            EventKind::Discarded => ("closing", parent),
        };
        write_event(kind, cell, parent, &format_values(event));
    }
    for (parent, cell) in path_cells.tuple_windows() {
        write_event("end", cell, parent, "");
    }
    text
}

/// The warning for a search that has more than [`MAX_EVENT_COUNT`] events.
pub fn describe_omitted_events(SearchTrace { name, log, .. }: &SearchTrace) -> Option<String> {
    let omitted_count = log.events.len().saturating_sub(MAX_EVENT_COUNT);
    let is_log_complete = log.detailed_event_count == log.events.len() && !log.is_truncated;
    (omitted_count > 0).then(|| {
        format!(
            "the Posthoc trace of {} has the first {} events, and omits {}{}; --out NAME.html holds more",
            sanitize_text(name),
            format_count(MAX_EVENT_COUNT),
            if is_log_complete { "" } else { "at least " },
            format_count(omitted_count),
        )
    })
}

/// The fields for those of g, h and f that the solver reported.
fn format_values(&SearchEvent { g, h, f, .. }: &SearchEvent) -> String {
    let values = [("g", g), ("h", h), ("f", f)].into_iter().filter(|(_, value)| value.is_finite());
    values.map(|(name, value)| format!(", {name}: {value}")).join("")
}

/// The horizontal runs of blocked cells near `cells`, each as `[x, y, length]`.
fn format_nearby_obstacles(grid: &Grid, cells: impl Iterator<Item = Point>) -> String {
    let (xs, ys): (Vec<_>, Vec<_>) =
        cells.filter(|&cell| grid.contains(cell)).map(|Point { x, y }| (x, y)).unzip();
    let columns = compute_padded_range(xs, grid.width());
    let rows = compute_padded_range(ys, grid.height());
    let mut blocked_runs = Vec::new();
    for (y, row) in grid.iter_rows().enumerate().take(rows.end).skip(rows.start) {
        let mut x = columns.start;
        for run in row[columns.clone()].chunk_by(|left, right| left == right) {
            let is_free = run[0];
            if !is_free {
                blocked_runs.push(format!("[{x}, {y}, {}]", run.len()));
            }
            x += run.len();
        }
    }
    blocked_runs.join(", ")
}

/// The range of `coordinates`, extended by [`OBSTACLE_MARGIN`] and clipped to `0..axis_length`.
fn compute_padded_range(coordinates: Vec<i32>, axis_length: usize) -> Range<usize> {
    let (min, max) = coordinates.into_iter().minmax().into_option().unwrap_or_default();
    (min - OBSTACLE_MARGIN).max(0) as usize..axis_length.min((max + OBSTACLE_MARGIN + 1) as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trace_omits_obstacles_beyond_margin() {
        let is_blocked = |Point { x, y }| y == 1 && (x < 400 || x == 900) || y == 200;
        let grid = Grid::from_fn(1000, 201, |cell| !is_blocked(cell)).unwrap();
        let obstacles = format_nearby_obstacles(&grid, [Point::new(500, 0)].into_iter());
        assert_eq!(obstacles, "[372, 1, 28]");
    }
}
