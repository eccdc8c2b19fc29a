// The types of the data that the server and the offline recording provide.

/** @typedef {[x: number, y: number]} Point */
/** @typedef {[x: number, y: number, width: number, height: number]} Rectangle */
/** @typedef {{ start: Point, goal: Point }} Query */

/**
 * @typedef {object} ParameterForm
 * @property {string} name
 * @property {string} description
 * @property {string} values The valid range, as text.
 * @property {string[]} choices Empty for a number.
 * @property {string} default
 */

/**
 * @typedef {object} SolverForm
 * @property {string} name
 * @property {string} description
 * @property {string[]} movements The supported movement models.
 * @property {ParameterForm[]} parameters
 */

/**
 * @typedef {object} PanelSettings
 * @property {string} solver
 * @property {Record<string, string>} parameters Only the values that differ from the default.
 * @property {string} movement
 * @property {number} agent_size
 */

/**
 * @typedef {object} DocumentState
 * @property {number} revision Identifies the map's cells.
 * @property {string} name
 * @property {number} width
 * @property {number} height
 * @property {Query} query
 * @property {boolean} can_undo
 * @property {boolean} can_redo
 * @property {number} scenario_query_count
 * @property {string[]} warnings
 */

/**
 * @typedef {object} Limits
 * @property {number} max_cell_count
 * @property {number} max_upload_bytes
 * @property {number} max_cost
 * @property {number} max_agent_size
 */

/**
 * @typedef {object} Session
 * @property {SolverForm[]} solvers
 * @property {string[]} movements
 * @property {string[]} generators
 * @property {Limits} limits
 * @property {DocumentState} document
 * @property {PanelSettings[]} panels
 */

/**
 * @typedef {object} TraceSummary
 * @property {number} event_count
 * @property {number} detailed_event_count Events from this index on are expansions only.
 * @property {boolean} is_truncated
 * @property {number} record_bytes
 * @property {number} page_count
 */

/**
 * @typedef {object} PanelResult
 * @property {string} name
 * @property {string} movement
 * @property {number} agent_size
 * @property {string | null} verdict Null for a preview, which is not validated.
 * @property {boolean} is_wrong
 * @property {string} message
 * @property {number | null} cost
 * @property {number | null} optimal_cost
 * @property {number | null} search_nanoseconds
 * @property {number | null} preprocessing_nanoseconds
 * @property {[name: string, count: number][]} counters
 * @property {Point[]} path
 * @property {Point[]} optimal_path Empty unless the answer is wrong.
 * @property {{ from: Point, to: Point, collision: Point | null } | null} first_error
 * @property {boolean} has_pseudocode
 * @property {TraceSummary} trace
 */

/** @typedef {{ query: Query, panels: PanelSettings[], is_preview: boolean }} SearchRequest */
/** @typedef {{ search_id: number, revision: number, panels: PanelResult[] }} SearchResponse */

/**
 * The source of maps and search results.
 * @typedef {object} Backend
 * @property {boolean} isEditable
 * @property {() => Promise<Session>} loadSession
 * @property {() => Promise<ArrayBuffer>} loadMap
 * @property {(panels: PanelSettings[]) => Promise<unknown>} savePanels
 * @property {(request: SearchRequest) => Promise<SearchResponse>} runSearch
 * @property {(searchId: number, panelIndex: number, pageIndex: number) => Promise<ArrayBuffer>} loadTracePage
 */

export {};
