import assert from "node:assert/strict";
import { test } from "node:test";
import { anticipate, revision } from "#page/logic/changes.js";
import { changedParts, differences } from "#page/logic/differences.js";
import { moved, openQuestions, rowsOf } from "#page/logic/rows.js";
import { chance, question, report, sentence } from "./samples.js";

const texts = (lines) => lines.map(({ text }) => text);

test("after any typing, removing, moving and undoing, the screen and the save hold what an editor would", () => {
  const below = chance();
  for (let round = 0; round < 300; round++) {
    const first = report({ findings: ["a", "b", "c"] });
    const [changes, states] = [[], [["a", "b", "c"]]];
    for (let step = 0; step < 10; step++) {
      const [shown, expected] = [anticipate(first, changes), [...states.at(-1)]];
      const at = below(expected.length || 1);
      const row = rowsOf(shown)[at];
      // The same words come up often, and each is a line of its own.
      const to = Array.from({ length: below(3) }, (_, n) => ({ text: "abx"[below(3)], id: `${step}-${n}` }));
      const [kind, by] = [row ? below(4) : -1, below(2) * 2 - 1];
      let change = { section: "findings", to };
      if (kind === 0 && states.length > 1) {
        changes.push({ undo: true });
        states.pop();
        continue;
      }
      if (kind === 1) {
        change.from = row.sentence.id;
        expected.splice(at, 1, ...texts(to));
      } else if (kind === 2) {
        change.after = row.sentence.id;
        expected.splice(at + 1, 0, ...texts(to));
      } else if (kind === 3) {
        change = moved(shown, row, by);
        assert.equal(Boolean(change), at + by in expected);
        if (!change) continue;
        expected.splice(at + by, 0, ...expected.splice(at, 1));
      } else expected.push(...texts(to));
      assert.deepEqual(texts(revision(change, shown).findings), expected);
      changes.push(change);
      states.push(expected);
      assert.deepEqual(texts(anticipate(first, changes).sections.findings), expected);
    }
  }
});

test("a line whose neighbour someone else removed still comes into the report", () => {
  const change = { section: "findings", from: "gone", after: "gone too", to: [{ text: "Mine." }] };
  assert.deepEqual(texts(revision(change, report({ findings: ["a"] })).findings), ["a", "Mine."]);
});

test("a line that two readers changed keeps the words of both", () => {
  const theirs = report({ findings: [sentence("Theirs.", { id: "1", owner: "reader" }), "b"] });
  const change = { section: "findings", from: "1", was: "Old." };
  const saved = (more) => revision({ ...change, ...more }, theirs).findings;
  const rewrite = { to: [{ text: "Mine.", id: "1" }] };
  assert.deepEqual(texts(saved(rewrite)), ["Theirs.", "Mine.", "b"]);
  assert.equal(saved(rewrite).filter(({ id }) => id === "1").length, 1);
  assert.deepEqual(texts(saved({ to: [] })), ["Theirs.", "b"]);
  assert.deepEqual(texts(saved({ to: [{ text: "Old.", id: "1" }], after: "id-b" })), ["b", "Theirs."]);
  assert.deepEqual(texts(saved({ ...rewrite, was: "Theirs." })), ["Mine.", "b"]);
  const twice = [rewrite, { was: "Mine.", to: [{ text: "Again.", id: "1" }] }].map((to) => ({
    ...change,
    ...to,
  }));
  assert.deepEqual(texts(anticipate(theirs, twice).sections.findings), ["Theirs.", "Again.", "b"]);
});

test("a field that two readers changed keeps the words of both", () => {
  const saved = (was, theirs, text) =>
    revision({ field: "indication", text, was }, report({ sections: { indication: theirs } })).indication;
  assert.equal(saved("Cough", "Cough", "Fever"), "Fever");
  assert.equal(saved("Cough", "Cough", ""), "");
  assert.equal(saved("", "Fall.", "Cough"), "Fall; Cough");
  assert.equal(saved("Cough", "Cough, fall", "Cough, fever"), "Cough, fall; fever");
  assert.equal(saved("Cough", "Fever", "Fever"), "Fever");
  assert.equal(saved("Cough", "Fall", ""), "Fall");
  assert.equal(saved("Cough", null, "Fever"), "Fever");
});

test("a decision is spelled as the service reads it, and answers its own question alone", () => {
  const decision = { state: "present", side: "left", lobe: "upper", millimetres: 12.5 };
  const change = { finding: "lung_lesion", key: "lung_lesion.2", decision };
  const asking = report({
    questions: [question("lung_lesion", 0), question("lung_lesion", 0, { id: change.key })],
  });
  assert.deepEqual(revision(change, asking), {
    settled: { "lung_lesion.2": "present:left:upper_lobe:12.5mm" },
  });
  assert.deepEqual(openQuestions(anticipate(asking, [change])), [
    { finding: "lung_lesion", key: "lung_lesion" },
  ]);
});

test("a signed addendum stays when another is written or removed", () => {
  const signed = report({ sections: { addenda: [{ text: "One.", signed: "2026-01-01" }] } });
  const write = (text) => ({ field: "addendum", text });
  assert.deepEqual(texts(anticipate(signed, [write("Two."), write("Three.")]).sections.addenda), [
    "One.",
    "Three.",
  ]);
  assert.deepEqual(texts(anticipate(signed, [write("Two."), write("")]).sections.addenda), ["One."]);
});

test("differences cover everything that is signed", () => {
  const before = report({ findings: ["a", "b"], impression: ["a"], sections: { indication: "Cough" } });
  const after = report({
    findings: ["a", "b", "b"],
    urgent: true,
    sections: { indication: "Fall", comparison: "CT", recommendations: [sentence("CT.")] },
  });
  const said = (some) => some.map(({ part, text }) => `${part}: ${text}`);
  const { added, removed } = differences(before, after);
  assert.deepEqual(said(added), [
    "Indication: Fall",
    "Comparison: CT",
    "Findings: b",
    "Recommendations: CT.",
    "Priority: Urgent",
  ]);
  assert.deepEqual(said(removed), ["Indication: Cough", "Impression: a"]);
  const swapped = {
    ...before,
    sections: { ...before.sections, findings: before.sections.findings.toReversed() },
  };
  assert.equal(differences(before, swapped).reordered, true);
  assert.deepEqual(changedParts(before, before), []);
  const named = (patient_name) =>
    report({ patient: { patient_name, patient_id: "7", birth_date: "19500102" } });
  assert.deepEqual(said(differences(named("A^B"), named("C^D")).added), ["Patient: C, D · 7 · 1950-01-02"]);
});
