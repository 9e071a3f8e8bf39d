// The newest version of a report that this tab knows, and the reader's changes on their way to it.
//
// Changes are sent one at a time, and stay in the tab's storage until the service has them. A
// request is repeated word for word under one Idempotency-Key, so that a lost answer doubles nothing.

import { changed } from "../browser/events.js";
import { revision } from "../logic/changes.js";
import { whose } from "../logic/differences.js";
import { Problem } from "../logic/problem.js";
import { requestVersion } from "./api.js";

const STORED = "cxrdraft.outbox.";
const FORMAT = 2;
const RETRY_MS = [500, 1000, 2000, 5000];

/** @type {Map<string, Outbox>} */
const outboxes = new Map();

export const randomId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

export class Outbox {
  /** @type {Version | null} */
  current = null;
  /** Why the first change is not saved. One that is not `passing` awaits the reader. @type {Problem | null} */
  problem = null;
  /** What the reader had in view before someone else changed it. @type {Version | null} */
  lastSeen = null;
  /** @type {Change[]} */
  changes = [];
  /** The reader's template, which goes with the first change. @type {{text: string, laidOut: Partial<Version>} | null} */
  #template = null;
  /** @type {import("./api.js").Asked | null} */
  #request = null;
  /** The versions that undo goes back to. @type {number[]} */
  #past = [];
  /** @type {Promise<void> | null} */
  #sending = null;
  #timer = 0;
  #failures = 0;

  /** The report's one outbox. @param {string} id */
  static of(id) {
    const outbox = outboxes.get(id) ?? new Outbox(id);
    outboxes.set(id, outbox);
    return outbox;
  }

  static unsaved() {
    return [...outboxes.values()].filter(({ changes }) => changes.length);
  }

  /** Go on with what a reload has interrupted. */
  static resume() {
    for (const [name, kept] of Object.entries(sessionStorage).filter(([name]) => name.startsWith(STORED))) {
      const outbox = Outbox.of(name.slice(STORED.length));
      const { format, changes, request } = JSON.parse(kept);
      // The first format had one sentence, or none, in place of a list.
      for (const change of format ? [] : changes)
        if (change.section) change.to = change.to ? [change.to] : [];
      outbox.changes = changes;
      outbox.#request = request;
      outbox.send();
    }
  }

  /** @param {string} id */
  constructor(id) {
    this.id = id;
  }

  get canUndo() {
    return this.#past.length > 0 || this.changes.length > 0;
  }

  /** Whether the draft is shown in a template that is not stored yet. */
  get laidOut() {
    return this.current?.version === 0 && this.#template !== null;
  }

  /** The newest version as the reader sees it. Read it only after a `refresh`. */
  get shown() {
    const current = /** @type {Version} */ (this.current);
    return this.laidOut ? { ...current, ...this.#template?.laidOut } : current;
  }

  /** @param {Change[]} changes */
  add(...changes) {
    this.changes = [...this.changes, ...changes];
    this.#keep();
    if (!this.problem) this.send();
  }

  /** Read the newest version. With `quietly`, another one is no news: the reader has yet to look. */
  async refresh({ quietly = false } = {}) {
    const before = this.current;
    const newest = await requestVersion(this.id, "current");
    // While changes wait, it is for their answers to say what is new.
    if (this.current && (this.current !== before || this.changes.length)) return;
    this.#learn(newest);
    if (quietly) this.lastSeen = null;
    changed();
  }

  /** Have the model's draft laid out in the reader's template, and store nothing. @param {string} text */
  async layOut(text) {
    this.#template = null;
    if (!text || this.shown.version) return;
    const { sections, questions, notices } = await requestVersion(this.id, "preview", {
      json: { template: text },
    });
    this.#template = { text, laidOut: { sections, questions, notices } };
  }

  /** Sign the version on the screen. A signature never waits: it is given now or not at all. @param {boolean} overrule */
  async sign(overrule) {
    try {
      this.current = await requestVersion(
        this.id,
        "versions",
        this.#prepare({ sign: true, ...(overrule && { overrule }) }),
      );
      this.#past = [];
      this.lastSeen = null;
    } catch (problem) {
      if ([409, 412].includes(Problem.from(problem).status)) await this.refresh();
      throw problem;
    } finally {
      changed();
    }
  }

  /** Make the waiting changes to the version that is now the newest. */
  insist() {
    this.#request = this.problem = this.lastSeen = null;
    this.#keep();
    this.send();
  }

  /** Give up the change that was refused, or all of them if they came after someone else's. */
  discard() {
    this.changes = this.problem?.status === 412 || !this.current ? [] : this.changes.slice(1);
    this.insist();
  }

  /** Send what waits. Ends when all is saved, or at the first failure. */
  send() {
    this.#sending ??= this.#sendAll().finally(() => {
      this.#sending = null;
      if (this.changes.length && !this.problem) this.send();
    });
    return this.#sending;
  }

  async #sendAll() {
    clearTimeout(this.#timer);
    try {
      while (this.changes.length) await this.#sendFirst();
    } catch (error) {
      this.problem = Problem.from(error);
      const wait = RETRY_MS[this.#failures++] ?? RETRY_MS.at(-1);
      if (this.problem.passing) this.#timer = setTimeout(() => this.send(), wait);
      changed();
    }
  }

  async #sendFirst() {
    const [change] = this.changes;
    const undoes = "undo" in change;
    if (this.#request || !undoes || this.#past.length) {
      this.#request ??= this.#prepare(undoes ? { restore: this.#past.at(-1) } : revision(change, this.shown));
      this.#keep();
      const saved = await requestVersion(this.id, "versions", this.#request).catch(async (problem) => {
        if (problem.status === 412) this.#learn(await requestVersion(this.id, "current"));
        throw problem;
      });
      this.#take(saved);
      if (undoes) this.#past.pop();
      else this.#past.push(saved.version - 1);
    }
    this.changes = this.changes.slice(1);
    this.#request = this.problem = null;
    this.#failures = 0;
    this.#keep();
  }

  /** @param {Record<string, unknown>} body */
  #prepare(body) {
    const { version, etag } = this.shown;
    const json =
      this.#template && (body.restore ?? version) === 0 ? { ...body, template: this.#template.text } : body;
    return { json, headers: { "If-Match": etag, "Idempotency-Key": randomId() } };
  }

  /** @param {Version} newest */
  #learn(newest) {
    if (this.current && newest.version !== this.current.version) {
      this.lastSeen ??= this.shown;
      this.#past = []; // undo never takes back someone else's work
    }
    this.#take(newest);
  }

  /** @param {Version} newest */
  #take(newest) {
    if (this.current && whose(newest) !== whose(this.current)) this.lastSeen ??= this.shown;
    this.current = newest;
  }

  #keep() {
    const kept = { format: FORMAT, changes: this.changes, request: this.#request };
    if (this.changes.length) sessionStorage.setItem(STORED + this.id, JSON.stringify(kept));
    else sessionStorage.removeItem(STORED + this.id);
    changed();
  }
}
