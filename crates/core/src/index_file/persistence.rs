//! Saving and loading the indexes of a [`Prepared`]. After the header, a file has a section for each
//! agent size, unless the algorithm stores nothing.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use crate::index_file::atomic_write::replace_file;
use crate::prepared::{build_index, get_searched_grid};
use crate::{
    AgentSpec, Algorithm, Budget, Grid, IndexFileError, IndexHeader, IndexReader, IndexWriter,
    Movement, Pathfinder, Prepared,
};

/// The properties from which an algorithm derives its integer costs. They include the costs that
/// patches have overwritten, so two equal grids can differ in them.
#[derive(PartialEq)]
struct CostScaleInputs {
    has_terrain: bool,
    is_exact: bool,
    range: (f64, f64),
}

crate::implement_fixed_codec!(CostScaleInputs { has_terrain, is_exact, range });

impl CostScaleInputs {
    fn new(grid: &Grid) -> Self {
        let (has_terrain, is_exact) = (grid.has_terrain(), grid.has_exact_costs());
        Self { has_terrain, is_exact, range: grid.get_cost_range() }
    }
}

impl<A: Algorithm> Prepared<A> {
    /// Writes the index to the file at `path`, which it creates or replaces atomically. The file is
    /// a cache: it does not contain the map, and only this version of pathlab loads it.
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        replace_file(path.as_ref(), |output| self.write_file(output))
    }

    /// The content of the file that [`Self::save`] writes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write_file(&mut bytes).expect("writing to a vector cannot fail");
        bytes
    }

    /// Like [`Self::new`], but reads the index from the file at `path`. Fails unless that is intact,
    /// and was saved with the same `algorithm`, `grid` and `agent`.
    ///
    /// An algorithm that does not implement [`crate::PersistIndex`] builds its index.
    pub fn load(
        path: impl AsRef<Path>,
        algorithm: A,
        grid: &Grid,
        agent: impl Into<AgentSpec>,
        budget: &Budget,
    ) -> Result<Arc<Self>, IndexFileError> {
        let reader = IndexReader::open_file(path.as_ref())?;
        Self::read_file(reader, algorithm, grid, agent.into(), budget)
    }

    /// Like [`Self::load`], for the result of [`Self::to_bytes`].
    pub fn from_bytes(
        bytes: &[u8],
        algorithm: A,
        grid: &Grid,
        agent: impl Into<AgentSpec>,
        budget: &Budget,
    ) -> Result<Arc<Self>, IndexFileError> {
        Self::read_file(IndexReader::from_bytes(bytes)?, algorithm, grid, agent.into(), budget)
    }

    fn write_file(&self, output: &mut dyn Write) -> io::Result<()> {
        let (algorithm, agent) = (&*self.algorithm, self.get_agent_spec());
        IndexWriter::write_file(output, |writer| {
            IndexHeader::new(algorithm, self.get_grid(), agent.clone()).write_to(writer);
            let Some(persistent) = algorithm.as_persistent() else { return };
            let is_repaired = self.is_patched && algorithm.as_repairable().is_some();
            for (size_index, entry) in self.indexes.iter().enumerate() {
                let grid = get_searched_grid(self.map.get_agent_grid(size_index), agent.movement);
                writer.write_value(&CostScaleInputs::new(&grid));
                match agent.movement {
                    // A repair leaves unused entries and deferred work, which a new index lacks.
                    Movement::Steps(moves) if is_repaired => {
                        persistent.write_index(&algorithm.prepare(&grid, moves), writer);
                    }
                    _ => persistent.write_index(&entry.index, writer),
                }
            }
        })
    }

    fn read_file(
        mut reader: IndexReader,
        algorithm: A,
        grid: &Grid,
        agent: AgentSpec,
        budget: &Budget,
    ) -> Result<Arc<Self>, IndexFileError> {
        let header = IndexHeader::read_from(&mut reader)?;
        IndexHeader::new(&algorithm, grid, agent.clone()).check_match(&header)?;
        let movement = agent.movement;
        // The memory limit applies to each index.
        let bytes_per_index = reader.get_byte_count() / agent.sizes.len().max(1) as u64;
        let mut is_file_usable = true;
        let load_index = |algorithm: &A, grid: &Grid| {
            if is_file_usable && let Some(persistent) = algorithm.as_persistent() {
                if reader.read_value::<CostScaleInputs>()? == CostScaleInputs::new(grid) {
                    budget.check_limits(bytes_per_index.try_into().unwrap_or(usize::MAX))?;
                    return persistent.read_index(&mut reader, grid, movement);
                }
                // The map is the right one, but the stored distances are in another unit.
                is_file_usable = false;
            }
            Ok(build_index(algorithm, grid, movement, budget)?)
        };
        let prepared = Self::create_unshared(Arc::new(algorithm), grid, agent, budget, load_index)?;
        if is_file_usable {
            reader.check_end()?;
        }
        Ok(Arc::new(prepared))
    }
}

impl<A: Algorithm> Pathfinder<A> {
    /// Calls [`Prepared::save`].
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        self.get_prepared().save(path)
    }

    /// Calls [`Prepared::to_bytes`].
    pub fn to_bytes(&self) -> Vec<u8> {
        self.get_prepared().to_bytes()
    }

    /// Calls [`Prepared::load`] with the default [`Budget`].
    pub fn load(
        path: impl AsRef<Path>,
        algorithm: A,
        grid: &Grid,
        agent: impl Into<AgentSpec>,
    ) -> Result<Self, IndexFileError> {
        Ok(Prepared::load(path, algorithm, grid, agent, &Budget::default())?.pathfinder())
    }

    /// Calls [`Prepared::from_bytes`] with the default [`Budget`].
    pub fn from_bytes(
        bytes: &[u8],
        algorithm: A,
        grid: &Grid,
        agent: impl Into<AgentSpec>,
    ) -> Result<Self, IndexFileError> {
        Ok(Prepared::from_bytes(bytes, algorithm, grid, agent, &Budget::default())?.pathfinder())
    }
}
