//! Follows the output of a running GPPC entry, to tell which time limit applies.

use std::io::{Read, Seek, SeekFrom};

use crate::external::gppc::dynamic_output::{OutputLine, iter_output_lines};
use crate::external::gppc::output::OutputFiles;
use crate::external::gppc::track::Track;

#[derive(Default)]
pub struct EntryProgress {
    /// The number of queries that the entry has finished.
    pub finished_count: usize,
    /// Whether the entry is answering a query, rather than loading or updating its map.
    pub is_searching: bool,
    /// The length of the dynamic track's standard output that has been parsed.
    parsed_byte_count: u64,
}

impl EntryProgress {
    /// Reads the entry's new output, and returns whether a search has started or ended.
    pub fn read_new_events(&mut self, files: OutputFiles) -> bool {
        let previous_state = (self.finished_count, self.is_searching);
        match files.track {
            Track::Static => {
                self.finished_count = self.finished_count.max(files.read_times().len());
                self.is_searching = self.finished_count > 0;
            }
            Track::Dynamic => self.read_new_lines(files),
        }
        (self.finished_count, self.is_searching) != previous_state
    }

    /// The dynamic track's start kit writes its result rows only when it exits.
    fn read_new_lines(&mut self, files: OutputFiles) {
        let mut bytes = Vec::new();
        let _ = files.open_stdout().and_then(|mut file| {
            file.seek(SeekFrom::Start(self.parsed_byte_count))?;
            file.take(files.max_bytes).read_to_end(&mut bytes)
        });
        let Some(last_line_end) = bytes.iter().rposition(|&byte| byte == b'\n') else { return };
        self.parsed_byte_count += last_line_end as u64 + 1;
        for line in iter_output_lines(&String::from_utf8_lossy(&bytes)) {
            let is_search_end = matches!(line, OutputLine::PathPart { is_last: true, .. });
            self.finished_count += usize::from(is_search_end);
            self.is_searching = !is_search_end;
        }
    }
}
