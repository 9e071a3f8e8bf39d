// The rows of a report, and which of them the reader's keys act on.

import { refOf, SECTIONS } from "./changes.js";

/** @param {SectionName} section @param {Line} line */
export const rowKey = (section, line) => `${section} ${refOf(line)}`;

/** @param {Question} question @returns {Subject} */
export const subjectOf = ({ id, finding }) => ({ finding, key: id || finding });

/** Every sentence in order, with the questions in their places. @param {Version} report */
export function rowsOf({ sections, questions }) {
  return SECTIONS.flatMap((section) => {
    /** @type {Row[]} */
    const rows = sections[section].map((sentence) => ({ key: rowKey(section, sentence), section, sentence }));
    for (const question of section === "findings" ? questions.toReversed() : []) {
      rows.splice(question.position, 0, { key: `question ${subjectOf(question).key}`, section, question });
    }
    return rows;
  });
}

/** The questions that wait for an answer. @param {Version} report */
export const openQuestions = ({ questions }) => questions.filter(({ answer }) => !answer).map(subjectOf);

/** The chosen row, or the first that speaks of the chosen finding. @param {Version} report @param {Chosen} chosen */
export function chosenRow(report, { row, subject }) {
  const rows = rowsOf(report);
  if (!subject) return rows.find(({ key }) => key === row);
  return (
    rows.find(({ question }) => question && subjectOf(question).key === subject.key) ??
    rows.find(({ sentence }) => sentence?.affirms.includes(subject.finding)) ??
    rows.find(({ sentence }) => sentence?.denies.includes(subject.finding))
  );
}

/**
 * `shown` is the finding in the panel. Y and N answer `asked`, side and change keys go to `described`,
 * and zone, size and kind to `refined`, so that they never answer a question that came up by itself.
 * @param {Version} report @param {Chosen} chosen
 * @returns {{[role in "shown" | "asked" | "described" | "refined"]: Subject | undefined}}
 */
export function targets(report, chosen) {
  const row = chosenRow(report, chosen);
  const { affirms = [], denies = [] } = row?.sentence ?? {};
  const finding = affirms[0] ?? (denies.length === 1 ? denies[0] : undefined);
  const shown = chosen.subject ?? (finding ? { finding, key: finding } : undefined);
  const [next] = openQuestions(report);
  const described = shown ?? (row ? undefined : next);
  const asked = (chosen.decided ? undefined : chosen.subject) ?? next ?? shown;
  return { shown, asked, described, refined: chosen.answered ?? described };
}

/** The open question that follows this one, going round. @param {Version} report @param {Subject} subject */
export function questionAfter({ questions }, { key }) {
  const index = questions.findIndex((question) => subjectOf(question).key === key);
  const next = [...questions.slice(index + 1), ...questions.slice(0, Math.max(0, index))].find(
    ({ answer }) => !answer,
  );
  return next && subjectOf(next);
}

/** The change that moves a sentence up or down; none at its section's end. @param {Version} report @param {Row} row @param {number} by */
export function moved({ sections }, { section, key }, by) {
  const lines = sections[section];
  const index = lines.findIndex((line) => rowKey(section, line) === key);
  if (index < 0 || !lines[index + by]) return undefined;
  const { text, id, source } = lines[index];
  const before = lines[by < 0 ? index - 2 : index + 1];
  return {
    section,
    from: refOf(lines[index]),
    was: text,
    to: [{ text, id, source }],
    after: before ? refOf(before) : "",
  };
}

/** What a report still lacks, or has in doubt, in words. @param {Version} report */
export function shortcomings(report) {
  const { sections, contradictions } = report;
  const defaults = SECTIONS.flatMap((name) => sections[name]).filter(({ checked }) => !checked);
  const some = (/** @type {unknown[]} */ { length }, /** @type {string} */ what) =>
    length > 0 && `${length} ${what}${length > 1 ? "s" : ""}`;
  return [
    some(contradictions, "flagged contradiction"),
    some(openQuestions(report), "open question"),
    !sections.impression.length && "no impression",
    some(defaults, "bracketed default"),
  ].filter((words) => words !== false);
}
