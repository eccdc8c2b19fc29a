//! Undo and redo.

use std::collections::VecDeque;

use itertools::Itertools;

use super::document::Document;
use crate::view::DocumentState;

const MAX_VERSION_COUNT: usize = 1000;
const MAX_GRID_BYTES: usize = 512 << 20;

/// The versions of the document, from the oldest.
pub struct History {
    versions: VecDeque<Document>,
    current_index: usize,
}

impl History {
    pub fn new(document: Document) -> Self {
        Self { versions: [document].into(), current_index: 0 }
    }

    pub fn get_document(&self) -> &Document {
        &self.versions[self.current_index]
    }

    pub fn get_state(&self) -> DocumentState {
        let Document { revision, name, grid, query, scenario_queries, warnings, .. } =
            self.get_document();
        DocumentState {
            revision: *revision,
            can_undo: self.current_index > 0,
            can_redo: self.current_index + 1 < self.versions.len(),
            scenario_query_count: scenario_queries.len(),
            ..DocumentState::new(name, grid, *query, warnings)
        }
    }

    /// Makes `document` current, and discards the undone versions. If `extends_previous`, it
    /// replaces the version of the previous change.
    pub fn push_version(&mut self, document: Document, extends_previous: bool) {
        let is_replacement = extends_previous && self.current_index > 0;
        self.versions.truncate(self.current_index + usize::from(!is_replacement));
        self.versions.push_back(document);
        // The latest change can always be undone.
        while self.versions.len() > 2 && self.exceeds_limits() {
            self.versions.pop_front();
        }
        self.current_index = self.versions.len() - 1;
    }

    /// Moves `offset` versions forwards, as far as there are any.
    pub fn move_by(&mut self, offset: isize) {
        self.current_index =
            self.current_index.saturating_add_signed(offset).min(self.versions.len() - 1);
    }

    fn exceeds_limits(&self) -> bool {
        let count_bytes = |Document { grid, .. }: &Document| {
            grid.cell_count()
                * (size_of::<bool>() + usize::from(grid.has_terrain()) * size_of::<f64>())
        };
        let distinct_grids =
            self.versions.iter().dedup_by(|left, right| left.revision == right.revision);
        self.versions.len() > MAX_VERSION_COUNT
            || distinct_grids.map(count_bytes).sum::<usize>() > MAX_GRID_BYTES
    }
}
