// Typed, dictated or pasted words, as the lines of a report. No word is changed.

const SEGMENTER = new Intl.Segmenter("en", { granularity: "sentence" });
const ABBREVIATION =
  /(^|[\s(])(drs?|mrs?|ms|prof|st|no|vs|approx|incl|cf|fig|ref|ext|rt|lt|bilat|sig|abn|poss|prob|susp|prev|e\.g|i\.e|[a-z])\.\s*$/i;
/** @type {[SectionName | FieldName, string][]} */
const HEADINGS = [
  ["indication", "(?:clinical )?(?:indications?|history)|clinical (?:information|details)|reason for \\w+"],
  ["comparison", "comparisons?"],
  ["technique", "techniques?|exam(?:ination)?"],
  ["findings", "findings"],
  ["impression", "impressions?|conclusions?|opinion"],
  ["recommendations", "recommendations?"],
];
const ANY_HEADING = HEADINGS.map(([, words]) => `(${words})`).join("|");
const HEADING = new RegExp(`^\\s*(?:${ANY_HEADING})\\s*(?::|$)`, "i");
const BEFORE_HEADING = new RegExp(`(?<=[.!?])[ \\t]+(?=(?:${ANY_HEADING}):)`, "gi");
/** The start of an item of a list, or of a line such as "Heart: normal". */
const ITEM = /^(\d+[.)]\s|[-–•*]|[\w /]{1,24}:)/;
const DANGLING = /(,|\b(no|not|nor|or|and|an?|the|of|in|on|at|to|for|with|without|is|are|dr\.))$/i;
/** A line of this many characters may have been broken at a margin. */
const FULL_LINE = 50;
/** The service takes 2,000 characters a line. Dictation with no full stops goes on in the next. */
const PIECE = /\S.{0,1999}(?= |$)|\S{2000}/gu;

/** On one line, with single spaces. @param {string} text */
export const oneLine = (text) => text.replace(/\s+/g, " ").trim().toWellFormed();

/** Whether a break is only the margin of the program that the text came from. @param {string} line @param {string} next */
function isWrapped(line, next) {
  if (!line || !next || ITEM.test(next)) return false;
  if (DANGLING.test(line)) return true;
  if (/[.!?:]\W*$/.test(line) || /^[A-Z][a-z]/.test(next)) return false;
  return line.length >= FULL_LINE || (/^[a-z]/.test(next) && /^[A-Z]|\. /.test(line));
}

/** The lines of a text, with each sentence whole: "No" must stay with "pneumothorax". @param {string} text */
function unwrapped(text) {
  const given = text.split(/\r\n?|\n/).map(oneLine);
  // What no full stop ever ends is a list.
  const lastStop = given.findLastIndex((line) => /[.!?]( |$)/.test(line));
  /** @type {string[]} */
  const lines = [];
  for (const [index, line] of given.entries()) {
    if (index <= lastStop && isWrapped(lines.at(-1) ?? "", line)) lines[lines.length - 1] += ` ${line}`;
    else lines.push(line);
  }
  return lines;
}

/** A line break ends a sentence, unless it is wrapped. The numbers of a list are dropped. @param {string} text */
export function splitSentences(text) {
  const sentences = unwrapped(text).flatMap((line) => {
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
    return found.flatMap((sentence) => oneLine(sentence).match(PIECE) ?? []);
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

/** Whether each typed word starts a word of the sentence. @param {string} sentence @param {string} typed */
export function matches(sentence, typed) {
  const wordsOf = (/** @type {string} */ text) => [...(text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [])];
  const words = wordsOf(sentence);
  return wordsOf(typed).every((start) => words.some((word) => word.startsWith(start)));
}

/**
 * The parts of a text. In one of several lines, such as a whole report, a heading starts a new part.
 * @param {string} text @param {SectionName} first
 * @returns {{name: SectionName | FieldName, text: string}[]}
 */
export function splitParts(text, first) {
  const lines = text.trim().replace(BEFORE_HEADING, "\n").split(/\r?\n/);
  /** @type {Map<SectionName | FieldName, string>} */
  const parts = new Map([[first, ""]]);
  /** @type {SectionName | FieldName} */
  let name = first;
  for (const line of lines) {
    const [heading, ...words] = (lines.length > 1 && HEADING.exec(line)) || [""];
    if (heading) name = HEADINGS[words.findIndex(Boolean)][0];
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
