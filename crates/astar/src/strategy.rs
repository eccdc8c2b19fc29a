//! What the optimised searches of this crate share, and the trait for what distinguishes them.

use std::borrow::Cow;

use pathlab_core::{CostRule, Grid, Moves, Parameter, Path, Probe, Promise, Query};
use pathlab_search::{GridExpander, HeuristicConfig, HeuristicIndex, Precision, SearchError};

/// A heuristic search between adjacent cells, with the strategy `S`.
#[derive(Clone, Debug)]
pub struct HeuristicSearch<S> {
    pub(crate) name: Cow<'static, str>,
    pub(crate) strategy: S,
    pub(crate) heuristic: HeuristicConfig,
}

impl<S: Copy + 'static> HeuristicSearch<S> {
    pub(crate) const fn new(name: &'static str, strategy: S) -> Self {
        Self { name: Cow::Borrowed(name), strategy, heuristic: HeuristicConfig::DEFAULT }
    }

    pub(crate) fn wrap_heuristic_parameter(
        parameter: Parameter<HeuristicConfig>,
    ) -> Parameter<Self> {
        parameter.map_owner(
            |search: &Self| &search.heuristic,
            |search, heuristic| Self { heuristic, ..search.clone() },
        )
    }

    pub(crate) fn wrap_strategy_parameter(parameter: Parameter<S>) -> Parameter<Self> {
        parameter.map_owner(
            |search: &Self| &search.strategy,
            |search, strategy| Self { strategy, ..search.clone() },
        )
    }
}

/// The read-only data that all queries on one map share.
pub struct SearchIndex<S> {
    pub(crate) strategy: S,
    pub(crate) expander: GridExpander,
    pub(crate) heuristic: HeuristicIndex,
}

/// The order in which a search expands nodes, with its settings. The methods without a comment are
/// those of [`pathlab_core::Algorithm`] and [`pathlab_search::PausableSearch`].
pub trait Strategy: Copy + Send + Sync + 'static {
    /// The memory that a search reuses between queries.
    type Scratch<P: Precision>: Send;

    /// The parameters other than `landmarks` and `heuristic`.
    fn list_parameters(_search: &HeuristicSearch<Self>) -> Vec<Parameter<HeuristicSearch<Self>>> {
        Vec::new()
    }

    /// Whether the parameters `landmarks` and `heuristic` apply.
    fn uses_heuristic(self) -> bool {
        true
    }

    fn supports(self, _heuristic: HeuristicConfig, _moves: Moves) -> bool {
        true
    }

    fn supports_cost_rule(self, _rule: CostRule) -> bool {
        true
    }

    fn get_promise(self, heuristic: HeuristicConfig, moves: Moves) -> Promise {
        heuristic.get_suboptimality_bound(moves)
    }

    fn is_quadratic(self) -> bool {
        false
    }

    fn allows_straightening(self) -> bool {
        true
    }

    /// Returns the graph to search, and the settings to search it with.
    fn prepare_graph(self, _: HeuristicConfig, grid: &Grid, moves: Moves) -> (GridExpander, Self) {
        (GridExpander::new(grid, moves), self)
    }

    /// The name of the custom counter, if there is one.
    fn get_counter_name(self) -> Option<&'static str>;

    fn create_scratch<P: Precision>(index: &SearchIndex<Self>) -> Self::Scratch<P>;

    fn advance_query<P: Precision>(
        index: &SearchIndex<Self>,
        scratch: &mut Self::Scratch<P>,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError>;

    fn reset_scratch<P: Precision>(scratch: &mut Self::Scratch<P>, probe: &mut impl Probe);

    fn write_partial_path<P: Precision>(
        index: &SearchIndex<Self>,
        scratch: &mut Self::Scratch<P>,
        query: Query,
        path: &mut Path,
    );
}

/// The custom counter of the searches that repeat with a changing threshold or weight.
pub const ITERATION_COUNTER_NAME: &str = "iterations";
