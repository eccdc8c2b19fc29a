//! For each cell, the corners that are visible from it along a tangent.

use std::cell::RefCell;

use pathlab_core::{Budget, BuildError, Grid, Point};
use pathlab_preprocessing::BuildPhase;
use pathlab_search::Corner;
use thread_local::ThreadLocal;

use crate::geometry::any_angle::shadowcasting::visit_visible_runs;
use crate::geometry::model::{TILE_SIDE, get_tile_bit_index};

/// The node id of a corner, and a mask of the cells in one tile from which it is visible.
type TileEntry = (u32, u64);

/// The visible corners of every cell, stored by tile.
pub struct VisibilityIndex {
    tiles_per_row: usize,
    tiles: Vec<Vec<TileEntry>>,
    entry_count: usize,
}

impl VisibilityIndex {
    pub fn new(
        grid: &Grid,
        corners: &[Corner],
        budget: &Budget,
        allocated_bytes: usize,
    ) -> Result<Self, BuildError> {
        // The tiles also cover the vertices on the right and bottom borders of the grid.
        let tiles_per_row = grid.width() / TILE_SIDE + 1;
        let tile_count = tiles_per_row * (grid.height() / TILE_SIDE + 1);

        // Each thread has one cell mask per tile. All masks are zero between corners.
        let thread_masks = ThreadLocal::<RefCell<Vec<u64>>>::new();
        let find_visible_tiles = |node_id: usize| -> Vec<(usize, u64)> {
            let cell_masks = &mut thread_masks.get_or(|| vec![0; tile_count].into()).borrow_mut();
            let mut tile_ids = Vec::new();
            visit_visible_runs(grid, corners[node_id], |first, last_x| {
                let (first_x, last_x, y) = (first.x as usize, last_x as usize, first.y as usize);
                for tile_column in first_x / TILE_SIDE..=last_x / TILE_SIDE {
                    let tile_id = y / TILE_SIDE * tiles_per_row + tile_column;
                    let tile_x = tile_column * TILE_SIDE;
                    let start_bit = first_x.saturating_sub(tile_x);
                    let end_bit = (last_x + 1 - tile_x).min(TILE_SIDE);
                    let run_mask = (1 << end_bit) - (1 << start_bit);
                    tile_ids.extend((cell_masks[tile_id] == 0).then_some(tile_id));
                    cell_masks[tile_id] |= run_mask << get_tile_bit_index(0, y);
                }
            });
            let take_mask = |tile_id: usize| (tile_id, std::mem::take(&mut cell_masks[tile_id]));
            tile_ids.into_iter().map(take_mask).collect()
        };

        let item_count = corners.len();
        let phase =
            BuildPhase { name: "computing visibility", item_count, allocated_bytes, budget };
        let mut index = Self { tiles_per_row, tiles: vec![Vec::new(); tile_count], entry_count: 0 };
        let mut node_id = 0;
        while node_id < item_count {
            let chunk = phase.build_next_chunk(
                node_id..item_count,
                index.get_size_bytes(),
                find_visible_tiles,
            )?;
            for visible_tiles in chunk {
                index.entry_count += visible_tiles.len();
                for (tile_id, cell_mask) in visible_tiles {
                    index.tiles[tile_id].push((node_id as u32, cell_mask));
                }
                node_id += 1;
            }
        }
        Ok(index)
    }

    /// An estimate, in which the factor 2 allows for the spare capacity of the vectors.
    pub fn get_size_bytes(&self) -> usize {
        size_of_val(self.tiles.as_slice()) + 2 * self.entry_count * size_of::<TileEntry>()
    }

    /// The node ids of the corners that are visible from the top-left vertex of `cell`.
    #[inline(always)]
    pub fn list_visible_corners(&self, cell: Point) -> impl Iterator<Item = usize> {
        let (x, y) = (cell.x as usize, cell.y as usize);
        let entries = &self.tiles[y / TILE_SIDE * self.tiles_per_row + x / TILE_SIDE];
        let bit_index = get_tile_bit_index(x, y);
        entries
            .iter()
            .filter(move |(_, cell_mask)| cell_mask >> bit_index & 1 != 0)
            .map(|&(node_id, _)| node_id as usize)
    }
}
