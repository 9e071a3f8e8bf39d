// What went wrong, in words for a radiologist. The service's own are written for programmers too.

import { capital } from "./words.js";

const ASK_SUPPORT = "If this goes on, tell your IT support.";
const FOR_PROGRAMMERS =
  /CXRDRAFT_|Authorization|If-Match|ETag|`|\b[a-z]+_[a-z]+\b|\w\.\d+\.\w|\b(GET|POST) \//;

/** @type {Record<string, string>} */
const WORDS = {
  unreachable: "The service did not answer. Check the connection.",
  unauthorized: "Sign on to see studies.",
  not_a_reader: "Only a named reader can do this. Sign on with your own account or key.",
  stale: "Someone else has changed this report. Read their change first.",
  no_pacs: "This study has not been sent here. Send it from the PACS, or drop its files.",
  pacs_failed: `The PACS did not hand over this study. ${ASK_SUPPORT}`,
  study_not_found: "The PACS does not have this study.",
  pixel_data_mismatch: "The image in this file is incomplete. Export the film again.",
  wrong_modality: "This is not a radiograph. Open a PA or AP chest film.",
};

export class Problem extends Error {
  /** With no `status`, the service could not be asked. @param {string} code @param {string} detail */
  constructor(code, detail = "", status = 0) {
    super(explain(code, detail));
    this.code = code;
    this.status = status;
  }

  /** Whether the same request may succeed later. */
  get passing() {
    return [0, 408, 429].includes(this.status) || this.status >= 500;
  }

  /** Anything that was thrown. @param {unknown} error */
  static from(error) {
    return error instanceof Problem
      ? error
      : new Problem("failed", error instanceof Error ? error.message : "", 400);
  }
}

/** @param {string} code @param {string} detail */
export function explain(code, detail) {
  const sentences = detail.replace(/^(template|options|settled): /, "").split(/(?<=\.) /);
  const readable = sentences.filter((sentence) => !FOR_PROGRAMMERS.test(sentence)).join(" ");
  return WORDS[code] ?? (capital(readable) || `The service could not do this. ${ASK_SUPPORT}`);
}
