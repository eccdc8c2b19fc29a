//! The [`Algorithm`] implementation of `polyanya`.

use pathlab_core::{
    Algorithm, Budget, BuildError, FixedPoint, FractionalQuery, FractionalSearch, Grid,
    IndexFileError, IndexReader, IndexWriter, Interrupted, Movement, Moves, Path, PersistIndex,
    Probe, Promise, Query, prepare_or_panic,
};

use crate::polyanya::mesh::Mesh;
use crate::polyanya::scratch::PolyanyaScratch;

/// `polyanya`: optimal any-angle paths on a navigation mesh, which it builds by merging the
/// triangles of a constrained Delaunay triangulation.
pub struct Polyanya;

impl Algorithm for Polyanya {
    type Index = Mesh;
    type Scratch = PolyanyaScratch;

    fn name(&self) -> String {
        "polyanya".into()
    }

    fn supports(&self, _: Moves) -> bool {
        false
    }

    fn any_angle_promise(&self) -> Option<Promise> {
        Some(Promise::Optimal)
    }

    fn counts_list_steps(&self) -> bool {
        true
    }

    fn prepare(&self, grid: &Grid, moves: Moves) -> Self::Index {
        prepare_or_panic(self, grid, moves)
    }

    fn prepare_any_angle(&self, grid: &Grid, budget: &Budget) -> Result<Mesh, BuildError> {
        Mesh::new(grid, budget)
    }

    fn index_bytes(&self, mesh: &Mesh) -> usize {
        mesh.get_size_bytes()
    }

    fn as_fractional(&self) -> Option<&dyn FractionalSearch<Self>> {
        Some(self)
    }

    fn as_persistent(&self) -> Option<&dyn PersistIndex<Self>> {
        Some(self)
    }

    fn scratch(&self, mesh: &Mesh) -> PolyanyaScratch {
        PolyanyaScratch::new(mesh)
    }

    fn search(
        &self,
        mesh: &Mesh,
        scratch: &mut PolyanyaScratch,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), Interrupted> {
        if !mesh.components.is_connected(query) {
            return Ok(());
        }
        if query.start == query.goal {
            path.waypoints.push(query.start);
            return Ok(());
        }
        scratch.find_path(mesh, query, path, probe)
    }
}

impl FractionalSearch for Polyanya {
    fn search_fractional(
        &self,
        mesh: &Mesh,
        scratch: &mut PolyanyaScratch,
        query: FractionalQuery,
        points: &mut Vec<FixedPoint>,
    ) {
        if mesh.components.is_connected(query.cells) {
            scratch.find_fractional_path(mesh, query, points);
        }
    }
}

impl PersistIndex for Polyanya {
    fn write_index(&self, mesh: &Mesh, writer: &mut IndexWriter) {
        mesh.write_tables(writer);
    }

    fn read_index(
        &self,
        reader: &mut IndexReader,
        grid: &Grid,
        _: Movement,
    ) -> Result<Mesh, IndexFileError> {
        Mesh::read_tables(reader, grid)
    }
}

#[cfg(test)]
mod tests {
    use pathlab_core::{Pathfinder, Point};

    use super::*;

    /// Records the vertex that is nearest to the right end of each interval.
    struct IntervalRecorder(Vec<Point>);

    impl Probe for IntervalRecorder {
        fn reads_values(&self) -> bool {
            true
        }

        fn report_interval(&mut self, compute_endpoints: impl FnOnce() -> [[f64; 2]; 2]) {
            let [[x, y], _] = compute_endpoints();
            self.0.push(Point::new(x.round() as i32, y.round() as i32));
        }
    }

    #[test]
    fn search_enters_dead_end_with_obstacle_only_if_it_contains_goal() {
        let rows = [
            "............",
            ".##########.",
            "....#.....#.",
            ".......#..#.",
            "....#.....#.",
            "###########.",
        ];
        let grid = Grid::from_rows(&rows).unwrap();
        let mut pathfinder = Pathfinder::new(Polyanya, &grid, Movement::AnyAngle).unwrap();
        let is_in_room = |point: &Point| (6..=10).contains(&point.x) && point.y >= 2;
        for (goal, is_room_expected) in [((11, 4), false), ((9, 4), true)] {
            let mut recorder = IntervalRecorder(Vec::new());
            let path = pathfinder.find_with(Query::new((2, 3), goal), &mut recorder).unwrap();
            assert_eq!(path.unwrap().waypoints.last(), Some(&goal.into()));
            assert_eq!(recorder.0.iter().any(is_in_room), is_room_expected, "{goal:?}");
        }
    }
}
