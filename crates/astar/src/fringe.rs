//! Fringe Search (Björnsson, Enzenberger, Holte and Schaeffer, 2005).
//!
//! Like IDA\*, it iterates with a rising threshold on f, and searches depth first below it. But it
//! keeps the nodes above the threshold, the *fringe*, so that an iteration continues where the last
//! one ended. Unlike A\*, it never sorts them:
//!
//! ```text
//! while the goal has not been reached
//!     threshold = the minimum f in the later list
//!     move the nodes with f ≤ threshold to the now list
//!     expand the now list depth first; successors with f > threshold go to the later list
//! ```
//!
//! That is the best-first loop over [`FringeList`]. The paper scans the whole later list in each
//! iteration. Exact costs give thousands of thresholds, so here the nodes with the highest f are
//! kept apart, and scanned only when the others run out. The thresholds are the same.

use num_traits::{Bounded, Zero};
use pathlab_core::{Path, Probe, Query};
use pathlab_search::{
    AStarPriority, Expander, Frontier, Key, NodeTable, OpenList, Precision, SearchError, Successor,
};

use crate::strategy::{HeuristicSearch, ITERATION_COUNTER_NAME, SearchIndex, Strategy};

/// The type of [`Fringe`](const@Fringe).
pub type Fringe = HeuristicSearch<FringeStrategy>;
/// `fringe`: Fringe Search.
pub const Fringe: Fringe = Fringe::new("fringe", FringeStrategy);

#[derive(Clone, Copy, Debug)]
pub struct FringeStrategy;

/// The fringe, in three unsorted lists.
pub struct FringeList<P: Precision> {
    threshold: P::Cost,
    /// A stack of the nodes with f ≤ `threshold`.
    now: Vec<P::Key>,
    /// The other nodes with f < `deferred_f`.
    later: Vec<P::Key>,
    min_later_f: P::Cost,
    deferred: Vec<P::Key>,
    /// A lower bound on the f-values in `deferred`.
    deferred_f: P::Cost,
    iteration_count: u64,
}

impl<P: Precision> FringeList<P> {
    /// Raises the threshold, and fills `now`. Returns `None` if the fringe is empty.
    #[inline(never)]
    fn start_iteration(&mut self, nodes: &NodeTable<P>) -> Option<()> {
        if self.later.is_empty() || self.later.len() > 4 * self.get_balanced_later_len() {
            self.rebalance_lists(nodes)?;
        }
        let (threshold, mut min_later_f) = (self.min_later_f, P::Cost::max_value());
        self.later.retain(|&key| {
            let is_later = key.get_cost() > threshold;
            if is_later {
                min_later_f = min_later_f.min(key.get_cost());
            } else if !nodes.is_closed(key.get_payload() as usize) {
                self.now.push(key);
            }
            is_later
        });
        self.min_later_f = min_later_f;
        // A threshold that only stale entries have is skipped.
        if !self.now.is_empty() {
            self.iteration_count += u64::from(threshold > self.threshold);
            self.threshold = threshold;
        }
        Some(())
    }

    /// The length of `later` at which scanning it takes about as long as refilling it.
    fn get_balanced_later_len(&self) -> usize {
        4 * (self.later.len() + self.deferred.len()).isqrt()
    }

    /// Moves the nodes of lowest f to `later`, and defers the others.
    fn rebalance_lists(&mut self, nodes: &NodeTable<P>) -> Option<()> {
        self.deferred.append(&mut self.later);
        self.deferred.retain(|key| !nodes.is_closed(key.get_payload() as usize));
        let last_index = self.get_balanced_later_len().min(self.deferred.len()).checked_sub(1)?;
        self.deferred_f = self.deferred.select_nth_unstable(last_index).1.get_cost();
        self.later.extend(self.deferred.drain(..=last_index));
        self.min_later_f = self.later.iter().min()?.get_cost();
        Some(())
    }
}

impl<P: Precision> OpenList<P> for FringeList<P> {
    fn reset_with_start(&mut self, start: Successor<P::Cost>, f: P::Cost) {
        for list in [&mut self.now, &mut self.later, &mut self.deferred] {
            list.clear();
        }
        self.now.push(Key::new(f, start.cell_id as u32));
        (self.threshold, self.deferred_f, self.iteration_count) = (f, f, 1);
    }

    #[inline(always)]
    fn push_node(
        &mut self,
        successor: Successor<P::Cost>,
        f: P::Cost,
        _is_new: bool,
        _: &NodeTable<P>,
        _: &mut impl Probe,
    ) {
        let key = Key::new(f, successor.cell_id as u32);
        if f <= self.threshold {
            self.now.push(key);
        } else if f < self.deferred_f {
            self.later.push(key);
            self.min_later_f = self.min_later_f.min(f);
        } else {
            self.deferred.push(key);
        }
    }

    #[inline(always)]
    fn pop_min(
        &mut self,
        nodes: &NodeTable<P>,
        probe: &mut impl Probe,
    ) -> Option<(P::Cost, usize)> {
        while self.now.is_empty() {
            self.start_iteration(nodes)?;
            probe.list_steps(self.now.len() + self.later.len());
        }
        self.now.pop().map(|key| (key.get_cost(), key.get_payload() as usize))
    }
}

impl Strategy for FringeStrategy {
    type Scratch<P: Precision> = (NodeTable<P>, FringeList<P>);

    fn get_counter_name(self) -> Option<&'static str> {
        Some(ITERATION_COUNTER_NAME)
    }

    fn create_scratch<P: Precision>(index: &SearchIndex<Self>) -> Self::Scratch<P> {
        let fringe = FringeList {
            threshold: Zero::zero(),
            now: Vec::new(),
            later: Vec::new(),
            min_later_f: Zero::zero(),
            deferred: Vec::new(),
            deferred_f: Zero::zero(),
            iteration_count: 0,
        };
        (NodeTable::new(index.expander.get_move_masks().layout), fringe)
    }

    #[inline(never)]
    fn advance_query<P: Precision>(
        SearchIndex { expander, heuristic, .. }: &SearchIndex<Self>,
        (nodes, fringe): &mut Self::Scratch<P>,
        Query { start, goal }: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        let priority = AStarPriority(heuristic.build_unweighted(goal));
        Frontier::new(start, expander, priority, nodes, fringe).expand_until_goal(goal, probe)?;
        nodes.reconstruct_path(start, goal, path);
        probe.count(ITERATION_COUNTER_NAME, fringe.iteration_count);
        Ok(())
    }

    fn reset_scratch<P: Precision>((nodes, _): &mut Self::Scratch<P>, _: &mut impl Probe) {
        nodes.reset();
    }

    fn write_partial_path<P: Precision>(
        _: &SearchIndex<Self>,
        (nodes, _): &mut Self::Scratch<P>,
        query: Query,
        path: &mut Path,
    ) {
        nodes.write_partial_path(query, path);
    }
}
