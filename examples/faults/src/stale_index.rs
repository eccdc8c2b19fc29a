//! A* on a table of neighbours, whose repair leaves part of the table stale.

use pathlab::{
    Algorithm, Grid, Interrupted, Moves, Path, Point, Probe, Query, RebuildRequired, Region,
    RepairIndex,
};

use crate::searches::{ConfigurableAStar, iter_neighbours};

pub struct StaleNeighbours;

pub struct NeighbourTable {
    grid: Grid,
    /// The cells that each cell has a move to, in row-major order.
    neighbours: Vec<Vec<Point>>,
}

fn list_neighbours(grid: &Grid, cell: Point) -> Vec<Point> {
    iter_neighbours(grid, Moves::Octile, cell).collect()
}

impl Algorithm for StaleNeighbours {
    type Index = NeighbourTable;
    type Scratch = ();

    fn name(&self) -> String {
        "keeps-stale-index".into()
    }

    fn supports(&self, moves: Moves) -> bool {
        moves == Moves::Octile
    }

    fn prepare(&self, grid: &Grid, _: Moves) -> NeighbourTable {
        let neighbours = grid.iter_points().map(|cell| list_neighbours(grid, cell)).collect();
        NeighbourTable { grid: grid.clone(), neighbours }
    }

    fn scratch(&self, _: &NeighbourTable) {}

    fn search(
        &self,
        NeighbourTable { grid, neighbours }: &NeighbourTable,
        (): &mut (),
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), Interrupted> {
        let list_successors = |cell, _| neighbours[grid.get_index(cell)].clone();
        ConfigurableAStar::default().find_path(grid, query, list_successors, path, probe)
    }

    fn as_repairable(&self) -> Option<&dyn RepairIndex<Self>> {
        Some(self)
    }
}

impl RepairIndex for StaleNeighbours {
    fn repair_index(
        &self,
        table: &mut NeighbourTable,
        (): &mut (),
        grid: &Grid,
        changed_regions: &[Region],
    ) -> Result<(), RebuildRequired> {
        table.grid = grid.clone();
        for region in changed_regions {
            let affected_region = region.expand_within(1, grid.get_bounds());
            // The fault: the cells in the row below a changed region have changed moves too.
            for cell in (Region { bottom: region.bottom, ..affected_region }).iter_points() {
                table.neighbours[grid.get_index(cell)] = list_neighbours(grid, cell);
            }
        }
        Ok(())
    }
}
