// The lines of a section: sentences, questions, and the one that is being typed.

import { chooseRow } from "../actions/choosing.js";
import { settle } from "../actions/deciding.js";
import { edit, move, remove } from "../actions/writing.js";
import { attempt, button, h, kbd, targetOf } from "../browser/dom.js";
import { subjectOf } from "../logic/rows.js";
import { authorship } from "../logic/words.js";
import { editor } from "./editor.js";

/** @typedef {import("../state/session.js").Session} Session */

/** @param {Session} session @param {SectionName} section */
export function lines(session, section) {
  const { typing } = session;
  const current = typing?.section ? undefined : session.row?.key;
  const rows = session.rows.filter((row) => row.section === section);
  const headingOf = (/** @type {Row | undefined} */ row) =>
    (row?.sentence ?? row?.question?.if_absent)?.heading;
  const at = (/** @type {string | undefined} */ ref) =>
    rows.findIndex(({ key }) => key === `${section} ${ref}`);
  const [old, before] = typing?.section === section ? [at(typing.from), at(typing.after)] : [-1, -1];
  const shown = rows.flatMap((row, index) => [
    headingOf(row) && headingOf(row) !== headingOf(rows[index - 1])
      ? [h("li.heading", { key: `over ${row.key}` }, headingOf(row))]
      : [],
    index === old ? editor(session) : line(session, row, row.key === current),
    old < 0 && index === before ? editor(session) : [],
  ]);
  return [
    ...shown.flat(),
    ...(typing?.section === section && old < 0 && before < 0 ? [editor(session)] : []),
  ];
}

/** A click chooses a line, and a second one edits it. @param {Session} session @param {Row} row @param {boolean} current */
function line(session, row, current) {
  const onClick = (/** @type {MouseEvent} */ event) => {
    if (targetOf(event).closest("button")) return;
    attempt(() =>
      current && row.sentence && !session.locked ? edit(session, row) : chooseRow(session, row),
    );
  };
  // Tab reaches the report at one line, and the arrows go on from there.
  const onKeyUp = (/** @type {KeyboardEvent} */ event) =>
    event.key === "Tab" && event.target === event.currentTarget && chooseRow(session, row);
  const tabIndex = current || (!session.row && row.key === session.rows[0].key) ? 0 : -1;
  const props = { key: row.key, tabIndex, "aria-current": current, onClick, onKeyUp };
  return row.question
    ? question(session, row.question, props)
    : sentence(session, row, /** @type {Sentence} */ (row.sentence), props);
}

/** @param {Session} session @param {Row} row @param {Sentence} said @param {Record<string, unknown>} props */
function sentence(session, row, said, props) {
  const { text, affirms, checked, coded, unsaved } = said;
  const mark =
    (unsaved && "not saved") || (!checked && "unchecked") || (!coded && "not coded") || authorship(said);
  /** @param {string} sign @param {string} label @param {() => void} act */
  const tool = (sign, label, act) =>
    button(".quiet.small", sign, act, { tabIndex: -1, title: label, "aria-label": label });
  const flags = session.report.contradictions.filter((flag) => flag.sentence === text);
  return h(
    "li.line",
    {
      ...props,
      "data-affirms": affirms.length > 0 || !coded || undefined,
      "data-owner": said.owner,
      "data-mark": mark,
    },
    h("span.text", { key: text }, checked ? text : `[${text}]`),
    h(
      "span.margin",
      {},
      h("span.mark", {}, mark),
      !session.locked &&
        h(
          "span.tools",
          {},
          tool("↑", "Move up", () => move(session, -1, row)),
          tool("↓", "Move down", () => move(session, 1, row)),
          tool("✕", "Remove", () => remove(session, row)),
        ),
    ),
    flags.map(({ message }) => h("p.contradiction", { role: "alert" }, message)),
  );
}

/** @param {Session} session @param {Question} asked @param {Record<string, unknown>} props */
function question(session, asked, props) {
  const { text, answer, if_present, if_absent } = asked;
  if (answer) {
    const words = { present: if_present.text, absent: if_absent.text }[String(answer)] ?? text;
    return h(
      "li.line",
      { ...props, "data-mark": "not saved" },
      h("span.text", {}, words),
      h("span.margin", {}, h("span.mark", {}, "not saved")),
    );
  }
  const subject = subjectOf(asked);
  const { targets, typing } = session;
  const keyed = !typing && targets.asked?.key === subject.key;
  /** @param {State} state @param {string} label @param {string} key */
  const reply = (state, label, key) =>
    button(".small", [label, keyed && kbd(key)], () => settle(session, subject, { state }), {
      "aria-label": `${text.replace(/[[\]]/g, "")} ${label}`,
    });
  return h(
    "li.line.question",
    { ...props, "data-marked": keyed && targets.described?.key === subject.key },
    h("span.text", {}, text),
    !session.locked && h("span.answers", {}, reply("present", "Yes", "Y"), reply("absent", "No", "N")),
  );
}
