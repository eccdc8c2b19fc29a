//! The two types of a query's endpoints: grid vertices, and positions with fractional coordinates.

use pathlab_core::{FixedPoint, Point};

use crate::polyanya::cone::{Coordinate, IntVector};
use crate::polyanya::edge::NO_ID;
use crate::polyanya::mesh::Mesh;

/// A point of a path. Every vertex of the mesh converts to one.
pub trait Position: Copy + PartialEq + From<Point> {
    type Coordinate: Coordinate;

    fn get_vector_to(self, target: impl Into<Self>) -> IntVector<Self::Coordinate>;

    /// The nearest grid vertex, for a probe.
    fn round_to_vertex(self) -> Point;

    /// Overwrites `polygon_ids` with the polygons that contain this position, which is inside the
    /// free `cell` or on its boundary. At a double corner, only those on that cell's side count.
    fn find_polygons(self, cell: Point, mesh: &Mesh, polygon_ids: &mut Vec<u32>);
}

impl Position for Point {
    type Coordinate = i32;

    #[inline(always)]
    fn get_vector_to(self, target: impl Into<Self>) -> IntVector {
        IntVector::from_points(self, target.into())
    }

    #[inline(always)]
    fn round_to_vertex(self) -> Point {
        self
    }

    fn find_polygons(self, cell: Point, mesh: &Mesh, polygon_ids: &mut Vec<u32>) {
        mesh.find_containing_polygons(cell, polygon_ids);
    }
}

impl Position for FixedPoint {
    type Coordinate = i64;

    #[inline(always)]
    fn get_vector_to(self, target: impl Into<Self>) -> IntVector<i64> {
        let target = target.into();
        IntVector(target.x - self.x, target.y - self.y)
    }

    fn round_to_vertex(self) -> Point {
        self.round_to_point()
    }

    /// The mesh locates only vertices. So this is a breadth-first search from the cell's top-left
    /// vertex, across the edges that touch the segment from there to the position.
    fn find_polygons(self, cell: Point, mesh: &Mesh, polygon_ids: &mut Vec<u32>) {
        let iter_edges = |polygon_id| {
            mesh.get_edge_ids(polygon_id).map(|edge_id| {
                let previous = mesh.get_edge(edge_id);
                let edge = mesh.get_edge(previous.next_id);
                (edge, [previous.end, edge.end].map(Self::from))
            })
        };
        mesh.find_containing_polygons(cell, polygon_ids);
        let mut visited_count = 0;
        while let Some(&polygon_id) = polygon_ids.get(visited_count) {
            for (edge, endpoints) in iter_edges(polygon_id) {
                if edge.twin_id != NO_ID && do_segments_intersect(endpoints, [cell.into(), self]) {
                    let adjacent_id = mesh.get_edge(edge.twin_id).polygon_id;
                    if !polygon_ids.contains(&adjacent_id) {
                        polygon_ids.push(adjacent_id);
                    }
                }
            }
            visited_count += 1;
        }
        polygon_ids.retain(|&polygon_id| {
            iter_edges(polygon_id).all(|(_, endpoints)| compute_side(endpoints, self) >= 0)
        });
    }
}

/// 1 if `point` is to the left of the directed line, -1 if it is to the right, and otherwise 0.
fn compute_side([from, to]: [FixedPoint; 2], point: FixedPoint) -> i128 {
    from.get_vector_to(to).cross(from.get_vector_to(point)).signum()
}

/// Whether two closed segments have a common point. Either may have length 0.
fn do_segments_intersect(first: [FixedPoint; 2], second: [FixedPoint; 2]) -> bool {
    let contains_point = |segment @ [from, to]: [FixedPoint; 2], point: FixedPoint| {
        compute_side(segment, point) == 0
            && point.get_vector_to(from).dot(point.get_vector_to(to)) <= 0
    };
    let has_endpoint_on =
        |ends: [FixedPoint; 2], segment| ends.iter().any(|&end| contains_point(segment, end));
    let crosses_line =
        |[from, to]: [FixedPoint; 2], line| compute_side(line, from) * compute_side(line, to) < 0;
    crosses_line(first, second) && crosses_line(second, first)
        || has_endpoint_on(first, second)
        || has_endpoint_on(second, first)
}
