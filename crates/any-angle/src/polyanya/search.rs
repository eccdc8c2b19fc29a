//! The main loop of Polyanya (Cui, Harabor and Grastien, 2017): A* over intervals and corners.
//!
//! It differs from the paper in two ways:
//!
//! - An interval is stored as a [`Cone`] of integer vectors from its root, so that visibility tests
//!   are exact.
//! - The paper generates non-observable successors as soon as an interval touches a corner. Here
//!   the corner enters the open list as a node of its own, so they are generated once, when its
//!   g-value is final.
//!
//! It is generic over the [`Position`] type, so queries between vertices use only 32-bit arithmetic.

use num_traits::Signed;
use pathlab_core::{Interrupted, NodeValues, Point, Probe, Query};
use pathlab_search::{Key, PriorityQueue, QuaternaryHeap};

use crate::polyanya::cone::{Cone, FloatVector, IntVector, Interval};
use crate::polyanya::corner_vertex::NonObservableCone;
use crate::polyanya::edge::{NO_ID, PolygonEdge};
use crate::polyanya::mesh::Mesh;
use crate::polyanya::position::Position;

/// A path dominates another only if it is shorter by this much, which far exceeds rounding errors.
const DOMINANCE_EPSILON: f64 = 1e-8;

/// The low bits of an f-value that an open-list key omits. Positive floats have the same order as
/// their bit patterns, so this rounds f down. At worst, that causes a corner to be re-expanded.
const TRUNCATED_F_BITS: u32 = 32;

/// The start, or a corner at which a path turns.
#[derive(Clone, Copy)]
struct Root<V> {
    /// A corner id. The start has the id after the last corner's.
    id: u32,
    point: V,
    g: f64,
}

/// The best known path to a root, or to the goal.
#[derive(Clone, Copy)]
struct RootRecord {
    g: f64,
    /// The previous root on the path, or [`NO_ID`].
    parent_id: u32,
}

const UNREACHED: RootRecord = RootRecord { g: f64::INFINITY, parent_id: NO_ID };

/// The paper's search node: a root, and the interval of an edge that lies within `cone`.
#[derive(Clone, Copy)]
struct IntervalNode<V: Position> {
    root_id: u32,
    /// The edge that contains the interval, in the polygon that the cone enters.
    entry_edge_id: u32,
    cone: Cone<V::Coordinate>,
}

#[derive(Clone, Copy)]
enum SearchNode<V: Position> {
    Interval(IntervalNode<V>),
    /// `g` is the corner's g-value when it was pushed, which identifies a stale entry.
    Corner {
        corner_id: u32,
        g: f64,
    },
}

/// One thread's working memory for queries between positions of the type `V`.
pub struct SearchScratch<V: Position> {
    /// Indexed by root id.
    root_records: Vec<RootRecord>,
    /// The corners whose records must be reset after the search.
    reached_corner_ids: Vec<u32>,
    /// By polygon id, whether the polygon contains the goal.
    contains_goal: Vec<bool>,
    /// By corner id, whether the corner is a vertex of a polygon that contains the goal.
    sees_goal: Vec<bool>,
    /// The polygons that contain the goal.
    goal_polygon_ids: Vec<u32>,
    search_nodes: Vec<SearchNode<V>>,
    /// Each key holds a truncated f-value and an index into `search_nodes`.
    open_list: QuaternaryHeap<u64>,
    /// The observable successors of the current expansion.
    successors: Vec<IntervalNode<V>>,
    /// The polygons that contain the start.
    start_polygon_ids: Vec<u32>,
}

impl<V: Position> SearchScratch<V> {
    pub(super) fn new(mesh: &Mesh) -> Self {
        Self {
            root_records: vec![UNREACHED; mesh.corners.len() + 1],
            reached_corner_ids: Vec::new(),
            contains_goal: vec![false; mesh.polygon_ranks.len()],
            sees_goal: vec![false; mesh.corners.len()],
            goal_polygon_ids: Vec::new(),
            search_nodes: Vec::new(),
            open_list: QuaternaryHeap::default(),
            successors: Vec::new(),
            start_polygon_ids: Vec::new(),
        }
    }

    /// Writes an optimal path from `start` to `goal`, which belong to the `cells`. Those must be
    /// connected.
    pub(super) fn find_path(
        &mut self,
        mesh: &Mesh,
        cells: Query,
        [start, goal]: [V; 2],
        waypoints: &mut Vec<V>,
        probe: &mut impl Probe,
    ) -> Result<(), Interrupted> {
        start.find_polygons(cells.start, mesh, &mut self.start_polygon_ids);
        goal.find_polygons(cells.goal, mesh, &mut self.goal_polygon_ids);
        self.set_goal_flags(mesh, true);
        // Any one of these polygons serves: both sides of a bridge between them contain the goal.
        let goal_rank = mesh.polygon_ranks[self.goal_polygon_ids[0] as usize];
        let mut search = PolyanyaSearch {
            mesh,
            scratch: self,
            start,
            goal,
            goal_rank,
            goal_record: UNREACHED,
            probe,
        };
        let result = search.run_astar();
        if result.is_ok() {
            let root_ids = std::iter::successors(Some(search.goal_record.parent_id), |&root_id| {
                let parent_id = search.scratch.root_records[root_id as usize].parent_id;
                (parent_id != NO_ID).then_some(parent_id)
            });
            waypoints.push(goal);
            waypoints.extend(root_ids.map(|root_id| search.get_root(root_id).point));
            waypoints.reverse();
            waypoints.dedup();
        }
        for corner_id in self.reached_corner_ids.drain(..) {
            self.root_records[corner_id as usize] = UNREACHED;
        }
        self.set_goal_flags(mesh, false);
        self.search_nodes.clear();
        self.successors.clear();
        self.open_list.clear();
        result
    }

    /// Writes `value` to `contains_goal` and `sees_goal` for `goal_polygon_ids` and their corners.
    fn set_goal_flags(&mut self, mesh: &Mesh, value: bool) {
        for &polygon_id in &self.goal_polygon_ids {
            self.contains_goal[polygon_id as usize] = value;
            for edge in mesh.get_edge_ids(polygon_id).map(|edge_id| mesh.get_edge(edge_id)) {
                if let Some(flag) = self.sees_goal.get_mut(edge.corner_id as usize) {
                    *flag = value;
                }
            }
        }
    }
}

/// The state of one query.
struct PolyanyaSearch<'a, V: Position, P> {
    mesh: &'a Mesh,
    scratch: &'a mut SearchScratch<V>,
    start: V,
    goal: V,
    /// The rank of a polygon that contains the goal.
    goal_rank: u32,
    goal_record: RootRecord,
    probe: &'a mut P,
}

impl<V: Position, P: Probe> PolyanyaSearch<'_, V, P> {
    /// Expands nodes in order of f = g + h, until none has an f below the goal's g.
    fn run_astar(&mut self) -> Result<(), Interrupted> {
        self.expand_start();
        while let Some(key) = self.scratch.open_list.pop(self.probe) {
            let f = f64::from_bits(key.get_cost() << TRUNCATED_F_BITS);
            if f >= self.goal_record.g {
                break;
            }
            match self.scratch.search_nodes[key.get_payload() as usize] {
                SearchNode::Interval(node) => {
                    let root = self.get_root(node.root_id);
                    self.expand_interval(root, node)?;
                    self.follow_successors(root)?;
                }
                SearchNode::Corner { corner_id, g } => {
                    if g <= self.scratch.root_records[corner_id as usize].g {
                        self.expand_corner(corner_id)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Generates the initial nodes. Polygons are convex, so every edge of a polygon that contains
    /// the start is fully visible.
    fn expand_start(&mut self) {
        let mesh = self.mesh;
        let start_id = mesh.corners.len() as u32;
        self.scratch.root_records[start_id as usize] = RootRecord { g: 0.0, parent_id: NO_ID };
        let root = self.get_root(start_id);
        for polygon_index in 0..self.scratch.start_polygon_ids.len() {
            let polygon_id = self.scratch.start_polygon_ids[polygon_index];
            if self.scratch.contains_goal[polygon_id as usize] {
                return self.relax_goal(root);
            }
            for previous in mesh.get_edge_ids(polygon_id).map(|edge_id| mesh.get_edge(edge_id)) {
                let edge = mesh.get_edge(previous.next_id);
                self.relax_corner(root, edge);
                let cone = Cone {
                    right: root.point.get_vector_to(previous.end),
                    left: root.point.get_vector_to(edge.end),
                };
                self.add_successor(root, edge, cone);
            }
        }
        self.open_successors(root);
    }

    /// Generates the observable successors of `node`.
    #[inline(always)]
    fn expand_interval(&mut self, root: Root<V>, node: IntervalNode<V>) -> Result<(), Interrupted> {
        let entry_edge = self.mesh.get_edge(node.entry_edge_id);
        self.probe.expanded(root.point.round_to_vertex())?;
        self.report_interval(root, node);
        if self.scratch.contains_goal[entry_edge.polygon_id as usize]
            && node.cone.contains(root.point.get_vector_to(self.goal))
        {
            self.relax_goal(root);
        }
        self.project_cone(root, node.cone, self.mesh.iter_other_edges(node.entry_edge_id));
        Ok(())
    }

    /// Expands a sole successor at once, without the open list: this is the paper's *intermediate
    /// pruning*. Opens the successors of the first node that has several.
    #[inline(always)]
    fn follow_successors(&mut self, root: Root<V>) -> Result<(), Interrupted> {
        while let [sole_successor] = self.scratch.successors[..] {
            self.scratch.successors.clear();
            self.expand_interval(root, sole_successor)?;
        }
        self.open_successors(root);
        Ok(())
    }

    /// Generates the intervals that the corner hides from its parent, with the corner as their
    /// root.
    #[inline(always)]
    fn expand_corner(&mut self, corner_id: u32) -> Result<(), Interrupted> {
        let root = self.get_root(corner_id);
        let vertex = &self.mesh.corners[corner_id as usize];
        self.probe.expanded(vertex.corner.point)?;
        self.probe.report_values(|| {
            NodeValues::new(root.g, root.point.get_vector_to(self.goal).get_length())
        });
        let parent = self.get_root(self.scratch.root_records[corner_id as usize].parent_id);
        if self.scratch.sees_goal[corner_id as usize] {
            self.relax_goal(root);
        }
        let NonObservableCone { cone, fan_indices, .. } =
            vertex.get_non_observable_cone(parent.point.get_vector_to(root.point));
        self.project_cone(root, cone, self.mesh.iter_fan_edges(fan_indices));
        self.follow_successors(root)
    }

    /// Projects `cone` onto `far_edges`, which are consecutive and run from right to left. It relaxes
    /// the corners that lie within the cone, and adds a successor for each edge that the cone reaches.
    #[inline(always)]
    fn project_cone<'e>(
        &mut self,
        root: Root<V>,
        cone: Cone<V::Coordinate>,
        far_edges: impl Iterator<Item = &'e PolygonEdge>,
    ) {
        let mut far_edges = far_edges.map(|edge| (edge, root.point.get_vector_to(edge.end)));
        // Skip the edges that end to the right of the cone.
        let mut next_edge =
            far_edges.find(|&(_, to_edge_end)| !cone.right.cross(to_edge_end).is_negative());
        let mut right = cone.right;
        while let Some((edge, to_edge_end)) = next_edge {
            // Positive if the edge ends inside the cone, and 0 if it ends on the left boundary.
            let end_orientation = to_edge_end.cross(cone.left);
            if !end_orientation.is_negative() {
                self.relax_corner(root, edge);
            }
            let left = if end_orientation.is_positive() { to_edge_end } else { cone.left };
            self.add_successor(root, edge, Cone { right, left });
            if end_orientation.is_negative() {
                break;
            }
            right = to_edge_end;
            next_edge = far_edges.next();
        }
    }

    /// Adds the interval of `edge` within `cone` to the successors, unless it is empty, or the
    /// edge is a wall or a bridge that leads away from the goal.
    #[inline(always)]
    fn add_successor(&mut self, root: Root<V>, edge: &PolygonEdge, cone: Cone<V::Coordinate>) {
        if cone.has_width() & edge.goal_ranks.contains(self.goal_rank) {
            let node = IntervalNode { root_id: root.id, entry_edge_id: edge.twin_id, cone };
            self.scratch.successors.push(node);
        }
    }

    fn relax_goal(&mut self, root: Root<V>) {
        let g = root.g + root.point.get_vector_to(self.goal).get_length();
        if g < self.goal_record.g {
            self.goal_record = RootRecord { g, parent_id: root.id };
        }
    }

    /// Updates the g-value of the corner at the end of `edge`, if there is one. Only an improvement
    /// opens it (*root-level pruning*), and only if a taut path can turn there.
    #[inline(always)]
    fn relax_corner(&mut self, root: Root<V>, edge: &PolygonEdge) {
        let corner_id = edge.corner_id;
        let Some(record) = self.scratch.root_records.get_mut(corner_id as usize) else { return };
        let to_corner = root.point.get_vector_to(edge.end);
        let g = root.g + to_corner.get_length();
        if g < record.g {
            *record = RootRecord { g, parent_id: root.id };
            self.scratch.reached_corner_ids.push(corner_id);
            let vertex = &self.mesh.corners[corner_id as usize];
            if root.point != edge.end.into()
                && vertex.is_tangent(to_corner)
                && vertex.get_non_observable_cone(to_corner).goal_ranks.contains(self.goal_rank)
            {
                let h = self.goal.get_vector_to(edge.end).get_length();
                self.push_node(SearchNode::Corner { corner_id, g }, g + h);
                self.probe.generated(edge.end, || root.point.round_to_vertex());
                self.probe.report_values(|| NodeValues::new(g, h));
            }
        }
    }

    /// Moves the successors, which all have `root`, to the open list unless they are dominated.
    #[inline(always)]
    fn open_successors(&mut self, root: Root<V>) {
        while let Some(node) = self.scratch.successors.pop() {
            let entry_edge = self.mesh.get_edge(node.entry_edge_id);
            let twin_edge = self.mesh.get_edge(entry_edge.twin_id);
            let Cone { right, left } = self.get_edge_cone(root, node);
            let interval = Interval::new(node.cone, Cone { right, left });

            // If a corner at one endpoint of the edge has a shorter path to the far end of the
            // interval, it has a shorter path to every point of the interval.
            let is_dominated_by = |corner_id: u32, corner: IntVector<_>, far_end: FloatVector| {
                self.scratch.root_records.get(corner_id as usize).is_some_and(|record| {
                    record.parent_id != root.id
                        && record.parent_id != NO_ID
                        && record.g + (far_end - corner.into()).get_length() + DOMINANCE_EPSILON
                            < root.g + far_end.get_length()
                })
            };
            if !is_dominated_by(entry_edge.corner_id, right, interval.left)
                && !is_dominated_by(twin_edge.corner_id, left, interval.right)
            {
                let h = interval.compute_heuristic(root.point.get_vector_to(self.goal).into());
                self.push_node(SearchNode::Interval(node), root.g + h);
                self.probe.generated(root.point.round_to_vertex(), || {
                    let parent_id = self.scratch.root_records[root.id as usize].parent_id;
                    get_root_point(self.mesh, self.start, parent_id).round_to_vertex()
                });
                self.report_interval(root, node);
            }
        }
    }

    /// Reports the values and the ends of `node`, which was just expanded or generated.
    #[inline(always)]
    fn report_interval(&mut self, root: Root<V>, node: IntervalNode<V>) {
        if self.probe.reads_values() {
            let interval = Interval::new(node.cone, self.get_edge_cone(root, node));
            let h = interval.compute_heuristic(root.point.get_vector_to(self.goal).into());
            let to_root = V::from(Point::new(0, 0)).get_vector_to(root.point);
            self.probe.report_values(|| NodeValues::new(root.g, h));
            self.probe.report_interval(|| interval.compute_endpoints(to_root.into()));
        }
    }

    /// Returns the vectors from `root` to the endpoints of the edge that contains `node`.
    #[inline(always)]
    fn get_edge_cone(&self, root: Root<V>, node: IntervalNode<V>) -> Cone<V::Coordinate> {
        // The entry edge ends at its right endpoint, and its twin ends at the left endpoint.
        let entry_edge = self.mesh.get_edge(node.entry_edge_id);
        let twin_edge = self.mesh.get_edge(entry_edge.twin_id);
        let right = root.point.get_vector_to(entry_edge.end);
        let left = root.point.get_vector_to(twin_edge.end);
        Cone { right, left }
    }

    #[inline(always)]
    fn push_node(&mut self, node: SearchNode<V>, f: f64) {
        let key = u64::new(f.to_bits() >> TRUNCATED_F_BITS, self.scratch.search_nodes.len() as u32);
        self.scratch.search_nodes.push(node);
        self.scratch.open_list.push(key, |_| true, self.probe);
    }

    #[inline(always)]
    fn get_root(&self, root_id: u32) -> Root<V> {
        let point = get_root_point(self.mesh, self.start, root_id);
        Root { id: root_id, point, g: self.scratch.root_records[root_id as usize].g }
    }
}

/// Returns the corner `root_id`, or `start` if no corner has that id.
#[inline(always)]
fn get_root_point<V: Position>(mesh: &Mesh, start: V, root_id: u32) -> V {
    mesh.corners.get(root_id as usize).map_or(start, |vertex| vertex.corner.point.into())
}
