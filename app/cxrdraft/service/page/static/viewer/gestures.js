// The mouse on a film: click a place, drag to pan, scroll to zoom, right-drag or Shift-drag to window.

const CLICK_SLACK = 4; // pixels that a click may wander before it is a drag

/** @typedef {import("./pane.js").Pane} Pane */
/** @typedef {import("./viewer.js").Viewer} Viewer */

/** @param {Pane} pane @param {Viewer} viewer */
export function followMouse(pane, viewer) {
  const scrolled = (/** @type {WheelEvent} */ event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    viewer.touch(pane);
    viewer.zoom(Math.exp(-pixels / 400), pane.under(event));
  };
  pane.stage.addEventListener("wheel", scrolled, { passive: false });
  pane.stage.addEventListener("contextmenu", (event) => event.preventDefault());
  pane.stage.addEventListener("pointerdown", (event) => drag(event, pane, viewer));
}

/** @param {PointerEvent} down @param {Pane} pane @param {Viewer} viewer */
function drag(down, pane, viewer) {
  const { stage, film } = pane;
  if (!film) return;
  const windows = down.button === 2 || down.shiftKey;
  const { level, width } = film.greys;
  let last = down;
  viewer.touch(pane);
  stage.setPointerCapture(down.pointerId);
  stage.onpointermove = (move) => {
    const [right, lower] = [move.clientX - down.clientX, move.clientY - down.clientY];
    if (last === down && Math.hypot(right, lower) < CLICK_SLACK) return;
    if (windows) viewer.window({ width: width * Math.exp(right / 250), level: level + lower / 600 });
    else viewer.pan(move.clientX - last.clientX, move.clientY - last.clientY);
    last = move;
  };
  stage.onpointerup = stage.onpointercancel = (up) => {
    stage.onpointermove = stage.onpointerup = stage.onpointercancel = null;
    const point = pane.under(up);
    const clicked = up.type === "pointerup" && last === down && down.button === 0;
    if (clicked && point.every((value) => value >= 0 && value <= 1)) viewer.pick(pane, point);
    else stage.blur(); // or the arrow keys would stop moving through the report
  };
}
