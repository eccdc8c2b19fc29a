//! Dijkstra's algorithm (1959) with Dial's bucket queue (1969), tuned for grids.
//!
//! ```
//! use pathlab_core::{Grid, Moves, Pathfinder};
//! let grid = Grid::from_rows(&["..#.", "....", "...."])?;
//! let mut finder = Pathfinder::new(pathlab_dijkstra::Dijkstra, &grid, Moves::Octile)?;
//! let path = finder.find((0, 0), (3, 0)).expect("the wall can be passed");
//! assert_eq!(path.cost(Moves::Octile).to_string(), "4.414213562");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod building;
mod distance_field;
mod field_job;
mod navigator;
mod nearest_goal_job;
mod sources;
mod tracked_field;

pub use building::Building;
pub use distance_field::DistanceField;
pub use navigator::{Navigator, NavigatorError};
use pathlab_core::{
    Algorithm, Grid, Interrupted, MetricsProbe, Moves, Path, Probe, Query, RebuildRequired, Region,
    RepairIndex, ResumableSearch,
};
use pathlab_search::{GridExpander, ScratchByPrecision};
pub use sources::BlockedSourceError;
pub use tracked_field::{FieldHandle, FieldView};

/// `dijkstra`: expands nodes in order of g, with h = 0, and stops at the goal. Its main loop is in
/// [`pathlab_search::DijkstraScratch`].
pub struct Dijkstra;

impl Algorithm for Dijkstra {
    type Index = GridExpander;
    type Scratch = ScratchByPrecision<GridExpander>;

    fn name(&self) -> String {
        "dijkstra".into()
    }

    fn supports(&self, _: Moves) -> bool {
        true
    }

    fn supports_terrain(&self) -> bool {
        true
    }

    fn counts_list_steps(&self) -> bool {
        true
    }

    fn prepare(&self, grid: &Grid, moves: Moves) -> GridExpander {
        GridExpander::new(grid, moves)
    }

    fn index_bytes(&self, expander: &GridExpander) -> usize {
        expander.get_size_bytes()
    }

    fn as_repairable(&self) -> Option<&dyn RepairIndex<Self>> {
        Some(self)
    }

    #[inline]
    fn as_resumable(&self) -> Option<&dyn ResumableSearch<Self>> {
        Some(self)
    }

    fn allows_straightening(&self) -> bool {
        true
    }

    fn scratch(&self, expander: &GridExpander) -> Self::Scratch {
        ScratchByPrecision::new(expander)
    }

    fn search(
        &self,
        expander: &GridExpander,
        scratch: &mut Self::Scratch,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), Interrupted> {
        scratch.complete_search(expander, query, path, probe)
    }
}

impl RepairIndex for Dijkstra {
    fn repair_index(
        &self,
        expander: &mut GridExpander,
        _: &mut ScratchByPrecision<GridExpander>,
        grid: &Grid,
        changed_regions: &[Region],
    ) -> Result<(), RebuildRequired> {
        expander.repair_edges(grid, changed_regions)
    }

    fn refine_index(
        &self,
        expander: &mut GridExpander,
        _: &mut ScratchByPrecision<GridExpander>,
        query: Query,
        path: &Path,
    ) {
        expander.refine_components(query, path);
    }
}

/// `#[inline]` defers compiling the search to the program that uses it, which needs one copy.
impl ResumableSearch for Dijkstra {
    #[inline]
    fn resume_search(
        &self,
        index: &GridExpander,
        scratch: &mut <Self as Algorithm>::Scratch,
        query: Query,
        path: &mut Path,
        probe: &mut MetricsProbe,
    ) -> Result<(), Interrupted> {
        scratch.resume_search(index, query, path, probe)
    }

    fn write_partial_path(
        &self,
        index: &GridExpander,
        scratch: &mut <Self as Algorithm>::Scratch,
        query: Query,
        path: &mut Path,
    ) {
        scratch.write_partial_path(index, query, path);
    }

    fn cancel_search(&self, scratch: &mut <Self as Algorithm>::Scratch) {
        scratch.cancel_search();
    }
}
