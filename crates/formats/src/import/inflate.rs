//! The options of obstacle inflation (`--radius` and `--inflation-radius`), in a map's units.

use std::fmt::{self, Display};

use pathlab_core::{Grid, Inflation, InflationCost, InflationError, Movement};
use pathlab_experiment::{ImportOptions, Radius, Unit, format_number, format_rounded_number};

use crate::{MapTransform, TransformError};

/// Inflation options that are incompatible with each other or with the map.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum InflationOptionError {
    #[error("{option} {radius}: {cause}")]
    Unit { option: &'static str, radius: Radius, cause: TransformError },
    #[error("--radius and --inflation-radius must both be in cells, or both in the map's unit")]
    MixedUnits,
    #[error("--inflation-decay and --inflation-cost require --inflation-radius")]
    MissingCostRadius,
    #[error(transparent)]
    Parameter(#[from] InflationError),
}

/// The [`Inflation`] of one map.
pub struct MapInflation {
    inflation: Inflation,
    /// The unit of the radii and the cell size, or `None` for cells.
    unit: Option<Unit>,
    /// The model whose paths must keep the radius, or `None` for every model.
    movement: Option<Movement>,
}

impl MapInflation {
    /// Resolves the units of `options` on the map of `transform`. Returns `None` if they set no radius.
    pub fn from_options(
        options: &ImportOptions,
        transform: Option<MapTransform>,
        movement: Option<Movement>,
    ) -> Result<Option<Self>, InflationOptionError> {
        let cost = build_cost(options)?;
        let radii =
            [("--radius", options.radius), ("--inflation-radius", options.inflation_radius)];
        let mut units = Vec::new();
        for (option, radius) in radii {
            let Some(radius) = radius else { continue };
            let unit = resolve_unit(radius, transform);
            units.push(unit.map_err(|cause| InflationOptionError::Unit {
                option,
                radius,
                cause,
            })?);
        }
        let Some(&unit) = units.last() else { return Ok(None) };
        (units[0].is_some() == unit.is_some()).ok_or(InflationOptionError::MixedUnits)?;

        let mut inflation = Inflation::new(options.radius.map_or(0.0, |radius| radius.length))?;
        if let Some(transform) = unit.and(transform) {
            inflation = inflation.with_cell_size(transform.cell_size)?;
        }
        if let Some(cost) = cost {
            inflation = inflation.with_cost(cost)?;
        }
        Ok(Some(Self { inflation, unit, movement }))
    }

    /// The inflation, with its radii in the unit of its cell size.
    pub fn get_inflation(&self) -> Inflation {
        self.inflation
    }

    /// See [`Inflation::get_valid_movements`].
    pub fn get_valid_movements(&self) -> Option<&'static [Movement]> {
        self.inflation.get_valid_movements(self.movement)
    }

    /// See [`Inflation::inflate_grid`].
    pub fn inflate_grid(&self, grid: &Grid) -> Grid {
        self.inflation.inflate_grid(grid, self.movement)
    }

    /// Describes the cells that are nearer to an obstacle than `radius`.
    fn describe_condition(&self, radius: f64) -> String {
        let part =
            if Inflation::reaches_corners(self.movement) { "any part" } else { "its centre" };
        let cell_count = format_rounded_number(radius / self.inflation.get_cell_size()[0], 2);
        let length = match self.unit {
            Some(unit) => format!("{}{unit} ({cell_count} cells)", format_number(radius)),
            None => format!("{} cells", format_number(radius)),
        };
        format!("{part} is less than {length} from an obstacle")
    }
}

fn build_cost(options: &ImportOptions) -> Result<Option<InflationCost>, InflationOptionError> {
    let decay_rate = options.inflation_decay.map(|rate| rate.0);
    let max_cost = options.inflation_cost.map(|cost| cost.0);
    match options.inflation_radius {
        Some(radius) => Ok(Some(InflationCost {
            radius: radius.length,
            decay_rate,
            max_cost: max_cost.unwrap_or(InflationCost::DEFAULT_MAX_COST),
        })),
        None if decay_rate.or(max_cost).is_some() => Err(InflationOptionError::MissingCostRadius),
        None => Ok(None),
    }
}

/// Returns the unit of `radius` on the map of `transform`, or `None` for cells.
fn resolve_unit(
    radius: Radius,
    transform: Option<MapTransform>,
) -> Result<Option<Unit>, TransformError> {
    let default_unit = transform.filter(|map| map.is_default_unit).map(|map| map.unit);
    let unit = radius.unit.or(default_unit);
    if let Some(unit) = unit {
        transform.ok_or(TransformError::MissingTransform)?.check_unit(unit)?;
    }
    Ok(unit)
}

/// The clauses of the import summary.
impl Display for MapInflation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (radius, cost) = (self.inflation.get_radius(), self.inflation.get_cost());
        let mut clauses = Vec::new();
        if radius > 0.0 || cost.is_none() {
            clauses.push(format!("a cell is blocked if {}", self.describe_condition(radius)));
        }
        clauses.extend(cost.map(|cost| {
            format!(
                "a cell costs up to {} more if {}, with a decay rate of {} per {}",
                format_number(cost.max_cost),
                self.describe_condition(cost.radius),
                format_rounded_number(cost.get_decay_rate(radius), 4),
                self.unit.map_or("cell", Unit::get_suffix),
            )
        }));
        f.write_str(&clauses.join("; "))
    }
}
