//! A stack for the entries of minimum cost, in front of another queue.

use pathlab_core::Probe;

use crate::queue::key::Key;
use crate::queue::priority_queue::{PeekableQueue, PriorityQueue};
use crate::queue::quaternary_heap::QuaternaryHeap;

/// Keeps newly pushed entries of minimum cost on a stack, so that they bypass the queue `Q`.
///
/// On a grid, many moves towards the goal leave f unchanged, or lower it in Weighted A\*. The stack
/// handles those in O(1). Its last-in, first-out order also breaks ties depth-first, which leads
/// directly to the goal once f equals the optimal cost.
pub struct TieStackQueue<Q: PriorityQueue> {
    /// The cost of every entry in `stack`, and a lower bound on the costs in `queue`.
    min_cost: <Q::Key as Key>::Cost,
    stack: Vec<Q::Key>,
    /// The entries that are not on the stack.
    pub queue: Q,
}

impl<Q: PriorityQueue> TieStackQueue<Q> {
    /// Wraps `queue`.
    pub fn new(queue: Q) -> Self {
        Self { min_cost: Default::default(), stack: Vec::new(), queue }
    }
}

impl<K: Key> TieStackQueue<QuaternaryHeap<K>> {
    /// Removes all entries, keeping the allocations.
    pub fn clear(&mut self) {
        self.min_cost = K::Cost::default();
        self.stack.clear();
        self.queue.clear();
    }

    /// Returns the number of entries, including the stale ones.
    pub fn count_entries(&self) -> usize {
        self.stack.len() + self.queue.count_entries()
    }
}

impl<Q: PriorityQueue + Default> Default for TieStackQueue<Q> {
    fn default() -> Self {
        Self::new(Q::default())
    }
}

impl<Q: PriorityQueue> PriorityQueue for TieStackQueue<Q> {
    type Key = Q::Key;

    fn reset_with_key(&mut self, start_key: Q::Key) {
        self.stack.clear();
        self.min_cost = start_key.get_cost();
        self.queue.reset_with_key(start_key);
    }

    #[inline(always)]
    fn push(&mut self, key: Q::Key, is_open: impl Fn(Q::Key) -> bool, probe: &mut impl Probe) {
        if key.get_cost() > self.min_cost {
            return self.queue.push(key, is_open, probe);
        }
        if key.get_cost() < self.min_cost {
            // The entries on the stack are no longer minimal.
            self.min_cost = key.get_cost();
            while let Some(stacked_key) = self.stack.pop() {
                self.queue.push(stacked_key, &is_open, probe);
            }
        }
        self.stack.push(key);
    }

    #[inline(always)]
    fn pop(&mut self, probe: &mut impl Probe) -> Option<Q::Key> {
        if let Some(key) = self.stack.pop() {
            probe.list_steps(1);
            return Some(key);
        }
        let key = self.queue.pop(probe)?;
        self.min_cost = key.get_cost();
        Some(key)
    }

    #[inline(always)]
    fn get_prefetch_hint(&self) -> Option<Q::Key> {
        self.queue.get_prefetch_hint()
    }
}

impl<Q: PeekableQueue> PeekableQueue for TieStackQueue<Q> {
    #[inline(always)]
    fn peek(&mut self, probe: &mut impl Probe) -> Option<Q::Key> {
        match self.stack.last() {
            Some(&key) => Some(key),
            None => self.queue.peek(probe),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pop_returns_minimum_when_push_follows_reset() {
        let mut queue = TieStackQueue::<QuaternaryHeap<u64>>::default();
        queue.reset_with_key(Key::new(9, 0));
        queue.pop(&mut ());
        // A multi-source search pushes before its first pop.
        queue.reset_with_key(Key::new(3, 1));
        queue.push(Key::new(5, 2), |_| true, &mut ());
        assert_eq!(queue.pop(&mut ()).map(Key::get_cost), Some(3));
    }
}
