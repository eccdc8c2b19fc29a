//! The first post's A*, written for a robot car park: four moves, and heap-allocated nodes.

use pathlab_core::{
    Algorithm, Budget, BuildError, Cost, Direction, Grid, Interrupted, Moves, NodeValues, Path,
    Point, Probe, Query, check_support, prepare_or_panic,
};

use crate::list::{self, ListNode};

/// The post's order: left, right, up, down.
const NEIGHBOURS: [Direction; 4] =
    [Direction::West, Direction::East, Direction::North, Direction::South];

/// `naive-4`: four-way A* on scanned vectors of boxed nodes.
///
/// As in the post, neither endpoint needs to be free, so a path may begin or end in a parking bay
/// that cannot be driven through. Unlike the post's paths, these include the start.
pub struct NaiveFour;

impl Algorithm for NaiveFour {
    type Index = Grid;
    type Scratch = ();

    fn name(&self) -> String {
        "naive-4".into()
    }

    fn supports(&self, moves: Moves) -> bool {
        moves == Moves::Four
    }

    fn is_quadratic(&self) -> bool {
        true
    }

    fn counts_list_steps(&self) -> bool {
        true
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
        if !grid.contains(start) {
            return Ok(());
        }
        let build_node = |point: Point, parent, g| {
            let (h, _) = Moves::Four.compute_distance(point, goal).counts();
            Box::new(ListNode { point, parent, g, f: g + h })
        };
        let compute_values = |point, g| {
            NodeValues::from_costs(Cost::new(g, 0), Moves::Four.compute_distance(point, goal))
        };
        let mut open_list = vec![build_node(start, None, 0)];
        let mut closed_list: Vec<Box<ListNode<i64>>> = Vec::new();

        'search: while let Some(best_index) = list::find_min_f::<i64>(&open_list, probe) {
            let ListNode { point, parent, g, .. } = *open_list[best_index];
            closed_list.push(build_node(point, parent, g));
            // The post removes by position, so it scans for a node that it has just found.
            if let Some(index) = list::find_node::<i64>(&open_list, point, probe) {
                list::remove_node(&mut open_list, index, probe);
            }
            probe.expanded(point)?;
            probe.report_values(|| compute_values(point, g));

            for neighbour in NEIGHBOURS.map(|direction| point.step(direction)) {
                if neighbour == goal && grid.contains(goal) {
                    closed_list.push(build_node(neighbour, Some(point), g + 1));
                    probe.generated(neighbour, || point);
                    probe.report_values(|| compute_values(neighbour, g + 1));
                    break 'search;
                }
                if !grid.is_free(neighbour) {
                    continue;
                }
                let candidate = build_node(neighbour, Some(point), g + 1);
                if list::find_node::<i64>(&closed_list, neighbour, probe).is_some() {
                    continue;
                }
                if list::find_node::<i64>(&open_list, neighbour, probe).is_none() {
                    open_list.push(candidate);
                    probe.generated(neighbour, || point);
                    probe.report_values(|| compute_values(neighbour, g + 1));
                } else if let Some(index) = list::find_node::<i64>(&open_list, neighbour, probe)
                    && candidate.g < open_list[index].g
                {
                    *open_list[index] = *candidate;
                    probe.generated(neighbour, || point);
                    probe.report_values(|| compute_values(neighbour, g + 1));
                }
            }
        }
        if list::find_node::<i64>(&closed_list, goal, probe).is_some() {
            list::trace_path::<i64>(&closed_list, goal, path, probe);
        }
        Ok(())
    }
}
