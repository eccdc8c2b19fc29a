//! The order in which inconsistent nodes are expanded.
//!
//! The first part of a key is that of the papers: min(g, rhs) + h + kₘ. Their second part is
//! min(g, rhs), which expands every node of every shortest path: on an open grid, a whole
//! parallelogram. Correctness needs only that underconsistent nodes win ties (Likhachev and Koenig,
//! "A Generalized Framework for Lifelong Planning A\* Search", 2005). So the second part here is
//! one bit, and the queue breaks the remaining ties depth-first, as that of `astar` does.

use num_traits::Zero;
use pathlab_core::{NodeValues, Point, StepCosts};
use pathlab_search::{CostScale, Key, Precision};

/// The papers' `CalculateKey`, and the values that it depends on.
#[derive(Clone, Copy)]
pub struct KeyFunction<P: Precision> {
    /// The cell to which h estimates the cost.
    pub target: Point,
    /// The step costs that define h.
    pub heuristic_costs: StepCosts<P::Cost>,
    /// kₘ: the sum of the h-values of the target's moves. Adding it to new keys keeps the keys in
    /// the queue lower bounds, so the queue need not be reordered when the target moves.
    pub key_modifier: P::Cost,
}

impl<P: Precision> KeyFunction<P> {
    /// Creates a key function with h = 0, whose target is a blocked cell of the border.
    pub fn without_target() -> Self {
        let zero = P::Cost::zero();
        Self {
            target: Point::new(0, -1),
            heuristic_costs: StepCosts { straight: zero, diagonal: zero },
            key_modifier: zero,
        }
    }

    /// Moves the target, and adds the h-value of that move to kₘ.
    pub fn move_target(&mut self, target: Point) {
        self.key_modifier = self.key_modifier + self.compute_h(target);
        self.target = target;
    }

    /// Returns the key of the inconsistent node `cell_id` at `point`.
    #[inline(always)]
    pub fn compute_key(&self, cell_id: usize, point: Point, g: P::Cost, rhs: P::Cost) -> P::Key {
        self.pack_key(g.min(rhs) + self.compute_h(point), g > rhs, cell_id)
    }

    /// Returns the values of the node at `point` with the cost `g`, for a trace. They omit kₘ.
    pub fn compute_values(&self, point: Point, g: P::Cost, cost_scale: CostScale) -> NodeValues {
        let h = self.compute_h(point);
        cost_scale.convert_values::<P>(g, h, g + h)
    }

    /// Returns the lowest key that cannot affect a target with `target_cost`.
    #[inline(always)]
    pub fn compute_stop_key(&self, target_cost: P::Cost) -> P::Key {
        self.pack_key(target_cost, true, 0)
    }

    #[inline(always)]
    fn pack_key(&self, f: P::Cost, is_overconsistent: bool, cell_id: usize) -> P::Key {
        let second_part = P::Cost::from(u64::from(is_overconsistent));
        Key::new((f + self.key_modifier) << 1 | second_part, cell_id as u32)
    }

    #[inline(always)]
    fn compute_h(&self, point: Point) -> P::Cost {
        self.heuristic_costs.compute_distance(point, self.target)
    }
}
