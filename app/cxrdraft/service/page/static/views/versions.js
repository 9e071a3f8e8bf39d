// Who changed what, and the text of each version.

import { change } from "../actions/deciding.js";
import { button, h } from "../browser/dom.js";
import { personName, STATUS, time } from "../logic/words.js";
import { whatChanged } from "./alerts.js";
import { fetched } from "./source.js";

/** @typedef {import("../state/session.js").Session} Session */

/** Newest first, and then what was signed or last saved on the study's earlier drafts. @param {Session} session */
export function versions(session) {
  const { id, amends, earlier } = session.report;
  const isAmended = (/** @type {Version} */ one) => amends?.id === one.id && amends.version === one.version;
  const act = (/** @type {string} */ label, /** @type {Change} */ what) =>
    !session.locked && button(".small", label, () => change(session, what));
  return fetched(session.versions(), "Fetching the versions…", (all) => {
    const own = all.map((one, index) =>
      entry(
        one,
        isAmended(one),
        index > 0 && whatChanged(all[index - 1], one),
        index < all.length - 1 && act("Go back to this", { restore: one.version }),
      ),
    );
    const others = [earlier, amends, ...all.map((one) => one.amends)].flatMap((one) =>
      one && one.id !== id ? one : [],
    );
    const before = [...new Map(others.map((one) => [`${one.id} ${one.version}`, one])).values()].map(
      (which) =>
        fetched(session.version(which), "Fetching an earlier report…", (one) =>
          entry(
            one,
            isAmended(one),
            h("small", {}, "On an earlier draft of this study"),
            one.id === earlier?.id &&
              one.version === earlier.version &&
              act("Carry its edits over", { carry_over: one.id }),
          ),
        ),
    );
    return h("ol.versions", {}, own.reverse(), before);
  });
}

/** @param {Version} version @param {boolean} open @param {import("../browser/dom.js").Children[]} rest */
function entry({ id, version, status, author, created, text }, open, ...rest) {
  return h(
    "li",
    { key: `${id} ${version}` },
    h(
      "header",
      {},
      h(
        "strong",
        {},
        version ? [STATUS[status], " · ", h("bdi", {}, personName(author))] : "The first draft",
      ),
      h("small", {}, time(created)),
    ),
    ...rest,
    h(
      "details",
      { open },
      h("summary", {}, status === "draft" ? "Its text" : "The signed text"),
      h("blockquote.verbatim", {}, text),
    ),
  );
}
