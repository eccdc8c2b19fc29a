//! Renders a chart as SVG: its text, legend, axes and panels.

use itertools::Itertools;
use pathlab_analysis::units::format_count;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::chart::canvas::{Canvas, GREY, Projection, TextStyle};
use crate::chart::format::ChartFormat;
use crate::chart::layout::ChartLayout;
use crate::chart::legend::{DENSITY_HEADING, Legend, measure_density_entry};
use crate::chart::model::{AxisKind, Chart, Mark, Panel};
use crate::chart::point_labels::{Pixel, PixelRect};
use crate::chart::style::UNITS_PER_POINT;
use crate::error::RenderError;

const GRID_LINE_COLOUR: RGBColor = RGBColor(0xe6, 0xe6, 0xe6);

impl Chart {
    /// Lays out the chart in `format`, and returns it as SVG.
    pub fn render_svg(&self, format: ChartFormat) -> Result<String, RenderError> {
        // Points are labelled in their panels if every label has room, and otherwise in the legend.
        match self.draw_layout(&ChartLayout::new(self, format, self.has_standalone_points()))? {
            (svg, true) => Ok(svg),
            (_, false) => Ok(self.draw_layout(&ChartLayout::new(self, format, false))?.0),
        }
    }

    /// Returns the SVG, and whether it has every point label that `layout` requires.
    fn draw_layout(&self, layout: &ChartLayout) -> Result<(String, bool), RenderError> {
        let mut has_every_label = true;
        let (width, height) = (layout.size.0 as u32, layout.size.1 as u32);
        let mut svg = String::new();
        {
            let area = SVGBackend::with_string(&mut svg, (width, height)).into_drawing_area();
            area.fill(&WHITE)?;
            let canvas = Canvas {
                area: &area,
                font: layout.font,
                series: &self.series,
                max_bin_count: self.find_max_bin_count().unwrap_or(1),
                has_value_labels: layout.create_axis_builder(self).has_room_for_value_labels(),
                has_point_labels: layout.has_point_labels,
            };
            let renderer = ChartRenderer { chart: self, layout, canvas };
            renderer.draw_caption()?;
            renderer.draw_y_label()?;
            renderer.draw_x_label()?;
            renderer.draw_series_legend()?;
            renderer.draw_density_legend()?;
            renderer.draw_time_pair_legend()?;
            for (panel_index, panel) in self.panels.iter().enumerate() {
                has_every_label &= renderer.draw_panel(panel_index, panel)?;
            }
            area.present()?;
        }
        // plotters writes the size in drawing units. Convert it to points, and keep the view box.
        let [width_points, height_points] =
            [width, height].map(|length| f64::from(length) / UNITS_PER_POINT);
        let old_attributes = format!(r#"width="{width}" height="{height}""#);
        let new_attributes = format!(
            r#"width="{width_points}pt" height="{height_points}pt" stroke-linejoin="round""#
        );
        Ok((svg.replacen(&old_attributes, &new_attributes, 1), has_every_label))
    }
}

struct ChartRenderer<'a, 'svg> {
    chart: &'a Chart,
    layout: &'a ChartLayout,
    canvas: Canvas<'a, 'svg>,
}

impl ChartRenderer<'_, '_> {
    /// Draws the title and the note.
    fn draw_caption(&self) -> Result<(), RenderError> {
        let layout = self.layout;
        let paragraphs = [
            (&layout.title_lines, TextStyle::new(layout.title_font)),
            (&layout.note_lines, TextStyle { font: layout.font, colour: GREY }),
        ];
        let mut y = layout.margin;
        for (lines, style) in paragraphs {
            let line_height = style.font.get_line_height();
            for line in lines {
                let position = convert_to_pixel(layout.margin, y + line_height / 2.0);
                self.canvas.draw_styled_text(line, position, HPos::Left, style)?;
                y += line_height;
            }
        }
        Ok(())
    }

    fn draw_y_label(&self) -> Result<(), RenderError> {
        let ChartLayout {
            font,
            plot_origin,
            plot_size,
            panel_stride,
            panels_top,
            panels_bottom,
            ..
        } = *self.layout;
        let lines = &self.layout.y_label_lines;
        let plots_height = panels_bottom - panels_top - panel_stride.1 + plot_size.1;
        let half_length = font.measure_max_width(lines) / 2.0;
        let y = (plot_origin.1 + plots_height / 2.0)
            .max(panels_top + half_length)
            .min(panels_bottom - half_length);
        let style = (font.to_plotters_font())
            .transform(FontTransform::Rotate270)
            .color(&BLACK)
            .pos(Pos::new(HPos::Center, VPos::Center));
        let left = plot_origin.0 - self.layout.y_axis_width;
        for (line_index, line) in lines.iter().enumerate() {
            let x = left + (line_index as f64 + 0.5) * font.get_label_spacing();
            self.canvas.area.draw_text(line, &style, convert_to_pixel(x, y))?;
        }
        Ok(())
    }

    fn draw_x_label(&self) -> Result<(), RenderError> {
        let ChartLayout { font, margin, size, plot_origin, plot_size, panel_stride, .. } =
            *self.layout;
        let lines = &self.layout.x_label_lines;
        let last_column_offset = panel_stride.0 * (self.layout.column_count - 1) as f64;
        let plots_centre = plot_origin.0 + f64::midpoint(last_column_offset, plot_size.0);
        let half_width = font.measure_max_width(lines) / 2.0;
        let x = plots_centre.min(size.0 - margin - half_width).max(margin + half_width);
        self.draw_lines_below(lines, (x, self.layout.panels_bottom))
    }

    /// Draws `lines` horizontally centred on `x`, starting at `top`.
    fn draw_lines_below(&self, lines: &[String], (x, top): (f64, f64)) -> Result<(), RenderError> {
        let font = self.layout.font;
        let height = font.get_line_height() + (lines.len() as f64 - 1.0) * font.get_label_spacing();
        self.canvas.draw_lines(lines, convert_to_pixel(x, top + height / 2.0), HPos::Center)
    }

    /// Returns the y coordinate of the centre of the legend's first line.
    fn get_legend_y(&self) -> f64 {
        let ChartLayout { font, margin, panels_bottom, .. } = *self.layout;
        let line_offset = self.layout.x_label_lines.len() as f64 + 0.5;
        panels_bottom + line_offset * font.get_line_height() + margin / 2.0
    }

    fn draw_series_legend(&self) -> Result<(), RenderError> {
        let ChartLayout { font, size, .. } = *self.layout;
        let Legend { entries, entry_size: (entry_width, entry_height), column_count, .. } =
            &self.layout.legend;
        let left = (size.0 - entry_width * *column_count as f64) / 2.0 + 0.5 * font.size;
        let top = self.get_legend_y() - font.get_line_height() / 2.0;
        for (entry_index, (series_index, lines)) in entries.iter().enumerate() {
            let (row, column) = (entry_index / column_count, entry_index % column_count);
            let x = left + column as f64 * entry_width;
            let y = top + (row as f64 + 0.5) * entry_height;
            let get_pixel = |offset_ems: f64| convert_to_pixel(x + offset_ems * font.size, y);

            let has_line = self.chart.iter_marks().any(|mark| {
                mark.get_legend_series() == Some(*series_index)
                    && !matches!(mark, Mark::Point { .. })
            });
            if has_line {
                self.canvas
                    .draw_series_line(*series_index, vec![get_pixel(-0.4), get_pixel(2.1)])?;
            }
            self.canvas.draw_marker(*series_index, get_pixel(0.85), 0.33)?;
            self.canvas.draw_lines(lines, get_pixel(2.4), HPos::Left)?;
        }
        Ok(())
    }

    /// For a scatter plot, draws the dot colours of three bin counts.
    fn draw_density_legend(&self) -> Result<(), RenderError> {
        let Some(max_count) = self.chart.find_max_bin_count() else { return Ok(()) };
        let ChartLayout { font, size, .. } = *self.layout;
        let (em, y) = (font.size, self.get_legend_y());
        let query_counts = [1, max_count.isqrt(), max_count].into_iter().dedup().collect_vec();
        let entry_width = measure_density_entry(font, max_count);
        let entries_width = entry_width * query_counts.len() as f64;
        let heading_right =
            f64::midpoint(size.0, font.measure_width(DENSITY_HEADING) - entries_width);
        self.canvas.draw_text(DENSITY_HEADING, convert_to_pixel(heading_right, y), HPos::Right)?;
        for (entry_index, query_count) in query_counts.into_iter().enumerate() {
            let x = heading_right + em + entry_index as f64 * entry_width;
            self.canvas.draw_scatter_dot(convert_to_pixel(x, y), query_count, 0.3)?;
            let label_position = convert_to_pixel(x + 0.6 * em, y);
            self.canvas.draw_text(&format_count(query_count), label_position, HPos::Left)?;
        }
        Ok(())
    }

    /// Explains the two markers of a [`Mark::TimePair`], if the chart has any.
    fn draw_time_pair_legend(&self) -> Result<(), RenderError> {
        if !self.chart.has_time_pairs() {
            return Ok(());
        }
        let ChartLayout { font, size, .. } = *self.layout;
        let get_pixel = |offset_ems: f64| {
            convert_to_pixel(size.0 / 2.0 + offset_ems * font.size, self.get_legend_y())
        };
        self.canvas.draw_time_markers(get_pixel(-6.0), get_pixel(1.0), GREY)?;
        self.canvas.draw_text("per query", get_pixel(-5.2), HPos::Left)?;
        self.canvas.draw_text("per update", get_pixel(1.8), HPos::Left)
    }

    /// Returns whether every point of `panel` that needs a label has one.
    fn draw_panel(&self, panel_index: usize, panel: &Panel) -> Result<bool, RenderError> {
        let ChartLayout { font, column_count, plot_origin, plot_size, panel_stride, .. } =
            *self.layout;
        let (plot_width, plot_height) = plot_size;
        let line_height = font.get_line_height();
        let (row, column) = (panel_index / column_count, panel_index % column_count);
        let left = plot_origin.0 + column as f64 * panel_stride.0;
        let top = plot_origin.1 + row as f64 * panel_stride.1;

        let centre_x = left + plot_width / 2.0;
        let title_lines = self.layout.wrap_panel_text(&panel.title);
        let title_height = title_lines.len() as f64 * font.get_label_spacing();
        self.draw_lines_below(&title_lines, (centre_x, top - title_height - 0.3 * line_height))?;
        let x_label = self.layout.wrap_panel_text(panel.x_label.as_deref().unwrap_or_default());
        self.draw_lines_below(&x_label, (centre_x, top + plot_height + 1.3 * line_height))?;

        // Only the first panel of a row has tick labels on its y axis.
        let y_labels_width = if column == 0 { left as u32 } else { 0 };
        let x_labels_height = (1.4 * line_height) as u32;
        let panel_area = self.canvas.area.clone().shrink(
            (left as u32 - y_labels_width, top as u32),
            (y_labels_width + plot_width as u32, plot_height as u32 + x_labels_height),
        );
        let (x_axis, y_axis) = self.layout.create_axis_builder(self.chart).build_axes(panel);
        let mut context = ChartBuilder::on(&panel_area)
            .x_label_area_size(x_labels_height)
            .y_label_area_size(y_labels_width)
            .build_cartesian_2d(x_axis, y_axis)?;
        let stroke_width = (0.06 * font.size) as u32;
        let mut mesh = context.configure_mesh();
        mesh.label_style(font.to_plotters_font())
            .set_all_tick_mark_size((0.25 * font.size) as u32)
            .axis_style(GREY.stroke_width(stroke_width))
            .bold_line_style(GRID_LINE_COLOUR.stroke_width(stroke_width));
        if matches!(self.chart.x_axis.kind, AxisKind::Columns(_)) {
            mesh.disable_mesh().axis_style(TRANSPARENT);
        }
        mesh.draw()?;

        let project_point = |point| context.backend_coord(&point);
        let plot_bounds = PixelRect::from_corners(
            convert_to_pixel(left, top),
            convert_to_pixel(left + plot_width, top + plot_height),
        );
        self.draw_category_labels(panel, &project_point, plot_bounds, column == 0)?;
        let has_every_label = self.canvas.draw_marks(&panel.marks, &project_point, plot_bounds)?;
        if self.layout.has_line_end_labels {
            self.draw_line_end_labels(panel, &project_point, plot_bounds)?;
        }
        Ok(has_every_label)
    }

    /// Draws the labels of any rows and columns. plotters cannot wrap a tick label.
    fn draw_category_labels(
        &self,
        panel: &Panel,
        project_point: Projection,
        plot_bounds: PixelRect,
        is_first_in_row: bool,
    ) -> Result<(), RenderError> {
        let em = self.layout.font.size;
        for (column, lines) in self.layout.wrap_column_labels(self.chart, panel) {
            let (x, _) = project_point((column as f64, 0.0));
            self.draw_lines_below(
                &lines,
                (f64::from(x), f64::from(plot_bounds.bottom) + 0.2 * em),
            )?;
        }
        if is_first_in_row && matches!(self.chart.y_axis.kind, AxisKind::Rows) {
            for (row, lines) in self.layout.series_labels.iter().enumerate() {
                let (_, y) = project_point((1.0, row as f64));
                let position = (plot_bounds.left - (0.5 * em) as i32, y);
                self.canvas.draw_lines(lines, position, HPos::Right)?;
            }
        }
        Ok(())
    }

    /// Labels each line to the right of the plot area, near the height of its last point.
    fn draw_line_end_labels(
        &self,
        panel: &Panel,
        project_point: Projection,
        plot_bounds: PixelRect,
    ) -> Result<(), RenderError> {
        let find_line_end = |mark: &Mark| match mark {
            Mark::Line { series_index, points } => {
                Some((*series_index, project_point(*points.last()?)))
            }
            _ => None,
        };
        let mut line_ends = panel.marks.iter().filter_map(find_line_end).collect_vec();
        line_ends.sort_by_key(|&(_, (_, y))| y);

        let em = self.layout.font.size as i32;
        let mut label_ys = line_ends.iter().map(|&(_, (_, y))| y).collect_vec();
        separate_labels(&mut label_ys, em + em / 10, plot_bounds);

        let marker_x = plot_bounds.right + 3 * em / 2;
        for ((series_index, (end_x, end_y)), y) in line_ends.into_iter().zip(label_ys) {
            let leader_line = vec![(end_x.max(plot_bounds.right - em / 2), end_y), (marker_x, y)];
            let colour = self.chart.series[series_index].style.get_colour();
            self.canvas.draw_polyline(leader_line, colour, 0.04)?;
            self.canvas.draw_marker(series_index, (marker_x, y), 0.3)?;
            let label = &self.layout.series_labels[series_index];
            self.canvas.draw_lines(label, (marker_x + 3 * em / 4, y), HPos::Left)?;
        }
        Ok(())
    }
}

/// Moves the ascending `label_ys` at least `spacing` apart: first down from the top of `bounds`,
/// then up from its bottom.
fn separate_labels(label_ys: &mut [i32], spacing: i32, bounds: PixelRect) {
    let mut min_y = bounds.top;
    for y in label_ys.iter_mut() {
        *y = min_y.max(*y - spacing / 2);
        min_y = *y + spacing;
    }
    let mut max_y = bounds.bottom;
    for y in label_ys.iter_mut().rev() {
        *y = max_y.min(*y);
        max_y = *y - spacing;
    }
}

fn convert_to_pixel(x: f64, y: f64) -> Pixel {
    (x as i32, y as i32)
}
