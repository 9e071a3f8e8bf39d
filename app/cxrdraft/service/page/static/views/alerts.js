// What the reader must know before going on: unsaved changes, someone else's, and a changed study.

import { choosePanel } from "../actions/choosing.js";
import { change } from "../actions/deciding.js";
import { abandon } from "../actions/finishing.js";
import { open } from "../actions/opening.js";
import { button, h } from "../browser/dom.js";
import { changed } from "../browser/events.js";
import { differences, whose } from "../logic/differences.js";
import { Problem } from "../logic/problem.js";
import { personName, STATES, time } from "../logic/words.js";
import { catalogue, title } from "../service/catalogue.js";
import { Outbox } from "../service/outbox.js";

/** @typedef {import("../state/session.js").Session} Session */
/** @typedef {import("../browser/dom.js").Children} Children */

/** @param {string} kind @param {Children} words @param {Children[]} rest */
const alert = (kind, words, ...rest) =>
  h("div.alert", { key: kind, role: "alert", "data-kind": kind }, h("p", {}, words), ...rest);

/** @param {string | null} [name] */
const person = (name) => h("bdi", {}, personName(name));

/** @param {Session} session */
export const alerts = (session) => [
  superseded(session),
  hospital(session.report),
  late(session.report),
  unsaved(session.outbox),
  news(session.outbox),
  earlier(session),
  amendment(session),
];

/** Changes to reports other than the one on the screen, which are still being tried. @param {Session | null} session */
export function elsewhere(session) {
  const stuck = Outbox.unsaved().filter((outbox) => outbox.problem && outbox !== session?.outbox);
  return stuck.map(({ id, current }) =>
    h(
      "div",
      { key: id },
      alert(
        "unsaved",
        [
          "Your changes to ",
          current?.patient?.patient_name ? person(current.patient.patient_name) : "another report",
          " are not saved.",
        ],
        button(".small", "Open it", () => open({ draft: id })),
      ),
    ),
  );
}

/** @param {Session} session */
function superseded({ report: { superseded } }) {
  const draft = superseded?.by;
  return (
    superseded &&
    alert(
      "superseded",
      superseded.message,
      draft && button(".small", "Open the new draft", () => open({ draft }, { replace: true })),
    )
  );
}

/** What the hospital's own systems say of the study. @param {Version} report */
function hospital({ order, reported_elsewhere: text }) {
  if (typeof text !== "string")
    return order?.cancelled && alert("hospital", "The order for this study has been cancelled.");
  return alert(
    "hospital",
    "This study already has a final report in the hospital's reporting system.",
    h("details", {}, h("summary", {}, "That report"), text || "It came as a PDF. Open it in that system."),
  );
}

/** @param {Version} report */
function late({ late_findings: names = [] }) {
  const said = (/** @type {string} */ name) => h("li", {}, name in catalogue ? title(name) : name);
  return (
    names.length > 0 &&
    alert(
      "late",
      "After this report was signed, a detector reported more. Look again, and amend the report if you agree.",
      h("ul.differences", {}, names.map(said)),
    )
  );
}

/** @param {Outbox} outbox */
function unsaved(outbox) {
  const { problem, changes } = outbox;
  if (!problem) return null;
  const count = changes.length === 1 ? "Your change is" : `Your ${changes.length} changes are`;
  if (problem.passing) {
    return alert(
      "unsaved",
      `${count} not saved yet. ${problem.message} This tab keeps trying.`,
      button(".small", "Try now", () => outbox.send()),
    );
  }
  const stale = problem.status === 412;
  return alert(
    "unsaved",
    `${count} not saved. ${stale ? "Someone else saved this report first." : problem.message}`,
    h(
      "div.row",
      {},
      button(".small", stale ? "Add mine to theirs" : "Try again", () => outbox.insist()),
      button(".small", "Discard mine", () => outbox.discard()),
    ),
  );
}

/** @param {Outbox} outbox */
function news(outbox) {
  const { lastSeen, shown, problem } = outbox;
  const read = () => {
    outbox.lastSeen = null;
    changed();
  };
  if (!lastSeen) return null;
  const words =
    whose(lastSeen) !== whose(shown)
      ? "The patient's details have been corrected."
      : [
          person(shown.author),
          ` ${shown.status === "draft" ? "changed" : "signed"} this report at ${time(shown.created)}.`,
        ];
  return alert(
    "news",
    words,
    whatChanged(lastSeen, shown),
    !problem && button(".small", "I have read it", read),
  );
}

/** @param {Version} before @param {Version} after */
export function whatChanged(before, after) {
  const { added, removed, reordered } = differences(before, after);
  const item =
    (/** @type {string} */ tag) =>
    (/** @type {{part: string, text: string}} */ { part, text }) =>
      h("li", {}, h(tag, {}, part !== "Findings" && h("small", {}, `${part}: `), text));
  return h(
    "ul.differences",
    {},
    added.map(item("ins")),
    removed.map(item("del")),
    reordered && h("li", {}, "Lines were moved."),
  );
}

/** A reader last worked on the draft that this one replaced. @param {Session} session */
function earlier(session) {
  const { earlier, version, created, findings, status } = session.report;
  if (!earlier || status !== "draft" || session.locked || session.outbox.changes.length) return null;
  const fetched = session.version(earlier);
  const old = fetched instanceof Problem ? undefined : fetched;
  if (version && !(old && Date.parse(old.created) > Date.parse(created))) return null;
  const before = old?.findings;
  const matters = (/** @type {Finding} */ { name, state }) =>
    ["present", "indeterminate"].includes(state) &&
    state !== before?.find((finding) => finding.name === name)?.state;
  return alert(
    "earlier",
    version ? "More was saved to the earlier draft after this one was made." : earlier.message,
    before &&
      h(
        "ul.differences",
        {},
        findings
          .filter(matters)
          .map(({ name, state }) => h("li", {}, `${title(name)}: ${STATES[state].toLowerCase()} now`)),
      ),
    h(
      "div.row",
      {},
      button(".small", "Carry the edits over", () => change(session, { carry_over: earlier.id })),
      button(".small", "Show the earlier report", () => open({ draft: earlier.id })),
    ),
  );
}

/** @param {Session} session */
function amendment(session) {
  const { amends, status, id } = session.report;
  if (!amends || status !== "draft") return null;
  return alert(
    "amendment",
    ["This amends the report that ", person(amends.author), ` signed (${time(amends.signed)}).`],
    h(
      "div.row",
      {},
      button(".small", "Show it", () => choosePanel(session, "versions")),
      amends.id === id &&
        !session.locked &&
        button(".small", "Abandon the amendment", () => abandon(session)),
    ),
  );
}
