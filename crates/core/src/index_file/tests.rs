//! Tests of the record format. The `pathlab` crate's tests cover whole indexes.

use crate::index_file::writer::{CHUNK_BYTES, SIGNATURE};
use crate::{IndexFileError, IndexReader, IndexWriter, Point};

fn write_bytes(write_records: impl FnOnce(&mut IndexWriter)) -> Vec<u8> {
    let mut bytes = Vec::new();
    IndexWriter::write_file(&mut bytes, write_records).unwrap();
    bytes
}

#[test]
fn values_are_little_endian_without_padding() {
    let bytes = write_bytes(|writer| writer.write_value(&([0x0102_u16, 3], (true, -2_i32))));
    assert_eq!(bytes[SIGNATURE.len()..bytes.len() - 8], [2, 1, 3, 0, 1, 0xfe, 0xff, 0xff, 0xff]);
}

#[test]
fn tables_round_trip_across_chunk_boundaries() {
    let entries_per_chunk = CHUNK_BYTES.div_ceil(9);
    for entry_count in [0, 1, entries_per_chunk, 2 * entries_per_chunk + 1] {
        let table: Vec<_> = (0..entry_count as i32).map(|x| (Point::new(x, -x), x as u8)).collect();
        let bytes = write_bytes(|writer| writer.write_table(&table));
        let mut reader = IndexReader::from_bytes(&bytes).unwrap();
        assert_eq!(reader.read_table::<(Point, u8)>().unwrap(), table);
        reader.check_end().unwrap();
    }
}

#[test]
fn table_length_beyond_file_size_is_rejected_before_allocation() {
    for entry_count in [1 << 40, 1 << 61, u64::MAX] {
        let bytes = write_bytes(|writer| writer.write_value(&entry_count));
        let result = IndexReader::from_bytes(&bytes).unwrap().read_table::<u64>();
        assert!(matches!(result, Err(IndexFileError::Truncated { .. })), "{result:?}");
    }
}

#[test]
fn unexpected_length_type_or_text_is_rejected() {
    let bytes = write_bytes(|writer| writer.write_table(&[0xff_u8; 3]));
    let open_reader = || IndexReader::from_bytes(&bytes).unwrap();
    let error = open_reader().read_table_of_length::<u8>(4).unwrap_err();
    assert!(error.to_string().ends_with("expected a table of 4 entries, found 3"), "{error}");
    let result = open_reader().append_table::<u8>(&mut Vec::new(), 2);
    assert!(matches!(result, Err(IndexFileError::Invalid(_))));
    assert!(matches!(open_reader().read_string(), Err(IndexFileError::Invalid(_))));
    assert!(matches!(open_reader().read_value::<u32>(), Err(IndexFileError::Corrupted { .. })));
}

#[test]
fn reordered_records_are_rejected() {
    let mut bytes = write_bytes(|writer| (1..=2_u8).for_each(|value| writer.write_value(&value)));
    bytes[SIGNATURE.len()..].rotate_left(9);
    let result = IndexReader::from_bytes(&bytes).unwrap().read_value::<u8>();
    assert!(matches!(result, Err(IndexFileError::Corrupted { .. })), "{result:?}");
}

#[test]
fn write_error_is_reported() {
    let mut output = [0; 100];
    let write_records = |writer: &mut IndexWriter| writer.write_table(&[0_u64; 100]);
    assert!(IndexWriter::write_file(&mut output.as_mut_slice(), write_records).is_err());
}
