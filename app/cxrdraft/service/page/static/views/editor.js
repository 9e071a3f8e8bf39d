// Where a reader types: a line of the report with its offers, and the fields.

import {
  awaitsOffers,
  closeOffers,
  stepOffer,
  takeFirstOffer,
  takeOffer,
  typeInLine,
} from "../actions/suggesting.js";
import { cancelTyping, editNeighbour, splitLine, typeInField } from "../actions/writing.js";
import { attempt, h, kbd, targetOf } from "../browser/dom.js";
import { fieldOf } from "../logic/changes.js";
import { capital } from "../logic/words.js";

/** @typedef {import("../state/session.js").Session} Session */

const PLACEHOLDERS = {
  indication: "None given",
  comparison: "None",
  technique: "Not given",
  addendum: "What has to be added to the signed report",
};
const ONE_ROW_PX = 30;

/** A box that is as tall as its words, which the style sheet lays out behind it. @param {string} value @param {Record<string, unknown>} props */
const box = (value, props) =>
  h("span.grows", { "data-text": value }, h("textarea", { rows: 1, value, ...props }));

/** @param {Session} session */
export function editor(session) {
  const { offers, index } = session.suggested;
  const option = (/** @type {Sentence} */ { text }, /** @type {number} */ at) =>
    h(
      "li",
      {
        id: `offer-${at}`,
        role: "option",
        "aria-selected": at === index,
        onClick: () => attempt(() => takeOffer(session, at)),
      },
      h("span", {}, text),
      at === index && kbd("Tab"),
    );
  return h(
    "li.line.editing",
    { key: "editor" },
    box(session.typing?.text ?? "", {
      id: "editor",
      maxLength: 20000,
      placeholder: "Type, dictate or paste",
      "aria-label": "Sentence",
      "aria-autocomplete": "list",
      "aria-controls": "offers",
      "aria-activedescendant": offers.length ? `offer-${index}` : undefined,
      onInput: (/** @type {Event} */ event) => typeInLine(session, targetOf(event).value),
      onKeyDown: (/** @type {KeyboardEvent} */ event) => {
        const action =
          !event.isComposing && !event.ctrlKey && !event.metaKey && !event.altKey && inLine(session, event);
        if (!action) return;
        event.preventDefault();
        attempt(action);
      },
    }),
    offers.length > 0 &&
      h("ul", { id: "offers", role: "listbox", "aria-label": "Offered sentences" }, offers.map(option)),
  );
}

/** @param {Session} session @param {KeyboardEvent} event */
function inLine(session, event) {
  const { key, shiftKey, repeat } = event;
  const { value, selectionStart, selectionEnd, offsetHeight } = targetOf(event);
  const offered = session.suggested.offers.length > 0;
  const by = { ArrowUp: -1, ArrowDown: 1 }[key];
  if (key === "Enter") return () => splitLine(session, selectionEnd ?? value.length);
  if (key === "Escape") return () => (offered ? closeOffers(session) : cancelTyping(session));
  if (key === "Backspace") return !value && !repeat && (() => editNeighbour(session, -1));
  if (shiftKey) return false;
  if (key === "Tab" && offered) return () => takeOffer(session);
  if (key === "Tab") return awaitsOffers(session) && (() => takeFirstOffer(session));
  if (!by) return false;
  if (offered) return () => stepOffer(session, by);
  const atEdge = offsetHeight < ONE_ROW_PX || (by < 0 ? selectionEnd === 0 : selectionStart === value.length);
  return atEdge && (() => editNeighbour(session, by));
}

/** @param {Session} session @param {FieldName} name */
export function field(session, name) {
  const { typing, report } = session;
  const typed = typing?.field === name;
  const onKeyDown = (/** @type {KeyboardEvent} */ event) => {
    if (!["Enter", "Escape"].includes(event.key) || event.isComposing || event.ctrlKey || event.metaKey)
      return;
    event.preventDefault();
    if (typed && event.key === "Escape") cancelTyping(session);
    targetOf(event).blur();
  };
  return h(
    "div.field",
    { key: name },
    h("label", { for: name }, capital(name)),
    box(typed ? typing.text : fieldOf(report, name), {
      id: name,
      maxLength: 2000,
      placeholder: PLACEHOLDERS[name],
      readOnly: Boolean(session.locked) && !typed,
      onInput: (/** @type {Event} */ event) => typeInField(session, name, targetOf(event).value),
      onKeyDown,
    }),
  );
}
