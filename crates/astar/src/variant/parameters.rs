//! The `name=value` parameters of each [`Variant`].

use pathlab_core::Parameter;
use pathlab_search::TieBreaking;
use strum::VariantNames;

use crate::open_list::{ClosedListKind, OpenListConfig, OpenListKind};
use crate::variant::config::{BestFirst, SearchKind, Variant};

const ARITY_CONFLICT_MESSAGE: &str = "only open=indexed-heap has an arity";

/// Returns the parameters that are specific to the kind of `variant`, with their current values.
pub fn list_parameters(variant: &Variant) -> Vec<Parameter<Variant>> {
    let BestFirst { kind, open_list } = variant.strategy;
    let weight = Variant::wrap_heuristic_parameter(variant.heuristic.build_weight_parameter());
    let ties = wrap_open_list_parameter(open_list.tie_breaking.build_parameter().map_owner(
        |config: &OpenListConfig| &config.tie_breaking,
        |config, tie_breaking| OpenListConfig { tie_breaking, ..*config },
    ));
    match kind {
        SearchKind::AStar => {
            let others = list_open_list_parameters(open_list).map(wrap_open_list_parameter);
            [weight, ties].into_iter().chain(others).collect()
        }
        SearchKind::Bucket | SearchKind::Bae => vec![weight, ties],
        SearchKind::Canonical => [weight, ties]
            .map(|parameter| parameter.with_conflict_check(find_canonical_conflict))
            .into(),
        SearchKind::Greedy => vec![ties],
        // NBS selects among its nodes of low f by their g-values.
        SearchKind::Nbs | SearchKind::BreadthFirst => vec![],
    }
}

/// With a weight, `canonical` alternates between two bucket queues, which have no tie-breakers.
fn find_canonical_conflict(variant: &Variant) -> Option<&'static str> {
    let has_tie_breaker = variant.strategy.open_list.tie_breaking != TieBreaking::DepthFirst;
    (has_tie_breaker && !variant.heuristic.is_unweighted())
        .then_some("a weight above 1 needs ties=depth-first")
}

fn wrap_open_list_parameter(parameter: Parameter<OpenListConfig>) -> Parameter<Variant> {
    Variant::wrap_strategy_parameter(parameter.map_owner(
        |strategy: &BestFirst| &strategy.open_list,
        |strategy, open_list| BestFirst { open_list, ..*strategy },
    ))
}

fn list_open_list_parameters(current: OpenListConfig) -> [Parameter<OpenListConfig>; 4] {
    [
        Parameter::boolean(
            "reopen",
            "whether a closed node is reopened when its g-value improves",
            current.can_reopen,
            |config, can_reopen| Ok(OpenListConfig { can_reopen, ..*config }),
        ),
        Parameter::choice(
            "open",
            "the data structure of the open list",
            current.kind.into(),
            OpenListKind::VARIANTS,
            |config: &OpenListConfig, value| {
                let kind = parse_choice(value);
                // An earlier `arity` has selected the indexed heap.
                if config.kind == OpenListKind::IndexedHeap && kind != OpenListKind::IndexedHeap {
                    return Err(ARITY_CONFLICT_MESSAGE.into());
                }
                Ok(OpenListConfig { kind, ..*config })
            },
        ),
        Parameter::number(
            "arity",
            "the number of children per heap node; implies open=indexed-heap",
            current.arity as f64,
            (2.0..=64.0, 0),
            |config: &OpenListConfig, value| match config.kind {
                OpenListKind::Heap | OpenListKind::IndexedHeap => {
                    let arity = value.round() as usize;
                    Ok(OpenListConfig { kind: OpenListKind::IndexedHeap, arity, ..*config })
                }
                _ => Err(ARITY_CONFLICT_MESSAGE.into()),
            },
        ),
        Parameter::choice(
            "closed",
            "the data structure of the closed list",
            current.closed_list.into(),
            ClosedListKind::VARIANTS,
            |config, value| Ok(OpenListConfig { closed_list: parse_choice(value), ..*config }),
        ),
    ]
}

/// Parses a `value` that [`Parameter`] has validated against the variant names of `T`.
fn parse_choice<T: std::str::FromStr<Err = strum::ParseError>>(value: &str) -> T {
    value.parse().expect("the value is one of the enum's variant names")
}
