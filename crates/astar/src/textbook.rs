//! A\* (Hart, Nilsson and Raphael, 1968) without optimisations: the standard library's binary heap
//! as the open list, and one record per cell.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use pathlab_core::{
    Algorithm, Cost, Direction, Grid, Interrupted, Moves, NodeValues, Path, Point, Probe, Query,
};

/// `astar-textbook`: the reference implementation of A\*.
pub struct AStarTextbook;

/// The search state of a reached cell.
#[derive(Clone, Copy)]
struct NodeRecord {
    /// The cost of the best known path from the start.
    g: Cost,
    /// The previous cell on that path, or `None` for the start.
    parent: Option<Point>,
    is_closed: bool,
}

/// The memory that the search reuses between queries.
pub struct TextbookScratch {
    /// By cell index. `None` until the search reaches the cell.
    records: Vec<Option<NodeRecord>>,
    /// The records to reset after the query.
    reached_indices: Vec<usize>,
}

/// Writes an optimal path into `path`, or leaves `path` empty if `goal` is unreachable. `probe`
/// observes the search, and can interrupt it.
fn run_astar(
    grid: &Grid,
    moves: Moves,
    Query { start, goal }: Query,
    TextbookScratch { records, reached_indices }: &mut TextbookScratch,
    path: &mut Path,
    probe: &mut impl Probe,
) -> Result<(), Interrupted> {
    // The obstacle-free distance to the goal, which is admissible and consistent.
    let compute_h = |cell| moves.compute_lower_bound(grid, cell, goal);

    // Entries are (f, g, cell). `BinaryHeap` is a max-heap, so it pops the minimum f, and breaks
    // ties in favour of the larger g.
    let mut open_list = BinaryHeap::from([(Reverse(compute_h(start)), Cost::ZERO, start)]);
    records[grid.get_index(start)] =
        Some(NodeRecord { g: Cost::ZERO, parent: None, is_closed: false });
    reached_indices.push(grid.get_index(start));

    while let Some((Reverse(_f), cell_g, cell)) = open_list.pop() {
        if cell == goal {
            path.trace_back(goal, |cell| records[grid.get_index(cell)]?.parent);
            break;
        }
        // Close the cell. The heap has no decrease-key, so an improved cell is pushed again; its
        // older entries are popped after it is closed, and skipped here.
        match &mut records[grid.get_index(cell)] {
            Some(record) if !record.is_closed => record.is_closed = true,
            _ => continue,
        }
        probe.expanded(cell)?;
        probe.report_values(|| NodeValues::from_costs(cell_g, compute_h(cell)));

        for direction in Direction::ALL {
            let Some(edge_cost) = moves.step(grid, cell, direction) else { continue };
            let successor = cell.step(direction);
            let g = cell_g + edge_cost;
            let record = &mut records[grid.get_index(successor)];
            if record.is_none_or(|previous| g < previous.g) {
                *record = Some(NodeRecord { g, parent: Some(cell), is_closed: false });
                reached_indices.push(grid.get_index(successor));
                let h = compute_h(successor);
                let f = g + h;
                open_list.push((Reverse(f), g, successor));
                probe.generated(successor, || cell);
                probe.report_values(|| NodeValues::from_costs(g, h));
            }
        }
    }
    Ok(())
}

impl Algorithm for AStarTextbook {
    type Index = (Grid, Moves);
    type Scratch = TextbookScratch;

    fn name(&self) -> String {
        "astar-textbook".into()
    }

    fn supports(&self, _moves: Moves) -> bool {
        true
    }

    fn supports_terrain(&self) -> bool {
        true
    }

    fn prepare(&self, grid: &Grid, moves: Moves) -> Self::Index {
        (grid.clone(), moves)
    }

    fn scratch(&self, (grid, _): &Self::Index) -> TextbookScratch {
        TextbookScratch { records: vec![None; grid.cell_count()], reached_indices: Vec::new() }
    }

    fn search(
        &self,
        (grid, moves): &Self::Index,
        scratch: &mut TextbookScratch,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), Interrupted> {
        path.set_terrain(grid);
        if !grid.has_free_endpoints(query) {
            return Ok(());
        }
        let result = run_astar(grid, *moves, query, scratch, path, probe);
        for cell_index in scratch.reached_indices.drain(..) {
            scratch.records[cell_index] = None;
        }
        result
    }
}
