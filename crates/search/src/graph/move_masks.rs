//! The legal moves of every cell, precomputed as one byte per cell.

use std::array;
use std::sync::OnceLock;

use pathlab_core::{Direction, DirectionSet, Grid, Moves, Region};

use crate::arch::simd::prefetch_element;
use crate::graph::components::Components;
use crate::graph::layout::{PaddedLayout, build_neighbourhood_grid};

/// The legal moves under `moves`, by neighbourhood. Only the models in use are evaluated, since each
/// takes about as long as loading the index of a small map.
fn get_masks_by_neighbourhood(moves: Moves) -> &'static [u8; 256] {
    static TABLES: [OnceLock<[u8; 256]>; Moves::ALL.len()] = [const { OnceLock::new() }; _];
    TABLES[moves as usize].get_or_init(|| {
        array::from_fn(|neighbourhood| {
            let (grid, centre) = build_neighbourhood_grid(&DirectionSet(neighbourhood as u8));
            let is_legal = |&direction: &Direction| moves.step(&grid, centre, direction).is_some();
            Direction::ALL.into_iter().filter(is_legal).collect::<DirectionSet>().0
        })
    })
}

/// The edges of the grid graph, without their costs, and its connected components.
pub struct MoveMasks {
    /// The movement model.
    pub moves: Moves,
    /// The mapping between coordinates and cell ids.
    pub layout: PaddedLayout,
    /// The connected components under `moves`.
    pub components: Components,
    /// By cell id, the legal moves as the bits of a [`DirectionSet`].
    masks: Vec<u8>,
    /// By direction, the change in cell id.
    offsets: [isize; 8],
}

impl MoveMasks {
    /// Computes the legal moves of every cell of `grid`.
    pub fn new(grid: &Grid, moves: Moves) -> Self {
        let layout = PaddedLayout::new(grid);
        let mut masks = layout.build_neighbourhood_table(grid);
        let mask_by_neighbourhood = get_masks_by_neighbourhood(moves);
        for entry in &mut masks {
            *entry = mask_by_neighbourhood[usize::from(*entry)];
        }
        let offsets = Direction::ALL.map(|direction| layout.get_offset(direction));
        Self { moves, layout, components: Components::new(grid, moves), masks, offsets }
    }

    /// Updates the moves and the components after `grid` has changed inside `changed_regions`.
    pub fn repair_masks(&mut self, grid: &Grid, changed_regions: &[Region]) {
        let mask_by_neighbourhood = get_masks_by_neighbourhood(self.moves);
        for &region in changed_regions {
            self.layout.visit_neighbourhoods(grid, region, |cell_id, neighbourhood| {
                self.masks[cell_id] = mask_by_neighbourhood[usize::from(neighbourhood)];
            });
        }
        self.components.repair_labels(grid, changed_regions);
    }

    /// Returns the heap memory in use, excluding the grid.
    pub fn get_size_bytes(&self) -> usize {
        self.masks.len() + self.components.get_size_bytes()
    }

    /// Returns the legal moves from `cell_id`.
    #[inline(always)]
    pub fn get_legal_moves(&self, cell_id: usize) -> DirectionSet {
        DirectionSet(self.masks[cell_id])
    }

    /// Like [`PaddedLayout::get_neighbour_id`], with a table lookup instead of a multiplication.
    #[inline(always)]
    pub fn get_neighbour_id(&self, cell_id: usize, direction: Direction) -> usize {
        cell_id.wrapping_add_signed(self.offsets[direction as usize])
    }

    #[inline(always)]
    pub(crate) fn prefetch_mask(&self, cell_id: usize) {
        prefetch_element(&self.masks, cell_id);
    }
}
