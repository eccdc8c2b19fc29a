//! Precomputed distances that let a diagonal jump skip cells once both its scans are pruned.

use pathlab_core::huge_pages::allocate_huge_page_vec;
use pathlab_core::{Direction, IndexFileError, IndexReader, IndexWriter, Region};

use crate::neighbourhood::NeighbourhoodMap;

/// For each cell and diagonal direction, the number of steps to the first cell that is on a cost
/// boundary or has a blocked neighbour. It saturates at 255.
pub struct DiagonalTable(Vec<[u8; 4]>);

impl DiagonalTable {
    pub fn new(neighbourhoods: &NeighbourhoodMap) -> Self {
        let layout = neighbourhoods.layout;
        let mut distances = allocate_huge_page_vec([1_u8; 4], layout.get_cell_count());
        for diagonal in neighbourhoods.pruning.diagonal_directions.clone() {
            let (cell_offset, direction_index) =
                (layout.get_offset(diagonal), diagonal as usize % 4);
            let fill_previous_cell = |cell_id: usize| {
                if neighbourhoods.is_uniform_interior(cell_id) {
                    distances[cell_id.wrapping_add_signed(-cell_offset)][direction_index] =
                        distances[cell_id][direction_index].saturating_add(1);
                }
            };
            // An entry depends on the next cell in its direction, so iterate in the opposite order.
            let cell_ids = 0..layout.get_cell_count();
            if cell_offset < 0 {
                cell_ids.for_each(fill_previous_cell);
            } else {
                cell_ids.rev().for_each(fill_previous_cell);
            }
        }
        Self(distances)
    }

    pub fn write_tables(&self, writer: &mut IndexWriter) {
        writer.write_table(&self.0);
    }

    pub fn read_tables(
        reader: &mut IndexReader,
        neighbourhoods: &NeighbourhoodMap,
    ) -> Result<Self, IndexFileError> {
        reader.read_table_of_length(neighbourhoods.layout.get_cell_count()).map(Self)
    }

    /// Updates the distances after the neighbourhoods of the cells in `region` have changed.
    pub fn repair_region(&mut self, neighbourhoods: &NeighbourhoodMap, region: Region) {
        let layout = neighbourhoods.layout;
        for diagonal in neighbourhoods.pruning.diagonal_directions.clone() {
            let (cell_offset, direction_index) =
                (layout.get_offset(diagonal), diagonal as usize % 4);
            // Each entry depends on the next cell's, so a change propagates backwards along the ray.
            let repair_ray = |point| {
                let mut cell_id = layout.get_cell_id(point);
                loop {
                    let is_interior = neighbourhoods.is_uniform_interior(cell_id);
                    let distance = if is_interior {
                        self.0[cell_id][direction_index].saturating_add(1)
                    } else {
                        1
                    };
                    cell_id = cell_id.wrapping_add_signed(-cell_offset);
                    if std::mem::replace(&mut self.0[cell_id][direction_index], distance)
                        == distance
                        || !neighbourhoods.is_uniform_interior(cell_id)
                    {
                        return;
                    }
                }
            };
            if cell_offset < 0 {
                region.iter_points().for_each(repair_ray);
            } else {
                region.iter_points().rev().for_each(repair_ray);
            }
        }
    }

    pub fn get_size_bytes(&self) -> usize {
        size_of_val(self.0.as_slice())
    }

    #[inline(always)]
    pub fn get_step_count(&self, cell_id: usize, diagonal: Direction) -> u32 {
        self.0[cell_id][diagonal as usize % 4].into()
    }
}
