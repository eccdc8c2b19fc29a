// The state that the page's modules share.

/** @import { Trace } from "#explorer/trace.js" */
/** @import { DocumentState, PanelResult, PanelSettings, Point, Query, Rectangle } from "#explorer/types.js" */
import { requestRender } from "#explorer/frame.js";
import { Grid } from "#explorer/grid.js";

/** @typedef {{ result: PanelResult, trace: Trace }} Run A finished search. */
/** @typedef {{ settings: PanelSettings, run?: Run }} Panel */

export const MAX_PANEL_COUNT = 4;

export const state = {
  document: /** @type {DocumentState | null} */ (null),
  /** Increases when the document is replaced rather than edited; its scenario may then differ. */
  documentLoadCount: 0,
  grid: new Grid(1, 1, new ArrayBuffer(1)),
  /** The displayed endpoints, which are ahead of the document's during a drag. */
  query: /** @type {Query} */ ({ start: [0, 0], goal: [0, 0] }),
  panels: /** @type {Panel[]} */ ([]),
  /** The panel that the details describe. */
  activePanelIndex: 0,
  isSearching: false,
  /** Whether the latest search failed, so that the panels show an earlier one. */
  isOutdated: false,
  tool: "inspect",
  shape: "brush",
  brushSize: 1,
  terrainCost: 5,
  /** The line or rectangle that is being drawn, and is not yet painted. */
  draftRectangles: /** @type {Rectangle[]} */ ([]),
  hoveredCell: /** @type {Point | null} */ (null),
  /** The selection, which is also the keyboard's cursor. */
  selectedCell: /** @type {Point | null} */ (null),
};

/** @param {Partial<typeof state>} changes */
export function updateState(changes) {
  Object.assign(state, changes);
  requestRender();
}

export function getActiveRun() {
  return state.panels.at(state.activePanelIndex)?.run;
}

export function getRuns() {
  return state.panels.flatMap(({ run }) => run ?? []);
}

/** Returns the cell that the inspector and the shortcuts apply to. */
export function getTargetCell() {
  return state.hoveredCell ?? state.selectedCell;
}
