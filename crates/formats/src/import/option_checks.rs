//! Rejects import options that conflict, or that the map's format would silently ignore.

use pathlab_core::CostTable;
use pathlab_experiment::ImportOptions;

use crate::import::detect::Format;

/// An invalid combination of import options and file format.
#[derive(Debug, thiserror::Error)]
pub enum OptionError {
    #[error("{option} cannot be used with {other_option}")]
    Conflict { option: &'static str, other_option: &'static str },
    #[error(
        "--costs cannot be used with --invert; to make dark cells expensive, reverse the range, \
         as in 10..1"
    )]
    InvertedCosts,
    #[error("{option} applies to {expected_input}, and this file is not one")]
    NotApplicable { option: &'static str, expected_input: &'static str },
}

/// Checks that the options are compatible with each other and with `format`.
pub fn check_options(
    format: Format,
    options: &ImportOptions,
    cost_table: Option<&CostTable>,
) -> Result<(), OptionError> {
    check_conflicts(options, cost_table)?;
    // Whether a JSON file is a Tiled map is known only when it has been parsed.
    if !matches!(format, Format::Json | Format::TiledXml) {
        reject_tiled_options(options)?;
    }
    check_applicability(format, options)
}

/// Fails if an option is set that applies only to a Tiled map.
pub fn reject_tiled_options(options: &ImportOptions) -> Result<(), OptionError> {
    let tiled_options = [
        ("--blocked-property", options.blocked_property.is_some()),
        ("--cost-property", options.cost_property.is_some()),
        ("--collision-shapes", options.collision_shapes),
    ];
    match tiled_options.into_iter().find(|&(_, is_set)| is_set) {
        Some((option, _)) => {
            Err(OptionError::NotApplicable { option, expected_input: "a Tiled map" })
        }
        None => Ok(()),
    }
}

fn check_conflicts(
    options: &ImportOptions,
    cost_table: Option<&CostTable>,
) -> Result<(), OptionError> {
    let (has_costs, has_passable) = (options.costs.is_some(), !options.passable.is_empty());
    let conflicts = [
        ("--passable", "--blocked", has_passable && !options.blocked.is_empty()),
        ("--costs", "--terrain", has_costs && cost_table.is_some()),
        ("--cost-property", "--costs", options.cost_property.is_some() && has_costs),
        ("--cost-property", "--terrain", options.cost_property.is_some() && cost_table.is_some()),
        ("--costs", "--passable", has_costs && has_passable),
        ("--costs", "--threshold", has_costs && options.threshold.is_some()),
    ];
    for (option, other_option, are_both_set) in conflicts {
        if are_both_set {
            return Err(OptionError::Conflict { option, other_option });
        }
    }
    if has_costs && options.invert {
        return Err(OptionError::InvertedCosts);
    }
    Ok(())
}

fn check_applicability(format: Format, options: &ImportOptions) -> Result<(), OptionError> {
    const PLAIN_IMAGE: &str = "an image with no ROS YAML file beside it";
    const SYMBOL_GRID: &str = "a grid of symbols or numbers";
    const LAYERED_FILE: &str = "a Tiled, LDtk, JSON or TIFF file";
    const TEXT_GRID: &str = "a text grid";
    const NUMERIC_MAP: &str = "a grid of numbers, an image or a ROS map";

    // The pattern is exhaustive, so that a new option does not compile until it is listed here.
    let ImportOptions {
        threshold,
        invert,
        unknown_free,
        passable,
        blocked,
        costs,
        layer,
        blocked_property: _,
        cost_property: _,
        collision_shapes: _,
        lines,
        headers,
        separator,
        within: _,
        radius: _,
        inflation_radius: _,
        inflation_decay: _,
        inflation_cost: _,
    } = options;
    let has_legend = !passable.is_empty() || !blocked.is_empty();
    let supports_legend = format != Format::Ros && (format != Format::Image || costs.is_some());
    let supports_layers = matches!(format, Format::Json | Format::TiledXml | Format::Tiff);
    let is_image = matches!(format, Format::Image | Format::Tiff);
    let rules = [
        ("--threshold", threshold.is_some(), is_image, PLAIN_IMAGE),
        ("--invert", *invert, is_image, PLAIN_IMAGE),
        ("--unknown-free", *unknown_free, format == Format::Ros, "a ROS map"),
        ("--passable or --blocked", has_legend, supports_legend, SYMBOL_GRID),
        ("--layer", layer.is_some(), supports_layers, LAYERED_FILE),
        ("--lines", lines.is_some(), format == Format::Text, TEXT_GRID),
        ("--headers", headers.is_some(), format == Format::Text, TEXT_GRID),
        ("--separator", separator.is_some(), format == Format::Text, TEXT_GRID),
        ("--costs", costs.is_some(), format != Format::MovingAi, NUMERIC_MAP),
    ];
    for (option, is_set, is_applicable, expected_input) in rules {
        if is_set && !is_applicable {
            return Err(OptionError::NotApplicable { option, expected_input });
        }
    }
    Ok(())
}
