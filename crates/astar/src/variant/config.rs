//! The configuration of a best-first search.

use pathlab_search::TieBreaking;

use crate::open_list::{ClosedListKind, OpenListConfig, OpenListKind};
use crate::strategy::{HeuristicSearch, SearchIndex};

/// A best-first search algorithm, with its open list and its heuristic.
pub type Variant = HeuristicSearch<BestFirst>;
/// The read-only data that all queries of a [`Variant`] on one map share.
pub type VariantIndex = SearchIndex<BestFirst>;

/// The strategy of a [`Variant`].
#[derive(Clone, Copy, Debug)]
pub struct BestFirst {
    pub(super) kind: SearchKind,
    pub(super) open_list: OpenListConfig,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchKind {
    /// A\*, or Weighted A\* (Pohl, 1970) if the heuristic has a weight.
    AStar,
    /// A\* over a bucket queue, which by default breaks ties in whichever order is fastest.
    Bucket,
    /// `Bucket`, with the neighbour pruning of Jump Point Search.
    Canonical,
    Greedy,
    BreadthFirst,
    Bae,
    Nbs,
}

impl Variant {
    pub(crate) const ASTAR: Self = Self::from_kind("astar", SearchKind::AStar);
    pub(crate) const BUCKET: Self = Self::from_kind("astar-bucket", SearchKind::Bucket);
    pub(crate) const CANONICAL: Self = Self::from_kind("canonical", SearchKind::Canonical);

    const fn from_kind(name: &'static str, kind: SearchKind) -> Self {
        let open_list = OpenListConfig {
            kind: match kind {
                SearchKind::Bucket | SearchKind::Canonical => OpenListKind::Buckets,
                _ => OpenListKind::Heap,
            },
            arity: 4,
            closed_list: ClosedListKind::Table,
            tie_breaking: TieBreaking::DepthFirst,
            can_reopen: false,
        };
        Self::new(name, BestFirst { kind, open_list })
    }

    /// Creates a copy of `astar` whose results are reported under `name`.
    pub fn from_name(name: &str) -> Self {
        Self { name: name.to_owned().into(), ..Self::ASTAR }
    }

    /// `bfs`: breadth-first search (Moore, 1959), for unit edge costs.
    pub const fn breadth_first() -> Self {
        Self::from_kind("bfs", SearchKind::BreadthFirst)
    }

    /// `greedy`: greedy best-first search, with f = h (Doran and Michie, 1966).
    pub const fn greedy() -> Self {
        Self::from_kind("greedy", SearchKind::Greedy)
    }

    /// `bae`: BAE\*, bidirectional A\* with error (Sadhukhan, 2013).
    pub const fn bidirectional() -> Self {
        Self::from_kind("bae", SearchKind::Bae)
    }

    /// `nbs`: Near-Optimal Bidirectional Search (Chen, Holte, Zilles and Sturtevant, 2017).
    pub const fn near_optimal_bidirectional() -> Self {
        Self::from_kind("nbs", SearchKind::Nbs)
    }
}
