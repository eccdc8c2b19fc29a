//! Reads the files that a GPPC entry writes.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::Duration;

use itertools::{Itertools, izip};
use pathlab_core::{Movement, Point, Query};
use pathlab_verify::Answer;

use crate::external::gppc::dynamic_output;
use crate::external::gppc::track::Track;
use crate::external::path_text::parse_path;

const RESULT_FILE: &str = "result.csv";
const STDOUT_FILE: &str = "run.stdout";
const STDERR_FILE: &str = "run.stderr";
pub const OUTPUT_FILES: [&str; 4] = [RESULT_FILE, STDOUT_FILE, STDERR_FILE, "run.info"];
pub const MAX_OUTPUT_BYTES: u64 = 1 << 30;

/// The output files of one invocation.
#[derive(Clone, Copy)]
pub struct OutputFiles<'a> {
    pub directory: &'a Path,
    pub track: Track,
    /// The size limit for each file. A larger file reads as empty.
    pub max_bytes: u64,
}

impl OutputFiles<'_> {
    pub fn has_oversized_file(self) -> bool {
        OUTPUT_FILES.iter().any(|file_name| self.is_oversized(file_name))
    }

    pub fn read_stderr(self) -> Vec<u8> {
        self.read_file(STDERR_FILE)
    }

    pub fn read_stdout(self) -> String {
        String::from_utf8_lossy_owned(self.read_file(STDOUT_FILE))
    }

    pub fn open_stdout(self) -> io::Result<File> {
        File::open(self.directory.join(STDOUT_FILE))
    }

    pub fn create_stdout(self) -> io::Result<File> {
        File::create(self.directory.join(STDOUT_FILE))
    }

    /// Returns the times of each query that has a row in `result.csv`.
    pub fn read_times(self) -> Vec<QueryTimes> {
        parse_times(&String::from_utf8_lossy(&self.read_file(RESULT_FILE)), self.track)
    }

    /// Returns the answers to the longest prefix of `queries` that has both paths and times.
    pub fn read_answers(self, queries: &[Query], movement: Movement) -> Vec<Answer> {
        let text = self.read_stdout();
        let paths = match self.track {
            Track::Static => parse_paths(&text, queries, movement),
            Track::Dynamic => {
                let build_answer = |points: Vec<Point>| Answer {
                    path: points.into_iter().collect(),
                    ..Answer::default()
                };
                dynamic_output::parse_paths(&text).into_iter().map(build_answer).collect()
            }
        };
        let complete_answer =
            |(mut answer, times, &Query { start, goal }): (Answer, QueryTimes, _)| {
                // An entry may print only the start for "no path", and no points if the start is the goal.
                let path = &mut answer.path;
                if path.is_empty() || path.waypoints == [start] {
                    path.waypoints = if start == goal { vec![start] } else { Vec::new() };
                }
                let first_moves_time = Some(times.first_moves);
                Answer { time: times.search, first_moves_time, update_time: times.update, ..answer }
            };
        izip!(paths, self.read_times(), queries).map(complete_answer).collect()
    }

    fn is_oversized(self, file_name: &str) -> bool {
        let metadata = fs::metadata(self.directory.join(file_name));
        metadata.is_ok_and(|metadata| metadata.len() > self.max_bytes)
    }

    /// Returns no bytes for a missing or oversized file.
    fn read_file(self, file_name: &str) -> Vec<u8> {
        if self.is_oversized(file_name) {
            return Vec::new();
        }
        fs::read(self.directory.join(file_name)).unwrap_or_default()
    }
}

/// The times in one row of `result.csv`.
pub struct QueryTimes {
    search: Duration,
    /// The part of `search` until the path had the length 20.
    first_moves: Duration,
    /// The time of `gppc_map_change` before the query; `None` outside the dynamic track.
    update: Option<Duration>,
}

/// Parses `result.csv`, up to the first incomplete or out-of-order row.
fn parse_times(text: &str, track: Track) -> Vec<QueryTimes> {
    // Columns are indexed from the right, because the file paths on the left may contain commas.
    const FIRST_MOVES_COLUMN: usize = 1;
    const TIME_COST_COLUMN: usize = 2;
    let (query_index_column, snapshot_time_column) = match track {
        Track::Static => (6, None),
        Track::Dynamic => (8, Some(6)),
    };

    let parse_row = |(row_index, row): (usize, &str)| {
        let fields = row.strip_suffix('\n')?.rsplit(',').collect_vec();
        if fields.get(query_index_column)?.parse() != Ok(row_index) {
            return None;
        }
        let parse_time = |column: usize| fields[column].parse().map(Duration::from_nanos);
        let update = snapshot_time_column.map(parse_time).transpose().ok()?;
        // `time_cost` and `20steps_cost` include `snapshot_time`.
        let search = parse_time(TIME_COST_COLUMN).ok()?.checked_sub(update.unwrap_or_default())?;
        let first_moves =
            parse_time(FIRST_MOVES_COLUMN).ok()?.saturating_sub(update.unwrap_or_default());
        Some(QueryTimes { search, first_moves, update })
    };
    text.split_inclusive('\n').skip(1).enumerate().map_while(parse_row).collect()
}

/// Parses one line of `SX SY GX GY valid|invalid-I N X Y ... LENGTH` per query, and skips other
/// lines.
fn parse_paths(text: &str, queries: &[Query], movement: Movement) -> Vec<Answer> {
    let decimals = if movement == Movement::AnyAngle { ".000000" } else { "" };
    let mut complete_lines = text.split_inclusive('\n').filter(|line| line.ends_with('\n'));
    let parse_next_path = |&Query { start, goal }: &Query| {
        let prefix = [start.x, start.y, goal.x, goal.y]
            .map(|coordinate| format!("{coordinate}{decimals} "))
            .concat();
        let fields = complete_lines.find_map(|line| {
            let (_, fields) = line.split_once(&prefix)?;
            (fields.starts_with("valid") || fields.starts_with("invalid")).then_some(fields)
        })?;
        let tokens = fields.split_whitespace().collect_vec();
        let [_validity, point_count, coordinates @ .., _length] = &tokens[..] else { return None };
        parse_path(coordinates, movement)
            .filter(|answer| point_count.parse() == Ok(answer.path.waypoints.len()))
    };
    queries.iter().map_while(parse_next_path).collect()
}
