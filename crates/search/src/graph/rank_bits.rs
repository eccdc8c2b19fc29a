//! A bit vector with constant-time rank queries.

use pathlab_core::{IndexFileError, IndexReader, IndexWriter, implement_fixed_codec};

const BLOCK_BITS: usize = 32;

/// Assigns consecutive indices to a subset of the cells, using two bits of memory per cell.
pub struct RankBitVector {
    blocks: Vec<Block>,
}

#[derive(Clone, Copy, Default)]
struct Block {
    bits: u32,
    /// The number of set bits in all earlier blocks.
    prefix_count: u32,
}

implement_fixed_codec!(Block { bits, prefix_count });

impl RankBitVector {
    /// Creates a vector of `bit_count` bits, in which the bits at `set_indices` are set.
    pub fn new(bit_count: usize, set_indices: impl IntoIterator<Item = usize>) -> Self {
        let mut blocks = vec![Block::default(); bit_count.div_ceil(BLOCK_BITS)];
        for index in set_indices {
            blocks[index / BLOCK_BITS].bits |= 1 << (index % BLOCK_BITS);
        }
        let mut set_count = 0;
        for block in &mut blocks {
            block.prefix_count = set_count;
            set_count += block.bits.count_ones();
        }
        Self { blocks }
    }

    /// Writes the vector to an index file.
    pub fn write_tables(&self, writer: &mut IndexWriter) {
        writer.write_table(&self.blocks);
    }

    /// Reads a vector of `bit_count` bits.
    pub fn read_tables(reader: &mut IndexReader, bit_count: usize) -> Result<Self, IndexFileError> {
        Ok(Self { blocks: reader.read_table_of_length(bit_count.div_ceil(BLOCK_BITS))? })
    }

    /// Whether the bit at `index` is set.
    #[inline]
    pub fn contains(&self, index: usize) -> bool {
        self.blocks[index / BLOCK_BITS].bits >> (index % BLOCK_BITS) & 1 != 0
    }

    /// Returns the zero-based rank of the last set bit at or before `index`. Such a bit must exist.
    #[inline]
    pub fn get_rank(&self, index: usize) -> usize {
        self.count_through(index) as usize - 1
    }

    /// Returns the number of set bits at or before `index`.
    #[inline]
    pub fn count_through(&self, index: usize) -> u32 {
        let block = self.blocks[index / BLOCK_BITS];
        let bits_through_index = block.bits << (BLOCK_BITS - 1 - index % BLOCK_BITS);
        block.prefix_count + bits_through_index.count_ones()
    }

    /// Returns the heap memory in use.
    pub fn get_size_bytes(&self) -> usize {
        size_of_val(self.blocks.as_slice())
    }
}
