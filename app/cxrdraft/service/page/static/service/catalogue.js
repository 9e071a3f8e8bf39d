// The findings that a reader can report, as the service lists them.

import { capital, plain } from "../logic/words.js";
import { requestJson } from "./api.js";

/** @type {Catalogue} */
export const catalogue = {};

/** @type {Promise<Catalogue> | null} */
let loading = null;

export async function loadCatalogue() {
  loading ??= requestJson("page/catalogue").catch((problem) => {
    loading = null;
    throw problem;
  });
  Object.assign(catalogue, await loading);
}

/** @param {string} name */
export const wordsFor = (name) => catalogue[name]?.words ?? plain(name);

/** @param {string} name */
export const title = (name) => capital(wordsFor(name));
