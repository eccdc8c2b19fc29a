//! The page's tables of maps: a thumbnail, the fastest solver, and each solver's mean time.

use itertools::Itertools;
use minijinja::{Value, context};
use pathlab_analysis::metric::Measure;
use pathlab_analysis::results::QueryResult;
use pathlab_analysis::units::{Unit, format_count, format_plural, sanitize_text};
use pathlab_analysis::updates::count_updates;
use pathlab_experiment::{BuiltInMetric, Statistic};
use pathlab_records::MapInfo;
use rayon::prelude::*;

use crate::export::{encode_data_uri, encode_png};
use crate::search_plot::format_cost_bounds;
use crate::table::{NumericEntry, compute_entries};
use crate::view::View;

/// A map with a longer side than this, in cells, has a close-up beside its thumbnail.
const MAX_SIDE_WITHOUT_CLOSE_UP: usize = 128;
/// The side of a close-up, in cells.
const CLOSE_UP_SIDE: usize = 44;
/// With more joint fastest solvers than this, a row gives their number instead of their labels.
const MAX_LISTED_SOLVERS: usize = 3;

/// Builds the template context of the tables, with one row per map that has queries.
pub fn build_map_table_context(view: &View) -> Value {
    let time = Measure::from_known(view.results, BuiltInMetric::Time);
    let rows: Vec<_> = (view.results.group_queries_by_map().into_par_iter().enumerate())
        .filter(|(_, query_ids)| !query_ids.is_empty())
        .map(|(map_id, query_ids)| build_row_context(view, &time, map_id, &query_ids))
        .collect();
    let solver_labels = (view.solver_ids.iter())
        .map(|&solver_id| view.get_footnoted_label(solver_id, &[&time]))
        .collect_vec();
    context! {
        has_fastest_column => solver_labels.len() > 1 && view.results.is_timed(),
        is_timed => view.results.is_timed(),
        has_dynamic_map => view.results.has_dynamic_map(),
        has_suboptimal_paths => view.has_suboptimal_paths(),
        footnote => view.append_sampling_note(&view.format_footnote(&[&time])),
        solver_labels, rows,
    }
}

fn build_row_context(view: &View, time: &Measure, map_id: usize, query_ids: &[usize]) -> Value {
    let results = view.results;
    let mean_times = compute_entries(view, time, Statistic::Mean, query_ids);
    let build_cell_context = |(&solver_id, entry): (&usize, &NumericEntry)| {
        let solved_count =
            results.solvers[solver_id].count_queries(query_ids, QueryResult::is_solved);
        let complete_value = entry.value.filter(|_| entry.missing_count == 0);
        let solved_note = complete_value.is_none().then(|| {
            format!("{} of {} solved", format_count(solved_count), format_count(query_ids.len()))
        });
        context! {
            text => entry.value.map_or("–".to_owned(), |time_ns| Unit::Nanoseconds.format_value(time_ns)),
            is_best => entry.is_best,
            // A mean that omits queries has no sort value, and so sorts last.
            sort_value => complete_value,
            solved_note,
        }
    };
    let fastest_times_ns =
        mean_times.iter().filter(|entry| entry.is_best).filter_map(|entry| entry.value);
    let fastest_range_ns = fastest_times_ns.minmax().into_option();
    let (map, update_count) = (results.get_map_info(map_id), count_updates(results, query_ids));
    context! {
        map_id,
        name => view.get_map_label(map_id),
        dataset => sanitize_text(&results.datasets[results.maps[map_id].dataset_index]),
        query_count => format_count(query_ids.len()),
        update_count => (update_count > 0).then(|| format_plural(update_count, "update", "updates")),
        width => map.map(|map| map.width),
        height => map.map(|map| map.height),
        image_uri => map.and_then(encode_map_image).map(Value::from_safe_string),
        close_up_view_box => map.and_then(choose_close_up),
        cost_range => map.and_then(|map| map.cost_range).map(format_cost_bounds),
        fastest_time => fastest_range_ns.map_or("–".to_owned(), format_time_range),
        fastest_time_ns => fastest_range_ns.map(|(min_ns, _)| min_ns),
        fastest => describe_fastest_solvers(view, time, &mean_times, query_ids),
        cells => view.solver_ids.iter().zip(&mean_times).map(build_cell_context).collect_vec(),
    }
}

fn format_time_range((min_ns, max_ns): (f64, f64)) -> String {
    let times = [min_ns, max_ns].map(|time_ns| Unit::Nanoseconds.format_value(time_ns));
    // A line may break only between the two times.
    times.iter().dedup().map(|time| time.replace(' ', "\u{a0}")).join(" to ")
}

/// Names the solvers whose entries in `mean_times` are marked as best. Several solvers are a "tie" if
/// every pair is statistically equivalent, and otherwise "undecided".
fn describe_fastest_solvers(
    view: &View,
    time: &Measure,
    mean_times: &[NumericEntry],
    query_ids: &[usize],
) -> String {
    let fastest_ids = (view.solver_ids.iter().zip(mean_times))
        .filter(|(_, entry)| entry.is_best)
        .map(|(&solver_id, _)| solver_id)
        .collect_vec();
    let is_tie = (fastest_ids.iter().copied().array_combinations())
        .all(|pair| time.compare_solvers(pair, query_ids).is_tie());
    let outcome = if is_tie { "tie" } else { "undecided" };
    let labels = fastest_ids.iter().map(|&solver_id| view.get_solver_label(solver_id)).join(", ");
    match fastest_ids.len() {
        0 => "none".to_owned(),
        1 => labels,
        2..=MAX_LISTED_SOLVERS => format!("{outcome}: {labels}"),
        solver_count => format!("{outcome} among {solver_count}"),
    }
}

/// Returns the data URI of an image of `map`. A run of format version 1 has only a coarse preview.
fn encode_map_image(map: &MapInfo) -> Option<String> {
    // The URI is inserted without escaping, so the manifest's string must be validated.
    let is_base64 = |text: &&String| {
        text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
    };
    if let Some(encoded_png) = map.png_base64.as_ref().filter(is_base64) {
        return Some(format!("data:image/png;base64,{encoded_png}"));
    }
    let convert_to_grey = |digit: u8| [60 + digit.saturating_sub(b'0').min(9) * 21; 3];
    let pixels = map.preview.iter().flat_map(|row| row.bytes()).map(convert_to_grey);
    let png = encode_png(map.preview.first()?.len(), pixels, png::Compression::Balanced).ok()?;
    Some(encode_data_uri("png", &png))
}

/// For a large map, returns the SVG view box of a central region with both obstacles and free cells.
fn choose_close_up(map: &MapInfo) -> Option<String> {
    if map.width.max(map.height) <= MAX_SIDE_WITHOUT_CLOSE_UP || map.png_base64.is_none() {
        return None;
    }
    let (row_count, column_count) = (map.preview.len(), map.preview.first()?.len());
    let get_rank = |&(row, column): &(usize, usize)| {
        // Each digit of the preview is the free fraction of a block of cells, from 0 to 9.
        let free_ninths =
            map.preview[row].as_bytes().get(column).map_or(0, |digit| digit.saturating_sub(b'0'));
        let is_uniform = !(3..=8).contains(&free_ninths);
        let centre_distance = row.abs_diff(row_count / 2) + column.abs_diff(column_count / 2);
        (is_uniform, centre_distance)
    };
    let (row, column) = (0..row_count).cartesian_product(0..column_count).min_by_key(get_rank)?;
    let compute_start = |block_index: usize, block_count: usize, map_side: usize| {
        let centre = block_index * map_side / block_count;
        centre.saturating_sub(CLOSE_UP_SIDE / 2).min(map_side.saturating_sub(CLOSE_UP_SIDE))
    };
    let left = compute_start(column, column_count, map.width);
    let top = compute_start(row, row_count, map.height);
    Some(format!("{left} {top} {CLOSE_UP_SIDE} {CLOSE_UP_SIDE}"))
}
