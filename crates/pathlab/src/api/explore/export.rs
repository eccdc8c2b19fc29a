//! The files that the explorer offers for download.

use std::path::Path;

use itertools::Itertools;
use pathlab_core::Moves;
use pathlab_formats::moving_ai::{map_file, scenario_file};
use pathlab_report::search_plot::SearchPlot;

use super::document::{Document, create_octile_pathfinder};
use super::search::SearchRecord;
use crate::error::{Error, ExplorerError, Result};
use crate::files::sanitize_file_stem;

/// A file for the user to save.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct ExportedFile {
    /// A name in ASCII that differs from that of the input file.
    pub name: String,
    pub content: Vec<u8>,
}

pub fn export_map(document: &Document) -> ExportedFile {
    let text = map_file::format_map_with_transform(&document.grid, document.transform);
    ExportedFile { name: format_file_name(document, "map"), content: text.into_bytes() }
}

/// A scenario with the current query, for the map of [`export_map`].
pub fn export_scenario(document: &Document) -> ExportedFile {
    let Document { grid, query, .. } = document;
    // A scenario's reference cost is always that of octile moves, for an agent of size 1.
    let mut finder = create_octile_pathfinder(grid);
    let cost = finder.find(query.start, query.goal).map(|path| path.cost(Moves::Octile));
    let text =
        scenario_file::format_scenario(&format_file_name(document, "map"), grid, [(*query, cost)]);
    ExportedFile { name: format_file_name(document, "map.scen"), content: text.into_bytes() }
}

/// The animation of `pathlab explain`, with the panels of `record` that were validated.
pub fn export_animation(
    SearchRecord { document, panels, .. }: &SearchRecord,
) -> Result<ExportedFile> {
    let (agents, plot_panels): (Vec<_>, Vec<_>) =
        panels.iter().filter_map(|panel| Some((panel.agent, panel.plot_panel.clone()?))).unzip();
    let agent = *agents.first().ok_or(ExplorerError::NothingToAnimate)?;
    if !agents.iter().all_equal() {
        return Err(ExplorerError::MixedAgents.into());
    }
    let plot = SearchPlot {
        grid: &document.grid,
        movement: agent.movement,
        agent_size: agent.size,
        query: document.query,
        panels: plot_panels,
        changes: None,
    };
    let name = format_file_name(document, "gif");
    let content =
        plot.render_gif().map_err(|cause| Error::Render { path: (&name).into(), cause })?;
    Ok(ExportedFile { name, content })
}

fn format_file_name(document: &Document, extension: &str) -> String {
    let stem = Path::new(&document.name).file_prefix().unwrap_or_default().to_string_lossy();
    let ascii_stem =
        sanitize_file_stem(&stem).replace(|character: char| !character.is_ascii(), "_");
    format!("{ascii_stem}-edited.{extension}")
}
