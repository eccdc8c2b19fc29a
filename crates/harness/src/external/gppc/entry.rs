//! Adapts a GPPC entry to the [`Solver`] interface.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use pathlab_core::{EpisodeStep, Grid, Movement, Progress, Promise};
use pathlab_formats::dynamic::GridCursor;
use pathlab_verify::Failure;

use crate::external::error::SolverError;
use crate::external::gppc::episode::RecordedEpisode;
use crate::external::gppc::invocation::detect_track;
use crate::external::gppc::prepared::PreparedEntry;
use crate::external::gppc::track::Track;
use crate::external::profile::build_external_profile;
use crate::settings::ResourceLimits;
use crate::solver::{EpisodeWorker, PreparedSolver, Solver, SolverProfile};

/// An entry to the Grid-based Path Planning Competition.
pub struct GppcEntry {
    profile: SolverProfile,
    executable: PathBuf,
    /// Detected on first use.
    track: OnceLock<Result<Track, Failure>>,
}

impl GppcEntry {
    /// Creates a solver that runs `executable`, and is validated against the suboptimality `bound`.
    /// Fails if `executable` does not exist.
    pub fn new(name: &str, executable: &Path, bound: Promise) -> io::Result<Self> {
        let profile = SolverProfile {
            starts_process_per_batch: true,
            ..build_external_profile(name, [Movement::default(), Movement::AnyAngle], bound)
        };
        Ok(Self { profile, executable: executable.canonicalize()?, track: OnceLock::new() })
    }

    fn get_track(&self) -> Result<Track, Failure> {
        self.track.get_or_init(|| Ok(detect_track(&self.executable)?)).clone()
    }
}

impl Solver for GppcEntry {
    fn get_profile(&self) -> &SolverProfile {
        &self.profile
    }

    fn preprocess_map(
        &self,
        grid: &Grid,
        movement: Movement,
        limits: ResourceLimits,
        _: Option<Progress>,
    ) -> Result<Arc<dyn PreparedSolver>, Failure> {
        Ok(Arc::new(PreparedEntry::new(
            &self.executable,
            self.get_track()?,
            grid,
            movement,
            limits,
        )?))
    }

    fn start_episode(
        &self,
        grid: &Grid,
        steps: &[EpisodeStep],
        movement: Movement,
        limits: ResourceLimits,
        _: Option<Progress>,
    ) -> Result<Box<dyn EpisodeWorker + '_>, Failure> {
        // A static entry would need new processes for each update, whose start-up would dominate its
        // update time.
        if self.get_track()? == Track::Static {
            return Err(SolverError::GppcStaticEntry.into());
        }
        // The cost range only widens, so the final map has terrain if any version of the map does.
        if GridCursor::new(grid, steps)
            .advance_to(steps.len() - 1)
            .get_effective_cost_rule()
            .is_some()
        {
            return Err(SolverError::GppcUnsupportedTerrain.into());
        }
        let entry = PreparedEntry::new(&self.executable, Track::Dynamic, grid, movement, limits)?;
        Ok(Box::new(RecordedEpisode::from_steps(&entry, steps)?))
    }

    fn accepts_patches(&self) -> bool {
        self.get_track() == Ok(Track::Dynamic)
    }
}
