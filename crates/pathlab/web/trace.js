// Indexes a search's events once, so that the state at any step is available without a replay.
//
// An event is identified by its index. `eventCount` selects a step: the events below it have
// occurred. A node is a cell in one front, or one of Polyanya's intervals with its root.

/** @import { EventRecords } from "#explorer/event-records.js" */
/** @import { Point } from "#explorer/types.js" */
import { isSamePoint } from "#explorer/geometry.js";

export const NO_EVENT = -1;
const NEVER = 2 ** 31 - 1;
/** The number of consecutive events that the scan for open nodes can skip at once. */
const CHUNK_LENGTH = 32;

/**
 * `closings` has 0 for a block without expansions. Otherwise bit 0 is set for the backward front,
 * and the higher bits are the event count after the block's first expansion.
 * @typedef {{ width: number, height: number, closings: Int32Array }} ClosingLevel
 */

/**
 * @typedef {object} SearchNode
 * @property {number} event The node's latest event.
 * @property {Point} cell
 * @property {Point | null} parent
 * @property {boolean} isOpen
 * @property {boolean} isBackward
 * @property {number} g
 * @property {number} h
 * @property {number} f
 */

/**
 * Returns the number of elements of `sortedEvents` that are below `eventCount`.
 * @param {ArrayLike<number>} sortedEvents
 * @param {number} eventCount
 */
export function countEventsBelow(sortedEvents, eventCount) {
  let low = 0;
  let high = sortedEvents.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sortedEvents[middle] < eventCount) low = middle + 1;
    else high = middle;
  }
  return low;
}

export class Trace {
  hasBackwardFront = false;
  /**
   * The generated events whose parent is not adjacent.
   * @type {number[]}
   */
  jumps = [];
  #width;
  #height;
  /** By cell: the latest event plus 1, so that a large array needs no initialisation. */
  #cellHeads;
  /** By event: the previous event in the same cell. */
  #previousInCell;
  /** By event: the previous event on the path from the start. */
  #predecessors;
  /** By event: the event that ends its time on the open list, or 0 for an expansion. */
  #openUntil;
  /** By chunk of events: the maximum of `#openUntil`. */
  #chunkOpenUntil;
  /** @type {ClosingLevel[]} */
  #levels = [];
  #cachedOpenList = { eventCount: 0, events: /** @type {number[]} */ ([]) };

  /**
   * @param {EventRecords} records
   * @param {{ width: number, height: number }} map
   */
  constructor(records, map) {
    this.records = records;
    // Any-angle searches also visit the corners on the right and bottom edges.
    this.#width = map.width + 1;
    this.#height = map.height + 1;
    this.#cellHeads = new Int32Array(this.#width * this.#height);
    this.#previousInCell = new Int32Array(records.count);
    this.#predecessors = new Int32Array(records.count);
    this.#openUntil = new Int32Array(records.count);
    this.#chunkOpenUntil = new Int32Array(Math.ceil(records.count / CHUNK_LENGTH));
    /** The events that are expansions, in order. */
    this.expansions = this.#linkEvents();
    for (let event = 0; event < records.count; event++) {
      const chunk = Math.floor(event / CHUNK_LENGTH);
      this.#chunkOpenUntil[chunk] = Math.max(this.#chunkOpenUntil[chunk], this.#openUntil[event]);
    }
  }

  /** Fills the arrays that link events, and returns the expansions. */
  #linkEvents() {
    const { records } = this;
    const expansions = new Int32Array(records.count);
    let expansionCount = 0;
    /** @type {Map<string, number>} */
    const latestByInterval = new Map();

    for (let event = 0; event < records.count; event++) {
      const x = records.getX(event);
      const y = records.getY(event);
      const parent = records.getParent(event);
      const isBackward = records.isBackward(event);
      const isGenerated = records.isGenerated(event);
      const interval = records.getInterval(event);
      const previousOfCell = this.#findLatestEvent(x, y, isBackward, event);

      let previousOfNode = previousOfCell;
      if (interval) {
        const key = `${x} ${y} ${interval}`;
        previousOfNode = latestByInterval.get(key) ?? NO_EVENT;
        latestByInterval.set(key, event);
      }
      if (previousOfNode !== NO_EVENT && records.isGenerated(previousOfNode)) {
        this.#openUntil[previousOfNode] = event;
      }

      // An expansion without a parent continues its cell's path, and an interval its root's.
      if (parent) {
        this.#predecessors[event] = this.#findLatestEvent(parent[0], parent[1], isBackward, event);
      } else {
        this.#predecessors[event] = isGenerated && !interval ? NO_EVENT : previousOfCell;
      }

      if (isGenerated) {
        this.#openUntil[event] = NEVER;
        const isJump = parent && (Math.abs(parent[0] - x) > 1 || Math.abs(parent[1] - y) > 1);
        if (isJump) this.jumps.push(event);
      } else if (records.isExpansion(event)) {
        expansions[expansionCount++] = event;
      }
      this.hasBackwardFront ||= isBackward;
      // An interval stands for its root only if that has no node of its own, like the start.
      if (interval && previousOfCell !== NO_EVENT) continue;
      this.#previousInCell[event] = this.#getCellHead(x, y);
      if (x < this.#width) this.#cellHeads[y * this.#width + x] = event + 1;
    }
    return expansions.subarray(0, expansionCount);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #getCellHead(x, y) {
    const isInside = x >= 0 && y >= 0 && x < this.#width && y < this.#height;
    return isInside ? this.#cellHeads[y * this.#width + x] - 1 : NO_EVENT;
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {boolean} isBackward
   * @param {number} eventCount
   */
  #findLatestEvent(x, y, isBackward, eventCount) {
    let event = this.#getCellHead(x, y);
    while (event !== NO_EVENT) {
      if (event < eventCount && this.records.isBackward(event) === isBackward) break;
      event = this.#previousInCell[event];
    }
    return event;
  }

  /**
   * Returns all the events of a cell, in order.
   * @param {Point} cell
   */
  getCellEvents([x, y]) {
    const events = [];
    for (let event = this.#getCellHead(x, y); event !== NO_EVENT;) {
      events.push(event);
      event = this.#previousInCell[event];
    }
    return events.reverse();
  }

  /**
   * Returns the cell's latest node in each front that has reached it.
   * @param {Point} cell
   * @param {number} eventCount
   */
  getCellNodes([x, y], eventCount) {
    return [false, true]
      .map((isBackward) => this.#findLatestEvent(x, y, isBackward, eventCount))
      .filter((event) => event !== NO_EVENT)
      .map((event) => this.getNode(event));
  }

  /**
   * Returns the state of a node just after `event`.
   * @param {number} event
   * @returns {SearchNode}
   */
  getNode(event) {
    const { records } = this;
    const cell = records.getCell(event);
    // An expansion may omit the parent and the values, which an earlier event of the cell has.
    let parent = records.getParent(event);
    let valueEvent = event;
    for (let earlier = this.#predecessors[event]; !parent && earlier !== NO_EVENT;) {
      if (!isSamePoint(records.getCell(earlier), cell)) break;
      if (Number.isNaN(records.getG(valueEvent))) valueEvent = earlier;
      parent = records.getParent(earlier);
      earlier = this.#predecessors[earlier];
    }
    return {
      event,
      cell,
      parent,
      isOpen: records.isGenerated(event),
      isBackward: records.isBackward(event),
      g: records.getG(valueEvent),
      h: records.getH(valueEvent),
      f: records.getF(valueEvent),
    };
  }

  /**
   * Returns the latest expansion, or `NO_EVENT`.
   * @param {number} eventCount
   */
  getCurrentExpansion(eventCount) {
    return this.expansions[countEventsBelow(this.expansions, eventCount) - 1] ?? NO_EVENT;
  }

  /**
   * Returns the recorded path from the cell of `lastEvent` back to the origin of its front.
   * @param {number} lastEvent
   */
  getPathFrom(lastEvent) {
    const path = [this.records.getCell(lastEvent)];
    for (let event = lastEvent; event !== NO_EVENT; event = this.#predecessors[event]) {
      const parent = this.records.getParent(event);
      if (parent && !isSamePoint(parent, path[path.length - 1])) path.push(parent);
    }
    return path;
  }

  /**
   * Whether the node that `event` generates is open.
   * @param {number} event
   * @param {number} eventCount
   */
  isOpen(event, eventCount) {
    return this.#openUntil[event] >= eventCount;
  }

  /**
   * Whether the trace has all the generated events up to this step.
   * @param {number} eventCount
   */
  hasOpenList(eventCount) {
    return this.expansions.length < this.records.count && eventCount <= this.records.detailedCount;
  }

  /**
   * Returns the latest generated event of each open node, or none if the open list is unknown.
   * @param {number} eventCount
   */
  getOpenEvents(eventCount) {
    if (this.#cachedOpenList.eventCount === eventCount) return this.#cachedOpenList.events;
    const events = [];
    const scannedCount = this.hasOpenList(eventCount) ? eventCount : 0;
    for (let first = 0; first < scannedCount; first += CHUNK_LENGTH) {
      if (this.#chunkOpenUntil[first / CHUNK_LENGTH] < eventCount) continue;
      const end = Math.min(first + CHUNK_LENGTH, eventCount);
      for (let event = first; event < end; event++) {
        if (this.isOpen(event, eventCount)) events.push(event);
      }
    }
    this.#cachedOpenList = { eventCount, events };
    return events;
  }

  /**
   * Returns the first expansion of each block of 2^`levelIndex` × 2^`levelIndex` cells.
   * @param {number} levelIndex
   */
  getLevel(levelIndex) {
    return (this.#levels[levelIndex] ??= this.#buildLevel(levelIndex));
  }

  /** @param {number} levelIndex */
  #buildLevel(levelIndex) {
    const { records, expansions } = this;
    const width = Math.ceil(this.#width / 2 ** levelIndex);
    const height = Math.ceil(this.#height / 2 ** levelIndex);
    const closings = new Int32Array(width * height);
    for (let index = 0; index < expansions.length; index++) {
      const event = expansions[index];
      const column = records.getX(event) >> levelIndex;
      const row = records.getY(event) >> levelIndex;
      if (column >= width || row >= height) continue;
      closings[row * width + column] ||= ((event + 1) << 1) | Number(records.isBackward(event));
    }
    return { width, height, closings };
  }
}
