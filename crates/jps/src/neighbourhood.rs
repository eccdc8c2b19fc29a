//! The pruning rules, applied to each cell of a grid.
//!
//! After a move into a cell, a neighbour is *pruned* if the parent has a path to it that avoids the
//! cell and is shorter, or equally short and canonical. The neighbours that remain when there are
//! no obstacles are *natural*. Any others remain only because of an obstacle, and are *forced*.
//!
//! The rules depend only on which of the eight neighbours are free. So each cell stores those as a
//! bit mask, which indexes the arrays of a [`PruningTable`].

use pathlab_core::{Direction, DirectionSet, Grid, Moves, Point, Region};
use pathlab_search::{PaddedLayout, PruningTable};

use crate::expander::{JumpNode, SuccessorKey};

/// The free neighbours of each cell, and the pruning rules of the movement model.
pub struct NeighbourhoodMap {
    pub moves: Moves,
    pub pruning: &'static PruningTable,
    pub layout: PaddedLayout,
    /// For each cell, its free neighbours as the bits of a [`DirectionSet`].
    free_masks: Vec<u8>,
    /// For each cell, whether a free neighbour has a different cost. Empty on a uniform-cost grid.
    cost_boundaries: Vec<bool>,
}

impl NeighbourhoodMap {
    /// The position of the stop mask in the flags of [`Self::build_row_encoder`].
    pub const STOP_FLAGS_SHIFT: usize = 4;

    pub fn new(grid: &Grid, moves: Moves) -> Self {
        let layout = PaddedLayout::new(grid);
        Self {
            moves,
            pruning: PruningTable::from_moves(moves),
            layout,
            free_masks: layout.build_neighbourhood_table(grid),
            cost_boundaries: Vec::new(),
        }
    }

    /// Makes jumps stop also at each cell whose id satisfies `is_cost_boundary`.
    pub fn with_cost_boundaries(self, is_cost_boundary: impl Fn(usize) -> bool) -> Self {
        let cost_boundaries = (0..self.layout.get_cell_count()).map(is_cost_boundary).collect();
        Self { cost_boundaries, ..self }
    }

    /// Updates the neighbourhoods after `grid` has changed inside `changed_regions`. On terrain,
    /// `is_cost_boundary` is called as in [`Self::with_cost_boundaries`].
    pub fn repair_masks(
        &mut self,
        grid: &Grid,
        changed_regions: &[Region],
        is_cost_boundary: impl Fn(usize) -> bool,
    ) {
        for &region in changed_regions {
            self.layout.visit_neighbourhoods(grid, region, |cell_id, free_mask| {
                self.free_masks[cell_id] = free_mask;
                if let Some(entry) = self.cost_boundaries.get_mut(cell_id) {
                    *entry = is_cost_boundary(cell_id);
                }
            });
        }
    }

    pub fn has_terrain(&self) -> bool {
        !self.cost_boundaries.is_empty()
    }

    pub fn get_size_bytes(&self) -> usize {
        self.free_masks.len() + self.cost_boundaries.len()
    }

    #[inline(always)]
    pub fn get_legal_moves(&self, cell_id: usize) -> DirectionSet {
        DirectionSet(self.pruning.legal_move_masks[usize::from(self.free_masks[cell_id])])
    }

    /// The directions of the natural and forced neighbours of a cell that was entered by
    /// `last_move`.
    #[inline(always)]
    pub fn get_successor_moves(&self, cell_id: usize, last_move: Direction) -> DirectionSet {
        let free_mask = usize::from(self.free_masks[cell_id]);
        DirectionSet(self.pruning.successor_masks[last_move as usize][free_mask])
    }

    /// The same as a [`SuccessorKey`], for a node whose id is a cell id.
    #[inline(always)]
    pub fn get_successor_key(&self, node: JumpNode) -> SuccessorKey {
        self.get_successor_moves(node.get_id(), node.get_last_move()).0.into()
    }

    /// The node of `start`, whose last move is unused, and its legal moves.
    #[inline(always)]
    pub fn create_start(&self, start: Point) -> (JumpNode, SuccessorKey) {
        let cell_id = self.layout.get_cell_id(start);
        (JumpNode::new(cell_id, Direction::West), self.get_legal_moves(cell_id).0.into())
    }

    /// The cells that have a forced neighbour after some move, in increasing order.
    pub fn iter_corner_ids(&self) -> impl Iterator<Item = usize> {
        (0..self.free_masks.len()).filter(|&cell_id| self.get_forcing_moves(cell_id).0 != 0)
    }

    /// Takes up to `max_steps` in the diagonal `direction`, whose first step must be legal. Returns
    /// the number of steps, and whether the last cell has a forced neighbour or is at that limit.
    #[inline(always)]
    pub fn follow_diagonal(
        &self,
        mut cell_id: usize,
        direction: Direction,
        max_steps: u32,
    ) -> (u32, bool) {
        let cell_offset = self.layout.get_offset(direction);
        for step_count in 1..max_steps {
            cell_id = cell_id.wrapping_add_signed(cell_offset);
            let is_jump_point = self.has_forced_neighbour(cell_id, direction);
            if is_jump_point || !self.get_legal_moves(cell_id).contains(direction) {
                return (step_count, is_jump_point);
            }
        }
        (max_steps, true)
    }

    /// The cells that legal moves in `direction` lead to, one after another, from `from`.
    #[inline(always)]
    pub fn iter_ray(&self, from: Point, direction: Direction) -> impl Iterator<Item = Point> {
        let mut point = from;
        std::iter::from_fn(move || {
            let is_legal = self.get_legal_moves(self.layout.get_cell_id(point)).contains(direction);
            is_legal.then(|| point = point.step(direction)).map(|()| point)
        })
    }

    /// The moves into a cell after which it has a forced neighbour.
    #[inline(always)]
    pub fn get_forcing_moves(&self, cell_id: usize) -> DirectionSet {
        DirectionSet(self.pruning.forced_neighbour_masks[usize::from(self.free_masks[cell_id])])
    }

    /// Whether a cell has a forced neighbour after the move `diagonal` into it. That is possible
    /// only under movement models that cut corners.
    #[inline(always)]
    pub fn has_forced_neighbour(&self, cell_id: usize, diagonal: Direction) -> bool {
        self.pruning.has_diagonal_forced_neighbours
            && self.get_forcing_moves(cell_id).contains(diagonal)
    }

    /// The directions of the jumps that stop at a cell. Every jump stops on a cost boundary.
    #[inline(always)]
    pub fn get_stop_mask(&self, cell_id: usize) -> DirectionSet {
        match self.cost_boundaries.get(cell_id) {
            Some(true) => self.get_legal_moves(cell_id).get_opposites(),
            _ => self.get_forcing_moves(cell_id),
        }
    }

    /// Whether each of `step_count` moves in `direction` from `from` is legal.
    #[inline(always)]
    pub fn is_segment_legal(&self, from: Point, direction: Direction, step_count: u32) -> bool {
        (0..step_count as i32).all(|step| {
            self.get_legal_moves(self.layout.get_cell_id(from.jump(direction, step)))
                .contains(direction)
        })
    }

    #[inline(always)]
    pub fn has_blocked_neighbour(&self, cell_id: usize) -> bool {
        self.free_masks[cell_id] != u8::MAX
    }

    /// Whether a cell and its eight neighbours are all free and have the same cost.
    #[inline(always)]
    pub fn is_uniform_interior(&self, cell_id: usize) -> bool {
        !self.has_blocked_neighbour(cell_id) && self.cost_boundaries.get(cell_id) != Some(&true)
    }

    /// Returns a function of `(y, row_flags)` that writes one byte of flags for each cell of row
    /// `y`. The low four bits are the illegal straight moves, and the high four bits are the
    /// straight directions of [`Self::get_stop_mask`].
    pub fn build_row_encoder(&self) -> impl Fn(i32, &mut [u8]) {
        let pack_flags = |legal_mask: u8, stop_mask: u8| {
            !legal_mask & 0b1111 | stop_mask << Self::STOP_FLAGS_SHIFT
        };
        let mut flags_by_free_mask: [u8; 256] = std::array::from_fn(|free_mask| {
            pack_flags(
                self.pruning.legal_move_masks[free_mask],
                self.pruning.forced_neighbour_masks[free_mask],
            )
        });
        // No jump starts at or reaches a blocked cell, so it needs no flags.
        flags_by_free_mask[0] = 0;
        move |y, row_flags| {
            let first_id = self.layout.get_cell_id(Point::new(0, y));
            for (flags, &free_mask) in row_flags.iter_mut().zip(&self.free_masks[first_id..]) {
                *flags = flags_by_free_mask[usize::from(free_mask)];
            }
            let row_boundaries =
                self.cost_boundaries.get(first_id..first_id + row_flags.len()).unwrap_or_default();
            for x in (0..row_boundaries.len()).filter(|&x| row_boundaries[x]) {
                let cell_id = first_id + x;
                row_flags[x] =
                    pack_flags(self.get_legal_moves(cell_id).0, self.get_stop_mask(cell_id).0);
            }
        }
    }
}
