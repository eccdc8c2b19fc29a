//! Assigns a verdict to each solver's answer to one query.
//!
//! [`QueryContext::validate_answers`] has three steps:
//!
//! 1. Verify each path, including reported solutions and prefixes, and recompute its cost.
//! 2. Determine the optimal cost. The lowest cost of a valid path is an upper bound on it. The oracle
//!    is slow, so it runs only if no other evidence shows that this upper bound is optimal, or if the
//!    query is in the oracle sample.
//! 3. Check each valid answer against its solver's suboptimality bound, and then against the timeout.

use std::time::Duration;

use itertools::Itertools;
use pathlab_core::{
    Cost, FixedPoint, Grid, Interrupted, Movement, Moves, OptimumSource, PathKind, Promise, Query,
    ReferenceCost, Verdict,
};

use crate::agent::AgentModel;
use crate::answer::{Answer, Failure, get_reported_paths};
use crate::dispatch::get_domain;
use crate::domain::{OracleResult, PathError};
use crate::necessary::count_necessary_expansions;
use crate::oracle::Oracle;
use crate::oracle_limit::OracleLimit;
use crate::prefix::verify_prefixes;

/// A query, and the inputs that are needed to validate answers to it.
#[derive(Clone, Copy)]
pub struct QueryContext<'a> {
    /// The grid of the query's map.
    pub grid: &'a Grid,
    /// The movement model and the agent size of the run.
    pub agent: AgentModel,
    /// The start and goal.
    pub query: Query,
    /// The maximum search time.
    pub timeout: Duration,
    /// The optimal cost according to the scenario file, if the query comes from one.
    pub reference_cost: Option<ReferenceCost>,
    /// Whether `reference_cost` comes from a published Moving AI scenario.
    pub is_published: bool,
    /// Whether to run the oracle even if other evidence confirms the optimal cost.
    pub is_in_oracle_sample: bool,
    /// Whether to count the necessary expansions, which costs one search.
    pub counts_necessary_expansions: bool,
    /// The limit of each run of the oracle.
    pub oracle_limit: OracleLimit<'a>,
}

/// The properties of a solver that affect validation.
#[derive(Clone, Copy, Debug)]
pub struct SolverClaim {
    /// The solver's suboptimality bound.
    pub bound: Promise,
    /// Whether the solver is part of pathlab, and so is tested against the oracle.
    pub is_built_in: bool,
}

/// The result of validating all the answers to one query.
#[derive(Clone, Debug, PartialEq)]
pub struct QueryValidation {
    /// The optimal cost; `None` if no path exists or the optimal cost is unknown.
    pub optimum: Option<Cost>,
    /// The evidence for `optimum`; `None` if no solver answered.
    pub optimum_source: Option<OptimumSource>,
    /// Whether the reference cost is correct; `None` if it was not checked.
    pub is_reference_correct: Option<bool>,
    /// The number of necessary expansions, if the context asks for it and the optimum is known.
    pub necessary_count: Option<u64>,
    /// The result for each answer, in the order of the answers.
    pub validations: Vec<AnswerValidation>,
}

/// The result of validating one answer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AnswerValidation {
    /// The verdict.
    pub verdict: Verdict,
    /// The cost of the path, if there is one. An invalid path has the total length of its segments,
    /// or `None` if the grid has cell costs or the path has fractional points.
    pub cost: Option<Cost>,
    /// The error message for the `detail` column. It may be empty.
    pub detail: String,
    /// The first invalid step of an invalid path.
    pub wrong_step: Option<(FixedPoint, FixedPoint)>,
    /// The obstacle that blocks `wrong_step`, in an any-angle path.
    pub collision_point: Option<FixedPoint>,
    /// The index among the reported paths of an invalid solution, to which `wrong_step` then refers.
    pub wrong_solution_index: Option<usize>,
    /// The solutions that were reported within the timeout, in order. Empty if any path is invalid.
    pub solutions: Vec<VerifiedSolution>,
    /// The time to the first moves of a valid answer.
    pub first_moves_time: Option<Duration>,
}

/// A valid solution that a solver reported before its answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VerifiedSolution {
    /// The search time up to the report.
    pub time: Duration,
    /// The recomputed cost.
    pub cost: Cost,
}

impl AnswerValidation {
    fn new(verdict: Verdict, detail: String) -> Self {
        Self { verdict, detail, ..Self::default() }
    }

    /// Returns the answer whose path to show for `result`: the invalid solution if there is one, and
    /// otherwise the final answer, which is empty after a failure.
    pub fn select_shown_answer(&self, result: &Result<Answer, Failure>) -> Answer {
        match self.wrong_solution_index {
            Some(index) => get_reported_paths(result)[index].to_answer(),
            None => result.clone().unwrap_or_default(),
        }
    }
}

/// An answer that passed step 1: a valid path, or "no path" if `cost` is `None`.
struct ValidAnswer {
    claim: SolverClaim,
    cost: Option<Cost>,
}

impl<'a> QueryContext<'a> {
    /// Creates a context that has no reference cost and always runs the oracle.
    pub fn new(grid: &'a Grid, agent: AgentModel, query: Query, timeout: Duration) -> Self {
        Self {
            grid,
            agent,
            query,
            timeout,
            reference_cost: None,
            is_published: false,
            is_in_oracle_sample: true,
            counts_necessary_expansions: false,
            oracle_limit: Oracle::MAX_EXPANSIONS.into(),
        }
    }

    /// Returns an `invalid-query` failure if the agent does not fit at the start or the goal.
    pub fn check_endpoints(&self) -> Result<(), Failure> {
        for (name, cell) in [("start", self.query.start), ("goal", self.query.goal)] {
            if !self.agent.fits_at(self.grid, cell) {
                let detail = match self.agent.size {
                    1 => format!("the {name} {cell} is blocked"),
                    size => format!("the {size}x{size} agent does not fit at the {name} {cell}"),
                };
                return Err(Failure::new(Verdict::InvalidQuery, detail));
            }
        }
        Ok(())
    }

    /// Validates each solver's result for this query.
    ///
    /// `run_oracle` is called at most once, with the lowest cost of a valid path. It is a parameter
    /// so that the caller can return a cached result instead of calling [`Self::run_oracle`].
    pub fn validate_answers(
        &self,
        answers: &[(SolverClaim, &Result<Answer, Failure>)],
        run_oracle: impl FnOnce(Option<Cost>) -> OracleResult,
    ) -> QueryValidation {
        // Step 1: verify the paths.
        let mut validations =
            answers.iter().map(|(_, result)| self.verify_result(result)).collect_vec();
        let has_solution = validations.iter().any(|validation| !validation.solutions.is_empty());
        if !has_solution && answers.iter().all(|(_, result)| result.is_err()) {
            return QueryValidation {
                optimum: None,
                optimum_source: None,
                is_reference_correct: None,
                necessary_count: None,
                validations,
            };
        }

        // Step 2: determine the optimal cost.
        let valid_answers = answers
            .iter()
            .zip(&validations)
            .flat_map(|(&(claim, _), validation)| self.list_valid_answers(claim, validation))
            .collect_vec();
        let (optimum, optimum_source) = self.determine_optimum(&valid_answers, run_oracle);
        let is_optimum_known = optimum_source != OptimumSource::Unfinished;

        // Step 3: check the suboptimality bounds and the timeout.
        for ((claim, result), validation) in answers.iter().zip(&mut validations) {
            let (Ok(answer), Verdict::Ok) = (result, validation.verdict) else { continue };
            if let Err(verdict) = self.check_bound(claim.bound, validation.cost, optimum) {
                validation.verdict = verdict;
            } else if validation.cost.is_none() && !is_optimum_known {
                // The oracle reaches its expansion limit only if a path exists.
                validation.verdict = Verdict::FalseNoPath;
            } else if answer.time > self.timeout {
                // This check is last, so that a late and wrong answer is reported as wrong.
                let (time, timeout) = (answer.time, self.timeout);
                let detail = format!("the search took {time:.1?}, and --timeout is {timeout:?}");
                *validation = AnswerValidation {
                    solutions: std::mem::take(&mut validation.solutions),
                    ..AnswerValidation::new(Verdict::Timeout, detail)
                };
            }
        }

        let known_optimum = optimum.filter(|_| is_optimum_known);
        let necessary_count =
            known_optimum.filter(|_| self.counts_necessary_expansions).and_then(|optimum| {
                count_necessary_expansions(
                    self.grid,
                    self.agent,
                    self.query,
                    optimum,
                    self.oracle_limit,
                )
            });
        QueryValidation {
            optimum: known_optimum,
            necessary_count,
            optimum_source: Some(optimum_source),
            is_reference_correct: self.check_reference_cost(optimum).filter(|_| is_optimum_known),
            validations,
        }
    }

    /// Verifies the paths in `result`. A verdict of `Ok` is provisional, since it ignores the cost.
    fn verify_result(&self, result: &Result<Answer, Failure>) -> AnswerValidation {
        let mut validation = match result {
            Ok(answer) => self.verify_final_path(answer),
            Err(failure) => AnswerValidation::new(failure.verdict, failure.detail.clone()),
        };
        if validation.verdict.is_wrong() {
            return validation;
        }
        // Preemption is subtracted only from the whole search, whose time bounds that of a report.
        let max_time = result.as_ref().map_or(Duration::MAX, |answer| answer.time);
        let reported_paths = get_reported_paths(result).iter().enumerate();
        let solutions = reported_paths.filter(|(_, path)| path.kind == PathKind::Solution);
        for ((index, solution), number) in solutions.zip(1..) {
            let (answer, time) = (solution.to_answer(), solution.time.min(max_time));
            let rejection = match self.verify_answer(&answer) {
                Ok(Some(cost)) => {
                    let solution = VerifiedSolution { time, cost };
                    validation.solutions.extend((time <= self.timeout).then_some(solution));
                    continue;
                }
                Ok(None) => {
                    AnswerValidation::new(Verdict::WrongEndpoint, "the path is empty".into())
                }
                Err(error) => self.reject_path(&answer, error),
            };
            let detail = format!("solution {number}: {}", rejection.detail);
            return AnswerValidation { detail, wrong_solution_index: Some(index), ..rejection };
        }
        validation
    }

    /// Verifies the path of `answer`, and that it begins with each reported prefix.
    fn verify_final_path(&self, answer: &Answer) -> AnswerValidation {
        let cost = match self.verify_answer(answer) {
            Ok(cost) => cost,
            Err(error) => return self.reject_path(answer, error),
        };
        match verify_prefixes(self.grid, self.agent, answer) {
            Ok(time) => AnswerValidation {
                cost,
                first_moves_time: Some(time),
                ..AnswerValidation::default()
            },
            Err(error) => AnswerValidation {
                cost,
                ..AnswerValidation::new(Verdict::IllegalStep, error.to_string())
            },
        }
    }

    fn reject_path(&self, answer: &Answer, error: PathError) -> AnswerValidation {
        let has_cost = !self.grid.has_terrain() && answer.fractional_points.is_none();
        AnswerValidation {
            cost: has_cost.then(|| answer.path.cost(self.agent.movement)),
            wrong_step: Some(error.get_wrong_step(self.query)),
            collision_point: error.get_collision_point(),
            ..AnswerValidation::new(error.get_verdict(), error.to_string())
        }
    }

    /// Lists one solver's evidence for the optimal cost: its valid answer, and its best solution if
    /// that is better. No suboptimality bound applies to a solution.
    fn list_valid_answers(
        &self,
        claim: SolverClaim,
        validation: &AnswerValidation,
    ) -> impl Iterator<Item = ValidAnswer> {
        let &AnswerValidation { verdict, cost, ref solutions, .. } = validation;
        let answer = (verdict == Verdict::Ok).then_some(ValidAnswer { claim, cost });
        let best_cost = solutions.iter().map(|solution| solution.cost).min();
        let solution =
            self.check_bound(Promise::Optimal, cost, best_cost).is_err().then_some(ValidAnswer {
                claim: SolverClaim { bound: Promise::Nothing, ..claim },
                cost: best_cost,
            });
        answer.into_iter().chain(solution)
    }

    /// A [`Domain`](crate::Domain) checks the steps of a path, none of which enters its start.
    fn verify_answer(&self, answer: &Answer) -> Result<Option<Cost>, PathError> {
        let cost = get_domain(self.agent).verify_answer(self.grid, self.query, answer)?;
        let endpoints = [self.query.start, self.query.goal];
        match endpoints.into_iter().find(|&cell| !self.agent.fits_at(self.grid, cell)) {
            Some(cell) if cost.is_some() => Err(PathError::BlockedEndpoint(cell)),
            _ => Ok(cost),
        }
    }

    /// Returns the optimal cost and its source. If the source is `Unfinished`, the cost is that of
    /// the best valid path, and is only an upper bound.
    fn determine_optimum(
        &self,
        valid_answers: &[ValidAnswer],
        run_oracle: impl FnOnce(Option<Cost>) -> OracleResult,
    ) -> (Option<Cost>, OptimumSource) {
        let best_cost = valid_answers.iter().filter_map(|answer| answer.cost).min();
        let evidence = self.find_optimality_evidence(valid_answers, best_cost);
        if let Some(source) = evidence
            && !self.is_in_oracle_sample
        {
            return (best_cost, source);
        }
        match (run_oracle(best_cost), evidence) {
            (Ok(oracle_cost), _) => {
                ([oracle_cost, best_cost].into_iter().flatten().min(), OptimumSource::Oracle)
            }
            // An interrupted oracle implies that a path exists, which refutes evidence for "no
            // path".
            (Err(Interrupted), Some(source)) if best_cost.is_some() => (best_cost, source),
            (Err(Interrupted), _) => (best_cost, OptimumSource::Unfinished),
        }
    }

    /// Returns the strongest evidence, other than the oracle, that `best_cost` is optimal.
    fn find_optimality_evidence(
        &self,
        valid_answers: &[ValidAnswer],
        best_cost: Option<Cost>,
    ) -> Option<OptimumSource> {
        let is_within_bound = |bound, cost| self.check_bound(bound, cost, best_cost).is_ok();
        let best_answers =
            valid_answers.iter().filter(|answer| is_within_bound(Promise::Optimal, answer.cost));
        let best_answer_count = best_answers.clone().count();
        let matches_reference = self.check_reference_cost(best_cost);

        let has_contradiction = matches_reference == Some(false)
            || valid_answers.iter().any(|answer| !is_within_bound(answer.claim.bound, answer.cost));
        if best_answer_count == 0 || has_contradiction {
            return None;
        }

        let is_confirmed_by_reference = matches_reference == Some(true);
        let is_confirmed_by_built_in = best_answers
            .map(|answer| answer.claim)
            .any(|claim| claim.is_built_in && claim.bound == Promise::Optimal);
        if is_confirmed_by_reference && self.is_published {
            Some(OptimumSource::Published)
        } else if is_confirmed_by_built_in && best_answer_count >= 2 {
            Some(OptimumSource::Agreement)
        } else if is_confirmed_by_reference {
            Some(OptimumSource::Stated)
        } else if is_confirmed_by_built_in {
            Some(OptimumSource::Alone)
        } else {
            None
        }
    }

    /// Checks that `cost` is within `bound` of `optimum`. For both costs, `None` means "no path".
    fn check_bound(
        &self,
        bound: Promise,
        cost: Option<Cost>,
        optimum: Option<Cost>,
    ) -> Result<(), Verdict> {
        /// Accepts a cost that is exactly on the bound, however the product is rounded.
        const ROUNDING_TOLERANCE: f64 = 1e-12;

        let Some(optimum) = optimum else { return Ok(()) };
        let Some(cost) = cost else { return Err(Verdict::FalseNoPath) };
        let tolerance = self.agent.movement.get_tolerance(self.grid);
        let is_within_bound = match bound {
            Promise::Optimal => cost.is_at_most(optimum, tolerance),
            Promise::Within(factor) => {
                cost.to_f64() <= factor * optimum.to_f64() * (1.0 + ROUNDING_TOLERANCE + tolerance)
            }
            Promise::Nothing => true,
        };
        is_within_bound.ok_or(Verdict::Suboptimal)
    }

    /// Returns whether the reference cost matches `optimum`, or `None` if there is no reference
    /// cost for this agent. Reference costs are for size 1.
    pub fn check_reference_cost(&self, optimum: Option<Cost>) -> Option<bool> {
        let reference_cost = self.reference_cost.filter(|_| self.agent.size == 1)?;
        let reference_movement = reference_cost.movement?;
        if reference_movement == self.agent.movement {
            return Some(reference_cost.matches_cost(self.query, optimum));
        }
        // An octile cost is an upper bound on the any-angle cost, so it can be refuted but not
        // confirmed.
        let is_upper_bound = reference_movement == Movement::Steps(Moves::Octile)
            && self.agent.movement == Movement::AnyAngle;
        let is_refuted = is_upper_bound && !reference_cost.is_upper_bound(self.query, optimum);
        is_refuted.then_some(false)
    }

    /// Runs the oracle. `best_cost` is the cost of a known valid path, if there is one, in which
    /// case the oracle skips its connectivity test.
    pub fn run_oracle(&self, best_cost: Option<Cost>) -> OracleResult {
        let Self { grid, agent, query, oracle_limit, .. } = *self;
        match best_cost {
            Some(_) => get_domain(agent).find_optimum(grid, query, oracle_limit),
            None => Oracle::find_optimum_within(grid, agent, query, oracle_limit),
        }
    }
}

#[cfg(test)]
mod tests {
    use pathlab_core::Point;

    use super::*;

    const OPTIMAL: &[i32] = &[0, 2];
    const DETOUR: &[i32] = &[0, 3, 2];
    const OPTIMUM: OracleResult = Ok(Some(Cost::new(2, 0)));

    /// Validates `paths` from x = 0 to x = 2 on a grid of one row. A path is its waypoints' x
    /// values.
    fn validate_paths(
        paths: &[&[i32]],
        bound: Promise,
        edit_context: impl Fn(&mut QueryContext),
        oracle_result: OracleResult,
    ) -> QueryValidation {
        let grid = Grid::from_rows(&["...."]).unwrap();
        let query = Query::new((0, 0), (2, 0));
        let mut context = QueryContext::new(&grid, Moves::Octile.into(), query, Duration::MAX);
        context.is_in_oracle_sample = false;
        edit_context(&mut context);

        let build_answer = |columns: &&[i32]| {
            let path = columns.iter().map(|&x| Point::new(x, 0)).collect();
            Ok(Answer { path, ..Answer::default() })
        };
        let results = paths.iter().map(build_answer).collect_vec();
        let claim = SolverClaim { bound, is_built_in: true };
        let answers = results.iter().map(|result| (claim, result)).collect_vec();
        context.validate_answers(&answers, |_| oracle_result)
    }

    #[test]
    fn validation_checks_each_answer_against_its_bound() {
        use Verdict::{FalseNoPath, IllegalStep, Ok, Suboptimal, WrongEndpoint};
        let paths = [OPTIMAL, DETOUR, &[], &[0, 1], &[0, 4, 2]];
        for (bound, detour_verdict) in [
            (Promise::Optimal, Suboptimal),
            (Promise::Within(1.99), Suboptimal),
            (Promise::Within(2.0), Ok),
        ] {
            let validations = validate_paths(&paths, bound, |_| {}, OPTIMUM).validations;
            let actual = validations.iter().map(|validation| validation.verdict).collect_vec();
            let expected = [Ok, detour_verdict, FalseNoPath, WrongEndpoint, IllegalStep];
            assert_eq!(actual, expected, "{bound}");
        }
    }

    #[test]
    fn validation_rejects_path_from_blocked_start() {
        let grid = Grid::from_rows(&["#.."]).unwrap();
        let query = Query::new((0, 0), (2, 0));
        let context = QueryContext::new(&grid, Movement::default().into(), query, Duration::MAX);
        let path = [query.start, query.goal].into_iter().collect();
        let results = [Ok(Answer { path, ..Answer::default() }), Ok(Answer::default())];
        let claim = SolverClaim { bound: Promise::Optimal, is_built_in: true };
        let answers = results.each_ref().map(|result| (claim, result));
        let actual = context.validate_answers(&answers, |cost| context.run_oracle(cost));
        let verdicts = actual.validations.iter().map(|validation| validation.verdict).collect_vec();
        assert_eq!((actual.optimum, verdicts), (None, vec![Verdict::IllegalStep, Verdict::Ok]));
    }

    #[test]
    fn validation_reports_strongest_optimum_source() {
        use OptimumSource::{Agreement, Alone, Oracle, Published, Stated};
        for (paths, reference_length, is_published, is_in_oracle_sample, expected_source) in [
            (&[OPTIMAL][..], Some(2.0), true, false, Published),
            (&[OPTIMAL], Some(2.0), false, false, Stated),
            (&[OPTIMAL], Some(2.0), true, true, Oracle),
            (&[OPTIMAL], None, false, false, Alone),
            (&[OPTIMAL, OPTIMAL], Some(2.0), false, false, Agreement),
            (&[OPTIMAL, OPTIMAL], Some(4.0), true, false, Oracle),
            (&[OPTIMAL, DETOUR], Some(2.0), true, false, Oracle),
            (&[DETOUR, DETOUR], Some(4.0), false, true, Oracle),
        ] {
            let edit_context = |context: &mut QueryContext| {
                context.reference_cost = reference_length.map(|length| ReferenceCost {
                    value: length,
                    tolerance: 0.01,
                    movement: Some(Moves::Octile.into()),
                });
                context.is_published = is_published;
                context.is_in_oracle_sample = is_in_oracle_sample;
            };
            let actual = validate_paths(paths, Promise::Optimal, edit_context, OPTIMUM);
            assert_eq!(Ok(actual.optimum), OPTIMUM);
            assert_eq!(actual.optimum_source, Some(expected_source));
            assert_eq!(actual.is_reference_correct, reference_length.map(|length| length < 3.0));
        }
    }

    #[test]
    fn validation_falls_back_to_other_evidence_when_oracle_is_interrupted() {
        let add_to_sample = |context: &mut QueryContext| context.is_in_oracle_sample = true;
        let sampled = validate_paths(&[OPTIMAL], Promise::Optimal, add_to_sample, Err(Interrupted));
        assert_eq!(sampled.optimum_source, Some(OptimumSource::Alone));

        let contradicted =
            validate_paths(&[OPTIMAL, DETOUR], Promise::Optimal, |_| {}, Err(Interrupted));
        assert_eq!(contradicted.optimum, None);
        assert_eq!(contradicted.optimum_source, Some(OptimumSource::Unfinished));
        assert_eq!(contradicted.validations[1].verdict, Verdict::Suboptimal);
    }
}
