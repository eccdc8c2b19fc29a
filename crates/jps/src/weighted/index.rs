//! The preprocessed data of weighted JPS.

use pathlab_core::{
    Budget, BuildError, Grid, IndexFileError, IndexReader, IndexWriter, Moves, Path, Query,
    RebuildRequired, Region,
};
use pathlab_search::{GridExpander, HeuristicConfig, HeuristicIndex};

use crate::locator::JumpPointLocator;
use crate::neighbourhood::NeighbourhoodMap;
use crate::weighted::diagonal_table::DiagonalTable;

/// The index of JPS on a grid whose cells differ in cost.
pub struct WeightedIndex<L> {
    /// The edge costs, and the single moves from cells on a cost boundary.
    pub(super) grid_expander: GridExpander,
    pub(super) neighbourhoods: NeighbourhoodMap,
    /// Used for straight jumps only.
    pub(super) locator: L,
    pub(super) diagonal_table: DiagonalTable,
    pub(crate) heuristic: HeuristicIndex,
}

impl<L: JumpPointLocator> WeightedIndex<L> {
    pub(crate) fn new(
        grid: &Grid,
        moves: Moves,
        heuristic_config: HeuristicConfig,
        budget: &Budget,
    ) -> Result<Self, BuildError> {
        let grid_expander = GridExpander::new(grid, moves);
        let heuristic =
            HeuristicIndex::new(heuristic_config, grid, moves, Some(&grid_expander), budget)?;
        let neighbourhoods = build_neighbourhoods(grid, moves, &grid_expander);
        let locator = L::new(grid, &neighbourhoods);
        let diagonal_table = DiagonalTable::new(&neighbourhoods);
        Ok(Self { grid_expander, neighbourhoods, locator, diagonal_table, heuristic })
    }

    pub(crate) fn write_tables(&self, writer: &mut IndexWriter) {
        self.heuristic.write_tables(writer);
        self.locator.write_tables(writer);
        self.diagonal_table.write_tables(writer);
    }

    pub(crate) fn read_tables(
        reader: &mut IndexReader,
        grid: &Grid,
        moves: Moves,
        heuristic_config: HeuristicConfig,
    ) -> Result<Self, IndexFileError> {
        let grid_expander = GridExpander::new(grid, moves);
        let heuristic = HeuristicIndex::read_tables(
            reader,
            heuristic_config,
            grid,
            moves,
            Some(&grid_expander),
        )?;
        let neighbourhoods = build_neighbourhoods(grid, moves, &grid_expander);
        let locator = L::read_tables(reader, grid, &neighbourhoods)?;
        let diagonal_table = DiagonalTable::read_tables(reader, &neighbourhoods)?;
        Ok(Self { grid_expander, neighbourhoods, locator, diagonal_table, heuristic })
    }

    pub(crate) fn repair_tables(
        &mut self,
        grid: &Grid,
        changed_regions: &[Region],
    ) -> Result<(), RebuildRequired> {
        let Self { grid_expander, neighbourhoods, locator, diagonal_table, .. } = self;
        grid_expander.repair_edges(grid, changed_regions)?;
        neighbourhoods
            .repair_masks(grid, changed_regions, |cell_id| grid_expander.is_cost_boundary(cell_id));
        locator.repair_jumps(neighbourhoods, grid.get_bounds(), changed_regions);
        for region in changed_regions {
            diagonal_table
                .repair_region(neighbourhoods, region.expand_within(1, grid.get_bounds()));
        }
        Ok(())
    }

    pub(crate) fn refine_tables(&mut self, query: Query, path: &Path) {
        self.grid_expander.refine_components(query, path);
    }

    pub(crate) fn get_size_bytes(&self) -> usize {
        self.grid_expander.get_size_bytes()
            + self.neighbourhoods.get_size_bytes()
            + self.locator.get_size_bytes()
            + self.diagonal_table.get_size_bytes()
            + self.heuristic.get_size_bytes()
    }
}

fn build_neighbourhoods(grid: &Grid, moves: Moves, expander: &GridExpander) -> NeighbourhoodMap {
    NeighbourhoodMap::new(grid, moves)
        .with_cost_boundaries(|cell_id| expander.is_cost_boundary(cell_id))
}
