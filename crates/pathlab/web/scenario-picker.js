// Selects one of the scenario's queries by its index.

/** @import { Query } from "#explorer/types.js" */
import { setQuery } from "#explorer/commands.js";
import { getElement, getInput, setText } from "#explorer/dom.js";
import { formatNumber } from "#explorer/format.js";
import { addRenderer, createChangeDetector } from "#explorer/frame.js";
import { isSamePoint } from "#explorer/geometry.js";
import { showError } from "#explorer/messages.js";
import { requestJson } from "#explorer/server-backend.js";
import { state } from "#explorer/state.js";

const field = getElement("#scenario-field");
const input = getInput("#scenario-query");
const hasScenarioChanged = createChangeDetector();
const hasQueryChanged = createChangeDetector();
/** @type {Query[]} */
let queries = [];

/** @param {Query | undefined} query */
function isDisplayedQuery(query) {
  const { start, goal } = state.query;
  return query !== undefined && isSamePoint(query.start, start) && isSamePoint(query.goal, goal);
}

/** Shows the index of the displayed query, or nothing if the scenario does not have it. */
function showQueryIndex() {
  if (isDisplayedQuery(queries[input.valueAsNumber])) return;
  const index = queries.findIndex(isDisplayedQuery);
  input.value = index < 0 ? "" : String(index);
}

/** @param {number} queryCount */
async function loadQueries(queryCount) {
  queries = queryCount > 0 ? await requestJson("GET", "scenario") : [];
  field.hidden = queries.length === 0;
  input.max = String(queries.length - 1);
  setText(getElement("#scenario-range"), `0–${formatNumber(queries.length - 1)}`);
  showQueryIndex();
}

function renderScenarioPicker() {
  const queryCount = state.document?.scenario_query_count ?? 0;
  if (hasScenarioChanged(state.documentLoadCount)) loadQueries(queryCount).catch(showError);
  if (hasQueryChanged(state.query)) showQueryIndex();
}

export function initializeScenarioPicker() {
  input.addEventListener("change", () => {
    const query = queries[input.valueAsNumber];
    if (input.reportValidity() && query) setQuery(query);
  });
  addRenderer(renderScenarioPicker);
}
