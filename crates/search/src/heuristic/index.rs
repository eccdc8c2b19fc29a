//! Preprocesses a map for a [`HeuristicConfig`], and builds the heuristic of each query.

use num_traits::AsPrimitive;
use pathlab_core::{
    Budget, BuildError, Grid, IndexFileError, IndexReader, IndexWriter, Moves, Point, StepCosts,
};

use crate::cost::precision::{Precision, SearchError};
use crate::cost::scale::CostScale;
use crate::graph::expander::{Expander, GridExpander};
use crate::graph::layout::PaddedLayout;
use crate::graph::move_masks::MoveMasks;
use crate::heuristic::config::{HeuristicConfig, HeuristicKind};
use crate::heuristic::distance::{
    DifferentialHeuristic, DynamicHeuristic, GridDistanceHeuristic, Weight,
};
use crate::heuristic::landmarks::LandmarkTable;

/// The per-map data of a heuristic. With terrain, the distances assume the minimum cell cost
/// everywhere, which preserves admissibility.
pub struct HeuristicIndex {
    config: HeuristicConfig,
    moves: Moves,
    layout: PaddedLayout,
    cost_scale: CostScale,
    landmarks: Option<LandmarkTable>,
}

impl HeuristicIndex {
    /// Builds the landmark table, if `config` has landmarks. Pass the search's `expander` if it has
    /// one; with `None`, `grid` must be uniform-cost.
    pub fn new(
        config: HeuristicConfig,
        grid: &Grid,
        moves: Moves,
        expander: Option<&GridExpander>,
        budget: &Budget,
    ) -> Result<Self, BuildError> {
        let landmarks = match (config.landmark_count, expander) {
            (0, _) => None,
            (count, Some(expander)) => Some(LandmarkTable::new(expander, count, budget)?),
            (count, None) => {
                Some(LandmarkTable::new(&GridExpander::new(grid, moves), count, budget)?)
            }
        };
        Ok(Self { landmarks, ..Self::without_landmarks(config, grid, moves, expander) })
    }

    /// Like [`Self::new`], but reads the landmark table that [`Self::write_tables`] wrote.
    pub fn read_tables(
        reader: &mut IndexReader,
        config: HeuristicConfig,
        grid: &Grid,
        moves: Moves,
        expander: Option<&GridExpander>,
    ) -> Result<Self, IndexFileError> {
        let index = Self::without_landmarks(config, grid, moves, expander);
        let landmarks = match config.landmark_count {
            0 => None,
            count => Some(LandmarkTable::read_tables(reader, index.layout, count)?),
        };
        Ok(Self { landmarks, ..index })
    }

    /// Writes the landmark table, if there is one.
    pub fn write_tables(&self, writer: &mut IndexWriter) {
        if let Some(landmarks) = &self.landmarks {
            landmarks.write_tables(writer);
        }
    }

    /// Like [`Self::new`], for a `config` that has no landmarks.
    pub fn without_landmarks(
        config: HeuristicConfig,
        grid: &Grid,
        moves: Moves,
        expander: Option<&GridExpander>,
    ) -> Self {
        let cost_scale = expander.map_or(CostScale::UNIFORM, Expander::get_cost_scale);
        Self { config, moves, layout: PaddedLayout::new(grid), cost_scale, landmarks: None }
    }

    /// Creates the default heuristic for the graph of `expander`.
    pub fn from_expander(expander: &GridExpander) -> Self {
        let MoveMasks { moves, layout, .. } = *expander.get_move_masks();
        let cost_scale = expander.get_cost_scale();
        Self { config: HeuristicConfig::DEFAULT, moves, layout, cost_scale, landmarks: None }
    }

    /// Whether the configuration is [`HeuristicConfig::DEFAULT`].
    pub fn is_default(&self) -> bool {
        self.config == HeuristicConfig::DEFAULT
    }

    /// Whether the weight is 1.
    pub fn is_unweighted(&self) -> bool {
        self.config.is_unweighted()
    }

    /// See [`HeuristicConfig::is_consistent`].
    pub fn is_consistent(&self) -> bool {
        self.config.is_consistent(self.moves)
    }

    /// Whether the distance is that of the movement model, with or without landmarks and a weight.
    #[inline(always)]
    pub fn has_model_distance(&self) -> bool {
        matches!(self.config.kind, HeuristicKind::Model | HeuristicKind::Differential)
    }

    /// Returns the configured weight.
    #[inline(always)]
    pub fn get_weight(&self) -> f64 {
        self.config.weight
    }

    /// Returns the heap memory in use.
    pub fn get_size_bytes(&self) -> usize {
        self.landmarks.as_ref().map_or(0, LandmarkTable::get_size_bytes)
    }

    /// Returns `CostOverflow` if computing h could overflow `P`, as with very high cell costs.
    #[inline(always)]
    pub fn check_overflow<P: Precision>(&self) -> Result<(), SearchError> {
        if P::IS_32_BIT {
            return Ok(());
        }
        let stride = self.layout.get_stride();
        let max_step_count = (stride + self.layout.get_cell_count() / stride) as f64;
        let straight_cost: f64 = self.get_min_step_costs::<P>(self.moves).straight.as_();
        let max_h = straight_cost * max_step_count * self.config.weight;
        if max_h < AsPrimitive::<f64>::as_(P::MAX_HEURISTIC) {
            Ok(())
        } else {
            Err(SearchError::CostOverflow)
        }
    }

    /// Returns the configured heuristic for `target`, multiplied by the weight.
    #[inline(always)]
    pub fn build_weighted<P: Precision>(&self, target: Point) -> DynamicHeuristic<'_, P> {
        self.build_with_weight(target, self.config.weight)
    }

    /// Returns the configured heuristic for `target`, with weight 1.
    #[inline(always)]
    pub fn build_unweighted<P: Precision>(&self, target: Point) -> DynamicHeuristic<'_, P> {
        self.build_with_weight(target, 1.0)
    }

    /// Returns a faster equivalent of [`Self::build_weighted`], if the configuration is the default.
    #[inline(always)]
    pub fn try_build_grid_distance<P: Precision>(
        &self,
        target: Point,
    ) -> Option<GridDistanceHeuristic<P>> {
        self.is_default().then(|| self.build_grid_distance(target))
    }

    /// Returns a faster equivalent of [`Self::build_weighted`], if the configuration adds only
    /// landmarks to the default.
    #[inline(always)]
    pub fn try_build_differential<P: Precision>(
        &self,
        target: Point,
    ) -> Option<DifferentialHeuristic<'_, P>> {
        self.build_differential(target)
            .filter(|_| self.has_model_distance() && self.is_unweighted())
    }

    /// If the weighted heuristic is a grid distance, returns the step costs that define it.
    /// Returns `None` for the Euclidean distance and with landmarks.
    pub fn get_heuristic_step_costs<P: Precision>(&self) -> Option<StepCosts<P::Cost>> {
        let DynamicHeuristic { step_costs, is_euclidean, differential, .. } =
            self.build_weighted::<P>(Point::default());
        (!is_euclidean && differential.is_none()).then_some(step_costs)
    }

    /// Like [`Self::build_weighted`], with a `weight` from 1 to the configured one.
    #[inline(always)]
    pub fn build_with_weight<P: Precision>(
        &self,
        target: Point,
        weight: f64,
    ) -> DynamicHeuristic<'_, P> {
        let weight = Weight::new(weight);
        let StepCosts { straight, diagonal } = match self.config.kind {
            HeuristicKind::Model | HeuristicKind::Differential | HeuristicKind::Euclidean => {
                self.get_min_step_costs::<P>(self.moves)
            }
            HeuristicKind::Zero => self.get_min_step_costs::<P>(self.moves).multiply(0),
            HeuristicKind::Manhattan => self.get_min_step_costs::<P>(Moves::Four),
            HeuristicKind::Chebyshev => self.get_min_step_costs::<P>(Moves::King),
            HeuristicKind::Octile => self.get_min_step_costs::<P>(Moves::Octile),
        };
        DynamicHeuristic {
            step_costs: StepCosts {
                straight: weight.scale_cost::<P>(straight),
                diagonal: weight.scale_cost::<P>(diagonal),
            },
            target,
            is_euclidean: self.config.kind == HeuristicKind::Euclidean,
            differential: self.build_differential(target),
            weight,
        }
    }

    #[inline(always)]
    fn build_grid_distance<P: Precision>(&self, target: Point) -> GridDistanceHeuristic<P> {
        GridDistanceHeuristic { step_costs: self.get_min_step_costs::<P>(self.moves), target }
    }

    /// Returns `None` if there are no landmarks.
    #[inline(always)]
    fn build_differential<P: Precision>(
        &self,
        target: Point,
    ) -> Option<DifferentialHeuristic<'_, P>> {
        let table = self.landmarks.as_ref()?;
        Some(DifferentialHeuristic {
            grid_distance: self.build_grid_distance(target),
            landmarks: table.build_heuristic(self.layout.get_cell_id(target)),
            unit_multiplier: table
                .get_unit_multiplier::<P>(self.get_min_step_costs::<P>(self.moves)),
        })
    }

    #[inline(always)]
    fn get_min_step_costs<P: Precision>(&self, moves: Moves) -> StepCosts<P::Cost> {
        self.cost_scale.get_min_step_costs::<P>(moves)
    }
}
