// Decodes the binary records of a search's events.

/** @import { Point, TraceSummary } from "#explorer/types.js" */

const GENERATED_FLAG = 1;
const BACKWARD_FLAG = 2;
const DISCARDED_FLAG = 4;
const INTERVAL_RECORD_BYTES = 40;

// The offsets of a record's fields, in 32-bit words. A point is two u16 in one word.
const CELL_OFFSET = 0;
const PARENT_OFFSET = 1;
const FLAGS_OFFSET = 2;
const G_OFFSET = 3;
const H_OFFSET = 4;
const F_OFFSET = 5;
const INTERVAL_OFFSET = 6;

/** Each method takes the index of an event. */
export class EventRecords {
  #words;
  #floats;
  #stride;

  /**
   * @param {TraceSummary} summary
   * @param {ArrayBuffer[]} pages
   */
  constructor(summary, pages) {
    this.count = summary.event_count;
    /** Events from this index on are expansions only. */
    this.detailedCount = summary.detailed_event_count;
    this.hasIntervals = summary.record_bytes === INTERVAL_RECORD_BYTES;
    this.#stride = summary.record_bytes / 4;
    this.#words = new Uint32Array(this.count * this.#stride);
    this.#floats = new Float32Array(this.#words.buffer);
    let wordOffset = 0;
    for (const page of pages) {
      this.#words.set(new Uint32Array(page), wordOffset);
      wordOffset += page.byteLength / 4;
    }
  }

  /** @param {number} event */
  getX(event) {
    return this.#words[event * this.#stride + CELL_OFFSET] & 0xffff;
  }

  /** @param {number} event */
  getY(event) {
    return this.#words[event * this.#stride + CELL_OFFSET] >>> 16;
  }

  /**
   * @param {number} event
   * @returns {Point}
   */
  getCell(event) {
    return [this.getX(event), this.getY(event)];
  }

  /**
   * @param {number} event
   * @returns {Point | null}
   */
  getParent(event) {
    const parent = this.#words[event * this.#stride + PARENT_OFFSET];
    const hasParent = parent !== this.#words[event * this.#stride + CELL_OFFSET];
    return hasParent ? [parent & 0xffff, parent >>> 16] : null;
  }

  /** @param {number} event */
  isGenerated(event) {
    return (this.#words[event * this.#stride + FLAGS_OFFSET] & GENERATED_FLAG) !== 0;
  }

  /** @param {number} event */
  isExpansion(event) {
    const flags = this.#words[event * this.#stride + FLAGS_OFFSET];
    return (flags & (GENERATED_FLAG | DISCARDED_FLAG)) === 0;
  }

  /** @param {number} event */
  isBackward(event) {
    return (this.#words[event * this.#stride + FLAGS_OFFSET] & BACKWARD_FLAG) !== 0;
  }

  /** @param {number} event */
  getG(event) {
    return this.#floats[event * this.#stride + G_OFFSET];
  }

  /** @param {number} event */
  getH(event) {
    return this.#floats[event * this.#stride + H_OFFSET];
  }

  /** @param {number} event */
  getF(event) {
    return this.#floats[event * this.#stride + F_OFFSET];
  }

  /**
   * @param {number} event
   * @returns {[Point, Point] | null}
   */
  getInterval(event) {
    if (!this.hasIntervals) return null;
    const offset = event * this.#stride + INTERVAL_OFFSET;
    const [x1, y1, x2, y2] = this.#floats.subarray(offset, offset + 4);
    if (Number.isNaN(x1)) return null;
    return [
      [x1, y1],
      [x2, y2],
    ];
  }
}
