//! Single moves and their costs. HPA\* is not optimal, so floating-point costs suffice.

use pathlab_core::{Direction, DirectionSet, Moves, Point};
use pathlab_search::{Expander, GridExpander, PaddedLayout};

/// The edges of the grid, addressed by coordinates.
#[derive(Clone, Copy)]
pub struct StepModel<'a> {
    expander: &'a GridExpander,
    pub moves: Moves,
    layout: PaddedLayout,
    /// The lengths of a straight and of a diagonal step.
    step_lengths: [f64; 2],
    min_terrain_factor: f64,
}

impl<'a> StepModel<'a> {
    #[inline]
    pub fn new(expander: &'a GridExpander) -> Self {
        let move_masks = expander.get_move_masks();
        Self {
            expander,
            moves: move_masks.moves,
            layout: move_masks.layout,
            step_lengths: [1.0, move_masks.moves.get_diagonal_cost().to_f64()],
            min_terrain_factor: expander.get_min_terrain_factor(),
        }
    }

    #[inline(always)]
    pub fn get_legal_moves(&self, from: Point) -> DirectionSet {
        self.expander.get_move_masks().get_legal_moves(self.layout.get_cell_id(from))
    }

    /// The cost of a legal move.
    #[inline(always)]
    pub fn compute_step_cost(&self, from: Point, direction: Direction) -> f64 {
        self.step_lengths[usize::from(direction.is_diagonal())]
            * self.expander.compute_terrain_factor(self.layout.get_cell_id(from), direction)
    }

    /// The cost from `from` to `to` with no obstacles and the minimum cell cost everywhere.
    #[inline(always)]
    pub fn compute_lower_bound(&self, from: Point, to: Point) -> f64 {
        let (max_delta, min_delta) = from.get_sorted_deltas(to);
        let length = f64::from(max_delta - min_delta) + f64::from(min_delta) * self.step_lengths[1];
        length * self.min_terrain_factor
    }
}
