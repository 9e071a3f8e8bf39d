// Places on a film. The service gives them in fractions of the image as it was sent.

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** @param {Box} box @returns {Point} */
export const middle = ([x0, y0, x1, y1]) => [(x0 + x1) / 2, (y0 + y1) / 2];

/** A point after so many clockwise quarter turns. @param {Point} point @param {number} turns @returns {Point} */
const turned = ([x, y], turns) => (turns % 4 ? turned([1 - y, x], turns - 1) : [x, y]);

/** @param {Point} point @param {boolean} flip @returns {Point} */
const mirrored = ([x, y], flip) => [flip ? 1 - x : x, y];

/** @param {Point} point @param {Pose} pose */
export const onScreen = (point, { turns, flipped }) => mirrored(turned(point, turns), flipped);

/** @param {Point} point @param {Pose} pose */
export const asSent = (point, { turns, flipped }) => turned(mirrored(point, flipped), 4 - turns);

/** @param {Box} box @param {Pose} pose */
export function boxOnScreen([x0, y0, x1, y1], pose) {
  const [[a, b], [c, d]] = [onScreen([x0, y0], pose), onScreen([x1, y1], pose)];
  return around([
    [a, b, a, b],
    [c, d, c, d],
  ]);
}

/** The smallest box that holds them all. @param {Box[]} boxes @returns {Box} */
export function around(boxes) {
  const edge = (/** @type {number} */ index) => boxes.map((box) => box[index]);
  return [Math.min(...edge(0)), Math.min(...edge(1)), Math.max(...edge(2)), Math.max(...edge(3))];
}

/** A quarter turn clockwise as the reader sees it, which a mirror reverses. @param {Pose} pose @returns {Pose} */
export const turnedClockwise = ({ turns, flipped }) => ({ turns: (turns + (flipped ? 3 : 1)) % 4, flipped });

/**
 * Width and height on the screen, where the shorter side of a pixel is 1.
 * @param {{columns: number, rows: number, aspect: number}} film @param {number} turns @returns {Point}
 */
export function extent({ columns, rows, aspect }, turns) {
  const [width, height] = [columns * Math.max(1, 1 / aspect), rows * Math.max(1, aspect)];
  return turns % 2 ? [height, width] : [width, height];
}
