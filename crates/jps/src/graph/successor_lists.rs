//! The storage of the jump point graph, and the scan that computes one node's successor list.

use pathlab_core::huge_pages::copy_to_huge_page_vec;
use pathlab_core::{Direction, IndexFileError, IndexReader, IndexWriter, Point};
use pathlab_search::{PaddedLayout, Precision, Precision32, prefetch_element};

use crate::block_scan::BlockScanLocator;
use crate::expander::JumpNode;
use crate::graph::bounding_box::BoundingBox;
use crate::graph::corner_table::CornerTable;
use crate::graph::edge_block::{EdgeBlock, EdgeBoxes};
use crate::graph::reachability::compute_reachable_boxes;
use crate::locator::{JumpPointLocator, JumpStart};
use crate::neighbourhood::NeighbourhoodMap;

/// With its bitmaps, a graph of this size is no larger than the table of jump distances.
const MAX_BYTES_PER_CELL: usize = 7;
/// A graph of this size fits in the cache, however small the map is.
const MIN_SIZE_LIMIT_BYTES: usize = 64 << 10;
/// Scanning this many cells per cell of the map takes about twice as long as filling that table.
const MAX_SCANNED_CELLS_PER_CELL: usize = 400;

/// One corner in this many is scanned first, to predict whether the graph will exceed the limits.
const SAMPLE_STRIDE: usize = 31;
/// With fewer corners than this, a sample predicts too little.
const MIN_SAMPLED_CORNER_COUNT: usize = 32 * SAMPLE_STRIDE;

/// The start of the list of a slot that has no node, or whose list a patch has discarded.
pub const NO_LIST: u32 = 0;

pub fn get_max_graph_bytes(layout: PaddedLayout) -> usize {
    (MAX_BYTES_PER_CELL * layout.get_cell_count()).max(MIN_SIZE_LIMIT_BYTES)
}

/// See [`JumpPointGraph::direction_count`].
fn count_directions(neighbourhoods: &NeighbourhoodMap) -> usize {
    if neighbourhoods.pruning.has_diagonal_forced_neighbours { 8 } else { 4 }
}

/// A node of the graph is a corner and a move after which it has a forced neighbour. The node's id
/// is the corner's index.
pub struct JumpPointGraph {
    pub corners: CornerTable,
    /// The number of slots per corner: one for each direction that can have a forced neighbour.
    pub(super) direction_count: usize,
    /// By [`Self::get_slot`], the index of the first block of the node's list.
    pub(super) list_starts: Vec<u32>,
    /// The block at [`NO_LIST`] is an empty list.
    pub(super) blocks: Vec<EdgeBlock>,
    /// By slot, a box of the goals for which the node is needed. Empty without `bounding`.
    pub(super) node_boxes: Vec<BoundingBox>,
    /// By block, the same for each edge. Empty without `bounding=optimal`.
    pub(super) edge_boxes: Vec<EdgeBoxes>,
}

impl JumpPointGraph {
    /// Returns `None` if a table of jump distances would be smaller, or much faster to build.
    pub fn new(neighbourhoods: &NeighbourhoodMap, locator: &BlockScanLocator) -> Option<Self> {
        let layout = neighbourhoods.layout;
        let max_bytes = get_max_graph_bytes(layout);
        let max_scanned_count = MAX_SCANNED_CELLS_PER_CELL * layout.get_cell_count();
        // A corner has about two lists.
        let max_corner_count = max_bytes / (2 * size_of::<EdgeBlock>());
        let corner_ids: Vec<_> = neighbourhoods.iter_corner_ids().take(max_corner_count).collect();
        if corner_ids.len() == max_corner_count {
            return None;
        }

        let mut graph = Self::without_lists(neighbourhoods, &corner_ids);
        let (max_list_bytes, mut scanned_count) =
            (max_bytes.checked_sub(graph.get_size_bytes())?, 0);
        let (sample, others): (Vec<_>, Vec<_>) =
            (0..corner_ids.len()).partition(|index| index % SAMPLE_STRIDE == 0);
        let sample_scale =
            if corner_ids.len() < MIN_SAMPLED_CORNER_COUNT { 1 } else { SAMPLE_STRIDE };
        for (corner_indices, scale) in [(sample, sample_scale), (others, 1)] {
            for corner_index in corner_indices {
                for last_move in neighbourhoods.get_forcing_moves(corner_ids[corner_index]) {
                    let node = JumpNode::new(corner_index, last_move);
                    scanned_count += graph.compute_list(node, neighbourhoods, locator);
                }
                let list_bytes = size_of_val(graph.blocks.as_slice());
                if scale * scanned_count > max_scanned_count || scale * list_bytes > max_list_bytes
                {
                    return None;
                }
            }
        }
        Some(Self { blocks: copy_to_huge_page_vec(&graph.blocks), ..graph })
    }

    /// Creates the nodes at `corner_ids`, which must be all the corners.
    pub(super) fn without_lists(neighbourhoods: &NeighbourhoodMap, corner_ids: &[usize]) -> Self {
        let direction_count = count_directions(neighbourhoods);
        let mut empty_list = EdgeBlock::new();
        empty_list.finish_list(BoundingBox::EMPTY);
        Self {
            corners: CornerTable::new(neighbourhoods.layout, corner_ids),
            direction_count,
            list_starts: vec![NO_LIST; direction_count * corner_ids.len()],
            blocks: vec![empty_list],
            node_boxes: Vec::new(),
            edge_boxes: Vec::new(),
        }
    }

    /// Computes the boxes of `bounding=reachable`.
    pub fn with_reachable_boxes(self) -> Self {
        let scanned_boxes =
            (0..self.list_starts.len()).map(|slot| self.get_scanned_box(slot)).collect();
        let iter_successors = |slot| {
            let targets = self.get_list(slot).iter().flat_map(EdgeBlock::get_targets);
            targets.map(|&target| self.get_slot(target))
        };
        Self { node_boxes: compute_reachable_boxes(scanned_boxes, iter_successors), ..self }
    }

    pub fn write_tables(&self, writer: &mut IndexWriter) {
        self.corners.write_tables(writer);
        writer.write_table(&self.list_starts);
        writer.write_table(&self.blocks);
        writer.write_table(&self.node_boxes);
        writer.write_table(&self.edge_boxes);
    }

    pub fn read_tables(
        reader: &mut IndexReader,
        neighbourhoods: &NeighbourhoodMap,
    ) -> Result<Self, IndexFileError> {
        let corners = CornerTable::read_tables(reader, neighbourhoods.layout)?;
        let direction_count = count_directions(neighbourhoods);
        Ok(Self {
            list_starts: reader.read_table_of_length(direction_count * corners.count_corners())?,
            blocks: reader.read_table()?,
            node_boxes: reader.read_table()?,
            edge_boxes: reader.read_table()?,
            corners,
            direction_count,
        })
    }

    pub fn get_size_bytes(&self) -> usize {
        self.corners.get_size_bytes()
            + size_of_val(self.list_starts.as_slice())
            + size_of_val(self.blocks.as_slice())
            + size_of_val(self.node_boxes.as_slice())
            + size_of_val(self.edge_boxes.as_slice())
    }

    #[inline(always)]
    pub fn get_point(&self, node: JumpNode) -> Point {
        self.corners.get_point(node.get_id())
    }

    /// Starts loading the list of `node` into the cache, and returns the index of its first block.
    #[inline(always)]
    pub fn prefetch_list(&self, node: JumpNode) -> u32 {
        let block_index = self.list_starts[self.get_slot(node)];
        prefetch_element(&self.blocks, block_index as usize);
        if !self.edge_boxes.is_empty() {
            prefetch_element(&self.edge_boxes, block_index as usize);
        }
        block_index
    }

    #[inline(always)]
    pub fn get_block(&self, block_index: u32) -> &EdgeBlock {
        &self.blocks[block_index as usize]
    }

    pub(super) fn get_scanned_box(&self, slot: usize) -> BoundingBox {
        self.get_list(slot).last().expect("a list has a block").scanned_box
    }

    pub(super) fn get_list(&self, slot: usize) -> &[EdgeBlock] {
        let blocks = &self.blocks[self.list_starts[slot] as usize..];
        blocks.split_inclusive(|block| block.is_last).next().unwrap_or_default()
    }

    /// Returns `None` without `bounding=optimal`.
    #[inline(always)]
    pub fn get_edge_boxes(&self, block_index: u32) -> Option<&EdgeBoxes> {
        self.edge_boxes.get(block_index as usize)
    }

    /// Returns `false` only if a search for `goal` does not need `node`.
    #[inline(always)]
    pub fn may_reach(&self, node: JumpNode, goal: Point) -> bool {
        self.node_boxes.get(self.get_slot(node)).is_none_or(|node_box| node_box.contains(goal))
    }

    #[inline(always)]
    pub(super) fn get_slot(&self, node: JumpNode) -> usize {
        node.get_id() * self.direction_count + node.get_last_move() as usize
    }

    /// Stores the list of `node`, and returns the result of [`Self::scan_list`].
    pub(super) fn compute_list(
        &mut self,
        node: JumpNode,
        neighbourhoods: &NeighbourhoodMap,
        locator: &BlockScanLocator,
    ) -> usize {
        let (slot, mut blocks) = (self.get_slot(node), std::mem::take(&mut self.blocks));
        self.list_starts[slot] = blocks.len() as u32;
        let scanned_count = self.scan_list(node, neighbourhoods, locator, &mut blocks);
        self.blocks = blocks;
        scanned_count
    }

    /// Appends the list of `node` to `blocks`, by jumping from it with no length limit. The list depends
    /// only on the cells in and beside its box. Returns a measure of the work, in scanned cells.
    pub(super) fn scan_list(
        &self,
        node: JumpNode,
        neighbourhoods: &NeighbourhoodMap,
        locator: &BlockScanLocator,
        blocks: &mut Vec<EdgeBlock>,
    ) -> usize {
        /// The shortest scan takes as long as this many more cells would.
        const CELLS_PER_SCAN: usize = 56;
        let (layout, pruning) = (neighbourhoods.layout, neighbourhoods.pruning);
        let step_costs = Precision32::get_step_costs(neighbourhoods.moves);
        let corner = self.get_point(node);
        let mut block = EdgeBlock::new();
        let (mut scanned_box, mut scanned_count) = (BoundingBox::EMPTY, 0);
        let mut add_edge = |target: Point, last_move: Direction| {
            let corner_index = self.corners.get_index(layout.get_cell_id(target));
            let cost = step_costs.compute_distance(corner, target) as u32;
            if block.is_full() {
                blocks.push(std::mem::replace(&mut block, EdgeBlock::new()));
            }
            block.push_edge(JumpNode::new(corner_index, last_move), cost);
        };
        let mut record_jump = |end: Point, last_move: Direction, is_jump_point: bool| {
            scanned_box.include_point(end);
            if is_jump_point {
                add_edge(end, last_move);
            }
        };
        let mut scan_straight = |from: Point, direction: Direction| {
            let jump = locator
                .jump_straight(JumpStart::without_limit(layout.get_cell_id(from), from), direction);
            scanned_count += CELLS_PER_SCAN + jump.step_count as usize;
            (from.jump(direction, jump.step_count as i32), jump.is_jump_point)
        };

        record_jump(corner, node.get_last_move(), false);
        let moves =
            neighbourhoods.get_successor_moves(layout.get_cell_id(corner), node.get_last_move());
        for direction in moves {
            if !pruning.diagonal_directions.contains(direction) {
                let (end, is_jump_point) = scan_straight(corner, direction);
                record_jump(end, direction, is_jump_point);
                continue;
            }
            for point in neighbourhoods.iter_ray(corner, direction) {
                if neighbourhoods.has_forced_neighbour(layout.get_cell_id(point), direction) {
                    record_jump(point, direction, true);
                    break;
                }
                for straight in pruning.straight_scan_directions[direction as usize] {
                    let (end, is_jump_point) = scan_straight(point, straight);
                    record_jump(end, straight, is_jump_point);
                }
            }
        }
        block.finish_list(scanned_box);
        blocks.push(block);
        scanned_count
    }
}
