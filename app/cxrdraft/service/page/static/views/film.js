// The films, with their tabs and tools.

import { hang } from "../actions/opening.js";
import { button, h, targetOf } from "../browser/dom.js";
import { Problem } from "../logic/problem.js";
import { capital, date } from "../logic/words.js";
import { viewer } from "../state/desk.js";
import { PLAIN } from "../viewer/viewer.js";

/** @typedef {import("../viewer/pane.js").Pane} Pane */

const [first, second] = viewer.panes;
Object.assign(first.stage, {
  tabIndex: 0,
  role: "application",
  ariaLabel: "Film. Arrow keys choose a place; with Shift they pan.",
});
Object.assign(second.stage, { role: "img", ariaLabel: "Second film" });

/** @param {import("../state/session.js").Session} session */
export function film(session) {
  const { films, missing } = session;
  const retry = (/** @type {Problem} */ problem) =>
    (problem.passing || session.study) &&
    problem.status !== 422 &&
    button(".small", "Try again", () => hang(session));
  return h(
    "section",
    { id: "film", "aria-label": "Films" },
    h(
      "div",
      { id: "panes" },
      pane(first, "first", "Film"),
      pane(second, "second", "Second film"),
      h(
        "div",
        { id: "no-film", role: "status" },
        films === "loading" && "Loading the film…",
        films instanceof Problem && [films.message, retry(films)],
      ),
    ),
    missing && h("p.missing", { role: "alert" }, `A film is missing. ${missing.message}`, retry(missing)),
    tools(),
  );
}

/** @param {Pane} shown @param {string} id @param {string} label */
function pane(shown, id, label) {
  const offered = viewer.films.filter((film) => (shown === first ? !film.prior : film !== first.film));
  const tab = (/** @type {import("../viewer/pane.js").Hung} */ film) => {
    const alike = viewer.films.filter(({ view, prior }) => view === film.view && prior === film.prior);
    const name = [
      film.prior && `Prior ${date(film.prior)} ·`,
      capital(film.view),
      alike.length > 1 && alike.indexOf(film) + 1,
    ];
    return button(".small", name.filter(Boolean).join(" "), () => viewer.choose(shown, film), {
      "aria-pressed": film === shown.film,
    });
  };
  const mount = (/** @type {HTMLElement | null} */ holder) => {
    if (holder && shown.stage.parentNode !== holder) holder.append(shown.stage);
  };
  return h(
    "div.pane",
    {
      id,
      hidden: shown === second && !shown.film,
      "data-prior": Boolean(shown.film?.prior),
      "data-active": shown === viewer.active,
    },
    h(
      "header",
      {},
      h("div.tabs", { role: "group", "aria-label": label }, offered.map(tab)),
      shown === first && viewer.films.length > 1 && pair(),
    ),
    h("div.holder", { ref: mount }),
  );
}

const pair = () =>
  button(".small.quiet.pair", "Side by side", () => viewer.pair(), {
    title: "Two films or one (T)",
    "aria-pressed": Boolean(second.film),
  });

function tools() {
  const { film, framing } = viewer.active;
  const greys = film?.greys ?? PLAIN;
  /** @param {string} label @param {string} title @param {() => void} act */
  const tool = (label, title, act, props = {}) => button(".quiet", label, act, { title, ...props });
  /** @param {string} label @param {"level" | "width"} name @param {number} min @param {number} max */
  const slider = (label, name, min, max) => {
    const onInput = (/** @type {Event} */ event) => viewer.window({ [name]: targetOf(event).valueAsNumber });
    return h(
      "label",
      {},
      label,
      h("input", { type: "range", min, max, step: 0.002, value: greys[name], onInput }),
    );
  };
  return h(
    "fieldset",
    { id: "tools", "aria-label": "Viewing", disabled: !film },
    tool("−", "Zoom out (-)", () => viewer.zoom(1 / 1.4), { "aria-label": "Zoom out" }),
    tool(
      !film || framing.zoom === 1 ? "Fit" : `${framing.zoom.toFixed(1)}×`,
      "Reset the view (0)",
      () => viewer.reset(),
      { id: "zoom" },
    ),
    tool("+", "Zoom in (+)", () => viewer.zoom(1.4), { "aria-label": "Zoom in" }),
    tool("1:1", "Actual pixels (.)", () => viewer.actualSize(), { "aria-label": "Actual pixels" }),
    slider("Window", "width", 0.01, 1.5),
    slider("Level", "level", 0, 1),
    tool("Invert", "Invert (I)", () => viewer.invert(), { "aria-pressed": greys.inverted }),
    tool("Rotate", "Turn a quarter clockwise (])", () => viewer.turn()),
    tool("Marks", "Show or hide the marks (H)", () => viewer.toggleMarks(), {
      "aria-pressed": viewer.marking,
    }),
  );
}
