//! Integer costs, and queue entries that are packed so that one integer comparison orders them.

use std::hint::select_unpredictable;

use num_traits::{AsPrimitive, PrimInt, WrappingAdd, WrappingSub};
use pathlab_core::Additive;

/// An unsigned integer type that represents path costs.
pub trait IntegerCost:
    Send
    + PrimInt
    + WrappingAdd
    + WrappingSub
    + Additive
    + Default
    + From<u64>
    + Into<u128>
    + AsPrimitive<u64>
    + AsPrimitive<f64>
{
    /// Converts `value`, discarding the high bits that do not fit.
    fn from_low_bits(value: u128) -> Self;
}

impl IntegerCost for u64 {
    #[inline(always)]
    fn from_low_bits(value: u128) -> Self {
        value as Self
    }
}

impl IntegerCost for u128 {
    #[inline(always)]
    fn from_low_bits(value: u128) -> Self {
        value
    }
}

/// A queue entry, ordered by cost, then by tie-breaker, then by payload (usually a cell id).
pub trait Key: Send + Copy + Ord + Default {
    /// The type of the cost.
    type Cost: IntegerCost;
    /// A sentinel that is greater than every valid key.
    const MAX: Self;

    /// Packs a key. A `u64` key has no bits for `tie_breaker`, and ignores it.
    fn with_tie_breaker(cost: Self::Cost, tie_breaker: u32, payload: u32) -> Self;
    /// Returns the cost.
    fn get_cost(self) -> Self::Cost;
    /// Returns the payload.
    fn get_payload(self) -> u32;

    /// Packs a key whose tie-breaker is 0.
    #[inline(always)]
    fn new(cost: Self::Cost, payload: u32) -> Self {
        Self::with_tie_breaker(cost, 0, payload)
    }
}

/// 32 bits of cost and 32 bits of payload.
impl Key for u64 {
    type Cost = Self;
    const MAX: Self = Self::MAX;

    #[inline(always)]
    fn with_tie_breaker(cost: Self, _tie_breaker: u32, payload: u32) -> Self {
        cost << 32 | Self::from(payload)
    }

    #[inline(always)]
    fn get_cost(self) -> Self {
        self >> 32
    }

    #[inline(always)]
    fn get_payload(self) -> u32 {
        self as u32
    }
}

/// 64 bits of cost, 32 bits of tie-breaker and 32 bits of payload.
impl Key for u128 {
    type Cost = u64;
    const MAX: Self = Self::MAX;

    #[inline(always)]
    fn with_tie_breaker(cost: u64, tie_breaker: u32, payload: u32) -> Self {
        Self::from(cost) << 64 | Self::from(u64::new(tie_breaker.into(), payload))
    }

    #[inline(always)]
    fn get_cost(self) -> u64 {
        (self >> 64) as u64
    }

    #[inline(always)]
    fn get_payload(self) -> u32 {
        self as u32
    }
}

/// 128 bits of cost, 32 bits of tie-breaker and 32 bits of payload.
impl Key for (u128, u64) {
    type Cost = u128;
    const MAX: Self = (u128::MAX, u64::MAX);

    fn with_tie_breaker(cost: u128, tie_breaker: u32, payload: u32) -> Self {
        (cost, u64::new(tie_breaker.into(), payload))
    }

    fn get_cost(self) -> u128 {
        self.0
    }

    fn get_payload(self) -> u32 {
        self.1 as u32
    }
}

/// Returns the `(key, index)` pair with the smaller key, or `left` on a tie, without branching.
#[inline(always)]
pub fn select_min<K: Key>(left: (K, usize), right: (K, usize)) -> (K, usize) {
    let is_right_smaller = right.0 < left.0;
    (
        select_unpredictable(is_right_smaller, right.0, left.0),
        select_unpredictable(is_right_smaller, right.1, left.1),
    )
}
