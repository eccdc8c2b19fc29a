// The local copy of the map, with a mipmap of display shades.

/** @import { Point, Rectangle } from "#explorer/types.js" */
import { clampNumber, clipRectangle } from "#explorer/geometry.js";

/** Shades below this are terrain costs. Those from it up to 255 are the coverage by walls. */
export const FIRST_WALL_SHADE = 128;
const SOLID_WALL_SHADE = 255;
/** The smallest cost ratio that gets the darkest terrain shade. */
const MIN_SHADED_COST_RATIO = 4;

/** @typedef {{ width: number, height: number, shades: Uint8Array }} ShadeLevel */

export class Grid {
  /** Increases with each edit, to invalidate cached images. */
  version = 0;
  minCost = 1;
  maxCost = 1;
  /**
   * Level `n` has one shade for each block of 2^n × 2^n cells. Built on demand.
   * @type {ShadeLevel[]}
   */
  #levels = [];

  /**
   * @param {number} width
   * @param {number} height
   * @param {ArrayBuffer} bytes One u8 or one f32 cost for each cell, with 0 for a wall.
   */
  constructor(width, height, bytes) {
    this.width = width;
    this.height = height;
    const isUniform = bytes.byteLength === width * height;
    this.costs = isUniform ? new Uint8Array(bytes) : new Float32Array(bytes);
    if (!isUniform) this.#updateCostRange();
  }

  /** @param {Point} cell */
  containsCell([x, y]) {
    return x >= 0 && y >= 0 && x < this.width && y < this.height;
  }

  /**
   * @param {Point} cell
   * @returns {Point}
   */
  clampCell([x, y]) {
    return [clampNumber(x, 0, this.width - 1), clampNumber(y, 0, this.height - 1)];
  }

  /**
   * Returns 0 for a wall or a cell outside the map.
   * @param {Point} cell
   */
  getCost(cell) {
    return this.containsCell(cell) ? this.costs[cell[1] * this.width + cell[0]] : 0;
  }

  /**
   * @param {Rectangle[]} rectangles Inside the map.
   * @param {number} cost
   */
  fillRectangles(rectangles, cost) {
    if (cost !== 0 && cost !== 1 && this.costs instanceof Uint8Array) {
      this.costs = new Float32Array(this.costs);
    }
    for (const [x, y, width, height] of rectangles) {
      for (let row = y; row < y + height; row++) {
        this.costs.fill(cost, row * this.width + x, row * this.width + x + width);
      }
    }
    const storedCost = Math.fround(cost);
    if (cost !== 0 && (storedCost < this.minCost || storedCost > this.maxCost)) {
      this.#updateCostRange();
    }
    for (const levelIndex of this.#levels.keys()) {
      for (const rectangle of rectangles) this.#updateShades(levelIndex, rectangle);
    }
    this.version += 1;
  }

  /**
   * Returns the shade of a cell, on a logarithmic scale of cost.
   * @param {number} cost
   */
  getShade(cost) {
    if (cost === 0) return SOLID_WALL_SHADE;
    if (cost === this.minCost) return 0;
    const maxRatio = Math.max(this.maxCost / this.minCost, MIN_SHADED_COST_RATIO);
    const fraction = Math.log(cost / this.minCost) / Math.log(maxRatio);
    return Math.round(fraction * (FIRST_WALL_SHADE - 1));
  }

  /** @param {number} levelIndex */
  getLevel(levelIndex) {
    for (let index = this.#levels.length; index <= levelIndex; index++) {
      const width = Math.ceil(this.width / 2 ** index);
      const height = Math.ceil(this.height / 2 ** index);
      this.#levels.push({ width, height, shades: new Uint8Array(width * height) });
      this.#updateShades(index, [0, 0, this.width, this.height]);
    }
    return this.#levels[levelIndex];
  }

  #updateCostRange() {
    let minCost = Infinity;
    let maxCost = 0;
    for (let index = 0; index < this.costs.length; index++) {
      const cost = this.costs[index];
      if (cost > 0 && cost < minCost) minCost = cost;
      if (cost > maxCost) maxCost = cost;
    }
    [this.minCost, this.maxCost] = maxCost > 0 ? [minCost, maxCost] : [1, 1];
    this.#levels = [];
  }

  /**
   * @param {number} levelIndex
   * @param {Rectangle} cells
   */
  #updateShades(levelIndex, cells) {
    const level = this.#levels[levelIndex];
    const finerLevel = this.#levels[levelIndex - 1];
    const [left, top, width, height] = getBlockRectangle(cells, levelIndex, level);
    for (let y = top; y < top + height; y++) {
      for (let x = left; x < left + width; x++) {
        const index = y * level.width + x;
        level.shades[index] =
          levelIndex === 0 ? this.getShade(this.costs[index]) : reduceShades(finerLevel, x, y);
      }
    }
  }
}

/**
 * Returns the blocks of a mipmap level that overlap `cells`.
 * @param {Rectangle} cells
 * @param {number} levelIndex
 * @param {{ width: number, height: number }} level
 */
export function getBlockRectangle([x, y, width, height], levelIndex, level) {
  const blockSize = 2 ** levelIndex;
  const left = Math.floor(x / blockSize);
  const top = Math.floor(y / blockSize);
  const right = Math.ceil((x + width) / blockSize);
  const bottom = Math.ceil((y + height) / blockSize);
  return clipRectangle([left, top, right - left, bottom - top], level);
}

/**
 * Merges the 2×2 shades of `finerLevel` that form block (`x`, `y`). Any wall gives a wall shade,
 * so thin walls stay visible at every zoom.
 * @param {ShadeLevel} finerLevel
 * @param {number} x
 * @param {number} y
 */
function reduceShades({ width, height, shades }, x, y) {
  let terrainSum = 0;
  let coverageSum = 0;
  for (let quadrant = 0; quadrant < 4; quadrant++) {
    const column = Math.min(2 * x + (quadrant & 1), width - 1);
    const row = Math.min(2 * y + (quadrant >> 1), height - 1);
    const shade = shades[row * width + column];
    if (shade < FIRST_WALL_SHADE) terrainSum += shade;
    else coverageSum += shade - FIRST_WALL_SHADE + 1;
  }
  return coverageSum > 0 ? FIRST_WALL_SHADE + ((coverageSum - 1) >> 2) : terrainSum >> 2;
}
