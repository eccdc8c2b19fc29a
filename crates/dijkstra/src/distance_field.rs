//! Distance fields: the cost and the first step from every cell to its nearest source.

use pathlab_core::{Direction, Grid, Point, Region};

use crate::sources::{BlockedSourceError, check_sources, find_source_index, iter_blocked_indices};

/// The result of [`crate::Navigator::distance_field`]. Its costs have a relative error of at most
/// [`pathlab_core::CostTable::TOLERANCE`]. The default covers no cell.
#[derive(Clone, Debug)]
pub struct DistanceField {
    /// In row-major order; infinite where a cell is blocked, unreachable or beyond the limit.
    pub costs: Vec<f64>,
    /// In row-major order; `None` at those cells, and at a source.
    pub directions: Vec<Option<Direction>>,
    pub(crate) bounds: Region,
    /// They include every cell that has a cost, so reusing the field needs to clear no others.
    pub(crate) covered_regions: Vec<Region>,
    sources: Vec<Point>,
    blocked_indices: Vec<usize>,
}

impl Default for DistanceField {
    fn default() -> Self {
        Self {
            costs: Vec::new(),
            directions: Vec::new(),
            bounds: Region::new(Point::default(), 0, 0),
            covered_regions: Vec::new(),
            sources: Vec::new(),
            blocked_indices: Vec::new(),
        }
    }
}

impl DistanceField {
    /// The cost from `cell` to the nearest source, if the field covers `cell`.
    pub fn get_cost(&self, cell: impl Into<Point>) -> Option<f64> {
        Some(self.costs[self.find_cell_index(cell.into())?]).filter(|cost| cost.is_finite())
    }

    /// The first step of that path.
    pub fn get_direction(&self, cell: impl Into<Point>) -> Option<Direction> {
        self.directions[self.find_cell_index(cell.into())?]
    }

    /// The index in [`Self::get_sources`] of the source at which that path ends. It follows the path,
    /// so for many cells [`Self::compute_source_indices`] is faster.
    pub fn find_nearest_source(&self, cell: impl Into<Point>) -> Option<usize> {
        let cell = cell.into();
        self.get_cost(cell)?;
        find_source_index(&self.sources, cell, |cell| self.get_direction(cell))
    }

    /// Overwrites `source_indices` with [`Self::find_nearest_source`] of every cell, in row-major
    /// order and in linear time.
    pub fn compute_source_indices(&self, source_indices: &mut Vec<Option<u32>>) {
        source_indices.clear();
        source_indices.resize(self.bounds.count_cells(), None);
        for (source_index, &source) in self.sources.iter().enumerate() {
            if self.get_cost(source).is_some() {
                source_indices[self.get_cell_index(source)].get_or_insert(source_index as u32);
            }
        }
        let offsets = Direction::ALL.map(|direction| {
            let (dx, dy) = direction.get_delta();
            (dy * self.bounds.right + dx) as isize
        });
        let get_next_index = |cell_index: usize| {
            Some(cell_index.wrapping_add_signed(offsets[self.directions[cell_index]? as usize]))
        };
        let cells = self.covered_regions.iter().flat_map(|region| region.iter_points());
        cells.map(|cell| self.get_cell_index(cell)).for_each(|first_index| {
            // The first cell of the path that has a source gives it to all the earlier ones.
            let mut last_index = first_index;
            while source_indices[last_index].is_none()
                && let Some(next_index) = get_next_index(last_index)
            {
                last_index = next_index;
            }
            let mut cell_index = first_index;
            while cell_index != last_index {
                source_indices[cell_index] = source_indices[last_index];
                cell_index = get_next_index(cell_index).unwrap_or(last_index);
            }
        });
    }

    /// Rectangles that include every cell that has a cost. They may overlap.
    pub fn get_covered_regions(&self) -> &[Region] {
        &self.covered_regions
    }

    /// All the sources, in the order in which they were given.
    pub fn get_sources(&self) -> &[Point] {
        &self.sources
    }

    /// The indices of the sources that are blocked or outside the map. No path leads to them.
    pub fn iter_blocked_sources(&self) -> impl Iterator<Item = usize> {
        self.blocked_indices.iter().copied()
    }

    /// Fails if any source is blocked or outside the map.
    pub fn check_sources(&self) -> Result<(), BlockedSourceError> {
        check_sources(&self.sources, self.iter_blocked_sources())
    }

    pub(crate) fn set_sources(
        &mut self,
        grid: &Grid,
        sources: impl IntoIterator<Item: Into<Point>>,
    ) {
        self.sources.clear();
        self.sources.extend(sources.into_iter().map(Into::into));
        self.blocked_indices.clear();
        self.blocked_indices.extend(iter_blocked_indices(grid, &self.sources));
    }

    fn find_cell_index(&self, cell: Point) -> Option<usize> {
        self.bounds.contains(cell).then(|| self.get_cell_index(cell))
    }

    #[inline]
    fn get_cell_index(&self, cell: Point) -> usize {
        cell.y as usize * self.bounds.right as usize + cell.x as usize
    }
}
