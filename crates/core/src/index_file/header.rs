//! The header of an index file, which says what the index was built for.

use std::hash::Hasher;
use std::path::Path;

use twox_hash::XxHash3_64;

use crate::index_file::identity::AlgorithmIdentity;
use crate::{
    AgentSpec, Algorithm, CostRule, Grid, HeaderField, IndexFileError, IndexReader, IndexWriter,
    Inflation, InflationCost, InflationError, Point,
};

/// Increase the format number when the layout or the meaning of any stored table changes.
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), " (format 2)");

const NO_TERRAIN: &str = "none (no terrain)";

/// What a saved index was built for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct IndexHeader {
    /// The algorithm and its parameters.
    pub algorithm: AlgorithmIdentity,
    /// The movement model, the agent sizes and the obstacle inflation.
    pub agent: AgentSpec,
    /// The width and the height of the map.
    pub map_size: (usize, usize),
    /// The map's cost rule, if it has terrain.
    pub cost_rule: Option<CostRule>,
    /// A hash of which cells are free.
    pub cell_hash: u64,
    /// A hash of the cells' costs.
    pub cost_hash: u64,
}

impl IndexHeader {
    /// Reads only the header of the file at `path`. Fails if another version of pathlab wrote it.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, IndexFileError> {
        Self::read_from(&mut IndexReader::open_file(path.as_ref())?)
    }

    /// Like [`Self::load`], for the content of a file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, IndexFileError> {
        Self::read_from(&mut IndexReader::from_bytes(bytes)?)
    }

    pub(super) fn new(algorithm: &impl Algorithm, grid: &Grid, agent: AgentSpec) -> Self {
        Self {
            algorithm: AlgorithmIdentity::new(algorithm),
            agent,
            map_size: (grid.width(), grid.height()),
            cost_rule: grid.get_cost_rule(),
            cell_hash: hash_cells(grid),
            cost_hash: if grid.has_terrain() { hash_costs(grid) } else { 0 },
        }
    }

    pub(super) fn write_to(&self, writer: &mut IndexWriter) {
        let AgentSpec { movement, sizes, inflation } = &self.agent;
        writer.write_string(VERSION);
        self.algorithm.write_to(writer);
        writer.write_string(movement.get_name());
        writer.write_table(&sizes.iter().map(|&size| size as u32).collect::<Vec<_>>());
        writer.write_table(&inflation.map_or_default(encode_inflation));
        writer.write_value(&(self.map_size.0 as u32, self.map_size.1 as u32));
        writer.write_string(&self.format_cost_rule());
        writer.write_value(&(self.cell_hash, self.cost_hash));
    }

    pub(super) fn read_from(reader: &mut IndexReader) -> Result<Self, IndexFileError> {
        // The version comes first, because it determines the layout of the rest.
        HeaderField::Version.check_match(VERSION, &reader.read_string()?)?;
        let algorithm = AlgorithmIdentity::read_from(reader)?;
        let movement = reader.read_string()?.parse().map_err(convert_to_invalid)?;
        let sizes = reader.read_table::<u32>()?.into_iter().map(|size| size as usize).collect();
        let inflation = decode_inflation(&reader.read_table()?).map_err(convert_to_invalid)?;
        let (width, height): (u32, u32) = reader.read_value()?;
        let cost_rule = match reader.read_string()?.as_str() {
            NO_TERRAIN => None,
            rule_name => Some(rule_name.parse().map_err(convert_to_invalid)?),
        };
        let (cell_hash, cost_hash) = reader.read_value()?;
        let (agent, map_size) =
            (AgentSpec { movement, sizes, inflation }, (width as usize, height as usize));
        Ok(Self { algorithm, agent, map_size, cost_rule, cell_hash, cost_hash })
    }

    /// Fails with the first difference between this header and the one that is `found` in a file.
    pub(super) fn check_match(&self, found: &Self) -> Result<(), IndexFileError> {
        self.algorithm.check_match(&found.algorithm)?;
        let mut pairs = self.format_problem().into_iter().zip(found.format_problem());
        pairs.try_for_each(|((field, expected), (_, found))| field.check_match(expected, found))
    }

    fn format_problem(&self) -> [(HeaderField, String); 7] {
        [
            (HeaderField::Movement, self.agent.movement.to_string()),
            (HeaderField::AgentSizes, format!("{:?}", self.agent.sizes)),
            (
                HeaderField::Inflation,
                self.agent.inflation.map_or("none".into(), describe_inflation),
            ),
            (HeaderField::MapSize, format!("{}x{}", self.map_size.0, self.map_size.1)),
            (HeaderField::MapCells, format!("{:016x}", self.cell_hash)),
            (HeaderField::CostRule, self.format_cost_rule()),
            (HeaderField::MapCosts, format!("{:016x}", self.cost_hash)),
        ]
    }

    fn format_cost_rule(&self) -> String {
        self.cost_rule.map_or(NO_TERRAIN.into(), |rule| rule.to_string())
    }
}

fn convert_to_invalid(error: impl std::error::Error) -> IndexFileError {
    IndexFileError::Invalid(error.to_string())
}

fn describe_inflation(inflation: Inflation) -> String {
    let (radius, [width, height]) = (inflation.get_radius(), inflation.get_cell_size());
    let cost_text = inflation.get_cost().map_or_default(|cost| {
        let decay_rate = cost.get_decay_rate(radius);
        format!(", inflation radius {}, decay {decay_rate}, cost {}", cost.radius, cost.max_cost)
    });
    format!("(radius {radius}{cost_text}, cell size {width}x{height})")
}

/// Lists the numbers that `inflation` has, with the optional ones last.
fn encode_inflation(inflation: Inflation) -> Vec<f64> {
    let mut numbers = vec![inflation.get_radius()];
    numbers.extend(inflation.get_cell_size());
    if let Some(InflationCost { radius, decay_rate, max_cost }) = inflation.get_cost() {
        numbers.extend([radius, max_cost].into_iter().chain(decay_rate));
    }
    numbers
}

fn decode_inflation(numbers: &[f64]) -> Result<Option<Inflation>, InflationError> {
    let &[radius, cell_width, cell_height, ref cost_numbers @ ..] = numbers else {
        return Ok(None);
    };
    let mut inflation = Inflation::new(radius)?.with_cell_size([cell_width, cell_height])?;
    if let &[radius, max_cost, ref decay_rates @ ..] = cost_numbers {
        let decay_rate = decay_rates.first().copied();
        inflation = inflation.with_cost(InflationCost { radius, decay_rate, max_cost })?;
    }
    Ok(Some(inflation))
}

fn hash_cells(grid: &Grid) -> u64 {
    let (mut hasher, mut row_bytes) = (XxHash3_64::new(), Vec::new());
    for row in grid.iter_rows() {
        row_bytes.clear();
        row_bytes.extend(row.iter().map(|&is_free| u8::from(is_free)));
        hasher.write(&row_bytes);
    }
    hasher.finish()
}

/// Equal grids have equal hashes, whether they store their costs as symbols or as numbers.
fn hash_costs(grid: &Grid) -> u64 {
    let (mut hasher, mut row_bytes) = (XxHash3_64::new(), Vec::new());
    for y in 0..grid.height() as i32 {
        let costs = (0..grid.width() as i32).map(|x| grid.get_cost(Point::new(x, y)));
        row_bytes.clear();
        row_bytes.extend(costs.map(f64::to_le_bytes));
        hasher.write(row_bytes.as_flattened());
    }
    hasher.finish()
}
