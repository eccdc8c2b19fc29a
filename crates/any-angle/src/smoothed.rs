//! Path smoothing by string pulling: the baseline that Nash, Daniel, Koenig and Felner (2007)
//! compare with Theta*.

use pathlab_core::{
    Algorithm, AlgorithmIdentity, Budget, BuildError, Grid, IndexFileError, IndexReader,
    IndexWriter, Interrupted, Movement, Moves, Path, PersistIndex, Point, Probe, Promise, Query,
    prepare_or_panic,
};
use pathlab_search::LineOfSight;

/// Runs the octile algorithm `A`, and then removes each waypoint whose predecessor has a line of
/// sight to its successor.
pub struct Smoothed<A>(pub A);

impl<A: Algorithm> Algorithm for Smoothed<A> {
    type Index = (A::Index, LineOfSight);
    type Scratch = A::Scratch;

    fn name(&self) -> String {
        format!("{}-smoothed", self.0.name())
    }

    fn supports(&self, _: Moves) -> bool {
        false
    }

    fn any_angle_promise(&self) -> Option<Promise> {
        self.0.supports(Moves::Octile).then_some(Promise::Nothing)
    }

    fn is_quadratic(&self) -> bool {
        self.0.is_quadratic()
    }

    fn prepares_in_parallel(&self) -> bool {
        self.0.prepares_in_parallel()
    }

    fn counts_list_steps(&self) -> bool {
        self.0.counts_list_steps()
    }

    fn prepare(&self, grid: &Grid, moves: Moves) -> Self::Index {
        prepare_or_panic(self, grid, moves)
    }

    fn prepare_any_angle(&self, grid: &Grid, budget: &Budget) -> Result<Self::Index, BuildError> {
        Ok((self.0.prepare_within(grid, Moves::Octile, budget)?, LineOfSight::new(grid)))
    }

    fn index_bytes(&self, (index, line_of_sight): &Self::Index) -> usize {
        self.0.index_bytes(index) + line_of_sight.get_size_bytes()
    }

    fn as_persistent(&self) -> Option<&dyn PersistIndex<Self>> {
        self.0.as_persistent().is_some().then_some(self)
    }

    fn scratch(&self, (index, _): &Self::Index) -> A::Scratch {
        self.0.scratch(index)
    }

    fn search(
        &self,
        (index, line_of_sight): &Self::Index,
        scratch: &mut A::Scratch,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), Interrupted> {
        // An octile path through the top-left vertices of its cells is a valid any-angle path.
        self.0.search(index, scratch, query, path, probe)?;
        smooth_path(&mut path.waypoints, line_of_sight);
        Ok(())
    }
}

const NOT_PERSISTENT: &str = "`as_persistent` is `Some` only if that of the inner algorithm is";

impl<A: Algorithm> PersistIndex for Smoothed<A> {
    fn write_index(&self, (index, _): &<Self as Algorithm>::Index, writer: &mut IndexWriter) {
        // The file's header lacks the parameters of the inner algorithm.
        AlgorithmIdentity::new(&self.0).write_to(writer);
        self.0.as_persistent().expect(NOT_PERSISTENT).write_index(index, writer);
    }

    fn read_index(
        &self,
        reader: &mut IndexReader,
        grid: &Grid,
        _: Movement,
    ) -> Result<<Self as Algorithm>::Index, IndexFileError> {
        AlgorithmIdentity::new(&self.0).check_match(&AlgorithmIdentity::read_from(reader)?)?;
        let persistent = self.0.as_persistent().expect(NOT_PERSISTENT);
        Ok((persistent.read_index(reader, grid, Moves::Octile.into())?, LineOfSight::new(grid)))
    }
}

/// Removes waypoints in place, in one greedy pass. The first and the last are always kept.
#[inline(always)]
fn smooth_path(waypoints: &mut Vec<Point>, line_of_sight: &LineOfSight) {
    let mut kept_count = 1;
    for waypoint_index in 1..waypoints.len() {
        let is_redundant = waypoints
            .get(waypoint_index + 1)
            .is_some_and(|&next| line_of_sight.is_clear(waypoints[kept_count - 1], next));
        if !is_redundant {
            waypoints[kept_count] = waypoints[waypoint_index];
            kept_count += 1;
        }
    }
    waypoints.truncate(kept_count);
}
