//! An algorithm with its indexes for one map, after checking that it supports the problem.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::{
    AgentMap, AgentSpec, Algorithm, Budget, BuildError, Grid, Movement, Patch, PatchError, Path,
    Query, check_support,
};

pub(crate) fn build_index<A: Algorithm>(
    algorithm: &A,
    grid: &Grid,
    movement: Movement,
    budget: &Budget,
) -> Result<A::Index, BuildError> {
    match movement {
        Movement::Steps(moves) => algorithm.prepare_within(grid, moves, budget),
        Movement::AnyAngle => algorithm.prepare_any_angle(grid, budget),
    }
}

/// The grid that an algorithm receives. If all cells cost the same, the shortest paths are the
/// cheapest, so their costs are removed.
pub(crate) fn get_searched_grid(grid: &Grid, movement: Movement) -> Cow<'_, Grid> {
    let keeps_costs = grid.get_effective_cost_rule().is_some() || movement == Movement::AnyAngle;
    if keeps_costs || !grid.has_terrain() {
        Cow::Borrowed(grid)
    } else {
        Cow::Owned(grid.without_terrain())
    }
}

/// Identifies a state of an index.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct IndexVersion {
    /// Unique in the process. A scratch is valid only for the build that it was allocated for.
    pub build_id: u64,
    /// The number of repairs since that build.
    repair_count: u64,
}

/// The index for one agent size.
pub(crate) struct VersionedIndex<A: Algorithm> {
    pub index: A::Index,
    pub version: IndexVersion,
}

impl<A: Algorithm> VersionedIndex<A> {
    fn new(index: A::Index) -> Self {
        static NEXT_BUILD_ID: AtomicU64 = AtomicU64::new(0);
        let build_id = NEXT_BUILD_ID.fetch_add(1, Ordering::Relaxed);
        Self { index, version: IndexVersion { build_id, repair_count: 0 } }
    }
}

/// An algorithm with its index for one grid, or one for each agent size. Threads share it, and each
/// creates a [`crate::Pathfinder`].
pub struct Prepared<A: Algorithm> {
    pub(crate) algorithm: Arc<A>,
    /// In the order of the agent sizes.
    pub(crate) indexes: Vec<VersionedIndex<A>>,
    pub(crate) map: AgentMap,
    /// The limits of each rebuild.
    pub(crate) budget: Budget,
    /// Whether a patch has changed `map`.
    pub(crate) is_patched: bool,
}

impl<A: Algorithm> Prepared<A> {
    /// Builds the index of `grid` for `agent`, which is a movement model or an [`AgentSpec`]. Fails
    /// if `algorithm` does not support the problem, or exceeds `budget`.
    pub fn new(
        algorithm: A,
        grid: &Grid,
        agent: impl Into<AgentSpec>,
        budget: &Budget,
    ) -> Result<Arc<Self>, BuildError> {
        Self::build_unshared(Arc::new(algorithm), grid, agent.into(), budget).map(Arc::new)
    }

    fn build_unshared(
        algorithm: Arc<A>,
        grid: &Grid,
        spec: AgentSpec,
        budget: &Budget,
    ) -> Result<Self, BuildError> {
        let movement = spec.movement;
        Self::create_unshared(algorithm, grid, spec, budget, |algorithm, searched_grid| {
            build_index(algorithm, searched_grid, movement, budget)
        })
    }

    /// Calls `create_index`, which builds or loads an index, with the grid of each agent size.
    pub(crate) fn create_unshared<E: From<BuildError>>(
        algorithm: Arc<A>,
        grid: &Grid,
        spec: AgentSpec,
        budget: &Budget,
        mut create_index: impl FnMut(&A, &Grid) -> Result<A::Index, E>,
    ) -> Result<Self, E> {
        let (movement, size_count) = (spec.movement, spec.sizes.len());
        let map = AgentMap::new(grid, spec).map_err(BuildError::from)?;
        let create_for_size = |size_index| {
            let searched_grid = get_searched_grid(map.get_agent_grid(size_index), movement);
            // An override of `prepare_within` may omit this check.
            check_support(&*algorithm, &searched_grid, movement)?;
            create_index(&algorithm, &searched_grid).map(VersionedIndex::new)
        };
        let indexes = (0..size_count).map(create_for_size).collect::<Result<_, _>>()?;
        Ok(Self { algorithm, indexes, map, budget: budget.restart_timer(), is_patched: false })
    }

    /// Builds the index of a copy of the map that has `patches` applied. Returns `None` if they
    /// change no cell.
    pub fn rebuild_with_patches(
        &self,
        patches: &[Patch],
        budget: &Budget,
    ) -> Result<Option<Arc<Self>>, PatchError> {
        let (mut grid, mut has_changed) = (self.get_grid().clone(), false);
        for patch in patches {
            has_changed |= grid.apply_patch(patch)?.is_some();
        }
        if !has_changed {
            return Ok(None);
        }
        let spec = self.get_agent_spec().clone();
        let prepared = Self::build_unshared(self.algorithm.clone(), &grid, spec, budget)?;
        Ok(Some(Arc::new(Self { is_patched: true, ..prepared })))
    }

    /// The map, with any patches applied.
    pub fn get_grid(&self) -> &Grid {
        self.map.get_grid()
    }

    /// The agents that the indexes are for.
    pub fn get_agent_spec(&self) -> &AgentSpec {
        self.map.get_spec()
    }

    /// The memory that the indexes hold beyond the grid itself.
    pub fn get_index_bytes(&self) -> usize {
        let sizes = self.indexes.iter().map(|entry| self.algorithm.index_bytes(&entry.index));
        sizes.sum::<usize>() + self.map.get_size_bytes()
    }

    /// The last of `idle_scratches`, which are for the index at `size_index`. It is allocated if
    /// pending searches hold all the others.
    #[inline]
    pub(crate) fn get_idle_scratch<'a>(
        &self,
        size_index: usize,
        idle_scratches: &'a mut Vec<A::Scratch>,
    ) -> &'a mut A::Scratch {
        if idle_scratches.is_empty() {
            idle_scratches.push(self.algorithm.scratch(&self.indexes[size_index].index));
        }
        idle_scratches.last_mut().expect("the list is not empty")
    }

    /// Gives `path`, which a search at `size_index` has written, its movement model and costs.
    #[inline]
    pub(crate) fn annotate_path(
        &self,
        size_index: usize,
        should_straighten: bool,
        path: &mut Path,
    ) {
        let (grid, movement) =
            (self.map.get_agent_grid(size_index), self.get_agent_spec().movement);
        if should_straighten && let Movement::Steps(moves) = movement {
            path.straighten(grid, moves);
        }
        if self.is_patched {
            path.record_terrain_costs(grid);
        } else {
            path.set_terrain(grid);
        }
        path.set_movement(movement);
    }

    /// Calls [`crate::RepairIndex::refine_index`], if the index is patched and not shared.
    #[inline]
    pub(crate) fn refine_index(
        self: &mut Arc<Self>,
        size_index: usize,
        scratch: &mut A::Scratch,
        query: Query,
        path: &Path,
    ) {
        if self.is_patched
            && let Some(Self { algorithm, indexes, .. }) = Arc::get_mut(self)
            && let Some(repairer) = algorithm.as_repairable()
        {
            repairer.refine_index(&mut indexes[size_index].index, scratch, query, path);
        }
    }

    /// Applies `patches` and repairs the indexes, given the idle scratches of each. Returns `false`,
    /// with nothing changed, if the algorithm cannot repair them or a patch may be invalid.
    pub(crate) fn try_repair(
        &mut self,
        patches: &[Patch],
        scratches_by_size: &mut [Vec<A::Scratch>],
    ) -> bool {
        let Movement::Steps(moves) = self.get_agent_spec().movement else { return false };
        let Some(repairer) = self.algorithm.as_repairable() else { return false };
        // The algorithm may not support terrain, and that must fail before the map changes.
        if !patches.iter().all(|patch| self.map.keeps_cost_model(patch)) {
            return false;
        }
        self.map.write_patches(patches);
        self.is_patched = true;
        for (size_index, idle_scratches) in scratches_by_size.iter_mut().enumerate() {
            let changed_regions = self.map.get_changed_regions(size_index);
            if changed_regions.is_empty() {
                continue;
            }
            let grid = get_searched_grid(self.map.get_agent_grid(size_index), moves.into());
            let scratch = self.get_idle_scratch(size_index, idle_scratches);
            let entry = &mut self.indexes[size_index];
            entry.version.repair_count += 1;
            if repairer.repair_index(&mut entry.index, scratch, &grid, changed_regions).is_err() {
                *entry = VersionedIndex::new(self.algorithm.prepare(&grid, moves));
                *idle_scratches = vec![self.algorithm.scratch(&entry.index)];
            }
        }
        true
    }
}
