//! A rectangle of free and blocked cells.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::grid::cell_costs::{CellCostTable, CostStorage};
use crate::huge_pages::copy_to_huge_page_vec;
use crate::{CostRule, CostTable, Point, Query, Region};

/// A rectangle of free and blocked cells. Clones share their cells.
#[derive(Clone)]
pub struct Grid {
    width: usize,
    height: usize,
    free: Arc<Vec<bool>>,
    cell_costs: Option<Arc<CellCostTable>>,
    rule: CostRule,
}

/// An invalid [`Grid`], or a query that does not fit one.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum GridError {
    /// The width or the height is 0.
    #[error("a map needs at least one cell")]
    Empty,
    /// The width and height exceed the limits.
    #[error(
        "a {0}x{1} map is too large: the limits are {side} cells a side and {cells} cells \
         (16384x16384) in all",
        side = Grid::MAX_SIDE, cells = Grid::MAX_CELLS
    )]
    TooLarge(usize, usize),
    /// The cells do not fill the rectangle.
    #[error("the rows are not all of one length")]
    Ragged,
    /// This cell's cost is outside the limits.
    #[error("the cost of the cell {0} is not from {min:e} to {max:e}, or 0 or infinity for a blocked cell", min = CostTable::MIN_COST, max = CostTable::MAX_COST)]
    Cost(Point),
    /// A query's start or goal is outside the grid.
    #[error(
        "{endpoint} ({point}) is outside the {width}x{height} map (x runs 0 to {}, and y 0 to {})",
        width - 1, height - 1
    )]
    #[allow(missing_docs)]
    EndpointOutside { endpoint: &'static str, point: Point, width: usize, height: usize },
}

impl Grid {
    /// The maximum width or height.
    pub const MAX_SIDE: usize = 32_000;
    /// The maximum number of cells. The searches' integer costs are exact up to this size.
    pub const MAX_CELLS: usize = 16_384 * 16_384;

    /// Checks a size against the limits, so that a reader can reject it before allocating.
    pub fn check_size(width: usize, height: usize) -> Result<(), GridError> {
        if width == 0 || height == 0 {
            Err(GridError::Empty)
        } else if width.max(height) > Self::MAX_SIDE || width * height > Self::MAX_CELLS {
            Err(GridError::TooLarge(width, height))
        } else {
            Ok(())
        }
    }

    /// A grid from its cells in row-major order; `true` is free.
    pub fn new(width: usize, height: usize, free: Vec<bool>) -> Result<Self, GridError> {
        Self::check_size(width, height)?;
        if free.len() != width * height {
            return Err(GridError::Ragged);
        }
        Ok(Self {
            width,
            height,
            free: Arc::new(free),
            cell_costs: None,
            rule: CostRule::default(),
        })
    }

    /// A grid whose free cells are those for which `is_free` holds. It is called in row-major
    /// order.
    pub fn from_fn(
        width: usize,
        height: usize,
        is_free: impl FnMut(Point) -> bool,
    ) -> Result<Self, GridError> {
        Self::check_size(width, height)?;
        let points = Region::new(Point::new(0, 0), width, height).iter_points();
        Self::new(width, height, points.map(is_free).collect())
    }

    /// A grid from text in which `.`, space, `G` and `S` are
    /// [free](CostTable::is_free_symbol), as in a map file. Any other character is blocked.
    ///
    /// ```
    /// let grid = pathlab_core::Grid::from_rows(&["S.#", ". G"])?;
    /// assert!(!grid.is_free((2, 0).into()));
    /// assert_eq!(grid.count_free_cells(), 5);
    /// # Ok::<(), pathlab_core::GridError>(())
    /// ```
    pub fn from_rows(rows: &[&str]) -> Result<Self, GridError> {
        let width = rows.first().map_or(0, |row| row.chars().count());
        if rows.iter().any(|row| row.chars().count() != width) {
            return Err(GridError::Ragged);
        }
        let free = rows.iter().flat_map(|row| row.chars()).map(CostTable::is_free_symbol).collect();
        Self::new(width, rows.len(), free)
    }

    pub(super) fn with_cell_costs(self, cell_costs: CellCostTable) -> Self {
        Self { cell_costs: Some(Arc::new(cell_costs)), ..self }
    }

    /// The same cells and costs under another cost rule. A grid with no terrain is unchanged.
    pub fn under(&self, rule: CostRule) -> Self {
        Self { rule: self.get_cost_rule().map_or(self.rule, |_| rule), ..self.clone() }
    }

    /// The same cells, with every free one costing 1.
    pub fn without_terrain(&self) -> Self {
        Self { cell_costs: None, rule: CostRule::default(), ..self.clone() }
    }

    /// Whether cells have individual costs.
    #[inline]
    pub fn has_terrain(&self) -> bool {
        self.cell_costs.is_some()
    }

    /// The cost rule, if the grid has terrain.
    #[inline]
    pub fn get_cost_rule(&self) -> Option<CostRule> {
        self.has_terrain().then_some(self.rule)
    }

    #[inline]
    pub(super) fn get_cell_costs(&self) -> Option<&CellCostTable> {
        self.cell_costs.as_deref()
    }

    /// Returns the cost table for editing. A grid with no terrain first gets one in which every
    /// cell costs 1, and `rule`.
    pub(super) fn get_cell_costs_mut(&mut self, rule: Option<CostRule>) -> &mut CellCostTable {
        Arc::make_mut(self.cell_costs.get_or_insert_with(|| {
            self.rule = rule.unwrap_or_default();
            Arc::new(CellCostTable::from_unit_costs(self.free.len()))
        }))
    }

    /// Overwrites the cells from `first_cell` eastwards; `true` is free.
    pub(super) fn set_row_segment(&mut self, first_cell: Point, free: &[bool]) {
        let first_index = self.get_index(first_cell);
        if Arc::strong_count(&self.free) > 1 {
            self.free = Arc::new(copy_to_huge_page_vec(&self.free));
        }
        Arc::make_mut(&mut self.free)[first_index..][..free.len()].copy_from_slice(free);
    }

    /// Whether each cell is free and, with terrain, its cost, both in row-major order. A blocked cell
    /// costs infinity. If the grid has no clone, its memory is reused.
    pub fn into_cells(self) -> (Vec<bool>, Option<Vec<f64>>) {
        let mut costs = self.cell_costs.map(|table| Arc::unwrap_or_clone(table).into_numbers());
        // A cell that a patch has blocked still has its cost.
        for (cost, &is_free) in costs.iter_mut().flatten().zip(self.free.iter()) {
            *cost = if is_free { *cost } else { f64::INFINITY };
        }
        (Arc::unwrap_or_clone(self.free), costs)
    }

    /// The cells' [costs](Self::get_cost), separated by spaces, with a line per row.
    pub fn format_costs(&self) -> impl fmt::Display {
        fmt::from_fn(|f| {
            self.iter_points().try_for_each(|cell| {
                let separator = if cell.x as usize + 1 == self.width { '\n' } else { ' ' };
                write!(f, "{}{separator}", self.get_cost(cell))
            })
        })
    }

    /// The number of columns.
    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    #[inline]
    pub fn height(&self) -> usize {
        self.height
    }

    /// The region of all cells.
    #[inline]
    pub fn get_bounds(&self) -> Region {
        Region::new(Point::new(0, 0), self.width, self.height)
    }

    /// Whether `point` lies on the map.
    #[inline]
    pub fn contains(&self, point: Point) -> bool {
        (point.x as usize) < self.width && (point.y as usize) < self.height
    }

    /// Fails if an endpoint of `query` is outside the grid.
    pub fn check_endpoints(&self, query: Query) -> Result<(), GridError> {
        let Self { width, height, .. } = *self;
        for (endpoint, point) in [("start", query.start), ("goal", query.goal)] {
            if !self.contains(point) {
                return Err(GridError::EndpointOutside { endpoint, point, width, height });
            }
        }
        Ok(())
    }

    /// The row-major index of `point`, which must be on the grid.
    #[inline]
    pub fn get_index(&self, point: Point) -> usize {
        point.y as usize * self.width + point.x as usize
    }

    /// Whether `point` is traversable. Every point outside the grid is blocked.
    #[inline]
    pub fn is_free(&self, point: Point) -> bool {
        self.contains(point) && self.free[self.get_index(point)]
    }

    /// The rows from the top; `true` is free.
    pub fn iter_rows(&self) -> impl ExactSizeIterator<Item = &[bool]> {
        self.free.chunks_exact(self.width)
    }

    /// The cells of row `y` in `columns`, which must be on the grid; `true` is free.
    #[inline]
    pub fn get_row_segment(&self, y: i32, columns: Range<i32>) -> &[bool] {
        &self.free[self.get_index(Point::new(columns.start, y))..][..columns.len()]
    }

    /// Every cell, in row-major order.
    pub fn iter_points(&self) -> impl Iterator<Item = Point> + use<> {
        self.get_bounds().iter_points()
    }

    /// Whether a patch has blocked a cell that has the symbol of a free one.
    fn has_stale_symbols(&self) -> bool {
        let has_cost =
            |index| self.get_cell_costs().is_some_and(|table| table.get_cost(index).is_finite());
        self.free.iter().enumerate().any(|(index, &is_free)| !is_free && has_cost(index))
    }

    /// The number of cells, free or not.
    pub fn cell_count(&self) -> usize {
        self.free.len()
    }

    /// The number of free cells.
    pub fn count_free_cells(&self) -> usize {
        self.free.iter().filter(|&&free| free).count()
    }
}

/// Grids are equal if they have the same cells, costs and cost rule.
impl PartialEq for Grid {
    fn eq(&self, other: &Self) -> bool {
        let has_same_cost = |cell| self.get_cost(cell).to_bits() == other.get_cost(cell).to_bits();
        (self.width, &self.free) == (other.width, &other.free)
            && self.get_cost_rule() == other.get_cost_rule()
            && (!self.has_terrain() || self.iter_points().all(has_same_cost))
    }
}

impl Eq for Grid {}

/// A line per row: the terrain's symbols or costs, or else `.` for a free cell and `@` for a
/// blocked one.
impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.get_cell_costs().map(|cell_costs| &cell_costs.storage) {
            Some(CostStorage::Symbols(symbols, _)) if !self.has_stale_symbols() => symbols
                .chunks(self.width)
                .try_for_each(|row| writeln!(f, "{}", String::from_utf8_lossy(row))),
            Some(_) => write!(f, "{}", self.format_costs()),
            None => self.iter_rows().try_for_each(|row| {
                let line: String = row.iter().map(|&free| if free { '.' } else { '@' }).collect();
                writeln!(f, "{line}")
            }),
        }
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Grid {}x{}\n{self}", self.width, self.height)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grid_rejects_invalid_sizes() {
        assert_eq!(Grid::check_size(16_384, 16_384), Ok(()));
        assert_eq!(Grid::check_size(16_384, 16_385), Err(GridError::TooLarge(16_384, 16_385)));
        assert!(Grid::check_size(usize::MAX, usize::MAX).is_err());
        assert_eq!(Grid::from_rows(&[]), Err(GridError::Empty));
        assert_eq!(Grid::from_rows(&["..", ".", "..."]), Err(GridError::Ragged));
    }

    #[test]
    fn from_rows_agrees_with_map_reader() {
        let row = str::from_utf8(&[CostTable::FREE_SYMBOLS, CostTable::BLOCKED_SYMBOLS].concat())
            .unwrap()
            .to_owned();
        let text = format!("type octile\nheight 1\nwidth {}\nmap\n{row}", row.len());
        assert_eq!(Grid::from_rows(&[&row]).unwrap(), Grid::from_map_text(&text).unwrap());
        assert_eq!(Grid::from_rows(&[" #█P"]).unwrap().to_string(), ".@@@\n");
    }

    #[test]
    fn points_outside_the_grid_are_blocked() {
        let grid = Grid::from_rows(&["..", ".."]).unwrap();
        for point in [(-1, 0), (0, -1), (2, 0), (0, 2), (i32::MIN, i32::MAX)] {
            assert!(!grid.is_free(point.into()));
        }
    }
}
