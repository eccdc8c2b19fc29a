//! An exact bucket queue for arbitrary costs.

use std::collections::VecDeque;

use num_traits::{AsPrimitive, One, Zero};
use pathlab_core::Probe;

use crate::queue::key::Key;
use crate::queue::priority_queue::{PeekableQueue, PriorityQueue};
use crate::queue::quaternary_heap::QuaternaryHeap;

/// Unsorted buckets of equal width, and a heap for the current bucket only. The heap stays small,
/// and keys are popped in the same order as from a single heap.
pub struct TwoLevelBucketQueue<K: Key> {
    /// The bucket index of a cost is `cost >> width_log2`.
    width_log2: usize,
    current_index: K::Cost,
    /// The entries at or below `current_index`.
    current_heap: QuaternaryHeap<K>,
    /// The buckets from `current_index + 1` on.
    future_buckets: VecDeque<Vec<K>>,
    future_entry_count: usize,
    /// The number of rotations of `future_buckets` in this search.
    rotation_count: usize,
}

impl<K: Key> TwoLevelBucketQueue<K> {
    /// Creates a queue for straight steps that cost from `min_step_cost` to `max_step_cost`.
    pub fn new(min_step_cost: u128, max_step_cost: u128) -> Self {
        const BUCKETS_PER_MIN_STEP: u128 = 8;
        const MAX_BUCKETS_PER_STEP: u128 = 256;
        let bucket_width =
            (min_step_cost / BUCKETS_PER_MIN_STEP).max(max_step_cost / MAX_BUCKETS_PER_STEP);
        Self {
            width_log2: bucket_width.ilog2() as usize,
            current_index: K::Cost::zero(),
            current_heap: QuaternaryHeap::default(),
            future_buckets: VecDeque::new(),
            future_entry_count: 0,
            rotation_count: 0,
        }
    }
}

impl<K: Key> PriorityQueue for TwoLevelBucketQueue<K> {
    type Key = K;

    fn reset_with_key(&mut self, start_key: K) {
        self.future_buckets.iter_mut().for_each(Vec::clear);
        // Every search starts with the same order of buffers, so that a repeated one grows none.
        let rotation_count = std::mem::take(&mut self.rotation_count);
        self.future_buckets.rotate_right(rotation_count % self.future_buckets.len().max(1));
        self.current_index = start_key.get_cost() >> self.width_log2;
        self.future_entry_count = 0;
        self.current_heap.reset_with_key(start_key);
    }

    #[inline(always)]
    fn push(&mut self, key: K, is_open: impl Fn(K) -> bool, probe: &mut impl Probe) {
        let bucket_index = key.get_cost() >> self.width_log2;
        if bucket_index <= self.current_index {
            return self.current_heap.push(key, is_open, probe);
        }
        let bucket_offset: u64 = (bucket_index - self.current_index).as_();
        if self.future_buckets.len() < bucket_offset as usize {
            self.future_buckets.resize_with(bucket_offset as usize, Vec::new);
        }
        self.future_buckets[bucket_offset as usize - 1].push(key);
        self.future_entry_count += 1;
    }

    #[inline(always)]
    fn pop(&mut self, probe: &mut impl Probe) -> Option<K> {
        while self.current_heap.peek(probe).is_none() && self.future_entry_count > 0 {
            let next_bucket = &mut self.future_buckets[0];
            probe.list_steps(1 + next_bucket.len());
            self.future_entry_count -= next_bucket.len();
            next_bucket.drain(..).for_each(|key| self.current_heap.push(key, |_| true, probe));
            self.future_buckets.rotate_left(1);
            self.rotation_count += 1;
            self.current_index = self.current_index + K::Cost::one();
        }
        self.current_heap.pop(probe)
    }
}
