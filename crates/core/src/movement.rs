//! The two kinds of problem: steps between cells, and straight lines at any angle.

use std::fmt;
use std::str::FromStr;

use crate::{Grid, Moves, ValueError};

/// A movement model, as `--moves` selects it. Any [`Moves`] converts into one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Movement {
    /// From cell to cell.
    Steps(Moves),
    /// In straight lines, from the top left corner of the start's cell to that of the goal's.
    ///
    /// A line may touch a blocked cell, but not enter it, or run between two. Where two blocked cells
    /// meet diagonally and the other two are free, at a *double corner*, it may not pass from one free
    /// cell to the other. An endpoint there belongs to its own cell.
    AnyAngle,
}

impl Movement {
    /// Every grid model, and then any-angle movement.
    pub fn iter_all() -> impl Iterator<Item = Self> + Clone {
        Moves::ALL.into_iter().map(Self::Steps).chain([Self::AnyAngle])
    }

    /// The grid model that has the same connected components.
    pub fn get_connecting_moves(self) -> Moves {
        match self {
            Self::Steps(moves) => moves,
            Self::AnyAngle => Moves::Four,
        }
    }

    /// Whether paths under this model can cross cells with different costs.
    pub fn supports_terrain(self) -> bool {
        self != Self::AnyAngle
    }

    /// Whether both models give every segment the same cost.
    #[inline]
    pub(crate) fn has_same_step_costs(self, other: Self) -> bool {
        match (self, other) {
            (Self::Steps(moves), Self::Steps(other_moves)) => {
                moves.get_diagonal_cost() == other_moves.get_diagonal_cost()
            }
            _ => self == other,
        }
    }

    /// The relative error that is allowed in an optimal cost: 0 if costs are exact.
    pub fn get_tolerance(self, grid: &Grid) -> f64 {
        match self {
            Self::Steps(_) => grid.get_tolerance(),
            Self::AnyAngle => 1e-7,
        }
    }

    /// The model's name on the command line and in results.
    pub fn get_name(self) -> &'static str {
        match self {
            Self::Steps(moves) => moves.get_name(),
            Self::AnyAngle => "any-angle",
        }
    }
}

impl Default for Movement {
    fn default() -> Self {
        Moves::default().into()
    }
}

impl From<Moves> for Movement {
    fn from(moves: Moves) -> Self {
        Self::Steps(moves)
    }
}

impl fmt::Display for Movement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.get_name())
    }
}

impl FromStr for Movement {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let movement =
            Self::iter_all().find(|movement| movement.get_name().eq_ignore_ascii_case(text));
        movement.ok_or_else(|| {
            ValueError::UnknownMovement(Self::iter_all().map(Self::get_name).collect())
        })
    }
}
