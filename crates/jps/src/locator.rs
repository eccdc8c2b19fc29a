//! The interface between the search and the two methods of finding jump points.

use pathlab_core::{Direction, Grid, IndexFileError, IndexReader, IndexWriter, Point, Region};

use crate::neighbourhood::NeighbourhoodMap;
use crate::successors::SuccessorBuffer;

/// A jump from a cell depends on the neighbourhood of the next cell, and so on cells this far away.
pub const JUMP_DEPENDENCY_RADIUS: i32 = 2;

/// The cell at which a jump starts.
#[derive(Clone, Copy)]
pub struct JumpStart {
    /// The index of `point` in the per-cell tables.
    pub cell_id: usize,
    pub point: Point,
    /// A number of steps that bounds the scan. A locator may round it either way. A jump that
    /// reaches the limit reports its last cell as a jump point, and resumes if that is expanded.
    pub jump_limit: u32,
}

impl JumpStart {
    #[inline(always)]
    pub fn without_limit(cell_id: usize, point: Point) -> Self {
        Self { cell_id, point, jump_limit: u32::MAX }
    }
}

/// The result of a jump in one direction.
#[derive(Clone, Copy)]
pub struct Jump {
    /// The distance to the jump point. At a dead end it is a lower bound on the number of legal
    /// steps, and is 0 only if the first step is illegal.
    pub step_count: u32,
    /// `false` at a dead end, where the jump meets an obstacle before any jump point.
    pub is_jump_point: bool,
}

/// A data structure that finds the next jump point in a direction.
pub trait JumpPointLocator: Send + Sync + Sized + 'static {
    /// Preprocesses `grid`.
    fn new(grid: &Grid, neighbourhoods: &NeighbourhoodMap) -> Self;

    /// Writes the data that is faster to read than to recompute.
    fn write_tables(&self, _writer: &mut IndexWriter) {}

    /// Like [`Self::new`], with the data that [`Self::write_tables`] wrote.
    fn read_tables(
        _reader: &mut IndexReader,
        grid: &Grid,
        neighbourhoods: &NeighbourhoodMap,
    ) -> Result<Self, IndexFileError> {
        Ok(Self::new(grid, neighbourhoods))
    }

    /// Updates the data after the cells in `changed_regions` have changed. `neighbourhoods` must
    /// have been repaired, and `bounds` are those of the map.
    fn repair_jumps(
        &mut self,
        neighbourhoods: &NeighbourhoodMap,
        bounds: Region,
        changed_regions: &[Region],
    );

    /// The heap memory in use.
    fn get_size_bytes(&self) -> usize;

    /// Jumps to the first cell that has a forced neighbour or, on terrain, is on a cost boundary.
    fn jump_straight(&self, start: JumpStart, direction: Direction) -> Jump;

    /// Jumps along the diagonal `direction` to the first cell that has a forced neighbour, or from
    /// which a straight scan finds a jump point. `start` must have no limit.
    fn find_diagonal_jump_point(
        &self,
        neighbourhoods: &NeighbourhoodMap,
        start: JumpStart,
        direction: Direction,
    ) -> Jump;

    /// Steps along the diagonal `direction`, whose first step must be legal. From each cell it
    /// scans in the two straight component directions, and appends any jump points to `successors`.
    /// If it stops at a forced neighbour or at the jump limit, it appends its last cell too.
    ///
    /// Returns an upper bound on the number of diagonal steps that it covered.
    fn jump_diagonal(
        &self,
        neighbourhoods: &NeighbourhoodMap,
        start: JumpStart,
        direction: Direction,
        successors: &mut SuccessorBuffer,
    ) -> u32;
}
