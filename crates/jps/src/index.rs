//! The preprocessed data of JPS on a uniform-cost grid, and the choice of expander for a query.

use pathlab_core::{
    Budget, BuildError, Grid, IndexFileError, IndexReader, IndexWriter, Moves, Path, Probe, Query,
    RebuildRequired, Region,
};
use pathlab_search::{
    AStarPriority, Components, HeuristicIndex, PausableSearch, Precision, PrecisionGenericSearch,
    PriorityFunction, ReexpansionCounter, ScratchByPrecision, ScratchVisitor, SearchError,
    TieBreaking, TieBreakingHeap,
};

use crate::block_scan::BlockScanLocator;
use crate::config::{Bounding, JpsConfig};
use crate::expander::{JumpNode, JumpPointExpander};
use crate::goal_test::GoalTest;
use crate::graph::{GraphExpander, GraphRepairer, JumpPointGraph, build_bounded_graph};
use crate::locator::JumpPointLocator;
use crate::neighbourhood::NeighbourhoodMap;
use crate::pruned_expander::PrunedExpander;
use crate::search::SearchState;
use crate::successors::{PackedJump, SuccessorStorage};
use crate::unpruned_expander::UnprunedExpander;

/// The index of JPS on a uniform-cost grid.
pub struct UniformIndex<L> {
    neighbourhoods: NeighbourhoodMap,
    jump_data: JumpData<L>,
    components: Components,
    pub(crate) heuristic: HeuristicIndex,
    tie_breaking: TieBreaking,
}

/// The data of one of the three expanders.
#[allow(clippy::large_enum_variant, reason = "an index has only one")]
enum JumpData<L> {
    Unpruned(L),
    Pruned(L),
    /// The first patch creates the repairer.
    Graph(BlockScanLocator, JumpPointGraph, Option<GraphRepairer>),
}

/// One thread's working memory.
pub struct UniformScratch<P: Precision> {
    state: SearchState<P>,
    jump_storage: Box<SuccessorStorage>,
    /// The nodes that the last search expanded without a stored list.
    unlisted_nodes: Vec<JumpNode>,
}

impl<L: JumpPointLocator> UniformIndex<L> {
    pub(crate) fn new(
        grid: &Grid,
        moves: Moves,
        config: JpsConfig,
        budget: &Budget,
    ) -> Result<Self, BuildError> {
        let heuristic = HeuristicIndex::new(config.heuristic, grid, moves, None, budget)?;
        let neighbourhoods = NeighbourhoodMap::new(grid, moves);
        let build_graph = || {
            let locator = BlockScanLocator::new(grid, &neighbourhoods);
            let build_small_graph = || JumpPointGraph::new(&neighbourhoods, &locator);
            let graph = match config.bounding {
                Bounding::None => build_small_graph(),
                Bounding::Reachable => {
                    build_small_graph().map(JumpPointGraph::with_reachable_boxes)
                }
                Bounding::Optimal => {
                    Some(build_bounded_graph(grid, &neighbourhoods, &locator, budget)?)
                }
            };
            Ok::<_, BuildError>(graph.map(|graph| JumpData::Graph(locator, graph, None)))
        };
        let jump_data = if !config.is_pruned {
            JumpData::Unpruned(L::new(grid, &neighbourhoods))
        } else if config.has_successor_lists
            && let Some(graph_data) = build_graph()?
        {
            graph_data
        } else {
            JumpData::Pruned(L::new(grid, &neighbourhoods))
        };
        let (components, tie_breaking) = (Components::new(grid, moves), config.tie_breaking);
        Ok(Self { neighbourhoods, jump_data, components, heuristic, tie_breaking })
    }

    pub(crate) fn write_tables(&self, writer: &mut IndexWriter) {
        self.heuristic.write_tables(writer);
        writer.write_value(&matches!(self.jump_data, JumpData::Graph(..)));
        match &self.jump_data {
            JumpData::Unpruned(locator) | JumpData::Pruned(locator) => locator.write_tables(writer),
            JumpData::Graph(_, graph, _) => graph.write_tables(writer),
        }
    }

    pub(crate) fn read_tables(
        reader: &mut IndexReader,
        grid: &Grid,
        moves: Moves,
        config: JpsConfig,
    ) -> Result<Self, IndexFileError> {
        let heuristic = HeuristicIndex::read_tables(reader, config.heuristic, grid, moves, None)?;
        let neighbourhoods = NeighbourhoodMap::new(grid, moves);
        let has_graph: bool = reader.read_value()?;
        let jump_data = if has_graph {
            let graph = JumpPointGraph::read_tables(reader, &neighbourhoods)?;
            JumpData::Graph(BlockScanLocator::new(grid, &neighbourhoods), graph, None)
        } else {
            let locator = L::read_tables(reader, grid, &neighbourhoods)?;
            if config.is_pruned { JumpData::Pruned(locator) } else { JumpData::Unpruned(locator) }
        };
        let (components, tie_breaking) = (Components::new(grid, moves), config.tie_breaking);
        Ok(Self { neighbourhoods, jump_data, components, heuristic, tie_breaking })
    }

    pub(crate) fn get_size_bytes(&self) -> usize {
        let jump_data_bytes = match &self.jump_data {
            JumpData::Unpruned(locator) | JumpData::Pruned(locator) => locator.get_size_bytes(),
            JumpData::Graph(locator, graph, repairer) => {
                locator.get_size_bytes()
                    + graph.get_size_bytes()
                    + repairer.as_ref().map_or(0, GraphRepairer::get_size_bytes)
            }
        };
        self.neighbourhoods.get_size_bytes()
            + self.components.get_size_bytes()
            + jump_data_bytes
            + self.heuristic.get_size_bytes()
    }

    pub(crate) fn repair_tables(
        &mut self,
        grid: &Grid,
        changed_regions: &[Region],
    ) -> Result<(), RebuildRequired> {
        let (neighbourhoods, bounds) = (&mut self.neighbourhoods, grid.get_bounds());
        neighbourhoods.repair_masks(grid, changed_regions, |_| false);
        match &mut self.jump_data {
            JumpData::Unpruned(locator) | JumpData::Pruned(locator) => {
                locator.repair_jumps(neighbourhoods, bounds, changed_regions);
            }
            JumpData::Graph(locator, graph, repairer) => {
                locator.repair_jumps(neighbourhoods, bounds, changed_regions);
                let repairer = repairer.get_or_insert_with(|| GraphRepairer::new(graph, bounds));
                for region in changed_regions {
                    repairer.repair_region(
                        graph,
                        neighbourhoods,
                        region.expand_within(1, bounds),
                    )?;
                }
            }
        }
        self.components.repair_labels(grid, changed_regions);
        Ok(())
    }

    pub(crate) fn refine_tables(
        &mut self,
        scratch: &mut ScratchByPrecision<Self>,
        query: Query,
        path: &Path,
    ) {
        self.components.refine_labels(query, path);
        scratch.visit_scratches(self);
    }

    #[inline(always)]
    fn count_node_ids(&self) -> usize {
        match &self.jump_data {
            JumpData::Unpruned(_) | JumpData::Pruned(_) => {
                self.neighbourhoods.layout.get_cell_count()
            }
            JumpData::Graph(_, graph, _) => graph.corners.count_corners(),
        }
    }

    #[inline(always)]
    fn run_search<P: Precision, const IS_GENERAL: bool>(
        &self,
        priority: &impl PriorityFunction<P>,
        UniformScratch { state, jump_storage, unlisted_nodes }: &mut UniformScratch<P>,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        let (neighbourhoods, goal) = (&self.neighbourhoods, query.goal);
        match &self.jump_data {
            JumpData::Unpruned(locator) => {
                let goal_test = GoalTest::new(neighbourhoods, locator, goal);
                let expander = UnprunedExpander { neighbourhoods, locator, goal_test };
                let goal_test = GoalTest::new(neighbourhoods, locator, goal);
                state.run_astar::<_, _, IS_GENERAL>(
                    expander, goal_test, priority, query, path, probe,
                )
            }
            JumpData::Pruned(locator) => {
                let expander = PrunedExpander::new(neighbourhoods, locator, jump_storage);
                let goal_test = GoalTest::new(neighbourhoods, locator, goal);
                state.run_astar::<_, _, IS_GENERAL>(
                    expander, goal_test, priority, query, path, probe,
                )
            }
            JumpData::Graph(locator, graph, _) => {
                let scanner = PrunedExpander::new(neighbourhoods, locator, jump_storage);
                let goal_test = GoalTest::new(neighbourhoods, locator, goal);
                let expander = GraphExpander { graph, scanner, unlisted_nodes, goal_test };
                let goal_test = GoalTest::new(neighbourhoods, locator, goal);
                state.run_astar::<_, _, IS_GENERAL>(
                    expander, goal_test, priority, query, path, probe,
                )
            }
        }
    }
}

/// Computes the successor lists that the last search lacked.
impl<L: JumpPointLocator> ScratchVisitor<Self> for UniformIndex<L> {
    fn visit_scratch<P: Precision>(&mut self, scratch: &mut UniformScratch<P>) {
        if let JumpData::Graph(locator, graph, Some(repairer)) = &mut self.jump_data {
            repairer.compute_lists(graph, &self.neighbourhoods, locator, &scratch.unlisted_nodes);
            scratch.unlisted_nodes.clear();
        }
    }
}

impl<L: JumpPointLocator> PrecisionGenericSearch for UniformIndex<L> {
    type Scratch<P: Precision> = UniformScratch<P>;

    fn get_components(&self) -> &Components {
        &self.components
    }

    fn create_scratch<P: Precision>(&self) -> UniformScratch<P> {
        let layout = self.neighbourhoods.layout;
        let reexpansions =
            (!self.heuristic.is_consistent()).then(|| ReexpansionCounter::new(layout));
        UniformScratch {
            state: SearchState::new(
                self.count_node_ids(),
                TieBreakingHeap::new(self.tie_breaking, layout),
                reexpansions,
            ),
            jump_storage: Box::new([PackedJump::default(); _]),
            unlisted_nodes: Vec::new(),
        }
    }

    fn run_query<P: Precision>(
        &self,
        scratch: &mut UniformScratch<P>,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        self.run_without_pausing(scratch, query, path, probe)
    }
}

impl<L: JumpPointLocator> PausableSearch for UniformIndex<L> {
    fn advance_query<P: Precision>(
        &self,
        scratch: &mut UniformScratch<P>,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        if scratch.state.is_reset() {
            scratch.state.set_id_count(self.count_node_ids());
            scratch.unlisted_nodes.clear();
        }
        // The default configuration gets its own compiled copy of the search.
        if self.tie_breaking == TieBreaking::DepthFirst
            && let Some(h) = self.heuristic.try_build_grid_distance::<P>(query.goal)
        {
            self.run_search::<P, false>(&AStarPriority(h), scratch, query, path, probe)
        } else {
            let h = self.heuristic.build_weighted(query.goal);
            self.run_search::<P, true>(&AStarPriority(h), scratch, query, path, probe)
        }
    }

    fn reset_scratch<P: Precision>(scratch: &mut UniformScratch<P>, probe: &mut impl Probe) {
        scratch.state.reset();
        if let Some(reexpansions) = &mut scratch.state.reexpansions {
            reexpansions.report_and_reset(probe);
        }
    }

    fn write_partial_path<P: Precision>(
        &self,
        UniformScratch { state, jump_storage, unlisted_nodes }: &mut UniformScratch<P>,
        Query { goal, .. }: Query,
        path: &mut Path,
    ) {
        let neighbourhoods @ NeighbourhoodMap { layout, moves, .. } = &self.neighbourhoods;
        if let JumpData::Graph(locator, graph, _) = &self.jump_data {
            let scanner = PrunedExpander::new(neighbourhoods, locator, jump_storage);
            let goal_test = GoalTest::new(neighbourhoods, locator, goal);
            let expander = GraphExpander { graph, scanner, unlisted_nodes, goal_test };
            state.write_partial_path(|node| expander.get_point(node), *moves, goal, path);
        } else {
            state.write_partial_path(|node| layout.get_point(node.get_id()), *moves, goal, path);
        }
    }
}
