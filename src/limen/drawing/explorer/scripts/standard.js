// What the outputs are marked against: the specification, or else the network before any edit.

import { encode, runCircuit } from "./circuit.js";
import { decisions } from "./labels.js";

const ROUNDING = 1e-9;

export class Standard {
  constructor(session) {
    this.session = session;
    Object.assign(this, session.data.standard);
    this.specified = Boolean(this.circuit || this.wanted);
    // A region's bits come as a text for each output, with "-" for a don't-care.
    if (typeof this.wanted?.[0] === "string") {
      const bit = (mark) => (mark === "-" ? null : Number(mark));
      const texts = this.wanted;
      this.wanted = Array.from(texts[0], (_, k) => texts.map((text) => bit(text[k])));
    }
  }

  get name() {
    return this.specified ? "the specification" : "the network as it was";
  }

  /** Whether anything can be wrong. Where a prover answers, no edit is wrong merely as an edit. */
  get applies() {
    return this.specified || (this.session.edited && !this.session.data.live);
  }

  /** Whether a change is only measured: a real output with no target and no bound has no wrong. */
  get measures() {
    const { net, data } = this.session;
    const real = net.outputSignals.some((signal) => !net.boolean[signal]);
    return !this.specified && real && !data.labels && !this.bound;
  }

  #before(outputs) {
    return decisions(this.session.data.labels, outputs);
  }

  #asked(rows) {
    const own = rows.map((row) => this.circuit.inputs.map((place) => row[place]));
    return runCircuit(this.circuit, own);
  }

  /** The wanted outputs on rows, which for a plot are its probes. */
  on(rows) {
    if (this.circuit) return this.#asked(rows);
    return this.wanted ?? this.session.original.sample(rows).map((each) => this.#before(each));
  }

  /** The wanted outputs at each tick, or undefined at a tick of which nothing is asked. */
  inTime() {
    const { rows, text, original, data } = this.session;
    if (!this.circuit) {
      return original.run(rows).map((tick) => this.#before(original.outputsOf(tick)));
    }
    const { latency, period } = data;
    const held = (row, tick) => row.every((bit, k) => bit === rows[tick - (tick % period)][k]);
    const broken = rows.findIndex((row, tick) => !held(row, tick));
    const steps = this.circuit.alphabet
      ? runCircuit(this.circuit, encode(this.circuit.alphabet, text))
      : this.#asked(rows.filter((_, tick) => tick % period === 0));
    return rows.map((_, tick) =>
      broken < 0 || tick < broken ? steps[(tick - latency) / period] : undefined,
    );
  }

  /** The wanted outputs for the inputs that are set now, if they are known. */
  now() {
    const { net, row, at, witness, data } = this.session;
    if (!this.applies) return witness?.at(this.session);
    if (net.clocked) return this.inTime()[at];
    if (!this.wanted) return this.on([row])[0];
    const steps = row.map((value, axis) => data.grid[axis].indexOf(value));
    if (steps.includes(-1)) return witness?.at(this.session);
    return this.wanted[steps[0] + (steps[1] ?? 0) * data.grid[0].length];
  }

  /** For each output, whether it is wrong. */
  faults(outputs, wanted) {
    if (!wanted || this.measures) return outputs.map(() => false);
    return this.#before(outputs).map((value, k) => {
      if (wanted[k] === null) return false;
      const allowed = this.specified ? this.error : ROUNDING * Math.abs(wanted[k]);
      return !(Math.abs(value - wanted[k]) <= allowed);
    });
  }

  isWrong(outputs, wanted) {
    return this.faults(outputs, wanted).includes(true);
  }
}

/** A counterexample of the prover's, which stays among the rows that the page tries. */
export class Witness {
  constructor(found) {
    Object.assign(this, found);
  }

  /** Its expected outputs, if the session stands at it. */
  at({ net, rows, at, text }) {
    if (this.text !== undefined) return text === this.text ? this.expected : undefined;
    const own = net.clocked ? rows.slice(0, at + 1) : [rows[at]];
    return JSON.stringify(own) === JSON.stringify(this.rows) ? this.expected : undefined;
  }

  stillFails({ net, standard }) {
    if (!this.rows.length || !standard.specified) return false;
    return standard.isWrong(net.outputsOf(net.run(this.rows).at(-1)), this.expected);
  }
}
