// Draws the vector parts of a search: parents, jumps, intervals, the current node and cell values.

/** @import { Painter } from "#explorer/painter.js" */
/** @import { SearchNode, Trace } from "#explorer/trace.js" */
/** @import { Point } from "#explorer/types.js" */
import { camera } from "#explorer/camera.js";
import { formatCellValue } from "#explorer/format.js";
import { clampNumber, getDistance } from "#explorer/geometry.js";
import { palette } from "#explorer/palette.js";
import { getVisibleBlocks } from "#explorer/raster.js";
import { NO_EVENT, countEventsBelow } from "#explorer/trace.js";

// The scales, in pixels per cell, from which each detail is drawn.
const MIN_DOT_SCALE = 3;
const MIN_PARENT_SCALE = 14;
export const MIN_VALUE_SCALE = 50;

/** Only this many of the latest jumps or intervals are drawn, to bound the cost of a frame. */
const MAX_SHAPE_COUNT = 1500;

/** The path is translucent when it crosses the cells' values. */
export function getPathColor() {
  const isTranslucent = camera.scale >= MIN_VALUE_SCALE;
  return isTranslucent ? palette.translucentPath : palette.path;
}

export function getPathWidth() {
  return clampNumber(camera.scale / 4, 2.5, 4);
}

/**
 * Returns the latest node of each visible cell, or none if the cells are too small for details.
 * @param {Trace} trace
 * @param {number} eventCount
 */
export function getVisibleNodes(trace, eventCount) {
  if (camera.scale < MIN_PARENT_SCALE) return [];
  const [left, top, width, height] = getVisibleBlocks(0, trace.getLevel(0));
  const nodes = [];
  for (let y = top; y < top + height; y++) {
    for (let x = left; x < left + width; x++) {
      const [first, second] = trace.getCellNodes([x, y], eventCount);
      if (first) nodes.push(second?.event > first.event ? second : first);
    }
  }
  return nodes;
}

/**
 * Draws a line from each node to its parent, or an arrow where a line would cross the values.
 * @param {Painter} painter
 * @param {SearchNode[]} nodes
 */
export function drawParents(painter, nodes) {
  const isArrow = camera.scale >= MIN_VALUE_SCALE;
  for (const { cell, parent } of nodes) {
    if (!parent) continue;
    if (isArrow) painter.addPolyline(getArrowhead(cell, parent));
    else painter.addMoves([parent, cell]);
  }
  painter.strokeShape(palette.parent, isArrow ? 1.5 : 1);
}

/**
 * Returns a chevron at the edge of `cell` that points to `parent`.
 * @param {Point} cell
 * @param {Point} parent
 * @returns {Point[]}
 */
function getArrowhead(cell, parent) {
  const distance = getDistance(cell, parent);
  const directionX = (parent[0] - cell[0]) / distance;
  const directionY = (parent[1] - cell[1]) / distance;
  const tipDistance = 0.49 / Math.max(Math.abs(directionX), Math.abs(directionY));
  const tipX = cell[0] + directionX * tipDistance;
  const tipY = cell[1] + directionY * tipDistance;
  const size = 0.085;
  return [
    [tipX - size * (directionX + directionY), tipY - size * (directionY - directionX)],
    [tipX, tipY],
    [tipX - size * (directionX - directionY), tipY - size * (directionY + directionX)],
  ];
}

/**
 * Returns the latest `MAX_SHAPE_COUNT` of `sortedEvents` that have occurred.
 * @param {number[] | Int32Array} sortedEvents
 * @param {number} eventCount
 */
function getLatestEvents(sortedEvents, eventCount) {
  const end = countEventsBelow(sortedEvents, eventCount);
  return sortedEvents.slice(Math.max(0, end - MAX_SHAPE_COUNT), end);
}

/**
 * @param {Painter} painter
 * @param {Trace} trace
 * @param {Iterable<number>} events
 */
function addParentEdges(painter, { records }, events) {
  for (const event of events) {
    const parent = records.getParent(event);
    if (parent) painter.addMoves([parent, records.getCell(event)]);
  }
}

/**
 * @param {Painter} painter
 * @param {Trace} trace
 * @param {number} eventCount
 */
export function drawJumps(painter, trace, eventCount) {
  const jumps = getLatestEvents(trace.jumps, eventCount);
  addParentEdges(painter, trace, jumps);
  painter.strokeShape(palette.jump, 1);
  drawNodeDots(painter, trace, jumps, eventCount);
}

/**
 * Marks sparse nodes, whose cells alone are hard to see.
 * @param {Painter} painter
 * @param {Trace} trace
 * @param {Iterable<number>} events
 * @param {number} eventCount
 */
function drawNodeDots(painter, trace, events, eventCount) {
  if (camera.scale < MIN_DOT_SCALE || camera.scale >= MIN_VALUE_SCALE) return;
  const radius = Math.min(camera.scale * 0.6, 3.5);
  for (const isOpen of [false, true]) {
    for (const event of events) {
      if (trace.isOpen(event, eventCount) !== isOpen) continue;
      painter.addCircle(trace.records.getCell(event), radius);
    }
    painter.fillShape(isOpen ? palette.open : palette.closed, { outline: palette.jump });
  }
}

/**
 * Adds the triangle between the root and the interval of a Polyanya node.
 * @param {Painter} painter
 * @param {Trace} trace
 * @param {number} event
 */
function addIntervalTriangle(painter, { records }, event) {
  const root = records.getCell(event);
  const interval = records.getInterval(event);
  if (interval) painter.addPolyline([root, ...interval, root]);
}

/**
 * Draws the region that each expanded node sees, and the closed and open intervals and corners.
 * @param {Painter} painter
 * @param {Trace} trace
 * @param {number} eventCount
 */
export function drawIntervals(painter, trace, eventCount) {
  const expansions = getLatestEvents(trace.expansions, eventCount);
  for (const event of expansions) {
    addIntervalTriangle(painter, trace, event);
    painter.fillShape(palette.open, { opacity: 0.22 });
  }
  for (const event of expansions) painter.addPolyline(trace.records.getInterval(event) ?? []);
  painter.strokeShape(palette.parent, 1);
  const openEvents = getLatestEvents(trace.getOpenEvents(eventCount), eventCount);
  for (const event of openEvents) painter.addPolyline(trace.records.getInterval(event) ?? []);
  painter.strokeShape(palette.open, 3.5);
  const corners = [...expansions, ...openEvents].filter(
    (event) => !trace.records.getInterval(event),
  );
  drawNodeDots(painter, trace, corners, eventCount);
}

/**
 * Draws the node that is being expanded, its successors so far, and the path that leads to it.
 * @param {Painter} painter
 * @param {Trace} trace
 * @param {number} eventCount
 */
export function drawCurrentNode(painter, trace, eventCount) {
  const current = trace.getCurrentExpansion(eventCount);
  if (current === NO_EVENT) return;
  const cell = trace.records.getCell(current);
  const interval = trace.records.getInterval(current);
  if (interval) addIntervalTriangle(painter, trace, current);
  else painter.addSquare(cell, 8);
  painter.fillShape(palette.current, { opacity: interval ? 0.7 : 1, outline: palette.text });

  if (camera.scale >= MIN_PARENT_SCALE) {
    for (let successor = current + 1; successor < eventCount; successor++) {
      const successorInterval = trace.records.getInterval(successor);
      if (successorInterval) painter.addPolyline(successorInterval);
      else painter.addSquare(trace.records.getCell(successor), 0);
    }
    painter.strokeShape(palette.text, 1);
  }

  painter.addMoves(trace.getPathFrom(current).reverse());
  painter.strokeShape(getPathColor(), getPathWidth(), { dashes: [7, 3] });
}

/**
 * Writes g, h and f in each node's cell.
 * @param {Painter} painter
 * @param {SearchNode[]} nodes
 */
export function drawValues(painter, nodes) {
  if (camera.scale < MIN_VALUE_SCALE) return;
  const fontSize = Math.min(camera.scale / 5.5, 18);
  const nodesWithValues = nodes.filter(({ g }) => !Number.isNaN(g));
  painter.context.fillStyle = palette.text;
  for (const [lineIndex, name] of /** @type {const} */ (["g", "h", "f"]).entries()) {
    painter.setFont(fontSize, name === "f");
    for (const node of nodesWithValues) {
      const [x, y] = painter.getScreenPoint(node.cell);
      const lineY = y + (lineIndex - 1) * fontSize * 1.2;
      painter.context.fillText(`${name} ${formatCellValue(node[name])}`, x, lineY);
    }
  }
}
