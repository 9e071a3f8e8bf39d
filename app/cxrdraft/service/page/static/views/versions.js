// Who changed what, and the text of each version.

import { change } from "../actions/deciding.js";
import { button, h } from "../browser/dom.js";
import { personName, STATUS, time } from "../logic/words.js";
import { whatChanged } from "./alerts.js";
import { fetched } from "./source.js";

/** @typedef {import("../state/session.js").Session} Session */

/** @param {Session} session */
export function versions(session) {
  return fetched(session.versions(), "Fetching the versions…", (all) => {
    const replaced = [session.report, ...all].find(
      ({ amends }) => amends && amends.id !== session.id,
    )?.amends;
    const amended = session.report.amends;
    const entries = all.map((one, index) =>
      entry(
        one,
        amended?.id === one.id && amended.version === one.version,
        index > 0 && whatChanged(all[index - 1], one),
        !session.locked &&
          index < all.length - 1 &&
          button(".small", "Go back to this", () => change(session, { restore: one.version })),
      ),
    );
    return h(
      "ol.versions",
      {},
      entries.reverse(),
      replaced &&
        fetched(session.version(replaced), "Fetching the signed report…", (one) =>
          entry(one, true, h("small", {}, "On an earlier draft of this study")),
        ),
    );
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
