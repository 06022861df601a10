// What a network computes, as limen/network/reference.py defines it.

import { activationOf, isStep } from "./activations.js";
import { magnitude, parseNumber, ratio } from "./numbers.js";

const FLOAT_INTEGERS = 2n ** 53n;
const LISTED = ["sources", "delays", "weights"]; // which units may share, and so never change

/** Many units share one list, so what is made from it is made once. */
function once(make) {
  const made = new WeakMap();
  return (list) => made.get(list) ?? made.set(list, make(list)).get(list);
}

const floatOf = (text) => (text?.includes("/") ? parseNumber(text).value : Number(text));
const floatsOf = once((weights) => Float64Array.from(weights, floatOf));
const indexesOf = once((sources) => Int32Array.from(sources));
const vetoesOf = once((weights) => [...weights.keys()].filter((k) => weights[k] === null));

const gcd = (a, b) => (b ? gcd(b, a % b) : a);

export class Network {
  constructor(description) {
    Object.assign(this, description);
    this.first = this.names.length - this.units.length;
    this.units = this.units.map((unit) => {
      const [sources, delays, weights] = LISTED.map((part) => this.lists[unit[part]]);
      return { ...unit, sources, delays, weights };
    });
    this.start = Float64Array.from(this.names, (_, k) => this.units[k - this.first]?.initial ?? 0);
    this.outputSignals = this.outputs.map(([, signal]) => signal);
    this.plans = this.units.map((unit) => this.plan(unit));
  }

  /** A threshold over Boolean signals gets whole numbers, so that ties are decided exactly. */
  plan(unit) {
    const values = new Float64Array(unit.weights.length + 1);
    values.set(floatsOf(unit.weights));
    values[unit.weights.length] = floatOf(unit.bias);
    const plan = {
      sources: indexesOf(unit.sources),
      delays: unit.delays.some(Boolean) ? unit.delays : null,
      vetoes: vetoesOf(unit.weights),
      numbers: unit.single ? new Float64Array(new Float32Array(values)) : values,
      single: unit.single,
      value: activationOf(unit).value ?? null,
      scale: 1,
      wide: null,
    };
    if (!isStep(unit)) return plan;
    const numbers = [...unit.weights, unit.bias].map((text) => parseNumber(text ?? "0"));
    if (unit.sources.some((source, k) => numbers[k].top && !this.boolean[source])) return plan;
    const scale = numbers.reduce((all, { bottom }) => (all / gcd(all, bottom)) * bottom, 1n);
    const whole = numbers.map(({ top, bottom }) => top * (scale / bottom));
    if (whole.reduce((all, each) => all + magnitude(each), scale) > FLOAT_INTEGERS) {
      return Object.assign(plan, { wide: { whole, scale } });
    }
    const floats = Float64Array.from(whole, Number);
    return Object.assign(plan, { numbers: floats, single: false, scale: Number(scale) });
  }

  /** A unit's k-th weight, or with k at -1 its bias, as text. */
  number(index, k) {
    return k < 0 ? this.units[index].bias : this.units[index].weights[k];
  }

  edit(index, k, text) {
    if (k < 0) this.units[index].bias = text;
    else this.units[index].weights = this.units[index].weights.with(k, text);
    this.plans[index] = this.plan(this.units[index]);
  }

  /** What a connection carries, given this tick and those before it. */
  read(plan, k, values, past) {
    const delay = plan.delays ? plan.delays[k] : 0;
    return (delay ? (past[past.length - delay]?.values ?? this.start) : values)[plan.sources[k]];
  }

  sum(plan, values, past) {
    const { numbers, sources, wide } = plan;
    const count = sources.length;
    if (wide) {
      const add = (all, _, k) => all + wide.whole[k] * BigInt(this.read(plan, k, values, past) > 0);
      return ratio(sources.reduce(add, wide.whole[count]), wide.scale);
    }
    let total = 0;
    if (!plan.delays && !plan.single) {
      for (let k = 0; k < count; k++) total += numbers[k] * values[sources[k]];
      return (total + numbers[count]) / plan.scale;
    }
    for (let k = 0; k < count; k++) {
      const value = this.read(plan, k, values, past);
      total = plan.single
        ? Math.fround(total + Math.fround(numbers[k] * Math.fround(value)))
        : total + numbers[k] * value;
    }
    total += numbers[count];
    return plan.single ? Math.fround(total) : total / plan.scale;
  }

  blank() {
    return {
      sums: new Float64Array(this.units.length),
      values: new Float64Array(this.names.length),
    };
  }

  /** One row, or one tick after `past`. A sum has its bias in it, but not its vetoes. */
  evaluate(row, past = [], into = this.blank()) {
    const { sums, values } = into;
    values.set(row);
    const { first, plans } = this;
    for (let index = 0; index < sums.length; index++) {
      const plan = plans[index];
      sums[index] = this.sum(plan, values, past);
      if (plan.vetoes.length > 0 && this.vetoed(index, values, past)) {
        values[first + index] = 0;
      } else if (plan.value) {
        const value = plan.value(sums[index]);
        values[first + index] = plan.single ? Math.fround(value) : value;
      } else if (index + 1 === this.units[index].end) {
        const unit = this.units[index];
        const group = sums.subarray(unit.start, unit.end);
        values.set(activationOf(unit).values(group), first + unit.start);
      }
    }
    return into;
  }

  vetoed(index, values, past) {
    return this.plans[index].vetoes.some((k) => this.read(this.plans[index], k, values, past));
  }

  run(rows) {
    const past = [];
    for (const row of rows) past.push(this.evaluate(row, past));
    return past;
  }

  /** For each row, the values of these signals. */
  sample(rows, signals = this.outputSignals) {
    const scratch = this.blank();
    return rows.map((row) => {
      const { values } = this.evaluate(row, [], scratch);
      return signals.map((signal) => values[signal]);
    });
  }

  outputsOf({ values }) {
    return this.outputSignals.map((signal) => values[signal]);
  }

  /** How brightly a signal is shown at this value, from 0 to 1. */
  glow(signal, value) {
    if (signal >= this.first) return activationOf(this.units[signal - this.first]).glow(value);
    return Number(this.switches[signal] && value > 0);
  }

  sourceName(unit, k, names = this.names) {
    return names[unit.sources[k]] + (unit.delays[k] ? `[t-${unit.delays[k]}]` : "");
  }
}
