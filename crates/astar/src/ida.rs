//! IDA\*: iterative-deepening A\* (Korf, 1985), with a transposition table.
//!
//! Each iteration is a depth-first search from the start, which cuts off every node whose f-value
//! exceeds a threshold. The next threshold is the lowest f-value that was cut off. There is no open
//! list, so every iteration expands all the nodes of the earlier ones again.
//!
//! A grid has exponentially many paths to a cell. The *transposition table* holds the lowest
//! g-value of each cell and its parent, and the search follows no other path to it.

use num_traits::{Bounded, Zero};
use pathlab_core::{Direction, DirectionSet, Path, Probe, Query};
use pathlab_search::{
    AStarPriority, Expander, Frontier, Key, Node, NodeTable, OpenList, Precision, SearchError,
    Successor,
};

use crate::strategy::{HeuristicSearch, ITERATION_COUNTER_NAME, SearchIndex, Strategy};

/// The type of [`Ida`](const@Ida).
pub type Ida = HeuristicSearch<IdaStrategy>;
/// `ida`: IDA\* with a transposition table.
pub const Ida: Ida = Ida::new("ida", IdaStrategy);

#[derive(Clone, Copy, Debug)]
pub struct IdaStrategy;

pub struct IdaScratch<P: Precision> {
    /// The transposition table. A node is closed once any iteration has expanded it.
    nodes: NodeTable<P>,
    /// For each closed cell, the moves that improved a neighbour when it was first expanded.
    improving_moves: Vec<u8>,
    stack: ThresholdStack<P>,
}

/// The stack of the depth-first search, which starts the next iteration when it is empty.
pub struct ThresholdStack<P: Precision> {
    keys: Vec<P::Key>,
    start_key: P::Key,
    threshold: P::Cost,
    /// The lowest f-value that this iteration has cut off, or the maximum integer.
    next_threshold: P::Cost,
    iteration_count: u64,
}

impl<P: Precision> OpenList<P> for ThresholdStack<P> {
    fn reset_with_start(&mut self, start: Successor<P::Cost>, f: P::Cost) {
        self.keys.clear();
        self.start_key = Key::new(f, start.cell_id as u32);
        (self.next_threshold, self.iteration_count) = (f, 0);
    }

    #[inline(always)]
    fn push_node(
        &mut self,
        successor: Successor<P::Cost>,
        f: P::Cost,
        _is_new: bool,
        _: &NodeTable<P>,
        _: &mut impl Probe,
    ) {
        if f <= self.threshold {
            self.keys.push(Key::new(f, successor.cell_id as u32));
        } else {
            self.next_threshold = self.next_threshold.min(f);
        }
    }

    #[inline(always)]
    fn pop_min(&mut self, _: &NodeTable<P>, probe: &mut impl Probe) -> Option<(P::Cost, usize)> {
        if self.keys.is_empty() && self.next_threshold < P::Cost::max_value() {
            self.threshold = std::mem::replace(&mut self.next_threshold, P::Cost::max_value());
            self.iteration_count += 1;
            self.keys.push(self.start_key);
        }
        probe.list_steps(1);
        self.keys.pop().map(|key| (key.get_cost(), key.get_payload() as usize))
    }
}

/// Runs iterations until one reaches the goal, or cuts off no node.
#[inline(never)]
fn run_ida<P: Precision>(
    SearchIndex { expander, heuristic, .. }: &SearchIndex<IdaStrategy>,
    IdaScratch { nodes, improving_moves, stack }: &mut IdaScratch<P>,
    Query { start, goal }: Query,
    probe: &mut impl Probe,
) -> Result<(), SearchError> {
    let move_masks = expander.get_move_masks();
    let priority = AStarPriority(heuristic.build_unweighted(goal));
    let mut frontier = Frontier::new(start, expander, priority, nodes, stack);
    probe.run_steps(
        #[inline(always)]
        |probe| {
            let Some((f, cell_id)) = frontier.open_list.pop_min(frontier.nodes, probe) else {
                return Ok(false);
            };
            let node = frontier.load_node(cell_id, f)?;
            let Node { point, .. } = node;
            if point == goal {
                return Ok(false);
            }
            if !frontier.nodes.is_closed(cell_id) {
                let mut moves = 0;
                frontier.expand_node(node, probe, |successor| {
                    let ray = Direction::find_ray(point, successor.point);
                    moves |= ray.map_or(0, |(direction, _)| 1 << direction as u8);
                })?;
                improving_moves[cell_id] = moves;
                return Ok(true);
            }

            // A re-expansion improves nothing. It generates the cells whose parent is still `node`.
            frontier.report_expansion(node, probe)?;
            for direction in DirectionSet(improving_moves[cell_id]) {
                let child_id = move_masks.get_neighbour_id(cell_id, direction);
                if frontier.nodes.get_parent_direction(child_id) != direction {
                    improving_moves[cell_id] &= !(1 << direction as u8);
                    continue;
                }
                let g = frontier.nodes.get_g(child_id);
                let child = Successor { cell_id: child_id, point: point.step(direction), g };
                let f = frontier.compute_f(child);
                frontier.open_list.push_node(child, f, false, frontier.nodes, probe);
                probe.generated(child.point, || point);
                frontier.report_values(child, probe);
            }
            Ok::<_, SearchError>(true)
        },
    )?;
    frontier.report_totals(probe);
    Ok(())
}

impl Strategy for IdaStrategy {
    type Scratch<P: Precision> = IdaScratch<P>;

    fn is_quadratic(self) -> bool {
        true
    }

    fn get_counter_name(self) -> Option<&'static str> {
        Some(ITERATION_COUNTER_NAME)
    }

    fn create_scratch<P: Precision>(index: &SearchIndex<Self>) -> IdaScratch<P> {
        let layout = index.expander.get_move_masks().layout;
        let stack = ThresholdStack {
            keys: Vec::new(),
            start_key: P::Key::default(),
            threshold: Zero::zero(),
            next_threshold: Zero::zero(),
            iteration_count: 0,
        };
        let improving_moves = vec![0; layout.get_cell_count()];
        IdaScratch { nodes: NodeTable::new(layout), improving_moves, stack }
    }

    fn advance_query<P: Precision>(
        index: &SearchIndex<Self>,
        scratch: &mut IdaScratch<P>,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        run_ida(index, scratch, query, probe)?;
        scratch.nodes.reconstruct_path(query.start, query.goal, path);
        probe.count(ITERATION_COUNTER_NAME, scratch.stack.iteration_count);
        Ok(())
    }

    fn reset_scratch<P: Precision>(scratch: &mut IdaScratch<P>, _: &mut impl Probe) {
        scratch.nodes.reset();
    }

    fn write_partial_path<P: Precision>(
        _: &SearchIndex<Self>,
        scratch: &mut IdaScratch<P>,
        query: Query,
        path: &mut Path,
    ) {
        scratch.nodes.write_partial_path(query, path);
    }
}
