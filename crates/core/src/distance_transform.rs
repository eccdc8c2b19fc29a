//! The Euclidean distance from each cell to the nearest obstacle, in linear time.
//!
//! The first phase finds the nearest obstacle in each column. Along a row, the squared distance to
//! a column's obstacle is then a parabola, and the second phase takes the minimum of those.

use crate::{Grid, Point};

/// The definition of the distance from a cell to the square of a blocked cell.
pub struct DistanceTransform {
    /// The width and the height of a cell.
    pub cell_size: [f64; 2],
    /// Whether the distance is from the cell's centre, and not from its nearest point.
    pub is_from_centre: bool,
    /// Obstacles that are more rows away than this are ignored. At most [`Grid::MAX_SIDE`].
    pub margin: usize,
}

impl DistanceTransform {
    /// Returns `convert(cell, distance)` for each cell, in row-major order. The distance is
    /// infinite if there is no obstacle.
    pub fn map_cells<T>(&self, grid: &Grid, convert: impl Fn(Point, f64) -> T) -> Vec<T> {
        // Along an axis, the gap is the offset less half of the obstacle and, unless the distance is
        // from the centre, half of the cell.
        let half_cell_count = if self.is_from_centre { 1 } else { 2 };
        let inset = half_cell_count as f64 / 2.0;
        // Lengths are in cell widths, in which the arithmetic on square cells is exact.
        let aspect_ratio = self.cell_size[1] / self.cell_size[0];
        let compute_squared_gap = |&row_offset: &u16| {
            let gap = (f64::from(row_offset) - inset).max(0.0) * aspect_ratio;
            if usize::from(row_offset) > self.margin { f64::INFINITY } else { gap * gap }
        };

        let mut values = Vec::with_capacity(grid.cell_count());
        for (y, row_offsets) in (0..).zip(compute_row_offsets(grid).chunks_exact(grid.width())) {
            let squared_gaps: Vec<_> = row_offsets.iter().map(compute_squared_gap).collect();
            let positions = (0..grid.width() + half_cell_count).map(|x| x as f64 - inset);
            let envelope = sample_lower_envelope(&squared_gaps, positions);
            values.extend(squared_gaps.iter().enumerate().map(|(x, &in_column)| {
                // The sample at `x - inset` is exact for the columns on the left, and too large for
                // the others; the one at `x + inset` is exact for the columns on the right.
                let squared_distance =
                    in_column.min(envelope[x]).min(envelope[x + half_cell_count]);
                convert(Point::new(x as i32, y), squared_distance.sqrt() * self.cell_size[0])
            }));
        }
        values
    }
}

/// Returns the number of rows from each cell to the nearest obstacle in its column, or `u16::MAX`.
fn compute_row_offsets(grid: &Grid) -> Vec<u16> {
    let width = grid.width();
    let mut offsets = Vec::with_capacity(grid.cell_count());
    for row in grid.iter_rows() {
        offsets.extend(row.iter().map(|&is_free| if is_free { u16::MAX } else { 0 }));
    }
    for index in width..offsets.len() {
        offsets[index] = offsets[index].min(offsets[index - width].saturating_add(1));
    }
    for index in (0..offsets.len() - width).rev() {
        offsets[index] = offsets[index].min(offsets[index + width].saturating_add(1));
    }
    offsets
}

/// The function `(position - vertex)² + height`.
struct Parabola {
    vertex: f64,
    height: f64,
    /// The position from which it is below its predecessor in the lower envelope.
    start: f64,
}

/// For each of the ascending `positions`, returns the minimum over `x` of
/// `(position - x)² + heights[x]`.
fn sample_lower_envelope(heights: &[f64], positions: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut envelope: Vec<Parabola> = Vec::new();
    for (x, &height) in heights.iter().enumerate().filter(|(_, height)| height.is_finite()) {
        let vertex = x as f64;
        let find_intersection = |other: &Parabola| {
            (vertex + other.vertex + (height - other.height) / (vertex - other.vertex)) / 2.0
        };
        while envelope.pop_if(|last| find_intersection(last) <= last.start).is_some() {}
        let start = envelope.last().map_or(f64::NEG_INFINITY, find_intersection);
        envelope.push(Parabola { vertex, height, start });
    }

    let mut index = 0;
    let sample_position = |position: f64| {
        while envelope.get(index + 1).is_some_and(|next| next.start <= position) {
            index += 1;
        }
        let evaluate = |lowest: &Parabola| (position - lowest.vertex).powi(2) + lowest.height;
        envelope.get(index).map_or(f64::INFINITY, evaluate)
    };
    positions.map(sample_position).collect()
}
