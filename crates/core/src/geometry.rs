//! Cells, the eight directions between them, and queries.

use std::fmt;
use std::str::FromStr;

use crate::ValueError;

/// A cell. (0, 0) is the top left corner, and `x` is the column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Point {
    /// The column.
    pub x: i32,
    /// The row.
    pub y: i32,
}

impl Point {
    /// The cell in column `x` and row `y`.
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// The cell at a row-major `index`, for rows of `width` cells; the inverse of
    /// [`crate::Grid::get_index`].
    pub fn from_index(index: usize, width: usize) -> Self {
        Self::new((index % width) as i32, (index / width) as i32)
    }

    /// The neighbour in `direction`.
    #[inline]
    pub fn step(self, direction: Direction) -> Self {
        self.jump(direction, 1)
    }

    /// The cell `step_count` away in `direction`.
    #[inline]
    pub fn jump(self, direction: Direction, step_count: i32) -> Self {
        let (dx, dy) = direction.get_delta();
        Self::new(self.x + dx * step_count, self.y + dy * step_count)
    }

    /// The absolute differences from `other` along the two axes, the larger one first.
    #[inline]
    pub fn get_sorted_deltas(self, other: Self) -> (u32, u32) {
        let (dx, dy) = (self.x.abs_diff(other.x), self.y.abs_diff(other.y));
        (dx.max(dy), dx.min(dy))
    }

    /// The Euclidean distance to `other`.
    #[inline]
    pub fn compute_distance(self, other: Self) -> f64 {
        let (dx, dy) =
            (f64::from(other.x) - f64::from(self.x), f64::from(other.y) - f64::from(self.y));
        (dx * dx + dy * dy).sqrt()
    }

    /// The turning point of the path to `other` that takes its diagonal steps first.
    #[inline]
    pub fn get_diagonal_first_turn(self, other: Self) -> Self {
        let step_count = self.get_sorted_deltas(other).1 as i32;
        let advance = |from: i32, to: i32| from + step_count * (to - from).signum();
        Self::new(advance(self.x, other.x), advance(self.y, other.y))
    }
}

impl From<&Self> for Point {
    fn from(point: &Self) -> Self {
        *point
    }
}

/// Converts `(x, y)` and `[x, y]`. A coordinate saturates, so that it cannot wrap around onto a map.
macro_rules! implement_point_from_pairs {
    ($($integer:ty),*) => {$(
        impl From<($integer, $integer)> for Point {
            #[inline]
            fn from((x, y): ($integer, $integer)) -> Self {
                let saturate = |value: $integer| {
                    i32::try_from(value).unwrap_or(if value > 0 { i32::MAX } else { i32::MIN })
                };
                Self::new(saturate(x), saturate(y))
            }
        }

        impl From<[$integer; 2]> for Point {
            #[inline]
            fn from([x, y]: [$integer; 2]) -> Self {
                (x, y).into()
            }
        }
    )*};
}

implement_point_from_pairs!(i16, i32, i64, isize, u8, u16, u32, u64, usize);

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.x, self.y)
    }
}

impl FromStr for Point {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let parse_integer = |part: &str| part.trim().parse().ok();
        text.split_once(',')
            .and_then(|(x, y)| Some(Self::new(parse_integer(x)?, parse_integer(y)?)))
            .ok_or_else(|| ValueError::InvalidPoint(text.to_owned()))
    }
}

/// A request for a shortest path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Query {
    /// The path's first cell.
    pub start: Point,
    /// The path's last cell.
    pub goal: Point,
}

impl Query {
    /// The query from `start` to `goal`.
    pub fn new(start: impl Into<Point>, goal: impl Into<Point>) -> Self {
        Self { start: start.into(), goal: goal.into() }
    }
}

/// A direction of movement. North is towards row 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
#[repr(u8)]
pub enum Direction {
    West,
    East,
    North,
    South,
    NorthWest,
    NorthEast,
    SouthWest,
    SouthEast,
}

impl Direction {
    /// Every direction: the straight ones first.
    pub const ALL: [Self; 8] = [
        Self::West,
        Self::East,
        Self::North,
        Self::South,
        Self::NorthWest,
        Self::NorthEast,
        Self::SouthWest,
        Self::SouthEast,
    ];

    /// The four cardinal directions.
    pub const STRAIGHT: [Self; 4] = [Self::West, Self::East, Self::North, Self::South];

    /// The straight and the diagonal direction between which the offset (`dx`, `dy`) lies.
    #[inline(always)]
    pub fn get_octant_directions(dx: i32, dy: i32) -> [Self; 2] {
        let (east, south) = (usize::from(dx > 0), usize::from(dy > 0));
        let (horizontal, vertical) = (Self::West as usize + east, Self::North as usize + south);
        let straight = if dx.abs() > dy.abs() { horizontal } else { vertical };
        [straight, Self::NorthWest as usize + east + 2 * south].map(Self::from_bits)
    }

    /// The direction whose index in [`Self::ALL`] is the low three bits of `bits`.
    #[allow(unsafe_code)]
    #[inline]
    pub fn from_bits(bits: usize) -> Self {
        // A `match` here can compile to a jump table, which the searches' inner loops mispredict.
        // SAFETY: the enum is `repr(u8)`, and has a variant for each value from 0 to 7.
        unsafe { std::mem::transmute::<u8, Self>(bits as u8 & 7) }
    }

    /// The direction and number of steps from `from` to `to`, if they are different cells on one
    /// straight or diagonal line.
    #[inline]
    pub fn find_ray(from: Point, to: Point) -> Option<(Self, u32)> {
        let (max_delta, min_delta) = from.get_sorted_deltas(to);
        let unit_delta = (to.x.cmp(&from.x) as i32, to.y.cmp(&from.y) as i32);
        let direction =
            Self::ALL.into_iter().find(|direction| direction.get_delta() == unit_delta)?;
        (min_delta == 0 || min_delta == max_delta).then_some((direction, max_delta))
    }

    /// The change in `x` and `y` of one step.
    #[inline]
    pub const fn get_delta(self) -> (i32, i32) {
        const DELTAS: [(i32, i32); 8] =
            [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1)];
        DELTAS[self as usize]
    }

    /// The reverse direction.
    #[inline]
    pub fn get_opposite(self) -> Self {
        Self::from_bits(self as usize ^ if self.is_diagonal() { 3 } else { 1 })
    }

    /// Whether a step changes both `x` and `y`.
    #[inline]
    pub const fn is_diagonal(self) -> bool {
        self as u8 >= 4
    }
}

/// A set of directions, one bit each. It is its own iterator.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DirectionSet(pub u8);

impl DirectionSet {
    /// Whether the set holds `direction`.
    #[inline]
    pub fn contains(&self, direction: Direction) -> bool {
        self.0 >> direction as u8 & 1 != 0
    }

    /// The set of the reverse directions.
    #[inline]
    pub fn get_opposites(&self) -> Self {
        let swapped_pairs = (self.0 & 0x55) << 1 | self.0 >> 1 & 0x55;
        // A straight direction is beside its opposite, and the diagonals are in mirror order.
        Self(swapped_pairs & 0x0f | (swapped_pairs & 0x30) << 2 | (swapped_pairs & 0xc0) >> 2)
    }

    /// Removes and returns the lowest direction, without a branch. An empty set returns an
    /// arbitrary one.
    #[inline]
    pub fn pop_lowest_branchless(&mut self) -> Direction {
        let lowest = self.0.trailing_zeros();
        self.0 &= self.0.wrapping_sub(1);
        Direction::from_bits(lowest as usize)
    }
}

impl FromIterator<Direction> for DirectionSet {
    fn from_iter<I: IntoIterator<Item = Direction>>(directions: I) -> Self {
        Self(directions.into_iter().fold(0, |bits, direction| bits | 1 << direction as u8))
    }
}

impl Iterator for DirectionSet {
    type Item = Direction;

    #[inline]
    fn next(&mut self) -> Option<Direction> {
        (self.0 != 0).then(|| self.pop_lowest_branchless())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn point_conversion_saturates() {
        assert_eq!(Point::from((3_usize, 4_usize)), Point::from([3, 4]));
        assert_eq!(Point::from((u32::MAX, 7)), Point::new(i32::MAX, 7));
        assert_eq!(Point::from((1_u64 << 32, 0)), Point::new(i32::MAX, 0));
        assert_eq!(Point::from((-1_i64 << 32, -1)), Point::new(i32::MIN, -1));
    }

    #[test]
    fn direction_is_consistent_with_its_bits_opposite_and_ray() {
        let origin = Point::new(3, 4);
        for (bits, direction) in Direction::ALL.into_iter().enumerate() {
            assert_eq!(Direction::from_bits(bits), direction);
            assert_eq!(direction as usize, bits);
            assert!(Iterator::eq(
                DirectionSet(1 << bits).get_opposites(),
                [direction.get_opposite()]
            ));
            assert_eq!(origin.step(direction).step(direction.get_opposite()), origin);
            assert_eq!(
                Direction::find_ray(origin, origin.jump(direction, 5)),
                Some((direction, 5))
            );
        }
        assert_eq!(Direction::find_ray(origin, origin), None);
        assert_eq!(Direction::find_ray(origin, Point::new(5, 5)), None);
    }
}
