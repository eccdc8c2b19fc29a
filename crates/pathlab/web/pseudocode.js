// The pseudocode of the textbook A*, with the lines of the latest event highlighted.

/** @import { Run } from "#explorer/state.js" */
import { createElement, getElement, setText } from "#explorer/dom.js";
import { formatNodeValue, formatPoint } from "#explorer/format.js";
import { getActiveRun, getRuns } from "#explorer/state.js";
import { getEventCount, isFinished } from "#explorer/timeline.js";

/** Each line, and the phase of the search that executes it. */
const LINES = [
  ["g[start] ← 0; push start", "start"],
  ["while open is not empty:", ""],
  ["  n ← pop the least f", "expand"],
  ["  if n = goal: return path", "found"],
  ["  close n", "expand"],
  ["  for each successor s of n:", ""],
  ["    if g[n] + c(n, s) < g[s]:", ""],
  ["      g[s] ← g[n] + c(n, s)", "generate"],
  ["      parent[s] ← n", "generate"],
  ["      push s, f = g[s] + h(s)", "generate"],
  ["return no path", "exhausted"],
];

const section = getElement("#pseudocode");
const explanation = getElement("#pseudocode-explanation");
const lineElements = LINES.map(([text]) => createElement("li", {}, text));
getElement("#pseudocode-lines").append(...lineElements);

/**
 * Returns the run's phase at the current step, and the values of the variables.
 * @param {Run} run
 */
function describePhase({ result, trace }) {
  if (isFinished(trace)) {
    if (result.path.length > 0) return { phase: "found", text: "The goal is popped." };
    const isExhausted = result.verdict === "ok";
    return isExhausted ? { phase: "exhausted", text: "The open list is empty." } : null;
  }
  const eventCount = getEventCount(trace);
  const node = eventCount > 0 ? trace.getNode(eventCount - 1) : null;
  if (!node || (node.isOpen && !node.parent)) {
    return { phase: "start", text: "No node is expanded yet." };
  }
  const sum = `f = ${formatNodeValue(node.g)} + ${formatNodeValue(node.h)}`;
  const text = `${node.isOpen ? "s" : "n"} = ${formatPoint(node.cell)}, ${sum}`;
  return { phase: node.isOpen ? "generate" : "expand", text };
}

export function renderPseudocode() {
  const run = [getActiveRun(), ...getRuns()].find((candidate) => candidate?.result.has_pseudocode);
  section.hidden = !run;
  if (!run) return;
  const description = describePhase(run);
  setText(explanation, description?.text ?? "");
  for (const [index, [, phase]] of LINES.entries()) {
    lineElements[index].ariaCurrent = phase === description?.phase ? "step" : null;
  }
}
