//! The cell costs of a map with terrain, and the edge costs that follow from them.

use num_integer::Integer;
use pathlab_core::huge_pages::allocate_huge_page_vec;
use pathlab_core::{
    CostRule, Direction, Grid, Moves, RebuildRequired, Region, round_to_hundredths,
};

use crate::arch::simd::{self, build_array8, prefetch_element};
use crate::cost::scale::{CostScale, EdgeCosts, UnitEdgeCosts};
use crate::graph::layout::PaddedLayout;
use crate::queue::key::IntegerCost;

/// The approximate number of cells from which the median cost is estimated.
const MEDIAN_SAMPLE_COUNT: usize = 1000;

/// A patch may raise the maximum cost by this factor without a rebuild. The bucket queues are sized
/// for the maximum at the time of the build.
const MAX_COST_GROWTH: f64 = 4.0;

/// The scaled cost of every cell, by cell id.
pub struct CellCosts {
    /// 0 for a blocked cell. The sign bit marks a *cost boundary*: a cell that has a free neighbour
    /// with a different cost.
    scaled_costs: Vec<f32>,
    stride: u32,
    rule: EdgeCostRule,
    /// The multiplier of an edge between cells of scaled cost 1. It is the common denominator of
    /// the means that `rule` takes, so exact costs give integer multipliers.
    denominator: f64,
    pub cost_scale: CostScale,
    /// The factor from a cell's cost to its scaled cost.
    scale: f64,
    /// If costs are exact, their greatest common divisor in hundredths.
    cost_gcd: Option<u32>,
    /// The minimum and the maximum cell cost at the time of the build.
    initial_cost_range: (f64, f64),
}

/// A [`CostRule`], specialised for the movement model and the search direction. It selects the
/// cells whose mean cost multiplies the length of an edge.
#[derive(Clone, Copy, PartialEq)]
enum EdgeCostRule {
    /// The target cell.
    Target,
    /// The source cell: `Target` for a backward search.
    Source,
    /// The source and the target.
    Endpoints,
    /// The endpoints, and the two cells beside a diagonal.
    Touched,
    /// Like `Touched` with corner cutting: blocked cells are excluded from the mean.
    TouchedFree,
}

impl EdgeCostRule {
    /// Returns the rule that gives each edge the cost of its reverse edge.
    #[inline(always)]
    fn get_reverse(self) -> Self {
        match self {
            Self::Target => Self::Source,
            Self::Source => Self::Target,
            symmetric_rule => symmetric_rule,
        }
    }
}

impl CellCosts {
    /// Returns `None` if `grid` is uniform-cost.
    pub fn new(grid: &Grid, moves: Moves, layout: PaddedLayout) -> Option<Self> {
        let (rule, denominator) = match (grid.get_effective_cost_rule()?, moves) {
            (CostRule::Entered, _) => (EdgeCostRule::Target, 1),
            (CostRule::Ends, _) | (CostRule::Touched, Moves::Four) => (EdgeCostRule::Endpoints, 2),
            (CostRule::Touched, Moves::Octile) => (EdgeCostRule::Touched, 4),
            (CostRule::Touched, _) => (EdgeCostRule::TouchedFree, 12),
        };
        let ((min_cost, max_cost), is_exact) = (grid.get_cost_range(), grid.has_exact_costs());
        let cost_gcd = is_exact.then(|| compute_cost_gcd(grid));
        let scale = match cost_gcd {
            Some(cost_gcd) => 100.0 / f64::from(cost_gcd),
            None => f64::from(CostScale::MIN_FIXED_POINT_SCALE.div_ceil(denominator)) / min_cost,
        };
        // An exact cost scales to a small integer, so the cast removes the product's rounding error.
        let scale_cost = |cost: f64| (cost * scale) as f32;
        // The extra entry keeps the four-wide load of the last row in bounds.
        let mut scaled_costs = allocate_huge_page_vec(0.0, layout.get_cell_count() + 1);
        grid.iter_points().for_each(|point| {
            scaled_costs[layout.get_cell_id(point)] = scale_cost(grid.get_cost(point));
        });

        let denominator = f64::from(denominator);
        let get_multiplier = |scaled_cost: f32| f64::from(scaled_cost) * denominator;
        let min_multiplier = get_multiplier(scale_cost(min_cost));
        let max_multiplier = get_multiplier(scale_cost(max_cost));
        let median_multiplier =
            estimate_median(&scaled_costs).map_or(min_multiplier, get_multiplier);
        let cost_scale = CostScale {
            is_exact,
            min_multiplier,
            median_multiplier,
            max_multiplier,
            min_cell_cost: min_cost,
        };

        let stride = layout.get_stride();
        mark_cost_boundaries(&mut scaled_costs, stride);
        Some(Self {
            scaled_costs,
            stride: stride as u32,
            rule,
            denominator,
            cost_scale,
            scale,
            cost_gcd,
            initial_cost_range: (min_cost, max_cost),
        })
    }

    /// Updates the costs after `grid` has changed inside `changed_regions`. Fails if a new cost
    /// needs another scale, or queues of another size.
    pub fn repair_costs(
        &mut self,
        grid: &Grid,
        layout: PaddedLayout,
        changed_regions: &[Region],
    ) -> Result<(), RebuildRequired> {
        self.widen_cost_scale(grid)?;
        for point in changed_regions.iter().flat_map(|region| region.iter_points()) {
            let cost = grid.get_cost(point);
            if self.cost_gcd.is_some_and(|gcd| !round_to_hundredths(cost).is_multiple_of(gcd)) {
                return Err(RebuildRequired);
            }
            self.scaled_costs[layout.get_cell_id(point)] = (cost * self.scale) as f32;
        }
        for region in changed_regions {
            for point in region.expand_within(1, grid.get_bounds()).iter_points() {
                let cell_id = layout.get_cell_id(point);
                let cost = self.scaled_costs[cell_id].abs();
                let rows = simd::get_rows(&self.scaled_costs, cell_id, self.stride);
                let is_boundary = simd::gather_neighbours(rows)
                    .iter()
                    .any(|neighbour_cost| is_boundary_pair((&cost, &neighbour_cost.abs())));
                self.scaled_costs[cell_id] = if is_boundary { -cost } else { cost };
            }
        }
        Ok(())
    }

    fn widen_cost_scale(&mut self, grid: &Grid) -> Result<(), RebuildRequired> {
        let (min_cost, max_cost) = grid.get_cost_range();
        let (initial_min_cost, initial_max_cost) = self.initial_cost_range;
        let precision = self.cost_scale.get_terrain_precision();
        self.cost_scale.max_multiplier =
            f64::from((max_cost * self.scale) as f32) * self.denominator;
        let fits_scale = min_cost >= initial_min_cost
            && max_cost <= MAX_COST_GROWTH * initial_max_cost
            && grid.has_exact_costs() == self.cost_scale.is_exact
            && self.cost_scale.get_terrain_precision() == precision;
        fits_scale.then_some(()).ok_or(RebuildRequired)
    }

    pub fn get_size_bytes(&self) -> usize {
        size_of_val(&self.scaled_costs[..])
    }

    pub fn is_symmetric(&self) -> bool {
        !matches!(self.rule, EdgeCostRule::Target | EdgeCostRule::Source)
    }

    /// Gives each edge the cost of its reverse edge.
    pub fn reverse_edges(self) -> Self {
        Self { rule: self.rule.get_reverse(), ..self }
    }

    #[inline(always)]
    pub fn is_cost_boundary(&self, cell_id: usize) -> bool {
        self.scaled_costs[cell_id].is_sign_negative()
    }

    #[inline(always)]
    pub fn prefetch_cell(&self, cell_id: usize) {
        prefetch_element(&self.scaled_costs, cell_id);
    }

    /// Returns the costs of the edges that leave the free cell `cell_id`. The costs of illegal
    /// moves are unspecified.
    #[inline(always)]
    pub fn get_edge_costs<C: IntegerCost>(
        &self,
        cell_id: usize,
        unit_costs: UnitEdgeCosts<C>,
    ) -> EdgeCosts<C> {
        self.compute_edge_costs(cell_id, unit_costs, self.rule)
    }

    /// Like [`Self::get_edge_costs`], for the edges that enter `cell_id` from each direction.
    #[inline(always)]
    pub fn get_incoming_edge_costs<C: IntegerCost>(
        &self,
        cell_id: usize,
        unit_costs: UnitEdgeCosts<C>,
    ) -> EdgeCosts<C> {
        self.compute_edge_costs(cell_id, unit_costs, self.rule.get_reverse())
    }

    /// Returns the mean cost of the cells that the legal move from `cell_id` in `direction` is
    /// charged for.
    #[inline]
    pub fn compute_mean_cost(&self, cell_id: usize, direction: Direction) -> f64 {
        let multiplier = if self.is_cost_boundary(cell_id) {
            self.compute_multipliers(cell_id, self.rule)[direction as usize]
        } else {
            f64::from(self.scaled_costs[cell_id]) * self.denominator
        };
        multiplier / (self.denominator * self.scale)
    }

    #[inline(always)]
    fn compute_edge_costs<C: IntegerCost>(
        &self,
        cell_id: usize,
        unit_costs: UnitEdgeCosts<C>,
        rule: EdgeCostRule,
    ) -> EdgeCosts<C> {
        if self.is_cost_boundary(cell_id) {
            let multipliers = self.compute_multipliers(cell_id, rule);
            EdgeCosts::PerDirection(build_array8(|index| {
                unit_costs.compute_edge_cost(Direction::ALL[index], multipliers[index])
            }))
        } else {
            let multiplier = f64::from(self.scaled_costs[cell_id]) * self.denominator;
            EdgeCosts::Uniform(unit_costs.compute_step_costs(multiplier))
        }
    }

    /// Returns the multipliers of the edges that leave `cell_id`, in the order of
    /// [`Direction::ALL`].
    #[inline(always)]
    fn compute_multipliers(&self, cell_id: usize, rule: EdgeCostRule) -> [f64; 8] {
        let [top, middle, bottom] = simd::get_rows(&self.scaled_costs, cell_id, self.stride);
        let neighbours = simd::gather_neighbours([top, middle, bottom]);
        let source = f64::from(middle[1].abs());
        let targets = build_array8(|index| f64::from(neighbours[index].abs()));
        let [west, east, north, south, ..] = targets;
        // The two cells beside each diagonal. A straight edge counts each endpoint twice instead.
        let first_sides = [source, source, source, source, north, north, south, south];
        let second_sides = [west, east, north, south, west, east, west, east];
        // The parentheses give an edge and its reverse the same rounding error.
        let sum_touched =
            |index: usize| (source + targets[index]) + (first_sides[index] + second_sides[index]);
        match rule {
            EdgeCostRule::Target => targets,
            EdgeCostRule::Source => [source; 8],
            EdgeCostRule::Endpoints => build_array8(|index| source + targets[index]),
            EdgeCostRule::Touched => build_array8(sum_touched),
            EdgeCostRule::TouchedFree => {
                scale_by_free_count(build_array8(sum_touched), first_sides, second_sides)
            }
        }
    }
}

/// Converts the `sums` of the touched cells to multipliers that exclude the blocked sides.
#[inline(always)]
fn scale_by_free_count(
    mut sums: [f64; 8],
    first_sides: [f64; 8],
    second_sides: [f64; 8],
) -> [f64; 8] {
    for (index, sum) in sums.iter_mut().enumerate() {
        let blocked_count =
            usize::from(first_sides[index] == 0.0) + usize::from(second_sides[index] == 0.0);
        // The denominator, 12, divided by the 4, 3 or 2 free cells.
        *sum *= [3.0, 4.0, 6.0][blocked_count];
    }
    sums
}

/// Returns the greatest common divisor of all cell costs, in hundredths. Dividing by it keeps the
/// scaled costs small.
fn compute_cost_gcd(grid: &Grid) -> u32 {
    // After a patch, no cell need have the minimum cost, but the heuristic still uses it.
    let (mut divisor, mut previous_cost) = (round_to_hundredths(grid.get_cost_range().0), 0);
    for cost in grid.iter_points().map(|point| round_to_hundredths(grid.get_cost(point))) {
        if std::mem::replace(&mut previous_cost, cost) != cost && !cost.is_multiple_of(divisor) {
            divisor = cost.gcd(&divisor);
        }
    }
    divisor
}

/// Returns the median of an evenly spaced sample, or `None` if the sample has no free cell.
fn estimate_median(scaled_costs: &[f32]) -> Option<f32> {
    let sample = scaled_costs.iter().step_by((scaled_costs.len() / MEDIAN_SAMPLE_COUNT) | 1);
    let mut free_costs: Vec<_> = sample.copied().filter(|&cost| cost > 0.0).collect();
    free_costs.sort_unstable_by(f32::total_cmp);
    free_costs.get(free_costs.len() / 2).copied()
}

/// Whether two cells are free and differ in cost. Neither cost has its sign bit set.
#[inline(always)]
fn is_boundary_pair((cost, neighbour_cost): (&f32, &f32)) -> bool {
    cost.to_bits() != neighbour_cost.to_bits() && cost * neighbour_cost > 0.0
}

/// Negates the cost of each cell that has a free neighbour with a different cost.
fn mark_cost_boundaries(costs: &mut [f32], stride: usize) {
    let mut boundary_flags = vec![false; costs.len()];
    for neighbour_offset in [1, stride - 1, stride, stride + 1] {
        // Flag the first cell of each pair, and then the second.
        for flag_offset in [0, neighbour_offset] {
            let pairs = costs.iter().zip(&costs[neighbour_offset..]).map(is_boundary_pair);
            let flags = boundary_flags[flag_offset..].iter_mut();
            flags.zip(pairs).for_each(|(flag, is_boundary)| *flag |= is_boundary);
        }
    }
    for (cost, is_boundary) in costs.iter_mut().zip(boundary_flags) {
        *cost = if is_boundary { -*cost } else { *cost };
    }
}
