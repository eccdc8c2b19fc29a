//! Block-based jumping (Harabor and Grastien, "Improving Jump Point Search", 2014).
//!
//! A straight jump loads a 64-bit word from a bitmap, and counts its trailing zeros to find the
//! first cell at which to stop. The bitmap holds four copies of the grid, one per straight
//! direction, each mirrored or transposed so that a jump always runs towards the higher bits.

use pathlab_core::huge_pages::allocate_lazy_huge_page_vec;
use pathlab_core::{Direction, Grid, Point, Region};
use pathlab_search::prefetch_element;

use crate::bitmap::{BitmapTransform, Bitmaps, CELLS_PER_BLOCK, FlagTile, write_block};
use crate::locator::{JUMP_DEPENDENCY_RADIUS, Jump, JumpPointLocator, JumpStart};
use crate::neighbourhood::NeighbourhoodMap;
use crate::successors::{PackedJump, SuccessorBuffer, has_capacity_for};

/// A diagonal jump stops after this many steps, and resumes if its last cell is expanded.
const MAX_DIAGONAL_STEPS: u32 = 32;
const _: () = assert!(has_capacity_for(MAX_DIAGONAL_STEPS));

/// Finds jump points with two bits per cell and straight direction.
pub struct BlockScanLocator {
    /// Indexed by straight direction.
    transforms: [BitmapTransform; 4],
    /// Set if the move from the cell is illegal or enters a jump point.
    stop_bits: Vec<u8>,
    /// Set if the move from the cell enters a jump point.
    jump_point_bits: Vec<u8>,
    /// Indexed by diagonal direction.
    straight_scans: [[StraightScan; 2]; 8],
}

/// The constants of one of the two straight scans that a diagonal jump runs at each step.
#[derive(Clone, Copy)]
struct StraightScan {
    /// The diagonal and the straight direction, with zero steps.
    directions: PackedJump,
    transform: BitmapTransform,
    /// The change in the scan's first bit index per diagonal step.
    bit_stride: isize,
}

impl BlockScanLocator {
    #[inline(always)]
    fn get_bitmaps(&self) -> Bitmaps<'_> {
        // Slices of equal length let the compiler use one bounds check for both loads.
        let jump_point_bits = &self.jump_point_bits[..self.stop_bits.len()];
        Bitmaps { stop_bits: &self.stop_bits, jump_point_bits }
    }

    /// Recomputes the bits for `direction` of `length` cells from `first_cell` in that direction.
    #[inline(always)]
    fn repair_line(
        &mut self,
        neighbourhoods: &NeighbourhoodMap,
        first_cell: Point,
        direction: Direction,
        length: usize,
    ) {
        let first_bit_index = self.transforms[direction as usize].get_bit_index(first_cell);
        let mut cell_id = neighbourhoods.layout.get_cell_id(first_cell);
        for block_start in (0..length).step_by(CELLS_PER_BLOCK as usize) {
            let cell_count = (length - block_start).min(CELLS_PER_BLOCK as usize);
            let (mut illegal_block, mut jump_point_block) = (0, 0);
            for offset in 0..cell_count {
                let is_legal = neighbourhoods.get_legal_moves(cell_id).contains(direction);
                illegal_block |= u64::from(!is_legal) << offset;
                cell_id = neighbourhoods.layout.get_neighbour_id(cell_id, direction);
                let enters_jump_point = neighbourhoods.get_stop_mask(cell_id).contains(direction);
                jump_point_block |= u64::from(enters_jump_point) << offset;
            }
            let bit_index = first_bit_index + block_start;
            write_block(
                &mut self.stop_bits,
                bit_index,
                illegal_block | jump_point_block,
                cell_count,
            );
            write_block(&mut self.jump_point_bits, bit_index, jump_point_block, cell_count);
        }
    }
}

impl JumpPointLocator for BlockScanLocator {
    #[inline(always)]
    fn jump_straight(&self, start: JumpStart, direction: Direction) -> Jump {
        let bit_index = self.transforms[direction as usize % 4].get_bit_index(start.point);
        let (steps_to_stop, is_jump_point) =
            self.get_bitmaps().scan_line(bit_index, start.jump_limit);
        // The stop bit is on the cell before the jump point, which is therefore one step further.
        Jump { step_count: steps_to_stop + u32::from(is_jump_point), is_jump_point }
    }

    #[inline(always)]
    fn find_diagonal_jump_point(
        &self,
        neighbourhoods: &NeighbourhoodMap,
        start: JumpStart,
        direction: Direction,
    ) -> Jump {
        let scans = &self.straight_scans[direction as usize];
        let mut step_count = 0;
        let is_jump_point = neighbourhoods.iter_ray(start.point, direction).any(|point| {
            step_count += 1;
            let finds_jump_point = |scan: &StraightScan| {
                self.get_bitmaps()
                    .scan_line(scan.transform.get_bit_index(point), start.jump_limit)
                    .1
            };
            neighbourhoods.has_forced_neighbour(neighbourhoods.layout.get_cell_id(point), direction)
                | finds_jump_point(&scans[0])
                | finds_jump_point(&scans[1])
        });
        Jump { step_count, is_jump_point }
    }

    #[inline(always)]
    fn jump_diagonal(
        &self,
        neighbourhoods: &NeighbourhoodMap,
        start: JumpStart,
        direction: Direction,
        successors: &mut SuccessorBuffer,
    ) -> u32 {
        // Each diagonal step costs two scans, so its limit is lower than that of a straight jump.
        let max_steps = (start.jump_limit / 4 + 1).min(MAX_DIAGONAL_STEPS);
        let (step_count, ends_at_jump_point) =
            neighbourhoods.follow_diagonal(start.cell_id, direction, max_steps);

        let (bitmaps, scans) = (self.get_bitmaps(), &self.straight_scans[direction as usize]);
        let get_bit_index = |index: usize| scans[index].transform.get_bit_index(start.point);
        let mut bit_indices = [get_bit_index(0), get_bit_index(1)];
        for step in 1..step_count + u32::from(!ends_at_jump_point) {
            for (scan, bit_index) in scans.iter().zip(&mut bit_indices) {
                *bit_index = bit_index.wrapping_add_signed(scan.bit_stride);
                let (steps_to_stop, is_jump_point) =
                    bitmaps.scan_line(*bit_index, start.jump_limit);
                successors
                    .push_if(is_jump_point, scan.directions.add_steps(step, steps_to_stop + 1));
            }
        }
        successors.push_if(ends_at_jump_point, PackedJump::from_diagonal(direction, step_count));
        step_count
    }

    fn new(grid: &Grid, neighbourhoods: &NeighbourhoodMap) -> Self {
        // Padding each row and column to whole bytes lets a tile be written a byte at a time.
        let [width, height] =
            [grid.width(), grid.height()].map(|length| length.next_multiple_of(8) as isize);
        let cell_count = width * height;
        // West, east, north and south.
        let transforms = [
            BitmapTransform { origin: width - 1, x_stride: -1, y_stride: width },
            BitmapTransform { origin: cell_count, x_stride: 1, y_stride: width },
            BitmapTransform { origin: 2 * cell_count + height - 1, x_stride: height, y_stride: -1 },
            BitmapTransform { origin: 3 * cell_count, x_stride: height, y_stride: 1 },
        ];
        // Eight extra bytes keep a load at the last cell in bounds.
        let bitmap_bytes = (4 * cell_count / 8 + 8) as usize;
        let [mut stop_bits, mut jump_point_bits] =
            [(); 2].map(|()| allocate_lazy_huge_page_vec(bitmap_bytes));

        // Copy the flags for illegal moves and for jump points into the bitmaps, tile by tile.
        let encode_row = neighbourhoods.build_row_encoder();
        let mut flag_rows = [(); 8].map(|()| vec![0; width as usize]);
        for top in (0..height as i32).step_by(8) {
            for (row_flags, y) in flag_rows.iter_mut().zip(top..) {
                row_flags.fill(0);
                if y < grid.height() as i32 {
                    encode_row(y, &mut row_flags[..grid.width()]);
                }
            }
            for left in (0..width as i32).step_by(8) {
                let rows = flag_rows.each_ref().map(|row_flags| {
                    u64::from_le_bytes(row_flags.as_chunks().0[left as usize / 8])
                });
                let tile = FlagTile { top_left: Point::new(left, top), rows };
                if tile.rows != [0; 8] {
                    for (direction_index, transform) in transforms.into_iter().enumerate() {
                        let stop_flag_index = NeighbourhoodMap::STOP_FLAGS_SHIFT + direction_index;
                        tile.copy_flag(direction_index, transform, &mut stop_bits);
                        tile.copy_flag(stop_flag_index, transform, &mut jump_point_bits);
                    }
                }
            }
        }

        // Shift each jump point's bit to the preceding cell, where it describes the move into it.
        for byte_index in 0..jump_point_bits.len() - 1 {
            jump_point_bits[byte_index] =
                jump_point_bits[byte_index] >> 1 | jump_point_bits[byte_index + 1] << 7;
        }
        for (stop_byte, jump_point_byte) in stop_bits.iter_mut().zip(&jump_point_bits) {
            *stop_byte |= jump_point_byte;
        }

        let straight_scans = Direction::ALL.map(|diagonal| {
            neighbourhoods.pruning.straight_scan_directions[diagonal as usize].map(|straight| {
                let transform = transforms[straight as usize % 4];
                StraightScan {
                    directions: PackedJump::new(diagonal, straight),
                    transform,
                    bit_stride: transform.get_bit_offset(diagonal.get_delta()),
                }
            })
        });
        Self { transforms, stop_bits, jump_point_bits, straight_scans }
    }

    fn repair_jumps(
        &mut self,
        neighbourhoods: &NeighbourhoodMap,
        bounds: Region,
        changed_regions: &[Region],
    ) {
        for &region in changed_regions {
            // On a large map each line is a cache miss, and this lets the misses overlap.
            visit_dependent_lines(region, bounds, |first_cell, direction, _| {
                let byte_index = self.transforms[direction as usize].get_bit_index(first_cell) / 8;
                prefetch_element(&self.stop_bits, byte_index);
                prefetch_element(&self.jump_point_bits, byte_index);
            });
            visit_dependent_lines(
                region,
                bounds,
                #[inline(always)]
                |first_cell, direction, length| {
                    self.repair_line(neighbourhoods, first_cell, direction, length);
                },
            );
        }
    }

    fn get_size_bytes(&self) -> usize {
        self.stop_bits.len() + self.jump_point_bits.len()
    }
}

/// Calls `visit` with the first cell, the direction and the length of each line of bits that
/// depends on `region`. A cell's bits depend on its neighbourhood and on that of the next cell.
#[inline(always)]
fn visit_dependent_lines(
    region: Region,
    bounds: Region,
    mut visit: impl FnMut(Point, Direction, usize),
) {
    let inner_region = region.expand_within(1, bounds);
    let outer_region = region.expand_within(JUMP_DEPENDENCY_RADIUS, bounds);
    for y in inner_region.get_rows() {
        visit(Point::new(outer_region.left, y), Direction::East, outer_region.get_columns().len());
        visit(
            Point::new(outer_region.right - 1, y),
            Direction::West,
            outer_region.get_columns().len(),
        );
    }
    for x in inner_region.get_columns() {
        visit(Point::new(x, outer_region.top), Direction::South, outer_region.get_rows().len());
        visit(
            Point::new(x, outer_region.bottom - 1),
            Direction::North,
            outer_region.get_rows().len(),
        );
    }
}
