// Shows the legend's entries that apply to the current map and searches.

import { getElement, setText } from "#explorer/dom.js";
import { formatNumber } from "#explorer/format.js";
import { addRenderer, createChangeDetector } from "#explorer/frame.js";
import { usesCorners } from "#explorer/geometry.js";
import { getShadeOpacity } from "#explorer/palette.js";
import { getRuns, state } from "#explorer/state.js";

const legend = getElement("#legend");
const hasChanged = createChangeDetector();

function renderLegend() {
  const runs = getRuns();
  const { minCost, maxCost } = state.grid;
  const visibilities = {
    terrain: maxCost > minCost || minCost !== 1,
    backward: runs.some(({ trace }) => trace.hasBackwardFront),
    jump: runs.some(({ trace, result }) => trace.jumps.length > 0 && !usesCorners(result)),
    interval: runs.some(({ trace }) => trace.records.hasIntervals),
    optimal: runs.some(({ result }) => result.optimal_path.length > 0),
    wrong: runs.some(({ result }) => result.first_error),
  };
  if (!hasChanged(minCost, maxCost, ...Object.values(visibilities))) return;

  for (const [name, isVisible] of Object.entries(visibilities)) {
    for (const entry of legend.querySelectorAll(`[data-feature=${name}]`)) {
      entry.toggleAttribute("hidden", !isVisible);
    }
  }
  setText(getElement("#min-cost"), formatNumber(minCost));
  setText(getElement("#max-cost"), formatNumber(maxCost));
  const maxOpacity = getShadeOpacity(state.grid.getShade(maxCost));
  legend.style.setProperty("--max-terrain-opacity", `${maxOpacity * 100}%`);
}

export function initializeLegend() {
  addRenderer(renderLegend);
}
