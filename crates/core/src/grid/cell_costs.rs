//! The storage of a grid's cell costs.

use crate::grid::cost_chunk::{CostSummary, are_costs_exact};
use crate::huge_pages::copy_to_huge_page_vec;

/// The cost of every cell, which is infinite for a blocked one that has never had a cost.
#[derive(Clone)]
pub struct CellCostTable {
    pub storage: CostStorage,
    pub min_cost: f64,
    pub max_cost: f64,
    /// Whether every cost has at most two decimals and is at most [`crate::CostTable::MAX_EXACT_COST`].
    pub is_exact: bool,
}

/// The costs in row-major order.
pub enum CostStorage {
    /// A symbol per cell, and the cost of each symbol that occurs.
    Symbols(Vec<u8>, Box<[f64; 256]>),
    Numbers(Vec<f64>),
}

impl Clone for CostStorage {
    fn clone(&self) -> Self {
        match self {
            Self::Symbols(symbols, costs) => Self::Symbols(symbols.clone(), costs.clone()),
            Self::Numbers(costs) => Self::Numbers(copy_to_huge_page_vec(costs)),
        }
    }
}

impl CellCostTable {
    pub fn new(storage: CostStorage, summary: CostSummary) -> Self {
        let has_free_cell = summary.min_cost.is_finite();
        let (min_cost, max_cost) =
            if has_free_cell { (summary.min_cost, summary.max_cost) } else { (1.0, 1.0) };
        Self { storage, min_cost, max_cost, is_exact: summary.is_exact }
    }

    pub fn from_unit_costs(cell_count: usize) -> Self {
        Self::new(CostStorage::Numbers(vec![1.0; cell_count]), CostSummary::EMPTY)
    }

    pub fn into_numbers(mut self) -> Vec<f64> {
        std::mem::take(self.convert_to_numbers())
    }

    /// Sets one cell's `cost`, which must be valid and finite.
    pub fn store_cost(&mut self, cell_index: usize, cost: f64) {
        self.convert_to_numbers()[cell_index] = cost;
    }

    /// Includes the `cost` of a free cell in the range and the precision.
    pub fn widen_range(&mut self, cost: f64) {
        self.min_cost = self.min_cost.min(cost);
        self.max_cost = self.max_cost.max(cost);
        self.is_exact = self.is_exact && are_costs_exact(&[cost], cost);
    }

    fn convert_to_numbers(&mut self) -> &mut Vec<f64> {
        if let CostStorage::Symbols(symbols, costs) = &self.storage {
            let numbers = symbols.iter().map(|&symbol| costs[usize::from(symbol)]);
            self.storage = CostStorage::Numbers(numbers.collect());
        }
        let CostStorage::Numbers(costs) = &mut self.storage else { unreachable!() };
        costs
    }

    #[inline]
    pub fn get_cost(&self, cell_index: usize) -> f64 {
        match &self.storage {
            CostStorage::Symbols(symbols, costs) => costs[usize::from(symbols[cell_index])],
            CostStorage::Numbers(costs) => costs[cell_index],
        }
    }
}

/// `cost` in hundredths, rounded to the nearest integer.
#[inline]
pub fn round_to_hundredths(cost: f64) -> u32 {
    (100.0 * cost + 0.5) as u32
}
