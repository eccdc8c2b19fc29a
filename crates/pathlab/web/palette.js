// Reads the canvas colours from the style sheet, which defines them for both themes.

import { createElement } from "#explorer/dom.js";
import { requestRender } from "#explorer/frame.js";
import { FIRST_WALL_SHADE } from "#explorer/grid.js";

/** The number of colours from the earliest expansion to the latest. */
export const CLOSED_RAMP_LENGTH = 64;
const MAX_TERRAIN_OPACITY = 0.55;
/** The opacity of a block that is almost free of walls. */
const MIN_WALL_OPACITY = 0.25;

const darkPreference = matchMedia("(prefers-color-scheme: dark)");

/**
 * Resolves a custom property to `rgb(...)`. Its own computed value is still `light-dark(...)`.
 * @param {string} name
 */
function readColor(name) {
  const probe = document.body.appendChild(createElement("span"));
  probe.style.color = `var(--${name})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

/** @param {string} name */
function readChannels(name) {
  return (readColor(name).match(/[\d.]+/g) ?? []).map(Number);
}

/**
 * Packs a colour as a pixel of an `ImageData`.
 * @param {number[]} channels
 */
function packPixel([red, green, blue], opacity = 1) {
  return new Int32Array(Uint8ClampedArray.of(red, green, blue, opacity * 255).buffer)[0];
}

/** @param {number} shade */
export function getShadeOpacity(shade) {
  const fraction = (shade % FIRST_WALL_SHADE) / (FIRST_WALL_SHADE - 1);
  if (shade < FIRST_WALL_SHADE) return fraction * MAX_TERRAIN_OPACITY;
  return MIN_WALL_OPACITY + fraction * (1 - MIN_WALL_OPACITY);
}

/** @param {"forward" | "backward"} front */
function readClosedRamp(front) {
  const early = readChannels(`${front}-early`);
  const late = readChannels(`${front}-late`);
  return Array.from({ length: CLOSED_RAMP_LENGTH }, (_, index) => {
    const fraction = index / (CLOSED_RAMP_LENGTH - 1);
    return packPixel(early.map((value, channel) => value + (late[channel] - value) * fraction));
  });
}

function readPalette() {
  const terrain = readChannels("terrain");
  const wall = readChannels("wall");
  return {
    background: readColor("background"),
    surface: readColor("surface"),
    text: readColor("text"),
    free: readColor("free"),
    gridLine: readColor("grid-line"),
    parent: readColor("parent"),
    jump: readColor("jump"),
    open: readColor("forward-open"),
    closed: readColor("forward-late"),
    current: readColor("current"),
    path: readColor("path"),
    translucentPath: `rgb(${readChannels("path").join(" ")} / 0.5)`,
    optimal: readColor("optimal"),
    wrong: readColor("wrong"),
    start: readColor("start"),
    goal: readColor("goal"),
    /** By shade of the map. */
    shadePixels: Int32Array.from({ length: 256 }, (_, shade) =>
      packPixel(shade < FIRST_WALL_SHADE ? terrain : wall, getShadeOpacity(shade)),
    ),
    /** The forward front's ramp, then the backward front's. */
    closedPixels: Int32Array.of(...readClosedRamp("forward"), ...readClosedRamp("backward")),
    /** By front. */
    openPixels: ["forward-open", "backward-open"].map((name) => packPixel(readChannels(name))),
  };
}

export let palette = readPalette();

function reloadPalette() {
  palette = readPalette();
  requestRender();
}

/** Switches between light and dark, which overrides the system's preference. */
export function toggleTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : darkPreference.matches;
  style.colorScheme = isDark ? "light" : "dark";
  reloadPalette();
}

darkPreference.addEventListener("change", reloadPalette);
