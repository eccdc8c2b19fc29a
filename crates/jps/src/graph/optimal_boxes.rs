//! For one source, the bounding box of the cells to which an optimal canonical path leads through
//! each other cell.

use pathlab_core::{Direction, DirectionSet, Point};
use pathlab_preprocessing::DagBuilder;
use pathlab_search::{Expander, GridExpander};

use crate::graph::bounding_box::BoundingBox;
use crate::neighbourhood::NeighbourhoodMap;
use crate::successors::get_turning_point;

/// The results for the last source. Only the entries of the cells that it reaches are valid.
pub struct OptimalBoxes<'a> {
    neighbourhoods: &'a NeighbourhoodMap,
    dag_builder: DagBuilder<'a>,
    source: Point,
    /// By cell id, the last moves of the optimal canonical paths to the cell.
    incoming_moves: Vec<u8>,
    /// By cell id, the moves that pruning keeps after any of those.
    outgoing_moves: Vec<u8>,
    boxes: Vec<BoundingBox>,
}

impl<'a> OptimalBoxes<'a> {
    pub fn estimate_bytes(expander: &GridExpander) -> usize {
        let cell_count = expander.get_move_masks().layout.get_cell_count();
        DagBuilder::estimate_bytes(expander) + cell_count * size_of::<(u8, u8, BoundingBox)>()
    }

    pub fn new(neighbourhoods: &'a NeighbourhoodMap, expander: &'a GridExpander) -> Self {
        let cell_count = neighbourhoods.layout.get_cell_count();
        Self {
            neighbourhoods,
            dag_builder: DagBuilder::new(expander),
            source: Point::default(),
            incoming_moves: vec![0; cell_count],
            outgoing_moves: vec![0; cell_count],
            boxes: vec![BoundingBox::EMPTY; cell_count],
        }
    }

    /// Computes the boxes for `source`. Every tie is kept, because a search may follow any of them.
    pub fn compute_boxes(&mut self, source: Point) {
        self.source = source;
        let Self { neighbourhoods, dag_builder, incoming_moves, outgoing_moves, boxes, .. } = self;
        let layout = neighbourhoods.layout;
        let offsets = Direction::ALL.map(|direction| layout.get_offset(direction));
        let get_parent_id = |cell_id: usize, last_move: Direction| {
            cell_id.wrapping_sub_signed(offsets[last_move as usize])
        };
        let dag = dag_builder.compute_dag(source);

        // From the source outwards, keep the edges of the DAG that pruning keeps.
        outgoing_moves[layout.get_cell_id(source)] = DirectionSet::from_iter(Direction::ALL).0;
        for node in dag {
            let (cell_id, mut incoming, mut outgoing) = (node.cell_id as usize, 0, 0);
            for last_move in node.iter_parent_moves().get_opposites() {
                if DirectionSet(outgoing_moves[get_parent_id(cell_id, last_move)])
                    .contains(last_move)
                {
                    incoming |= 1 << last_move as u8;
                    outgoing |= neighbourhoods.get_successor_moves(cell_id, last_move).0;
                }
            }
            (incoming_moves[cell_id], outgoing_moves[cell_id]) = (incoming, outgoing);
            boxes[cell_id] = BoundingBox::from_point(layout.get_point(cell_id));
        }

        // From the farthest cell inwards, add each box to those of its parents.
        for node in dag.iter().rev() {
            let cell_id = node.cell_id as usize;
            let child_box = boxes[cell_id];
            for last_move in DirectionSet(incoming_moves[cell_id]) {
                boxes[get_parent_id(cell_id, last_move)].include_box(child_box);
            }
        }
    }

    /// The box of the goals for which the jump from the source to `target` is optimal, if
    /// there are any.
    pub fn get_jump_box(&self, target: Point) -> Option<BoundingBox> {
        let NeighbourhoodMap { layout, moves, .. } = *self.neighbourhoods;
        let is_optimal = |from: Point, to: Point| {
            Direction::find_ray(from, to).is_none_or(|(direction, step_count)| {
                (1..=step_count as i32).all(|step| {
                    let cell_id = layout.get_cell_id(from.jump(direction, step));
                    DirectionSet(self.incoming_moves[cell_id]).contains(direction)
                })
            })
        };
        let turning_point = get_turning_point(moves, self.source, target);
        (is_optimal(self.source, turning_point) && is_optimal(turning_point, target))
            .then(|| self.boxes[layout.get_cell_id(target)])
    }
}
