//! The geometry of the search. Visibility tests use exact integer arithmetic; only lengths are
//! floating-point.
//!
//! "Left" means a positive cross product. The y axis of a grid points down, so that appears as a
//! clockwise rotation in a picture of the map.

use std::ops::{Mul, Sub};

use num_traits::{AsPrimitive, Signed};
use pathlab_core::{FixedPoint, Point, implement_fixed_codec};

/// The integer type of a vector's components.
pub trait Coordinate: Copy + Default + Ord + Signed + From<i32> + AsPrimitive<f64> {
    /// Holds a cross product. The size limits of a grid prevent overflow.
    type Product: Copy + Signed + From<Self> + AsPrimitive<f64>;
    const UNITS_PER_CELL: f64;
}

impl Coordinate for i32 {
    type Product = Self;
    const UNITS_PER_CELL: f64 = 1.0;
}

impl Coordinate for i64 {
    type Product = i128;
    const UNITS_PER_CELL: f64 = FixedPoint::UNITS_PER_CELL as f64;
}

/// A vector between two grid vertices or, in `i64`, between two [`FixedPoint`]s.
#[derive(Clone, Copy, Default)]
pub struct IntVector<C = i32>(pub C, pub C);

implement_fixed_codec!(IntVector<i32> { 0, 1 });

impl IntVector {
    #[inline(always)]
    pub fn from_points(from: Point, to: Point) -> Self {
        Self(to.x - from.x, to.y - from.y)
    }

    /// A vector of the same direction in another coordinate type.
    #[inline(always)]
    pub fn convert_direction<C: Coordinate>(self) -> IntVector<C> {
        IntVector(self.0.into(), self.1.into())
    }
}

impl<C: Coordinate> IntVector<C> {
    /// The cross product: positive if `other` points to the left of `self`, and 0 if they are
    /// parallel.
    #[inline(always)]
    pub fn cross(self, other: Self) -> C::Product {
        let widen = C::Product::from;
        widen(self.0) * widen(other.1) - widen(self.1) * widen(other.0)
    }

    /// The dot product.
    pub fn dot(self, other: Self) -> C::Product {
        self.cross(Self(-other.1, other.0))
    }

    /// The length in cells.
    #[inline(always)]
    pub fn get_length(self) -> f64 {
        FloatVector::from(self).get_length()
    }
}

/// The directions from `right` to `left` inclusive, which are at most 180° apart.
#[derive(Clone, Copy, Default)]
pub struct Cone<C = i32> {
    pub right: IntVector<C>,
    pub left: IntVector<C>,
}

impl<C: Coordinate> Cone<C> {
    #[inline(always)]
    pub fn contains(self, direction: IntVector<C>) -> bool {
        !self.right.cross(direction).is_negative() & !direction.cross(self.left).is_negative()
    }

    #[inline(always)]
    pub fn has_width(self) -> bool {
        self.right.cross(self.left).is_positive()
    }
}

/// The part of a polygon edge that lies within a cone, relative to the root of the cone.
pub struct Interval {
    /// The vector from the right endpoint of the whole edge to its left endpoint.
    edge_vector: FloatVector,
    pub right: FloatVector,
    pub left: FloatVector,
}

impl Interval {
    /// Clips an edge to `cone`. `edge` holds the vectors from the root to the edge's endpoints.
    #[inline(always)]
    pub fn new<C: Coordinate>(cone: Cone<C>, edge: Cone<C>) -> Self {
        let edge_vector = IntVector(edge.left.0 - edge.right.0, edge.left.1 - edge.right.1);
        let intersect_edge = |ray: IntVector<C>| {
            let scale = edge.right.cross(edge.left).as_() / ray.cross(edge_vector).as_();
            FloatVector::from(ray) * scale
        };
        Self {
            edge_vector: edge_vector.into(),
            right: intersect_edge(cone.right),
            left: intersect_edge(cone.left),
        }
    }

    /// The two ends as `[x, y]`, given the vector from the map's origin to the root.
    pub fn compute_endpoints(&self, FloatVector(root_x, root_y): FloatVector) -> [[f64; 2]; 2] {
        [self.right, self.left].map(|FloatVector(x, y)| [root_x + x, root_y + y])
    }

    /// The paper's h-value: the length of the shortest path from the root through the interval to
    /// `goal`, if obstacles are ignored. `goal` is relative to the root.
    #[inline(always)]
    pub fn compute_heuristic(&self, mut goal: FloatVector) -> f64 {
        let Self { edge_vector, right, left } = *self;
        // If the goal is on the root's side of the edge, mirror it. That preserves the length.
        let root_side_offset = edge_vector.cross(goal - right).max(0.0);
        let normal = FloatVector(-edge_vector.1, edge_vector.0);
        goal = goal - normal * (2.0 * root_side_offset / edge_vector.get_squared_length());

        let measure_path_via =
            |endpoint: FloatVector| endpoint.get_length() + (goal - endpoint).get_length();
        let (is_goal_to_right, is_goal_to_left) = (right.cross(goal) < 0.0, goal.cross(left) < 0.0);
        let turning_point = match (is_goal_to_right, is_goal_to_left) {
            (false, false) => return goal.get_length(),
            (true, false) => right,
            (false, true) => left,
            (true, true) => return f64::min(measure_path_via(right), measure_path_via(left)),
        };
        measure_path_via(turning_point)
    }
}

/// A vector with real coordinates, in cells.
#[derive(Clone, Copy)]
pub struct FloatVector(f64, f64);

impl<C: Coordinate> From<IntVector<C>> for FloatVector {
    #[inline(always)]
    fn from(IntVector(x, y): IntVector<C>) -> Self {
        Self(x.as_(), y.as_()) * C::UNITS_PER_CELL.recip()
    }
}

impl Mul<f64> for FloatVector {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }
}

impl Sub for FloatVector {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }
}

impl FloatVector {
    #[inline(always)]
    fn cross(self, other: Self) -> f64 {
        self.0 * other.1 - self.1 * other.0
    }

    #[inline(always)]
    fn get_squared_length(self) -> f64 {
        self.0 * self.0 + self.1 * self.1
    }

    #[inline(always)]
    pub fn get_length(self) -> f64 {
        self.get_squared_length().sqrt()
    }
}
