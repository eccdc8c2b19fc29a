//! Labels the connected components of a grid by union-find over its runs. A *run* is a maximal
//! sequence of free cells in one row.

use std::ops::Range;

use pathlab_core::Grid;

use crate::graph::rank_bits::RankBitVector;

const WORD_BITS: usize = 64;

/// Returns the row-major indices of the first cells of the runs, and by run index the lowest index
/// of a run in the same component. If `can_squeeze`, runs that touch only at a corner are adjacent.
pub fn label_runs(grid: &Grid, can_squeeze: bool) -> (RankBitVector, Vec<u32>) {
    let margin = usize::from(can_squeeze);
    let (mut parents, mut run_starts) = (Vec::new(), Vec::<u32>::new());
    let (mut previous_runs, mut current_runs) = (Vec::<(Range<usize>, u32)>::new(), Vec::new());
    for (y, row) in grid.iter_rows().enumerate() {
        let mut candidates = previous_runs.as_slice();
        for run in iter_runs(row) {
            let run_index = parents.len() as u32;
            parents.push(run_index);
            run_starts.push((y * grid.width() + run.start) as u32);
            let runs_to_left =
                candidates.iter().take_while(|(above, _)| above.end + margin <= run.start);
            candidates = &candidates[runs_to_left.count()..];
            let adjacent_runs =
                candidates.iter().take_while(|(above, _)| above.start < run.end + margin);
            for &(_, above_index) in adjacent_runs {
                unite_sets(&mut parents, run_index, above_index);
            }
            current_runs.push((run, run_index));
        }
        previous_runs.clear();
        std::mem::swap(&mut previous_runs, &mut current_runs);
    }
    // A parent's index is below its children's, so one pass links every run to its root.
    for run_index in 0..parents.len() {
        parents[run_index] = parents[parents[run_index] as usize];
    }
    let run_starts = run_starts.into_iter().map(|index| index as usize);
    (RankBitVector::new(grid.cell_count(), run_starts), parents)
}

/// Iterates over the column ranges of the runs in `row`.
pub fn iter_runs(row: &[bool]) -> impl Iterator<Item = Range<usize>> {
    // A run starts or ends at each cell that differs from the one before it.
    let (mut words, mut word_start) = (row.chunks(WORD_BITS).map(pack_cells), 0);
    let (mut transitions, mut last_cell) = (0_u64, 0);
    let mut find_next_transition = move || {
        while transitions == 0 {
            let word = words.next()?;
            transitions = word ^ (word << 1 | std::mem::replace(&mut last_cell, word >> 63));
            word_start += WORD_BITS;
        }
        let column = word_start - WORD_BITS + transitions.trailing_zeros() as usize;
        transitions &= transitions - 1;
        Some(column)
    };
    std::iter::from_fn(move || {
        Some(find_next_transition()?..find_next_transition().unwrap_or(row.len()))
    })
}

/// Returns a bit for each of up to 64 `cells`.
#[inline]
fn pack_cells(cells: &[bool]) -> u64 {
    /// Multiplying by this gathers the low bits of eight bytes into the top byte.
    const GATHER_MULTIPLIER: u64 = 0x0102_0408_1020_4080;
    let (octets, remainder) = cells.as_chunks::<8>();
    let remainder_bits = remainder.iter().rfold(0, |bits, &is_free| bits << 1 | u64::from(is_free));
    octets.iter().rfold(remainder_bits, |bits, octet| {
        bits << 8 | u64::from_le_bytes(octet.map(u8::from)).wrapping_mul(GATHER_MULTIPLIER) >> 56
    })
}

/// The find operation of union-find, with path halving.
pub fn find_root(parents: &mut [u32], mut index: u32) -> u32 {
    while parents[index as usize] != index {
        parents[index as usize] = parents[parents[index as usize] as usize];
        index = parents[index as usize];
    }
    index
}

/// The union operation of union-find. Returns the root, which is the lower of the two roots.
pub fn unite_sets(parents: &mut [u32], first_index: u32, second_index: u32) -> u32 {
    let (first_root, second_root) =
        (find_root(parents, first_index), find_root(parents, second_index));
    let root = first_root.min(second_root);
    parents[first_root.max(second_root) as usize] = root;
    root
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_cover_exactly_the_free_cells_across_word_boundaries() {
        for (length, period) in [1, 63, 64, 65, 128, 203]
            .into_iter()
            .flat_map(|length| [(length, 3), (length, 70), (length, 999)])
        {
            let row: Vec<_> = (0..length).map(|x| x % period != 1).collect();
            let runs: Vec<_> = iter_runs(&row).collect();
            assert!(runs.iter().cloned().flatten().eq((0..length).filter(|&x| row[x])));
            assert!(runs.is_sorted_by(|left, right| left.end < right.start));
        }
    }
}
