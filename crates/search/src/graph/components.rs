//! Connected components, which detect an unreachable goal without a search.
//!
//! A patch that frees a cell unites the labels around it. One that blocks a cell changes no label,
//! because testing for a split could visit the whole map. So the labels of a patched map are
//! *conservative*: cells with different labels are disconnected, but cells with the same label may
//! be too. A search that finds no path reveals such a split, and [`Components::refine_labels`] records it.

use std::ops::Range;

use pathlab_core::{Direction, DirectionSet, Grid, Moves, Path, Point, Query, Region};
use rustc_hash::FxHashMap;

use crate::graph::layout::build_neighbourhood_grid;
use crate::graph::rank_bits::RankBitVector;
use crate::graph::run_labels::{find_root, iter_runs, label_runs, unite_sets};

/// Labelling this many cells by runs takes about as long as labelling one on its own.
const CELLS_PER_LOCAL_UPDATE: usize = 64;

/// Run-length encoded component labels. A *run* is a maximal sequence of free cells in one row.
/// A rank query over the first cells of the runs finds a cell's run in constant time.
pub struct Components {
    grid: Grid,
    /// Whether a diagonal move can pass between two obstacles.
    can_squeeze: bool,
    run_starts: RankBitVector,
    /// A union-find forest whose roots are the labels. The first sets are the runs.
    parents: Vec<u32>,
    run_count: usize,
    /// By row-major index, the sets that override those of the runs.
    patched_sets: FxHashMap<u32, u32>,
}

impl Components {
    /// Labels `grid` exactly.
    pub fn new(grid: &Grid, moves: Moves) -> Self {
        let (corner_grid, centre) =
            build_neighbourhood_grid(&DirectionSet::from_iter([Direction::SouthEast]));
        let can_squeeze = moves.step(&corner_grid, centre, Direction::SouthEast).is_some();
        Self::label_grid(grid.clone(), can_squeeze)
    }

    fn label_grid(grid: Grid, can_squeeze: bool) -> Self {
        let (run_starts, parents) = label_runs(&grid, can_squeeze);
        let (run_count, patched_sets) = (parents.len(), FxHashMap::default());
        Self { grid, can_squeeze, run_starts, parents, run_count, patched_sets }
    }

    /// Returns the labelled grid. After a repair it has no terrain.
    #[inline]
    pub fn get_grid(&self) -> &Grid {
        &self.grid
    }

    /// Returns the component label of `point`, or `None` if it is blocked or outside the map.
    #[inline]
    pub fn get_label(&self, point: Point) -> Option<u32> {
        let mut set = self.find_set(point)?;
        while self.parents[set as usize] != set {
            set = self.parents[set as usize];
        }
        Some(set)
    }

    /// Whether `query.start` and `query.goal` have the same label. Before any repair, that means
    /// that a path exists.
    #[inline]
    pub fn is_connected(&self, query: Query) -> bool {
        self.get_label(query.start).is_some_and(|label| self.get_label(query.goal) == Some(label))
    }

    /// Answers `query` if its endpoints are equal or have different labels, and returns whether it did.
    #[inline(always)]
    pub fn answer_without_search(&self, query: Query, path: &mut Path) -> bool {
        path.set_terrain(self.get_grid());
        let is_connected = self.is_connected(query);
        if is_connected && query.start == query.goal {
            path.waypoints.push(query.start);
        }
        !is_connected || query.start == query.goal
    }

    /// Returns the cell count of each label.
    pub fn list_sizes(&self) -> Vec<usize> {
        let cell_counts = self.count_cells_by_label().into_iter();
        cell_counts.filter(|&count| count > 0).map(|count| count as usize).collect()
    }

    /// Returns the first cell of the largest component in row-major order, or `None` if no cell is
    /// free.
    pub fn find_cell_in_largest(&self) -> Option<Point> {
        let (_, largest_label) = self.count_cells_by_label().into_iter().zip(0..).max()?;
        self.grid.iter_points().find(|&point| self.get_label(point) == Some(largest_label))
    }

    /// Returns the heap memory in use, excluding the grid.
    pub fn get_size_bytes(&self) -> usize {
        let entry_count = self.parents.len() + 2 * self.patched_sets.len();
        self.run_starts.get_size_bytes() + entry_count * size_of::<u32>()
    }

    /// Updates the labels after `grid` has changed inside `changed_regions`.
    pub fn repair_labels(&mut self, grid: &Grid, changed_regions: &[Region]) {
        if self.grid.has_terrain() {
            self.grid = self.grid.without_terrain();
        }
        let changed_count: usize = changed_regions.iter().map(|region| region.count_cells()).sum();
        let added_entry_count = self.parents.len() - self.run_count + self.patched_sets.len();
        // Labelling the grid again also frees the memory of the earlier repairs.
        if changed_count.max(added_entry_count) > self.get_max_local_updates() {
            for region in changed_regions {
                for y in region.get_rows() {
                    let row = grid.get_row_segment(y, region.get_columns());
                    self.grid.set_free_cells(Point::new(region.left, y), row);
                }
            }
            return self.relabel_grid();
        }
        // Cells are blocked first, so that none of them unites the sets around a freed cell.
        for is_free in [false, true] {
            for &region in changed_regions {
                for y in region.get_rows() {
                    self.repair_row(grid, y, region.get_columns(), is_free);
                }
            }
        }
    }

    /// Copies from `grid` the cells in `columns` of row `y` whose state has changed to `is_free`.
    #[inline(always)]
    fn repair_row(&mut self, grid: &Grid, y: i32, mut columns: Range<i32>, is_free: bool) {
        loop {
            let old_cells = self.grid.get_row_segment(y, columns.clone());
            let new_cells = grid.get_row_segment(y, columns.clone());
            let mut changes = old_cells
                .iter()
                .zip(new_cells)
                .map(|(&old, &new)| old != is_free && new == is_free);
            let Some(offset) = changes.position(|has_changed| has_changed) else { return };
            let length = 1 + changes.take_while(|&has_changed| has_changed).count();
            let first_cell = Point::new(columns.start + offset as i32, y);
            self.grid.set_free_cells(first_cell, &new_cells[offset..][..length]);
            if is_free {
                self.label_freed_cells(Region::new(first_cell, length, 1));
            }
            columns.start = first_cell.x + length as i32;
        }
    }

    /// Unites the sets around `freed_cells`, which are in one row, and adds the cells to that set.
    fn label_freed_cells(&mut self, freed_cells: Region) {
        let Region { left, top: y, right, .. } = freed_cells;
        let margin = i32::from(self.can_squeeze);
        let mut united_label = None;
        for (y, columns) in [
            (y, left - 1..left),
            (y, right..right + 1),
            (y - 1, left - margin..right + margin),
            (y + 1, left - margin..right + margin),
        ] {
            // Adjacent free cells have the same label, so the first of each run suffices.
            let mut was_free = false;
            for cell in columns.map(|x| Point::new(x, y)) {
                if !std::mem::replace(&mut was_free, self.grid.is_free(cell))
                    && let Some(set) = self.find_set(cell)
                {
                    united_label =
                        Some(unite_sets(&mut self.parents, united_label.unwrap_or(set), set));
                }
            }
        }
        let label = united_label.unwrap_or_else(|| self.create_set());
        for cell in freed_cells.iter_points() {
            // A door that opens again is still in the right set, and needs no entry.
            if self.get_label(cell) != Some(label) {
                self.patched_sets.insert(self.grid.get_index(cell) as u32, label);
            }
        }
    }

    /// Updates the labels after a search has answered `query` with `path`. If that is empty although
    /// the labels agree, the start's component gets its own label. The search has just explored
    /// that component, so this takes no more than a multiple of its time.
    #[inline]
    pub fn refine_labels(&mut self, query: Query, path: &Path) {
        // This also shortens the paths in the forest, which `get_label` cannot do.
        let labels = [query.start, query.goal]
            .map(|point| self.find_set(point).map(|set| find_root(&mut self.parents, set)));
        if path.is_empty() && labels[0].is_some() && labels[0] == labels[1] {
            self.separate_component(query.start);
        }
    }

    /// Flood-fills the component of `start` with a new set, or labels the grid again if the
    /// component is so large that that is faster.
    #[cold]
    fn separate_component(&mut self, start: Point) {
        let set = self.create_set();
        self.patched_sets.insert(self.grid.get_index(start) as u32, set);
        let mut pending_cells = vec![start];
        for _ in 0..self.get_max_local_updates() {
            let Some(cell) = pending_cells.pop() else { return };
            for neighbour in self.get_connecting_directions().iter().map(|&step| cell.step(step)) {
                if self.grid.is_free(neighbour)
                    && self.patched_sets.insert(self.grid.get_index(neighbour) as u32, set)
                        != Some(set)
                {
                    pending_cells.push(neighbour);
                }
            }
        }
        self.relabel_grid();
    }

    fn relabel_grid(&mut self) {
        *self = Self::label_grid(self.grid.clone(), self.can_squeeze);
    }

    fn get_max_local_updates(&self) -> usize {
        self.grid.cell_count().div_ceil(CELLS_PER_LOCAL_UPDATE)
    }

    /// Any other legal move can be replaced by two straight ones.
    fn get_connecting_directions(&self) -> &'static [Direction] {
        if self.can_squeeze { &Direction::ALL } else { &Direction::STRAIGHT }
    }

    /// Returns the index in `parents` of the set of `point`, unless that is blocked. A cell that
    /// has just been freed has that of the last run before it, if there is one.
    #[inline]
    fn find_set(&self, point: Point) -> Option<u32> {
        let cell_index = self.grid.is_free(point).then(|| self.grid.get_index(point))?;
        let get_run_set = || self.run_starts.count_through(cell_index).checked_sub(1);
        self.patched_sets.get(&(cell_index as u32)).copied().or_else(get_run_set)
    }

    fn create_set(&mut self) -> u32 {
        let set = self.parents.len() as u32;
        self.parents.push(set);
        set
    }

    fn count_cells_by_label(&self) -> Vec<u32> {
        let mut cell_counts = vec![0; self.parents.len()];
        for (row, y) in self.grid.iter_rows().zip(0..) {
            for run in iter_runs(row) {
                let label = self.get_label(Point::new(run.start as i32, y)).expect("a run is free");
                cell_counts[label as usize] += run.len() as u32;
            }
        }
        cell_counts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_connected_crosses_double_corner_only_if_model_allows_squeezing() {
        let grid = Grid::from_rows(&["..#.", "##.#"]).unwrap();
        let query = Query::new((0, 0), (3, 0));
        let is_connected = |moves| Components::new(&grid, moves).is_connected(query);
        assert_eq!(Moves::ALL.map(is_connected), [false, false, true, false, true]);
    }

    #[test]
    fn is_connected_returns_false_for_blocked_or_out_of_bounds_cell() {
        let components = Components::new(&Grid::from_rows(&[".#"]).unwrap(), Moves::King);
        assert!(!components.is_connected(Query::new((1, 0), (1, 0))));
        assert!(!components.is_connected(Query::new((0, 0), (-1, 0))));
    }
}
