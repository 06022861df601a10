// A Boolean specification, as limen/circuits/circuit.py holds it, run on any row or in time.

function fires([sources, weights, threshold], values) {
  // Whole numbers that are too large for a float come as text.
  const whole = typeof threshold === "string" ? BigInt : Number;
  let sum = whole(0);
  for (let k = 0; k < sources.length; k++) if (values[sources[k]]) sum += whole(weights[k]);
  return Number(sum >= whole(threshold));
}

/** The outputs that are wanted at each step, with null for a don't-care. */
export function runCircuit({ taps, gates, outputs }, rows) {
  const past = [];
  return rows.map((row) => {
    const earlier = taps.map(([signal, delay, first]) => past.at(-delay)?.[signal] ?? first);
    const values = [...row, ...earlier];
    for (const gate of gates) values.push(fires(gate, values));
    if (taps.length) past.push(values);
    return outputs.map(([signal, free]) => (values[free] ? null : (values[signal] ?? null)));
  });
}

/** A text as a row for each character. The alphabet has each input's ranges of code points. */
export const encode = (alphabet, text) =>
  [...text].map((character) => {
    const code = character.codePointAt(0);
    return alphabet.map((spans) => Number(spans.some(([a, b]) => a <= code && code <= b)));
  });
