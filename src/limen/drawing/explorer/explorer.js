// A live figure: its state, and the panels that show it.

import { controls, scrubber } from "./controls.js";
import { diagram } from "./diagram.js";
import { html, range } from "./elements.js";
import { Network } from "./evaluator.js";
import { curve, plane } from "./plots.js";
import { raster, truthTable } from "./tables.js";
import { editor, remark, unitList } from "./units.js";

/** Panels listen for "frame", "weights", "values", "pointed" and "selected". */
class Session {
  listeners = {};
  pointed = null;
  status = html("p", { class: "status", "aria-live": "polite" });

  constructor(data) {
    Object.assign(this, { data, rows: data.rows.map((row) => [...row]), at: data.start });
    this.take(data.frames.length - 1);
    this.selected = this.net.units.length - 1;
  }

  on(event, listener) {
    this.listeners[event] = [...(this.listeners[event] ?? []), listener];
  }

  tell(event, detail) {
    for (const listener of this.listeners[event] ?? []) listener(detail);
  }

  get row() {
    return this.rows[this.at];
  }

  take(place) {
    const frame = this.data.frames[place];
    const [net, original] = [new Network(frame.network), new Network(frame.network)];
    Object.assign(this, { place, frame, net, original, edited: false, unedited: null });
  }

  /** Show a frame of the learning run, or the only one, without its edits. */
  open(place) {
    this.take(place);
    this.tell("frame");
    this.reweigh();
  }

  edit(unit, k, text) {
    this.net.edit(unit, k, text);
    this.edited = this.net.text() !== this.original.text();
    this.reweigh();
  }

  reweigh() {
    this.tell("weights");
    this.evaluate();
    this.tell("pointed");
  }

  evaluate() {
    this.ticks = this.net.clocked ? this.net.run(this.rows) : [];
    this.past = this.ticks.slice(0, this.at);
    this.now = this.ticks[this.at] ?? this.net.evaluate(this.row);
    this.tell("values");
  }

  set(values, at = this.at) {
    Object.assign(this.rows[at], values);
    this.evaluate();
  }

  toggle(input, at = this.at) {
    if (this.net.boolean[input]) this.set({ [input]: 1 - this.rows[at][input] }, at);
  }

  load(rows) {
    [this.rows, this.at] = [rows, rows.length - 1];
    this.evaluate();
  }

  /** Past the last tick the inputs are held, or drawn anew if they are noise. */
  move(by) {
    if (this.net.clocked && this.at + by === this.rows.length) {
      const noise = this.data.noise.map(([low, high]) => low + Math.random() * (high - low));
      this.rows.push(noise.length ? noise : [...this.row]);
    }
    const count = this.rows.length;
    this.at = this.net.clocked ? Math.max(this.at + by, 0) : (this.at + by + count) % count;
    this.evaluate();
  }

  point(unit) {
    if (unit === this.pointed) return;
    this.pointed = unit;
    this.tell("pointed");
  }

  select(unit, weight) {
    this.selected = unit;
    this.tell("selected", weight);
    this.point(unit);
  }

  /** These signals' values on each row, one after another. */
  sample(rows, signals, net = this.net) {
    const [found, scratch] = [new Float64Array(rows.length * signals.length), net.blank()];
    rows.forEach((row, k) => {
      const { values } = net.evaluate(row, [], scratch);
      for (let s = 0; s < signals.length; s++) found[k * signals.length + s] = values[signals[s]];
    });
    return found;
  }

  /** The right outputs on the probes: the specification's, or else those from before any edit. */
  standard(probes) {
    const outputs = this.net.outputSignals;
    this.unedited ??= this.data.wanted ?? this.sample(probes, outputs, this.original);
    return this.unedited;
  }

  differs(value, wanted) {
    return wanted !== null && Math.abs(value - wanted) > this.data.error * (1 + 1e-9);
  }

  /** For each row of two samples, whether some output differs. */
  wrongRows(values, wanted) {
    const places = range(this.net.outputs.length);
    return range(values.length / places.length).map((row) =>
      places.some((k) =>
        this.differs(values[row * places.length + k], wanted[row * places.length + k]),
      ),
    );
  }

  /** Say where the outputs are wrong, if anywhere, and else where they were tried. */
  judge(wrong, tried) {
    const standard = this.data.wanted ? "the specification" : "the network as it was";
    const edited = wrong
      ? `Differs from ${standard} on ${wrong}.`
      : `Agrees with ${standard} on ${tried}.`;
    const last = this.place === this.data.frames.length - 1;
    this.status.textContent = this.edited
      ? edited
      : [last && this.data.verdict, wrong && edited].filter(Boolean).join(". ");
    this.status.classList.toggle("wrong", Boolean(wrong));
  }
}

function mount(root) {
  const session = new Session(JSON.parse(root.firstElementChild.textContent));
  const { data, net } = session;
  const plot = data.box?.length === 2 ? plane : data.box && curve;
  const view = net.clocked ? raster : data.table ? truthTable : plot;
  const more = html("div", { class: "panels" }, editor(session), unitList(session));
  root.replaceChildren(
    html(
      "div",
      { class: "panels" },
      html("div", { class: "wide" }, diagram(session), remark(session)),
      html(
        "div",
        {},
        data.frames.length > 1 && scrubber(session),
        controls(session),
        view?.(session),
        session.status,
      ),
    ),
    html("details", { open: !data.compact && "" }, html("summary", {}, "Units and weights"), more),
  );
  session.open(session.place);
}

for (const root of document.querySelectorAll(".explorer")) mount(root);
