import assert from "node:assert/strict";
import { test } from "node:test";
import { asSent, extent, onScreen, turnedClockwise } from "#page/logic/geometry.js";
import { labelOf, regionsFor } from "#page/logic/marks.js";
import { question, sentence } from "./samples.js";

const POSES = [0, 1, 2, 3].flatMap((turns) => [false, true].map((flipped) => ({ turns, flipped })));
const right = { zone: "right_lower_lung", box: [0.1, 0.2, 0.4, 0.8], image: 0 };
const left = { zone: "left_upper_lung", box: [0.6, 0.1, 0.8, 0.3], image: 0 };

test("a click finds its place in the file, and Rotate turns clockwise on the screen, however a film lies", () => {
  const point = [0.25, 0.125];
  for (const pose of POSES) {
    const [x, y] = onScreen(point, pose);
    assert.deepEqual(asSent([x, y], pose), point);
    assert.deepEqual(onScreen(point, turnedClockwise(pose)), [1 - y, x]);
  }
});

test("pixels that are not square are stretched, and never squeezed", () => {
  assert.deepEqual(extent({ columns: 100, rows: 50, aspect: 2 }, 0), [100, 100]);
  assert.deepEqual(extent({ columns: 100, rows: 50, aspect: 0.5 }, 1), [50, 200]);
});

test("each instance has a mark of its own", () => {
  const finding = { state: "present", region: right, instances: [{ region: right }, { region: left }, {}] };
  const said = (more) => ({ sentence: sentence("Nodules.", { affirms: ["nodule"], ...more }) });
  assert.deepEqual(regionsFor(undefined, finding), [right, left]);
  assert.deepEqual(regionsFor(said(), finding), [right, left]);
  assert.deepEqual(regionsFor(said({ region: left }), finding), [left]);
  assert.deepEqual(
    regionsFor({ question: question("nodule", 0, { instances: [{ region: left }] }) }, finding),
    [left],
  );
  assert.deepEqual(regionsFor(undefined, { ...finding, state: "absent" }), []);
});

test("only a box around both lungs is called both sides", () => {
  assert.equal(labelOf(left, POSES[0]), "Left upper lung");
  assert.equal(labelOf({ ...right, box: [0.1, 0.3, 0.8, 0.7] }, POSES[0]), "Both sides");
  assert.equal(
    labelOf({ ...right, box: [0.2, 0.6, 0.8, 0.9] }, { turns: 1, flipped: false }),
    "Right lower lung",
  );
});
