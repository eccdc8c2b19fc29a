//! Paths, as waypoints.

use std::fmt;

use crate::polyline::verify_polyline;
use crate::{Cost, Direction, FixedPoint, Grid, Movement, Point};

/// Waypoints from the start to the goal, joined by straight or diagonal segments; or under
/// [`Movement::AnyAngle`], by any. An empty path means that there is no path.
#[derive(Clone, Default)]
pub struct Path {
    /// The start, any intermediate cells, and the goal.
    pub waypoints: Vec<Point>,
    terrain: Option<PathTerrain>,
    /// The model under which it was found, if that is known.
    movement: Option<Movement>,
}

/// The terrain costs that apply to a path.
#[derive(Clone)]
enum PathTerrain {
    /// The map that it was found on.
    Grid(Grid),
    /// See [`Path::record_terrain_costs`].
    Totals(StepTotals),
}

/// The total costs of a path's straight and of its diagonal steps, if each step had the length 1.
#[derive(Clone, Copy, Default, PartialEq)]
struct StepTotals {
    straight: Cost,
    diagonal: Cost,
}

/// Paths are equal if they have the same waypoints and terrain costs.
impl PartialEq for Path {
    fn eq(&self, other: &Self) -> bool {
        let get_totals = |path: &Self| match path.terrain.as_ref()? {
            PathTerrain::Grid(grid) => Some(path.compute_step_totals(grid)),
            &PathTerrain::Totals(totals) => Some(totals),
        };
        self.waypoints == other.waypoints && get_totals(self) == get_totals(other)
    }
}

impl Eq for Path {}

impl FromIterator<Point> for Path {
    fn from_iter<I: IntoIterator<Item = Point>>(waypoints: I) -> Self {
        Self { waypoints: waypoints.into_iter().collect(), ..Self::default() }
    }
}

impl fmt::Debug for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Path").field("waypoints", &self.waypoints).finish_non_exhaustive()
    }
}

impl Path {
    /// Replaces the path with the chain of parents that leads from `goal` back to the start,
    /// which is the cell that has none.
    #[inline]
    pub fn trace_back(&mut self, goal: Point, mut get_parent: impl FnMut(Point) -> Option<Point>) {
        self.waypoints.clear();
        self.waypoints.extend(std::iter::successors(Some(goal), |&point| get_parent(point)));
        self.waypoints.reverse();
    }

    /// Makes this the empty path, and keeps its memory.
    #[inline]
    pub fn clear(&mut self) {
        self.waypoints.clear();
        (self.terrain, self.movement) = (None, None);
    }

    /// The movement model under which the path was found, or `None` if the caller constructed it.
    pub fn get_movement(&self) -> Option<Movement> {
        self.movement
    }

    /// Records the movement model under which the path was found. A [`crate::Pathfinder`] calls this.
    #[inline]
    pub fn set_movement(&mut self, movement: impl Into<Movement>) {
        self.movement = Some(movement.into());
    }

    /// Whether this represents "no path".
    pub fn is_empty(&self) -> bool {
        self.waypoints.is_empty()
    }

    /// Every cell from the start to the goal. In a path that the caller constructed, a segment that is
    /// neither straight nor diagonal gives its end alone.
    ///
    /// ```
    /// use pathlab_core::{Path, Point};
    /// let path = Path::from_iter([Point::new(0, 0), Point::new(2, 2)]);
    /// assert_eq!(path.cells().nth(1), Some(Point::new(1, 1)));
    /// ```
    ///
    /// # Panics
    ///
    /// If the path was found under [`Movement::AnyAngle`], whose waypoints are vertices.
    #[track_caller]
    pub fn cells(&self) -> impl Iterator<Item = Point> {
        assert!(
            self.movement != Some(Movement::AnyAngle),
            "an any-angle path has no cells; use its waypoints"
        );
        self.iter_cells()
    }

    fn iter_cells(&self) -> impl Iterator<Item = Point> {
        let segments = self.waypoints.windows(2).filter(|pair| pair[0] != pair[1]);
        let later_cells = segments.flat_map(|pair| {
            let (direction, step_count) =
                Direction::find_ray(pair[0], pair[1]).unwrap_or((Direction::East, 1));
            let interior_cells = (1..step_count).scan(pair[0], move |cell, _| {
                *cell = cell.step(direction);
                Some(*cell)
            });
            interior_cells.chain([pair[1]])
        });
        self.waypoints.first().copied().into_iter().chain(later_cells)
    }

    /// The waypoints, except those in the interior of a straight or diagonal segment.
    ///
    /// ```
    /// use pathlab_core::{Path, Point};
    /// let path = Path::from_iter([(0, 0), (1, 0), (3, 0), (4, 1)].map(Point::from));
    /// assert!(path.iter_turning_points().eq([(0, 0), (3, 0), (4, 1)].map(Point::from)));
    /// ```
    pub fn iter_turning_points(&self) -> impl Iterator<Item = Point> {
        let points = &self.waypoints;
        let get_direction = |to: usize| {
            let (from, to) = (points.get(to.checked_sub(1)?)?, points.get(to)?);
            Direction::find_ray(*from, *to).map(|(direction, _)| direction)
        };
        let is_collinear = move |index| {
            get_direction(index).is_some() && get_direction(index) == get_direction(index + 1)
        };
        (0..points.len()).filter(move |&index| !is_collinear(index)).map(|index| points[index])
    }

    /// Records the terrain of `grid`, so that [`Self::cost`] includes it. The built-in searches
    /// call this, and a [`crate::Pathfinder`] does for any other.
    #[inline]
    pub fn set_terrain(&mut self, grid: &Grid) {
        self.terrain = grid.has_terrain().then(|| PathTerrain::Grid(grid.clone()));
    }

    /// Like [`Self::set_terrain`], for a `grid` that will be patched. It computes the costs of the
    /// current waypoints, and keeps no clone of `grid`, which would make each patch copy the map.
    pub fn record_terrain_costs(&mut self, grid: &Grid) {
        self.terrain =
            grid.has_terrain().then(|| PathTerrain::Totals(self.compute_step_totals(grid)));
    }

    fn compute_step_totals(&self, grid: &Grid) -> StepTotals {
        self.iter_steps().fold(StepTotals::default(), |mut totals, (from, to)| {
            let is_diagonal = from.x != to.x && from.y != to.y;
            let total = if is_diagonal { &mut totals.diagonal } else { &mut totals.straight };
            *total = *total + grid.compute_step_cost(Cost::ONE, from, to);
            totals
        })
    }

    fn iter_steps(&self) -> impl Iterator<Item = (Point, Point)> {
        let mut cells = self.iter_cells();
        let mut previous_cell = cells.next().unwrap_or_default();
        cells.map(move |cell| (std::mem::replace(&mut previous_cell, cell), cell))
    }

    /// The cost of the path under [its own movement model](Self::get_movement), terrain included.
    /// For a path that the caller constructed, that is the default model.
    pub fn get_cost(&self) -> Cost {
        self.cost(self.movement.unwrap_or_default())
    }

    /// The cost of the path under `movement`, terrain included. It does not check that the path is
    /// valid.
    ///
    /// ```
    /// use pathlab_core::{Grid, Moves, Path, Point};
    /// let mut path = Path::from_iter([Point::new(0, 0), Point::new(2, 0)]);
    /// path.set_terrain(&Grid::with_terrain(3, 1, b".S.".to_vec(), &"S=2.5".parse()?)?);
    /// assert_eq!(path.cost(Moves::Octile).to_f64(), 3.5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Panics
    ///
    /// If the path was found under a model whose steps have other costs. [`Self::get_cost`] needs no
    /// model.
    #[track_caller]
    pub fn cost(&self, movement: impl Into<Movement>) -> Cost {
        let movement = movement.into();
        let own_movement = self.movement.unwrap_or(movement);
        assert!(
            own_movement.has_same_step_costs(movement),
            "a path that was found under {own_movement} moves has no cost under {movement} moves; \
             use `get_cost()`"
        );
        let Movement::Steps(moves) = movement else {
            return self
                .waypoints
                .windows(2)
                .map(|pair| Cost::from_f64(pair[0].compute_distance(pair[1])))
                .sum();
        };
        match &self.terrain {
            None => {
                let segments = self.waypoints.array_windows();
                segments.map(|&[from, to]| moves.compute_distance(from, to)).sum()
            }
            Some(PathTerrain::Grid(grid)) => self
                .iter_steps()
                .map(|(from, to)| {
                    grid.compute_step_cost(moves.compute_distance(from, to), from, to)
                })
                .sum(),
            Some(PathTerrain::Totals(StepTotals { straight, diagonal })) => {
                *straight + diagonal.multiply_by_length(moves.get_diagonal_cost())
            }
        }
    }
}

impl Grid {
    /// Whether every step of `path` is legal on this grid under `movement`, as when checking
    /// whether a patch has blocked it. An empty path is not valid.
    ///
    /// ```
    /// use pathlab_core::{Grid, Moves, Path, Point};
    /// let path = Path::from_iter([Point::new(0, 0), Point::new(1, 1)]);
    /// let grid = Grid::from_rows(&[".#", ".."])?;
    /// assert!(grid.is_path_valid(&path, Moves::OctileCut) && !grid.is_path_valid(&path, Moves::Octile));
    /// # Ok::<(), pathlab_core::GridError>(())
    /// ```
    pub fn is_path_valid(&self, path: &Path, movement: impl Into<Movement>) -> bool {
        let mut endpoints = [path.waypoints.first(), path.waypoints.last()].into_iter();
        if !endpoints.all(|endpoint| endpoint.is_some_and(|&cell| self.is_free(cell))) {
            return false;
        }
        let Movement::Steps(moves) = movement.into() else {
            let mut points: Vec<_> = path.waypoints.iter().copied().map(FixedPoint::from).collect();
            points.dedup();
            return verify_polyline(self, &points).is_ok();
        };
        path.iter_steps().all(|(from, to)| match Direction::find_ray(from, to) {
            Some((direction, 1)) => moves.step(self, from, direction).is_some(),
            _ => false,
        })
    }
}
