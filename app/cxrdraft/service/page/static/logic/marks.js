// The places on the film that a finding, a question or a sentence points to.

import { boxOnScreen } from "./geometry.js";
import { capital, plain } from "./words.js";

/** The side of the square that a click on the film asks about, as a share of the film. */
export const PLACE_SIZE = 0.1;

/** @param {Place} place @returns {Region} */
export function regionAt({ image, x, y }) {
  const half = PLACE_SIZE / 2;
  return {
    image,
    zone: "",
    box: [Math.max(0, x - half), Math.max(0, y - half), Math.min(1, x + half), Math.min(1, y + half)],
  };
}

/** A zone is that of the strongest patch, which would misname a box around both lungs. @param {Region} region @param {Pose} upright */
export function labelOf({ zone, box }, upright) {
  const [left, , right] = boxOnScreen(box, upright);
  return /^(left|right)/.test(zone) && left < 0.35 && right > 0.65 ? "Both sides" : capital(plain(zone));
}

/** @param {Instance[]} instances */
function regionsOf(instances) {
  const regions = instances.flatMap(({ region }) => region ?? []);
  return [...new Map(regions.map((region) => [String([region.image, region.box]), region])).values()];
}

/** A row's own places where it has any, or else one for each instance of its finding. @param {Row | undefined} row @param {Finding} [finding] */
export function regionsFor(row, finding) {
  const { sentence, question } = row ?? {};
  const own = sentence?.regions?.length
    ? sentence.regions
    : regionsOf(sentence ? [sentence] : (question?.instances ?? []));
  const possible = finding?.state === "present" || finding?.state === "indeterminate";
  if (own.length || !possible || sentence?.affirms.length === 0) return own;
  return regionsOf(finding.instances?.length ? finding.instances : [finding]);
}
