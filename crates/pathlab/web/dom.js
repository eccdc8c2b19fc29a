// Helpers that find, create and update elements. Strings always become text nodes.

/**
 * Returns the element that matches `selector`, and throws unless it is an instance of `type`.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} root
 */
export function getTypedElement(selector, type, root = document) {
  const element = root.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`No ${type.name} matches ${selector}`);
  return element;
}

/** @type {(selector: string, root?: ParentNode) => HTMLElement} */
export const getElement = (selector, root) => getTypedElement(selector, HTMLElement, root);
/** @type {(selector: string, root?: ParentNode) => HTMLButtonElement} */
export const getButton = (selector, root) => getTypedElement(selector, HTMLButtonElement, root);
/** @type {(selector: string, root?: ParentNode) => HTMLInputElement} */
export const getInput = (selector, root) => getTypedElement(selector, HTMLInputElement, root);
/** @type {(selector: string, root?: ParentNode) => HTMLSelectElement} */
export const getSelect = (selector, root) => getTypedElement(selector, HTMLSelectElement, root);
/** @type {(selector: string) => HTMLDialogElement} */
export const getDialog = (selector) => getTypedElement(selector, HTMLDialogElement);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function createElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {string[]} values */
export function createOptions(values) {
  return values.map((value) => new Option(value, value));
}

/**
 * Sets the text only if it differs, which avoids a layout in most frames.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Fills a description list.
 * @param {Element} list
 * @param {string[][]} entries Pairs of a term and its value.
 */
export function setDescriptions(list, entries) {
  const createEntry = (/** @type {string[]} */ [term, value]) =>
    createElement("div", {}, createElement("dt", {}, term), createElement("dd", {}, value));
  list.replaceChildren(...entries.map(createEntry));
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {CanvasRenderingContext2DSettings} [settings]
 */
export function getContext(canvas, settings) {
  const context = canvas.getContext("2d", settings);
  if (!context) throw new Error("The browser provides no 2D canvas context.");
  return context;
}
