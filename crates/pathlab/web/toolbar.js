// The document's title, and the buttons for tools, history, zoom and theme.

/** @import { Limits } from "#explorer/types.js" */
import { ZOOM_STEP, fitMap, zoomAtSelection } from "#explorer/camera.js";
import { redoChange, undoChange } from "#explorer/commands.js";
import { getButton, getElement, getInput, setText } from "#explorer/dom.js";
import { formatNumber } from "#explorer/format.js";
import { addRenderer, createChangeDetector } from "#explorer/frame.js";
import { clampNumber } from "#explorer/geometry.js";
import { toggleTheme } from "#explorer/palette.js";
import { state, updateState } from "#explorer/state.js";

const brushSizeInput = getInput("#brush-size");
const costInput = getInput("#terrain-cost");
const hasToolChanged = createChangeDetector();
const hasDocumentChanged = createChangeDetector();

/** @param {number} size */
export function setBrushSize(size) {
  const brushSize = clampNumber(size, 1, Number(brushSizeInput.max));
  brushSizeInput.valueAsNumber = brushSize;
  updateState({ brushSize });
}

/**
 * Stores each valid value as it is typed, because a press on the map precedes the change event.
 * An invalid value is reverted.
 * @param {HTMLInputElement} input
 * @param {"brushSize" | "terrainCost"} key
 */
function bindNumberInput(input, key) {
  input.addEventListener("input", () => {
    if (input.checkValidity()) updateState({ [key]: input.valueAsNumber });
  });
  input.addEventListener("change", () => (input.valueAsNumber = state[key]));
}

function renderTools() {
  if (!hasToolChanged(state.tool, state.shape)) return;
  getInput(`[name=tool][value=${state.tool}]`).checked = true;
  getInput(`[name=shape][value=${state.shape}]`).checked = true;
  getElement("#terrain-cost-field").hidden = state.tool !== "terrain";
}

function renderDocument() {
  if (!hasDocumentChanged(state.document) || !state.document) return;
  const { name, width, height, can_undo, can_redo } = state.document;
  document.title = `${name} – pathlab`;
  setText(getElement("#map-name"), name);
  setText(getElement("#map-size"), `${formatNumber(width)} × ${formatNumber(height)}`);
  getButton("#undo").disabled = !can_undo;
  getButton("#redo").disabled = !can_redo;
}

/** @param {Limits} limits */
export function initializeToolbar(limits) {
  for (const name of ["tool", "shape"]) {
    getElement(`#${name}s`).addEventListener("change", () => {
      updateState({ [name]: getInput(`[name=${name}]:checked`).value });
    });
  }
  costInput.max = String(limits.max_cost);
  bindNumberInput(costInput, "terrainCost");
  bindNumberInput(brushSizeInput, "brushSize");
  getButton("#undo").addEventListener("click", undoChange);
  getButton("#redo").addEventListener("click", redoChange);
  getButton("#zoom-in").addEventListener("click", () => zoomAtSelection(ZOOM_STEP));
  getButton("#zoom-out").addEventListener("click", () => zoomAtSelection(1 / ZOOM_STEP));
  getButton("#zoom-fit").addEventListener("click", fitMap);
  getButton("#theme").addEventListener("click", toggleTheme);
  addRenderer(renderTools);
  addRenderer(renderDocument);
}
