//! A grid as an implicit petgraph graph, and the oracle's searches on it.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet, VecDeque};

use pathlab_core::{Cost, Direction, Grid, Interrupted, Moves, Point, Probe, Query};
use petgraph::visit::{
    Data, EdgeRef, GraphBase, GraphRef, IntoEdgeReferences, IntoEdges, IntoNeighbors, Visitable,
};

use crate::agent::Footprints;
use crate::petgraph_astar::{Solution, run_astar};

/// The graph whose nodes are the cells at which an agent fits, and whose edges are legal steps.
/// Edges are generated on demand, so the graph stores nothing.
#[derive(Clone, Copy)]
pub struct GridGraph<'a> {
    pub footprints: Footprints<'a>,
    pub moves: Moves,
}

impl<'a> GridGraph<'a> {
    pub fn new(grid: &'a Grid, moves: Moves, agent_size: usize) -> Self {
        Self { footprints: Footprints { grid, size: agent_size }, moves }
    }

    /// Finds an optimal path with A\*.
    pub fn find_path(
        self,
        Query { start, goal }: Query,
        probe: &mut impl Probe,
    ) -> Result<Option<Solution>, Interrupted> {
        if !self.footprints.fits_at(start) {
            return Ok(None);
        }
        let compute_h = |cell| self.moves.compute_lower_bound(self.footprints.grid, cell, goal);
        run_astar(self, [start, goal], |cell| cell, |edge| edge.cost, compute_h, probe)
    }

    /// Computes the optimal cost from `start` to every reachable cell with Dijkstra's algorithm.
    pub fn compute_costs_from(self, start: Point) -> HashMap<Point, Cost> {
        petgraph::algo::dijkstra(self, start, None, |edge| edge.cost).into_iter().collect()
    }

    /// Tests connectivity with bidirectional breadth-first search, which ends early if either
    /// endpoint is in a small component.
    pub fn has_path(self, Query { start, goal }: Query) -> bool {
        const UNVISITED: u8 = 0;
        const FORWARD: u8 = 1;
        const BACKWARD: u8 = 2;

        if !self.footprints.fits_at(start) || !self.footprints.fits_at(goal) {
            return false;
        }
        if start == goal {
            return true;
        }
        let grid = self.footprints.grid;
        let mut labels = vec![UNVISITED; grid.cell_count()];
        labels[grid.get_index(start)] = FORWARD;
        labels[grid.get_index(goal)] = BACKWARD;
        let mut searches = [(FORWARD, VecDeque::from([start])), (BACKWARD, VecDeque::from([goal]))];
        loop {
            for (label, frontier) in &mut searches {
                let Some(cell) = frontier.pop_front() else { return false };
                for neighbour in self.neighbors(cell) {
                    match std::mem::replace(&mut labels[grid.get_index(neighbour)], *label) {
                        UNVISITED => frontier.push_back(neighbour),
                        previous_label if previous_label != *label => return true,
                        _ => {}
                    }
                }
            }
        }
    }
}

/// A legal step.
#[derive(Clone, Copy)]
pub struct GridEdge {
    from: Point,
    to: Point,
    cost: Cost,
}

/// An iterator over the legal steps from one cell.
pub struct OutgoingEdges<'a> {
    moves: Moves,
    from: Point,
    /// See [`Footprints::extract_neighbourhood`].
    neighbourhood: (Cow<'a, Grid>, Point),
    directions: std::array::IntoIter<Direction, 8>,
}

impl Iterator for OutgoingEdges<'_> {
    type Item = GridEdge;

    fn next(&mut self) -> Option<GridEdge> {
        let Self { moves, from, neighbourhood: (ref grid, centre), .. } = *self;
        self.directions.find_map(|direction| {
            let cost = moves.step(grid, centre, direction)?;
            Some(GridEdge { from, to: from.step(direction), cost })
        })
    }
}

impl EdgeRef for GridEdge {
    type NodeId = Point;
    type EdgeId = (Point, Point);
    type Weight = Cost;

    fn source(&self) -> Point {
        self.from
    }

    fn target(&self) -> Point {
        self.to
    }

    fn weight(&self) -> &Cost {
        &self.cost
    }

    fn id(&self) -> (Point, Point) {
        (self.from, self.to)
    }
}

impl GraphBase for GridGraph<'_> {
    type NodeId = Point;
    type EdgeId = (Point, Point);
}

impl GraphRef for GridGraph<'_> {}

impl Data for GridGraph<'_> {
    type NodeWeight = ();
    type EdgeWeight = Cost;
}

impl Visitable for GridGraph<'_> {
    type Map = HashSet<Point>;

    fn visit_map(&self) -> Self::Map {
        HashSet::new()
    }

    fn reset_map(&self, visited: &mut Self::Map) {
        visited.clear();
    }
}

impl<'a> IntoEdges for GridGraph<'a> {
    type Edges = OutgoingEdges<'a>;

    fn edges(self, from: Point) -> OutgoingEdges<'a> {
        let neighbourhood = self.footprints.extract_neighbourhood(from);
        OutgoingEdges {
            moves: self.moves,
            from,
            neighbourhood,
            directions: Direction::ALL.into_iter(),
        }
    }
}

impl<'a> IntoNeighbors for GridGraph<'a> {
    type Neighbors = std::iter::Map<OutgoingEdges<'a>, fn(GridEdge) -> Point>;

    fn neighbors(self, from: Point) -> Self::Neighbors {
        self.edges(from).map(|edge| edge.to)
    }
}

impl<'a> IntoEdgeReferences for GridGraph<'a> {
    type EdgeRef = GridEdge;
    type EdgeReferences = Box<dyn Iterator<Item = GridEdge> + 'a>;

    fn edge_references(self) -> Self::EdgeReferences {
        let cells = self.footprints.grid.iter_points();
        let nodes = cells.filter(move |&cell| self.footprints.fits_at(cell));
        Box::new(nodes.flat_map(move |cell| self.edges(cell)))
    }
}
