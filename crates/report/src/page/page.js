const COPY_FEEDBACK_MS = 2000;
const PNG_WIDTH = 1500;
const URL_ATTRIBUTES = { A: "href", IMG: "src", SOURCE: "srcset" };

function addClickListeners(selector, listener) {
  for (const element of document.querySelectorAll(selector)) {
    element.addEventListener("click", (event) => listener(element, event));
  }
}

// Compares the numbers within two texts by value, so that 1.25 < 1.5 < 2 < 10.
// `Intl.Collator` would compare the digits after a decimal point as an integer.
function compareTexts(first, second) {
  const [firstParts, secondParts] = [first, second].map((text) => text.split(/(\d+(?:,\d{3})*(?:\.\d+)?)/));
  const parseNumber = (text) => Number(text.replaceAll(",", ""));
  for (let index = 0; index < Math.min(firstParts.length, secondParts.length); index++) {
    const [a, b] = [firstParts[index], secondParts[index]];
    const order = index % 2 === 1 ? parseNumber(a) - parseNumber(b) : a.localeCompare(b);
    if (order !== 0) return order;
  }
  return firstParts.length - secondParts.length;
}

// `direction` is 1 for ascending order and -1 for descending order.
function compareCells(firstCell, secondCell, direction) {
  const [first, second] = [firstCell.dataset.value, secondCell.dataset.value];
  if (first && second) return direction * (first - second);
  // A missing number sorts last in both directions.
  if (first || second) return first ? -1 : 1;
  return direction * compareTexts(firstCell.innerText, secondCell.innerText);
}

function sortByColumn(header) {
  const direction = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const sibling of header.parentNode.children) sibling.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const columnIndex = header.cellIndex;
  for (const body of header.closest("table").tBodies) {
    const rows = [...body.querySelectorAll("tr:not(.group)")];
    rows.sort((a, b) => compareCells(a.cells[columnIndex], b.cells[columnIndex], direction));
    body.append(...rows);
  }
}

async function copyCommand(button) {
  const code = button.previousElementSibling;
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
  } catch {
    // The Clipboard API is unavailable on a page that is served without HTTPS.
    getSelection().selectAllChildren(code);
    button.textContent = "Selected";
  }
  document.querySelector(".live-region").textContent = button.textContent;
  setTimeout(() => (button.textContent = "Copy"), COPY_FEEDBACK_MS);
}

// Points a link or an image at the compressed SVG that it contains.
async function decompressSvg(element) {
  const { body } = await fetch(`data:application/gzip;base64,${element.dataset.gzip}`);
  const svgStream = body.pipeThrough(new DecompressionStream("gzip"));
  const blob = await new Response(svgStream, { headers: { "Content-Type": "image/svg+xml" } }).blob();
  element.setAttribute(URL_ATTRIBUTES[element.tagName], URL.createObjectURL(blob));
  delete element.dataset.gzip;
}

const decompression = Promise.all([...document.querySelectorAll("[data-gzip]")].map(decompressSvg));

// Draws the SVG download beside `link`, and downloads the result.
async function downloadPng(link) {
  await decompression;
  const image = new Image();
  image.src = link.parentNode.querySelector("[download$='.svg']").href;
  await image.decode();
  const canvas = new OffscreenCanvas(PNG_WIDTH, Math.round((PNG_WIDTH * image.height) / image.width));
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  const href = URL.createObjectURL(await canvas.convertToBlob());
  Object.assign(document.createElement("a"), { href, download: link.download }).click();
}

const mapDialog = document.querySelector("dialog");
const zoomButton = mapDialog.querySelector(".zoom");

function setMapZoom(isZoomed) {
  const image = mapDialog.querySelector("svg");
  const columnCount = image.viewBox.baseVal.width;
  const containerWidth = image.parentNode.clientWidth;
  const width = isZoomed ? Math.max(3 * columnCount, 2 * containerWidth) : containerWidth;
  image.style.width = isZoomed ? `${width}px` : "";
  image.classList.toggle("pixelated", width >= 2 * columnCount);
  zoomButton.setAttribute("aria-pressed", isZoomed);
}

function openMapDialog(thumbnailButton) {
  mapDialog.querySelector("h2").textContent = thumbnailButton.dataset.name;
  mapDialog.querySelector(".scroll").replaceChildren(thumbnailButton.firstElementChild.cloneNode(true));
  mapDialog.querySelector(".dialog-legend").replaceChildren(thumbnailButton.nextElementSibling?.cloneNode(true) ?? "");
  mapDialog.showModal();
  setMapZoom(false);
}

// A click on the backdrop targets the dialog, at a position outside it. Safari lacks `closedby`.
mapDialog.addEventListener("click", ({ target, clientX, clientY }) => {
  const { left, right, top, bottom } = mapDialog.getBoundingClientRect();
  const isOutside = clientX < left || clientX > right || clientY < top || clientY > bottom;
  if (target === mapDialog && isOutside) mapDialog.close();
});

addClickListeners("thead button", (button) => sortByColumn(button.parentNode));
addClickListeners(".copy", copyCommand);
addClickListeners(".rasterised", (link, event) => {
  event.preventDefault();
  downloadPng(link);
});
addClickListeners(".enlarge", openMapDialog);
addClickListeners(".zoom", (button) => setMapZoom(button.getAttribute("aria-pressed") === "false"));

// Collapsed content is not printed, so expand it while printing, except for the slowest queries.
let expandedForPrinting = [];
addEventListener("beforeprint", () => {
  expandedForPrinting = [...document.querySelectorAll(":not(#slowest) > details:not([open])")];
  for (const details of expandedForPrinting) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of expandedForPrinting) details.open = false;
});
