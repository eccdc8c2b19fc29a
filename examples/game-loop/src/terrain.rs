//! The map: grass with swamps and rocks, crossed by roads.

use pathlab_core::{Grid, GridError, Point, Region};
use rand::{Rng, RngExt};

pub const MAP_SIDE: usize = 256;

const ROAD_COST: f64 = 1.0;
const GRASS_COST: f64 = 2.0;
const SWAMP_COST: f64 = 6.0;
const ROCK_COST: f64 = f64::INFINITY;

const ROAD_SPACING: i32 = 48;
const ROAD_WIDTH: i32 = 3;

/// A rectangle inside the map, whose sides are from 3 to `max_side`.
pub fn sample_rectangle(rng: &mut impl Rng, max_side: usize) -> Region {
    let [width, height] = [(); 2].map(|()| rng.random_range(3..=max_side));
    let top_left = [width, height].map(|side| rng.random_range(0..=MAP_SIDE - side));
    Region::new(top_left.into(), width, height)
}

pub fn generate_terrain(rng: &mut impl Rng) -> Result<Grid, GridError> {
    let mut costs = vec![GRASS_COST; MAP_SIDE * MAP_SIDE];
    for (cost, count, max_side) in [(SWAMP_COST, 40, 30), (ROCK_COST, 120, 10)] {
        for _ in 0..count {
            for Point { x, y } in sample_rectangle(rng, max_side).iter_points() {
                costs[y as usize * MAP_SIDE + x as usize] = cost;
            }
        }
    }
    for (cell_index, cost) in costs.iter_mut().enumerate() {
        let Point { x, y } = Point::from_index(cell_index, MAP_SIDE);
        if x % ROAD_SPACING < ROAD_WIDTH || y % ROAD_SPACING < ROAD_WIDTH {
            *cost = ROAD_COST;
        }
    }
    Grid::with_costs(MAP_SIDE, MAP_SIDE, costs)
}
