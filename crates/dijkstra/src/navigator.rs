//! Queries other than the path between two given cells.

use std::sync::OnceLock;

use pathlab_core::{
    AgentError, AgentMap, AgentSpec, Grid, Movement, Moves, NoPathReason, Patch, PatchError, Path,
    Point, Query, SmoothedPath, SmoothingError,
};
use pathlab_search::{
    Components, GridExpander, PrecisionGenericSearch, PrecisionGenericTask, ScratchByPrecision,
};

use crate::building::{Building, BuildingLocator};
use crate::distance_field::DistanceField;
use crate::field_job::{FieldJob, iter_sources_within};
use crate::nearest_goal_job::NearestGoalJob;
use crate::sources::BlockedSourceError;
use crate::tracked_field::{FieldHandle, FieldSpec, FieldView, TrackedField};

/// An [`AgentSpec`] for which no [`Navigator`] can be built.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum NavigatorError {
    /// The spec is invalid.
    #[error(transparent)]
    InvalidAgent(#[from] AgentError),
    /// The spec has these sizes, and not one.
    #[error("a navigator is for one agent size, not the sizes {0:?}; create one for each size")]
    MultipleSizes(Vec<usize>),
    /// The movement model is [`Movement::AnyAngle`].
    #[error("a navigator requires grid moves, not any-angle moves")]
    AnyAngle,
}

/// Finds the nearest of several goals, paths to blocked goals, and distance fields, for one agent.
/// Reuse it between queries, and [patch](Self::apply_patch) it when the map changes.
///
/// ```
/// use pathlab_core::{Grid, Moves, Point};
/// let grid = Grid::from_rows(&["..#..", "..#..", "..#.."])?;
/// let mut navigator = pathlab_dijkstra::Navigator::new(&grid, Moves::Four);
/// let path = navigator.nearest_goal((0, 0), [(3, 0), (1, 2), (0, 2)]).unwrap();
/// assert_eq!(path.waypoints.last(), Some(&Point::new(0, 2)));
/// assert_eq!(navigator.nearest_reachable((0, 0), (4, 1)), Some(Point::new(1, 1)));
/// assert_eq!(navigator.distance_field([(0, 0)], None).get_cost((1, 2)), Some(3.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Navigator {
    map: AgentMap,
    moves: Moves,
    /// Expands backwards, so that one search from all the goals replaces a search to each.
    expander: GridExpander,
    scratch: ScratchByPrecision<GridExpander>,
    /// Whether a patch has changed `map`. The labels of `expander` are then conservative.
    is_patched: bool,
    should_straighten: bool,
    /// The exact labels of a patched grid, computed on demand.
    exact_components: OnceLock<Components>,
    tracked_fields: Vec<TrackedField>,
    building_locator: BuildingLocator,
    /// The goals or the free sources of the current query. Reused, so that a query need not allocate.
    goals: Vec<Point>,
}

impl Navigator {
    /// Preprocesses `grid`, which may have terrain, for an agent of one cell.
    pub fn new(grid: &Grid, moves: Moves) -> Self {
        Self::with_agent(grid, moves).expect("an agent of one cell is valid under all grid moves")
    }

    /// Preprocesses `grid` for `agent`, which must have grid moves and one size. Every start, goal
    /// and source is then a position of that agent, and patches are still those of `grid`.
    pub fn with_agent(grid: &Grid, agent: impl Into<AgentSpec>) -> Result<Self, NavigatorError> {
        let spec = agent.into();
        let Movement::Steps(moves) = spec.movement else { return Err(NavigatorError::AnyAngle) };
        if spec.sizes.len() > 1 {
            return Err(NavigatorError::MultipleSizes(spec.sizes));
        }
        let map = AgentMap::new(grid, spec)?;
        let expander = GridExpander::with_reversed_edges(map.get_agent_grid(0), moves);
        Ok(Self {
            building_locator: BuildingLocator::new(map.get_spec()),
            map,
            moves,
            scratch: ScratchByPrecision::new(&expander),
            expander,
            is_patched: false,
            should_straighten: true,
            exact_components: OnceLock::new(),
            tracked_fields: Vec::new(),
            goals: Vec::new(),
        })
    }

    /// Sets whether paths are [straightened](Path::straighten), as they are by default.
    pub fn set_straightening(&mut self, should_straighten: bool) {
        self.should_straighten = should_straighten;
    }

    /// The map, with any patches applied.
    pub fn get_grid(&self) -> &Grid {
        self.map.get_grid()
    }

    /// The positions at which the agent fits, and their costs.
    pub fn get_agent_grid(&self) -> &Grid {
        self.map.get_agent_grid(0)
    }

    /// Overwrites a rectangle of the map, and repairs every
    /// [tracked field](Self::track_distance_field). After an error nothing has changed.
    pub fn apply_patch(&mut self, patch: &Patch) -> Result<(), PatchError> {
        // The labels hold a clone of the grid, which would make the patch copy the map.
        self.exact_components.take();
        self.map.apply_patch(patch)?;
        let Self { map, moves, expander, scratch, tracked_fields, .. } = self;
        let (grid, regions) = (map.get_agent_grid(0), map.get_changed_regions(0));
        if regions.is_empty() {
            return Ok(());
        }
        self.is_patched = true;
        tracked_fields.retain(TrackedField::is_in_use);

        let gains_terrain = grid.get_effective_cost_rule().is_some() && !expander.has_terrain();
        if gains_terrain || expander.repair_edges(grid, regions).is_err() {
            *expander = GridExpander::with_reversed_edges(grid, *moves);
            *scratch = ScratchByPrecision::new(expander);
            for field in tracked_fields {
                field.rebuild_field(grid, expander);
            }
        } else {
            for field in tracked_fields {
                field.repair_field(grid, expander, regions);
            }
        }
        Ok(())
    }

    /// The cheapest path from `start` to any of `goals`, if it can reach one.
    pub fn nearest_goal(
        &mut self,
        start: impl Into<Point>,
        goals: impl IntoIterator<Item: Into<Point>>,
    ) -> Option<Path> {
        let mut path = Path::default();
        self.nearest_goal_into(start, goals, &mut path).ok().map(|()| path)
    }

    /// Like [`Self::nearest_goal`], but reuses the memory of `path`, and says why there is none.
    /// [`NoPathReason::GoalBlocked`] means that no goal is free.
    pub fn nearest_goal_into(
        &mut self,
        start: impl Into<Point>,
        goals: impl IntoIterator<Item: Into<Point>>,
        path: &mut Path,
    ) -> Result<(), NoPathReason> {
        self.goals.clear();
        self.goals.extend(goals.into_iter().map(Into::into));
        self.search_goals(start.into(), path)
    }

    /// The cheapest path from `start` to any position [beside](Self::list_positions_beside)
    /// `building`. [`NoPathReason::GoalBlocked`] means that there is no such position.
    ///
    /// ```
    /// use pathlab_core::{Grid, Moves, Point};
    /// use pathlab_dijkstra::{Building, Navigator};
    /// let mut navigator = Navigator::new(&Grid::from_rows(&["..###.", "......"])?, Moves::Octile);
    /// let path = navigator.find_path_beside((0, 0), Building::from_cell((4, 0), 2))?;
    /// assert_eq!(path.waypoints.last(), Some(&Point::new(1, 0)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn find_path_beside(
        &mut self,
        start: impl Into<Point>,
        building: impl Into<Building>,
    ) -> Result<Path, NoPathReason> {
        let mut path = Path::default();
        self.find_path_beside_into(start, building, &mut path).map(|()| path)
    }

    /// Like [`Self::find_path_beside`], and reuses the memory of `path`.
    pub fn find_path_beside_into(
        &mut self,
        start: impl Into<Point>,
        building: impl Into<Building>,
        path: &mut Path,
    ) -> Result<(), NoPathReason> {
        self.list_positions_beside(building);
        self.search_goals(start.into(), path)
    }

    /// The free positions at which the agent's footprint shares part of an edge with `building`, in
    /// row-major order. Under an inflation, the cells that it blocks lie between the two edges.
    pub fn list_positions_beside(&mut self, building: impl Into<Building>) -> &[Point] {
        self.building_locator.list_positions(&self.map, building.into(), &mut self.goals);
        &self.goals
    }

    /// Overwrites `path` with the cheapest one from `start` to any of `self.goals`.
    fn search_goals(&mut self, start: Point, path: &mut Path) -> Result<(), NoPathReason> {
        let Self { map, moves, expander, scratch, goals, .. } = self;
        let grid = map.get_agent_grid(0);
        path.clear();
        grid.is_free(start).ok_or(NoPathReason::StartBlocked)?;
        goals.iter().any(|&goal| grid.is_free(goal)).ok_or(NoPathReason::GoalBlocked)?;
        goals.retain(|&goal| expander.get_components().is_connected(Query { start, goal }));
        // The open list is fastest if its first node is near the minimum f.
        let nearest_goal_index =
            (0..goals.len()).min_by_key(|&index| start.get_sorted_deltas(goals[index]));
        goals.swap(0, nearest_goal_index.ok_or(NoPathReason::Disconnected)?);
        run_job(scratch, expander, &mut NearestGoalJob { start, goals, path });

        if self.should_straighten {
            path.straighten(grid, *moves);
        }
        path.set_movement(*moves);
        if self.is_patched {
            expander.refine_components(Query { start, goal: goals[0] }, path);
            path.record_terrain_costs(grid);
        } else {
            path.set_terrain(grid);
        }
        (!path.is_empty()).ok_or(NoPathReason::Disconnected)
    }

    /// [`Grid::find_nearest_free_cell`] among the agent's positions, to snap a blocked start.
    pub fn find_nearest_free_cell(&self, target: impl Into<Point>) -> Option<Point> {
        self.get_agent_grid().find_nearest_free_cell(target)
    }

    /// [`Grid::smooth_path`] on the current map, for the agent.
    pub fn smooth_path(&self, path: &Path) -> Result<SmoothedPath, SmoothingError> {
        self.get_agent_grid().smooth_path(path, self.moves)
    }

    /// The cell reachable from `start` with the minimum Euclidean distance to `goal`, which may be
    /// blocked, unreachable or outside the grid. Ties go to the cell nearer to `start`, and then to
    /// the first in row-major order. Returns `None` only if `start` is not free.
    ///
    /// The first call after a patch labels the whole map.
    pub fn nearest_reachable(
        &self,
        start: impl Into<Point>,
        goal: impl Into<Point>,
    ) -> Option<Point> {
        let (start, components) = (start.into(), self.get_exact_components());
        let label = components.get_label(start)?;
        let is_reachable = |cell| components.get_label(cell) == Some(label);
        self.get_agent_grid().find_nearest_cell(goal.into(), start, is_reachable)
    }

    /// For every cell, the cost to the nearest of `sources`, and the first step. Cells that cost
    /// more than `limit` are omitted. [`DistanceField::check_sources`] reports sources that are not
    /// free.
    pub fn distance_field(
        &mut self,
        sources: impl IntoIterator<Item: Into<Point>>,
        limit: Option<f64>,
    ) -> DistanceField {
        let mut field = DistanceField::default();
        // The field records the error.
        let _ = self.distance_field_into(sources, limit, &mut field);
        field
    }

    /// Like [`Self::distance_field`], and reuses the memory of `field`. If this limit and the field's
    /// last are small, it writes only the cells near the sources, so edits to other cells remain.
    ///
    /// Fails if a source is not free, after it has computed the field of the others.
    pub fn distance_field_into(
        &mut self,
        sources: impl IntoIterator<Item: Into<Point>>,
        limit: Option<f64>,
        field: &mut DistanceField,
    ) -> Result<(), BlockedSourceError> {
        let Self { map, expander, scratch, goals: free_sources, .. } = self;
        let (grid, limit) = (map.get_agent_grid(0), limit.unwrap_or(f64::INFINITY));
        field.set_sources(grid, sources);
        free_sources.clear();
        free_sources.extend(
            iter_sources_within(field.get_sources(), limit).filter(|&source| grid.is_free(source)),
        );
        run_job(scratch, expander, &mut FieldJob { grid, free_sources, limit, field });
        field.check_sources()
    }

    /// Like [`Self::distance_field`], but each patch repairs the field, in time proportional to the
    /// cells whose cost changes. A source counts whenever it is free.
    ///
    /// ```
    /// use pathlab_core::{Grid, Moves, Patch};
    /// let grid = Grid::from_rows(&["...", "..."])?;
    /// let mut navigator = pathlab_dijkstra::Navigator::new(&grid, Moves::Four);
    /// let handle = navigator.track_distance_field([(0, 0)], None);
    /// navigator.apply_patch(&Patch::from_cell((1, 0), false))?;
    /// assert_eq!(navigator.get_tracked_field(&handle).unwrap().get_cost((2, 0)), Some(4.0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn track_distance_field(
        &mut self,
        sources: impl IntoIterator<Item: Into<Point>>,
        limit: Option<f64>,
    ) -> FieldHandle {
        self.tracked_fields.retain(TrackedField::is_in_use);
        let sources = sources.into_iter().map(Into::into).collect();
        let spec = FieldSpec { sources, limit: limit.unwrap_or(f64::INFINITY) };
        let (field, handle) = TrackedField::new(self.get_agent_grid(), &self.expander, spec);
        self.tracked_fields.push(field);
        handle
    }

    /// The field of `handle` on the current map, or `None` if another navigator created `handle`.
    pub fn get_tracked_field(&self, handle: &FieldHandle) -> Option<FieldView<'_>> {
        let field = self.tracked_fields.iter().find(|field| field.has_handle(handle))?;
        Some(field.get_view(self.get_agent_grid()))
    }

    fn get_exact_components(&self) -> &Components {
        if !self.is_patched {
            return self.expander.get_components();
        }
        self.exact_components.get_or_init(|| Components::new(self.get_agent_grid(), self.moves))
    }
}

fn run_job(
    scratch: &mut ScratchByPrecision<GridExpander>,
    expander: &GridExpander,
    job: &mut impl PrecisionGenericTask<GridExpander>,
) {
    scratch.run_task(expander, job, &mut ()).expect("only a probe can interrupt");
}
