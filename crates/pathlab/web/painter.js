// Vector drawing primitives that take map coordinates.

/** @import { Point, Rectangle } from "#explorer/types.js" */
import { camera, convertToScreen } from "#explorer/camera.js";
import { getDiagonalEnd, getDistance } from "#explorer/geometry.js";
import { palette } from "#explorer/palette.js";

/** Points of a polyline that are closer than this are merged, which bounds the cost of long paths. */
const MIN_SEGMENT_PIXELS = 2;

/**
 * The `add` methods extend the current shape; `strokeShape` and `fillShape` draw and clear it.
 */
export class Painter {
  #shape = new Path2D();

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} nodeOffset The position of a node in its cell: 0.5, or 0 for corners.
   * @param {boolean} isOctile Whether the agent moves in eight directions.
   */
  constructor(context, nodeOffset, isOctile) {
    this.isOctile = isOctile;
    this.context = context;
    this.nodeOffset = nodeOffset;
  }

  /** @param {Point} node */
  getScreenPoint(node) {
    return convertToScreen(node, this.nodeOffset);
  }

  /** @param {Point[]} points */
  addPolyline(points) {
    if (points.length === 0) return;
    const minDistance = MIN_SEGMENT_PIXELS / camera.scale;
    let previous = points[0];
    this.#shape.moveTo(...this.getScreenPoint(previous));
    for (let index = 1; index < points.length; index++) {
      const isLast = index === points.length - 1;
      if (!isLast && getDistance(previous, points[index]) < minDistance) continue;
      previous = points[index];
      this.#shape.lineTo(...this.getScreenPoint(previous));
    }
  }

  /**
   * Adds a polyline from parents to their children. Under octile movement a jump goes diagonally
   * and then straight, and a direct line could cross walls.
   * @param {Point[]} nodes
   */
  addMoves(nodes) {
    const points = nodes.slice(0, 1);
    for (let index = 1; index < nodes.length; index++) {
      if (this.isOctile) points.push(getDiagonalEnd(nodes[index - 1], nodes[index]));
      points.push(nodes[index]);
    }
    this.addPolyline(points);
  }

  /**
   * @param {Point} node
   * @param {number} radius In pixels.
   */
  addCircle(node, radius) {
    const [x, y] = this.getScreenPoint(node);
    this.#shape.moveTo(x + radius, y);
    this.#shape.arc(x, y, radius, 0, 2 * Math.PI);
  }

  /**
   * Adds a square around a node, of the size of a cell but at least `minPixels`.
   * @param {Point} node
   * @param {number} minPixels
   */
  addSquare(node, minPixels) {
    const [x, y] = this.getScreenPoint(node);
    const size = Math.max(camera.scale, minPixels);
    this.#shape.rect(x - size / 2, y - size / 2, size, size);
  }

  /** @param {Rectangle} cells */
  addRectangle([x, y, width, height]) {
    this.#shape.rect(...convertToScreen([x, y]), width * camera.scale, height * camera.scale);
  }

  /**
   * @param {string} color
   * @param {number} width In pixels.
   * @param {{ hasHalo?: boolean, dashes?: number[] }} style A halo adds contrast on any colour.
   */
  strokeShape(color, width, { hasHalo = false, dashes = [] } = {}) {
    const { context } = this;
    context.lineJoin = "round";
    context.setLineDash(dashes);
    if (hasHalo) {
      context.strokeStyle = palette.free;
      context.lineWidth = width + 2;
      context.stroke(this.#shape);
    }
    context.strokeStyle = color;
    context.lineWidth = width;
    context.stroke(this.#shape);
    context.setLineDash([]);
    this.#shape = new Path2D();
  }

  /**
   * @param {string} color
   * @param {{ opacity?: number, outline?: string }} style
   */
  fillShape(color, { opacity = 1, outline } = {}) {
    this.context.fillStyle = color;
    this.context.globalAlpha = opacity;
    this.context.fill(this.#shape);
    this.context.globalAlpha = 1;
    if (outline) this.strokeShape(outline, 1);
    this.#shape = new Path2D();
  }

  /**
   * @param {number} size In pixels.
   * @param {boolean} isBold
   */
  setFont(size, isBold) {
    const font = `${isBold ? "bold " : ""}${Math.round(size)}px system-ui, sans-serif`;
    // Assigning a font forces a style recalculation of the page.
    if (this.context.font !== font) this.context.font = font;
    this.context.textAlign = "center";
    this.context.textBaseline = "middle";
  }
}
