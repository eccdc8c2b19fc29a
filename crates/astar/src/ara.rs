//! ARA\*: Anytime Repairing A\* (Likhachev, Gordon and Thrun, 2003).
//!
//! It runs Weighted A\* with a decreasing weight w, and reports each solution, which costs at most w
//! times the optimum. An iteration reuses the g-values of the earlier ones:
//!
//! - It expands a node at most once. A closed node whose g-value improves is *inconsistent*: its
//!   successors do not reflect the improvement yet.
//! - The next iteration begins with the open and the inconsistent nodes, and no closed ones.

use pathlab_core::{DirectionSet, Moves, Parameter, Path, PathKind, Probe, Promise, Query};
use pathlab_search::{
    AStarPriority, Expander, Frontier, GridExpander, HeuristicConfig, NodeTable, OpenList,
    Precision, PriorityFunction, SearchError, Successor, TieBreaking, TieBreakingHeap,
    report_generated, report_generated_count,
};

use crate::strategy::{HeuristicSearch, ITERATION_COUNTER_NAME, SearchIndex, Strategy};

/// The type of [`Ara`](const@Ara).
pub type Ara = HeuristicSearch<AraStrategy>;
/// `ara`: ARA\*, with the weights 3, 2.5, 2, 1.5 and 1.
pub const Ara: Ara = {
    let mut search =
        Ara::new("ara", AraStrategy { weight_step: 0.5, tie_breaking: TieBreaking::DepthFirst });
    search.heuristic = HeuristicConfig::DEFAULT.with_weight(3.0);
    search
};

#[derive(Clone, Copy, Debug)]
pub struct AraStrategy {
    weight_step: f64,
    tie_breaking: TieBreaking,
}

pub struct AraScratch<P: Precision> {
    nodes: NodeTable<P>,
    open_list: TieBreakingHeap<P>,
    /// The nodes that have been open in this iteration, possibly with duplicates.
    opened_ids: Vec<u32>,
    closed_ids: Vec<u32>,
    inconsistent_ids: Vec<u32>,
    finished_iteration_count: u32,
    /// The best solution so far, and its cost.
    solution: Path,
    solution_cost: Option<P::Cost>,
}

/// Runs iterations until the solution in `scratch` is optimal, or there is none.
fn run_ara<P: Precision>(
    index: &SearchIndex<AraStrategy>,
    scratch: &mut AraScratch<P>,
    query: Query,
    probe: &mut impl Probe,
) -> Result<(), SearchError> {
    let goal_id = index.expander.get_move_masks().layout.get_cell_id(query.goal);
    let get_weight = |iteration: u32| {
        (index.heuristic.get_weight() - f64::from(iteration) * index.strategy.weight_step).max(1.0)
    };
    if scratch.nodes.is_reset() {
        scratch.open_list.reset_for_query(query);
    }
    loop {
        let weight = get_weight(scratch.finished_iteration_count);
        improve_path(index, scratch, query, weight, probe)?;
        scratch.finished_iteration_count += 1;
        if !scratch.nodes.is_reached(goal_id) {
            return Ok(());
        }
        P::check_cost(scratch.nodes.get_g(goal_id))?;
        let cost = compute_path_cost(&index.expander, &scratch.nodes, query);
        if scratch.solution_cost.is_none_or(|best_cost| cost < best_cost) {
            scratch.solution_cost = Some(cost);
            scratch.nodes.reconstruct_path(query.start, query.goal, &mut scratch.solution);
            probe.report_path(PathKind::Solution, &scratch.solution.waypoints);
        }
        let next_weight = get_weight(scratch.finished_iteration_count);
        if weight <= 1.0 || !start_iteration(index, scratch, query, next_weight, probe) {
            return Ok(());
        }
        probe.check_interruption()?;
    }
}

/// The cost of the path along the parents. Inconsistent nodes can make it less than g(goal).
fn compute_path_cost<P: Precision>(
    expander: &GridExpander,
    nodes: &NodeTable<P>,
    query: Query,
) -> P::Cost {
    let move_masks = expander.get_move_masks();
    let unit_costs = expander.get_cost_scale().get_unit_edge_costs::<P>(move_masks.moves);
    let [start_id, mut cell_id] =
        [query.start, query.goal].map(|cell| move_masks.layout.get_cell_id(cell));
    let mut cost = P::Cost::default();
    while cell_id != start_id {
        let last_move = nodes.get_parent_direction(cell_id);
        cell_id = move_masks.get_neighbour_id(cell_id, last_move.get_opposite());
        cost = cost + expander.get_edge_costs::<P>(cell_id, unit_costs).get_cost(last_move);
    }
    cost
}

/// One iteration: Weighted A\*, until no open node has an f-value below the g-value of the goal.
#[inline(never)]
fn improve_path<P: Precision>(
    SearchIndex { expander, heuristic, .. }: &SearchIndex<AraStrategy>,
    AraScratch { nodes, open_list, opened_ids, closed_ids, inconsistent_ids, .. }: &mut AraScratch<
        P,
    >,
    Query { start, goal }: Query,
    weight: f64,
    probe: &mut impl Probe,
) -> Result<(), SearchError> {
    let move_masks = expander.get_move_masks();
    let goal_id = move_masks.layout.get_cell_id(goal);
    let priority = AStarPriority(heuristic.build_with_weight(goal, weight));
    let mut frontier = Frontier::new(start, expander, priority, nodes, open_list);
    probe.run_steps(
        #[inline(always)]
        |probe| {
            let Some(node) = frontier.pop_node(probe)? else { return Ok(false) };
            if frontier.nodes.is_reached(goal_id) && node.f >= frontier.nodes.get_g(goal_id) {
                return Ok(false);
            }
            let edge_costs = frontier.get_edge_costs(node.cell_id);
            let find_improved = |includes_closed| {
                frontier
                    .nodes
                    .find_improved_neighbours(node.cell_id, &edge_costs, includes_closed)
                    .0
            };
            let legal_moves = move_masks.get_legal_moves(node.cell_id).0;
            let moves_to_closed = find_improved(true) & !find_improved(false) & legal_moves;

            frontier.expand_node(node, probe, |successor| {
                opened_ids.push(successor.cell_id as u32);
            })?;
            closed_ids.push(node.cell_id as u32);

            // An improved closed node gets its new g-value and parent, but stays closed.
            for direction in DirectionSet(moves_to_closed) {
                let cell_id = move_masks.get_neighbour_id(node.cell_id, direction);
                let (point, g) =
                    (node.point.step(direction), node.g + edge_costs.get_cost(direction));
                frontier.nodes.set_node(cell_id, g, direction);
                frontier.nodes.mark_closed(cell_id);
                inconsistent_ids.push(cell_id as u32);
                report_generated(probe, point, node.point);
                frontier.report_values(Successor { cell_id, point, g }, probe);
            }
            Ok::<_, SearchError>(true)
        },
    )
}

/// Refills the open list with the open and the inconsistent nodes, in the order of `weight`. Returns
/// `false` instead if none of them can lead to a cheaper solution.
fn start_iteration<P: Precision>(
    SearchIndex { expander, heuristic, .. }: &SearchIndex<AraStrategy>,
    AraScratch { nodes, open_list, opened_ids, closed_ids, inconsistent_ids, .. }: &mut AraScratch<
        P,
    >,
    Query { goal, .. }: Query,
    weight: f64,
    probe: &mut impl Probe,
) -> bool {
    opened_ids.retain(|&cell_id| !nodes.is_closed(cell_id as usize));
    opened_ids.append(inconsistent_ids);
    for cell_id in closed_ids.drain(..) {
        nodes.clear_closed_flag(cell_id as usize);
    }

    let layout = expander.get_move_masks().layout;
    let open_nodes = opened_ids.iter().map(|&cell_id| {
        let cell_id = cell_id as usize;
        Successor { cell_id, point: layout.get_point(cell_id), g: nodes.get_g(cell_id) }
    });
    let goal_g = nodes.get_g(layout.get_cell_id(goal));
    let unweighted_priority = AStarPriority(heuristic.build_unweighted::<P>(goal));
    if open_nodes.clone().all(|node| unweighted_priority.compute_f(node) >= goal_g) {
        return false;
    }
    // The iteration ends before it expands a node whose f-value reaches that of the goal.
    open_list.reset_with_entry(goal_g, layout.get_cell_id(goal) as u32);
    let priority = AStarPriority(heuristic.build_with_weight::<P>(goal, weight));
    for node in open_nodes {
        let f = priority.compute_f(node);
        if f < goal_g {
            open_list.push_node(node, f, false, nodes, probe);
        }
    }
    true
}

impl Strategy for AraStrategy {
    type Scratch<P: Precision> = AraScratch<P>;

    fn list_parameters(search: &Ara) -> Vec<Parameter<Ara>> {
        let mut weight = Ara::wrap_heuristic_parameter(search.heuristic.build_weight_parameter());
        weight.description = "the weight of h in the first iteration";
        let step = Parameter::number(
            "step",
            "the decrease of the weight after each iteration, until it is 1",
            search.strategy.weight_step,
            (0.01..=100.0, 3),
            |strategy, weight_step| Ok(Self { weight_step, ..*strategy }),
        );
        let ties = search.strategy.tie_breaking.build_parameter().map_owner(
            |strategy: &Self| &strategy.tie_breaking,
            |strategy, tie_breaking| Self { tie_breaking, ..*strategy },
        );
        vec![weight, Ara::wrap_strategy_parameter(step), Ara::wrap_strategy_parameter(ties)]
    }

    fn get_promise(self, heuristic: HeuristicConfig, moves: Moves) -> Promise {
        heuristic.with_weight(1.0).get_suboptimality_bound(moves)
    }

    fn allows_straightening(self) -> bool {
        self.tie_breaking == TieBreaking::DepthFirst
    }

    fn get_counter_name(self) -> Option<&'static str> {
        Some(ITERATION_COUNTER_NAME)
    }

    fn create_scratch<P: Precision>(index: &SearchIndex<Self>) -> AraScratch<P> {
        let layout = index.expander.get_move_masks().layout;
        AraScratch {
            nodes: NodeTable::new(layout),
            open_list: TieBreakingHeap::new(index.strategy.tie_breaking, layout),
            opened_ids: Vec::new(),
            closed_ids: Vec::new(),
            inconsistent_ids: Vec::new(),
            finished_iteration_count: 0,
            solution: Path::default(),
            solution_cost: None,
        }
    }

    fn advance_query<P: Precision>(
        index: &SearchIndex<Self>,
        scratch: &mut AraScratch<P>,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        run_ara(index, scratch, query, probe)?;
        path.waypoints.clone_from(&scratch.solution.waypoints);
        // The start has a g-value, but is not generated.
        report_generated_count(probe, scratch.nodes.get_update_count() - 1);
        probe.count(ITERATION_COUNTER_NAME, scratch.finished_iteration_count.into());
        Ok(())
    }

    fn reset_scratch<P: Precision>(scratch: &mut AraScratch<P>, _: &mut impl Probe) {
        scratch.nodes.reset();
        for ids in [&mut scratch.opened_ids, &mut scratch.closed_ids, &mut scratch.inconsistent_ids]
        {
            ids.clear();
        }
        scratch.solution.clear();
        (scratch.finished_iteration_count, scratch.solution_cost) = (0, None);
    }

    fn write_partial_path<P: Precision>(
        _: &SearchIndex<Self>,
        scratch: &mut AraScratch<P>,
        query: Query,
        path: &mut Path,
    ) {
        if scratch.solution.is_empty() {
            scratch.nodes.write_partial_path(query, path);
        } else {
            path.waypoints.clone_from(&scratch.solution.waypoints);
        }
    }
}
