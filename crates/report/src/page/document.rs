//! Builds the context of the template `page.html`, and renders it.

use std::path::Path;

use itertools::Itertools;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context};
use pathlab_analysis::results::Results;
use pathlab_analysis::units::{Unit, sanitize_text};
use pathlab_experiment::Preset;

use crate::chart::ChartFormat;
use crate::contents::{OutputFile, RenderedOutput, Section};
use crate::error::RenderError;
use crate::export::encode_data_uri;
use crate::messages::failures::describe_query;
use crate::page::failures::build_failure_context;
use crate::page::maps::build_map_table_context;
use crate::page::run_metadata::build_run_contexts;
use crate::render::RenderedFigure;
use crate::report::Report;
use crate::table::Table;

const SLOWEST_QUERIES_PER_SOLVER: usize = 3;
/// With more solvers or data sets than this, the title gives their number instead of their names.
const MAX_TITLE_NAMES: usize = 4;

/// Renders the page of `report`, with `figures` and `tables` embedded.
pub fn render_page(
    report: &Report,
    figures: &[RenderedOutput<RenderedFigure>],
    tables: &[RenderedOutput<Table>],
) -> Result<String, RenderError> {
    let Report { results, status, .. } = report;
    let featured_index = select_featured_figure(report, figures);
    let figure_contexts: Vec<_> = (figures.iter().enumerate())
        .map(|(index, figure)| build_figure_context(figure, Some(index) == featured_index))
        .try_collect()?;
    let failures = status.failure_groups.iter().map(|group| build_failure_context(results, group));
    let context = context! {
        title => format_title(results),
        status => context! {
            headline => &status.headline,
            notes => status.notes.clone(),
            is_ok => status.is_ok,
            has_failed => status.has_failed,
        },
        has_update_times => results.has_update_times,
        conclusions => report.list_conclusions(),
        caveats => report.list_caveats(),
        warnings => report.list_warnings(),
        figures => figure_contexts,
        tables => tables.iter().map(build_table_context).collect_vec(),
        map_table => build_map_table_context(&report.create_full_view()),
        failures => failures.collect_vec(),
        slowest_queries => list_slowest_queries(results),
        runs => build_run_contexts(results),
        style => Value::from_safe_string(include_str!("page.css").into()),
        script => Value::from_safe_string(include_str!("page.js").into()),
    };
    let mut environment = Environment::new();
    // The compiler cannot check the template, so a missing field must fail rather than render empty.
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    // The `.html` extension enables auto-escaping.
    Ok(environment.render_named_str("page.html", include_str!("page.html"), context)?)
}

/// Returns the index of the figure to show at the top of the page.
fn select_featured_figure(
    report: &Report,
    figures: &[RenderedOutput<RenderedFigure>],
) -> Option<usize> {
    let find_figure = |stem: &str| {
        figures.iter().position(|figure| figure.files[0].0.get_stem() == Path::new(stem))
    };
    if report.status.has_failed || report.status.is_unchecked {
        return find_figure("agreement");
    }
    let is_single_algorithm =
        report.results.solvers.iter().map(|solver| &solver.info.spec.name).all_equal();
    // The suboptimality chart exists only if some path is suboptimal.
    find_figure("suboptimality")
        .or_else(|| figures.iter().position(|figure| figure.section == Section::Custom))
        .or_else(|| find_figure("parameter").filter(|_| is_single_algorithm))
        .or_else(|| ["speedup", "time-by-length", "agreement"].into_iter().find_map(find_figure))
}

/// Builds a figure's context, with one layout for wide screens and one for narrow screens.
fn build_figure_context(
    figure: &RenderedOutput<RenderedFigure>,
    is_featured: bool,
) -> Result<Value, RenderError> {
    let RenderedFigure { chart, svg, .. } = &figure.content;
    let wide_svg = match figure.section {
        Section::Custom => svg.clone(),
        _ => chart.render_svg(ChartFormat::new_uncaptioned(Preset::Page))?,
    };
    let narrow_svg = chart.render_svg(ChartFormat::new_uncaptioned(Preset::Column))?;
    Ok(context! {
        section => Serde(figure.section),
        title => sanitize_text(&chart.title),
        note => sanitize_text(&chart.note),
        wide_uri => embed_file("svg", wide_svg.as_bytes()),
        narrow_uri => embed_file("svg", narrow_svg.as_bytes()),
        files => list_downloads(&figure.files),
        is_featured,
    })
}

fn build_table_context(table: &RenderedOutput<Table>) -> Value {
    context! {
        section => Serde(table.section),
        table => Serde(table.content.join_pair_names()),
        files => list_downloads(&table.files),
    }
}

fn list_downloads(files: &[(OutputFile, Vec<u8>)]) -> Vec<Value> {
    let build_context = |(file, bytes): &(OutputFile, Vec<u8>)| {
        context! {
            name => file.name.to_string_lossy(),
            stem => file.get_stem().to_string_lossy(),
            format => file.format,
            uri => embed_file(file.format, bytes),
        }
    };
    files.iter().map(build_context).collect()
}

/// Returns a data URI, which contains no character that needs HTML escaping.
fn embed_file(extension: &str, bytes: &[u8]) -> Value {
    Value::from_safe_string(encode_data_uri(extension, bytes))
}

/// Returns "RUNS: SOLVERS on DATA SETS".
fn format_title(results: &Results) -> String {
    let run_labels =
        (0..results.runs.len()).map(|index| results.format_run_label(index)).join(" and ");
    if results.is_empty() {
        return sanitize_text(&run_labels);
    }
    let summarise_names = |names: Vec<&String>, plural_noun: &str| match names.len() {
        0..=MAX_TITLE_NAMES => names.iter().join(", "),
        name_count => format!("{name_count} {plural_noun}"),
    };
    let solver_names = results.solvers.iter().map(|solver| &solver.name).collect();
    let solvers = summarise_names(solver_names, "solvers");
    let datasets = summarise_names(results.datasets.iter().collect(), "data sets");
    sanitize_text(&format!("{run_labels}: {solvers} on {datasets}"))
}

/// Lists the slowest solved queries of each solver, in descending order of time.
fn list_slowest_queries(results: &Results) -> Vec<Value> {
    let mut contexts = Vec::new();
    for solver in &results.solvers {
        let slowest_queries = (solver.query_results.iter().enumerate())
            .filter_map(|(query_id, result)| Some((query_id, result.get_solved_time_ns()?)))
            .k_largest_by(SLOWEST_QUERIES_PER_SOLVER, |a, b| a.1.total_cmp(&b.1));
        contexts.extend(slowest_queries.map(|(query_id, time_ns)| {
            let update_ns = solver[query_id].get_update_time_ns();
            context! {
                solver => sanitize_text(&solver.name),
                update_time => update_ns.map(|time_ns| Unit::Nanoseconds.format_value(time_ns)),
                time => Unit::Nanoseconds.format_value(time_ns),
                details => Serde(describe_query(results, query_id)),
            }
        }));
    }
    contexts
}
