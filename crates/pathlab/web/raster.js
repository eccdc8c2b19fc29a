// Draws the map and the open and closed lists as images with one pixel for each visible block.
// A block is a cell, or several when zoomed out, so the cost is bounded by the viewport's size.

/** @import { Trace } from "#explorer/trace.js" */
/** @import { Rectangle } from "#explorer/types.js" */
import { camera, convertToMap, convertToScreen } from "#explorer/camera.js";
import { createElement, getContext } from "#explorer/dom.js";
import { createChangeDetector } from "#explorer/frame.js";
import { getBlockRectangle } from "#explorer/grid.js";
import { CLOSED_RAMP_LENGTH, palette } from "#explorer/palette.js";
import { state } from "#explorer/state.js";

/** Returns the finest mipmap level whose blocks cover at least one screen pixel. */
function getLevelIndex() {
  return Math.max(0, Math.ceil(-Math.log2(camera.scale)));
}

/**
 * Returns the visible blocks of a level, with a margin for the half-cell offset of corners.
 * @param {number} levelIndex
 * @param {{ width: number, height: number }} level
 */
export function getVisibleBlocks(levelIndex, level) {
  const [left, top] = convertToMap([0, 0]);
  const [right, bottom] = convertToMap([camera.viewportWidth, camera.viewportHeight]);
  return getBlockRectangle([left, top, right - left + 1, bottom - top + 1], levelIndex, level);
}

/** An image of blocks, which is filled again only when its inputs change. */
export class RasterLayer {
  #context = getContext(createElement("canvas", { width: 1, height: 1 }));
  #image = new ImageData(1, 1);
  #hasChanged = createChangeDetector();

  /**
   * @param {Rectangle} blocks
   * @param {unknown[]} inputs The values that `fillPixels` depends on, apart from `blocks`.
   * @param {(pixels: Int32Array) => void} fillPixels Writes every pixel.
   */
  updatePixels(blocks, inputs, fillPixels) {
    const [, , width, height] = blocks;
    if (!this.#hasChanged(palette, ...blocks, ...inputs) || width * height === 0) return;
    if (this.#image.width !== width || this.#image.height !== height) {
      Object.assign(this.#context.canvas, { width, height });
      this.#image = new ImageData(width, height);
    }
    fillPixels(new Int32Array(this.#image.data.buffer));
    this.#context.putImageData(this.#image, 0, 0);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Rectangle} blocks
   * @param {number} levelIndex
   * @param {number} offset The displacement of the image, in cells.
   */
  drawImage(context, [left, top, width, height], levelIndex, offset) {
    const blockSize = 2 ** levelIndex;
    const blockPixels = blockSize * camera.scale;
    const [x, y] = convertToScreen([left * blockSize, top * blockSize], offset);
    context.imageSmoothingEnabled = false;
    context.drawImage(this.#context.canvas, x, y, width * blockPixels, height * blockPixels);
  }
}

const mapLayer = new RasterLayer();

/**
 * Draws walls and terrain. Free cells are transparent, so this goes on top of the search.
 * @param {CanvasRenderingContext2D} context
 */
export function drawMap(context) {
  const { grid } = state;
  const levelIndex = getLevelIndex();
  const level = grid.getLevel(levelIndex);
  const blocks = getVisibleBlocks(levelIndex, level);
  const [left, top, width, height] = blocks;
  mapLayer.updatePixels(blocks, [level, grid.version], (pixels) => {
    const { shades } = level;
    const { shadePixels } = palette;
    for (let row = 0; row < height; row++) {
      const rowStart = (top + row) * level.width + left;
      for (let column = 0; column < width; column++) {
        pixels[row * width + column] = shadePixels[shades[rowStart + column]];
      }
    }
  });
  mapLayer.drawImage(context, blocks, levelIndex, 0);
}

/**
 * Draws the closed list, shaded by order of expansion, and the open list.
 * @param {CanvasRenderingContext2D} context
 * @param {RasterLayer} layer
 * @param {Trace} trace
 * @param {number} eventCount
 * @param {number} nodeOffset The position of a node in its cell: 0.5, or 0 for corners.
 */
export function drawNodeLists(context, layer, trace, eventCount, nodeOffset) {
  const { records } = trace;
  const levelIndex = getLevelIndex();
  const level = trace.getLevel(levelIndex);
  const blocks = getVisibleBlocks(levelIndex, level);
  const [left, top, width, height] = blocks;
  layer.updatePixels(blocks, [level, eventCount], (pixels) => {
    const { closings } = level;
    const { closedPixels, openPixels } = palette;
    const rampScale = CLOSED_RAMP_LENGTH / (records.count + 1);
    pixels.fill(0);
    for (let row = 0; row < height; row++) {
      const rowStart = (top + row) * level.width + left;
      for (let column = 0; column < width; column++) {
        const closing = closings[rowStart + column];
        const closedAt = closing >> 1;
        if (closing === 0 || closedAt > eventCount) continue;
        const rampStart = (closing & 1) * CLOSED_RAMP_LENGTH;
        pixels[row * width + column] = closedPixels[rampStart + Math.floor(closedAt * rampScale)];
      }
    }
    for (const event of trace.getOpenEvents(eventCount)) {
      const column = (records.getX(event) >> levelIndex) - left;
      const row = (records.getY(event) >> levelIndex) - top;
      if (column < 0 || row < 0 || column >= width || row >= height) continue;
      pixels[row * width + column] = openPixels[Number(records.isBackward(event))];
    }
  });
  layer.drawImage(context, blocks, levelIndex, nodeOffset - 0.5);
}
