// What the page says outside any screen: a long job's progress, notes, and a lost server.

import { button, html, refill } from "../../drawing/explorer/scripts/elements.js";
import { news, Refusal, wasCancelled } from "./server.js";

const PATIENCE = 400; // milliseconds before a job is shown
const NOTE_TIME = 12_000;

const tray = html("div", { class: "tray", role: "status" });

export const sentence = (text) => text[0].toUpperCase() + text.slice(1);

export function notice(text, look = "") {
  if ([...tray.children].some((each) => each.firstChild.textContent === text)) return;
  const close = button("×", () => element.remove(), { class: "link", "aria-label": "Close" });
  const element = html("div", { class: `notice ${look}` }, html("span", {}, text), close);
  tray.append(element);
  setTimeout(() => element.remove(), NOTE_TIME);
}

/** Run some work, and hand what the user can mend to `refused`. A cancelled job says nothing. */
export async function attempt(act, refused = (error) => notice(error.message, "wrong")) {
  try {
    return await act();
  } catch (error) {
    if (error instanceof Refusal) refused(error);
    else if (!wasCancelled(error)) throw error;
    return undefined;
  }
}

function followJobs() {
  const shown = new Map();
  news.addEventListener("start", ({ detail: job }) => {
    const bar = html("progress", { "aria-label": job.words });
    const words = html("span", {}, `${job.words}…`);
    const element = html("div", { class: "notice job" }, words, bar, button("Cancel", job.cancel));
    const timer = setTimeout(() => tray.append(element), PATIENCE);
    shown.set(job, { bar, words, element, timer });
  });
  news.addEventListener("progress", ({ detail: { job, label, share } }) => {
    const { bar, words } = shown.get(job);
    [bar.value, words.textContent] = [share, `${sentence(label)}…`];
  });
  news.addEventListener("end", ({ detail: job }) => {
    clearTimeout(shown.get(job).timer);
    shown.get(job).element.remove();
    shown.delete(job);
  });
}

/** `saveText` saves the network without the server. */
export function notices(saveText) {
  const banner = html("div", { class: "banner", role: "alert" });
  followJobs();
  news.addEventListener("note", ({ detail }) => notice(detail));
  news.addEventListener("found", () => refill(banner));
  news.addEventListener("lost", () => {
    const command = html("code", {}, `limen open --port ${location.port}`);
    const words = [
      "The server has stopped. This browser keeps your work: run ",
      command,
      " to go on.",
    ];
    refill(banner, html("span", {}, words), button("Save the network", saveText));
  });
  return { banner, tray };
}
