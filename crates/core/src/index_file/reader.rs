//! Reading and verifying the records of an index file.

use std::fs::File;
use std::hash::Hasher;
use std::io::{BufReader, Read};
use std::path::Path;

use twox_hash::XxHash3_64;

use crate::huge_pages::reserve_huge_page_vec;
use crate::index_file::codec::FixedCodec;
use crate::index_file::error::IndexFileError;
use crate::index_file::writer::{CHUNK_BYTES, SIGNATURE};

/// Reads what an [`IndexWriter`](crate::IndexWriter) wrote. Every method verifies a checksum before
/// it returns, so the caller never receives corrupted data.
pub struct IndexReader<'a> {
    input: Box<dyn Read + 'a>,
    /// The size of the whole file, which bounds every allocation.
    byte_count: u64,
    /// The number of bytes read so far.
    offset: u64,
    hasher: XxHash3_64,
    chunk: Vec<u8>,
}

impl<'a> IndexReader<'a> {
    pub(crate) fn from_bytes(bytes: &'a [u8]) -> Result<Self, IndexFileError> {
        Self::new(Box::new(bytes), bytes.len() as u64)
    }

    pub(crate) fn open_file(path: &Path) -> Result<Self, IndexFileError> {
        let file = File::open(path).map_err(IndexFileError::Io)?;
        let byte_count = file.metadata().map_err(IndexFileError::Io)?.len();
        Self::new(Box::new(BufReader::new(file)), byte_count)
    }

    fn new(input: Box<dyn Read + 'a>, byte_count: u64) -> Result<Self, IndexFileError> {
        let (hasher, chunk) = (XxHash3_64::new(), Vec::new());
        let mut reader = Self { input, byte_count, offset: 0, hasher, chunk };
        // If the file ends within the signature, the next read reports the truncation.
        reader.read_chunk(byte_count.min(SIGNATURE.len() as u64) as usize)?;
        if !SIGNATURE.starts_with(&reader.chunk) {
            return Err(IndexFileError::NotAnIndexFile);
        }
        Ok(reader)
    }

    /// Reads one value.
    pub fn read_value<T: FixedCodec>(&mut self) -> Result<T, IndexFileError> {
        self.read_hashed_chunk(T::BYTE_COUNT)?;
        let value = T::decode_from(&mut self.chunk.as_slice());
        self.verify_checksum()?;
        Ok(value)
    }

    /// Reads a table of any length.
    pub fn read_table<T: FixedCodec>(&mut self) -> Result<Vec<T>, IndexFileError> {
        let entry_count = self.read_entry_count::<T>()?;
        let mut table = reserve_huge_page_vec(entry_count);
        self.read_entries(&mut table, entry_count)?;
        Ok(table)
    }

    /// Reads a table, and fails unless it has `expected_count` entries.
    pub fn read_table_of_length<T: FixedCodec>(
        &mut self,
        expected_count: usize,
    ) -> Result<Vec<T>, IndexFileError> {
        let table = self.read_table()?;
        check_entry_count(expected_count, table.len())?;
        Ok(table)
    }

    /// Like [`Self::read_table_of_length`], but appends the entries to `table`.
    pub fn append_table<T: FixedCodec>(
        &mut self,
        table: &mut Vec<T>,
        expected_count: usize,
    ) -> Result<(), IndexFileError> {
        check_entry_count(expected_count, self.read_entry_count::<T>()?)?;
        self.read_entries(table, expected_count)
    }

    /// Reads a string.
    pub fn read_string(&mut self) -> Result<String, IndexFileError> {
        String::from_utf8(self.read_table()?)
            .map_err(|_| IndexFileError::Invalid("a string is not UTF-8".into()))
    }

    /// The size of the whole file.
    pub(crate) fn get_byte_count(&self) -> u64 {
        self.byte_count
    }

    /// Fails unless the whole file has been read.
    pub(crate) fn check_end(&self) -> Result<(), IndexFileError> {
        match self.byte_count - self.offset {
            0 => Ok(()),
            extra_count => Err(IndexFileError::Invalid(format!(
                "the index ends at byte {}, and {extra_count} more follow",
                self.offset
            ))),
        }
    }

    /// Reads the length of a table, and fails unless the rest of the file can hold that table.
    fn read_entry_count<T: FixedCodec>(&mut self) -> Result<usize, IndexFileError> {
        let entry_count: u64 = self.read_value()?;
        self.check_remaining(entry_count.saturating_mul(T::BYTE_COUNT as u64))?;
        usize::try_from(entry_count)
            .map_err(|_| IndexFileError::Invalid("a table exceeds the address space".into()))
    }

    fn read_entries<T: FixedCodec>(
        &mut self,
        table: &mut Vec<T>,
        mut remaining_count: usize,
    ) -> Result<(), IndexFileError> {
        while remaining_count > 0 {
            let entry_count = remaining_count.min(CHUNK_BYTES.div_ceil(T::BYTE_COUNT));
            self.read_hashed_chunk(entry_count * T::BYTE_COUNT)?;
            let sources = self.chunk.chunks_exact(T::BYTE_COUNT);
            table.extend(sources.map(|mut source| T::decode_from(&mut source)));
            remaining_count -= entry_count;
        }
        self.verify_checksum()
    }

    /// Not generic, so that the hash function is compiled once.
    fn read_hashed_chunk(&mut self, byte_count: usize) -> Result<(), IndexFileError> {
        self.read_chunk(byte_count)?;
        self.hasher.write(&self.chunk);
        Ok(())
    }

    fn verify_checksum(&mut self) -> Result<(), IndexFileError> {
        let offset = self.offset;
        self.read_chunk(u64::BYTE_COUNT)?;
        if self.chunk != self.hasher.finish().to_le_bytes() {
            return Err(IndexFileError::Corrupted { offset });
        }
        Ok(())
    }

    /// Replaces `self.chunk` with the next `byte_count` bytes.
    fn read_chunk(&mut self, byte_count: usize) -> Result<(), IndexFileError> {
        self.check_remaining(byte_count as u64)?;
        self.chunk.resize(byte_count, 0);
        self.input.read_exact(&mut self.chunk).map_err(IndexFileError::Io)?;
        self.offset += byte_count as u64;
        Ok(())
    }

    fn check_remaining(&self, required_bytes: u64) -> Result<(), IndexFileError> {
        if required_bytes > self.byte_count - self.offset {
            return Err(IndexFileError::Truncated { byte_count: self.byte_count });
        }
        Ok(())
    }
}

fn check_entry_count(expected_count: usize, found_count: usize) -> Result<(), IndexFileError> {
    if expected_count != found_count {
        let reason = format!("expected a table of {expected_count} entries, found {found_count}");
        return Err(IndexFileError::Invalid(reason));
    }
    Ok(())
}
