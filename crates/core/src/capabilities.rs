//! The problems that a solver supports, and its suboptimality bound on each.

use std::fmt;

use crate::{CostRule, Grid, Movement, ProblemFeature};

/// A suboptimality bound. Whatever the bound, a path must be valid, and be found whenever one exists.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Promise {
    /// The cost is the optimum.
    Optimal,
    /// The cost is at most this factor times the optimum.
    Within(f64),
    /// The cost is unbounded.
    Nothing,
}

/// Run directories store this text, so it is part of their format.
impl fmt::Display for Promise {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Optimal => f.write_str("optimal"),
            Self::Within(factor) => write!(f, "at most {factor} times the optimum"),
            Self::Nothing => f.write_str("a legal path"),
        }
    }
}

/// What a solver declares about itself. For an algorithm, [`crate::read_capabilities`] fills it.
#[derive(Clone, Debug, Default, PartialEq)]
#[allow(clippy::struct_excessive_bools, reason = "the capabilities are independent")]
pub struct Capabilities {
    /// The supported movement models, each with its suboptimality bound.
    pub bounds: Vec<(Movement, Promise)>,
    /// The rules under which terrain is supported.
    pub cost_rules: Vec<CostRule>,
    /// See [`crate::Algorithm::is_quadratic`].
    pub is_quadratic: bool,
    /// See [`crate::Algorithm::counts_list_steps`].
    pub counts_list_steps: bool,
    /// See [`crate::Algorithm::prepares_in_parallel`].
    pub prepares_in_parallel: bool,
    /// Whether a patch updates the index, instead of rebuilding it.
    pub repairs_index: bool,
}

impl Capabilities {
    /// The suboptimality bound under `movement`, or `None` if that model is not supported.
    pub fn get_bound(&self, movement: impl Into<Movement>) -> Option<Promise> {
        let movement = movement.into();
        self.bounds.iter().find(|&&(supported, _)| supported == movement).map(|&(_, bound)| bound)
    }

    /// The supported movement models.
    pub fn list_movements(&self) -> impl Iterator<Item = Movement> {
        self.bounds.iter().map(|&(movement, _)| movement)
    }

    /// Whether a map with this cost rule is supported. `None` stands for uniform costs.
    pub fn supports_cost_rule(&self, rule: Option<CostRule>) -> bool {
        rule.is_none_or(|rule| self.cost_rules.contains(&rule))
    }

    /// The first unsupported part of the problem of searching `grid` under `movement`.
    pub fn find_unsupported(&self, grid: &Grid, movement: Movement) -> Option<ProblemFeature> {
        if self.get_bound(movement).is_none() {
            return Some(ProblemFeature::Movement(movement));
        }
        let rule = grid.get_cost_rule()?;
        if self.cost_rules.is_empty() || !movement.supports_terrain() {
            return Some(ProblemFeature::Terrain);
        }
        (!self.cost_rules.contains(&rule)).then_some(ProblemFeature::CostRule(rule))
    }
}
