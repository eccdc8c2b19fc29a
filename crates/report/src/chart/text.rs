//! Measures, truncates and wraps text.

use std::sync::Once;

use pathlab_analysis::units::sanitize_text;
use pathlab_experiment::Typeface;
use plotters::style::{FontDesc, FontFamily, FontStyle, register_font};

use crate::export::{FONT_FAMILY, SERIF_FONT_FAMILY};

/// plotters divides a font's size by this factor when it writes SVG.
const PLOTTERS_FONT_SCALE: f64 = 1.24;
/// Longer text is always truncated, which bounds the number of measurements.
const MAX_CHARACTERS: usize = 200;
/// The start of the CJK blocks of Unicode.
const FIRST_WIDE_CHARACTER: char = '\u{2e80}';
/// A word that is wider than a line is preferably broken after one of these.
const WORD_SEPARATORS: [char; 5] = [':', '-', '_', '/', '='];

/// An embedded font at one size. All lengths are in drawing units.
#[derive(Clone, Copy)]
pub struct FontMetrics {
    /// The length of one em.
    pub size: f64,
    pub typeface: Typeface,
}

impl FontMetrics {
    /// Creates the sans-serif font of `size`.
    pub const fn new(size: f64) -> Self {
        Self { size, typeface: Typeface::Sans }
    }

    pub fn to_plotters_font(self) -> FontDesc<'static> {
        static REGISTRATION: Once = Once::new();
        REGISTRATION.call_once(|| {
            for (family, font_data) in [
                (FONT_FAMILY, dejavu::sans::regular()),
                (SERIF_FONT_FAMILY, dejavu::serif_condensed::regular()),
            ] {
                assert!(register_font(family, FontStyle::Normal, font_data).is_ok());
            }
        });
        let family = match self.typeface {
            Typeface::Sans => FONT_FAMILY,
            Typeface::Serif => SERIF_FONT_FAMILY,
        };
        FontDesc::new(FontFamily::Name(family), self.size * PLOTTERS_FONT_SCALE, FontStyle::Normal)
    }

    /// Returns the distance between the lines of a wrapped label, which is tighter than in prose.
    pub fn get_label_spacing(self) -> f64 {
        1.1 * self.size
    }

    pub fn get_line_height(self) -> f64 {
        1.35 * self.size
    }

    pub fn measure_width(self, text: &str) -> f64 {
        let width = self.to_plotters_font().box_size(text).map_or(0, |(width, _)| width);
        // The font has no CJK glyphs, and a viewer's fallback glyphs are wider than its placeholder.
        let wide_count =
            text.chars().filter(|&character| character >= FIRST_WIDE_CHARACTER).count();
        f64::from(width) + 0.4 * self.size * wide_count as f64
    }

    /// Returns the width of the widest of `lines`.
    pub fn measure_max_width<'a>(self, lines: impl IntoIterator<Item = &'a String>) -> f64 {
        lines.into_iter().map(|line| self.measure_width(line)).fold(0.0, f64::max)
    }

    /// Shortens `text` to `max_width` with an ellipsis in the middle, because long names usually
    /// differ at their ends.
    pub fn truncate_text(self, text: &str, max_width: f64) -> String {
        let characters: Vec<_> = sanitize_text(text).chars().collect();
        let elide_middle = |kept_count: usize| -> String {
            let prefix = &characters[..kept_count.div_ceil(2)];
            let suffix = &characters[characters.len() - kept_count / 2..];
            let ellipsis = (kept_count < characters.len()).then_some(&'…');
            prefix.iter().chain(ellipsis).chain(suffix).collect()
        };
        (0..=characters.len().min(MAX_CHARACTERS))
            .rev()
            .map(elide_middle)
            .find(|candidate| self.measure_width(candidate) <= max_width)
            .unwrap_or_default()
    }

    /// Breaks `text` into lines of at most `max_width`, at whitespace where possible.
    pub fn wrap_text(self, text: &str, max_width: f64) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for word in sanitize_text(text).split_whitespace() {
            match lines.last_mut() {
                Some(line) if self.measure_width(&format!("{line} {word}")) <= max_width => {
                    *line = format!("{line} {word}");
                }
                _ => lines.extend(self.split_word(word, max_width)),
            }
        }
        lines
    }

    /// Splits `word` into parts of at most `max_width`, and of at least one character.
    fn split_word(self, mut word: &str, max_width: f64) -> Vec<String> {
        let mut parts = Vec::new();
        while !word.is_empty() {
            let overflow = word.char_indices().skip(1).find(|&(index, character)| {
                self.measure_width(&word[..index + character.len_utf8()]) > max_width
            });
            let part_length = overflow.map_or(word.len(), |(index, _)| {
                word[..index].rfind(WORD_SEPARATORS).map_or(index, |separator| separator + 1)
            });
            parts.push(word[..part_length].to_owned());
            word = &word[part_length..];
        }
        parts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrap_text_breaks_long_words_and_keeps_every_character() {
        let font = FontMetrics::new(64.0);
        let lines = font.wrap_text("over astar:weight=1.5", font.measure_width("weight=1.5"));
        assert_eq!(lines, ["over", "astar:", "weight=1.5"]);
        assert_eq!(font.wrap_text("µs†", 0.0), ["µ", "s", "†"]);
    }
}
