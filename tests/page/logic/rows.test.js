import assert from "node:assert/strict";
import { test } from "node:test";
import { keyName } from "#page/logic/keys.js";
import { questionAfter, rowsOf, shortcomings, targets } from "#page/logic/rows.js";
import { matches } from "#page/logic/search.js";
import { question, report, sentence } from "./samples.js";

const subject = (finding) => ({ finding, key: finding });
const draft = report({
  findings: [sentence("Heart.", { affirms: ["heart"] }), sentence("Clear.", { denies: ["edema", "mass"] })],
  impression: ["Heart."],
  questions: [question("effusion", 0, { answer: "present" }), question("air", 1), question("nodule", 1)],
});
const aimed = (chosen) => Object.values(targets(draft, chosen)).map((target) => target?.finding);

test("questions lie in their places", () => {
  const said = rowsOf(draft).map(({ sentence, question }) => (sentence ?? question).text);
  assert.deepEqual(said, ["[effusion?]", "Heart.", "[air?]", "[nodule?]", "Clear.", "Heart."]);
});

test("every key that answers goes to the marked question, and a size to what was just answered", () => {
  assert.deepEqual(questionAfter(draft, subject("effusion")), subject("air"));
  assert.deepEqual(questionAfter(draft, subject("nodule")), subject("air"));
  assert.deepEqual(aimed({ subject: subject("air"), answered: subject("effusion") }), [
    "air",
    "air",
    "air",
    "effusion",
  ]);
  assert.deepEqual(aimed({}), [undefined, "air", "air", "air"]);
});

test("a chosen line takes the details, and never the answer to a question", () => {
  assert.deepEqual(aimed({ row: "findings id-Heart." }), ["heart", "air", "heart", "heart"]);
  assert.deepEqual(aimed({ row: "findings id-Clear." }), [undefined, "air", undefined, undefined]);
});

test("a copy says what the report lacks", () => {
  assert.deepEqual(shortcomings(report({ findings: ["a"], impression: ["b"] })), []);
  const poor = report({
    findings: [sentence("a", { checked: false })],
    questions: draft.questions,
    contradictions: [{}],
  });
  assert.deepEqual(shortcomings(poor), [
    "1 flagged contradiction",
    "2 open questions",
    "no impression",
    "1 bracketed default",
  ]);
});

test("only a signature is a key while typing, and a held key does not repeat", () => {
  const name = (press, context) => keyName(press, { typing: false, letters: true, ...context });
  assert.equal(name({ key: "Y" }), "y");
  assert.equal(name({ key: "y" }, { typing: true }), undefined);
  assert.equal(name({ key: "y" }, { letters: false }), undefined);
  assert.equal(name({ key: "Enter", ctrlKey: true }, { typing: true }), "F8");
  assert.equal(name({ key: "z", metaKey: true }, { letters: false }), "u");
  assert.equal(name({ key: "c", ctrlKey: true }), undefined);
  assert.equal(name({ key: "#", ctrlKey: true, altKey: true }), "#");
  assert.equal(name({ key: "ArrowUp", altKey: true, repeat: true }), "Alt+ArrowUp");
  for (const key of ["F8", "y", "x"]) assert.equal(name({ key, repeat: true }), undefined);
});

test("a finding is found by its name, then its kind, then another word for it", () => {
  const entry = (words, kind, phrases) => ({ words, phrases, details: { kind } });
  const catalogue = {
    other: entry("opacity", [], ["mass-like area"]),
    lesion: entry("nodule", ["mass"], []),
    mass: entry("hilar mass", [], []),
  };
  assert.deepEqual(matches(catalogue, " MAS"), [
    { name: "mass" },
    { name: "lesion", kind: "mass" },
    { name: "other" },
  ]);
  assert.equal(matches(catalogue, "").length, 3);
});
