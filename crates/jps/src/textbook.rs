//! Jump Point Search with no optimisation (Harabor and Grastien, "Online Graph Pruning for
//! Pathfinding on Grid Maps", 2011), adapted to moves that do not cut corners.
//!
//! It is A* in which [`identify_successors`] replaces the neighbours of a cell with jump points.
//! A *natural* neighbour is one that a canonical path continues to if there are no obstacles.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use pathlab_core::{
    Algorithm, Budget, BuildError, Cost, Grid, Interrupted, Moves, NodeValues, Path, Point, Probe,
    Query, check_support, prepare_or_panic,
};

/// `jps-textbook`: Jump Point Search with no optimisation, written to be read.
pub struct JpsTextbook;

/// A direction, as the change `(dx, dy)` of one move.
type Delta = (i32, i32);

const ALL_DIRECTIONS: [Delta; 8] =
    [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)];

fn get_neighbour(cell: Point, (dx, dy): Delta) -> Point {
    Point::new(cell.x + dx, cell.y + dy)
}

/// A move needs a free target cell. A diagonal move also needs both cells beside it to be free.
fn is_legal_move(grid: &Grid, cell: Point, (dx, dy): Delta) -> bool {
    [(dx, dy), (dx, 0), (0, dy)].into_iter().all(|delta| grid.is_free(get_neighbour(cell, delta)))
}

/// The perpendicular directions in which `cell` has a *forced neighbour* after the straight move
/// `(dx, dy)`. Below, the obstacle blocks the diagonal move from the parent `p` to `n`, so the
/// shortest path from `p` to `n` passes through the cell `c`.
///
/// ```text
/// # n
/// p c
/// ```
fn find_forced_directions(
    grid: &Grid,
    cell: Point,
    (dx, dy): Delta,
) -> impl Iterator<Item = Delta> {
    let parent = get_neighbour(cell, (-dx, -dy));
    let is_forced = move |&side: &Delta| {
        grid.is_free(get_neighbour(cell, side)) && !grid.is_free(get_neighbour(parent, side))
    };
    [(dy, dx), (-dy, -dx)].into_iter().filter(is_forced)
}

/// The directions that remain after *pruning*: those of the natural and the forced neighbours.
fn prune_directions(grid: &Grid, cell: Point, parent: Option<Point>) -> Vec<Delta> {
    let Some(parent) = parent else { return ALL_DIRECTIONS.into() };
    let (dx, dy) = ((cell.x - parent.x).signum(), (cell.y - parent.y).signum());
    if dx != 0 && dy != 0 {
        // A diagonal move has three natural neighbours and, without corner cutting, no forced one.
        return vec![(dx, 0), (0, dy), (dx, dy)];
    }
    // A straight move has one natural neighbour. Each forced neighbour beside the cell also forces
    // the diagonal neighbour ahead of it.
    let forced_directions = find_forced_directions(grid, cell, (dx, dy))
        .flat_map(|(side_x, side_y)| [(side_x, side_y), (side_x + dx, side_y + dy)]);
    forced_directions.chain([(dx, dy)]).collect()
}

/// The paper's `jump`: the first *jump point* after `cell` in the direction `(dx, dy)`, or `None`
/// at a dead end. The paper's tail recursion is a loop here, to bound the depth of the stack.
fn find_jump_point(grid: &Grid, mut cell: Point, (dx, dy): Delta, goal: Point) -> Option<Point> {
    while is_legal_move(grid, cell, (dx, dy)) {
        cell = get_neighbour(cell, (dx, dy));
        let is_jump_point = if dx != 0 && dy != 0 {
            find_jump_point(grid, cell, (dx, 0), goal).is_some()
                || find_jump_point(grid, cell, (0, dy), goal).is_some()
        } else {
            find_forced_directions(grid, cell, (dx, dy)).next().is_some()
        };
        if cell == goal || is_jump_point {
            return Some(cell);
        }
    }
    None
}

/// The jump point, if there is one, in each direction that remains after pruning.
fn identify_successors(
    grid: &Grid,
    cell: Point,
    parent: Option<Point>,
    goal: Point,
) -> impl Iterator<Item = Point> {
    prune_directions(grid, cell, parent)
        .into_iter()
        .filter_map(move |direction| find_jump_point(grid, cell, direction, goal))
}

impl Algorithm for JpsTextbook {
    type Index = Grid;
    type Scratch = ();

    fn name(&self) -> String {
        "jps-textbook".into()
    }

    fn supports(&self, moves: Moves) -> bool {
        moves == Moves::Octile
    }

    fn prepare(&self, grid: &Grid, moves: Moves) -> Self::Index {
        prepare_or_panic(self, grid, moves)
    }

    fn prepare_within(&self, grid: &Grid, moves: Moves, _: &Budget) -> Result<Grid, BuildError> {
        check_support(self, grid, moves).map(|()| grid.clone())
    }

    fn scratch(&self, _: &Grid) {}

    fn search(
        &self,
        grid: &Grid,
        (): &mut (),
        Query { start, goal }: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), Interrupted> {
        if !grid.is_free(start) || !grid.is_free(goal) {
            return Ok(());
        }
        // The best g-value and the parent of each generated jump point.
        let mut nodes = HashMap::from([(start, (Cost::ZERO, None))]);
        // Entries are (f, g, cell). The heap pops the minimum f, and the maximum g among ties.
        let start_f = Moves::Octile.compute_distance(start, goal);
        let mut open_list = BinaryHeap::from([(Reverse(start_f), Cost::ZERO, start)]);

        while let Some((_, g, cell)) = open_list.pop() {
            let (best_g, parent) = nodes[&cell];
            if cell == goal {
                path.trace_back(goal, |cell| nodes[&cell].1);
                break;
            }
            if g > best_g {
                continue; // A stale entry: a cheaper path to `cell` was found after it was pushed.
            }
            probe.expanded(cell)?;
            probe.report_values(|| {
                NodeValues::from_costs(g, Moves::Octile.compute_distance(cell, goal))
            });
            for successor in identify_successors(grid, cell, parent, goal) {
                let successor_g = g + Moves::Octile.compute_distance(cell, successor);
                if nodes.get(&successor).is_none_or(|&(old_g, _)| successor_g < old_g) {
                    nodes.insert(successor, (successor_g, Some(cell)));
                    let h = Moves::Octile.compute_distance(successor, goal);
                    let f = successor_g + h;
                    open_list.push((Reverse(f), successor_g, successor));
                    probe.generated(successor, || cell);
                    probe.report_values(|| NodeValues::from_costs(successor_g, h));
                }
            }
        }
        Ok(())
    }
}
