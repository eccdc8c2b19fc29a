//! How an agent moves, and how large it is.

use crate::{Inflation, Movement, Moves};

/// The movement model and the sizes of the agents that a [`crate::Pathfinder`] plans for. Any
/// [`Moves`] or [`Movement`] converts into the spec of an agent of one cell.
///
/// An agent of size N has a *footprint* of N×N cells, and its position is the top left one.
#[derive(Clone, Debug, PartialEq)]
pub struct AgentSpec {
    /// The legal steps between positions.
    pub movement: Movement,
    /// The side lengths in cells. Queries use the first until another is selected.
    pub sizes: Vec<usize>,
    /// Keeps paths away from obstacles. The footprints are tested on the inflated map.
    pub inflation: Option<Inflation>,
}

/// An invalid [`AgentSpec`], or a size that it does not have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AgentError {
    /// The size is outside the limits.
    #[error("the agent size must be from 1 to {max}, not {0}", max = AgentSpec::MAX_SIZE)]
    InvalidSize(usize),
    /// The list of sizes is empty.
    #[error("at least one agent size is required")]
    NoSizes,
    /// The size is listed twice.
    #[error("the agent size {0} is listed twice")]
    DuplicateSize(usize),
    /// A size above 1 is combined with any-angle movement.
    #[error(
        "an any-angle agent is a point, so it cannot have the size {0}; give it a radius instead"
    )]
    AnyAngleSize(usize),
    /// No index was built for the size.
    #[error("the agent size {size} is not among the prepared sizes {prepared_sizes:?}")]
    #[allow(missing_docs)]
    UnpreparedSize { size: usize, prepared_sizes: Vec<usize> },
}

impl AgentSpec {
    /// The maximum side length.
    pub const MAX_SIZE: usize = u8::MAX as usize;

    /// The same spec with `inflation`.
    pub fn with_inflation(self, inflation: Inflation) -> Self {
        Self { inflation: Some(inflation), ..self }
    }

    /// The index of `size` in [`Self::sizes`].
    pub fn find_size_index(&self, size: usize) -> Result<usize, AgentError> {
        let size_index = self.sizes.iter().position(|&prepared_size| prepared_size == size);
        size_index
            .ok_or_else(|| AgentError::UnpreparedSize { size, prepared_sizes: self.sizes.clone() })
    }

    /// Fails unless there is a size, and each is valid under the movement model.
    pub fn check_sizes(&self) -> Result<(), AgentError> {
        for (size_index, &size) in self.sizes.iter().enumerate() {
            if !(1..=Self::MAX_SIZE).contains(&size) {
                return Err(AgentError::InvalidSize(size));
            } else if self.sizes[..size_index].contains(&size) {
                return Err(AgentError::DuplicateSize(size));
            } else if size > 1 && self.movement == Movement::AnyAngle {
                return Err(AgentError::AnyAngleSize(size));
            }
        }
        (!self.sizes.is_empty()).ok_or(AgentError::NoSizes)
    }
}

impl From<Movement> for AgentSpec {
    fn from(movement: Movement) -> Self {
        Self { movement, sizes: vec![1], inflation: None }
    }
}

impl From<Moves> for AgentSpec {
    fn from(moves: Moves) -> Self {
        Movement::from(moves).into()
    }
}

impl Moves {
    /// The spec of an agent of `size` × `size` cells.
    pub fn with_agent_size(self, size: usize) -> AgentSpec {
        self.with_agent_sizes([size])
    }

    /// The spec of agents of several `sizes` on one map.
    pub fn with_agent_sizes(self, sizes: impl IntoIterator<Item = usize>) -> AgentSpec {
        AgentSpec { sizes: sizes.into_iter().collect(), ..self.into() }
    }
}
