//! The capabilities of each kind of variant, its scratch, and the call of its search.

use pathlab_core::{CostRule, Grid, Moves, Parameter, Path, Probe, Promise, Query};
use pathlab_search::{
    DijkstraScratch, Expander, GridExpander, HeuristicConfig, NodeTable, PausableSearch, Precision,
    PrecisionGenericSearch, PruningTable, ReexpansionCounter, SearchError, TieBreaking,
};

use crate::bidirectional::bae::{BaeScratch, run_bae};
use crate::bidirectional::nbs::{NbsScratch, run_nbs};
use crate::open_list::{ClosedListKind, OpenListKind, reconstruct_straightest_path};
use crate::strategy::Strategy;
use crate::variant::config::{BestFirst, SearchKind, Variant, VariantIndex};
use crate::variant::parameters::list_parameters;
use crate::variant::specialization::{Specialization, UnidirectionalSearch};

/// The memory that a search reuses between queries.
pub enum VariantScratch<P: Precision> {
    Unidirectional(NodeTable<P>, Specialization<P>, Option<ReexpansionCounter>),
    /// With unit edge costs, Dijkstra's algorithm over buckets is breadth-first search.
    BreadthFirst(DijkstraScratch<P>),
    Bae(BaeScratch<P>),
    Nbs(NbsScratch<P>),
}

impl Strategy for BestFirst {
    type Scratch<P: Precision> = VariantScratch<P>;

    fn list_parameters(variant: &Variant) -> Vec<Parameter<Variant>> {
        list_parameters(variant)
    }

    fn uses_heuristic(self) -> bool {
        self.kind != SearchKind::BreadthFirst
    }

    fn supports(self, heuristic: HeuristicConfig, moves: Moves) -> bool {
        match self.kind {
            SearchKind::BreadthFirst => matches!(moves, Moves::Four | Moves::King),
            SearchKind::Canonical => PruningTable::SUPPORTED_MOVES.contains(&moves),
            // Their priorities and termination tests are defined only for a consistent heuristic.
            SearchKind::Bae | SearchKind::Nbs => heuristic.is_admissible(moves),
            _ => true,
        }
    }

    fn supports_cost_rule(self, rule: CostRule) -> bool {
        match self.kind {
            SearchKind::BreadthFirst => false,
            // The backward search uses the forward edge costs.
            SearchKind::Bae | SearchKind::Nbs => rule.is_symmetric(),
            _ => true,
        }
    }

    fn get_promise(self, heuristic: HeuristicConfig, moves: Moves) -> Promise {
        match self.kind {
            SearchKind::Greedy => Promise::Nothing,
            _ => heuristic.get_suboptimality_bound(moves),
        }
    }

    fn is_quadratic(self) -> bool {
        self.open_list.closed_list == ClosedListKind::Scan
            || matches!(self.open_list.kind, OpenListKind::Scan | OpenListKind::IndexedScan)
    }

    fn allows_straightening(self) -> bool {
        self.open_list.tie_breaking == TieBreaking::DepthFirst
    }

    fn prepare_graph(
        mut self,
        heuristic: HeuristicConfig,
        grid: &Grid,
        moves: Moves,
    ) -> (GridExpander, Self) {
        if self.kind != SearchKind::Canonical {
            return (GridExpander::new(grid, moves), self);
        }
        // Canonical successors depend on the parent. A suboptimal search can close a node with a
        // suboptimal parent, so it must reopen the node when it finds a better one.
        self.open_list.can_reopen = self.get_promise(heuristic, moves) != Promise::Optimal;
        (GridExpander::with_canonical_pruning(grid, moves), self)
    }

    fn get_counter_name(self) -> Option<&'static str> {
        self.open_list.can_reopen.then_some(ReexpansionCounter::COUNTER_NAME)
    }

    fn create_scratch<P: Precision>(index: &VariantIndex) -> VariantScratch<P> {
        let layout = index.expander.get_move_masks().layout;
        let Self { kind, open_list } = index.strategy;
        match kind {
            SearchKind::AStar | SearchKind::Bucket | SearchKind::Canonical | SearchKind::Greedy => {
                VariantScratch::Unidirectional(
                    NodeTable::new(layout),
                    Specialization::from_index(index),
                    open_list.can_reopen.then(|| ReexpansionCounter::new(layout)),
                )
            }
            SearchKind::BreadthFirst => {
                VariantScratch::BreadthFirst(index.expander.create_scratch())
            }
            SearchKind::Bae => VariantScratch::Bae(BaeScratch::new(layout, open_list.tie_breaking)),
            SearchKind::Nbs => VariantScratch::Nbs(NbsScratch::new(layout, Default::default)),
        }
    }

    fn advance_query<P: Precision>(
        index: &VariantIndex,
        scratch: &mut VariantScratch<P>,
        query: Query,
        path: &mut Path,
        probe: &mut impl Probe,
    ) -> Result<(), SearchError> {
        let VariantIndex { strategy, expander, heuristic } = index;
        match scratch {
            VariantScratch::Unidirectional(nodes, specialization, reexpansions) => {
                let search = UnidirectionalSearch {
                    nodes,
                    reexpansions: reexpansions.as_mut(),
                    query,
                    probe,
                };
                specialization.run_search(index, search)?;
                let goal_id = expander.get_move_masks().layout.get_cell_id(query.goal);
                if nodes.is_reached(goal_id) {
                    if strategy.open_list.tie_breaking == TieBreaking::Straight {
                        reconstruct_straightest_path(expander, nodes, query, path);
                    } else {
                        nodes.reconstruct_path(query.start, query.goal, path);
                    }
                }
                Ok(())
            }
            VariantScratch::BreadthFirst(scratch) => {
                expander.advance_query(scratch, query, path, probe)
            }
            VariantScratch::Bae(scratch) => {
                run_bae(expander, heuristic, scratch, query, path, probe)
            }
            VariantScratch::Nbs(scratch) => {
                run_nbs(expander, heuristic, scratch, query, path, probe)
            }
        }
    }

    fn reset_scratch<P: Precision>(scratch: &mut VariantScratch<P>, probe: &mut impl Probe) {
        match scratch {
            VariantScratch::Unidirectional(nodes, _, reexpansions) => {
                if let Some(reexpansions) = reexpansions {
                    reexpansions.report_and_reset(probe);
                }
                nodes.reset();
            }
            VariantScratch::BreadthFirst(scratch) => GridExpander::reset_scratch(scratch, probe),
            VariantScratch::Bae(scratch) => scratch.pair.reset(),
            VariantScratch::Nbs(scratch) => scratch.reset(),
        }
    }

    fn write_partial_path<P: Precision>(
        index: &VariantIndex,
        scratch: &mut VariantScratch<P>,
        query: Query,
        path: &mut Path,
    ) {
        match scratch {
            VariantScratch::Unidirectional(nodes, ..) => nodes.write_partial_path(query, path),
            VariantScratch::BreadthFirst(scratch) => {
                index.expander.write_partial_path(scratch, query, path);
            }
            VariantScratch::Bae(scratch) => scratch.pair.write_partial_path(query, path),
            VariantScratch::Nbs(scratch) => scratch.write_partial_path(query, path),
        }
    }
}
