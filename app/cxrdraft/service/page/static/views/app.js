// The whole page: the bar, and under it the start page or an open report.

import { editPreferences, signOut } from "../actions/account.js";
import { showKeys } from "../actions/keys.js";
import { showWorklist } from "../actions/opening.js";
import { $, button, h, kbd } from "../browser/dom.js";
import { date, personName, STATUS } from "../logic/words.js";
import { reader, signOn, storedKey } from "../service/reader.js";
import { desk, viewer } from "../state/desk.js";
import { elsewhere } from "./alerts.js";
import { film } from "./film.js";
import { panel } from "./panel.js";
import { report } from "./report.js";
import { start } from "./start.js";
import { ordered } from "./worklist.js";

/** @typedef {import("../state/session.js").Session} Session */

export function app() {
  const { session } = desk;
  return [
    bar(session),
    h("div", { id: "elsewhere" }, !reader.locked && elsewhere(session)),
    session
      ? h(
          "main",
          { id: "reading", key: session.id, "data-paired": Boolean(viewer.panes[1].film) },
          film(session),
          report(session),
          panel(session),
        )
      : start(),
  ];
}

/** @param {Session | null} session */
function bar(session) {
  const known = reader.name || storedKey();
  return h(
    "header",
    { id: "bar" },
    button(
      ".brand",
      [h("img", { src: "assets/icon.svg", alt: "", width: 22, height: 22 }), "cxrdraft"],
      showWorklist,
    ),
    session && patient(session),
    h(
      "nav",
      {},
      button(".quiet", ["Worklist", kbd("W")], showWorklist),
      button(".quiet", ["Open", kbd("O")], () => $("files").click()),
      button(".quiet", ["Keys", kbd("?")], showKeys),
      button(".quiet", "Preferences", editPreferences),
      h(
        "span",
        { id: "reader" },
        reader.name && h("bdi", {}, personName(reader.name)),
        known
          ? button(".quiet", storedKey() ? "Forget key" : "Sign out", signOut)
          : reader.sign_on && button(".quiet", "Sign on", signOn),
      ),
    ),
  );
}

/** @param {Session} session */
function patient({ report: { patient, urgent, status, superseded, order }, sample }) {
  const facts =
    patient && !sample
      ? [
          patient.patient_id && `ID ${patient.patient_id}`,
          patient.sex,
          patient.birth_date && `Born ${date(patient.birth_date)}`,
          patient.accession && `Accession ${patient.accession}`,
          patient.study_date && `Study ${date(patient.study_date)}`,
        ]
      : [];
  return h(
    "div",
    { id: "patient" },
    h(
      "div",
      {},
      h("h1", {}, h("bdi", {}, sample ? "Sample film" : personName(patient?.patient_name) || "Unnamed film")),
      ordered(order?.priority),
      urgent && h("span.badge.urgent", {}, "Urgent"),
      h(
        "span.badge",
        { "data-status": superseded ? "superseded" : status },
        superseded ? "Superseded" : STATUS[status],
      ),
    ),
    h(
      "div",
      {},
      facts.filter(Boolean).map((fact) => h("bdi.fact", {}, fact)),
    ),
  );
}

/** @param {Record<string, [string, string, unknown][]>} groups */
export function help(groups) {
  return Object.entries(groups).map(([name, rows]) =>
    h(
      "section",
      {},
      h("h3", {}, name),
      h(
        "dl",
        {},
        rows.map(([keys, what]) => [
          h(
            "dt",
            {},
            keys.split(" ").map((key) => h("kbd", {}, key)),
          ),
          h("dd", {}, what),
        ]),
      ),
    ),
  );
}
