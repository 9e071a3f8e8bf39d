// Taking a report off the page: signing, copying, downloading, and sending its picture to the PACS.

import { $, ask, toast } from "../browser/dom.js";
import { changed } from "../browser/events.js";
import { copyText, saveFile } from "../browser/transfer.js";
import { fieldOf } from "../logic/changes.js";
import { changedParts, whose } from "../logic/differences.js";
import { Problem } from "../logic/problem.js";
import { shortcomings } from "../logic/rows.js";
import { listed, personName } from "../logic/words.js";
import { reportPath, request } from "../service/api.js";
import { reader } from "../service/reader.js";
import { desk } from "../state/desk.js";
import { nextStudy } from "../state/worklist.js";
import { choose } from "./choosing.js";
import { LOOK_MS, open, showWorklist } from "./opening.js";
import { finishTyping, typeInField } from "./writing.js";

/** @typedef {import("../state/session.js").Session} Session */

/** Refuse to go on with anything but what the service holds, and the reader has seen. @param {Session} session */
function requireSeen({ outbox }) {
  if (outbox.changes.length) throw new Error("Your last change is not saved yet.");
  if (outbox.shown.superseded) throw new Error(outbox.shown.superseded.message);
  if (outbox.lastSeen && whose(outbox.lastSeen) !== whose(outbox.shown))
    throw new Error("The patient's details have been corrected. Read them first.");
  if (outbox.lastSeen) throw new Problem("stale", "", 412);
}

/** The same, of the newest version. A template that is only on the screen is saved first. @param {Session} session */
async function requireNewest(session) {
  const { outbox } = session;
  finishTyping(session);
  if (outbox.laidOut && !outbox.changes.length && !reader.view_only) outbox.add({ restore: 0 });
  await outbox.send();
  if (!outbox.changes.length) await outbox.refresh();
  requireSeen(session);
}

/** Sign what is on the screen, and open the next study. @param {Session} session */
export async function signAndGoOn(session) {
  if (session.signing) return;
  session.signing = true;
  try {
    if (!(await sign(session)) || !session.study) return;
    const study = await nextStudy(session.study);
    if (desk.session !== session) return;
    if (study) open({ study }, { afterSigning: true });
    else showWorklist();
  } finally {
    session.signing = false;
  }
}

/** @param {Session} session */
async function sign(session) {
  const { outbox } = session;
  if (!reader.can_sign)
    throw new Error("Only a named reader can sign. Sign on with your own account or key.");
  if (session.films === "loading") throw new Error("The film is not on the screen yet.");
  if (performance.now() < session.signableAt) {
    session.signableAt = performance.now() + LOOK_MS;
    throw new Error("Not signed: this is the next patient. Read the film first.");
  }
  finishTyping(session);
  const seen = session.report;
  await outbox.send();
  // A corrected patient or a cancelled order makes no new version, so the service would not object.
  if (!outbox.changes.length) await outbox.refresh();
  requireSeen(session);
  const { report } = session;
  if (desk.session !== session) return false;
  if (report.status !== "draft") throw new Error("This report is signed. To correct it, choose Amend.");
  if (report.order?.cancelled && !seen.order?.cancelled)
    throw new Error("Not signed: the order has just been cancelled.");
  const unseen = changedParts(seen, report).map((part) => part.toLowerCase());
  if (unseen.length)
    throw new Error(`Saved, and the ${listed(unseen)} changed to follow. Read the report, then sign.`);
  if (session.open.length) {
    choose(session, { subject: session.open[0] });
    throw new Error("Answer the marked question before you sign.");
  }
  if (revealImpression()) throw new Error("The impression was out of view. Read it, then sign.");
  const flagged = report.contradictions.length > 0;
  if (flagged && !(await mayOverrule(report))) return false;
  requireSeen(session); // again, for a change that came while the dialog was open
  await outbox.sign(flagged).catch((problem) => {
    throw problem.passing ? new Error(`The signature was not confirmed. ${problem.message}`) : problem;
  });
  session.amending = false;
  choose(session, {});
  toast(`Signed: ${(!session.sample && personName(report.patient?.patient_name)) || "this report"}`);
  return true;
}

/** Scroll to the impression if it ends below the fold, and say whether it did. */
function revealImpression() {
  const last = document.querySelector("[data-section=impression] .line:last-child");
  const fold = Math.min($("scroll").getBoundingClientRect().bottom, innerHeight);
  if (!last || last.getBoundingClientRect().bottom <= fold + 1) return false;
  last.scrollIntoView({ block: "nearest" });
  return true;
}

/** @param {Version} report */
function mayOverrule({ contradictions }) {
  const messages = new Set(contradictions.map(({ message }) => message));
  $("flags").replaceChildren(
    ...[...messages].map((textContent) => Object.assign(document.createElement("li"), { textContent })),
  );
  return ask("overrule");
}

/** @param {Session} session */
export function toggleAmending(session) {
  finishTyping(session);
  session.amending = !session.amending;
  changed();
}

/** @param {Session} session */
export function addAddendum(session) {
  typeInField(session, "addendum", fieldOf(session.report, "addendum"));
  $("addendum").focus();
}

/** Go back to the signed report. @param {Session} session */
export function abandon(session) {
  session.typing = null;
  session.amending = false;
  session.outbox.add({ abandon: true });
}

/** @param {Session} session */
export async function copy(session) {
  await requireNewest(session);
  const response = await request(`${reportPath(session.id)}/current`, {
    query: { format: "text", notices: "false" },
  });
  await copyText((await response.text()).trimEnd());
  const lacks = shortcomings(session.report);
  toast(lacks.length ? `Copied, with ${listed(lacks)}` : "Copied", lacks.length > 0);
}

/** @param {Session} session @param {string} format */
export async function download(session, format) {
  await requireNewest(session);
  for (let fields = {}; ; ) {
    try {
      return await saveFile(
        await request(`${reportPath(session.id)}/current`, { query: { format, ...fields } }),
      );
    } catch (error) {
      const { code, message } = Problem.from(error);
      if (!code.includes("identity")) throw error;
      // The first refusal is expected of a PNG, and the dialog says why. Later ones are news.
      const given = await ask("identity", session.identity, Object.keys(fields).length ? message : "");
      if (!given) return;
      fields = session.identity = given;
    }
  }
}

/** @param {Session} session */
export async function capture(session) {
  await requireNewest(session);
  await request(`${reportPath(session.id)}/capture`, { method: "POST" });
  toast("The PACS has the marked film");
}
