//! The part of the abstract graph that is inside one cluster.
//!
//! The paper searches the cluster to connect an endpoint, and again to refine an edge. Here each node
//! keeps its shortest-path tree, so both are a walk along parent pointers.

use std::ops::Range;

use pathlab_core::{Direction, IndexFileError, IndexReader, IndexWriter, Point, Region};
use pathlab_search::{GridExpander, Precision, SearchError};

use crate::local_search::LocalSearch;
use crate::step_model::StepModel;
use crate::transitions::list_transitions;

/// The entry of a tree for a cell that its node does not reach inside the cluster.
const UNREACHED: u8 = u8::MAX;

/// A cell at which a transition starts.
pub struct AbstractNode {
    pub point: Point,
    /// Indices into [`Cluster::transitions`].
    transition_indices: Range<u16>,
}

/// An edge to a node of another cluster.
pub struct Transition {
    pub target: Point,
    /// Set once the target's cluster has been built.
    pub target_id: u32,
    pub cost: f32,
}

pub struct Cluster {
    region: Region,
    pub nodes: Box<[AbstractNode]>,
    pub transitions: Box<[Transition]>,
    /// For each pair of nodes, the cost from the first along the tree of the second, or ∞.
    edge_costs: Box<[f32]>,
    /// For each node and each cell, the direction from the cell to its parent in the node's tree.
    trees: Box<[u8]>,
}

impl Cluster {
    /// Finds the nodes and transitions of `region`. The edges inside it are missing.
    pub fn without_edges(step_model: &StepModel, region: Region) -> Self {
        let (mut nodes, mut transitions) = (Vec::new(), Vec::new());
        for moves in list_transitions(step_model, region).chunk_by(|left, right| left.0 == right.0)
        {
            let first_index = transitions.len() as u16;
            transitions.extend(moves.iter().map(|&(cell, direction)| Transition {
                target: cell.step(direction),
                target_id: 0,
                cost: step_model.compute_step_cost(cell, direction) as f32,
            }));
            let transition_indices = first_index..transitions.len() as u16;
            nodes.push(AbstractNode { point: moves[0].0, transition_indices });
        }
        let (edge_costs, trees) = Default::default();
        Self { region, nodes: nodes.into(), transitions: transitions.into(), edge_costs, trees }
    }

    /// Computes the tree of each node, and from them the edge costs.
    pub fn compute_edges<P: Precision>(
        &mut self,
        expander: &GridExpander,
        search: &mut LocalSearch<P>,
    ) -> Result<(), SearchError> {
        let (step_model, region) = (StepModel::new(expander), self.region);
        let mut trees = vec![UNREACHED; self.nodes.len() * region.count_cells()];
        let node_count = self.nodes.len();
        let mut edge_costs = vec![0.0; node_count * node_count];
        let mut costs_to_root = vec![0.0; region.count_cells()];
        for (root_index, tree) in trees.chunks_mut(region.count_cells()).enumerate() {
            let root = self.nodes[root_index].point;
            costs_to_root.fill(f64::INFINITY);
            search.visit_tree(expander, region, root, |cell, last_move| {
                let (cell_index, to_parent) = (self.get_cell_index(cell), last_move.get_opposite());
                tree[cell_index] = to_parent as u8;
                costs_to_root[cell_index] = if cell == root {
                    0.0
                } else {
                    let parent_cost = costs_to_root[self.get_cell_index(cell.step(to_parent))];
                    step_model.compute_step_cost(cell, to_parent) + parent_cost
                };
            })?;
            for (node, costs) in self.nodes.iter().zip(edge_costs.chunks_mut(node_count)) {
                costs[root_index] = costs_to_root[self.get_cell_index(node.point)] as f32;
            }
        }
        (self.edge_costs, self.trees) = (edge_costs.into(), trees.into());
        Ok(())
    }

    pub fn write_edges(&self, writer: &mut IndexWriter) {
        if !self.nodes.is_empty() {
            writer.write_table(&self.edge_costs);
            writer.write_table(&self.trees);
        }
    }

    /// Replaces [`Self::compute_edges`].
    pub fn read_edges(&mut self, reader: &mut IndexReader) -> Result<(), IndexFileError> {
        let node_count = self.nodes.len();
        if node_count > 0 {
            self.edge_costs = reader.read_table_of_length(node_count.pow(2))?.into();
            self.trees =
                reader.read_table_of_length(node_count * self.region.count_cells())?.into();
        }
        Ok(())
    }

    pub fn get_size_bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&*self.nodes)
            + size_of_val(&*self.transitions)
            + size_of_val(&*self.edge_costs)
            + self.trees.len()
    }

    #[inline(always)]
    pub fn get_transitions(&self, node_index: usize) -> &[Transition] {
        let Range { start, end } = self.nodes[node_index].transition_indices;
        &self.transitions[start.into()..end.into()]
    }

    /// The cost from the node `node_index` to each node.
    #[inline(always)]
    pub fn get_edge_costs(&self, node_index: usize) -> &[f32] {
        &self.edge_costs[node_index * self.nodes.len()..][..self.nodes.len()]
    }

    /// The first cell and the direction of each step from `cell` to the node `node_index`, or `None`
    /// if they are not connected inside the cluster.
    #[inline(always)]
    pub fn iter_steps_to_node(
        &self,
        mut cell: Point,
        node_index: usize,
    ) -> Option<impl Iterator<Item = (Point, Direction)>> {
        let tree = &self.trees[node_index * self.region.count_cells()..];
        let root = self.nodes[node_index].point;
        let is_reached = tree[self.get_cell_index(cell)] != UNREACHED;
        is_reached.then_some(std::iter::from_fn(move || {
            (cell != root).then(|| {
                let direction = Direction::from_bits(tree[self.get_cell_index(cell)].into());
                let parent = cell.step(direction);
                (std::mem::replace(&mut cell, parent), direction)
            })
        }))
    }

    #[inline(always)]
    fn get_cell_index(&self, Point { x, y }: Point) -> usize {
        let Region { left, top, right, .. } = self.region;
        ((y - top) * (right - left) + x - left) as usize
    }
}
