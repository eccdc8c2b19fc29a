// Draws a panel's canvas, from the bottom layer to the top.

/** @import { RasterLayer } from "#explorer/raster.js" */
/** @import { Run } from "#explorer/state.js" */
/** @import { PanelResult, Point } from "#explorer/types.js" */
import { camera, convertToScreen } from "#explorer/camera.js";
import { clampNumber, getLineRectangles, usesCorners } from "#explorer/geometry.js";
import { Painter } from "#explorer/painter.js";
import { palette } from "#explorer/palette.js";
import { drawMap, drawNodeLists, getVisibleBlocks } from "#explorer/raster.js";
import {
  MIN_VALUE_SCALE,
  drawCurrentNode,
  drawIntervals,
  drawJumps,
  drawParents,
  drawValues,
  getPathColor,
  getPathWidth,
  getVisibleNodes,
} from "#explorer/search-overlay.js";
import { state } from "#explorer/state.js";
import { getEventCount, isFinished } from "#explorer/timeline.js";

const MIN_GRID_LINE_SCALE = 7;

/** @param {Run | undefined} run */
export function getNodeOffset(run) {
  return usesCorners(run?.result) ? 0 : 0.5;
}

/**
 * @param {CanvasRenderingContext2D} context Scaled to CSS pixels.
 * @param {RasterLayer} layer The panel's cache for its open and closed lists.
 * @param {Run | undefined} run
 */
export function drawScene(context, layer, run) {
  const { width, height } = state.grid;
  const isOctile = !usesCorners(run?.result) && run?.result.movement !== "four";
  const painter = new Painter(context, getNodeOffset(run), isOctile);
  context.fillStyle = palette.background;
  context.fillRect(0, 0, camera.viewportWidth, camera.viewportHeight);

  // Blocks and corner nodes overlap the edges of the map, so the images are clipped.
  context.save();
  context.beginPath();
  const [left, top] = convertToScreen([0, 0]).map(Math.round);
  const [right, bottom] = convertToScreen([width, height]).map(Math.round);
  context.rect(left, top, right - left, bottom - top);
  context.fillStyle = palette.free;
  context.fill();
  context.clip();
  if (run && !run.trace.records.hasIntervals) {
    drawNodeLists(context, layer, run.trace, getEventCount(run.trace), painter.nodeOffset);
  }
  drawGridLines(context);
  drawMap(context);
  context.restore();

  if (run) drawRun(painter, run);
  drawCursors(painter);
  const agentSize = run?.result.agent_size ?? 1;
  drawEndpoint(painter, state.query.start, "S", palette.start, agentSize);
  drawEndpoint(painter, state.query.goal, "G", palette.goal, agentSize);
}

/** @param {CanvasRenderingContext2D} context */
function drawGridLines(context) {
  if (camera.scale < MIN_GRID_LINE_SCALE) return;
  const [left, top, width, height] = getVisibleBlocks(0, state.grid);
  context.fillStyle = palette.gridLine;
  for (let x = left; x < left + width; x++) {
    context.fillRect(Math.round(convertToScreen([x, 0])[0]), 0, 1, camera.viewportHeight);
  }
  for (let y = top; y < top + height; y++) {
    context.fillRect(0, Math.round(convertToScreen([0, y])[1]), camera.viewportWidth, 1);
  }
}

/**
 * @param {Painter} painter
 * @param {Run} run
 */
function drawRun(painter, { result, trace }) {
  const eventCount = getEventCount(trace);
  const nodes = getVisibleNodes(trace, eventCount);
  drawParents(painter, nodes);
  if (trace.records.hasIntervals) drawIntervals(painter, trace, eventCount);
  else if (!usesCorners(result)) drawJumps(painter, trace, eventCount);

  if (isFinished(trace)) drawAnswer(painter, result);
  else drawCurrentNode(painter, trace, eventCount);
  drawValues(painter, nodes);
}

/**
 * Draws the returned path and, for a wrong answer, the optimal path and the first wrong step.
 * @param {Painter} painter
 * @param {PanelResult} result
 */
function drawAnswer(painter, { path, optimal_path, first_error }) {
  const width = getPathWidth();
  painter.addPolyline(path);
  painter.strokeShape(getPathColor(), width, { hasHalo: true });
  painter.addPolyline(optimal_path);
  painter.strokeShape(palette.optimal, width, { hasHalo: true, dashes: [6, 6] });
  if (!first_error) return;

  const { from, to, collision } = first_error;
  painter.addPolyline([from, to]);
  painter.strokeShape(palette.wrong, width + 2, { hasHalo: true });
  painter.addCircle(collision ?? to, Math.max(camera.scale * 0.6, 12));
  painter.strokeShape(palette.wrong, 3, { hasHalo: true });
}

/**
 * @param {Painter} painter
 * @param {Point} cell
 * @param {string} letter
 * @param {string} color
 * @param {number} agentSize
 */
function drawEndpoint(painter, cell, letter, color, agentSize) {
  const hasValues = camera.scale >= MIN_VALUE_SCALE;
  if (agentSize > 1 || hasValues) {
    painter.addRectangle([...cell, agentSize, agentSize]);
    painter.strokeShape(color, 2, { hasHalo: true });
  }
  // The marker moves aside, so that it does not cover the cell's values.
  const shift = hasValues ? painter.nodeOffset : 0;
  /** @type {Point} */
  const center = [cell[0] - shift, cell[1] - shift];
  const radius = clampNumber(camera.scale * 0.55, 9, 12);
  painter.addCircle(center, radius + 1.5);
  painter.fillShape(palette.free);
  painter.addCircle(center, radius);
  painter.fillShape(color);
  const [x, y] = painter.getScreenPoint(center);
  painter.setFont(radius * 1.25, true);
  painter.context.fillStyle = palette.free;
  painter.context.fillText(letter, x, y + 1);
}

/**
 * Draws the unfinished shape, the outline of the brush, and the selection.
 * @param {Painter} painter
 */
function drawCursors(painter) {
  const { draftRectangles, hoveredCell, selectedCell, tool, shape, brushSize } = state;
  for (const rectangle of draftRectangles) painter.addRectangle(rectangle);
  painter.fillShape(palette.text, { opacity: 0.45 });

  if (hoveredCell) {
    const hasBrush = ["wall", "erase", "terrain"].includes(tool) && shape !== "rectangle";
    if (hasBrush) painter.addRectangle(getLineRectangles(hoveredCell, hoveredCell, brushSize)[0]);
    else painter.addSquare(hoveredCell, 0);
    painter.strokeShape(palette.text, 1, { hasHalo: true });
  }
  if (selectedCell) {
    painter.addSquare(selectedCell, 8);
    painter.strokeShape(palette.text, 2.5, { hasHalo: true });
  }
}
