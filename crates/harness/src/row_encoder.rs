//! Encodes a validated batch as rows of `results.csv` and `preparation.csv`.

use std::cell::LazyCell;
use std::time::Duration;

use itertools::{Itertools, izip};
use pathlab_core::{FixedPoint, Grid, Movement, Path, Verdict};
use pathlab_formats::Problem;
use pathlab_records::{Decimal, PreparationRow, ResultRow, Solution, encode_rows};
use pathlab_verify::{AnswerValidation, Counters, QueryValidation, count_turns, get_domain};

use crate::batch::Batch;
use crate::optimal_path::find_optimal_path;
use crate::plan::Plan;
use crate::settings::RunSettings;
use crate::solver::{AnswerResult, PreprocessingSummary, SolverList, get_update_time};

/// The maximum number of points in the `wrong_path` and `optimal_path` columns.
const MAX_PATH_POINTS: usize = 500;

pub struct RowEncoder<'a> {
    solvers: &'a SolverList,
    scenario_names: &'a [String],
    settings: &'a RunSettings,
}

/// The columns that are computed from an answer. A [`ResultRow`] borrows its text from here.
#[derive(Default)]
struct DerivedColumns {
    counters: String,
    solutions: String,
    wrong_path: String,
    wrong_step: String,
    collision_point: String,
    optimal_path: String,
    turn_count: Option<u64>,
}

impl<'a> RowEncoder<'a> {
    pub fn new(plan: &'a Plan, solvers: &'a SolverList, settings: &'a RunSettings) -> Self {
        Self { solvers, scenario_names: &plan.scenario_names, settings }
    }

    /// Encodes one row per query and solver, ordered by query and then by solver.
    /// `query_validations` has one element per query of `batch`.
    pub fn encode_result_rows(
        &self,
        batch: &Batch,
        grid: &Grid,
        query_validations: &[QueryValidation],
    ) -> Vec<u8> {
        let derived_columns = izip!(0.., batch.range.iter_problems(), query_validations)
            .map(|(query_index, problem, query_validation)| {
                let iter_results = || batch.iter_query_results(query_index);
                let optimal_path = LazyCell::new(|| {
                    let (agent, query) = (self.settings.agent, problem.query);
                    find_optimal_path(grid, agent, query, iter_results(), query_validation)
                });
                izip!(iter_results(), &query_validation.validations)
                    .map(|(result, validation)| {
                        let is_suboptimal = validation.verdict == Verdict::Suboptimal;
                        let optimal_path = if is_suboptimal { optimal_path.as_ref() } else { None };
                        self.derive_columns(grid, result, validation, optimal_path)
                    })
                    .collect_vec()
            })
            .collect_vec();

        let queries = izip!(0.., batch.range.iter_problems(), query_validations, &derived_columns);
        let rows = queries.flat_map(|(query_index, problem, query_validation, columns)| {
            let query_row = self.build_query_row(batch, problem, query_validation);
            let results = batch.iter_query_results(query_index);
            izip!(self.solvers, results, &query_validation.validations, columns).map(
                move |(solver, result, validation, columns)| ResultRow {
                    algorithm: &solver.get_profile().name,
                    ..self.add_answer_columns(&query_row, result, validation, columns)
                },
            )
        });
        encode_rows(rows, false)
    }

    fn derive_columns(
        &self,
        grid: &Grid,
        result: &AnswerResult,
        validation: &AnswerValidation,
        optimal_path: Option<&Path>,
    ) -> DerivedColumns {
        let answer = result.as_ref().ok();
        let movement = self.settings.agent.movement;
        let has_any_angle_path = movement == Movement::AnyAngle && validation.cost.is_some();
        let wrong_path =
            validation.verdict.is_wrong().then(|| validation.select_shown_answer(result).path);
        let solutions =
            validation.solutions.iter().filter(|_| self.settings.is_timed).map(|solution| {
                Solution {
                    time_ns: to_nanoseconds(solution.time),
                    cost: Decimal(solution.cost.to_f64()),
                }
            });
        DerivedColumns {
            counters: answer.map_or_default(|answer| format_custom_counters(&answer.counters)),
            solutions: solutions.format(" ").to_string(),
            wrong_path: wrong_path.map_or_default(|path| format_path(&path, validation.wrong_step)),
            wrong_step: validation.wrong_step.map_or_default(|(from, to)| {
                format!("{} {}", from.round_to_point(), to.round_to_point())
            }),
            collision_point: validation.collision_point.map_or_default(|point| point.to_string()),
            optimal_path: optimal_path.map_or_default(|path| format_path(path, None)),
            turn_count: answer
                .filter(|_| has_any_angle_path)
                .map(|answer| count_turns(&get_domain(movement).get_polyline(grid, answer))),
        }
    }

    /// Returns a row with only the columns that are the same for every solver.
    fn build_query_row<'row>(
        &'row self,
        batch: &'row Batch,
        problem: &Problem,
        validation: &QueryValidation,
    ) -> ResultRow<'row> {
        ResultRow {
            dataset: &batch.range.map.dataset,
            scenario: &self.scenario_names[problem.scenario_index as usize],
            map: &batch.range.map.name,
            query: problem.query_index,
            repeat: batch.range.repeat,
            start_x: problem.query.start.x,
            start_y: problem.query.start.y,
            goal_x: problem.query.goal.x,
            goal_y: problem.query.goal.y,
            line: problem.reference.map(|(line_number, _)| line_number),
            bucket: problem.bucket,
            octile_cost: problem.octile_cost.map(Decimal),
            published_cost: problem.reference.map(|(_, reference_cost)| reference_cost.value),
            published_ok: validation.is_reference_correct,
            optimal_cost: validation.optimum.map(|cost| Decimal(cost.to_f64())),
            settled_by: validation.optimum_source,
            necessary: validation.necessary_count,
            ..ResultRow::default()
        }
    }

    /// Returns a copy of `query_row` with the columns for one solver's result.
    fn add_answer_columns<'row>(
        &self,
        query_row: &ResultRow<'row>,
        result: &AnswerResult,
        validation: &'row AnswerValidation,
        columns: &'row DerivedColumns,
    ) -> ResultRow<'row> {
        // A late answer has no measurements, like a search that was interrupted at the timeout.
        let answer = result.as_ref().ok().filter(|_| validation.verdict != Verdict::Timeout);
        let counters = answer.map(|answer| &answer.counters);
        let timed_answer = answer.filter(|_| self.settings.is_timed);
        let usage = timed_answer.map_or_default(|answer| answer.usage);
        ResultRow {
            verdict: validation.verdict,
            detail: &validation.detail,
            cost: validation.cost.map(|cost| Decimal(cost.to_f64())),
            time_ns: timed_answer.map(|answer| to_nanoseconds(answer.time)),
            update_ns: get_update_time(result)
                .filter(|_| self.settings.is_timed)
                .map(to_nanoseconds),
            expanded: counters.and_then(|counters| counters.expanded),
            generated: counters.and_then(|counters| counters.generated),
            list_steps: counters.and_then(|counters| counters.list_steps),
            counters: &columns.counters,
            memory_bytes: usage.memory_bytes,
            stalled_ns: usage.preempted_time.map(to_nanoseconds),
            round_trip_ns: usage.round_trip_time.map(to_nanoseconds),
            wrong_path: &columns.wrong_path,
            wrong_step: &columns.wrong_step,
            collision_point: &columns.collision_point,
            optimal_path: &columns.optimal_path,
            turns: columns.turn_count,
            first_moves_ns: timed_answer.and(validation.first_moves_time).map(to_nanoseconds),
            solutions: &columns.solutions,
            ..*query_row
        }
    }

    /// Encodes one row per solver if `batch` is the first of its map in its repeat, and otherwise
    /// none. `get_summary` takes a solver's index, and returns `None` if its preprocessing failed.
    pub fn encode_preprocessing_rows(
        &self,
        batch: &Batch,
        get_summary: impl Fn(usize) -> Option<PreprocessingSummary>,
    ) -> Vec<u8> {
        if !batch.range.is_first_of_map {
            return Vec::new();
        }
        let rows = self.solvers.iter().enumerate().map(|(solver_index, solver)| {
            let summary = get_summary(solver_index);
            let timed = summary.filter(|_| self.settings.is_timed);
            PreparationRow {
                dataset: &batch.range.map.dataset,
                map: &batch.range.map.name,
                repeat: batch.range.repeat,
                algorithm: &solver.get_profile().name,
                time_ns: timed.map(|summary| to_nanoseconds(summary.time)),
                includes_overhead: timed.map(|summary| summary.includes_process_overhead),
                index_bytes: summary.and_then(|summary| summary.index_bytes),
                threads: timed.and_then(|summary| summary.thread_count),
            }
        });
        encode_rows(rows, false)
    }
}

/// Formats the custom counters as `NAME=N NAME=N ...`, with `_` for each separator in a name.
fn format_custom_counters(counters: &Counters) -> String {
    let is_separator = |character: char| character == '=' || character.is_whitespace();
    let format_counter =
        |(name, count): &(String, u64)| format!("{}={count}", name.replace(is_separator, "_"));
    counters.custom.iter().map(format_counter).join(" ")
}

/// Formats the endpoints and turning points of `path`. A long path is truncated to
/// [`MAX_PATH_POINTS`] points around `wrong_step`.
fn format_path(path: &Path, wrong_step: Option<(FixedPoint, FixedPoint)>) -> String {
    let points = path.iter_turning_points().collect_vec();
    let nearest_index = wrong_step.and_then(|(step_start, _)| {
        points
            .iter()
            .position_min_by_key(|point| point.get_sorted_deltas(step_start.round_to_point()))
    });
    let first_index = nearest_index.unwrap_or(0).saturating_sub(MAX_PATH_POINTS / 2);
    points.iter().skip(first_index).take(MAX_PATH_POINTS).join(" ")
}

fn to_nanoseconds(duration: Duration) -> u64 {
    duration.as_nanos() as u64
}
