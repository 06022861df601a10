// Opening a file: a network goes on the bench, a task is built or wired, and a table is learned.

import { attempt, notice } from "./notices.js";
import { givenFile, Jobs, upload } from "./server.js";
import { change, keep, work } from "./work.js";

const jobs = new Jobs("Reading");

async function place(app, file, fromCommand) {
  const { role, text, table, columns, statement, homework } = await jobs.run("identify", { file });
  const { build, learn, ask } = app.screens;
  const wiring = work.screen === "wire" && !fromCommand;
  const wantsTask = work.screen === "build" && work.build.kind === "file" && !fromCommand;
  if (role === "network") {
    // On the Wire screen it is an answer to the task.
    const { task = null, statement: kept } = (wiring && work.bench) || {};
    change({ network: { text, file }, task, statement: kept }, "file");
    if (!["wire", "ask", "save"].includes(work.screen) || fromCommand) app.go("wire");
  } else if (role === "property") {
    app.go("ask");
    ask.take(file);
  } else if (
    (role === "data" && !(table && wantsTask)) ||
    (table && work.screen === "learn" && !fromCommand)
  ) {
    learn.take(file, columns);
    app.go("learn");
  } else if (fromCommand && work.bench?.task?.file?.id === file.id) {
    app.go("wire"); // the homework goes on where it was left
  } else {
    build.take("file", { file, reading: {}, table, statement });
    if (wiring || (fromCommand && homework)) return build.wire();
    app.go("build");
    await build.build();
  }
  return null;
}

export const openFile = (app, blob) =>
  attempt(async () => place(app, await upload(blob.name, blob), false));

/** The command's file is opened once for each server, so that a reload keeps the work on it. */
export async function openGiven(app, name) {
  if (!name || work.opened === location.search) return;
  await attempt(async () => place(app, await upload(name, await givenFile()), true));
  work.opened = location.search;
  keep();
}

export function acceptDrops(app) {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  const hover = (on) => document.body.classList.toggle("dropping", on);
  document.addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    hover(true);
  });
  document.addEventListener("dragleave", (event) => event.relatedTarget ?? hover(false));
  document.addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    hover(false);
    const [first, ...others] = event.dataTransfer.files;
    if (others.length) notice(`Only ${first.name} was opened: drop one file at a time.`);
    openFile(app, first);
  });
}
