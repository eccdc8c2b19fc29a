//! Finds the nearest cell that satisfies a condition, by Euclidean distance.

use crate::grid::cells::Grid;
use crate::{Point, Region};

impl Grid {
    /// The free cell with the minimum Euclidean distance to `target`, which may be blocked or outside
    /// the grid. Ties go to the first in row-major order. Returns `None` only if no cell is free.
    ///
    /// ```
    /// use pathlab_core::{Grid, Point};
    /// let grid = Grid::from_rows(&[".###.", ".###."])?;
    /// assert_eq!(grid.find_nearest_free_cell((3, 1)), Some(Point::new(4, 1)));
    /// # Ok::<(), pathlab_core::GridError>(())
    /// ```
    pub fn find_nearest_free_cell(&self, target: impl Into<Point>) -> Option<Point> {
        let target = target.into();
        self.find_nearest_cell(target, target, |cell| self.is_free(cell))
    }

    /// The cell nearest to `target` for which `is_candidate` holds. Ties go to the cell nearer to
    /// `second_target`, and then to the first in row-major order.
    ///
    /// It scans squares of doubling radius, so its time is proportional to the squared distance.
    pub fn find_nearest_cell(
        &self,
        target: Point,
        second_target: Point,
        is_candidate: impl Fn(Point) -> bool,
    ) -> Option<Point> {
        let bounds = self.get_bounds();
        let centre =
            Point::new(target.x.clamp(0, bounds.right - 1), target.y.clamp(0, bounds.bottom - 1));
        let mut radius = 0;
        loop {
            let square = Region::new(centre, 1, 1).expand_within(radius, bounds);
            let best_cell =
                (square.iter_points().filter(|&cell| is_candidate(cell))).min_by_key(|&cell| {
                    [target, second_target].map(|end| compute_squared_distance(cell, end))
                });
            // `centre` is the map's nearest cell to `target`, so this bounds the squared distance of
            // every cell outside the square from below.
            let outside_bound =
                compute_squared_distance(centre, target) + (radius as u128 + 1).pow(2);
            if square == bounds
                || best_cell
                    .is_some_and(|cell| compute_squared_distance(cell, target) < outside_bound)
            {
                return best_cell;
            }
            radius = 2 * radius + 1;
        }
    }
}

fn compute_squared_distance(from: Point, to: Point) -> u128 {
    u128::from(from.x.abs_diff(to.x)).pow(2) + u128::from(from.y.abs_diff(to.y)).pow(2)
}
