// Points, and the rectangles that make up a painted shape.

/** @import { PanelResult, Point, Rectangle } from "#explorer/types.js" */

/** @type {(value: number, min: number, max: number) => number} */
export const clampNumber = (value, min, max) => Math.min(Math.max(value, min), max);

/** @type {(a: Point, b: Point) => boolean} */
export const isSamePoint = (a, b) => a[0] === b[0] && a[1] === b[1];

/** @type {(a: Point, b: Point) => number} */
export const getDistance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/**
 * Whether the result's coordinates are cell corners rather than cells.
 * @param {PanelResult | undefined} result
 */
export const usesCorners = (result) => result?.movement === "any-angle";

/**
 * Returns the last cell of the diagonal from `from` that approaches `to` on both axes.
 * @param {Point} from
 * @param {Point} to
 * @returns {Point}
 */
export function getDiagonalEnd([x, y], [toX, toY]) {
  const stepCount = Math.min(Math.abs(toX - x), Math.abs(toY - y));
  return [x + Math.sign(toX - x) * stepCount, y + Math.sign(toY - y) * stepCount];
}

/**
 * Returns the rectangle that has the cells `a` and `b` in opposite corners.
 * @param {Point} a
 * @param {Point} b
 * @returns {Rectangle}
 */
export function getBoundingRectangle([ax, ay], [bx, by]) {
  return [Math.min(ax, bx), Math.min(ay, by), Math.abs(ax - bx) + 1, Math.abs(ay - by) + 1];
}

/**
 * Returns the part of a rectangle that is inside the map, which may be empty.
 * @param {Rectangle} rectangle
 * @param {{ width: number, height: number }} map
 * @returns {Rectangle}
 */
export function clipRectangle([x, y, width, height], map) {
  const left = clampNumber(x, 0, map.width);
  const top = clampNumber(y, 0, map.height);
  const right = clampNumber(x + width, 0, map.width);
  const bottom = clampNumber(y + height, 0, map.height);
  return [left, top, right - left, bottom - top];
}

/**
 * Returns the squares that a brush covers along a line. Consecutive squares share an edge, so no
 * movement model can cross a painted wall diagonally.
 * @param {Point} from
 * @param {Point} to
 * @param {number} brushSize
 */
export function getLineRectangles(from, to, brushSize) {
  const radius = Math.floor((brushSize - 1) / 2);
  const columnCount = Math.abs(to[0] - from[0]);
  const rowCount = Math.abs(to[1] - from[1]);
  /** @type {Rectangle[]} */
  const rectangles = [];
  for (let column = 0, row = 0; column + row <= columnCount + rowCount;) {
    const x = from[0] + column * Math.sign(to[0] - from[0]);
    const y = from[1] + row * Math.sign(to[1] - from[1]);
    rectangles.push([x - radius, y - radius, brushSize, brushSize]);
    const isColumnBoundaryNext = (column + 0.5) * rowCount < (row + 0.5) * columnCount;
    if (isColumnBoundaryNext) column += 1;
    else row += 1;
  }
  return rectangles;
}
