//! The *symbols* that a row stores, and sets of them.
//!
//! The symbols 0 to 7 are the directions, as in the paper. Two more mean "towards the target", by
//! either direct path. One such symbol covers many targets whose first moves differ, which makes rows
//! several times shorter. Each symbol comes with the number of steps for which it stays optimal, so
//! that a path needs fewer lookups than it has steps.

use std::hint::select_unpredictable;

use pathlab_core::{Direction, Moves, Point};
use pathlab_search::{Segment, get_direct_segments};

const SYMBOL_COUNT: u32 = 10;
const FIRST_DIRECT_SYMBOL: u32 = 8;
pub const STEP_COUNT_BITS: u32 = 5;
pub const MAX_STEP_COUNT: u32 = (1 << STEP_COUNT_BITS) - 1;

/// Returns the first segment of each of the two direct paths.
#[inline(always)]
fn get_first_direct_segments(moves: Moves, source: Point, target: Point) -> [Segment; 2] {
    let [first, second] = get_direct_segments(moves, source, target);
    [
        select_unpredictable(first.1 > 0, first, second),
        select_unpredictable(second.1 > 0, second, first),
    ]
}

/// Returns the steps from `source` that `symbol` and `step_count` stand for.
#[inline(always)]
pub fn decode_segment(
    symbol: u32,
    step_count: u32,
    moves: Moves,
    source: Point,
    target: Point,
) -> Segment {
    let [first, second] = get_first_direct_segments(moves, source, target);
    let (direction, max_step_count) =
        select_unpredictable(symbol == FIRST_DIRECT_SYMBOL, first, second);
    select_unpredictable(
        symbol >= FIRST_DIRECT_SYMBOL,
        (direction, step_count.min(max_step_count)),
        (Direction::from_bits(symbol as usize), step_count),
    )
}

/// For each symbol, the most steps with which an optimal path can begin, or 0.
///
/// The counts are the fields of one integer. Each has a spare top bit, so that one subtraction
/// compares them all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct StepCounts(u64);

impl StepCounts {
    const FIELD_BITS: u32 = STEP_COUNT_BITS + 1;
    /// The integer in which every field is 1.
    const ONES: u64 =
        ((1 << (SYMBOL_COUNT * Self::FIELD_BITS)) - 1) / ((1 << Self::FIELD_BITS) - 1);
    pub const NONE: Self = Self(0);
    pub const ANY: Self = Self(Self::ONES * MAX_STEP_COUNT as u64);

    #[inline(always)]
    fn get_count(self, symbol: u32) -> u32 {
        (self.0 >> (symbol * Self::FIELD_BITS)) as u32 & MAX_STEP_COUNT
    }

    #[inline(always)]
    fn add_steps(self, symbol: u32, step_count: u32) -> Self {
        Self(self.0 + (u64::from(step_count) << (symbol * Self::FIELD_BITS)))
    }

    /// Adds a step in `direction`, up to the maximum.
    #[inline(always)]
    pub fn extend_line(self, direction: Direction) -> Self {
        self.add_steps(direction as u32, (self.get_count(direction as u32) < MAX_STEP_COUNT).into())
    }

    /// Derives the counts of the two direct symbols from those of the directions.
    #[inline(always)]
    pub fn add_direct_symbols(self, moves: Moves, source: Point, target: Point) -> Self {
        let segments =
            (FIRST_DIRECT_SYMBOL..).zip(get_first_direct_segments(moves, source, target));
        segments.fold(self, |counts, (symbol, (direction, max_step_count))| {
            // Decoding stops at the end of the segment, so there any higher count is valid too.
            let step_count = self.get_count(direction as u32);
            counts.add_steps(
                symbol,
                select_unpredictable(step_count >= max_step_count, MAX_STEP_COUNT, step_count),
            )
        })
    }

    /// The maximum of each count.
    #[inline(always)]
    pub fn compute_union(self, other: Self) -> Self {
        Self(other.0 ^ self.get_swap_bits(other))
    }

    /// The minimum of each count.
    #[inline(always)]
    pub fn compute_intersection(self, other: Self) -> Self {
        Self(self.0 ^ self.get_swap_bits(other))
    }

    /// The XOR of the two counts in each field in which this one is at least as high.
    #[inline(always)]
    fn get_swap_bits(self, other: Self) -> u64 {
        let top_bits = Self::ONES << STEP_COUNT_BITS;
        let is_at_least = ((self.0 | top_bits) - other.0) & top_bits;
        (self.0 ^ other.0) & (is_at_least - (is_at_least >> STEP_COUNT_BITS))
    }

    /// Returns the highest count, and its symbol.
    pub fn find_longest(self) -> (u32, u32) {
        (0..SYMBOL_COUNT).map(|symbol| (self.get_count(symbol), symbol)).fold((0, 0), Ord::max)
    }
}
