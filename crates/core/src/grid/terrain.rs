//! Grids whose cells have costs, and the definition of the cost of a step.

use crate::grid::cell_costs::{CellCostTable, CostStorage, round_to_hundredths};
use crate::grid::cells::{Grid, GridError};
use crate::grid::cost_chunk::{CostChunk, CostSummary};
use crate::huge_pages::allocate_lazy_huge_page_vec;
use crate::{Cost, CostRule, CostTable, Point};

impl Grid {
    /// A grid with terrain, from its `symbols` in row-major order. A symbol with no cost is
    /// blocked.
    pub fn with_terrain(
        width: usize,
        height: usize,
        symbols: Vec<u8>,
        cost_table: &CostTable,
    ) -> Result<Self, GridError> {
        let costs: [f64; 256] =
            std::array::from_fn(|symbol| cost_table.get_symbol_cost(symbol as u8).unwrap_or(0.0));
        let mut used_costs = [0.0; 256];
        for symbol in symbols.iter().copied().map(usize::from) {
            used_costs[symbol] = costs[symbol];
        }
        let free = symbols.iter().map(|&symbol| costs[usize::from(symbol)] > 0.0).collect();
        let summary = CostSummary::from_costs(&mut used_costs).expect("a table has valid costs");
        let cell_costs =
            CellCostTable::new(CostStorage::Symbols(symbols, used_costs.into()), summary);
        Ok(Self::new(width, height, free)?.with_cell_costs(cell_costs))
    }

    /// A grid with terrain, from its `costs` in row-major order. A blocked cell has the cost 0
    /// or infinity.
    ///
    /// ```
    /// use pathlab_core::{CostRule, Direction::East, Grid, Moves};
    /// let grid = Grid::with_costs(3, 1, vec![1.0, 4.0, 0.0])?;
    /// let get_step_cost = |rule| Moves::Octile.step(&grid.under(rule), (0, 0).into(), East).unwrap().to_f64();
    /// assert_eq!([get_step_cost(CostRule::Ends), get_step_cost(CostRule::Entered)], [2.5, 4.0]);
    /// # Ok::<(), pathlab_core::GridError>(())
    /// ```
    pub fn with_costs(width: usize, height: usize, costs: Vec<f64>) -> Result<Self, GridError> {
        Self::with_edited_costs(width, height, costs, |_| ())
    }

    /// Like [`Self::with_costs`], after `edit_chunks` has had the chance to edit the costs on any
    /// number of threads.
    pub fn with_edited_costs(
        width: usize,
        height: usize,
        mut costs: Vec<f64>,
        edit_chunks: impl FnOnce(&mut [CostChunk]),
    ) -> Result<Self, GridError> {
        Self::check_size(width, height)?;
        let mut free = allocate_lazy_huge_page_vec(costs.len());
        let mut chunks = CostChunk::split_cells(&mut costs, &mut free);
        edit_chunks(&mut chunks);
        let summary = chunks
            .into_iter()
            .try_fold(CostSummary::EMPTY, |summary, chunk| Ok(summary.merge(chunk.into_summary()?)))
            .map_err(|cell_index| GridError::Cost(Point::from_index(cell_index, width)))?;
        let cell_costs = CellCostTable::new(CostStorage::Numbers(costs), summary);
        Ok(Self::new(width, height, free)?.with_cell_costs(cell_costs))
    }

    /// A new grid with this grid's cost rule, and with terrain only if this one has it. `get_cost`
    /// returns each cell's cost, which is 0 or infinity for a blocked cell.
    pub fn build_with_costs(
        &self,
        width: usize,
        height: usize,
        mut get_cost: impl FnMut(Point) -> f64,
    ) -> Result<Self, GridError> {
        let uniform_grid = Self::from_fn(width, height, |cell| {
            let cost = get_cost(cell);
            cost > 0.0 && cost < f64::INFINITY
        })?;
        match self.get_cost_rule() {
            Some(rule) => Ok(Self::with_costs(
                width,
                height,
                uniform_grid.iter_points().map(get_cost).collect(),
            )?
            .under(rule)),
            None => Ok(uniform_grid),
        }
    }

    /// The cost of `cell`: 0 if it is blocked, and 1 if the grid has no terrain.
    #[inline(always)]
    pub fn get_cost(&self, cell: Point) -> f64 {
        match self.get_cell_costs() {
            _ if !self.is_free(cell) => 0.0,
            Some(cell_costs) => cell_costs.get_cost(self.get_index(cell)),
            None => 1.0,
        }
    }

    /// The minimum and the maximum cost of a free cell, including those that patches have replaced.
    pub fn get_cost_range(&self) -> (f64, f64) {
        self.get_cell_costs()
            .map_or((1.0, 1.0), |cell_costs| (cell_costs.min_cost, cell_costs.max_cost))
    }

    /// The cost rule, if free cells differ in cost. Otherwise the grid is uniform, and suits any
    /// algorithm.
    pub fn get_effective_cost_rule(&self) -> Option<CostRule> {
        let (min_cost, max_cost) = self.get_cost_range();
        self.get_cost_rule().filter(|_| min_cost < max_cost)
    }

    /// The relative error that is allowed in an optimal cost: 0 if costs are exact.
    pub fn get_tolerance(&self) -> f64 {
        if self.has_exact_costs() { 0.0 } else { CostTable::TOLERANCE }
    }

    /// Whether path costs are exact, rather than floating-point.
    pub fn has_exact_costs(&self) -> bool {
        self.get_cell_costs().is_none_or(|cell_costs| cell_costs.is_exact)
    }

    /// Maps a cell's `cost` logarithmically to 0 for the map's minimum and 1 for its maximum, which is
    /// how pictures shade it.
    pub fn normalise_cost(&self, cost: f64) -> f64 {
        let (min_cost, max_cost) = self.get_cost_range();
        if min_cost < max_cost { (cost / min_cost).log(max_cost / min_cost) } else { 0.0 }
    }

    /// The cost of a step of this `length` from `from` to its neighbour `to`.
    #[inline(always)]
    pub(crate) fn compute_step_cost(&self, length: Cost, from: Point, to: Point) -> Cost {
        match self.get_cost_rule() {
            Some(rule) => self.compute_terrain_step_cost(rule, length, from, to),
            None => length,
        }
    }

    #[inline(never)]
    fn compute_terrain_step_cost(
        &self,
        rule: CostRule,
        length: Cost,
        from: Point,
        to: Point,
    ) -> Cost {
        let charged_cells: &[Point] = match rule {
            CostRule::Touched => &[from, to, Point::new(from.x, to.y), Point::new(to.x, from.y)],
            CostRule::Ends => &[from, to],
            CostRule::Entered => &[to],
        };
        let costs =
            charged_cells.iter().map(|&cell| self.get_cost(cell)).filter(|&cost| cost > 0.0);
        self.multiply_by_mean(length, costs)
    }

    /// The cost of a path of this `length` over minimum-cost cells.
    #[inline]
    pub(crate) fn scale_by_min_cost(&self, length: Cost) -> Cost {
        self.get_cell_costs()
            .map_or(length, |cell_costs| self.multiply_by_mean(length, [cell_costs.min_cost]))
    }

    #[inline]
    fn multiply_by_mean(&self, length: Cost, costs: impl IntoIterator<Item = f64>) -> Cost {
        let (cell_count, sum) = costs
            .into_iter()
            .fold((0, 0.0), |(cell_count, sum), cost| (cell_count + 1, sum + cost));
        let cell_count: u32 = cell_count.max(1);
        if self.has_exact_costs() {
            let sum_numerator = i64::from(round_to_hundredths(sum)) * (Cost::DENOMINATOR / 100);
            length.multiply_by_fraction(sum_numerator / i64::from(cell_count))
        } else {
            Cost::from_f64(length.to_f64() * sum / f64::from(cell_count))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Direction, Moves, Patch};

    #[test]
    fn cost_rule_averages_its_own_cells() {
        let get_diagonal_cost = |costs: [f64; 4], rule| {
            let grid = Grid::with_costs(2, 2, costs.into()).unwrap().under(rule);
            Moves::OctileCut.step(&grid, Point::new(0, 0), Direction::SouthEast).unwrap()
        };
        let build_expected = |multiples: [i64; 3]| multiples.map(|multiple| Cost::new(0, multiple));
        assert_eq!(
            CostRule::ALL.map(|rule| get_diagonal_cost([1.0, 9.0, 7.0, 3.0], rule)),
            build_expected([5, 2, 3])
        );
        assert_eq!(
            CostRule::ALL.map(|rule| get_diagonal_cost([1.0, 8.0, 0.0, 3.0], rule)),
            build_expected([4, 2, 3])
        );
    }

    #[test]
    fn infinite_cost_blocks_cell_in_every_constructor() {
        let costs = [2.0, f64::INFINITY, 3.0];
        let get_cost = |cell: Point| costs[cell.x as usize];
        let expected = Grid::with_costs(3, 1, vec![2.0, 0.0, 3.0]).unwrap();
        let cost_table = "A=2,B=inf,C=3".parse().unwrap();
        let mut patched_grid = Grid::from_rows(&["..."]).unwrap();
        patched_grid
            .apply_patch(&Patch::new((0, 0), Grid::with_costs(3, 1, costs.into()).unwrap()))
            .unwrap();
        for grid in [
            Grid::with_costs(3, 1, costs.into()).unwrap(),
            expected.build_with_costs(3, 1, get_cost).unwrap(),
            expected.clone().with_blocked_costs(&costs),
            Grid::with_terrain(3, 1, b"ABC".to_vec(), &cost_table).unwrap(),
            Grid::from_map_text("type terrain\nheight 1\nwidth 3\nmap\n2 inf 3").unwrap(),
            patched_grid,
        ] {
            assert_eq!(grid, expected);
            assert!(grid.has_exact_costs() && grid.get_cost_range().1 <= 3.0);
        }
        let uniform_grid = expected.without_terrain();
        assert_eq!(uniform_grid.build_with_costs(3, 1, get_cost).unwrap(), uniform_grid);
    }

    #[test]
    fn costs_are_exact_with_two_decimals_up_to_1000_and_never_rounded() {
        let build_grid = |cost: f64| {
            Grid::with_costs(2, 1, vec![1.0, cost]).map(|grid| grid.under(CostRule::Entered))
        };
        for (cost, is_exact) in
            [(0.07, true), (1000.0, true), (0.001, false), (0.1 + 0.2, false), (1001.0, false)]
        {
            let grid = build_grid(cost).unwrap();
            assert_eq!(grid.get_tolerance() == 0.0, is_exact, "{cost}");
            let step = Moves::Four.step(&grid, Point::new(0, 0), Direction::East).unwrap();
            assert_eq!(step.to_f64().to_bits(), cost.to_bits());
        }
        for cost in [-1.0, 9e-10, 1e12 + 1.0, f64::NAN, f64::NEG_INFINITY] {
            assert_eq!(build_grid(cost), Err(GridError::Cost(Point::new(1, 0))));
        }
    }
}
