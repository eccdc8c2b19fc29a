// The details pane, which describes the active panel.

/** @import { PanelResult } from "#explorer/types.js" */
import { renderCellInspector } from "#explorer/cell-inspector.js";
import { getButton, getElement, setDescriptions, setText } from "#explorer/dom.js";
import { formatDuration, formatNumber } from "#explorer/format.js";
import { addThrottledRenderer, createChangeDetector, requestRender } from "#explorer/frame.js";
import { renderOpenTable } from "#explorer/open-table.js";
import { renderPseudocode } from "#explorer/pseudocode.js";
import { describeNotice } from "#explorer/result-text.js";
import { getActiveRun } from "#explorer/state.js";

/** The layout of the pane costs more than drawing the map, so it skips frames. */
const UPDATE_INTERVAL_MILLISECONDS = 80;

const pane = getElement("#details");
const toggleButton = getButton("#toggle-details");
const hasResultChanged = createChangeDetector();

/** @param {PanelResult} result */
function getResultEntries(result) {
  return [
    ["Cost", formatNumber(result.cost)],
    ["Optimal cost", formatNumber(result.optimal_cost)],
    ["Search time", formatDuration(result.search_nanoseconds)],
    ["Preprocessing time", formatDuration(result.preprocessing_nanoseconds)],
    ...result.counters.map(([name, count]) => [name, formatNumber(count)]),
    ["Trace events", formatNumber(result.trace.event_count)],
  ];
}

function renderDetails() {
  if (pane.hidden) return;
  const result = getActiveRun()?.result;
  if (hasResultChanged(result)) {
    setText(getElement("#details-title"), result?.name ?? "");
    setText(getElement("#result-notice"), result ? describeNotice(result) : "");
    setDescriptions(getElement("#result-entries"), result ? getResultEntries(result) : []);
  }
  renderCellInspector();
  renderPseudocode();
  renderOpenTable();
}

/** @param {boolean} isVisible */
function setDetailsVisible(isVisible) {
  pane.hidden = !isVisible;
  toggleButton.ariaExpanded = String(isVisible);
  requestRender();
}

export function initializeDetails() {
  // On a narrow screen the map needs the space.
  const wideScreen = matchMedia("(width > 760px)");
  setDetailsVisible(wideScreen.matches);
  wideScreen.addEventListener("change", () => setDetailsVisible(wideScreen.matches));
  toggleButton.addEventListener("click", () => setDetailsVisible(Boolean(pane.hidden)));
  addThrottledRenderer(renderDetails, UPDATE_INTERVAL_MILLISECONDS);
}
