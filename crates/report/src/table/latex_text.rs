//! Converts text to LaTeX: escaping, the user's TeX labels, width estimates and line wrapping.

use std::collections::HashMap;

use itertools::Itertools;
use pathlab_analysis::units::{OVERHEAD_MARKER, SELF_TIMED_MARKER};

use crate::table::model::PAIR_SEPARATOR;

/// The maximum width of one line of a row label or a header.
pub const MAX_LINE_WIDTH_EM: f64 = 12.0;
pub const THIN_SPACE: char = '\u{2009}';
/// The non-ASCII letters that pdfLaTeX typesets without extra packages.
const ACCENTED_LETTERS: &str =
    "àáâãäåæçèéêëìíîïñòóôõöøùúûüýÿßÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝčćěłńřśšžźżőű";

/// A word or a line, with its plain text for width estimates.
#[derive(Clone)]
pub struct Span {
    text: String,
    pub latex: String,
}

impl Span {
    fn from_text(text: &str) -> Self {
        Self { text: text.to_owned(), latex: escape_latex(text) }
    }

    /// The width in em, without trailing spaces.
    pub fn estimate_width(&self) -> f64 {
        estimate_text_width(self.text.trim_end())
    }
}

/// Splits `text` after punctuation or, within a word wider than a line, at every character. A label
/// that is a key of `tex_by_label` is one word.
pub fn split_words(text: &str, tex_by_label: &HashMap<String, String>) -> Vec<Span> {
    let mut words = Vec::new();
    for mut remainder in text.split_inclusive(PAIR_SEPARATOR) {
        if let Some((label, tex)) = find_leading_label(remainder, tex_by_label) {
            // The braces limit the scope of a declaration such as `\bfseries`.
            words.push(Span { text: label.clone(), latex: format!("{{{tex}}}") });
            remainder = &remainder[label.len()..];
        }
        for word in remainder.split_inclusive([' ', ':', '_', '-', '/', ',']) {
            if estimate_text_width(word) <= MAX_LINE_WIDTH_EM {
                words.push(Span::from_text(word));
            } else {
                words.extend(word.split_inclusive(|_| true).map(Span::from_text));
            }
        }
    }
    words
}

/// The entry of `tex_by_label` whose label is all of `text`, apart from what a table appends to a
/// label: parameters, a footnote symbol, or the separator of a pair.
fn find_leading_label<'a>(
    text: &str,
    tex_by_label: &'a HashMap<String, String>,
) -> Option<(&'a String, &'a String)> {
    const SUFFIX_STARTS: [&str; 4] = [" (", SELF_TIMED_MARKER, OVERHEAD_MARKER, PAIR_SEPARATOR];
    let is_label_suffix = |suffix: &str| {
        suffix.is_empty() || SUFFIX_STARTS.iter().any(|start| suffix.starts_with(start))
    };
    (tex_by_label.iter())
        .filter(|(label, _)| text.strip_prefix(label.as_str()).is_some_and(is_label_suffix))
        .max_by_key(|(label, _)| label.len())
}

/// Joins `words` into lines of at most `max_width_em`. A wider word has its own line.
pub fn wrap_words(words: &[Span], max_width_em: f64) -> Vec<Span> {
    let join_words = |line: Span, word: Span| {
        let joined =
            Span { text: line.text.clone() + &word.text, latex: line.latex.clone() + &word.latex };
        if joined.estimate_width() <= max_width_em { Ok(joined) } else { Err((line, word)) }
    };
    let lines = words.iter().cloned().coalesce(join_words);
    lines.map(|line| Span { latex: line.latex.trim().to_owned(), ..line }).collect()
}

/// An upper bound in em on the width of `text` in 8-point Computer Modern, which is wider than Times.
pub fn estimate_text_width(text: &str) -> f64 {
    let get_character_width = |character: char| match character {
        THIN_SPACE => 0.18,
        'i' | 'l' | 'j' | '.' | ',' | ':' | ';' | '!' | '\'' => 0.33,
        ' ' | '-' | 'f' | 't' | 'r' | 's' | 'I' | '(' | ')' | '[' | ']' => 0.43,
        '0'..='9' | 'a' | 'c' | 'e' | 'g' | 'o' | 'z' | '–' | '/' | '*' => 0.54,
        'M' | 'W' => 1.1,
        'A'..='Z' | 'm' | 'w' | '%' | '#' | '&' | '@' | '=' | '+' | '<' | '>' | '×' | '±' | '≥' => {
            0.89
        }
        _ if character.is_ascii() || "µ†‡•".contains(character) => 0.64,
        _ if ACCENTED_LETTERS.contains(character) => 1.0,
        // pdfLaTeX shows any other character as its code point: see `escape_latex`.
        _ => 5.6,
    };
    text.chars().map(get_character_width).sum()
}

pub fn escape_latex(text: &str) -> String {
    let escape_character = |character: char| match character {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{character}"),
        '\\' => "\\textbackslash{}".to_owned(),
        '~' => "\\textasciitilde{}".to_owned(),
        '^' => "\\textasciicircum{}".to_owned(),
        '<' => "\\textless{}".to_owned(),
        '>' => "\\textgreater{}".to_owned(),
        '|' => "\\textbar{}".to_owned(),
        'µ' => "$\\mu$".to_owned(),
        '†' => "$^\\dagger$".to_owned(),
        '‡' => "$^\\ddagger$".to_owned(),
        '•' => "$\\bullet$".to_owned(),
        '×' => "$\\times$".to_owned(),
        THIN_SPACE => "\\,".to_owned(),
        '±' => "$\\pm$".to_owned(),
        '≥' => "$\\geq$".to_owned(),
        '–' => "--".to_owned(),
        // Without braces, these would be arguments of a preceding `\\`, or form ligatures.
        '[' | '*' | '-' | '`' => format!("{{{character}}}"),
        _ if character.is_ascii() || ACCENTED_LETTERS.contains(character) => character.to_string(),
        // pdfLaTeX fails on a character without a glyph. Only the Unicode engines define \Uchar.
        _ => format!(
            "\\ifdefined\\Uchar {character}\\else{{[}}U+{:04X}]\\fi{{}}",
            u32::from(character)
        ),
    };
    text.chars().map(escape_character).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn latex_escape_neutralises_commands_and_unsupported_characters() {
        assert_eq!(escape_latex("a_b%c \\input{x}"), "a\\_b\\%c \\textbackslash{}input\\{x\\}");
        assert_eq!(escape_latex("é庭"), "é\\ifdefined\\Uchar 庭\\else{[}U+5EAD]\\fi{}");
    }

    fn wrap_label(text: &str) -> Vec<String> {
        let tex_by_label = HashMap::from([("A*".to_owned(), "A$^*$".to_owned())]);
        let lines = wrap_words(&split_words(text, &tex_by_label), MAX_LINE_WIDTH_EM);
        lines.into_iter().map(|line| line.latex).collect()
    }

    #[test]
    fn wrap_breaks_long_label_without_losing_characters() {
        assert_eq!(
            wrap_label("astar:weight=1.5:ties=oldest"),
            ["astar:weight=1.5:", "ties=oldest"]
        );
        assert_eq!(wrap_label(&"W".repeat(25)), [10, 10, 5].map(|count| "W".repeat(count)));
    }

    #[test]
    fn tex_replaces_only_complete_label() {
        assert_eq!(wrap_label("HPA* vs. A*†"), ["HPA{*} vs. {A$^*$}$^\\dagger$"]);
        assert_eq!(wrap_label("A* (w=2) vs. A*x"), ["{A$^*$} (w=2) vs. A{*}x"]);
    }
}
