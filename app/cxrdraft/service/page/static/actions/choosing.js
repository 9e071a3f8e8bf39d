// Choosing what to look at. None of this changes the report.

import { $, dropFocus, toast } from "../browser/dom.js";
import { changed } from "../browser/events.js";
import { clamp, onScreen } from "../logic/geometry.js";
import { PLACE_SIZE } from "../logic/marks.js";
import { subjectOf } from "../logic/rows.js";
import { viewer } from "../state/desk.js";

/** @typedef {import("../state/session.js").Session} Session */

/** @param {Session} session @param {Chosen} chosen */
export function choose(session, chosen) {
  session.chosen = chosen;
  changed();
  $("detail")?.scrollTo(0, 0);
  if (session.typing) return;
  const current = /** @type {HTMLElement | null} */ (document.querySelector(".line[aria-current=true]"));
  if (current) current.focus();
  else if (document.activeElement?.matches(".line")) dropFocus();
}

/** @param {Session} session @param {Row} row */
export const chooseRow = (session, { key, question }) =>
  choose(session, question ? { subject: subjectOf(question) } : { row: key });

/** @param {Session} session @param {string} finding */
export function chooseFinding(session, finding) {
  choose(session, {
    subject: session.open.find((open) => open.finding === finding) ?? { finding, key: finding },
  });
}

/** Open a tab of the panel, or close it again. @param {Session} session @param {Chosen["panel"]} panel */
export function choosePanel(session, panel) {
  if (panel === "prior" && !session.prior) return toast("No prior study was found");
  choose(session, session.chosen.panel === panel ? {} : { panel });
}

/** @param {Session} session @param {number} by */
export function stepRow(session, by) {
  const { rows, row, chosen } = session;
  const index = rows.findIndex(({ key }) => key === row?.key);
  // From the gap that a removed sentence has left, the next row is the one now in its place.
  const from = index >= 0 ? index : (chosen.gap ?? 0) - (by > 0 ? 1 : 0);
  const next = rows.at((from + by) % rows.length);
  if (next) chooseRow(session, next);
}

/** Choose the next place on the film in a direction, or its middle to begin with. @param {Session} session @param {Point} direction */
export function stepPlace({ chosen: { place } }, [right, down]) {
  const { film, stage } = viewer.main;
  if (!film) return;
  stage.focus();
  const [x, y] = place ? onScreen([place.x, place.y], film) : [0.5, 0.5];
  viewer.pick(viewer.main, [clamp(x + right * PLACE_SIZE, 0, 1), clamp(y + down * PLACE_SIZE, 0, 1)]);
}
