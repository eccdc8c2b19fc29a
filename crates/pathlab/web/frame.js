// Batches all updates of the page into one animation frame.

/** @type {(() => void)[]} */
const renderers = [];
let isFrameRequested = false;

/**
 * Calls `renderer` in every requested frame.
 * @param {() => void} renderer
 */
export function addRenderer(renderer) {
  renderers.push(renderer);
}

/**
 * Calls `renderer` at most once per interval, and always after the last change.
 * @param {() => void} renderer
 * @param {number} intervalMilliseconds
 */
export function addThrottledRenderer(renderer, intervalMilliseconds) {
  let previousTime = -Infinity;
  let timeoutId = 0;
  const runRenderer = () => {
    previousTime = performance.now();
    renderer();
  };
  addRenderer(() => {
    clearTimeout(timeoutId);
    const delay = previousTime + intervalMilliseconds - performance.now();
    if (delay <= 0) runRenderer();
    else timeoutId = setTimeout(runRenderer, delay);
  });
}

/** Requests a frame. Call it after any change of the state. */
export function requestRender() {
  if (isFrameRequested) return;
  isFrameRequested = true;
  requestAnimationFrame(() => {
    isFrameRequested = false;
    for (const renderer of renderers) renderer();
  });
}

/** Returns a function that tells whether its arguments differ from those of its previous call. */
export function createChangeDetector() {
  /** @type {unknown[] | undefined} */
  let previous;
  return (/** @type {unknown[]} */ ...values) => {
    const isUnchanged =
      previous?.length === values.length &&
      previous.every((value, index) => Object.is(value, values[index]));
    previous = values;
    return !isUnchanged;
  };
}
