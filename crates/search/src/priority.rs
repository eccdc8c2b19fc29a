//! The evaluation function f, which orders the open list, and the heuristic h.
//!
//! | Algorithm | f | Type |
//! |---|---|---|
//! | A\* (Hart, Nilsson and Raphael, 1968) | g + h | [`AStarPriority`] |
//! | Weighted A\* (Pohl, 1970) | g + w·h | [`AStarPriority`], with w inside the heuristic |
//! | Greedy best-first search (Doran and Michie, 1966) | h | [`GreedyPriority`] |
//! | Dijkstra's algorithm (1959) | g | [`DijkstraPriority`] |

use pathlab_core::{Direction, NodeValues};

use crate::cost::precision::{Precision, SearchError};
use crate::cost::scale::CostScale;
use crate::node::{Node, Successor};

/// An estimate h of the cost from a node to one target.
///
/// A heuristic is *admissible* if h never exceeds the true cost. It is *consistent* if
/// h(u) ≤ cost(u, v) + h(v) for every edge (u, v); A\* then never needs to reopen a closed node.
pub trait Heuristic<P: Precision> {
    /// Whether every heuristic of this type is consistent.
    const IS_CONSISTENT: bool = false;

    /// Returns the h-value of `successor`.
    fn compute_h(&self, successor: Successor<P::Cost>) -> P::Cost;
}

/// The evaluation function of a best-first search, which expands the node of minimum f first.
pub trait PriorityFunction<P: Precision> {
    /// Whether the search can be compiled without the code that reopens closed nodes.
    const NEVER_REOPENS: bool = false;

    /// Returns the f-value of `successor`.
    fn compute_f(&self, successor: Successor<P::Cost>) -> P::Cost;

    /// Returns the same value as [`Self::compute_f`]. Override it if f is faster to derive from
    /// the f-value of `parent` and the `direction` of the move.
    #[inline(always)]
    fn compute_f_incrementally(
        &self,
        _parent: Node<P::Cost>,
        _direction: Direction,
        successor: Successor<P::Cost>,
    ) -> P::Cost {
        self.compute_f(successor)
    }

    /// Returns the h-value of `node`, for a trace. Override it unless f = g + h.
    fn compute_h(&self, node: Successor<P::Cost>) -> P::Cost {
        self.compute_f(node) - node.g
    }

    /// Returns g, h and f of `node` in the unit of path costs, for a trace.
    #[inline(never)]
    fn compute_values(&self, node: Successor<P::Cost>, cost_scale: CostScale) -> NodeValues {
        cost_scale.convert_values::<P>(node.g, self.compute_h(node), self.compute_f(node))
    }

    /// Returns [`SearchError::CostOverflow`] if the costs of `node` exceed the exact range of `P`.
    #[inline(always)]
    fn check_overflow(&self, node: Node<P::Cost>) -> Result<(), SearchError> {
        // The wider precisions rarely clamp h to `MAX_HEURISTIC`, and stay correct if they do.
        if P::IS_32_BIT && node.f >= P::MAX_HEURISTIC {
            return Err(SearchError::CostOverflow);
        }
        P::check_cost(node.g).map(drop)
    }
}

/// The evaluation function of A\*: f = g + h.
pub struct AStarPriority<H>(pub H);

impl<P: Precision, H: Heuristic<P>> PriorityFunction<P> for AStarPriority<H> {
    const NEVER_REOPENS: bool = H::IS_CONSISTENT;

    #[inline(always)]
    fn compute_f(&self, successor: Successor<P::Cost>) -> P::Cost {
        let (g, h) = (successor.g, self.0.compute_h(successor));
        g + h
    }
}

/// The evaluation function of greedy best-first search: f = h.
pub struct GreedyPriority<H>(pub H);

impl<P: Precision, H: Heuristic<P>> PriorityFunction<P> for GreedyPriority<H> {
    #[inline(always)]
    fn compute_f(&self, successor: Successor<P::Cost>) -> P::Cost {
        self.0.compute_h(successor)
    }

    fn compute_h(&self, node: Successor<P::Cost>) -> P::Cost {
        self.0.compute_h(node)
    }
}

/// The evaluation function of Dijkstra's algorithm: f = g.
pub struct DijkstraPriority;

impl<P: Precision> PriorityFunction<P> for DijkstraPriority {
    #[inline(always)]
    fn compute_f(&self, successor: Successor<P::Cost>) -> P::Cost {
        successor.g
    }
}
