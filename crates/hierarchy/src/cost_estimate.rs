//! Estimates the cost of any-angle preprocessing, so that a map far beyond the budget is declined
//! early.
//!
//! The progress of a build is a poor predictor, because most of the work is in the last nodes to
//! be contracted. So the complete index is built for nested square samples of the map, and the
//! largest one's cost is extrapolated as a power of the number of corners. The exponent comes from
//! the index sizes, which unlike times do not depend on the load of the machine.

use std::time::{Duration, Instant};

use pathlab_core::{Budget, BuildError, Grid, Point};
use rayon::ThreadPoolBuilder;

use crate::geometry::any_angle::iter_corners;

/// Each sample around a centre has this many times the corners of the previous one.
const SAMPLE_GROWTH: usize = 4;
/// The second sample has one in this many corners, up to [`MAX_SAMPLE_CORNERS`].
const SAMPLE_DIVISOR: usize = 32;
const MAX_SAMPLE_CORNERS: usize = 4096;
/// In a smaller sample, fixed costs would hide the growth.
const MIN_SAMPLE_CORNERS: usize = 256;
/// A map is declined only if the samples around each of this many corners exceed the budget.
const CENTRE_COUNT: usize = 3;
/// A further sample is measured only if the time limit is this many times the last one's time.
const TIME_LIMIT_RATIO: u32 = 200;
/// A planar graph of n nodes has separators, and therefore labels, of about √n nodes.
const MAX_EXPONENT: f64 = 1.5;
/// Estimates are divided by this, because declining a map that fits is worse than a late timeout.
const SAFETY_FACTOR: f64 = 1.5;

/// The cost of preprocessing a part of the map on one thread.
struct Sample {
    corner_count: usize,
    duration: Duration,
    index_bytes: usize,
}

/// Fails if preprocessing `grid` is estimated to exceed `budget`. `build_index` preprocesses a
/// sample, and returns the size of its index in bytes.
pub fn check_estimated_cost(
    grid: &Grid,
    budget: &Budget,
    build_index: impl Fn(&Grid, &Budget) -> Result<usize, BuildError> + Sync,
) -> Result<(), BuildError> {
    let corner_count = iter_corners(grid).count();
    let sample_corner_count = (corner_count / SAMPLE_DIVISOR).min(MAX_SAMPLE_CORNERS);
    if sample_corner_count < MIN_SAMPLE_CORNERS {
        return Ok(());
    }
    budget.check_limits(corner_count * (size_of::<Point>() + size_of::<u32>()))?;
    let corners: Vec<_> = iter_corners(grid).map(|corner| corner.point).collect();

    // A sample is too small to occupy many threads. So it runs on one, and the estimate assumes a
    // linear speed-up.
    let Ok(single_thread_pool) = ThreadPoolBuilder::new().num_threads(1).build() else {
        return Ok(());
    };
    let sample_budget = budget.without_progress();
    let measure_sample = |centre, min_corner_count| {
        let (sample_grid, corner_count) = crop_grid(grid, &corners, centre, min_corner_count);
        let start_time = Instant::now();
        let index_bytes =
            single_thread_pool.install(|| build_index(&sample_grid, &sample_budget))?;
        Ok::<_, BuildError>(Sample { corner_count, duration: start_time.elapsed(), index_bytes })
    };
    let check_extrapolation = |sample: &Sample, exponent: f64| {
        let factor =
            (corner_count as f64 / sample.corner_count as f64).powf(exponent) / SAFETY_FACTOR;
        let duration = sample.duration.mul_f64(factor / rayon::current_num_threads() as f64);
        budget.check_estimate(duration, (sample.index_bytes as f64 * factor) as usize)
    };

    let mut result = Ok(());
    for centre_index in 0..CENTRE_COUNT {
        budget.report_progress("estimating the cost", centre_index, CENTRE_COUNT);
        let centre = corners[corner_count * (2 * centre_index + 1) / (2 * CENTRE_COUNT)];
        let mut sample = measure_sample(centre, sample_corner_count / SAMPLE_GROWTH)?;
        // Most maps fit even at the maximum exponent, and need no larger sample.
        if check_extrapolation(&sample, MAX_EXPONENT).is_ok() {
            return Ok(());
        }
        loop {
            let larger = measure_sample(centre, sample.corner_count * SAMPLE_GROWTH)?;
            result = check_extrapolation(&larger, fit_exponent(&sample, &larger));
            if result.is_ok() {
                return Ok(());
            }
            sample = larger;
            // Walls can end the superlinear growth at any scale, so the last centre confirms the
            // estimate with the largest sample that takes a small part of the time limit.
            let can_grow = centre_index == CENTRE_COUNT - 1
                && sample.corner_count * SAMPLE_GROWTH.pow(2) <= corner_count
                && budget.check_estimate(sample.duration * TIME_LIMIT_RATIO, 0).is_ok();
            if !can_grow {
                break;
            }
        }
    }
    result
}

/// Returns the exponent of the growth of the index from `sample` to `larger`.
fn fit_exponent(sample: &Sample, larger: &Sample) -> f64 {
    let size_ratio = larger.index_bytes as f64 / sample.index_bytes as f64;
    size_ratio.log(larger.corner_count as f64 / sample.corner_count as f64).clamp(1.0, MAX_EXPONENT)
}

/// Returns the smallest square around `centre` that contains `min_corner_count` of `corners`,
/// clipped to `grid`, and the number of corners that it contains.
fn crop_grid(
    grid: &Grid,
    corners: &[Point],
    centre: Point,
    min_corner_count: usize,
) -> (Grid, usize) {
    let mut distances: Vec<_> =
        corners.iter().map(|&corner| centre.get_sorted_deltas(corner).0).collect();
    let (_, &mut radius, _) =
        distances.select_nth_unstable(min_corner_count.min(corners.len()) - 1);
    let corner_count = distances.iter().filter(|&&distance| distance <= radius).count();

    // A corner is the top left vertex of its cell, so it also needs the previous row and column.
    let clip_range = |centre: i32, side: usize| {
        let start = (centre - radius as i32 - 1).max(0);
        (start, (centre as usize + radius as usize + 1).min(side) - start as usize)
    };
    let (left, width) = clip_range(centre.x, grid.width());
    let (top, height) = clip_range(centre.y, grid.height());
    let is_free = |Point { x, y }| grid.is_free(Point::new(left + x, top + y));
    let sample_grid = Grid::from_fn(width, height, is_free).expect("a crop has a valid size");
    (sample_grid, corner_count)
}
