// Writing: typing, pasting, removing and moving lines, and the fields above them.

import { $, announce, toast } from "../browser/dom.js";
import { changed } from "../browser/events.js";
import { fieldOf, indexOf, refOf, SECTIONS } from "../logic/changes.js";
import { moved, rowKey } from "../logic/rows.js";
import { oneLine, splitParts, splitSentences } from "../logic/sentences.js";
import { randomId } from "../service/outbox.js";
import { choices } from "../state/evidence.js";
import { choose } from "./choosing.js";
import { change } from "./deciding.js";

/** @typedef {import("../state/session.js").Session} Session */

/** @param {Session} session @param {Typing} typing */
function startTyping(session, typing) {
  if (session.locked) throw new Error(session.locked);
  finishTyping(session);
  session.typing = typing;
  changed();
}

/** @param {Session} session */
export function edit(session, row = session.row) {
  if (!row?.sentence) return;
  const { text } = row.sentence;
  startTyping(session, { section: row.section, from: refOf(row.sentence), text, was: text });
}

/** Start a new line after the chosen one, or at the end of a section. @param {Session} session */
export function add(session, section = session.row?.section ?? "findings") {
  finishTyping(session);
  const { row } = session;
  startTyping(session, {
    section,
    after: row?.section === section && row.sentence ? refOf(row.sentence) : undefined,
    text: "",
    was: "",
  });
}

/** @param {Session} session @param {FieldName} field @param {string} text */
export function typeInField(session, field, text) {
  if (session.typing?.field !== field) finishTyping(session);
  session.typing = { field, was: session.typing?.was ?? fieldOf(session.report, field), text };
  changed();
}

/** @param {Session} session */
export function cancelTyping(session) {
  const { typing, outbox } = session;
  if (typing && typing.text !== typing.was) {
    session.discarded = { typing, version: outbox.shown.version + outbox.changes.length };
    toast("Left as it was. U brings your words back");
  }
  session.typing = null;
  session.suggested = { offers: [], index: 0 };
  choose(session, session.chosen);
}

/**
 * Save what is being typed, and choose its last line. With an `offer`, that ends it.
 * @param {Session} session @param {Line} [offer]
 */
export function finishTyping(session, offer) {
  const { typing } = session;
  if (!typing) return;
  const { field, was } = typing;
  const text = oneLine(typing.text);
  session.typing = null;
  session.suggested = { offers: [], index: 0 };
  // Past the lock, so that words typed before a report was superseded can still be carried over.
  if (field) return text === oneLine(was) ? changed() : session.outbox.add({ field, text, was });
  if (text !== oneLine(was) || offer) write(session, typing, offer);
  else choose(session, typing.from ? { row: `${typing.section} ${typing.from}` } : session.chosen);
}

/**
 * `rest` starts a line of its own after `text`, and that line is then the chosen one.
 * @param {Session} session
 * @param {{section: SectionName, from?: string, was?: string, after?: string, text: string, rest?: string}} typed
 * @param {Line} [offer]
 */
function write(session, { section, from, was, after, text, rest = "" }, offer) {
  const { report, rows } = session;
  const old = report.sections[section][indexOf(report.sections[section], from)];
  const linesOf = (/** @type {string} */ words) =>
    splitSentences(words).map((text) => ({ text, id: randomId() }));
  const [own, ...others] = splitParts(text, section);
  const following = linesOf(rest);
  /** @type {Line[]} */
  const to = [
    ...linesOf(own.text),
    ...following,
    ...(offer ? [{ text: offer.text, source: offer.source, region: offer.region, id: randomId() }] : []),
  ];
  const heir = to.find((line) => line.text === old?.text) ?? (old?.owner === "reader" ? to.at(0) : undefined);
  if (old && heir) Object.assign(heir, { id: old.id }, heir.text === old.text && { source: old.source });
  /** @type {Change[]} */
  const further = others.flatMap(({ name, text }) => {
    const section = SECTIONS.find((section) => section === name);
    const change = section
      ? { section, to: linesOf(text) }
      : { field: /** @type {FieldName} */ (name), text: oneLine(text) };
    return text ? [change] : [];
  });
  session.outbox.add(...(to.length || old ? [{ section, from, was, after, to }] : []), ...further);
  const last = following.at(0) ?? to.at(-1);
  choose(
    session,
    last
      ? { row: rowKey(section, last) }
      : { gap: rows.findIndex(({ key }) => key === `${section} ${from}`) },
  );
}

/** As Enter does in a text editor. On an empty line it ends the typing. @param {Session} session @param {Line} [offer] */
export function newLine(session, offer) {
  const { section, text = "" } = session.typing ?? {};
  finishTyping(session, offer);
  if (section && (offer || text.trim()) && !session.locked) add(session, section);
}

/** Enter within a line: go on typing at the start of its second part. @param {Session} session @param {number} at */
export function splitLine(session, at) {
  const { typing } = session;
  if (!typing?.section) return;
  const [text, rest] = [typing.text.slice(0, at), typing.text.slice(at)];
  if (!text.trim() || !rest.trim()) return newLine(session);
  session.typing = null;
  session.suggested = { offers: [], index: 0 };
  write(session, { ...typing, text, rest });
  edit(session);
  /** @type {HTMLTextAreaElement} */ ($("editor")).setSelectionRange(0, 0);
}

/** Go on typing in the sentence above or below. @param {Session} session @param {number} by */
export function editNeighbour(session, by) {
  const { typing } = session;
  if (!typing?.section) return;
  const sentences = session.rows.filter(({ sentence }) => sentence);
  const at = sentences.findIndex(({ key }) => key === `${typing.section} ${typing.from ?? typing.after}`);
  const end = sentences.findLastIndex(
    ({ section }) => SECTIONS.indexOf(section) <= SECTIONS.indexOf(typing.section),
  );
  const above = at < 0 ? end : typing.from ? at - 1 : at;
  const next = sentences[by < 0 ? above : (at < 0 ? end : at) + 1];
  if (next) edit(session, next);
  else finishTyping(session);
}

/** @param {Session} session @param {string} text */
export function paste(session, text) {
  if (!text.trim()) return;
  add(session);
  if (session.typing) session.typing = { ...session.typing, text };
  finishTyping(session);
}

/** @param {Session} session */
export function remove(session, row = session.row) {
  if (!row?.sentence) return;
  const gap = session.rows.findIndex(({ key }) => key === row.key);
  change(session, { section: row.section, from: refOf(row.sentence), was: row.sentence.text, to: [] });
  choose(session, { gap });
  announce(`Removed: ${row.sentence.text}`);
}

/** @param {Session} session @param {number} by */
export function move(session, by, row = session.row) {
  const rewrite = row && moved(session.report, row, by);
  if (!rewrite) return;
  change(session, rewrite);
  choose(session, { row: row.key });
}

/** Take another wording for the chosen line, or a sentence for the chosen place. @param {Session} session @param {number} index */
export function take(session, index) {
  const offer = choices(session).at(index);
  const { section = "findings", sentence } = session.row ?? {};
  if (offer)
    write(session, { section, from: sentence && refOf(sentence), was: sentence?.text, text: "" }, offer);
}

/** Put back, as the reader's own, a line that an edit cleared away. @param {Session} session @param {{section: SectionName, text: string}} line */
export const putBack = (session, { section, text }) =>
  change(session, { section, to: [{ text, id: randomId() }] });
