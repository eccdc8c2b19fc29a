//! Patches, which overwrite a rectangle of a grid.
#![allow(clippy::float_cmp)]

use crate::grid::cells::Grid;
use crate::{BuildError, CostTable, Point, Query, Region};

/// New contents for a rectangle of a map. Clones share their cells.
///
/// If `cells` has no terrain, the patch only frees and blocks cells. A cell keeps its cost while it
/// is blocked, so a door that closes and opens again costs the same as before.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Patch {
    /// The cell of the map that the first of `cells` overwrites.
    pub top_left: Point,
    /// The new cells.
    pub cells: Grid,
}

/// A query on a dynamic map, and the patches that precede it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EpisodeStep {
    /// Applied in order, before `query`.
    pub patches: Vec<Patch>,
    /// Answered on the patched map.
    pub query: Query,
}

impl From<Query> for EpisodeStep {
    fn from(query: Query) -> Self {
        Self { patches: Vec::new(), query }
    }
}

/// Why a patch was not applied. The map is unchanged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PatchError {
    /// Part of the patch is outside the map.
    #[error(
        "the {}x{} patch at {top_left} does not fit the {}x{} map",
        patch_size.0, patch_size.1, map_size.0, map_size.1
    )]
    #[allow(missing_docs)]
    OutsideMap { top_left: Point, patch_size: (usize, usize), map_size: (usize, usize) },
    /// A patch with no costs frees this cell, which has never had a cost, on a map with terrain.
    #[error("the patch frees the cell {0}, which has never had a cost; give the patch costs")]
    MissingCost(Point),
    /// The index of the patched map could not be built.
    #[error(transparent)]
    Build(#[from] BuildError),
}

impl Patch {
    /// The patch that writes `cells` with the first of them at `top_left`.
    pub fn new(top_left: impl Into<Point>, cells: Grid) -> Self {
        Self { top_left: top_left.into(), cells }
    }

    /// The patch that frees or blocks one cell.
    pub fn from_cell(cell: impl Into<Point>, is_free: bool) -> Self {
        Self::new(cell, Grid::new(1, 1, vec![is_free]).expect("one cell is a valid grid"))
    }

    /// The cells of the map that the patch overwrites.
    #[inline]
    pub fn get_region(&self) -> Region {
        Region::new(self.top_left, self.cells.width(), self.cells.height())
    }

    /// Iterates over the cells in map coordinates, each with whether it is free and the cost that the
    /// patch gives it, if any.
    fn iter_cells(&self) -> impl Iterator<Item = (Point, bool, Option<f64>)> {
        let Point { x: left, y: top } = self.top_left;
        self.cells.iter_points().map(move |cell| {
            let cost = self.cells.get_stored_cost(cell).filter(|_| self.cells.has_terrain());
            (Point::new(left + cell.x, top + cell.y), self.cells.is_free(cell), cost)
        })
    }
}

impl Grid {
    /// Overwrites a rectangle with `patch`. Returns the bounding box of the cells that changed, if
    /// any did. While the grid shares its cells with a clone, this copies them first.
    ///
    /// The cost range only widens, and costs that were inexact stay so. A grid with no terrain
    /// takes the cost rule of the first patch that has costs other than 1.
    ///
    /// ```
    /// use pathlab_core::{Grid, Patch};
    /// let mut grid = Grid::from_rows(&["...", "..."])?;
    /// grid.apply_patch(&Patch::new((1, 1), Grid::from_rows(&["#."])?))?;
    /// assert_eq!(grid, Grid::from_rows(&["...", ".#."])?);
    /// assert!(grid.apply_patch(&Patch::from_cell((3, 0), false)).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn apply_patch(&mut self, patch: &Patch) -> Result<Option<Region>, PatchError> {
        self.check_patch(patch).map(|()| self.write_patch(patch))
    }

    /// [`Self::apply_patch`] without [`Self::check_patch`].
    pub(crate) fn write_patch(&mut self, patch: &Patch) -> Option<Region> {
        let cost_changes = self.write_costs(patch);
        let cell_changes = self.write_free_flags(patch);
        cost_changes.into_iter().chain(cell_changes).reduce(Region::compute_bounding_box)
    }

    /// The patch that has this grid's cells and costs in `region`.
    ///
    /// # Panics
    ///
    /// If `region` is empty or exceeds the size limits of a grid.
    pub fn extract_patch(&self, region: Region) -> Patch {
        let get_cost = |Point { x, y }| self.get_cost(Point::new(region.left + x, region.top + y));
        let cells =
            self.build_with_costs(region.get_columns().len(), region.get_rows().len(), get_cost);
        Patch::new((region.left, region.top), cells.expect("the region has a valid size"))
    }

    /// Fails if [`Self::apply_patch`] would.
    pub fn check_patch(&self, patch: &Patch) -> Result<(), PatchError> {
        let region = patch.get_region();
        if region.compute_bounding_box(self.get_bounds()) != self.get_bounds() {
            return Err(PatchError::OutsideMap {
                top_left: patch.top_left,
                patch_size: (patch.cells.width(), patch.cells.height()),
                map_size: (self.width(), self.height()),
            });
        }
        if !patch.cells.has_terrain()
            && self.get_effective_cost_rule().is_some()
            && let Some((cell, ..)) = patch
                .iter_cells()
                .find(|&(cell, is_free, _)| is_free && self.get_stored_cost(cell).is_none())
        {
            return Err(PatchError::MissingCost(cell));
        }
        Ok(())
    }

    /// Overwrites the cells from `first_cell` eastwards with `free`, which must fit in the row, and
    /// removes the terrain. It lets an index follow a patched map without sharing its cells.
    #[inline]
    pub fn set_free_cells(&mut self, first_cell: Point, free: &[bool]) {
        if self.has_terrain() {
            *self = self.without_terrain();
        }
        self.set_row_segment(first_cell, free);
    }

    /// The same grid, in which each blocked cell has the entry of the row-major `costs` as the cost
    /// that it takes when a patch frees it. Invalid costs are ignored, and so are all on a grid with
    /// no terrain.
    pub fn with_blocked_costs(mut self, costs: &[f64]) -> Self {
        for (cell, &cost) in self.iter_points().zip(costs) {
            if self.has_terrain() && !self.is_free(cell) && CostTable::is_valid_cost(cost) {
                let (cell_index, rule) = (self.get_index(cell), self.get_cost_rule());
                self.get_cell_costs_mut(rule).store_cost(cell_index, cost);
            }
        }
        self
    }

    /// The cost that `cell`, which must be on the grid, has or takes when a patch frees it.
    pub fn get_stored_cost(&self, cell: Point) -> Option<f64> {
        let cost = self.get_cell_costs().map_or(1.0, |table| table.get_cost(self.get_index(cell)));
        cost.is_finite().then_some(cost)
    }

    /// Whether all free cells have the same cost, and `patch` stores or frees another.
    pub(crate) fn loses_uniform_cost(&self, patch: &Patch) -> bool {
        let (min_cost, max_cost) = self.get_cost_range();
        let has_other_cost = |(cell, is_free, given_cost): (Point, bool, Option<f64>)| {
            let cost = given_cost.or_else(|| self.get_stored_cost(cell).filter(|_| is_free));
            cost.is_some_and(|cost| cost != min_cost)
        };
        min_cost == max_cost
            && (self.has_terrain() || patch.cells.has_terrain())
            && patch.iter_cells().any(has_other_cost)
    }

    fn write_costs(&mut self, patch: &Patch) -> Option<Region> {
        if !self.has_terrain() && !patch.cells.has_terrain() {
            return None;
        }
        let (min_cost, _) = self.get_cost_range();
        let write_cost = |(cell, is_free, given_cost): (Point, bool, Option<f64>)| {
            let stored_cost = self.get_stored_cost(cell);
            // `check_patch` lets a free cell have neither only if every cost is the same.
            let cost = given_cost.or(stored_cost).or(is_free.then_some(min_cost))?;
            let is_freed_on_terrain = is_free && !self.is_free(cell) && self.has_terrain();
            if Some(cost) == stored_cost && !is_freed_on_terrain {
                return None;
            }
            let cell_index = self.get_index(cell);
            let table = self.get_cell_costs_mut(patch.cells.get_cost_rule());
            table.store_cost(cell_index, cost);
            if is_free {
                table.widen_range(cost);
            }
            Some(Region::new(cell, 1, 1))
        };
        patch.iter_cells().filter_map(write_cost).reduce(Region::compute_bounding_box)
    }

    fn write_free_flags(&mut self, patch: &Patch) -> Option<Region> {
        let region = patch.get_region();
        let find_changes = |(y, new_row): (i32, &[bool])| {
            let pairs = || self.get_row_segment(y, region.get_columns()).iter().zip(new_row);
            let first_offset = pairs().position(|(old, new)| old != new)?;
            let last_offset = pairs().rposition(|(old, new)| old != new)?;
            let first_cell = Point::new(region.left + first_offset as i32, y);
            Some(Region::new(first_cell, last_offset - first_offset + 1, 1))
        };
        let iter_new_rows = || region.get_rows().zip(patch.cells.iter_rows());
        let changed_region =
            iter_new_rows().filter_map(find_changes).reduce(Region::compute_bounding_box)?;
        for (y, new_row) in iter_new_rows() {
            self.set_row_segment(Point::new(region.left, y), new_row);
        }
        Some(changed_region)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::CostRule;

    fn build_costs(costs: &[f64]) -> Grid {
        Grid::with_costs(costs.len(), 1, costs.into()).unwrap()
    }

    #[test]
    fn apply_patch_returns_bounding_box_of_changed_cells_and_leaves_clones_unchanged() {
        let original = Grid::from_rows(&["....", "....", "...."]).unwrap();
        let mut grid = original.clone();
        let patch = Patch::new((1, 0), Grid::from_rows(&["...", ".#.", "..#"]).unwrap());
        assert_eq!(grid.apply_patch(&patch), Ok(Some(Region::new(Point::new(2, 1), 2, 2))));
        assert_eq!(grid.apply_patch(&patch), Ok(None));
        assert_eq!((grid.count_free_cells(), original.count_free_cells()), (10, 12));
    }

    #[test]
    fn apply_patch_rejects_rectangle_outside_map() {
        let mut grid = Grid::from_rows(&["...", "..."]).unwrap();
        for top_left in [(-1, 0), (0, -1), (2, 0), (0, 2), (i32::MAX, i32::MAX), (i32::MIN, 0)] {
            let result = grid.apply_patch(&Patch::new(top_left, Grid::from_rows(&["##"]).unwrap()));
            assert!(matches!(result, Err(PatchError::OutsideMap { .. })), "{top_left:?}");
        }
        assert_eq!(grid.count_free_cells(), 6);
    }

    #[test]
    fn freed_cell_keeps_its_last_cost_and_needs_one() {
        let mut grid = build_costs(&[2.0, 5.0, 0.0]);
        grid.apply_patch(&Patch::new((1, 0), build_costs(&[0.0]))).unwrap();
        assert_eq!(grid, build_costs(&[2.0, 0.0, 0.0]));
        assert_eq!(grid.clone().into_cells().1.unwrap(), [2.0, f64::INFINITY, f64::INFINITY]);
        let patch = Patch::new((1, 0), Grid::from_rows(&[".."]).unwrap());
        assert_eq!(grid.apply_patch(&patch), Err(PatchError::MissingCost(Point::new(2, 0))));
        grid.apply_patch(&Patch::from_cell((1, 0), true)).unwrap();
        assert_eq!(grid, build_costs(&[2.0, 5.0, 0.0]));

        let mut uniform_grid = build_costs(&[2.0, 0.0]);
        uniform_grid.apply_patch(&Patch::from_cell((1, 0), true)).unwrap();
        assert_eq!(uniform_grid, build_costs(&[2.0, 2.0]));
    }

    #[test]
    fn cost_of_blocked_cell_counts_only_once_it_is_freed() {
        let mut grid = build_costs(&[2.0, 0.0, 0.0]).with_blocked_costs(&[7.0, 9.0, -1.0]);
        let closed_door = build_costs(&[0.0]).with_blocked_costs(&[0.125]);
        assert!(grid.loses_uniform_cost(&Patch::new((2, 0), closed_door.clone())));
        grid.apply_patch(&Patch::new((2, 0), closed_door)).unwrap();
        assert_eq!((grid.get_cost_range(), grid.has_exact_costs()), ((2.0, 2.0), true));

        let open_doors = Patch::new((1, 0), Grid::from_rows(&[".."]).unwrap());
        assert!(grid.loses_uniform_cost(&open_doors));
        grid.apply_patch(&open_doors).unwrap();
        assert_eq!(grid, build_costs(&[2.0, 9.0, 0.125]));
        assert_eq!((grid.get_cost_range(), grid.has_exact_costs()), ((0.125, 9.0), false));
    }

    #[test]
    fn patch_with_costs_adds_terrain_and_widens_cost_range() {
        let mut grid = Grid::from_rows(&[".#."]).unwrap();
        grid.apply_patch(&Patch::new((0, 0), build_costs(&[1.0]))).unwrap();
        assert!(!grid.has_terrain());
        let cells = build_costs(&[0.125]).under(CostRule::Entered);
        grid.apply_patch(&Patch::new((2, 0), cells)).unwrap();
        assert_eq!(grid, build_costs(&[1.0, 0.0, 0.125]).under(CostRule::Entered));
        assert_eq!((grid.get_cost_range(), grid.has_exact_costs()), ((0.125, 1.0), false));
    }

    #[test]
    fn patched_symbol_grid_displays_its_current_cells() {
        let table = "S=3".parse().unwrap();
        let mut grid = Grid::with_terrain(2, 1, b".S".to_vec(), &table).unwrap();
        grid.apply_patch(&Patch::from_cell((0, 0), false)).unwrap();
        assert_eq!(grid.to_string(), "0 3\n");
    }
}
