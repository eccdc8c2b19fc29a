//! Points with fractional coordinates, for any-angle queries and paths.

use std::fmt;

use crate::{Point, Query};

/// A point in millionths of a cell, so that all geometry on it is exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct FixedPoint {
    pub x: i64,
    pub y: i64,
}

impl FixedPoint {
    /// The side of a cell.
    pub const UNITS_PER_CELL: i64 = 1_000_000;

    /// The nearest fixed-point value, or `None` if a coordinate is outside the range of a
    /// [`Point`].
    pub fn from_f64(x: f64, y: f64) -> Option<Self> {
        let to_units = |cells: f64| {
            (cells.abs() <= i32::MAX.into())
                .then(|| (cells * Self::UNITS_PER_CELL as f64).round() as i64)
        };
        Some(Self { x: to_units(x)?, y: to_units(y)? })
    }

    /// Its coordinates, in cells.
    pub fn to_f64(self) -> [f64; 2] {
        [self.x, self.y].map(|units| units as f64 / Self::UNITS_PER_CELL as f64)
    }

    /// The nearest integer point.
    pub fn round_to_point(self) -> Point {
        let [x, y] = self.to_f64().map(|cells| cells.round() as i32);
        Point::new(x, y)
    }

    /// Whether both coordinates are integers.
    pub fn is_integer(self) -> bool {
        Self::from(self.round_to_point()) == self
    }

    /// The Euclidean distance to `other`, in cells.
    pub fn compute_distance(self, other: Self) -> f64 {
        let [dx, dy] = Self { x: other.x - self.x, y: other.y - self.y }.to_f64();
        (dx * dx + dy * dy).sqrt()
    }
}

impl From<Point> for FixedPoint {
    fn from(Point { x, y }: Point) -> Self {
        Self { x: i64::from(x) * Self::UNITS_PER_CELL, y: i64::from(y) * Self::UNITS_PER_CELL }
    }
}

impl fmt::Display for FixedPoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y] = self.to_f64();
        write!(f, "{x},{y}")
    }
}

/// A request for an any-angle path between two unblocked positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FractionalQuery {
    /// The path's first point.
    pub start: FixedPoint,
    /// The path's last point.
    pub goal: FixedPoint,
    /// For each endpoint, a free cell that has it inside or on its boundary. At a double corner,
    /// the path must be on that cell's side.
    pub cells: Query,
}
