// Where a sentence comes from.

import { h, note } from "../browser/dom.js";
import { Problem } from "../logic/problem.js";
import { excerpt } from "../logic/sentences.js";
import { capital, plain } from "../logic/words.js";

const CONTEXT = 110; // letters on each side of a quotation

/** @type {Record<string, string>} */
const UNQUOTED = {
  template: "From the normal template.",
  phrasebook: "Standard wording: no quotation fits this finding.",
  prior: "From this patient's prior report.",
};

/** @template T @param {import("../state/session.js").Fetched<T>} value @param {string} waiting @param {(value: T) => import("../browser/dom.js").Children} show */
export function fetched(value, waiting, show) {
  if (value === undefined) return note(waiting);
  return value instanceof Problem ? h("p.problem", {}, value.message) : show(value);
}

/** @param {import("../state/session.js").Session} session @param {Sentence} sentence */
export function origin(session, { source, owner, checked, coded }) {
  const unsourced =
    owner === "reader" ? "A reader's own words." : "It repeats a reader's sentence, and changes with it.";
  return h(
    "section.origin",
    {},
    !checked && h("p.open", {}, "Nothing has checked this default. Your signature makes it your statement."),
    !coded && h("p.open", {}, "Not coded: it stays in the text, but no finding of the list names it."),
    !source || source.corpus in UNQUOTED
      ? note(source ? UNQUOTED[source.corpus] : unsourced)
      : [
          h("h3", {}, `From another patient's report · ${source.report_id}`),
          fetched(session.sourceReport(source.report_id), "Opening the report…", (sections) =>
            quotation(sections, source),
          ),
        ],
  );
}

/** @param {Record<string, string>} sections @param {Source} source */
function quotation(sections, source) {
  const [before, quoted, after] = excerpt(sections[source.section] ?? "", source, CONTEXT);
  const paragraphs = Object.entries(sections).map(
    ([name, text]) => text && h("p", {}, h("b", {}, capital(plain(name))), " ", text),
  );
  return h(
    "blockquote",
    { key: `${source.report_id} ${source.start}` },
    h("p", {}, before, h("mark", {}, quoted), after),
    h("details", {}, h("summary", {}, "The whole report"), paragraphs),
  );
}
