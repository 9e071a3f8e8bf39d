// One film on the screen: its pixels, its place and its marks.

import { around, boxOnScreen, clamp, extent } from "../logic/geometry.js";
import { labelOf } from "../logic/marks.js";

const HEAT = [255, 138, 16];
const WHITE = 65535;

/** @typedef {{level: number, width: number, inverted: boolean}} Greys */
/** @typedef {{zoom: number, centre: Point}} Framing */
/** @typedef {Film & {greys: Greys, framing: Framing, upright: number}} Hung */

/** @template {keyof HTMLElementTagNameMap} Tag @param {Tag} tag @param {string} className @param {(Node | string)[]} children */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

export class Pane {
  /** @type {Hung | null} */
  film = null;
  /** Two panes may share one. @type {Framing} */
  framing = { zoom: 1, centre: [0.5, 0.5] };
  /** The box on the screen's film around all that is marked. @type {Box | null} */
  marked = null;
  #canvas = element("canvas", "pixels");
  #heat = element("canvas", "heat");
  #regions = element("div", "regions");
  #sent = element("div", "sent", this.#canvas, this.#heat);
  plane = element("div", "plane", this.#sent, this.#regions);
  stage = element("div", "stage", this.plane);
  /** @type {Greys | null} */
  #painted = null;
  #frame = 0;

  constructor() {
    this.plane.hidden = true;
    new ResizeObserver(() => this.place()).observe(this.stage);
  }

  /** @param {Hung | null} film @param {Framing} [framing] */
  hang(film, framing = this.framing) {
    const other = film !== this.film;
    this.film = film;
    this.framing = framing;
    this.plane.hidden = !film;
    if (other) {
      Object.assign(this.#canvas, { width: film?.columns ?? 0, height: film?.rows ?? 0 });
      this.#paint();
    } else if (film && film.greys !== this.#painted) {
      cancelAnimationFrame(this.#frame);
      this.#frame = requestAnimationFrame(() => this.#paint());
    }
    this.place();
  }

  /** @returns {Point} */
  get #size() {
    return this.film ? extent(this.film, this.film.turns) : [1, 1];
  }

  /** Screen pixels for each of the film's, when all of it is shown. */
  get fit() {
    const [width, height] = this.#size;
    return Math.min(this.stage.clientWidth / width, this.stage.clientHeight / height);
  }

  /** How much of the film's width and height the stage has room for. */
  get seen() {
    const [width, height] = this.#size.map((side) => side * this.framing.zoom * this.fit);
    return [this.stage.clientWidth / width, this.stage.clientHeight / height];
  }

  /** The place in the middle of the stage, as near the wanted one as the film's edges allow. */
  get centre() {
    const { centre } = this.framing;
    return /** @type {Point} */ (
      this.seen.map((seen, axis) => (seen >= 1 ? 0.5 : clamp(centre[axis], seen / 2, 1 - seen / 2)))
    );
  }

  /** The point of the film under the pointer. @param {MouseEvent} event @returns {Point} */
  under({ clientX, clientY }) {
    const { left, top, width, height } = this.plane.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height];
  }

  place() {
    const { film, stage } = this;
    if (!film || !stage.clientWidth) return;
    const scale = this.framing.zoom * this.fit;
    const [width, height] = this.#size.map((side) => side * scale);
    const [sentWidth, sentHeight] = extent(film, 0).map((side) => side * scale);
    const [x, y] = this.centre;
    const corner = { left: stage.clientWidth / 2 - x * width, top: stage.clientHeight / 2 - y * height };
    measure(this.plane, { width, height, ...corner }, "px");
    measure(this.#sent, { width: sentWidth, height: sentHeight }, "px");
    this.#sent.style.transform = `scaleX(${film.flipped ? -1 : 1}) rotate(${film.turns / 4}turn)`;
  }

  /** Draw those marks that lie on this film. @param {Marks} marks */
  mark({ regions, map, faint = false }) {
    const { film } = this;
    const here = !film || film.prior ? [] : regions.filter(({ image }) => image === film.image);
    const boxes = film ? here.map(({ box }) => boxOnScreen(box, film)) : [];
    const labels = film ? here.map((region) => labelOf(region, { ...film, turns: film.upright })) : [];
    this.marked = boxes.length ? around(boxes) : null;
    this.#regions.replaceChildren(
      ...boxes.map((box, at) => cover(element("div", "region", element("span", "", labels[at])), box)),
    );
    this.#heat.hidden = !(map && here.includes(regions[0]));
    this.#heat.classList.toggle("faint", faint);
    if (!map) return;
    const picture = new ImageData(map.values[0].length, map.values.length);
    picture.data.set(map.values.flat().flatMap((value) => [...HEAT, 125 * value ** 2]));
    Object.assign(this.#heat, { width: picture.width, height: picture.height });
    this.#heat.getContext("2d")?.putImageData(picture, 0, 0);
    cover(this.#heat, map.box);
  }

  #paint() {
    if (!this.film) return;
    const { pixels, negative, greys, columns, rows } = this.film;
    const table = new Uint32Array(WHITE + 1).map((_, stored) => {
      const grey = (negative ? WHITE - stored : stored) / WHITE;
      const shown = clamp(0.5 + ((greys.inverted ? -1 : 1) * (grey - greys.level)) / greys.width, 0, 1);
      return 0xff000000 + 0x010101 * Math.round(shown * 255);
    });
    const picture = new ImageData(columns, rows);
    const screen = new Uint32Array(picture.data.buffer);
    for (let i = 0; i < screen.length; i++) screen[i] = table[pixels[i]];
    this.#canvas.getContext("2d")?.putImageData(picture, 0, 0);
    this.#painted = greys;
  }
}

/** @param {HTMLElement} target @param {Record<string, number>} lengths @param {string} unit */
function measure(target, lengths, unit) {
  for (const [name, length] of Object.entries(lengths)) target.style.setProperty(name, length + unit);
}

/** @param {HTMLElement} target @param {Box} box */
function cover(target, box) {
  const [x0, y0, x1, y1] = box.map((part) => 100 * part);
  measure(target, { left: x0, top: y0, width: x1 - x0, height: y1 - y0 }, "%");
  return target;
}
