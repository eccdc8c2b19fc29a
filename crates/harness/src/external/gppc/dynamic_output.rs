//! Parses the output of the dynamic track's start kit.
//!
//! It prints `query ID BUCKET SX SY GX GY` between the update and the search, and then
//! `path incomplete|complete N X Y ...` for each part of the path. It flushes each line.

use itertools::Itertools;
use pathlab_core::{Movement, Point};

use crate::external::path_text::parse_path;

/// A line of the start kit's standard output.
pub enum OutputLine {
    SearchStart,
    /// The next points of the path. No points means that there is no path.
    PathPart {
        points: Vec<Point>,
        is_last: bool,
    },
}

/// Parses the complete lines of `text`, and skips the entry's own logging.
pub fn iter_output_lines(text: &str) -> impl Iterator<Item = OutputLine> {
    text.split_inclusive('\n').filter(|line| line.ends_with('\n')).filter_map(parse_line)
}

/// The kit's text may follow a log message that has no line end.
fn parse_line(line: &str) -> Option<OutputLine> {
    if let Some((_, fields)) = line.rsplit_once("path ") {
        let tokens = fields.split_whitespace().collect_vec();
        let [state @ ("complete" | "incomplete"), point_count, coordinates @ ..] = &tokens[..]
        else {
            return None;
        };
        let points = parse_path(coordinates, Movement::default())?.path.waypoints;
        let has_all_points = point_count.parse() == Ok(points.len());
        return has_all_points
            .then(|| OutputLine::PathPart { points, is_last: *state == "complete" });
    }
    let fields: [&str; 6] = line.rsplit_once("query ")?.1.split_whitespace().collect_array()?;
    fields.iter().all(|field| field.parse::<u32>().is_ok()).then_some(OutputLine::SearchStart)
}

/// Returns the points of each finished path, in order.
pub fn parse_paths(text: &str) -> Vec<Vec<Point>> {
    let mut paths = Vec::new();
    let mut path: Vec<Point> = Vec::new();
    for line in iter_output_lines(text) {
        let OutputLine::PathPart { points, is_last } = line else { continue };
        if points.is_empty() {
            path.clear();
        }
        // A part may repeat the last point of the previous part.
        path.pop_if(|last_point| points.first() == Some(last_point));
        path.extend(points);
        if is_last {
            paths.push(std::mem::take(&mut path));
        }
    }
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parse_paths_joins_parts_and_skips_logging() {
        let text = "# path [complete|incomplete] [path_points_count]\n\
                    query 0 0 0 0 3 0\npath incomplete 2 0 0 1 0\neval incomplete 1\n\
                    path complete in 3 ms\npath incomplete 2 1 0 2 0\nlog: path complete 1 3 0\n\
                    query 1 0 0 0 9 9\npath incomplete 1 0 0\npath complete 0\n\
                    query 2 0 0 0 1 1\npath complete 2 0 0 1 1";
        let joined_path = (0..4).map(|x| Point::new(x, 0)).collect();
        assert_eq!(parse_paths(text), [joined_path, Vec::new()]);
    }
}
