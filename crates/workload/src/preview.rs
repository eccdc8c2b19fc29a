//! Downsampled greyscale images of a grid.

use itertools::iproduct;
use pathlab_core::{Grid, Point};

const MAX_PNG_SIDE: usize = 2048;
/// The grey values of a PNG pixel whose cells are blocked, mostly blocked, mostly free, and free.
const PALETTE: [u8; 4] = [0x3c, 0x7c, 0xbc, 0xfa];
/// The level of a square whose cells are all free. That of a fully blocked square is 0.
const MAX_LEVEL: u8 = 9;
/// The grey values of a minimum-cost cell, a maximum-cost cell and an obstacle, as in `explain`.
const MIN_COST_GREY: f64 = 255.0;
const MAX_COST_GREY: f64 = 127.0;
const OBSTACLE_GREY: f64 = 25.0;
/// Costs are rounded to this many steps, so that the image of a noisy raster compresses.
const COST_STEP_COUNT: f64 = 16.0;

/// Renders `grid` as at most `max_side` rows of at most `max_side` digits. A digit is the fraction of
/// free cells in one square of the grid, from `0` (all blocked) to `9` (all free).
pub fn render_preview(grid: &Grid, max_side: usize) -> Vec<String> {
    let format_row =
        |levels: Vec<u8>| levels.iter().map(|level| char::from(b'0' + level)).collect();
    downsample_grid(grid, max_side).into_iter().map(format_row).collect()
}

/// Returns at most `max_side` rows of at most `max_side` levels. A level is the fraction of free cells
/// in one square of `grid`, scaled to [`MAX_LEVEL`].
fn downsample_grid(grid: &Grid, max_side: usize) -> Vec<Vec<u8>> {
    let square_side = grid.width().max(grid.height()).div_ceil(max_side);
    let downsample_rows = |grid_rows: &[&[bool]]| {
        // The usual case for a PNG file needs no division, and vectorises.
        if square_side == 1 {
            return grid_rows[0].iter().map(|&is_free| MAX_LEVEL * u8::from(is_free)).collect();
        }
        let mut column_free_counts = vec![0_u16; grid.width()];
        for row in grid_rows {
            for (free_count, &is_free) in column_free_counts.iter_mut().zip(*row) {
                *free_count += u16::from(is_free);
            }
        }
        let compute_level = |free_counts: &[u16]| {
            let free_count: usize = free_counts.iter().copied().map(usize::from).sum();
            let cell_count = free_counts.len() * grid_rows.len();
            ((usize::from(MAX_LEVEL) * free_count + cell_count / 2) / cell_count) as u8
        };
        column_free_counts.chunks(square_side).map(compute_level).collect()
    };
    let grid_rows: Vec<_> = grid.iter_rows().collect();
    grid_rows.chunks(square_side).map(downsample_rows).collect()
}

/// Returns the index into [`PALETTE`] for `level`. Unlike a table lookup, this vectorises.
fn get_palette_index(level: u8) -> u8 {
    u8::from(level > 0) + u8::from(level > MAX_LEVEL / 2) + u8::from(level == MAX_LEVEL)
}

/// Renders `grid` as a PNG file with one pixel per cell, which is darker the higher its cost. A grid
/// with a side of over 2,048 cells is downsampled.
pub fn render_png(grid: &Grid) -> Vec<u8> {
    if grid.get_effective_cost_rule().is_some() {
        render_terrain_png(grid)
    } else {
        render_uniform_png(grid)
    }
}

fn render_terrain_png(grid: &Grid) -> Vec<u8> {
    let square_side = grid.width().max(grid.height()).div_ceil(MAX_PNG_SIDE);
    let [width, height] = [grid.width(), grid.height()].map(|side| side.div_ceil(square_side));
    let image_data: Vec<_> = iproduct!(0..height, 0..width)
        .map(|(row, column)| shade_square(grid, [column, row], square_side))
        .collect();
    let palette = (0..=u8::MAX).collect::<Vec<_>>();
    encode_png([width, height], png::BitDepth::Eight, &palette, &image_data)
}

/// Returns the grey value of the `side` × `side` cells of the pixel at `[column, row]`. It is
/// logarithmic in their mean cost.
fn shade_square(grid: &Grid, [column, row]: [usize; 2], side: usize) -> u8 {
    let xs = column * side..grid.width().min((column + 1) * side);
    let ys = row * side..grid.height().min((row + 1) * side);
    let cell_count = (xs.len() * ys.len()) as f64;
    let (free_count, cost_sum) = iproduct!(ys, xs)
        .map(|(y, x)| Point::new(x as i32, y as i32))
        .filter(|&cell| grid.is_free(cell))
        .fold((0.0, 0.0), |(count, sum), cell| (count + 1.0, sum + grid.get_cost(cell)));
    if free_count == 0.0 {
        return OBSTACLE_GREY as u8;
    }
    let normalised_cost = grid.normalise_cost(cost_sum / free_count);
    let darkness = (normalised_cost * COST_STEP_COUNT).round() / COST_STEP_COUNT;
    let free_grey = MIN_COST_GREY + darkness * (MAX_COST_GREY - MIN_COST_GREY);
    (OBSTACLE_GREY + free_count / cell_count * (free_grey - OBSTACLE_GREY)) as u8
}

fn render_uniform_png(grid: &Grid) -> Vec<u8> {
    let rows = downsample_grid(grid, MAX_PNG_SIDE);
    let (width, height) = (rows[0].len(), rows.len());
    // A byte contains four 2-bit pixels, with the leftmost in the high bits.
    let pack_pixels = |&[a, b, c, d]: &[u8; 4]| a << 6 | b << 4 | c << 2 | d;
    let mut image_data = Vec::new();
    for levels in rows {
        let mut palette_indices: Vec<_> = levels.into_iter().map(get_palette_index).collect();
        palette_indices.resize(width.next_multiple_of(4), 0);
        image_data.extend(palette_indices.as_chunks().0.iter().map(pack_pixels));
    }
    encode_png([width, height], png::BitDepth::Two, &PALETTE, &image_data)
}

/// Encodes `image_data`, whose pixels are indices into `greys`.
fn encode_png(
    [width, height]: [usize; 2],
    bit_depth: png::BitDepth,
    greys: &[u8],
    image_data: &[u8],
) -> Vec<u8> {
    let mut png_bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut png_bytes, width as u32, height as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_depth(bit_depth);
    encoder.set_palette(greys.iter().flat_map(|&grey| [grey; 3]).collect::<Vec<_>>());
    encoder.set_compression(png::Compression::Balanced);
    encoder.set_filter(png::Filter::NoFilter);
    let result = encoder.write_header().and_then(|mut writer| writer.write_image_data(image_data));
    result.expect("the image data matches the header, and writing to memory cannot fail");
    png_bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn preview_digit_is_free_fraction_of_its_square() {
        let grid = Grid::from_rows(&["..##.", ".###."]).unwrap();
        assert_eq!(render_preview(&grid, 3), ["709"]);
    }

    #[test]
    fn palette_index_separates_uniform_squares_from_mixed_ones() {
        assert!((0..=MAX_LEVEL).map(get_palette_index).eq([0, 1, 1, 1, 1, 2, 2, 2, 2, 3]));
    }

    #[test]
    fn png_darkens_cells_by_logarithm_of_cost() {
        let grid = Grid::with_costs(4, 1, vec![1.0, 3.0, 9.0, 0.0]).unwrap();
        let image = image::load_from_memory(&render_png(&grid)).unwrap().into_luma8();
        assert_eq!(image.into_raw(), [255, 191, 127, 25]);
    }

    #[test]
    fn png_has_one_pixel_per_cell_for_small_grid() {
        let grid = Grid::from_rows(&["..##.", ".###."]).unwrap();
        let image = image::load_from_memory(&render_png(&grid)).unwrap().into_luma8();
        assert!(image.pixels().map(|pixel| pixel[0] > 128).eq(grid.iter_rows().flatten().copied()));
    }
}
