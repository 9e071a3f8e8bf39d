// The stream of films that the service sends: for each, a length, that much JSON, and 16-bit pixels.

import { request, unreachable } from "./api.js";

/**
 * The films of a draft, or of its prior, each as soon as it has come.
 * @param {string} path @param {import("./api.js").Asked} asked @returns {AsyncGenerator<Film>}
 */
export async function* films(path, asked) {
  const { body } = await request(path, { method: "POST", ...asked });
  const reader = (body ?? unreachable()).getReader();
  let rest = new Uint8Array();
  const more = async () => {
    if (!rest.length) rest = (await reader.read().catch(unreachable)).value ?? rest;
    return rest.length > 0;
  };
  const read = async (/** @type {number} */ count) => {
    const bytes = new Uint8Array(count);
    for (let filled = 0; filled < count; ) {
      if (!(await more())) unreachable();
      const part = rest.subarray(0, count - filled);
      bytes.set(part, filled);
      filled += part.length;
      rest = rest.subarray(part.length);
    }
    return bytes.buffer;
  };
  try {
    while (await more()) {
      const length = new DataView(await read(4)).getUint32(0, true);
      const film = JSON.parse(new TextDecoder().decode(await read(length)));
      yield { ...film, pixels: new Uint16Array(await read(2 * film.columns * film.rows)) };
    }
  } finally {
    reader.cancel().catch(() => {});
  }
}
