// Moves the timeline to an event of interest: that of a cell, or the first difference.

/** @import { Run } from "#explorer/state.js" */
/** @import { Point } from "#explorer/types.js" */
import { zoomToCells } from "#explorer/camera.js";
import { formatNumber, formatPoint } from "#explorer/format.js";
import { showMessage } from "#explorer/messages.js";
import { getActiveRun, getRuns } from "#explorer/state.js";
import { getEventCount, getPositionAfter, seekPosition, setUnit } from "#explorer/timeline.js";

/**
 * Runs the active panel to its next expansion of `cell`, and wraps around after the last. If it
 * never expands the cell, runs to the event that generates it.
 * @param {Point} cell
 */
export function runToCell(cell) {
  const run = getActiveRun();
  if (!run) return;
  const { trace, result } = run;
  const events = trace.getCellEvents(cell);
  if (events.length === 0) {
    showMessage(`The trace of ${result.name} has no event at ${formatPoint(cell)}.`);
    return;
  }
  const expansions = events.filter((event) => trace.records.isExpansion(event));
  const candidates = expansions.length > 0 ? expansions : events;
  const eventCount = getEventCount(trace);
  const target = candidates.find((event) => event >= eventCount) ?? candidates[0];
  seekPosition(getPositionAfter(trace, target + 1));
}

/**
 * Returns the cell of the run's expansion at `index`, or null if it has fewer expansions.
 * @param {Run} run
 * @param {number} index
 */
function getExpandedCell({ trace }, index) {
  return index < trace.expansions.length ? trace.records.getCell(trace.expansions[index]) : null;
}

/**
 * Returns the index of the first expansion at which two of `runs` differ, or null.
 * @param {Run[]} runs
 */
function findFirstDifference(runs) {
  for (let index = 0; ; index++) {
    const [first, ...others] = runs.map((run) => getExpandedCell(run, index));
    if (others.some((cell) => cell?.[0] !== first?.[0] || cell?.[1] !== first?.[1])) return index;
    if (!first) return null;
  }
}

export function runToFirstDifference() {
  const runs = getRuns().filter(({ trace }) => trace.expansions.length > 0);
  if (runs.length < 2) {
    showMessage("A comparison needs two panels whose solvers report expansions.");
    return;
  }
  const index = findFirstDifference(runs);
  if (index === null) {
    showMessage("The panels' traces expand the same cells in the same order.");
    return;
  }
  setUnit("expansion");
  seekPosition(index + 1);
  zoomToCells(runs.map((run) => getExpandedCell(run, index)).filter((cell) => cell !== null));
  const descriptions = runs.map((run) => {
    const cell = getExpandedCell(run, index);
    return `${run.result.name} ${cell ? `expands ${formatPoint(cell)}` : "has no more expansions"}`;
  });
  showMessage(
    `First difference at expansion ${formatNumber(index + 1)}: ${descriptions.join("; ")}.`,
  );
}
