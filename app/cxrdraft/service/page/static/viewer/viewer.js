// The films of a study and of its prior, in two panes. A prior shares the zoom of the film beside it.

import { changed } from "../browser/events.js";
import { asSent, clamp, middle, onScreen, turnedClockwise } from "../logic/geometry.js";
import { followMouse } from "./gestures.js";
import { Pane } from "./pane.js";

const MOST_ZOOM = 16;
const ROOM_FOR_TWO = 1400; // the narrowest window in which two films are worth looking at
export const PLAIN = { level: 0.5, width: 1, inverted: false };

/** @typedef {import("./pane.js").Hung} Hung */

/** @returns {import("./pane.js").Framing} */
const whole = () => ({ zoom: 1, centre: [0.5, 0.5] });

export class Viewer {
  /** @type {Hung[]} */
  films = [];
  panes = [new Pane(), new Pane()];
  main = this.panes[0];
  /** The pane that the tools and keys act on: the last that the reader touched. */
  active = this.main;
  marking = true;
  /** Called for a click on a film that was analysed. @type {(place: Place) => void} */
  picked = () => {};
  /** The film that the reader has put in each pane. @type {Hung[]} */
  #chosen = [];
  /** Whether the reader wants the second pane; null until they say. @type {boolean | null} */
  #paired = null;
  /** @type {Marks} */
  #marks = { regions: [] };

  constructor() {
    for (const pane of this.panes) followMouse(pane, this);
  }

  /** Take every film down. Nothing that was set for one patient stays for the next. */
  clear() {
    this.films = [];
    this.marking = true;
    this.#chosen = [];
    this.#paired = null;
    this.#marks = { regions: [] };
    this.#hang();
  }

  /** One that is there already, from an attempt that broke off, is left as it is. @param {Film} film */
  add(film) {
    if (this.films.some(({ image, prior }) => image === film.image && prior === film.prior)) return;
    this.films.push({ ...film, greys: PLAIN, framing: whole(), upright: film.turns });
    this.#update();
  }

  /** @param {Pane} pane */
  touch(pane) {
    this.active = pane;
    changed();
  }

  /** @param {Pane} pane @param {Point} point */
  pick({ film }, point) {
    if (!film?.used) return;
    const [x, y] = asSent(point, film);
    this.picked({ image: film.image, x, y });
  }

  /** @param {Pane} pane @param {Hung} film */
  choose(pane, film) {
    this.#chosen[this.panes.indexOf(pane)] = film;
    this.active = pane;
    this.#update();
  }

  /** Turn the first pane to the study's next film. */
  step() {
    const own = this.films.filter((film) => !film.prior);
    this.#chosen = [own[(own.indexOf(this.main.film ?? own[0]) + 1) % own.length]];
    this.#update();
  }

  pair() {
    this.#paired = !this.panes[1].film;
    this.#update();
  }

  /** Draw these marks, and bring new ones into view. @param {Marks} marks */
  show(marks) {
    const where = (/** @type {Marks} */ { regions }) => String(regions.map(({ image, box }) => [image, box]));
    const moved = where(marks) !== where(this.#marks);
    const film = moved && this.films.find(({ prior, image }) => !prior && image === marks.regions[0]?.image);
    this.#marks = marks;
    if (film && film !== this.main.film) this.#chosen = [film];
    this.#hang();
    if (film) this.#reveal();
  }

  toggleMarks() {
    this.marking = !this.marking;
    this.#update();
  }

  reset() {
    for (const film of this.films)
      Object.assign(film, { greys: PLAIN, framing: whole(), turns: film.upright });
    this.#update();
  }

  turn() {
    const { film, framing, centre } = this.active;
    if (!film) return;
    const sent = asSent(centre, film);
    Object.assign(film, turnedClockwise(film));
    framing.centre = onScreen(sent, film);
    this.#update();
  }

  invert() {
    const inverted = !this.active.film?.greys.inverted;
    for (const film of this.films) film.greys = { ...film.greys, inverted };
    this.#update();
  }

  /** @param {{level?: number, width?: number}} change */
  window(change) {
    const { film } = this.active;
    if (!film) return;
    const { level, width, inverted } = { ...film.greys, ...change };
    film.greys = { level: clamp(level, 0, 1), width: clamp(width, 0.01, 1.5), inverted };
    this.#update();
  }

  /** A point `about` stays where it is. With none, the zoom is into what is marked. @param {number} factor @param {Point} [about] */
  zoom(factor, about) {
    const { framing, centre, marked } = this.active;
    const zoom = clamp(framing.zoom * factor, 1, MOST_ZOOM);
    const kept = framing.zoom / zoom;
    if (about)
      framing.centre = [about[0] + (centre[0] - about[0]) * kept, about[1] + (centre[1] - about[1]) * kept];
    else framing.centre = marked && this.#inView(this.active, middle(marked)) ? this.#focus(marked) : centre;
    framing.zoom = zoom;
    this.#update();
  }

  /** One pixel of the film on each pixel of the monitor. */
  actualSize() {
    this.zoom(1 / (this.active.fit * this.active.framing.zoom * devicePixelRatio));
  }

  /** Move a film by so many screen pixels. @param {number} right @param {number} down */
  pan(right, down) {
    const { centre, framing, plane } = this.active;
    framing.centre = [centre[0] - right / plane.offsetWidth, centre[1] - down / plane.offsetHeight];
    for (const pane of this.panes) pane.place();
  }

  /** @param {Pane} pane @param {Point} point */
  #inView({ centre, seen }, point, size = [0, 0]) {
    return [0, 1].every((axis) => 2 * Math.abs(point[axis] - centre[axis]) + size[axis] <= seen[axis]);
  }

  /** Between marks in both lungs lies only the spine, so the first mark leads. @param {Box} marked */
  #focus(marked) {
    const { film } = this.active;
    const first = this.#marks.regions.find(({ image }) => image === film?.image);
    return first && film ? onScreen(middle(first.box), film) : middle(marked);
  }

  #reveal() {
    const { marked, seen, framing } = this.main;
    if (!marked || !this.main.stage.clientWidth) return;
    const size = [marked[2] - marked[0], marked[3] - marked[1]];
    if (this.#inView(this.main, middle(marked), size)) return;
    framing.zoom = Math.max(1, framing.zoom * Math.min(1, seen[0] / size[0], seen[1] / size[1]));
    framing.centre = middle(marked);
    this.#hang();
  }

  #update() {
    this.#hang();
    changed();
  }

  /** Beside a film hangs the prior's of the same view, or else the study's other view. */
  #hang() {
    const first = this.#chosen[0] ?? this.films.find((film) => !film.prior) ?? null;
    const others = this.films.filter((film) => first && film !== first);
    const second =
      others.find((film) => film === this.#chosen[1]) ??
      others.find((film) => film.prior && film.view === first.view) ??
      others.find((film) => !film.prior && film.view !== first.view) ??
      others.at(0);
    const wanted =
      this.#paired ?? (Boolean(second?.prior) || (innerWidth > innerHeight && innerWidth >= ROOM_FOR_TWO));
    const linked = second?.prior && second.view === first.view;
    this.main.hang(first, first?.framing);
    this.panes[1].hang((wanted && second) || null, linked ? first.framing : second?.framing);
    if (!this.active.film) this.active = this.main;
    for (const pane of this.panes) pane.mark(this.marking ? this.#marks : { regions: [] });
  }
}
