// Selects the backend: the embedded recording if there is one, and otherwise the server.

import { createRecordingBackend } from "#explorer/recording-backend.js";
import { serverBackend } from "#explorer/server-backend.js";

const recordingJson = document.querySelector("#recording")?.textContent;

export const backend = recordingJson
  ? createRecordingBackend(JSON.parse(recordingJson))
  : serverBackend;
