// Deciding a finding, and giving its details.

import { announce, ask, toast } from "../browser/dom.js";
import { changed } from "../browser/events.js";
import { DETAILS, refOf } from "../logic/changes.js";
import { questionAfter } from "../logic/rows.js";
import { described, millimetresIn, STATES } from "../logic/words.js";
import { catalogue, title } from "../service/catalogue.js";
import { choose } from "./choosing.js";

/** @typedef {import("../state/session.js").Session} Session */

/** Make changes, unless the report is locked. @param {Session} session @param {Change[]} changes */
export function change(session, ...changes) {
  if (session.locked) throw new Error(session.locked);
  session.outbox.add(...changes);
}

/**
 * With `onwards`, an answer marks the next question, and every key that answers then goes to that one.
 * @param {Session} session @param {Subject} subject @param {Decision} decision
 */
export function settle(session, subject, decision, onwards = false) {
  const answers = session.open.some(({ key }) => key === subject.key);
  const listed = subject.finding in catalogue;
  const present = decision.state === "present" && listed;
  change(session, { ...subject, decision });
  const next = answers && (onwards || !present) && questionAfter(session.report, subject);
  if (next) choose(session, { subject: next, answered: present ? subject : undefined });
  else choose(session, listed ? { subject, decided: true } : {});
  announce(
    `${[listed ? title(subject.finding) : "Answered", ...described(decision)].join(", ")}: ${STATES[decision.state].toLowerCase()}`,
  );
}

/** @param {Session} session @param {State} state */
export function answer(session, state) {
  const { asked } = session.targets;
  if (asked) settle(session, asked, { state }, true);
  else toast("No question is open. Press F to add a finding");
}

/** What a decision on this subject holds now. An open question holds nothing yet. @param {Session} session @param {Subject} subject @returns {Details} */
export function detailsOf(session, { finding: name, key }) {
  const finding = session.finding(name);
  const decided = finding?.state === "present" || finding?.change === "resolved";
  if (!finding || !decided || session.open.some((open) => open.key === key)) return {};
  const known = finding.instances?.length === 1 ? finding.instances[0] : finding;
  return Object.fromEntries(
    [...DETAILS, /** @type {const} */ ("millimetres")].map((detail) => [detail, known[detail]]),
  );
}

/** Open the chosen line for typing. @param {Session} session @param {string} what */
function typeInstead(session, what) {
  if (session.locked) throw new Error(session.locked);
  const { section, sentence } = session.row ?? {};
  if (!section || !sentence) return;
  session.typing = { section, from: refOf(sentence), text: sentence.text, was: sentence.text };
  toast(`Type the ${what} into the line`);
  changed();
}

/** No key changes a reader's line, so a detail for it would make a second one. @param {Session} session @param {Subject} subject */
function isOnOwnLine({ row, open }, { finding, key }) {
  const states = row?.sentence?.owner === "reader" && row.sentence.affirms.includes(finding);
  return states && !open.some((question) => question.key === key);
}

/** Give one detail, or with none withdraw it. @param {Session} session @param {Subject} subject @param {keyof Details} detail @param {string | number} [value] */
function give(session, subject, detail, value, onwards = false) {
  if (isOnOwnLine(session, subject)) return typeInstead(session, detail === "level" ? "zone" : detail);
  if (value === "resolved") return settle(session, subject, { state: "absent", change: value }, onwards);
  if (value) return settle(session, subject, { state: "present", [detail]: value }, onwards);
  const state = session.finding(subject.finding)?.state === "absent" ? "absent" : "present";
  settle(session, subject, { ...detailsOf(session, subject), state, [detail]: null, only: true });
}

/** @param {Subject | undefined} subject @param {Detail} detail */
function valuesOf(subject, detail) {
  if (!subject) throw new Error("Choose a finding first.");
  const values = catalogue[subject.finding]?.details[detail] ?? [];
  if (!values.length) throw new Error(`This finding takes no ${detail === "level" ? "zone" : detail}.`);
  return { subject, values };
}

/** Give a detail, or withdraw it if it is given already. @param {Session} session @param {Detail} detail @param {string} value */
export function toggle(session, detail, value, onwards = true) {
  const { subject } = valuesOf(session.targets.described, detail);
  give(session, subject, detail, detailsOf(session, subject)[detail] === value ? undefined : value, onwards);
}

/** @param {Session} session @param {Detail} detail */
export function cycle(session, detail) {
  const { subject, values } = valuesOf(session.targets.refined, detail);
  give(session, subject, detail, values[values.indexOf(detailsOf(session, subject)[detail] ?? "") + 1]);
}

/** @param {Session} session */
export async function measure(session, subject = session.targets.refined) {
  if (!subject) throw new Error("Choose a finding first.");
  const sentence = session.row?.sentence;
  // Such a line would not take the size, which would then be in the codes alone.
  const several = (session.finding(subject.finding)?.instances?.length ?? 0) > 1;
  if (sentence?.affirms.includes(subject.finding) && (several || sentence.owner === "reader"))
    return typeInstead(session, "size");
  const now = detailsOf(session, subject).millimetres;
  const given = await ask("measurement", { millimetres: String(now ?? "") });
  const size = given && millimetresIn(given.millimetres);
  if (size !== null && size !== (now ?? 0)) give(session, subject, "millimetres", size);
}

/** @param {Session} session */
export function toggleUrgent(session) {
  const urgent = !session.report.urgent;
  change(session, { urgent });
  announce(urgent ? "Marked urgent" : "Marked routine");
}

/** @param {Session} session */
export function undo(session) {
  const { discarded, outbox } = session;
  session.discarded = null;
  if (discarded?.version === outbox.shown.version + outbox.changes.length) {
    session.typing = discarded.typing;
    changed();
  } else if (outbox.canUndo) change(session, { undo: true });
  else toast("Nothing to undo");
}
