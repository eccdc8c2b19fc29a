//! Finding paths on one thread.

use std::sync::Arc;

use crate::{
    AgentError, AgentSpec, Algorithm, Budget, BuildError, Cost, DistanceOracle, Grid, Interrupted,
    NoPathReason, Patch, PatchError, Path, Point, Prepared, Probe, Query,
};

/// An algorithm with its index and scratch for one map: all that a single thread needs.
pub struct Pathfinder<A: Algorithm> {
    pub(crate) prepared: Arc<Prepared<A>>,
    /// For each agent size, the scratches that no pending search holds.
    pub(crate) scratches_by_size: Vec<Vec<A::Scratch>>,
    /// The index of the selected agent size.
    pub(crate) size_index: usize,
    pub(crate) should_straighten: bool,
    path: Path,
}

impl<A: Algorithm> Prepared<A> {
    /// Allocates one thread's scratch.
    pub fn pathfinder(self: &Arc<Self>) -> Pathfinder<A> {
        let scratches = self.indexes.iter().map(|entry| vec![self.algorithm.scratch(&entry.index)]);
        Pathfinder {
            prepared: self.clone(),
            scratches_by_size: scratches.collect(),
            size_index: 0,
            should_straighten: self.algorithm.allows_straightening(),
            path: Path::default(),
        }
    }
}

impl<A: Algorithm> Pathfinder<A> {
    /// Builds the index of `grid`, within the default [`Budget`]. `agent` is a movement model or an
    /// [`AgentSpec`].
    pub fn new(algorithm: A, grid: &Grid, agent: impl Into<AgentSpec>) -> Result<Self, BuildError> {
        Self::within(algorithm, grid, agent, &Budget::default())
    }

    /// Builds the index of `grid`, within `budget`.
    pub fn within(
        algorithm: A,
        grid: &Grid,
        agent: impl Into<AgentSpec>,
        budget: &Budget,
    ) -> Result<Self, BuildError> {
        Ok(Prepared::new(algorithm, grid, agent, budget)?.pathfinder())
    }

    /// Selects the agent size of later queries, among those of the [`AgentSpec`].
    ///
    /// ```
    /// # use pathlab_core::{Algorithm, Grid, Moves, Pathfinder};
    /// # fn run(algorithm: impl Algorithm) -> Result<(), Box<dyn std::error::Error>> {
    /// let grid = Grid::from_rows(&["..#..", "....."])?;
    /// let mut finder = Pathfinder::new(algorithm, &grid, Moves::Octile.with_agent_sizes([1, 2]))?;
    /// assert!(finder.select_agent_size(2)?.find((0, 0), (3, 0)).is_none());
    /// # Ok(())
    /// # }
    /// ```
    pub fn select_agent_size(&mut self, size: usize) -> Result<&mut Self, AgentError> {
        self.size_index = self.prepared.get_agent_spec().find_size_index(size)?;
        Ok(self)
    }

    /// Sets whether paths are [straightened](Path::straighten). The default is
    /// [`Algorithm::allows_straightening`].
    pub fn set_straightening(&mut self, should_straighten: bool) {
        self.should_straighten = should_straighten;
    }

    /// A path from `start` to `goal`, if there is one.
    pub fn find(&mut self, start: impl Into<Point>, goal: impl Into<Point>) -> Option<&Path> {
        self.try_find(start, goal).ok()
    }

    /// Like [`Self::find`], and says why there is no path.
    pub fn try_find(
        &mut self,
        start: impl Into<Point>,
        goal: impl Into<Point>,
    ) -> Result<&Path, NoPathReason> {
        let result = self.find_interruptibly(Query::new(start, goal), &mut ());
        result.expect("only a probe can interrupt a search")
    }

    /// Like [`Self::try_find`], unless `probe` interrupts the search.
    pub fn find_interruptibly(
        &mut self,
        query: Query,
        probe: &mut impl Probe,
    ) -> Result<Result<&Path, NoPathReason>, Interrupted> {
        self.run_search(query, self.should_straighten, |algorithm, index, scratch, path| {
            algorithm.search(index, scratch, query, path, probe)
        })?;
        Ok(if self.path.is_empty() {
            Err(self.get_agent_grid().diagnose_failure(query))
        } else {
            Ok(&self.path)
        })
    }

    /// Like [`Self::find`], and reports the search's events to `probe`. The path is the one that
    /// the search found, and is never straightened.
    pub fn find_with(
        &mut self,
        query: Query,
        probe: &mut impl Probe,
    ) -> Result<Option<&Path>, Interrupted> {
        self.run_search(query, false, |algorithm, index, scratch, path| {
            algorithm.search(index, scratch, query, path, probe)
        })
    }

    pub(crate) fn run_search(
        &mut self,
        query: Query,
        should_straighten: bool,
        search: impl FnOnce(&A, &A::Index, &mut A::Scratch, &mut Path) -> Result<(), Interrupted>,
    ) -> Result<Option<&Path>, Interrupted> {
        let Self { prepared, scratches_by_size, size_index, path, .. } = self;
        let scratch = prepared.get_idle_scratch(*size_index, &mut scratches_by_size[*size_index]);
        path.clear();
        search(&prepared.algorithm, &prepared.indexes[*size_index].index, scratch, path)?;
        prepared.refine_index(*size_index, scratch, query, path);
        prepared.annotate_path(*size_index, should_straighten, path);
        Ok(Some(&*path).filter(|path| !path.is_empty()))
    }

    /// The map, with any patches applied.
    pub fn get_grid(&self) -> &Grid {
        self.prepared.get_grid()
    }

    /// The positions at which an agent of the selected size fits, and their costs.
    pub fn get_agent_grid(&self) -> &Grid {
        self.prepared.map.get_agent_grid(self.size_index)
    }

    /// The memory that the index holds beyond the grid itself.
    pub fn get_index_bytes(&self) -> usize {
        self.prepared.get_index_bytes()
    }

    /// The index, from which other threads can create their own pathfinders.
    pub fn get_prepared(&self) -> &Arc<Prepared<A>> {
        &self.prepared
    }

    /// Whether every step of `path` is legal on the current map, for the selected agent size.
    pub fn is_path_valid(&self, path: &Path) -> bool {
        self.get_agent_grid().is_path_valid(path, self.prepared.get_agent_spec().movement)
    }

    /// Makes the next search independent of the earlier ones, for an algorithm such as D\* Lite
    /// that reuses their results.
    pub fn discard_search_state(&mut self) {
        if let Some(repairer) = self.prepared.algorithm.as_repairable() {
            for scratch in self.scratches_by_size.iter_mut().flatten() {
                repairer.discard_search_state(scratch);
            }
        }
    }

    /// Overwrites a rectangle of the map. The index is repaired if the algorithm is a [`crate::RepairIndex`],
    /// and otherwise rebuilt within the limits of the first build. After an error nothing has changed.
    ///
    /// Only this pathfinder's map changes. If it shares its index, it builds one of its own.
    pub fn apply_patch(&mut self, patch: &Patch) -> Result<(), PatchError> {
        self.apply_patches(std::slice::from_ref(patch))
    }

    /// Applies all of `patches` in order, or none of them, with one repair or rebuild.
    pub fn apply_patches(&mut self, patches: &[Patch]) -> Result<(), PatchError> {
        if !self.try_repair(patches)
            && let Some(prepared) = self
                .prepared
                .rebuild_with_patches(patches, &self.prepared.budget.restart_timer())?
        {
            let Self { size_index, should_straighten, .. } = *self;
            *self = Self { size_index, should_straighten, ..prepared.pathfinder() };
        }
        Ok(())
    }

    /// The fast case of [`Self::apply_patches`]. Returns `false`, with nothing changed, if the
    /// index is shared, the algorithm cannot repair it, or a patch may be invalid.
    pub fn try_repair(&mut self, patches: &[Patch]) -> bool {
        // The last path may hold a clone of the grid, which would be copied.
        self.path.clear();
        Arc::get_mut(&mut self.prepared)
            .is_some_and(|prepared| prepared.try_repair(patches, &mut self.scratches_by_size))
    }
}

impl<A: DistanceOracle> Pathfinder<A> {
    /// The cost of an optimal path from `start` to `goal`, if there is one.
    pub fn distance(&mut self, start: impl Into<Point>, goal: impl Into<Point>) -> Option<Cost> {
        let Self { prepared, scratches_by_size, size_index, .. } = self;
        let scratch = prepared.get_idle_scratch(*size_index, &mut scratches_by_size[*size_index]);
        let index = &prepared.indexes[*size_index].index;
        let cost = prepared.algorithm.distance(index, scratch, Query::new(start, goal))?;
        let grid = self.get_agent_grid();
        Some(if grid.get_effective_cost_rule().is_some() {
            cost
        } else {
            grid.scale_by_min_cost(cost)
        })
    }
}
