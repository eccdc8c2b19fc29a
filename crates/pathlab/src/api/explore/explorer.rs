//! The operations of the explorer.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::document::{Document, EditRequest, GenerateRequest};
use super::export::{self, ExportedFile};
use super::history::History;
use super::request::ExploreRequest;
use super::search::{SearchRecord, SearchRequest, SearchResponse, SearchRunner, check_same_search};
use super::solvers::{PanelSettings, SolverCatalogue, SolverForm, check_panel_count};
use super::upload::OpenRequest;
use crate::api::explain::ExplainListener;
use crate::error::{ExplorerError, Result};
use crate::machine;
use crate::registry::Registry;
use crate::view::{self, DocumentState, Endpoints};

/// Someone is waiting for the result, so this is shorter than in a run.
const DEFAULT_PREPROCESSING_TIMEOUT: Duration = Duration::from_secs(30);

/// An editable map with its history, and the searches on it: the state of `pathlab explore`.
/// Several threads can use it at once. It writes no file.
///
/// ```
/// use pathlab::explorer::SearchRequest;
/// use pathlab::{ExploreRequest, Explorer, Registry};
/// let explorer = Explorer::new(&ExploreRequest::default(), &Registry::built_in(), &())?;
/// let (query, panels) = (explorer.get_state().query, explorer.get_panels());
/// let response = explorer.run_searches(&SearchRequest { query, panels, is_preview: false })?;
/// assert_eq!(response.panels[1].name, "jps");
/// assert_eq!(response.panels[1].cost, response.panels[1].optimal_cost);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Explorer {
    history: Mutex<History>,
    panels: Mutex<Vec<PanelSettings>>,
    runner: SearchRunner,
    latest_record: Mutex<Option<Arc<SearchRecord>>>,
}

impl Explorer {
    /// Loads the map of `request`. The solvers are those of `registry` and `request`, and no later
    /// operation can add one.
    pub fn new(
        request: &ExploreRequest,
        registry: &Registry,
        listener: &dyn ExplainListener,
    ) -> Result<Self> {
        let catalogue = SolverCatalogue::new(&request.solver_options, registry)?;
        let document = request.load_document(listener)?;
        let mut limits = machine::resolve_limits(&request.limit_options);
        limits.preprocessing_timeout.get_or_insert(DEFAULT_PREPROCESSING_TIMEOUT);
        Ok(Self {
            panels: Mutex::new(catalogue.list_initial_panels(&document.grid)),
            history: Mutex::new(History::new(document)),
            runner: SearchRunner::new(catalogue, limits),
            latest_record: Mutex::default(),
        })
    }

    /// Lists the solvers that a panel can show.
    pub fn list_solvers(&self) -> Vec<SolverForm> {
        self.runner.catalogue.list_forms()
    }

    /// Returns the panels of the latest [`Self::set_panels`], or else those of the request.
    pub fn get_panels(&self) -> Vec<PanelSettings> {
        self.panels.lock().clone()
    }

    /// Stores one to four panels.
    pub fn set_panels(&self, panels: Vec<PanelSettings>) -> Result<()> {
        check_panel_count(&panels)?;
        *self.panels.lock() = panels;
        Ok(())
    }

    /// Returns the size, query and history of the map.
    pub fn get_state(&self) -> DocumentState {
        self.history.lock().get_state()
    }

    /// Encodes the cells in row-major order: a little-endian `f32` cost each if the map has terrain,
    /// and otherwise a byte. A wall is 0.
    pub fn encode_map(&self) -> Vec<u8> {
        view::encode_map(&self.get_document().grid)
    }

    /// Lists the queries of the map's scenario.
    pub fn list_scenario_queries(&self) -> Vec<Endpoints> {
        self.get_document().scenario_queries.iter().map(|&query| query.into()).collect()
    }

    /// Paints walls or costs.
    pub fn edit_map(&self, request: &EditRequest) -> Result<DocumentState> {
        self.change_document(request.extends_previous, |document| document.apply_edit(request))
    }

    /// Moves the start and the goal.
    pub fn set_query(&self, endpoints: Endpoints) -> Result<DocumentState> {
        self.change_document(false, |document| {
            document.grid.check_endpoints(endpoints.into())?;
            Ok(Document { query: endpoints.into(), ..document.clone() })
        })
    }

    /// Replaces the map with a generated one.
    pub fn generate_map(&self, request: &GenerateRequest) -> Result<DocumentState> {
        self.change_document(false, |_| Document::from_generator(request))
    }

    /// Replaces the map or its scenario with uploaded files.
    pub fn open_files(&self, request: OpenRequest) -> Result<DocumentState> {
        self.change_document(false, |document| request.load_document(document))
    }

    /// Undoes changes if `offset` is negative, and redoes them if it is positive.
    pub fn move_in_history(&self, offset: isize) -> DocumentState {
        let mut history = self.history.lock();
        history.move_by(offset);
        history.get_state()
    }

    /// Searches the current map. A later call makes this one fail with
    /// [`ExplorerError::SearchSuperseded`].
    pub fn run_searches(&self, request: &SearchRequest) -> Result<SearchResponse> {
        let record = self.runner.run_searches(self.get_document(), request)?;
        let response = SearchResponse {
            search_id: record.search_id,
            revision: record.document.revision,
            panels: record.panels.iter().map(|panel| panel.result.clone()).collect(),
        };
        let mut latest_record = self.latest_record.lock();
        if latest_record.as_ref().is_none_or(|latest| latest.search_id < record.search_id) {
            *latest_record = Some(Arc::new(record));
        }
        Ok(response)
    }

    /// Encodes a page of one panel's events in the latest search.
    pub fn encode_trace_page(
        &self,
        search_id: u64,
        panel_index: usize,
        page_index: usize,
    ) -> Result<Vec<u8>> {
        let record = self.latest_record.lock().clone().ok_or(ExplorerError::SearchSuperseded)?;
        check_same_search(record.search_id, search_id)?;
        let page = (record.panels.get(panel_index))
            .and_then(|panel| view::encode_trace_page(&panel.log, page_index));
        Ok(page.ok_or(ExplorerError::MissingPage { panel_index, page_index })?)
    }

    /// Formats the map as a `.map` file.
    pub fn export_map(&self) -> ExportedFile {
        export::export_map(&self.get_document())
    }

    /// Formats the query as a scenario for the file of [`Self::export_map`].
    pub fn export_scenario(&self) -> ExportedFile {
        export::export_scenario(&self.get_document())
    }

    /// Renders the latest search as a GIF.
    pub fn export_animation(&self) -> Result<ExportedFile> {
        let record = self.latest_record.lock().clone().ok_or(ExplorerError::NothingToAnimate)?;
        export::export_animation(&record)
    }

    fn get_document(&self) -> Document {
        self.history.lock().get_document().clone()
    }

    fn change_document(
        &self,
        extends_previous: bool,
        create_version: impl FnOnce(&Document) -> Result<Document>,
    ) -> Result<DocumentState> {
        let mut history = self.history.lock();
        let document = create_version(history.get_document())?;
        history.push_version(document, extends_previous);
        Ok(history.get_state())
    }
}
