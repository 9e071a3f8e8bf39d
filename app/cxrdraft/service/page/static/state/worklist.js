// The studies to read, urgent first, and those that could not be drafted.

import { changed } from "../browser/events.js";
import { Problem } from "../logic/problem.js";
import { requestJson } from "../service/api.js";
import { loadCatalogue } from "../service/catalogue.js";
import { reader } from "../service/reader.js";

/** @type {Record<string, string[]>} */
export const FILTERS = {
  "To read": ["unread", "edited", "refused"],
  Signed: ["signed", "reported"],
  All: ["unread", "edited", "refused", "signed", "reported", "cancelled"],
};

export const worklist = {
  filter: "To read",
  search: "",
  /** Where each page after the first began, up to the one that is shown. @type {string[]} */
  cursors: [],
  /** @type {WorklistRow[]} */
  rows: [],
  /** @type {string | null} */
  next: null,
  /** Whether any study has been sent. Until then, the start page is for dropping files. */
  used: false,
  /** @type {Problem | null} */
  problem: null,
};

let newest = 0;
/** Studies that the reader went on from without signing. @type {Set<string>} */
const passed = new Set();

/** @param {string[]} states @returns {Promise<{rows: WorklistRow[], next: string | null}>} */
function fetchRows(states, after = "", search = "") {
  const query = [...states.map((state) => ["state", state]), ["after", after], ["q", search]];
  return requestJson("worklist", { query: query.filter(([, value]) => value), impatient: true });
}

/** @param {Partial<typeof worklist>} wanted */
export async function refreshWorklist(wanted = {}) {
  const { filter, search, cursors } = Object.assign(worklist, wanted);
  const asked = ++newest;
  try {
    await loadCatalogue();
    const { rows, next } = await fetchRows(
      FILTERS[search.trim() ? "All" : filter],
      cursors.at(-1),
      search.trim(),
    );
    const used = worklist.used || rows.length > 0 || (await fetchRows(FILTERS.All)).rows.length > 0;
    if (asked === newest) Object.assign(worklist, { rows, next, used, problem: null });
  } catch (problem) {
    if (asked === newest) worklist.problem = Problem.from(problem);
  }
  changed();
}

/** The next study that is unread, or that this reader began. Those passed over come last. @param {string | null} [current] */
export async function nextStudy(current) {
  if (current) {
    passed.delete(current);
    passed.add(current);
  }
  /** @type {string[]} */
  const waiting = [];
  for (let after = /** @type {string | null} */ (""); after !== null; ) {
    const { rows, next } = await fetchRows(["unread", "edited"], after);
    const mine = rows.filter(
      ({ state, author }) => state === "unread" || !reader.name || author === reader.name,
    );
    waiting.push(...mine.map(({ study_uid }) => study_uid));
    const fresh = waiting.find((study) => !passed.has(study));
    if (fresh) return fresh;
    after = next;
  }
  return [...passed].find((study) => study !== current && waiting.includes(study));
}
