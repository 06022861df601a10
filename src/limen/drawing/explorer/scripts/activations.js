// One record for each activation of limen/network/activations.py. A test holds the two together.
//
// `value` takes a unit's sum, and `values` the sums of a group that competes. `glow` says how
// brightly a value is shown, from 0 to 1.

const positive = (value) => Number(value > 0);
const itself = (value) => Math.min(Math.max(value, 0), 1);
const largest = (sums) => sums.reduce((a, b) => Math.max(a, b));

function softmax(sums) {
  const top = largest(sums);
  const powers = sums.map((sum) => Math.exp(sum - top));
  const total = powers.reduce((a, b) => a + b);
  return powers.map((power) => power / total);
}

function logsoftmax(sums) {
  const top = largest(sums);
  const total = sums.reduce((all, sum) => all + Math.exp(sum - top), 0);
  return sums.map((sum) => sum - top - Math.log(total));
}

function winner(sums) {
  const first = sums.indexOf(largest(sums));
  return sums.map((_, k) => Number(k === first));
}

export const ACTIVATIONS = {
  threshold: { value: (sum) => Number(sum >= 0), glow: positive, signs: "<≥" },
  strict: { value: positive, glow: positive, signs: "≤>" },
  linear: { value: (sum) => sum, glow: positive },
  relu: { value: (sum) => Math.max(sum, 0), glow: positive },
  sigmoid: { value: (sum) => 1 / (1 + Math.exp(-sum)), glow: itself },
  tanh: { value: Math.tanh, glow: itself },
  softmax: { values: softmax, glow: itself },
  logsoftmax: { values: logsoftmax, glow: Math.exp },
  winner: { values: winner, glow: positive },
};

export function activationOf(unit) {
  if (!Object.hasOwn(ACTIVATIONS, unit.kind)) throw new Error(`no activation ${unit.kind}`);
  return ACTIVATIONS[unit.kind];
}

export const isStep = (unit) => "signs" in activationOf(unit);
