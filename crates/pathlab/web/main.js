// The entry point: loads the session, and connects the page's parts.

import { backend } from "#explorer/backend.js";
import { initializeDetails } from "#explorer/details.js";
import { replaceDocument } from "#explorer/document-sync.js";
import { initializeExport } from "#explorer/export.js";
import { insertIcons } from "#explorer/icons.js";
import { initializeKeyboard } from "#explorer/keyboard-input.js";
import { initializeLegend } from "#explorer/legend.js";
import { initializeFileOpening, initializeGenerateDialog } from "#explorer/map-dialogs.js";
import { showError, showMessage } from "#explorer/messages.js";
import { initializePanelGrid } from "#explorer/panel-grid.js";
import { initializeScenarioPicker } from "#explorer/scenario-picker.js";
import { requestFullSearch } from "#explorer/search.js";
import { MAX_PANEL_COUNT, updateState } from "#explorer/state.js";
import { initializeTimelineControls } from "#explorer/timeline-controls.js";
import { initializeToolbar } from "#explorer/toolbar.js";

async function startExplorer() {
  document.body.classList.toggle("read-only", !backend.isEditable);
  insertIcons(document);
  initializeDetails();

  const session = await backend.loadSession();
  const { warnings } = await replaceDocument(async () => session.document);
  if (warnings.length > 0) showMessage(warnings.join("\n"), "warning");
  updateState({
    panels: session.panels.slice(0, MAX_PANEL_COUNT).map((settings) => ({ settings })),
    tool: backend.isEditable ? "wall" : "inspect",
  });
  requestFullSearch();

  initializeToolbar(session.limits);
  initializePanelGrid(session);
  initializeTimelineControls();
  initializeLegend();
  initializeKeyboard();
  initializeExport();
  if (backend.isEditable) {
    initializeGenerateDialog(session);
    initializeFileOpening(session);
    initializeScenarioPicker();
  }
}

startExplorer().catch(showError);
