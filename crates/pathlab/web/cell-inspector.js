// Shows the state of the hovered or selected cell, or otherwise of the current node.

/** @import { SearchNode, Trace } from "#explorer/trace.js" */
/** @import { Point } from "#explorer/types.js" */
import { runToCell } from "#explorer/breakpoints.js";
import { createElement, getButton, getElement, setDescriptions, setText } from "#explorer/dom.js";
import { formatNodeValue, formatNumber, formatPoint } from "#explorer/format.js";
import { createChangeDetector } from "#explorer/frame.js";
import { getActiveRun, getTargetCell, state } from "#explorer/state.js";
import { getEventCount, isFinished } from "#explorer/timeline.js";
import { NO_EVENT } from "#explorer/trace.js";

const title = getElement("#cell-title");
const content = getElement("#cell-content");
const runButton = getButton("#run-to-cell");
const hasChanged = createChangeDetector();

/**
 * @param {SearchNode} node
 * @param {Trace} trace
 */
function createNodeDescription(node, trace) {
  const parts = [node.isOpen ? "Open" : "Closed"];
  if (trace.hasBackwardFront) parts.push(node.isBackward ? "backward" : "forward");
  if (node.parent) parts.push(`parent ${formatPoint(node.parent)}`);
  const interval = trace.records.getInterval(node.event);
  if (interval) parts.push(`interval ${interval.map(formatPoint).join(" to ")}`);

  const values = createElement("dl", { className: "values" });
  const names = /** @type {const} */ (["g", "h", "f"]);
  const entries = names.map((name) => [name, formatNodeValue(node[name])]);
  setDescriptions(values, entries);
  return [values, createElement("p", {}, parts.join(" · "))];
}

/** @param {Point} cell */
function describeTerrain(cell) {
  const cost = state.grid.getCost(cell);
  if (cost === 0) return " · wall";
  return cost === 1 ? "" : ` · cost ${formatNumber(cost)}`;
}

/**
 * @param {string} titleText
 * @param {HTMLElement[]} elements
 * @param {string} fallbackText Shown if there are no elements.
 */
function showContent(titleText, elements, fallbackText = "") {
  setText(title, titleText);
  const fallback = createElement("p", { className: "hint" }, fallbackText);
  content.replaceChildren(...(elements.length > 0 ? elements : [fallback]));
}

export function renderCellInspector() {
  const trace = getActiveRun()?.trace;
  const cell = getTargetCell();
  const eventCount = trace ? getEventCount(trace) : 0;
  const current = trace && !isFinished(trace) ? trace.getCurrentExpansion(eventCount) : NO_EVENT;
  const cellText = cell && `Cell ${formatPoint(cell)}${describeTerrain(cell)}`;
  if (!hasChanged(trace, eventCount, current, cellText, state.selectedCell)) return;

  runButton.disabled = !state.selectedCell;
  // Screen readers follow the cursor, but not the pointer or the playback.
  getElement("#cell-inspector").ariaLive = cell && !state.hoveredCell ? "polite" : "off";
  if (cell && cellText) {
    const nodes = trace?.getCellNodes(cell, eventCount) ?? [];
    const elements = nodes.flatMap((node) => (trace ? createNodeDescription(node, trace) : []));
    showContent(cellText, elements, "Not reached at this step.");
  } else if (trace && current !== NO_EVENT) {
    const node = trace.getNode(current);
    showContent(`Current node ${formatPoint(node.cell)}`, createNodeDescription(node, trace));
  } else {
    showContent("Cell", [], "Hover over a cell for its g, h and f, or select it with Inspect.");
  }
}

runButton.addEventListener("click", () => {
  if (state.selectedCell) runToCell(state.selectedCell);
});
