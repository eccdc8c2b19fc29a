//! Applies `--columns`: selects and orders the value columns of a table by name.

use itertools::Itertools;

use crate::error::TableError;
use crate::table::model::{Column, Table};

/// Keeps the label columns, and the value columns in `requested_names`, or all if it is empty.
pub fn select_columns(mut table: Table, requested_names: &[String]) -> Result<Table, TableError> {
    if requested_names.is_empty() {
        return Ok(table);
    }
    let value_columns = table.columns.split_off(table.label_column_count);
    let known_names = list_column_names(&value_columns);
    for name in requested_names.iter().unique_by(|name| normalize_name(name)) {
        let Some(index) =
            known_names.iter().position(|known_name| *known_name == normalize_name(name))
        else {
            return Err(TableError::UnknownColumn { name: name.clone(), known_names });
        };
        table.columns.push(value_columns[index].clone());
    }
    Ok(table)
}

/// Whether `requested_names` includes the column with `header`.
pub fn is_column_selected(header: &str, requested_names: &[String]) -> bool {
    requested_names.iter().any(|name| normalize_name(name) == normalize_name(header))
}

/// A repeated header, such as "95% interval", is prefixed with that of the preceding column.
fn list_column_names(columns: &[Column]) -> Vec<String> {
    let names = columns.iter().map(|column| normalize_name(&column.header)).collect_vec();
    let counts = names.iter().counts();
    let qualify_name = |(index, name): (usize, &String)| {
        if index > 0 && counts[name] > 1 {
            format!("{}-{name}", names[index - 1])
        } else {
            name.clone()
        }
    };
    names.iter().enumerate().map(qualify_name).collect()
}

/// Converts "Pareto front" to `pareto-front`, and "cost / optimum" to `cost-optimum`. Keeps `+` and
/// `*`, which distinguish solvers.
fn normalize_name(header: &str) -> String {
    let is_separator =
        |character: char| !character.is_alphanumeric() && !"+*.=:".contains(character);
    header.to_lowercase().split(is_separator).filter(|word| !word.is_empty()).join("-")
}
