//! JPS+ (Harabor and Grastien, "Improving Jump Point Search", 2014): the distance to the next jump
//! point is precomputed for every cell and direction.

use pathlab_core::huge_pages::allocate_huge_page_vec;
use pathlab_core::{
    Direction, Grid, IndexFileError, IndexReader, IndexWriter, Region, implement_fixed_codec,
};
use pathlab_search::PaddedLayout;

use crate::locator::{JUMP_DEPENDENCY_RADIUS, Jump, JumpPointLocator, JumpStart};
use crate::neighbourhood::NeighbourhoodMap;
use crate::successors::{PackedJump, SuccessorBuffer, has_capacity_for};

/// A diagonal jump stops at its first jump point at or beyond this many steps, and resumes if that
/// cell is expanded.
const MAX_DIAGONAL_STEPS: u32 = 96;
const _: () = assert!(has_capacity_for(MAX_DIAGONAL_STEPS));

/// Finds jump points with one byte per cell and direction.
///
/// A straight entry leads to the next cell that has a forced neighbour. A diagonal entry leads to
/// the next cell that has a forced neighbour, or from which a straight scan finds a jump point.
pub struct JumpDistanceTable {
    layout: PaddedLayout,
    distances: Vec<[JumpDistance; 8]>,
}

/// A step count in the high seven bits. The low bit is 1 for a jump point and 0 for a dead end.
#[derive(Clone, Copy, Default, PartialEq)]
struct JumpDistance(u8);

implement_fixed_codec!(JumpDistance { 0 });

impl JumpDistance {
    /// Step counts saturate at this value.
    const MAX_STEPS: u32 = 127;
    const ILLEGAL_MOVE: Self = Self(0);
    const ADJACENT_JUMP_POINT: Self = Self(0b11);
    /// A jump point at [`Self::MAX_STEPS`] or beyond.
    const SATURATED_JUMP_POINT: Self = Self(u8::MAX);

    #[inline(always)]
    fn get_step_count(self) -> u32 {
        u32::from(self.0 >> 1)
    }

    #[inline(always)]
    fn is_jump_point(self) -> bool {
        self.0 & 1 != 0
    }

    #[inline(always)]
    fn add_step(self) -> Self {
        Self(self.0.checked_add(2).unwrap_or(self.0))
    }
}

impl JumpDistanceTable {
    /// Reads a straight jump from the table. A saturated entry needs a further lookup.
    #[inline(always)]
    fn look_up_jump(&self, mut cell_id: usize, direction: Direction, jump_limit: u32) -> Jump {
        // One less than the maximum, so that the next lookup is still before the jump point.
        const STEPS_PER_LOOKUP: u32 = JumpDistance::MAX_STEPS - 1;
        let mut skipped_count = 0;
        loop {
            let distance = self.distances[cell_id][direction as usize];
            if distance != JumpDistance::SATURATED_JUMP_POINT {
                return Jump {
                    step_count: skipped_count + distance.get_step_count(),
                    is_jump_point: distance.is_jump_point(),
                };
            }
            skipped_count += STEPS_PER_LOOKUP;
            if skipped_count >= jump_limit {
                return Jump { step_count: skipped_count, is_jump_point: true };
            }
            cell_id = cell_id
                .wrapping_add_signed(STEPS_PER_LOOKUP as isize * self.layout.get_offset(direction));
        }
    }

    /// Computes the entries for `direction` in one row of the padded layout.
    fn fill_row(&mut self, neighbourhoods: &NeighbourhoodMap, row: usize, direction: Direction) {
        let Some(rule) = EntryRule::new(neighbourhoods, direction) else { return };
        let distances = self.distances.as_mut_slice();
        let fill_cell = |cell_id: usize| {
            distances[cell_id][direction as usize] = rule.compute_entry(distances, cell_id);
        };
        let cell_ids = row * self.layout.get_stride() + 1..(row + 1) * self.layout.get_stride() - 1;
        if rule.cell_offset < 0 {
            cell_ids.for_each(fill_cell);
        } else {
            cell_ids.rev().for_each(fill_cell);
        }
    }

    /// Recomputes the entry of `cell_id`, and those before it on its ray until one is unchanged.
    /// Adds to `flipped_ids` each cell at which a jump point has replaced a dead end, or the reverse.
    fn repair_ray(&mut self, rule: &EntryRule, mut cell_id: usize, flipped_ids: &mut Vec<usize>) {
        loop {
            let entry = rule.compute_entry(&self.distances, cell_id);
            let old_entry =
                std::mem::replace(&mut self.distances[cell_id][rule.direction as usize], entry);
            if entry == old_entry {
                return;
            }
            if !rule.is_diagonal && entry.is_jump_point() != old_entry.is_jump_point() {
                flipped_ids.push(cell_id);
            }
            cell_id = cell_id.wrapping_add_signed(-rule.cell_offset);
        }
    }
}

/// Derives a cell's entry for one direction from the entries of the next cell in that direction.
struct EntryRule<'a> {
    neighbourhoods: &'a NeighbourhoodMap,
    direction: Direction,
    cell_offset: isize,
    is_diagonal: bool,
    scan_directions: [Direction; 2],
}

impl<'a> EntryRule<'a> {
    /// Returns `None` for a diagonal on terrain, since weighted JPS reads only straight entries.
    #[inline(always)]
    fn new(neighbourhoods: &'a NeighbourhoodMap, direction: Direction) -> Option<Self> {
        let is_diagonal = neighbourhoods.pruning.diagonal_directions.contains(direction);
        let cell_offset = neighbourhoods.layout.get_offset(direction);
        let scan_directions = neighbourhoods.pruning.straight_scan_directions[direction as usize];
        (!is_diagonal || !neighbourhoods.has_terrain()).then_some(Self {
            neighbourhoods,
            direction,
            cell_offset,
            is_diagonal,
            scan_directions,
        })
    }

    #[inline(always)]
    fn compute_entry(&self, distances: &[[JumpDistance; 8]], cell_id: usize) -> JumpDistance {
        let Self {
            neighbourhoods,
            direction,
            is_diagonal,
            scan_directions: [first_scan, second_scan],
            ..
        } = *self;
        let next_id = cell_id.wrapping_add_signed(self.cell_offset);
        let has_jump_point = |scan: Direction| distances[next_id][scan as usize].is_jump_point();
        let is_next_jump_point = neighbourhoods.get_stop_mask(next_id).contains(direction)
            | (is_diagonal & (has_jump_point(first_scan) | has_jump_point(second_scan)));
        let distance = if is_next_jump_point {
            JumpDistance::ADJACENT_JUMP_POINT
        } else {
            distances[next_id][direction as usize].add_step()
        };
        let is_legal = neighbourhoods.get_legal_moves(cell_id).contains(direction);
        if is_legal { distance } else { JumpDistance::ILLEGAL_MOVE }
    }
}

impl JumpPointLocator for JumpDistanceTable {
    #[inline(always)]
    fn jump_straight(&self, start: JumpStart, direction: Direction) -> Jump {
        self.look_up_jump(start.cell_id, direction, start.jump_limit)
    }

    #[inline(always)]
    fn find_diagonal_jump_point(
        &self,
        _: &NeighbourhoodMap,
        start: JumpStart,
        direction: Direction,
    ) -> Jump {
        self.look_up_jump(start.cell_id, direction, start.jump_limit)
    }

    #[inline(always)]
    fn jump_diagonal(
        &self,
        neighbourhoods: &NeighbourhoodMap,
        start: JumpStart,
        direction: Direction,
        successors: &mut SuccessorBuffer,
    ) -> u32 {
        let cell_offset = self.layout.get_offset(direction);
        let max_steps = start.jump_limit.min(MAX_DIAGONAL_STEPS);
        let scan_directions = neighbourhoods.pruning.straight_scan_directions[direction as usize];
        let (mut cell_id, mut step_count) = (start.cell_id, 0);
        loop {
            let distance = self.distances[cell_id][direction as usize];
            step_count += distance.get_step_count();
            if !distance.is_jump_point() {
                let is_saturated = distance.get_step_count() == JumpDistance::MAX_STEPS;
                return if is_saturated { u32::MAX } else { step_count };
            }
            cell_id = cell_id.wrapping_add_signed(cell_offset * distance.get_step_count() as isize);
            if step_count >= max_steps || neighbourhoods.has_forced_neighbour(cell_id, direction) {
                successors.push_if(true, PackedJump::from_diagonal(direction, step_count));
                return step_count;
            }
            for straight in scan_directions {
                let jump = self.look_up_jump(cell_id, straight, start.jump_limit);
                successors.push_if(
                    jump.is_jump_point,
                    PackedJump::new(direction, straight).add_steps(step_count, jump.step_count),
                );
            }
        }
    }

    fn new(grid: &Grid, neighbourhoods: &NeighbourhoodMap) -> Self {
        use Direction::{East, North, NorthEast, NorthWest, South, SouthEast, SouthWest, West};

        let layout = neighbourhoods.layout;
        let distances = allocate_huge_page_vec(Default::default(), layout.get_cell_count());
        let mut jump_table = Self { layout, distances };
        // An entry depends on the next cell in its direction, so visit the rows in the opposite
        // order.
        for row in 1..=grid.height() {
            for direction in [West, East, North, NorthWest, NorthEast] {
                jump_table.fill_row(neighbourhoods, row, direction);
            }
        }
        for row in (1..=grid.height()).rev() {
            for direction in [South, SouthWest, SouthEast] {
                jump_table.fill_row(neighbourhoods, row, direction);
            }
        }
        jump_table
    }

    fn write_tables(&self, writer: &mut IndexWriter) {
        writer.write_table(&self.distances);
    }

    fn read_tables(
        reader: &mut IndexReader,
        _: &Grid,
        neighbourhoods: &NeighbourhoodMap,
    ) -> Result<Self, IndexFileError> {
        let layout = neighbourhoods.layout;
        Ok(Self { layout, distances: reader.read_table_of_length(layout.get_cell_count())? })
    }

    fn repair_jumps(
        &mut self,
        neighbourhoods: &NeighbourhoodMap,
        bounds: Region,
        changed_regions: &[Region],
    ) {
        let layout = self.layout;
        // A diagonal entry depends on straight ones, so this order repairs those first.
        let mut flipped_ids = Vec::new();
        for rule in Direction::ALL
            .into_iter()
            .filter_map(|direction| EntryRule::new(neighbourhoods, direction))
        {
            for region in changed_regions {
                let points = region.expand_within(JUMP_DEPENDENCY_RADIUS, bounds).iter_points();
                let repair_point =
                    |point| self.repair_ray(&rule, layout.get_cell_id(point), &mut flipped_ids);
                // Starting at the far end of each ray changes an entry only once.
                if rule.cell_offset < 0 {
                    points.for_each(repair_point);
                } else {
                    points.rev().for_each(repair_point);
                }
            }
            for index in (0..flipped_ids.len()).filter(|_| rule.is_diagonal) {
                let previous_id = flipped_ids[index].wrapping_add_signed(-rule.cell_offset);
                self.repair_ray(&rule, previous_id, &mut flipped_ids);
            }
        }
    }

    fn get_size_bytes(&self) -> usize {
        size_of_val(self.distances.as_slice())
    }
}
