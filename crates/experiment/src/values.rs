//! The types of option values. Each is parsed from, and formatted as, the string that its flag
//! accepts.

use std::fmt::{self, Display, Formatter};
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use bytesize::ByteSize;
use itertools::Itertools;
use pathlab_core::{AgentSpec, CostRule, CostTable, Movement};

use crate::error::ValueError;
use crate::string_serde::implement_string_serde;

/// An integer in `MIN..=MAX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BoundedInteger<const MIN: u64, const MAX: u64>(pub u64);

impl<const MIN: u64, const MAX: u64> FromStr for BoundedInteger<MIN, MAX> {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        match text.trim().parse() {
            Ok(integer) if (MIN..=MAX).contains(&integer) => Ok(Self(integer)),
            _ if MAX == u64::MAX => {
                Err(ValueError::from_expectation(format!("an integer of at least {MIN}")))
            }
            _ => Err(ValueError::from_expectation(format!("an integer from {MIN} to {MAX}"))),
        }
    }
}

impl<const MIN: u64, const MAX: u64> Display for BoundedInteger<MIN, MAX> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

implement_string_serde!(BoundedInteger<MIN, MAX>, [const MIN: u64, const MAX: u64]);

/// The value of `--agent-size`: the side of a square agent, in cells.
pub type AgentSize = BoundedInteger<1, { AgentSpec::MAX_SIZE as u64 }>;

/// A finite number, 0 or above.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NonNegativeNumber(pub f64);

impl FromStr for NonNegativeNumber {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let number =
            text.trim().parse().ok().filter(|number| (0.0..f64::INFINITY).contains(number));
        number.map(Self).ok_or_else(|| ValueError::from_expectation("a finite number, 0 or above"))
    }
}

impl Display for NonNegativeNumber {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

implement_string_serde!(NonNegativeNumber);

/// A percentage from 0 to `MAX`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Percent<const MAX: u32>(pub f64);

impl<const MAX: u32> Percent<MAX> {
    /// Converts the percentage to a fraction: 10% is 0.1.
    pub fn to_fraction(self) -> f64 {
        self.0 / 100.0
    }
}

impl<const MAX: u32> FromStr for Percent<MAX> {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        match text.strip_suffix('%').and_then(|number| number.trim().parse::<f64>().ok()) {
            Some(percent) if percent > f64::from(MAX) => {
                Err(ValueError::from_expectation(format!("at most {MAX}%")))
            }
            Some(percent) if percent >= 0.0 => Ok(Self(percent)),
            _ => Err(ValueError::from_expectation("a percentage with its % sign, such as 10%")),
        }
    }
}

impl<const MAX: u32> Display for Percent<MAX> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}%", self.0)
    }
}

implement_string_serde!(Percent<MAX>, [const MAX: u32]);

/// A positive duration of at most one year.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeLimit(pub Duration);

impl FromStr for TimeLimit {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        const MAX_DURATION: Duration = Duration::from_hours(365 * 24);
        let duration = humantime::parse_duration(text).map_err(ValueError::from_parse_error)?;
        if duration.is_zero() || duration > MAX_DURATION {
            return Err(ValueError::from_expectation("a duration above 0 and at most a year"));
        }
        Ok(Self(duration))
    }
}

impl Display for TimeLimit {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        // Without spaces, the value needs no quotes in a shell command.
        humantime::format_duration(self.0).to_string().replace(' ', "").fmt(formatter)
    }
}

implement_string_serde!(TimeLimit);

/// A positive number of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SizeLimit(pub u64);

impl FromStr for SizeLimit {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        // A number without a unit is ambiguous: Slurm reads it as megabytes.
        let has_unit = text.ends_with(char::is_alphabetic);
        match text.parse() {
            Ok(ByteSize(size_bytes)) if size_bytes > 0 && has_unit => Ok(Self(size_bytes)),
            _ => Err(ValueError::from_expectation(
                "a size above 0 with its unit, such as 500MB or 8GB",
            )),
        }
    }
}

impl Display for SizeLimit {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}B", self.0)
    }
}

implement_string_serde!(SizeLimit);

/// The value of `--moves`: a movement model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MovementOption(pub Movement);

impl FromStr for MovementOption {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        text.parse().map(Self).map_err(ValueError::from_parse_error)
    }
}

impl Display for MovementOption {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

implement_string_serde!(MovementOption);

/// The value of `--cost-rule`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CostRuleOption(pub CostRule);

impl FromStr for CostRuleOption {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        text.parse().map(Self).map_err(ValueError::from_parse_error)
    }
}

impl Display for CostRuleOption {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

implement_string_serde!(CostRuleOption);

/// The value of `--costs`: how a map's numeric values are converted to cell costs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CostMapping {
    /// Each value is used as the cost.
    Values,
    /// Linear interpolation between the cost of the lowest value and the cost of the highest.
    Rescaled(f64, f64),
}

impl FromStr for CostMapping {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        if text.eq_ignore_ascii_case("values") {
            return Ok(Self::Values);
        }
        let parse_cost =
            |text: &str| text.trim().parse().ok().filter(|&cost| CostTable::is_valid_cost(cost));
        let costs =
            text.split_once("..").and_then(|(low, high)| parse_cost(low).zip(parse_cost(high)));
        costs.map(|(low, high)| Self::Rescaled(low, high)).ok_or_else(|| {
            ValueError::from_expectation(format!(
                "'values', or two costs from {:e} to {:e}, such as 1..10",
                CostTable::MIN_COST,
                CostTable::MAX_COST
            ))
        })
    }
}

impl Display for CostMapping {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Values => write!(formatter, "values"),
            Self::Rescaled(low, high) => write!(formatter, "{low}..{high}"),
        }
    }
}

implement_string_serde!(CostMapping);

/// The value of `--terrain`: `SYMBOL=COST` pairs, or the path of a TOML file of them. The file is
/// read during parsing, so a stored run does not depend on it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CostTableOption(pub CostTable);

impl CostTableOption {
    fn from_file(path: &Path) -> Result<Self, ValueError> {
        let bytes = std::fs::read(path)?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let entries: toml::Table = text.parse().map_err(ValueError::from_parse_error)?;
        if entries.is_empty() {
            return Err(ValueError::from_expectation("at least one cost in the file"));
        }
        let mut cost_table = CostTable::default();
        for (symbol, cost) in &entries {
            let cost = cost.as_str().map_or_else(|| cost.to_string(), str::to_owned);
            cost_table.set_cost(symbol, &cost).map_err(ValueError::from_parse_error)?;
        }
        Ok(Self(cost_table))
    }
}

impl FromStr for CostTableOption {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let path = Path::new(text);
        if text.contains('=') && !path.exists() {
            text.parse().map(Self).map_err(ValueError::from_parse_error)
        } else {
            Self::from_file(path)
        }
    }
}

impl Display for CostTableOption {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

implement_string_serde!(CostTableOption);

/// A `NAME=VALUE` pair.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedValue {
    /// The text before the separator. Its first character may be `=`.
    pub name: String,
    /// The text after the separator.
    pub value: String,
}

impl FromStr for NamedValue {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let separator = text.char_indices().skip(1).find(|&(_, character)| character == '=');
        let (name, value) =
            separator.map_or_default(|(index, _)| (text[..index].trim(), text[index + 1..].trim()));
        if name.is_empty() || value.is_empty() {
            return Err(ValueError::from_expectation("a name, '=', and a value"));
        }
        if name.contains(|character: char| character == ',' || character.is_control()) {
            return Err(ValueError::from_expectation(
                "a name without a comma or a control character",
            ));
        }
        Ok(Self { name: name.to_owned(), value: value.to_owned() })
    }
}

impl Display for NamedValue {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}={}", self.name, self.value)
    }
}

implement_string_serde!(NamedValue);

/// The names of two different solvers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SolverPair(pub [String; 2]);

impl FromStr for SolverPair {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let names = text.split(',').map(|name| name.trim().to_owned()).unique().collect_array();
        names.map(Self).ok_or_else(|| ValueError::from_expectation("two different solvers"))
    }
}

impl Display for SolverPair {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        self.0.join(",").fmt(formatter)
    }
}

implement_string_serde!(SolverPair);

/// One of the parts into which a run's queries are partitioned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// The shard's number, in `1..=count`.
    pub number: u32,
    /// The total number of shards.
    pub count: u32,
}

impl Shard {
    /// A merge opens one file per shard, and most systems limit a process to 1,024 open files.
    pub const MAX_COUNT: u32 = 1000;
}

impl FromStr for Shard {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        match parse_number_pair(text, '/') {
            Some((number, count)) if (1..=count).contains(&number) && count <= Self::MAX_COUNT => {
                Ok(Self { number, count })
            }
            _ => Err(ValueError::from_expectation(format!(
                "I/N, such as 3/8, with I from 1 to N and N at most {}",
                Self::MAX_COUNT
            ))),
        }
    }
}

impl Display for Shard {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.number, self.count)
    }
}

implement_string_serde!(Shard);

/// An inclusive range of 1-based line numbers: the first and the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineRange(pub usize, pub usize);

impl FromStr for LineRange {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        match parse_number_pair(text, '-') {
            Some((first, last)) if (1..=last).contains(&first) => Ok(Self(first, last)),
            _ => Err(ValueError::from_expectation("the first and last line numbers, such as 3-12")),
        }
    }
}

impl Display for LineRange {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}-{}", self.0, self.1)
    }
}

implement_string_serde!(LineRange);

/// The dimensions of a figure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FigureSize {
    /// The width in points.
    pub width: f64,
    /// The height in points, or `None` to fit the content.
    pub height: Option<f64>,
}

impl FigureSize {
    const POINTS_PER_INCH: f64 = 72.0;
    const POINTS_PER_UNIT: [(&str, f64); 4] = [
        ("pt", 1.0),
        ("in", Self::POINTS_PER_INCH),
        ("cm", Self::POINTS_PER_INCH / 2.54),
        ("mm", Self::POINTS_PER_INCH / 25.4),
    ];

    /// Parses one or two lengths, and converts them to points. The last unit applies to both.
    fn parse_lengths(text: &str) -> Option<Vec<f64>> {
        let text = text.to_lowercase().replace(' ', "");
        let (unit, points_per_unit) =
            Self::POINTS_PER_UNIT.into_iter().find(|(unit, _)| text.ends_with(unit))?;
        let parse_length = |length: &str| {
            Some(points_per_unit * length.trim_end_matches(unit).parse::<f64>().ok()?)
        };
        text.splitn(2, ['x', '×']).map(parse_length).collect()
    }
}

impl FromStr for FigureSize {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let lengths = Self::parse_lengths(text).ok_or_else(|| {
            ValueError::from_expectation(
                "a width, or WIDTHxHEIGHT, in pt, in, cm or mm, such as 8.4x5cm",
            )
        })?;
        let valid_lengths = Self::POINTS_PER_INCH..=50.0 * Self::POINTS_PER_INCH;
        if !lengths.iter().all(|length| valid_lengths.contains(length)) {
            return Err(ValueError::from_expectation("a width and height from 1 to 50 inches"));
        }
        Ok(Self { width: lengths[0], height: lengths.get(1).copied() })
    }
}

impl Display for FigureSize {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        match self.height {
            Some(height) => write!(formatter, "{}x{height}pt", self.width),
            None => write!(formatter, "{}pt", self.width),
        }
    }
}

implement_string_serde!(FigureSize);

/// The size of a chart's text, in points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FontSize(pub f64);

impl FromStr for FontSize {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let points = text.trim().trim_end_matches("pt").trim().parse().ok();
        points.filter(|points| (5.0..=48.0).contains(points)).map(Self).ok_or_else(|| {
            ValueError::from_expectation("a size from 5 to 48 points, such as 9 or 9pt")
        })
    }
}

impl Display for FontSize {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}pt", self.0)
    }
}

implement_string_serde!(FontSize);

/// Parses two numbers with `separator` between them.
fn parse_number_pair<T: FromStr>(text: &str, separator: char) -> Option<(T, T)> {
    let (first, second) = text.split_once(separator)?;
    first.trim().parse().ok().zip(second.trim().parse().ok())
}
