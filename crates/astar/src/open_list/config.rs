//! The values of the parameters `open`, `arity`, `closed`, `ties` and `reopen`.

use pathlab_search::TieBreaking;
use strum::{EnumString, IntoStaticStr, VariantNames};

/// The configuration of the open list and the closed list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpenListConfig {
    pub kind: OpenListKind,
    /// The number of children per node of [`OpenListKind::IndexedHeap`].
    pub arity: usize,
    pub closed_list: ClosedListKind,
    pub tie_breaking: TieBreaking,
    /// Whether a closed node is reopened when its g-value improves.
    pub can_reopen: bool,
}

/// The data structure of the open list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum OpenListKind {
    /// A heap with lazy deletion: an improved node is pushed again, and its stale entry is skipped.
    Heap,
    /// An unsorted vector, with linear scans for the minimum and for a given node.
    Scan,
    /// An unsorted vector, with a linear scan for the minimum and an index table for a given node.
    IndexedScan,
    /// A d-ary heap with decrease-key.
    IndexedHeap,
    /// A [`pathlab_search::TwoLevelBucketQueue`].
    Buckets,
}

/// The data structure of the closed list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum ClosedListKind {
    /// A flag per cell, in the node table.
    Table,
    /// A vector, with a linear scan per lookup.
    Scan,
    /// A hash set.
    Hash,
}
