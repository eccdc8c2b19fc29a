//! An open list and a closed list that are selected at run time.

use std::collections::HashSet;

use pathlab_core::{DirectionSet, Probe};
use pathlab_search::{
    IndexedHeap, Key, NodeTable, OpenList, PaddedLayout, Precision, PriorityQueue, QuaternaryHeap,
    Successor, TieBreaker, TieBreaking, TieStackQueue, TwoLevelBucketQueue,
};

use crate::open_list::config::{ClosedListKind, OpenListConfig, OpenListKind};
use crate::open_list::linear_scan::{LinearScanQueue, find_index};

/// Implements any [`OpenListConfig`].
pub struct ConfigurableOpenList<K: Key> {
    config: OpenListConfig,
    layout: PaddedLayout,
    /// Only [`TieBreaking::DepthFirst`] uses the stack; the other rules push directly to its queue.
    tie_stack: TieStackQueue<DynamicQueue<K>>,
    pub tie_breaker: TieBreaker,
    /// The closed cell ids, for [`ClosedListKind::Scan`].
    closed_vec: Vec<u32>,
    /// The closed cell ids, for [`ClosedListKind::Hash`].
    closed_set: HashSet<u32>,
}

impl<K: Key> ConfigurableOpenList<K> {
    /// The minimum and maximum cost of a straight step determine the width of any buckets.
    pub fn new(
        config: OpenListConfig,
        layout: PaddedLayout,
        (min_step_cost, max_step_cost): (u128, u128),
    ) -> Self {
        let cell_count = layout.get_cell_count();
        let queue = match config.kind {
            OpenListKind::Heap => DynamicQueue::Heap(QuaternaryHeap::default()),
            OpenListKind::Scan => DynamicQueue::LinearScan(LinearScanQueue::default()),
            OpenListKind::IndexedScan => {
                DynamicQueue::LinearScan(LinearScanQueue::with_index_table(cell_count))
            }
            OpenListKind::IndexedHeap => {
                DynamicQueue::IndexedHeap(IndexedHeap::new(cell_count, config.arity))
            }
            OpenListKind::Buckets => {
                DynamicQueue::Buckets(TwoLevelBucketQueue::new(min_step_cost, max_step_cost))
            }
        };
        Self {
            config,
            layout,
            tie_stack: TieStackQueue::new(queue),
            tie_breaker: TieBreaker::new(config.tie_breaking, cell_count),
            closed_vec: Vec::new(),
            closed_set: HashSet::new(),
        }
    }

    /// Adds `cell_id` to the explicit closed list, and looks up the target of each of `moves` in
    /// it, as a search without a node table must. Returns the moves that remain to be relaxed.
    #[inline(never)]
    fn filter_by_closed_list(
        &mut self,
        cell_id: usize,
        moves: DirectionSet,
        probe: &mut impl Probe,
    ) -> DirectionSet {
        match self.config.closed_list {
            ClosedListKind::Table => {}
            ClosedListKind::Scan => self.closed_vec.push(cell_id as u32),
            ClosedListKind::Hash => self.closed_set.extend([cell_id as u32]),
        }
        let is_candidate = |&direction: &_| {
            let neighbour_id = self.layout.get_neighbour_id(cell_id, direction) as u32;
            let is_closed = match self.config.closed_list {
                ClosedListKind::Table => false,
                ClosedListKind::Scan => {
                    find_index(&self.closed_vec, |id| id == neighbour_id, probe).is_some()
                }
                ClosedListKind::Hash => self.closed_set.contains(&neighbour_id),
            };
            !is_closed || self.config.can_reopen
        };
        moves.filter(is_candidate).collect()
    }
}

impl<P: Precision, K: Key<Cost = P::Cost>> OpenList<P> for ConfigurableOpenList<K> {
    fn reset_with_start(&mut self, start: Successor<P::Cost>, f: P::Cost) {
        self.closed_vec.clear();
        // `HashSet::clear` takes time proportional to the capacity, which earlier queries set.
        self.closed_set = HashSet::new();
        self.tie_stack.reset_with_key(K::new(f, start.cell_id as u32));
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
        let rank = self.tie_breaker.compute_rank(successor, is_new);
        let key = K::with_tie_breaker(f, rank, successor.cell_id as u32);
        let is_open = |key: K| !nodes.is_closed(key.get_payload() as usize);
        if self.config.tie_breaking == TieBreaking::DepthFirst {
            self.tie_stack.push(key, is_open, probe);
        } else {
            self.tie_stack.queue.push(key, is_open, probe);
        }
    }

    #[inline(always)]
    fn pop_min(&mut self, _: &NodeTable<P>, probe: &mut impl Probe) -> Option<(P::Cost, usize)> {
        self.tie_stack.pop(probe).map(|key| (key.get_cost(), key.get_payload() as usize))
    }

    #[inline(always)]
    fn filter_successors(
        &mut self,
        cell_id: usize,
        mut moves: DirectionSet,
        nodes: &NodeTable<P>,
        probe: &mut impl Probe,
    ) -> DirectionSet {
        if self.config.closed_list != ClosedListKind::Table {
            moves = self.filter_by_closed_list(cell_id, moves, probe);
        }
        if let DynamicQueue::LinearScan(queue) = &mut self.tie_stack.queue {
            let candidate_ids = moves
                .clone()
                .map(|direction| self.layout.get_neighbour_id(cell_id, direction))
                .filter(|&id| self.config.can_reopen || !nodes.is_closed(id));
            queue.locate_entries(candidate_ids, probe);
        }
        moves
    }
}

/// A queue of any [`OpenListKind`]. The variant is constant during a search, so the CPU predicts
/// each `match`.
enum DynamicQueue<K: Key> {
    Heap(QuaternaryHeap<K>),
    LinearScan(LinearScanQueue<K>),
    IndexedHeap(IndexedHeap<K>),
    Buckets(TwoLevelBucketQueue<K>),
}

/// Evaluates `$call` with `$queue` bound to the queue inside `$dynamic_queue`.
macro_rules! dispatch_queue {
    ($dynamic_queue:expr, $queue:ident => $call:expr) => {
        match $dynamic_queue {
            DynamicQueue::Heap($queue) => $call,
            DynamicQueue::LinearScan($queue) => $call,
            DynamicQueue::IndexedHeap($queue) => $call,
            DynamicQueue::Buckets($queue) => $call,
        }
    };
}

impl<K: Key> PriorityQueue for DynamicQueue<K> {
    type Key = K;

    fn reset_with_key(&mut self, start_key: K) {
        dispatch_queue!(self, queue => queue.reset_with_key(start_key));
    }

    #[inline(always)]
    fn push(&mut self, key: K, is_open: impl Fn(K) -> bool, probe: &mut impl Probe) {
        dispatch_queue!(self, queue => queue.push(key, is_open, probe));
    }

    #[inline(always)]
    fn pop(&mut self, probe: &mut impl Probe) -> Option<K> {
        dispatch_queue!(self, queue => queue.pop(probe))
    }
}
