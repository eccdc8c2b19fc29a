//! The simpler variants of a test case that the shrinker tries.

use std::iter;
use std::ops::Range;

use itertools::{Itertools, chain};
use pathlab_core::{EpisodeStep, Grid, Patch, Point, Query};
use pathlab_verify::AgentModel;

use crate::fuzz::test_case::TestCase;

/// Iterates over valid, simpler variants of `test_case`, with the largest reductions first.
pub fn iter_simplifications(
    test_case: &TestCase,
    agent: AgentModel,
) -> impl Iterator<Item = TestCase> {
    let TestCase { grid, steps, is_dynamic } = test_case;
    let (width, height) = (grid.width() as i32, grid.height() as i32);
    let last_index = steps.len() - 1;

    let with_last_query_only = (last_index > 0).then(|| remove_queries(test_case, 0..last_index));
    let without_columns =
        iter_spans(width).filter_map(|columns| remove_spans(test_case, columns, Span::EMPTY));
    let without_rows =
        iter_spans(height).filter_map(|rows| remove_spans(test_case, Span::EMPTY, rows));
    // A failure that needs a diagonal path persists only if a row and a column are removed
    // together.
    let without_row_and_column = (0..width).cartesian_product(0..height).filter_map(|(x, y)| {
        remove_spans(test_case, Span { start: x, length: 1 }, Span { start: y, length: 1 })
    });
    // Most steps of an episode are irrelevant, and each makes the other simplifications slower.
    let with_shorter_episode =
        is_dynamic.then(|| chain(iter_query_removals(test_case), iter_patch_removals(test_case)));
    // Otherwise removing queries is last, because a stamp wraparound needs every one of hundreds.
    let with_fewer_queries = (!is_dynamic).then(|| iter_query_removals(test_case));

    let variants = chain!(
        with_last_query_only.flatten(),
        with_shorter_episode.into_iter().flatten(),
        without_columns,
        without_rows,
        iter_patch_reductions(test_case),
        iter_shorter_last_queries(test_case),
        without_row_and_column,
        iter_cell_resets(test_case),
        with_fewer_queries.into_iter().flatten(),
    );
    variants.filter(move |variant| variant.is_valid(agent))
}

/// Consecutive rows, columns, queries or patches.
#[derive(Clone, Copy)]
struct Span {
    start: i32,
    length: i32,
}

impl Span {
    const EMPTY: Self = Self { start: 0, length: 0 };

    fn to_range(self) -> Range<usize> {
        self.start as usize..(self.start + self.length) as usize
    }

    /// Returns the part of this span that lies within `size` cells from `origin`, relative to
    /// `origin`.
    fn clip_to(self, origin: i32, size: usize) -> Self {
        let [start, end] = [self.start, self.start + self.length]
            .map(|coordinate| (coordinate - origin).clamp(0, size as i32));
        Self { start, length: end - start }
    }

    /// Converts a coordinate after the removal of this span to the coordinate before it.
    fn to_old_coordinate(self, coordinate: i32) -> i32 {
        if coordinate < self.start { coordinate } else { coordinate + self.length }
    }

    /// Converts in the other direction. A coordinate inside the span moves to the span's boundary.
    fn to_new_coordinate(self, coordinate: i32, new_size: i32) -> i32 {
        let removed_count = (coordinate - self.start).clamp(0, self.length);
        (coordinate - removed_count).min(new_size - 1)
    }
}

/// Iterates over the halves of `0..size`, then the quarters, and so on down to spans of length 1.
fn iter_spans(size: i32) -> impl Iterator<Item = Span> {
    let lengths = iter::successors(Some(size / 2), |length| Some(length / 2))
        .take_while(|&length| length > 0);
    lengths.flat_map(move |length| {
        (0..=size - length).step_by(length as usize).map(move |start| Span { start, length })
    })
}

/// Removes `columns` and `rows` from `grid`. Returns `None` if it becomes empty.
fn remove_grid_spans(grid: &Grid, columns: Span, rows: Span) -> Option<Grid> {
    let width = grid.width() - columns.length as usize;
    let height = grid.height() - rows.length as usize;
    let get_cost = |Point { x, y }| {
        grid.get_cost(Point::new(columns.to_old_coordinate(x), rows.to_old_coordinate(y)))
    };
    grid.build_with_costs(width, height, get_cost).ok()
}

/// Removes `columns` and `rows` from a test case. Returns `None` if the grid becomes empty.
fn remove_spans(test_case: &TestCase, columns: Span, rows: Span) -> Option<TestCase> {
    let grid = remove_grid_spans(&test_case.grid, columns, rows)?;
    let (width, height) = (grid.width() as i32, grid.height() as i32);
    let move_cell = |Point { x, y }| {
        Point::new(columns.to_new_coordinate(x, width), rows.to_new_coordinate(y, height))
    };
    let move_patch = |Patch { top_left, cells }: &Patch| {
        let patch_columns = columns.clip_to(top_left.x, cells.width());
        let patch_rows = rows.clip_to(top_left.y, cells.height());
        Some(Patch::new(move_cell(*top_left), remove_grid_spans(cells, patch_columns, patch_rows)?))
    };
    let move_step = |EpisodeStep { patches, query }: &EpisodeStep| EpisodeStep {
        patches: patches.iter().filter_map(move_patch).collect(),
        query: Query::new(move_cell(query.start), move_cell(query.goal)),
    };
    let steps = test_case.steps.iter().map(move_step).collect();
    Some(TestCase { grid, steps, ..*test_case })
}

/// Iterates over the variants without some consecutive queries, other than the last.
fn iter_query_removals(test_case: &TestCase) -> impl Iterator<Item = TestCase> {
    let step_count = test_case.steps.len();
    let ranges = iter_spans(step_count as i32).map(Span::to_range);
    ranges
        .filter(move |range| range.end < step_count)
        .filter_map(|range| remove_queries(test_case, range))
}

/// Removes the queries of the steps in `range`. Their patches move to the next step or, if that is
/// now the first, into the grid.
fn remove_queries(test_case: &TestCase, range: Range<usize>) -> Option<TestCase> {
    let mut variant = test_case.clone();
    let patches = variant.steps.drain(range.clone()).flat_map(|step| step.patches).collect_vec();
    variant.steps[range.start].patches.splice(..0, patches);
    for patch in std::mem::take(&mut variant.steps[0].patches) {
        variant.grid.apply_patch(&patch).ok()?;
    }
    // A new grid has the cost range that it will have when it is read from a file.
    variant.grid = remove_grid_spans(&variant.grid, Span::EMPTY, Span::EMPTY)?;
    Some(variant)
}

/// Iterates over the step index and the index within that step of each patch.
fn iter_patch_indices(test_case: &TestCase) -> impl Iterator<Item = (usize, usize)> {
    let steps = test_case.steps.iter().enumerate();
    steps.flat_map(|(step_index, step)| iter::repeat(step_index).zip(0..step.patches.len()))
}

/// Iterates over the variants without some consecutive patches, and then those in which one patch
/// is part of the initial grid instead.
fn iter_patch_removals(test_case: &TestCase) -> impl Iterator<Item = TestCase> {
    let patch_indices = iter_patch_indices(test_case).collect_vec();
    let all_patches = Span { start: 0, length: patch_indices.len() as i32 };
    let spans = chain([all_patches], iter_spans(all_patches.length));
    let without_patches = spans.filter(|span| span.length > 0).map(move |span| {
        let mut variant = test_case.clone();
        for &(step_index, patch_index) in patch_indices[span.to_range()].iter().rev() {
            variant.steps[step_index].patches.remove(patch_index);
        }
        variant
    });
    let with_patch_in_grid =
        iter_patch_indices(test_case).filter_map(|(step_index, patch_index)| {
            let mut variant = test_case.clone();
            let patch = variant.steps[step_index].patches.remove(patch_index);
            variant.grid.apply_patch(&patch).ok()?;
            variant.grid = remove_grid_spans(&variant.grid, Span::EMPTY, Span::EMPTY)?;
            Some(variant)
        });
    chain(without_patches, with_patch_in_grid)
}

/// Iterates over the variants in which one patch is cropped.
fn iter_patch_reductions(test_case: &TestCase) -> impl Iterator<Item = TestCase> {
    iter_patch_indices(test_case).flat_map(move |(step_index, patch_index)| {
        iter_cropped_patches(&test_case.steps[step_index].patches[patch_index]).map(move |patch| {
            let mut variant = test_case.clone();
            variant.steps[step_index].patches[patch_index] = patch;
            variant
        })
    })
}

/// Iterates over the patches that lack some columns or rows at one edge of `patch`.
fn iter_cropped_patches(Patch { top_left, cells }: &Patch) -> impl Iterator<Item = Patch> {
    let iter_edge_spans = |size: usize| {
        let size = size as i32;
        iter_spans(size).filter(move |span| span.start == 0 || span.start + span.length == size)
    };
    let get_offset = |span: Span| if span.start == 0 { span.length } else { 0 };
    let span_pairs = chain(
        iter_edge_spans(cells.width()).map(|columns| (columns, Span::EMPTY)),
        iter_edge_spans(cells.height()).map(|rows| (Span::EMPTY, rows)),
    );
    span_pairs.filter_map(move |(columns, rows)| {
        let top_left = (top_left.x + get_offset(columns), top_left.y + get_offset(rows));
        Some(Patch::new(top_left, remove_grid_spans(cells, columns, rows)?))
    })
}

/// Iterates over the variants in which one endpoint of the last query is closer to the other, with
/// the shortest query first.
fn iter_shorter_last_queries(test_case: &TestCase) -> impl Iterator<Item = TestCase> {
    let (grid, Query { start, goal }) =
        (test_case.compute_final_grid(), test_case.get_last_query());
    let get_extent = |query: &Query| query.start.get_sorted_deltas(query.goal);
    let shorter_queries = grid
        .iter_points()
        .filter(|&cell| grid.is_free(cell))
        .flat_map(|cell| [Query { start, goal: cell }, Query { start: cell, goal }])
        .filter(|query| get_extent(query) < start.get_sorted_deltas(goal))
        .sorted_by_key(get_extent);
    shorter_queries.map(|query| {
        let mut variant = test_case.clone();
        variant.steps.last_mut().expect("the test case has a query").query = query;
        variant
    })
}

/// Iterates over the variants in which one cell becomes a free cell of the most common cost.
fn iter_cell_resets(test_case: &TestCase) -> impl Iterator<Item = TestCase> {
    let grid = &test_case.grid;
    let free_costs = grid.iter_points().map(|cell| grid.get_cost(cell)).filter(|&cost| cost > 0.0);
    let cost_counts = free_costs.map(f64::to_bits).counts();
    let mode = cost_counts.into_iter().max_by_key(|&(cost_bits, count)| (count, cost_bits));
    let common_cost = mode.map_or(1.0, |(cost_bits, _)| f64::from_bits(cost_bits));

    let has_other_cost =
        move |&cell: &Point| grid.get_cost(cell).to_bits() != common_cost.to_bits();
    grid.iter_points().filter(has_other_cost).filter_map(move |reset_cell| {
        let get_cost = |cell| if cell == reset_cell { common_cost } else { grid.get_cost(cell) };
        let grid = grid.build_with_costs(grid.width(), grid.height(), get_cost).ok()?;
        Some(TestCase { grid, ..test_case.clone() })
    })
}
