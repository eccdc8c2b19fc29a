// Outline icons on a 20×20 grid, as SVG path data.

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

/** @type {Record<string, string>} */
const ICON_PATHS = {
  add: "M10 4v12M4 10h12",
  brush: "M3 14c2-8 5-10 6-5s4 6 8-4",
  close: "M5 5l10 10M15 5L5 15",
  details: "M3 4h14v12H3zM12 4v12",
  difference: "M2 10h6l4-5h6M8 10l4 5h6",
  erase: "M8 16l-5-4 8-8 6 5-7 7zM6.5 8.5l6 5M8 16h9",
  export: "M10 3v10M6 9l4 4 4-4M4 16h12",
  first: "M5 4v12M15 5l-7 5 7 5z",
  fit: "M3 7V3h4M13 3h4v4M17 13v4h-4M7 17H3v-4",
  generate: "M7 3h10v10M13 17H3V7M7 7h6v6M7 11v6",
  goal: "M5 17V3h10l-2 4 2 4H5",
  help: "M6.5 7a3.5 3.5 0 1 1 5 3.2c-1 .5-1.5 1-1.5 2.3M10 16v.2",
  inspect: "M5 3l11 7-5 1.5L8.5 16z",
  last: "M15 4v12M5 5l7 5-7 5z",
  line: "M4 16L16 4",
  next: "M8 5l5 5-5 5",
  open: "M3 5h5l2 2h7v9H3z",
  pause: "M5.5 4.5h2v11h-2zM12.5 4.5h2v11h-2z",
  play: "M6 4l10 6-10 6z",
  previous: "M12 5l-5 5 5 5",
  rectangle: "M3 5h14v10H3z",
  redo: "M13 4l4 4-4 4M17 8H8a4 4 0 0 0 0 8h2",
  settings: "M3 6h14M3 14h14M7 3.5v5M13 11.5v5",
  start: "M10 4a6 6 0 1 0 .01 0M10 9.5a.5 .5 0 1 0 .01 0",
  "zoom-in": "M9 3a6 6 0 1 0 .01 0M13.5 13.5L17 17M6.5 9h5M9 6.5v5",
  "zoom-out": "M9 3a6 6 0 1 0 .01 0M13.5 13.5L17 17M6.5 9h5",
  terrain: "M2 16L8 5l4 7 2-3 4 7z",
  theme: "M10 3a7 7 0 1 0 7 8 5.5 5.5 0 0 1-7-8z",
  undo: "M7 4L3 8l4 4M3 8h9a4 4 0 0 1 0 8h-2",
  wall: "M3 4h14v12H3zM3 10h14M8 4v6M12 10v6",
};

/**
 * Prepends an icon to each element below `root` that has a `data-icon` attribute.
 * @param {ParentNode} root
 */
export function insertIcons(root) {
  for (const element of root.querySelectorAll("[data-icon]")) {
    const path = document.createElementNS(SVG_NAMESPACE, "path");
    path.setAttribute("d", ICON_PATHS[element.getAttribute("data-icon") ?? ""]);
    const icon = document.createElementNS(SVG_NAMESPACE, "svg");
    icon.setAttribute("viewBox", "0 0 20 20");
    icon.ariaHidden = "true";
    icon.append(path);
    element.prepend(icon);
  }
}
