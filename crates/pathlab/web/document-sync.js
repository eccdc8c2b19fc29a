// Keeps the local map and query in step with the backend's document. Requests run one at a time,
// in order.

/** @import { DocumentState, Rectangle } from "#explorer/types.js" */
import { backend } from "#explorer/backend.js";
import { fitMap } from "#explorer/camera.js";
import { Grid } from "#explorer/grid.js";
import { showError } from "#explorer/messages.js";
import { requestJson } from "#explorer/server-backend.js";
import { state, updateState } from "#explorer/state.js";

/** @typedef {{ rectangles: Rectangle[], cost: number, extends_previous: boolean }} Edit */

/** @type {Promise<unknown>} */
let queueTail = Promise.resolve();
/**
 * The edits that are applied to `state.grid`, and are not yet sent.
 * @type {Edit[]}
 */
const unsentEdits = [];
/**
 * The revision of `state.grid`, or null if it is unknown.
 * @type {number | null}
 */
let gridRevision = null;

/**
 * @template T
 * @param {() => Promise<T>} task
 */
function enqueueTask(task) {
  const result = queueTail.then(task);
  // The caller handles a failure; the queue continues.
  queueTail = result.catch(() => {});
  return result;
}

/** Resolves when the server has answered every change that has been made so far. */
export function waitForChanges() {
  return queueTail;
}

/** @param {number} revision */
export function isGridRevision(revision) {
  return revision === gridRevision;
}

/**
 * Loads the document's map, unless it is the local one.
 * @param {DocumentState} document
 */
async function loadGrid({ revision, width, height }) {
  if (isGridRevision(revision)) return;
  const grid = new Grid(width, height, await backend.loadMap());
  for (const { rectangles, cost } of unsentEdits) grid.fillRectangles(rectangles, cost);
  const isResized = width !== state.grid.width || height !== state.grid.height;
  gridRevision = revision;
  updateState({ grid });
  if (!isResized) return;
  for (const panel of state.panels) panel.run = undefined;
  updateState({ hoveredCell: null, selectedCell: null });
  fitMap();
}

/**
 * Shows the document that `requestDocument` returns, after all earlier changes.
 * @param {() => Promise<DocumentState>} requestDocument
 */
export function replaceDocument(requestDocument) {
  return enqueueTask(async () => {
    const previousQuery = state.query;
    const document = await requestDocument();
    const isQueryMoved = state.query !== previousQuery;
    const previousGrid = state.grid;
    await loadGrid(document);
    // A drag that began during the request has the newer endpoints.
    const keepsQuery = isQueryMoved && state.grid === previousGrid;
    const query = keepsQuery ? state.query : document.query;
    updateState({ document, query, documentLoadCount: state.documentLoadCount + 1 });
    return document;
  });
}

export function reloadDocument() {
  return replaceDocument(async () => (await backend.loadSession()).document);
}

/** Stores the displayed endpoints as an undo step. */
export function saveQuery() {
  const { query } = state;
  const sendQuery = async () => {
    updateState({ document: await requestJson("POST", "query", query) });
  };
  enqueueTask(sendQuery).catch(showError);
}

/**
 * Applies `edit` to the local map at once, and sends it with the other unsent parts of its stroke.
 * @param {Edit} edit
 */
export function applyEdit(edit) {
  state.grid.fillRectangles(edit.rectangles, edit.cost);
  const lastEdit = unsentEdits.at(-1);
  if (edit.extends_previous && lastEdit?.cost === edit.cost) {
    lastEdit.rectangles = lastEdit.rectangles.concat(edit.rectangles);
    return;
  }
  unsentEdits.push(edit);
  enqueueTask(sendOldestEdit).catch(showError);
}

async function sendOldestEdit() {
  // After a failure the revision stays unknown, so the next search reloads the map.
  const wasSynchronized = gridRevision !== null;
  gridRevision = null;
  /** @type {DocumentState} */
  const document = await requestJson("POST", "edit", unsentEdits.shift());
  if (wasSynchronized) gridRevision = document.revision;
  updateState({ document });
}
