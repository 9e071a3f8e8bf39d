// Typed, dictated or pasted words, as the lines of a report. No word is changed.

const SEGMENTER = new Intl.Segmenter("en", { granularity: "sentence" });
const ABBREVIATION =
  /(^|[\s(])(drs?|mrs?|ms|prof|st|no|vs|approx|incl|cf|fig|ref|ext|e\.g|i\.e|[a-z])\.\s*$/i;
const HEADING = /^\s*(indication|comparison|technique|findings|impression|recommendation)s?\s*(?::|$)/i;

/** On one line, with single spaces. @param {string} text */
export const oneLine = (text) => text.replace(/\s+/g, " ").trim().toWellFormed();

/** A line break always ends a sentence. The numbers of a list are dropped. @param {string} text */
export function splitSentences(text) {
  const sentences = text.split(/[\r\n]+/).flatMap((line) => {
    /** @type {string[]} */
    const found = [];
    // The segmenter goes on where a number follows a full stop.
    for (const segment of [...SEGMENTER.segment(line)].flatMap(({ segment }) =>
      segment.split(/(?<=\.\s+)(?=\d)/),
    )) {
      const last = found.at(-1) ?? "";
      if (ABBREVIATION.test(last)) found[found.length - 1] += segment;
      else found.push(segment);
    }
    return found.map(oneLine).filter(Boolean);
  });
  let number = 1;
  return sentences.filter((sentence, index) => {
    const counts = sentence === `${number}.` && index < sentences.length - 1;
    if (counts) number += 1;
    return !counts;
  });
}

/** The finished sentences, and the one that is still being typed. @param {string} text */
export function unfinished(text) {
  const done = splitSentences(text);
  const begun = /[.!?]\s*$|\n\s*$/.test(text) ? "" : (done.pop() ?? "");
  return { done, begun };
}

/**
 * The parts of a text. In one of several lines, such as a whole report, a heading starts a new part.
 * @param {string} text @param {SectionName} first
 * @returns {{name: SectionName | FieldName, text: string}[]}
 */
export function splitParts(text, first) {
  const lines = text.trim().split(/\r?\n/);
  /** @type {Map<SectionName | FieldName, string>} */
  const parts = new Map([[first, ""]]);
  /** @type {SectionName | FieldName} */
  let name = first;
  for (const line of lines) {
    const [heading, word] = (lines.length > 1 && HEADING.exec(line)) || [""];
    if (word)
      name = /** @type {SectionName} */ (word.toLowerCase().replace("recommendation", "recommendations"));
    parts.set(name, `${parts.get(name) ?? ""}\n${line.slice(heading.length)}`);
  }
  return [...parts].map(([name, text]) => ({ name, text: text.trim() }));
}

/**
 * A quoted sentence with some words on either side. Offsets count code points, as strings here do not.
 * @param {string} text @param {{start: number, end: number}} source @param {number} around
 */
export function excerpt(text, { start, end }, around) {
  const letters = [...text];
  const part = (/** @type {number} */ from, /** @type {number} */ to) =>
    letters.slice(Math.max(0, from), to).join("");
  const [before, after] = [part(start - around, start), part(end, end + around)];
  return [
    start > around ? before.replace(/^\S*/, "…") : before,
    part(start, end),
    end + around < letters.length ? after.replace(/\S*$/, "…") : after,
  ];
}
