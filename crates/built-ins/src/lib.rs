//! The list of pathlab's own algorithms. Erasing their types compiles every search, which takes long,
//! so it has a crate of its own that builds in parallel with the others.

use pathlab_core::{Algorithm, AnyAlgorithm};

use crate::algorithms::{
    AStar, AStarBucket, AStarTextbook, Ara, Canonical, Ch, Cpd, DStarLite, Dijkstra, Fringe, Hpa,
    HubLabels, Ida, Jps, JpsPlus, JpsTextbook, LpaStar, Naive, NaiveFour, Oracle, Polyanya,
    Smoothed, Subgoal, Theta, Variant,
};

/// The built-in algorithms.
pub mod algorithms {
    pub use pathlab_any_angle::{Polyanya, Smoothed, Theta};
    pub use pathlab_astar::{
        AStar, AStarBucket, AStarTextbook, Ara, Canonical, Fringe, Ida, Variant,
    };
    pub use pathlab_cpd::Cpd;
    pub use pathlab_dijkstra::Dijkstra;
    pub use pathlab_hierarchy::{Ch, HubLabels, Subgoal};
    pub use pathlab_hpa::Hpa;
    pub use pathlab_incremental::{DStarLite, LpaStar, Replanner};
    pub use pathlab_jps::{Jps, JpsPlus, JpsTextbook};
    pub use pathlab_naive::{CarPark, Naive, NaiveFour};
    pub use pathlab_verify::Oracle;
}

/// An algorithm that a program can run.
#[derive(Clone)]
pub struct RegistryEntry {
    /// The algorithm, with its default parameters.
    pub algorithm: AnyAlgorithm,
    /// One line for `pathlab algorithms`.
    pub description: &'static str,
    /// When it runs by default.
    pub default_use: DefaultUse,
    /// Whether it ships with pathlab.
    pub is_built_in: bool,
}

/// When an algorithm runs if `--algo` is absent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DefaultUse {
    /// Only if it is named.
    Never,
    /// If an input is a dynamic scenario.
    DynamicMaps,
    /// On every problem that it supports.
    Always,
}

impl RegistryEntry {
    fn new_built_in(algorithm: impl Algorithm, description: &'static str) -> Self {
        let algorithm = AnyAlgorithm::new(algorithm);
        Self { algorithm, description, default_use: DefaultUse::Never, is_built_in: true }
    }

    fn enable_by_default(self) -> Self {
        Self { default_use: DefaultUse::Always, ..self }
    }

    fn enable_on_dynamic_maps(self) -> Self {
        Self { default_use: DefaultUse::DynamicMaps, ..self }
    }
}

/// The algorithms that ship with pathlab, in the order in which it lists them.
pub fn list_built_in_entries() -> Vec<RegistryEntry> {
    use RegistryEntry as Entry;
    vec![
        Entry::new_built_in(NaiveFour, "the first blog post's A*, with linear-scan lists")
            .enable_by_default(),
        Entry::new_built_in(Naive, "the second blog post's A*, with linear-scan lists")
            .enable_by_default(),
        Entry::new_built_in(AStarTextbook, "textbook A*, not optimised"),
        Entry::new_built_in(AStar, "A* with a heap").enable_by_default(),
        Entry::new_built_in(AStarBucket, "A* with a bucket queue"),
        Entry::new_built_in(Dijkstra, "Dijkstra's algorithm with a bucket queue")
            .enable_by_default(),
        Entry::new_built_in(JpsTextbook, "Jump Point Search as published, not optimised"),
        Entry::new_built_in(Jps, "Jump Point Search with block scanning and pruning")
            .enable_by_default(),
        Entry::new_built_in(JpsPlus, "Jump Point Search with precomputed successors")
            .enable_on_dynamic_maps(),
        Entry::new_built_in(Subgoal, "A* on a subgoal graph of obstacle corners"),
        Entry::new_built_in(Ch, "a contraction hierarchy of the subgoal graph"),
        Entry::new_built_in(HubLabels, "hub labels for every cell"),
        Entry::new_built_in(Cpd, "a compressed path database of first moves"),
        Entry::new_built_in(Hpa, "HPA*: A* on the entrances between square clusters"),
        Entry::new_built_in(Canonical, "A* with the pruning rules of JPS, but no jumps"),
        Entry::new_built_in(Variant::bidirectional(), "bidirectional A* (BAE*)"),
        Entry::new_built_in(
            Variant::near_optimal_bidirectional(),
            "Near-Optimal Bidirectional Search",
        ),
        Entry::new_built_in(Variant::breadth_first(), "breadth-first search"),
        Entry::new_built_in(Variant::greedy(), "greedy best-first search"),
        Entry::new_built_in(Ara, "ARA*: anytime search with a decreasing weight"),
        Entry::new_built_in(Fringe, "Fringe Search: iterative deepening that keeps its frontier"),
        Entry::new_built_in(Ida, "IDA* with a transposition table"),
        Entry::new_built_in(DStarLite, "D* Lite: repairs its search as the map and start change")
            .enable_on_dynamic_maps(),
        Entry::new_built_in(LpaStar, "Lifelong Planning A*: repairs its search as the map changes")
            .enable_on_dynamic_maps(),
        Entry::new_built_in(Smoothed(Jps), "Jump Point Search followed by string pulling")
            .enable_by_default(),
        Entry::new_built_in(Theta::Basic, "Theta*: A* whose parents need not be neighbours")
            .enable_by_default(),
        Entry::new_built_in(Theta::Lazy, "Theta* with fewer line-of-sight tests")
            .enable_by_default(),
        Entry::new_built_in(Polyanya, "Polyanya on a mesh of convex polygons").enable_by_default(),
        Entry::new_built_in(Oracle, "petgraph's A*: the oracle that validates the others"),
    ]
}
