// The table of the best open nodes.

/** @import { EventRecords } from "#explorer/event-records.js" */
/** @import { SearchNode, Trace } from "#explorer/trace.js" */
import { revealCell } from "#explorer/camera.js";
import { createElement, getElement, setText } from "#explorer/dom.js";
import { formatNodeValue, formatNumber, formatPoint } from "#explorer/format.js";
import { createChangeDetector } from "#explorer/frame.js";
import { getActiveRun, updateState } from "#explorer/state.js";
import { getEventCount } from "#explorer/timeline.js";

const ROW_COUNT = 6;

const tableBody = getElement("#open-nodes");
const countLabel = getElement("#open-count");
const hasChanged = createChangeDetector();

/**
 * Orders events by f, then by the larger g, then by the latest. An unknown value is a tie.
 * @param {EventRecords} records
 * @param {number} a
 * @param {number} b
 */
function compareEvents(records, a, b) {
  return records.getF(a) - records.getF(b) || records.getG(b) - records.getG(a) || b - a;
}

/**
 * Returns the first `ROW_COUNT` of `events` in order, without sorting them all.
 * @param {EventRecords} records
 * @param {number[]} events
 */
function selectBestEvents(records, events) {
  /** @type {number[]} */
  const best = [];
  for (const event of events) {
    let index = best.length;
    while (index > 0 && compareEvents(records, event, best[index - 1]) < 0) index -= 1;
    if (index === ROW_COUNT) continue;
    best.splice(index, 0, event);
    best.length = Math.min(best.length, ROW_COUNT);
  }
  return best;
}

/**
 * @param {SearchNode} node
 * @param {Trace} trace
 */
function createRow({ cell, isBackward, g, h, f }, trace) {
  const front = trace.hasBackwardFront ? (isBackward ? "← " : "→ ") : "";
  const button = createElement("button", { className: "link" }, front + formatPoint(cell));
  button.addEventListener("click", () => {
    updateState({ selectedCell: cell });
    revealCell(cell);
  });
  const values = [g, h, f].map((value) => createElement("td", {}, formatNodeValue(value)));
  return createElement("tr", {}, createElement("td", {}, button), ...values);
}

export function renderOpenTable() {
  const trace = getActiveRun()?.trace;
  const eventCount = trace ? getEventCount(trace) : 0;
  if (!hasChanged(trace, eventCount)) return;
  if (!trace?.hasOpenList(eventCount)) {
    setText(countLabel, "not recorded");
    tableBody.replaceChildren();
    return;
  }
  const openEvents = trace.getOpenEvents(eventCount);
  setText(countLabel, `${formatNumber(openEvents.length)} open`);
  const bestEvents = selectBestEvents(trace.records, openEvents);
  tableBody.replaceChildren(...bestEvents.map((event) => createRow(trace.getNode(event), trace)));
}
