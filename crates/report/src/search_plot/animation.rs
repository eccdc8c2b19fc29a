//! Renders animated GIFs: the progress of the searches on one query, or a sequence of queries on a
//! map that changes.

use itertools::Itertools;
use rayon::prelude::*;

use crate::error::RenderError;
use crate::export::rasterise_svg;
use crate::search_plot::colours::build_gif_palette;
use crate::search_plot::image::Frame;
use crate::search_plot::layout::Layout;
use crate::search_plot::model::SearchPlot;

/// The maximum number of frames before the final one, in the animation of one query.
const MAX_PROGRESS_FRAMES: usize = 40;
const PROGRESS_FRAME_DELAY_CENTISECONDS: u16 = 12;
const REPLANNING_FRAME_DELAY_CENTISECONDS: u16 = 50;
const FINAL_FRAME_DELAY_CENTISECONDS: u16 = 300;

impl SearchPlot<'_> {
    /// Renders an animation in which all searches advance by the same number of expansions.
    pub fn render_gif(&self) -> Result<Vec<u8>, RenderError> {
        let layout = &Layout::new(std::slice::from_ref(self));
        let blocks = &layout.viewport.summarise_blocks(self);
        encode_gif(&self.list_frame_limits(), PROGRESS_FRAME_DELAY_CENTISECONDS, |&limit| {
            Frame { plot: self, layout, blocks, expansion_limit: limit }.render_svg()
        })
    }

    /// Lists the expansion limit of each frame. The limit grows cubically, so that a search with
    /// 1/1000 of the expansions of another still spans several frames.
    fn list_frame_limits(&self) -> Vec<Option<usize>> {
        let max_expansion_count =
            self.panels.iter().map(|panel| panel.expanded_cells.len()).max().unwrap_or(0);
        let compute_limit = |frame_index: usize| {
            let progress = frame_index as f64 / MAX_PROGRESS_FRAMES as f64;
            (max_expansion_count as f64 * progress.powi(3)).ceil() as usize
        };
        (0..MAX_PROGRESS_FRAMES).map(compute_limit).dedup().map(Some).chain([None]).collect()
    }
}

/// Renders an animation with the completed searches of each of `plots` as a frame. There must be
/// at least one plot, and all must have the same map size and solvers.
pub fn render_replanning_gif(plots: &[SearchPlot]) -> Result<Vec<u8>, RenderError> {
    let layout = &Layout::new(plots);
    encode_gif(plots, REPLANNING_FRAME_DELAY_CENTISECONDS, |plot| {
        let blocks = &layout.viewport.summarise_blocks(plot);
        Frame { plot, layout, blocks, expansion_limit: None }.render_svg()
    })
}

/// Encodes the SVG of each of `states` as a frame. The last frame has a longer delay.
fn encode_gif<T: Sync>(
    states: &[T],
    delay_centiseconds: u16,
    render_svg: impl Fn(&T) -> Result<String, RenderError> + Sync,
) -> Result<Vec<u8>, RenderError> {
    let palette = build_gif_palette();
    let encode_frame = |(index, state): (usize, &T)| -> Result<_, RenderError> {
        let pixmap = rasterise_svg(&render_svg(state)?, 1.0)?;
        let (width, height) = (pixmap.width() as u16, pixmap.height() as u16);
        let pixels = palette.quantise_pixmap(&pixmap);
        let mut frame = gif::Frame::from_indexed_pixels(width, height, pixels, None);
        let is_final = index + 1 == states.len();
        frame.delay = if is_final { FINAL_FRAME_DELAY_CENTISECONDS } else { delay_centiseconds };
        frame.make_lzw_pre_encoded();
        Ok(frame)
    };
    let frames: Vec<_> =
        states.par_iter().enumerate().map(encode_frame).collect::<Result<_, _>>()?;

    let mut encoder =
        gif::Encoder::new(Vec::new(), frames[0].width, frames[0].height, palette.as_bytes())?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    for frame in &frames {
        encoder.write_lzw_pre_encoded_frame(frame)?;
    }
    Ok(encoder.into_inner()?)
}
