//! The *direct paths* between two cells, which take all their steps in one direction and then all in
//! another. Without obstacles or terrain, both orders are optimal.

use pathlab_core::{Direction, Moves, Point};

/// A direction and a number of steps.
pub type Segment = (Direction, u32);

/// Returns the straight and the diagonal segment from `from` to `to`, or under [`Moves::Four`] the
/// horizontal and the vertical one. Either can have no steps.
#[inline(always)]
pub fn get_direct_segments(moves: Moves, from: Point, to: Point) -> [Segment; 2] {
    let (dx, dy) = (to.x - from.x, to.y - from.y);
    if moves == Moves::Four {
        let [horizontal, _] = Direction::get_octant_directions(dx, 0);
        let [vertical, _] = Direction::get_octant_directions(0, dy);
        return [(horizontal, dx.unsigned_abs()), (vertical, dy.unsigned_abs())];
    }
    let [straight, diagonal] = Direction::get_octant_directions(dx, dy);
    let (max_delta, min_delta) = from.get_sorted_deltas(to);
    [(straight, max_delta - min_delta), (diagonal, min_delta)]
}
