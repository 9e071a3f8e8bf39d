// Codes and numbers, as a reader would say them.

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} code */
export const plain = (code) => code.replaceAll("_", " ");

/** "a, b and c". @param {string[]} items */
export const listed = (items) => new Intl.ListFormat("en-GB").format(items);

/** @type {Record<State, string>} */
export const STATES = {
  indeterminate: "Possible",
  present: "Present",
  absent: "Absent",
  not_assessed: "Not assessed",
};

/** @type {Record<Status, string>} */
export const STATUS = { draft: "Unsigned draft", final: "Signed", amended: "Amended" };

/** A calibrated probability as a frequency, no finer than calibration can bear. @param {number} probability */
export function odds(probability) {
  if (probability >= 0.95) return "over 9 in 10";
  if (probability >= 0.35) return `about ${Math.round(probability * 10)} in 10`;
  if (probability < 0.01) return "under 1 in 100";
  const off = (/** @type {number} */ n) => Math.abs(Math.log(n * probability));
  const nearest = [3, 4, 5, 7, 10, 15, 20, 30, 50, 100].reduce((a, b) => (off(b) < off(a) ? b : a));
  return `about 1 in ${nearest}`;
}

/** A size as it is typed, with a point or a comma, in millimetres unless it says "cm". @param {string} typed */
export const millimetresIn = (typed) =>
  Math.round((Number.parseFloat(typed.replace(",", ".")) || 0) * (/cm/i.test(typed) ? 100 : 10)) / 10;

/** Such as ["left", "upper lobe", "12 mm"]. @param {Details} details */
export function described({ side, level, lobe, millimetres, size, kind, change }) {
  const place = lobe ? (lobe === "lingula" ? lobe : `${lobe} lobe`) : level && `${level} zone`;
  return [side, place, millimetres ? `${millimetres} mm` : size, kind, change].flatMap((word) => word || []);
}

/** Whose a line is, in a word. @param {Sentence} sentence */
export function authorship({ owner, source }) {
  if (owner === "reader") return "reader";
  if (!source) return "from reader"; // the impression, where it quotes a reader's finding
  return { template: "template", phrasebook: "standard", prior: "prior" }[source.corpus] ?? "quoted";
}

/** DICOM's Family^Given^Middle^Prefix^Suffix, in each script that it is given in. @param {string | null} [name] */
export function personName(name) {
  const spelled = (/** @type {string} */ group) => {
    const [family, ...rest] = group.split("^");
    return [family, rest.filter(Boolean).join(" ")].filter(Boolean).join(", ");
  };
  return (name ?? "").split("=").map(spelled).filter(Boolean).join(" · ");
}

/** @param {string} dicom */
export const date = (dicom) => dicom.replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3");

/** The time of day, with the date unless that is today. @param {string} iso */
export function time(iso) {
  const moment = new Date(iso);
  const today = moment.toDateString() === new Date().toDateString();
  return moment.toLocaleString([], { timeStyle: "short", dateStyle: today ? undefined : "medium" });
}
