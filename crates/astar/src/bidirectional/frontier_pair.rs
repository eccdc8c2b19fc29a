//! The state that the bidirectional searches share.

use pathlab_core::{Path, Point, Probe, Query};
use pathlab_search::{
    Frontier, GridExpander, Node, NodeTable, OpenList, PaddedLayout, Precision, PriorityFunction,
    SearchError,
};

/// The index of the forward search in [`FrontierPair::frontiers`].
pub const FORWARD: usize = 0;
/// The index of the backward search in [`FrontierPair::frontiers`].
pub const BACKWARD: usize = 1;

/// The best complete path so far.
#[derive(Clone, Copy)]
pub struct Incumbent<C> {
    pub cost: C,
    /// A cell of the path that both searches have reached.
    meeting_point: Point,
}

/// The scratch of both search directions, each with an open list `L`.
pub struct PairScratch<P: Precision, L> {
    sides: [(NodeTable<P>, L); 2],
    incumbent: Incumbent<P::Cost>,
}

impl<P: Precision, L> PairScratch<P, L> {
    /// The cost limit acts as ∞.
    const NO_INCUMBENT: Incumbent<P::Cost> =
        Incumbent { cost: P::COST_LIMIT, meeting_point: Point::new(0, 0) };

    pub fn new(layout: PaddedLayout, create_open_list: impl Fn() -> L) -> Self {
        let sides = [(); 2].map(|()| (NodeTable::new(layout), create_open_list()));
        Self { sides, incumbent: Self::NO_INCUMBENT }
    }

    pub fn iter_open_lists(&mut self) -> impl Iterator<Item = &mut L> {
        self.sides.iter_mut().map(|(_, open_list)| open_list)
    }

    pub fn is_reset(&self) -> bool {
        self.sides[FORWARD].0.is_reset()
    }

    pub fn reset(&mut self) {
        for (nodes, _) in &mut self.sides {
            nodes.reset();
        }
        self.incumbent = Self::NO_INCUMBENT;
    }

    /// Only the forward search has paths from the start.
    pub fn write_partial_path(&self, query: Query, path: &mut Path) {
        self.sides[FORWARD].0.write_partial_path(query, path);
    }
}

/// The forward and backward searches, and their incumbent.
pub struct FrontierPair<'a, P: Precision, F, L> {
    pub frontiers: [Frontier<'a, P, GridExpander, F, L>; 2],
    pub incumbent: Incumbent<P::Cost>,
    /// Receives `incumbent` when the search pauses.
    stored_incumbent: &'a mut Incumbent<P::Cost>,
}

impl<'a, P: Precision, F: PriorityFunction<P>, L: OpenList<P>> FrontierPair<'a, P, F, L> {
    /// Starts both searches, or continues the paused ones. `build_priority` receives the source
    /// and the target of one direction.
    #[inline(always)]
    pub fn new(
        Query { start, goal }: Query,
        expander: &'a GridExpander,
        build_priority: impl Fn(Point, Point) -> F,
        PairScratch { sides, incumbent }: &'a mut PairScratch<P, L>,
    ) -> Self {
        let [(forward_nodes, forward_open), (backward_nodes, backward_open)] = sides;
        let frontiers = [
            Frontier::new(
                start,
                expander,
                build_priority(start, goal),
                forward_nodes,
                forward_open,
            ),
            Frontier::new(
                goal,
                expander,
                build_priority(goal, start),
                backward_nodes,
                backward_open,
            ),
        ];
        Self { frontiers, incumbent: *incumbent, stored_incumbent: incumbent }
    }

    pub fn has_incumbent(&self) -> bool {
        self.incumbent.cost < P::COST_LIMIT
    }

    /// Calls `step` until it returns `false`. The incumbent is copied, so that it can stay in registers.
    #[inline(always)]
    pub fn run_steps<R: Probe>(
        &mut self,
        probe: &mut R,
        mut step: impl FnMut(&mut Self, &mut R) -> Result<bool, SearchError>,
    ) -> Result<(), SearchError> {
        let result = probe.run_steps(
            #[inline(always)]
            |probe| step(self, probe),
        );
        *self.stored_incumbent = self.incumbent;
        result
    }

    /// Expands `node` in the search `side`, and updates the incumbent from each successor.
    #[inline(always)]
    pub fn expand_node(
        &mut self,
        side: usize,
        node: Node<P::Cost>,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        let [forward, backward] = &mut self.frontiers;
        let (active, opposite) =
            if side == FORWARD { (forward, backward) } else { (backward, forward) };
        probe.enter_side(side == BACKWARD);
        active.expand_node(node, probe, |successor| {
            // The g-value of a cell that the opposite search has not reached acts as ∞.
            let path_cost = successor.g + opposite.nodes.get_g(successor.cell_id);
            if path_cost < self.incumbent.cost {
                self.incumbent = Incumbent { cost: path_cost, meeting_point: successor.point };
            }
        })
    }

    #[inline(always)]
    pub fn report_totals(&self, probe: &mut impl Probe) {
        for frontier in &self.frontiers {
            frontier.report_totals(probe);
        }
    }

    /// Writes the incumbent into `path`. If there is none, then either a search `is_exhausted` and
    /// there is no path, or the cost of every path overflows `P`.
    pub fn reconstruct_path(
        &self,
        query: Query,
        is_exhausted: bool,
        path: &mut Path,
    ) -> Result<(), SearchError> {
        if is_exhausted && !self.has_incumbent() {
            return Ok(());
        }
        let Incumbent { cost, meeting_point } = self.incumbent;
        P::check_cost(cost)?;
        let [forward, backward] = &self.frontiers;
        forward.nodes.reconstruct_path(query.start, meeting_point, path);
        let get_next = |&point: &Point| backward.nodes.get_parent(point, query.goal);
        path.waypoints.extend(std::iter::successors(get_next(&meeting_point), get_next));
        Ok(())
    }
}
