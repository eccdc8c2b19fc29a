//! Draws text, lines, markers and the marks of a panel. Sizes are given in ems of the chart's font.

use std::cmp::Reverse;

use itertools::Itertools;
use pathlab_analysis::units::sanitize_text;
use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::chart::layout::wrap_tile_text;
use crate::chart::model::{DataPoint, Mark, Series};
use crate::chart::panel_axes::VALUE_LABEL_OFFSET_EMS;
use crate::chart::point_labels::{LabelPosition, LabelSpace, Pixel, PixelRect};
use crate::chart::text::FontMetrics;
use crate::error::RenderError;

/// Maps a panel's data coordinates to pixels.
pub type Projection<'a> = &'a dyn Fn(DataPoint) -> Pixel;

pub const GREY: RGBColor = RGBColor(0x66, 0x66, 0x66);
const REFERENCE_LINE_COLOUR: RGBColor = RGBColor(0x99, 0x99, 0x99);
const SERIES_LINE_WIDTH_EMS: f64 = 0.13;
/// A line with more vertices than this has markers at fixed distances, instead of at its vertices.
const MAX_MARKED_VERTICES: usize = 20;

#[derive(Clone, Copy)]
pub struct TextStyle {
    pub font: FontMetrics,
    pub colour: RGBColor,
}

impl TextStyle {
    /// Creates a style for black text.
    pub fn new(font: FontMetrics) -> Self {
        Self { font, colour: BLACK }
    }
}

/// The marker of a [`Mark::Point`], or of one point of a [`Mark::Sweep`].
struct PointMarker<'a> {
    series_index: usize,
    centre: Pixel,
    /// The parameter value of a sweep's point. `None` for a [`Mark::Point`].
    sweep_label: Option<&'a str>,
}

/// The drawing area of a whole chart.
pub struct Canvas<'a, 'svg> {
    pub area: &'a DrawingArea<SVGBackend<'svg>, Shift>,
    pub font: FontMetrics,
    pub series: &'a [Series],
    /// The number of queries for which a scatter dot has the darkest colour.
    pub max_bin_count: usize,
    /// Whether to label each estimate and box plot with its value.
    pub has_value_labels: bool,
    /// Whether to label each [`Mark::Point`] with the name of its series.
    pub has_point_labels: bool,
}

impl Canvas<'_, '_> {
    /// Converts a length in ems to drawing units.
    fn convert_ems(&self, ems: f64) -> i32 {
        (ems * self.font.size).round() as i32
    }

    /// Draws black `text` in the chart's font, vertically centred on `position`.
    pub fn draw_text(&self, text: &str, position: Pixel, anchor: HPos) -> Result<(), RenderError> {
        self.draw_styled_text(text, position, anchor, TextStyle::new(self.font))
    }

    /// Draws the `lines` of a wrapped label, vertically centred on `(x, y)`.
    pub fn draw_lines(
        &self,
        lines: &[String],
        (x, y): Pixel,
        anchor: HPos,
    ) -> Result<(), RenderError> {
        for (line_index, line) in lines.iter().enumerate() {
            let offset = line_index as f64 - (lines.len() - 1) as f64 / 2.0;
            self.draw_text(line, (x, y + (offset * self.font.get_label_spacing()) as i32), anchor)?;
        }
        Ok(())
    }

    pub fn draw_styled_text(
        &self,
        text: &str,
        position: Pixel,
        anchor: HPos,
        TextStyle { font, colour }: TextStyle,
    ) -> Result<(), RenderError> {
        if !text.is_empty() {
            let style = font.to_plotters_font().color(&colour).pos(Pos::new(anchor, VPos::Center));
            self.area.draw_text(text, &style, position)?;
        }
        Ok(())
    }

    pub fn draw_polyline(
        &self,
        vertices: Vec<Pixel>,
        colour: RGBColor,
        width_ems: f64,
    ) -> Result<(), RenderError> {
        let stroke = colour.stroke_width(self.convert_ems(width_ems) as u32);
        Ok(self.area.draw(&PathElement::new(vertices, stroke))?)
    }

    fn draw_outline(
        &self,
        vertices: &[Pixel],
        colour: RGBColor,
        width_ems: f64,
    ) -> Result<(), RenderError> {
        // Repeating the first edge closes the outline with a proper line join.
        self.draw_polyline([vertices, &vertices[..2]].concat(), colour, width_ems)
    }

    /// Draws a polyline in the colour and dash pattern of a series.
    pub fn draw_series_line(
        &self,
        series_index: usize,
        vertices: Vec<Pixel>,
    ) -> Result<(), RenderError> {
        let style = self.series[series_index].style;
        let [dash, gap] = style.dash_pattern.map(|ems| self.convert_ems(ems));
        if gap == 0 {
            return self.draw_polyline(vertices, style.get_colour(), SERIES_LINE_WIDTH_EMS);
        }
        let stroke =
            style.get_colour().stroke_width(self.convert_ems(SERIES_LINE_WIDTH_EMS) as u32);
        Ok(self.area.draw(&DashedPathElement::new(vertices, dash, gap, stroke))?)
    }

    /// Draws the marker of a series, centred on `(x, y)`.
    pub fn draw_marker(
        &self,
        series_index: usize,
        (x, y): Pixel,
        radius_ems: f64,
    ) -> Result<(), RenderError> {
        let style = self.series[series_index].style;
        let offsets = style.list_marker_vertices(radius_ems * self.font.size);
        let vertices = offsets.into_iter().map(|(dx, dy)| (x + dx, y + dy)).collect_vec();
        if style.is_hollow {
            return self.draw_outline(&vertices, style.get_colour(), 0.1);
        }
        // A white outline separates a filled marker from those that it overlaps.
        self.draw_outline(&vertices, WHITE, 0.08)?;
        Ok(self.area.draw(&Polygon::new(vertices, style.get_colour()))?)
    }

    /// Draws the markers of a [`Mark::TimePair`]: a disc, and a hollow square that can enclose it.
    pub fn draw_time_markers(
        &self,
        query_centre: Pixel,
        (update_x, update_y): Pixel,
        colour: RGBColor,
    ) -> Result<(), RenderError> {
        let radius = self.convert_ems(0.36);
        let corners = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
            .map(|(dx, dy)| (update_x + dx * radius, update_y + dy * radius));
        self.area.draw(&Polygon::new(corners, WHITE))?;
        self.draw_outline(&corners, colour, 0.1)?;
        Ok(self.area.draw(&Circle::new(query_centre, self.convert_ems(0.3), colour.filled()))?)
    }

    /// Draws a dot whose darkness is logarithmic in `query_count`. Dots are opaque, because
    /// transparency makes a PDF several times larger.
    pub fn draw_scatter_dot(
        &self,
        centre: Pixel,
        query_count: usize,
        radius_ems: f64,
    ) -> Result<(), RenderError> {
        let darkness = if self.max_bin_count > 1 {
            (query_count as f64).log(self.max_bin_count as f64)
        } else {
            0.5
        };
        let [red, green, blue] = [(130.0, 10.0), (165.0, 30.0), (205.0, 70.0)]
            .map(|(light, dark)| (light + darkness * (dark - light)) as u8);
        let fill = RGBColor(red, green, blue).filled();
        Ok(self.area.draw(&Circle::new(centre, self.convert_ems(radius_ems), fill))?)
    }

    /// Draws the `marks` of a panel, with point markers and labels on top. Returns whether every
    /// [`Mark::Point`] that needs a label has one.
    pub fn draw_marks(
        &self,
        marks: &[Mark],
        project_point: Projection,
        plot_bounds: PixelRect,
    ) -> Result<bool, RenderError> {
        let line_count = marks.iter().filter(|mark| mark.is_line()).count();
        for mark in marks {
            self.draw_mark(mark, project_point, line_count)?;
            self.draw_value_label(mark, project_point)?;
        }
        let markers = marks.iter().flat_map(|mark| list_point_markers(mark, project_point));
        let markers = markers.collect_vec();
        let polylines = (marks.iter())
            .filter(|mark| matches!(mark, Mark::ReferenceLine(_) | Mark::Sweep { .. }))
            .map(|mark| mark.list_data_points().into_iter().map(project_point).collect())
            .collect_vec();
        let centres = markers.iter().map(|marker| marker.centre);
        let space = LabelSpace::new(plot_bounds, self.font.size, centres, &polylines);
        let has_every_label = self.draw_point_labels(&markers, space)?;
        self.draw_point_markers(&markers)?;
        Ok(has_every_label)
    }

    /// Draws all of `mark` except its [`PointMarker`]s. `line_count` is the number of lines in its panel.
    fn draw_mark(
        &self,
        mark: &Mark,
        project_point: Projection,
        line_count: usize,
    ) -> Result<(), RenderError> {
        let list_vertices =
            || mark.list_data_points().into_iter().map(project_point).dedup().collect_vec();
        match *mark {
            Mark::Line { series_index, .. } => {
                self.draw_marked_line(series_index, &list_vertices(), line_count)
            }
            Mark::Band { series_index, ref spans } => {
                let lower_edge = spans.iter().map(|&[x, min_y, _]| (x, min_y));
                let upper_edge = spans.iter().map(|&[x, _, max_y]| (x, max_y));
                let outline = lower_edge.chain(upper_edge.rev()).map(project_point).collect_vec();
                let fill = self.series[series_index].style.get_colour().mix(0.15);
                Ok(self.area.draw(&Polygon::new(outline, fill))?)
            }
            Mark::Point { .. } => Ok(()),
            Mark::Sweep { series_index, .. } => {
                self.draw_series_line(series_index, list_vertices())
            }
            Mark::BoxPlot { series_index, quantiles, .. } => {
                let pixels = quantiles.map(|x| project_point((x, series_index as f64)));
                self.draw_box_plot(series_index, pixels)
            }
            Mark::Estimate { series_index, value, interval, .. } => {
                self.draw_estimate(series_index, value, interval, project_point)
            }
            Mark::TimePair { series_index, times } => {
                let [query_centre, update_centre] = [times.query_ns, times.update_ns]
                    .map(|x| project_point((x, series_index as f64)));
                let colour = self.series[series_index].style.get_colour();
                self.draw_polyline(vec![query_centre, update_centre], colour, 0.08)?;
                self.draw_time_markers(query_centre, update_centre, colour)
            }
            Mark::ReferenceLine(_) => {
                self.draw_polyline(list_vertices(), REFERENCE_LINE_COLOUR, 0.1)
            }
            Mark::ScatterBins(ref bins) => {
                // The densest bins are drawn last, on top.
                for &(point, query_count) in bins.iter().sorted_by_key(|&&(_, count)| count) {
                    self.draw_scatter_dot(project_point(point), query_count, 0.17)?;
                }
                Ok(())
            }
            Mark::Tile { series_index, column, ref verdict_counts, colour } => {
                let [top_left, bottom_right] = [-0.5, 0.5].map(|offset| {
                    project_point((column as f64 + offset, series_index as f64 + offset))
                });
                let rect = PixelRect::from_corners(top_left, bottom_right);
                let lines =
                    wrap_tile_text(verdict_counts, self.font, f64::from(rect.right - rect.left));
                self.draw_tile(rect, &lines, colour)
            }
        }
    }

    /// Draws coincident `markers` nested, with the first outermost, so that each is visible.
    fn draw_point_markers(&self, markers: &[PointMarker]) -> Result<(), RenderError> {
        for (index, marker) in markers.iter().enumerate() {
            let is_coincident = |other: &&PointMarker| {
                let (dx, dy) = (marker.centre.0 - other.centre.0, marker.centre.1 - other.centre.1);
                other.series_index != marker.series_index
                    && dx.abs().max(dy.abs()) < self.convert_ems(0.4)
            };
            let nested_count = markers[index + 1..].iter().filter(is_coincident).count();
            let radius_ems = 0.38 + 0.26 * nested_count.min(5) as f64;
            self.draw_marker(marker.series_index, marker.centre, radius_ems)?;
        }
        Ok(())
    }

    /// Draws each marker's label at the nearest free position. A sweep's parameter value is omitted
    /// if no adjacent position is free. Returns `false` if a series name has no position.
    fn draw_point_labels(
        &self,
        markers: &[PointMarker],
        mut space: LabelSpace,
    ) -> Result<bool, RenderError> {
        // Names go first, starting in the most crowded regions, which have the fewest positions.
        let get_priority = |marker: &&PointMarker| {
            let is_near = |other: &&PointMarker| {
                (marker.centre.0 - other.centre.0).abs() < self.convert_ems(4.0)
                    && (marker.centre.1 - other.centre.1).abs() < self.convert_ems(1.5)
            };
            marker.sweep_label.is_none().then(|| markers.iter().filter(is_near).count())
        };
        for marker in markers.iter().sorted_by_cached_key(|marker| Reverse(get_priority(marker))) {
            let label = match marker.sweep_label {
                Some(label) if !label.is_empty() => sanitize_text(label),
                None if self.has_point_labels => {
                    sanitize_text(&self.series[marker.series_index].label)
                }
                _ => continue,
            };
            let is_name = marker.sweep_label.is_none();
            let width = self.font.measure_width(&label) as i32;
            match space.reserve_position(marker.centre, width, is_name) {
                Some(LabelPosition { rect, leader_end }) => {
                    if let Some(end) = leader_end {
                        self.draw_polyline(vec![marker.centre, end], GREY, 0.05)?;
                    }
                    let centre = (rect.left.midpoint(rect.right), rect.top.midpoint(rect.bottom));
                    self.draw_text(&label, centre, HPos::Center)?;
                }
                None if is_name => return Ok(false),
                None => {}
            }
        }
        Ok(true)
    }

    /// Draws any value label to the right of `mark`, on a white background that hides the grid lines.
    fn draw_value_label(&self, mark: &Mark, project_point: Projection) -> Result<(), RenderError> {
        let Some(text) = mark.format_value_label().filter(|_| self.has_value_labels) else {
            return Ok(());
        };
        let (x, y) =
            mark.list_data_points().into_iter().map(project_point).max().unwrap_or_default();
        let left = x + self.convert_ems(VALUE_LABEL_OFFSET_EMS);
        let right = left + self.font.measure_width(&text) as i32;
        let half_height = self.convert_ems(0.55);
        let corners = [(left, y - half_height), (right, y + half_height)];
        self.area.draw(&Rectangle::new(corners, WHITE.filled()))?;
        self.draw_text(&text, (left, y), HPos::Left)
    }

    /// Draws a series line. Its markers are staggered against those of the panel's other lines.
    fn draw_marked_line(
        &self,
        series_index: usize,
        vertices: &[Pixel],
        line_count: usize,
    ) -> Result<(), RenderError> {
        self.draw_series_line(series_index, vertices.to_vec())?;
        if vertices.len() <= MAX_MARKED_VERTICES {
            let stride = line_count.div_ceil(2).min(vertices.len() / 3).max(1);
            for &vertex in vertices.iter().skip(series_index % stride).step_by(stride) {
                self.draw_marker(series_index, vertex, 0.27)?;
            }
            return Ok(());
        }

        // Multiples of the golden ratio spread the phases of the series evenly.
        let spacing = f64::from(self.convert_ems(7.0));
        let mut marker_distance = spacing * (0.2 + 0.618 * series_index as f64).fract();
        for &[start, end] in vertices.array_windows() {
            let (dx, dy) = (f64::from(end.0 - start.0), f64::from(end.1 - start.1));
            let segment_length = dx.hypot(dy);
            while marker_distance < segment_length {
                let fraction = marker_distance / segment_length;
                let centre = (start.0 + (fraction * dx) as i32, start.1 + (fraction * dy) as i32);
                self.draw_marker(series_index, centre, 0.3)?;
                marker_distance += spacing;
            }
            marker_distance -= segment_length;
        }
        Ok(())
    }

    fn draw_estimate(
        &self,
        series_index: usize,
        value: f64,
        interval: Option<(f64, f64)>,
        project_point: Projection,
    ) -> Result<(), RenderError> {
        let (lower, upper) = interval.unwrap_or((value, value));
        let [left, centre, right] =
            [lower, value, upper].map(|x| project_point((x, series_index as f64)));
        self.draw_marker(series_index, centre, 0.3)?;
        if lower < upper {
            // The error bar is on top and taller than the marker, so a narrow interval is visible.
            let [left_cap, right_cap] =
                [left, right].map(|end| build_vertical_bar(end, self.convert_ems(0.48)));
            for line in [vec![left, right], left_cap, right_cap] {
                self.draw_polyline(line, BLACK, 0.07)?;
            }
        }
        Ok(())
    }

    fn draw_box_plot(
        &self,
        series_index: usize,
        [min, q1, median, q3, p99, max]: [Pixel; 6],
    ) -> Result<(), RenderError> {
        let colour = self.series[series_index].style.get_colour();
        let half_height = self.convert_ems(0.42);
        let corners = [(q1.0, q1.1 - half_height), (q3.0, q3.1 + half_height)];
        self.area.draw(&Rectangle::new(corners, colour.mix(0.4).filled()))?;
        let [min_cap, p99_cap] = [min, p99].map(|end| build_vertical_bar(end, half_height / 2));
        for line in [vec![min, q1], vec![q3, p99], min_cap, p99_cap] {
            self.draw_polyline(line, colour, 0.08)?;
        }
        self.draw_polyline(build_vertical_bar(median, half_height), BLACK, 0.13)?;
        self.draw_marker(series_index, max, 0.27)
    }

    fn draw_tile(
        &self,
        PixelRect { left, top, right, bottom }: PixelRect,
        lines: &[String],
        colour: RGBColor,
    ) -> Result<(), RenderError> {
        let gap = self.convert_ems(0.08);
        let corners = [(left + gap, top + gap), (right - gap, bottom - gap)];
        self.area.draw(&Rectangle::new(corners, colour.filled()))?;
        self.draw_lines(lines, (left.midpoint(right), top.midpoint(bottom)), HPos::Center)
    }
}

fn list_point_markers<'a>(mark: &'a Mark, project_point: Projection) -> Vec<PointMarker<'a>> {
    match *mark {
        Mark::Point { series_index, point } => {
            vec![PointMarker { series_index, centre: project_point(point), sweep_label: None }]
        }
        Mark::Sweep { series_index, ref points } => points
            .iter()
            .map(|member| PointMarker {
                series_index,
                centre: project_point(member.point),
                sweep_label: Some(&member.label),
            })
            .collect(),
        _ => Vec::new(),
    }
}

fn build_vertical_bar((x, y): Pixel, half_height: i32) -> Vec<Pixel> {
    vec![(x, y - half_height), (x, y + half_height)]
}
