// Changes of the document or the panels, each followed by a new search.

/** @import { Panel } from "#explorer/state.js" */
/** @import { Query } from "#explorer/types.js" */
import { backend } from "#explorer/backend.js";
import { replaceDocument, saveQuery } from "#explorer/document-sync.js";
import { showError } from "#explorer/messages.js";
import { requestFullSearch } from "#explorer/search.js";
import { requestJson } from "#explorer/server-backend.js";
import { state, updateState } from "#explorer/state.js";
import { seekPosition } from "#explorer/timeline.js";

/**
 * Posts a request that returns a new document, and shows that.
 * @param {"undo" | "redo" | "generate" | "open"} action
 * @param {unknown} [body]
 */
export async function changeDocument(action, body) {
  const document = await replaceDocument(() => requestJson("POST", action, body));
  seekPosition(Infinity);
  requestFullSearch();
  return document;
}

export function undoChange() {
  changeDocument("undo").catch(showError);
}

export function redoChange() {
  changeDocument("redo").catch(showError);
}

/** @param {Query} query */
export function setQuery(query) {
  updateState({ query });
  saveQuery();
  seekPosition(Infinity);
  requestFullSearch();
}

/** @type {Promise<unknown>} */
let latestPanelSave = Promise.resolve();

/**
 * @param {Panel[]} panels
 * @param {number} activePanelIndex
 */
export function setPanels(panels, activePanelIndex) {
  updateState({ panels, activePanelIndex });
  // One request at a time, so that the server stores the latest settings last.
  const savePanels = () => backend.savePanels(state.panels.map(({ settings }) => settings));
  latestPanelSave = latestPanelSave.then(savePanels).catch(showError);
  requestFullSearch();
}
