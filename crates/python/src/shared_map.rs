//! A map and its indexes, which Python threads search and patch without holding the GIL.
//!
//! Every method may wait for a lock, so none may be called with the GIL held.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, RwLock, RwLockReadGuard};

use pathlab::{
    AgentSpec, AnyAlgorithm, Budget, Navigator, Patch, PatchError, Pathfinder, Prepared,
};

/// Pathfinders that share one index.
pub struct PathfinderPool {
    index: Arc<Prepared<AnyAlgorithm>>,
    /// Each search takes one and returns it, so this grows to the number of concurrent searches.
    idle_pathfinders: Mutex<Vec<Pathfinder<AnyAlgorithm>>>,
}

impl PathfinderPool {
    fn new(index: Arc<Prepared<AnyAlgorithm>>) -> Self {
        Self { index, idle_pathfinders: Mutex::default() }
    }

    pub fn with_pathfinder<T>(&self, search: impl FnOnce(&mut Pathfinder<AnyAlgorithm>) -> T) -> T {
        let mut pathfinder = self.take_pathfinder();
        let result = search(&mut pathfinder);
        lock_mutex(&self.idle_pathfinders).push(pathfinder);
        result
    }

    fn take_pathfinder(&self) -> Pathfinder<AnyAlgorithm> {
        let idle_pathfinder = lock_mutex(&self.idle_pathfinders).pop();
        idle_pathfinder.unwrap_or_else(|| self.index.pathfinder())
    }
}

enum IndexOwner {
    Pool(PathfinderPool),
    /// After a patch, one pathfinder owns the index, since its searches update it.
    Patched(Mutex<Pathfinder<AnyAlgorithm>>),
}

impl IndexOwner {
    fn get_index(&self) -> Arc<Prepared<AnyAlgorithm>> {
        match self {
            Self::Pool(pool) => pool.index.clone(),
            Self::Patched(pathfinder) => lock_mutex(pathfinder).get_prepared().clone(),
        }
    }
}

struct MapState {
    index_owner: IndexOwner,
    /// By agent size, each created on first use.
    navigators: Vec<OnceLock<Mutex<Navigator>>>,
}

impl MapState {
    /// `patch` must have been applied to the index, which proves that it is valid.
    fn patch_navigators(&mut self, patch: &Patch) -> Result<(), PatchError> {
        let mut navigators = self.navigators.iter().filter_map(OnceLock::get);
        navigators.try_for_each(|navigator| lock_mutex(navigator).apply_patch(patch))
    }
}

/// Searches share the lock, and a patch waits for them.
pub struct SharedMap(RwLock<MapState>);

impl SharedMap {
    pub fn new(index: Arc<Prepared<AnyAlgorithm>>) -> Self {
        let navigators = index.get_agent_spec().sizes.iter().map(|_| OnceLock::new()).collect();
        let index_owner = IndexOwner::Pool(PathfinderPool::new(index));
        Self(RwLock::new(MapState { index_owner, navigators }))
    }

    pub fn with_index<T>(&self, read_index: impl FnOnce(&Prepared<AnyAlgorithm>) -> T) -> T {
        read_index(&self.read_state().index_owner.get_index())
    }

    pub fn with_pathfinder<T>(&self, search: impl FnOnce(&mut Pathfinder<AnyAlgorithm>) -> T) -> T {
        match &self.read_state().index_owner {
            IndexOwner::Pool(pool) => pool.with_pathfinder(search),
            IndexOwner::Patched(pathfinder) => search(&mut lock_mutex(pathfinder)),
        }
    }

    /// Calls `search` with a pool that several threads can use at once.
    pub fn with_pool<T>(&self, search: impl FnOnce(&PathfinderPool) -> T) -> T {
        match &self.read_state().index_owner {
            IndexOwner::Pool(pool) => search(pool),
            owner @ IndexOwner::Patched(_) => search(&PathfinderPool::new(owner.get_index())),
        }
    }

    /// Calls `run_query` with the navigator for the agent size at `size_index`. The map must have
    /// grid moves.
    pub fn with_navigator<T>(
        &self,
        size_index: usize,
        run_query: impl FnOnce(&mut Navigator) -> T,
    ) -> T {
        let state = self.read_state();
        let create_navigator = || {
            let index = state.index_owner.get_index();
            let spec = index.get_agent_spec();
            let spec = AgentSpec { sizes: vec![spec.sizes[size_index]], ..*spec };
            Navigator::with_agent(index.get_grid(), spec).expect("the spec is valid").into()
        };
        run_query(&mut lock_mutex(state.navigators[size_index].get_or_init(create_navigator)))
    }

    /// Applies `patch` if the index can be repaired, and returns whether it could.
    pub fn try_repair(&self, patch: &Patch) -> Result<bool, PatchError> {
        let mut state = self.0.write().unwrap_or_else(PoisonError::into_inner);
        let was_pool = matches!(state.index_owner, IndexOwner::Pool(_));
        if let IndexOwner::Pool(pool) = &state.index_owner {
            // This drops the pool's references to the index, so that it can be changed.
            state.index_owner = IndexOwner::Patched(pool.take_pathfinder().into());
        }
        let IndexOwner::Patched(pathfinder) = &state.index_owner else { unreachable!() };
        if !lock_mutex(pathfinder).try_repair(std::slice::from_ref(patch)) {
            if was_pool {
                state.index_owner =
                    IndexOwner::Pool(PathfinderPool::new(state.index_owner.get_index()));
            }
            return Ok(false);
        }
        state.patch_navigators(patch).map(|()| true)
    }

    /// Applies `patch` by building a new index.
    pub fn rebuild_with_patch(&self, patch: &Patch, budget: &Budget) -> Result<(), PatchError> {
        let mut state = self.0.write().unwrap_or_else(PoisonError::into_inner);
        let old_index = state.index_owner.get_index();
        if let Some(index) = old_index.rebuild_with_patches(std::slice::from_ref(patch), budget)? {
            // A quick build never polls the cancel flag, and Ctrl-C must still change nothing.
            budget.check_limits(0)?;
            state.index_owner = IndexOwner::Pool(PathfinderPool::new(index));
        }
        state.patch_navigators(patch)
    }

    fn read_state(&self) -> RwLockReadGuard<'_, MapState> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn lock_mutex<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
