//! The capabilities, preprocessing and query entry point of a [`HeuristicSearch`].

use pathlab_core::{
    Algorithm, Budget, BuildError, CostRule, Grid, IndexFileError, IndexReader, IndexWriter,
    Interrupted, MetricsProbe, Movement, Moves, Parameter, Path, PersistIndex, Probe, Promise,
    Query, RebuildRequired, Region, RepairIndex, ResumableSearch, check_support, prepare_or_panic,
};
use pathlab_search::{
    Components, GridExpander, HeuristicIndex, PausableSearch, Precision, PrecisionGenericSearch,
    PrecisionKind, ScratchByPrecision, SearchError,
};

use crate::strategy::{HeuristicSearch, SearchIndex, Strategy};

impl<S: Strategy> HeuristicSearch<S> {
    /// Builds the index around a heuristic that `create_heuristic` computes or reads.
    fn assemble_index<E>(
        &self,
        grid: &Grid,
        moves: Moves,
        create_heuristic: impl FnOnce(&GridExpander) -> Result<HeuristicIndex, E>,
    ) -> Result<SearchIndex<S>, E> {
        let (expander, strategy) = self.strategy.prepare_graph(self.heuristic, grid, moves);
        let heuristic = create_heuristic(&expander)?;
        Ok(SearchIndex { strategy, expander, heuristic })
    }
}

impl<S: Strategy> Algorithm for HeuristicSearch<S> {
    type Index = SearchIndex<S>;
    type Scratch = ScratchByPrecision<SearchIndex<S>>;

    fn name(&self) -> String {
        self.name.to_string()
    }

    fn supports(&self, moves: Moves) -> bool {
        self.strategy.supports(self.heuristic, moves)
    }

    fn supports_terrain(&self) -> bool {
        CostRule::ALL.into_iter().any(|rule| self.supports_cost_rule(rule))
    }

    fn supports_cost_rule(&self, rule: CostRule) -> bool {
        self.strategy.supports_cost_rule(rule)
    }

    fn promise(&self, moves: Moves) -> Promise {
        self.strategy.get_promise(self.heuristic, moves)
    }

    fn is_quadratic(&self) -> bool {
        self.strategy.is_quadratic()
    }

    fn counts_list_steps(&self) -> bool {
        true
    }

    fn parameters(&self) -> Vec<Parameter<Self>> {
        let mut parameters = S::list_parameters(self);
        if self.strategy.uses_heuristic() {
            let heuristic_parameters = [
                self.heuristic.build_landmarks_parameter(),
                self.heuristic.build_heuristic_parameter(),
            ];
            parameters.extend(heuristic_parameters.map(Self::wrap_heuristic_parameter));
        }
        parameters
    }

    fn prepare(&self, grid: &Grid, moves: Moves) -> Self::Index {
        prepare_or_panic(self, grid, moves)
    }

    fn prepare_within(
        &self,
        grid: &Grid,
        moves: Moves,
        budget: &Budget,
    ) -> Result<SearchIndex<S>, BuildError> {
        check_support(self, grid, moves)?;
        self.assemble_index(grid, moves, |expander| {
            HeuristicIndex::new(self.heuristic, grid, moves, Some(expander), budget)
        })
    }

    fn index_bytes(&self, index: &SearchIndex<S>) -> usize {
        index.expander.get_size_bytes() + index.heuristic.get_size_bytes()
    }

    fn as_repairable(&self) -> Option<&dyn RepairIndex<Self>> {
        (!self.heuristic.has_landmarks()).then_some(self)
    }

    fn as_resumable(&self) -> Option<&dyn ResumableSearch<Self>> {
        Some(self)
    }

    fn allows_straightening(&self) -> bool {
        self.strategy.allows_straightening()
    }

    fn as_persistent(&self) -> Option<&dyn PersistIndex<Self>> {
        self.heuristic.has_landmarks().then_some(self)
    }

    fn scratch(&self, index: &SearchIndex<S>) -> Self::Scratch {
        ScratchByPrecision::new(index)
    }

    fn search(
        &self,
        index: &SearchIndex<S>,
        scratch: &mut Self::Scratch,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), Interrupted> {
        // This calls `Strategy::advance_query`, in the narrowest precision that is exact.
        let result = scratch.complete_search(index, query, path, probe);
        create_counters(index, probe);
        result
    }
}

/// Adding 0 creates the counter for the queries that needed no search.
fn create_counters(index: &SearchIndex<impl Strategy>, probe: &mut impl Probe) {
    if let Some(name) = index.strategy.get_counter_name() {
        probe.count(name, 0);
    }
}

impl<S: Strategy> PrecisionGenericSearch for SearchIndex<S> {
    const SUPPORTS_TERRAIN: bool = true;
    type Scratch<P: Precision> = S::Scratch<P>;

    fn get_components(&self) -> &Components {
        self.expander.get_components()
    }

    fn get_min_precision(&self) -> PrecisionKind {
        self.expander.get_min_precision()
    }

    fn create_scratch<P: Precision>(&self) -> S::Scratch<P> {
        S::create_scratch(self)
    }

    fn run_query<P: Precision>(
        &self,
        scratch: &mut S::Scratch<P>,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        self.run_without_pausing(scratch, query, path, probe)
    }
}

impl<S: Strategy> PausableSearch for SearchIndex<S> {
    fn advance_query<P: Precision>(
        &self,
        scratch: &mut S::Scratch<P>,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        self.heuristic.check_overflow::<P>()?;
        S::advance_query(self, scratch, query, path, probe)
    }

    fn reset_scratch<P: Precision>(scratch: &mut S::Scratch<P>, probe: &mut impl Probe) {
        S::reset_scratch(scratch, probe);
    }

    fn write_partial_path<P: Precision>(
        &self,
        scratch: &mut S::Scratch<P>,
        query: Query,
        path: &mut Path,
    ) {
        S::write_partial_path(self, scratch, query, path);
    }
}

impl<S: Strategy> PersistIndex for HeuristicSearch<S> {
    fn write_index(&self, index: &SearchIndex<S>, writer: &mut IndexWriter) {
        index.heuristic.write_tables(writer);
    }

    fn read_index(
        &self,
        reader: &mut IndexReader,
        grid: &Grid,
        movement: Movement,
    ) -> Result<SearchIndex<S>, IndexFileError> {
        let moves = movement.get_connecting_moves();
        self.assemble_index(grid, moves, |expander| {
            HeuristicIndex::read_tables(reader, self.heuristic, grid, moves, Some(expander))
        })
    }
}

impl<S: Strategy> RepairIndex for HeuristicSearch<S> {
    fn repair_index(
        &self,
        index: &mut SearchIndex<S>,
        _: &mut ScratchByPrecision<SearchIndex<S>>,
        grid: &Grid,
        changed_regions: &[Region],
    ) -> Result<(), RebuildRequired> {
        index.expander.repair_edges(grid, changed_regions)
    }

    fn refine_index(
        &self,
        index: &mut SearchIndex<S>,
        _: &mut ScratchByPrecision<SearchIndex<S>>,
        query: Query,
        path: &Path,
    ) {
        index.expander.refine_components(query, path);
    }
}

impl<S: Strategy> ResumableSearch for HeuristicSearch<S> {
    fn resume_search(
        &self,
        index: &SearchIndex<S>,
        scratch: &mut <Self as Algorithm>::Scratch,
        query: Query,
        path: &mut Path,
        probe: &mut MetricsProbe,
    ) -> Result<(), Interrupted> {
        let result = scratch.resume_search(index, query, path, probe);
        create_counters(index, probe);
        result
    }

    fn write_partial_path(
        &self,
        index: &SearchIndex<S>,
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
