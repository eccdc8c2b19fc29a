//! Clearance values, and their use to find direct-h-reachable subgoals (Uras, Koenig and Hernández,
//! 2013).

use pathlab_core::{
    Direction, DirectionSet, IndexFileError, IndexReader, IndexWriter, Point, implement_fixed_codec,
};
use pathlab_search::{MoveMasks, PaddedLayout};

use crate::geometry::octile::turns::CornerMask;

/// The *clearance* of each cell in each direction: the number of moves that are possible before the
/// next move would be illegal or would enter a subgoal.
pub struct ClearanceTable {
    layout: PaddedLayout,
    entries: Vec<[ClearanceEntry; 8]>,
}

/// The clearance in the high 15 bits. The low bit is 1 if a subgoal limits it, and 0 if an obstacle
/// does.
#[derive(Clone, Copy, Default)]
struct ClearanceEntry(u16);

implement_fixed_codec!(ClearanceEntry { 0 });

impl ClearanceEntry {
    const ADJACENT_SUBGOAL: Self = Self(1);

    #[inline(always)]
    fn add_step(self) -> Self {
        Self(self.0 + 2)
    }

    #[inline(always)]
    fn get_clearance(self) -> i32 {
        (self.0 >> 1).into()
    }

    #[inline(always)]
    fn has_subgoal(self) -> bool {
        self.0 & 1 != 0
    }

    /// The clearance, plus one for the move into the subgoal if there is one.
    #[inline(always)]
    fn get_step_count(self) -> i32 {
        (i32::from(self.0) + 1) >> 1
    }
}

/// Each diagonal direction, followed by its two straight components.
const QUADRANTS: [[Direction; 3]; 4] = {
    use Direction::{East, North, NorthEast, NorthWest, South, SouthEast, SouthWest, West};
    [
        [NorthWest, West, North],
        [NorthEast, East, North],
        [SouthWest, West, South],
        [SouthEast, East, South],
    ]
};

impl ClearanceTable {
    pub const BYTES_PER_CELL: usize = size_of::<[ClearanceEntry; 8]>();

    pub fn new(move_masks: &MoveMasks) -> Self {
        let layout = move_masks.layout;
        let mut entries = vec![[ClearanceEntry::default(); 8]; layout.get_cell_count()];
        let mut fill_cell = |cell_id: usize, directions: [Direction; 4]| {
            let legal_moves = move_masks.get_legal_moves(cell_id);
            let is_legal = |&direction: &Direction| legal_moves.contains(direction);
            for direction in directions.into_iter().filter(is_legal) {
                let next_id = cell_id.wrapping_add_signed(layout.get_offset(direction));
                let next_corners =
                    CornerMask::from_legal_moves(move_masks.get_legal_moves(next_id));
                entries[cell_id][direction as usize] = if next_corners.is_subgoal() {
                    ClearanceEntry::ADJACENT_SUBGOAL
                } else {
                    entries[next_id][direction as usize].add_step()
                };
            }
        };
        // An entry depends on the next cell in its direction, so iterate in the opposite order.
        let to_lower_ids =
            [Direction::West, Direction::North, Direction::NorthWest, Direction::NorthEast];
        let to_higher_ids = to_lower_ids.map(Direction::get_opposite);
        (0..layout.get_cell_count()).for_each(|cell_id| fill_cell(cell_id, to_lower_ids));
        (0..layout.get_cell_count()).rev().for_each(|cell_id| fill_cell(cell_id, to_higher_ids));
        Self { layout, entries }
    }

    pub fn write_tables(&self, writer: &mut IndexWriter) {
        writer.write_table(&self.entries);
    }

    pub fn read_tables(
        reader: &mut IndexReader,
        layout: PaddedLayout,
    ) -> Result<Self, IndexFileError> {
        Ok(Self { layout, entries: reader.read_table_of_length(layout.get_cell_count())? })
    }

    pub fn get_size_bytes(&self) -> usize {
        size_of_val(self.entries.as_slice())
    }

    /// The straight directions from `cell_id` in which an obstacle comes before any subgoal.
    pub fn find_dead_end_moves(&self, cell_id: usize) -> DirectionSet {
        let is_dead_end = |&direction: &Direction| {
            !direction.is_diagonal() && !self.entries[cell_id][direction as usize].has_subgoal()
        };
        Direction::ALL.into_iter().filter(is_dead_end).collect()
    }

    /// Calls `visit_subgoal` with each subgoal that is direct-h-reachable from `from`, but may omit
    /// those more than `radius` steps away.
    #[inline(always)]
    pub fn visit_direct_h_reachable(
        &self,
        from: Point,
        radius: u32,
        mut visit_subgoal: impl FnMut(Point),
    ) {
        let from_id = self.layout.get_cell_id(from);
        let from_entries = self.entries[from_id];
        let get_clamped_clearance = |direction: Direction| {
            (from_entries[direction as usize].get_clearance() as u32).min(radius) as i32
        };

        // The subgoals that are exactly in one of the eight directions.
        for (direction, entry) in Direction::ALL.into_iter().zip(from_entries) {
            if entry.has_subgoal() {
                visit_subgoal(from.jump(direction, entry.get_step_count()));
            }
        }

        // The subgoals between those directions: step along each diagonal, and scan straight from
        // every cell. A scan cannot extend beyond the previous parallel scan, because the obstacle
        // or subgoal that ended that scan would lie on a shortest path.
        for [diagonal, straight_directions @ ..] in QUADRANTS {
            let mut scan_limits = straight_directions.map(get_clamped_clearance);
            let mut cell_id = from_id;
            for diagonal_steps in 1..=get_clamped_clearance(diagonal) {
                cell_id = cell_id.wrapping_add_signed(self.layout.get_offset(diagonal));
                for (straight, limit) in straight_directions.into_iter().zip(&mut scan_limits) {
                    let entry = self.entries[cell_id][straight as usize];
                    if entry.has_subgoal() & (entry.get_clearance() < *limit) {
                        let turning_point = from.jump(diagonal, diagonal_steps);
                        visit_subgoal(turning_point.jump(straight, entry.get_step_count()));
                    }
                    *limit = entry.get_clearance().min(*limit);
                }
                if scan_limits == [0, 0] {
                    break;
                }
            }
        }
    }

    /// Whether the octile path from `from` to `to` that takes its diagonal moves first is valid.
    #[inline]
    pub fn has_diagonal_first_path(&self, from: Point, to: Point) -> bool {
        let (total_steps, diagonal_steps) = from.get_sorted_deltas(to);
        let [straight, diagonal] = Direction::get_octant_directions(to.x - from.x, to.y - from.y);
        self.is_segment_legal(from, diagonal, diagonal_steps as i32) && {
            let turning_point = from.jump(diagonal, diagonal_steps as i32);
            self.is_segment_legal(turning_point, straight, (total_steps - diagonal_steps) as i32)
        }
    }

    /// Whether `step_count` moves in `direction` from `from` are legal. They may cross subgoals.
    #[inline(always)]
    fn is_segment_legal(&self, from: Point, direction: Direction, step_count: i32) -> bool {
        let (mut cell_id, mut remaining_steps) = (self.layout.get_cell_id(from), step_count);
        loop {
            let entry = self.entries[cell_id][direction as usize];
            remaining_steps -= entry.get_step_count();
            if remaining_steps <= 0 || !entry.has_subgoal() {
                return remaining_steps <= 0;
            }
            let offset = self.layout.get_offset(direction) * entry.get_step_count() as isize;
            cell_id = cell_id.wrapping_add_signed(offset);
        }
    }
}
