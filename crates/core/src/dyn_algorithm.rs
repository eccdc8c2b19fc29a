//! An algorithm whose type is erased, so that it can be selected at run time.

use std::any::Any;
use std::sync::Arc;

use crate::dyn_probe::{CallbackProbe, Observer, ProbeEvent};
use crate::prepared::build_index;
use crate::{
    Algorithm, Budget, BuildError, Capabilities, CostRule, FirstMoveLookup, FixedPoint,
    FractionalQuery, FractionalSearch, Grid, IndexFileError, IndexReader, IndexWriter, Interrupted,
    MetricsProbe, Movement, Moves, Parameter, Path, Pathfinder, PersistIndex, Point, Probe,
    Promise, Query, RebuildRequired, Region, RepairIndex, ResumableSearch, check_support,
    prepare_or_panic, read_capabilities,
};

/// Any [`Algorithm`], behind one type. There is one virtual call per query, and none per node
/// unless the probe is a custom one.
#[derive(Clone)]
pub struct AnyAlgorithm {
    name: String,
    capabilities: Capabilities,
    inner: Arc<dyn DynAlgorithm>,
}

impl AnyAlgorithm {
    /// Erases the type of `algorithm`.
    pub fn new(algorithm: impl Algorithm) -> Self {
        // Erasing it twice would cost a virtual call per node.
        if let Some(erased) = (&algorithm as &dyn Any).downcast_ref::<Self>() {
            return erased.clone();
        }
        let capabilities = read_capabilities(&algorithm);
        Self { name: algorithm.name(), capabilities, inner: Arc::new(DynAdapter(algorithm)) }
    }

    /// What the algorithm declares about itself.
    pub fn get_capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    /// The same algorithm under another name.
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }
}

impl Pathfinder<AnyAlgorithm> {
    /// Like [`Self::find_with`], with no virtual call per node.
    pub fn find_with_metrics(
        &mut self,
        query: Query,
        probe: &mut MetricsProbe,
    ) -> Result<Option<&Path>, Interrupted> {
        self.run_search(query, false, |algorithm, index, scratch, path| {
            algorithm.inner.search(&**index, &mut **scratch, query, path, Observer::Metrics(probe))
        })
    }
}

impl Algorithm for AnyAlgorithm {
    type Index = Box<dyn Any + Send + Sync>;
    type Scratch = Box<dyn Any + Send>;

    fn name(&self) -> String {
        self.name.clone()
    }

    fn supports(&self, moves: Moves) -> bool {
        self.capabilities.get_bound(moves).is_some()
    }

    fn supports_terrain(&self) -> bool {
        !self.capabilities.cost_rules.is_empty()
    }

    fn supports_cost_rule(&self, rule: CostRule) -> bool {
        self.capabilities.cost_rules.contains(&rule)
    }

    fn promise(&self, moves: Moves) -> Promise {
        self.capabilities.get_bound(moves).unwrap_or(Promise::Nothing)
    }

    fn any_angle_promise(&self) -> Option<Promise> {
        self.capabilities.get_bound(Movement::AnyAngle)
    }

    fn is_quadratic(&self) -> bool {
        self.capabilities.is_quadratic
    }

    fn counts_list_steps(&self) -> bool {
        self.capabilities.counts_list_steps
    }

    fn parameters(&self) -> Vec<Parameter<Self>> {
        self.inner.parameters()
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
        self.inner.prepare(grid, moves.into(), budget)
    }

    fn prepare_any_angle(&self, grid: &Grid, budget: &Budget) -> Result<Self::Index, BuildError> {
        self.inner.prepare(grid, Movement::AnyAngle, budget)
    }

    fn prepares_in_parallel(&self) -> bool {
        self.capabilities.prepares_in_parallel
    }

    fn index_bytes(&self, index: &Self::Index) -> usize {
        self.inner.index_bytes(&**index)
    }

    fn as_repairable(&self) -> Option<&dyn RepairIndex<Self>> {
        self.capabilities.repairs_index.then(|| self.inner.as_erased_repairer())
    }

    fn as_resumable(&self) -> Option<&dyn ResumableSearch<Self>> {
        self.inner.as_erased_resumable()
    }

    fn as_fractional(&self) -> Option<&dyn FractionalSearch<Self>> {
        self.inner.as_erased_fractional()
    }

    fn as_first_move_lookup(&self) -> Option<&dyn FirstMoveLookup<Self>> {
        self.inner.as_erased_first_move_lookup()
    }

    fn allows_straightening(&self) -> bool {
        self.inner.allows_straightening()
    }

    fn as_persistent(&self) -> Option<&dyn PersistIndex<Self>> {
        self.inner.as_erased_persistent()
    }

    fn scratch(&self, index: &Self::Index) -> Self::Scratch {
        self.inner.scratch(&**index)
    }

    fn search(
        &self,
        index: &Self::Index,
        scratch: &mut Self::Scratch,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), Interrupted> {
        fn is_noop<P: Probe>(_: &P) -> bool {
            P::IS_NOOP
        }
        // Counting is so cheap that no third instance of the search is compiled without it.
        let observer = if is_noop(probe) {
            Observer::Metrics(&mut MetricsProbe::start_unread())
        } else {
            Observer::Callback(CallbackProbe {
                reads_values: probe.reads_values(),
                // The capacity is read only once, and a search with capacity 0 would never end.
                step_capacity: probe.get_step_capacity().max(1),
                callback: &mut |event| ProbeEvent::dispatch_to(event, probe),
            })
        };
        self.inner.search(&**index, &mut **scratch, query, path, observer)
    }
}

/// The methods of [`Algorithm`] that involve its associated types, as a trait object.
trait DynAlgorithm: Any + Send + Sync {
    fn parameters(&self) -> Vec<Parameter<AnyAlgorithm>>;
    fn prepare(
        &self,
        grid: &Grid,
        movement: Movement,
        budget: &Budget,
    ) -> Result<Box<dyn Any + Send + Sync>, BuildError>;
    fn index_bytes(&self, index: &dyn Any) -> usize;
    fn as_erased_repairer(&self) -> &dyn RepairIndex<AnyAlgorithm>;
    fn as_erased_persistent(&self) -> Option<&dyn PersistIndex<AnyAlgorithm>>;
    fn as_erased_resumable(&self) -> Option<&dyn ResumableSearch<AnyAlgorithm>>;
    fn as_erased_fractional(&self) -> Option<&dyn FractionalSearch<AnyAlgorithm>>;
    fn as_erased_first_move_lookup(&self) -> Option<&dyn FirstMoveLookup<AnyAlgorithm>>;
    fn allows_straightening(&self) -> bool;
    fn scratch(&self, index: &dyn Any) -> Box<dyn Any + Send>;
    fn search(
        &self,
        index: &dyn Any,
        scratch: &mut dyn Any,
        query: Query,
        path: &mut Path,
        observer: Observer,
    ) -> Result<(), Interrupted>;
}

struct DynAdapter<A>(A);

const TYPE_MISMATCH: &str = "an algorithm receives only the index and scratch that it created";
const MISSING_TRAIT: &str = "an optional trait is erased only if the algorithm implements it";

fn downcast_state<'a, A: Algorithm>(
    index: &'a dyn Any,
    scratch: &'a mut dyn Any,
) -> (&'a A::Index, &'a mut A::Scratch) {
    index.downcast_ref().zip(scratch.downcast_mut()).expect(TYPE_MISMATCH)
}

impl<A: Algorithm> DynAlgorithm for DynAdapter<A> {
    fn parameters(&self) -> Vec<Parameter<AnyAlgorithm>> {
        let erase_type = |parameter: Parameter<A>| {
            parameter.map_owner(
                |any: &AnyAlgorithm| {
                    &(&*any.inner as &dyn Any).downcast_ref::<Self>().expect(TYPE_MISMATCH).0
                },
                |any, changed| AnyAlgorithm::new(changed).with_name(&any.name),
            )
        };
        self.0.parameters().into_iter().map(erase_type).collect()
    }

    fn prepare(
        &self,
        grid: &Grid,
        movement: Movement,
        budget: &Budget,
    ) -> Result<Box<dyn Any + Send + Sync>, BuildError> {
        Ok(Box::new(build_index(&self.0, grid, movement, budget)?))
    }

    fn index_bytes(&self, index: &dyn Any) -> usize {
        self.0.index_bytes(index.downcast_ref().expect(TYPE_MISMATCH))
    }

    fn as_erased_repairer(&self) -> &dyn RepairIndex<AnyAlgorithm> {
        self
    }

    fn as_erased_persistent(&self) -> Option<&dyn PersistIndex<AnyAlgorithm>> {
        self.0.as_persistent().map(|_| self as _)
    }

    fn as_erased_resumable(&self) -> Option<&dyn ResumableSearch<AnyAlgorithm>> {
        self.0.as_resumable().map(|_| self as _)
    }

    fn as_erased_fractional(&self) -> Option<&dyn FractionalSearch<AnyAlgorithm>> {
        self.0.as_fractional().map(|_| self as _)
    }

    fn as_erased_first_move_lookup(&self) -> Option<&dyn FirstMoveLookup<AnyAlgorithm>> {
        self.0.as_first_move_lookup().map(|_| self as _)
    }

    fn allows_straightening(&self) -> bool {
        self.0.allows_straightening()
    }

    fn scratch(&self, index: &dyn Any) -> Box<dyn Any + Send> {
        Box::new(self.0.scratch(index.downcast_ref().expect(TYPE_MISMATCH)))
    }

    fn search(
        &self,
        index: &dyn Any,
        scratch: &mut dyn Any,
        query: Query,
        path: &mut Path,
        observer: Observer,
    ) -> Result<(), Interrupted> {
        let (index, scratch) = downcast_state::<A>(index, scratch);
        match observer {
            Observer::Metrics(probe) => self.0.search(index, scratch, query, path, probe),
            Observer::Callback(mut callback) => {
                self.0.search(index, scratch, query, path, &mut callback)
            }
        }
    }
}

impl<A: Algorithm> FractionalSearch<AnyAlgorithm> for DynAdapter<A> {
    fn search_fractional(
        &self,
        index: &Box<dyn Any + Send + Sync>,
        scratch: &mut Box<dyn Any + Send>,
        query: FractionalQuery,
        points: &mut Vec<FixedPoint>,
    ) {
        let (index, scratch) = downcast_state::<A>(&**index, &mut **scratch);
        let search = self.0.as_fractional().expect(MISSING_TRAIT);
        search.search_fractional(index, scratch, query, points);
    }
}

impl<A: Algorithm> FirstMoveLookup<AnyAlgorithm> for DynAdapter<A> {
    fn look_up_first_move(
        &self,
        index: &Box<dyn Any + Send + Sync>,
        query: Query,
    ) -> Option<Point> {
        let index = index.downcast_ref().expect(TYPE_MISMATCH);
        self.0.as_first_move_lookup().expect(MISSING_TRAIT).look_up_first_move(index, query)
    }
}

impl<A: Algorithm> PersistIndex<AnyAlgorithm> for DynAdapter<A> {
    fn write_index(&self, index: &Box<dyn Any + Send + Sync>, writer: &mut IndexWriter) {
        let index = index.downcast_ref().expect(TYPE_MISMATCH);
        self.0.as_persistent().expect(MISSING_TRAIT).write_index(index, writer);
    }

    fn read_index(
        &self,
        reader: &mut IndexReader,
        grid: &Grid,
        movement: Movement,
    ) -> Result<Box<dyn Any + Send + Sync>, IndexFileError> {
        let persistent = self.0.as_persistent().expect(MISSING_TRAIT);
        Ok(Box::new(persistent.read_index(reader, grid, movement)?))
    }
}

impl<A: Algorithm> RepairIndex<AnyAlgorithm> for DynAdapter<A> {
    fn repair_index(
        &self,
        index: &mut Box<dyn Any + Send + Sync>,
        scratch: &mut Box<dyn Any + Send>,
        grid: &Grid,
        changed_regions: &[Region],
    ) -> Result<(), RebuildRequired> {
        let (index, scratch) =
            index.downcast_mut().zip(scratch.downcast_mut()).expect(TYPE_MISMATCH);
        let repairer = self.0.as_repairable().ok_or(RebuildRequired)?;
        repairer.repair_index(index, scratch, grid, changed_regions)
    }

    fn refine_index(
        &self,
        index: &mut Box<dyn Any + Send + Sync>,
        scratch: &mut Box<dyn Any + Send>,
        query: Query,
        path: &Path,
    ) {
        let (index, scratch) =
            index.downcast_mut().zip(scratch.downcast_mut()).expect(TYPE_MISMATCH);
        if let Some(repairer) = self.0.as_repairable() {
            repairer.refine_index(index, scratch, query, path);
        }
    }

    fn discard_search_state(&self, scratch: &mut Box<dyn Any + Send>) {
        if let Some(repairer) = self.0.as_repairable() {
            repairer.discard_search_state(scratch.downcast_mut().expect(TYPE_MISMATCH));
        }
    }
}

impl<A: Algorithm> ResumableSearch<AnyAlgorithm> for DynAdapter<A> {
    fn resume_search(
        &self,
        index: &Box<dyn Any + Send + Sync>,
        scratch: &mut Box<dyn Any + Send>,
        query: Query,
        path: &mut Path,
        probe: &mut MetricsProbe,
    ) -> Result<(), Interrupted> {
        let (index, scratch) = downcast_state::<A>(&**index, &mut **scratch);
        self.0
            .as_resumable()
            .expect(MISSING_TRAIT)
            .resume_search(index, scratch, query, path, probe)
    }

    fn write_partial_path(
        &self,
        index: &Box<dyn Any + Send + Sync>,
        scratch: &mut Box<dyn Any + Send>,
        query: Query,
        path: &mut Path,
    ) {
        let (index, scratch) = downcast_state::<A>(&**index, &mut **scratch);
        self.0.as_resumable().expect(MISSING_TRAIT).write_partial_path(index, scratch, query, path);
    }

    fn cancel_search(&self, scratch: &mut Box<dyn Any + Send>) {
        self.0
            .as_resumable()
            .expect(MISSING_TRAIT)
            .cancel_search(scratch.downcast_mut().expect(TYPE_MISMATCH));
    }
}
