//! Converts cell costs to integer edge costs.
//!
//! An edge costs its length times a *multiplier*, which the terrain determines. Exact cell costs
//! give integer multipliers, which multiply the step costs of a [`Precision`]. Other cell costs use
//! fixed point: the minimum multiplier is scaled to about 2²¹, and each edge cost is rounded to an
//! integer. The relative error is below 3 × 10⁻⁷, which keeps a path within
//! [`pathlab_core::CostTable::TOLERANCE`] of the optimum. The maximum multiplier can then reach
//! 2⁹¹, so a map with a wide range of costs needs 128 bits for a single edge.

use num_traits::AsPrimitive;
use pathlab_core::{Direction, Moves, NodeValues, StepCosts};

use crate::cost::precision::{Precision, PrecisionKind};
use crate::queue::key::IntegerCost;

/// The exclusive upper bound on an edge cost in a 64-bit search: the domain of [`round_to_u64`].
pub(crate) const EDGE_COST_LIMIT_64: f64 = (1_u64 << 52) as f64;

/// The range of the cost multipliers of one map.
#[derive(Clone, Copy)]
pub struct CostScale {
    pub(crate) is_exact: bool,
    pub(crate) min_multiplier: f64,
    pub(crate) median_multiplier: f64,
    pub(crate) max_multiplier: f64,
    /// The cell cost that `min_multiplier` represents.
    pub(crate) min_cell_cost: f64,
}

impl CostScale {
    /// The scale of a uniform-cost map.
    pub const UNIFORM: Self = Self {
        is_exact: true,
        min_multiplier: 1.0,
        median_multiplier: 1.0,
        max_multiplier: 1.0,
        min_cell_cost: 1.0,
    };
    /// The minimum multiplier of a map whose cell costs are not exact.
    pub(crate) const MIN_FIXED_POINT_SCALE: u32 = 1 << 21;

    /// Returns the narrowest precision that holds every edge cost of a map with terrain.
    pub(crate) fn get_terrain_precision(self) -> PrecisionKind {
        // No move is longer than 2. Exact edge costs always fit.
        let fits_in_64_bits = self.is_exact || 2.0 * self.max_multiplier < EDGE_COST_LIMIT_64;
        if fits_in_64_bits { PrecisionKind::Bits64 } else { PrecisionKind::Bits128 }
    }

    /// Returns the edge costs of `moves` per unit of multiplier.
    #[inline(always)]
    pub fn get_unit_edge_costs<P: Precision>(self, moves: Moves) -> UnitEdgeCosts<P::Cost> {
        let integer = P::get_step_costs(moves);
        if !P::IS_32_BIT && !self.is_exact {
            UnitEdgeCosts {
                float: StepCosts { straight: 1.0, diagonal: moves.get_diagonal_cost().to_f64() },
                integer: StepCosts { straight: 1.into(), diagonal: 1.into() },
            }
        } else if UnitEdgeCosts::<P::Cost>::FITS_IN_F64 {
            let (straight, diagonal) = (integer.straight.as_(), integer.diagonal.as_());
            UnitEdgeCosts { float: StepCosts { straight, diagonal }, integer }
        } else {
            UnitEdgeCosts { float: StepCosts { straight: 1.0, diagonal: 1.0 }, integer }
        }
    }

    /// Returns the step costs of `moves` on the minimum-cost cells.
    #[inline(always)]
    pub fn get_min_step_costs<P: Precision>(self, moves: Moves) -> StepCosts<P::Cost> {
        if P::IS_32_BIT {
            P::get_step_costs(moves)
        } else {
            self.get_unit_edge_costs::<P>(moves).compute_step_costs(self.min_multiplier)
        }
    }

    /// Returns the minimum, median and maximum cost of a straight step.
    pub fn get_straight_step_costs<P: Precision>(self) -> [u128; 3] {
        let unit_costs = self.get_unit_edge_costs::<P>(Moves::Four);
        [self.min_multiplier, self.median_multiplier, self.max_multiplier]
            .map(|multiplier| unit_costs.compute_step_costs(multiplier).straight.into())
    }

    /// Converts the integer costs `g`, `h` and `f` to the unit of path costs.
    pub fn convert_values<P: Precision>(self, g: P::Cost, h: P::Cost, f: P::Cost) -> NodeValues {
        let min_step_cost: f64 = self.get_min_step_costs::<P>(Moves::Four).straight.as_();
        let [g, h, f] = [g, h, f]
            .map(|cost| AsPrimitive::<f64>::as_(cost) / min_step_cost * self.min_cell_cost);
        NodeValues { g, h, f }
    }
}

/// The edge costs per unit of multiplier. An edge costs `round(multiplier × float)`. With 128-bit
/// costs, which an `f64` cannot hold exactly, that result is then multiplied by `integer`.
#[derive(Clone, Copy)]
pub struct UnitEdgeCosts<C> {
    float: StepCosts<f64>,
    pub(crate) integer: StepCosts<C>,
}

impl<C: IntegerCost> UnitEdgeCosts<C> {
    const FITS_IN_F64: bool = size_of::<C>() <= size_of::<f64>();

    /// Returns the cost of an edge in `direction` with `multiplier`.
    #[inline(always)]
    pub(crate) fn compute_edge_cost(self, direction: Direction, multiplier: f64) -> C {
        let length =
            if direction.is_diagonal() { self.float.diagonal } else { self.float.straight };
        let cost = multiplier * length;
        if Self::FITS_IN_F64 {
            round_to_u64(cost).into()
        } else {
            C::from_low_bits(round_to_u128(cost)) * self.integer.get_step_cost(direction)
        }
    }

    /// Returns the costs of a straight and a diagonal edge with `multiplier`.
    #[inline(always)]
    pub(crate) fn compute_step_costs(self, multiplier: f64) -> StepCosts<C> {
        StepCosts {
            straight: self.compute_edge_cost(Direction::East, multiplier),
            diagonal: self.compute_edge_cost(Direction::SouthEast, multiplier),
        }
    }
}

/// Rounds a `value` in `0..2⁵²` to the nearest integer. Adding 2⁵² leaves the result in the low
/// bits of the mantissa, which is much faster than a cast.
#[inline(always)]
fn round_to_u64(value: f64) -> u64 {
    const BIAS: f64 = (1_u64 << 52) as f64;
    (value + BIAS).to_bits() - BIAS.to_bits()
}

/// Rounds a non-negative `value` to the nearest integer. From 2⁵² on, every `f64` is an integer.
#[inline(always)]
fn round_to_u128(value: f64) -> u128 {
    if value < EDGE_COST_LIMIT_64 { round_to_u64(value).into() } else { value as u128 }
}

/// The costs of the edges that leave one cell.
#[derive(Clone, Copy)]
pub enum EdgeCosts<C> {
    /// The cell and all its free neighbours have the same cost.
    Uniform(StepCosts<C>),
    /// One cost per direction, in the order of [`Direction::ALL`].
    PerDirection([C; 8]),
}

impl<C: IntegerCost> EdgeCosts<C> {
    /// Returns the cost of the edge in `direction`.
    #[inline(always)]
    pub fn get_cost(&self, direction: Direction) -> C {
        match self {
            Self::Uniform(costs) => costs.get_step_cost(direction),
            Self::PerDirection(costs) => costs[direction as usize],
        }
    }
}
