// Replaces the map with a generated one, or with files from the chooser or a drop.

/** @import { Limits, Session } from "#explorer/types.js" */
import { fitMap } from "#explorer/camera.js";
import { changeDocument } from "#explorer/commands.js";
import {
  createOptions,
  getButton,
  getDialog,
  getElement,
  getInput,
  getSelect,
} from "#explorer/dom.js";
import { formatNumber } from "#explorer/format.js";
import { getErrorText, hideMessage, showError, showMessage } from "#explorer/messages.js";
import { state } from "#explorer/state.js";

/**
 * Replaces the map. If that fails, `dialog` shows the error, so that the user can retry.
 * @param {HTMLDialogElement} dialog
 * @param {"generate" | "open"} action
 * @param {unknown} body
 */
async function replaceMap(dialog, action, body) {
  const submitButton = getButton("[type=submit]", dialog);
  submitButton.disabled = true;
  showMessage("Loading the map…");
  try {
    const { warnings } = await changeDocument(action, body);
    dialog.close();
    fitMap();
    if (warnings.length > 0) showMessage(warnings.join("\n"), "warning");
    else hideMessage();
  } catch (error) {
    hideMessage();
    getElement(".error", dialog).textContent = getErrorText(error);
    if (!dialog.open) dialog.showModal();
  } finally {
    submitButton.disabled = false;
  }
}

/** @param {Session} session */
export function initializeGenerateDialog({ generators }) {
  const dialog = getDialog("#generate-dialog");
  const generatorSelect = getSelect("#generator");
  const [widthInput, heightInput, seedInput] = ["width", "height", "seed"].map((name) =>
    getInput(`#generate-${name}`),
  );
  generatorSelect.append(...createOptions(generators));
  getButton("#generate").addEventListener("click", () => {
    widthInput.valueAsNumber = state.grid.width;
    heightInput.valueAsNumber = state.grid.height;
    getElement(".error", dialog).textContent = "";
    dialog.showModal();
  });
  getButton("#random-seed").addEventListener("click", () => {
    seedInput.valueAsNumber = Math.floor(Math.random() * 1e6);
  });
  dialog.addEventListener("submit", (event) => {
    event.preventDefault();
    replaceMap(dialog, "generate", {
      generator: generatorSelect.value,
      width: widthInput.valueAsNumber,
      height: heightInput.valueAsNumber,
      seed: seedInput.valueAsNumber,
    });
  });
}

/**
 * @param {File[]} files
 * @param {Limits} limits
 */
function encodeFiles(files, { max_upload_bytes }) {
  const byteCount = files.reduce((sum, file) => sum + file.size, 0);
  if (byteCount > max_upload_bytes) {
    throw new Error(
      `The files have ${formatNumber(byteCount)} bytes, and the upload limit is ` +
        `${formatNumber(max_upload_bytes)}. Pass the map to pathlab explore instead.`,
    );
  }
  const encodeFile = async (/** @type {File} */ file) => {
    return { name: file.name, base64: (await file.bytes()).toBase64() };
  };
  return Promise.all(files.map(encodeFile));
}

/** @param {Session} session */
export function initializeFileOpening({ limits }) {
  const dialog = getDialog("#open-dialog");
  const chooser = getInput("#file-chooser");
  const optionsInput = getInput("#import-options");
  /** @type {{ name: string, base64: string }[]} */
  let files = [];
  const sendFiles = () => replaceMap(dialog, "open", { files, options: optionsInput.value });

  /** @param {FileList | null | undefined} fileList */
  async function openFiles(fileList) {
    if (!fileList?.length) return;
    files = await encodeFiles([...fileList], limits);
    optionsInput.value = "";
    await sendFiles();
  }

  getButton("#open").addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", () => {
    openFiles(chooser.files).catch(showError);
    // Choosing the same file again must also fire a change event.
    chooser.value = "";
  });
  dialog.addEventListener("submit", (event) => {
    event.preventDefault();
    sendFiles();
  });

  const { classList } = document.body;
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    classList.add("drop-target");
  });
  document.addEventListener("dragleave", () => classList.remove("drop-target"));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    classList.remove("drop-target");
    openFiles(event.dataTransfer?.files).catch(showError);
  });
}
