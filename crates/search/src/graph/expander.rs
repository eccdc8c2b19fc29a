//! Successor generation: the outgoing edges of a cell, and their costs.

use pathlab_core::{Direction, DirectionSet, Grid, Moves, Path, Query, RebuildRequired, Region};

use crate::cost::precision::{Precision, PrecisionKind};
use crate::cost::scale::{CostScale, EdgeCosts, UnitEdgeCosts};
use crate::graph::cell_costs::CellCosts;
use crate::graph::move_masks::MoveMasks;
use crate::graph::pruning::PruningTable;

/// The successor function of a search that moves between adjacent cells. The default methods
/// generate every legal move of a uniform-cost map.
pub trait Expander {
    /// Returns the legal moves of the map.
    fn get_move_masks(&self) -> &MoveMasks;

    /// Returns the moves to generate from `cell_id`. `get_parent_direction` returns the move from
    /// the parent to `cell_id`, or `None` at the start.
    #[inline(always)]
    fn get_successor_mask(
        &self,
        cell_id: usize,
        _get_parent_direction: impl FnOnce() -> Option<Direction>,
    ) -> DirectionSet {
        self.get_move_masks().get_legal_moves(cell_id)
    }

    /// Returns the range of the map's cost multipliers.
    #[inline(always)]
    fn get_cost_scale(&self) -> CostScale {
        CostScale::UNIFORM
    }

    /// Returns the costs of the edges that leave `cell_id`. `unit_costs` must come from
    /// [`Self::get_cost_scale`].
    #[inline(always)]
    fn get_edge_costs<P: Precision>(
        &self,
        _cell_id: usize,
        unit_costs: UnitEdgeCosts<P::Cost>,
    ) -> EdgeCosts<P::Cost> {
        EdgeCosts::Uniform(unit_costs.integer)
    }

    /// Prefetches the data that an expansion of `cell_id` reads.
    #[inline(always)]
    fn prefetch_cell(&self, _cell_id: usize) {}
}

/// The specialisation for uniform-cost maps without pruning.
impl Expander for MoveMasks {
    #[inline(always)]
    fn get_move_masks(&self) -> &MoveMasks {
        self
    }
}

/// The general expander, which tests at run time for terrain and canonical pruning.
pub struct GridExpander {
    move_masks: MoveMasks,
    pruning: Option<CanonicalPruning>,
    cell_costs: Option<CellCosts>,
}

impl GridExpander {
    /// Creates an expander that generates every legal move on `grid`.
    pub fn new(grid: &Grid, moves: Moves) -> Self {
        let move_masks = MoveMasks::new(grid, moves);
        let cell_costs = CellCosts::new(grid, moves, move_masks.layout);
        Self { move_masks, pruning: None, cell_costs }
    }

    /// Creates an expander for a backward search: edge (u, v) has the cost of edge (v, u).
    pub fn with_reversed_edges(grid: &Grid, moves: Moves) -> Self {
        let expander = Self::new(grid, moves);
        Self { cell_costs: expander.cell_costs.map(CellCosts::reverse_edges), ..expander }
    }

    /// Creates an expander that generates only natural and forced neighbours.
    pub fn with_canonical_pruning(grid: &Grid, moves: Moves) -> Self {
        let expander = Self::new(grid, moves);
        let neighbourhoods = expander.move_masks.layout.build_neighbourhood_table(grid);
        let pruning = CanonicalPruning { neighbourhoods, table: PruningTable::from_moves(moves) };
        Self { pruning: Some(pruning), ..expander }
    }

    /// Updates the edges after `grid` has changed inside `changed_regions`. A success keeps the
    /// integer scale of costs and their minimum, so scratches and heuristics stay valid. After an
    /// error, the expander must be rebuilt.
    pub fn repair_edges(
        &mut self,
        grid: &Grid,
        changed_regions: &[Region],
    ) -> Result<(), RebuildRequired> {
        let layout = self.move_masks.layout;
        if let Some(cell_costs) = &mut self.cell_costs {
            cell_costs.repair_costs(grid, layout, changed_regions)?;
        }
        self.move_masks.repair_masks(grid, changed_regions);
        if let Some(CanonicalPruning { neighbourhoods, .. }) = &mut self.pruning {
            for &region in changed_regions {
                layout.visit_neighbourhoods(grid, region, |cell_id, neighbourhood| {
                    neighbourhoods[cell_id] = neighbourhood;
                });
            }
        }
        Ok(())
    }

    /// See [`crate::Components::refine_labels`].
    #[inline]
    pub fn refine_components(&mut self, query: Query, path: &Path) {
        self.move_masks.components.refine_labels(query, path);
    }

    /// Returns the memory of a [`crate::NodeTable`] in the narrowest precision for this graph.
    pub fn get_node_table_bytes(&self) -> usize {
        let bytes_per_cell =
            match self.has_terrain().then(|| self.get_cost_scale().get_terrain_precision()) {
                None | Some(PrecisionKind::Bits32) => 5,
                Some(PrecisionKind::Bits64) => 9,
                Some(PrecisionKind::Bits128) => 17,
            };
        bytes_per_cell * self.move_masks.layout.get_cell_count()
    }

    /// Whether the free cells differ in cost.
    #[inline(always)]
    pub fn has_terrain(&self) -> bool {
        self.cell_costs.is_some()
    }

    /// Whether `cell_id` has a free neighbour with a different cost.
    #[inline(always)]
    pub fn is_cost_boundary(&self, cell_id: usize) -> bool {
        self.cell_costs.as_ref().is_some_and(|costs| costs.is_cost_boundary(cell_id))
    }

    /// Whether every edge has the same cost as its reverse edge.
    pub fn is_symmetric(&self) -> bool {
        self.cell_costs.as_ref().is_none_or(CellCosts::is_symmetric)
    }

    /// Like [`Expander::get_edge_costs`], for the edges that enter `cell_id` from each direction.
    #[inline(always)]
    pub fn get_incoming_edge_costs<P: Precision>(
        &self,
        cell_id: usize,
        unit_costs: UnitEdgeCosts<P::Cost>,
    ) -> EdgeCosts<P::Cost> {
        match &self.cell_costs {
            Some(costs) if !P::IS_32_BIT => costs.get_incoming_edge_costs(cell_id, unit_costs),
            _ => EdgeCosts::Uniform(unit_costs.integer),
        }
    }

    /// Returns the factor by which the terrain multiplies the length of the legal move from `cell_id`
    /// in `direction`. It is for searches that need no exact costs.
    #[inline(always)]
    pub fn compute_terrain_factor(&self, cell_id: usize, direction: Direction) -> f64 {
        self.cell_costs.as_ref().map_or(1.0, |costs| costs.compute_mean_cost(cell_id, direction))
    }

    /// Returns a lower bound on [`Self::compute_terrain_factor`].
    #[inline(always)]
    pub fn get_min_terrain_factor(&self) -> f64 {
        self.get_cost_scale().min_cell_cost
    }

    /// If pruning is enabled, returns a specialisation that always prunes and ignores terrain.
    #[inline(always)]
    pub fn get_canonical_expander(&self) -> Option<impl Expander> {
        let move_masks = &self.move_masks;
        self.pruning.as_ref().map(|pruning| CanonicalExpander { move_masks, pruning })
    }

    /// Returns the heap memory in use, excluding the grid.
    pub fn get_size_bytes(&self) -> usize {
        self.move_masks.get_size_bytes()
            + self.pruning.as_ref().map_or(0, |pruning| pruning.neighbourhoods.len())
            + self.cell_costs.as_ref().map_or(0, CellCosts::get_size_bytes)
    }
}

impl Expander for GridExpander {
    #[inline(always)]
    fn get_move_masks(&self) -> &MoveMasks {
        &self.move_masks
    }

    #[inline(always)]
    fn get_successor_mask(
        &self,
        cell_id: usize,
        get_parent_direction: impl FnOnce() -> Option<Direction>,
    ) -> DirectionSet {
        match self.get_canonical_expander() {
            // The pruning rules hold only if the whole neighbourhood has one cost.
            Some(canonical) if !self.is_cost_boundary(cell_id) => {
                canonical.get_successor_mask(cell_id, get_parent_direction)
            }
            _ => self.move_masks.get_legal_moves(cell_id),
        }
    }

    #[inline(always)]
    fn get_cost_scale(&self) -> CostScale {
        self.cell_costs.as_ref().map_or(CostScale::UNIFORM, |costs| costs.cost_scale)
    }

    #[inline(always)]
    fn get_edge_costs<P: Precision>(
        &self,
        cell_id: usize,
        unit_costs: UnitEdgeCosts<P::Cost>,
    ) -> EdgeCosts<P::Cost> {
        match &self.cell_costs {
            Some(costs) if !P::IS_32_BIT => costs.get_edge_costs(cell_id, unit_costs),
            _ => EdgeCosts::Uniform(unit_costs.integer),
        }
    }

    #[inline(always)]
    fn prefetch_cell(&self, cell_id: usize) {
        self.move_masks.prefetch_mask(cell_id);
        if let Some(costs) = &self.cell_costs {
            costs.prefetch_cell(cell_id);
        }
    }
}

/// The pruning of Jump Point Search without its jumps (Sturtevant and Rabin, "Canonical Orderings
/// on Grids", 2016).
struct CanonicalPruning {
    neighbourhoods: Vec<u8>,
    table: &'static PruningTable,
}

/// The specialisation for uniform-cost maps with pruning.
struct CanonicalExpander<'a> {
    move_masks: &'a MoveMasks,
    pruning: &'a CanonicalPruning,
}

impl Expander for CanonicalExpander<'_> {
    #[inline(always)]
    fn get_move_masks(&self) -> &MoveMasks {
        self.move_masks
    }

    #[inline(always)]
    fn get_successor_mask(
        &self,
        cell_id: usize,
        get_parent_direction: impl FnOnce() -> Option<Direction>,
    ) -> DirectionSet {
        let CanonicalPruning { neighbourhoods, table } = self.pruning;
        match get_parent_direction() {
            Some(incoming) => {
                let neighbourhood = usize::from(neighbourhoods[cell_id]);
                DirectionSet(table.successor_masks[incoming as usize][neighbourhood])
            }
            None => self.move_masks.get_legal_moves(cell_id),
        }
    }
}
