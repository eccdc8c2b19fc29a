//! A heap whose tie-breaking rule is selected at run time.

use pathlab_core::{Probe, Query};

use crate::cost::precision::Precision;
use crate::graph::layout::PaddedLayout;
use crate::node::Successor;
use crate::node_table::NodeTable;
use crate::open_list::OpenList;
use crate::queue::key::Key;
use crate::queue::priority_queue::PriorityQueue;
use crate::queue::quaternary_heap::QuaternaryHeap;
use crate::queue::tie_stack::TieStackQueue;
use crate::tie_breaking::{TieBreaker, TieBreaking};

/// A heap of `(f, payload)` entries under any [`TieBreaking`] rule.
///
/// A caller that knows the rule to be the default passes `MAY_RANK = false`, which removes the
/// test of the rule and the code for the others.
pub struct TieBreakingHeap<P: Precision> {
    depth_first_heap: TieStackQueue<P::Heap>,
    /// The other rules need wider keys, which hold a rank.
    ranked_heap: QuaternaryHeap<P::TieBreakingKey>,
    tie_breaker: TieBreaker,
}

impl<P: Precision> TieBreakingHeap<P> {
    /// Creates an empty heap for the cells of `layout`.
    pub fn new(rule: TieBreaking, layout: PaddedLayout) -> Self {
        Self {
            depth_first_heap: TieStackQueue::default(),
            ranked_heap: QuaternaryHeap::default(),
            tie_breaker: TieBreaker::new(rule, layout.get_cell_count()),
        }
    }

    /// Call it before the first entry of each search.
    #[inline(always)]
    pub fn reset_for_query(&mut self, query: Query) {
        self.tie_breaker.reset_for_query(query);
    }

    /// Whether the rule is not [`TieBreaking::DepthFirst`].
    #[inline(always)]
    pub fn is_ranked(&self) -> bool {
        self.tie_breaker.get_rule() != TieBreaking::DepthFirst
    }

    /// Clears the heap, and inserts one entry.
    #[inline(always)]
    pub fn reset_with_entry(&mut self, f: P::Cost, payload: u32) {
        if self.is_ranked() {
            self.ranked_heap.reset_with_key(Key::new(f, payload));
        } else {
            self.depth_first_heap.reset_with_key(Key::new(f, payload));
        }
    }

    /// Inserts an entry for `node`. See [`OpenList::push_node`] for `is_new`, and
    /// [`PriorityQueue::push`] for `is_open`, which receives a payload.
    #[inline(always)]
    pub fn push_entry<const MAY_RANK: bool>(
        &mut self,
        (f, payload): (P::Cost, u32),
        node: Successor<P::Cost>,
        is_new: bool,
        is_open: impl Fn(u32) -> bool,
        probe: &mut impl Probe,
    ) {
        if MAY_RANK && self.is_ranked() {
            std::hint::cold_path();
            let key =
                Key::with_tie_breaker(f, self.tie_breaker.compute_rank(node, is_new), payload);
            self.ranked_heap.push(key, |key| is_open(key.get_payload()), probe);
        } else {
            let key = Key::new(f, payload);
            self.depth_first_heap.push(key, |key| is_open(key.get_payload()), probe);
        }
    }

    /// Removes and returns an entry of minimum f.
    #[inline(always)]
    pub fn pop_entry<const MAY_RANK: bool>(
        &mut self,
        probe: &mut impl Probe,
    ) -> Option<(P::Cost, u32)> {
        if MAY_RANK && self.is_ranked() {
            std::hint::cold_path();
            self.ranked_heap.pop(probe).map(|key| (key.get_cost(), key.get_payload()))
        } else {
            self.depth_first_heap.pop(probe).map(|key| (key.get_cost(), key.get_payload()))
        }
    }
}

impl<P: Precision> OpenList<P> for TieBreakingHeap<P> {
    fn reset_with_start(&mut self, start: Successor<P::Cost>, f: P::Cost) {
        self.reset_with_entry(f, start.cell_id as u32);
    }

    #[inline(always)]
    fn push_node(
        &mut self,
        successor: Successor<P::Cost>,
        f: P::Cost,
        is_new: bool,
        nodes: &NodeTable<P>,
        probe: &mut impl Probe,
    ) {
        let is_open = |cell_id| !nodes.is_closed(cell_id as usize);
        self.push_entry::<true>((f, successor.cell_id as u32), successor, is_new, is_open, probe);
    }

    #[inline(always)]
    fn pop_min(&mut self, _: &NodeTable<P>, probe: &mut impl Probe) -> Option<(P::Cost, usize)> {
        self.pop_entry::<true>(probe).map(|(f, cell_id)| (f, cell_id as usize))
    }

    #[inline(always)]
    fn get_prefetch_hint(&self) -> Option<usize> {
        OpenList::<P>::get_prefetch_hint(&self.depth_first_heap)
    }
}
