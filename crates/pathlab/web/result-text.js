// Describes a search's result in words.

/** @import { PanelResult } from "#explorer/types.js" */
import { formatDuration, formatNumber } from "#explorer/format.js";

/** Costs that differ by less than this fraction differ only by rounding. */
const COST_TOLERANCE = 1e-6;

/**
 * Returns the verdict's label, and a tone that selects its colour.
 * @param {PanelResult | undefined} result
 * @param {boolean} isOutdated
 */
export function describeVerdict(result, isOutdated) {
  if (isOutdated) return { label: result ? "outdated" : "no result", tone: "warning" };
  if (!result) return { label: "searching", tone: "neutral" };
  const { verdict, is_wrong, cost, optimal_cost } = result;
  if (verdict === null) return { label: "preview", tone: "neutral" };
  if (verdict !== "ok") {
    return { label: verdict.replaceAll(/[-_]/g, " "), tone: is_wrong ? "wrong" : "warning" };
  }
  if (cost === null) return { label: "no path", tone: "neutral" };
  const isOptimal = optimal_cost !== null && cost <= optimal_cost * (1 + COST_TOLERANCE);
  return { label: isOptimal ? "optimal" : "valid", tone: "ok" };
}

/**
 * Returns the cost, and its distance from the optimum if they differ.
 * @param {PanelResult} result
 */
export function describeCost({ cost, optimal_cost }) {
  const optimum = `optimum ${formatNumber(optimal_cost)}`;
  if (cost === null) return optimal_cost === null ? "" : optimum;
  const text = `cost ${formatNumber(cost)}`;
  const excess = optimal_cost ? cost / optimal_cost - 1 : 0;
  if (Math.abs(excess) <= COST_TOLERANCE) return text;
  const percentage = Number((excess * 100).toPrecision(2));
  return `${text} (${excess > 0 ? "+" : ""}${percentage}%, ${optimum})`;
}

/**
 * Returns the time and the counters.
 * @param {PanelResult} result
 */
export function describeWork({ search_nanoseconds, counters }) {
  const time = search_nanoseconds === null ? [] : [formatDuration(search_nanoseconds)];
  const counts = counters.map(([name, count]) => `${formatNumber(count)} ${name}`);
  return [...time, ...counts].join(" · ");
}

/**
 * Returns the movement model and the agent size, unless they are the defaults.
 * @param {PanelResult} result
 */
export function describeProblem({ movement, agent_size }) {
  const parts = [];
  if (movement !== "octile") parts.push(movement);
  if (agent_size > 1) parts.push(`${agent_size}×${agent_size} agent`);
  return parts.join(" · ");
}

/** @param {PanelResult} result */
function describeError({ message, verdict }) {
  if (message) return message;
  if (verdict === "invalid-query") return "The start or the goal is blocked.";
  return verdict === "timeout" ? "The search exceeded the timeout." : "";
}

/**
 * Returns the error and the limitation of the trace, where they apply.
 * @param {PanelResult} result
 */
export function describeNotice(result) {
  const { trace, verdict } = result;
  const isTruncated = verdict !== null && trace.is_truncated;
  const truncation = `The trace is truncated after ${formatNumber(trace.event_count)} events.`;
  return [describeError(result), isTruncated && truncation].filter(Boolean).join(" · ");
}
