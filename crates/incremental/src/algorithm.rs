//! The two algorithms, and how they learn of a patch.
#![allow(non_upper_case_globals, reason = "the constants are used like unit structs")]

use pathlab_core::{
    Algorithm, Grid, Interrupted, Moves, Parameter, Path, Probe, Query, RebuildRequired, Region,
    RepairIndex,
};
use pathlab_search::{
    GridExpander, HeuristicConfig, HeuristicIndex, Precision, ScratchByPrecision, ScratchVisitor,
};

use crate::query::{PersistentSearch, ReplannerIndex};

/// An optimal search that keeps its state between queries, and repairs it after a patch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Replanner {
    is_backward: bool,
    heuristic: HeuristicConfig,
}

/// `lpa-star`: searches from the start. It keeps its state while the query stays the same.
pub const LpaStar: Replanner =
    Replanner { is_backward: false, heuristic: HeuristicConfig::DEFAULT };
/// `dstar-lite`: searches from the goal. It keeps its state while the goal stays the same, so the
/// start may move.
pub const DStarLite: Replanner = Replanner { is_backward: true, ..LpaStar };

impl Algorithm for Replanner {
    type Index = ReplannerIndex;
    type Scratch = ScratchByPrecision<ReplannerIndex>;

    fn name(&self) -> String {
        if self.is_backward { "dstar-lite" } else { "lpa-star" }.into()
    }

    /// The repair needs a consistent heuristic, which every admissible one here is.
    fn supports(&self, moves: Moves) -> bool {
        self.heuristic.is_admissible(moves)
    }

    fn parameters(&self) -> Vec<Parameter<Self>> {
        vec![self.heuristic.build_grid_distance_parameter().map_owner(
            |replanner: &Self| &replanner.heuristic,
            |replanner, heuristic| Self { heuristic, ..*replanner },
        )]
    }

    fn supports_terrain(&self) -> bool {
        true
    }

    fn counts_list_steps(&self) -> bool {
        true
    }

    fn prepare(&self, grid: &Grid, moves: Moves) -> ReplannerIndex {
        let Self { is_backward, heuristic } = *self;
        let expander = if is_backward {
            GridExpander::with_reversed_edges(grid, moves)
        } else {
            GridExpander::new(grid, moves)
        };
        let heuristic = HeuristicIndex::without_landmarks(heuristic, grid, moves, Some(&expander));
        ReplannerIndex { expander, heuristic, is_backward }
    }

    fn index_bytes(&self, index: &ReplannerIndex) -> usize {
        index.expander.get_size_bytes()
    }

    fn as_repairable(&self) -> Option<&dyn RepairIndex<Self>> {
        Some(self)
    }

    fn allows_straightening(&self) -> bool {
        true
    }

    fn scratch(&self, index: &ReplannerIndex) -> Self::Scratch {
        ScratchByPrecision::new(index)
    }

    fn search(
        &self,
        index: &ReplannerIndex,
        scratch: &mut Self::Scratch,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), Interrupted> {
        // This calls `run_query` in `query.rs`, in the narrowest precision that is exact.
        scratch.find_path(index, query, path, probe)
    }
}

impl RepairIndex for Replanner {
    fn repair_index(
        &self,
        ReplannerIndex { expander, .. }: &mut ReplannerIndex,
        scratch: &mut ScratchByPrecision<ReplannerIndex>,
        grid: &Grid,
        changed_regions: &[Region],
    ) -> Result<(), RebuildRequired> {
        // A repair never lowers the minimum cell cost, so the heuristic stays consistent.
        expander.repair_edges(grid, changed_regions)?;
        scratch.visit_scratches(&mut UpdateRegions { expander, changed_regions });
        Ok(())
    }

    fn refine_index(
        &self,
        index: &mut ReplannerIndex,
        _: &mut ScratchByPrecision<ReplannerIndex>,
        query: Query,
        path: &Path,
    ) {
        // The search has explored the component of its root.
        let (root, target) = index.get_root_and_target(query);
        index.expander.refine_components(Query::new(root, target), path);
    }

    fn discard_search_state(&self, scratch: &mut ScratchByPrecision<ReplannerIndex>) {
        scratch.visit_scratches(&mut DiscardState);
    }
}

struct UpdateRegions<'a> {
    expander: &'a GridExpander,
    changed_regions: &'a [Region],
}

impl ScratchVisitor<ReplannerIndex> for UpdateRegions<'_> {
    fn visit_scratch<P: Precision>(&mut self, search: &mut PersistentSearch<P>) {
        if search.last_query.is_some() {
            search.tree.update_regions(self.expander, self.changed_regions);
        }
    }
}

/// The next query resets the tree, so that the reset is part of a query's time.
struct DiscardState;

impl ScratchVisitor<ReplannerIndex> for DiscardState {
    fn visit_scratch<P: Precision>(&mut self, search: &mut PersistentSearch<P>) {
        search.last_query = None;
    }
}
