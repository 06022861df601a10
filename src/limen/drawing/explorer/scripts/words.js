// From a text to ticks, and from outputs to words, as limen/sequences has them.

const LETTER = "[\\p{L}\\p{N}_]";
const JOINING_HYPHEN = /(?<=[\p{L}_])-(?=[\p{L}_])/gu;
const WORD = new RegExp(
  `${LETTER}+(?:(?:'|(?<=\\p{Nd})[.,](?=\\p{Nd}))${LETTER}+)*|[^\\p{L}\\p{N}_\\s,.;:!?]`,
  "gu",
);

/** Letter case, punctuation and the hyphen inside a word make no difference. */
export function wordsOf(text) {
  const plain = text.normalize("NFC").toLowerCase().replaceAll("’", "'");
  return plain.replace(JOINING_HYPHEN, " ").match(WORD) ?? [];
}

/** Each word's input is on for `hold` ticks, and silence follows. There is at least one tick. */
export function textTicks({ words, hold = 1, tail = 0 }, text) {
  const held = wordsOf(text).flatMap((word) => Array(hold).fill(word));
  const silence = Array(held.length ? tail : Math.max(tail, 1)).fill(null);
  return [...held, ...silence].map((word) => words.map((own) => Number(own === word)));
}

/** The largest output at each tick, without repeats and without the first, which is silence. */
export function spoken(outputs) {
  const chosen = outputs.map((own) => own.indexOf(own.reduce((a, b) => Math.max(a, b))));
  return chosen.flatMap((output, tick) =>
    output > 0 && output !== chosen[tick - 1] ? [{ output, tick }] : [],
  );
}
