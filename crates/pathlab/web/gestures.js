// Editing gestures, in terms of cells, for both the pointer and the keyboard.

/** @import { Point, Rectangle } from "#explorer/types.js" */
import { setQuery } from "#explorer/commands.js";
import { applyEdit } from "#explorer/document-sync.js";
import {
  clipRectangle,
  getBoundingRectangle,
  getLineRectangles,
  isSamePoint,
} from "#explorer/geometry.js";
import { requestFullSearch, requestPreview } from "#explorer/search.js";
import { state, updateState } from "#explorer/state.js";
import { seekPosition } from "#explorer/timeline.js";

/**
 * @typedef {object} Gesture
 * @property {(cell: Point) => void} moveTo
 * @property {() => void} finish
 * @property {() => void} cancel
 */

/**
 * Starts the gesture of `tool` at `cell`.
 * @param {string} tool Any tool but "inspect".
 * @param {Point} cell
 * @returns {Gesture}
 */
export function startGesture(tool, cell) {
  let gesture;
  if (tool === "start" || tool === "goal") {
    gesture = createEndpointDrag(tool);
  } else {
    const cost = { wall: 0, terrain: state.terrainCost }[tool] ?? 1;
    gesture = state.shape === "brush" ? createStroke(cost) : createShapeDrag(cell, cost);
  }
  gesture.moveTo(cell);
  return gesture;
}

/** @param {Rectangle[]} rectangles */
function clipToMap(rectangles) {
  return rectangles
    .map((rectangle) => clipRectangle(rectangle, state.grid))
    .filter(([, , width, height]) => width > 0 && height > 0);
}

/**
 * Returns the free cell that is nearest to `cell` within a few cells, or null. An endpoint then
 * follows the pointer across walls.
 * @param {Point} cell
 */
function findFreeCellNear([x, y]) {
  const radius = 3;
  /** @type {Point | null} */
  let nearest = null;
  let minDistance = Infinity;
  for (let deltaY = -radius; deltaY <= radius; deltaY++) {
    for (let deltaX = -radius; deltaX <= radius; deltaX++) {
      const distance = Math.hypot(deltaX, deltaY);
      if (distance >= minDistance || state.grid.getCost([x + deltaX, y + deltaY]) === 0) continue;
      nearest = [x + deltaX, y + deltaY];
      minDistance = distance;
    }
  }
  return nearest;
}

/**
 * @param {"start" | "goal"} endpoint
 * @returns {Gesture}
 */
function createEndpointDrag(endpoint) {
  const originalQuery = state.query;
  return {
    moveTo(cell) {
      const freeCell = findFreeCellNear(state.grid.clampCell(cell));
      if (!freeCell || isSamePoint(freeCell, state.query[endpoint])) return;
      updateState({ query: { ...state.query, [endpoint]: freeCell } });
      requestPreview();
    },
    finish() {
      if (!isSamePoint(state.query[endpoint], originalQuery[endpoint])) setQuery(state.query);
    },
    cancel() {
      updateState({ query: originalQuery });
      requestFullSearch();
    },
  };
}

/**
 * @param {number} cost
 * @returns {Gesture}
 */
function createStroke(cost) {
  /** @type {Point | null} */
  let previousCell = null;
  let hasPainted = false;
  const finishStroke = () => {
    if (hasPainted) requestFullSearch();
  };
  return {
    moveTo(cell) {
      if (previousCell && isSamePoint(previousCell, cell)) return;
      const rectangles = clipToMap(getLineRectangles(previousCell ?? cell, cell, state.brushSize));
      previousCell = cell;
      if (rectangles.length === 0) return;
      applyEdit({ rectangles, cost, extends_previous: hasPainted });
      hasPainted = true;
      requestPreview();
    },
    finish: finishStroke,
    cancel: finishStroke,
  };
}

/**
 * @param {Point} anchor
 * @param {number} cost
 * @returns {Gesture}
 */
function createShapeDrag(anchor, cost) {
  const clearDraft = () => updateState({ draftRectangles: [] });
  return {
    moveTo(cell) {
      const rectangles =
        state.shape === "line"
          ? getLineRectangles(anchor, cell, state.brushSize)
          : [getBoundingRectangle(anchor, cell)];
      updateState({ draftRectangles: clipToMap(rectangles) });
    },
    finish() {
      const rectangles = state.draftRectangles;
      clearDraft();
      if (rectangles.length === 0) return;
      applyEdit({ rectangles, cost, extends_previous: false });
      seekPosition(Infinity);
      requestFullSearch();
    },
    cancel: clearDraft,
  };
}
