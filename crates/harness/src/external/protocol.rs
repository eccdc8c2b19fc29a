//! Parses the replies of the line protocol, which `docs/protocol.md` specifies.

use std::time::Duration;

use itertools::Itertools;
use pathlab_core::{CostRule, Movement, NodeValues, PathKind, Point};
use pathlab_verify::{Answer, Counters, ReportedPath};

use crate::event_log::EventKind;
use crate::external::path_text::parse_path;

const MAX_COUNTERS: usize = 32;
const MAX_COUNTER_NAME_BYTES: usize = 64;
const MAX_EXCERPT_CHARACTERS: usize = 80;

/// The reason why a reply is malformed.
#[derive(Debug, thiserror::Error)]
pub enum ProtocolError {
    #[error("expected 'ready [NANOSECONDS [BYTES]] [terrain=RULE,...] [patch] [trace]'")]
    InvalidReady,
    #[error("unknown cost rule {excerpt}; expected one of {}", CostRule::ALL.iter().join(", "))]
    UnknownCostRule { excerpt: String },
    #[error("expected 'path NANOSECONDS X Y X Y ...' or 'none NANOSECONDS'")]
    InvalidAnswer,
    #[error("expected 'solution NANOSECONDS X Y X Y ...' or 'prefix NANOSECONDS X Y X Y ...'")]
    InvalidReportedPath,
    #[error("expected at most {} solutions and prefixes per query", ReportedPath::MAX_COUNT)]
    TooManyReportedPaths,
    #[error(
        "NANOSECONDS is less than the {} of an earlier line; measure each time from the start of \
         the search",
        previous_time.as_nanos()
    )]
    DecreasingTime { previous_time: Duration },
    #[error(
        "expected 'expand X Y G H' or 'generate X Y G H PARENT_X PARENT_Y', with integer \
         coordinates and finite G and H"
    )]
    InvalidEvent,
    #[error("the cell {cell} is outside the map, whose coordinates range from 0,0 to {max_cell}")]
    EventOutsideMap { cell: Point, max_cell: Point },
    #[error("expected at most {MAX_COUNTERS} counters, received {counter_count}")]
    TooManyCounters { counter_count: usize },
    #[error(
        "invalid counter {excerpt}; expected NAME=N, with a name of 1 to {MAX_COUNTER_NAME_BYTES} \
         bytes and a non-negative integer"
    )]
    InvalidCounter { excerpt: String },
}

/// Quotes the start of `text` for an error message.
pub fn quote_excerpt(text: &str) -> String {
    format!("{:?}", text.trim().chars().take(MAX_EXCERPT_CHARACTERS).collect::<String>())
}

/// The reply to a `map`, `costs`, `patch` or `patch-costs` request.
pub struct ReadyMessage {
    pub preprocessing_time: Option<Duration>,
    pub index_bytes: Option<u64>,
    /// The cost rules that the solver supports.
    pub cost_rules: Vec<CostRule>,
    /// Whether the solver accepts `patch` requests.
    pub accepts_patches: bool,
    /// Whether the solver accepts `trace` requests.
    pub accepts_traces: bool,
}

/// Parses `ready [NANOSECONDS [BYTES]] [terrain=RULE,...] [patch] [trace]`. The last three may be
/// in any order.
pub fn parse_ready(tokens: &[&str]) -> Result<ReadyMessage, ProtocolError> {
    let (mut tokens, mut rule_list) = (tokens, None);
    let (mut accepts_patches, mut accepts_traces) = (false, false);
    while let [other_tokens @ .., last_token] = tokens {
        match last_token.strip_prefix("terrain=") {
            Some(list) if rule_list.is_none() => rule_list = Some(list),
            None if *last_token == "patch" => accepts_patches = true,
            None if *last_token == "trace" => accepts_traces = true,
            _ => break,
        }
        tokens = other_tokens;
    }
    let parse_integer = |token: &str| token.parse::<u64>().or(Err(ProtocolError::InvalidReady));
    let (nanoseconds, index_bytes) = match tokens {
        ["ready"] => (None, None),
        ["ready", time] => (Some(parse_integer(time)?), None),
        ["ready", time, size] => (Some(parse_integer(time)?), Some(parse_integer(size)?)),
        _ => return Err(ProtocolError::InvalidReady),
    };
    let parse_rule = |name: &str| {
        name.parse::<CostRule>()
            .map_err(|_| ProtocolError::UnknownCostRule { excerpt: quote_excerpt(name) })
    };
    Ok(ReadyMessage {
        preprocessing_time: nanoseconds.map(Duration::from_nanos),
        index_bytes,
        accepts_patches,
        accepts_traces,
        cost_rules: rule_list
            .iter()
            .flat_map(|list| list.split(','))
            .map(parse_rule)
            .try_collect()?,
    })
}

/// A line that precedes the answer to a `trace` request.
pub struct EventMessage {
    pub kind: EventKind,
    pub cell: Point,
    pub parent: Point,
    pub values: NodeValues,
}

/// Parses `expand X Y G H` or `generate X Y G H PARENT_X PARENT_Y`, with coordinates up to those of
/// `max_cell`. Returns `None` if the line has neither keyword.
pub fn parse_event(
    tokens: &[&str],
    max_cell: Point,
) -> Result<Option<EventMessage>, ProtocolError> {
    let (kind, [x, y, g, h, parent_x, parent_y]) = match *tokens {
        ["expand", x, y, g, h] => (EventKind::Expanded, [x, y, g, h, x, y]),
        ["generate", x, y, g, h, parent_x, parent_y] => {
            (EventKind::Generated, [x, y, g, h, parent_x, parent_y])
        }
        ["expand" | "generate", ..] => return Err(ProtocolError::InvalidEvent),
        _ => return Ok(None),
    };
    let parse_coordinate = |token: &str| token.parse().or(Err(ProtocolError::InvalidEvent));
    let parse_cell = |x, y| {
        let cell = Point::new(parse_coordinate(x)?, parse_coordinate(y)?);
        let is_inside = (0..=max_cell.x).contains(&cell.x) && (0..=max_cell.y).contains(&cell.y);
        is_inside.then_some(cell).ok_or(ProtocolError::EventOutsideMap { cell, max_cell })
    };
    let parse_cost = |token: &str| {
        token.parse::<f64>().ok().filter(|cost| cost.is_finite()).ok_or(ProtocolError::InvalidEvent)
    };
    Ok(Some(EventMessage {
        kind,
        cell: parse_cell(x, y)?,
        parent: parse_cell(parent_x, parent_y)?,
        values: NodeValues::new(parse_cost(g)?, parse_cost(h)?),
    }))
}

/// Parses `solution NANOSECONDS X Y X Y ...` or `prefix NANOSECONDS X Y X Y ...`, which follows the
/// `earlier_paths` of its query. Returns `None`, after reading one token, for any other keyword.
pub fn parse_reported_path<'a>(
    mut tokens: impl Iterator<Item = &'a str>,
    movement: Movement,
    earlier_paths: &[ReportedPath],
) -> Result<Option<ReportedPath>, ProtocolError> {
    let kind = match tokens.next() {
        Some("solution") => PathKind::Solution,
        Some("prefix") => PathKind::Prefix,
        _ => return Ok(None),
    };
    let time = tokens.next().and_then(|token| token.parse().ok()).map(Duration::from_nanos);
    let answer =
        parse_path(&tokens.collect_vec(), movement).filter(|answer| !answer.path.is_empty());
    let (time, Answer { path, fractional_points, .. }) =
        time.zip(answer).ok_or(ProtocolError::InvalidReportedPath)?;
    check_time_order(earlier_paths, time)?;
    if earlier_paths.len() == ReportedPath::MAX_COUNT {
        return Err(ProtocolError::TooManyReportedPaths);
    }
    Ok(Some(ReportedPath { kind, time, path, fractional_points }))
}

/// Checks that `time` is at least that of the last of `earlier_paths`.
pub fn check_time_order(
    earlier_paths: &[ReportedPath],
    time: Duration,
) -> Result<(), ProtocolError> {
    let previous_time = earlier_paths.last().map_or_default(|path| path.time);
    (previous_time <= time).ok_or(ProtocolError::DecreasingTime { previous_time })
}

/// Parses `path NANOSECONDS X Y X Y ...` or `none NANOSECONDS`, followed by any `NAME=N` counters.
pub fn parse_answer(tokens: &[&str], movement: Movement) -> Result<Answer, ProtocolError> {
    let counter_index = tokens.iter().position(|token| token.contains('=')).unwrap_or(tokens.len());
    let (tokens, counter_tokens) = tokens.split_at(counter_index);
    let [keyword, nanoseconds, coordinates @ ..] = tokens else {
        return Err(ProtocolError::InvalidAnswer);
    };
    let expected_keyword = if coordinates.is_empty() { "none" } else { "path" };
    if *keyword != expected_keyword {
        return Err(ProtocolError::InvalidAnswer);
    }
    let time = Duration::from_nanos(nanoseconds.parse().or(Err(ProtocolError::InvalidAnswer))?);
    let answer = parse_path(coordinates, movement).ok_or(ProtocolError::InvalidAnswer)?;
    Ok(Answer { time, counters: parse_counters(counter_tokens)?, ..answer })
}

fn parse_counters(tokens: &[&str]) -> Result<Counters, ProtocolError> {
    if tokens.len() > MAX_COUNTERS {
        return Err(ProtocolError::TooManyCounters { counter_count: tokens.len() });
    }
    let mut counters = Counters::default();
    for token in tokens {
        let (name, count) = parse_counter(token)
            .ok_or_else(|| ProtocolError::InvalidCounter { excerpt: quote_excerpt(token) })?;
        match name {
            "expanded" => counters.expanded = Some(count),
            "generated" => counters.generated = Some(count),
            "list_steps" => counters.list_steps = Some(count),
            _ => counters.custom.push((name.to_owned(), count)),
        }
    }
    Ok(counters)
}

fn parse_counter(token: &str) -> Option<(&str, u64)> {
    let (name, count) = token.split_once('=')?;
    let is_valid_name = (1..=MAX_COUNTER_NAME_BYTES).contains(&name.len());
    is_valid_name.then_some((name, count.parse().ok()?))
}
