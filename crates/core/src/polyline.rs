//! The definition of a legal any-angle path. It traverses each segment cell by cell, in exact
//! integer arithmetic.
//!
//! The grid lines divide a segment into *pieces*. Each piece lies inside one cell, or on the edge
//! between two cells, and needs a free cell. Two pieces that meet at a double corner (a vertex at
//! which two blocked cells touch diagonally) must have the same free cell.

use std::cmp::Ordering;

use crate::{FixedPoint, Grid, Point};

/// The rule that a segment of an any-angle path violates.
///
/// A *double corner* is a grid vertex at which two blocked cells touch diagonally.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SegmentViolation {
    /// Part of the segment is outside the grid.
    #[error("leaves the map")]
    LeavesMap,
    /// The segment crosses the interior of this blocked cell.
    #[error("enters the blocked cell {0}")]
    EntersBlockedCell(Point),
    /// The segment follows the edge that these blocked cells share.
    #[error("runs between the blocked cells {0} and {1}")]
    FollowsBlockedEdge(Point, Point),
    /// The path passes from one free cell of this double corner to the other.
    #[error("slips between the diagonal walls that meet at {0}")]
    CrossesDoubleCorner(Point),
    /// The path starts or ends at this double corner, in the free cell that is not the endpoint's.
    #[error(
        "is on the wrong side of the double corner at {0}, where an endpoint belongs to its own cell"
    )]
    WrongSideOfEndpoint(Point),
}

impl SegmentViolation {
    /// Returns the centre of the cell, edge or corner that blocks the segment, if there is one.
    pub fn get_collision_point(self) -> Option<FixedPoint> {
        let get_midpoint = |first_cell: Point, second_cell: Point| {
            let average_centres = |first: i32, second: i32| f64::from(first + second + 1) / 2.0;
            let x = average_centres(first_cell.x, second_cell.x);
            let y = average_centres(first_cell.y, second_cell.y);
            FixedPoint::from_f64(x, y)
        };
        match self {
            Self::LeavesMap => None,
            Self::EntersBlockedCell(cell) => get_midpoint(cell, cell),
            Self::FollowsBlockedEdge(first_cell, second_cell) => {
                get_midpoint(first_cell, second_cell)
            }
            Self::CrossesDoubleCorner(corner) | Self::WrongSideOfEndpoint(corner) => {
                Some(corner.into())
            }
        }
    }
}

/// The two ends of an illegal segment, and the rule that it violates.
pub type IllegalSegment = (FixedPoint, FixedPoint, SegmentViolation);

/// The side of a cell in the units of [`FixedPoint`].
const CELL_SIZE: i64 = FixedPoint::UNITS_PER_CELL;

/// Checks each segment of a polyline. Consecutive `points` must differ.
pub fn verify_polyline(grid: &Grid, points: &[FixedPoint]) -> Result<(), IllegalSegment> {
    let mut previous_cell = None;
    for (segment_index, &[from, to]) in points.array_windows().enumerate() {
        let build_error = |violation| (from, to, violation);
        let last_cell = traverse_segment(grid, previous_cell, from, to).map_err(build_error)?;
        let is_last_segment = segment_index + 2 == points.len();
        if is_last_segment
            && to.is_integer()
            && last_cell != to.round_to_point()
            && is_double_corner(grid, to.round_to_point())
        {
            return Err(build_error(SegmentViolation::WrongSideOfEndpoint(to.round_to_point())));
        }
        previous_cell = Some(last_cell);
    }
    Ok(())
}

/// Checks each piece of a segment, and returns the free cell of the last piece. `previous_cell` is
/// the free cell of the piece before the segment, or `None` at the start of a path.
fn traverse_segment(
    grid: &Grid,
    mut previous_cell: Option<Point>,
    from: FixedPoint,
    to: FixedPoint,
) -> Result<Point, SegmentViolation> {
    let mut x_axis = AxisCursor::new(from.x, to.x);
    let mut y_axis = AxisCursor::new(from.y, to.y);
    loop {
        let first_cell = Point::new(x_axis.cell_coordinates[0], y_axis.cell_coordinates[0]);
        let second_cell = Point::new(x_axis.cell_coordinates[1], y_axis.cell_coordinates[1]);
        let free_cell = select_free_cell(grid, first_cell, second_cell)?;

        // A path that starts at a vertex starts in the cell with the same coordinates.
        if let (Some(x), Some(y)) = (x_axis.start_line, y_axis.start_line)
            && let vertex = Point::new(x, y)
            && free_cell != previous_cell.unwrap_or(vertex)
            && is_double_corner(grid, vertex)
        {
            return Err(match previous_cell {
                Some(_) => SegmentViolation::CrossesDoubleCorner(vertex),
                None => SegmentViolation::WrongSideOfEndpoint(vertex),
            });
        }
        previous_cell = Some(free_cell);

        let (crosses_x, crosses_y) = match (x_axis.has_next_line(), y_axis.has_next_line()) {
            (false, false) => return Ok(free_cell),
            (true, true) => {
                // Compare `next_line_distance / length` of the two axes by cross-multiplication.
                let x_fraction = i128::from(x_axis.next_line_distance) * i128::from(y_axis.length);
                let y_fraction = i128::from(y_axis.next_line_distance) * i128::from(x_axis.length);
                (x_fraction <= y_fraction, x_fraction >= y_fraction)
            }
            single_crossing => single_crossing,
        };
        x_axis.advance_piece(crosses_x);
        y_axis.advance_piece(crosses_y);
    }
}

/// Returns a free cell for a piece between two cells, which are equal if the piece is inside one
/// cell.
#[inline]
fn select_free_cell(grid: &Grid, first: Point, second: Point) -> Result<Point, SegmentViolation> {
    if grid.is_free(first) {
        Ok(first)
    } else if grid.is_free(second) {
        Ok(second)
    } else if !grid.contains(first) && !grid.contains(second) {
        Err(SegmentViolation::LeavesMap)
    } else if first == second {
        Err(SegmentViolation::EntersBlockedCell(first))
    } else {
        Err(SegmentViolation::FollowsBlockedEdge(first, second))
    }
}

/// The position of the current piece along one axis.
struct AxisCursor {
    /// The columns (or rows) on either side of the piece. They are equal unless it is on a grid
    /// line.
    cell_coordinates: [i32; 2],
    /// The grid line on which the piece starts, if any.
    start_line: Option<i32>,
    /// The direction of the segment along this axis: -1, 0 or 1.
    step: i32,
    /// The distance from the start of the segment to the next grid line.
    next_line_distance: i64,
    /// The distance from the start of the segment to its end.
    length: i64,
}

impl AxisCursor {
    fn new(from: i64, to: i64) -> Self {
        // These differ only if `from` is on a grid line.
        let upper_cell = from.div_euclid(CELL_SIZE);
        let lower_cell = (from - 1).div_euclid(CELL_SIZE);
        let (cell_coordinates, next_line_distance) = match to.cmp(&from) {
            Ordering::Greater => ([upper_cell; 2], (upper_cell + 1) * CELL_SIZE - from),
            Ordering::Less => ([lower_cell; 2], from - lower_cell * CELL_SIZE),
            Ordering::Equal => ([lower_cell, upper_cell], CELL_SIZE),
        };
        Self {
            cell_coordinates: cell_coordinates.map(|coordinate| coordinate as i32),
            start_line: (upper_cell != lower_cell).then_some(upper_cell as i32),
            step: (to - from).signum() as i32,
            next_line_distance,
            length: (to - from).abs(),
        }
    }

    /// Whether the segment crosses another grid line of this axis before it ends.
    fn has_next_line(&self) -> bool {
        self.next_line_distance < self.length
    }

    fn advance_piece(&mut self, crosses_line: bool) {
        if crosses_line {
            self.start_line = Some(self.cell_coordinates[0] + self.step.max(0));
            self.cell_coordinates = self.cell_coordinates.map(|coordinate| coordinate + self.step);
            self.next_line_distance += CELL_SIZE;
        } else if self.step != 0 {
            self.start_line = None;
        }
    }
}

/// Returns whether each of the four cells at a vertex is free, in row-major order.
pub fn get_free_flags(grid: &Grid, Point { x, y }: Point) -> [bool; 4] {
    [(x - 1, y - 1), (x, y - 1), (x - 1, y), (x, y)].map(|cell| grid.is_free(cell.into()))
}

pub(crate) fn is_double_corner(grid: &Grid, vertex: Point) -> bool {
    matches!(get_free_flags(grid, vertex), [true, false, false, true] | [false, true, true, false])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find_violation(points: &[(f64, f64)]) -> Option<SegmentViolation> {
        let grid = Grid::from_rows(&[".#...", "#..##", "...##", "....."]).unwrap();
        let points = points.iter().map(|&(x, y)| FixedPoint::from_f64(x, y).unwrap());
        verify_polyline(&grid, &points.collect::<Vec<_>>()).err().map(|(.., violation)| violation)
    }

    #[test]
    fn verify_polyline_accepts_contact_with_corners_and_edges() {
        assert_eq!(find_violation(&[(2.0, 2.0), (4.0, 0.0)]), None);
        assert_eq!(find_violation(&[(3.0, 0.0), (3.0, 3.0), (5.0, 3.0), (4.0, 3.0)]), None);
        assert_eq!(find_violation(&[(2.0, 1.0), (1.0, 1.0), (1.5, 2.25), (0.0, 3.0)]), None);
        assert_eq!(find_violation(&[(1.0, 1.0), (1.0, 3.0)]), None);
    }

    #[test]
    fn collision_point_is_centre_of_cell_or_edge() {
        let format_point =
            |violation: SegmentViolation| violation.get_collision_point().unwrap().to_string();
        let (left, right) = (Point::new(3, 1), Point::new(4, 1));
        assert_eq!(format_point(SegmentViolation::EntersBlockedCell(left)), "3.5,1.5");
        assert_eq!(format_point(SegmentViolation::FollowsBlockedEdge(left, right)), "4,1.5");
    }

    #[test]
    fn verify_polyline_detects_each_violation() {
        use SegmentViolation::*;
        let corner = Point::new(1, 1);
        for (points, expected) in [
            (&[(2.0, 2.0), (4.0, 0.000_001), (4.0, 0.0)][..], EntersBlockedCell(Point::new(3, 1))),
            (&[(4.0, 0.0), (4.0, 3.0)], FollowsBlockedEdge(Point::new(3, 1), Point::new(4, 1))),
            (&[(0.0, 0.0), (2.0, 2.0)], CrossesDoubleCorner(corner)),
            (&[(0.0, 1.0), (2.0, 1.0)], CrossesDoubleCorner(corner)),
            (&[(2.0, 2.0), (1.0, 1.0), (0.0, 0.0)], CrossesDoubleCorner(corner)),
            (&[(1.0, 1.0), (0.0, 0.0)], WrongSideOfEndpoint(corner)),
            (&[(0.0, 0.0), (1.0, 1.0)], WrongSideOfEndpoint(corner)),
            (&[(2.0, 0.0), (3.0, -1e9), (4.0, 0.0)], LeavesMap),
            (&[(0.0, 0.0), (2.0, 0.0)], FollowsBlockedEdge(Point::new(1, -1), Point::new(1, 0))),
        ] {
            assert_eq!(find_violation(points), Some(expected), "{points:?}");
        }
    }
}
