//! The rules that order the open nodes of equal f.

use std::hint::select_unpredictable;

use num_traits::AsPrimitive;
use pathlab_core::{Parameter, Point, Query};
use strum::{EnumString, IntoStaticStr, VariantNames};

use crate::node::Successor;
use crate::queue::key::IntegerCost;

/// The rule that selects among the open nodes of equal f.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum TieBreaking {
    /// The newest successor whose f does not exceed its parent's (see
    /// [`crate::TieStackQueue`]); otherwise the lowest cell id.
    DepthFirst,
    /// The largest g, and so the smallest h.
    LargerG,
    /// The smallest g, and so the largest h.
    SmallerG,
    /// First in, first out, by the time at which a node was first generated.
    Oldest,
    /// Last in, first out, by the time at which a node was first generated.
    Newest,
    /// The node nearest to the straight line from the start to the goal.
    Straight,
}

impl TieBreaking {
    /// Declares the parameter `ties`.
    pub fn build_parameter(self) -> Parameter<Self> {
        Parameter::choice(
            "ties",
            "the tie-breaking rule for nodes of equal f",
            self.into(),
            Self::VARIANTS,
            |_, name| Ok(name.parse().expect("the name is in TieBreaking::VARIANTS")),
        )
    }
}

/// Computes a rank for each pushed node. Among nodes of equal f, the lowest rank is popped first.
pub struct TieBreaker {
    rule: TieBreaking,
    query: Query,
    /// By cell id, the number of cells that were generated before it. Empty unless `rule` needs it.
    sequence_numbers: Vec<u32>,
    next_sequence_number: u32,
}

impl TieBreaker {
    /// Creates a tie-breaker for the cell ids below `cell_count`.
    pub fn new(rule: TieBreaking, cell_count: usize) -> Self {
        let needs_sequence_numbers = matches!(rule, TieBreaking::Oldest | TieBreaking::Newest);
        let sequence_numbers = vec![0; if needs_sequence_numbers { cell_count } else { 0 }];
        Self { rule, query: Query::new((0, 0), (0, 0)), sequence_numbers, next_sequence_number: 0 }
    }

    /// Returns the rule.
    #[inline(always)]
    pub fn get_rule(&self) -> TieBreaking {
        self.rule
    }

    /// Prepares for a new search.
    pub fn reset_for_query(&mut self, query: Query) {
        (self.query, self.next_sequence_number) = (query, 0);
    }

    /// Returns the rank of `successor`, which `is_new` if it is generated for the first time.
    #[inline(always)]
    pub fn compute_rank(&mut self, successor: Successor<impl IntegerCost>, is_new: bool) -> u32 {
        let mut assign_sequence_number = || {
            let number = &mut self.sequence_numbers[successor.cell_id];
            *number = select_unpredictable(is_new, self.next_sequence_number, *number);
            self.next_sequence_number += u32::from(is_new);
            *number
        };
        // The bits of non-negative floats have the same order as their values.
        let get_g_bits = || (AsPrimitive::<f64>::as_(successor.g) as f32).to_bits();
        // The bitwise complement reverses an order.
        match self.rule {
            TieBreaking::DepthFirst => 0,
            TieBreaking::LargerG => !get_g_bits(),
            TieBreaking::SmallerG => get_g_bits(),
            TieBreaking::Oldest => assign_sequence_number(),
            TieBreaking::Newest => !assign_sequence_number(),
            TieBreaking::Straight => compute_line_deviation(successor.point, self.query),
        }
    }
}

/// Returns the absolute cross product of `point - start` and `goal - start`, which is proportional
/// to the distance of `point` from the line through `start` and `goal`.
#[inline(always)]
pub fn compute_line_deviation(point: Point, Query { start, goal }: Query) -> u32 {
    ((point.x - start.x) * (goal.y - start.y)).abs_diff((point.y - start.y) * (goal.x - start.x))
}
