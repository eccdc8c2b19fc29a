// The position in time that all panels share, and its playback.

/** @import { Trace } from "#explorer/trace.js" */
import { requestRender } from "#explorer/frame.js";
import { clampNumber } from "#explorer/geometry.js";
import { getActiveRun, getRuns } from "#explorer/state.js";
import { countEventsBelow } from "#explorer/trace.js";

const AUTOMATIC_DURATION_SECONDS = 8;
const MIN_AUTOMATIC_STEPS_PER_SECOND = 4;

export const timeline = {
  /** What one step covers: an "expansion" with its generated nodes, or one "event". */
  unit: "expansion",
  /** The number of steps taken. Infinity stays at the end when the searches change. */
  position: Infinity,
  isPlaying: false,
  /** 0 selects a speed from the length of the timeline. */
  stepsPerSecond: 0,
};

let playbackFrameId = 0;

/** @param {Trace} trace */
function getStepCount(trace) {
  return timeline.unit === "event" ? trace.records.count : trace.expansions.length;
}

/** Returns the last position. It follows the longest trace's last step, and shows the paths. */
export function getEndPosition() {
  return Math.max(0, ...getRuns().map(({ trace }) => getStepCount(trace))) + 1;
}

export function getPosition() {
  return Math.min(timeline.position, getEndPosition());
}

/** @param {Trace} trace */
export function isFinished(trace) {
  return timeline.position > getStepCount(trace);
}

/**
 * Returns the number of the trace's events that have occurred at the current position.
 * @param {Trace} trace
 */
export function getEventCount(trace) {
  if (isFinished(trace)) return trace.records.count;
  if (timeline.unit === "event") return timeline.position;
  return trace.expansions[timeline.position] ?? trace.records.count;
}

/**
 * Returns the first position at which `eventCount` events of the trace have occurred.
 * @param {Trace} trace
 * @param {number} eventCount
 */
export function getPositionAfter(trace, eventCount) {
  return timeline.unit === "event" ? eventCount : countEventsBelow(trace.expansions, eventCount);
}

/** @param {number} position */
function setPosition(position) {
  const endPosition = getEndPosition();
  timeline.position = position >= endPosition ? Infinity : clampNumber(position, 0, endPosition);
  requestRender();
}

/**
 * Stops playback, and moves to `position`.
 * @param {number} position
 */
export function seekPosition(position) {
  pausePlayback();
  setPosition(position);
}

/** @param {number} stepCount Negative to step backward. */
export function moveBySteps(stepCount) {
  seekPosition(getPosition() + stepCount);
}

/**
 * Changes the unit, and keeps the active panel at the same point of its search.
 * @param {string} unit
 */
export function setUnit(unit) {
  const trace = getActiveRun()?.trace;
  const eventCount = trace && !isFinished(trace) ? getEventCount(trace) : null;
  timeline.unit = unit;
  seekPosition(trace && eventCount !== null ? getPositionAfter(trace, eventCount) : Infinity);
}

function pausePlayback() {
  cancelAnimationFrame(playbackFrameId);
  timeline.isPlaying = false;
  requestRender();
}

function startPlayback() {
  if (getPosition() === getEndPosition()) setPosition(0);
  timeline.isPlaying = true;
  let previousTime = performance.now();
  let pendingSteps = 0;
  const advancePlayback = () => {
    const automaticSpeed = getEndPosition() / AUTOMATIC_DURATION_SECONDS;
    const speed =
      timeline.stepsPerSecond || Math.max(automaticSpeed, MIN_AUTOMATIC_STEPS_PER_SECOND);
    const time = performance.now();
    pendingSteps += (speed * (time - previousTime)) / 1000;
    previousTime = time;
    setPosition(timeline.position + Math.floor(pendingSteps));
    pendingSteps %= 1;
    if (timeline.position === Infinity) pausePlayback();
    else playbackFrameId = requestAnimationFrame(advancePlayback);
  };
  advancePlayback();
}

export function togglePlayback() {
  if (timeline.isPlaying) pausePlayback();
  else startPlayback();
}
