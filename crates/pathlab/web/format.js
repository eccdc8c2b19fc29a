// Formats numbers, points and durations for display.

/** @import { Point } from "#explorer/types.js" */

const UNKNOWN_VALUE = "–";
const decimalFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });
const shortFormat = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** @param {number | null} value Null or NaN if unknown. */
export function formatNumber(value) {
  if (value === null || Number.isNaN(value)) return UNKNOWN_VALUE;
  const isTiny = value !== 0 && Math.abs(value) < 0.01;
  return isTiny ? value.toPrecision(3) : decimalFormat.format(value);
}

/**
 * Formats g, h or f, which have only the precision of an f32.
 * @param {number} value
 */
export function formatNodeValue(value) {
  return value >= 1000 ? String(Number(value.toPrecision(6))) : formatNumber(value);
}

/**
 * Formats `value` in few enough characters to fit in a cell.
 * @param {number} value
 */
export function formatCellValue(value) {
  if (Number.isNaN(value)) return UNKNOWN_VALUE;
  return value >= 1e5 ? value.toExponential(0) : String(Number(value.toFixed(value < 1e3 ? 1 : 0)));
}

/** @param {Point} point */
export function formatPoint(point) {
  return `(${point.map((coordinate) => Number(coordinate.toFixed(2))).join(", ")})`;
}

/** @param {number | null} nanoseconds */
export function formatDuration(nanoseconds) {
  if (nanoseconds === null) return UNKNOWN_VALUE;
  const units = ["ns", "µs", "ms", "s"];
  const unitIndex = Math.min(Math.floor(Math.log10(Math.max(nanoseconds, 1)) / 3), 3);
  return `${shortFormat.format(nanoseconds / 1000 ** unitIndex)} ${units[unitIndex]}`;
}
