// What a network computes, as limen/network/reference.py defines it, and its text form.

const DECIMAL = /^([+-]?)(\d*)\.?(\d*)(?:e([+-]?\d{1,3}))?$/i;
const FRACTION = /^([+-]?\d+)\/(\d*[1-9]\d*)$/;
const SMOOTH = {
  linear: (sum) => sum,
  relu: (sum) => Math.max(sum, 0),
  sigmoid: (sum) => 1 / (1 + Math.exp(-sum)),
  tanh: Math.tanh,
};

const magnitude = (whole) => (whole < 0n ? -whole : whole);
const gcd = (a, b) => (b ? gcd(b, a % b) : a);

export const isStep = (unit) => unit.kind === "threshold" || unit.kind === "strict";
export const negated = (text) =>
  text[0] === "-" ? text.slice(1) : text === "0" ? text : `-${text}`;

/** The float nearest to a ratio of BigInts. It is 0 only if the ratio is. */
function ratio(top, bottom) {
  if (!top) return 0;
  const shift = 66 + bottom.toString(2).length - magnitude(top).toString(2).length;
  const [above, below] = [
    magnitude(top) << BigInt(Math.max(shift, 0)),
    bottom << BigInt(Math.max(-shift, 0)),
  ];
  const digits = Number((above / below) | (above % below ? 1n : 0n));
  const size = digits * 2 ** -(shift >> 1) * 2 ** ((shift >> 1) - shift);
  return (top < 0n ? -1 : 1) * Math.max(size, Number.MIN_VALUE);
}

/** A decimal or a fraction, exactly and as a float; null if it is neither. */
export function parseNumber(typed) {
  const text = typed.trim().replace("−", "-").replace(/^\+/, "");
  const [fraction, decimal] = [FRACTION.exec(text), DECIMAL.exec(text)];
  let [top, bottom] = [0n, 1n];
  if (fraction) {
    [top, bottom] = [BigInt(fraction[1]), BigInt(fraction[2])];
  } else if (decimal && decimal[2] + decimal[3]) {
    const power = Number(decimal[4] ?? 0) - decimal[3].length;
    top = BigInt(decimal[1] + decimal[2] + decimal[3]) * 10n ** BigInt(Math.max(power, 0));
    bottom = 10n ** BigInt(Math.max(-power, 0));
  } else {
    return null;
  }
  const value = fraction ? ratio(top, bottom) : Number(text);
  return Number.isFinite(value) && (value || !top) ? { text, top, bottom, value } : null;
}

export class Network {
  constructor(description) {
    Object.assign(this, description);
    this.first = this.names.length - this.units.length;
    this.units = this.units.map((unit) => ({ ...unit, weights: [...unit.weights] }));
    this.start = Float64Array.from(this.names, (_, k) => this.units[k - this.first]?.initial ?? 0);
    this.outputSignals = this.outputs.map(([, signal]) => signal);
    this.clocked = this.units.some((unit) => unit.delays.some(Boolean));
    this.plans = this.units.map((unit) => this.plan(unit));
  }

  /** A threshold over Boolean signals gets whole numbers, so that ties are decided exactly. */
  plan(unit) {
    const numbers = [...unit.weights, unit.bias].map((text) => parseNumber(text ?? "0"));
    const round = unit.single ? Math.fround : (value) => value;
    const plan = {
      sources: Int32Array.from(unit.sources),
      delays: unit.delays.some(Boolean) ? unit.delays : null,
      vetoes: unit.weights.flatMap((text, k) => (text === null ? [k] : [])),
      numbers: Float64Array.from(numbers, (number) => round(number.value)),
      single: unit.single,
      step: isStep(unit),
      strict: unit.kind === "strict",
      smooth: SMOOTH[unit.kind] ?? null,
      scale: 1,
      wide: null,
    };
    if (!isStep(unit) || unit.sources.some((s, k) => numbers[k].top && !this.boolean[s]))
      return plan;
    const scale = numbers.reduce((all, { bottom }) => (all / gcd(all, bottom)) * bottom, 1n);
    const whole = numbers.map(({ top, bottom }) => top * (scale / bottom));
    const fits = whole.reduce((all, each) => all + magnitude(each), scale) <= 2n ** 53n;
    const small = {
      numbers: Float64Array.from(whole, Number),
      single: false,
      scale: Number(scale),
    };
    return Object.assign(plan, fits ? small : { wide: { whole, scale } });
  }

  /** Change a unit's k-th weight, or with k at -1 its bias. */
  edit(index, k, text) {
    if (k < 0) this.units[index].bias = text;
    else this.units[index].weights[k] = text;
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
      const sum = this.sum(plan, values, past);
      sums[index] = sum;
      if (plan.step) {
        const fires = sum > 0 || (sum === 0 && !plan.strict);
        const vetoed = plan.vetoes.length > 0 && this.vetoed(index, values, past);
        values[first + index] = fires && !vetoed ? 1 : 0;
      } else if (plan.smooth) {
        values[first + index] = plan.single ? Math.fround(plan.smooth(sum)) : plan.smooth(sum);
      } else if (index + 1 === this.units[index].end) {
        const { kind, start } = this.units[index];
        values.set(compete(kind, sums.subarray(start, index + 1)), first + start);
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

  sourceName(unit, k, names = this.names) {
    return names[unit.sources[k]] + (unit.delays[k] ? `[t-${unit.delays[k]}]` : "");
  }

  /** The text form. An edit voids the claim of a bound on the error. */
  text(edited) {
    const lines = [];
    for (let index = 0; index < this.units.length; index = this.units[index].end) {
      const unit = this.units[index];
      const names = this.quoted.slice(this.first + index, this.first + unit.end).join(", ");
      lines.push(`${names} = ${this.definition(index)}${unit.note ? `  # ${unit.note}` : ""}`);
    }
    const tail = this.tail.filter((line) => !(edited && line.startsWith("error:")));
    return `${[...this.head, ...lines, ...tail].join("\n")}\n`;
  }

  definition(index) {
    const unit = this.units[index];
    const name = (own, k) => this.sourceName(own, k, this.quoted);
    const sum = (own, last) => {
      const terms = own.weights.flatMap((text, k) => (text ? [`${text}*${name(own, k)}`] : []));
      const signed = [...terms, ...last].map((term) => term.replace(/^(-?)1\*/, "$1"));
      const joined = signed.map((t, k) => (k ? (t[0] === "-" ? `- ${t.slice(1)}` : `+ ${t}`) : t));
      return joined.join(" ") || "0";
    };
    if (isStep(unit)) {
      const vetoes = this.plans[index].vetoes.map((k) => name(unit, k)).join(", ");
      const sign = unit.kind === "strict" ? ">" : ">=";
      return `${sum(unit, [])} ${sign} ${negated(unit.bias)}${vetoes && ` unless ${vetoes}`}`;
    }
    const sums = this.units
      .slice(index, unit.end)
      .map((own) => sum(own, own.bias === "0" ? [] : [own.bias]));
    return unit.kind === "linear" ? sums[0] : `${unit.kind}(${sums.join(", ")})`;
  }
}

function compete(kind, sums) {
  const largest = sums.reduce((a, b) => Math.max(a, b));
  if (kind === "winner") return sums.map((_, k) => k === sums.indexOf(largest));
  const powers = sums.map((sum) => Math.exp(sum - largest));
  const total = powers.reduce((a, b) => a + b);
  return powers.map((power) => power / total);
}
