//! Splits the lines of a scenario file and a patch file into fields.

use std::str::FromStr;

use crate::error::{ParseError, quote_excerpt};
use crate::lines::enumerate_non_blank_lines;

/// A line that starts with a keyword, such as `height 20` or `Q 0 1 1 5 5 -1`.
#[derive(Clone, Copy)]
pub struct KeywordLine<'a> {
    /// The 1-based line number.
    pub line_number: usize,
    pub keyword: &'a str,
    /// The text after the keyword and its delimiter.
    pub value: &'a str,
    /// `None` for whitespace.
    delimiter: Option<char>,
}

impl<'a> KeywordLine<'a> {
    /// The character that follows the keyword is the line's delimiter.
    pub fn new((line_number, line): (usize, &'a str)) -> Self {
        let is_punctuation = |c: char| matches!(c, ',' | ';' | '|' | ':' | '=');
        let keyword_end = line.find(|c: char| c.is_whitespace() || is_punctuation(c));
        let (keyword, remainder) = line.split_at(keyword_end.unwrap_or(line.len()));
        let remainder = remainder.trim_start();
        let value = remainder.strip_prefix(is_punctuation).unwrap_or(remainder);
        let delimiter = remainder.chars().next().filter(|c| matches!(c, ',' | ';' | '|'));
        Self { line_number, keyword: trim_field(keyword), value: trim_field(value), delimiter }
    }

    pub fn has_keyword(self, keyword: &str) -> bool {
        self.keyword.eq_ignore_ascii_case(keyword)
    }

    /// Iterates over the fields after the keyword.
    pub fn iter_fields(self) -> impl Iterator<Item = &'a str> {
        let is_delimiter = move |c: char| self.delimiter.map_or(c.is_whitespace(), |own| c == own);
        self.value.split(is_delimiter).map(trim_field).filter(|field| !field.is_empty())
    }

    /// Parses `field` as an integer, which may end in `.0`. `name` identifies it in an error.
    pub fn parse_integer<T: FromStr>(self, name: &str, field: &str) -> Result<T, ParseError> {
        field.trim_suffix(".0").parse().map_err(|_| {
            let field = quote_excerpt(field);
            self.create_error(format!("{name} {field} is not an integer in the valid range"))
        })
    }

    pub fn create_error(self, message: impl std::fmt::Display) -> ParseError {
        ParseError::from_line(self.line_number, message)
    }

    /// Creates the error for a line that has another keyword than the `expected` ones.
    pub fn create_keyword_error(self, expected: &str) -> ParseError {
        self.create_error(format!("expected {expected}, but found {}", quote_excerpt(self.keyword)))
    }
}

fn trim_field(field: &str) -> &str {
    field.trim().trim_matches('"')
}

/// Whether `line` is a comment, as in a static scenario.
pub fn is_comment(line: &str) -> bool {
    line.starts_with('#') || line.starts_with("//")
}

/// Yields the lines of `text` that are neither blank nor comments.
pub fn iter_keyword_lines(text: &str) -> impl Iterator<Item = KeywordLine<'_>> {
    enumerate_non_blank_lines(text).filter(|(_, line)| !is_comment(line)).map(KeywordLine::new)
}

/// The `height` and `width` lines of a header, which may be in either order.
#[derive(Default)]
pub struct SizeLines {
    width: Option<usize>,
    height: Option<usize>,
}

impl SizeLines {
    /// Records `line` if it is one of the two, and returns whether it is.
    pub fn parse_line(&mut self, line: KeywordLine) -> Result<bool, ParseError> {
        if line.has_keyword("width") {
            self.width = Some(line.parse_integer("width", line.value)?);
        } else if line.has_keyword("height") {
            self.height = Some(line.parse_integer("height", line.value)?);
        } else {
            return Ok(false);
        }
        if let (Some(width), Some(height)) = (self.width, self.height) {
            pathlab_core::Grid::check_size(width, height)
                .map_err(|error| line.create_error(error))?;
        }
        Ok(true)
    }

    /// Returns the width and the height. `last_line` is the line that ends the header.
    pub fn get_size(&self, last_line: KeywordLine) -> Result<(usize, usize), ParseError> {
        let report_missing = |name| report_missing_line(name, last_line);
        let width = self.width.ok_or_else(|| report_missing("width"))?;
        Ok((width, self.height.ok_or_else(|| report_missing("height"))?))
    }
}

/// Creates the error for a header that ends at `last_line` without a line for `keyword`.
pub fn report_missing_line(keyword: &str, last_line: KeywordLine) -> ParseError {
    let last_keyword = last_line.keyword;
    last_line.create_error(format!("the header has no {keyword} line before '{last_keyword}'"))
}
