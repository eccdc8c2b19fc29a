//! The competition's tracks, whose start kits have different command lines and output formats.

use pathlab_core::{Grid, Movement};

use crate::external::error::SolverError;

/// The maximum width or height that the dynamic track's start kit reads.
const MAX_DYNAMIC_SIDE: usize = 8000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Track {
    /// The classic or the any-angle track: `run FLAG MAP SCENARIO`.
    Static,
    /// `run FLAG SCENARIO`, with a `version 2` scenario.
    Dynamic,
}

impl Track {
    /// Identifies the track from the usage message, which a start kit prints for an unknown flag
    /// before it calls any of the entry's code.
    pub fn from_usage(usage: &str) -> Self {
        if usage.contains("<flag> <scenario>") { Self::Dynamic } else { Self::Static }
    }

    /// Fails if the track's start kit cannot run `grid` under `movement`.
    pub fn check_support(self, grid: &Grid, movement: Movement) -> Result<(), SolverError> {
        let (width, height) = (grid.width(), grid.height());
        match self {
            Self::Dynamic if movement != Movement::default() => {
                Err(SolverError::GppcUnsupportedMovement { movement })
            }
            Self::Dynamic if width.max(height) > MAX_DYNAMIC_SIDE => {
                Err(SolverError::GppcMapTooLarge { width, height, max_side: MAX_DYNAMIC_SIDE })
            }
            _ => Ok(()),
        }
    }
}
