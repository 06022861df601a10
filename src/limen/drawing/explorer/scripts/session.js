// The state of one live figure: its inputs, its edits and what they give.

import { encode } from "./circuit.js";
import { Network } from "./evaluator.js";
import { parseNumber } from "./numbers.js";
import { Standard, Witness } from "./standard.js";
import { recall, remember } from "./storage.js";
import { textForm } from "./text_form.js";

/**
 * Panels listen for "frame" (another network is shown), "weights", "values" (the inputs or the
 * weights changed), "pointed", "selected", "judged" and "edited" (by the user).
 */
export class Session {
  listeners = {};
  pointed = null;
  finding = null;

  constructor(data) {
    this.data = data;
    this.rows = data.rows.map((row) => [...row]);
    this.at = data.start;
    this.text = data.text;
    const kept = recall(data.key);
    this.edits = kept?.edits ?? data.frames.map(() => ({}));
    this.#take(kept?.place ?? data.frames.length - 1);
    this.standard = new Standard(this);
    this.verdict = data.verdict;
    this.witness = data.verdict?.witness && new Witness(data.verdict.witness);
    this.selected = data.selected ?? this.net.units.length - 1;
    if (data.alphabet) this.#spell(this.text);
  }

  on(event, listener) {
    this.listeners[event] = [...(this.listeners[event] ?? []), listener];
  }

  tell(event, detail) {
    for (const listener of this.listeners[event] ?? []) listener(detail);
  }

  /** The inputs that are set now. Before a text's first character there are none, so all are 0. */
  get row() {
    return this.rows[this.at] ?? Array(this.net.first).fill(0);
  }

  get outputs() {
    return this.net.outputsOf(this.now);
  }

  // Weights

  get edited() {
    return Object.keys(this.edits[this.place]).length > 0;
  }

  get source() {
    return textForm(this.net, this.edited);
  }

  #take(place) {
    this.place = place;
    this.frame = this.data.frames[place];
    this.net = new Network(this.frame.network);
    this.original = new Network(this.frame.network);
    for (const [unit, k, text] of Object.values(this.edits[place])) this.net.edit(unit, k, text);
  }

  #keep() {
    const any = this.edits.some((own) => Object.keys(own).length);
    remember(this.data.key, any ? { edits: this.edits, place: this.place } : null);
  }

  /** Show a frame of the learning run, or the only one. Each keeps its own edits. */
  open(place) {
    this.#take(place);
    this.#keep();
    this.tell("frame");
    this.reweigh();
  }

  /** Change a unit's k-th weight, or with k at -1 its bias. */
  edit(unit, k, text) {
    const [old, now] = [this.original.number(unit, k), text].map(parseNumber);
    const same = old.top * now.bottom === now.top * old.bottom;
    if (same) delete this.edits[this.place][[unit, k]];
    else this.edits[this.place][[unit, k]] = [unit, k, text];
    this.net.edit(unit, k, same ? old.text : text);
    this.#keep();
    this.tell("edited");
    this.reweigh();
  }

  undoEdits() {
    this.edits[this.place] = {};
    this.open(this.place);
  }

  reweigh() {
    this.tell("weights");
    this.evaluate();
    this.tell("pointed");
  }

  // Inputs

  evaluate() {
    const { net } = this;
    this.ticks = net.clocked ? net.run(this.rows) : [];
    this.past = this.ticks.slice(0, Math.max(this.at, 0));
    if (this.at < 0) this.now = { ...net.blank(), values: net.start };
    else this.now = this.ticks[this.at] ?? net.evaluate(this.row);
    this.wanted = this.standard.now();
    this.faults = this.standard.faults(this.outputs, this.wanted);
    this.tell("values");
  }

  /** Set inputs, as {place: value}. In time, the ticks that were stepped back over are dropped. */
  set(values) {
    if (this.data.alphabet) return;
    if (this.net.clocked) this.rows.length = this.at + 1;
    this.setAt(this.at, values);
  }

  /** Set inputs at one tick, and keep the later ones. */
  setAt(tick, values) {
    Object.assign(this.rows[tick], values);
    this.evaluate();
  }

  toggle(input) {
    this.set({ [input]: Number(!this.row[input]) });
  }

  /** Take these rows or ticks, and show one of them: the last, unless told. */
  load(rows, at = rows.length - 1) {
    [this.rows, this.at] = [rows.map((row) => [...row]), at];
    this.evaluate();
  }

  /** Each character is held for a step, and silence follows until the last answer is out. */
  #spell(text) {
    const { alphabet, period, latency } = this.data;
    const steps = encode(alphabet, text);
    const ticks = steps.length ? (steps.length - 1) * period + latency + 1 : 0;
    const silence = alphabet.map(() => 0);
    this.rows = Array.from({ length: ticks }, (_, t) => steps[Math.floor(t / period)] ?? silence);
    [this.text, this.at] = [text, ticks - 1];
  }

  type(text) {
    this.#spell(text);
    this.evaluate();
  }

  /** Past the last tick the inputs are held, or drawn anew if they are noise. A text just ends. */
  move(by) {
    const [count, next] = [this.rows.length, this.at + by];
    if (this.data.alphabet) this.at = Math.min(Math.max(next, -1), count - 1);
    else if (!this.net.clocked) this.at = (next + count) % count;
    else {
      const noise = this.data.noise.map(([low, high]) => low + Math.random() * (high - low));
      if (next === count) this.rows.push(noise.length ? noise : [...this.row]);
      this.at = Math.max(next, 0);
    }
    this.evaluate();
  }

  // Attention

  point(unit) {
    if (unit === this.pointed) return;
    this.pointed = unit;
    this.tell("pointed");
  }

  /** Open a unit's editor, at its k-th weight if one is given. */
  select(unit, k) {
    this.selected = unit;
    this.tell("selected", k);
    this.point(unit);
  }

  // Judgement

  /** What a view found: `wrong` and `tried` in words, `whole` if it tried every input, `moved`. */
  judge(finding) {
    this.finding = finding;
    this.tell("judged");
  }

  /** Take a prover's verdict on the network as it is now, and go to its counterexample. */
  conclude(verdict) {
    this.verdict = verdict;
    this.witness = verdict?.witness ? new Witness(verdict.witness) : null;
    if (this.witness) this.showWitness();
    else if (verdict?.status === "proved") this.tell("weights");
    this.tell("judged");
  }

  showWitness() {
    const { rows, text } = this.witness;
    if (this.data.alphabet) this.type(text);
    else this.load(rows);
    this.tell("weights");
  }
}
