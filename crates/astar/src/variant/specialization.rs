//! Selects the expander, the evaluation function and the open list of a unidirectional search.
//!
//! These are type parameters of [`Frontier`], so each combination compiles to its own copy of the
//! loop. The commonly benchmarked combinations have dedicated copies. The others share general
//! copies, which test the configuration at run time.

use pathlab_core::{Probe, Query};
use pathlab_search::{
    AStarPriority, AlternatingOpenList, DeltaFBucketQueue, DialOpenList, Expander, Frontier,
    GreedyPriority, MoveMasks, NodeTable, OpenList, Precision, PriorityFunction,
    ReexpansionCounter, SearchError, TieBreaking, TieBreakingHeap, TieStackQueue,
    TwoLevelBucketQueue,
};

use crate::delta_f::{DeltaFPriority, DeltaFTable};
use crate::open_list::{ClosedListKind, ConfigurableOpenList, OpenListKind};
use crate::variant::config::{BestFirst, SearchKind, VariantIndex};

/// The open list of a unidirectional search, and its Δf table if it computes f incrementally.
pub enum Specialization<P: Precision> {
    /// `astar` on a uniform-cost map, with a grid distance as h.
    DeltaFHeap(Box<DeltaFTable<P>>, TieStackQueue<P::Heap>),
    /// `astar` in the cases that the Δf table does not cover.
    Heap(TieStackQueue<P::Heap>),
    /// `astar-bucket` and `canonical` on a uniform-cost map, with the default heuristic.
    DeltaFBuckets(Box<DeltaFTable<P>>, DeltaFBucketQueue<P>),
    /// `astar-bucket` and `canonical` on terrain, with weight 1.
    Dial(DialOpenList<P>),
    /// The remaining cases of `astar-bucket` and `canonical`, and `astar:open=buckets`.
    TwoLevelBuckets(TieStackQueue<TwoLevelBucketQueue<P::Key>>),
    /// `canonical` with a weight, on a uniform-cost map.
    AlternatingBuckets(AlternatingOpenList<P, TieStackQueue<TwoLevelBucketQueue<P::Key>>>),
    /// The same on terrain.
    AlternatingDial(AlternatingOpenList<P, DialOpenList<P>>),
    /// `greedy`.
    Greedy(TieBreakingHeap<P>),
    /// `astar` with any other value of `open` or `closed`.
    Configurable(ConfigurableOpenList<P::Key>),
    /// The others with a value of `ties` that needs a tie-breaker in each key.
    ConfigurableWithTieBreaker(ConfigurableOpenList<P::TieBreakingKey>),
}

impl<P: Precision> Specialization<P> {
    /// Selects the fastest specialisation that supports `index`.
    pub fn from_index(index: &VariantIndex) -> Self {
        let VariantIndex { strategy: BestFirst { kind, open_list: config }, expander, heuristic } =
            index;
        let MoveMasks { layout, moves, .. } = *expander.get_move_masks();
        let cost_scale = expander.get_cost_scale();
        let [min_step_cost, _, max_step_cost] = cost_scale.get_straight_step_costs::<P>();
        let step_cost_range = (min_step_cost, max_step_cost);

        if *kind == SearchKind::Greedy {
            return Self::Greedy(TieBreakingHeap::new(config.tie_breaking, layout));
        }
        if config.tie_breaking != TieBreaking::DepthFirst {
            let open_list = ConfigurableOpenList::new(*config, layout, step_cost_range);
            return Self::ConfigurableWithTieBreaker(open_list);
        }

        // `DeltaFPriority` never reopens a node. With the default heuristic, which is consistent,
        // no node needs reopening.
        let supports_delta_f =
            !expander.has_terrain() && (!config.can_reopen || heuristic.is_default());
        let delta_f_table = heuristic
            .get_heuristic_step_costs::<P>()
            .filter(|_| supports_delta_f)
            .map(|costs| Box::new(DeltaFTable::new(P::get_step_costs(moves), costs)));

        let create_buckets =
            || TieStackQueue::new(TwoLevelBucketQueue::new(min_step_cost, max_step_cost));
        let (buckets_per_step, max_step_count) = (2, 3);
        let create_dial = || DialOpenList::new(cost_scale, buckets_per_step, max_step_count);
        match (kind, config.kind, config.closed_list, delta_f_table) {
            (SearchKind::Canonical, ..) if !heuristic.is_unweighted() => {
                if expander.has_terrain() {
                    Self::AlternatingDial(AlternatingOpenList::new(create_dial, heuristic))
                } else {
                    Self::AlternatingBuckets(AlternatingOpenList::new(create_buckets, heuristic))
                }
            }
            (SearchKind::Bucket | SearchKind::Canonical, .., Some(table))
                if heuristic.is_default() =>
            {
                Self::DeltaFBuckets(table, DeltaFBucketQueue::default())
            }
            (SearchKind::Bucket | SearchKind::Canonical, ..)
                if expander.has_terrain()
                    && heuristic.is_unweighted()
                    && heuristic.has_model_distance() =>
            {
                Self::Dial(create_dial())
            }
            (_, OpenListKind::Heap, ClosedListKind::Table, Some(table)) => {
                Self::DeltaFHeap(table, TieStackQueue::default())
            }
            (_, OpenListKind::Heap, ClosedListKind::Table, None) => {
                Self::Heap(TieStackQueue::default())
            }
            (_, OpenListKind::Buckets, ClosedListKind::Table, _) => {
                Self::TwoLevelBuckets(create_buckets())
            }
            _ => Self::Configurable(ConfigurableOpenList::new(*config, layout, step_cost_range)),
        }
    }

    /// Runs `search` with this open list, and with the fastest expander and evaluation function
    /// that support `index`.
    pub fn run_search(
        &mut self,
        VariantIndex { expander, heuristic, .. }: &VariantIndex,
        search: UnidirectionalSearch<P, impl Probe>,
    ) -> Result<(), SearchError> {
        let goal = search.query.goal;
        // As an expander, `MoveMasks` omits the tests for terrain and pruning.
        let uniform_expander = expander.get_move_masks();
        let build_general_priority = || AStarPriority(heuristic.build_weighted(goal));
        let build_unweighted_priority = || AStarPriority(heuristic.build_unweighted(goal));
        // The guards on the precision are constant, so they keep unused copies of the loop from
        // being compiled. A 32-bit search never has terrain, and a 128-bit one always has.
        match self {
            Self::DeltaFHeap(table, heap) if !P::IS_128_BIT => {
                search.run_with(uniform_expander, DeltaFPriority { table, goal }, heap)
            }
            Self::Heap(heap) => {
                let grid_distance = heuristic.try_build_grid_distance(goal);
                match (grid_distance, heuristic.try_build_differential(goal)) {
                    (Some(h), _) if !P::IS_32_BIT => {
                        search.run_with(expander, AStarPriority(h), heap)
                    }
                    (_, Some(h)) if P::IS_32_BIT => {
                        search.run_with(uniform_expander, AStarPriority(h), heap)
                    }
                    _ => search.run_with(expander, build_general_priority(), heap),
                }
            }
            Self::DeltaFBuckets(table, queue) if !P::IS_128_BIT => {
                let priority = DeltaFPriority { table, goal };
                match expander.get_canonical_expander() {
                    Some(canonical) => search.run_with(&canonical, priority, queue),
                    None => search.run_with(uniform_expander, priority, queue),
                }
            }
            Self::Dial(queue) if !P::IS_32_BIT => {
                let grid_distance = heuristic.try_build_grid_distance(goal);
                match (grid_distance, heuristic.try_build_differential(goal)) {
                    (Some(h), _) => search.run_with(expander, AStarPriority(h), queue),
                    (_, Some(h)) => search.run_with(expander, AStarPriority(h), queue),
                    _ => unreachable!(
                        "Dial's queue is selected only for the model's distance and weight 1"
                    ),
                }
            }
            Self::TwoLevelBuckets(queue) => {
                search.run_with(expander, build_general_priority(), queue)
            }
            Self::AlternatingBuckets(lists) if !P::IS_128_BIT => {
                search.run_with(expander, build_unweighted_priority(), lists)
            }
            Self::AlternatingDial(lists) if !P::IS_32_BIT => {
                search.run_with(expander, build_unweighted_priority(), lists)
            }
            Self::Greedy(heap) => {
                if search.nodes.is_reset() {
                    heap.reset_for_query(search.query);
                }
                search.run_with(expander, GreedyPriority(heuristic.build_unweighted(goal)), heap)
            }
            Self::Configurable(open_list) => {
                search.run_with(expander, build_general_priority(), open_list)
            }
            Self::ConfigurableWithTieBreaker(open_list) => {
                if search.nodes.is_reset() {
                    open_list.tie_breaker.reset_for_query(search.query);
                }
                search.run_with(expander, build_general_priority(), open_list)
            }
            _ => unreachable!("the open list is selected for a cost model that has this precision"),
        }
    }
}

/// The arguments of a search that do not depend on its [`Specialization`].
pub struct UnidirectionalSearch<'a, P: Precision, R> {
    pub nodes: &'a mut NodeTable<P>,
    pub reexpansions: Option<&'a mut ReexpansionCounter>,
    pub query: Query,
    pub probe: &'a mut R,
}

impl<P: Precision, R: Probe> UnidirectionalSearch<'_, P, R> {
    #[inline(always)]
    fn run_with(
        self,
        expander: &impl Expander,
        priority: impl PriorityFunction<P>,
        open_list: &mut impl OpenList<P>,
    ) -> Result<(), SearchError> {
        let Self { nodes, reexpansions, query, probe } = self;
        run_best_first(query, expander, priority, nodes, open_list, reexpansions, probe)
    }
}

/// One copy of the search loop. The mutable references are separate parameters, so that the
/// compiler can assume that they do not alias.
#[inline(never)]
fn run_best_first<P: Precision, F: PriorityFunction<P>>(
    query: Query,
    expander: &impl Expander,
    priority: F,
    nodes: &mut NodeTable<P>,
    open_list: &mut impl OpenList<P>,
    reexpansions: Option<&mut ReexpansionCounter>,
    probe: &mut impl Probe,
) -> Result<(), SearchError> {
    let mut frontier = Frontier::new(query.start, expander, priority, nodes, open_list);
    frontier.reexpansions = reexpansions.filter(|_| !F::NEVER_REOPENS);
    frontier.expand_until_goal(query.goal, probe)
}
