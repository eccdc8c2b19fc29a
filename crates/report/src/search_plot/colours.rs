//! The colours of a search plot.

use itertools::Itertools;

use crate::search_plot::palette::Palette;

/// Red, green and blue, each from 0 to 255.
pub type Rgb = [f64; 3];

/// The gradient from the first expansion to the last. Its lightness decreases monotonically.
const EXPANSION_GRADIENT: [Rgb; 3] =
    [[255.0, 236.0, 160.0], [110.0, 198.0, 185.0], [60.0, 120.0, 200.0]];

/// The colours of the path, the start, the goal and an invalid step.
pub const OVERLAY_COLOURS: [[u8; 3]; 4] =
    [[181, 0, 125], [0, 158, 115], [51, 34, 136], [224, 32, 0]];

/// The colours of a changed cell that is now blocked, and of one that is now free.
pub const CHANGE_COLOURS: [[u8; 3]; 2] = [[230, 97, 0], [255, 185, 200]];

/// Returns the colour of the expansion at `index`, which must be less than `expansion_count`.
pub fn get_expansion_colour(index: usize, expansion_count: usize) -> Rgb {
    let position = 2.0 * index as f64 / expansion_count as f64;
    let start = EXPANSION_GRADIENT[position as usize];
    let end = EXPANSION_GRADIENT[position as usize + 1];
    [0, 1, 2].map(|channel| start[channel] + position.fract() * (end[channel] - start[channel]))
}

pub fn quantise_colour(colour: Rgb) -> [u8; 3] {
    colour.map(|channel| channel as u8)
}

/// Builds the GIF palette: greys, the expansion gradient darkened for several cell costs, and the
/// overlay and change colours blended with white for anti-aliased edges.
pub fn build_gif_palette() -> Palette {
    const GRADIENT_STEP_COUNT: usize = 28;
    let greys = (0..32).map(|step| [f64::from(step) * 255.0 / 31.0; 3]);
    let gradient = (0..GRADIENT_STEP_COUNT).cartesian_product(0..7).map(|(step, darkness)| {
        let brightness = 1.0 - 0.1 * f64::from(darkness);
        get_expansion_colour(step, GRADIENT_STEP_COUNT).map(|channel| channel * brightness)
    });
    let solid_colours = OVERLAY_COLOURS.iter().chain(&CHANGE_COLOURS);
    let overlays =
        solid_colours.cartesian_product([0.0, 0.25, 0.5, 0.75]).map(|(colour, whiteness)| {
            colour.map(|channel| f64::from(channel) * (1.0 - whiteness) + 255.0 * whiteness)
        });
    Palette::new(greys.chain(gradient).chain(overlays).map(quantise_colour).collect())
}
