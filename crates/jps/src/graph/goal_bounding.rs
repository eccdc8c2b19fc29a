//! The boxes of `bounding=optimal`: goal bounding on jump points (Hu and others, "Regarding Goal
//! Bounding and Jump Point Search", 2021).
//!
//! Dijkstra's algorithm runs from every corner. Each edge of the corner's nodes gets the bounding box
//! of the cells to which an optimal path begins with that edge, and a search follows the edge only if
//! the box contains its goal. The paper has one box for all the edges that begin with the same move.

use pathlab_core::huge_pages::copy_to_huge_page_vec;
use pathlab_core::{Budget, BuildError, Grid};
use pathlab_preprocessing::BuildPhase;
use pathlab_search::GridExpander;

use crate::block_scan::BlockScanLocator;
use crate::expander::JumpNode;
use crate::graph::bounding_box::BoundingBox;
use crate::graph::edge_block::{EdgeBlock, EdgeBoxes};
use crate::graph::optimal_boxes::OptimalBoxes;
use crate::graph::successor_lists::JumpPointGraph;
use crate::neighbourhood::NeighbourhoodMap;

/// The memory of the neighbourhoods, the bitmaps and the edges of the grid.
const GRID_BYTES_PER_CELL: usize = 5;
/// The memory of the tables that have an entry for each corner or slot.
const BYTES_PER_CORNER: usize = 160;

/// The successor list of one node, with its boxes.
struct BoundedList {
    node: JumpNode,
    node_box: BoundingBox,
    blocks: Vec<EdgeBlock>,
    edge_boxes: Vec<EdgeBoxes>,
}

impl BoundedList {
    /// The memory of the list, and of its copy in the graph.
    fn get_build_bytes(&self) -> usize {
        size_of::<Self>() + 2 * (size_of_val(&*self.blocks) + size_of_val(&*self.edge_boxes))
    }
}

/// Builds the jump point graph with its boxes, whatever its size.
pub fn build_bounded_graph(
    grid: &Grid,
    neighbourhoods: &NeighbourhoodMap,
    locator: &BlockScanLocator,
    budget: &Budget,
) -> Result<JumpPointGraph, BuildError> {
    let (cell_count, corner_count) =
        (neighbourhoods.layout.get_cell_count(), neighbourhoods.iter_corner_ids().count());
    let allocated_bytes = GRID_BYTES_PER_CELL * cell_count + BYTES_PER_CORNER * corner_count;
    let phase = BuildPhase {
        name: "computing goal bounds",
        item_count: corner_count,
        allocated_bytes,
        budget,
    };
    budget.check_limits(phase.allocated_bytes)?;
    let corner_ids: Vec<_> = neighbourhoods.iter_corner_ids().collect();
    let graph = JumpPointGraph::without_lists(neighbourhoods, &corner_ids);
    let expander = GridExpander::new(grid, neighbourhoods.moves);
    let build_lists = |boxes: &mut OptimalBoxes, corner_index| {
        boxes.compute_boxes(graph.corners.get_point(corner_index));
        (neighbourhoods.get_forcing_moves(corner_ids[corner_index]))
            .map(|last_move| JumpNode::new(corner_index, last_move))
            .map(|node| build_list(&graph, node, boxes, neighbourhoods, locator))
            .collect::<Vec<_>>()
    };
    let lists = phase.with_scratch_bytes(OptimalBoxes::estimate_bytes(&expander)).build_all_items(
        || OptimalBoxes::new(neighbourhoods, &expander),
        build_lists,
        |lists| lists.iter().map(BoundedList::get_build_bytes).sum(),
    )?;
    Ok(store_lists(graph, lists.into_iter().flatten()))
}

/// `boxes` must be those of the corner of `node`.
fn build_list(
    graph: &JumpPointGraph,
    node: JumpNode,
    boxes: &OptimalBoxes,
    neighbourhoods: &NeighbourhoodMap,
    locator: &BlockScanLocator,
) -> BoundedList {
    let mut scanned_blocks = Vec::new();
    graph.scan_list(node, neighbourhoods, locator, &mut scanned_blocks);
    // An edge that no optimal path begins with has no box, and is removed.
    let edges: Vec<_> = (scanned_blocks.iter())
        .flat_map(|block| block.get_targets().iter().zip(block.costs))
        .filter_map(|(&target, cost)| {
            Some((target, cost, boxes.get_jump_box(graph.get_point(target))?))
        })
        .collect();
    let block_count = edges.len().div_ceil(EdgeBlock::CAPACITY).max(1);
    let mut blocks = vec![EdgeBlock::new(); block_count];
    let mut edge_boxes = vec![[BoundingBox::EMPTY; _]; block_count];
    for (index, (target, cost, edge_box)) in edges.into_iter().enumerate() {
        blocks[index / EdgeBlock::CAPACITY].push_edge(target, cost);
        edge_boxes[index / EdgeBlock::CAPACITY][index % EdgeBlock::CAPACITY] = edge_box;
    }
    blocks[block_count - 1].finish_list(scanned_blocks[scanned_blocks.len() - 1].scanned_box);

    let corner = graph.get_point(node);
    let mut node_box = BoundingBox::from_point(corner);
    let corner_id = neighbourhoods.layout.get_cell_id(corner);
    for direction in neighbourhoods.get_successor_moves(corner_id, node.get_last_move()) {
        node_box
            .include_box(boxes.get_jump_box(corner.step(direction)).unwrap_or(BoundingBox::EMPTY));
    }
    BoundedList { node, node_box, blocks, edge_boxes }
}

fn store_lists(
    mut graph: JumpPointGraph,
    lists: impl Iterator<Item = BoundedList>,
) -> JumpPointGraph {
    graph.node_boxes = vec![BoundingBox::EMPTY; graph.list_starts.len()];
    graph.edge_boxes = vec![[BoundingBox::EMPTY; _]; graph.blocks.len()];
    for BoundedList { node, node_box, blocks, edge_boxes } in lists {
        let slot = graph.get_slot(node);
        (graph.list_starts[slot], graph.node_boxes[slot]) = (graph.blocks.len() as u32, node_box);
        graph.blocks.extend(blocks);
        graph.edge_boxes.extend(edge_boxes);
    }
    JumpPointGraph { blocks: copy_to_huge_page_vec(&graph.blocks), ..graph }
}
