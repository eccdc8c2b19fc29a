//! Convex obstacle corners: the only points at which a shortest any-angle path turns.

use pathlab_core::{Grid, Point, implement_fixed_codec};

/// A grid vertex at which exactly one of the four adjacent cells is blocked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Corner {
    /// The vertex: the top-left corner of the cell with these coordinates.
    pub point: Point,
    /// The signs of x and y in the direction of the blocked cell.
    pub blocked_quadrant: (i8, i8),
}

implement_fixed_codec!(Corner { point, blocked_quadrant });

impl Corner {
    /// Returns the corner at the vertex `point`, or `None` if that vertex is not a convex corner.
    #[inline]
    pub fn from_vertex(grid: &Grid, point: Point) -> Option<Self> {
        let is_blocked = |&(x, y): &(i8, i8)| {
            !grid.is_free(Point::new(point.x + i32::from(x.min(0)), point.y + i32::from(y.min(0))))
        };
        let mut quadrants = [(-1, -1), (1, -1), (-1, 1), (1, 1)].into_iter().filter(is_blocked);
        let blocked_quadrant = quadrants.next()?;
        quadrants.next().is_none().then_some(Self { point, blocked_quadrant })
    }

    /// Returns the vector to `target`, mirrored so that the blocked cell is at positive x and y.
    #[inline(always)]
    pub fn get_mirrored_offset(self, target: Point) -> (i32, i32) {
        (
            (target.x - self.point.x) * i32::from(self.blocked_quadrant.0),
            (target.y - self.point.y) * i32::from(self.blocked_quadrant.1),
        )
    }

    /// Whether the line through `target` and this corner is tangent to the blocked cell. A taut
    /// path can turn here only along such a line.
    #[inline(always)]
    pub fn is_tangent(self, target: Point) -> bool {
        let (x, y) = self.get_mirrored_offset(target);
        x * y <= 0
    }
}
