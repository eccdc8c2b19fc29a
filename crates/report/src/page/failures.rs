//! The page's description of each group of wrong answers, with a diagram of the first.

use itertools::Itertools;
use minijinja::value::Serde;
use minijinja::{Value, context};
use pathlab_analysis::results::Results;
use pathlab_core::{FixedPoint, Point};
use pathlab_records::MapInfo;

use crate::messages::failures::FailureGroup;
use crate::search_plot::format_cost_bounds;

/// The minimum side of a diagram's view box, in cells.
const MIN_VIEW_BOX_SIDE: i32 = 20;
/// A diagram extends at most this many cells beyond the edge of the map.
const MAP_MARGIN: i32 = 2;

/// Builds the template context of `group`.
pub fn build_failure_context(results: &Results, group: &FailureGroup) -> Value {
    let map = results.get_map_info(results.queries[group.query_index].map_index as usize);
    // A run stores only the final state of a dynamic map, which would misrepresent the query.
    let is_map_dynamic = map.is_some_and(MapInfo::is_dynamic);
    let diagram = map
        .filter(|map| map.png_base64.is_some() && !is_map_dynamic)
        .map(|map| build_diagram_context(results, group, map));
    context! {
        heading => &group.heading,
        details => Serde(&group.first_failure),
        diagram, is_map_dynamic,
    }
}

/// Builds the context for a diagram of the group's first path on `map`, with its invalid step or
/// an optimal path.
fn build_diagram_context(results: &Results, group: &FailureGroup, map: &MapInfo) -> Value {
    let map_size = [map.width as i32, map.height as i32];
    let clamp_point = |point: &Point| {
        [(point.x, map_size[0]), (point.y, map_size[1])]
            .map(|(coordinate, side)| coordinate.clamp(-MAP_MARGIN, side - 1 + MAP_MARGIN))
    };
    let query = &results.queries[group.query_index];
    let [start, goal] = [&query.endpoints.start, &query.endpoints.goal].map(clamp_point);
    let failure = (group.solver_index)
        .and_then(|solver_id| results.solvers[solver_id].failures.get(&group.query_index));
    let [path, optimal_path, invalid_step] = failure
        .map_or([&[][..]; 3], |failure| {
            [&failure.path, &failure.optimal_path, &failure.invalid_step]
        })
        .map(|points| points.iter().map(clamp_point).collect_vec());
    // An any-angle segment can end far from the obstacle that it enters.
    let collision_point = failure.and_then(|failure| failure.collision_point);
    let ring_centre = (collision_point.map(FixedPoint::to_f64))
        .or_else(|| invalid_step.last().map(|point| point.map(f64::from)));

    // Add a close-up of the fault if it magnifies by a factor of more than 2.
    let fault_points = match collision_point {
        Some(point) => vec![clamp_point(&point.round_to_point())],
        None => invalid_step.clone(),
    };
    let overview @ [_, _, overview_side] =
        compute_view_box(&[&path[..], &optimal_path, &[start, goal]].concat(), map_size);
    let close_up @ [_, _, close_up_side] = compute_view_box(&fault_points, map_size);
    let mut view_boxes = vec![overview];
    if !fault_points.is_empty() && overview_side > 2 * close_up_side {
        view_boxes.push(close_up);
    }

    let format_points =
        |points: &[[i32; 2]]| points.iter().map(|[x, y]| format!("{x},{y}")).join(" ");
    context! {
        map_id => query.map_index,
        cell_offset => if results.is_any_angle() { 0.0 } else { 0.5 },
        path_points => format_points(&path),
        invalid_step_points => format_points(&invalid_step),
        optimal_path_points => format_points(&optimal_path),
        has_collision => collision_point.is_some(),
        cost_range => map.cost_range.map(format_cost_bounds),
        ring_centre, view_boxes, start, goal,
    }
}

/// Returns `[left, top, side]` of a square that contains `points` with some padding, shifted to lie
/// within the map as far as possible.
fn compute_view_box(points: &[[i32; 2]], map_size: [i32; 2]) -> [i32; 3] {
    let ranges = [0, 1].map(|axis| {
        points.iter().map(|point| point[axis]).minmax().into_option().unwrap_or((0, 0))
    });
    let max_span = ranges.iter().map(|(min, max)| max - min).max().unwrap_or(0);
    let max_side = map_size[0].max(map_size[1]) + 2 * MAP_MARGIN;
    let side = (max_span + max_span / 8 + 5).max(MIN_VIEW_BOX_SIDE).min(max_side);
    let [left, top] = [0, 1].map(|axis| {
        let (min, max) = ranges[axis];
        (min.midpoint(max) - side / 2).min(map_size[axis] + MAP_MARGIN - side).max(-MAP_MARGIN)
    });
    [left, top, side]
}
