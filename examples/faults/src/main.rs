//! pathlab with algorithms that are wrong on purpose, each in a way that real libraries have been:
//! `cargo run --release -p pathlab-faults -- fuzz`.

mod any_angle;
mod jumps;
mod searches;
mod stale_index;

use std::cell::RefCell;
use std::collections::HashMap;

use pathlab::{
    Algorithm, Grid, Interrupted, Moves, Path, PathKind, Point, Probe, Promise, Query, Registry,
};

use jumps::list_jump_points;
use searches::{ConfigurableAStar, iter_neighbours, search_bidirectionally};

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    CutsCorners,
    Overestimates,
    StopsShort,
    DeniesPath,
    Panics,
    SwapsXy,
    RoundsRootTwo(f64),
    StopsOnGeneration,
    MissesForcedNeighbour,
    StopsAtFirstContact,
    KeepsState,
    WrapsStamp,
    KeepsStaleParent,
    JumpsAcrossCosts,
    ReportsPartialSolution,
    ReportsReversedPrefix,
}

#[allow(clippy::approx_constant)]
const FAULTS: [(&str, Fault); 19] = [
    ("cuts-corners", Fault::CutsCorners),
    ("overestimates", Fault::Overestimates),
    ("stops-short", Fault::StopsShort),
    ("denies-path", Fault::DeniesPath),
    ("panics", Fault::Panics),
    ("swaps-xy", Fault::SwapsXy),
    ("rounds-root-two", Fault::RoundsRootTwo(1.4)),
    ("root-two-is-1.41", Fault::RoundsRootTwo(1.41)),
    ("root-two-is-1.414", Fault::RoundsRootTwo(1.414)),
    ("root-two-is-1.415", Fault::RoundsRootTwo(1.415)),
    ("stops-on-generation", Fault::StopsOnGeneration),
    ("misses-forced-neighbour", Fault::MissesForcedNeighbour),
    ("stops-at-first-contact", Fault::StopsAtFirstContact),
    ("keeps-state", Fault::KeepsState),
    ("wraps-stamp", Fault::WrapsStamp),
    ("keeps-stale-parent", Fault::KeepsStaleParent),
    ("jumps-across-costs", Fault::JumpsAcrossCosts),
    ("reports-partial-solution", Fault::ReportsPartialSolution),
    ("reports-reversed-prefix", Fault::ReportsReversedPrefix),
];

struct FaultyAlgorithm(&'static str, Fault);

/// State that wrongly persists from one query to the next.
#[derive(Default)]
struct LeakyScratch {
    previous_start: Option<Point>,
    /// The current query's stamp, and for each cell that of the last query to expand it.
    stamp: u8,
    stamps: RefCell<HashMap<Point, u8>>,
}

impl Algorithm for FaultyAlgorithm {
    type Index = Grid;
    type Scratch = LeakyScratch;

    fn name(&self) -> String {
        self.0.into()
    }

    fn supports(&self, moves: Moves) -> bool {
        moves == Moves::Octile
    }

    fn supports_terrain(&self) -> bool {
        self.1 == Fault::JumpsAcrossCosts
    }

    fn promise(&self, _: Moves) -> Promise {
        if self.1 == Fault::KeepsStaleParent { Promise::Within(1.5) } else { Promise::Optimal }
    }

    fn prepare(&self, grid: &Grid, _: Moves) -> Grid {
        if self.1 != Fault::SwapsXy {
            return grid.clone();
        }
        let is_free = |point: Point| grid.is_free(Point::new(point.y, point.x));
        Grid::from_fn(grid.width(), grid.height(), is_free).expect("the size is the same")
    }

    fn scratch(&self, _: &Grid) -> LeakyScratch {
        LeakyScratch::default()
    }

    fn search(
        &self,
        grid: &Grid,
        scratch: &mut LeakyScratch,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), Interrupted> {
        let mut search = ConfigurableAStar::default();
        let (mut moves, mut previous_start) = (Moves::Octile, None);
        let is_long = query.start.get_sorted_deltas(query.goal).0 > 2;
        match self.1 {
            Fault::CutsCorners => moves = Moves::OctileCut,
            Fault::Overestimates => search.weight = 3.0,
            Fault::RoundsRootTwo(cost) => search.diagonal_cost = cost,
            Fault::StopsOnGeneration => (search.weight, search.stops_on_generation) = (0.0, true),
            Fault::KeepsState => previous_start = scratch.previous_start.replace(query.start),
            Fault::WrapsStamp => scratch.stamp = scratch.stamp.wrapping_add(1),
            Fault::KeepsStaleParent => (search.weight, search.keeps_first_parent) = (1.5, true),
            Fault::DeniesPath if is_long => return Ok(()),
            Fault::Panics if is_long => panic!("the query is too long"),
            Fault::StopsAtFirstContact => return search_bidirectionally(grid, query, path, probe),
            _ => {}
        }
        let list_successors = |cell, parent| match self.1 {
            Fault::MissesForcedNeighbour => list_jump_points(grid, cell, parent, query.goal, true),
            Fault::JumpsAcrossCosts => list_jump_points(grid, cell, parent, query.goal, false),
            Fault::WrapsStamp => {
                let was_closed =
                    scratch.stamps.borrow_mut().insert(cell, scratch.stamp) == Some(scratch.stamp);
                iter_neighbours(grid, moves, cell).filter(|_| !was_closed).collect()
            }
            _ => iter_neighbours(grid, moves, cell)
                .filter(|&neighbour| Some(neighbour) != previous_start)
                .collect(),
        };
        search.find_path(grid, query, list_successors, path, probe)?;
        if let [other_points @ .., goal] = &path.waypoints[..]
            && !other_points.is_empty()
        {
            match self.1 {
                Fault::ReportsPartialSolution => {
                    probe.report_path(PathKind::Solution, other_points);
                }
                Fault::ReportsReversedPrefix => probe.report_path(PathKind::Prefix, &[*goal]),
                Fault::StopsShort => path.waypoints.truncate(other_points.len()),
                _ => {}
            }
        }
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    let registry = FAULTS
        .into_iter()
        .map(|(name, fault)| FaultyAlgorithm(name, fault))
        .fold(Registry::built_in(), Registry::with)
        .with(stale_index::StaleNeighbours);
    pathlab::main(&any_angle::list_algorithms().into_iter().fold(registry, Registry::with))
}
