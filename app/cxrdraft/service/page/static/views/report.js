// The report's column: its fields, its sections, and what finishes it.

import { choosePanel } from "../actions/choosing.js";
import { toggleUrgent, undo } from "../actions/deciding.js";
import { addFinding } from "../actions/finder.js";
import { addAddendum, copy, signAndGoOn, toggleAmending } from "../actions/finishing.js";
import { add } from "../actions/writing.js";
import { button, h, kbd } from "../browser/dom.js";
import { HEADER, SECTIONS } from "../logic/changes.js";
import { capital, personName, time } from "../logic/words.js";
import { reader } from "../service/reader.js";
import { alerts } from "./alerts.js";
import { field } from "./editor.js";
import { lines } from "./lines.js";

/** @typedef {import("../state/session.js").Session} Session */

/** @param {Session} session */
export function report(session) {
  const { status, notices, contradictions, ...rest } = session.report;
  const warnings = status === "draft" ? rest.warnings.map(({ message }) => message) : [];
  const texts = session.rows.map(({ sentence }) => sentence?.text);
  const others = notices.filter((notice) => !warnings.some((warning) => notice.includes(warning)));
  return h(
    "section",
    { id: "report", "aria-label": "Report" },
    h("div", { id: "alerts" }, alerts(session)),
    h(
      "div",
      { id: "scroll" },
      h(
        "div",
        { id: "warnings" },
        warnings.map((warning) => h("p.warning", { role: "note" }, warning)),
      ),
      h(
        "div",
        { id: "given" },
        HEADER.map((name) => field(session, name)),
      ),
      h(
        "div",
        { id: "sections" },
        SECTIONS.map((name) => section(session, name)),
        contradictions
          .filter(({ sentence }) => !texts.includes(sentence))
          .map(({ message }) => h("p.contradiction", { role: "alert" }, message)),
        addenda(session),
      ),
      others.length > 0 &&
        h(
          "ul",
          { id: "notices", "aria-label": "Notices" },
          others.map((notice) => h("li", {}, notice)),
        ),
    ),
    h("footer", {}, h("span", { id: "finish" }, finish(session)), saved(session)),
  );
}

/** @param {Session} session @param {SectionName} name */
function section(session, name) {
  const { locked, report } = session;
  const rows = lines(session, name);
  const removed = report.removed.filter((line) => line.section === name).length;
  if (locked && !rows.length && name === "recommendations") return null;
  return h(
    "section",
    { key: name, "data-section": name },
    h(
      "header",
      {},
      h("h2", {}, report.sections.headings[name] ?? capital(name)),
      removed > 0 &&
        button(".quiet.small.removed", `${removed} removed`, () => choosePanel(session, "removed")),
      !locked &&
        name === "findings" &&
        button(".quiet.small", ["+ Finding", kbd("F")], () => addFinding(session)),
      !locked &&
        button(".quiet.small", "+ Write", () => add(session, name), { "aria-label": `Write in ${name}` }),
    ),
    h("ol", { "data-numbered": name === "impression" && rows.length > 1 }, rows),
    name === "impression" &&
      report.questions.some(({ in_impression }) => in_impression) &&
      h("p.awaited", {}, "The impression follows your answers."),
  );
}

/** @param {Session} session */
function addenda(session) {
  const { addenda } = session.report.sections;
  const open = session.typing?.field === "addendum" || addenda.some(({ signed }) => !signed);
  return h(
    "div",
    { id: "addenda" },
    addenda.map(
      ({ text, signed }) =>
        signed &&
        h(
          "section",
          {},
          h("header", {}, h("h2", {}, `Addendum · ${time(signed)}`)),
          h("p.addendum", {}, text),
        ),
    ),
    open && field(session, "addendum"),
  );
}

/** @param {Session} session */
function finish(session) {
  const { status, superseded, amends, urgent } = session.report;
  const signs = reader.can_sign && !superseded;
  const begun = status === "draft" || session.typing || session.outbox.changes.length > 0;
  const waiting = session.open.length;
  const label = amends || status !== "draft" ? "Sign amendment" : session.study ? "Sign and next" : "Sign";
  return [
    signs &&
      begun &&
      button(
        waiting ? ".pending" : ".primary",
        [waiting ? `${waiting} to answer` : label, kbd("F8")],
        () => signAndGoOn(session),
        { key: "sign" },
      ),
    signs &&
      !begun &&
      button("", "Amend", () => toggleAmending(session), { key: "amend", "aria-pressed": session.amending }),
    signs &&
      (!begun || amends) &&
      button(begun ? ".quiet" : "", "Addendum", () => addAddendum(session), { key: "addendum" }),
    button(signs ? ".quiet" : ".primary", ["Copy", kbd("C")], () => copy(session), { key: "copy" }),
    !session.locked && [
      button(".quiet", ["Undo", kbd("U")], () => undo(session), {
        disabled: !session.outbox.canUndo && !session.discarded,
      }),
      button(".quiet.urgency", ["Urgent", kbd("!")], () => toggleUrgent(session), { "aria-pressed": urgent }),
    ],
  ];
}

/** @param {Session} session */
function saved({ outbox: { changes, problem, shown } }) {
  const by = `by ${personName(shown.author)}, ${time(shown.created)}`;
  const [state, words] =
    (problem && ["failed", "Not saved"]) ||
    (changes.length && ["saving", "Saving…"]) ||
    (shown.status !== "draft" && ["signed", `Signed ${by}`]) ||
    (shown.version ? ["saved", "Saved"] : ["unchanged", ""]);
  return h(
    "span",
    { id: "saved", role: "status", "data-state": state, title: shown.version ? `Saved ${by}` : undefined },
    words,
  );
}
