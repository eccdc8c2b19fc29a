//! The numbering of corners. A *corner* is a cell that has a forced neighbour after some move into
//! it.

use pathlab_core::{IndexFileError, IndexReader, IndexWriter, Point};
use pathlab_search::{PaddedLayout, RankBitVector};
use rustc_hash::FxHashMap;

/// Gives each corner an index. A cell keeps its index when a patch stops it from being a corner.
pub struct CornerTable {
    /// By cell id, the corners of the original map, whose indices are their ranks.
    original_flags: RankBitVector,
    /// By cell id, the indices of the corners that patches have created.
    added_indices: FxHashMap<u32, u32>,
    /// By corner index, the x and y.
    points: Vec<[i16; 2]>,
}

fn pack_point(Point { x, y }: Point) -> [i16; 2] {
    [x as i16, y as i16]
}

impl CornerTable {
    /// `cell_ids` must be in increasing order.
    pub fn new(layout: PaddedLayout, cell_ids: &[usize]) -> Self {
        Self {
            original_flags: RankBitVector::new(layout.get_cell_count(), cell_ids.iter().copied()),
            added_indices: FxHashMap::default(),
            points: cell_ids.iter().map(|&id| pack_point(layout.get_point(id))).collect(),
        }
    }

    /// The map must not have been patched.
    pub fn write_tables(&self, writer: &mut IndexWriter) {
        debug_assert!(self.added_indices.is_empty());
        self.original_flags.write_tables(writer);
        writer.write_table(&self.points);
    }

    pub fn read_tables(
        reader: &mut IndexReader,
        layout: PaddedLayout,
    ) -> Result<Self, IndexFileError> {
        Ok(Self {
            original_flags: RankBitVector::read_tables(reader, layout.get_cell_count())?,
            added_indices: FxHashMap::default(),
            points: reader.read_table()?,
        })
    }

    pub fn get_size_bytes(&self) -> usize {
        self.original_flags.get_size_bytes()
            + self.added_indices.len() * size_of::<(u32, u32)>()
            + size_of_val(self.points.as_slice())
    }

    #[inline(always)]
    pub fn count_corners(&self) -> usize {
        self.points.len()
    }

    /// The index of the corner `cell_id`.
    #[inline(always)]
    pub fn get_index(&self, cell_id: usize) -> usize {
        if self.original_flags.contains(cell_id) {
            self.original_flags.get_rank(cell_id)
        } else {
            self.added_indices[&(cell_id as u32)] as usize
        }
    }

    #[inline(always)]
    pub fn get_point(&self, corner_index: usize) -> Point {
        let [x, y] = self.points[corner_index];
        Point::new(x.into(), y.into())
    }

    /// Gives `point`, whose id is `cell_id`, an index unless it has one.
    pub fn insert_corner(&mut self, cell_id: usize, point: Point) {
        if !self.original_flags.contains(cell_id) {
            self.added_indices.entry(cell_id as u32).or_insert_with(|| {
                self.points.push(pack_point(point));
                self.points.len() as u32 - 1
            });
        }
    }
}
