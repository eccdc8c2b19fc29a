//! The costs of a map's symbols, and the rules that turn cell costs into step costs.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use strum::{Display, EnumString, VariantNames};

use crate::ValueError;

/// Which cells determine a step's cost, which is its length times the mean of their costs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[strum(parse_err_ty = ValueError, parse_err_fn = build_unknown_rule_error)]
pub enum CostRule {
    /// Every free cell that it touches: two, or four for a diagonal. This is Warthog's rule.
    #[default]
    Touched,
    /// Its two ends, as in scikit-image and Moving AI's `weighted` set.
    Ends,
    /// The cell that it enters, as in most game libraries. The reverse step may then have another
    /// cost.
    Entered,
}

impl CostRule {
    /// Every rule.
    pub const ALL: [Self; 3] = [Self::Touched, Self::Ends, Self::Entered];

    /// Whether a step costs the same in both directions.
    pub fn is_symmetric(self) -> bool {
        self != Self::Entered
    }

    /// The rule as a sentence.
    pub fn get_description(self) -> &'static str {
        match self {
            Self::Touched => {
                "a step costs its length times the mean of the free cells that it touches"
            }
            Self::Ends => "a step costs its length times the mean of its two ends",
            Self::Entered => "a step costs its length times the cell that it enters",
        }
    }
}

fn build_unknown_rule_error(_: &str) -> ValueError {
    ValueError::UnknownCostRule(CostRule::VARIANTS)
}

/// The costs of some of a map's symbols: characters, numbers, tile ids or colours.
///
/// ```
/// let table: pathlab_core::CostTable = "S=3,W=0.5,G=blocked".parse()?;
/// assert_eq!(b"SWG.A".map(|symbol| table.get_symbol_cost(symbol)), [Some(3.0), Some(0.5), Some(0.0), Some(1.0), None]);
/// assert_eq!(b"ts".map(|symbol| table.get_symbol_cost(symbol)), [Some(0.0), None]);
/// # Ok::<(), pathlab_core::ValueError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CostTable(BTreeMap<String, f64>);

/// No cost is NaN.
impl Eq for CostTable {}

impl CostTable {
    /// The minimum cost of a free cell.
    pub const MIN_COST: f64 = 1e-9;
    /// The maximum cost of a free cell.
    pub const MAX_COST: f64 = 1e12;
    /// Costs up to this, with at most two decimals, keep every sum exact.
    pub const MAX_EXACT_COST: u32 = 1000;
    /// With any other costs, a path is optimal within this relative error.
    pub const TOLERANCE: f64 = 1e-6;

    /// The symbols of a `.map` file that are free by default.
    pub const FREE_SYMBOLS: &[u8] = b".GSgs";
    /// The symbols that are blocked by default.
    pub const BLOCKED_SYMBOLS: &[u8] = b"@OTWotw";

    /// Whether `symbol` is free by default in rows of text: it is a space, or one of
    /// [`Self::FREE_SYMBOLS`].
    pub fn is_free_symbol(symbol: char) -> bool {
        symbol == ' ' || u8::try_from(symbol).is_ok_and(|byte| Self::FREE_SYMBOLS.contains(&byte))
    }

    /// Whether `cost` denotes a blocked cell: it is 0 or infinity.
    #[inline]
    pub fn is_blocked_cost(cost: f64) -> bool {
        cost == 0.0 || cost == f64::INFINITY
    }

    /// Whether `cost` is within the limits for a free cell.
    #[inline]
    pub fn is_valid_cost(cost: f64) -> bool {
        (Self::MIN_COST..=Self::MAX_COST).contains(&cost)
    }

    /// The shortest digits that read back as `cost`. They have an exponent below 0.001 and above
    /// 1,000,000.
    ///
    /// ```
    /// let texts = [1e-9, 0.25, 4e7].map(pathlab_core::CostTable::format_cost);
    /// assert_eq!(texts, ["1e-9", "0.25", "4e7"]);
    /// ```
    pub fn format_cost(cost: f64) -> String {
        let has_exponent = cost != 0.0 && !(0.001..=1e6).contains(&cost);
        if has_exponent { format!("{cost:e}") } else { cost.to_string() }
    }

    /// Sets a symbol's cost from text: a number, or else `blocked` or `inf`.
    pub fn set_cost(&mut self, symbol: &str, cost_text: &str) -> Result<(), ValueError> {
        let symbol = match symbol {
            "," => "comma",
            " " => "space",
            _ if symbol.is_empty() || symbol.contains(',') => {
                return Err(ValueError::InvalidSymbol(symbol.to_owned()));
            }
            _ => symbol,
        };
        let number = cost_text.parse().ok().filter(|&cost| Self::is_valid_cost(cost));
        let is_blocked =
            cost_text.eq_ignore_ascii_case("blocked") || cost_text.parse() == Ok(f64::INFINITY);
        let cost = if is_blocked { Some(0.0) } else { number };
        let cost = cost.ok_or_else(|| ValueError::InvalidCost {
            symbol: symbol.to_owned(),
            min_cost: Self::MIN_COST,
            max_cost: Self::MAX_COST,
        })?;
        match self.0.insert(symbol.to_owned(), cost) {
            None => Ok(()),
            Some(_) => Err(ValueError::DuplicateSymbol(symbol.to_owned())),
        }
    }

    /// Each symbol with its cost, which is 0 if it is blocked.
    pub fn iter_entries(&self) -> impl Iterator<Item = (&str, f64)> {
        self.0.iter().map(|(symbol, &cost)| (symbol.as_str(), cost))
    }

    /// The cost of a `.map` file's `symbol`: 0 if it is blocked, and `None` if it is unknown. By
    /// default, each of [`Self::FREE_SYMBOLS`] costs 1.
    pub fn get_symbol_cost(&self, symbol: u8) -> Option<f64> {
        let get_explicit_cost = |symbol: u8| match symbol {
            b',' => self.0.get("comma").copied(),
            _ => self.0.get(&char::from(symbol).to_string()).copied(),
        };
        let defaults = [(Self::FREE_SYMBOLS, 1.0), (Self::BLOCKED_SYMBOLS, 0.0)];
        let default = defaults.iter().find(|(symbols, _)| symbols.contains(&symbol));
        // If the upper-case symbol has a cost, the lower-case one could mean that or the default.
        let is_ambiguous = get_explicit_cost(symbol.to_ascii_uppercase()).is_some();
        get_explicit_cost(symbol).or(default.filter(|_| !is_ambiguous).map(|&(_, cost)| cost))
    }
}

/// Reads `S=3,W=blocked`.
impl FromStr for CostTable {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        text.split(',').try_fold(Self::default(), |mut table, entry| {
            let (symbol, cost) =
                entry.rsplit_once('=').ok_or_else(|| ValueError::InvalidEntry(entry.to_owned()))?;
            table.set_cost(symbol.trim(), cost.trim())?;
            Ok(table)
        })
    }
}

impl fmt::Display for CostTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let format_entry = |(symbol, cost)| match cost {
            0.0 => format!("{symbol}=blocked"),
            _ => format!("{symbol}={}", Self::format_cost(cost)),
        };
        f.write_str(&self.iter_entries().map(format_entry).collect::<Vec<_>>().join(","))
    }
}
