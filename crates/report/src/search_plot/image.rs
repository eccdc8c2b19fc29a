//! Renders a search plot as SVG or PNG.

use itertools::Itertools;
use minijinja::{Environment, Value, context};
use pathlab_analysis::format_count;
use pathlab_core::{Movement, Point, Region};
use png::Compression;

use crate::error::RenderError;
use crate::export::{FONT_FAMILY, encode_data_uri, encode_pixmap, encode_png, rasterise_svg};
use crate::search_plot::colours::{
    CHANGE_COLOURS, OVERLAY_COLOURS, Rgb, get_expansion_colour, quantise_colour,
};
use crate::search_plot::layout::{BODY_FONT, Layout, TITLE_FONT};
use crate::search_plot::model::{SearchPanel, SearchPlot};
use crate::search_plot::viewport::Block;

/// The maximum number of expansions, or of changed cells, that are drawn as individual dots.
const MAX_DOTS: usize = 3000;
/// The fraction of its brightness that a maximum-cost cell loses.
const MAX_COST_DARKENING: f64 = 0.5;

impl SearchPlot<'_> {
    /// Renders the completed searches as SVG.
    pub fn render_svg(&self) -> Result<String, RenderError> {
        let layout = Layout::new(std::slice::from_ref(self));
        let blocks = layout.viewport.summarise_blocks(self);
        Frame { plot: self, layout: &layout, blocks: &blocks, expansion_limit: None }.render_svg()
    }

    /// Renders the completed searches as PNG.
    pub fn render_png(&self) -> Result<Vec<u8>, RenderError> {
        encode_pixmap(&rasterise_svg(&self.render_svg()?, 1.5)?)
    }
}

/// The state of every search after a number of expansions.
pub struct Frame<'a> {
    pub plot: &'a SearchPlot<'a>,
    pub layout: &'a Layout,
    /// The downsampled grid of `plot`.
    pub blocks: &'a [Block],
    /// `None` shows the completed searches.
    pub expansion_limit: Option<usize>,
}

impl Frame<'_> {
    pub fn render_svg(&self) -> Result<String, RenderError> {
        let Self { plot, layout, .. } = *self;
        let viewport = &layout.viewport;
        let [image_width, image_height] = viewport.get_image_size();
        let line_height = BODY_FONT.get_line_height();
        let mut panels = Vec::new();
        for (panel_index, panel) in plot.panels.iter().enumerate() {
            panels.push(self.build_panel_context(panel, layout.get_image_corner(panel_index))?);
        }

        let (legend_lines, legend_y) = (layout.wrap_legend(plot), layout.get_legend_y());
        let overlay_colours =
            OVERLAY_COLOURS.map(|[red, green, blue]| format!("#{red:02x}{green:02x}{blue:02x}"));
        let context = context! {
            width => layout.get_width().ceil(),
            height => layout.get_height().ceil(),
            start => viewport.project_position(plot.query.start),
            goal => viewport.project_position(plot.query.goal),
            font_family => FONT_FAMILY,
            is_pixelated => viewport.get_pixels_per_block() >= 2.0,
            panels, overlay_colours, line_height, image_width, image_height, legend_lines, legend_y,
        };
        // The `.xml` extension enables auto-escaping.
        let template = include_str!("search_plot.svg");
        Ok(Environment::new().render_named_str("search_plot.xml", template, context)?)
    }

    /// Builds the template context of `panel`, whose image has its top left corner at `[x, y]`.
    fn build_panel_context(
        &self,
        panel: &SearchPanel,
        [x, y]: [f64; 2],
    ) -> Result<Value, RenderError> {
        let viewport = &self.layout.viewport;
        let expansion_count = panel.expanded_cells.len();
        let visible_count = self.expansion_limit.unwrap_or(usize::MAX).min(expansion_count);
        let is_complete = self.expansion_limit.is_none_or(|limit| limit > expansion_count);
        let expansions = (panel.expanded_cells[..visible_count].iter().enumerate())
            .map(|(index, &cell)| (cell, get_expansion_colour(index, expansion_count)));

        // An any-angle search expands vertices, which belong to no single cell.
        let is_sparse = expansion_count <= MAX_DOTS;
        let has_only_dots = is_sparse && self.plot.movement == Movement::AnyAngle;
        let mut block_colours = vec![[255.0; 3]; self.blocks.len()];
        if !has_only_dots {
            // In reverse order, so that each block gets the colour of its first expansion.
            for (cell, colour) in expansions.clone().rev() {
                if let Some(block_index) = viewport.find_block_index(cell) {
                    block_colours[block_index] = colour;
                }
            }
        }
        let has_tiny_cells = viewport.get_pixels_per_block() / (viewport.block_side as f64) < 3.0;
        let mut dots = if has_only_dots || (is_sparse && has_tiny_cells) {
            expansions
                .map(|(cell, colour)| (viewport.project_position(cell), quantise_colour(colour)))
                .collect()
        } else {
            Vec::new()
        };
        if has_tiny_cells && self.plot.get_changed_cells().len() <= MAX_DOTS {
            let changes = self.iter_visible_changes();
            dots.extend(changes.map(|(cell, _, colour)| (viewport.project_position(cell), colour)));
        }

        let (notes, path, invalid_step) = if is_complete {
            (self.layout.wrap_notes(panel), &panel.path[..], panel.invalid_step)
        } else {
            (vec![format!("{} expanded so far", format_count(visible_count))], &[][..], None)
        };
        let path_points = (path.iter().map(|&position| viewport.project_position(position)))
            .map(|(x, y)| format!("{x},{y}"))
            .dedup()
            .join(" ");
        let format_rectangle = |Region { left, top, right, bottom }| {
            let (left, top) = viewport.project_corner([left, top].map(f64::from));
            let (right, bottom) = viewport.project_corner([right, bottom].map(f64::from));
            format!("M{left} {top}H{right}V{bottom}H{left}Z")
        };
        let footprints = self.plot.iter_footprints(path).map(format_rectangle).dedup().join("");
        let invalid_step = invalid_step
            .map(|(start, end)| [start, end].map(|position| viewport.project_position(position)));
        let collision_point = panel.collision_point.map(|point| viewport.project_position(point));
        Ok(context! {
            title => TITLE_FONT.truncate_text(&panel.title, self.layout.get_panel_width()),
            image_uri => Value::from_safe_string(self.encode_grid_image(&block_colours)?),
            x, y, notes, dots, path_points, footprints, invalid_step, collision_point,
        })
    }

    /// Iterates over the changed cells in the viewport, each with its block index and its colour.
    fn iter_visible_changes(&self) -> impl Iterator<Item = (Point, usize, [u8; 3])> {
        self.plot.get_changed_cells().iter().filter_map(|&cell| {
            let colour = CHANGE_COLOURS[usize::from(self.plot.grid.is_free(cell))];
            Some((cell, self.layout.viewport.find_block_index(cell)?, colour))
        })
    }

    /// Returns the data URI of an image with one pixel per block: the block's colour, darkened by
    /// its cost and its obstacles; or the colour of a change in it.
    fn encode_grid_image(&self, block_colours: &[Rgb]) -> Result<String, RenderError> {
        // Obstacles must be darker than maximum-cost cells.
        let obstacle_grey =
            if self.plot.grid.get_effective_cost_rule().is_some() { 25.0 } else { 70.0 };
        let compute_pixel = |(colour, block): (&Rgb, &Block)| {
            let Block { free_fraction, normalised_cost } = block;
            let brightness = 1.0 - MAX_COST_DARKENING * normalised_cost;
            quantise_colour(colour.map(|channel| {
                free_fraction * (channel * brightness) + (1.0 - free_fraction) * obstacle_grey
            }))
        };
        let mut pixels = block_colours.iter().zip(self.blocks).map(compute_pixel).collect_vec();
        for (_, block_index, colour) in self.iter_visible_changes() {
            pixels[block_index] = colour;
        }
        // The image of an intermediate frame is decoded again immediately, so its size is irrelevant.
        let compression =
            if self.expansion_limit.is_some() { Compression::Fast } else { Compression::Balanced };
        let width = self.layout.viewport.column_count;
        Ok(encode_data_uri("png", &encode_png(width, pixels.into_iter(), compression)?))
    }
}
