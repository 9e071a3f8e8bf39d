// What one part of the page tells the others.

/** "changed": draw again. "locked" and "unlocked": the service refuses this browser, or no longer. */
/** @typedef {"changed" | "locked" | "unlocked"} Happening */

const bus = new EventTarget();

/** @param {Happening} what */
export const tell = (what) => void bus.dispatchEvent(new Event(what));

/** @param {Happening} what @param {() => void} listener */
export const when = (what, listener) => bus.addEventListener(what, listener);

export const changed = () => tell("changed");
