//! The transform between a map's cells and its world coordinates.

use std::fmt::{self, Display};

use pathlab_core::{FixedPoint, Movement, Point};
use pathlab_experiment::{Location, Unit, format_number};
use serde::{Deserialize, Serialize};

/// The position, scale and rotation of a grid in the world frame of its file.
///
/// ```
/// use pathlab_core::Point;
/// use pathlab_experiment::Unit;
/// use pathlab_formats::{MapTransform, YAxis};
///
/// let transform = MapTransform::new(Unit::Metre, [0.5, 0.5], [10.0, 20.0], YAxis::Up, [8, 4]);
/// assert_eq!(transform.to_cell([10.1, 20.1])?, Point::new(0, 3));
/// assert_eq!(transform.to_world(Point::new(0, 3))?, [10.25, 20.25]);
/// assert_eq!(transform.corner_to_world(Point::new(0, 3))?, [10.0, 20.5]);
/// # Ok::<(), pathlab_formats::TransformError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MapTransform {
    /// The unit of world coordinates. [`Unit::MapUnit`] if the file does not state it.
    pub unit: Unit,
    /// The width and the height of a cell, which are positive.
    pub cell_size: [f64; 2],
    /// The world position of the grid's lower left corner or, if `y_axis` is down, its top left
    /// corner. `None` if the file states only a scale.
    pub origin: Option<[f64; 2]>,
    /// The angle in radians from the world's x axis to the grid's, towards the world's y axis.
    pub rotation: f64,
    /// The direction of the world's y axis on the unrotated grid.
    pub y_axis: YAxis,
    /// The number of columns and of rows.
    pub grid_size: [usize; 2],
    /// Whether a radius without a unit is in `unit`, as on a ROS map, and not in cells.
    pub is_default_unit: bool,
    /// Whether the file's coordinate system determines a unit that is not recognised. Only
    /// [`Unit::MapUnit`] is then accepted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_unrecognised_unit: bool,
}

/// The direction in which a world's y coordinate increases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum YAxis {
    /// Towards the first row, as in ROS and GIS.
    Up,
    /// Towards the last row, as in Tiled.
    Down,
}

/// A conversion that a [`MapTransform`] cannot make.
#[derive(Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs)]
pub enum TransformError {
    #[error(
        "only a ROS map, a georeferenced raster or a Tiled map has world coordinates and units"
    )]
    MissingTransform,
    #[error("world coordinates require an `origin` of three numbers in the YAML file")]
    MissingOrigin,
    #[error("the map's coordinates are in {expected}, not {actual}")]
    UnitMismatch { expected: Unit, actual: Unit },
    #[error(
        "the GeoTIFF's coordinate system is not known to be in {actual}, since the file has no unit \
         key for metres or feet; use the unit u, which stands for the unit of that system"
    )]
    UnverifiedUnit { actual: Unit },
    #[error(
        "{} is outside the map, whose corners are {} and {}",
        Location::World(*position, *unit),
        Location::World(corners[0], *unit),
        Location::World(corners[1], *unit)
    )]
    OutOfBounds { position: [f64; 2], corners: [[f64; 2]; 2], unit: Unit },
}

impl MapTransform {
    /// Creates a transform with no rotation. The parameters are the fields of the same names.
    pub fn new(
        unit: Unit,
        cell_size: [f64; 2],
        origin: [f64; 2],
        y_axis: YAxis,
        grid_size: [usize; 2],
    ) -> Self {
        let origin = Some(origin);
        Self {
            unit,
            cell_size,
            origin,
            rotation: 0.0,
            y_axis,
            grid_size,
            is_default_unit: false,
            has_unrecognised_unit: false,
        }
    }

    /// Creates the transform of a ROS map. `origin` is the x, y and yaw of its lower left corner.
    pub fn from_ros_metadata(
        resolution: f64,
        origin: Option<[f64; 3]>,
        grid_size: [usize; 2],
    ) -> Self {
        Self {
            unit: Unit::Metre,
            cell_size: [resolution; 2],
            origin: origin.map(|[x, y, _]| [x, y]),
            rotation: origin.map_or(0.0, |[.., yaw]| yaw),
            y_axis: YAxis::Up,
            grid_size,
            is_default_unit: true,
            has_unrecognised_unit: false,
        }
    }

    /// Whether every number is finite, and the cell size is positive.
    pub fn is_valid(&self) -> bool {
        let mut numbers = self.cell_size.iter().chain(self.origin.iter().flatten());
        numbers.all(|number| number.is_finite())
            && self.rotation.is_finite()
            && self.cell_size.iter().all(|&side| side > 0.0)
    }

    /// Returns the cell that contains the world `position`. A position on the boundary between two
    /// cells belongs to the one that is farther from the origin.
    pub fn to_cell(&self, position: [f64; 2]) -> Result<Point, TransformError> {
        /// In cells. A boundary such as 0.15 m at 0.05 m per cell must not round to 2.999….
        const EPSILON: f64 = 1e-6;
        let origin = self.origin.ok_or(TransformError::MissingOrigin)?;
        let offset = rotate([position[0] - origin[0], position[1] - origin[1]], -self.rotation);
        let indices = [0, 1].map(|axis| (offset[axis] / self.cell_size[axis] + EPSILON).floor());
        let [width, height] = self.grid_size.map(|side| side as f64);
        if !(0.0..width).contains(&indices[0]) || !(0.0..height).contains(&indices[1]) {
            let round_position = |position: [f64; 2]| position.map(|x| (x * 1e6).round() / 1e6);
            let far_corner = self.offset_to_world([width, height])?;
            let corners = [origin, far_corner].map(round_position);
            return Err(TransformError::OutOfBounds { position, corners, unit: self.unit });
        }
        let row = if self.y_axis == YAxis::Up { height - 1.0 - indices[1] } else { indices[1] };
        Ok(Point::new(indices[0] as i32, row as i32))
    }

    /// Returns the world position of the centre of `cell`.
    pub fn to_world(&self, cell: Point) -> Result<[f64; 2], TransformError> {
        self.grid_to_world([cell.x, cell.y].map(|index| f64::from(index) + 0.5))
    }

    /// Returns the world position of the top left corner of `cell`. A waypoint of an any-angle path
    /// is such a corner.
    pub fn corner_to_world(&self, cell: Point) -> Result<[f64; 2], TransformError> {
        self.grid_to_world([cell.x, cell.y].map(f64::from))
    }

    /// Returns the world position of a waypoint of a path under `movement`.
    pub fn waypoint_to_world(
        &self,
        waypoint: FixedPoint,
        movement: Movement,
    ) -> Result<[f64; 2], TransformError> {
        match movement {
            Movement::AnyAngle => self.grid_to_world(waypoint.to_f64()),
            Movement::Steps(_) => self.to_world(waypoint.round_to_point()),
        }
    }

    /// Returns the side of a cell, if cells are square.
    pub fn get_cell_side(&self) -> Option<f64> {
        /// Reprojection leaves differences of this relative size between the two sides.
        const TOLERANCE: f64 = 1e-6;
        let [width, height] = self.cell_size;
        ((width - height).abs() <= TOLERANCE * width).then_some(width)
    }

    /// Returns the length of the polyline through `waypoints`, in `self.unit`.
    pub fn compute_length(&self, waypoints: &[FixedPoint]) -> f64 {
        let compute_segment_length = |[from, to]: &[FixedPoint; 2]| {
            let (from, to) = (from.to_f64(), to.to_f64());
            let [dx, dy] = [0, 1].map(|axis| (to[axis] - from[axis]) * self.cell_size[axis]);
            dx.hypot(dy)
        };
        waypoints.array_windows().map(compute_segment_length).fold(0.0, |sum, length| sum + length)
    }

    /// Returns a hint for `cell`, which is outside the map and may be a world position.
    pub fn format_unit_hint(&self, cell: Point) -> String {
        let location = Location::World([cell.x, cell.y].map(f64::from), self.unit);
        format!("; for world coordinates, append the unit, as in {location}")
    }

    /// Describes the width and the height of a cell.
    pub(crate) fn describe_cell_size(&self) -> String {
        let ([width, height], unit) = (self.cell_size.map(format_number), self.unit);
        format!("a cell is {width}{unit} by {height}{unit}")
    }

    /// Checks that a number in `unit` can be used as a number in the map's unit. If the file states
    /// no unit and no coordinate system, the user's unit is trusted.
    pub(crate) fn check_unit(&self, unit: Unit) -> Result<(), TransformError> {
        if self.has_unrecognised_unit && unit != Unit::MapUnit {
            return Err(TransformError::UnverifiedUnit { actual: unit });
        }
        if unit == self.unit || [unit, self.unit].contains(&Unit::MapUnit) {
            return Ok(());
        }
        Err(TransformError::UnitMismatch { expected: self.unit, actual: unit })
    }

    /// Converts grid coordinates, such as a point of a smoothed path. The cell x,y is the square from
    /// x,y to x+1,y+1.
    pub fn grid_to_world(&self, [x, y]: [f64; 2]) -> Result<[f64; 2], TransformError> {
        let y_offset = if self.y_axis == YAxis::Up { self.grid_size[1] as f64 - y } else { y };
        self.offset_to_world([x, y_offset])
    }

    /// Converts an offset from the origin, in cells along the grid's sides.
    fn offset_to_world(&self, offset: [f64; 2]) -> Result<[f64; 2], TransformError> {
        let origin = self.origin.ok_or(TransformError::MissingOrigin)?;
        let offset = rotate([0, 1].map(|axis| offset[axis] * self.cell_size[axis]), self.rotation);
        Ok([origin[0] + offset[0], origin[1] + offset[1]])
    }
}

impl Display for MapTransform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe_cell_size())?;
        if let Some(origin) = self.origin {
            let corner = if self.y_axis == YAxis::Up { "lower left" } else { "top left" };
            write!(f, "; the {corner} corner is at {}", Location::World(origin, self.unit))?;
        }
        if self.rotation != 0.0 {
            write!(f, "; the grid is rotated by {:.2}°", self.rotation.to_degrees())?;
        }
        Ok(())
    }
}

fn rotate([x, y]: [f64; 2], angle: f64) -> [f64; 2] {
    let (sin, cos) = angle.sin_cos();
    [x * cos - y * sin, x * sin + y * cos]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn rotation_is_about_the_origin() {
        let transform = MapTransform {
            rotation: std::f64::consts::FRAC_PI_2,
            ..MapTransform::new(Unit::Metre, [2.0, 1.0], [10.0, 20.0], YAxis::Up, [4, 3])
        };
        let [x, y] = transform.to_world(Point::new(3, 2)).unwrap();
        assert!((x - 9.5).abs() < 1e-12 && (y - 27.0).abs() < 1e-12, "{x} {y}");
        assert!(transform.to_cell([10.5, 21.0]).is_err());
        assert!(transform.to_cell([f64::NAN, 21.0]).is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn to_cell_inverts_to_world(
            cell_size in [0.01..100.0, 0.01..100.0],
            origin in [-5e6..5e6, -5e6..5e6],
            rotation in -4.0..4.0,
            y_axis in prop::sample::select(vec![YAxis::Up, YAxis::Down]),
            (x, y) in (0..300, 0..200),
        ) {
            let transform = MapTransform::new(Unit::Metre, cell_size, origin, y_axis, [300, 200]);
            let (transform, cell) = (MapTransform { rotation, ..transform }, Point::new(x, y));
            prop_assert_eq!(transform.to_cell(transform.to_world(cell).unwrap()), Ok(cell));
        }
    }
}
