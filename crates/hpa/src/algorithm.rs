//! The [`Algorithm`] implementation of `hpa`.
#![allow(non_upper_case_globals, reason = "the constant is used like a unit struct")]

use std::time::Duration;

use pathlab_core::{
    Algorithm, Budget, BuildError, Grid, IndexFileError, IndexReader, IndexWriter, Interrupted,
    Movement, Moves, Parameter, Path, PersistIndex, Probe, Promise, Query, RebuildRequired, Region,
    RepairIndex,
};

use crate::graph::AbstractGraph;
use crate::query::HpaScratch;

/// The longest shortcut of the smoothing spans about this many clusters.
const SHORTCUT_CLUSTER_COUNT: usize = 4;

/// The type of [`Hpa`](const@Hpa).
#[derive(Clone, Copy, Debug)]
pub struct Hpa {
    cluster_size: usize,
    is_smoothed: bool,
}

/// `hpa`: HPA\* with clusters of 16×16 cells, and smoothing.
pub const Hpa: Hpa = Hpa { cluster_size: 16, is_smoothed: true };

impl Algorithm for Hpa {
    type Index = AbstractGraph;
    type Scratch = HpaScratch;

    fn name(&self) -> String {
        "hpa".into()
    }

    fn supports(&self, _: Moves) -> bool {
        true
    }

    fn supports_terrain(&self) -> bool {
        true
    }

    fn promise(&self, _: Moves) -> Promise {
        Promise::Nothing
    }

    fn counts_list_steps(&self) -> bool {
        true
    }

    fn prepares_in_parallel(&self) -> bool {
        true
    }

    fn parameters(&self) -> Vec<Parameter<Self>> {
        vec![
            Parameter::number(
                "cluster",
                "the side of a cluster, in cells",
                self.cluster_size as f64,
                (4.0..=256.0, 0),
                |hpa, size| Ok(Self { cluster_size: size.round() as usize, ..*hpa }),
            ),
            Parameter::boolean(
                "smooth",
                "whether the detours of the refined path are replaced with direct paths",
                self.is_smoothed,
                |hpa, is_smoothed| Ok(Self { is_smoothed, ..*hpa }),
            ),
        ]
    }

    /// A failed repair calls this, so it has no limits.
    fn prepare(&self, grid: &Grid, moves: Moves) -> AbstractGraph {
        let graph = self.prepare_within(grid, moves, &Budget::new(Duration::MAX, usize::MAX));
        graph.expect("only a limit of the budget can fail")
    }

    fn prepare_within(
        &self,
        grid: &Grid,
        moves: Moves,
        budget: &Budget,
    ) -> Result<AbstractGraph, BuildError> {
        AbstractGraph::new(grid, moves, self.cluster_size, budget)
    }

    fn index_bytes(&self, graph: &AbstractGraph) -> usize {
        graph.get_size_bytes()
    }

    fn as_repairable(&self) -> Option<&dyn RepairIndex<Self>> {
        Some(self)
    }

    fn as_persistent(&self) -> Option<&dyn PersistIndex<Self>> {
        Some(self)
    }

    fn allows_straightening(&self) -> bool {
        self.is_smoothed
    }

    fn scratch(&self, graph: &AbstractGraph) -> HpaScratch {
        HpaScratch::new(graph)
    }

    fn search(
        &self,
        graph: &AbstractGraph,
        scratch: &mut HpaScratch,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), Interrupted> {
        let max_span =
            if self.is_smoothed { SHORTCUT_CLUSTER_COUNT * self.cluster_size } else { 0 };
        scratch.find_path(graph, max_span, query, path, probe)
    }
}

impl PersistIndex for Hpa {
    fn write_index(&self, graph: &AbstractGraph, writer: &mut IndexWriter) {
        graph.write_tables(writer);
    }

    fn read_index(
        &self,
        reader: &mut IndexReader,
        grid: &Grid,
        movement: Movement,
    ) -> Result<AbstractGraph, IndexFileError> {
        AbstractGraph::read_tables(reader, grid, movement.get_connecting_moves(), self.cluster_size)
    }
}

impl RepairIndex for Hpa {
    fn repair_index(
        &self,
        graph: &mut AbstractGraph,
        scratch: &mut HpaScratch,
        grid: &Grid,
        changed_regions: &[Region],
    ) -> Result<(), RebuildRequired> {
        graph.repair_clusters(&mut scratch.local, grid, changed_regions)
    }

    fn refine_index(
        &self,
        graph: &mut AbstractGraph,
        _: &mut HpaScratch,
        query: Query,
        path: &Path,
    ) {
        graph.expander.refine_components(query, path);
    }
}
