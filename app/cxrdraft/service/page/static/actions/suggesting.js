// Whole sentences from real reports, offered for the words that a reader has begun.

import { changed } from "../browser/events.js";
import { matches, unfinished } from "../logic/sentences.js";
import { newLine } from "./writing.js";

/** @typedef {import("../state/session.js").Session} Session */

const PAUSE_MS = 120;
// On an empty line, a second Tab would put a mere guess in the report. lab/studies/keys.py counts likewise.
const FEWEST_LETTERS = 1;

let timer = 0;
/** The words that offers have yet to come for. @type {Typing | null} */
let awaited = null;

/** @param {Session} session @param {string} text */
export function typeInLine(session, text) {
  if (!session.typing?.section) return;
  const typing = { ...session.typing, text };
  const { begun } = unfinished(text);
  const wanted = begun.length >= FEWEST_LETTERS && typing.section !== "recommendations";
  session.typing = typing;
  awaited = wanted ? typing : null;
  // Until new offers come, Tab must not put one that was meant for other words in place of these.
  const offers = session.suggested.offers.filter((offer) => wanted && matches(offer.text, begun));
  session.suggested = { offers, index: 0 };
  changed();
  clearTimeout(timer);
  if (wanted) timer = setTimeout(() => suggest(session, typing, begun), PAUSE_MS);
}

/** Typing goes on whether or not offers come. @param {Session} session @param {Typing} typing @param {string} text */
async function suggest(session, typing, text) {
  if (session.typing !== typing) return;
  const offers = await session.offers({ text, ...(typing.was && { replacing: typing.was }) }).catch(() => []);
  if (session.typing !== typing) return;
  awaited = null;
  session.suggested = { offers, index: 0 };
  changed();
}

/** @param {Session} session */
export const awaitsOffers = ({ typing }) => typing !== null && typing === awaited;

/** For a Tab that is quicker than the offers. @param {Session} session */
export async function takeFirstOffer(session) {
  const { typing } = session;
  if (!typing) return;
  clearTimeout(timer);
  await suggest(session, typing, unfinished(typing.text).begun);
  if (session.typing === typing && session.suggested.offers.length) takeOffer(session);
}

/** @param {Session} session @param {number} by */
export function stepOffer({ suggested }, by) {
  suggested.index = (suggested.index + by + suggested.offers.length) % suggested.offers.length;
  changed();
}

/** @param {Session} session */
export function closeOffers(session) {
  session.suggested = { offers: [], index: 0 };
  changed();
}

/** The offer takes the place of the sentence that was begun. @param {Session} session */
export function takeOffer(session, index = session.suggested.index) {
  const { typing, suggested } = session;
  if (!typing) return;
  session.typing = { ...typing, text: unfinished(typing.text).done.join("\n") };
  newLine(session, suggested.offers[index]);
}
