// A reader's preferences, and signing out.

import { ask, toast } from "../browser/dom.js";
import { Problem } from "../logic/problem.js";
import { request } from "../service/api.js";
import { Outbox } from "../service/outbox.js";
import { forgetKey, prefer, preferences, reader } from "../service/reader.js";
import { desk } from "../state/desk.js";
import { finishTyping } from "./writing.js";

/** A template is kept only once the service has read it. */
export async function editPreferences() {
  /** @type {Record<string, string> | null} */
  let chosen = await ask("preferences", preferences());
  while (chosen) {
    chosen = { letters: "", ...chosen, template: chosen.template.trim().toWellFormed() };
    try {
      if (chosen.template) await request("page/template", { json: { template: chosen.template } });
      prefer(chosen);
      return toast("Kept for the reports that you open from now on");
    } catch (problem) {
      chosen = await ask(
        "preferences",
        chosen,
        `Your template was not kept. ${Problem.from(problem).message}`,
      );
    }
  }
}

export async function signOut() {
  if (desk.session) finishTyping(desk.session);
  await Promise.all(Outbox.unsaved().map((outbox) => outbox.send()));
  if (Outbox.unsaved().length) throw new Error("Some changes are not saved yet. Save or discard them first.");
  forgetKey();
  if (reader.sign_on) await request("auth/logout", { method: "POST" });
  location.replace(location.pathname);
}
