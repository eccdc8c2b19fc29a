//! The finished contraction hierarchy: the upward graph, and the waypoints of its edges.

use pathlab_core::{Budget, BuildError, Grid, IndexFileError, IndexReader, IndexWriter};
use pathlab_preprocessing::CsrArray;

use crate::contraction::edge::ContractionEdge;
use crate::contraction::ordering::{ContractedGraph, contract_graph};
use crate::geometry::model::{Edge, Geometry};
use crate::packed::{PackedCostNode, PackedPoint};
use crate::subgoal_graph::SubgoalGraph;

/// A contraction hierarchy. Any two connected nodes have a shortest path that follows upward edges
/// and then reversed upward edges.
pub struct ContractionHierarchy<G> {
    /// The id of a node is its rank, and every edge leads to a higher rank.
    pub(crate) upward_graph: SubgoalGraph<G>,
    /// The waypoints of each edge, including both endpoints. Shortcuts are stored fully unpacked,
    /// so a query copies them with no recursion.
    pub(crate) edge_waypoints: CsrArray<PackedPoint>,
    /// The number of nodes in each level, from the lowest. No edge joins two nodes of one level.
    pub(crate) level_sizes: Vec<u32>,
}

impl<G: Geometry> ContractionHierarchy<G> {
    pub(crate) fn new(graph: SubgoalGraph<G>, budget: &Budget) -> Result<Self, BuildError> {
        let ContractedGraph { levels, mut upward_edges } = contract_graph(&graph, budget)?;

        // Rank the nodes by level, and make the ranks their new ids.
        let mut old_ids: Vec<_> = (0..levels.len()).collect();
        old_ids.sort_by_key(|&old_id| levels[old_id]);
        let level_sizes = old_ids
            .chunk_by(|&first_id, &second_id| levels[first_id] == levels[second_id])
            .map(|level| level.len() as u32)
            .collect();
        let mut ranks = vec![0; old_ids.len()];
        for (rank, &old_id) in (0..).zip(&old_ids) {
            ranks[old_id] = rank;
        }
        let SubgoalGraph { mut geometry, edges: original_edges } = graph;
        drop(original_edges);
        geometry.renumber_nodes(ranks.clone());

        // Store the edges in rank order, so that the halves of a shortcut precede the shortcut.
        let allocated_bytes: usize =
            upward_edges.iter().map(|edges| edges.capacity() * size_of::<ContractionEdge>()).sum();
        let mut hierarchy = Self {
            upward_graph: SubgoalGraph { geometry, edges: CsrArray::default() },
            edge_waypoints: CsrArray::default(),
            level_sizes,
        };
        for (rank, &old_id) in old_ids.iter().enumerate() {
            budget.check_limits(allocated_bytes + hierarchy.get_size_bytes())?;
            // Grouping the edges by first moves makes the branch on turn pruning predictable.
            upward_edges[old_id].sort_by_key(|edge| edge.first_moves);
            let mut row = Vec::new();
            for edge in &upward_edges[old_id] {
                let head_id = ranks[edge.head.get_node_id()] as usize;
                // `NO_MIDDLE_NODE` is out of range, and gives `None`.
                let middle_id = ranks.get(edge.middle_id as usize).map(|&rank| rank as usize);
                let waypoints = hierarchy.unpack_edge(rank, middle_id, head_id);
                hierarchy.edge_waypoints.push_row(waypoints)?;
                let geometry = &hierarchy.upward_graph.geometry;
                row.push(Edge {
                    head: PackedCostNode::new(head_id, edge.head.get_cost()),
                    head_point: PackedPoint::new(geometry.get_point(head_id)),
                    first_moves: edge.first_moves,
                    pruned_moves: geometry.get_pruned_moves(head_id, edge.reverse_first_moves),
                });
            }
            hierarchy.upward_graph.edges.push_row(row)?;
        }
        Ok(hierarchy)
    }

    pub(crate) fn write_tables(&self, writer: &mut IndexWriter) {
        self.upward_graph.write_tables(writer);
        self.edge_waypoints.write_tables(writer);
        writer.write_table(&self.level_sizes);
    }

    pub(crate) fn read_tables(
        reader: &mut IndexReader,
        grid: &Grid,
    ) -> Result<Self, IndexFileError> {
        let upward_graph = SubgoalGraph::read_tables(reader, grid)?;
        let edge_waypoints = CsrArray::read_tables(reader, upward_graph.edges.items.len())?;
        Ok(Self { upward_graph, edge_waypoints, level_sizes: reader.read_table()? })
    }

    pub(crate) fn get_size_bytes(&self) -> usize {
        self.upward_graph.get_size_bytes() + self.edge_waypoints.get_size_bytes()
    }

    /// The waypoints of the edge from `tail_id` to `head_id`. An original edge is a direct path. A
    /// shortcut is the concatenation of two upward edges of its middle node, the first reversed.
    fn unpack_edge(
        &self,
        tail_id: usize,
        middle_id: Option<usize>,
        head_id: usize,
    ) -> Vec<PackedPoint> {
        let SubgoalGraph { geometry, edges } = &self.upward_graph;
        let Some(middle_id) = middle_id else {
            let [tail, head] = [tail_id, head_id].map(|node_id| geometry.get_point(node_id));
            let turning_point = G::get_turning_point(tail, head);
            let mut waypoints = [tail, turning_point, head].map(PackedPoint::new).to_vec();
            waypoints.dedup();
            return waypoints;
        };
        let [middle_to_tail, middle_to_head] = [tail_id, head_id].map(|endpoint_id| {
            let edge_id = edges
                .get_range(middle_id)
                .find(|&edge_id| edges.items[edge_id].head.get_node_id() == endpoint_id)
                .expect("the middle node of a shortcut has an upward edge to each endpoint");
            &self.edge_waypoints[edge_id]
        });
        // Omit the middle node if the path does not turn there.
        let [previous, middle, next] =
            [middle_to_tail[1], middle_to_head[0], middle_to_head[1]].map(PackedPoint::to_point);
        let is_collinear = (middle.x - previous.x) * (next.y - middle.y)
            == (middle.y - previous.y) * (next.x - middle.x);
        let first_half = middle_to_tail[1..].iter().rev();
        first_half.chain(&middle_to_head[usize::from(is_collinear)..]).copied().collect()
    }
}
