//! Selects the [`Domain`] of an agent.

use pathlab_core::{Cost, Grid, Movement, Path, Query};

use crate::agent::AgentModel;
use crate::answer::Answer;
use crate::any_angle::AnyAngleDomain;
use crate::domain::{Domain, PathError};
use crate::grid::GridDomain;

/// Returns the domain that verifies the paths of `agent`.
pub fn get_domain(agent: impl Into<AgentModel>) -> Box<dyn Domain> {
    let AgentModel { movement, size } = agent.into();
    match movement {
        Movement::Steps(moves) => Box::new(GridDomain { moves, agent_size: size }),
        Movement::AnyAngle => Box::new(AnyAngleDomain),
    }
}

/// Checks that `path` solves `query` for `agent`, and recomputes its cost. Returns `Ok(None)`
/// for an empty path.
///
/// ```
/// use pathlab_core::{Grid, Moves, Path, Query};
/// use pathlab_verify::verify_path;
///
/// let grid = Grid::from_rows(&[".#", ".."])?;
/// let query = Query::new((0, 0), (1, 1));
/// let corner_cutting_path = Path::from_iter([query.start, query.goal]);
/// assert!(verify_path(&grid, Moves::Octile, query, &corner_cutting_path).is_err());
/// # Ok::<(), pathlab_core::GridError>(())
/// ```
pub fn verify_path(
    grid: &Grid,
    agent: impl Into<AgentModel>,
    query: Query,
    path: &Path,
) -> Result<Option<Cost>, PathError> {
    let answer = Answer { path: path.clone(), ..Answer::default() };
    get_domain(agent).verify_answer(grid, query, &answer)
}
