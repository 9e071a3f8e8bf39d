// The dialog in which a reader finds a finding that the draft lacks.

import { $, ask, h } from "../browser/dom.js";
import { clamp } from "../logic/geometry.js";
import { matches } from "../logic/search.js";
import { STATES } from "../logic/words.js";
import { catalogue, title } from "../service/catalogue.js";
import { render } from "../vendor/preact.js";
import { settle } from "./deciding.js";
import { finishTyping } from "./writing.js";

/** @param {import("../state/session.js").Session} session */
export async function addFinding(session) {
  if (session.locked) throw new Error(session.locked);
  finishTyping(session);
  const input = /** @type {HTMLInputElement} */ ($("finding-search"));
  let found = matches(catalogue, "");
  let active = 0;
  const option = (
    /** @type {{name: string, kind?: string}} */ { name, kind },
    /** @type {number} */ index,
  ) => {
    const state = session.finding(name)?.state;
    const take = () => {
      active = index;
      /** @type {HTMLDialogElement} */ ($("finder")).close("ok");
    };
    return h(
      "li",
      { id: `found-${index}`, role: "option", "aria-selected": index === active, onClick: take },
      h("span", {}, title(name), kind && `: ${kind}`),
      h("small", {}, !kind && state && STATES[state]),
    );
  };
  const show = (/** @type {number} */ index) => {
    found = matches(catalogue, input.value);
    active = clamp(index, 0, Math.max(0, found.length - 1));
    render(found.map(option), $("found"));
    $("none-found").hidden = found.length > 0;
    input.setAttribute("aria-activedescendant", found.length ? `found-${active}` : "");
    $(`found-${active}`)?.scrollIntoView({ block: "nearest" });
  };
  input.oninput = () => show(0);
  input.onkeydown = (event) => {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    show(active + by);
  };
  show(0);
  if (!(await ask("finder")) || !found[active]) return;
  const { name, kind } = found[active];
  settle(session, { finding: name, key: name }, { state: "present", kind });
}
