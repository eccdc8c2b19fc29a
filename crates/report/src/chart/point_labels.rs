//! Finds positions for the labels of point markers, so that they overlap nothing.

use itertools::Itertools;

/// `(x, y)` in drawing units from the top left corner of the chart.
pub type Pixel = (i32, i32);

/// The directions from a marker to its label, in order of preference.
const DIRECTIONS: [Pixel; 12] = [
    (1, 0),
    (-1, 0),
    (0, -1),
    (0, 1),
    (1, -1),
    (-1, 1),
    (1, 1),
    (-1, -1),
    (3, -1),
    (-3, 1),
    (3, 1),
    (-3, -1),
];
/// The distances from a marker to its label. All but the first need a leader line.
const DISTANCES_EMS: [f64; 6] = [0.65, 1.4, 2.2, 3.2, 4.4, 6.0];
const MARKER_RADIUS_EMS: f64 = 0.42;

/// An axis-aligned rectangle.
#[derive(Clone, Copy)]
pub struct PixelRect {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl PixelRect {
    /// Creates the rectangle with two opposite corners.
    pub fn from_corners((x1, y1): Pixel, (x2, y2): Pixel) -> Self {
        Self { left: x1.min(x2), top: y1.min(y2), right: x1.max(x2), bottom: y1.max(y2) }
    }

    fn from_centre((x, y): Pixel, radius: i32) -> Self {
        Self::from_corners((x - radius, y - radius), (x + radius, y + radius))
    }

    fn overlaps_rect(&self, other: &Self) -> bool {
        self.left < other.right
            && other.left < self.right
            && self.top < other.bottom
            && other.top < self.bottom
    }

    /// Whether `other` is inside this rectangle, without touching its edges.
    fn encloses_rect(&self, other: &Self) -> bool {
        self.left < other.left
            && other.right < self.right
            && self.top < other.top
            && other.bottom < self.bottom
    }
}

/// The position of one label.
pub struct LabelPosition {
    pub rect: PixelRect,
    /// The end of the leader line from the marker, if the label is not adjacent to it.
    pub leader_end: Option<Pixel>,
}

/// The free space of a plot area.
pub struct LabelSpace {
    bounds: PixelRect,
    font_size: f64,
    /// The markers, and the labels and leader lines so far.
    occupied_rects: Vec<PixelRect>,
    /// The sweep lines and the Pareto front, which a leader line may cross but a name may not.
    line_rects: Vec<PixelRect>,
}

impl LabelSpace {
    pub fn new(
        plot_bounds: PixelRect,
        font_size: f64,
        marker_centres: impl Iterator<Item = Pixel>,
        polylines: &[Vec<Pixel>],
    ) -> Self {
        let radius = (MARKER_RADIUS_EMS * font_size) as i32;
        let PixelRect { top, right, .. } = plot_bounds;
        let segments = polylines.iter().flat_map(|vertices| vertices.array_windows());
        Self {
            bounds: PixelRect { top: top - radius, right: right + 2 * radius, ..plot_bounds },
            font_size,
            occupied_rects: marker_centres.map(|xy| PixelRect::from_centre(xy, radius)).collect(),
            line_rects: segments
                .flat_map(|&[start, end]| sample_segment(start, end, font_size))
                .collect(),
        }
    }

    /// Reserves the nearest free position for a label of `width` for the marker at `centre`. A
    /// series name may have a leader line. Any other label is adjacent to its marker.
    pub fn reserve_position(
        &mut self,
        centre: Pixel,
        width: i32,
        is_name: bool,
    ) -> Option<LabelPosition> {
        let height = (1.05 * self.font_size) as i32;
        let distance_count = if is_name { DISTANCES_EMS.len() } else { 1 };
        for (distance_index, (dx, dy)) in (0..distance_count).cartesian_product(DIRECTIONS) {
            let length = DISTANCES_EMS[distance_index] * self.font_size;
            let step = (length / f64::from(dx).hypot(f64::from(dy))) as i32;
            let (x, y) = (centre.0 + dx * step, centre.1 + dy * step);
            // The side or corner of the label that faces the marker is at `(x, y)`.
            let (left, top) =
                (x + (dx.signum() - 1) * width / 2, y + (dy.signum() - 1) * height / 2);
            let rect = PixelRect::from_corners((left, top), (left + width, top + height));
            // The start of a leader line is inside its marker and any that overlap it.
            let neighbourhood = PixelRect::from_centre(centre, (0.7 * self.font_size) as i32);
            let leader_rects = sample_segment(centre, (x, y), self.font_size)
                .filter(|dot| !dot.overlaps_rect(&neighbourhood))
                .collect_vec();
            let is_free = |rect: &PixelRect| {
                !self.occupied_rects.iter().any(|other| rect.overlaps_rect(other))
            };
            if self.bounds.encloses_rect(&rect)
                && is_free(&rect)
                && leader_rects.iter().all(is_free)
                && !(is_name && self.line_rects.iter().any(|dot| rect.overlaps_rect(dot)))
            {
                self.occupied_rects.push(rect);
                self.occupied_rects.extend(leader_rects);
                let leader_end = (distance_index > 0).then_some((x, y));
                return Some(LabelPosition { rect, leader_end });
            }
        }
        None
    }
}

/// Approximates a line segment by small squares, a quarter of `font_size` apart.
fn sample_segment(
    (x1, y1): Pixel,
    (x2, y2): Pixel,
    font_size: f64,
) -> impl Iterator<Item = PixelRect> {
    let (dx, dy) = (x2 - x1, y2 - y1);
    let dot_count = (4.0 * f64::from(dx).hypot(f64::from(dy)) / font_size) as i32 + 1;
    (0..=dot_count).map(move |index| {
        PixelRect::from_centre((x1 + dx * index / dot_count, y1 + dy * index / dot_count), 1)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_of_coincident_markers_are_disjoint() {
        let (bounds, centre) = (PixelRect::from_corners((0, 0), (1000, 1000)), (500, 500));
        let mut space = LabelSpace::new(bounds, 64.0, [centre].into_iter(), &[]);
        let rects = [(); 4].map(|()| space.reserve_position(centre, 200, true).unwrap().rect);
        assert!(rects.iter().array_combinations().all(|[a, b]| !a.overlaps_rect(b)));
        assert!(space.reserve_position(centre, 2000, true).is_none());
    }
}
