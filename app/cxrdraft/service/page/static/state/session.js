// One open report: what the reader has chosen and is typing, and what was fetched about it.

import { changed } from "../browser/events.js";
import { anticipate } from "../logic/changes.js";
import { regionAt } from "../logic/marks.js";
import { Problem } from "../logic/problem.js";
import { chosenRow, openQuestions, rowsOf, targets } from "../logic/rows.js";
import { reportPath, requestJson } from "../service/api.js";
import { Outbox } from "../service/outbox.js";
import { reader } from "../service/reader.js";

const TYPING = "cxrdraft.typing.";
const FORGET_ERROR_MS = 5000;
export const MOST_OFFERS = 4;

/** Undefined until it has come. @template T @typedef {T | Problem | undefined} Fetched */

export class Session {
  /** @type {Chosen} */
  chosen = {};
  /** Whole sentences for the words being typed, and the index of the one that Tab takes. */
  suggested = { offers: /** @type {Sentence[]} */ ([]), index: 0 };
  /** Words that Esc threw away. Undo brings them back while the report is still that version. @type {{typing: Typing, version: number} | null} */
  discarded = null;
  /** A signed report is locked until the reader asks to amend it. */
  amending = false;
  signing = false;
  /** While set, a signature is refused until that time: the press may have been meant for the last study. */
  signableAt = 0;
  /** @type {"loading" | "shown" | Problem} */
  films = "loading";
  /** Why a further film, or the prior's, did not come. @type {Problem | null} */
  missing = null;
  /** Whose a picture is, as the reader gave it for a download. @type {Record<string, string>} */
  identity = {};
  /** @type {Typing | null} */
  #typing;
  /** @type {Map<string, unknown>} */
  #fetched = new Map();

  /** @param {Opened} opened @param {Blob[] | undefined} files @param {boolean} sample */
  constructor({ id, study, prior, superseded }, files, sample) {
    this.id = id;
    this.study = study;
    this.prior = prior;
    this.files = files;
    this.sample = sample;
    /** @type {Record<string, string>} */
    this.address = study && !superseded ? { study } : { draft: id, ...(sample && { sample: "1" }) };
    this.outbox = Outbox.of(id);
    this.#typing = JSON.parse(sessionStorage.getItem(TYPING + id) ?? "null");
  }

  get typing() {
    return this.#typing;
  }

  /** It is kept in the tab's storage, so that a reload loses no word. */
  set typing(typing) {
    this.#typing = typing;
    if (typing) sessionStorage.setItem(TYPING + this.id, JSON.stringify(typing));
    else sessionStorage.removeItem(TYPING + this.id);
  }

  get report() {
    return anticipate(this.outbox.shown, this.outbox.changes);
  }

  /** Why the report cannot be changed, if it cannot. */
  get locked() {
    const { status, superseded } = this.outbox.shown;
    if (reader.view_only) return "Your account may read reports, and not change them.";
    const signed = status !== "draft" && !this.amending;
    return superseded?.message ?? (signed ? "This report is signed. To correct it, choose Amend." : "");
  }

  get rows() {
    return rowsOf(this.report);
  }

  get row() {
    return chosenRow(this.report, this.chosen);
  }

  get open() {
    return openQuestions(this.report);
  }

  get targets() {
    return targets(this.report, this.chosen);
  }

  /** @param {string} [name] */
  finding(name) {
    return this.report.findings.find((finding) => finding.name === name);
  }

  /** What the service needs to find this report's films. */
  get about() {
    return { method: "POST", query: { draft: this.id }, files: this.files };
  }

  /** Sentences of the bank, ranked by this film. Its files are sent only if the service has forgotten it. @param {Record<string, string>} asked */
  async offers(asked) {
    const about = { ...this.about, fields: { k: String(MOST_OFFERS), ...asked } };
    /** @type {Offers} */
    let answer = await requestJson("page/offers", { ...about, files: undefined });
    if (!answer.by_film && this.files && this.films === "shown")
      answer = await requestJson("page/offers", about);
    return answer.offers;
  }

  /** @param {Place} place @returns {Fetched<Sentence[]>} */
  offersAt(place) {
    const asked = { text: "", box: String(regionAt(place).box), image: String(place.image) };
    return this.#ofVersion(`place ${asked.image} ${asked.box}`, () => this.offers(asked));
  }

  /** A draft of the findings as they are now, for its patch maps and other wordings. @returns {Version | undefined} */
  evidence() {
    const found =
      this.films === "shown"
        ? this.#ofVersion("evidence", () => requestJson("page/evidence", this.about))
        : undefined;
    return found instanceof Problem ? undefined : found;
  }

  /** @returns {Fetched<Version[]>} */
  versions() {
    return this.#ofVersion("versions", () => requestJson(`${reportPath(this.id)}/versions`));
  }

  /** A version of this or another draft of the study. @param {{id: string, version: number}} which @returns {Fetched<Version>} */
  version({ id, version }) {
    return this.#lazily(`version ${id} ${version}`, () =>
      requestJson(`${reportPath(id)}/versions/${version}`),
    );
  }

  /** @param {string} id @returns {Fetched<Record<string, string>>} */
  sourceReport(id) {
    return this.#lazily(`source ${id}`, () => requestJson("page/source", { query: { id } }));
  }

  /** @template T @param {string} name @param {() => Promise<T>} fetch */
  #ofVersion(name, fetch) {
    return this.#lazily(`${name} ${this.outbox.shown.version}`, fetch);
  }

  /** @template T @param {string} key @param {() => Promise<T>} fetch */
  #lazily(key, fetch) {
    if (!this.#fetched.has(key)) {
      this.#fetched.set(key, undefined);
      fetch()
        .catch(Problem.from)
        .then((value) => {
          this.#fetched.set(key, value);
          changed();
          if (value instanceof Problem) setTimeout(() => this.#fetched.delete(key), FORGET_ERROR_MS);
        });
    }
    return /** @type {Fetched<T>} */ (this.#fetched.get(key));
  }
}
