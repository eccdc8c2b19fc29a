//! The bit-level operations of `block_scan`: addressing, scanning and writing its bitmaps.

use std::num::NonZero;

use pathlab_core::Point;

/// The cells that one 64-bit load covers at any bit offset within its first byte.
pub const CELLS_PER_BLOCK: u32 = 56;

/// The affine function from a cell to its bit index in one direction's copy of the grid.
#[derive(Clone, Copy)]
pub struct BitmapTransform {
    pub origin: isize,
    pub x_stride: isize,
    pub y_stride: isize,
}

impl BitmapTransform {
    #[inline(always)]
    pub fn get_bit_index(self, point: Point) -> usize {
        (self.origin + self.get_bit_offset((point.x, point.y))) as usize
    }

    #[inline(always)]
    pub fn get_bit_offset(self, (dx, dy): (i32, i32)) -> isize {
        dx as isize * self.x_stride + dy as isize * self.y_stride
    }
}

/// The two bitmaps, as slices that a loop can keep in registers.
#[derive(Clone, Copy)]
pub struct Bitmaps<'a> {
    pub stop_bits: &'a [u8],
    pub jump_point_bits: &'a [u8],
}

impl Bitmaps<'_> {
    /// The steps from `bit_index` to the first stop bit, and whether that precedes a jump point.
    /// `None` if the block has no stop bit.
    #[inline(always)]
    fn scan_block(self, bit_index: usize) -> Option<(u32, bool)> {
        let load_block = |bitmap: &[u8]| {
            let bytes = &bitmap[bit_index / 8..bit_index / 8 + 8];
            u64::from_le_bytes(bytes.try_into().expect("the slice has 8 bytes")) >> (bit_index % 8)
        };
        let (stop_block, jump_point_block) =
            (load_block(self.stop_bits), load_block(self.jump_point_bits));
        let steps_to_stop = NonZero::new(stop_block)?.trailing_zeros();
        Some((steps_to_stop, jump_point_block >> steps_to_stop & 1 != 0))
    }

    /// Scans blocks from `bit_index` until the jump stops or has covered `jump_limit` steps. Returns
    /// the same as [`Self::scan_block`], and takes the cell at the limit for a jump point.
    #[inline(always)]
    pub fn scan_line(self, bit_index: usize, jump_limit: u32) -> (u32, bool) {
        if let Some(result) = self.scan_block(bit_index) {
            return result;
        }
        std::hint::cold_path();
        let mut scanned_count = CELLS_PER_BLOCK;
        while scanned_count < jump_limit {
            if let Some((step_count, is_jump_point)) =
                self.scan_block(bit_index + scanned_count as usize)
            {
                return (scanned_count + step_count, is_jump_point);
            }
            scanned_count += CELLS_PER_BLOCK;
        }
        (scanned_count - 1, true)
    }
}

/// Overwrites the `bit_count` bits from `bit_index` with `block`.
#[inline(always)]
pub fn write_block(bitmap: &mut [u8], bit_index: usize, block: u64, bit_count: usize) {
    let bytes = bitmap[bit_index / 8..].first_chunk_mut().expect("the bitmap is padded");
    let (mask, shift) = ((1 << bit_count) - 1, bit_index % 8);
    *bytes = (u64::from_le_bytes(*bytes) & !(mask << shift) | block << shift).to_le_bytes();
}

/// The flags of 8×8 cells, with one byte per cell.
pub struct FlagTile {
    pub top_left: Point,
    pub rows: [u64; 8],
}

impl FlagTile {
    /// Copies bit `flag_index` of each cell's flags to that cell's bit in `bitmap`.
    #[inline(always)]
    pub fn copy_flag(&self, flag_index: usize, transform: BitmapTransform, bitmap: &mut [u8]) {
        /// Multiplying by one of these gathers the low bits of eight bytes into the top byte: the
        /// first in reverse order, the second in order.
        const GATHER_MULTIPLIERS: [u64; 2] = [0x8040_2010_0804_0201, 0x0102_0408_1020_4080];
        let rows = self.rows.map(|row| row >> flag_index & u64::from_le_bytes([1; 8]));
        let (bytes, bit_stride) = match (transform.x_stride, transform.y_stride) {
            // Horizontal jumps need one byte per row of the tile.
            (-1 | 1, y_stride) => {
                let multiplier = GATHER_MULTIPLIERS[usize::from(transform.x_stride > 0)];
                (rows.map(|row| (row.wrapping_mul(multiplier) >> 56) as u8), y_stride)
            }
            // Vertical jumps need one byte per column.
            (x_stride, y_stride) => {
                let shifted_rows = (0..8).map(|y| rows[y] << if y_stride > 0 { y } else { 7 - y });
                (shifted_rows.sum::<u64>().to_le_bytes(), x_stride)
            }
        };
        let first_byte_index = transform.get_bit_index(self.top_left) / 8;
        for (byte, line_index) in bytes.into_iter().zip(0..) {
            bitmap[first_byte_index.wrapping_add_signed(line_index * bit_stride / 8)] = byte;
        }
    }
}
