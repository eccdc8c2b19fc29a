// The playback buttons and the slider.

import { runToFirstDifference } from "#explorer/breakpoints.js";
import { getButton, getElement, getInput, getSelect, setText } from "#explorer/dom.js";
import { formatNumber } from "#explorer/format.js";
import { addRenderer, createChangeDetector } from "#explorer/frame.js";
import { state } from "#explorer/state.js";
import {
  getEndPosition,
  getPosition,
  moveBySteps,
  seekPosition,
  setUnit,
  timeline,
  togglePlayback,
} from "#explorer/timeline.js";

const slider = getInput("#position");
const positionLabel = getElement("#position-label");
const playButton = getButton("#play");
const differenceButton = getButton("#run-to-difference");
const unitSelect = getSelect("#step-unit");
const speedSelect = getSelect("#speed");
const hasModeChanged = createChangeDetector();

function renderTimeline() {
  const position = getPosition();
  const endPosition = getEndPosition();
  slider.max = String(endPosition);
  slider.valueAsNumber = position;
  const progress = `${formatNumber(position)} / ${formatNumber(endPosition - 1)}`;
  slider.ariaValueText = position === endPosition ? "Finished" : progress;
  setText(positionLabel, slider.ariaValueText);

  if (!hasModeChanged(timeline.isPlaying, timeline.unit, state.panels.length)) return;
  playButton.ariaLabel = timeline.isPlaying ? "Pause" : "Play";
  playButton.classList.toggle("playing", timeline.isPlaying);
  unitSelect.value = timeline.unit;
  differenceButton.disabled = state.panels.length < 2;
}

export function initializeTimelineControls() {
  slider.addEventListener("input", () => seekPosition(slider.valueAsNumber));
  playButton.addEventListener("click", togglePlayback);
  getButton("#first-step").addEventListener("click", () => seekPosition(0));
  getButton("#previous-step").addEventListener("click", () => moveBySteps(-1));
  getButton("#next-step").addEventListener("click", () => moveBySteps(1));
  getButton("#last-step").addEventListener("click", () => seekPosition(Infinity));
  differenceButton.addEventListener("click", runToFirstDifference);
  unitSelect.addEventListener("change", () => setUnit(unitSelect.value));
  speedSelect.addEventListener("change", () => {
    timeline.stepsPerSecond = Number(speedSelect.value);
  });
  addRenderer(renderTimeline);
}
