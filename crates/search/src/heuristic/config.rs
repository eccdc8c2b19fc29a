//! The parameters that select and weight a heuristic.

use pathlab_core::{Moves, Parameter, Promise};
use strum::{EnumString, IntoStaticStr, VariantNames};

/// The landmark count that `heuristic=differential` implies.
const DEFAULT_LANDMARK_COUNT: usize = 8;

/// The values of the parameter `heuristic`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum HeuristicKind {
    /// The obstacle-free distance of the movement model: octile, Manhattan or Chebyshev.
    Model,
    /// h = 0, which turns A\* into Dijkstra's algorithm.
    Zero,
    /// dx + dy.
    Manhattan,
    /// max(dx, dy).
    Chebyshev,
    /// √(dx² + dy²).
    Euclidean,
    /// max(dx, dy) + (√2 − 1) · min(dx, dy).
    Octile,
    /// The maximum of [`Self::Model`] and the ALT bound, with eight landmarks by default.
    Differential,
}

impl HeuristicKind {
    /// Whether the heuristic never overestimates under `moves`.
    fn is_admissible(self, moves: Moves) -> bool {
        match self {
            Self::Model | Self::Differential | Self::Zero | Self::Chebyshev => true,
            Self::Euclidean | Self::Octile => moves != Moves::King,
            Self::Manhattan => moves == Moves::Four,
        }
    }
}

/// The heuristic h = `weight` × max(distance of `kind`, ALT bound of `landmark_count` landmarks).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HeuristicConfig {
    pub(crate) kind: HeuristicKind,
    pub(crate) landmark_count: usize,
    pub(crate) weight: f64,
}

impl HeuristicConfig {
    /// The obstacle-free distance of the movement model, with no landmarks and weight 1.
    pub const DEFAULT: Self = Self { kind: HeuristicKind::Model, landmark_count: 0, weight: 1.0 };

    /// Returns the suboptimality bound of A\* with this heuristic. Every admissible heuristic here
    /// is also consistent, so Weighted A\* keeps its bound without reopening nodes.
    pub fn get_suboptimality_bound(&self, moves: Moves) -> Promise {
        let is_always_zero = self.kind == HeuristicKind::Zero && self.landmark_count == 0;
        if !self.kind.is_admissible(moves) {
            Promise::Nothing
        } else if self.weight > 1.0 && !is_always_zero {
            Promise::Within(self.weight)
        } else {
            Promise::Optimal
        }
    }

    /// The same heuristic with another `weight`, from 1 to 100.
    pub const fn with_weight(self, weight: f64) -> Self {
        Self { weight, ..self }
    }

    /// Whether the unweighted heuristic never overestimates under `moves`.
    pub fn is_admissible(&self, moves: Moves) -> bool {
        self.kind.is_admissible(moves)
    }

    /// Whether the weighted heuristic is consistent under `moves`, so that A\* reopens no node.
    pub fn is_consistent(&self, moves: Moves) -> bool {
        self.is_unweighted() && self.is_admissible(moves)
    }

    /// Whether the heuristic stores distances, which a patch invalidates.
    pub fn has_landmarks(&self) -> bool {
        self.landmark_count > 0
    }

    /// Whether the weight is 1.
    pub fn is_unweighted(&self) -> bool {
        self.weight <= 1.0
    }

    /// Declares the parameter `heuristic`.
    pub fn build_heuristic_parameter(&self) -> Parameter<Self> {
        self.build_kind_parameter(HeuristicKind::VARIANTS)
    }

    /// Declares the parameter `heuristic`, for a search that needs a heuristic with step costs.
    pub fn build_grid_distance_parameter(&self) -> Parameter<Self> {
        self.build_kind_parameter(&["model", "zero", "manhattan", "chebyshev", "octile"])
    }

    fn build_kind_parameter(&self, names: &'static [&'static str]) -> Parameter<Self> {
        Parameter::choice(
            "heuristic",
            "the heuristic h; an inadmissible one gives no suboptimality bound, or is not supported",
            self.kind.into(),
            names,
            |config: &Self, name| {
                let kind = name.parse().expect("the name is in HeuristicKind::VARIANTS");
                let landmark_count = match (kind, config.landmark_count) {
                    (HeuristicKind::Differential, 0) => DEFAULT_LANDMARK_COUNT,
                    (_, landmark_count) => landmark_count,
                };
                Ok(Self { kind, landmark_count, ..*config })
            },
        )
    }

    /// Declares the parameter `landmarks`.
    pub fn build_landmarks_parameter(&self) -> Parameter<Self> {
        Parameter::number(
            "landmarks",
            "the landmark count of the ALT (differential) heuristic; each takes 4 bytes per cell",
            self.landmark_count as f64,
            (0.0..=64.0, 0),
            |config: &Self, value| match value.round() as usize {
                0 if config.kind == HeuristicKind::Differential => {
                    Err("landmarks=0 contradicts heuristic=differential".into())
                }
                landmark_count => Ok(Self { landmark_count, ..*config }),
            },
        )
    }

    /// Declares the parameter `weight` of Weighted A\* (Pohl, 1970).
    pub fn build_weight_parameter(&self) -> Parameter<Self> {
        Parameter::number(
            "weight",
            "multiplies h, as in Weighted A*; a path costs at most weight times the optimum",
            self.weight,
            (1.0..=100.0, 3),
            |config, weight| Ok(Self { weight, ..*config }),
        )
    }
}
