import assert from "node:assert/strict";
import { test } from "node:test";
import { explain } from "#page/logic/problem.js";
import { excerpt, matches, splitParts, splitSentences, unfinished } from "#page/logic/sentences.js";
import { authorship, described, millimetresIn, odds, personName } from "#page/logic/words.js";
import { chance } from "./samples.js";

test("a paragraph becomes its sentences", () => {
  for (const sentences of [
    ["A 1.5 cm nodule, approx. 3 cm from the hilum.", "No effusion."],
    ["Discussed with Dr. J. Lee at 3 p.m. by phone.", "Atelectasis vs. Pneumonia?", "Yes!"],
    ["Fractures of ribs 4 and 5.", "2 drains are in place."],
    ["RECOMMENDATION: CT [urgent]."],
    ["No change.", "No change."],
  ]) {
    assert.deepEqual(splitSentences(sentences.join("  ")), sentences);
  }
  assert.deepEqual(splitSentences("1. Effusion. 2. Edema\r\n\n3. Tube."), ["Effusion.", "Edema", "Tube."]);
});

test("a text that was wrapped at any margin has the same sentences", () => {
  const sentences = [
    "There is a nodule in the left upper lobe, measuring 12 mm.",
    "No pneumothorax or large pleural effusion is seen.",
    "The heart is not enlarged.",
    "No Rt. Apical scarring, as discussed with Dr. Lee.",
  ];
  for (const [narrowest, spell] of [
    [30, String],
    [64, (text) => text.toUpperCase()],
  ]) {
    const said = sentences.map(spell).slice(0, 3);
    for (let width = narrowest; width < 120; width++) {
      const wrapped = said.join(" ").replace(new RegExp(`(.{1,${width}})(?: |$)`, "g"), "$1\r\n");
      assert.deepEqual(splitSentences(wrapped), said, wrapped);
    }
  }
  assert.deepEqual(splitSentences(sentences[3].replace("Dr. ", "Dr.\n")), [sentences[3]]);
});

test("the lines of a list stay apart, with or without full stops", () => {
  for (const lines of [
    ["no effusion", "small pneumothorax"],
    ["No effusion", "Small pneumothorax."],
    ["Effusion: no", "Pneumothorax: small."],
    ["The heart and the mediastinal contours are within normal limits", "No effusion."],
    ["No effusion", "- small pneumothorax."],
  ]) {
    assert.deepEqual(splitSentences(lines.join("\n")), lines);
  }
});

test("dictation with no full stop is kept in lines that the service takes", () => {
  const words = "word ".repeat(900).trim();
  assert.equal(splitSentences(words).join(" "), words);
  assert.ok(splitSentences(`${words}${"x".repeat(4100)}`).every(({ length }) => length <= 2000));
});

test("a size is read with a comma or a unit", () => {
  assert.deepEqual(["12,5", "12.5 mm", " 1,25CM", "0.7 cm", ""].map(millimetresIn), [12.5, 12.5, 12.5, 7, 0]);
});

test("an offer is stale once it lacks a typed word", () => {
  assert.ok(matches("Small right-sided effusion.", "eff, RIGHT"));
  assert.ok(!matches("Small right effusion.", "effusion resolved"));
});

test("a report's headings are known by their other names, and within a paragraph", () => {
  const pasted = "CLINICAL HISTORY: Pneumothorax? FINDINGS: Clear lungs. Conclusion: Normal.";
  assert.deepEqual(splitParts(pasted, "findings"), [
    { name: "findings", text: "Clear lungs." },
    { name: "indication", text: "Pneumothorax?" },
    { name: "impression", text: "Normal." },
  ]);
});

test("no character but a space is lost or moved", () => {
  const below = chance();
  const pieces = [
    "Left",
    "e.g.",
    "Dr.",
    ".",
    " ",
    " ",
    "\n",
    "?",
    "7.",
    "3.5",
    "[x]",
    "é",
    "肺。",
    "😀",
    "<b>",
    "…",
    '"',
  ];
  for (let round = 0; round < 2000; round++) {
    const text = Array.from({ length: below(14) }, () => pieces[below(pieces.length)]).join("");
    assert.equal(splitSentences(text).join("").replaceAll(" ", ""), text.replace(/\s/g, ""));
  }
});

test("offers are for the sentence that is not finished", () => {
  assert.deepEqual(unfinished("No edema. Small effus"), { done: ["No edema."], begun: "Small effus" });
  assert.deepEqual(unfinished("No edema. "), { done: ["No edema."], begun: "" });
});

test("a pasted report goes to its sections, and one typed line stays as it is", () => {
  const pasted = "Indication: Cough\nFINDINGS:\nHeart: Normal.\nIMPRESSION\nClear.\nRecommendation: None.";
  assert.deepEqual(splitParts(pasted, "findings"), [
    { name: "findings", text: "Heart: Normal." },
    { name: "indication", text: "Cough" },
    { name: "impression", text: "Clear." },
    { name: "recommendations", text: "None." },
  ]);
  assert.deepEqual(splitParts("RECOMMENDATION: CT.", "impression"), [
    { name: "impression", text: "RECOMMENDATION: CT." },
  ]);
});

test("an excerpt counts code points, and ends on whole words", () => {
  assert.deepEqual(excerpt("😀 One two. Mark. Three four.", { start: 11, end: 16 }, 8), [
    "… two. ",
    "Mark.",
    " Three …",
  ]);
  assert.deepEqual(excerpt("Mark. End.", { start: 0, end: 5 }, 8), ["", "Mark.", " End."]);
});

test("probabilities read as frequencies", () => {
  const said = ["under 1 in 100", "about 1 in 20", "about 1 in 4", "about 7 in 10", "over 9 in 10"];
  assert.deepEqual([0, 0.05, 0.26, 0.71, 0.96].map(odds), said);
});

test("names, details and owners read as a radiologist would say them", () => {
  assert.equal(personName("Yamada^Tarou^^Dr=山田^太郎"), "Yamada, Tarou Dr · 山田, 太郎");
  assert.deepEqual(described({ side: "left", level: "upper", lobe: "lingula", millimetres: 6 }), [
    "left",
    "lingula",
    "6 mm",
  ]);
  const owners = [
    ["draft", "openi"],
    ["draft", "phrasebook"],
    ["draft", "template"],
    ["reader", "openi"],
  ];
  const said = owners.map(([owner, corpus]) => authorship({ owner, source: { corpus } }));
  assert.deepEqual(said, ["quoted", "standard", "template", "reader"]);
});

test("a message has nothing that is meant for programmers", () => {
  assert.equal(explain("unauthorized", "Send 'Authorization: Bearer KEY'."), "Sign on to see studies.");
  assert.equal(explain("other", "The disk is full. Set CXRDRAFT_DATA_DIR."), "The disk is full.");
  assert.equal(explain("invalid_parameter", "template: it has no line."), "It has no line.");
  assert.match(explain("other", "unsupported_format"), /^The service could not do this/);
});
