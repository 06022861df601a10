// All of the user's work. It is kept at every change, and the bench has a history to undo.

import { get, keepOnly, put } from "./store.js";

const MOST_STEPS = 100;
const MOST_CHARACTERS = 20_000_000; // of all the networks in the history

/**
 * `bench` is what Undo takes back: {network: {text, file}, task, verdict, data, command, files, run}.
 * The screens keep their own drafts and settings under their names, and call `keep`.
 */
export const work = { screen: "build", bench: null, past: [], future: [] };

const listeners = [];
let lastGesture = null;

/** `listener(source)` hears of each change to the bench, and who made it. */
export const onChange = (listener) => listeners.push(listener);

export async function restore() {
  Object.assign(work, await get("work"), await get("history"));
  const mentioned = JSON.stringify(work);
  keepOnly((key) => !key.startsWith("file:") || mentioned.includes(key.slice("file:".length)));
}

export async function keep() {
  const { past, future, ...rest } = work;
  // If the browser keeps nothing, it asks before the page is left.
  window.onbeforeunload = (await put("work", rest)) ? null : (event) => event.preventDefault();
}

function keepHistory() {
  let room = MOST_CHARACTERS;
  const fits = (bench, k) => {
    room -= bench?.network.text.length ?? 0;
    return k === 0 || (k < MOST_STEPS && room > 0);
  };
  work.past = work.past.reverse().filter(fits).reverse();
  put("history", { past: work.past, future: work.future });
}

function settle(bench, source) {
  work.bench = bench;
  keep();
  for (const listener of listeners) listener(source);
}

/** Put something else on the bench. Changes of one `gesture`, such as typing, are undone together. */
export function change(bench, source, gesture = null) {
  if (gesture === null || gesture !== lastGesture) {
    work.past.push(work.bench);
    work.future = [];
    keepHistory();
  }
  lastGesture = gesture;
  settle(bench, source);
}

/** An edited network keeps its task and its data, but no verdict or command speaks of it. */
export function edit(text, source, gesture) {
  const { task = null, data = null, statement, run } = work.bench ?? {};
  // Learning can go on from new weights, though not from new wiring.
  change(
    { network: { text }, task, data, statement, run: source === "figure" && run },
    source,
    gesture,
  );
}

export function endGesture() {
  lastGesture = null;
}

function travel(from, to) {
  if (!work[from].length) return;
  work[to].push(work.bench);
  const bench = work[from].pop();
  endGesture();
  keepHistory();
  settle(bench, "history");
}

export const undo = () => travel("past", "future");
export const redo = () => travel("future", "past");
