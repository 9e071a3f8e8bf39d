// Opening a report and leaving it, and the address that says which is open.

import { dismissProblem, dropFocus, toast } from "../browser/dom.js";
import { changed } from "../browser/events.js";
import { held } from "../browser/transfer.js";
import { Problem } from "../logic/problem.js";
import { authorship } from "../logic/words.js";
import { request, requestJson } from "../service/api.js";
import { loadCatalogue } from "../service/catalogue.js";
import { films } from "../service/films.js";
import { Outbox } from "../service/outbox.js";
import { preferences } from "../service/reader.js";
import { desk, viewer } from "../state/desk.js";
import { Session } from "../state/session.js";
import { nextStudy, refreshWorklist, worklist } from "../state/worklist.js";
import { chooseRow } from "./choosing.js";
import { finishTyping } from "./writing.js";

const MOST_HELD = 5;
/** How long a study that opened by itself is on the screen before it can be signed. */
export const LOOK_MS = 1500;

/** The last dropped files by their draft, for the browser's Back and Forward. @type {Map<string, Blob[]>} */
const dropped = new Map();

/** @param {Partial<typeof desk>} state @param {Record<string, string>} address */
function show(state, address, replace = false) {
  if (desk.session) finishTyping(desk.session);
  dropFocus();
  Object.assign(desk, { reading: false, opening: null, failure: null }, state);
  const query = String(new URLSearchParams(address));
  const search = query && `?${query}`;
  if (search !== location.search)
    history[replace ? "replaceState" : "pushState"](null, "", location.pathname + search);
  changed();
  if (desk.reading || desk.opening) return;
  refreshWorklist();
  for (const outbox of Outbox.unsaved()) outbox.send().then(() => refreshWorklist());
}

export const showWorklist = () => show({}, {});

/** From a report to the worklist, or back. */
export const flip = () =>
  desk.last && !desk.reading ? show({ reading: true }, desk.last.address) : showWorklist();

/** Take every patient off the screen. What was being typed stays in the tab's storage. */
export function forgetPatients() {
  Object.assign(desk, { last: null, reading: false, failure: null });
  Object.assign(worklist, { rows: [], next: null, search: "" });
  for (const dialog of document.querySelectorAll("dialog")) if (dialog.id !== "key") dialog.close();
  viewer.clear();
  changed();
}

/** @param {Iterable<File>} files */
export function openFiles(files) {
  if ([...files].length) open({ files: held(files) });
}

export async function openNext() {
  const study = await nextStudy(desk.session?.study);
  return study ? open({ study }) : toast("No other study is waiting");
}

/** The last patient leaves the screen at once. @param {Wanted} wanted */
export async function open(wanted, { afterSigning = false, replace = false } = {}) {
  const { study, draft, sample } = wanted;
  /** @type {Record<string, string>} */
  const address = study ? { study } : draft ? { draft, ...(sample && { sample: "1" }) } : {};
  dismissProblem();
  show({ opening: wanted }, address, replace);
  try {
    const session = await fetchSession(wanted, address);
    if (desk.opening !== wanted) return;
    if (afterSigning) session.signableAt = Infinity;
    viewer.clear();
    show({ last: session, reading: true }, session.address, Boolean(study || draft));
    // A real film opens unmarked, so that the reader looks first. The sample shows its evidence.
    const stated = session.rows.filter(({ sentence }) => sentence?.affirms.length);
    const first =
      stated.find(({ sentence }) => sentence && authorship(sentence) === "quoted") ??
      stated[0] ??
      session.rows[0];
    if (sample && first) chooseRow(session, first);
    await hang(session);
  } catch (error) {
    if (desk.opening === wanted) show({ failure: { wanted, problem: Problem.from(error) } }, address);
  }
}

/** @param {Wanted} wanted @param {Record<string, string>} address */
async function fetchSession({ draft, sample = false, blank = false, ...wanted }, address) {
  await loadCatalogue();
  const { template, length, sensitivity } = preferences();
  const given = sample ? [await (await request("page/sample")).blob()] : await wanted.files;
  const fields = { options: JSON.stringify({ length, sensitivity, template: template || null }) };
  const query = { ...address, sample: String(sample) };
  /** @type {Opened} */
  const opened = await requestJson(blank ? "page/blank" : "page/open", {
    method: "POST",
    query,
    ...(given && !draft && { files: given, fields }),
  });
  const files = draft ? (given ?? dropped.get(draft)) : given && opened.order.map((index) => given[index]);
  if (files) dropped.set(opened.id, files);
  for (const id of [...dropped.keys()].slice(0, -MOST_HELD)) dropped.delete(id);
  const session = new Session(opened, files, sample);
  await session.outbox.refresh({ quietly: true });
  await session.outbox
    .layOut(opened.study ? template : "")
    .catch((problem) => toast(`Your template was not used. ${problem.message}`, true));
  return session;
}

/** The report is there to read and edit whether or not its films come. @param {Session} session */
export async function hang(session) {
  /** @param {string} path @param {import("../service/api.js").Asked} asked @param {string} [prior] */
  const add = async (path, asked, prior) => {
    for await (const film of films(path, asked)) {
      if (desk.last !== session) return;
      if (!film.pixels.length)
        session.missing = new Problem(
          "unreadable",
          "One of the images is damaged, and cannot be shown.",
          422,
        );
      else {
        session.films = "shown";
        viewer.add({ ...film, prior });
      }
      if (session.signableAt === Infinity) session.signableAt = performance.now() + LOOK_MS;
    }
  };
  if (session.films !== "shown") session.films = "loading";
  session.missing = null;
  changed();
  try {
    await add("page/films", session.about);
    if (session.films === "loading")
      throw new Problem("no_film", "None of this study's images can be shown.", 422);
    if (session.prior?.has_films && desk.last === session) {
      await add("page/prior", { query: { draft: session.id } }, session.prior.date ?? "study");
    }
  } catch (error) {
    if (session.films === "loading") session.films = Problem.from(error);
    else session.missing = Problem.from(error);
  }
  changed();
}

export function followAddress() {
  const { study, draft, sample } = Object.fromEntries(new URLSearchParams(location.search));
  if (study) open({ study });
  else if (draft) open({ draft, sample: Boolean(sample) });
  else showWorklist();
}
