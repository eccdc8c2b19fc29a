// The form for a panel's parameters, movement model and agent size, built from the registry.

/** @import { PanelSettings, ParameterForm, Session, SolverForm } from "#explorer/types.js" */
import { createElement, createOptions } from "#explorer/dom.js";

/**
 * Returns `settings` with another solver, and a movement model that it supports.
 * @param {PanelSettings} settings
 * @param {SolverForm} solver
 * @returns {PanelSettings}
 */
export function replaceSolver(settings, { name, movements }) {
  const movement = movements.includes(settings.movement) ? settings.movement : movements[0];
  return { ...settings, solver: name, parameters: {}, movement: movement ?? settings.movement };
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} hint
 */
function createField(label, control, hint = "") {
  const labelElement = createElement("label", {}, createElement("span", {}, label), control);
  const hintElement = createElement("p", { className: "hint" }, hint);
  return createElement("div", { className: "field" }, labelElement, hintElement);
}

/**
 * @param {string[]} choices
 * @param {string} value
 */
function createSelect(choices, value) {
  return Object.assign(createElement("select", {}, ...createOptions(choices)), { value });
}

/**
 * @param {ParameterForm} parameter
 * @param {string} value
 */
function createParameterControl(parameter, value) {
  if (parameter.choices.length > 0) return createSelect(parameter.choices, value);
  return createElement("input", { value, placeholder: parameter.default, spellcheck: false });
}

/**
 * @param {Session} session
 * @param {SolverForm} solver
 * @param {PanelSettings} settings
 * @param {(settings: PanelSettings) => void} applySettings Called after each valid change.
 */
export function createPanelForm(session, solver, settings, applySettings) {
  const controls = solver.parameters.map((parameter) =>
    createParameterControl(parameter, settings.parameters[parameter.name] ?? parameter.default),
  );
  const movementSelect = createSelect(session.movements, settings.movement);
  for (const option of movementSelect.options) {
    option.disabled = !solver.movements.includes(option.value);
  }
  const agentSizeInput = createElement("input", {
    type: "number",
    min: "1",
    max: String(session.limits.max_agent_size),
    required: true,
    value: String(settings.agent_size),
  });

  const parameterFields = solver.parameters.map(({ name, description, choices, values }, index) => {
    const hint = choices.length > 0 ? description : `${description} (${values})`;
    return createField(name, controls[index], hint);
  });
  const form = createElement(
    "form",
    {},
    createElement("p", {}, solver.description),
    createField("Movement", movementSelect),
    createField("Agent size", agentSizeInput),
    ...parameterFields,
  );
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("change", () => {
    if (!form.reportValidity()) return;
    const changedEntries = solver.parameters.flatMap((parameter, index) => {
      const value = controls[index].value.trim();
      return value === "" || value === parameter.default ? [] : [[parameter.name, value]];
    });
    applySettings({
      solver: solver.name,
      parameters: Object.fromEntries(changedEntries),
      movement: movementSelect.value,
      agent_size: agentSizeInput.valueAsNumber,
    });
  });
  return form;
}
