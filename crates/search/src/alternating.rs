//! Weighted A\* (Pohl, 1970) for searches that must reopen nodes.
//!
//! Canonical pruning depends on the last move into a cell, so a search that closes a cell with a
//! suboptimal g-value must reopen it, or lose completeness. In order of g + w·h, each improvement
//! then propagates through the closed cells at once, and a cell can be expanded hundreds of times.
//!
//! [`AlternatingOpenList`] instead takes every other node from each of two lists:
//!
//! | List | Order | Nodes | Purpose |
//! |---|---|---|---|
//! | Unweighted | g + h | All open nodes | Raises a lower bound on the optimal cost C\* |
//! | Weighted | g + w·h | Those that were not reopened | Reaches the goal early |
//!
//! The search stops when g(goal) is at most w times the lower bound.
//!
//! Every improved node is reopened. So in any order of expansion, a cell whose g-value is not yet
//! optimal has an open node with an optimal g-value on one of its optimal paths. It follows that:
//!
//! - **The search is complete.** The unweighted list is not empty before g(goal) = C\*.
//! - **The bound holds.** Until then, the minimum g + h is at most C\*, because h is admissible.
//! - **The work is bounded.** Because h is consistent, the node of minimum g + h has an optimal
//!   g-value. So the unweighted list yields a cell at most once, and only if g + h ≤ C\*, as in
//!   A\*. The weighted list at most doubles that number of expansions.

use num_traits::Zero;
use pathlab_core::Probe;

use crate::cost::precision::Precision;
use crate::heuristic::distance::Weight;
use crate::heuristic::index::HeuristicIndex;
use crate::node::Successor;
use crate::node_table::NodeTable;
use crate::open_list::OpenList;

/// Two open lists that alternate. The priority that it receives must be the unweighted f = g + h.
pub struct AlternatingOpenList<P: Precision, L> {
    unweighted_list: L,
    weighted_list: L,
    weight: Weight,
    /// `weight` times the last priority popped from `unweighted_list`.
    cost_bound: P::Cost,
    is_weighted_turn: bool,
}

impl<P: Precision, L: OpenList<P>> AlternatingOpenList<P, L> {
    /// Combines two lists, with the weight of `heuristic`.
    pub fn new(create_list: impl Fn() -> L, heuristic: &HeuristicIndex) -> Self {
        let (unweighted_list, weighted_list) = (create_list(), create_list());
        let (weight, cost_bound) = (Weight::new(heuristic.get_weight()), P::Cost::zero());
        Self { unweighted_list, weighted_list, weight, cost_bound, is_weighted_turn: false }
    }

    /// Converts f = g + h to g + w·h.
    #[inline(always)]
    fn compute_weighted_f(&self, g: P::Cost, f: P::Cost) -> P::Cost {
        g + self.weight.scale_cost::<P>(f - g)
    }
}

impl<P: Precision, L: OpenList<P>> OpenList<P> for AlternatingOpenList<P, L> {
    const IS_APPROXIMATE: bool = true;

    fn reset_with_start(&mut self, start: Successor<P::Cost>, f: P::Cost) {
        self.unweighted_list.reset_with_start(start, f);
        self.weighted_list.reset_with_start(start, self.compute_weighted_f(start.g, f));
        self.is_weighted_turn = false;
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
        self.unweighted_list.push_node(successor, f, is_new, nodes, probe);
    }

    #[inline(always)]
    fn push_unexpanded_node(
        &mut self,
        successor: Successor<P::Cost>,
        f: P::Cost,
        nodes: &NodeTable<P>,
        probe: &mut impl Probe,
    ) {
        let weighted_f = self.compute_weighted_f(successor.g, f);
        self.weighted_list.push_node(successor, weighted_f, false, nodes, probe);
    }

    /// Returns `cost_bound` as the priority, so that the search stops when it reaches g(goal).
    #[inline(always)]
    fn pop_min(
        &mut self,
        nodes: &NodeTable<P>,
        probe: &mut impl Probe,
    ) -> Option<(P::Cost, usize)> {
        // A stale entry must not use up a turn: the weighted list could then take every expansion.
        let mut pop_open_node = |list: &mut L| {
            std::iter::from_fn(|| list.pop_min(nodes, probe))
                .find(|&(_, cell_id)| !nodes.is_closed(cell_id))
        };
        if std::mem::take(&mut self.is_weighted_turn)
            && let Some((_, cell_id)) = pop_open_node(&mut self.weighted_list)
        {
            return Some((self.cost_bound, cell_id));
        }
        let (min_f, cell_id) = pop_open_node(&mut self.unweighted_list)?;
        // `scale_cost` clamps its result, possibly to less than `min_f`.
        self.cost_bound = self.weight.scale_cost::<P>(min_f).max(min_f);
        self.is_weighted_turn = true;
        Some((self.cost_bound, cell_id))
    }

    #[inline(always)]
    fn get_prefetch_hint(&self) -> Option<usize> {
        let next_list =
            if self.is_weighted_turn { &self.weighted_list } else { &self.unweighted_list };
        next_list.get_prefetch_hint()
    }
}
