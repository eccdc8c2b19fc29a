//! Patch files. The GPPC's `type patch` has one symbol per cell. The extension `type terrain-patch`
//! has one numeric cost per cell, as a map of `type terrain` does.

use pathlab_core::{CostRule, CostTable, Grid};

use crate::dynamic::fields::{KeywordLine, SizeLines, is_comment, report_missing_line};
use crate::error::{ParseError, quote_excerpt};
use crate::lines::{decode_text, enumerate_non_blank_lines};
use crate::memory::check_available_memory;
use crate::moving_ai::map_file::{append_costs, append_symbols, read_rows};

/// The patches take up to this many bytes per byte of the file.
const EXPANSION_FACTOR: usize = 12;

/// The content of a patch file.
pub struct PatchFile {
    /// The cells of each patch, by id.
    pub patches: Vec<Grid>,
    /// `Some` if the file is of `type terrain-patch`.
    pub cost_rule: Option<CostRule>,
    /// Whether each symbol occurs in a patch.
    pub is_symbol_used: [bool; 256],
}

/// Parses a patch file. With a `cost_table`, the patches have the costs of their symbols.
pub fn parse_patch_file(
    bytes: &[u8],
    cost_table: Option<&CostTable>,
) -> Result<PatchFile, ParseError> {
    check_available_memory("reading the patches", EXPANSION_FACTOR * bytes.len())?;
    let text = decode_text(bytes)?;
    let mut lines = enumerate_non_blank_lines(&text);
    let (count_line, cost_rule) = parse_header(&mut lines)?;
    let patch_count: usize = count_line.parse_integer("patch count", count_line.value)?;
    if cost_rule.is_some() && cost_table.is_some() {
        return Err(ParseError::new(
            "the patches specify their own costs, so --terrain is invalid",
        ));
    }

    let default_table = CostTable::default();
    let symbol_costs: [Option<f64>; 256] = std::array::from_fn(|symbol| {
        cost_table.unwrap_or(&default_table).get_symbol_cost(symbol as u8)
    });
    let get_symbol_cost = |symbol: u8| symbol_costs[usize::from(symbol)];
    let mut file = PatchFile { patches: Vec::new(), cost_rule, is_symbol_used: [false; 256] };
    while let Some(id_line) = read_keyword_line(&mut lines) {
        check_patch_id(id_line, file.patches.len(), patch_count)?;
        let (map_line_number, (width, height)) = parse_patch_size(&mut lines, id_line)?;
        if cost_rule.is_some() {
            let mut costs = Vec::new();
            read_rows(&mut lines, height, map_line_number, |row, y| {
                append_costs(&mut costs, row, y, width)
            })?;
            file.patches.push(Grid::with_costs(width, height, costs)?);
            continue;
        }

        let mut symbols = Vec::new();
        let is_valid = |symbol| get_symbol_cost(symbol).is_some();
        read_rows(&mut lines, height, map_line_number, |row, y| {
            append_symbols(&mut symbols, row, y, width, is_valid, |symbol| symbol)
        })?;
        for &symbol in &symbols {
            file.is_symbol_used[usize::from(symbol)] = true;
        }
        let costs = symbols.into_iter().map(|symbol| get_symbol_cost(symbol).unwrap_or(0.0));
        file.patches.push(match cost_table {
            Some(_) => Grid::with_costs(width, height, costs.collect())?,
            None => Grid::new(width, height, costs.map(|cost| cost > 0.0).collect())?,
        });
    }
    if file.patches.len() < patch_count {
        let actual_count = file.patches.len();
        let message = format!("the patch count is {patch_count}, but the file has {actual_count}");
        return Err(count_line.create_error(message));
    }
    Ok(file)
}

/// Returns the next line that is not a comment.
fn read_keyword_line<'a>(
    lines: &mut impl Iterator<Item = (usize, &'a str)>,
) -> Option<KeywordLine<'a>> {
    lines.find(|(_, line)| !is_comment(line)).map(KeywordLine::new)
}

/// Consumes `lines` up to and including the `patches` line. Returns that line and the cost rule.
fn parse_header<'a>(
    lines: &mut impl Iterator<Item = (usize, &'a str)>,
) -> Result<(KeywordLine<'a>, Option<CostRule>), ParseError> {
    let (mut has_type, mut cost_rule) = (false, None);
    while let Some(line) = read_keyword_line(lines) {
        if line.has_keyword("type") {
            has_type = true;
            cost_rule = line.value.eq_ignore_ascii_case("terrain-patch").then(CostRule::default);
            if cost_rule.is_none() && !line.value.eq_ignore_ascii_case("patch") {
                let file_type = quote_excerpt(line.value);
                let message = format!("the type is {file_type}, not 'patch' or 'terrain-patch'");
                return Err(line.create_error(message));
            }
        } else if line.has_keyword("rule") && cost_rule.is_some() {
            cost_rule = Some(line.value.parse().map_err(|error| line.create_error(error))?);
        } else if line.has_keyword("patches") {
            return has_type
                .ok_or_else(|| report_missing_line("type", line))
                .map(|()| (line, cost_rule));
        } else if has_type {
            return Err(line.create_keyword_error("'patches'"));
        }
        // Any other line before the type is a title.
    }
    let message = "the file has no complete header; expected 'type patch' and 'patches' lines";
    Err(ParseError::from_line(1, message))
}

/// Checks that `line` is `patch EXPECTED_ID`, and that the header's `patch_count` includes it.
fn check_patch_id(
    line: KeywordLine,
    expected_id: usize,
    patch_count: usize,
) -> Result<(), ParseError> {
    if !line.has_keyword("patch") {
        return Err(line.create_keyword_error("'patch' after the rows that the height declares"));
    }
    let patch_id: usize = line.parse_integer("patch id", line.value)?;
    if patch_id != expected_id {
        return Err(line.create_error(format!(
            "the patch id is {patch_id}, expected {expected_id}; ids are consecutive from 0"
        )));
    }
    if patch_id >= patch_count {
        let message = format!("there are more patches than the header's count of {patch_count}");
        return Err(line.create_error(message));
    }
    Ok(())
}

/// Consumes `lines` up to and including a patch's `map` line. Returns the number of that line, and
/// the patch's width and height.
fn parse_patch_size<'a>(
    lines: &mut impl Iterator<Item = (usize, &'a str)>,
    id_line: KeywordLine,
) -> Result<(usize, (usize, usize)), ParseError> {
    let mut size_lines = SizeLines::default();
    while let Some(line) = read_keyword_line(lines) {
        if line.has_keyword("map") {
            return Ok((line.line_number, size_lines.get_size(line)?));
        }
        if !size_lines.parse_line(line)? {
            return Err(line.create_keyword_error("'height', 'width' or 'map'"));
        }
    }
    Err(id_line.create_error("the file ends before the 'map' line of this patch"))
}
