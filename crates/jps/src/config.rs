//! The parameters of `jps` and `jps-plus`.

use pathlab_core::Parameter;
use pathlab_search::{HeuristicConfig, TieBreaking};
use strum::{EnumString, IntoStaticStr, VariantNames};

/// The boxes with which `jps-plus` prunes a successor, if they exclude the goal.
#[derive(Clone, Copy, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Bounding {
    None,
    /// The box of all cells that the successor reaches.
    Reachable,
    /// The box of the cells to which an optimal path leads through the successor.
    Optimal,
}

/// The variant of JPS.
#[derive(Clone, Copy)]
pub struct JpsConfig {
    pub heuristic: HeuristicConfig,
    /// Whether intermediate jump points are pruned.
    pub is_pruned: bool,
    /// Whether successor lists replace the jumps, on the maps where that pays.
    pub has_successor_lists: bool,
    pub bounding: Bounding,
    pub tie_breaking: TieBreaking,
}

impl JpsConfig {
    pub const fn new(has_successor_lists: bool) -> Self {
        Self {
            heuristic: HeuristicConfig::DEFAULT,
            is_pruned: true,
            has_successor_lists,
            bounding: Bounding::None,
            tie_breaking: TieBreaking::DepthFirst,
        }
    }

    /// The parameters of both algorithms.
    pub fn build_common_parameters(&self) -> Vec<Parameter<Self>> {
        let wrap_parameter = |parameter: Parameter<HeuristicConfig>| {
            parameter.map_owner(
                |config: &Self| &config.heuristic,
                |config, heuristic| Self { heuristic, ..*config },
            )
        };
        let prune_parameter = Parameter::boolean(
            "prune",
            "whether intermediate jump points are pruned; false expands those of jps-textbook",
            self.is_pruned,
            |config: &Self, is_pruned| Self { is_pruned, ..*config }.validate(),
        );
        vec![
            wrap_parameter(self.heuristic.build_weight_parameter()),
            wrap_parameter(self.heuristic.build_landmarks_parameter()),
            wrap_parameter(self.heuristic.build_heuristic_parameter()),
            self.tie_breaking.build_parameter().map_owner(
                |config: &Self| &config.tie_breaking,
                |config, tie_breaking| Self { tie_breaking, ..*config },
            ),
            prune_parameter,
        ]
    }

    /// The parameters of `jps-plus` alone.
    pub fn build_table_parameters(&self) -> [Parameter<Self>; 2] {
        let table_parameter = Parameter::choice(
            "table",
            "what is precomputed: each jump point's successors, or each cell's jump distances",
            if self.has_successor_lists { "successors" } else { "distances" },
            &["successors", "distances"],
            |config: &Self, value| {
                Self { has_successor_lists: value == "successors", ..*config }.validate()
            },
        );
        let bounding_parameter = Parameter::choice(
            "bounding",
            "prunes a successor if the goal is outside the box of the cells that it reaches, or reaches optimally",
            self.bounding.into(),
            Bounding::VARIANTS,
            |config: &Self, name| {
                let bounding = name.parse().expect("the name is in Bounding::VARIANTS");
                Self { bounding, ..*config }.validate()
            },
        );
        [table_parameter, bounding_parameter]
    }

    fn validate(self) -> Result<Self, String> {
        if self.bounding != Bounding::None && !(self.is_pruned && self.has_successor_lists) {
            let name: &str = self.bounding.into();
            return Err(format!("bounding={name} needs prune=true and table=successors"));
        }
        Ok(self)
    }
}
