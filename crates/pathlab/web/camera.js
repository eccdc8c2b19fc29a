// The zoom and pan that all panels share. Map coordinates are in cells, and screen coordinates in
// CSS pixels from the top left corner of a panel's canvas.

/** @import { Point } from "#explorer/types.js" */
import { requestRender } from "#explorer/frame.js";
import { clampNumber } from "#explorer/geometry.js";
import { state } from "#explorer/state.js";

export const ZOOM_STEP = 1.5;
const MAX_SCALE = 160;
const FIT_MARGIN_PIXELS = 10;
/** A scale at which cells show their g, h and f. */
const DETAIL_SCALE = 56;

export const camera = {
  /** The size of each panel's canvas. */
  viewportWidth: 1,
  viewportHeight: 1,
  /** The map coordinates at the centre of the viewport. */
  center: /** @type {Point} */ ([0, 0]),
  /** Pixels per cell. */
  scale: 1,
  /** Whether the camera fits the map again when the viewport is resized. */
  isFitted: true,
};

function getFitScale() {
  const horizontalScale = (camera.viewportWidth - 2 * FIT_MARGIN_PIXELS) / state.grid.width;
  const verticalScale = (camera.viewportHeight - 2 * FIT_MARGIN_PIXELS) / state.grid.height;
  return clampNumber(Math.min(horizontalScale, verticalScale), 0.001, MAX_SCALE);
}

/**
 * Keeps the centre inside the map, so that the map cannot leave the viewport.
 * @param {Point} center
 */
function setCenter([x, y]) {
  camera.center = [clampNumber(x, 0, state.grid.width), clampNumber(y, 0, state.grid.height)];
  camera.isFitted = false;
  requestRender();
}

export function fitMap() {
  camera.scale = getFitScale();
  setCenter([state.grid.width / 2, state.grid.height / 2]);
  camera.isFitted = true;
}

/**
 * @param {number} width
 * @param {number} height
 */
export function resizeViewport(width, height) {
  camera.viewportWidth = width;
  camera.viewportHeight = height;
  if (camera.isFitted) fitMap();
  requestRender();
}

/**
 * @param {Point} screenPoint
 * @returns {Point}
 */
export function convertToMap([x, y]) {
  const { center, scale, viewportWidth, viewportHeight } = camera;
  return [
    center[0] + (x - viewportWidth / 2) / scale,
    center[1] + (y - viewportHeight / 2) / scale,
  ];
}

/**
 * @param {Point} mapPoint
 * @param {number} offset Added to both coordinates: 0.5 gives the centre of a cell.
 * @returns {Point}
 */
export function convertToScreen([x, y], offset = 0) {
  const { center, scale, viewportWidth, viewportHeight } = camera;
  return [
    (x + offset - center[0]) * scale + viewportWidth / 2,
    (y + offset - center[1]) * scale + viewportHeight / 2,
  ];
}

/**
 * Moves the map on the screen by (`deltaX`, `deltaY`) pixels.
 * @param {number} deltaX
 * @param {number} deltaY
 */
export function panCamera(deltaX, deltaY) {
  setCenter([camera.center[0] - deltaX / camera.scale, camera.center[1] - deltaY / camera.scale]);
}

/**
 * @param {number} factor
 * @param {Point} anchor The screen point that stays fixed.
 */
export function zoomCamera(factor, anchor) {
  const mapAnchor = convertToMap(anchor);
  camera.scale = clampNumber(camera.scale * factor, getFitScale() / 2, MAX_SCALE);
  const [movedX, movedY] = convertToScreen(mapAnchor);
  panCamera(anchor[0] - movedX, anchor[1] - movedY);
}

/**
 * Zooms around the centre of the viewport. Zooming in first centres the selected cell.
 * @param {number} factor
 */
export function zoomAtSelection(factor) {
  const { selectedCell } = state;
  if (selectedCell && factor > 1) setCenter([selectedCell[0] + 0.5, selectedCell[1] + 0.5]);
  zoomCamera(factor, convertToScreen(camera.center));
}

/**
 * Pans by the least distance that makes `cell` visible.
 * @param {Point} cell
 */
export function revealCell(cell) {
  const [x, y] = convertToScreen(cell, 0.5);
  const margin = camera.scale / 2;
  const deltaX = clampNumber(x, margin, camera.viewportWidth - margin) - x;
  const deltaY = clampNumber(y, margin, camera.viewportHeight - margin) - y;
  if (deltaX !== 0 || deltaY !== 0) panCamera(deltaX, deltaY);
}

/**
 * Fits the viewport to `cells` and their surroundings.
 * @param {Point[]} cells At least one.
 */
export function zoomToCells(cells) {
  const marginCells = 5;
  const columns = cells.map(([x]) => x);
  const rows = cells.map(([, y]) => y);
  const [left, right] = [Math.min(...columns), Math.max(...columns) + 1];
  const [top, bottom] = [Math.min(...rows), Math.max(...rows) + 1];
  const horizontalScale = camera.viewportWidth / (right - left + marginCells);
  const verticalScale = camera.viewportHeight / (bottom - top + marginCells);
  camera.scale = Math.max(Math.min(horizontalScale, verticalScale, DETAIL_SCALE), getFitScale());
  setCenter([(left + right) / 2, (top + bottom) / 2]);
}
