//! Smooths a path while it is refined, by replacing its last steps with a cheaper direct path.
//!
//! A *direct path* has at most one turn. The paper casts rays from every cell
//! instead, which takes longer than the search.

use pathlab_core::{Direction, Point};
use pathlab_search::{Segment, get_direct_segments};

use crate::step_model::StepModel;

/// A shortcut must save this fraction of the cost, which exceeds the rounding errors.
const MIN_SAVING: f64 = 1e-6;
/// A shortcut over a span of steps is tried this many times while the path grows by that span.
const ATTEMPTS_PER_SPAN: usize = 4;

/// The path so far.
#[derive(Default)]
pub struct Smoother {
    cells: Vec<Point>,
    /// For each cell, the cost from the start.
    costs: Vec<f64>,
    /// No shortcut starts before this index.
    fixed_index: usize,
    move_count: usize,
    /// The longest shortcut replaces this many steps.
    max_span: usize,
}

impl Smoother {
    pub fn start_path(&mut self, start: Point, max_span: usize) {
        self.cells.clear();
        self.costs.clear();
        self.cells.push(start);
        self.costs.push(0.0);
        (self.fixed_index, self.move_count, self.max_span) = (0, 0, max_span);
    }

    /// The cells that no later move can change.
    #[inline(always)]
    pub fn get_fixed_cells(&self) -> &[Point] {
        &self.cells[..=self.fixed_index]
    }

    /// Extends the path. Every 2nd move tries a shortcut over 8 steps, every 4th over 16, and so on,
    /// so that each span takes the same work per move.
    #[inline(always)]
    pub fn append_move(&mut self, step_model: &StepModel, direction: Direction) {
        self.push_step(step_model, direction);
        self.move_count += 1;
        self.fixed_index =
            self.fixed_index.max((self.cells.len() - 1).saturating_sub(self.max_span));
        let interval = self.move_count.isolate_lowest_one();
        if interval > 1 {
            self.apply_shortcut(step_model, self.max_span.min(ATTEMPTS_PER_SPAN * interval));
        }
    }

    /// Returns the whole path.
    pub fn finish_path(&mut self, step_model: &StepModel) -> &[Point] {
        self.apply_shortcut(step_model, self.max_span);
        &self.cells
    }

    #[inline(always)]
    fn push_step(&mut self, step_model: &StepModel, direction: Direction) {
        let last_index = self.cells.len() - 1;
        let (cell, cost) = (self.cells[last_index], self.costs[last_index]);
        self.cells.push(cell.step(direction));
        self.costs.push(cost + step_model.compute_step_cost(cell, direction));
    }

    /// Replaces the last `span` steps with a cheaper direct path, or else half as many, and so on.
    #[inline(never)]
    fn apply_shortcut(&mut self, step_model: &StepModel, mut span: usize) {
        let last_index = self.cells.len() - 1;
        while span > 1 {
            let first_index = last_index.saturating_sub(span).max(self.fixed_index);
            let (from, to) = (self.cells[first_index], self.cells[last_index]);
            let cost_limit =
                (self.costs[last_index] - self.costs[first_index]) * (1.0 - MIN_SAVING);
            if step_model.compute_lower_bound(from, to) >= cost_limit {
                // The parts of an optimal path are optimal.
                return;
            }
            let [first, second] = get_direct_segments(step_model.moves, from, to);
            for segments in [[first, second], [second, first]] {
                if compute_direct_cost(step_model, from, segments)
                    .is_some_and(|cost| cost < cost_limit)
                {
                    self.cells.truncate(first_index + 1);
                    self.costs.truncate(first_index + 1);
                    for (direction, step_count) in segments {
                        (0..step_count).for_each(|_| self.push_step(step_model, direction));
                    }
                    return;
                }
            }
            span = (last_index - first_index) / 2;
        }
    }
}

/// Returns `None` if a step is illegal.
#[inline(always)]
fn compute_direct_cost(
    step_model: &StepModel,
    mut cell: Point,
    segments: [Segment; 2],
) -> Option<f64> {
    let mut cost = 0.0;
    for (direction, step_count) in segments {
        for _ in 0..step_count {
            step_model.get_legal_moves(cell).contains(direction).then_some(())?;
            cost += step_model.compute_step_cost(cell, direction);
            cell = cell.step(direction);
        }
    }
    Some(cost)
}
