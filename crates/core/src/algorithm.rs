//! The trait that every pathfinding algorithm implements, and those of its optional capabilities.

use crate::parameter::{Parameter, ParameterError};
use crate::{
    Budget, BuildError, Capabilities, Cost, CostRule, FixedPoint, FractionalQuery, Grid,
    IndexFileError, IndexReader, IndexWriter, Interrupted, MetricsProbe, Movement, Moves, Path,
    Point, Probe, ProblemFeature, Promise, Query, Region,
};

/// A pathfinding algorithm.
///
/// It builds an immutable `Index` once per map, which all threads share. Each thread owns a
/// `Scratch`, which is reused between queries so that a search need not allocate.
///
/// Five methods are required. The others have defaults that describe an optimal, single-threaded
/// algorithm for uniform-cost grids. A further capability is a separate trait, such as [`DistanceOracle`].
pub trait Algorithm: Sized + Send + Sync + 'static {
    /// The result of preprocessing a map.
    type Index: Send + Sync + 'static;
    /// One thread's working memory.
    type Scratch: Send + 'static;

    /// The name on the command line and in results.
    fn name(&self) -> String;

    /// Whether the algorithm is correct under `moves`. No index is built for another model.
    fn supports(&self, moves: Moves) -> bool;

    /// Builds the index of `grid`. An algorithm that overrides [`Self::prepare_within`], or supports
    /// any-angle movement alone, can implement this as [`prepare_or_panic`].
    fn prepare(&self, grid: &Grid, moves: Moves) -> Self::Index;

    /// Allocates one thread's working memory.
    fn scratch(&self, index: &Self::Index) -> Self::Scratch;

    /// Writes a path for `query` into `path`, which is empty on entry and stays empty if there is none.
    /// `scratch` must be usable for another query afterwards, even after an interruption.
    fn search(
        &self,
        index: &Self::Index,
        scratch: &mut Self::Scratch,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), Interrupted>;

    /// Whether the algorithm is correct where free cells differ in cost. A [`crate::Pathfinder`]
    /// removes the costs of a map on which they are all equal.
    fn supports_terrain(&self) -> bool {
        false
    }

    /// Whether the algorithm is correct on terrain under `rule`.
    fn supports_cost_rule(&self, _rule: CostRule) -> bool {
        self.supports_terrain()
    }

    /// The suboptimality bound under `moves`.
    fn promise(&self, _moves: Moves) -> Promise {
        Promise::Optimal
    }

    /// The suboptimality bound under [`Movement::AnyAngle`], or `None` if that is not supported.
    /// Override [`Self::prepare_any_angle`] with it.
    fn any_angle_promise(&self) -> Option<Promise> {
        None
    }

    /// Whether a query can take time quadratic in the number of cells. By default, such an algorithm
    /// gets only a sample of a large map's queries.
    fn is_quadratic(&self) -> bool {
        false
    }

    /// Whether the search calls [`Probe::list_steps`]. If not, that column of the results is empty.
    fn counts_list_steps(&self) -> bool {
        false
    }

    /// Whether preprocessing uses all the threads of the current rayon pool. The harness then runs
    /// nothing else meanwhile.
    fn prepares_in_parallel(&self) -> bool {
        false
    }

    /// The parameters that can be set, as in `--algo NAME:weight=1.5`.
    fn parameters(&self) -> Vec<Parameter<Self>> {
        Vec::new()
    }

    /// A copy of the algorithm in which the parameter `name` is parsed from `value`.
    fn with(&self, name: &str, value: &str) -> Result<Self, ParameterError> {
        Parameter::find_by_name(&self.parameters(), name)?.set_value(self, value)
    }

    /// Builds the index, or fails if the problem is unsupported or `budget` is exceeded. Override it if
    /// preprocessing can be slow or large, and call [`check_support`] first.
    fn prepare_within(
        &self,
        grid: &Grid,
        moves: Moves,
        _budget: &Budget,
    ) -> Result<Self::Index, BuildError> {
        check_support(self, grid, moves)?;
        Ok(self.prepare(grid, moves))
    }

    /// Builds the index for any-angle paths. `grid` has no terrain.
    fn prepare_any_angle(&self, _grid: &Grid, _budget: &Budget) -> Result<Self::Index, BuildError> {
        let feature = ProblemFeature::Movement(Movement::AnyAngle);
        Err(BuildError::Unsupported { algorithm: self.name(), feature })
    }

    /// The memory that `index` holds, excluding the grid. For an algorithm that is not built in,
    /// results record the default, 0, as unknown.
    fn index_bytes(&self, _index: &Self::Index) -> usize {
        0
    }

    /// Returns `Some(self)` if the algorithm implements [`RepairIndex`]. Otherwise each patch
    /// rebuilds the index.
    fn as_repairable(&self) -> Option<&dyn RepairIndex<Self>> {
        None
    }

    /// Returns `Some(self)` if the algorithm implements [`PersistIndex`]. Otherwise a saved index
    /// is only a header, and loading it rebuilds the index.
    fn as_persistent(&self) -> Option<&dyn PersistIndex<Self>> {
        None
    }

    /// Returns `Some(self)` if the algorithm implements [`ResumableSearch`]. Otherwise a time-sliced
    /// search ends in its first slice.
    fn as_resumable(&self) -> Option<&dyn ResumableSearch<Self>> {
        None
    }

    /// Returns `Some(self)` if the algorithm implements [`FractionalSearch`]. Otherwise a query with
    /// fractional endpoints is an error.
    fn as_fractional(&self) -> Option<&dyn FractionalSearch<Self>> {
        None
    }

    /// Returns `Some(self)` if the algorithm implements [`FirstMoveLookup`]. Otherwise a first-move
    /// query searches for the whole path.
    fn as_first_move_lookup(&self) -> Option<&dyn FirstMoveLookup<Self>> {
        None
    }

    /// Whether the choice among paths of equal cost is arbitrary, so that a [`crate::Pathfinder`]
    /// [straightens](Path::straighten) them by default.
    fn allows_straightening(&self) -> bool {
        false
    }
}

/// A search of the algorithm `A` that can pause between expansions, with its state in the scratch.
/// Return it from [`Algorithm::as_resumable`].
///
/// Each paused search has its own scratch, and [`RepairIndex::repair_index`] receives only one. So
/// a scratch must keep nothing between searches that depends on the cells of the map.
pub trait ResumableSearch<A: Algorithm = Self> {
    /// Like [`Algorithm::search`], but an interruption leaves the search paused in `scratch`, and
    /// the next call continues it. Its loop must run in [`Probe::run_steps`], which is where
    /// `probe` interrupts it.
    fn resume_search(
        &self,
        index: &A::Index,
        scratch: &mut A::Scratch,
        query: Query,
        path: &mut Path,
        probe: &mut MetricsProbe,
    ) -> Result<(), Interrupted>;

    /// Writes the path of the paused search to its generated node that is nearest to the goal. For an
    /// anytime search that has a solution, that is the best one.
    fn write_partial_path(
        &self,
        index: &A::Index,
        scratch: &mut A::Scratch,
        query: Query,
        path: &mut Path,
    );

    /// Discards the paused search, so that `scratch` can begin another.
    fn cancel_search(&self, scratch: &mut A::Scratch);
}

/// An any-angle search of the algorithm `A` between fractional positions. Return it from
/// [`Algorithm::as_fractional`].
pub trait FractionalSearch<A: Algorithm = Self> {
    /// Writes a path within [`Algorithm::any_angle_promise`] to `points`, which is empty, or leaves
    /// it empty if there is none.
    fn search_fractional(
        &self,
        index: &A::Index,
        scratch: &mut A::Scratch,
        query: FractionalQuery,
        points: &mut Vec<FixedPoint>,
    );
}

/// Reads the first move of a path from the index of the algorithm `A`, without the rest of the path.
/// Return it from [`Algorithm::as_first_move_lookup`].
pub trait FirstMoveLookup<A: Algorithm = Self> {
    /// The cell after the start on a path for `query`, or `None` if there is no path or the start is
    /// the goal.
    fn look_up_first_move(&self, index: &A::Index, query: Query) -> Option<Point>;
}

/// An algorithm that computes the cost of an optimal path faster than the path itself.
pub trait DistanceOracle: Algorithm {
    /// The optimal cost of `query`, or `None` if there is no path.
    fn distance(
        &self,
        index: &Self::Index,
        scratch: &mut Self::Scratch,
        query: Query,
    ) -> Option<Cost>;
}

/// A repair is impossible, as when a new cost does not fit the index's integer scale.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the index must be rebuilt")]
pub struct RebuildRequired;

/// Repairs the index of the algorithm `A` after its map has been patched. Return it from
/// [`Algorithm::as_repairable`].
///
/// An index that keeps a clone of the patched [`Grid`] makes every patch copy the map. It should
/// own a copy, or read the grid only during a repair. So a search of a repaired index gives its path
/// no terrain costs; a [`crate::Pathfinder`] adds them with [`Path::record_terrain_costs`].
pub trait RepairIndex<A: Algorithm = Self> {
    /// Updates `index` and `scratch` for `grid`, which differs from the previous map only inside
    /// `changed_regions`. If free cells all had the same cost, they still do.
    ///
    /// After an error, both are discarded and [`Algorithm::prepare`] is called. The map has already
    /// changed, so that has no budget: an algorithm whose preprocessing can fail must not return one.
    fn repair_index(
        &self,
        index: &mut A::Index,
        scratch: &mut A::Scratch,
        grid: &Grid,
        changed_regions: &[Region],
    ) -> Result<(), RebuildRequired>;

    /// Does work that a repair deferred until a query needs it. It is called after a search of a
    /// repaired index has answered `query` with `path`, unless other threads share the index. So
    /// it may affect the speed of later searches, but not their correctness.
    fn refine_index(
        &self,
        _index: &mut A::Index,
        _scratch: &mut A::Scratch,
        _query: Query,
        _path: &Path,
    ) {
    }

    /// Makes the next search independent of the earlier ones. Only an algorithm that keeps search
    /// results in `scratch`, as D\* Lite does, overrides it.
    fn discard_search_state(&self, _scratch: &mut A::Scratch) {}
}

/// Stores the index of the algorithm `A` in a file, so that loading it replaces preprocessing.
/// Return it from [`Algorithm::as_persistent`].
///
/// Write the tables that are slow to compute, and recompute the others. The caller checks that the
/// file has the same algorithm, parameters, map and movement model, and the reader that it is intact.
pub trait PersistIndex<A: Algorithm = Self> {
    /// Writes `index`, which is as preprocessing or [`Self::read_index`] returned it: a repaired
    /// index is rebuilt before it is saved.
    fn write_index(&self, index: &A::Index, writer: &mut IndexWriter);

    /// Reads all that [`Self::write_index`] wrote, in the same order. `grid` and `movement` are
    /// those that preprocessing received.
    fn read_index(
        &self,
        reader: &mut IndexReader,
        grid: &Grid,
        movement: Movement,
    ) -> Result<A::Index, IndexFileError>;
}

/// Collects what `algorithm` declares into one value.
pub fn read_capabilities(algorithm: &impl Algorithm) -> Capabilities {
    let get_bound = |movement| match movement {
        Movement::Steps(moves) => algorithm.supports(moves).then(|| algorithm.promise(moves)),
        Movement::AnyAngle => algorithm.any_angle_promise(),
    };
    let supports_rule =
        |&rule: &CostRule| algorithm.supports_terrain() && algorithm.supports_cost_rule(rule);
    Capabilities {
        bounds: Movement::iter_all()
            .filter_map(|movement| Some((movement, get_bound(movement)?)))
            .collect(),
        cost_rules: CostRule::ALL.into_iter().filter(supports_rule).collect(),
        is_quadratic: algorithm.is_quadratic(),
        counts_list_steps: algorithm.counts_list_steps(),
        prepares_in_parallel: algorithm.prepares_in_parallel(),
        repairs_index: algorithm.as_repairable().is_some(),
    }
}

/// Fails unless `algorithm` supports `movement`, and any terrain that `grid` has.
pub fn check_support(
    algorithm: &impl Algorithm,
    grid: &Grid,
    movement: impl Into<Movement>,
) -> Result<(), BuildError> {
    match read_capabilities(algorithm).find_unsupported(grid, movement.into()) {
        Some(feature) => Err(BuildError::Unsupported { algorithm: algorithm.name(), feature }),
        None => Ok(()),
    }
}

/// Calls [`Algorithm::prepare_within`] with the default budget, and panics if that fails.
pub fn prepare_or_panic<A: Algorithm>(algorithm: &A, grid: &Grid, moves: Moves) -> A::Index {
    let index = algorithm.prepare_within(grid, moves, &Budget::default());
    index.unwrap_or_else(|error| panic!("{error}"))
}
