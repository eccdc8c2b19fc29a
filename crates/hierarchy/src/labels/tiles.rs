//! The labels of all cells, stored by tiles of 8×8 cells.
//!
//! The *access nodes* of a cell are the subgoals that it reaches directly, and its label is the
//! pruned union of their labels. Nearby cells share most access nodes. So a tile stores each access
//! node once, with a mask of the cells that reach it and only those hubs that some cell needs. A
//! query then neither searches for access nodes nor reads their complete labels.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use pathlab_core::{
    Budget, BuildError, Grid, IndexFileError, IndexReader, IndexWriter, Point, Probe,
    implement_fixed_codec,
};
use pathlab_preprocessing::{BuildPhase, CsrArray};
use thread_local::ThreadLocal;

use crate::geometry::model::{Geometry, TILE_SIDE, get_tile_bit_index};
use crate::labels::subgoal_labels::{HubCandidate, LabelBuilder, SubgoalLabels};
use crate::packed::{MAX_NODE_COUNT, PackedCostNode, PackedPoint};

/// A subgoal that some cells of a tile reach directly.
#[derive(Clone, Copy, PartialEq, Eq)]
struct AccessNode {
    cell_mask: u64,
    point: PackedPoint,
    /// The end of this node's hubs among the tile's hubs, and the start of the next node's.
    hubs_end: u32,
}

implement_fixed_codec!(AccessNode { cell_mask, point, hubs_end });

/// The label of every cell.
#[derive(PartialEq, Eq)]
pub struct TiledLabels {
    tiles_per_row: usize,
    /// One row per tile.
    access_nodes: CsrArray<AccessNode>,
    /// One row per tile: the hubs of each access node, in ascending cost from that node.
    hubs: CsrArray<PackedCostNode>,
    /// For each item of `hubs`, its entry in the subgoal labels. Only path queries read it.
    entry_ids: Vec<u32>,
}

/// The label of one cell, as ranges of its tile's hubs.
#[derive(Default)]
pub struct CellLabel {
    /// The index of the tile's first hub in `hubs.items`. Hub indices are relative to it.
    tile_offset: usize,
    /// For each access node of the cell, the cost of the access edge and the indices of the hubs.
    segments: Vec<(u64, Range<u32>)>,
}

impl TiledLabels {
    pub fn new(
        grid: &Grid,
        geometry: &impl Geometry,
        labels: &SubgoalLabels,
        budget: &Budget,
        allocated_bytes: usize,
    ) -> Result<Self, BuildError> {
        let node_count = geometry.get_node_count();
        let (tiles_per_row, tile_count) = count_tiles(grid);
        let (access_index, access_index_bytes) =
            geometry.build_access_index(grid, budget, allocated_bytes)?;
        let builder_bytes = LabelBuilder::estimate_bytes(node_count);
        let phase = BuildPhase {
            name: "labelling cells",
            item_count: tile_count,
            allocated_bytes: allocated_bytes + access_index_bytes + builder_bytes,
            budget,
        };
        let builders = ThreadLocal::<RefCell<LabelBuilder>>::new();
        let build_tile = |tile_id: usize| {
            let (tile_column, tile_row) = (tile_id % tiles_per_row, tile_id / tiles_per_row);
            let top_left =
                Point::new((tile_column * TILE_SIDE) as i32, (tile_row * TILE_SIDE) as i32);
            let builder = builders.get_or(|| LabelBuilder::new(node_count).into());
            label_tile(grid, geometry, &access_index, labels, top_left, &mut builder.borrow_mut())
        };

        let mut tiles = Self {
            tiles_per_row,
            access_nodes: CsrArray::default(),
            hubs: CsrArray::default(),
            entry_ids: Vec::new(),
        };
        while tiles.hubs.get_row_count() < tile_count {
            let remaining_ids = tiles.hubs.get_row_count()..tile_count;
            for nodes in
                phase.build_next_chunk(remaining_ids, tiles.get_size_bytes(), build_tile)?
            {
                tiles.push_tile(&nodes, geometry, labels)?;
            }
        }
        Ok(tiles)
    }

    fn push_tile(
        &mut self,
        nodes: &[AccessNodeBuilder],
        geometry: &impl Geometry,
        labels: &SubgoalLabels,
    ) -> Result<(), BuildError> {
        let mut hub_count = 0;
        self.access_nodes.push_row(nodes.iter().map(|node| {
            hub_count += node.needed_entry_ids.len() as u32;
            AccessNode {
                cell_mask: node.cell_mask,
                point: PackedPoint::new(geometry.get_point(node.node_id)),
                hubs_end: hub_count,
            }
        }))?;
        // `scan_label` stores a hub index in the id field of a `PackedCostNode`.
        if hub_count as usize > MAX_NODE_COUNT {
            return Err(BuildError::TooLarge {
                quantity: "the number of hubs in a label",
                limit: MAX_NODE_COUNT as u64,
            });
        }
        let entry_ids = nodes.iter().flat_map(|node| &node.needed_entry_ids).copied();
        self.entry_ids.extend(entry_ids.clone());
        self.hubs.push_row(entry_ids.map(|entry_id| labels.entries.items[entry_id as usize].hub))
    }

    pub fn write_tables(&self, writer: &mut IndexWriter) {
        self.access_nodes.write_tables(writer);
        self.hubs.write_tables(writer);
        writer.write_table(&self.entry_ids);
    }

    pub fn read_tables(reader: &mut IndexReader, grid: &Grid) -> Result<Self, IndexFileError> {
        let (tiles_per_row, tile_count) = count_tiles(grid);
        let access_nodes = CsrArray::read_tables(reader, tile_count)?;
        let hubs = CsrArray::read_tables(reader, tile_count)?;
        let entry_ids = reader.read_table_of_length(hubs.items.len())?;
        Ok(Self { tiles_per_row, access_nodes, hubs, entry_ids })
    }

    pub fn get_size_bytes(&self) -> usize {
        self.access_nodes.get_size_bytes()
            + self.hubs.get_size_bytes()
            + size_of_val(self.entry_ids.as_slice())
    }

    /// Overwrites `label` with the label of `cell`.
    #[inline(always)]
    pub fn read_label(&self, geometry: &impl Geometry, cell: Point, label: &mut CellLabel) {
        let (x, y) = (cell.x as usize, cell.y as usize);
        let tile_id = y / TILE_SIDE * self.tiles_per_row + x / TILE_SIDE;
        let access_nodes = &self.access_nodes[tile_id];
        let CellLabel { tile_offset, segments } = label;
        *tile_offset = self.hubs.get_range(tile_id).start;
        segments.resize(access_nodes.len(), (0, 0..0));
        let (mut segment_count, mut hubs_start) = (0, 0);
        for node in access_nodes {
            // Branchless: write every segment, and advance only if `cell` reaches the node.
            let access_cost = geometry.compute_direct_cost(cell, node.point.to_point());
            segments[segment_count] = (access_cost, hubs_start..node.hubs_end);
            segment_count += (node.cell_mask >> get_tile_bit_index(x, y) & 1) as usize;
            hubs_start = node.hubs_end;
        }
        segments.truncate(segment_count);
    }

    /// Loads the first hub of each segment, so that those cache misses overlap. During a scan, each
    /// would wait for the mispredicted loop exit of the previous segment.
    #[inline(always)]
    pub fn prefetch_label(&self, label: &CellLabel) {
        for (_, hub_indices) in &label.segments {
            std::hint::black_box(self.hubs.items[label.tile_offset + hub_indices.start as usize]);
        }
    }

    /// Calls `visit_hub` for at least the hubs of `label` that cost less than `cost_limit`. The
    /// arguments are the hub's node id, and its cost from the cell packed with its index in
    /// `label`.
    #[inline(always)]
    pub fn scan_label(
        &self,
        label: &CellLabel,
        cost_limit: u64,
        probe: &mut impl Probe,
        mut visit_hub: impl FnMut(usize, PackedCostNode),
    ) {
        let tile_hubs = &self.hubs.items[label.tile_offset..];
        let mut visited_count = 0;
        for (access_cost, hub_indices) in &label.segments {
            let hub_indices = hub_indices.start as usize..hub_indices.end as usize;
            let hubs = hub_indices.clone().zip(&tile_hubs[hub_indices]);
            for (hub_index, hub) in hubs.take_while(|(_, hub)| hub.get_cost() < cost_limit) {
                visited_count += 1;
                let cost = access_cost + hub.get_cost();
                visit_hub(hub.get_node_id(), PackedCostNode::new(hub_index, cost));
            }
        }
        probe.list_steps(visited_count);
    }

    /// The node id of the hub at `hub_index` in `label`.
    #[inline(always)]
    pub fn get_hub_id(&self, label: &CellLabel, hub_index: usize) -> usize {
        self.hubs.items[label.tile_offset + hub_index].get_node_id()
    }

    /// The entry of the subgoal labels from which the hub at `hub_index` in `label` was copied.
    #[inline(always)]
    pub fn get_entry_id(&self, label: &CellLabel, hub_index: usize) -> usize {
        self.entry_ids[label.tile_offset + hub_index] as usize
    }
}

/// Returns the number of tiles in one row of `grid`, and in all of it.
fn count_tiles(grid: &Grid) -> (usize, usize) {
    let tiles_per_row = grid.width().div_ceil(TILE_SIDE);
    (tiles_per_row, tiles_per_row * grid.height().div_ceil(TILE_SIDE))
}

/// An access node of the tile that is being labelled.
struct AccessNodeBuilder {
    node_id: usize,
    cell_mask: u64,
    /// The id of the first entry in the node's label.
    first_entry_id: usize,
    /// For each entry in the node's label, whether the label of some cell includes it.
    is_entry_needed: Vec<Cell<bool>>,
    /// The needed entries in ascending cost. Empty until every cell has been labelled.
    needed_entry_ids: Vec<u32>,
}

/// Computes the label of each free cell in the tile at `top_left`, and returns the access nodes
/// that contribute a hub.
fn label_tile<G: Geometry>(
    grid: &Grid,
    geometry: &G,
    access_index: &G::AccessIndex,
    labels: &SubgoalLabels,
    top_left: Point,
    builder: &mut LabelBuilder,
) -> Vec<AccessNodeBuilder> {
    let mut nodes = Vec::<AccessNodeBuilder>::new();
    let cells = (0..TILE_SIDE * TILE_SIDE).map(|bit_index| {
        let (dx, dy) = (bit_index % TILE_SIDE, bit_index / TILE_SIDE);
        (bit_index, Point::new(top_left.x + dx as i32, top_left.y + dy as i32))
    });
    for (bit_index, cell) in cells.filter(|&(_, cell)| grid.is_free(cell)) {
        let mut node_index = 0;
        geometry.visit_access_edges(access_index, cell, |edge| {
            let node_id = edge.head.get_node_id();
            // Cells list their access nodes in a similar order, so search from the previous match.
            let mut search_order = (node_index..nodes.len()).chain(0..node_index);
            let existing_index = search_order.find(|&index| nodes[index].node_id == node_id);
            node_index = existing_index.unwrap_or_else(|| {
                let entry_ids = labels.get_entry_ids(node_id);
                nodes.push(AccessNodeBuilder {
                    node_id,
                    cell_mask: 0,
                    first_entry_id: entry_ids.start,
                    is_entry_needed: vec![false.into(); entry_ids.len()],
                    needed_entry_ids: Vec::new(),
                });
                nodes.len() - 1
            });
            nodes[node_index].cell_mask |= 1 << bit_index;
            builder.merge_label::<G>(labels, edge, node_index);
        });
        let get_needed_flag = |candidate: HubCandidate| {
            let node = &nodes[candidate.source_id as usize];
            &node.is_entry_needed[candidate.entry_id as usize - node.first_entry_id]
        };
        builder.drain_unpruned_hubs(
            labels,
            |candidate| get_needed_flag(candidate).get(),
            |_, candidate| get_needed_flag(candidate).set(true),
        );
    }
    for AccessNodeBuilder { first_entry_id, is_entry_needed, needed_entry_ids, .. } in &mut nodes {
        let entries = (*first_entry_id as u32..).zip(&*is_entry_needed);
        needed_entry_ids.extend(
            entries.filter_map(|(entry_id, is_needed)| is_needed.get().then_some(entry_id)),
        );
        needed_entry_ids
            .sort_unstable_by_key(|&entry_id| labels.entries.items[entry_id as usize].hub);
    }
    nodes.retain(|node| !node.needed_entry_ids.is_empty());
    // Segments in order of length make the loop exits of a scan easier to predict.
    nodes.sort_by_key(|node| node.needed_entry_ids.len());
    nodes
}
