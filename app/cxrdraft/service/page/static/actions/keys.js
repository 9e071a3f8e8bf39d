// The keyboard: one table, which is also the help.

import { $, attempt, dialogIsOpen, dropFocus, targetOf } from "../browser/dom.js";
import { keyName } from "../logic/keys.js";
import { preferences, reader } from "../service/reader.js";
import { desk, viewer } from "../state/desk.js";
import { FIRST_OFFER_KEY } from "../state/evidence.js";
import { choose, choosePanel, stepPlace, stepRow } from "./choosing.js";
import { answer, cycle, measure, toggle, toggleUrgent, undo } from "./deciding.js";
import { addFinding } from "./finder.js";
import { copy, signAndGoOn } from "./finishing.js";
import { flip, openNext, showWorklist } from "./opening.js";
import { add, edit, move, remove, take } from "./writing.js";

/** @typedef {(session: import("../state/session.js").Session) => unknown} Action */
/** The keys as shown, what they do, and each key's action. @template A @typedef {[string, string, Record<string, A>][]} Table */

const CHANGES = ["new", "unchanged", "improved", "worse", "resolved"];
/** @type {Record<string, Point>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {number} first @param {Action[]} actions */
const digits = (first, actions) =>
  Object.fromEntries(actions.map((action, index) => [first + index, action]));
/** @param {string} value @returns {Action} */
const side = (value) => (session) => toggle(session, "side", value);

/** @type {Table<() => unknown>} */
const ANYWHERE = [
  ["G", "Go to the next study without signing", { g: openNext }],
  ["W", "Worklist, and back", { w: flip }],
  ["/", "Search the worklist", { "/": search }],
  ["O", "Open files", { o: () => $("files").click() }],
  ["?", "These keys", { "?": showKeys }],
];

// Signing is on no letter, because dictation that misses its field arrives here as letters.
/** @type {Record<string, Table<Action>>} */
export const KEYS = {
  Report: [
    ["F8", "Sign, and open the next study (also Ctrl+Enter)", { F8: signAndGoOn }],
    ["↓ ↑", "Next or previous line", { ArrowDown: (s) => stepRow(s, 1), ArrowUp: (s) => stepRow(s, -1) }],
    ["Enter", "Edit it", { Enter: edit, e: edit }],
    ["A", "Write after it", { a: add }],
    ["J", "Write a recommendation", { j: (s) => add(s, "recommendations") }],
    ["X", "Remove it", { x: remove, Delete: remove }],
    ["Alt ↓ ↑", "Move it", { "Alt+ArrowDown": (s) => move(s, 1), "Alt+ArrowUp": (s) => move(s, -1) }],
    [
      "6–9",
      "Take another wording",
      digits(
        FIRST_OFFER_KEY,
        [0, 1, 2, 3].map((index) => (s) => take(s, index)),
      ),
    ],
    ["!", "Urgent, or not", { "!": toggleUrgent }],
    ["U", "Undo", { u: undo }],
    ["C", "Copy the report", { c: copy }],
    ["D", "What was removed or left out", { d: (s) => choosePanel(s, "removed") }],
    ["Esc", "Choose nothing", { Escape: chooseNothing }],
  ],
  Findings: [
    ["Y N", "Answer the marked question", { y: (s) => answer(s, "present"), n: (s) => answer(s, "absent") }],
    ["Q", "It cannot be assessed", { q: (s) => answer(s, "not_assessed") }],
    ["L R B", "Yes: left, right, both sides", { l: side("left"), r: side("right"), b: side("bilateral") }],
    [
      "1–5",
      "New, unchanged, improved, worse, resolved",
      digits(
        1,
        CHANGES.map((value) => (s) => toggle(s, "change", value)),
      ),
    ],
    [
      "Z S K",
      "Next zone, size, kind",
      { z: (s) => cycle(s, "level"), s: (s) => cycle(s, "size"), k: (s) => cycle(s, "kind") },
    ],
    ["#", "Give a measurement", { "#": measure }],
    ["F", "Add a finding", { f: addFinding }],
    ["P", "The prior report", { p: (s) => choosePanel(s, "prior") }],
  ],
  Film: [
    ["M", "The study's next film", { m: () => viewer.step() }],
    ["T", "Two films side by side, or one", { t: () => viewer.pair() }],
    [
      "+ −",
      "Zoom",
      { "+": () => viewer.zoom(1.4), "=": () => viewer.zoom(1.4), "-": () => viewer.zoom(1 / 1.4) },
    ],
    [".", "Actual pixels", { ".": () => viewer.actualSize() }],
    ["]", "Rotate", { "]": () => viewer.turn() }],
    ["0", "Reset the view", { 0: () => viewer.reset() }],
    ["I", "Invert", { i: () => viewer.invert() }],
    ["H", "Hide or show the marks", { h: () => viewer.toggleMarks() }],
    ["V", "Choose places with the arrows; Shift pans", { v: (s) => stepPlace(s, [0, 0]) }],
  ],
  "While typing": [
    ["Enter", "Next line, or split this one. On an empty one, stop", {}],
    ["Tab", "Take the offered sentence", {}],
    ["↓ ↑", "Another offer, or another line", {}],
    ["Esc", "Close the offers; then leave the line as it was", {}],
  ],
  Studies: ANYWHERE,
};

export function showKeys() {
  /** @type {HTMLDialogElement} */ ($("help")).showModal();
}

function search() {
  if (desk.reading) showWorklist();
  $("search")?.focus();
}

/** @param {import("../state/session.js").Session} session */
function chooseNothing(session) {
  dropFocus();
  choose(session, {});
}

/** @param {number} by */
function stepWorklist(by) {
  const links = [...$("start").querySelectorAll("a")];
  links[Math.max(0, links.indexOf(/** @type {HTMLAnchorElement} */ (document.activeElement)) + by)]?.focus();
}

/** @template A @param {Table<A>} table @param {string} name */
const lookUp = (table, name) => table.find(([, , keys]) => Object.hasOwn(keys, name))?.[2][name];

/** What a press asks for; nothing if it is the browser's. @param {KeyboardEvent} event */
function actionFor(event) {
  const target = targetOf(event);
  const { session } = desk;
  // A dialog's field keeps the focus for a moment after the dialog has closed.
  const typing = target.matches("textarea, input:not([type=range])") && !target.closest("dialog");
  const name = keyName(event, { typing, letters: Boolean(preferences().letters) });
  const arrow = name && ARROWS[name];
  if (
    !name ||
    (name === "Enter" && target.matches("a, button, summary")) ||
    (arrow && target.matches("input"))
  )
    return;
  if (!session) return arrow?.[1] ? () => stepWorklist(Number(arrow[1])) : lookUp(ANYWHERE, name);
  if (arrow && target.matches(".stage")) {
    return event.shiftKey
      ? () => viewer.pan(-60 * arrow[0], -60 * arrow[1])
      : () => stepPlace(session, arrow);
  }
  const action = lookUp(Object.values(KEYS).flat(), name);
  return action && (() => action(session));
}

/** @param {KeyboardEvent} event */
export function pressed(event) {
  const action =
    !event.defaultPrevented && !event.isComposing && !dialogIsOpen() && !reader.locked && actionFor(event);
  if (!action) return;
  event.preventDefault();
  attempt(action);
}
