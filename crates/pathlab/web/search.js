// Schedules searches, and loads their results into the panels.

/** @import { SearchResponse } from "#explorer/types.js" */
import { backend } from "#explorer/backend.js";
import { isGridRevision, reloadDocument, waitForChanges } from "#explorer/document-sync.js";
import { EventRecords } from "#explorer/event-records.js";
import { getErrorText, hideSearchError, showMessage } from "#explorer/messages.js";
import { SupersededError } from "#explorer/server-backend.js";
import { getRuns, state, updateState } from "#explorer/state.js";
import { seekPosition, setUnit } from "#explorer/timeline.js";
import { Trace } from "#explorer/trace.js";

/** The time for which the pointer must rest before a full search replaces the previews. */
const REST_DELAY_MILLISECONDS = 250;
/** On a larger map validation takes seconds, so a preview precedes every full search. */
const MAX_DIRECT_CELL_COUNT = 2 ** 20;

let latestSearchNumber = 0;
let restTimeoutId = 0;
let isPreviewRunning = false;
let isPreviewOutdated = false;

/** Runs a validated search with a complete trace, and cancels any other. */
export async function requestFullSearch() {
  clearTimeout(restTimeoutId);
  isPreviewOutdated = false;
  if (backend.isEditable && state.grid.costs.length > MAX_DIRECT_CELL_COUNT) {
    const preview = runSearch(true);
    const previewNumber = latestSearchNumber;
    await preview;
    if (previewNumber !== latestSearchNumber || isPreviewOutdated) return;
  }
  await runSearch(false);
}

/** Runs previews one at a time, so that results keep arriving while the pointer moves. */
export async function requestPreview() {
  seekPosition(Infinity);
  clearTimeout(restTimeoutId);
  restTimeoutId = setTimeout(requestFullSearch, REST_DELAY_MILLISECONDS);
  isPreviewOutdated = true;
  if (isPreviewRunning) return;
  isPreviewRunning = true;
  while (isPreviewOutdated) {
    isPreviewOutdated = false;
    await runSearch(true);
  }
  isPreviewRunning = false;
}

/**
 * @param {boolean} isPreview
 * @param {boolean} canRetry
 * @returns {Promise<void>}
 */
async function runSearch(isPreview, canRetry = !isPreview) {
  const searchNumber = ++latestSearchNumber;
  const isLatest = () => searchNumber === latestSearchNumber;
  updateState({ isSearching: true });
  try {
    await waitForChanges();
    if (!isLatest()) return;
    const { query, panels } = state;
    const settings = panels.map((panel) => panel.settings);
    const response = await backend.runSearch({ query, panels: settings, is_preview: isPreview });
    if (!isLatest()) return;
    if (canRetry && !isGridRevision(response.revision)) {
      // An edit failed, or another tab changed the map.
      await reloadDocument();
      if (isLatest()) await runSearch(isPreview, false);
      return;
    }
    const records = await loadRecords(response);
    if (isLatest()) showResults(response, records);
  } catch (error) {
    if (!isLatest()) return;
    if (!(error instanceof SupersededError)) {
      showMessage(getErrorText(error), "search-error");
      updateState({ isOutdated: true });
    } else if (canRetry) {
      // An older request reached the server after this one, and cancelled it.
      await runSearch(isPreview, false);
    }
  } finally {
    if (isLatest()) updateState({ isSearching: false });
  }
}

/** @param {SearchResponse} response */
function loadRecords({ search_id, panels }) {
  const requests = panels.map(async ({ trace }, panelIndex) => {
    const pages = Array.from({ length: trace.page_count }, (_, pageIndex) =>
      backend.loadTracePage(search_id, panelIndex, pageIndex),
    );
    return new EventRecords(trace, await Promise.all(pages));
  });
  return Promise.all(requests);
}

function hasPseudocode() {
  return getRuns().some(({ result }) => result.has_pseudocode);
}

/**
 * @param {SearchResponse} response
 * @param {EventRecords[]} records By panel.
 */
function showResults(response, records) {
  const hadPseudocode = hasPseudocode();
  for (const [index, result] of response.panels.entries()) {
    state.panels[index].run = { result, trace: new Trace(records[index], state.grid) };
  }
  // Pseudocode needs a step for each event.
  if (hasPseudocode() !== hadPseudocode) setUnit(hadPseudocode ? "expansion" : "event");
  updateState({ isOutdated: false });
  hideSearchError();
}
