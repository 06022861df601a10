// Asking Python for one frame after another, and putting what it learns on the bench.

import { attempt } from "../notices.js";
import { Jobs } from "../server.js";
import { change, keep, work } from "../work.js";

const FRAME_TIME = 25; // milliseconds, at the least
const KEEPING_TIME = 300;
const MOST_LOSSES = 600;
const PERCEPTRON_PACE = 0.01; // it would be done within a frame

const pause = (time) => new Promise((resolve) => setTimeout(resolve, time));

export class Trainer {
  running = false;
  busy = false;
  #jobs = new Jobs("Learning");
  #next = null; // "train" or "step", if one is asked for besides the running
  #edits = []; // typed weights that the server has yet to hear of
  #kept = 0;
  #drawing = 0;

  /** `show(frame)` is given each frame, and `told(error)` each start, stop or refusal. */
  constructor(state, show, told) {
    Object.assign(this, { state, show, told });
  }

  get data() {
    const { file, target, ignored, points, features } = this.state;
    return file ? { file, target, ignored } : { points, features };
  }

  /** Begin again from new weights. */
  restart() {
    const lineage = crypto.randomUUID();
    this.#edits = [];
    Object.assign(this.state, {
      lineage,
      run: lineage,
      text: null,
      epoch: 0,
      steps: 0,
      losses: [],
    });
    this.refresh();
  }

  /** Go on from a network that was edited by hand. */
  adopt(text) {
    Object.assign(this.state, { run: crypto.randomUUID(), text });
  }

  weigh(target, source, value) {
    this.#edits.push([target, source, value]);
    this.refresh();
  }

  refresh() {
    keep();
    this.#next ??= "train";
    this.#pump();
  }

  play(running) {
    this.running = running;
    this.told();
    if (running) this.#pump();
    else this.commit(false);
  }

  step() {
    this.play(false);
    this.#next = "step";
    this.#pump();
  }

  /** Put the network on the bench: `always`, or only if it has learned since it was last there. */
  commit(always) {
    const { text, lineage, command } = this.state;
    if (!text || !(always || this.state.unkept)) return;
    this.state.unkept = false;
    this.#kept = performance.now();
    if (text === work.bench?.network.text) return;
    const bench = { network: { text }, task: null, data: structuredClone(this.data) };
    change({ ...bench, command, run: lineage }, "learn", lineage);
  }

  async #pump() {
    if (this.busy) return;
    this.busy = true;
    this.told();
    while (this.running || this.#next) {
      const paced = pause(FRAME_TIME);
      const job = this.#next ?? "train";
      this.#next = null;
      const refused = (error) => {
        this.running = false;
        cancelAnimationFrame(this.#drawing);
        this.told(error);
      };
      const done = await attempt(() => this.#ask(job), refused);
      if (done === undefined && this.running) this.play(false); // it was cancelled
      if (!this.running || performance.now() - this.#kept > KEEPING_TIME) this.commit(false);
      if (this.running) await paced;
    }
    this.busy = false;
    this.told();
  }

  async #ask(job) {
    const { state } = this;
    const { run, settings, text, axes, speed } = state;
    const epochs = this.running * speed * (settings.rule === "perceptron" ? PERCEPTRON_PACE : 1);
    const asked = { run, data: this.data, settings, text, axes };
    const more = job === "step" ? {} : { epochs, exact: state.exact, edits: this.#edits.splice(0) };
    const frame = await this.#jobs.run(job, { ...asked, ...more });
    if (run !== state.run) return false;
    Object.assign(state, { text: frame.text, command: frame.command });
    state.epoch += frame.epochs;
    state.steps += job === "step";
    state.unkept ||= Boolean(frame.epochs || frame.step || more.edits?.length);
    if (frame.epochs || frame.step || !state.losses.length) {
      state.losses.push([state.epoch, frame.training.loss, frame.test?.loss ?? null]);
    }
    if (state.losses.length > MOST_LOSSES) {
      state.losses = state.losses.filter((_, k) => k % 2 === 0);
    }
    // While it runs, the next frame is asked for before this one is drawn.
    cancelAnimationFrame(this.#drawing);
    if (this.running) this.#drawing = requestAnimationFrame(() => this.show(frame));
    else this.show(frame);
    return true;
  }
}
