// The message bar, which shows errors, warnings and notices above the map.

import { getElement } from "#explorer/dom.js";

const NOTICE_TIMEOUT_MILLISECONDS = 8000;

const bar = getElement("#message");
const textElement = getElement("#message-text");
let timeoutId = 0;

/**
 * Shows `text`. A notice disappears after a timeout; the other kinds stay until dismissed.
 * @param {string} text
 * @param {"notice" | "warning" | "error" | "search-error"} kind
 */
export function showMessage(text, kind = "notice") {
  clearTimeout(timeoutId);
  bar.dataset.kind = kind;
  bar.hidden = false;
  textElement.textContent = text;
  if (kind === "notice") timeoutId = setTimeout(hideMessage, NOTICE_TIMEOUT_MILLISECONDS);
}

export function hideMessage() {
  bar.hidden = true;
}

/** Hides the message of a failed search, and keeps any other. */
export function hideSearchError() {
  if (bar.dataset.kind === "search-error") hideMessage();
}

/** @param {unknown} error */
export function getErrorText(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {unknown} error */
export function showError(error) {
  showMessage(getErrorText(error), "error");
}

getElement("#message-close").addEventListener("click", hideMessage);
