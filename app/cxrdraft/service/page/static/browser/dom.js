// Building the page with Preact. Strings only ever become text nodes or attribute values.

import { Problem } from "../logic/problem.js";
import { createElement } from "../vendor/preact.js";

/** @typedef {import("../vendor/preact.js").ComponentChildren} Children */

/** @param {string} id */
export const $ = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {Event} event */
export const targetOf = (event) => /** @type {HTMLInputElement} */ (event.target);

/** An element from "tag.class.class". @param {string} name @param {Record<string, unknown>} props @param {Children[]} children */
export function h(name, props = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  return createElement(tag, { class: classes.join(" ") || undefined, ...props }, ...children);
}

/** @param {string} key */
export const kbd = (key) => h("kbd", { "aria-hidden": true }, key);

/** @param {Children[]} words */
export const note = (...words) => h("p.muted", {}, ...words);

/** Do something for the reader, and show what goes wrong. @param {() => unknown} act */
export async function attempt(act) {
  try {
    await act();
  } catch (error) {
    toast(Problem.from(error).message, true);
  }
}

/** @param {string} classes @param {Children} label @param {() => unknown} act @param {Record<string, unknown>} props */
export function button(classes, label, act, props = {}) {
  return h(`button${classes}`, { type: "button", onClick: () => attempt(act), ...props }, label);
}

let fading = 0;

/** A passing message. A problem stays longer. @param {string} message */
export function toast(message, problem = false) {
  $("toast").textContent = message;
  $("toast").className = problem ? "shown problem" : "shown";
  clearTimeout(fading);
  fading = setTimeout(() => $("toast").classList.remove("shown"), problem ? 7000 : 2200);
}

/** A problem with one report must not hang over the next. */
export function dismissProblem() {
  if ($("toast").matches(".problem")) $("toast").classList.remove("shown");
}

/** Say to a screen reader what others see happen. @param {string} message */
export function announce(message) {
  $("spoken").textContent = message;
}

export const dialogIsOpen = () => Boolean(document.querySelector("dialog[open]"));

export const dropFocus = () => /** @type {HTMLElement | null} */ (document.activeElement)?.blur();

/**
 * Show a dialog and wait for its form's fields; null if it is cancelled.
 * @param {string} id @param {Record<string, string>} filled @returns {Promise<Record<string, string> | null>}
 */
export function ask(id, filled = {}, problem = "") {
  const dialog = /** @type {HTMLDialogElement} */ ($(id));
  const [form] = dialog.getElementsByTagName("form");
  for (const [name, value] of Object.entries(filled)) {
    const field = /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
    if (field.type === "checkbox") field.checked = Boolean(value);
    else field.value = value;
  }
  dialog.querySelector(".problem")?.replaceChildren(problem);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    const closed = () => {
      const fields = [...new FormData(form)].map(([name, value]) => [name, String(value)]);
      resolve(dialog.returnValue === "ok" ? Object.fromEntries(fields) : null);
      form.reset();
    };
    dialog.addEventListener("close", closed, { once: true });
  });
}
