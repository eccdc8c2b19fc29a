//! A spatial index that finds the boxes that a patch intersects.

use pathlab_core::Region;

use crate::graph::bounding_box::BoundingBox;

/// The side of a bucket in the finest level is 2 to this power.
const MIN_SIDE_LOG2: u32 = 4;

/// A hierarchical grid. Each level has buckets twice as wide as the one before. A box is stored in
/// the first level whose buckets are as large as the box, in the bucket of its top left cell. So it
/// reaches at most one bucket further east and south.
pub struct BoxIndex {
    levels: Vec<Level>,
}

struct Level {
    side_log2: u32,
    column_count: usize,
    /// In row-major order. Each entry has a box and its key.
    buckets: Vec<Vec<(BoundingBox, u32)>>,
}

impl Level {
    fn get_bucket_mut(&mut self, column: i32, row: i32) -> &mut Vec<(BoundingBox, u32)> {
        &mut self.buckets[row as usize * self.column_count + column as usize]
    }
}

impl BoxIndex {
    /// Creates an empty index for a map with these `bounds`.
    pub fn new(bounds: Region) -> Self {
        let create_level = |side_log2: u32| {
            let [column_count, row_count] = [bounds.right, bounds.bottom]
                .map(|side| (side as usize).div_ceil(1_usize << side_log2));
            Level { side_log2, column_count, buckets: vec![Vec::new(); column_count * row_count] }
        };
        Self { levels: (MIN_SIDE_LOG2..=get_side_log2(bounds)).map(create_level).collect() }
    }

    pub fn get_size_bytes(&self) -> usize {
        let buckets = self.levels.iter().flat_map(|level| &level.buckets);
        buckets.map(|bucket| size_of_val(bucket) + size_of_val(bucket.as_slice())).sum()
    }

    pub fn insert_box(&mut self, bounding_box: BoundingBox, key: u32) {
        let region = bounding_box.to_region();
        let level = &mut self.levels[(get_side_log2(region) - MIN_SIDE_LOG2) as usize];
        let (column, row) = (region.left >> level.side_log2, region.top >> level.side_log2);
        level.get_bucket_mut(column, row).push((bounding_box, key));
    }

    /// Removes each box that intersects `region`, and calls `on_remove` with its key.
    pub fn remove_intersecting(&mut self, region: Region, mut on_remove: impl FnMut(u32)) {
        let probe_box = BoundingBox::create_intersection_probe(region);
        for level in &mut self.levels {
            let side_log2 = level.side_log2;
            let get_bucket_range = |start: i32, end: i32| {
                ((start >> side_log2) - 1).max(0)..((end - 1) >> side_log2) + 1
            };
            let columns = get_bucket_range(region.left, region.right);
            for row in get_bucket_range(region.top, region.bottom) {
                for column in columns.clone() {
                    let bucket = level.get_bucket_mut(column, row);
                    let mut index = 0;
                    while let Some(offset) =
                        bucket[index..].iter().position(|(stored, _)| stored.covers(probe_box))
                    {
                        index += offset;
                        on_remove(bucket.swap_remove(index).1);
                    }
                }
            }
        }
    }
}

/// The level whose buckets are at least as large as `region`.
fn get_side_log2(region: Region) -> u32 {
    let side = region.get_columns().len().max(region.get_rows().len());
    side.next_power_of_two().ilog2().max(MIN_SIDE_LOG2)
}
