//! The [`Algorithm`] implementation of `cpd`.

use pathlab_core::{
    Algorithm, Budget, BuildError, FirstMoveLookup, Grid, IndexFileError, IndexReader, IndexWriter,
    Interrupted, Movement, Moves, Path, PersistIndex, Point, Probe, Query, prepare_or_panic,
};

use crate::database::PathDatabase;

/// `cpd`: a compressed path database. Its preprocessing time is quadratic in the number of free cells.
#[derive(Clone, Copy, Debug)]
pub struct Cpd;

impl Algorithm for Cpd {
    type Index = PathDatabase;
    type Scratch = ();

    fn name(&self) -> String {
        "cpd".into()
    }

    fn supports(&self, _: Moves) -> bool {
        true
    }

    fn supports_terrain(&self) -> bool {
        true
    }

    fn prepares_in_parallel(&self) -> bool {
        true
    }

    fn prepare(&self, grid: &Grid, moves: Moves) -> PathDatabase {
        prepare_or_panic(self, grid, moves)
    }

    fn prepare_within(
        &self,
        grid: &Grid,
        moves: Moves,
        budget: &Budget,
    ) -> Result<PathDatabase, BuildError> {
        PathDatabase::new(grid, moves, budget)
    }

    fn index_bytes(&self, database: &PathDatabase) -> usize {
        database.get_size_bytes()
    }

    fn as_persistent(&self) -> Option<&dyn PersistIndex<Self>> {
        Some(self)
    }

    fn as_first_move_lookup(&self) -> Option<&dyn FirstMoveLookup<Self>> {
        Some(self)
    }

    fn allows_straightening(&self) -> bool {
        true
    }

    fn scratch(&self, _: &PathDatabase) {}

    fn search(
        &self,
        database: &PathDatabase,
        (): &mut (),
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), Interrupted> {
        database.extract_path(query, path, probe)
    }
}

impl FirstMoveLookup for Cpd {
    fn look_up_first_move(&self, database: &PathDatabase, query: Query) -> Option<Point> {
        database.look_up_first_move(query).map(|direction| query.start.step(direction))
    }
}

impl PersistIndex for Cpd {
    fn write_index(&self, database: &PathDatabase, writer: &mut IndexWriter) {
        database.write_tables(writer);
    }

    fn read_index(
        &self,
        reader: &mut IndexReader,
        grid: &Grid,
        movement: Movement,
    ) -> Result<PathDatabase, IndexFileError> {
        PathDatabase::read_tables(reader, grid, movement.get_connecting_moves())
    }
}
