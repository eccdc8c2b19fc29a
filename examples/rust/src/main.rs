//! pathlab with one more algorithm: `cargo run --release -p pathlab-example -- run --moves four`.

use std::collections::{HashMap, VecDeque};

use pathlab::{
    Algorithm, Direction, Grid, Interrupted, Moves, NodeValues, Path, Probe, Query, Registry,
};

/// With this, the results have the memory that each search takes.
#[global_allocator]
static ALLOCATOR: pathlab::CountingAllocator = pathlab::CountingAllocator;

struct BreadthFirst;

impl Algorithm for BreadthFirst {
    type Index = (Grid, Moves);
    type Scratch = ();

    fn name(&self) -> String {
        "breadth-first".into()
    }

    fn supports(&self, moves: Moves) -> bool {
        matches!(moves, Moves::Four | Moves::King)
    }

    fn prepare(&self, grid: &Grid, moves: Moves) -> Self::Index {
        (grid.clone(), moves)
    }

    fn scratch(&self, _: &Self::Index) {}

    fn search(
        &self,
        (grid, moves): &Self::Index,
        (): &mut (),
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), Interrupted> {
        let mut parents = HashMap::from([(query.start, None)]);
        let mut queue = VecDeque::from([(query.start, 0.0)]);
        while let Some((cell, g)) = queue.pop_front() {
            if cell == query.goal {
                path.trace_back(cell, |cell| parents[&cell]);
                break;
            }
            probe.expanded(cell)?;
            probe.report_values(|| NodeValues::new(g, 0.0));
            for direction in Direction::ALL {
                let next = cell.step(direction);
                if moves.step(grid, cell, direction).is_some() && !parents.contains_key(&next) {
                    parents.insert(next, Some(cell));
                    queue.push_back((next, g + 1.0));
                    probe.generated(next, || cell);
                    probe.report_values(|| NodeValues::new(g + 1.0, 0.0));
                }
            }
        }
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    pathlab::main(&Registry::built_in().with(BreadthFirst))
}
