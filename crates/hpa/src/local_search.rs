//! Searches of the grid that stay inside a region, on the shared best-first loop.

use pathlab_core::{Direction, DirectionSet, Path, Point, Probe, Query, Region};
use pathlab_search::{
    AStarPriority, CostScale, DijkstraPriority, EdgeCosts, Expander, Frontier, GridExpander,
    HeuristicIndex, MoveMasks, NodeTable, Precision, SearchError, TieStackQueue, UnitEdgeCosts,
};

/// The memory of the local searches.
pub struct LocalSearch<P: Precision> {
    nodes: NodeTable<P>,
    open_list: TieStackQueue<P::Heap>,
}

impl<P: Precision> LocalSearch<P> {
    pub fn new(expander: &GridExpander) -> Self {
        let nodes = NodeTable::new(expander.get_move_masks().layout);
        Self { nodes, open_list: TieStackQueue::default() }
    }

    /// Runs A\* inside `region`, and writes any path that it finds into `path`.
    pub fn find_path(
        &mut self,
        expander: &GridExpander,
        region: Region,
        Query { start, goal }: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        let heuristic = HeuristicIndex::from_expander(expander);
        heuristic.check_overflow::<P>()?;
        let priority = AStarPriority(heuristic.build_unweighted(goal));
        let expander = RegionExpander { expander, region };
        let result =
            Frontier::new(start, &expander, priority, &mut self.nodes, &mut self.open_list)
                .expand_until_goal(goal, probe)
                .map(|()| self.nodes.reconstruct_path(start, goal, path));
        self.nodes.reset();
        result
    }

    /// Runs Dijkstra's algorithm inside `region`. Calls `visit` with each cell that `source`
    /// reaches, and the direction of the move from its parent.
    pub fn visit_tree(
        &mut self,
        expander: &GridExpander,
        region: Region,
        source: Point,
        mut visit: impl FnMut(Point, Direction),
    ) -> Result<(), SearchError> {
        let expander = RegionExpander { expander, region };
        let mut frontier = Frontier::new(
            source,
            &expander,
            DijkstraPriority,
            &mut self.nodes,
            &mut self.open_list,
        );
        let result = ().run_steps(|probe| {
            let Some(node) = frontier.pop_node(probe)? else { return Ok(false) };
            visit(node.point, frontier.nodes.get_parent_direction(node.cell_id));
            frontier.expand_node(node, probe, |_| {}).map(|()| true)
        });
        self.nodes.reset();
        result
    }
}

/// Generates the moves that stay inside `region`.
struct RegionExpander<'a> {
    expander: &'a GridExpander,
    region: Region,
}

impl Expander for RegionExpander<'_> {
    #[inline(always)]
    fn get_move_masks(&self) -> &MoveMasks {
        self.expander.get_move_masks()
    }

    #[inline(always)]
    fn get_successor_mask(
        &self,
        cell_id: usize,
        _: impl FnOnce() -> Option<Direction>,
    ) -> DirectionSet {
        let move_masks = self.get_move_masks();
        let point = move_masks.layout.get_point(cell_id);
        let get_bit =
            |direction| u8::from(self.region.contains(point.step(direction))) << direction as u8;
        let inside_moves: u8 = Direction::ALL.into_iter().map(get_bit).sum();
        DirectionSet(move_masks.get_legal_moves(cell_id).0 & inside_moves)
    }

    #[inline(always)]
    fn get_cost_scale(&self) -> CostScale {
        self.expander.get_cost_scale()
    }

    #[inline(always)]
    fn get_edge_costs<P: Precision>(
        &self,
        cell_id: usize,
        unit_costs: UnitEdgeCosts<P::Cost>,
    ) -> EdgeCosts<P::Cost> {
        self.expander.get_edge_costs::<P>(cell_id, unit_costs)
    }
}
