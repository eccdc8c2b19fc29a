//! A\* on the abstract graph, and the refinement of its result into moves.

use pathlab_core::{Direction, Interrupted, NodeValues, Point, Probe, Query};
use pathlab_search::{Key, PriorityQueue, QuaternaryHeap, TieStackQueue};

use crate::cluster::Transition;
use crate::graph::AbstractGraph;
use crate::step_model::StepModel;

/// The parent of the nodes that are connected to the start.
const START_ID: u32 = u32::MAX;
/// The g-value of a closed node, which no path improves.
const CLOSED: f32 = -1.0;

/// The state of a search, which later searches reuse.
pub struct AbstractSearch {
    /// By node id.
    g_values: Vec<f32>,
    parent_ids: Vec<u32>,
    reached_ids: Vec<u32>,
    /// A key holds the bits of f, which have the same order as its value, and a node id.
    open_list: TieStackQueue<QuaternaryHeap<u64>>,
    /// The nodes of the path, from the last to the first.
    path_ids: Vec<u32>,
    /// The moves from the goal to the last node.
    goal_moves: Vec<Direction>,
}

impl AbstractSearch {
    pub fn new(graph: &AbstractGraph) -> Self {
        let id_count = graph.partition.get_node_id(graph.clusters.len(), 0);
        Self {
            g_values: vec![f32::INFINITY; id_count],
            parent_ids: vec![START_ID; id_count],
            reached_ids: Vec::new(),
            open_list: TieStackQueue::default(),
            path_ids: Vec::new(),
            goal_moves: Vec::new(),
        }
    }

    /// Returns the last node of the optimal abstract path, if that costs less than `cost_limit`.
    pub fn find_last_node(
        &mut self,
        graph: &AbstractGraph,
        query: Query,
        cost_limit: f32,
        probe: &mut impl Probe,
    ) -> Result<Option<u32>, Interrupted> {
        self.open_list.clear();
        let result = self.run_astar(graph, query, cost_limit, probe);
        for node_id in self.reached_ids.drain(..) {
            self.g_values[node_id as usize] = f32::INFINITY;
        }
        result
    }

    #[inline(never)]
    fn run_astar(
        &mut self,
        AbstractGraph { expander, partition, clusters }: &AbstractGraph,
        Query { start, goal }: Query,
        mut best_cost: f32,
        probe: &mut impl Probe,
    ) -> Result<Option<u32>, Interrupted> {
        let step_model = StepModel::new(expander);
        let compute_h = |point| step_model.compute_lower_bound(point, goal) as f32;
        let [start_cluster_index, goal_cluster_index] =
            [start, goal].map(|cell| partition.get_cluster_index(cell));

        // 1. Connect the start.
        probe.expanded(start)?;
        probe.report_values(|| NodeValues::new(0.0, compute_h(start).into()));
        let cluster = &clusters[start_cluster_index];
        for (node_index, node) in cluster.nodes.iter().enumerate() {
            if let Some(path) = cluster.iter_steps_to_node(start, node_index) {
                let g: f64 = path
                    .map(|(cell, direction)| step_model.compute_step_cost(cell, direction))
                    .sum();
                let node_id = partition.get_node_id(start_cluster_index, node_index);
                let h = compute_h(node.point);
                self.open_node((node_id, node.point), (START_ID, start), g as f32, h, probe);
            }
        }

        // 2. Search, until no open node can lead to a cheaper path.
        let mut last_id = None;
        while let Some(key) = self.open_list.pop(probe)
            && f32::from_bits(key.get_cost() as u32) < best_cost
        {
            let node_id = key.get_payload();
            let g = std::mem::replace(&mut self.g_values[node_id as usize], CLOSED);
            if g < 0.0 {
                continue;
            }
            let (cluster_index, node_index) = partition.split_node_id(node_id as usize);
            let cluster = &clusters[cluster_index];
            let point = cluster.nodes[node_index].point;
            probe.expanded(point)?;
            probe.report_values(|| NodeValues::new(g.into(), compute_h(point).into()));
            let mut relax_edge = |search: &mut Self,
                                  target_id: usize,
                                  target: &Point,
                                  cost: f32| {
                if g + cost < search.g_values[target_id] {
                    let h = compute_h(*target);
                    search.open_node((target_id, *target), (node_id, point), g + cost, h, probe);
                }
            };
            for Transition { target, target_id, cost } in cluster.get_transitions(node_index) {
                relax_edge(self, *target_id as usize, target, *cost);
            }

            // A parent in the same cluster has a direct edge to all that this node reaches there.
            let parent_id = self.parent_ids[node_id as usize];
            if parent_id != START_ID
                && partition.split_node_id(parent_id as usize).0 == cluster_index
            {
                continue;
            }
            let first_id = partition.get_node_id(cluster_index, 0);
            let edges = cluster.nodes.iter().zip(cluster.get_edge_costs(node_index));
            for (target_id, (target, &cost)) in (first_id..).zip(edges) {
                relax_edge(self, target_id, &target.point, cost);
            }

            // The goal is connected only to the nodes that the search expands.
            if cluster_index == goal_cluster_index
                && let Some(reversed_path) = cluster.iter_steps_to_node(goal, node_index)
            {
                let get_cost = |(cell, direction): (Point, Direction)| {
                    step_model.compute_step_cost(cell.step(direction), direction.get_opposite())
                };
                let path_cost = g + reversed_path.map(get_cost).sum::<f64>() as f32;
                if path_cost < best_cost {
                    (best_cost, last_id) = (path_cost, Some(node_id));
                }
            }
        }
        Ok(last_id)
    }

    #[inline(always)]
    fn open_node(
        &mut self,
        (node_id, point): (usize, Point),
        (parent_id, parent_point): (u32, Point),
        g: f32,
        h: f32,
        probe: &mut impl Probe,
    ) {
        (self.g_values[node_id], self.parent_ids[node_id]) = (g, parent_id);
        self.reached_ids.push(node_id as u32);
        self.open_list.push(Key::new((g + h).to_bits().into(), node_id as u32), |_| true, probe);
        probe.generated(point, || parent_point);
        probe.report_values(|| NodeValues::new(g.into(), h.into()));
    }

    /// Step 3: calls `append_move` with each move of the path that ends with the node `last_id`.
    #[inline(always)]
    pub fn refine_path(
        &mut self,
        AbstractGraph { partition, clusters, .. }: &AbstractGraph,
        Query { start, goal }: Query,
        last_id: u32,
        mut append_move: impl FnMut(Direction),
    ) {
        let get_parent_id =
            |&node_id: &u32| Some(self.parent_ids[node_id as usize]).filter(|&id| id != START_ID);
        self.path_ids.clear();
        self.path_ids.extend(std::iter::successors(Some(last_id), get_parent_id));

        let (mut point, mut previous_cluster_index) = (start, partition.get_cluster_index(start));
        for &node_id in self.path_ids.iter().rev() {
            let (cluster_index, node_index) = partition.split_node_id(node_id as usize);
            let cluster = &clusters[cluster_index];
            let target = cluster.nodes[node_index].point;
            if cluster_index == previous_cluster_index {
                let path = cluster.iter_steps_to_node(point, node_index).expect(EDGE_HAS_PATH);
                path.for_each(|(_, direction)| append_move(direction));
            } else {
                append_move(Direction::find_ray(point, target).expect(EDGE_HAS_PATH).0);
            }
            (point, previous_cluster_index) = (target, cluster_index);
        }

        let (cluster_index, node_index) = partition.split_node_id(last_id as usize);
        let reversed_path = clusters[cluster_index].iter_steps_to_node(goal, node_index);
        self.goal_moves.extend(reversed_path.expect(EDGE_HAS_PATH).map(|(_, direction)| direction));
        while let Some(direction) = self.goal_moves.pop() {
            append_move(direction.get_opposite());
        }
    }
}

const EDGE_HAS_PATH: &str = "an edge of the abstract graph is a path of the grid";
