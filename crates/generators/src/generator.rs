//! The list of generators, and their default parameters.

use std::num::NonZero;

use pathlab_core::{Grid, GridError};

use crate::canvas::Canvas;
use crate::{costs, obstacles};

/// A family of synthetic maps. Each has one parameter, called the *grain* (`--grain`).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapGenerator {
    /// Square rooms connected by doors. The grain is the side of a room.
    Rooms,
    /// A perfect maze. The grain is the corridor width.
    Maze,
    /// Independently blocked cells. The grain is the percentage of blocked cells.
    Random,
    /// Caves from a cellular automaton. The grain is the initial percentage of blocked cells.
    Caves,
    /// City blocks between streets. The grain is the minimum street width.
    City,
    /// Rows of shelves, with a free margin at both ends. The grain is the aisle width.
    Warehouse,
    /// Concentric rings with doors on alternating sides, so that the distance heuristic misleads A\*.
    /// The grain is the gap between rings.
    AStarTrap,
    /// Single-cell pillars, which make nearly every cell a jump point. The grain is their spacing.
    JpsTrap,
    /// A game map with lakes and five terrain classes: road, marsh, grass, forest and hill. The grain
    /// is the spacing of the hills.
    Terrain,
    /// City streets whose cost increases towards the obstacles, as in a robot's costmap. The grain is
    /// the inflation radius.
    Costmap,
}

impl MapGenerator {
    /// The generators whose maps have cell costs.
    pub const WITH_COSTS: [Self; 2] = [Self::Terrain, Self::Costmap];
    /// The generators whose maps have only free and blocked cells.
    pub const WITHOUT_COSTS: [Self; 8] = [
        Self::Rooms,
        Self::Maze,
        Self::Random,
        Self::Caves,
        Self::City,
        Self::Warehouse,
        Self::AStarTrap,
        Self::JpsTrap,
    ];

    /// Iterates over all the generators.
    pub fn iter_all() -> impl Iterator<Item = Self> {
        Self::WITHOUT_COSTS.into_iter().chain(Self::WITH_COSTS)
    }

    /// Returns the generator that has `name`, if any.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::iter_all().find(|generator| generator.get_name() == name)
    }

    /// Returns the generator's name on the command line and in file names.
    pub fn get_name(self) -> &'static str {
        match self {
            Self::Rooms => "rooms",
            Self::Maze => "maze",
            Self::Random => "random",
            Self::Caves => "caves",
            Self::City => "city",
            Self::Warehouse => "warehouse",
            Self::AStarTrap => "astar-trap",
            Self::JpsTrap => "jps-trap",
            Self::Terrain => "terrain",
            Self::Costmap => "costmap",
        }
    }

    /// Generates a `width` by `height` grid with the default grain.
    pub fn generate_grid(self, width: usize, height: usize, seed: u64) -> Result<Grid, GridError> {
        self.generate_grid_with_grain(width, height, seed, None)
    }

    /// Generates a `width` by `height` grid. A `grain` of `None` selects the default.
    pub fn generate_grid_with_grain(
        self,
        width: usize,
        height: usize,
        seed: u64,
        grain: Option<NonZero<u16>>,
    ) -> Result<Grid, GridError> {
        const COSTMAP_STREET_WIDTH: i32 = 6;
        Grid::check_size(width, height)?;
        let mut canvas = Canvas::new(width, height, seed);
        let grain = match grain {
            Some(grain) => grain.get().into(),
            None => self.get_default_grain(canvas.width, canvas.height),
        };
        match self {
            Self::Rooms => obstacles::draw_rooms(&mut canvas, grain),
            Self::Maze => obstacles::draw_maze(&mut canvas, grain),
            Self::Random => obstacles::draw_random_cells(&mut canvas, grain),
            Self::Caves => obstacles::draw_caves(&mut canvas, grain),
            Self::City => obstacles::draw_city(&mut canvas, grain),
            Self::Warehouse => obstacles::draw_warehouse(&mut canvas, grain),
            Self::AStarTrap => obstacles::draw_rings(&mut canvas, grain),
            Self::JpsTrap => obstacles::draw_pillars(&mut canvas, grain),
            Self::Terrain => {
                let costs = costs::generate_terrain_costs(&mut canvas, grain);
                return Grid::with_costs(width, height, costs);
            }
            Self::Costmap => {
                obstacles::draw_city(&mut canvas, COSTMAP_STREET_WIDTH);
                let costs = costs::compute_inflation_costs(&canvas, grain);
                return Grid::with_costs(width, height, costs);
            }
        }
        Grid::new(width, height, canvas.free_cells)
    }

    fn get_default_grain(self, width: i32, height: i32) -> i32 {
        match self {
            Self::Rooms => 11,
            Self::Maze | Self::JpsTrap => 3,
            Self::Random => 20,
            Self::Caves => 44,
            Self::City | Self::Warehouse => 2,
            Self::AStarTrap => (width.min(height) / 12).max(2),
            Self::Terrain => (width.max(height) / 4).clamp(4, 256),
            Self::Costmap => 10,
        }
    }
}
