// What one version of a report says that another does not.

import { HEADER, SECTIONS } from "./changes.js";
import { capital, date, personName } from "./words.js";

/** @typedef {{part: string, text: string}} Statement */
/** @typedef {{added: Statement[], removed: Statement[], reordered: boolean}} Differences */

/** @param {Version} version */
export function whose({ patient }) {
  const facts = patient
    ? [personName(patient.patient_name), patient.patient_id, patient.sex, date(patient.birth_date)]
    : [];
  return facts.filter(Boolean).join(" · ");
}

/** Everything that a signature would sign, in order. @param {Version} version @returns {Statement[]} */
function statements({ sections, urgent }) {
  const all = [
    ...HEADER.map((part) => ({ part, text: part === "addendum" ? "" : (sections[part] ?? "") })),
    ...SECTIONS.flatMap((part) => sections[part].map(({ text }) => ({ part, text }))),
    ...sections.addenda.map(({ text }) => ({ part: "addendum", text })),
    { part: "priority", text: urgent ? "Urgent" : "" },
  ];
  return all.filter(({ text }) => text).map(({ part, text }) => ({ part: capital(part), text }));
}

/** Those of `some` that `others` lacks. One that is said twice counts twice. @param {Statement[]} some @param {Statement[]} others */
function without(some, others) {
  const rest = [...some];
  for (const { part, text } of others) {
    const index = rest.findIndex((one) => one.part === part && one.text === text);
    if (index >= 0) rest.splice(index, 1);
  }
  return rest;
}

/** @param {Version} before @param {Version} after @returns {Differences} */
export function differences(before, after) {
  const [old, now] = [statements(before), statements(after)];
  // The list of versions does not name the patient.
  if (before.patient && after.patient) {
    old.push({ part: "Patient", text: whose(before) });
    now.push({ part: "Patient", text: whose(after) });
  }
  const [added, removed] = [without(now, old), without(old, now)];
  const reordered = !added.length && !removed.length && JSON.stringify(old) !== JSON.stringify(now);
  return { added, removed, reordered };
}

/** The parts of the report whose words differ. @param {Version} before @param {Version} after */
export function changedParts(before, after) {
  const { added, removed } = differences(before, after);
  return [...new Set([...added, ...removed].map(({ part }) => part))];
}
