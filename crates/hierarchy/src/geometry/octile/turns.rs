//! Turn pruning for octile moves.
//!
//! Suppose that a path enters a subgoal from one neighbour and leaves to another, and that those
//! two directions are at most 90° apart. The path can then be shortened by bypassing the subgoal,
//! unless an obstacle corner lies between the two neighbours. Testing this takes one AND of two
//! bytes, and eliminates most shortcuts and most edge relaxations.

use std::array;
use std::sync::LazyLock;

use pathlab_core::{Direction, DirectionSet, Point, implement_fixed_codec};

/// The moves that can start an obstacle-free shortest path from `from` to `to`, as the bits of a
/// [`DirectionSet`]. There is at most one straight move and one diagonal move.
#[inline(always)]
pub fn compute_first_moves(from: Point, to: Point) -> u8 {
    let (dx, dy) = (to.x - from.x, to.y - from.y);
    let (east, south) = (u8::from(dx > 0), u8::from(dy > 0));
    let horizontal = u8::from(dx.abs() > dy.abs()) << (Direction::West as u8 + east);
    let vertical = u8::from(dy.abs() > dx.abs()) << (Direction::North as u8 + south);
    let diagonal = u8::from(dx != 0 && dy != 0) << (Direction::NorthWest as u8 + east + 2 * south);
    horizontal | vertical | diagonal
}

/// The convex obstacle corners at a cell, with one bit per diagonal direction. A bit is set if that
/// diagonal neighbour is blocked and both straight neighbours beside it are free.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct CornerMask(u8);

implement_fixed_codec!(CornerMask { 0 });

/// The position of the four diagonal directions in a [`DirectionSet`].
const DIAGONAL_SHIFT: u32 = 4;

/// The pruned moves, indexed by corner mask and then by the first moves of the reverse edge.
static PRUNED_MOVES: LazyLock<[[u8; 256]; 16]> = LazyLock::new(|| {
    array::from_fn(|corner_mask| {
        let corners = DirectionSet((corner_mask as u8) << DIAGONAL_SHIFT);
        let is_turn_suboptimal = |reverse_move: Direction, next_move: Direction| {
            let ((reverse_x, reverse_y), (next_x, next_y)) =
                (reverse_move.get_delta(), next_move.get_delta());
            let is_within_right_angle = reverse_x * next_x + reverse_y * next_y >= 0;
            let bisector = (reverse_x + next_x, reverse_y + next_y);
            let is_around_corner = corners.clone().any(|corner| corner.get_delta() == bisector);
            is_within_right_angle && !is_around_corner
        };
        array::from_fn(|reverse_first_moves| {
            let is_pruned = |&next_move: &Direction| {
                DirectionSet(reverse_first_moves as u8)
                    .any(|reverse_move| is_turn_suboptimal(reverse_move, next_move))
            };
            Direction::ALL.into_iter().filter(is_pruned).collect::<DirectionSet>().0
        })
    })
});

impl CornerMask {
    #[inline(always)]
    pub fn from_legal_moves(DirectionSet(legal_moves): DirectionSet) -> Self {
        // The legal horizontal moves (west and east) if `vertical` is legal too, and otherwise 0.
        let get_legal_pairs =
            |vertical: Direction| (legal_moves >> vertical as u8 & 1) * (legal_moves & 0b11);
        let both_sides_free =
            get_legal_pairs(Direction::North) | get_legal_pairs(Direction::South) << 2;
        let illegal_diagonals = !legal_moves >> DIAGONAL_SHIFT;
        Self(both_sides_free & illegal_diagonals)
    }

    pub fn is_subgoal(self) -> bool {
        self.0 != 0
    }

    /// The moves that cannot follow an edge whose reverse edge has `reverse_first_moves`.
    #[inline(always)]
    pub fn get_pruned_moves(self, reverse_first_moves: u8) -> u8 {
        // The mask removes the bounds check.
        PRUNED_MOVES[usize::from(self.0 & 0b1111)][usize::from(reverse_first_moves)]
    }
}
