//! Selects the disjoint rectangles that the workloads `doors` and `buildings` block.

use std::cmp::Reverse;

use itertools::iproduct;
use pathlab_core::{Direction, Grid, Point, Region};
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::query_generator::sample_free_cells;

/// The number of random rectangles from which the disjoint ones are selected.
const RECTANGLE_CANDIDATE_COUNT: usize = 1000;
/// The number of free cells that a passage must have before and after its door.
const MIN_PASSAGE_DEPTH: i32 = 2;
/// The minimum number of cells between two sites.
const SITE_SPACING: i32 = 2;

/// Finds the narrow passages: horizontal and vertical runs of free cells between two obstacles, which
/// can be crossed, and beside which the free space widens.
pub fn find_doors(grid: &Grid, rng: &mut ChaCha8Rng) -> Vec<Region> {
    let max_width = (get_shorter_side(grid) / 16).clamp(4, 32);
    let orientations = [(Direction::East, Direction::South), (Direction::South, Direction::East)];
    let mut doors: Vec<_> = (grid.iter_points())
        .flat_map(|cell| {
            orientations.map(|directions| find_door(grid, cell, directions, max_width))
        })
        .flatten()
        .collect();
    // Of nearby doors, the narrowest is selected, and then the one that is most like a gap in a wall.
    doors.shuffle(rng);
    doors.sort_by_key(|door| (door.region.count_cells(), Reverse(door.free_corner_count)));
    select_separated_sites(grid, doors.into_iter().map(|door| door.region).collect())
}

struct Door {
    region: Region,
    /// The number of free cells among the four that are diagonally adjacent to its ends.
    free_corner_count: usize,
}

/// Returns the door that starts at `first_cell`, extends `along` one axis, and is crossed `across` it.
fn find_door(
    grid: &Grid,
    first_cell: Point,
    (along, across): (Direction, Direction),
    max_width: u32,
) -> Option<Door> {
    if !grid.is_free(first_cell) || grid.is_free(first_cell.jump(along, -1)) {
        return None;
    }
    let width =
        (1..=max_width as i32).find(|&offset| !grid.is_free(first_cell.jump(along, offset)))?;
    let centre = first_cell.jump(along, width / 2);
    let can_cross = (-MIN_PASSAGE_DEPTH..=MIN_PASSAGE_DEPTH)
        .all(|offset| grid.is_free(centre.jump(across, offset)));
    let free_corner_count = iproduct!([-1, width], [-1, 1])
        .filter(|&(offset, side)| grid.is_free(first_cell.jump(along, offset).jump(across, side)))
        .count();
    let last_cell = first_cell.jump(along, width - 1);
    let region = Region::new(first_cell, 1, 1).compute_bounding_box(Region::new(last_cell, 1, 1));
    (can_cross && free_corner_count > 0).then_some(Door { region, free_corner_count })
}

/// Samples horizontal and vertical segments, which replace the doors of a map that has none.
pub fn sample_barriers(grid: &Grid, rng: &mut ChaCha8Rng) -> Vec<Region> {
    let max_length = (get_shorter_side(grid) / 4).clamp(1, 32);
    sample_rectangles(grid, rng, |rng| {
        let length = rng.random_range(max_length.div_ceil(2)..=max_length);
        if rng.random() { (length, 1) } else { (1, length) }
    })
}

/// Samples rectangles with sides of up to an eighth of the map's, and of at most 32 cells.
pub fn sample_buildings(grid: &Grid, rng: &mut ChaCha8Rng) -> Vec<Region> {
    let max_side = (get_shorter_side(grid) / 8).clamp(1, 32);
    let sides = max_side.div_ceil(4)..=max_side;
    sample_rectangles(grid, rng, |rng| {
        (rng.random_range(sides.clone()), rng.random_range(sides.clone()))
    })
}

/// Samples rectangles that are centred on free cells, and clipped to `grid`.
fn sample_rectangles(
    grid: &Grid,
    rng: &mut ChaCha8Rng,
    sample_size: impl Fn(&mut ChaCha8Rng) -> (u32, u32),
) -> Vec<Region> {
    let centres = sample_free_cells(grid, RECTANGLE_CANDIDATE_COUNT, rng);
    let create_rectangle = |centre: Point| {
        let (width, height) = sample_size(rng);
        let top_left = Point::new(centre.x - width as i32 / 2, centre.y - height as i32 / 2);
        Region::new(top_left, width as usize, height as usize).expand_within(0, grid.get_bounds())
    };
    select_separated_sites(grid, centres.into_iter().map(create_rectangle).collect())
}

/// Keeps each of `candidates` that is at least [`SITE_SPACING`] from those kept before it.
fn select_separated_sites(grid: &Grid, mut candidates: Vec<Region>) -> Vec<Region> {
    let mut is_reserved = vec![false; grid.cell_count()];
    candidates.retain(|site| {
        if site.iter_points().any(|cell| is_reserved[grid.get_index(cell)]) {
            return false;
        }
        for cell in site.expand_within(SITE_SPACING, grid.get_bounds()).iter_points() {
            is_reserved[grid.get_index(cell)] = true;
        }
        true
    });
    candidates
}

fn get_shorter_side(grid: &Grid) -> u32 {
    grid.width().min(grid.height()) as u32
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn doors_are_the_gaps_in_walls() {
        let grid = Grid::from_rows(&[
            "......#......",
            "......#......",
            ".............",
            "......#......",
            "......#......",
            "#..##########",
            ".............",
            ".............",
        ]);
        let doors = find_doors(&grid.unwrap(), &mut ChaCha8Rng::seed_from_u64(1));
        let expected = [Region::new(Point::new(6, 2), 1, 1), Region::new(Point::new(1, 5), 2, 1)];
        assert_eq!(doors, expected);
    }
}
