//! Point location: finding the polygon that contains a grid vertex.

use pathlab_core::{IndexFileError, IndexReader, IndexWriter, Point};

use crate::polyanya::edge::PolygonEdge;

/// For the top border of each row of cells, the polygons immediately below it. Each entry is
/// `(first integer x, polygon id)`, and a row is sorted by x.
pub struct PointLocator(Vec<Vec<(i32, u32)>>);

impl PointLocator {
    /// Polygon `i` has the edges `edges[edge_offsets[i]..edge_offsets[i + 1]]`.
    pub fn new(edges: &[PolygonEdge], edge_offsets: &[u32], height: usize) -> Self {
        const WEST: usize = 0;
        const EAST: usize = 1;
        let mut rows = vec![Vec::new(); height];
        // For each y, the half-open range of integer x in the current polygon.
        let mut x_ranges = vec![[0; 2]; height];
        for &[start_offset, end_offset] in edge_offsets.array_windows() {
            let polygon = &edges[start_offset as usize..end_offset as usize];
            let (mut min_y, mut max_y) = (i32::MAX, 0);
            for edge in polygon {
                let (from, to) = (edge.end, edges[edge.next_id as usize].end);
                // Edges on the west of a polygon point up, and those on the east point down.
                let (upper, lower, side) =
                    if from.y > to.y { (to, from, WEST) } else { (from, to, EAST) };
                let (dx, dy) = (lower.x - upper.x, lower.y - upper.y);
                for y_offset in 0..dy {
                    let ceiling_x = upper.x + (dx * y_offset + dy - 1).div_euclid(dy);
                    x_ranges[(upper.y + y_offset) as usize][side] = ceiling_x;
                }
                (min_y, max_y) = (min_y.min(upper.y), max_y.max(lower.y));
            }
            for y in min_y as usize..max_y as usize {
                if x_ranges[y][WEST] < x_ranges[y][EAST] {
                    rows[y].push((x_ranges[y][WEST], polygon[0].polygon_id));
                }
            }
        }
        for row in &mut rows {
            row.sort_unstable();
            row.shrink_to_fit();
        }
        Self(rows)
    }

    pub fn write_tables(&self, writer: &mut IndexWriter) {
        for row in &self.0 {
            writer.write_table(row);
        }
    }

    pub fn read_tables(reader: &mut IndexReader, height: usize) -> Result<Self, IndexFileError> {
        (0..height).map(|_| reader.read_table()).collect::<Result<_, _>>().map(Self)
    }

    pub fn get_size_bytes(&self) -> usize {
        self.0.iter().map(|row| size_of_val(row) + size_of_val(row.as_slice())).sum()
    }

    /// The id of the polygon that contains the left end of the top border of the free cell
    /// `(x, y)`.
    pub fn find_polygon(&self, Point { x, y }: Point) -> u32 {
        let row = &self.0[y as usize];
        let (_, polygon_id) = row[row.partition_point(|&(first_x, _)| first_x <= x) - 1];
        polygon_id
    }
}
