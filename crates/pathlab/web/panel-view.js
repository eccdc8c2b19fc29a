// One panel: its solver menu, its summary and its canvas.

/** @import { Panel } from "#explorer/state.js" */
/** @import { PanelResult, PanelSettings, Session } from "#explorer/types.js" */
import { camera, zoomToCells } from "#explorer/camera.js";
import { setPanels } from "#explorer/commands.js";
import {
  createOptions,
  getButton,
  getContext,
  getElement,
  getSelect,
  getTypedElement,
  setText,
} from "#explorer/dom.js";
import { createChangeDetector } from "#explorer/frame.js";
import { insertIcons } from "#explorer/icons.js";
import { createPanelForm, replaceSolver } from "#explorer/panel-form.js";
import { attachPointerInput } from "#explorer/pointer-input.js";
import { RasterLayer } from "#explorer/raster.js";
import {
  describeCost,
  describeNotice,
  describeProblem,
  describeVerdict,
  describeWork,
} from "#explorer/result-text.js";
import { drawScene } from "#explorer/scene.js";
import { state, updateState } from "#explorer/state.js";
import { seekPosition } from "#explorer/timeline.js";

const template = getTypedElement("#panel-template", HTMLTemplateElement);

export class PanelView {
  element = getElement(".panel", document.importNode(template.content, true));
  canvas = getTypedElement("canvas", HTMLCanvasElement, this.element);
  #context = getContext(this.canvas, { alpha: false });
  #solverSelect = getSelect(".solver", this.element);
  #layer = new RasterLayer();
  #hasHeaderChanged = createChangeDetector();
  #hasResultChanged = createChangeDetector();
  #panel;
  #session;

  /**
   * @param {Panel} panel
   * @param {Session} session
   */
  constructor(panel, session) {
    this.#panel = panel;
    this.#session = session;
    insertIcons(this.element);
    attachPointerInput(this.canvas);

    this.#solverSelect.append(...createOptions(session.solvers.map(({ name }) => name)));
    this.#solverSelect.value = panel.settings.solver;
    this.#solverSelect.addEventListener("change", () => {
      this.#applySettings(replaceSolver(panel.settings, this.#getSolver()));
    });

    const popover = this.#getPart(".settings");
    getButton(".open-settings", this.element).popoverTargetElement = popover;
    popover.addEventListener("beforetoggle", ({ newState }) => {
      if (newState !== "open") return;
      const form = createPanelForm(session, this.#getSolver(), panel.settings, (settings) =>
        this.#applySettings(settings),
      );
      popover.replaceChildren(form);
    });

    this.#getPart(".remove").addEventListener("click", () => {
      setPanels(state.panels.toSpliced(this.#getIndex(), 1), 0);
    });
    this.#getPart(".show-error").addEventListener("click", () => this.#zoomToError());
    this.#getPart(".dismiss-notice").addEventListener("click", () => {
      this.#getPart(".notice").hidden = true;
    });
    // The capture phase precedes the canvas's handlers, which use the active panel.
    for (const type of ["pointerdown", "pointermove", "focusin"]) {
      const target = type === "pointermove" ? this.canvas : this.element;
      target.addEventListener(type, (event) => this.#activatePanel(event), { capture: true });
    }
  }

  /** @param {string} selector */
  #getPart(selector) {
    return getElement(selector, this.element);
  }

  #getIndex() {
    return state.panels.indexOf(this.#panel);
  }

  #getSolver() {
    return this.#session.solvers[this.#solverSelect.selectedIndex];
  }

  /** @param {Event} event */
  #activatePanel({ type }) {
    // A selection keeps its panel, so that the pointer can cross others to reach the details.
    if (type === "pointermove" && state.selectedCell) return;
    if (this.#getIndex() >= 0) updateState({ activePanelIndex: this.#getIndex() });
  }

  /** @param {PanelSettings} settings */
  #applySettings(settings) {
    this.#panel.settings = settings;
    setPanels(state.panels, this.#getIndex());
  }

  #zoomToError() {
    const error = this.#panel.run?.result.first_error;
    if (!error) return;
    seekPosition(Infinity);
    zoomToCells([error.from, error.to]);
  }

  renderPanel() {
    const { run, settings } = this.#panel;
    const index = this.#getIndex();
    const isActive = index === state.activePanelIndex;
    const panelCount = state.panels.length;
    if (this.#hasHeaderChanged(index, isActive, panelCount, settings)) {
      this.element.ariaLabel = `Panel ${index + 1}`;
      this.element.classList.toggle("active", isActive && panelCount > 1);
      this.#getPart(".remove").hidden = panelCount === 1;
      this.#solverSelect.title = this.#getSolver()?.description ?? "";
    }
    if (this.#hasResultChanged(run, state.isOutdated)) this.#renderResult(run?.result);
    this.#renderCanvas();
  }

  /** @param {PanelResult | undefined} result */
  #renderResult(result) {
    const { label, tone } = describeVerdict(result, state.isOutdated);
    const parameters = Object.entries(this.#panel.settings.parameters).map((pair) =>
      pair.join("="),
    );
    const variant = result ? [...parameters, describeProblem(result)].filter(Boolean) : [];
    const notice = result ? describeNotice(result) : "";
    const texts = {
      ".verdict": label,
      ".variant": variant.join(" · "),
      ".cost": result ? describeCost(result) : "",
      ".work": result ? describeWork(result) : "",
      ".notice-text": notice,
    };
    for (const [selector, text] of Object.entries(texts)) setText(this.#getPart(selector), text);
    this.element.dataset.tone = tone;
    this.#getPart(".notice").hidden = !notice && !result?.first_error;
    this.#getPart(".show-error").hidden = !result?.first_error;
  }

  #renderCanvas() {
    const width = Math.floor(camera.viewportWidth * devicePixelRatio);
    const height = Math.floor(camera.viewportHeight * devicePixelRatio);
    if (this.canvas.width !== width || this.canvas.height !== height) {
      Object.assign(this.canvas, { width, height });
    }
    this.#context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    drawScene(this.#context, this.#layer, this.#panel.run);
  }
}
