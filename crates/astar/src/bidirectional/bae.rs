//! BAE\*: bidirectional A\* with error (Sadhukhan, 2013).
//!
//! The forward and backward searches alternate. Each expands nodes in order of
//!
//! ```text
//! b = f + d = (g + h) + (g − opposite h)
//! ```
//!
//! The opposite search's heuristic estimates the cost that g measures, so d is that heuristic's
//! error at the node.

use pathlab_core::{Additive, Path, Probe, Query};
use pathlab_search::{
    DynamicHeuristic, GridExpander, Heuristic, HeuristicIndex, Node, PaddedLayout, Precision,
    PriorityFunction, SearchError, Successor, TieBreaking, TieBreakingHeap,
};

use crate::bidirectional::frontier_pair::{BACKWARD, FORWARD, FrontierPair, PairScratch};

/// The scratch of BAE\*.
pub struct BaeScratch<P: Precision> {
    pub pair: PairScratch<P, TieBreakingHeap<P>>,
    /// The node of minimum b in each direction, popped in advance for the termination test.
    next_nodes: [Option<Node<P::Cost>>; 2],
}

impl<P: Precision> BaeScratch<P> {
    pub fn new(layout: PaddedLayout, tie_breaking: TieBreaking) -> Self {
        let pair = PairScratch::new(layout, || TieBreakingHeap::new(tie_breaking, layout));
        Self { pair, next_nodes: [None; 2] }
    }
}

/// The priority b of one search direction. [`pathlab_search::Frontier`] stores it in the field `f` of a node.
struct BaePriority<'a, P: Precision> {
    /// Estimates the cost to this search's target, multiplied by the weight.
    heuristic: DynamicHeuristic<'a, P>,
    /// Estimates the cost to this search's source, with weight 1.
    opposite_heuristic: DynamicHeuristic<'a, P>,
}

impl<P: Precision> PriorityFunction<P> for BaePriority<'_, P> {
    #[inline(always)]
    fn compute_f(&self, successor: Successor<P::Cost>) -> P::Cost {
        let g = successor.g;
        let heuristic_error = g - self.opposite_heuristic.compute_h(successor);
        let h = self.heuristic.compute_h(successor);
        let f = g + h;
        f + heuristic_error
    }

    fn compute_h(&self, node: Successor<P::Cost>) -> P::Cost {
        self.heuristic.compute_h(node)
    }
}

/// Runs BAE\*, and writes the path into `path`.
///
/// Until the searches meet on a shortest path, the mean of their minimum b-values is at most the
/// weight times the optimal cost. So the incumbent is within the suboptimality bound once that
/// mean reaches its cost.
#[inline(never)]
pub fn run_bae<P: Precision>(
    expander: &GridExpander,
    heuristic: &HeuristicIndex,
    scratch: &mut BaeScratch<P>,
    query: Query,
    path: &mut Path,
    probe: &mut impl Probe,
) -> Result<(), SearchError> {
    let build_priority = |source, target| BaePriority {
        heuristic: heuristic.build_weighted(target),
        opposite_heuristic: heuristic.build_unweighted(source),
    };
    let is_new_search = scratch.pair.is_reset();
    if is_new_search {
        scratch.pair.iter_open_lists().for_each(|open_list| open_list.reset_for_query(query));
    }
    let mut search = FrontierPair::new(query, expander, build_priority, &mut scratch.pair);
    let mut next_nodes = if is_new_search {
        [search.frontiers[FORWARD].pop_node(probe)?, search.frontiers[BACKWARD].pop_node(probe)?]
    } else {
        scratch.next_nodes
    };
    let result = search.run_steps(
        probe,
        #[inline(always)]
        |search, probe| {
            Ok(expand_next_node(search, &mut next_nodes, FORWARD, probe)?
                && expand_next_node(search, &mut next_nodes, BACKWARD, probe)?)
        },
    );
    scratch.next_nodes = next_nodes;
    result?;
    search.report_totals(probe);
    search.reconstruct_path(query, next_nodes.iter().any(Option::is_none), path)
}

/// Expands the next node of the search `side`. Returns `false` instead if BAE\* has ended.
#[inline(always)]
fn expand_next_node<P: Precision>(
    search: &mut FrontierPair<P, BaePriority<P>, TieBreakingHeap<P>>,
    next_nodes: &mut [Option<Node<P::Cost>>; 2],
    side: usize,
    probe: &mut impl Probe,
) -> Result<bool, SearchError> {
    let (Some(node), Some(opposite_node)) = (next_nodes[side], next_nodes[1 - side]) else {
        return Ok(false);
    };
    if search.has_incumbent() && node.f + opposite_node.f >= search.incumbent.cost.multiply(2) {
        return Ok(false);
    }
    search.expand_node(side, node, probe)?;
    next_nodes[side] = search.frontiers[side].pop_node(probe)?;
    Ok(true)
}
