//! Writing the records of an index file.

use std::hash::Hasher;
use std::io::{self, Write};

use twox_hash::XxHash3_64;

use crate::index_file::codec::FixedCodec;

/// The first bytes of every index file.
pub const SIGNATURE: &[u8] = b"pathlab index\n";

/// A table is encoded, hashed and copied in chunks of about this size, which stay in the cache.
pub const CHUNK_BYTES: usize = 64 << 10;

/// Writes values and tables to an index file. An [`IndexReader`](crate::IndexReader) must read them
/// in the same order, and as the same types.
pub struct IndexWriter<'a> {
    output: &'a mut dyn Write,
    hasher: XxHash3_64,
    chunk: Vec<u8>,
    /// The first error, after which nothing is written.
    result: io::Result<()>,
}

impl<'a> IndexWriter<'a> {
    /// Writes a file to `output`, whose records `write_records` provides.
    pub(crate) fn write_file(
        output: &'a mut dyn Write,
        write_records: impl FnOnce(&mut Self),
    ) -> io::Result<()> {
        let result = output.write_all(SIGNATURE);
        let mut writer = Self { output, hasher: XxHash3_64::new(), chunk: Vec::new(), result };
        write_records(&mut writer);
        writer.result.and_then(|()| writer.output.flush())
    }

    /// Writes one value.
    pub fn write_value<T: FixedCodec>(&mut self, value: &T) {
        self.write_record(std::slice::from_ref(value));
    }

    /// Writes the length and the entries of `table`.
    pub fn write_table<T: FixedCodec>(&mut self, table: &[T]) {
        self.write_value(&(table.len() as u64));
        self.write_record(table);
    }

    /// Writes a string.
    pub fn write_string(&mut self, text: &str) {
        self.write_table(text.as_bytes());
    }

    fn write_record<T: FixedCodec>(&mut self, entries: &[T]) {
        for chunk_entries in entries.chunks(CHUNK_BYTES.div_ceil(T::BYTE_COUNT)) {
            self.chunk.resize(chunk_entries.len() * T::BYTE_COUNT, 0);
            let targets = self.chunk.chunks_exact_mut(T::BYTE_COUNT);
            for (entry, target) in chunk_entries.iter().zip(targets) {
                entry.encode_into(target);
            }
            self.flush_hashed_chunk();
        }
        self.write_checksum();
    }

    /// Not generic, so that the hash function is compiled once.
    fn flush_hashed_chunk(&mut self) {
        self.hasher.write(&self.chunk);
        self.flush_chunk();
    }

    fn write_checksum(&mut self) {
        self.chunk.clear();
        self.chunk.extend(self.hasher.finish().to_le_bytes());
        self.flush_chunk();
    }

    fn flush_chunk(&mut self) {
        if self.result.is_ok() {
            self.result = self.output.write_all(&self.chunk);
        }
    }
}
