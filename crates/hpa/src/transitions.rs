//! Selects the moves by which a path may leave a cluster.
//!
//! The choice depends only on the cells at a border, so the clusters on its two sides agree on it.

use pathlab_core::{Direction, Point, Region};

use crate::step_model::StepModel;

/// An entrance of this width gets a transition at each end, and a narrower one in the middle.
const MIN_WIDE_ENTRANCE: usize = 6;

/// Returns the first cell and the direction of each transition that leaves `region`, by cell.
pub fn list_transitions(step_model: &StepModel, region: Region) -> Vec<(Point, Direction)> {
    let mut transitions = Vec::new();
    for direction in Direction::STRAIGHT {
        let border: Vec<_> = get_border(region, direction).iter_points().collect();
        let is_blocked = |&cell: &Point| !step_model.get_legal_moves(cell).contains(direction);
        for entrance in border.split(is_blocked).filter(|entrance| !entrance.is_empty()) {
            transitions.extend(
                select_cells(step_model, entrance, direction).map(|cell| (cell, direction)),
            );
        }
        for cell in border {
            let is_leaving = |&diagonal: &Direction| !region.contains(cell.step(diagonal));
            let diagonals = iter_squeezing_moves(step_model, cell).filter(is_leaving);
            transitions.extend(diagonals.map(|diagonal| (cell, diagonal)));
        }
    }
    transitions.sort_unstable_by_key(|&(cell, direction)| (cell, direction as u8));
    transitions.dedup();
    transitions
}

/// The row or column of `region` that is farthest in the straight `direction`.
fn get_border(region: Region, direction: Direction) -> Region {
    match direction {
        Direction::West => Region { right: region.left + 1, ..region },
        Direction::East => Region { left: region.right - 1, ..region },
        Direction::North => Region { bottom: region.top + 1, ..region },
        _ => Region { top: region.bottom - 1, ..region },
    }
}

/// The paper's cells of `entrance`. On terrain it adds the cheapest crossing, such as a road, if
/// that is cheaper than theirs.
fn select_cells(
    step_model: &StepModel,
    entrance: &[Point],
    direction: Direction,
) -> impl Iterator<Item = Point> {
    let width = entrance.len();
    let indices = if width < MIN_WIDE_ENTRANCE { [width / 2; 2] } else { [0, width - 1] };
    let [first, second] = indices.map(|index| entrance[index]);
    let compute_round_trip_cost = |&cell: &Point| {
        step_model.compute_step_cost(cell, direction)
            + step_model.compute_step_cost(cell.step(direction), direction.get_opposite())
    };
    // Of equal crossings, `min_by` returns the first.
    let cheapest =
        ([first, second].into_iter().chain(entrance.iter().copied())).min_by(|left, right| {
            compute_round_trip_cost(left).total_cmp(&compute_round_trip_cost(right))
        });
    [first, second].into_iter().chain(cheapest)
}

/// The legal diagonal moves between two blocked cells. Two straight moves can replace any other.
fn iter_squeezing_moves(step_model: &StepModel, cell: Point) -> impl Iterator<Item = Direction> {
    let legal_moves = step_model.get_legal_moves(cell);
    legal_moves.clone().filter(move |diagonal| {
        let (dx, dy) = diagonal.get_delta();
        let is_component = |straight: Direction| [(dx, 0), (0, dy)].contains(&straight.get_delta());
        diagonal.is_diagonal() && !legal_moves.clone().any(is_component)
    })
}
