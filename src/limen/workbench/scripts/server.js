// Jobs on the server. Each reports its progress, and is cancelled by hanging up.

import { get, put } from "./store.js";

const TOKEN = new URLSearchParams(location.search).get("token");
const LARGEST_FILE = 64 * 2 ** 20; // as in limits.py: a browser cannot read a refusal while it sends

const address = (path, more = {}) => `${path}?${new URLSearchParams({ token: TOKEN, ...more })}`;
const uploaded = new Map();

/** Sends "start", "progress" and "end" for each job, "note", and "lost" or "found" of the server. */
export const news = new EventTarget();
const tell = (type, detail) => news.dispatchEvent(new CustomEvent(type, { detail }));

/** What the user can mend. It may have a `line` and a `column`. */
export class Refusal extends Error {
  constructor({ message, line, column }) {
    super(message);
    Object.assign(this, { line, column });
  }
}

/** What a job sent in base 64. */
export const bytes = (packed) => Uint8Array.fromBase64(packed);

export const wasCancelled = (error) => error.name === "AbortError";

function lost(error) {
  if (error && wasCancelled(error)) return error;
  tell("lost");
  return new Refusal({ message: "the server has stopped" });
}

async function request(path, options, more) {
  const response = await fetch(address(path, more), options).catch((error) => {
    throw lost(error);
  });
  if (response.status === 403) throw lost(); // another server has the port now
  tell("found");
  return response;
}

async function* lines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (;;) {
    const { value, done } = await reader.read().catch((error) => {
      throw lost(error);
    });
    if (done) return;
    const whole = value.split("\n");
    whole[0] = rest + whole[0];
    rest = whole.pop();
    yield* whole;
  }
}

async function send(name, blob) {
  if (blob.size > LARGEST_FILE) {
    const most = `${LARGEST_FILE / 2 ** 20} MB`;
    throw new Refusal({ message: `the workbench takes files of up to ${most}` });
  }
  const response = await request("/files", { method: "POST", body: blob }, { name });
  const { result, error } = await response.json();
  if (error) throw new Refusal(error);
  uploaded.set(result.id + result.name, true);
  return result;
}

/** Give the server a file, and keep a copy for the next server. Gives its {id, name}. */
export async function upload(name, blob) {
  // A copy, since a dropped file can no longer be read once it changes on disk.
  const content = blob.size > LARGEST_FILE ? blob : new Blob([await blob.arrayBuffer()]);
  const file = await send(name, content);
  put(`file:${file.id}`, content);
  return file;
}

export const givenFile = async () => (await request("/given")).blob();

/** A job's arguments name files as `file`, at their top or one level down. */
async function resend(values) {
  const files = [values, ...Object.values(values)].map((each) => each?.file).filter(Boolean);
  for (const { id, name } of files) {
    const content = uploaded.has(id + name) ? null : await get(`file:${id}`);
    if (content) await send(name, content);
  }
}

/** A line of jobs in which each new one cancels the one before. */
export class Jobs {
  #controller = null;

  /** `words` say what it is doing, if it takes long. A `quiet` line's notes are not shown. */
  constructor(words, quiet = false) {
    Object.assign(this, { words, quiet });
  }

  cancel() {
    this.#controller?.abort();
  }

  async run(name, values) {
    this.cancel();
    const controller = new AbortController();
    const { signal } = controller;
    const job = { words: this.words, cancel: () => controller.abort() };
    this.#controller = controller;
    tell("start", job);
    try {
      await resend(values);
      const options = { method: "POST", body: JSON.stringify(values), signal };
      let outcome = null;
      for await (const line of lines(await request(`/jobs/${name}`, options))) {
        const message = JSON.parse(line);
        if (message.progress) tell("progress", { job, ...message.progress });
        else if (!message.note) outcome = message;
        else if (!this.quiet) tell("note", message.note);
      }
      signal.throwIfAborted();
      if (!outcome) throw lost();
      if (outcome.error) throw new Refusal(outcome.error);
      return outcome.result;
    } finally {
      tell("end", job);
    }
  }
}
