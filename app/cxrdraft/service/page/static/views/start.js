// The start page: what could not be opened, the worklist, and the place to drop a film.

import { flip, open } from "../actions/opening.js";
import { $, button, h, kbd } from "../browser/dom.js";
import { reader, signOn } from "../service/reader.js";
import { desk } from "../state/desk.js";
import { worklist } from "../state/worklist.js";
import { studies } from "./worklist.js";

const STEPS = {
  Look: "The draft states what the film supports, and asks about what is only possible.",
  Check: "Choose a line to see its place on the film and the report it was quoted from.",
  Finish: "Answer each question with one key, write what you see, and sign. Your words are never changed.",
};
// Refusals of dropped files that still hold a picture to report on.
const REPORTABLE = ["lateral_view", "not_chest", "blank_image"];

export function start() {
  const page = (/** @type {import("../browser/dom.js").Children[]} */ ...parts) =>
    h("main", { id: "start", key: "start", "data-working": worklist.used }, ...parts);
  if (reader.locked)
    return page(h("div.waiting", {}, "Sign on to see studies.", button(".primary", "Sign on", signOn)));
  if (desk.opening) return page(h("p.waiting.busy", { role: "status" }, "Opening…"));
  return page(
    desk.failure && failure(desk.failure),
    desk.last && button(".quiet.back", ["← Back to the last report", kbd("W")], flip),
    (worklist.used || worklist.problem) && studies(),
    h(
      "section",
      { id: "drop" },
      h("h1", {}, "Drop a chest film. Get a draft you can check."),
      h(
        "p",
        {},
        "Nothing is generated. A line is quoted from a radiologist's report, or is standard wording where no quotation fits. The page shows which.",
      ),
      h(
        "div.row",
        {},
        button(".primary", ["Choose files", kbd("O")], () => $("files").click()),
        button("", "Try a sample film", () => open({ sample: true })),
      ),
      h("small", {}, "DICOM, PNG, JPEG or TIFF: one image, or the images of one study"),
    ),
    !worklist.used &&
      h(
        "ol",
        { id: "steps" },
        Object.entries(STEPS).map(([name, words]) => h("li", {}, h("h2", {}, name), words)),
      ),
  );
}

/** @param {NonNullable<typeof desk.failure>} failed */
function failure({ wanted, problem }) {
  const refused = wanted.study ? problem.status === 422 : REPORTABLE.includes(problem.code);
  return h(
    "div.refusal",
    { role: "alert" },
    h("h2", {}, "No draft"),
    h("p", {}, problem.message),
    problem.passing && button("", "Try again", () => open({ ...wanted })),
    refused &&
      !wanted.blank &&
      !reader.view_only &&
      button(".primary", "Report it without a draft", () => open({ ...wanted, blank: true })),
  );
}
