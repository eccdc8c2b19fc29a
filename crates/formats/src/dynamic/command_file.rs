//! Parses a `version 2` scenario file: a header, and then one patch or query command per line.

use itertools::Itertools;
use pathlab_core::{Movement, Point, Query, ReferenceCost};

use crate::Source;
use crate::dynamic::fields::{KeywordLine, SizeLines, iter_keyword_lines, report_missing_line};
use crate::dynamic::scenario::{CostColumn, NO_PATH_COST, parse_column_name};
use crate::error::{InputError, ParseError, quote_excerpt};
use crate::lines::{decode_prefix, decode_text};
use crate::memory::check_available_memory;
use crate::moving_ai::scenario_file::{DecimalPrecision, ScenarioRow};

/// The parsed commands take up to this many bytes per byte of the file.
const EXPANSION_FACTOR: usize = 16;
/// The number of non-blank lines that are searched for the version, which may follow a title.
const MAX_TITLE_LINES: usize = 5;

/// Whether `bytes` starts as a `version 2` scenario does. Some static scenarios have that version
/// too, and are recognised by a row of numbers in place of the header.
pub fn is_dynamic_scenario(bytes: &[u8]) -> bool {
    let prefix = decode_prefix(bytes).unwrap_or_default();
    let mut lines = iter_keyword_lines(&prefix);
    let has_version = lines.by_ref().take(MAX_TITLE_LINES).any(is_version_line);
    has_version && lines.next().is_none_or(|line| line.keyword.parse::<f64>().is_err())
}

fn is_version_line(line: KeywordLine) -> bool {
    line.has_keyword("version") && line.value.trim_suffix(".0") == "2"
}

/// The content of a `version 2` scenario file.
#[derive(Debug)]
pub struct CommandFile {
    /// The path of the patch file as written, which is relative to the scenario file.
    pub patch_file_name: String,
    /// The number of the line that has `patch_file_name`.
    pub patch_line_number: usize,
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) patch_commands: Vec<PatchCommand>,
    pub(super) query_commands: Vec<QueryCommand>,
    columns: Vec<ParsedColumn>,
}

/// A `P` line.
#[derive(Debug)]
pub(super) struct PatchCommand {
    pub line_number: usize,
    pub patch_id: usize,
    pub top_left: Point,
}

/// A `Q` line, without its costs.
#[derive(Debug)]
pub(super) struct QueryCommand {
    pub line_number: usize,
    pub bucket: u32,
    pub query: Query,
}

#[derive(Debug, Default)]
struct ParsedColumn {
    /// `None` if the column's name is not that of a supported movement model.
    movement: Option<Movement>,
    /// One value per query, as in the file.
    values: Vec<f64>,
    precision: DecimalPrecision,
}

impl CommandFile {
    /// Parses `bytes`, which is the content of `source` and must have at least one query.
    pub fn from_bytes(bytes: &[u8], source: &Source) -> Result<Self, InputError> {
        parse_file(bytes).map_err(|error| error.with_file(source))
    }

    /// Whether any cost column is for a supported movement model.
    pub fn has_known_cost_column(&self) -> bool {
        self.columns.iter().any(|column| column.movement.is_some())
    }

    /// Returns one row per query. The reference costs are those for `movement` if the file has
    /// them, and otherwise the octile costs, or those of any other known model.
    pub fn list_rows(&self, movement: Movement) -> Vec<ScenarioRow> {
        let find_column = |movement| self.columns.iter().find(|c| c.movement == Some(movement));
        let mut candidates =
            [movement, Movement::default()].into_iter().chain(Movement::iter_all());
        let column = candidates.find_map(find_column).or(self.columns.first());
        let create_row = |(query_index, command): (usize, &QueryCommand)| {
            let value = column.map_or(0.0, |column| column.values[query_index]);
            ScenarioRow {
                line_number: command.line_number,
                bucket: Some(command.bucket),
                map_index: 0,
                map_size: None,
                query: command.query,
                reference_cost: ReferenceCost {
                    value,
                    tolerance: column.map_or(0.0, |c| c.precision.compute_tolerance(value.abs())),
                    movement: column.and_then(|column| column.movement),
                },
            }
        };
        let mut rows = self.query_commands.iter().enumerate().map(create_row).collect_vec();
        ScenarioRow::mark_placeholder_costs(&mut rows);
        rows
    }

    /// Returns the columns whose movement model is known.
    pub(super) fn list_cost_columns(&self) -> Vec<CostColumn> {
        let convert_column = |column: &ParsedColumn| {
            let costs = column.values.iter().map(|&value| (value >= 0.0).then_some(value));
            Some(CostColumn { movement: column.movement?, costs: costs.collect() })
        };
        self.columns.iter().filter_map(convert_column).collect()
    }

    fn parse_patch_command(&mut self, line: KeywordLine) -> Result<(), ParseError> {
        let Some([bucket, patch_id, x, y]) = line.iter_fields().collect_array() else {
            return Err(report_field_count(line, 4, "bucket, patch id, x and y"));
        };
        line.parse_integer::<i64>("bucket", bucket)?;
        self.patch_commands.push(PatchCommand {
            line_number: line.line_number,
            patch_id: line.parse_integer("patch id", patch_id)?,
            top_left: Point::new(line.parse_integer("x", x)?, line.parse_integer("y", y)?),
        });
        Ok(())
    }

    fn parse_query_command(&mut self, line: KeywordLine) -> Result<(), ParseError> {
        let fields = line.iter_fields().collect_vec();
        let column_count = self.columns.len();
        let Some((&[bucket, start_x, start_y, goal_x, goal_y], costs)) =
            fields.split_first_chunk().filter(|(_, costs)| costs.len() == column_count)
        else {
            let names = "bucket, start x, start y, goal x, goal y and one cost per column";
            return Err(report_field_count(line, 5 + column_count, names));
        };
        let start: (i32, i32) =
            (line.parse_integer("start x", start_x)?, line.parse_integer("start y", start_y)?);
        let goal: (i32, i32) =
            (line.parse_integer("goal x", goal_x)?, line.parse_integer("goal y", goal_y)?);
        self.query_commands.push(QueryCommand {
            line_number: line.line_number,
            bucket: line.parse_integer("bucket", bucket)?,
            query: Query { start: start.into(), goal: goal.into() },
        });
        for (column, field) in self.columns.iter_mut().zip(costs) {
            let value = match field.replace(',', ".").parse() {
                Ok(NO_PATH_COST) => Ok(NO_PATH_COST),
                _ => column.precision.parse_cost(field),
            };
            let report_invalid = |error| line.create_error(format!("{error}, or -1 for no path"));
            column.values.push(value.map_err(report_invalid)?);
        }
        Ok(())
    }
}

fn parse_file(bytes: &[u8]) -> Result<CommandFile, ParseError> {
    check_available_memory("reading the scenario", EXPANSION_FACTOR * bytes.len())?;
    let text = decode_text(bytes)?;
    let mut lines = iter_keyword_lines(&text).skip_while(|&line| !is_version_line(line)).skip(1);
    let mut file = parse_header(&mut lines)?;
    for line in lines {
        if line.has_keyword("P") {
            file.parse_patch_command(line)?;
        } else if line.has_keyword("Q") {
            file.parse_query_command(line)?;
        } else {
            return Err(line.create_keyword_error("the command 'P' or 'Q'"));
        }
    }
    if file.query_commands.is_empty() {
        return Err(ParseError::from_line(1, "the file contains no queries"));
    }
    Ok(file)
}

/// Consumes `lines` up to and including the `commands` line, and returns a file with no commands.
fn parse_header<'a>(
    lines: &mut impl Iterator<Item = KeywordLine<'a>>,
) -> Result<CommandFile, ParseError> {
    let (mut size_lines, mut columns, mut patch_line) = (SizeLines::default(), None, None);
    let mut last_line_number = 1;
    for line in lines {
        last_line_number = line.line_number;
        if line.has_keyword("cost") {
            columns = Some(parse_cost_line(line)?);
        } else if line.has_keyword("patch") {
            patch_line = Some(line).filter(|line| !line.value.is_empty());
        } else if line.has_keyword("commands") {
            let (width, height) = size_lines.get_size(line)?;
            let patch_line = patch_line.ok_or_else(|| report_missing_line("patch FILE", line))?;
            return Ok(CommandFile {
                patch_file_name: patch_line.value.to_owned(),
                patch_line_number: patch_line.line_number,
                width,
                height,
                patch_commands: Vec::new(),
                query_commands: Vec::new(),
                columns: columns.ok_or_else(|| report_missing_line("cost", line))?,
            });
        } else if !size_lines.parse_line(line)? {
            return Err(
                line.create_keyword_error("'height', 'width', 'cost', 'patch' or 'commands'")
            );
        }
    }
    Err(ParseError::from_line(last_line_number, "the file ends before the 'commands' line"))
}

/// Parses `cost N NAME...`.
fn parse_cost_line(line: KeywordLine) -> Result<Vec<ParsedColumn>, ParseError> {
    let mut fields = line.iter_fields();
    let column_count: usize = line.parse_integer("column count", fields.next().unwrap_or(""))?;
    let create_column =
        |name| ParsedColumn { movement: parse_column_name(name), ..ParsedColumn::default() };
    let columns = fields.map(create_column).collect_vec();
    if columns.len() != column_count {
        let name_count = columns.len();
        let message =
            format!("the column count is {column_count}, but the line names {name_count}");
        return Err(line.create_error(message));
    }
    Ok(columns)
}

fn report_field_count(line: KeywordLine, expected_count: usize, names: &str) -> ParseError {
    let (command, actual_count) = (quote_excerpt(line.keyword), line.iter_fields().count());
    line.create_error(format!(
        "the command {command} has {actual_count} fields, expected {expected_count}: {names}"
    ))
}
