//! Polyanya (Cui, Harabor and Grastien, "Compromise-free Pathfinding on a Navigation Mesh", 2017).
//!
//! Preprocessing partitions the free space into convex polygons, a *navigation mesh*. A search node
//! is an *interval* on a polygon edge, together with a *root* from which the whole interval is
//! visible. Expanding a node projects the interval across the next polygon. The parts that are
//! visible from the root are its *observable* successors. The *non-observable* parts are reached by
//! turning at an obstacle corner, which becomes their root.
//!
//! `search` has the main loop, and `mesh` the preprocessing.

mod algorithm;
mod cone;
mod corner_vertex;
mod dead_ends;
mod edge;
mod mesh;
mod point_location;
mod polygons;
mod position;
mod scratch;
mod search;

pub use algorithm::Polyanya;
