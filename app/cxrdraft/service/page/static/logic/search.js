// Finding a finding of the catalogue by a few typed letters.

/**
 * Findings whose name has every word typed, then their kinds, then those also known by such words.
 * @param {Catalogue} catalogue @param {string} typed @returns {{name: string, kind?: string}[]}
 */
export function matches(catalogue, typed) {
  const words = typed.toLowerCase().split(/\s+/).filter(Boolean);
  const fits = (/** @type {string} */ text) =>
    words.every((word) => ` ${text.toLowerCase()}`.includes(` ${word}`));
  const all = Object.entries(catalogue);
  const rest = all.filter(([, entry]) => !fits(entry.words));
  return [
    ...all.filter(([, entry]) => fits(entry.words)).map(([name]) => ({ name })),
    ...rest.flatMap(([name, entry]) =>
      entry.details.kind.filter((kind) => fits(`${kind} ${entry.words}`)).map((kind) => ({ name, kind })),
    ),
    ...rest.filter(([, entry]) => entry.phrases.some(fits)).map(([name]) => ({ name })),
  ];
}
