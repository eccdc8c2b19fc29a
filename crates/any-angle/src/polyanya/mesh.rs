//! The navigation mesh, in the layout that the search reads.

use std::collections::HashMap;
use std::ops::Range;

use pathlab_core::{
    Budget, BuildError, Grid, IndexFileError, IndexReader, IndexWriter, Movement, Point,
};
use pathlab_search::{Components, Corner};

use crate::polyanya::cone::IntVector;
use crate::polyanya::corner_vertex::CornerVertex;
use crate::polyanya::dead_ends::{DeadEnds, mark_dead_ends};
use crate::polyanya::edge::{NO_ID, PolygonEdge, RankRange};
use crate::polyanya::point_location::PointLocator;
use crate::polyanya::polygons::build_convex_polygons;

/// Polygons are stored by horizontal strips of this many cells, each from left to right.
const STRIP_HEIGHT: i32 = 16;

/// The index of Polyanya.
pub struct Mesh {
    pub(super) components: Components,
    /// Indexed by edge id. The edges of a polygon are consecutive, in boundary order.
    edges: Vec<PolygonEdge>,
    /// Polygon `i` has the edge ids `edge_offsets[i]..edge_offsets[i + 1]`.
    edge_offsets: Vec<u32>,
    /// Indexed by polygon id. See [`mark_dead_ends`].
    pub(super) polygon_ranks: Vec<u32>,
    /// Indexed by corner id.
    pub(super) corners: Vec<CornerVertex>,
    /// The far edges of the fan of each corner in turn. See [`CornerVertex`].
    fan_edge_ids: Vec<u32>,
    locator: PointLocator,
}

impl Mesh {
    pub(super) fn new(grid: &Grid, budget: &Budget) -> Result<Self, BuildError> {
        let half_edges = build_convex_polygons(grid, budget)?;

        // Traverse the boundary of each polygon, and give its half-edges consecutive edge ids.
        let mut edge_ids = vec![NO_ID; half_edges.len()];
        let mut edge_offsets = vec![0];
        // For each edge id, the index of the half-edge and the id of its polygon.
        let mut edge_sources = Vec::new();
        // In this order, polygons that are close on the map are close in memory.
        let mut first_indices: Vec<_> =
            (0..half_edges.len()).filter(|&index| half_edges[index].is_in_mesh).collect();
        first_indices.sort_by_cached_key(|&index| {
            (half_edges[index].end.y / STRIP_HEIGHT, half_edges[index].end.x)
        });
        for first_index in first_indices {
            let polygon_id = edge_offsets.len() as u32 - 1;
            let mut index = first_index;
            while edge_ids[index] == NO_ID {
                edge_ids[index] = edge_sources.len() as u32;
                edge_sources.push((index, polygon_id));
                index = half_edges[index].next_index as usize;
            }
            let is_new_polygon = edge_offsets.last() < Some(&(edge_sources.len() as u32));
            if is_new_polygon {
                edge_offsets.push(edge_sources.len() as u32);
            }
        }

        // Exactly one wall ends at each obstacle corner.
        let corner_walls: Vec<_> = edge_sources
            .iter()
            .filter(|(index, _)| edge_ids[index ^ 1] == NO_ID)
            .filter_map(|&(index, _)| {
                Some((Corner::from_vertex(grid, half_edges[index].end)?, edge_ids[index]))
            })
            .collect();
        let corner_ids: HashMap<_, _> =
            corner_walls.iter().map(|(corner, _)| corner.point).zip(0..).collect();

        let build_edge = |(index, polygon_id): (usize, u32)| PolygonEdge {
            end: half_edges[index].end,
            corner_id: corner_ids.get(&half_edges[index].end).copied().unwrap_or(NO_ID),
            next_id: edge_ids[half_edges[index].next_index as usize],
            twin_id: edge_ids[index ^ 1],
            polygon_id,
            goal_ranks: if edge_ids[index ^ 1] == NO_ID {
                RankRange::EMPTY
            } else {
                RankRange::ALL
            },
        };
        let mut edges: Vec<_> = edge_sources.into_iter().map(build_edge).collect();
        let DeadEnds { polygon_ranks, is_entrance } = mark_dead_ends(&mut edges, &edge_offsets);
        let mut fan_edge_ids = Vec::new();
        let corners = corner_walls
            .into_iter()
            .map(|(corner, wall_id)| {
                CornerVertex::new(corner, wall_id, &edges, &is_entrance, &mut fan_edge_ids)
            })
            .collect();
        let locator = PointLocator::new(&edges, &edge_offsets, grid.height());
        let components = Components::new(grid, Movement::AnyAngle.get_connecting_moves());
        Ok(Self { components, edges, edge_offsets, polygon_ranks, corners, fan_edge_ids, locator })
    }

    pub(super) fn write_tables(&self, writer: &mut IndexWriter) {
        writer.write_table(&self.edges);
        writer.write_table(&self.edge_offsets);
        writer.write_table(&self.polygon_ranks);
        writer.write_table(&self.corners);
        writer.write_table(&self.fan_edge_ids);
        self.locator.write_tables(writer);
    }

    pub(super) fn read_tables(
        reader: &mut IndexReader,
        grid: &Grid,
    ) -> Result<Self, IndexFileError> {
        Ok(Self {
            edges: reader.read_table()?,
            edge_offsets: reader.read_table()?,
            polygon_ranks: reader.read_table()?,
            corners: reader.read_table()?,
            fan_edge_ids: reader.read_table()?,
            locator: PointLocator::read_tables(reader, grid.height())?,
            components: Components::new(grid, Movement::AnyAngle.get_connecting_moves()),
        })
    }

    pub(super) fn get_size_bytes(&self) -> usize {
        // `edge_offsets` and `polygon_ranks` both have one entry per polygon.
        self.components.get_size_bytes()
            + size_of_val(self.edges.as_slice())
            + 2 * size_of_val(self.edge_offsets.as_slice())
            + size_of_val(self.corners.as_slice())
            + size_of_val(self.fan_edge_ids.as_slice())
            + self.locator.get_size_bytes()
    }

    #[inline(always)]
    pub(super) fn get_edge(&self, edge_id: u32) -> &PolygonEdge {
        &self.edges[edge_id as usize]
    }

    #[inline(always)]
    pub(super) fn get_edge_ids(&self, polygon_id: u32) -> Range<u32> {
        self.edge_offsets[polygon_id as usize]..self.edge_offsets[polygon_id as usize + 1]
    }

    /// The other edges of the polygon of `entry_edge_id`. They run from right to left, as seen through
    /// that edge.
    #[inline(always)]
    pub(super) fn iter_other_edges(
        &self,
        entry_edge_id: u32,
    ) -> impl Iterator<Item = &PolygonEdge> {
        let entry_edge = self.get_edge(entry_edge_id);
        let (edge_ids, mut edge_id) =
            (self.get_edge_ids(entry_edge.polygon_id), entry_edge.next_id);
        std::iter::from_fn(move || {
            let edge = (edge_id != entry_edge_id).then(|| self.get_edge(edge_id));
            // The ids are consecutive, and incrementing one is faster than loading `next_id`.
            edge_id = if edge_id + 1 == edge_ids.end { edge_ids.start } else { edge_id + 1 };
            edge
        })
    }

    /// The edges at `fan_indices` in the list of all fans.
    #[inline(always)]
    pub(super) fn iter_fan_edges(
        &self,
        fan_indices: Range<usize>,
    ) -> impl Iterator<Item = &PolygonEdge> {
        self.fan_edge_ids[fan_indices].iter().map(|&edge_id| self.get_edge(edge_id))
    }

    /// Overwrites `polygon_ids` with the polygons that contain the top-left vertex of the free cell
    /// `point`. Where two blocked cells touch diagonally, only those on that cell's side count.
    pub(super) fn find_containing_polygons(&self, point: Point, polygon_ids: &mut Vec<u32>) {
        polygon_ids.clear();
        polygon_ids.push(self.locator.find_polygon(point));
        // Breadth-first search across the edges that contain `point`.
        let mut visited_count = 0;
        while let Some(&polygon_id) = polygon_ids.get(visited_count) {
            for previous in self.get_edge_ids(polygon_id).map(|edge_id| self.get_edge(edge_id)) {
                let edge = self.get_edge(previous.next_id);
                let [to_start, to_end] =
                    [previous.end, edge.end].map(|end| IntVector::from_points(point, end));
                if edge.twin_id != NO_ID && to_start.cross(to_end) == 0 && to_start.dot(to_end) <= 0
                {
                    let adjacent_id = self.get_edge(edge.twin_id).polygon_id;
                    if !polygon_ids.contains(&adjacent_id) {
                        polygon_ids.push(adjacent_id);
                    }
                }
            }
            visited_count += 1;
        }
    }
}
