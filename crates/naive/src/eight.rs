//! The second post's A*: nodes by value, and the goal tested when it is selected.
//!
//! The post leaves out the neighbour order, the heuristic and the obstacle test. They come from
//! the movement model here, so under [`Moves::King`] this is the post's own search.

use pathlab_core::{
    Algorithm, Cost, Direction, Grid, Interrupted, Moves, NodeValues, Path, Probe, Query,
};

use crate::list::{self, ListNode};

/// `naive`: A* on scanned vectors, for every movement model.
pub struct Naive;

impl Algorithm for Naive {
    type Index = (Grid, Moves);
    type Scratch = ();

    fn name(&self) -> String {
        "naive".into()
    }

    fn supports(&self, _: Moves) -> bool {
        true
    }

    fn is_quadratic(&self) -> bool {
        true
    }

    fn counts_list_steps(&self) -> bool {
        true
    }

    fn supports_terrain(&self) -> bool {
        true
    }

    fn prepare(&self, grid: &Grid, moves: Moves) -> Self::Index {
        (grid.clone(), moves)
    }

    fn scratch(&self, _: &Self::Index) {}

    fn search(
        &self,
        (grid, moves): &Self::Index,
        (): &mut (),
        Query { start, goal }: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), Interrupted> {
        path.set_terrain(grid);
        if !grid.is_free(start) {
            return Ok(());
        }
        let f = moves.compute_lower_bound(grid, start, goal);
        let mut open_list = vec![ListNode { point: start, parent: None, g: Cost::ZERO, f }];
        let mut closed_list = Vec::new();

        while let Some(index) = list::find_min_f(&open_list, probe) {
            let current = list::remove_node(&mut open_list, index, probe);
            let (point, g) = (current.point, current.g);
            closed_list.push(current);
            if point == goal {
                list::trace_path(&closed_list, goal, path, probe);
                break;
            }
            probe.expanded(point)?;
            probe.report_values(|| {
                NodeValues::from_costs(g, moves.compute_lower_bound(grid, point, goal))
            });

            for direction in Direction::ALL {
                let Some(step_cost) = moves.step(grid, point, direction) else { continue };
                let neighbour = point.step(direction);
                if list::find_node(&closed_list, neighbour, probe).is_some() {
                    continue;
                }
                let g = g + step_cost;
                let h = moves.compute_lower_bound(grid, neighbour, goal);
                let node = ListNode { point: neighbour, parent: Some(point), g, f: g + h };
                match list::find_node(&open_list, neighbour, probe) {
                    None => open_list.push(node),
                    Some(index) if g < open_list[index].g => open_list[index] = node,
                    Some(_) => continue,
                }
                probe.generated(neighbour, || point);
                probe.report_values(|| NodeValues::from_costs(g, h));
            }
        }
        Ok(())
    }
}
