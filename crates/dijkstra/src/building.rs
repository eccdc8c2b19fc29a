//! The positions beside a building, at which a path to it can end.

use pathlab_core::{AgentMap, AgentSpec, Direction, Grid, Point, Region};
use rustc_hash::FxHashSet;

/// The cells of the map beside which a path ends. A [`Region`] converts into one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Building {
    /// The cells of a rectangle, whether they are blocked or free.
    Rectangle(Region),
    /// `cell` and, if it is blocked, the blocked cells that are connected to it by their edges
    /// within `radius` columns and rows of it. The radius excludes the rest of an adjoining wall.
    #[allow(missing_docs)]
    Connected { cell: Point, radius: u32 },
}

impl Building {
    /// The [`Self::Connected`] building of which `cell` is a part.
    pub fn from_cell(cell: impl Into<Point>, radius: u32) -> Self {
        Self::Connected { cell: cell.into(), radius }
    }
}

impl From<Region> for Building {
    fn from(region: Region) -> Self {
        Self::Rectangle(region)
    }
}

/// Lists the positions beside buildings, for one agent. It reuses its memory.
pub struct BuildingLocator {
    agent_size: i32,
    /// The number of cells that inflation blocks beside an obstacle, in its row and in its column.
    gaps: [i32; 2],
    visited_cells: FxHashSet<Point>,
    pending_cells: Vec<Point>,
}

impl BuildingLocator {
    /// `spec` must be valid, and have one size.
    pub fn new(spec: &AgentSpec) -> Self {
        let gaps = spec.inflation.map_or([0; 2], |inflation| {
            let length = Grid::MAX_SIDE.min(inflation.get_margin() + 1);
            [(length, 1), (1, length)].map(|(width, height)| {
                let line = Grid::from_fn(width, height, |cell| cell != Point::new(0, 0));
                let line = line.expect("the length is within the limits");
                let free_count =
                    inflation.inflate_grid(&line, Some(spec.movement)).count_free_cells();
                (length - 1 - free_count) as i32
            })
        });
        let agent_size = spec.sizes[0] as i32;
        Self { agent_size, gaps, visited_cells: FxHashSet::default(), pending_cells: Vec::new() }
    }

    /// Overwrites `positions` with those at which the agent fits and is beside `building`, in
    /// row-major order.
    pub fn list_positions(
        &mut self,
        map: &AgentMap,
        building: Building,
        positions: &mut Vec<Point>,
    ) {
        positions.clear();
        let grid = map.get_grid();
        match building {
            Building::Rectangle(region) => self.append_around(map, region, positions),
            Building::Connected { cell, radius } if grid.contains(cell) && !grid.is_free(cell) => {
                let radius = radius.min(Grid::MAX_SIDE as u32) as i32;
                let window = Region::new(cell, 1, 1).expand_within(radius, grid.get_bounds());
                self.append_around_connected(map, cell, window, positions);
            }
            Building::Connected { cell, .. } => {
                self.append_around(map, Region::new(cell, 1, 1), positions);
            }
        }
        positions.sort_unstable_by_key(|position| (position.y, position.x));
        positions.dedup();
    }

    fn append_around(&self, map: &AgentMap, region: Region, positions: &mut Vec<Point>) {
        let region = region.expand_within(0, map.get_grid().get_bounds());
        if region.count_cells() > 0 {
            // Nothing is inflated around a rectangle that is still free.
            let is_free = region.iter_points().all(|cell| map.get_grid().is_free(cell));
            let gaps = if is_free { [0; 2] } else { self.gaps };
            for side in Direction::STRAIGHT {
                self.append_side(map, region, side, gaps, positions);
            }
        }
    }

    /// Flood-fills the blocked cells of `window` from `first_cell`.
    fn append_around_connected(
        &mut self,
        map: &AgentMap,
        first_cell: Point,
        window: Region,
        positions: &mut Vec<Point>,
    ) {
        self.visited_cells.clear();
        self.visited_cells.insert(first_cell);
        self.pending_cells.push(first_cell);
        while let Some(cell) = self.pending_cells.pop() {
            for side in Direction::STRAIGHT {
                let neighbour = cell.step(side);
                if map.get_grid().is_free(neighbour) {
                    self.append_side(map, Region::new(cell, 1, 1), side, self.gaps, positions);
                } else if window.contains(neighbour) && self.visited_cells.insert(neighbour) {
                    self.pending_cells.push(neighbour);
                }
            }
        }
    }

    /// Appends the free positions whose footprint faces one `side` of `region`, across the gap.
    fn append_side(
        &self,
        map: &AgentMap,
        region: Region,
        side: Direction,
        gaps: [i32; 2],
        positions: &mut Vec<Point>,
    ) {
        let get_range = |start: i32, end: i32, step: i32, gap: i32| match step {
            -1 => (start - gap - self.agent_size, start - gap - self.agent_size + 1),
            0 => (start - self.agent_size + 1, end),
            _ => (end + gap, end + gap + 1),
        };
        let (dx, dy) = side.get_delta();
        let (left, right) = get_range(region.left, region.right, dx, gaps[0]);
        let (top, bottom) = get_range(region.top, region.bottom, dy, gaps[1]);
        let strip = Region { left, top, right, bottom };
        positions.extend(
            strip.iter_points().filter(|&position| map.get_agent_grid(0).is_free(position)),
        );
    }
}
