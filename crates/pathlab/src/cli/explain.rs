//! `pathlab explain`.

use anyhow::Result;
use clap::Args;
use itertools::Itertools;
use pathlab_core::{Cost, FixedPoint, Point, Query};
use pathlab_experiment::Unit;
use pathlab_formats::Source;
use pathlab_harness::{SearchEvent, SearchTrace};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::api::explain::{ExplainListener, ExplainOutput, ExplainRequest, SearchSummary, explain};
use crate::cli::exit_status::Outcome;
use crate::cli::output::{print_exclusions, print_written_files};
use crate::cli::progress::{print_import_summary, print_warnings};
use crate::registry::Registry;

// The size of the largest map that is drawn as text.
const MAX_TEXT_MAP_WIDTH: usize = 100;
const MAX_TEXT_MAP_HEIGHT: usize = 50;

/// The maximum number of expansions whose g, h and f `--json` prints for one search.
const MAX_JSON_EXPANSION_COUNT: usize = 10_000;

#[derive(Args, Default, Deserialize)]
#[serde(default)]
pub struct ExplainArguments {
    /// Print one line of JSON per solver, with its path and expansions
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    #[serde(flatten)]
    request: ExplainRequest,
}

pub struct ImportPrinter;

impl ExplainListener for ImportPrinter {
    fn on_map_imported(&self, source: &Source, import_summary: &str) {
        print_import_summary(source, import_summary);
    }
}

pub fn execute_explain(arguments: &ExplainArguments, registry: &Registry) -> Result<Outcome> {
    Ok(print_explain_output(&call_explain(arguments, registry)?, arguments))
}

pub fn call_explain(arguments: &ExplainArguments, registry: &Registry) -> Result<ExplainOutput> {
    Ok(explain(&arguments.request, registry, &ImportPrinter)?)
}

pub fn print_explain_output(output: &ExplainOutput, arguments: &ExplainArguments) -> Outcome {
    if arguments.json {
        for (trace, search) in output.explanation.traces.iter().zip(&output.searches) {
            print_stdout!("{}", convert_trace_to_json(trace, search, output.unit));
        }
    } else {
        print_optimum(output);
        print_searches(output);
    }
    print_warnings(&output.warnings);
    print_warnings(&output.list_trace_warnings());
    print_written_files(&output.written_files);
    print_exclusions(&output.excluded_solvers);
    Outcome::new(output.has_failed(), output.is_unchecked())
}

fn convert_trace_to_json(trace: &SearchTrace, search: &SearchSummary, unit: Option<Unit>) -> Value {
    let convert_cell = |cell: Point| json!([cell.x, cell.y]);
    let convert_point = |&point: &FixedPoint| {
        if point.is_integer() {
            convert_cell(point.round_to_point())
        } else {
            json!(point.to_f64())
        }
    };
    let cost = trace.validation.cost.map(Cost::to_f64);
    let mut object = json!({
        "algorithm": trace.name,
        "verdict": trace.validation.verdict,
        "cost": cost,
        "path": trace.polyline.iter().map(convert_point).collect_vec(),
    });
    object["expanded"] = trace.iter_expanded_cells().map(convert_cell).collect();
    let mut expansions = trace.log.iter_expansions();
    object["expansions"] =
        expansions.by_ref().take(MAX_JSON_EXPANSION_COUNT).map(convert_expansion_to_json).collect();
    object["are_expansions_truncated"] = json!(expansions.next().is_some());
    if let Some(unit) = unit {
        object["unit"] = json!(unit);
        object["world_length"] = json!(search.world_length);
        object["world_path"] = json!(search.world_path);
    }
    if unit == Some(Unit::Metre) {
        object["metres"] = json!(search.world_length);
    }
    object
}

/// A value that the solver did not report is NaN, which becomes `null`.
fn convert_expansion_to_json(event: &SearchEvent) -> Value {
    // A cast to `f64` would print 0.1 as 0.10000000149011612.
    let [g, h, f] = [event.g, event.h, event.f].map(|value| value.to_string().parse::<f64>().ok());
    let mut object = json!({ "x": event.cell.x, "y": event.cell.y, "g": g, "h": h, "f": f });
    if event.is_backward {
        object["is_backward"] = json!(true);
    }
    object
}

fn print_optimum(output: &ExplainOutput) {
    if let Some(changes) = &output.changes {
        print_stdout!("{changes}");
    }
    let (Query { start, goal }, grid, agent) =
        (output.problem.query, &output.problem.grid, output.agent);
    let agent_text = match agent.size {
        1 => String::new(),
        size => format!(" with a {size}x{size} agent"),
    };
    let conclusion = match output.explanation.optimum {
        Ok(Some(cost)) => format!("the optimum is {}", output.format_optimal_cost(cost)),
        Ok(None) => match [start, goal].into_iter().find(|&cell| !agent.fits_at(grid, cell)) {
            Some(cell) if grid.is_free(cell) => {
                format!("there is no path, since the agent does not fit at {cell}")
            }
            Some(cell) => format!("there is no path, since {cell} is blocked"),
            None => "there is no path".to_owned(),
        },
        Err(_) => "the oracle reached its limit, so the paths are compared only with each other"
            .to_owned(),
    };
    print_stdout!("From {start} to {goal}{agent_text}, {conclusion}.");
    if let Some(reference_cost) = output.problem.reference_cost
        && output.is_reference_correct == Some(false)
    {
        print_stdout!("The scenario's reference cost, {}, is wrong.", reference_cost.value);
    }
}

fn print_searches(output: &ExplainOutput) {
    let (plot, grid) = (output.build_plot(), &output.problem.grid);
    let fits_terminal = grid.width() <= MAX_TEXT_MAP_WIDTH && grid.height() <= MAX_TEXT_MAP_HEIGHT;
    if fits_terminal && let Some(rows) = plot.render_map_text() {
        print_stdout!("\n  {}", rows.join("\n  "));
    }
    for panel in &plot.panels {
        print_stdout!("\n{}\n  {}", panel.title, panel.notes.join("\n  "));
        if fits_terminal {
            print_stdout!("\n  {}", plot.render_panel_text(panel).join("\n  "));
        }
    }
    if fits_terminal {
        print_stdout!("\n{}", plot.format_text_legend());
    } else if output.written_files.is_empty() {
        print_stdout!("\nThe map is too large to draw here. For an image, add --out search.png");
    }
}
