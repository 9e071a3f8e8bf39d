// The worklist.

import { open, openNext } from "../actions/opening.js";
import { button, h, kbd, targetOf } from "../browser/dom.js";
import { capital, listed, personName, time } from "../logic/words.js";
import { wordsFor } from "../service/catalogue.js";
import { FILTERS, refreshWorklist, worklist } from "../state/worklist.js";

const STATES = {
  unread: "Unread",
  edited: "In progress",
  signed: "Signed",
  refused: "No draft",
  reported: "Reported elsewhere",
  cancelled: "Cancelled",
};

export function studies() {
  const { filter, search, cursors, rows, next, problem } = worklist;
  const tab = (/** @type {string} */ name) =>
    button(".quiet.small", name, () => refreshWorklist({ filter: name, cursors: [] }), {
      "aria-pressed": name === filter,
    });
  return h(
    "section",
    { id: "worklist", "aria-label": "Worklist" },
    h(
      "header",
      {},
      h("h2", {}, "Worklist"),
      h("span", { role: "group", "aria-label": "Studies shown" }, Object.keys(FILTERS).map(tab)),
      h("input", {
        id: "search",
        type: "search",
        maxLength: 64,
        value: search,
        placeholder: "Name, ID or accession",
        "aria-label": "Search by name, ID or accession",
        autocomplete: "off",
        onInput: (/** @type {Event} */ event) =>
          refreshWorklist({ search: targetOf(event).value, cursors: [] }),
        onKeyDown: (/** @type {KeyboardEvent} */ event) =>
          ["Enter", "Escape"].includes(event.key) && targetOf(event).blur(),
      }),
      button(".primary", ["Read next", kbd("G")], openNext),
    ),
    h(
      "div",
      { id: "rows" },
      problem &&
        h(
          "p.problem",
          { role: "alert" },
          `The worklist is not up to date. ${problem.message} This page keeps trying.`,
        ),
      h("ul", {}, rows.map(row)),
      !rows.length &&
        !problem &&
        h("p.empty", {}, search ? "No study matches." : "No study is waiting here."),
      h(
        "div.row",
        {},
        cursors.length > 0 &&
          button(".small", "Previous", () => refreshWorklist({ cursors: cursors.slice(0, -1) })),
        next && button(".small", "Next", () => refreshWorklist({ cursors: [...cursors, next] })),
      ),
    ),
  );
}

/** How soon the order asks for the report. @param {Priority | null} [priority] */
export const ordered = (priority) =>
  priority &&
  priority !== "routine" &&
  h("span.badge.ordered", { title: "The order's priority" }, priority === "stat" ? "STAT" : "ASAP");

/** @param {WorklistRow} listedStudy */
function row(listedStudy) {
  const {
    study_uid: study,
    patient,
    created,
    state,
    urgent,
    possibly_urgent,
    priority,
    author,
  } = listedStudy;
  const clicked = (/** @type {MouseEvent} */ event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    open({ study });
  };
  return h(
    "li",
    { key: study, "data-state": state },
    h(
      "a",
      { href: `?${new URLSearchParams({ study })}`, onClick: clicked },
      h(
        "span",
        {},
        h("strong", {}, h("bdi", {}, personName(patient?.patient_name) || "Unnamed")),
        h("small", {}, [patient?.patient_id, patient?.accession].filter(Boolean).join(" · ") || study),
      ),
      h("span", {}, summary(listedStudy)),
      h(
        "span.badges",
        {},
        ordered(priority),
        urgent
          ? h("span.badge.urgent", {}, "Urgent")
          : possibly_urgent && h("span.badge.possible", {}, "May be urgent"),
        h(
          "span.badge",
          {},
          STATES[state],
          state !== "unread" && author && [" · ", h("bdi", {}, personName(author))],
        ),
      ),
      h("time", { datetime: created }, time(created)),
    ),
  );
}

/** @param {WorklistRow} row */
function summary({ report_id, author, present, possible, questions, changed, refusal }) {
  const nothing = author ? "No coded finding" : "Nothing stated in the draft";
  const asked = possible.length ? `Possible ${listed(possible.map(wordsFor))}` : "Has open questions";
  return [
    present.length > 0 && h("span", {}, capital(present.map(wordsFor).join(", "))),
    questions > 0 && h("span.open", {}, asked),
    refusal && h("span.open", {}, refusal.message),
    report_id && !present.length && !questions && !refusal && h("span.muted", {}, nothing),
    changed && h("small.open", {}, "The study has changed since it was read"),
  ];
}
