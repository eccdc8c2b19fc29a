// Keeps one view for each panel, and arranges the views.

/** @import { Panel } from "#explorer/state.js" */
/** @import { Session } from "#explorer/types.js" */
import { resizeViewport } from "#explorer/camera.js";
import { setPanels } from "#explorer/commands.js";
import { getButton, getElement } from "#explorer/dom.js";
import { addRenderer, createChangeDetector, requestRender } from "#explorer/frame.js";
import { replaceSolver } from "#explorer/panel-form.js";
import { PanelView } from "#explorer/panel-view.js";
import { MAX_PANEL_COUNT, state } from "#explorer/state.js";

/** The approximate height of a panel's header, in pixels. */
const HEADER_HEIGHT = 66;

const container = getElement("#panels");
const addButton = getButton("#add-panel");
/** @type {Map<Panel, PanelView>} */
const views = new Map();
const hasLayoutChanged = createChangeDetector();
let containerSize = { width: 0, height: 0 };

// All canvases have the same size, so any of them gives the viewport.
const canvasObserver = new ResizeObserver(([{ contentRect }]) => {
  resizeViewport(Math.round(contentRect.width), Math.round(contentRect.height));
});
const containerObserver = new ResizeObserver(([{ contentRect }]) => {
  containerSize = contentRect;
  requestRender();
});

/** Returns the number of columns. Two panels are side by side unless stacking enlarges the map. */
export function getColumnCount() {
  if (state.panels.length !== 2) return Math.min(state.panels.length, 2);
  const getMapScale = (/** @type {number} */ columnCount) => {
    const canvasWidth = containerSize.width / columnCount;
    const canvasHeight = (containerSize.height * columnCount) / 2 - HEADER_HEIGHT;
    return Math.min(canvasWidth / state.grid.width, canvasHeight / state.grid.height);
  };
  return getMapScale(1) > getMapScale(2) ? 1 : 2;
}

/** @param {Session} session */
function updateViews(session) {
  for (const [panel, view] of views) {
    if (state.panels.includes(panel)) continue;
    canvasObserver.unobserve(view.canvas);
    view.element.remove();
    views.delete(panel);
  }
  for (const panel of state.panels) {
    if (views.has(panel)) continue;
    const view = new PanelView(panel, session);
    views.set(panel, view);
    container.append(view.element);
    canvasObserver.observe(view.canvas);
  }
}

/** @param {Session} session */
function renderPanels(session) {
  const columnCount = getColumnCount();
  if (hasLayoutChanged(columnCount, ...state.panels)) {
    updateViews(session);
    container.style.setProperty("--column-count", String(columnCount));
    addButton.disabled = state.panels.length >= MAX_PANEL_COUNT;
  }
  container.ariaBusy = String(state.isSearching);
  for (const view of views.values()) view.renderPanel();
}

/**
 * Adds a panel for the active panel's problem, with a solver that no panel shows if there is one.
 * @param {Session} session
 */
function addPanel({ solvers }) {
  if (state.panels.length >= MAX_PANEL_COUNT) return;
  const { settings } = state.panels[state.activePanelIndex];
  const shownNames = state.panels.map((panel) => panel.settings.solver);
  const solver = solvers.find(
    ({ name, movements }) => !shownNames.includes(name) && movements.includes(settings.movement),
  );
  const panel = { settings: solver ? replaceSolver(settings, solver) : settings };
  setPanels([...state.panels, panel], state.panels.length);
}

/** @param {Session} session */
export function initializePanelGrid(session) {
  containerSize = container.getBoundingClientRect();
  containerObserver.observe(container);
  addButton.addEventListener("click", () => addPanel(session));
  addRenderer(() => renderPanels(session));
}
