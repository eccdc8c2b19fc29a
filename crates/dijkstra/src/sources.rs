//! The sources of a distance field: which are blocked, and which is nearest to a cell.

use pathlab_core::{Direction, Grid, Point};

/// Some sources of a field are blocked or outside the map. The field leads to the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the source {first_cell} at index {first_index} is blocked or outside the map \
     (blocked sources: {blocked_count} of {source_count})"
)]
pub struct BlockedSourceError {
    /// The index of the first such source.
    pub first_index: usize,
    /// Its cell.
    pub first_cell: Point,
    /// The number of such sources.
    pub blocked_count: usize,
    /// The number of all sources.
    pub source_count: usize,
}

/// The indices of the `sources` that are not free.
pub fn iter_blocked_indices(grid: &Grid, sources: &[Point]) -> impl Iterator<Item = usize> {
    (0..sources.len()).filter(|&index| !grid.is_free(sources[index]))
}

/// Fails if there are any `blocked_indices`, which are indices into `sources`.
pub fn check_sources(
    sources: &[Point],
    mut blocked_indices: impl Iterator<Item = usize>,
) -> Result<(), BlockedSourceError> {
    let Some(first_index) = blocked_indices.next() else { return Ok(()) };
    Err(BlockedSourceError {
        first_index,
        first_cell: sources[first_index],
        blocked_count: 1 + blocked_indices.count(),
        source_count: sources.len(),
    })
}

/// The first index in `sources` of the cell to which the directions lead from `start`.
pub fn find_source_index(
    sources: &[Point],
    start: Point,
    get_direction: impl Fn(Point) -> Option<Direction>,
) -> Option<usize> {
    let get_next_cell = |&cell: &Point| Some(cell.step(get_direction(cell)?));
    let end = std::iter::successors(Some(start), get_next_cell).last()?;
    sources.iter().position(|&source| source == end)
}
