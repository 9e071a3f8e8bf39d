// The panel beside the report: whatever is chosen, with its source, its details and its reasons.

import { choose, choosePanel } from "../actions/choosing.js";
import { capture, download } from "../actions/finishing.js";
import { putBack, take } from "../actions/writing.js";
import { $, button, h, kbd, note } from "../browser/dom.js";
import { capital, date } from "../logic/words.js";
import { choices, FIRST_OFFER_KEY } from "../state/evidence.js";
import { findingCard, findingsList } from "./findings.js";
import { fetched, origin } from "./source.js";
import { versions } from "./versions.js";

/** @typedef {import("../state/session.js").Session} Session */

const FORMATS = { sr: "DICOM SR", fhir: "FHIR", hl7: "HL7" };
const REASONS = {
  unsupported: "Similar, but not supported by this film",
  contradiction: "Contradicts a better sentence",
};
const LEGEND = {
  quoted: "A radiologist wrote it about another patient",
  standard: "Standard wording, where no quotation fits",
  unchecked: "A default in brackets. Look for yourself",
  reader: "A reader's words, which are never changed",
};

/** @param {Session} session */
export function panel(session) {
  const { chosen, prior } = session;
  /** @param {Chosen["panel"]} name @param {string} label */
  const tab = (name, label) =>
    button(".quiet.small", label, () => (name ? choosePanel(session, name) : choose(session, {})), {
      "aria-pressed": chosen.panel === name,
    });
  return h(
    "aside",
    { id: "panel", "aria-label": "Details" },
    h(
      "header",
      {},
      h(
        "span",
        {},
        tab(undefined, "Findings"),
        prior && tab("prior", "Prior"),
        tab("removed", "Removed"),
        tab("versions", "Versions"),
      ),
      h("button.quiet.small", { popovertarget: "exports" }, "Export"),
      exportsMenu(session),
    ),
    h("div", { id: "detail", tabIndex: 0 }, body(session)),
  );
}

/** @param {Session} session */
function exportsMenu(session) {
  return h(
    "div",
    { id: "exports", popover: "auto", onClick: () => $("exports").hidePopover() },
    Object.entries(FORMATS).map(([format, name]) =>
      button(".quiet", `Download ${name}`, () => download(session, format)),
    ),
    session.study && button(".quiet", "Send the marked film to the PACS", () => capture(session)),
  );
}

/** The source comes first, so that it is in view however small the screen. @param {Session} session */
function body(session) {
  const { chosen, row, typing, suggested } = session;
  const { shown } = session.targets;
  const offer = suggested.offers[suggested.index];
  if (offer) return origin(session, offer);
  if (chosen.panel) return { prior: priorReport, removed, versions }[chosen.panel](session);
  if (chosen.place) return place(session, chosen.place);
  if (typing || !(row || shown)) return [findingsList(session), cleared(session), legend()];
  const { sentence } = row ?? {};
  return [
    sentence && origin(session, sentence),
    shown ? findingCard(session, shown) : sentence && findingsList(session, sentence.denies),
    offered(session, "Other wordings"),
  ];
}

function legend() {
  const entry = (/** @type {[string, string]} */ [mark, meaning]) => [
    h("dt.mark", { "data-mark": mark }, mark),
    h("dd", {}, meaning),
  ];
  return h(
    "section.legend",
    {},
    h("h3", {}, "Whose line is it?"),
    h("dl", {}, Object.entries(LEGEND).map(entry)),
  );
}

/** @param {Session} session @param {string} label */
function offered(session, label) {
  const all = choices(session).map(({ text }, index) =>
    h(
      "li",
      {},
      button(".offer", [kbd(String(FIRST_OFFER_KEY + index)), h("span", {}, text)], () =>
        take(session, index),
      ),
    ),
  );
  return all.length > 0 && h("section", {}, h("h3", {}, label), h("ol.offers", {}, all));
}

/** @param {Session} session @param {Place} where */
function place(session, where) {
  if (session.locked) return note(session.locked);
  const list = () =>
    offered(session, "Choose one to add it to the report") || note("No further sentence fits this place.");
  return [
    h("h2", {}, "What others wrote about such a place"),
    fetched(session.offersAt(where), "Searching the reports…", list),
  ];
}

/** @param {Session} session */
function priorReport({ prior }) {
  return [
    h("h2", {}, prior?.date ? `Prior study of ${date(prior.date)}` : "Prior study"),
    prior?.text ? h("blockquote.verbatim", {}, prior.text) : note("No report of it was found."),
  ];
}

/** Lines of the draft that the reader's edits made untrue or needless. @param {Session} session */
function cleared(session) {
  const all = session.report.removed.map((line) =>
    h(
      "li",
      {},
      h("del", {}, line.text),
      h("small", {}, capital(line.reason)),
      !session.locked && button(".quiet.small", "Put back", () => putBack(session, line)),
    ),
  );
  return all.length > 0 && h("section", {}, h("h3", {}, "Removed from the draft"), h("ul.left-out", {}, all));
}

/** @param {Session} session */
function removed(session) {
  const groups = Object.entries(REASONS).map(([reason, label]) => {
    const some = session.report.dropped.filter((one) => one.reason === reason);
    const items = some.map(({ text, detail }) =>
      h("li", {}, h("span", {}, text), h("small", {}, capital(detail))),
    );
    return some.length > 0 && h("section", {}, h("h3", {}, label), h("ul.left-out", {}, items));
  });
  return [cleared(session) || note("No line of the draft has been removed."), groups];
}
