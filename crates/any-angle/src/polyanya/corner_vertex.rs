//! The precomputed data for turning at an obstacle corner.

use pathlab_core::implement_fixed_codec;

use std::iter::successors;
use std::ops::Range;

use num_traits::Signed;
use pathlab_search::Corner;

use crate::polyanya::cone::{Cone, Coordinate, IntVector};
use crate::polyanya::edge::{NO_ID, PolygonEdge, RankRange};

/// A convex obstacle corner. The polygons that meet at it form a *fan* from its right wall to its
/// left wall. They are convex, so the corner sees all the fan's far edges, in order of angle.
pub struct CornerVertex {
    pub corner: Corner,
    /// For a turn towards the right wall, and towards the left wall.
    turns: [Turn; 2],
    /// The end of this corner's edges in the list of all fans.
    fan_end_index: u32,
}

implement_fixed_codec!(CornerVertex { corner, turns, fan_end_index });

/// The quadrant beside one wall of a corner, which contains every taut turn towards that wall.
#[derive(Clone, Copy)]
struct Turn {
    /// The first edge, in the list of all fans, that ends in this quadrant.
    fan_start_index: u32,
    /// The direction from the corner of the entrance to the dead end that adjoins the wall.
    dead_end_entrance: IntVector,
    /// The polygons of that dead end, or all polygons if there is none.
    dead_end_ranks: RankRange,
}

implement_fixed_codec!(Turn { fan_start_index, dead_end_entrance, dead_end_ranks });

/// The directions in which a taut path can continue after a corner.
pub struct NonObservableCone<C> {
    /// From straight ahead to the wall behind the corner.
    pub cone: Cone<C>,
    /// A range of the list of all fans that includes every far edge within `cone`.
    pub fan_indices: Range<usize>,
    /// The polygons of the dead end in which `cone` lies entirely, or else all polygons.
    pub goal_ranks: RankRange,
}

impl CornerVertex {
    /// `left_wall_id` is the wall that ends at `corner`. `is_entrance` marks the edges that lead into
    /// a dead end. Appends the far edges of the corner's fan to `fan_edge_ids`, from right to left.
    pub fn new(
        corner: Corner,
        left_wall_id: u32,
        edges: &[PolygonEdge],
        is_entrance: &[bool],
        fan_edge_ids: &mut Vec<u32>,
    ) -> Self {
        let get_edge = |edge_id: u32| &edges[edge_id as usize];
        let get_direction =
            |edge_id: u32| IntVector::from_points(corner.point, get_edge(edge_id).end);
        // For each polygon from left to right, the edge that ends at the corner.
        let incoming_ids: Vec<_> = successors(Some(left_wall_id), |&edge_id| {
            Some(get_edge(get_edge(edge_id).next_id).twin_id).filter(|&twin_id| twin_id != NO_ID)
        })
        .collect();

        let mut right_turn = Turn {
            fan_start_index: fan_edge_ids.len() as u32,
            dead_end_entrance: IntVector::default(),
            dead_end_ranks: RankRange::ALL,
        };
        let mut left_turn = right_turn;
        for &incoming_id in incoming_ids.iter().rev() {
            let outgoing_id = get_edge(incoming_id).next_id;
            let outgoing = get_edge(outgoing_id);
            // Dead ends can be nested, and the one that is furthest from its wall is the largest.
            if let Some(twin) = edges.get(outgoing.twin_id as usize) {
                let dead_end_entrance = get_direction(outgoing_id);
                if is_entrance[outgoing_id as usize] {
                    right_turn = Turn {
                        dead_end_entrance,
                        dead_end_ranks: outgoing.goal_ranks,
                        ..right_turn
                    };
                }
                if is_entrance[outgoing.twin_id as usize]
                    && left_turn.dead_end_ranks == RankRange::ALL
                {
                    left_turn =
                        Turn { dead_end_entrance, dead_end_ranks: twin.goal_ranks, ..left_turn };
                }
            } else {
                // The right wall is listed for the corner at its end.
                fan_edge_ids.push(outgoing_id);
            }
            // Of several vertices in line with the corner, as along a diagonal wall, the nearest is
            // enough: the search continues along the ray from there.
            let (mut previous_id, mut edge_id) = (outgoing_id, outgoing.next_id);
            while edge_id != incoming_id {
                let next_id = get_edge(edge_id).next_id;
                let cone = Cone { right: get_direction(previous_id), left: get_direction(edge_id) };
                if cone.has_width() || next_id == incoming_id {
                    fan_edge_ids.push(edge_id);
                }
                (previous_id, edge_id) = (edge_id, next_id);
            }
        }

        // The fan spans 270°, so its last quadrant starts opposite the right wall.
        let fan = &fan_edge_ids[right_turn.fan_start_index as usize..];
        let right_wall = get_direction(fan[0]);
        let is_before_last_quadrant = |&edge_id: &u32| {
            let direction = get_direction(edge_id);
            (right_wall.cross(direction), right_wall.dot(direction)) > (0, 0)
        };
        left_turn.fan_start_index += fan.partition_point(is_before_last_quadrant) as u32;
        Self { corner, turns: [right_turn, left_turn], fan_end_index: fan_edge_ids.len() as u32 }
    }

    /// Whether a path that arrives in the direction `straight_ahead` is tangent to the blocked cell.
    /// Only then can a taut path turn here.
    #[inline(always)]
    pub fn is_tangent<C: Coordinate>(&self, straight_ahead: IntVector<C>) -> bool {
        let IntVector(x, y) = self.mirror_vector(straight_ahead);
        !(C::Product::from(x) * y.into()).is_positive()
    }

    /// Mirrors `vector` so that the blocked cell is at positive x and y.
    #[inline(always)]
    fn mirror_vector<C: Coordinate>(&self, vector: IntVector<C>) -> IntVector<C> {
        let (x_sign, y_sign) = self.corner.blocked_quadrant;
        IntVector(vector.0 * i32::from(x_sign).into(), vector.1 * i32::from(y_sign).into())
    }

    /// The region that this corner hides from a path that arrives in the direction `straight_ahead`.
    #[inline(always)]
    pub fn get_non_observable_cone<C: Coordinate>(
        &self,
        straight_ahead: IntVector<C>,
    ) -> NonObservableCone<C> {
        let corner = self.corner;
        let IntVector(ahead_x, ahead_y) = self.mirror_vector(straight_ahead);
        let (inward_x, inward_y) =
            (i32::from(corner.blocked_quadrant.0), i32::from(corner.blocked_quadrant.1));
        // A path that arrives beside the horizontal wall turns towards the vertical wall.
        let is_beside_horizontal_wall = ahead_x < ahead_y;
        let hidden_wall =
            if is_beside_horizontal_wall { IntVector(0, inward_y) } else { IntVector(inward_x, 0) };
        let is_left_turn = hidden_wall.cross(IntVector(inward_x, inward_y)) > 0;
        let hidden_wall = hidden_wall.convert_direction();
        let cone = if is_left_turn {
            Cone { right: straight_ahead, left: hidden_wall }
        } else {
            Cone { right: hidden_wall, left: straight_ahead }
        };
        let turn = &self.turns[usize::from(is_left_turn)];
        let goal_ranks = if cone.contains(turn.dead_end_entrance.convert_direction()) {
            RankRange::ALL
        } else {
            turn.dead_end_ranks
        };
        let fan_indices = turn.fan_start_index as usize..self.fan_end_index as usize;
        NonObservableCone { cone, fan_indices, goal_ranks }
    }
}
