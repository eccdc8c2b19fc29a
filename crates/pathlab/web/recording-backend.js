// Replays the searches that `pathlab explain` embeds in an offline file.

/** @import { Backend, DocumentState, PanelResult } from "#explorer/types.js" */

/**
 * The map and each trace page are base64 of gzip.
 * @typedef {object} Recording
 * @property {DocumentState} document
 * @property {string} map
 * @property {PanelResult[]} panels
 * @property {string[][]} traces By panel, then by page.
 */

/** @param {string} base64 */
function decompressBytes(base64) {
  const compressed = new Blob([Uint8Array.fromBase64(base64)]).stream();
  return new Response(compressed.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

/**
 * Presents each recorded search as a solver without parameters.
 * @param {Recording} recording
 * @returns {Backend}
 */
export function createRecordingBackend(recording) {
  const names = recording.panels.map(({ name }, index) => {
    const isRepeated = recording.panels.findIndex((panel) => panel.name === name) < index;
    return isRepeated ? `${name} (${index + 1})` : name;
  });
  const panels = recording.panels.map(({ movement, agent_size }, index) => {
    return { solver: names[index], parameters: {}, movement, agent_size };
  });
  const solvers = panels.map(({ solver, movement }) => {
    return { name: solver, description: "", movements: [movement], parameters: [] };
  });
  const limits = { max_cell_count: 0, max_upload_bytes: 0, max_cost: 1, max_agent_size: 1 };
  const { document } = recording;
  /** The index in the recording of each panel of the latest search. */
  let recordedIndices = [0];

  return {
    isEditable: false,
    loadSession: async () => ({ solvers, movements: [], generators: [], limits, document, panels }),
    loadMap: () => decompressBytes(recording.map),
    savePanels: async () => {},
    async runSearch(request) {
      recordedIndices = request.panels.map(({ solver }) => names.indexOf(solver));
      const results = recordedIndices.map((index) => recording.panels[index]);
      return { search_id: 0, revision: document.revision, panels: results };
    },
    loadTracePage: (_searchId, panelIndex, pageIndex) =>
      decompressBytes(recording.traces[recordedIndices[panelIndex]][pageIndex]),
  };
}
