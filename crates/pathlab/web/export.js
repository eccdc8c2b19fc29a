// Saves the map, the scenario, a PNG of the panels or a GIF of the searches.

import { camera } from "#explorer/camera.js";
import { waitForChanges } from "#explorer/document-sync.js";
import { createElement, getButton, getContext, getElement } from "#explorer/dom.js";
import { hideMessage, showError, showMessage } from "#explorer/messages.js";
import { palette } from "#explorer/palette.js";
import { getColumnCount } from "#explorer/panel-grid.js";
import { describeCost, describeProblem, describeVerdict } from "#explorer/result-text.js";
import { sendRequest } from "#explorer/server-backend.js";
import { state } from "#explorer/state.js";

const TITLE_HEIGHT = 48;
const TITLE_MARGIN = 10;
/** The time for which the browser can read a blob after its download starts. */
const BLOB_LIFETIME_MILLISECONDS = 60_000;

/**
 * @param {Blob} blob
 * @param {string} fileName
 */
function saveBlob(blob, fileName) {
  const url = URL.createObjectURL(blob);
  createElement("a", { href: url, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(url), BLOB_LIFETIME_MILLISECONDS);
}

/** @param {string} format */
async function exportFromServer(format) {
  showMessage("Exporting…");
  await waitForChanges();
  const response = await sendRequest("GET", `export/${format}`);
  const disposition = response.headers.get("Content-Disposition");
  saveBlob(await response.blob(), disposition?.match(/filename="(.+)"/)?.[1] ?? format);
  hideMessage();
}

/**
 * Returns a line for the panel's solver, and one for its result.
 * @param {number} panelIndex
 */
function getTitleLines(panelIndex) {
  const { run, settings } = state.panels[panelIndex];
  if (!run) return [settings.solver];
  const { result } = run;
  const solverParts = [result.name, describeProblem(result)];
  const resultParts = [describeVerdict(result, state.isOutdated).label, describeCost(result)];
  return [solverParts, resultParts].map((parts) => parts.filter(Boolean).join(" · "));
}

/** Saves the panels' canvases in their current arrangement, each below its title. */
async function exportPng() {
  const canvases = [...document.querySelectorAll("canvas")];
  const { viewportWidth, viewportHeight } = camera;
  const columnCount = getColumnCount();
  const rowHeight = viewportHeight + TITLE_HEIGHT;
  const image = createElement("canvas", {
    width: columnCount * viewportWidth * devicePixelRatio,
    height: Math.ceil(canvases.length / columnCount) * rowHeight * devicePixelRatio,
  });
  const context = getContext(image);
  context.fillStyle = palette.surface;
  context.fillRect(0, 0, image.width, image.height);
  context.scale(devicePixelRatio, devicePixelRatio);
  context.fillStyle = palette.text;
  context.textBaseline = "middle";
  for (const [index, canvas] of canvases.entries()) {
    const x = (index % columnCount) * viewportWidth;
    const y = Math.floor(index / columnCount) * rowHeight;
    const maxTitleWidth = viewportWidth - 2 * TITLE_MARGIN;
    for (const [lineIndex, line] of getTitleLines(index).entries()) {
      const lineY = y + ((lineIndex + 1) * TITLE_HEIGHT) / 3;
      context.font = `${lineIndex === 0 ? "bold 14px" : "12px"} system-ui, sans-serif`;
      context.fillText(line, x + TITLE_MARGIN, lineY, maxTitleWidth);
    }
    context.drawImage(canvas, x, y + TITLE_HEIGHT, viewportWidth, viewportHeight);
  }
  /** @type {Blob | null} */
  const blob = await new Promise((resolve) => image.toBlob(resolve));
  if (!blob) throw new Error(`Cannot encode a PNG of ${image.width} × ${image.height} pixels.`);
  const stem = state.document?.name.replace(/\.\w+$/, "");
  saveBlob(blob, `${stem || "pathlab"}.png`);
}

export function initializeExport() {
  for (const format of ["map", "scenario", "png", "gif"]) {
    getButton(`#export-${format}`).addEventListener("click", () => {
      getElement("#export-menu").hidePopover();
      (format === "png" ? exportPng() : exportFromServer(format)).catch(showError);
    });
  }
}
