//! A map together with the grid that an agent of each size searches.

use crate::agent::clearance::{ClearanceMap, find_overlapping_positions};
use crate::agent::spec::{AgentError, AgentSpec};
use crate::{Grid, Inflation, Movement, Moves, Patch, PatchError, Point, Region};

/// A map, and an *agent grid* for each size of an [`AgentSpec`]: the positions at which that agent
/// fits. Any algorithm can search an agent grid as if the agent were one cell.
#[derive(Clone)]
pub struct AgentMap {
    spec: AgentSpec,
    grid: Grid,
    /// `grid` after the spec's inflation, if it has one.
    inflated_grid: Option<Grid>,
    /// All sizes share it. It is `None` if the only size is 1.
    clearance_map: Option<ClearanceMap>,
    /// In the order of the spec's sizes.
    layers: Vec<Layer>,
}

#[derive(Clone)]
struct Layer {
    /// `None` for size 1, which searches the map or the inflated map.
    agent_grid: Option<Grid>,
    /// The parts of the agent grid that the last batch of patches changed.
    changed_regions: Vec<Region>,
}

impl AgentMap {
    /// Derives the agent grids of `grid`.
    pub fn new(grid: &Grid, spec: AgentSpec) -> Result<Self, AgentError> {
        spec.check_sizes()?;
        let inflated_grid =
            spec.inflation.map(|inflation| inflation.inflate_grid(grid, Some(spec.movement)));
        let base_grid = inflated_grid.as_ref().unwrap_or(grid);
        let max_size = spec.sizes.iter().copied().max().filter(|&size| size > 1);
        let clearance_map = max_size.map(|size| ClearanceMap::new(base_grid, size as u8));
        let build_layer = |&size: &usize| Layer {
            agent_grid: (clearance_map.as_ref().filter(|_| size > 1))
                .map(|map| map.build_agent_grid(base_grid, size, grid.get_bounds())),
            changed_regions: Vec::new(),
        };
        let layers = spec.sizes.iter().map(build_layer).collect();
        Ok(Self { spec, grid: grid.clone(), inflated_grid, clearance_map, layers })
    }

    /// The agents that the map is for.
    #[inline]
    pub fn get_spec(&self) -> &AgentSpec {
        &self.spec
    }

    /// The map, with any patches applied.
    #[inline]
    pub fn get_grid(&self) -> &Grid {
        &self.grid
    }

    /// The agent grid of the spec's size at `size_index`.
    #[inline]
    pub fn get_agent_grid(&self, size_index: usize) -> &Grid {
        let derived_grid =
            self.layers[size_index].agent_grid.as_ref().or(self.inflated_grid.as_ref());
        derived_grid.unwrap_or(&self.grid)
    }

    /// The parts of the agent grid at `size_index` that the last call with patches changed.
    #[inline]
    pub fn get_changed_regions(&self, size_index: usize) -> &[Region] {
        &self.layers[size_index].changed_regions
    }

    /// The memory of the clearance map and the agent grids.
    pub fn get_size_bytes(&self) -> usize {
        let get_grid_bytes = |grid: &Grid| {
            grid.cell_count() * (1 + usize::from(grid.has_terrain()) * size_of::<f64>())
        };
        self.clearance_map.as_ref().map_or(0, ClearanceMap::get_size_bytes)
            + self.iter_derived_grids().map(get_grid_bytes).sum::<usize>()
    }

    /// Overwrites a rectangle of the map, and updates the agent grids around it. After an error
    /// nothing has changed.
    pub fn apply_patch(&mut self, patch: &Patch) -> Result<(), PatchError> {
        self.grid.check_patch(patch)?;
        self.write_patches(std::slice::from_ref(patch));
        Ok(())
    }

    /// Whether `patch` is valid, and each agent grid whose free cells have one cost keeps it.
    pub(crate) fn keeps_cost_model(&self, patch: &Patch) -> bool {
        let adds_costs =
            self.spec.inflation.is_some_and(|inflation| inflation.get_cost().is_some());
        let keeps_model = |derived_grid: &Grid| {
            derived_grid.get_effective_cost_rule().is_some()
                || !adds_costs && derived_grid.get_cost_range() == self.grid.get_cost_range()
        };
        self.grid.check_patch(patch).is_ok()
            && !self.grid.loses_uniform_cost(patch)
            && self.iter_derived_grids().all(keeps_model)
    }

    fn iter_derived_grids(&self) -> impl Iterator<Item = &Grid> {
        self.layers.iter().flat_map(|layer| &layer.agent_grid).chain(&self.inflated_grid)
    }

    /// Applies `patches`, which must be valid.
    pub(crate) fn write_patches(&mut self, patches: &[Patch]) {
        let Self { spec, grid, inflated_grid, clearance_map, layers } = self;
        for layer in layers.iter_mut() {
            layer.changed_regions.clear();
        }
        for patch in patches {
            let mut changed_region = grid.write_patch(patch);
            if let Some((inflation, inflated_grid)) = spec.inflation.zip(inflated_grid.as_mut()) {
                changed_region = changed_region.and_then(|region| {
                    inflated_grid.write_patch(&inflate_region(
                        grid,
                        region,
                        inflation,
                        spec.movement,
                    ))
                });
            }
            let Some(region) = changed_region else { continue };
            let grid = inflated_grid.as_ref().unwrap_or(grid);
            if let Some(clearance_map) = clearance_map {
                clearance_map.update_region(grid, region);
            }
            for (layer, &size) in layers.iter_mut().zip(&spec.sizes) {
                let changed_region = match (&mut layer.agent_grid, &clearance_map) {
                    (Some(agent_grid), Some(clearance_map)) => {
                        let positions = find_overlapping_positions(region, size);
                        let cells = clearance_map.build_agent_grid(grid, size, positions);
                        agent_grid.write_patch(&Patch::new((positions.left, positions.top), cells))
                    }
                    _ => Some(region),
                };
                layer.changed_regions.extend(changed_region);
            }
        }
    }
}

/// The cells of the inflated map that depend on those of `grid` in `changed_region`.
fn inflate_region(
    grid: &Grid,
    changed_region: Region,
    inflation: Inflation,
    movement: Movement,
) -> Patch {
    let margin = inflation.get_margin() as i32;
    let region = changed_region.expand_within(margin, grid.get_bounds());
    // Those cells depend in turn on the obstacles within the margin around them.
    let window = grid.extract_patch(region.expand_within(margin, grid.get_bounds()));
    let offset = Point::new(region.left - window.top_left.x, region.top - window.top_left.y);
    let region_in_window = Region::new(offset, region.get_columns().len(), region.get_rows().len());
    let inflated_window = inflation.inflate_grid(&window.cells, Some(movement));
    Patch::new((region.left, region.top), inflated_window.extract_patch(region_in_window).cells)
}

impl Grid {
    /// The positions of an agent of `agent_size` × `agent_size` cells. A cell is free if the footprint
    /// of which it is the top left cell is free, and on terrain it has that footprint's highest cost.
    ///
    /// ```
    /// use pathlab_core::Grid;
    /// let grid = Grid::from_rows(&["...#", "....", "...."])?;
    /// assert_eq!(grid.build_agent_grid(2)?, Grid::from_rows(&["..##", "...#", "####"])?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn build_agent_grid(&self, agent_size: usize) -> Result<Self, AgentError> {
        let map = AgentMap::new(self, Moves::default().with_agent_size(agent_size))?;
        Ok(map.get_agent_grid(0).clone())
    }
}
