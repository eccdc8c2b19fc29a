//! Keeps the jump point graph correct while the map is patched.
//!
//! A patch discards each list whose scanned box it touches. The search expands a node that has no
//! list by scanning, as `jps` does, and the list is computed after that query. So a list that no
//! query uses costs nothing.

use pathlab_core::{RebuildRequired, Region};

use crate::block_scan::BlockScanLocator;
use crate::expander::JumpNode;
use crate::graph::box_index::BoxIndex;
use crate::graph::edge_block::EdgeBlock;
use crate::graph::successor_lists::{JumpPointGraph, NO_LIST, get_max_graph_bytes};
use crate::neighbourhood::NeighbourhoodMap;

/// The scanned cells that computing lists may spend, on average, per expansion that had no list. A
/// list in a large empty region is far more work than the bounded jumps of a short query, and is
/// worth that only if it is needed repeatedly.
const SCAN_CREDIT_PER_MISS: isize = 4000;

/// The graph is rebuilt when it has this many times as many corner indices as at the first patch.
const MAX_CORNER_GROWTH: usize = 4;
/// For that limit, a map is taken to start with at least one corner in this many cells.
const MAX_CELLS_PER_CORNER: usize = 64;

/// The state that a graph needs once its map has been patched.
pub struct GraphRepairer {
    /// The scanned box of each list, with its slot as the key.
    scanned_boxes: BoxIndex,
    max_corner_count: usize,
    /// The number of blocks that belong to discarded lists.
    unused_block_count: usize,
    /// See [`SCAN_CREDIT_PER_MISS`].
    scan_credit: isize,
}

impl GraphRepairer {
    pub fn new(graph: &JumpPointGraph, bounds: Region) -> Self {
        let mut scanned_boxes = BoxIndex::new(bounds);
        for slot in (0..graph.list_starts.len()).filter(|&slot| graph.list_starts[slot] != NO_LIST)
        {
            scanned_boxes.insert_box(graph.get_scanned_box(slot), slot as u32);
        }
        let corner_count =
            graph.corners.count_corners().max(bounds.count_cells().div_ceil(MAX_CELLS_PER_CORNER));
        let max_corner_count = MAX_CORNER_GROWTH * corner_count;
        Self { scanned_boxes, max_corner_count, unused_block_count: 0, scan_credit: 0 }
    }

    pub fn get_size_bytes(&self) -> usize {
        self.scanned_boxes.get_size_bytes()
    }

    /// Updates `graph` after the neighbourhoods of the cells in `region` have changed.
    pub fn repair_region(
        &mut self,
        graph: &mut JumpPointGraph,
        neighbourhoods: &NeighbourhoodMap,
        region: Region,
    ) -> Result<(), RebuildRequired> {
        self.scanned_boxes.remove_intersecting(region, |slot| {
            self.unused_block_count += graph.get_list(slot as usize).len();
            graph.list_starts[slot as usize] = NO_LIST;
        });
        // A paused search refers to blocks, and only a patch makes it begin again.
        if 2 * self.unused_block_count > graph.blocks.len().max(graph.corners.count_corners()) {
            self.compact_blocks(graph);
        }
        for point in region.iter_points() {
            let cell_id = neighbourhoods.layout.get_cell_id(point);
            if neighbourhoods.get_forcing_moves(cell_id).0 != 0 {
                graph.corners.insert_corner(cell_id, point);
            }
        }
        let corner_count = graph.corners.count_corners();
        graph.list_starts.resize(corner_count * graph.direction_count, NO_LIST);
        (corner_count <= self.max_corner_count).then_some(()).ok_or(RebuildRequired)
    }

    /// Computes the lists of `unlisted_nodes`, as far as the limits on time and memory allow.
    pub fn compute_lists(
        &mut self,
        graph: &mut JumpPointGraph,
        neighbourhoods: &NeighbourhoodMap,
        locator: &BlockScanLocator,
        unlisted_nodes: &[JumpNode],
    ) {
        let max_block_count = get_max_graph_bytes(neighbourhoods.layout) / size_of::<EdgeBlock>();
        self.scan_credit += SCAN_CREDIT_PER_MISS * unlisted_nodes.len() as isize;
        for &node in unlisted_nodes {
            let used_block_count = graph.blocks.len() - self.unused_block_count;
            if self.scan_credit < 0 || used_block_count >= max_block_count {
                break;
            }
            let slot = graph.get_slot(node);
            if graph.list_starts[slot] == NO_LIST {
                self.scan_credit -= graph.compute_list(node, neighbourhoods, locator) as isize;
                self.scanned_boxes.insert_box(graph.get_scanned_box(slot), slot as u32);
            }
        }
    }

    /// Frees the blocks of the discarded lists.
    fn compact_blocks(&mut self, graph: &mut JumpPointGraph) {
        let mut blocks = Vec::with_capacity(graph.blocks.len());
        blocks.push(*graph.get_block(NO_LIST));
        for slot in 0..graph.list_starts.len() {
            if graph.list_starts[slot] != NO_LIST {
                let list_start = blocks.len() as u32;
                blocks.extend_from_slice(graph.get_list(slot));
                graph.list_starts[slot] = list_start;
            }
        }
        (graph.blocks, self.unused_block_count) = (blocks, 0);
    }
}
