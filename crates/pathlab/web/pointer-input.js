// Translates mouse, pen and touch input on a canvas into gestures, selection, pan and zoom.

/** @import { Gesture } from "#explorer/gestures.js" */
/** @import { Point } from "#explorer/types.js" */
import { backend } from "#explorer/backend.js";
import { convertToMap, convertToScreen, panCamera, zoomCamera } from "#explorer/camera.js";
import { getDistance, isSamePoint } from "#explorer/geometry.js";
import { startGesture } from "#explorer/gestures.js";
import { getNodeOffset } from "#explorer/scene.js";
import { getActiveRun, state, updateState } from "#explorer/state.js";

/** A pointer that moves less than this many pixels makes a click. */
const DRAG_THRESHOLD_PIXELS = 6;
const MOUSE_GRAB_RADIUS_PIXELS = 12;
const TOUCH_GRAB_RADIUS_PIXELS = 22;
const ZOOM_PER_WHEEL_PIXEL = 0.002;
const PIXELS_PER_WHEEL_LINE = 30;

/**
 * @typedef {object} Drag
 * @property {Point} origin The screen point of the press.
 * @property {string} tool "inspect" pans, and selects on a click.
 * @property {boolean} hasMoved
 * @property {Gesture} [gesture]
 */

/**
 * The screen points of the pressed pointers, by ID.
 * @type {Map<number, Point>}
 */
const pointers = new Map();
/** @type {Drag | null} */
let drag = null;

/** @type {(event: MouseEvent) => Point} */
const getScreenPoint = (event) => [event.offsetX, event.offsetY];

/**
 * Returns the cell at `screenPoint`. Under any-angle movement, a tool that selects a node gets the
 * nearest corner.
 * @param {Point} screenPoint
 * @param {string} tool
 * @returns {Point}
 */
function getCellAt(screenPoint, tool) {
  const selectsNode = ["inspect", "start", "goal"].includes(tool);
  const shift = selectsNode ? 0.5 - getNodeOffset(getActiveRun()) : 0;
  const [x, y] = convertToMap(screenPoint);
  return [Math.floor(x + shift), Math.floor(y + shift)];
}

/**
 * Returns the endpoint under the pointer, if any.
 * @param {PointerEvent} event
 */
function findEndpoint(event) {
  if (!backend.isEditable) return undefined;
  const point = getScreenPoint(event);
  const isTouch = event.pointerType === "touch";
  const radius = isTouch ? TOUCH_GRAB_RADIUS_PIXELS : MOUSE_GRAB_RADIUS_PIXELS;
  const getMarkerDistance = (/** @type {Point} */ cell) =>
    getDistance(point, convertToScreen(cell, getNodeOffset(getActiveRun())));
  const { start, goal } = state.query;
  const nearest = getMarkerDistance(start) < getMarkerDistance(goal) ? "start" : "goal";
  const cell = state.query[nearest];
  const isHit = getMarkerDistance(cell) <= radius || isSamePoint(cell, getCellAt(point, nearest));
  return isHit ? nearest : undefined;
}

/** @param {Drag} currentDrag */
function ensureGesture(currentDrag) {
  const { tool, origin } = currentDrag;
  return (currentDrag.gesture ??= startGesture(tool, getCellAt(origin, tool)));
}

/** @param {PointerEvent} event */
function handlePress(event) {
  const origin = getScreenPoint(event);
  pointers.set(event.pointerId, origin);
  if (pointers.size > 1) {
    cancelDrag();
    return;
  }
  const isPrimary = event.button === 0 && !event.shiftKey;
  const endpoint = isPrimary ? findEndpoint(event) : undefined;
  drag = { origin, tool: endpoint ?? (isPrimary ? state.tool : "inspect"), hasMoved: false };
  // A touch waits, because a second finger may turn it into a pinch.
  const startsAtOnce = event.pointerType !== "touch" && !endpoint && drag.tool !== "inspect";
  if (startsAtOnce) ensureGesture(drag);
}

/** @param {PointerEvent} event */
function handleMove(event) {
  const point = getScreenPoint(event);
  if (event.pointerType !== "touch") {
    const cell = getCellAt(point, state.tool);
    updateState({ hoveredCell: state.grid.containsCell(cell) ? cell : null });
  }
  const previous = pointers.get(event.pointerId);
  if (!previous) return;
  pointers.set(event.pointerId, point);

  const otherPoint = pointers.values().find((other) => other !== point);
  if (otherPoint) {
    applyPinch(previous, point, otherPoint);
  } else if (drag) {
    drag.hasMoved ||= getDistance(drag.origin, point) > DRAG_THRESHOLD_PIXELS;
    if (!drag.hasMoved && !drag.gesture) return;
    if (drag.tool === "inspect") panCamera(point[0] - previous[0], point[1] - previous[1]);
    else ensureGesture(drag).moveTo(getCellAt(point, drag.tool));
  }
}

/**
 * Pans with the midpoint of two fingers, and zooms with their distance.
 * @param {Point} previous The moving finger's previous point.
 * @param {Point} current
 * @param {Point} other The other finger's point.
 */
function applyPinch(previous, current, other) {
  panCamera((current[0] - previous[0]) / 2, (current[1] - previous[1]) / 2);
  const factor = (getDistance(current, other) || 1) / (getDistance(previous, other) || 1);
  zoomCamera(factor, [(current[0] + other[0]) / 2, (current[1] + other[1]) / 2]);
}

/** @param {PointerEvent} event */
function handleRelease(event) {
  pointers.delete(event.pointerId);
  if (!drag) return;
  // A click on an endpoint selects it, like a click of the inspect tool.
  const canSelect = drag.tool === "inspect" || drag.tool !== state.tool;
  if (drag.gesture || !canSelect) {
    ensureGesture(drag).finish();
  } else if (!drag.hasMoved) {
    const cell = getCellAt(drag.origin, drag.tool);
    updateState({ selectedCell: state.grid.containsCell(cell) ? cell : null });
  }
  drag = null;
}

export function cancelDrag() {
  drag?.gesture?.cancel();
  drag = null;
}

/** @param {WheelEvent} event */
function handleWheel(event) {
  event.preventDefault();
  const isInPixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL;
  const pixels = event.deltaY * (isInPixels ? 1 : PIXELS_PER_WHEEL_LINE);
  // A touchpad's pinch arrives as small deltas with the Control modifier.
  const gain = event.ctrlKey && Math.abs(pixels) < 50 ? 5 : 1;
  zoomCamera(Math.exp(-pixels * gain * ZOOM_PER_WHEEL_PIXEL), getScreenPoint(event));
}

/** @param {HTMLCanvasElement} canvas */
export function attachPointerInput(canvas) {
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    handlePress(event);
  });
  canvas.addEventListener("pointermove", (event) => {
    handleMove(event);
    const toolCursor = state.tool === "inspect" ? "default" : "crosshair";
    canvas.style.cursor = findEndpoint(event) ? "grab" : toolCursor;
  });
  canvas.addEventListener("pointerup", handleRelease);
  canvas.addEventListener("pointercancel", (event) => {
    pointers.delete(event.pointerId);
    cancelDrag();
  });
  canvas.addEventListener("pointerleave", () => updateState({ hoveredCell: null }));
  canvas.addEventListener("wheel", handleWheel, { passive: false });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
}
