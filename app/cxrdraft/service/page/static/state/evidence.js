// What the film says for what is chosen: the places to mark, and the sentences to offer.

import { regionAt, regionsFor } from "../logic/marks.js";
import { MOST_OFFERS } from "./session.js";

/** @typedef {import("./session.js").Session} Session */

export const FIRST_OFFER_KEY = 6;

/** The sentence of the evidence that says what this row does, in the same words if there is one. @param {Session} session @param {Row} [row] */
function twin(session, row) {
  if (!row?.sentence) return undefined;
  const { section, sentence } = row;
  const all = session.evidence()?.sections[section] ?? [];
  const says = (/** @type {Sentence} */ { affirms, denies }) => `${affirms.toSorted()} ${denies.toSorted()}`;
  const speaks = sentence.affirms.length + sentence.denies.length > 0;
  return (
    all.find(({ text }) => text === sentence.text) ??
    all.find((other) => speaks && says(other) === says(sentence))
  );
}

/** The stored report says where, and the film how strongly. @param {Session} session @returns {Marks} */
export function marks(session) {
  const { chosen, row, typing, suggested } = session;
  if (typing) return { regions: [suggested.offers[suggested.index]?.region ?? []].flat() };
  if (chosen.place) return { regions: [regionAt(chosen.place)] };
  const finding = session.finding(session.targets.shown?.finding);
  const regions = regionsFor(row, finding);
  const faint = Boolean(row?.sentence && !row.sentence.affirms.length);
  const evidence = regions.length ? session.evidence() : undefined;
  const fresh = faint ? twin(session, row) : evidence?.findings.find(({ name }) => name === finding?.name);
  // Today's model may not be the one that made the draft, and its map is then no evidence for it.
  const same =
    evidence?.versions.model === session.report.versions.model && fresh?.region?.image === regions[0].image;
  return { regions, faint, map: same ? fresh?.patch_map : null };
}

/** What the digit keys take: other wordings of the chosen line, or sentences for the chosen place. @param {Session} session */
export function choices(session) {
  const { chosen, row, report } = session;
  if (session.locked || session.outbox.changes.length || session.typing) return [];
  // Another wording would lose what the reader's own words add.
  const same = row?.sentence?.source ? twin(session, row) : undefined;
  const all = chosen.place ? session.offersAt(chosen.place) : same && [same, ...(same.alternatives ?? [])];
  const said = report.sections[row?.section ?? "findings"].map(({ text }) => text);
  return Array.isArray(all) ? all.filter(({ text }) => !said.includes(text)).slice(0, MOST_OFFERS) : [];
}
