//! Obstacle inflation: blocks the cells near obstacles, and adds a cost that decays with distance.

use crate::distance_transform::DistanceTransform;
use crate::{CostTable, Grid, Movement, Moves, Point, round_to_hundredths};

/// The movement models whose paths stay between the centres of free cells. No point of such a path
/// is nearer to an obstacle than one of those centres.
const CENTRE_MOVEMENTS: [Movement; 2] =
    [Movement::Steps(Moves::Octile), Movement::Steps(Moves::Four)];

/// Keeps paths away from obstacles, for an agent that is a disc.
///
/// A cell's *distance* is that from the nearest blocked cell's square to the cell's centre or, if
/// [paths reach corners](Self::reaches_corners), to any part of the cell. The map's border is not an
/// obstacle. A cell is blocked if its distance is less than the radius, and an [`InflationCost`]
/// applies beyond that.
///
/// ```
/// use pathlab_core::{Grid, Inflation, InflationCost, Moves};
/// let cost = InflationCost { radius: 3.0, decay_rate: Some(1.0), max_cost: 10.0 };
/// let inflation = Inflation::new(1.5)?.with_cost(cost)?;
/// let grid = inflation.inflate_grid(&Grid::from_rows(&["#...."])?, Some(Moves::Octile.into()));
/// assert_eq!(grid.to_string(), "0 0 11 4.68 1\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Inflation {
    radius: f64,
    cost: Option<InflationCost>,
    cell_size: [f64; 2],
}

/// A cost that decays exponentially with the distance from obstacles, as in Nav2's inflation layer.
///
/// A free cell at a distance `d` below `radius` costs `max_cost * exp(-decay_rate * (d - r))` more,
/// rounded to hundredths, where `r` is the radius of the [`Inflation`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InflationCost {
    /// The distance from which no cost is added. Nav2 calls it `inflation_radius`.
    pub radius: f64,
    /// The decay per unit of distance, which Nav2 calls `cost_scaling_factor`. `None` selects the
    /// rate at which the cost falls to 5% of `max_cost` at `radius`.
    pub decay_rate: Option<f64>,
    /// The cost that is added at the boundary of the blocked cells.
    pub max_cost: f64,
}

/// An invalid parameter of an [`Inflation`].
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs)]
pub enum InflationError {
    #[error("the radius must be a finite number, 0 or above, not {0}")]
    Radius(f64),
    #[error("the inflation radius must be finite and above the radius {radius}, not {cost_radius}")]
    CostRadius { radius: f64, cost_radius: f64 },
    #[error("the inflation decay rate must be a finite number, 0 or above, not {0}")]
    DecayRate(f64),
    #[error("the maximum inflation cost must be from 0.01 to 999, not {0}")]
    MaxCost(f64),
    #[error("the width and height of a cell must be from 1e-12 to 1e12, not {0:?}")]
    CellSize([f64; 2]),
}

impl InflationCost {
    /// The `max_cost` of [`Self::new`].
    pub const DEFAULT_MAX_COST: f64 = 10.0;

    /// Creates a cost that extends to `radius`, with the default decay rate and maximum.
    pub fn new(radius: f64) -> Self {
        Self { radius, decay_rate: None, max_cost: Self::DEFAULT_MAX_COST }
    }

    /// Returns the decay rate, or its default beside an [`Inflation`] of `blocked_radius`.
    pub fn get_decay_rate(&self, blocked_radius: f64) -> f64 {
        self.decay_rate.unwrap_or_else(|| 20_f64.ln() / (self.radius - blocked_radius))
    }
}

impl Inflation {
    /// Creates an inflation by `radius`, with no cost. A radius of 0 blocks nothing.
    pub fn new(radius: f64) -> Result<Self, InflationError> {
        let inflation = Self { radius, cost: None, cell_size: [1.0; 2] };
        is_finite_and_non_negative(radius).ok_or(InflationError::Radius(radius))?;
        Ok(inflation)
    }

    /// Adds `cost`, whose radius must exceed this inflation's.
    pub fn with_cost(self, cost: InflationCost) -> Result<Self, InflationError> {
        (cost.radius.is_finite() && cost.radius > self.radius)
            .ok_or(InflationError::CostRadius { radius: self.radius, cost_radius: cost.radius })?;
        let decay_rate = cost.get_decay_rate(self.radius);
        is_finite_and_non_negative(decay_rate).ok_or(InflationError::DecayRate(decay_rate))?;
        // With the cost 1 of a plain cell, the sum is at most `CostTable::MAX_EXACT_COST`.
        (0.01..=999.0).contains(&cost.max_cost).ok_or(InflationError::MaxCost(cost.max_cost))?;
        Ok(Self { cost: Some(cost), ..self })
    }

    /// Sets the width and the height of a cell, in the unit of the radii. The default is 1 by 1.
    pub fn with_cell_size(self, cell_size: [f64; 2]) -> Result<Self, InflationError> {
        let is_valid = cell_size.iter().all(|side| (1e-12..=1e12).contains(side));
        is_valid.ok_or(InflationError::CellSize(cell_size))?;
        Ok(Self { cell_size, ..self })
    }

    /// Returns the distance below which a cell is blocked.
    pub fn get_radius(&self) -> f64 {
        self.radius
    }

    /// Returns the inflation cost, if there is one.
    pub fn get_cost(&self) -> Option<InflationCost> {
        self.cost
    }

    /// Returns the width and the height of a cell.
    pub fn get_cell_size(&self) -> [f64; 2] {
        self.cell_size
    }

    /// Returns the Chebyshev distance in cells beyond which a cell has no influence on another,
    /// under any movement model. It is at most [`Grid::MAX_SIDE`].
    pub fn get_margin(&self) -> usize {
        let min_side = self.cell_size[0].min(self.cell_size[1]);
        let outer_radius = self.cost.map_or(self.radius, |cost| cost.radius);
        ((to_threshold(outer_radius) / min_side).ceil() as usize).min(Grid::MAX_SIDE)
    }

    /// Whether the paths of `movement` may reach the corners of their cells. `None` stands for
    /// every model.
    pub fn reaches_corners(movement: Option<Movement>) -> bool {
        movement.is_none_or(|movement| !CENTRE_MOVEMENTS.contains(&movement))
    }

    /// Returns the models whose paths keep the radius on a grid that was inflated for `movement`,
    /// or `None` if those of every model do.
    pub fn get_valid_movements(&self, movement: Option<Movement>) -> Option<&'static [Movement]> {
        (!Self::reaches_corners(movement) && self.radius > 0.0).then_some(&CENTRE_MOVEMENTS)
    }

    /// Returns `grid` inflated for the paths of `movement`, or of every model if that is `None`.
    ///
    /// The result has terrain if `grid` has, or if there is an inflation cost. The running time is
    /// linear in the number of cells, and independent of the radii.
    pub fn inflate_grid(&self, grid: &Grid, movement: Option<Movement>) -> Grid {
        let (width, height) = (grid.width(), grid.height());
        let transform = DistanceTransform {
            cell_size: self.cell_size,
            is_from_centre: !Self::reaches_corners(movement),
            margin: self.get_margin(),
        };
        let inflated_grid = if grid.has_terrain() || self.cost.is_some() {
            let costs = transform
                .map_cells(grid, |cell, distance| self.compute_cell_cost(grid, cell, distance));
            let rule = grid.get_cost_rule().unwrap_or_default();
            Grid::with_costs(width, height, costs).map(|grid| grid.under(rule))
        } else {
            let is_free = |cell, distance| self.compute_cell_cost(grid, cell, distance) > 0.0;
            Grid::new(width, height, transform.map_cells(grid, is_free))
        };
        inflated_grid.expect("the size is unchanged, and the costs are within the limits")
    }

    /// Returns the inflated cost of `cell`, at `distance` from an obstacle, or 0 if it is blocked.
    fn compute_cell_cost(&self, grid: &Grid, cell: Point, distance: f64) -> f64 {
        if !grid.is_free(cell) || distance < to_threshold(self.radius) {
            return 0.0;
        }
        let Some(cost) = self.cost.filter(|cost| distance < to_threshold(cost.radius)) else {
            return grid.get_cost(cell);
        };
        let exponent = -cost.get_decay_rate(self.radius) * (distance - self.radius).max(0.0);
        add_hundredths(grid.get_cost(cell), round_to_hundredths(cost.max_cost * exponent.exp()))
    }
}

fn is_finite_and_non_negative(value: f64) -> bool {
    (0.0..f64::INFINITY).contains(&value)
}

/// Reduces `radius` to absorb rounding errors: 3 cells of 0.05 m are not less than 0.15 m.
fn to_threshold(radius: f64) -> f64 {
    radius * (1.0 - 1e-12)
}

/// Adds `hundredths / 100` to `cost`. If `cost` has two decimals, so has the sum, which a plain
/// floating-point addition does not guarantee.
fn add_hundredths(cost: f64, hundredths: u32) -> f64 {
    let rounded = (100.0 * cost).round();
    let has_two_decimals = (rounded / 100.0).to_bits() == cost.to_bits();
    let sum = if has_two_decimals {
        (rounded + f64::from(hundredths)) / 100.0
    } else {
        cost + f64::from(hundredths) / 100.0
    };
    sum.min(CostTable::MAX_COST)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{CostRule, Region};

    const MOVEMENTS: [Option<Movement>; 2] = [Some(Movement::Steps(Moves::Octile)), None];

    /// A grid with about one obstacle in `period` cells, and costs of two decimals.
    fn build_terrain(period: i32) -> Grid {
        let get_cost = |Point { x, y }| match (7 * x + 3 * y * y + x * y) % period {
            0 => 0.0,
            remainder => f64::from(100 + 7 * remainder) / 100.0,
        };
        let cells = Region::new(Point::new(0, 0), 23, 17).iter_points();
        Grid::with_costs(23, 17, cells.map(get_cost).collect()).unwrap().under(CostRule::Ends)
    }

    fn list_inflations() -> Vec<Inflation> {
        let mut inflations = Vec::new();
        for radius in [0.0, 0.4, 0.5, 0.6, 1.0, 1.5, 4.2, 1e8] {
            for cell_size in [[1.0, 1.0], [0.5, 2.0], [0.7, 0.3]] {
                let inflation = Inflation::new(radius).unwrap().with_cell_size(cell_size).unwrap();
                let cost = InflationCost::new(radius + 2.345);
                inflations.extend([inflation, inflation.with_cost(cost).unwrap()]);
            }
        }
        inflations
    }

    #[test]
    fn inflation_blocks_exactly_the_cells_that_are_too_near() {
        let grid = build_terrain(61).without_terrain();
        let obstacles: Vec<_> = grid.iter_points().filter(|&cell| !grid.is_free(cell)).collect();
        for inflation in list_inflations().into_iter().filter(|inflation| inflation.cost.is_none())
        {
            let corners = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
            for (movement, offsets) in MOVEMENTS.into_iter().zip([&[[0.5, 0.5]][..], &corners]) {
                let is_clear = |cell: Point, obstacle: Point| {
                    offsets.iter().all(|[dx, dy]| {
                        let x = f64::from(cell.x - obstacle.x) + dx;
                        let y = f64::from(cell.y - obstacle.y) + dy;
                        let [width, height] = inflation.cell_size;
                        let gap = [x - x.clamp(0.0, 1.0), y - y.clamp(0.0, 1.0)];
                        (gap[0] * width).hypot(gap[1] * height) >= inflation.radius - 1e-9
                    })
                };
                let has_clearance = |cell| {
                    grid.is_free(cell) && obstacles.iter().all(|&obstacle| is_clear(cell, obstacle))
                };
                let expected = Grid::from_fn(23, 17, has_clearance).unwrap();
                assert_eq!(inflation.inflate_grid(&grid, movement), expected, "{inflation:?}");
            }
        }
    }

    #[test]
    fn cell_depends_only_on_cells_within_margin() {
        let grid = build_terrain(37);
        for inflation in list_inflations() {
            for movement in MOVEMENTS {
                let inflated_grid = inflation.inflate_grid(&grid, movement);
                assert!(inflated_grid.has_exact_costs(), "{inflation:?}");
                assert_eq!(inflated_grid.get_cost_rule(), Some(CostRule::Ends));
                for cell in grid.iter_points().step_by(29) {
                    let margin = inflation.get_margin() as i32;
                    let (left, top) = ((cell.x - margin).max(0), (cell.y - margin).max(0));
                    let width = (cell.x + margin + 1).min(23) - left;
                    let height = (cell.y + margin + 1).min(17) - top;
                    let get_cost = |Point { x, y }| grid.get_cost(Point::new(x + left, y + top));
                    let window =
                        grid.build_with_costs(width as usize, height as usize, get_cost).unwrap();
                    let cost = inflation
                        .inflate_grid(&window, movement)
                        .get_cost(Point::new(cell.x - left, cell.y - top));
                    let expected = inflated_grid.get_cost(cell);
                    assert_eq!(cost.to_bits(), expected.to_bits(), "{inflation:?} at {cell}");
                }
            }
        }
    }

    #[test]
    fn cost_is_added_to_terrain_and_always_gives_terrain() {
        let cost = InflationCost { radius: 2.0, decay_rate: Some(0.0), max_cost: 0.2 };
        let inflation = Inflation::new(0.0).unwrap().with_cost(cost).unwrap();
        let grid = Grid::with_costs(7, 1, vec![1e12, 0.0, 0.1, 0.125, 3.0, 1.0, 1.0]).unwrap();
        let expected = "1000000000000 0 0.3 0.325 3 1 1\n";
        assert_eq!(inflation.inflate_grid(&grid, None).to_string(), expected);
        assert!(inflation.inflate_grid(&Grid::from_rows(&[".."]).unwrap(), None).has_terrain());
    }

    #[test]
    fn constructors_reject_invalid_parameters() {
        let inflation = Inflation::new(1.0).unwrap();
        let cost = InflationCost::new(2.0);
        for value in [-1.0, f64::NAN, f64::INFINITY] {
            assert!(Inflation::new(value).is_err());
            assert!(inflation.with_cell_size([1.0, value]).is_err());
            assert!(inflation.with_cost(InflationCost::new(value)).is_err());
            assert!(inflation.with_cost(InflationCost { max_cost: value, ..cost }).is_err());
            assert!(
                inflation.with_cost(InflationCost { decay_rate: Some(value), ..cost }).is_err()
            );
        }
        assert!(inflation.with_cost(InflationCost::new(1.0)).is_err());
    }
}
