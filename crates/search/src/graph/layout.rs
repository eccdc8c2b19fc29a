//! Converts between coordinates and cell ids, the indices of the per-cell tables.

use pathlab_core::huge_pages::allocate_huge_page_vec;
use pathlab_core::{Direction, DirectionSet, Grid, Point, Region};

const RECIPROCAL_BITS: u32 = 44;

/// A *window* has a bit for each free cell of a 3×3 square, in column-major order.
static NEIGHBOURHOODS_BY_WINDOW: [u8; 512] = {
    const CENTRE_BIT: i32 = 4;
    let (mut table, mut index) = ([0; 512], 0);
    while index < table.len() * Direction::ALL.len() {
        let (window, direction) = (index / 8, Direction::ALL[index % 8]);
        let (dx, dy) = direction.get_delta();
        let are_both_free = window >> CENTRE_BIT & window >> (CENTRE_BIT + 3 * dx + dy) & 1;
        table[window] |= (are_both_free as u8) << direction as u8;
        index += 1;
    }
    table
};

/// Row-major cell ids for a grid that is padded with a border of blocked cells. Every map cell has
/// eight neighbours at fixed offsets, so a search needs no test for the edge of the map.
#[derive(Clone, Copy)]
pub struct PaddedLayout {
    stride: usize,
    row_count: usize,
    /// 2⁴⁴ / `stride`, rounded up, to replace division with multiplication. The quotient is exact,
    /// because `cell_id * stride` is below 2⁴⁴ within the map size limits.
    stride_reciprocal: u64,
}

impl PaddedLayout {
    /// Creates the layout of `grid`.
    pub fn new(grid: &Grid) -> Self {
        let stride = grid.width() + 2;
        let stride_reciprocal = (1_u64 << RECIPROCAL_BITS).div_ceil(stride as u64);
        Self { stride, row_count: grid.height() + 2, stride_reciprocal }
    }

    /// Returns the number of cells, including the border.
    #[inline(always)]
    pub fn get_cell_count(self) -> usize {
        self.stride * self.row_count
    }

    /// Returns the difference between the ids of vertical neighbours.
    #[inline(always)]
    pub fn get_stride(self) -> usize {
        self.stride
    }

    /// Returns the id of `point`, which must be on the map or its border.
    #[inline(always)]
    pub fn get_cell_id(self, point: Point) -> usize {
        (point.y + 1) as usize * self.stride + (point.x + 1) as usize
    }

    /// Returns the coordinates of `cell_id`.
    #[inline(always)]
    pub fn get_point(self, cell_id: usize) -> Point {
        let row = ((cell_id as u64 * self.stride_reciprocal) >> RECIPROCAL_BITS) as usize;
        Point::new((cell_id - row * self.stride) as i32 - 1, row as i32 - 1)
    }

    /// Returns the change in cell id of one step in `direction`.
    #[inline(always)]
    pub fn get_offset(self, direction: Direction) -> isize {
        let (dx, dy) = direction.get_delta();
        dy as isize * self.stride as isize + dx as isize
    }

    /// Returns the id of the neighbour of `cell_id` in `direction`.
    #[inline(always)]
    pub fn get_neighbour_id(self, cell_id: usize, direction: Direction) -> usize {
        cell_id.wrapping_add_signed(self.get_offset(direction))
    }

    /// Returns the *neighbourhood* of each cell: its free neighbours, as the bits of a
    /// [`DirectionSet`]. The neighbourhood of a blocked cell is 0.
    pub fn build_neighbourhood_table(self, grid: &Grid) -> Vec<u8> {
        let mut free_masks = vec![0_u8; self.get_cell_count()];
        let padded_rows = free_masks[self.stride + 1..].chunks_mut(self.stride);
        for (padded_row, row) in padded_rows.zip(grid.iter_rows()) {
            for (mask, &is_free) in padded_row.iter_mut().zip(row) {
                *mask = if is_free { 0xff } else { 0 };
            }
        }
        let mut table = allocate_huge_page_vec(0_u8, self.get_cell_count());
        for y in 0..grid.height() {
            let first_id = self.get_cell_id(Point::new(0, y as i32));
            let row = &mut table[first_id..first_id + grid.width()];
            for direction in Direction::ALL {
                let neighbour_masks = &free_masks[self.get_neighbour_id(first_id, direction)..];
                for ((entry, cell_mask), neighbour_mask) in
                    row.iter_mut().zip(&free_masks[first_id..]).zip(neighbour_masks)
                {
                    *entry |= cell_mask & neighbour_mask & 1 << direction as u8;
                }
            }
        }
        table
    }

    /// Calls `visit` with the id and the neighbourhood of each cell in or beside `region`, which
    /// are the entries of [`Self::build_neighbourhood_table`] that depend on it.
    #[inline(always)]
    pub fn visit_neighbourhoods(
        self,
        grid: &Grid,
        region: Region,
        mut visit: impl FnMut(usize, u8),
    ) {
        let region = region.expand_within(1, grid.get_bounds());
        for y in region.get_rows() {
            let read_column = |x| {
                let read_cell =
                    |dy: i32| usize::from(grid.is_free(Point::new(x, y + dy))) << (dy + 1);
                read_cell(-1) | read_cell(0) | read_cell(1)
            };
            let mut window = read_column(region.left - 1) << 3 | read_column(region.left) << 6;
            for x in region.get_columns() {
                window = window >> 3 | read_column(x + 1) << 6;
                visit(self.get_cell_id(Point::new(x, y)), NEIGHBOURHOODS_BY_WINDOW[window]);
            }
        }
    }
}

/// Returns a 3×3 grid with a free centre and `free_neighbours`, and the centre's coordinates.
/// The lookup tables over all 256 neighbourhoods call [`pathlab_core::Moves::step`] on such grids,
/// so that the movement rules have one definition.
pub fn build_neighbourhood_grid(free_neighbours: &DirectionSet) -> (Grid, Point) {
    let centre = Point::new(1, 1);
    let is_free = |point| {
        Direction::find_ray(centre, point)
            .is_none_or(|(direction, _)| free_neighbours.contains(direction))
    };
    (Grid::from_fn(3, 3, is_free).expect("a 3x3 grid is within the size limits"), centre)
}
