// The client of the HTTP API of `pathlab explore`.

/** @import { Backend } from "#explorer/types.js" */

const token = new URLSearchParams(location.search).get("token");

/** A newer search cancelled the one that the request belongs to. */
export class SupersededError extends Error {}

/**
 * Sends a request to `/api/${path}`, and throws the server's message if it fails.
 * @param {"GET" | "POST" | "PUT"} method
 * @param {string} path
 * @param {unknown} [body] Sent as JSON.
 */
export async function sendRequest(method, path, body) {
  const headers = new Headers({ Authorization: `Bearer ${token}` });
  if (body !== undefined) headers.set("Content-Type", "application/json");
  let response;
  try {
    response = await fetch(`/api/${path}`, { method, headers, body: JSON.stringify(body) });
  } catch (cause) {
    const message = "The connection to the server is lost. Check that pathlab explore is running.";
    throw new Error(message, { cause });
  }
  if (response.ok) return response;
  const message = (await response.text()) || `/api/${path} failed with status ${response.status}.`;
  throw response.status === 409 ? new SupersededError(message) : new Error(message);
}

/** @param {Parameters<typeof sendRequest>} request */
export async function requestJson(...request) {
  return (await sendRequest(...request)).json();
}

/** @param {string} path */
async function requestBytes(path) {
  return (await sendRequest("GET", path)).arrayBuffer();
}

/** @type {Backend} */
export const serverBackend = {
  isEditable: true,
  loadSession: () => requestJson("GET", "session"),
  loadMap: () => requestBytes("map"),
  savePanels: (panels) => sendRequest("PUT", "panels", panels),
  runSearch: (request) => requestJson("POST", "search", request),
  loadTracePage: (searchId, panelIndex, pageIndex) =>
    requestBytes(`trace/${searchId}/${panelIndex}/${pageIndex}`),
};
