//! Option values that are one of a fixed set of names.
#![allow(missing_docs)]

use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

use strum::{IntoStaticStr, VariantArray};

use crate::error::ValueError;
use crate::string_serde::implement_string_serde;

/// Defines an enum that is parsed from, and formatted as, the kebab-case name of a variant.
/// `Variant = "a" | "b"` declares aliases that the parser also accepts.
macro_rules! define_choice {
    (
        $(#[$enum_attribute:meta])*
        $name:ident { $($(#[$variant_attribute:meta])* $variant:ident $(= $($alias:literal)|+)?,)+ }
    ) => {
        $(#[$enum_attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
        #[strum(serialize_all = "kebab-case")]
        pub enum $name { $($(#[$variant_attribute])* $variant,)+ }

        impl FromStr for $name {
            type Err = ValueError;

            fn from_str(text: &str) -> Result<Self, ValueError> {
                parse_choice(text, &[$($($(($alias, Self::$variant),)+)?)+])
            }
        }

        impl Display for $name {
            fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
                formatter.pad(self.into())
            }
        }

        implement_string_serde!($name);
    };
}

/// Finds the variant that `text` names. Case is ignored, and `_` is equivalent to `-`.
fn parse_choice<T>(text: &str, aliases: &[(&'static str, T)]) -> Result<T, ValueError>
where
    T: Copy + VariantArray + Into<&'static str>,
{
    let value = text.trim().to_lowercase().replace('_', "-");
    let named_variants = T::VARIANTS.iter().map(|&variant| (variant.into(), variant));
    let mut candidates = named_variants.clone().chain(aliases.iter().copied());
    if let Some((_, variant)) = candidates.find(|(name, _)| *name == value) {
        return Ok(variant);
    }
    let choices = named_variants.map(|(name, _)| name).collect();
    Err(ValueError::UnknownChoice { value, choices })
}

define_choice! {
    /// The size and style of charts, by target medium.
    #[derive(Default)]
    Preset {
        /// Seven inches wide: a web page, or the full width of a paper.
        #[default]
        Page,
        /// One column of a two-column paper, with no title or note: the caption replaces them.
        Column = "paper",
        /// A 16:9 slide.
        Slides,
    }
}

define_choice! {
    /// The typeface of a chart's text.
    #[derive(Default)]
    Typeface { #[default] Sans = "sans-serif", Serif, }
}

define_choice! {
    /// The statistic that a curve shows for each bin of queries.
    #[derive(Default)]
    CurveStatistic { #[default] Median, Mean, }
}

define_choice! {
    /// The type of a chart. `docs/figures.md` describes each.
    ChartKind {
        Speedup = "speed-up",
        ByLength = "time-by-length",
        ExpansionsByLength,
        SpeedupByLength,
        Spread = "time-spread" | "box",
        Profile = "performance-profile",
        Cactus,
        Scatter,
        TradeOff = "pareto",
        Preparation,
        IndexSize,
        Suboptimality,
        Anytime,
        Parameter = "sweep",
        Agreement,
        Ladder,
        Growth,
        Updates,
        Cumulative,
        BreakEven,
    }
}

define_choice! {
    /// The type of a table. `docs/figures.md` describes each.
    TableKind { Metric, HeadToHead, Competition, Speedups, Spread = "times", Work, Paths, Verdicts, Ladder, Growth, Updates, BreakEven, }
}

define_choice! {
    /// How results are grouped into chart panels or table columns.
    Grouping { Dataset = "data-set", Map, Length, None = "all", }
}

define_choice! {
    /// Which headers a text grid has: a header row (top), a header column (left), both or none.
    Headers { None, Top, Left, Both, }
}

define_choice! {
    /// The delimiter between the cells of a text grid.
    Separator { None, Space, Tab, Comma = ",", Semicolon = ";", Bar = "|", }
}

define_choice! {
    /// The scale of a chart axis.
    Scale { Linear, Log, }
}

define_choice! {
    /// A summary statistic of a metric over queries.
    Statistic { Mean, MeanSd = "mean-std", Median, P99, Max, Total = "sum", }
}
