//! The [`Algorithm`] implementation of `jps` and `jps-plus`. It selects the uniform-cost search or
//! the weighted search for each grid.
#![allow(non_upper_case_globals, reason = "the constants are used like unit structs")]

use std::marker::PhantomData;

use pathlab_core::{
    Algorithm, Budget, BuildError, Grid, IndexFileError, IndexReader, IndexWriter, Interrupted,
    MetricsProbe, Movement, Moves, Parameter, Path, PersistIndex, Probe, Promise, Query,
    RebuildRequired, Region, RepairIndex, ResumableSearch, check_support, prepare_or_panic,
};
use pathlab_search::{PruningTable, ReexpansionCounter, ScratchByPrecision, TieBreaking};

use crate::block_scan::BlockScanLocator;
use crate::config::{Bounding, JpsConfig};
use crate::index::UniformIndex;
use crate::jump_table::JumpDistanceTable;
use crate::locator::JumpPointLocator;
use crate::weighted::WeightedIndex;

/// The type of [`Jps`](const@Jps).
pub type Jps = JumpPointSearch<BlockScanLocator>;
/// `jps`: finds jump points by scanning bitmaps.
pub const Jps: Jps = JumpPointSearch::new(false);

/// The type of [`JpsPlus`](const@JpsPlus).
pub type JpsPlus = JumpPointSearch<JumpDistanceTable>;
/// `jps-plus`: reads precomputed successor lists or jump distances.
pub const JpsPlus: JpsPlus = JumpPointSearch::new(true);

/// A* over the jump points that the locator `L` finds.
pub struct JumpPointSearch<L> {
    is_precomputed: bool,
    config: JpsConfig,
    locator: PhantomData<L>,
}

impl<L> JumpPointSearch<L> {
    const fn new(is_precomputed: bool) -> Self {
        Self { is_precomputed, config: JpsConfig::new(is_precomputed), locator: PhantomData }
    }
}

/// The index or the scratch of the search that applies to a grid.
pub enum ByCostModel<U, W> {
    /// All free cells have the same cost.
    Uniform(U),
    /// Free cells differ in cost.
    Weighted(W),
}

/// Adding 0 gives the counter a value for queries that need no search.
fn create_counters<L>(
    index: &ByCostModel<UniformIndex<L>, WeightedIndex<L>>,
    probe: &mut impl Probe,
) {
    let heuristic = match index {
        ByCostModel::Uniform(index) => &index.heuristic,
        ByCostModel::Weighted(index) => &index.heuristic,
    };
    if !heuristic.is_consistent() {
        probe.count(ReexpansionCounter::COUNTER_NAME, 0);
    }
}

const COST_MODEL_MISMATCH: &str =
    "`scratch` was allocated for an index with a different cost model";

impl<L: JumpPointLocator> Algorithm for JumpPointSearch<L> {
    type Index = ByCostModel<UniformIndex<L>, WeightedIndex<L>>;
    type Scratch =
        ByCostModel<ScratchByPrecision<UniformIndex<L>>, ScratchByPrecision<WeightedIndex<L>>>;

    fn name(&self) -> String {
        if self.is_precomputed { "jps-plus" } else { "jps" }.into()
    }

    fn supports(&self, moves: Moves) -> bool {
        PruningTable::SUPPORTED_MOVES.contains(&moves)
    }

    fn supports_terrain(&self) -> bool {
        // Weighted JPS has none of these variants: its open list is not sorted exactly.
        let JpsConfig { is_pruned, bounding, tie_breaking, .. } = self.config;
        is_pruned && bounding == Bounding::None && tie_breaking == TieBreaking::DepthFirst
    }

    fn prepares_in_parallel(&self) -> bool {
        self.config.bounding == Bounding::Optimal
    }

    fn promise(&self, moves: Moves) -> Promise {
        self.config.heuristic.get_suboptimality_bound(moves)
    }

    fn counts_list_steps(&self) -> bool {
        true
    }

    fn parameters(&self) -> Vec<Parameter<Self>> {
        let mut parameters = self.config.build_common_parameters();
        if self.is_precomputed {
            parameters.extend(self.config.build_table_parameters());
        }
        let wrap_parameter = |parameter: Parameter<JpsConfig>| {
            parameter.map_owner(
                |algorithm: &Self| &algorithm.config,
                |algorithm, config| Self { config, ..*algorithm },
            )
        };
        parameters.into_iter().map(wrap_parameter).collect()
    }

    fn prepare(&self, grid: &Grid, moves: Moves) -> Self::Index {
        prepare_or_panic(self, grid, moves)
    }

    fn prepare_within(
        &self,
        grid: &Grid,
        moves: Moves,
        budget: &Budget,
    ) -> Result<Self::Index, BuildError> {
        check_support(self, grid, moves)?;
        let has_terrain = grid.get_effective_cost_rule().is_some();
        if has_terrain {
            WeightedIndex::new(grid, moves, self.config.heuristic, budget)
                .map(ByCostModel::Weighted)
        } else {
            UniformIndex::new(grid, moves, self.config, budget).map(ByCostModel::Uniform)
        }
    }

    fn index_bytes(&self, index: &Self::Index) -> usize {
        match index {
            ByCostModel::Uniform(index) => index.get_size_bytes(),
            ByCostModel::Weighted(index) => index.get_size_bytes(),
        }
    }

    fn as_repairable(&self) -> Option<&dyn RepairIndex<Self>> {
        // One cell can change every landmark distance and bounding box.
        let is_local =
            !self.config.heuristic.has_landmarks() && self.config.bounding == Bounding::None;
        is_local.then_some(self)
    }

    fn as_resumable(&self) -> Option<&dyn ResumableSearch<Self>> {
        Some(self)
    }

    fn allows_straightening(&self) -> bool {
        self.config.tie_breaking == TieBreaking::DepthFirst
    }

    fn as_persistent(&self) -> Option<&dyn PersistIndex<Self>> {
        (self.is_precomputed || self.config.heuristic.has_landmarks()).then_some(self)
    }

    fn scratch(&self, index: &Self::Index) -> Self::Scratch {
        match index {
            ByCostModel::Uniform(index) => ByCostModel::Uniform(ScratchByPrecision::new(index)),
            ByCostModel::Weighted(index) => ByCostModel::Weighted(ScratchByPrecision::new(index)),
        }
    }

    fn search(
        &self,
        index: &Self::Index,
        scratch: &mut Self::Scratch,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), Interrupted> {
        let result = match (index, scratch) {
            (ByCostModel::Uniform(index), ByCostModel::Uniform(scratch)) => {
                scratch.complete_search(index, query, path, probe)
            }
            (ByCostModel::Weighted(index), ByCostModel::Weighted(scratch)) => {
                scratch.complete_search(index, query, path, probe)
            }
            _ => panic!("{COST_MODEL_MISMATCH}"),
        };
        create_counters(index, probe);
        result
    }
}

impl<L: JumpPointLocator> PersistIndex for JumpPointSearch<L> {
    fn write_index(&self, index: &<Self as Algorithm>::Index, writer: &mut IndexWriter) {
        match index {
            ByCostModel::Uniform(index) => index.write_tables(writer),
            ByCostModel::Weighted(index) => index.write_tables(writer),
        }
    }

    fn read_index(
        &self,
        reader: &mut IndexReader,
        grid: &Grid,
        movement: Movement,
    ) -> Result<<Self as Algorithm>::Index, IndexFileError> {
        let moves = movement.get_connecting_moves();
        if grid.get_effective_cost_rule().is_some() {
            WeightedIndex::read_tables(reader, grid, moves, self.config.heuristic)
                .map(ByCostModel::Weighted)
        } else {
            UniformIndex::read_tables(reader, grid, moves, self.config).map(ByCostModel::Uniform)
        }
    }
}

impl<L: JumpPointLocator> RepairIndex for JumpPointSearch<L> {
    fn repair_index(
        &self,
        index: &mut <Self as Algorithm>::Index,
        _: &mut <Self as Algorithm>::Scratch,
        grid: &Grid,
        changed_regions: &[Region],
    ) -> Result<(), RebuildRequired> {
        match index {
            ByCostModel::Uniform(index) => index.repair_tables(grid, changed_regions),
            ByCostModel::Weighted(index) => index.repair_tables(grid, changed_regions),
        }
    }

    fn refine_index(
        &self,
        index: &mut <Self as Algorithm>::Index,
        scratch: &mut <Self as Algorithm>::Scratch,
        query: Query,
        path: &Path,
    ) {
        match (index, scratch) {
            (ByCostModel::Uniform(index), ByCostModel::Uniform(scratch)) => {
                index.refine_tables(scratch, query, path);
            }
            (ByCostModel::Weighted(index), _) => index.refine_tables(query, path),
            _ => panic!("{COST_MODEL_MISMATCH}"),
        }
    }
}

impl<L: JumpPointLocator> ResumableSearch for JumpPointSearch<L> {
    fn resume_search(
        &self,
        index: &<Self as Algorithm>::Index,
        scratch: &mut <Self as Algorithm>::Scratch,
        query: Query,
        path: &mut Path,
        probe: &mut MetricsProbe,
    ) -> Result<(), Interrupted> {
        let result = match (index, scratch) {
            (ByCostModel::Uniform(index), ByCostModel::Uniform(scratch)) => {
                scratch.resume_search(index, query, path, probe)
            }
            (ByCostModel::Weighted(index), ByCostModel::Weighted(scratch)) => {
                scratch.resume_search(index, query, path, probe)
            }
            _ => panic!("{COST_MODEL_MISMATCH}"),
        };
        create_counters(index, probe);
        result
    }

    fn write_partial_path(
        &self,
        index: &<Self as Algorithm>::Index,
        scratch: &mut <Self as Algorithm>::Scratch,
        query: Query,
        path: &mut Path,
    ) {
        match (index, scratch) {
            (ByCostModel::Uniform(index), ByCostModel::Uniform(scratch)) => {
                scratch.write_partial_path(index, query, path);
            }
            (ByCostModel::Weighted(index), ByCostModel::Weighted(scratch)) => {
                scratch.write_partial_path(index, query, path);
            }
            _ => panic!("{COST_MODEL_MISMATCH}"),
        }
    }

    fn cancel_search(&self, scratch: &mut <Self as Algorithm>::Scratch) {
        match scratch {
            ByCostModel::Uniform(scratch) => scratch.cancel_search(),
            ByCostModel::Weighted(scratch) => scratch.cancel_search(),
        }
    }
}
