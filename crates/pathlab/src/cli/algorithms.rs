//! `pathlab algorithms`.

use clap::Args;
use itertools::Itertools;
use pathlab_core::{Algorithm, AnyAlgorithm, CostRule, Movement, Moves, Promise};
use pathlab_report::Table;
use serde_json::{Value, json};

use crate::cli::exit_status::Outcome;
use crate::registry::{DefaultUse, Registry, RegistryEntry};
use crate::solver_selection::{format_published_name, list_parameter_settings};

const TABLE_HEADERS: [&str; 7] =
    ["name", "published name", "description", "default", "bound", "moves", "terrain"];

#[derive(Args)]
pub struct AlgorithmsArguments {
    /// Print a JSON array
    #[arg(long)]
    json: bool,
}

pub fn print_algorithms(arguments: &AlgorithmsArguments, registry: &Registry) -> Outcome {
    let entries = registry.entries.iter();
    if arguments.json {
        let objects = entries.map(convert_to_json);
        print_stdout!("{:#}", objects.collect::<Value>());
    } else {
        print_stdout!("{}", Table::from_text_rows(&TABLE_HEADERS, entries.map(format_table_row)));
        print_parameters(registry);
    }
    Outcome::Passed
}

fn format_table_row(entry: &RegistryEntry) -> Vec<String> {
    let (movements, bounds) = list_movements_and_bounds(&entry.algorithm);
    let cost_rules = list_cost_rules(&entry.algorithm);
    let terrain_support = match cost_rules.len() {
        0 => "no".to_owned(),
        rule_count if rule_count == CostRule::ALL.len() => "yes".to_owned(),
        _ => cost_rules.join(", "),
    };
    let default_use = match entry.default_use {
        DefaultUse::Never => "no",
        DefaultUse::DynamicMaps => "if dynamic",
        DefaultUse::Always => "yes",
    };
    vec![
        entry.algorithm.name(),
        format_default_published_name(entry).unwrap_or_default(),
        entry.description.to_owned(),
        default_use.to_owned(),
        bounds
            .iter()
            .dedup()
            .map(|bound| pathlab_report::format_bound(&bound.to_string()).to_owned())
            .join(", "),
        movements.iter().join(", "),
        terrain_support,
    ]
}

/// Prints each distinct parameter once, with the algorithms that have it.
fn print_parameters(registry: &Registry) {
    print_stdout!(
        "\nParameters are written as in astar:weight=1.5:ties=oldest. astar:weight=1/1.5/2 runs three solvers."
    );
    let mut declarations = Vec::new();
    for RegistryEntry { algorithm, .. } in &registry.entries {
        for parameter in algorithm.parameters() {
            let description = format!(
                "{}: {}\n  values  {}; by default {}",
                parameter.name, parameter.description, parameter.values, parameter.value
            );
            declarations.push((description, algorithm.name()));
        }
    }
    for description in declarations.iter().map(|(description, _)| description).unique() {
        let owners = declarations.iter().filter(|(declared, _)| declared == description);
        print_stdout!("\n{description}\n  for     {}", owners.map(|(_, name)| name).join(", "));
    }
}

/// The name in the literature of a built-in algorithm with its default parameters, on a
/// uniform-cost map.
fn format_default_published_name(entry: &RegistryEntry) -> Option<String> {
    let (name, settings) = (entry.algorithm.name(), list_parameter_settings(&entry.algorithm));
    format_published_name(&name, &settings, Moves::Octile.into(), false)
        .filter(|_| entry.is_built_in)
}

fn convert_to_json(entry: &RegistryEntry) -> Value {
    let algorithm = &entry.algorithm;
    let (movements, bounds) = list_movements_and_bounds(algorithm);
    let parameters = algorithm.parameters().into_iter().map(|parameter| {
        json!({
            "name": parameter.name,
            "meaning": parameter.description,
            "values": parameter.values.to_string(),
            "default": parameter.value.to_string(),
        })
    });
    json!({
        "name": algorithm.name(),
        "published_name": format_default_published_name(entry),
        "moves": movements.into_iter().map(Movement::get_name).collect_vec(),
        "cost_rules": list_cost_rules(algorithm),
        "optimal": bounds.iter().all(|&bound| bound == Promise::Optimal),
        "parameters": parameters.collect_vec(),
    })
}

/// The supported movement models, and the suboptimality bound under each.
fn list_movements_and_bounds(algorithm: &AnyAlgorithm) -> (Vec<Movement>, Vec<Promise>) {
    let capabilities = algorithm.get_capabilities();
    Movement::iter_all()
        .filter_map(|movement| Some((movement, capabilities.get_bound(movement)?)))
        .unzip()
}

fn list_cost_rules(algorithm: &AnyAlgorithm) -> Vec<String> {
    let rules = CostRule::ALL.into_iter().filter(|&rule| algorithm.supports_cost_rule(rule));
    rules.map(|rule| rule.to_string()).collect()
}
