// Keyboard shortcuts, their list in the help dialog, and the keyboard's cursor on the map.

/** @import { Gesture } from "#explorer/gestures.js" */
/** @import { Point } from "#explorer/types.js" */
import { backend } from "#explorer/backend.js";
import { runToCell, runToFirstDifference } from "#explorer/breakpoints.js";
import { ZOOM_STEP, fitMap, revealCell, zoomAtSelection } from "#explorer/camera.js";
import { redoChange, undoChange } from "#explorer/commands.js";
import { getDialog, getElement, setDescriptions } from "#explorer/dom.js";
import { startGesture } from "#explorer/gestures.js";
import { hideMessage } from "#explorer/messages.js";
import { cancelDrag } from "#explorer/pointer-input.js";
import { getTargetCell, state, updateState } from "#explorer/state.js";
import { moveBySteps, seekPosition, togglePlayback } from "#explorer/timeline.js";
import { setBrushSize } from "#explorer/toolbar.js";

/**
 * One row of the help dialog.
 * @typedef {object} ShortcutGroup
 * @property {string} description
 * @property {Record<string, (event: KeyboardEvent) => void>} actions By key name.
 * @property {boolean} [isEditing] Whether it needs a server.
 */

const FAST_CURSOR_CELLS = 10;
/** @type {Record<string, string>} */
const KEY_NAMES = {
  " ": "Space",
  "=": "+",
  ArrowLeft: "←",
  ArrowUp: "↑",
  ArrowRight: "→",
  ArrowDown: "↓",
};
/** The keys that a focused control handles itself. */
const CONTROL_KEYS = ["Space", "Enter", "←", "↑", "→", "↓"];

/**
 * The line or rectangle that the first press of Enter started.
 * @type {Gesture | null}
 */
let pendingGesture = null;

/**
 * @param {Point} direction
 * @returns {(event: KeyboardEvent) => void}
 */
function createCursorMove([deltaX, deltaY]) {
  return ({ shiftKey }) => {
    const distance = shiftKey ? FAST_CURSOR_CELLS : 1;
    const [x, y] = state.selectedCell ?? state.query.start;
    const cell = state.grid.clampCell([x + deltaX * distance, y + deltaY * distance]);
    updateState({ selectedCell: cell, hoveredCell: null });
    revealCell(cell);
    pendingGesture?.moveTo(cell);
  };
}

/** @param {string} tool */
function applyTool(tool) {
  const cell = getTargetCell();
  if (!cell || tool === "inspect") return;
  const gesture = startGesture(tool, cell);
  const needsSecondCell = tool !== "start" && tool !== "goal" && state.shape !== "brush";
  if (needsSecondCell) pendingGesture = gesture;
  else gesture.finish();
}

function handleEnter() {
  const gesture = pendingGesture;
  pendingGesture = null;
  if (gesture) gesture.finish();
  else applyTool(state.tool);
}

function handleEscape() {
  if (!pendingGesture) updateState({ selectedCell: null });
  pendingGesture?.cancel();
  pendingGesture = null;
  cancelDrag();
  hideMessage();
}

function runToTargetCell() {
  const cell = getTargetCell();
  if (cell) runToCell(cell);
}

/** @param {KeyboardEvent} event */
function focusPanel({ key }) {
  document.querySelectorAll("canvas")[Number(key) - 1]?.focus();
}

/** @type {ShortcutGroup[]} */
const SHORTCUT_GROUPS = [
  { description: "Play or pause", actions: { Space: togglePlayback } },
  {
    description: "Step backward, forward",
    actions: { ",": () => moveBySteps(-1), ".": () => moveBySteps(1) },
  },
  {
    description: "Go to the first, last step",
    actions: { Home: () => seekPosition(0), End: () => seekPosition(Infinity) },
  },
  { description: "Run to the hovered or selected cell", actions: { C: runToTargetCell } },
  { description: "Run to the first difference", actions: { D: runToFirstDifference } },
  {
    description: `Move the cursor; with Shift, by ${FAST_CURSOR_CELLS} cells`,
    actions: {
      "←": createCursorMove([-1, 0]),
      "↑": createCursorMove([0, -1]),
      "→": createCursorMove([1, 0]),
      "↓": createCursorMove([0, 1]),
    },
  },
  {
    description: "Paint at the cursor, or begin and end a shape",
    isEditing: true,
    actions: { Enter: handleEnter },
  },
  {
    description: "Move the start, goal to the cursor",
    isEditing: true,
    actions: { S: () => applyTool("start"), G: () => applyTool("goal") },
  },
  {
    description: "Inspect, wall, erase, terrain",
    isEditing: true,
    actions: {
      I: () => updateState({ tool: "inspect" }),
      W: () => updateState({ tool: "wall" }),
      E: () => updateState({ tool: "erase" }),
      T: () => updateState({ tool: "terrain" }),
    },
  },
  {
    description: "Brush, line, rectangle",
    isEditing: true,
    actions: {
      B: () => updateState({ shape: "brush" }),
      L: () => updateState({ shape: "line" }),
      R: () => updateState({ shape: "rectangle" }),
    },
  },
  {
    description: "Decrease, increase the brush size",
    isEditing: true,
    actions: {
      "[": () => setBrushSize(state.brushSize - 1),
      "]": () => setBrushSize(state.brushSize + 1),
    },
  },
  {
    description: "Undo, redo",
    isEditing: true,
    actions: {
      "Ctrl+Z": ({ shiftKey }) => (shiftKey ? redoChange() : undoChange()),
      "Ctrl+Y": redoChange,
    },
  },
  {
    description: "Zoom in, zoom out, fit the map",
    actions: {
      "+": () => zoomAtSelection(ZOOM_STEP),
      "-": () => zoomAtSelection(1 / ZOOM_STEP),
      F: fitMap,
    },
  },
  {
    description: "Focus a panel",
    actions: { 1: focusPanel, 2: focusPanel, 3: focusPanel, 4: focusPanel },
  },
  { description: "Cancel, or clear the selection", actions: { Escape: handleEscape } },
  { description: "Show this list", actions: { "?": () => getDialog("#help-dialog").showModal() } },
];
const availableGroups = SHORTCUT_GROUPS.filter(({ isEditing }) => backend.isEditable || !isEditing);

/** @param {KeyboardEvent} event */
function getKeyName({ key, ctrlKey, metaKey }) {
  const name = KEY_NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  return ctrlKey || metaKey ? `Ctrl+${name}` : name;
}

/** @param {KeyboardEvent} event */
function handleKey(event) {
  const { target } = event;
  if (!(target instanceof Element) || event.altKey) return;
  const keyName = getKeyName(event);
  const isTyping = target.matches("select, input:not([type=range], [type=radio])");
  const isInOverlay = document.querySelector("dialog[open], :popover-open") !== null;
  const isControlKey = target.matches("button, input, summary") && CONTROL_KEYS.includes(keyName);
  // Space has no native action on a slider or a checked radio button.
  const isUnusedSpace = keyName === "Space" && target.matches("input");
  if (isTyping || isInOverlay || (isControlKey && !isUnusedSpace)) return;

  const action = availableGroups.find(({ actions }) => keyName in actions)?.actions[keyName];
  if (!action) return;
  event.preventDefault();
  action(event);
}

export function initializeKeyboard() {
  document.addEventListener("keydown", handleKey);
  const rows = availableGroups.map(({ description, actions }) => {
    return [description, Object.keys(actions).join("  ")];
  });
  setDescriptions(getElement("#shortcuts"), rows);
}
