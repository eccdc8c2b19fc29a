//! The headline and the notes that state whether a run's answers are correct.

use itertools::Itertools;
use pathlab_analysis::path_quality::is_unbounded;
use pathlab_analysis::results::{Results, Run, SolverResults};
pub use pathlab_analysis::status::RunVerdict;
use pathlab_analysis::status::{RunValidation, UncheckedReason};
use pathlab_analysis::units::{format_count, format_plural, format_query_count, sanitize_text};
use pathlab_core::{OptimumSource, Verdict};
use pathlab_records::file_names;
use serde::Serialize;

use crate::messages::captions::describe_sampling;
use crate::messages::failures::{FailureGroup, list_failure_groups};
use crate::messages::verdicts::{SolverVerdict, list_solver_verdicts};

/// The verdict on a whole run, with its explanation.
#[derive(Serialize)]
#[allow(clippy::struct_excessive_bools)]
pub struct RunStatus {
    /// The first word of `headline`.
    pub verdict: RunVerdict,
    /// Whether the verdict is `Ok`, and no solver timed out or exceeded its budget.
    pub is_ok: bool,
    /// Whether an answer is wrong, or a reference cost is wrong without `--ignore-reference`.
    pub has_failed: bool,
    /// Whether too few queries were answered, or too few optimal costs are known.
    pub is_unchecked: bool,
    /// Whether the run is a shard, or lacks rows.
    pub is_partial: bool,
    /// Whether `check` created every run.
    pub is_untimed: bool,
    /// The verdict as a sentence.
    pub headline: String,
    /// The evidence for the verdict, and the counts of rows that are not `ok`.
    pub notes: Vec<String>,
    /// The wrong answers, followed by the wrong reference costs.
    pub failure_groups: Vec<FailureGroup>,
    /// The verdict on each solver. It is not serialized, since its commands are not redacted.
    #[serde(skip)]
    pub solver_verdicts: Vec<SolverVerdict>,
}

impl RunStatus {
    pub(crate) fn from_results(results: &Results) -> Self {
        let validation = RunValidation::from_results(results);
        let verdict = validation.verdict;
        Self {
            verdict,
            is_ok: verdict == RunVerdict::Ok && describe_unanswered(results).is_none(),
            has_failed: matches!(verdict, RunVerdict::Wrong | RunVerdict::Refuted),
            is_unchecked: !validation.unchecked_reasons.is_empty(),
            is_partial: results.runs.iter().any(Run::has_missing_rows)
                || results.iter_manifests().any(|manifest| manifest.shard.is_some()),
            is_untimed: (results.runs.iter())
                .all(|run| run.manifest.as_ref().is_some_and(|manifest| !manifest.is_timed)),
            solver_verdicts: list_solver_verdicts(results),
            headline: sanitize_text(&format_headline(results, &validation)),
            notes: list_notes(results, &validation),
            failure_groups: list_failure_groups(results, &validation.failing_reference_indices),
        }
    }
}

fn format_headline(results: &Results, validation: &RunValidation) -> String {
    let describe_answers = || {
        format!(
            "{}.{}",
            describe_agreement(results),
            describe_unanswered(results).unwrap_or_default()
        )
    };
    match validation.verdict {
        RunVerdict::Ok => format!("OK: {}", describe_answers()),
        RunVerdict::Wrong => format!(
            "WRONG: {} of {} got a wrong answer.",
            format_count(validation.wrong_count),
            format_query_count(results.queries.len())
        ),
        RunVerdict::Refuted => format!(
            "REFUTED: {} wrong. The error is in the scenario, not in a solver; --ignore-reference ignores it.",
            format_plural(
                validation.refuted_count,
                "reference cost in a scenario is",
                "reference costs in the scenarios are"
            )
        ),
        RunVerdict::Partial if results.is_empty() => {
            "PARTIAL: the run stopped before its first row.".to_owned()
        }
        RunVerdict::Partial => format!("PARTIAL: {}", describe_answers()),
        RunVerdict::Unchecked => {
            let reasons = validation.unchecked_reasons.iter();
            format!(
                "UNCHECKED: {}.",
                reasons.map(|reason| describe_unchecked_reason(results, reason)).join("; ")
            )
        }
        RunVerdict::Empty => "EMPTY: this shard has no query.".to_owned(),
    }
}

fn list_notes(results: &Results, validation: &RunValidation) -> Vec<String> {
    let RunValidation { verdict, refuted_count, .. } = *validation;
    let mut notes = results.runs.iter().filter_map(describe_missing_rows).collect_vec();
    let has_optimal_costs = results.queries.iter().any(|query| query.optimal_cost.get().is_some());
    if verdict == RunVerdict::Refuted || verdict == RunVerdict::Unchecked && has_optimal_costs {
        notes.push(format!("Apart from that, {}.", describe_agreement(results)));
    }
    let agent_note = describe_agent_size(results);
    let invalid_query_cause = match agent_note {
        Some(_) => "the agent does not fit at an endpoint",
        None => "an endpoint is on a blocked cell",
    };
    notes.extend(agent_note);
    notes.extend(describe_sampling(results));
    notes.extend(
        results.iter_excluded_solvers().map(|solver| format!("Not run: {}.", solver.reason)),
    );
    if refuted_count > 0 && verdict != RunVerdict::Refuted {
        let costs = format_plural(refuted_count, "reference cost", "reference costs");
        notes.push(format!("The oracle refutes {costs} in the scenarios."));
    }
    notes.extend(describe_shards(results));
    notes.extend(describe_optimum_sources(results));
    notes.extend(list_scenario_notes(results));
    let solvers = results.solvers.iter();
    notes.extend(solvers.filter_map(|solver| describe_failures(solver, invalid_query_cause)));
    notes.iter().map(|note| sanitize_text(note)).collect()
}

/// Returns `None` if every run is for an agent of size 1.
fn describe_agent_size(results: &Results) -> Option<String> {
    let sizes = (results.iter_manifests())
        .map(|manifest| manifest.options.config.solvers.get_agent_size())
        .unique()
        .collect_vec();
    let size_text = sizes.iter().map(|size| format!("{size}x{size}")).join(" or ");
    (sizes.iter().any(|&size| size > 1))
        .then(|| format!("The agent is {size_text} cells, and is located by its top left cell."))
}

/// Returns `None` if `run` has all its rows. The text is not sanitised.
pub(super) fn describe_missing_rows(run: &Run) -> Option<String> {
    let manifest = run.manifest.as_ref().filter(|_| run.has_missing_rows())?;
    let (actual, expected) =
        (format_count(run.row_count), format_count(manifest.row_count as usize));
    if manifest.is_complete {
        let path = run.directory.join(file_names::RESULTS);
        return Some(format!(
            "Rows are missing: {} has {actual} of the {expected} that the run wrote.",
            path.display()
        ));
    }
    let can_resume = run.directory.join(file_names::EXPERIMENT).exists();
    let hint = if can_resume { " Finish it with --resume." } else { "" };
    Some(format!("The run is incomplete: it has {actual} of its {expected} rows.{hint}"))
}

/// A sentence, with a leading space, that names each solver that timed out or exceeded its budget.
fn describe_unanswered(results: &Results) -> Option<String> {
    let describe_solver = |solver: &SolverResults| {
        let attempted_results =
            solver.query_results.iter().filter(|result| result.is_solved() || result.has_failed());
        let verdict_counts = attempted_results.clone().filter_map(|result| result.verdict).counts();
        let clauses = [(Verdict::Timeout, "timed out on"), (Verdict::Skipped, "skipped")]
            .iter()
            .filter_map(|(verdict, verb)| {
                Some(format!("{verb} {}", format_count(*verdict_counts.get(verdict)?)))
            })
            .join(" and ");
        let queries = format_query_count(attempted_results.count());
        (!clauses.is_empty()).then(|| format!("{} {clauses} of its {queries}", solver.name))
    };
    let descriptions = results.solvers.iter().filter_map(describe_solver).join("; ");
    (!descriptions.is_empty()).then(|| format!(" But {descriptions}."))
}

fn describe_shards(results: &Results) -> Option<String> {
    let shards = results.iter_manifests().filter_map(|manifest| manifest.shard).join(", ");
    (!shards.is_empty()).then(|| {
        format!("This covers shard {shards} of a run; `merge` checks and joins all of its shards.")
    })
}

fn describe_unchecked_reason(results: &Results, reason: &UncheckedReason) -> String {
    match *reason {
        UncheckedReason::Unanswered { solver_index, unanswered_count, query_count } => {
            let (name, queries) =
                (&results.solvers[solver_index].name, format_query_count(query_count));
            if unanswered_count == query_count {
                format!("{name} answered none of its {queries}")
            } else {
                format!(
                    "{name} left {} of its {queries} unanswered",
                    format_count(unanswered_count)
                )
            }
        }
        UncheckedReason::ExcludedSolver(ref name) => format!("{name} was not run"),
        UncheckedReason::UnknownOptimum(query_count) => {
            format!(
                "the oracle reached its limit, so the optimum of {} is not known",
                format_query_count(query_count)
            )
        }
        UncheckedReason::NoAnswers => {
            format!("none of {} got an answer", format_query_count(results.queries.len()))
        }
    }
}

/// A clause that states how far the solvers agree, given that no answer is wrong.
fn describe_agreement(results: &Results) -> String {
    let Results { solvers, queries, .. } = results;
    let iter_answers = |query_index: usize| {
        solvers.iter().map(move |solver| &solver[query_index]).filter(|result| result.is_solved())
    };
    let validated_indices =
        queries.iter().positions(|query| query.optimum_source != Some(OptimumSource::Unfinished));
    let answer_count_histogram =
        validated_indices.clone().map(|index| iter_answers(index).count()).counts();
    let count_queries = |min_answer_count: usize| -> usize {
        let bins = answer_count_histogram
            .iter()
            .filter(|&(&answer_count, _)| answer_count >= min_answer_count);
        bins.map(|(_, query_count)| query_count).sum()
    };
    let (answered_count, cross_checked_count) = (count_queries(1), count_queries(2));
    let [answered, cross_checked] = [answered_count, cross_checked_count]
        .map(|count| format!("{} of {}", format_count(count), format_query_count(queries.len())));

    let tolerance = results.get_tolerance();
    let are_all_optimal = validated_indices.clone().all(|index| {
        iter_answers(index)
            .all(|result| result.cost.is_same_cost(queries[index].optimal_cost, tolerance))
    });
    let predicate = describe_cost_agreement(results, are_all_optimal);
    match &solvers[..] {
        _ if answered_count == 0 => "there is no answer to validate".to_owned(),
        [solver] => format!("no wrong answer from {} on {answered}", solver.name),
        _ if cross_checked_count == 0 => {
            format!("no wrong answer on {answered}, but none was answered by two solvers")
        }
        _ if count_queries(solvers.len()) == answered_count => {
            format!("all {} solvers {predicate} on {cross_checked}", solvers.len())
        }
        _ if cross_checked_count == answered_count => {
            format!("the solvers that answered {predicate} on {cross_checked}")
        }
        _ => format!(
            "the solvers that answered {predicate} on {cross_checked}; {} more got only one answer",
            format_count(answered_count - cross_checked_count)
        ),
    }
}

/// The predicate of the clause that [`describe_agreement`] builds.
fn describe_cost_agreement(results: &Results, are_all_optimal: bool) -> String {
    let tolerance = results.get_tolerance();
    let unbounded_names = (0..results.solvers.len())
        .filter(|&index| is_unbounded(results, index))
        .map(|index| &results.solvers[index].name)
        .join(", ");
    match are_all_optimal {
        true if tolerance > 0.0 => {
            format!("agree on the optimal cost, within a relative tolerance of {tolerance:e},")
        }
        true => "agree on the optimal cost".to_owned(),
        false if unbounded_names.is_empty() => {
            "return valid paths, each within its suboptimality bound,".to_owned()
        }
        false => format!("return valid paths (with no suboptimality bound for {unbounded_names})"),
    }
}

fn describe_optimum_sources(results: &Results) -> Option<String> {
    let source_counts = results.queries.iter().filter_map(|query| query.optimum_source).counts();
    let describe_source = |(source, query_count)| {
        let evidence = match source {
            OptimumSource::Oracle => "the oracle",
            OptimumSource::Published => "the published reference cost",
            OptimumSource::Agreement => "the agreement of two or more solvers",
            OptimumSource::Stated => {
                "the scenario's reference cost (not a known publication: pathlab's JPS may have written it)"
            }
            OptimumSource::Alone => "only one built-in algorithm",
            OptimumSource::Unfinished => "nothing (the oracle reached its limit)",
        };
        format!("{evidence} for {}", format_query_count(query_count))
    };
    let sources = source_counts.into_iter().sorted().map(describe_source).join(", and by ");
    (!sources.is_empty()).then(|| format!("The optimum is confirmed by {sources}."))
}

/// The number of the solver's queries with each verdict other than `ok`, worst verdict first.
fn describe_failures(solver: &SolverResults, invalid_query_cause: &str) -> Option<String> {
    let verdicts = solver.query_results.iter().filter_map(|result| result.verdict);
    let verdict_counts = verdicts.filter(|&verdict| verdict != Verdict::Ok).counts();
    let describe_verdict = |(verdict, query_count)| {
        let cause = describe_verdict_cause(solver, verdict, invalid_query_cause)
            .map_or_default(|cause| format!(" ({cause})"));
        format!("{} {verdict}{cause}", format_count(query_count))
    };
    let descriptions = verdict_counts.into_iter().sorted().rev().map(describe_verdict).join(", ");
    (!descriptions.is_empty()).then(|| format!("{}: {descriptions}.", solver.name))
}

fn describe_verdict_cause(
    solver: &SolverResults,
    verdict: Verdict,
    invalid_query_cause: &str,
) -> Option<String> {
    const SAMPLING_CAUSE: &str = "the algorithm is quadratic, so it gets a sample of a large map's queries; --no-skip runs them all";
    let first_message = solver
        .failures
        .iter()
        .find(|&(&index, failure)| {
            solver[index].verdict == Some(verdict) && !failure.message.is_empty()
        })
        .map(|(_, failure)| &failure.message);
    match (verdict, first_message) {
        (Verdict::InvalidQuery, _) => Some(invalid_query_cause.to_owned()),
        (Verdict::Skipped, None) => Some(SAMPLING_CAUSE.to_owned()),
        (Verdict::Timeout | Verdict::Skipped, Some(message)) => {
            Some(format!("the first: {message}"))
        }
        _ => None,
    }
}

/// One line for each distinct note in the manifests on scenarios' reference costs.
fn list_scenario_notes(results: &Results) -> Vec<String> {
    let scenarios_by_note = results
        .iter_manifests()
        .flat_map(|manifest| &manifest.scenarios)
        .filter_map(|scenario| Some((scenario.note.as_ref()?, &scenario.name)))
        .unique()
        .into_group_map();
    let format_line =
        |(note, scenario_names): (&String, Vec<&String>)| match scenario_names.len() - 1 {
            0 => format!("{}: {note}.", scenario_names[0]),
            other_count => format!("{} (and {other_count} more): {note}.", scenario_names[0]),
        };
    scenarios_by_note.into_iter().sorted().map(format_line).collect()
}
