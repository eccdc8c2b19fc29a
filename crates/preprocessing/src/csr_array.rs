//! A list of lists in compressed sparse row (CSR) format.

use std::ops::{Index, Range};

use pathlab_core::{BuildError, FixedCodec, IndexFileError, IndexReader, IndexWriter};

/// Variable-length rows, stored contiguously. `array[row_index]` is the slice of one row.
#[derive(PartialEq, Eq)]
pub struct CsrArray<T> {
    /// Row `i` is `items[offsets[i]..offsets[i + 1]]`.
    offsets: Vec<u32>,
    /// The rows, one after another.
    pub items: Vec<T>,
}

impl<T> Default for CsrArray<T> {
    fn default() -> Self {
        Self { offsets: vec![0], items: Vec::new() }
    }
}

impl<T> CsrArray<T> {
    /// The number of rows.
    pub fn get_row_count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The indices in `items` of one row.
    #[inline(always)]
    pub fn get_range(&self, row_index: usize) -> Range<usize> {
        self.offsets[row_index] as usize..self.offsets[row_index + 1] as usize
    }

    /// Appends a row. Fails if the total number of items exceeds `u32::MAX`.
    pub fn push_row(&mut self, row: impl IntoIterator<Item = T>) -> Result<(), BuildError> {
        self.items.extend(row);
        let end_offset = u32::try_from(self.items.len()).map_err(|_| BuildError::TooLarge {
            quantity: "the number of entries in a table",
            limit: u32::MAX.into(),
        })?;
        self.offsets.push(end_offset);
        Ok(())
    }

    /// The heap memory in use.
    pub fn get_size_bytes(&self) -> usize {
        size_of_val(self.offsets.as_slice()) + size_of_val(self.items.as_slice())
    }
}

impl<T: FixedCodec> CsrArray<T> {
    /// Writes the array to an index file.
    pub fn write_tables(&self, writer: &mut IndexWriter) {
        writer.write_table(&self.offsets);
        writer.write_table(&self.items);
    }

    /// Fails unless the array has `row_count` rows.
    pub fn read_tables(reader: &mut IndexReader, row_count: usize) -> Result<Self, IndexFileError> {
        let offsets: Vec<u32> = reader.read_table_of_length(row_count + 1)?;
        let items = reader.read_table_of_length(offsets[row_count] as usize)?;
        Ok(Self { offsets, items })
    }
}

impl<T> Index<usize> for CsrArray<T> {
    type Output = [T];

    #[inline(always)]
    fn index(&self, row_index: usize) -> &[T] {
        &self.items[self.get_range(row_index)]
    }
}
