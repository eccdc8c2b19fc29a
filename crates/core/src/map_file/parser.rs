//! Converts the text of a `.map` file to a [`Grid`].

use std::path::Path;

use crate::map_file::error::{MapError, MapErrorKind, MapFileError};
use crate::map_file::header::{Header, parse_header};
use crate::map_file::rows::{append_costs, append_symbols, read_rows};
use crate::{CostTable, Grid};

impl Grid {
    /// Parses the text of a Moving AI `.map` file, of `type octile` or `type terrain`.
    ///
    /// ```
    /// use pathlab_core::Grid;
    /// let grid = Grid::from_map_text("type octile\nheight 1\nwidth 3\nmap\n.T.\n")?;
    /// assert_eq!(grid, Grid::from_rows(&[".#."])?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_map_text(text: &str) -> Result<Self, MapError> {
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
        MapParser::new(lines.filter(|(_, line)| !line.is_empty()), text.len())?.parse_grid()
    }

    /// Reads a `.map` file in UTF-8. See [`Self::from_map_text`].
    pub fn from_map_file(path: impl AsRef<Path>) -> Result<Self, MapFileError> {
        let path = path.as_ref();
        let bytes =
            std::fs::read(path).map_err(|error| MapFileError::Io { path: path.into(), error })?;
        Self::from_map_text(&String::from_utf8_lossy(&bytes))
            .map_err(|error| MapFileError::InvalidContent { path: path.into(), error })
    }
}

/// A map whose header has been parsed.
pub struct MapParser<'a, L> {
    /// The header.
    pub header: Header<'a>,
    lines: L,
    text_length: usize,
}

impl<'a, L: Iterator<Item = (usize, &'a str)>> MapParser<'a, L> {
    /// Parses the header. `lines` are the numbered, trimmed and non-blank lines of a text of
    /// `text_length` bytes.
    pub fn new(mut lines: L, text_length: usize) -> Result<Self, MapError> {
        Ok(Self { header: parse_header(&mut lines)?, lines, text_length })
    }

    /// Parses the rows. Symbols have their standard meanings.
    pub fn parse_grid(self) -> Result<Grid, MapError> {
        let Header { width, height, cost_rule, .. } = self.header;
        let grid = if let Some(cost_rule) = cost_rule {
            let costs = self.parse_rows(append_costs)?;
            Grid::with_costs(width, height, costs).map(|grid| grid.under(cost_rule))
        } else {
            let is_free = |symbol| contains_branchless(CostTable::FREE_SYMBOLS, symbol);
            let is_valid =
                |symbol| is_free(symbol) | contains_branchless(CostTable::BLOCKED_SYMBOLS, symbol);
            Grid::new(width, height, self.parse_cells(is_valid, is_free)?)
        };
        Ok(grid.expect("the parser has checked the size and every cell"))
    }

    /// Returns the result of `convert_symbol` for each cell, in row-major order.
    pub fn parse_cells<T>(
        self,
        is_valid: impl Fn(u8) -> bool + Copy,
        convert_symbol: impl Fn(u8) -> T + Copy,
    ) -> Result<Vec<T>, MapError> {
        self.parse_rows(|cells, row, y, width| {
            append_symbols(cells, row, y, width, is_valid, convert_symbol)
        })
    }

    /// Calls `append_row(cells, row, y, width)` for each row.
    fn parse_rows<T>(
        mut self,
        append_row: impl Fn(&mut Vec<T>, &str, usize, usize) -> Result<(), MapErrorKind>,
    ) -> Result<Vec<T>, MapError> {
        let Header { width, height, last_line_number, .. } = self.header;
        // The header may overstate the size, so the length of the text bounds the allocation.
        let mut cells = Vec::with_capacity((width * height).min(self.text_length));
        read_rows(&mut self.lines, height, last_line_number, |row, y| {
            append_row(&mut cells, row, y, width)
        })?;
        if let Some((line_number, _)) = self.lines.next() {
            return Err(MapError {
                line_number,
                kind: MapErrorKind::ExtraRow { expected: height },
            });
        }
        Ok(cells)
    }
}

/// Unlike `contains`, this has no early exit, so a loop over a row compiles to vector instructions.
#[inline]
fn contains_branchless(symbols: &[u8], symbol: u8) -> bool {
    symbols.iter().map(|&candidate| u8::from(candidate == symbol)).sum::<u8>() > 0
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAP: &str = "type octile\nheight 2\nwidth 3\nmap\n.T.\nG.@\n";

    #[test]
    fn from_map_text_accepts_byte_order_mark_and_crlf() {
        let text = format!("\u{feff}{}", MAP.replace('\n', "\r\n"));
        assert_eq!(Grid::from_map_text(&text), Ok(Grid::from_rows(&[".#.", "..#"]).unwrap()));
    }

    #[test]
    fn map_error_has_line_number_and_cause() {
        for (old, new, expected) in [
            (MAP, "", "line 1: the file is empty"),
            ("height 2", "height x", "line 2: height 'x' is not"),
            ("width 3", "width 99999", "line 3: a 99999x2 map is too large"),
            (".T.", ".é.", "line 5: unknown terrain symbol 'é' at column 2"),
            ("G.@", "G.", "line 6: the row has 2 cells"),
            ("G.@\n", "", "line 6: the file ends after 1 rows"),
            ("G.@", "G.@\n\n...", "line 8: there are more rows"),
            ("octile", "terrain", "line 5: '.T.' is neither 0"),
        ] {
            let message = Grid::from_map_text(&MAP.replace(old, new)).unwrap_err().to_string();
            assert!(message.starts_with(expected), "{message}");
        }
    }

    #[test]
    fn from_map_file_reads_file_and_reports_its_path() {
        let path = std::env::temp_dir().join(format!("pathlab-core-{}.map", std::process::id()));
        let format_error = || Grid::from_map_file(&path).unwrap_err().to_string();
        std::fs::write(&path, MAP).unwrap();
        assert_eq!(Grid::from_map_file(&path).unwrap().count_free_cells(), 4);
        std::fs::write(&path, b"\xff\x00").unwrap();
        assert!(format_error().starts_with(&format!("{} line 1: ", path.display())));
        std::fs::remove_file(&path).unwrap();
        assert!(format_error().starts_with(&format!("{}: ", path.display())));
    }
}
