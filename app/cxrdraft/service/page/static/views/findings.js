// The findings list, and the card on which a reader decides one finding and gives its details.

import { chooseFinding } from "../actions/choosing.js";
import { detailsOf, measure, settle, toggle } from "../actions/deciding.js";
import { button, h, kbd, note } from "../browser/dom.js";
import { DETAILS } from "../logic/changes.js";
import { subjectOf } from "../logic/rows.js";
import { capital, described, odds, STATES } from "../logic/words.js";
import { catalogue, title } from "../service/catalogue.js";

/** @typedef {import("../state/session.js").Session} Session */

const LABELS = { side: "Side", level: "Zone", lobe: "Lobe", size: "Size", kind: "Kind", change: "Change" };
/** @type {Record<string, string>} */
const CYCLES = { level: "Z", size: "S", kind: "K" };
/** @type {Record<string, string>} */
const KEYS = {
  left: "L",
  right: "R",
  bilateral: "B",
  new: "1",
  unchanged: "2",
  improved: "3",
  worse: "4",
  resolved: "5",
};

/** "Pneumothorax, left, small". @param {Finding} finding */
function summary(finding) {
  const { name, instances = [] } = finding;
  if (instances.length > 1) return `${title(name)} × ${instances.length}`;
  return [title(name), ...described(instances[0] ?? finding)].join(", ");
}

/** Every finding by its state, or only those of `names`. @param {Session} session @param {string[]} [names] */
export function findingsList(session, names) {
  const all = session.report.findings.filter(({ name }) => !names || names.includes(name));
  const chip = (/** @type {Finding} */ finding) =>
    h(
      "li",
      { key: finding.name },
      button(".chip", summary(finding), () => chooseFinding(session, finding.name), {
        "data-unsaved": finding.unsaved,
      }),
    );
  return Object.entries(STATES).map(([state, label]) => {
    const some = all.filter((finding) => finding.state === state);
    return (
      some.length > 0 &&
      h("section.group", { key: state, "data-state": state }, h("h3", {}, label), h("ul", {}, some.map(chip)))
    );
  });
}

/** @param {Session} session @param {Subject} subject */
export function findingCard(session, subject) {
  const { finding: name, key } = subject;
  const { report, targets } = session;
  const question = report.questions.find((one) => !one.answer && subjectOf(one).key === key);
  /** @type {Finding} */
  const finding = session.finding(name) ?? { name, state: "not_assessed" };
  const state = question ? "indeterminate" : finding.state;
  const heading = name in catalogue || !question ? title(name) : question.text.replace(/[[\]]/g, "");
  /** @param {State} to @param {string} label @param {string} letter */
  const decide = (to, label, letter) =>
    button(
      ".small",
      [label, targets.asked?.key === key && kbd(letter)],
      () => settle(session, subject, { state: to }),
      {
        "aria-pressed": state === to && (to !== "not_assessed" || finding.decided_by === "reader"),
      },
    );
  const several = key === name && state === "present" && (finding.instances?.length ?? 0) > 1;
  const compared = session.prior || finding.prior || report.sections.comparison || finding.change;
  const details = (state === "absent" ? DETAILS.slice(-1) : DETAILS).filter(
    (detail) => detail !== "change" || compared,
  );
  return h(
    "fieldset.card",
    { key, disabled: Boolean(session.locked), "data-finding": name, "aria-label": heading },
    h("h2", {}, heading),
    name in catalogue &&
      note(basis(report, finding), finding.prior && ` The prior report has it ${finding.prior}.`),
    h(
      "div.row",
      {},
      decide("present", "Present", "Y"),
      decide("absent", "Absent", "N"),
      decide("not_assessed", "Cannot assess", "Q"),
    ),
    several
      ? [
          h(
            "ol.instances",
            {},
            finding.instances?.map((one) => h("li", {}, capital(described(one).join(", ") || "no details"))),
          ),
          note("To change one of them, edit its line."),
        ]
      : details.map((detail) => choices(session, subject, detail)),
  );
}

/** @param {Version} report @param {Finding} finding */
function basis(report, { state, probability = 0, decided_by }) {
  if (decided_by === "reader") return "Decided by a reader.";
  if (state === "not_assessed") return "The model has not judged this. Look for yourself.";
  if (decided_by === "detector") return `Judged by ${report.detector}.`;
  return ["On films like this, ", h("strong", {}, odds(probability)), " have it."];
}

/** @param {Session} session @param {Subject} subject @param {Detail} detail */
function choices(session, subject, detail) {
  const { details } = catalogue[subject.finding] ?? {};
  const given = detailsOf(session, subject);
  const keyed = session.targets.refined?.key === subject.key;
  const chips = (details?.[detail] ?? []).map((value) =>
    button(
      ".chip",
      [capital(value), value in KEYS && kbd(KEYS[value])],
      () => toggle(session, detail, value, false),
      { "aria-pressed": given[detail] === value },
    ),
  );
  if (detail === "size" && details) {
    const label = given.millimetres ? `${given.millimetres} mm` : "mm";
    chips.push(
      button(".chip", [label, keyed && kbd("#")], () => measure(session, subject), {
        "aria-pressed": Boolean(given.millimetres),
        title: "Give a measurement",
      }),
    );
  }
  return (
    chips.length > 0 &&
    h(
      "div.choices",
      { role: "group", "aria-label": LABELS[detail] },
      h(
        "span",
        {},
        LABELS[detail],
        keyed && detail in CYCLES && details?.[detail].length > 0 && kbd(CYCLES[detail]),
      ),
      h("div", {}, chips),
    )
  );
}
