//! The rows of `results.csv` and `preparation.csv`.

use csv::ByteRecord;
use pathlab_core::{Cost, OptimumSource, Verdict};
use serde::{Deserialize, Serialize, Serializer};

use crate::{csv_escape, file_names};

/// The row type of one CSV file. Its fields define the columns for both writing and reading.
pub trait Row: Send {
    /// The name of the file in the run directory.
    const FILE_NAME: &str;
    /// The columns that the file must have. The others default to empty or 0.
    const REQUIRED_COLUMNS: &[&str];
    /// The row type, with string fields that borrow from the reader's buffer.
    type Borrowed<'a>: Default + Send + Serialize + Deserialize<'a>;

    /// Returns the name and the default value of each column.
    fn list_columns() -> Columns {
        let csv_bytes = encode_rows([Self::Borrowed::default()], true);
        let mut lines = csv_bytes.split(|&byte| byte == b'\n');
        let mut split_next_line =
            || lines.next().unwrap_or_default().split(|&byte| byte == b',').collect();
        Columns { names: split_next_line(), defaults: split_next_line() }
    }

    /// Encodes the header line, including its line terminator.
    fn encode_header() -> Vec<u8> {
        let mut header = Self::list_columns().names.iter().collect::<Vec<_>>().join(&b',');
        header.push(b'\n');
        header
    }
}

/// The columns of a [`Row`] type, in file order.
pub struct Columns {
    /// The fields of the header.
    pub names: ByteRecord,
    /// The fields of a default row.
    pub defaults: ByteRecord,
}

/// A path cost, written as a [`Cost`] is displayed.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "f64")]
pub struct Decimal(pub f64);

impl Decimal {
    /// Whether the costs are equal within the relative `tolerance`, plus rounding error. A
    /// spreadsheet may keep only ten significant digits; distinct exact costs differ by far more.
    pub fn is_close_to(self, other: Self, tolerance: f64) -> bool {
        // With an exponent, the rounding error of nine decimals is relative and not absolute.
        let has_exponents = self.0.max(other.0) < Cost::MIN_WITHOUT_EXPONENT;
        let absolute_error = if has_exponents { 0.0 } else { 1e-9 };
        (self.0 - other.0).abs() <= absolute_error + (1e-9 + tolerance) * self.0
    }
}

/// A number is not a valid path cost.
#[derive(Debug, thiserror::Error)]
#[error("a cost must be finite and non-negative, not {0}")]
pub struct InvalidCostError(f64);

impl TryFrom<f64> for Decimal {
    type Error = InvalidCostError;

    fn try_from(cost: f64) -> Result<Self, InvalidCostError> {
        if cost.is_finite() && cost >= 0.0 { Ok(Self(cost)) } else { Err(InvalidCostError(cost)) }
    }
}

impl Serialize for Decimal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&Cost::from_f64(self.0))
    }
}

/// A row of `results.csv`: one query, solver and repeat. `docs/results.md` describes the columns.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct ResultRow<'a> {
    #[serde(with = "csv_escape")]
    pub dataset: &'a str,
    #[serde(with = "csv_escape")]
    pub scenario: &'a str,
    #[serde(with = "csv_escape")]
    pub map: &'a str,
    pub query: u32,
    #[serde(with = "csv_escape")]
    pub algorithm: &'a str,
    pub repeat: u32,
    pub verdict: Verdict,
    pub cost: Option<Decimal>,
    pub optimal_cost: Option<Decimal>,
    pub time_ns: Option<u64>,
    pub expanded: Option<u64>,
    pub generated: Option<u64>,
    pub list_steps: Option<u64>,
    pub start_x: i32,
    pub start_y: i32,
    pub goal_x: i32,
    pub goal_y: i32,
    pub line: Option<u32>,
    pub published_cost: Option<f64>,
    pub published_ok: Option<bool>,
    pub settled_by: Option<OptimumSource>,
    #[serde(with = "csv_escape")]
    pub detail: &'a str,
    #[serde(with = "csv_escape")]
    pub counters: &'a str,
    pub memory_bytes: Option<u64>,
    pub stalled_ns: Option<u64>,
    pub round_trip_ns: Option<u64>,
    pub bucket: Option<u32>,
    #[serde(with = "csv_escape")]
    pub wrong_path: &'a str,
    #[serde(with = "csv_escape")]
    pub wrong_step: &'a str,
    pub turns: Option<u64>,
    pub octile_cost: Option<Decimal>,
    pub update_ns: Option<u64>,
    pub first_moves_ns: Option<u64>,
    pub necessary: Option<u64>,
    /// Space-separated [`Solution`](crate::Solution)s.
    pub solutions: &'a str,
    #[serde(with = "csv_escape")]
    pub collision_point: &'a str,
    pub optimal_path: &'a str,
}

impl Row for ResultRow<'_> {
    const FILE_NAME: &'static str = file_names::RESULTS;
    const REQUIRED_COLUMNS: &'static [&'static str] = &[
        "dataset",
        "scenario",
        "map",
        "query",
        "algorithm",
        "verdict",
        "cost",
        "optimal_cost",
        "time_ns",
    ];
    type Borrowed<'a> = ResultRow<'a>;
}

/// A row of `preparation.csv`: the preprocessing of one map by one solver, in one repeat.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct PreparationRow<'a> {
    #[serde(with = "csv_escape")]
    pub dataset: &'a str,
    #[serde(with = "csv_escape")]
    pub map: &'a str,
    #[serde(with = "csv_escape")]
    pub algorithm: &'a str,
    pub time_ns: Option<u64>,
    pub index_bytes: Option<u64>,
    pub threads: Option<usize>,
    pub repeat: u32,
    pub includes_overhead: Option<bool>,
}

impl Row for PreparationRow<'_> {
    const FILE_NAME: &'static str = file_names::PREPARATION;
    const REQUIRED_COLUMNS: &'static [&'static str] =
        &["map", "algorithm", "time_ns", "index_bytes"];
    type Borrowed<'a> = PreparationRow<'a>;
}

/// Encodes `rows` as CSV. If `include_header` is true, a header line precedes the first row.
pub fn encode_rows<R: Serialize>(
    rows: impl IntoIterator<Item = R>,
    include_header: bool,
) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new()
        .has_headers(include_header)
        .buffer_capacity(1 << 10)
        .from_writer(Vec::new());
    for row in rows {
        writer.serialize(row).expect("a row has only scalar fields");
    }
    writer.into_inner().expect("writing to a Vec cannot fail")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_close_to_allows_only_rounding_error_and_tolerance_at_every_magnitude() {
        for (cost, other_cost, expected) in [
            (1e-9, 0.0, false),
            (3e-9, 3.000_01e-9, false),
            (3e-9, 3.000_001e-9, true),
            (0.001_5, 0.001_500_002, true),
            (3e12, 3.000_01e12, false),
            (3e12, 3.000_001e12, true),
        ] {
            let is_close = Decimal(cost).is_close_to(Decimal(other_cost), 1e-6);
            assert_eq!(is_close, expected, "{cost} {other_cost}");
        }
    }
}
