//! Computes a distance field by one Dijkstra search from all its sources.

use std::hint::select_unpredictable;

use num_traits::{AsPrimitive, Zero};
use pathlab_core::huge_pages::reserve_huge_page_vec;
use pathlab_core::{CostTable, Direction, Grid, Point, Probe, Region};
use pathlab_search::{
    DijkstraScratch, Expander, GridExpander, IntegerCost, NodeTable, PaddedLayout, Precision,
    PrecisionGenericTask, SearchError, StopCondition,
};

use crate::distance_field::DistanceField;

/// Writing one cell on its own takes about as long as writing this many in whole rows.
const ROW_CELLS_PER_SINGLE_CELL: usize = 8;

/// The `sources` from which a search starts: none if `limit` is negative or NaN.
pub fn iter_sources_within(sources: &[Point], limit: f64) -> impl Iterator<Item = Point> {
    sources.iter().copied().filter(move |_| limit >= 0.0)
}

/// Converts between a field's costs and the integer costs of `P`.
pub struct FieldScale<P: Precision> {
    pub units_per_cost: f64,
    /// The inclusive cost limit, or [`Precision::COST_LIMIT`] if that is lower.
    pub limit: P::Cost,
}

impl<P: Precision> FieldScale<P> {
    pub fn new(grid: &Grid, expander: &GridExpander, limit: f64) -> Self {
        let (min_cell_cost, _) = grid.get_cost_range();
        let [min_step_cost, ..] = expander.get_cost_scale().get_straight_step_costs::<P>();
        let units_per_cost = min_step_cost as f64 / min_cell_cost;
        // A cell that is exactly at the limit must not be lost to rounding.
        let scaled_limit = (limit * (1.0 + CostTable::TOLERANCE) * units_per_cost) as u128;
        let limit = P::Cost::from_low_bits(scaled_limit.min(P::COST_LIMIT.into()));
        Self { units_per_cost, limit }
    }

    /// The field's cost of a cell whose g-value is `g`.
    #[inline(always)]
    fn convert_cost(&self, g: P::Entry) -> f64 {
        let units: f64 = g.as_();
        select_unpredictable(g <= self.limit.as_(), units, f64::INFINITY) / self.units_per_cost
    }

    /// The field's direction of a cell, given its g-value and the step from its parent.
    #[inline(always)]
    fn convert_direction(&self, g: P::Entry, parent_direction: Direction) -> Option<Direction> {
        let has_step = (g <= self.limit.as_()) & !g.is_zero();
        select_unpredictable(has_step, Some(parent_direction.get_opposite()), None)
    }
}

pub struct FieldJob<'a> {
    pub grid: &'a Grid,
    pub free_sources: &'a [Point],
    pub limit: f64,
    /// It may hold any earlier field.
    pub field: &'a mut DistanceField,
}

impl PrecisionGenericTask<GridExpander> for FieldJob<'_> {
    fn run_task<P: Precision>(
        &mut self,
        expander: &GridExpander,
        scratch: &mut DijkstraScratch<P>,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        let scale = FieldScale::<P>::new(self.grid, expander, self.limit);
        let stop_condition = if scale.limit < P::COST_LIMIT {
            StopCondition::CostLimit(scale.limit)
        } else {
            StopCondition::Exhausted
        };
        scratch.run_dijkstra(expander, self.free_sources, stop_condition, probe, |nodes| {
            // The new regions follow the old ones, whose cells must be overwritten too.
            let old_region_count = self.field.covered_regions.len();
            self.append_covered_regions();
            if self.can_write_regions() {
                self.write_regions(nodes, &scale, expander.get_move_masks().layout);
            } else {
                self.write_all_rows(nodes, &scale);
            }
            self.field.covered_regions.drain(..old_region_count);
        })
    }
}

impl FieldJob<'_> {
    /// Appends a square around each source, which includes every cell within the limit of it.
    fn append_covered_regions(&mut self) {
        let (bounds, (min_cell_cost, _)) = (self.grid.get_bounds(), self.grid.get_cost_range());
        // The extra step covers the tolerance of the limit.
        let radius = (self.limit / min_cell_cost + 1.0).clamp(0.0, Grid::MAX_SIDE as f64) as i32;
        let square_area = (2 * radius as usize + 1).pow(2);
        if square_area.saturating_mul(self.free_sources.len()) < bounds.count_cells() {
            let get_square = |&source| Region::new(source, 1, 1).expand_within(radius, bounds);
            self.field.covered_regions.extend(self.free_sources.iter().map(get_square));
        } else {
            self.field.covered_regions.push(bounds);
        }
    }

    /// Whether the field has the size of the map, and its covered regions are a small part of that.
    fn can_write_regions(&self) -> bool {
        let DistanceField { costs, directions, bounds, covered_regions, .. } = &*self.field;
        let covered_count: usize = covered_regions.iter().map(|region| region.count_cells()).sum();
        *bounds == self.grid.get_bounds()
            && [costs.len(), directions.len()] == [self.grid.cell_count(); 2]
            && covered_count < self.grid.cell_count() / ROW_CELLS_PER_SINGLE_CELL
    }

    fn write_regions<P: Precision>(
        &mut self,
        nodes: &NodeTable<P>,
        scale: &FieldScale<P>,
        layout: PaddedLayout,
    ) {
        let DistanceField { costs, directions, covered_regions, .. } = self.field;
        covered_regions.iter().flat_map(|region| region.iter_points()).for_each(|cell| {
            let (cell_index, cell_id) = (self.grid.get_index(cell), layout.get_cell_id(cell));
            let g = nodes.get_g(cell_id).as_();
            costs[cell_index] = scale.convert_cost(g);
            directions[cell_index] =
                scale.convert_direction(g, nodes.get_parent_direction(cell_id));
        });
    }

    fn write_all_rows<P: Precision>(&mut self, nodes: &NodeTable<P>, scale: &FieldScale<P>) {
        let DistanceField { costs, directions, bounds, .. } = self.field;
        *bounds = self.grid.get_bounds();
        clear_and_reserve(costs, self.grid.cell_count());
        clear_and_reserve(directions, self.grid.cell_count());
        for y in bounds.get_rows() {
            costs.extend(nodes.iter_row(y).map(|(g, _)| scale.convert_cost(g)));
            directions.extend(nodes.iter_row(y).map(|(g, step)| scale.convert_direction(g, step)));
        }
    }
}

fn clear_and_reserve<T>(buffer: &mut Vec<T>, capacity: usize) {
    buffer.clear();
    if buffer.capacity() < capacity {
        *buffer = reserve_huge_page_vec(capacity);
    }
}
