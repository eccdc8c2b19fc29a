//! The file format of a saved index.
//!
//! A file is a signature followed by *records*: first those of the header, and then those that the
//! algorithm writes. A record is one value, or the entries of one table, in little-endian byte
//! order. Each record ends with a checksum of all the records so far. So the loader needs one pass
//! and no copy of the file, and still verifies every value and length before anything uses it.

mod atomic_write;
mod codec;
mod error;
mod header;
mod identity;
mod persistence;
mod reader;
#[cfg(test)]
mod tests;
mod writer;

pub use codec::{FixedCodec, get_field_byte_count};
pub use error::{HeaderField, IndexFileError};
pub use header::IndexHeader;
pub use identity::AlgorithmIdentity;
pub use reader::IndexReader;
pub use writer::IndexWriter;
