// What is on the screen: the start page, or one report with its films.

import { Viewer } from "../viewer/viewer.js";

export const desk = {
  /** The last report opened; it outlives a visit to the start page. @type {import("./session.js").Session | null} */
  last: null,
  reading: false,
  /** What is being waited for. @type {Wanted | null} */
  opening: null,
  /** What could not be opened. @type {{wanted: Wanted, problem: import("../logic/problem.js").Problem} | null} */
  failure: null,
  /** The report on the screen. */
  get session() {
    return this.reading ? this.last : null;
  },
};

export const viewer = new Viewer();
