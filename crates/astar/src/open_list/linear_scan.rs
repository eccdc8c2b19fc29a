//! An unsorted vector as a priority queue. It is deliberately slow: the baseline for the heaps.

use pathlab_core::Probe;
use pathlab_search::{Key, PriorityQueue};

/// Returns the index of the first of `entries` that satisfies `is_match`, and reports the number
/// of scanned entries to `probe`.
pub fn find_index<T: Copy>(
    entries: &[T],
    is_match: impl Fn(T) -> bool,
    probe: &mut impl Probe,
) -> Option<usize> {
    // A loop over single entries takes twice as long if its code straddles a cache line.
    let find_from = |first_index: usize, part: &[T]| {
        part.iter().position(|&entry| is_match(entry)).map(|offset| first_index + offset)
    };
    let (chunks, remainder) = entries.as_chunks::<4>();
    let index = ((0..).step_by(4).zip(chunks))
        .find_map(|(first_index, chunk)| find_from(first_index, chunk))
        .or_else(|| find_from(4 * chunks.len(), remainder));
    probe.list_steps(index.map_or(entries.len(), |index| index + 1));
    index
}

/// A queue with an O(n) pop and at most one entry per cell. By default, finding a cell's entry for
/// decrease-key is O(n) too.
#[derive(Default)]
pub struct LinearScanQueue<K> {
    keys: Vec<K>,
    /// By cell id, its most recent index in `keys`. Empty if the queue has no index table.
    index_table: Vec<u32>,
    /// The indices that the last call of [`Self::locate_entries`] found.
    located_indices: Vec<usize>,
}

impl<K: Key> LinearScanQueue<K> {
    /// Creates a queue that finds the entry of any of `cell_count` cells in O(1).
    pub fn with_index_table(cell_count: usize) -> Self {
        Self { index_table: vec![0; cell_count], ..Self::default() }
    }

    /// Scans for the entries of `cell_ids`, the cells that may be pushed next. Does nothing if the
    /// queue has an index table.
    #[inline(never)]
    pub fn locate_entries(
        &mut self,
        cell_ids: impl Iterator<Item = usize>,
        probe: &mut impl Probe,
    ) {
        self.located_indices.clear();
        for cell_id in cell_ids.filter(|_| self.index_table.is_empty()) {
            let is_match = |key: K| key.get_payload() as usize == cell_id;
            self.located_indices.extend(find_index(&self.keys, is_match, probe));
        }
    }

    fn store_key(&mut self, index: usize, key: K) {
        self.keys[index] = key;
        if let Some(stored_index) = self.index_table.get_mut(key.get_payload() as usize) {
            *stored_index = index as u32;
        }
    }
}

impl<K: Key> PriorityQueue for LinearScanQueue<K> {
    type Key = K;

    fn reset_with_key(&mut self, start_key: K) {
        self.keys.clear();
        self.keys.push(start_key);
    }

    #[inline(never)]
    fn push(&mut self, key: K, _is_open: impl Fn(K) -> bool, _probe: &mut impl Probe) {
        let cell_id = key.get_payload();
        let stored_index = self.index_table.get(cell_id as usize).map(|&index| index as usize);
        let is_same_cell = |&index: &usize| {
            self.keys.get(index).is_some_and(|old_key| old_key.get_payload() == cell_id)
        };
        let existing_index =
            self.located_indices.iter().copied().chain(stored_index).find(is_same_cell);
        if let Some(index) = existing_index {
            self.store_key(index, key.min(self.keys[index]));
        } else {
            self.keys.push(key);
            self.store_key(self.keys.len() - 1, key);
        }
    }

    #[inline(never)]
    fn pop(&mut self, probe: &mut impl Probe) -> Option<K> {
        probe.list_steps(self.keys.len());
        let (min_index, _) = self.keys.iter().enumerate().min_by_key(|&(_, &key)| key)?;
        let min_key = self.keys.swap_remove(min_index);
        if let Some(&moved_key) = self.keys.get(min_index) {
            self.store_key(min_index, moved_key);
        }
        Some(min_key)
    }
}
