//! Represents octile costs, a + b√2, as integers that compare exactly.
//!
//! Let p/q be a continued-fraction convergent of √2. A straight step costs q, and a diagonal step
//! costs p. No fraction with a denominator below q equals p/q or lies between p/q and √2. So the
//! integers order two costs exactly as the real numbers do, provided that their diagonal counts
//! differ by less than q. That holds for any two paths shorter than p, because each has fewer than
//! q diagonals.

use num_traits::{AsPrimitive, PrimInt};
use pathlab_core::{Interrupted, Moves, StepCosts};

use crate::arch::simd::{self, Rows};
use crate::queue::compressed_heap::CompressedKeyHeap;
use crate::queue::key::{IntegerCost, Key};
use crate::queue::priority_queue::PeekableQueue;
use crate::queue::quaternary_heap::QuaternaryHeap;

/// Returns integer step costs whose ratio approximates √2 from above: 3/2, 17/12 and 99/70 for
/// `order` 1, 2 and 3. Each order divides the error by about 34.
pub const fn compute_convergent(order: u32) -> StepCosts<u64> {
    if order == 0 {
        return StepCosts { straight: 0, diagonal: 1 };
    }
    let StepCosts { straight, diagonal } = compute_convergent(order - 1);
    StepCosts { straight: 3 * straight + 2 * diagonal, diagonal: 4 * straight + 3 * diagonal }
}

/// The reason that a search ended without an answer.
#[derive(Debug, thiserror::Error)]
// As one byte, it would split the first word of a node in a `Result`, and stall the load of that word.
#[repr(usize)]
pub enum SearchError {
    /// The probe cancelled the search.
    #[error("the search was interrupted")]
    Interrupted,
    /// A cost exceeded the exact range of the search's [`Precision`].
    #[error("a path cost exceeded the exact range of the search's integer precision")]
    CostOverflow,
}

impl From<Interrupted> for SearchError {
    fn from(Interrupted: Interrupted) -> Self {
        Self::Interrupted
    }
}

/// Identifies a [`Precision`] at run time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PrecisionKind {
    /// [`Precision32`].
    Bits32,
    /// 64-bit node entries.
    Bits64,
    /// 128-bit node entries.
    Bits128,
}

/// A convergent of √2, and the integer types that hold its costs.
pub trait Precision: 'static {
    /// The convergent, as the costs of a straight and a diagonal step.
    const OCTILE_COSTS: StepCosts<u64>;
    /// The exclusive upper bound on the g-value of an expanded node.
    const COST_LIMIT: Self::Cost;
    /// The maximum h-value, chosen so that g + h fits in a key.
    const MAX_HEURISTIC: Self::Cost;
    /// Whether this is [`Precision32`], which is never used with terrain.
    const IS_32_BIT: bool = false;
    /// Whether this is [`Precision128`], which is used only with terrain.
    const IS_128_BIT: bool = false;
    /// The type of g-, h- and f-values.
    type Cost: IntegerCost + AsPrimitive<Self::Entry>;
    /// An entry of a [`crate::NodeTable`].
    type Entry: PrimInt
        + Send
        + AsPrimitive<Self::Cost>
        + AsPrimitive<usize>
        + AsPrimitive<f64>
        + From<u8>;
    /// An entry of an open list.
    type Key: Key<Cost = Self::Cost>;
    /// An entry of an open list that has bits for a tie-breaker.
    type TieBreakingKey: Key<Cost = Self::Cost>;
    /// The fastest heap for [`Self::Key`].
    type Heap: PeekableQueue<Key = Self::Key> + Default + Send;

    /// Returns the straight and diagonal step costs of `moves` on a uniform-cost map.
    #[inline(always)]
    fn get_step_costs(moves: Moves) -> StepCosts<Self::Cost> {
        let StepCosts { straight: one, diagonal: sqrt2 } = Self::OCTILE_COSTS;
        let (rational_part, sqrt2_part) = moves.get_diagonal_cost().counts();
        let diagonal = rational_part as u64 * one + sqrt2_part as u64 * sqrt2;
        StepCosts { straight: one.into(), diagonal: diagonal.into() }
    }

    /// Returns `cost` if it is below [`Self::COST_LIMIT`], and `CostOverflow` otherwise.
    #[inline(always)]
    fn check_cost(cost: Self::Cost) -> Result<Self::Cost, SearchError> {
        if cost < Self::COST_LIMIT { Ok(cost) } else { Err(SearchError::CostOverflow) }
    }

    /// Returns a bit for each neighbour in `rows` with `entry & mask > threshold`.
    #[inline(always)]
    fn compare_neighbours(
        rows: Rows<Self::Entry>,
        mask: Self::Entry,
        thresholds: [Self::Entry; 8],
    ) -> u8 {
        simd::compare_greater(rows, mask, thresholds)
    }

    /// Like [`Self::compare_neighbours`], with `thresholds` for straight and for diagonal moves.
    #[inline(always)]
    fn compare_neighbours_uniform(
        rows: Rows<Self::Entry>,
        mask: Self::Entry,
        thresholds: [Self::Entry; 2],
    ) -> u8 {
        Self::compare_neighbours(rows, mask, simd::build_array8(|index| thresholds[index / 4]))
    }
}

/// 32-bit node entries, which suffice for nearly every query on a uniform-cost map.
pub struct Precision32;

impl Precision for Precision32 {
    const OCTILE_COSTS: StepCosts<u64> = compute_convergent(6);
    const COST_LIMIT: u64 = 19_000 * Self::OCTILE_COSTS.straight;
    const MAX_HEURISTIC: u64 = 3 << 30;
    const IS_32_BIT: bool = true;
    type Cost = u64;
    type Entry = i32;
    type Key = u64;
    type TieBreakingKey = u128;
    type Heap = QuaternaryHeap<u64>;

    #[inline(always)]
    fn compare_neighbours_uniform(rows: Rows<i32>, mask: i32, thresholds: [i32; 2]) -> u8 {
        simd::compare_greater_i32(rows, mask, thresholds)
    }
}

/// 64-bit node entries, which cover twice the longest shortest path of any uniform-cost map.
pub struct Precision64;

impl Precision for Precision64 {
    const OCTILE_COSTS: StepCosts<u64> = compute_convergent(12);
    const COST_LIMIT: u64 = 760_000_000 * Self::OCTILE_COSTS.straight;
    const MAX_HEURISTIC: u64 = 1 << 62;
    type Cost = u64;
    type Entry = i64;
    type Key = u128;
    type TieBreakingKey = u128;
    type Heap = CompressedKeyHeap;

    #[inline(always)]
    fn compare_neighbours(rows: Rows<i64>, mask: i64, thresholds: [i64; 8]) -> u8 {
        simd::compare_greater_i64(rows, mask, thresholds)
    }
}

/// 128-bit node entries, which cover the widest range of cell costs on the largest map.
pub struct Precision128;

impl Precision for Precision128 {
    const OCTILE_COSTS: StepCosts<u64> = compute_convergent(20);
    const COST_LIMIT: u128 = 1 << 121;
    const IS_128_BIT: bool = true;
    const MAX_HEURISTIC: u128 = 1 << 120;
    type Cost = u128;
    type Entry = i128;
    type Key = (u128, u64);
    type TieBreakingKey = (u128, u64);
    type Heap = QuaternaryHeap<Self::Key>;
}

#[cfg(test)]
mod tests {
    use num_traits::Bounded;
    use pathlab_core::{Cost, CostTable, Grid};

    use super::*;
    use crate::cost::scale::{CostScale, EDGE_COST_LIMIT_64};

    /// Asserts that `P` holds every cost below its limit, plus one edge of `max_edge_cost`.
    fn assert_limits_fit<P: Precision>(max_edge_cost: u128) {
        let max_g = P::COST_LIMIT.into() + max_edge_cost;
        let max_entry: P::Cost = P::Entry::max_value().as_();
        assert!(8 * (max_g + 1) < max_entry.into());
        // The priority of BAE* contains g twice.
        let f = P::MAX_HEURISTIC + P::Cost::from_low_bits(2 * max_g);
        assert!(P::Key::new(f, 7).get_cost() == f && P::Key::new(f, 7) < P::Key::MAX);
    }

    /// Asserts that the convergent of `P` orders all exact costs up to `max_cost` correctly.
    fn assert_exact_up_to<P: Precision>(max_cost: u128) {
        let [q, p] = [P::OCTILE_COSTS.straight, P::OCTILE_COSTS.diagonal].map(u128::from);
        // A solution of Pell's equation is a convergent.
        assert_eq!(p * p - 2 * q * q, 1);
        assert!(max_cost < p * q);
    }

    #[test]
    fn precision_limits_fit_integer_types_at_maximum_map_size_and_cost() {
        let max_length = 2 * (Grid::MAX_CELLS + 2 * Grid::MAX_SIDE) as u128;
        let max_multiplier = Cost::DENOMINATOR as u128 * u128::from(CostTable::MAX_EXACT_COST);
        let [q32, q64, q128] =
            [Precision32::OCTILE_COSTS, Precision64::OCTILE_COSTS, Precision128::OCTILE_COSTS]
                .map(|costs| u128::from(costs.straight));

        assert_limits_fit::<Precision32>(2 * q32);
        assert_exact_up_to::<Precision32>(u128::from(Precision32::COST_LIMIT) + 2 * q32);

        let (limit64, max_exact_edge) =
            (u128::from(Precision64::COST_LIMIT), 2 * max_multiplier * q64);
        assert!(max_exact_edge < EDGE_COST_LIMIT_64 as u128);
        assert_limits_fit::<Precision64>(EDGE_COST_LIMIT_64 as u128);
        assert_exact_up_to::<Precision64>(limit64 + max_exact_edge);
        assert!(max_length * q64 < limit64);

        // Nothing is wider than 128 bits, so no path may reach this limit.
        let max_exact_path = max_length * max_multiplier * q128;
        let max_cost_ratio = CostTable::MAX_COST / CostTable::MIN_COST;
        let max_rounded_edge =
            (1.5 * max_cost_ratio * f64::from(CostScale::MIN_FIXED_POINT_SCALE)) as u128;
        assert_limits_fit::<Precision128>(max_rounded_edge);
        assert_exact_up_to::<Precision128>(max_exact_path);
        assert!(max_exact_path.max(max_length * max_rounded_edge) < Precision128::COST_LIMIT);
    }

    #[test]
    fn precision32_orders_costs_exactly_for_closest_pairs() {
        let StepCosts { straight, diagonal } = Precision32::OCTILE_COSTS;
        for diagonal_count in 1..straight {
            let floor_count = diagonal_count * diagonal / straight;
            for straight_count in [floor_count, floor_count + 1] {
                let expected =
                    Cost::new(straight_count as i64, 0).cmp(&Cost::new(0, diagonal_count as i64));
                assert_eq!((straight_count * straight).cmp(&(diagonal_count * diagonal)), expected);
            }
        }
    }
}
