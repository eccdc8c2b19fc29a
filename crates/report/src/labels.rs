//! Resolves `--label` and `--tex-label`, and derives plain text from TeX.

use std::collections::HashMap;

use itertools::Itertools;
use pathlab_analysis::results::Results;
use pathlab_analysis::units::sanitize_text;
use pathlab_experiment::StyleOptions;

use crate::error::ViewError;
use crate::name_resolution::split_assignment;

/// The plain text of the TeX commands that are common in algorithm names.
#[rustfmt::skip]
const SYMBOLS: [(&str, &str); 15] = [
    ("ast", "*"), ("star", "*"), ("times", "×"), ("pm", "±"), ("infty", "∞"),
    ("alpha", "α"), ("beta", "β"), ("delta", "δ"), ("epsilon", "ε"), ("varepsilon", "ε"),
    ("theta", "θ"), ("Theta", "Θ"), ("lambda", "λ"), ("mu", "µ"), ("phi", "φ"),
];
/// The font declarations, which have neither an argument nor any text.
const DECLARATIONS: [&str; 12] = [
    "bf", "bfseries", "em", "it", "itshape", "rm", "sc", "scshape", "sf", "sffamily", "tt",
    "ttfamily",
];

/// The user's labels.
pub struct Labels<'a> {
    /// The plain text, by solver, data set or map name.
    pub label_by_name: HashMap<&'a str, String>,
    /// The TeX that replaces a plain text in LaTeX output.
    pub tex_by_label: HashMap<String, String>,
}

/// Collects the labels of `styles`, of which the later overrides the earlier.
pub fn resolve_labels<'a>(
    results: &Results,
    styles: [&'a StyleOptions; 2],
) -> Result<Labels<'a>, ViewError> {
    let (mut label_by_name, mut tex_by_name) = (HashMap::new(), HashMap::new());
    for style in styles {
        for assignment in &style.label {
            let (name, text) = split_assignment(results, assignment)?;
            label_by_name.insert(name, text.to_owned());
            tex_by_name.remove(name);
        }
        for assignment in &style.tex_label {
            let (name, tex) = split_assignment(results, assignment)?;
            check_tex_syntax(tex)
                .map_err(|reason| ViewError::InvalidTexLabel { tex: sanitize_text(tex), reason })?;
            tex_by_name.insert(name, tex);
        }
    }
    let mut tex_by_label = HashMap::new();
    for (name, tex) in tex_by_name {
        let text = label_by_name.entry(name).or_insert_with(|| {
            Some(strip_tex_markup(tex)).filter(|text| !text.is_empty()).unwrap_or(name.to_owned())
        });
        if tex_by_label.insert(text.clone(), tex.to_owned()).is_some_and(|other| other != tex) {
            return Err(ViewError::AmbiguousTexLabel(text.clone()));
        }
    }
    Ok(Labels { label_by_name, tex_by_label })
}

/// Rejects the errors whose effect would extend beyond the label's cell.
fn check_tex_syntax(tex: &str) -> Result<(), &'static str> {
    if tex.contains(char::is_control) {
        return Err("it has a control character; in TOML, write TeX in single quotes");
    }
    let (mut brace_depth, mut is_math_mode) = (0_usize, false);
    let mut characters = tex.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => _ = characters.next().ok_or("it ends with a backslash")?,
            '{' => brace_depth += 1,
            '}' => brace_depth = brace_depth.checked_sub(1).ok_or("it has an unmatched }")?,
            '$' => is_math_mode = !is_math_mode,
            '%' | '&' | '#' => return Err("%, & and # need a backslash"),
            _ => {}
        }
    }
    match (brace_depth, is_math_mode) {
        (0, false) => Ok(()),
        (0, true) => Err("it has an unmatched $"),
        _ => Err("it has an unmatched {"),
    }
}

/// Approximates the typeset text of `tex`. An unknown command without an argument becomes its name.
fn strip_tex_markup(tex: &str) -> String {
    let mut text = String::new();
    let mut characters = tex.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '$' | '^' | '_' | '{' | '}' => {}
            '~' => text.push(' '),
            '\\' => {
                let name: String =
                    characters.peeking_take_while(char::is_ascii_alphabetic).collect();
                // Empty braces only end the command's name.
                let has_argument =
                    matches!(characters.clone().next_array(), Some(['{', next]) if next != '}');
                if name.is_empty() {
                    match characters.next() {
                        Some(' ' | ',' | ';' | '\\') => text.push(' '),
                        escaped => {
                            text.extend(escaped.filter(|&escaped| "#$%&_{}".contains(escaped)));
                        }
                    }
                } else if let Some((_, symbol)) =
                    SYMBOLS.iter().find(|(command, _)| *command == name)
                {
                    text += symbol;
                } else if !has_argument && !DECLARATIONS.contains(&name.as_str()) {
                    text += &name;
                }
            }
            _ => text.push(character),
        }
    }
    text.split_whitespace().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_text_omits_markup_and_keeps_symbols() {
        let labels = [r"A$^*$", r"\textsc{Anya}~16", r"{\sc wA}$^\ast_{\epsilon}$", r"\jps{}\_2"];
        assert_eq!(labels.map(strip_tex_markup), ["A*", "Anya 16", "wA*ε", "jps_2"]);
    }

    #[test]
    fn syntax_check_rejects_unbalanced_tex_and_accepts_escapes() {
        for tex in ["A$^*", "{A", "}A{", "5%", "A & B", "A\\", "\textsc{A}"] {
            assert!(check_tex_syntax(tex).is_err(), "{tex}");
        }
        assert_eq!(check_tex_syntax(r"\{\$5\% \textbf{A$^{*}$}"), Ok(()));
    }
}
