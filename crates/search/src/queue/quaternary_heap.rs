//! A 4-ary min-heap.

use pathlab_core::Probe;

use crate::queue::key::{Key, select_min};
use crate::queue::priority_queue::{MIN_COMPACTION_LEN, PeekableQueue, PriorityQueue};

const ARITY: usize = 4;

/// A min-heap with four children per node, and so half the depth of a binary heap.
///
/// `pop` leaves a hole at the root. A search nearly always pushes next, and sifting the new key
/// down from the hole takes one pass instead of one for the pop and one for the push.
pub struct QuaternaryHeap<K> {
    /// Padded with `K::MAX` from `len` on, so that every parent has `ARITY` readable children.
    keys: Vec<K>,
    /// The number of entries, including the hole.
    len: usize,
    has_hole: bool,
    /// The value of `len` that triggers the next compaction.
    compaction_len: usize,
}

impl<K: Key> Default for QuaternaryHeap<K> {
    fn default() -> Self {
        let keys = vec![K::MAX; ARITY];
        Self { keys, len: 0, has_hole: false, compaction_len: MIN_COMPACTION_LEN }
    }
}

impl<K: Key> QuaternaryHeap<K> {
    /// Removes all entries, keeping the allocation.
    pub fn clear(&mut self) {
        self.keys.clear();
        self.keys.extend([K::MAX; ARITY]);
        (self.len, self.has_hole, self.compaction_len) = (0, false, MIN_COMPACTION_LEN);
    }

    /// Returns the number of entries, including the stale ones.
    pub fn count_entries(&self) -> usize {
        self.len - usize::from(self.has_hole)
    }

    /// Drops the entries that fail `is_open`, and rebuilds the heap.
    #[cold]
    fn drop_stale_entries(&mut self, is_open: impl Fn(K) -> bool) {
        self.keys.truncate(self.len);
        self.keys.retain(|&key| is_open(key));
        self.len = self.keys.len();
        (0..self.len).for_each(|index| self.sift_up(index, self.keys[index], &mut ()));
        self.compaction_len = MIN_COMPACTION_LEN.max(2 * self.len);
        self.keys.extend([K::MAX; ARITY]);
    }

    /// Fills the hole at the root with `key`, and sifts `key` down.
    #[inline(always)]
    fn fill_hole(&mut self, key: K, probe: &mut impl Probe) {
        let (keys, mut hole_index) = (self.keys.as_mut_slice(), 0);
        while hole_index * ARITY + 1 < self.len {
            let first_child_index = hole_index * ARITY + 1;
            let children = &keys[first_child_index..first_child_index + ARITY];
            let get_child = |offset: usize| (children[offset], first_child_index + offset);
            let (min_child, min_child_index) = select_min(
                select_min(get_child(0), get_child(1)),
                select_min(get_child(2), get_child(3)),
            );
            probe.list_steps(ARITY);
            if key < min_child {
                break;
            }
            keys[hole_index] = min_child;
            hole_index = min_child_index;
        }
        self.has_hole = false;
        keys[hole_index] = key;
    }

    #[inline(always)]
    fn sift_up(&mut self, mut hole_index: usize, key: K, probe: &mut impl Probe) {
        while hole_index > 0 && key < self.keys[(hole_index - 1) / ARITY] {
            let parent_index = (hole_index - 1) / ARITY;
            self.keys[hole_index] = self.keys[parent_index];
            hole_index = parent_index;
            probe.list_steps(1);
        }
        self.keys[hole_index] = key;
    }
}

impl<K: Key> PriorityQueue for QuaternaryHeap<K> {
    type Key = K;

    fn reset_with_key(&mut self, start_key: K) {
        self.clear();
        self.push(start_key, |_| true, &mut ());
    }

    #[inline(always)]
    fn push(&mut self, key: K, is_open: impl Fn(K) -> bool, probe: &mut impl Probe) {
        if self.has_hole {
            return self.fill_hole(key, probe);
        }
        if self.len >= self.compaction_len {
            self.drop_stale_entries(is_open);
        }
        if self.len + ARITY == self.keys.len() {
            self.keys.push(K::MAX);
        }
        self.len += 1;
        self.sift_up(self.len - 1, key, probe);
    }

    #[inline(always)]
    fn pop(&mut self, probe: &mut impl Probe) -> Option<K> {
        let min_key = self.peek(probe)?;
        self.has_hole = true;
        Some(min_key)
    }

    /// The smallest child of the root.
    #[inline(always)]
    fn get_prefetch_hint(&self) -> Option<K> {
        self.keys.get(1..=ARITY)?.iter().copied().min()
    }
}

impl<K: Key> PeekableQueue for QuaternaryHeap<K> {
    #[inline(always)]
    fn peek(&mut self, probe: &mut impl Probe) -> Option<K> {
        if self.has_hole {
            self.len -= 1;
            let last_key = std::mem::replace(&mut self.keys[self.len], K::MAX);
            self.fill_hole(if self.len == 0 { K::MAX } else { last_key }, probe);
        }
        (self.len > 0).then(|| self.keys[0])
    }
}
