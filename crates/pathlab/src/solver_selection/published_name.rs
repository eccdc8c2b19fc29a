//! The name in the literature of each built-in algorithm, which depends on its parameters and on
//! the problem.

use std::collections::BTreeMap;

use pathlab_core::{Algorithm, Movement, Value};
use pathlab_experiment::ParameterSetting;

/// The value of each parameter, by name.
pub type ParameterSettings = BTreeMap<String, ParameterSetting>;

/// Returns the value of every parameter of `algorithm`, including the defaults.
pub fn list_parameter_settings(algorithm: &impl Algorithm) -> ParameterSettings {
    let convert_value = |value| match value {
        Value::Number(number) => ParameterSetting::Number(number),
        Value::Choice(choice) => ParameterSetting::Choice(choice.to_owned()),
    };
    let parameters = algorithm.parameters().into_iter();
    parameters
        .map(|parameter| (parameter.name.to_owned(), convert_value(parameter.value)))
        .collect()
}

/// Returns the published name of the built-in algorithm `name` with `settings`, under `movement`,
/// on a map that `has_terrain` or is uniform-cost. Returns `None` for any other `name`.
pub fn format_published_name(
    name: &str,
    settings: &ParameterSettings,
    movement: Movement,
    has_terrain: bool,
) -> Option<String> {
    let has_choice = |parameter: &str, choice: &str| {
        settings.get(parameter) == Some(&ParameterSetting::Choice(choice.to_owned()))
    };
    let is_above = |parameter: &str, threshold: f64| matches!(settings.get(parameter), Some(&ParameterSetting::Number(value)) if value > threshold);
    let (has_weight, has_landmarks) = (is_above("weight", 1.0), is_above("landmarks", 0.0));
    let is_pruned = !has_choice("prune", "false");

    let base_name = match name {
        "astar" | "astar-bucket" if has_choice("heuristic", "zero") && !has_landmarks => {
            return Some("Dijkstra's algorithm".to_owned());
        }
        "astar" | "astar-bucket" if has_weight => "Weighted A*",
        "naive-4" | "naive" | "astar-textbook" | "astar" | "astar-bucket" | "petgraph" => "A*",
        "dijkstra" => "Dijkstra's algorithm",
        "jps-textbook" => "JPS",
        "jps" | "jps-plus" if has_terrain => "Weighted JPS",
        "jps" | "jps-smoothed" if is_pruned => "JPS (B+P)",
        "jps" | "jps-smoothed" => "JPS (B)",
        "jps-plus" if is_pruned => "JPS+ (P)",
        "jps-plus" => "JPS+",
        "subgoal" => "Simple subgoal graph",
        "ch" => "Contraction hierarchy",
        "hub-labels" => "Hub labelling",
        "cpd" => "CPD",
        "hpa" => "HPA*",
        "ara" => "ARA*",
        "fringe" => "Fringe Search",
        "ida" => "IDA*",
        "canonical" => "Canonical A*",
        "bae" => "BAE*",
        "nbs" => "NBS",
        "bfs" => "Breadth-first search",
        "greedy" => "Greedy best-first search",
        "dstar-lite" => "D* Lite",
        "lpa-star" => "LPA*",
        "theta" => "Theta*",
        "lazy-theta" => "Lazy Theta*",
        "polyanya" => "Polyanya",
        _ => return None,
    };
    let extensions = [
        (has_weight && !matches!(base_name, "Weighted A*" | "ARA*"), "a heuristic weight"),
        (has_landmarks, "landmarks (ALT)"),
        (has_choice("bounding", "reachable") && !has_terrain, "reachability bounding boxes"),
        (has_choice("bounding", "optimal"), "goal bounding"),
        (name == "hpa" && has_choice("smooth", "true"), "path smoothing"),
        (name == "ida", "a transposition table"),
        (name == "jps-smoothed", "string pulling"),
        (name == "petgraph" && movement == Movement::AnyAngle, "a visibility graph"),
    ];
    let extensions: Vec<_> =
        extensions.into_iter().filter_map(|(is_used, text)| is_used.then_some(text)).collect();
    Some(if extensions.is_empty() {
        base_name.to_owned()
    } else {
        format!("{base_name} with {}", extensions.join(" and "))
    })
}

#[cfg(test)]
mod tests {
    use pathlab_core::Moves;
    use pathlab_experiment::SolverSpec;

    use super::*;
    use crate::registry::Registry;

    const OCTILE: Movement = Movement::Steps(Moves::Octile);

    #[test]
    fn published_name_depends_on_parameters_and_terrain() {
        for (spec, has_terrain, expected) in [
            ("jps", false, "JPS (B+P)"),
            ("jps:prune=false", false, "JPS (B)"),
            ("jps:prune=false", true, "Weighted JPS"),
            ("jps:weight=2", false, "JPS (B+P) with a heuristic weight"),
            ("jps-plus:table=distances", false, "JPS+ (P)"),
            ("jps-plus:prune=false", false, "JPS+"),
            ("jps-plus:bounding=reachable", false, "JPS+ (P) with reachability bounding boxes"),
            ("jps-plus:bounding=optimal", false, "JPS+ (P) with goal bounding"),
            ("hpa:smooth=false", false, "HPA*"),
            ("ara:weight=2", false, "ARA*"),
            ("astar:weight=1", true, "A*"),
            ("astar:weight=2:landmarks=4", false, "Weighted A* with landmarks (ALT)"),
            ("astar:weight=2:heuristic=zero", false, "Dijkstra's algorithm"),
            ("astar:landmarks=4:heuristic=zero", false, "A* with landmarks (ALT)"),
        ] {
            let spec = SolverSpec::from(spec);
            let actual =
                format_published_name(&spec.name, &spec.infer_settings(), OCTILE, has_terrain);
            assert_eq!(actual.as_deref(), Some(expected), "{spec}");
        }
    }

    #[test]
    fn manual_lists_published_name_of_every_built_in_algorithm() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/algorithms.md");
        let manual = std::fs::read_to_string(path).unwrap().replace('\\', "");
        for entry in Registry::built_in().entries {
            let (name, settings) =
                (entry.algorithm.name(), list_parameter_settings(&entry.algorithm));
            let published_name = format_published_name(&name, &settings, OCTILE, false).unwrap();
            let is_listed = manual.lines().any(|row| {
                row.contains(&format!("`{name}`")) && row.contains(&format!("| {published_name} |"))
            });
            assert!(is_listed, "docs/algorithms.md has no row that calls {name} {published_name}");
        }
    }
}
