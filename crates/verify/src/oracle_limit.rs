//! The limits of one run of the oracle.

use pathlab_core::{Interrupted, Point, Probe};

const EXPANSIONS_PER_CHECK: u64 = 1024;

/// When the oracle stops without a result. As a probe, it interrupts a search at that point.
#[derive(Clone, Copy)]
pub struct OracleLimit<'a> {
    /// The remaining work, in expansions on a grid.
    pub max_expansions: u64,
    /// Called periodically. The oracle stops when it returns `true`.
    pub should_stop: &'a (dyn Fn() -> bool + Sync),
}

impl From<u64> for OracleLimit<'_> {
    fn from(max_expansions: u64) -> Self {
        Self { max_expansions, should_stop: &|| false }
    }
}

impl Probe for OracleLimit<'_> {
    fn expanded(&mut self, _: Point) -> Result<(), Interrupted> {
        self.max_expansions = self.max_expansions.checked_sub(1).ok_or(Interrupted)?;
        let is_stopped =
            self.max_expansions.is_multiple_of(EXPANSIONS_PER_CHECK) && (self.should_stop)();
        (!is_stopped).ok_or(Interrupted)
    }
}
