// Starting the page: drawing it when something has changed, and listening to the window.

import { choose } from "./actions/choosing.js";
import { KEYS, pressed } from "./actions/keys.js";
import { followAddress, forgetPatients, openFiles } from "./actions/opening.js";
import { finishTyping, paste } from "./actions/writing.js";
import { $, attempt, dialogIsOpen, targetOf } from "./browser/dom.js";
import { when } from "./browser/events.js";
import { droppedFiles } from "./browser/transfer.js";
import { Outbox } from "./service/outbox.js";
import { identify, reader } from "./service/reader.js";
import { desk, viewer } from "./state/desk.js";
import { marks } from "./state/evidence.js";
import { refreshWorklist, worklist } from "./state/worklist.js";
import { render } from "./vendor/preact.js";
import { app, help } from "./views/app.js";

const REFRESH_MS = 20_000;
const RETRY_MS = 4000;
const FIELDS = "input, textarea, select";

let drawing = false;

function draw() {
  if (drawing) return;
  drawing = true;
  try {
    const { session } = desk;
    const wasLine = document.activeElement?.matches(".line");
    viewer.show(desk.last ? marks(desk.last) : { regions: [] });
    render(app(), $("app"));
    // A row that moves or is replaced loses the focus, and the next letters would be taken for commands.
    const typed = session?.typing && $(session.typing.field ?? "editor");
    const line =
      wasLine &&
      !document.activeElement?.matches(".line") &&
      document.querySelector(".line[aria-current=true]");
    if (!dialogIsOpen()) /** @type {HTMLElement | null} */ (typed || line || null)?.focus();
  } finally {
    drawing = false;
  }
}

/** Look for what others have done meanwhile. A failure is left for the next change to meet. */
function refresh() {
  if (document.hidden || desk.opening || reader.locked) return;
  if (!reader.authenticated) identify();
  if (desk.session) desk.session.outbox.refresh().catch(() => {});
  else refreshWorklist();
}

function followTyping() {
  // The line keeps the focus until a click has landed, or the rows would move under the pointer.
  addEventListener("mousedown", (event) => {
    if (desk.session?.typing && !targetOf(event).closest(`${FIELDS}, dialog`)) event.preventDefault();
  });
  // A reader may go on typing while they work the film.
  addEventListener(
    "click",
    (event) => {
      const { session } = desk;
      if (session?.typing && !targetOf(event).closest(`${FIELDS}, #film, .editing, dialog`))
        finishTyping(session);
    },
    true,
  );
  addEventListener("focusout", (event) => {
    const { session } = desk;
    // Going to another window does not end typing.
    const left = !drawing && document.hasFocus() && !dialogIsOpen();
    if (!left || !session?.typing || targetOf(event).id !== (session.typing.field ?? "editor")) return;
    finishTyping(session);
    if (event.relatedTarget instanceof HTMLElement) event.relatedTarget.focus();
  });
  addEventListener("paste", (event) => {
    const { session } = desk;
    const data = event.clipboardData;
    if (!data || targetOf(event).matches(FIELDS) || dialogIsOpen()) return;
    if (data.files.length && !data.getData("text/plain")) openFiles(data.files);
    else if (session) attempt(() => paste(session, data.getData("text/plain")));
    else openFiles(data.files);
  });
}

function followFiles() {
  const hasFiles = (/** @type {DragEvent} */ event) => event.dataTransfer?.types.includes("Files");
  const accept = (/** @type {DragEvent} */ event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  };
  // A drop on an element that was only just entered, or drawn, comes with no dragover before it.
  addEventListener("dragenter", accept);
  addEventListener("dragover", accept);
  addEventListener(
    "dragleave",
    ({ relatedTarget }) => relatedTarget || document.body.classList.remove("dropping"),
  );
  addEventListener("drop", (event) => {
    const { dataTransfer } = event;
    if (!dataTransfer || !hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.remove("dropping");
    attempt(async () => openFiles(await droppedFiles(dataTransfer)));
  });
  $("files").addEventListener("change", (event) => {
    openFiles(targetOf(event).files ?? []);
    targetOf(event).value = "";
  });
}

viewer.picked = (place) => {
  if (!desk.session) return;
  finishTyping(desk.session);
  choose(desk.session, { place });
};
when("changed", draw);
when("locked", forgetPatients);
when("unlocked", () => desk.opening || followAddress());
// The second click of a double click would land on whatever the first has moved there.
addEventListener(
  "click",
  (event) => {
    if (event.detail > 1 && targetOf(event).closest("#app button:not(#tools *)"))
      event.stopImmediatePropagation();
  },
  true,
);
followTyping();
followFiles();
addEventListener("keydown", pressed);
addEventListener("popstate", followAddress);
addEventListener("focus", refresh);
addEventListener("online", () => {
  for (const outbox of Outbox.unsaved()) if (outbox.problem?.passing) outbox.send();
});
addEventListener("beforeunload", (event) => {
  const typing = desk.session?.typing;
  if ((typing && typing.text !== typing.was) || Outbox.unsaved().length) event.preventDefault();
});
setInterval(refresh, REFRESH_MS);
setInterval(() => worklist.problem && !desk.reading && refresh(), RETRY_MS);

render(help(KEYS), $("keys"));
await identify();
Outbox.resume();
// A film may have been dropped meanwhile.
if (!desk.opening && !desk.last) followAddress();
