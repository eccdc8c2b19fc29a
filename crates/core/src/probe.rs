//! Observing a search: counters, timeouts and traces are all probes.

use std::time::Duration;

use crate::{Cost, PathKind, Point};

/// A probe interrupted the search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the search was interrupted")]
pub struct Interrupted;

/// The g-, h- and f-value of a node, in the unit of path costs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NodeValues {
    /// The cost of the best known path from the start, or from the goal in a backward search.
    pub g: f64,
    /// The estimate of the remaining cost, including any weight by which the search multiplies it.
    pub h: f64,
    /// The priority of the node in the open list.
    pub f: f64,
}

impl NodeValues {
    /// The values of A\*, where f = g + h.
    #[inline]
    pub fn new(g: f64, h: f64) -> Self {
        Self { g, h, f: g + h }
    }

    /// Like [`Self::new`], from exact costs.
    #[inline]
    pub fn from_costs(g: Cost, h: Cost) -> Self {
        Self::new(g.to_f64(), h.to_f64())
    }
}

/// Receives the events of a search. Every method does nothing by default, so the probe `()` has no
/// run-time cost.
pub trait Probe {
    /// Whether the probe ignores every event, so that a search may skip reporting.
    const IS_NOOP: bool = false;
    /// Whether the probe only counts generated nodes, so that a search may call
    /// [`Self::add_generated`] once instead of [`Self::generated`] for each node.
    const COUNTS_ONLY: bool = Self::IS_NOOP;

    /// The search is about to expand `cell`. Propagate the error with `?`, which is how a timeout
    /// stops a search. A unidirectional search never expands the goal.
    #[inline(always)]
    fn expanded(&mut self, _cell: Point) -> Result<(), Interrupted> {
        Ok(())
    }

    /// The search reached `cell` for the first time, or with a lower g. Only a probe that draws the
    /// search tree calls `parent`.
    #[inline(always)]
    fn generated(&mut self, _cell: Point, _parent: impl FnOnce() -> Point) {}

    /// Whether the probe reads values and intervals. A probe that overrides [`Self::report_values`]
    /// or [`Self::report_interval`] must return `true`, or a search may omit those calls.
    #[inline(always)]
    fn reads_values(&self) -> bool {
        false
    }

    /// Adds g, h and f to the latest expanded or generated node. Only a probe that reads them calls
    /// `compute_values`.
    #[inline(always)]
    fn report_values(&mut self, _compute_values: impl FnOnce() -> NodeValues) {}

    /// The latest expanded or generated node is an interval, as in Polyanya, and its cell is the
    /// root. `compute_endpoints` returns its two ends as `[x, y]`, in corner coordinates.
    #[inline(always)]
    fn report_interval(&mut self, _compute_endpoints: impl FnOnce() -> [[f64; 2]; 2]) {}

    /// The open node at `cell` leaves the open list without an expansion. A search may omit this
    /// call unless the probe [reads values](Self::reads_values).
    #[inline(always)]
    fn report_discard(&mut self, _cell: Point) {}

    /// The following nodes belong to the search from the goal if `is_backward`, and otherwise to
    /// the search from the start, which is the initial side.
    #[inline(always)]
    fn enter_side(&mut self, _is_backward: bool) {}

    /// The search has a solution or a prefix of its path, which a caller could already use.
    #[inline(always)]
    fn report_path(&mut self, _kind: PathKind, _waypoints: &[Point]) {}

    /// The search generated `node_count` nodes that it did not report one by one.
    #[inline(always)]
    fn add_generated(&mut self, _node_count: usize) {}

    /// The search scanned or moved `count` entries of its open or closed list.
    #[inline(always)]
    fn list_steps(&mut self, _count: usize) {}

    /// Adds `amount` to a custom counter, which the results store under `name`.
    #[inline(always)]
    fn count(&mut self, _name: &'static str, _amount: u64) {}

    /// The search spent `time` allocating scratch that later queries reuse.
    #[inline(always)]
    fn exclude_setup_time(&mut self, _time: Duration) {}

    /// The search restarts, so the events so far are discarded.
    #[inline(always)]
    fn on_restart(&mut self) {}

    /// The number of expansions that the current step of [`Self::run_steps`] should not exceed.
    #[inline(always)]
    fn get_step_capacity(&self) -> usize {
        usize::MAX
    }

    /// Fails if a limit has been reached. Call it after slow work outside [`Self::run_steps`].
    #[inline(always)]
    fn check_interruption(&mut self) -> Result<(), Interrupted> {
        Ok(())
    }

    /// Runs a search's main loop: calls `step` until it returns `false`. A probe with a time limit
    /// checks it between batches of steps, since even a rare call slows a tight loop by a tenth.
    #[inline(always)]
    fn run_steps<E: From<Interrupted>>(
        &mut self,
        mut step: impl FnMut(&mut Self) -> Result<bool, E>,
    ) -> Result<(), E> {
        while step(self)? {}
        Ok(())
    }
}

impl Probe for () {
    const IS_NOOP: bool = true;
}
