//! NBS: Near-Optimal Bidirectional Search (Chen, Holte, Zilles and Sturtevant, 2017).
//!
//! With f = g + h in each direction, and ε as the minimum edge cost, a path through a forward node
//! u and a backward node v costs at least
//!
//! ```text
//! lb(u, v) = max(f(u), f(v), g(u) + g(v) + ε)
//! ```
//!
//! NBS repeatedly expands both nodes of a pair with minimum lb, until lb reaches the cost of the
//! incumbent.

use pathlab_core::{Path, Probe, Query};
use pathlab_search::{
    AStarPriority, Expander, GridExpander, HeuristicIndex, Key, NodeTable, OpenList, PeekableQueue,
    Precision, PriorityFunction, PriorityQueue, QuaternaryHeap, SearchError, Successor,
    TieStackQueue,
};

use crate::bidirectional::frontier_pair::{BACKWARD, FORWARD, FrontierPair, PairScratch};

/// The scratch of NBS.
pub type NbsScratch<P> = PairScratch<P, NbsOpenList<P>>;

/// Runs NBS, and writes the path into `path`.
#[inline(never)]
pub fn run_nbs<P: Precision>(
    expander: &GridExpander,
    heuristic: &HeuristicIndex,
    scratch: &mut NbsScratch<P>,
    query: Query,
    path: &mut Path,
    probe: &mut impl Probe,
) -> Result<(), SearchError> {
    let moves = expander.get_move_masks().moves;
    let min_edge_cost = expander.get_cost_scale().get_min_step_costs::<P>(moves).straight;
    let build_priority = |_, target| AStarPriority(heuristic.build_unweighted(target));
    let mut search = FrontierPair::new(query, expander, build_priority, scratch);
    search.run_steps(
        probe,
        #[inline(always)]
        |search, probe| {
            if !prepare_best_pair(search, min_edge_cost, probe) {
                return Ok(false);
            }
            expand_ready_node(search, FORWARD, probe)?;
            expand_ready_node(search, BACKWARD, probe)?;
            Ok(true)
        },
    )?;
    search.report_totals(probe);
    let is_exhausted =
        search.frontiers.iter_mut().any(|frontier| frontier.open_list.is_empty(frontier.nodes));
    search.reconstruct_path(query, is_exhausted, path)
}

/// Expands the ready node of minimum g in the search `side`.
#[inline(always)]
fn expand_ready_node<P: Precision>(
    search: &mut FrontierPair<P, impl PriorityFunction<P>, NbsOpenList<P>>,
    side: usize,
    probe: &mut impl Probe,
) -> Result<(), SearchError> {
    match search.frontiers[side].pop_node(probe)? {
        Some(node) => search.expand_node(side, node, probe),
        None => Ok(()),
    }
}

/// Raises the lower bound until the fronts of the two ready queues form a pair whose lb is within
/// it. Returns `false` if the lower bound reaches the cost of the incumbent first.
#[inline(always)]
fn prepare_best_pair<P: Precision>(
    search: &mut FrontierPair<P, impl PriorityFunction<P>, NbsOpenList<P>>,
    min_edge_cost: P::Cost,
    probe: &mut impl Probe,
) -> bool {
    let [forward, backward] = &mut search.frontiers;
    while let lower_bound = forward.open_list.lower_bound
        && lower_bound < search.incumbent.cost
    {
        let min_g_sum = forward.open_list.peek_min_g(forward.nodes, probe)
            + backward.open_list.peek_min_g(backward.nodes, probe)
            + min_edge_cost;
        if min_g_sum <= lower_bound {
            return true;
        }
        let min_f = forward.open_list.peek_min_f(probe).min(backward.open_list.peek_min_f(probe));
        if min_f > lower_bound {
            let new_bound = min_f.min(min_g_sum);
            forward.open_list.lower_bound = new_bound;
            backward.open_list.lower_bound = new_bound;
            continue;
        }
        for frontier in [&mut *forward, &mut *backward] {
            if frontier.open_list.peek_min_f(probe) <= lower_bound {
                frontier.open_list.promote_node(frontier.nodes, probe);
            }
        }
    }
    false
}

/// The open list of one search direction, split into a waiting queue and a ready queue.
pub struct NbsOpenList<P: Precision> {
    /// Nodes with f ≥ `lower_bound`, ordered by f.
    waiting: TieStackQueue<P::Heap>,
    /// Nodes with f ≤ `lower_bound`, ordered by g.
    ready: QuaternaryHeap<P::Key>,
    /// A lower bound on the cost of every path that has not been found. Equal in both directions.
    lower_bound: P::Cost,
}

impl<P: Precision> Default for NbsOpenList<P> {
    fn default() -> Self {
        let waiting = TieStackQueue::default();
        Self { waiting, ready: QuaternaryHeap::default(), lower_bound: P::Cost::default() }
    }
}

impl<P: Precision> NbsOpenList<P> {
    /// Returns the minimum f of the waiting queue, or the cost limit if it is empty.
    #[inline(always)]
    fn peek_min_f(&mut self, probe: &mut impl Probe) -> P::Cost {
        self.waiting.peek(probe).map_or(P::COST_LIMIT, Key::get_cost)
    }

    /// Returns the minimum g of the ready queue, or the cost limit if it has no open node.
    #[inline(always)]
    fn peek_min_g(&mut self, nodes: &NodeTable<P>, probe: &mut impl Probe) -> P::Cost {
        let is_stale = |key: P::Key| nodes.is_closed(key.get_payload() as usize);
        while self.ready.peek(probe).is_some_and(is_stale) {
            self.ready.pop(probe);
        }
        self.ready.peek(probe).map_or(P::COST_LIMIT, Key::get_cost)
    }

    fn is_empty(&mut self, nodes: &NodeTable<P>) -> bool {
        // This call discards the stale entries.
        self.peek_min_g(nodes, &mut ());
        self.waiting.peek(&mut ()).is_none() && self.ready.peek(&mut ()).is_none()
    }

    /// Moves the node of minimum f from the waiting queue to the ready queue.
    #[inline(always)]
    fn promote_node(&mut self, nodes: &NodeTable<P>, probe: &mut impl Probe) {
        if let Some(cell_id) = self.waiting.pop(probe).map(|key| key.get_payload() as usize)
            && !nodes.is_closed(cell_id)
        {
            self.ready.push(Key::new(nodes.get_g(cell_id), cell_id as u32), |_| true, probe);
        }
    }
}

impl<P: Precision> OpenList<P> for NbsOpenList<P> {
    fn reset_with_start(&mut self, start: Successor<P::Cost>, f: P::Cost) {
        self.waiting.reset_with_key(Key::new(f, start.cell_id as u32));
        self.ready.clear();
        self.lower_bound = P::Cost::default();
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
        if f < self.lower_bound {
            self.ready.push_node(successor, successor.g, is_new, nodes, probe);
        } else {
            self.waiting.push_node(successor, f, is_new, nodes, probe);
        }
    }

    /// Pops the ready node of minimum g, so the returned priority is a g-value.
    #[inline(always)]
    fn pop_min(
        &mut self,
        nodes: &NodeTable<P>,
        probe: &mut impl Probe,
    ) -> Option<(P::Cost, usize)> {
        OpenList::<P>::pop_min(&mut self.ready, nodes, probe)
    }
}
