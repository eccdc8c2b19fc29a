//! SIMD comparison of a cell's eight neighbours, and prefetching.
//!
//! Eight-element arrays and bit masks are in the order of [`pathlab_core::Direction::ALL`]: four
//! straight directions, then four diagonals.

use num_traits::PrimInt;

/// The 3×3 neighbourhood of a cell. An unused fourth column pads each row to a vector's width.
pub type Rows<'a, T> = [&'a [T; 4]; 3];

/// Returns the rows around `cell_id` in `table`, with a single bounds check.
#[allow(unsafe_code)]
#[inline(always)]
pub fn get_rows<T>(table: &[T], cell_id: usize, stride: u32) -> Rows<'_, T> {
    let top_left_id = (cell_id as u32).wrapping_sub(stride + 1) as usize;
    let stride = stride as usize;
    let window = &table[top_left_id..top_left_id + 2 * stride + 4];
    // SAFETY: each row has 4 elements and starts at most `2 * stride` elements into `window`,
    // whose length is `2 * stride + 4`.
    [0, stride, 2 * stride].map(|offset| unsafe { &*window.as_ptr().add(offset).cast() })
}

/// Returns the entries of the eight neighbours.
#[inline(always)]
pub fn gather_neighbours<T: Copy>([top, middle, bottom]: Rows<T>) -> [T; 8] {
    [middle[0], middle[2], top[1], bottom[1], top[0], top[2], bottom[0], bottom[2]]
}

/// Like [`std::array::from_fn`], which the compiler does not inline into the large search loops.
#[inline(always)]
pub fn build_array8<T: Copy>(get_element: impl Fn(usize) -> T) -> [T; 8] {
    let mut elements = [get_element(0); 8];
    for (index, element) in elements.iter_mut().enumerate() {
        *element = get_element(index);
    }
    elements
}

/// Returns a bit for each neighbour with `entry & mask > threshold`. The code is branchless,
/// because the CPU cannot predict these comparisons.
#[inline(always)]
pub fn compare_greater<T: PrimInt>(rows: Rows<T>, mask: T, thresholds: [T; 8]) -> u8 {
    let entries = gather_neighbours(rows);
    let is_greater = |index: usize| entries[index] & mask > thresholds[index];
    (0..8).rev().fold(0, |bits, index| bits << 1 | u8::from(is_greater(index)))
}

/// [`compare_greater`] in SSE2, with one threshold for straight moves and one for diagonals.
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
#[inline(always)]
pub fn compare_greater_i32(rows: Rows<i32>, mask: i32, [straight, diagonal]: [i32; 2]) -> u8 {
    use std::arch::x86_64::{
        _mm_and_si128, _mm_castps_si128, _mm_cmpgt_epi32, _mm_loadu_ps, _mm_movemask_epi8,
        _mm_packs_epi16, _mm_packs_epi32, _mm_set1_epi32, _mm_shuffle_ps,
    };
    const LEFT_AND_RIGHT: i32 = 0b10_00_10_00;
    const CENTRES: i32 = 0b01_01_01_01;

    // SAFETY: SSE2 is part of x86-64, and each unaligned load reads exactly one 16-byte row.
    unsafe {
        let [top, middle, bottom] = rows.map(|row| _mm_loadu_ps(row.as_ptr().cast()));
        let verticals = _mm_shuffle_ps::<CENTRES>(top, bottom);
        let straights = _mm_castps_si128(_mm_shuffle_ps::<LEFT_AND_RIGHT>(middle, verticals));
        let diagonals = _mm_castps_si128(_mm_shuffle_ps::<LEFT_AND_RIGHT>(top, bottom));
        let mask = _mm_set1_epi32(mask);
        let flags = _mm_packs_epi32(
            _mm_cmpgt_epi32(_mm_and_si128(straights, mask), _mm_set1_epi32(straight)),
            _mm_cmpgt_epi32(_mm_and_si128(diagonals, mask), _mm_set1_epi32(diagonal)),
        );
        _mm_movemask_epi8(_mm_packs_epi16(flags, flags)) as u8
    }
}

/// [`compare_greater`] in SSE2, for non-negative `thresholds`. SSE2 has no 64-bit comparison, so
/// this takes the sign of `threshold - entry`.
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
#[inline(always)]
pub fn compare_greater_i64(rows: Rows<i64>, mask: i64, thresholds: [i64; 8]) -> u8 {
    use std::arch::x86_64::{
        _mm_and_si128, _mm_andnot_si128, _mm_castps_si128, _mm_castsi128_ps, _mm_movemask_epi8,
        _mm_packs_epi16, _mm_packs_epi32, _mm_set_epi64x, _mm_set1_epi64x, _mm_shuffle_ps,
        _mm_sub_epi64,
    };
    const HIGH_HALVES: i32 = 0b11_01_11_01;

    let entries = gather_neighbours(rows);
    // SAFETY: SSE2 is part of x86-64, and these intrinsics do not access memory.
    unsafe {
        let compare_two = |index: usize| {
            let entries = _mm_and_si128(
                _mm_set_epi64x(entries[index + 1], entries[index]),
                _mm_set1_epi64x(mask),
            );
            let differences =
                _mm_sub_epi64(_mm_set_epi64x(thresholds[index + 1], thresholds[index]), entries);
            // A negative entry is never greater, even if the subtraction overflowed.
            _mm_castsi128_ps(_mm_andnot_si128(entries, differences))
        };
        let join_pairs = |low_pair, high_pair| {
            _mm_castps_si128(_mm_shuffle_ps::<HIGH_HALVES>(low_pair, high_pair))
        };
        let flags = _mm_packs_epi32(
            join_pairs(compare_two(0), compare_two(2)),
            join_pairs(compare_two(4), compare_two(6)),
        );
        _mm_movemask_epi8(_mm_packs_epi16(flags, flags)) as u8
    }
}

#[cfg(not(target_arch = "x86_64"))]
pub fn compare_greater_i32(rows: Rows<i32>, mask: i32, thresholds: [i32; 2]) -> u8 {
    compare_greater(rows, mask, build_array8(|index| thresholds[index / 4]))
}

#[cfg(not(target_arch = "x86_64"))]
pub use compare_greater as compare_greater_i64;

/// Prefetches `table[index]` into the cache. An out-of-bounds `index` is harmless.
#[allow(unsafe_code, unused_variables)]
#[inline(always)]
pub fn prefetch_element<T>(table: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of x86-64, and a prefetch never faults, whatever the address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(table.as_ptr().wrapping_add(index).cast());
    }
}

#[cfg(test)]
mod tests {
    use pathlab_core::{Direction, DirectionSet};

    use super::*;

    #[test]
    fn compare_greater_variants_return_expected_bits_for_every_neighbour_set() {
        for bits in 0..=255 {
            let mut open_rows = [[10, 20, 10, 99], [20, 99, 20, 99], [10, 20, 10, 99]];
            for (dx, dy) in DirectionSet(bits).map(Direction::get_delta) {
                open_rows[(dy + 1) as usize][(dx + 1) as usize] += 1;
            }
            let closed_rows = open_rows.map(|row| row.map(|entry| entry | i32::MIN));
            for (rows, mask, expected) in
                [(open_rows, !0, bits), (closed_rows, !0, 0), (closed_rows, i32::MAX, bits)]
            {
                let thresholds = build_array8(|index| [20, 10][index / 4]);
                assert_eq!(compare_greater(rows.each_ref(), mask, thresholds), expected);
                assert_eq!(compare_greater_i32(rows.each_ref(), mask, [20, 10]), expected);

                let widen_entry = |entry: i32| i64::from(entry) << 32;
                let rows = rows.map(|row| row.map(widen_entry));
                let (mask, thresholds) = (widen_entry(mask), thresholds.map(widen_entry));
                assert_eq!(compare_greater_i64(rows.each_ref(), mask, thresholds), expected);
            }
        }
    }
}
