//! The division of a map into clusters, and the ids of their nodes.

use pathlab_core::{Grid, Point, Query, Region};

/// Numbers the clusters in row-major order. Those at the right and bottom edges may be smaller.
#[derive(Clone, Copy)]
pub struct Partition {
    cluster_size: usize,
    bounds: Region,
    column_count: usize,
    /// A node's id is the index of its cluster, and then this many bits for its index there.
    node_index_bits: u32,
}

impl Partition {
    pub fn new(grid: &Grid, cluster_size: usize) -> Self {
        let max_node_count = 4 * (cluster_size - 1);
        Self {
            cluster_size,
            bounds: grid.get_bounds(),
            column_count: grid.width().div_ceil(cluster_size),
            node_index_bits: max_node_count.next_power_of_two().ilog2(),
        }
    }

    pub fn count_clusters(self) -> usize {
        self.column_count * self.bounds.get_rows().len().div_ceil(self.cluster_size)
    }

    #[inline]
    pub fn get_cluster_index(self, Point { x, y }: Point) -> usize {
        y as usize / self.cluster_size * self.column_count + x as usize / self.cluster_size
    }

    #[inline]
    pub fn get_region(self, cluster_index: usize) -> Region {
        let Point { x, y } = Point::from_index(cluster_index, self.column_count);
        let size = self.cluster_size;
        Region::new(Point::new(x * size as i32, y * size as i32), size, size)
            .expand_within(0, self.bounds)
    }

    /// The smallest region that holds the clusters of both endpoints, if they are equal or adjacent.
    #[inline]
    pub fn find_common_region(self, Query { start, goal }: Query) -> Option<Region> {
        let [first, second] =
            [start, goal].map(|cell| self.get_region(self.get_cluster_index(cell)));
        let distance = first.left.abs_diff(second.left).max(first.top.abs_diff(second.top));
        (distance as usize <= self.cluster_size).then(|| first.compute_bounding_box(second))
    }

    /// The indices of the clusters that have a cell in or beside any of `regions`.
    pub fn list_touching_clusters(self, regions: impl Iterator<Item = Region>) -> Vec<usize> {
        let get_range = |start: i32, end: i32| {
            start as usize / self.cluster_size..(end as usize).div_ceil(self.cluster_size)
        };
        let mut indices = Vec::new();
        for region in regions {
            let Region { left, top, right, bottom } = region.expand_within(1, self.bounds);
            for row in get_range(top, bottom) {
                indices
                    .extend(get_range(left, right).map(|column| row * self.column_count + column));
            }
        }
        indices.sort_unstable();
        indices.dedup();
        indices
    }

    /// The ids of a cluster's nodes are consecutive, and do not depend on the other clusters.
    #[inline(always)]
    pub fn get_node_id(self, cluster_index: usize, node_index: usize) -> usize {
        (cluster_index << self.node_index_bits) + node_index
    }

    /// The inverse of [`Self::get_node_id`].
    #[inline(always)]
    pub fn split_node_id(self, node_id: usize) -> (usize, usize) {
        (node_id >> self.node_index_bits, node_id & ((1 << self.node_index_bits) - 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patch_touches_neighbouring_cluster_only_from_border() {
        let partition = Partition::new(&Grid::from_fn(20, 20, |_| true).unwrap(), 8);
        for (cell, expected) in
            [((10, 10), &[4][..]), ((8, 10), &[3, 4]), ((15, 15), &[4, 5, 7, 8]), ((19, 0), &[2])]
        {
            let regions = [Region::new(cell.into(), 1, 1)];
            assert_eq!(partition.list_touching_clusters(regions.into_iter()), expected, "{cell:?}");
        }
    }
}
