//! Rectangles of cells.

use std::ops::Range;

use crate::Point;

/// A rectangle of cells. `right` and `bottom` are exclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Region {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Region {
    /// The `width` × `height` cells whose first is `top_left`.
    #[inline]
    pub fn new(top_left: Point, width: usize, height: usize) -> Self {
        let Point { x: left, y: top } = top_left;
        let (right, bottom) =
            (left.saturating_add(width as i32), top.saturating_add(height as i32));
        Self { left, top, right, bottom }
    }

    /// The x-coordinates of the cells.
    #[inline]
    pub fn get_columns(self) -> Range<i32> {
        self.left..self.right
    }

    /// The y-coordinates of the cells.
    #[inline]
    pub fn get_rows(self) -> Range<i32> {
        self.top..self.bottom
    }

    /// The number of cells.
    #[inline]
    pub fn count_cells(self) -> usize {
        self.get_columns().len() * self.get_rows().len()
    }

    /// Whether `point` is one of the cells.
    #[inline]
    pub fn contains(self, point: Point) -> bool {
        self.get_columns().contains(&point.x) && self.get_rows().contains(&point.y)
    }

    /// The cells that are at most `margin` steps from this region, and inside `bounds`.
    #[inline]
    pub fn expand_within(self, margin: i32, bounds: Self) -> Self {
        Self {
            left: bounds.left.max(self.left - margin),
            top: bounds.top.max(self.top - margin),
            right: bounds.right.min(self.right + margin),
            bottom: bounds.bottom.min(self.bottom + margin),
        }
    }

    /// The bounding box of this region and `other`.
    #[inline]
    pub fn compute_bounding_box(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    /// Every cell, in row-major order.
    #[inline]
    pub fn iter_points(self) -> impl DoubleEndedIterator<Item = Point> {
        self.get_rows().flat_map(move |y| self.get_columns().map(move |x| Point::new(x, y)))
    }
}
