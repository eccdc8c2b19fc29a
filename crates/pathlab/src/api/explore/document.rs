//! A map with its query, and the operations that create or edit one.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use pathlab_core::{AnyAlgorithm, CostTable, Grid, Moves, Pathfinder, Point, Query};
use pathlab_formats::MapTransform;
use pathlab_generators::MapGenerator;
use serde::Deserialize;

use crate::error::{ExplorerError, Result};
use crate::registry::Registry;

/// The browser keeps several arrays with an entry per cell for each panel.
pub const MAX_CELL_COUNT: usize = 1 << 25;
/// Rectangles may overlap, so their total area is limited separately from the map's.
const MAX_PAINTED_CELL_COUNT: usize = 8 * MAX_CELL_COUNT;
const EMPTY_GENERATOR: &str = "empty";

/// Gives one cost to some rectangles.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EditRequest {
    /// Each is `[x, y, width, height]`, and is clipped to the map.
    pub rectangles: Vec<[i32; 4]>,
    /// The new cost, or 0 for a wall.
    pub cost: f64,
    /// Whether one undo reverts this edit together with the previous one.
    pub extends_previous: bool,
}

/// Replaces the map with a generated one.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs)]
pub struct GenerateRequest {
    /// `empty`, or a kind of `pathlab data generate`.
    pub generator: String,
    pub width: usize,
    pub height: usize,
    pub seed: u64,
}

/// One version of the open map. A clone shares the cells.
#[derive(Clone)]
pub struct Document {
    pub revision: u64,
    pub name: String,
    pub grid: Grid,
    pub query: Query,
    pub scenario_queries: Arc<[Query]>,
    pub transform: Option<MapTransform>,
    pub warnings: Vec<String>,
}

impl Document {
    /// Creates a document. By default its query is a long one that has a path.
    pub fn new(name: String, grid: Grid, query: Option<Query>) -> Result<Self> {
        check_map_size(grid.width(), grid.height())?;
        Ok(Self {
            revision: create_revision(),
            name,
            query: query.unwrap_or_else(|| select_query(&grid)),
            grid,
            scenario_queries: Arc::default(),
            transform: None,
            warnings: Vec::new(),
        })
    }

    pub fn from_generator(request: &GenerateRequest) -> Result<Self> {
        let &GenerateRequest { generator: ref name, width, height, seed } = request;
        check_map_size(width, height)?;
        let grid = match MapGenerator::from_name(name) {
            Some(generator) => generator.generate_grid(width, height, seed)?,
            None if name == EMPTY_GENERATOR => Grid::from_fn(width, height, |_| true)?,
            None => return Err(ExplorerError::UnknownGenerator { name: name.clone() }.into()),
        };
        Self::new(format!("{name}-{width}x{height}-{seed}"), grid, None)
    }

    /// Returns the edited document. Its grid is built anew, since a patch only widens the range of
    /// costs, and the searches would then differ from those on the exported map.
    pub fn apply_edit(
        &self,
        &EditRequest { ref rectangles, cost, .. }: &EditRequest,
    ) -> Result<Self> {
        let is_free = cost != 0.0;
        if is_free && !CostTable::is_valid_cost(cost) {
            let (min_cost, max_cost) = (CostTable::MIN_COST, CostTable::MAX_COST);
            return Err(ExplorerError::InvalidCost { cost, min_cost, max_cost }.into());
        }
        let (width, height) = (self.grid.width(), self.grid.height());
        let (mut free_cells, mut costs) = self.grid.clone().into_cells();
        if costs.is_none() && is_free && cost.total_cmp(&1.0).is_ne() {
            costs = Some(free_cells.iter().map(|&is_free| f64::from(is_free)).collect());
        }

        let mut painted_cell_count = 0;
        for &[x, y, rectangle_width, rectangle_height] in rectangles {
            let columns = clip_range(x, rectangle_width, width);
            let rows = clip_range(y, rectangle_height, height);
            painted_cell_count += columns.len().max(1) * rows.len();
            if painted_cell_count > MAX_PAINTED_CELL_COUNT {
                let max_cell_count = MAX_PAINTED_CELL_COUNT;
                return Err(ExplorerError::EditTooLarge { max_cell_count }.into());
            }
            for row in rows {
                let cell_indices = row * width + columns.start..row * width + columns.end;
                match &mut costs {
                    Some(costs) => costs[cell_indices].fill(cost),
                    None => free_cells[cell_indices].fill(is_free),
                }
            }
        }

        let grid = match costs {
            Some(costs) => {
                let rule = self.grid.get_cost_rule().unwrap_or_default();
                remove_unit_costs(Grid::with_costs(width, height, costs)?.under(rule))
            }
            None => Grid::new(width, height, free_cells)?,
        };
        Ok(Self { revision: create_revision(), grid, ..self.clone() })
    }
}

/// The values of [`GenerateRequest::generator`].
pub fn list_generator_names() -> Vec<&'static str> {
    MapGenerator::iter_all().map(MapGenerator::get_name).chain([EMPTY_GENERATOR]).collect()
}

fn create_revision() -> u64 {
    static NEXT_REVISION: AtomicU64 = AtomicU64::new(1);
    NEXT_REVISION.fetch_add(1, Ordering::Relaxed)
}

fn check_map_size(width: usize, height: usize) -> Result<()> {
    if width.saturating_mul(height) > MAX_CELL_COUNT {
        let max_cell_count = MAX_CELL_COUNT;
        return Err(ExplorerError::MapTooLarge { width, height, max_cell_count }.into());
    }
    Ok(Grid::check_size(width, height)?)
}

fn clip_range(start: i32, length: i32, axis_length: usize) -> Range<usize> {
    let clip = |coordinate: i32| coordinate.clamp(0, axis_length as i32) as usize;
    clip(start)..clip(start.saturating_add(length.max(0)))
}

/// Erasing the last painted cost makes the algorithms that support no terrain available again.
fn remove_unit_costs(grid: Grid) -> Grid {
    let (min_cost, max_cost) = grid.get_cost_range();
    if min_cost >= 1.0 && max_cost <= 1.0 { grid.without_terrain() } else { grid }
}

pub fn create_octile_pathfinder(grid: &Grid) -> Pathfinder<AnyAlgorithm> {
    let name = Registry::recommend_algorithm(grid, Moves::Octile.into());
    let algorithm = Registry::built_in().build(name).expect("the algorithm is built in");
    Pathfinder::new(algorithm, grid, Moves::Octile).expect("the algorithm supports the grid")
}

/// Tries pairs of free cells on both diagonals, from the corners inwards, until one is connected.
fn select_query(grid: &Grid) -> Query {
    let find_cell = |x_percent: usize, y_percent: usize| {
        let (x, y) = (grid.width() * x_percent / 100, grid.height() * y_percent / 100);
        let cell = Point::new(x as i32, y as i32);
        grid.find_nearest_free_cell(cell).unwrap_or(cell)
    };
    let create_query = |(margin, is_rising): (usize, bool)| {
        let start_y = if is_rising { 100 - margin } else { margin };
        Query::new(find_cell(margin, start_y), find_cell(100 - margin, 100 - start_y))
    };
    let mut finder = create_octile_pathfinder(&grid.without_terrain());
    itertools::iproduct!([10, 20, 30, 40], [false, true])
        .map(create_query)
        .find(|query| finder.find(query.start, query.goal).is_some())
        .unwrap_or_else(|| create_query((10, false)))
}
