//! The *shortest-path DAG* of a source: the edges that lie on any optimal path from it.

use pathlab_core::{DirectionSet, Interrupted, Point, Probe};
use pathlab_search::{
    DijkstraScratch, Expander, GridExpander, PaddedLayout, Precision, PrecisionGenericTask,
    ScratchByPrecision, SearchError, StopCondition,
};

/// A cell that the source reaches.
#[derive(Clone, Copy)]
pub struct DagNode {
    /// The id of the cell.
    pub cell_id: u32,
    /// The moves from the cell to each neighbour that precedes it on an optimal path, as the bits of
    /// a [`DirectionSet`].
    pub parent_moves: u8,
}

impl DagNode {
    /// The moves to the parents.
    #[inline(always)]
    pub fn iter_parent_moves(self) -> DirectionSet {
        DirectionSet(self.parent_moves)
    }
}

/// One thread's memory for computing shortest-path DAGs.
pub struct DagBuilder<'a> {
    expander: &'a GridExpander,
    dijkstra: ScratchByPrecision<GridExpander>,
    nodes: Vec<DagNode>,
}

impl<'a> DagBuilder<'a> {
    /// Estimates its memory for the graph of `expander`, with a node for every cell.
    pub fn estimate_bytes(expander: &GridExpander) -> usize {
        let cell_count = expander.get_move_masks().layout.get_cell_count();
        expander.get_node_table_bytes() + cell_count * size_of::<DagNode>()
    }

    /// Allocates the memory for the graph of `expander`.
    pub fn new(expander: &'a GridExpander) -> Self {
        Self { expander, dijkstra: ScratchByPrecision::new(expander), nodes: Vec::new() }
    }

    /// Returns the cells that the free cell `source` reaches, excluding itself. Each is after all
    /// its parents.
    pub fn compute_dag(&mut self, source: Point) -> &[DagNode] {
        let mut task = DagTask { source, nodes: &mut self.nodes };
        let result = self.dijkstra.run_task(self.expander, &mut task, &mut ());
        result.expect("only a probe can interrupt a search");
        &self.nodes[1..]
    }
}

struct DagTask<'a> {
    source: Point,
    nodes: &'a mut Vec<DagNode>,
}

impl PrecisionGenericTask<GridExpander> for DagTask<'_> {
    fn run_task<P: Precision>(
        &mut self,
        expander: &GridExpander,
        scratch: &mut DijkstraScratch<P>,
        _: &mut impl Probe,
    ) -> Result<(), SearchError> {
        let (move_masks, nodes) = (expander.get_move_masks(), &mut *self.nodes);
        let unit_costs = expander.get_cost_scale().get_unit_edge_costs::<P>(move_masks.moves);
        nodes.clear();
        let mut recorder = ExpansionRecorder { layout: move_masks.layout, nodes };
        let result = scratch.advance_dijkstra(
            expander,
            &[self.source],
            StopCondition::Exhausted,
            &mut recorder,
        );
        scratch.read_and_reset(result, |node_table| {
            if expander.has_terrain() {
                // There the order of expansion is approximate, and a cell can be expanded twice.
                nodes.sort_unstable_by_key(|node| {
                    (node_table.get_g(node.cell_id as usize), node.cell_id)
                });
                nodes.dedup_by_key(|node| node.cell_id);
            }
            for node in &mut nodes[1..] {
                let cell_id = node.cell_id as usize;
                let incoming_costs = expander.get_incoming_edge_costs::<P>(cell_id, unit_costs);
                node.parent_moves = node_table.find_optimal_parents(cell_id, &incoming_costs).0
                    & move_masks.get_legal_moves(cell_id).0;
            }
        })
    }
}

struct ExpansionRecorder<'a> {
    layout: PaddedLayout,
    nodes: &'a mut Vec<DagNode>,
}

impl Probe for ExpansionRecorder<'_> {
    #[inline(always)]
    fn expanded(&mut self, cell: Point) -> Result<(), Interrupted> {
        self.nodes.push(DagNode { cell_id: self.layout.get_cell_id(cell) as u32, parent_moves: 0 });
        Ok(())
    }
}
