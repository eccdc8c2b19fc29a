//! The main loop of weighted JPS (Carlson et al., 2023): A* that expands a node by single moves on
//! a cost boundary, and by jumps elsewhere.

use pathlab_core::{Path, Point, Probe, Query};
use pathlab_search::{
    AStarPriority, AlternatingOpenList, Components, DialOpenList, Expander, Frontier, NodeTable,
    OpenList, PausableSearch, Precision, PrecisionGenericSearch, PrecisionKind, PriorityFunction,
    ReexpansionCounter, SearchError,
};

use crate::locator::JumpPointLocator;
use crate::weighted::expander::{JumpSuccessor, WeightedExpander};
use crate::weighted::index::WeightedIndex;

/// One thread's working memory. `P` is the integer type that represents costs.
pub struct WeightedScratch<P: Precision> {
    node_table: NodeTable<P>,
    open_list: OpenListByHeuristic<P>,
    successors: Vec<JumpSuccessor<P::Cost>>,
}

/// The open list for a heuristic. A weight above 1 makes it inconsistent.
#[allow(clippy::large_enum_variant, reason = "a scratch has only one")]
enum OpenListByHeuristic<P: Precision> {
    Consistent(DialOpenList<P>),
    /// The counter identifies the reopened nodes.
    Inconsistent(AlternatingOpenList<P, DialOpenList<P>>, ReexpansionCounter),
}

impl<L: JumpPointLocator> WeightedIndex<L> {
    /// Searches until the g-value of the goal is final. `priority` computes f = g + h.
    #[inline(never)]
    #[allow(clippy::too_many_arguments, reason = "separate mutable references cannot alias")]
    fn run_astar<P: Precision>(
        &self,
        priority: impl PriorityFunction<P>,
        node_table: &mut NodeTable<P>,
        open_list: &mut impl OpenList<P>,
        reexpansions: Option<&mut ReexpansionCounter>,
        successors: &mut Vec<JumpSuccessor<P::Cost>>,
        Query { start, goal }: Query,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        let mut frontier =
            Frontier::new(start, &self.grid_expander, priority, node_table, open_list);
        frontier.reexpansions = reexpansions;
        let goal_id = self.neighbourhoods.layout.get_cell_id(goal);
        // Pop nodes in order of f = g + h, until none has an f below the goal's g.
        probe.run_steps(
            #[inline(always)]
            |probe| {
                let Some(node) = frontier.pop_until_goal(goal_id, probe)? else { return Ok(false) };
                // The start has no last move, so none of its neighbours can be pruned.
                if self.grid_expander.is_cost_boundary(node.cell_id) || node.point == start {
                    frontier.expand_node(node, probe, |_| {})?;
                } else {
                    frontier.report_expansion(node, probe)?;
                    WeightedExpander::expand_node(
                        self,
                        &mut frontier,
                        node,
                        goal,
                        successors,
                        probe,
                    )?;
                }
                Ok::<_, SearchError>(true)
            },
        )?;
        frontier.report_totals(probe);
        Ok(())
    }

    /// Writes the path from `start` to the reached cell `end`.
    fn reconstruct_path<P: Precision>(
        &self,
        nodes: &NodeTable<P>,
        start: Point,
        end: Point,
        path: &mut Path,
    ) {
        path.trace_back(end, |child| (child != start).then(|| self.find_parent(nodes, child)));
    }

    /// The node table stores only the last move into `child`. This steps back along that direction
    /// to the first cell whose g-value accounts for the g-value of `child`.
    fn find_parent<P: Precision>(&self, node_table: &NodeTable<P>, child: Point) -> Point {
        let layout = self.neighbourhoods.layout;
        let unit_costs =
            self.grid_expander.get_cost_scale().get_unit_edge_costs::<P>(self.neighbourhoods.moves);
        let last_move = node_table.get_parent_direction(layout.get_cell_id(child));
        let (mut point, mut remaining_g) = (child, node_table.get_g(layout.get_cell_id(child)));
        loop {
            point = point.step(last_move.get_opposite());
            let edge_costs =
                self.grid_expander.get_edge_costs::<P>(layout.get_cell_id(point), unit_costs);
            remaining_g = remaining_g - edge_costs.get_cost(last_move);
            if node_table.get_g(layout.get_cell_id(point)) <= remaining_g {
                return point;
            }
        }
    }
}

impl<L: JumpPointLocator> PrecisionGenericSearch for WeightedIndex<L> {
    const SUPPORTS_TERRAIN: bool = true;
    type Scratch<P: Precision> = WeightedScratch<P>;

    fn get_components(&self) -> &Components {
        self.grid_expander.get_components()
    }

    fn get_min_precision(&self) -> PrecisionKind {
        self.grid_expander.get_min_precision()
    }

    fn create_scratch<P: Precision>(&self) -> WeightedScratch<P> {
        let layout = self.neighbourhoods.layout;
        let (cost_scale, stride) = (self.grid_expander.get_cost_scale(), layout.get_stride());
        let create_list = || DialOpenList::new(cost_scale, 2, stride as u32);
        let open_list = if self.heuristic.is_consistent() {
            OpenListByHeuristic::Consistent(create_list())
        } else {
            let lists = AlternatingOpenList::new(create_list, &self.heuristic);
            OpenListByHeuristic::Inconsistent(lists, ReexpansionCounter::new(layout))
        };
        WeightedScratch { node_table: NodeTable::new(layout), open_list, successors: Vec::new() }
    }

    fn run_query<P: Precision>(
        &self,
        scratch: &mut WeightedScratch<P>,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        self.run_without_pausing(scratch, query, path, probe)
    }
}

impl<L: JumpPointLocator> PausableSearch for WeightedIndex<L> {
    fn advance_query<P: Precision>(
        &self,
        WeightedScratch { node_table: nodes, open_list, successors }: &mut WeightedScratch<P>,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        assert!(!P::IS_32_BIT, "weighted JPS requires 64-bit or 128-bit costs");
        self.heuristic.check_overflow::<P>()?;
        let build_priority = || AStarPriority(self.heuristic.build_unweighted(query.goal));
        match (open_list, self.heuristic.try_build_grid_distance::<P>(query.goal)) {
            (OpenListByHeuristic::Inconsistent(lists, counter), _) => self.run_astar(
                build_priority(),
                nodes,
                lists,
                Some(counter),
                successors,
                query,
                probe,
            ),
            // The default heuristic gets its own compiled copy of the search.
            (OpenListByHeuristic::Consistent(list), Some(h)) => {
                self.run_astar(AStarPriority(h), nodes, list, None, successors, query, probe)
            }
            (OpenListByHeuristic::Consistent(list), None) => {
                self.run_astar(build_priority(), nodes, list, None, successors, query, probe)
            }
        }?;
        if nodes.is_reached(self.neighbourhoods.layout.get_cell_id(query.goal)) {
            self.reconstruct_path(nodes, query.start, query.goal, path);
        }
        Ok(())
    }

    fn reset_scratch<P: Precision>(scratch: &mut WeightedScratch<P>, probe: &mut impl Probe) {
        scratch.node_table.reset();
        if let OpenListByHeuristic::Inconsistent(_, counter) = &mut scratch.open_list {
            counter.report_and_reset(probe);
        }
    }

    fn write_partial_path<P: Precision>(
        &self,
        WeightedScratch { node_table: nodes, .. }: &mut WeightedScratch<P>,
        query: Query,
        path: &mut Path,
    ) {
        self.reconstruct_path(nodes, query.start, nodes.find_nearest_to_goal(query, &[]), path);
    }
}
