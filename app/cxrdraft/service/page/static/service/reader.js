// Who is reading: their sign-on or key, and their preferences.

import { $, ask } from "../browser/dom.js";
import { changed, tell } from "../browser/events.js";

const KEY = "cxrdraft.key";
const NOT_ACCEPTED = "That key was not accepted.";
const DEFAULTS = { template: "", length: "full", sensitivity: "normal", letters: "on" };

/** What GET /auth/me last said. While `locked`, the service refuses this browser. */
export const reader = {
  name: /** @type {string | null} */ (null),
  authenticated: false,
  can_sign: false,
  view_only: false,
  sign_on: false,
  locked: false,
};

export const storedKey = () => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);

/** @returns {Record<string, string>} */
export const credentials = () => (storedKey() ? { Authorization: `Bearer ${storedKey()}` } : {});

/** Whether the service knows this browser; undefined if it did not answer. */
export async function identify() {
  const response = await fetch("auth/me", { headers: credentials(), cache: "no-store" }).catch(() => null);
  const me = response?.ok ? await response.json() : {};
  const unlocks = reader.locked && me.authenticated;
  Object.assign(reader, response?.ok && { view_only: false }, me, unlocks && { locked: false });
  changed();
  if (unlocks) tell("unlocked");
  return me.authenticated;
}

/** The service does not know this browser: every patient leaves the screen. True once there is a key to try. */
export function refused() {
  reader.locked = true;
  tell("locked");
  return signOn(storedKey() ? NOT_ACCEPTED : "");
}

/** @type {Promise<boolean> | null} */
let asking = null;

/** Offer single sign-on and ask for a key. */
export function signOn(problem = "") {
  asking ??= (async () => {
    await identify();
    $("login").hidden = !reader.sign_on;
    $("login").setAttribute("href", `auth/login?${new URLSearchParams({ next: location.search })}`);
    let answer;
    do {
      answer = await ask("key", {}, answer ? NOT_ACCEPTED : problem);
      if (answer || reader.locked) forgetKey();
      if (answer) (answer.remember ? localStorage : sessionStorage).setItem(KEY, answer.key.trim());
    } while ((await identify()) === false && answer);
    asking = null;
    return Boolean(answer);
  })();
  return asking;
}

export function forgetKey() {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(KEY);
}

// Readers share workstations, so each name has its own.
const slot = () => `cxrdraft.preferences.${reader.name ?? ""}`;

/** @returns {typeof DEFAULTS} */
export const preferences = () => ({ ...DEFAULTS, ...JSON.parse(localStorage.getItem(slot()) ?? "{}") });

/** @param {Record<string, string>} chosen */
export const prefer = (chosen) => localStorage.setItem(slot(), JSON.stringify(chosen));
