// A reader's changes: the save that each asks for, and how the report looks until it is answered.

/** @type {SectionName[]} */
export const SECTIONS = ["findings", "impression", "recommendations"];
/** @type {FieldName[]} */
export const HEADER = ["indication", "comparison", "technique"];
/** @type {Detail[]} */
export const DETAILS = ["side", "level", "lobe", "size", "kind", "change"];

/** What names a sentence from version to version. @param {Line} line */
export const refOf = (line) => line.id || line.text;

/** @param {Line[]} lines @param {string} [ref] */
export function indexOf(lines, ref) {
  const byId = lines.findIndex(({ id }) => ref && id === ref);
  return byId >= 0 ? byId : lines.findIndex(({ text }) => text === ref);
}

/** Of the addenda, only the unsigned one is a field. @param {Version} version @param {FieldName} field */
export function fieldOf({ sections }, field) {
  return (
    (field === "addendum" ? sections.addenda.find(({ signed }) => !signed)?.text : sections[field]) ?? ""
  );
}

/** The body of the save that makes a change. @param {Change} change @param {Version} version */
export function revision(change, version) {
  if ("finding" in change) return { settled: { [change.key ?? change.finding]: spelled(change.decision) } };
  if ("field" in change) return { [change.field]: merged(change, fieldOf(version, change.field)) };
  if (!("section" in change)) return change;
  const lines = rewritten(version.sections[change.section], change, (line) => line);
  return {
    [change.section]: lines.map(({ text, id, source, region }) => ({ text, id, source, region })),
    mend: true,
  };
}

/** @param {Decision} decision */
function spelled({ state, only, lobe, millimetres, side, level, size, kind, change }) {
  const place = lobe === "lingula" ? lobe : lobe && `${lobe}_lobe`;
  const words = [
    state,
    only && "only",
    side,
    level,
    place,
    millimetres && `${millimetres}mm`,
    size,
    kind,
    change,
  ];
  return words.filter(Boolean).join(":");
}

/**
 * A field's text. If someone else has changed it meanwhile, the words of both are kept.
 * @param {{text: string, was?: string}} change @param {string} theirs
 */
function merged({ text, was }, theirs) {
  if (was === undefined || theirs === was || text.includes(theirs)) return text;
  const added = (text.startsWith(was) ? text.slice(was.length) : text).replace(/^[\s,;.]+/, "");
  return !added || theirs.includes(added) ? theirs : `${theirs.replace(/[\s,;.]+$/, "")}; ${added}`;
}

/**
 * New lines follow `after`, or else take the place of `from`, or else come last.
 * If someone else has rewritten that line meanwhile, their words stay, and the new ones follow them.
 * @template {Line & {owner?: string}} T
 * @param {T[]} lines @param {Rewrite} change @param {(line: Line) => T | Line} made
 */
function rewritten(lines, { from, was, to, after }, made) {
  const named = indexOf(lines, from);
  const differs = was !== undefined && lines[named]?.owner === "reader" && lines[named].text !== was;
  const same = differs ? lines.findIndex(({ text }) => text === was) : named;
  const old = same >= 0 ? same : named;
  const mine = differs ? to.map((line) => (line.id === from ? { ...line, id: undefined } : line)) : to;
  const written =
    old === same ? mine.map(made) : [lines[old], ...mine.filter(({ text }) => text !== was).map(made)];
  /** @type {(T | Line)[]} */
  const rest = lines.filter((_, index) => index !== old);
  const before = indexOf(rest, after);
  const place = after === "" ? 0 : before >= 0 ? before + 1 : old >= 0 ? old : rest.length;
  return rest.toSpliced(place, 0, ...written);
}

/** A version with the changes that are still unanswered. @param {Version} version @param {Change[]} changes */
export function anticipate(version, changes) {
  /** @type {Change[]} */
  const kept = [];
  for (const change of changes) {
    if ("undo" in change) kept.pop();
    else kept.push(change);
  }
  return kept.reduce(applied, version);
}

/** @param {Version} report @param {Change} change @returns {Version} */
function applied(report, change) {
  const { sections } = report;
  if ("urgent" in change) return { ...report, urgent: change.urgent };
  if ("finding" in change) return decided(report, change);
  if ("field" in change) {
    const text = merged(change, fieldOf(report, change.field));
    const addenda = [
      ...sections.addenda.filter(({ signed }) => signed),
      ...(text ? [{ text, signed: null }] : []),
    ];
    return {
      ...report,
      sections: { ...sections, ...(change.field === "addendum" ? { addenda } : { [change.field]: text }) },
    };
  }
  if (!("section" in change)) return report;
  const lines = sections[change.section];
  const old = lines[indexOf(lines, change.from)];
  const typed = {
    owner: "reader",
    checked: true,
    coded: true,
    affirms: [],
    denies: [],
    heading: old?.heading,
  };
  const made = (/** @type {Line} */ line) => ({
    ...(line.text === old?.text ? old : typed),
    ...line,
    unsaved: true,
  });
  return { ...report, sections: { ...sections, [change.section]: rewritten(lines, change, made) } };
}

/** @param {Version} report @param {{finding: string, key?: string, decision: Decision}} change @returns {Version} */
function decided(report, { finding: name, key = name, decision }) {
  const known = report.findings.find((finding) => finding.name === name);
  const instances =
    known?.instances?.length === 1 ? [{ ...known.instances[0], ...decision }] : known?.instances;
  /** @type {Finding} */
  const finding = { ...known, ...decision, name, instances, decided_by: "reader", unsaved: true };
  return {
    ...report,
    findings: known
      ? report.findings.with(report.findings.indexOf(known), finding)
      : [...report.findings, finding],
    questions: report.questions.map((one) =>
      (one.id || one.finding) === key ? { ...one, answer: decision.state } : one,
    ),
  };
}
