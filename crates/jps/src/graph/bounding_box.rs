//! Axis-aligned boxes of cells.

use pathlab_core::{Grid, Point, Region, implement_fixed_codec};

const MAX_SIDE: i32 = Grid::MAX_SIDE as i32;

/// The upper bounds of x, y, M − x and M − y over a set of cells, where M is the maximum side of a
/// map. Each fits in 15 bits.
#[derive(Clone, Copy)]
pub struct BoundingBox(pub [u16; 4]);

implement_fixed_codec!(BoundingBox { 0 });

impl BoundingBox {
    pub const EMPTY: Self = Self([0; 4]);

    #[inline(always)]
    pub fn from_point(Point { x, y }: Point) -> Self {
        Self([x, y, MAX_SIDE - x, MAX_SIDE - y].map(|bound| bound as u16))
    }

    #[inline(always)]
    pub fn include_point(&mut self, point: Point) {
        self.include_box(Self::from_point(point));
    }

    #[inline(always)]
    pub fn include_box(&mut self, Self(bounds): Self) {
        self.0 = std::array::from_fn(|side| self.0[side].max(bounds[side]));
    }

    /// Returns an inverted box that exactly the boxes that intersect `region` [cover](Self::covers).
    pub fn create_intersection_probe(Region { left, top, right, bottom }: Region) -> Self {
        Self([left, top, MAX_SIDE - (right - 1), MAX_SIDE - (bottom - 1)].map(|bound| bound as u16))
    }

    pub fn to_region(self) -> Region {
        let [max_x, max_y, mirrored_left, mirrored_top] = self.0.map(i32::from);
        let (left, top) = (MAX_SIDE - mirrored_left, MAX_SIDE - mirrored_top);
        Region { left, top, right: max_x + 1, bottom: max_y + 1 }
    }

    #[inline(always)]
    pub fn contains(self, point: Point) -> bool {
        self.covers(Self::from_point(point))
    }

    /// Whether no bound of `other` exceeds this box's. It tests all sides with one subtraction,
    /// because the CPU cannot predict which fails.
    #[inline(always)]
    pub fn covers(self, other: Self) -> bool {
        const TOP_BITS: u64 = 0x8000_8000_8000_8000;
        let pack_bounds =
            |Self(bounds)| (0..4).map(|side| u64::from(bounds[side]) << (16 * side)).sum::<u64>();
        // A top bit survives unless that side of `other` exceeds this box's.
        ((pack_bounds(self) | TOP_BITS) - pack_bounds(other)) & TOP_BITS == TOP_BITS
    }
}
