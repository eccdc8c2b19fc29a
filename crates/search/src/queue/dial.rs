//! Dial's bucket queue (Dial, 1969), with buckets that each cover a range of costs.

use num_traits::{AsPrimitive, One, WrappingSub, Zero};
use pathlab_core::Probe;

use crate::queue::key::Key;
use crate::queue::priority_queue::{PeekableQueue, PriorityQueue};
use crate::queue::quaternary_heap::QuaternaryHeap;
use crate::queue::tie_stack::TieStackQueue;

/// A longer ring would consist mostly of empty buckets.
const MAX_BUCKET_COUNT: u128 = 4096;
/// The number of pops between the prefetch hint for an entry and its own pop.
const PREFETCH_DISTANCE: usize = 6;

/// An approximate priority queue: a ring of unsorted buckets of equal width.
///
/// Because a bucket is unsorted, a search may expand a node just before it finds a lower-cost path
/// to that node in the same bucket. Entries pushed into the current bucket's range therefore go
/// to a heap, which is popped in exact order after the bucket. This corrects the g-values, and
/// expands no node more than twice.
pub struct DialQueue<K: Key> {
    /// The bucket index of a cost is `cost >> width_log2`.
    width_log2: usize,
    current_index: K::Cost,
    current_bucket: Vec<u32>,
    /// The entries pushed at or below `current_index`.
    current_heap: TieStackQueue<QuaternaryHeap<K>>,
    /// The buckets after `current_index`, addressed modulo the ring's length, a power of two.
    ring: Box<[Vec<u32>]>,
    ring_entry_count: usize,
    /// The entries beyond the end of the ring.
    overflow_heap: QuaternaryHeap<K>,
}

impl<K: Key> DialQueue<K> {
    /// Creates a queue whose bucket width is `max_bucket_width` rounded down to a power of two,
    /// and whose ring covers about `ring_cost_range`.
    pub fn new(max_bucket_width: u128, ring_cost_range: u128) -> Self {
        let width_log2 = max_bucket_width.ilog2() as usize;
        let bucket_count =
            (ring_cost_range >> width_log2).clamp(2, MAX_BUCKET_COUNT).next_power_of_two();
        Self {
            width_log2,
            current_index: K::Cost::zero(),
            current_bucket: Vec::new(),
            current_heap: TieStackQueue::default(),
            ring: vec![Vec::new(); bucket_count as usize].into(),
            ring_entry_count: 0,
            overflow_heap: QuaternaryHeap::default(),
        }
    }

    /// Clears the queue, keeping its allocations, and inserts one entry.
    pub fn reset_with_entry(&mut self, cost: K::Cost, payload: u32) {
        while self.ring_entry_count > 0 {
            self.current_index = self.current_index + K::Cost::one();
            let dropped_count =
                Self::get_bucket_mut(&mut self.ring, self.current_index).drain(..).len();
            self.ring_entry_count -= dropped_count;
        }
        self.current_index = cost >> self.width_log2;
        self.current_bucket.clear();
        self.overflow_heap.clear();
        self.current_heap.reset_with_key(K::new(cost, payload));
    }

    /// Inserts an entry. See [`PriorityQueue::push`] for `is_open`.
    #[inline(always)]
    pub fn push(
        &mut self,
        cost: K::Cost,
        payload: u32,
        is_open: impl Fn(K) -> bool,
        probe: &mut impl Probe,
    ) {
        let bucket_index = cost >> self.width_log2;
        // The subtraction wraps at or below `current_index`, so one comparison tests both ends.
        let ring_offset = bucket_index.wrapping_sub(&(self.current_index + K::Cost::one()));
        if ring_offset < (self.ring.len() as u64).into() {
            Self::get_bucket_mut(&mut self.ring, bucket_index).push(payload);
            self.ring_entry_count += 1;
        } else if bucket_index <= self.current_index {
            self.current_heap.push(K::new(cost, payload), is_open, probe);
        } else {
            self.overflow_heap.push(K::new(cost, payload), is_open, probe);
        }
    }

    /// Removes an entry of the first non-empty bucket. Returns a lower bound on the costs in that
    /// bucket, and the entry's payload.
    #[inline(always)]
    pub fn pop(&mut self, probe: &mut impl Probe) -> Option<(K::Cost, u32)> {
        loop {
            if let Some(payload) = self.current_bucket.pop() {
                return Some((self.current_index << self.width_log2, payload));
            }
            if let Some(key) = self.current_heap.pop(probe) {
                return Some((key.get_cost(), key.get_payload()));
            }
            self.advance_bucket()?;
            probe.list_steps(self.current_bucket.len());
        }
    }

    /// Returns the payload of an entry that will be popped soon, if one is known.
    #[inline(always)]
    pub fn get_prefetch_hint(&self) -> Option<u32> {
        self.current_bucket.get(self.current_bucket.len().wrapping_sub(PREFETCH_DISTANCE)).copied()
    }

    #[inline(always)]
    fn get_bucket_mut(ring: &mut [Vec<u32>], bucket_index: K::Cost) -> &mut Vec<u32> {
        let low_bits: u64 = bucket_index.as_();
        &mut ring[low_bits as usize & (ring.len() - 1)]
    }

    /// Makes the next non-empty bucket current. Returns `None` if the queue is empty.
    #[inline(never)]
    fn advance_bucket(&mut self) -> Option<()> {
        let Self { width_log2, current_index, current_bucket, ring, overflow_heap, .. } = self;
        let get_bucket_index = |key: K| key.get_cost() >> *width_log2;
        while current_bucket.is_empty() {
            *current_index = match self.ring_entry_count {
                0 => get_bucket_index(overflow_heap.peek(&mut ())?),
                _ => *current_index + K::Cost::one(),
            };
            // Exchanging the buffers instead would rotate them, and make each grow again and again.
            current_bucket.append(Self::get_bucket_mut(ring, *current_index));
            self.ring_entry_count -= current_bucket.len();
            while let Some(key) = overflow_heap.peek(&mut ())
                && get_bucket_index(key) == *current_index
            {
                current_bucket.extend(overflow_heap.pop(&mut ()).map(Key::get_payload));
            }
        }
        Some(())
    }
}
