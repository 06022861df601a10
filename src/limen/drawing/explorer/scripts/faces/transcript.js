// A transcriber: a text to type, a recording to hear or a picture to see, beside the words for it.

import { paint } from "../chart.js";
import { button, html, labelled, line, range, refill } from "../elements.js";
import { spoken, textTicks, wordsOf } from "../words.js";

/** The inputs in time, as a picture: for a sound, low pitches at the foot and loud ones bright. */
function spectrogram(rows) {
  const values = rows.flat();
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  const canvas = html("canvas", { role: "img", "aria-label": "The inputs at each tick" });
  paint(canvas, rows.length, rows[0].length, (k) => {
    const share = (rows[k % rows.length][Math.floor(k / rows.length)] - low) / (high - low || 1);
    return [255 * share ** 1.5, 220 * share ** 2, 40 + 90 * share, 255];
  });
  return canvas;
}

/** Each way to give a passage has its `element`, and `take`, which gives the passage's ticks. */
function typed(session, refusal) {
  const { framing } = session.data.face;
  const ticks = () => {
    const unknown = wordsOf(box.value).find((word) => !framing.words.includes(word));
    refusal.textContent = unknown ? `It has not learned the word “${unknown}”.` : "";
    return textTicks(framing, unknown ? "" : box.value);
  };
  const oninput = () => session.load(ticks());
  const box = html("input", { type: "text", class: "wide", autocapitalize: "off", oninput });
  const take = ({ text = "", rows }) => {
    box.value = text;
    return rows ?? ticks();
  };
  const summary = html("summary", {}, `The ${framing.words.length} words that it knows`);
  const known = html("details", {}, summary, html("p", {}, framing.words.join(", ")));
  return { element: labelled("text", box), foot: known, take };
}

function shown(session) {
  const { kind, tail = 0 } = session.data.face.framing;
  const [strip, marks] = [html("div", { class: "strip" }), html("div", { class: "marks" })];
  const sound = html("audio", { controls: "", hidden: "" });
  const take = ({ name, source, rows }) => {
    if (!rows) return session.rows;
    const isPicture = source && kind === "picture";
    const own = rows.slice(0, Math.max(1, rows.length - tail));
    const picture = isPicture ? html("img", { src: source, alt: name }) : spectrogram(own);
    // The silent ticks at the end have their room, so that each word stands at its tick.
    picture.style.width = `${(100 * own.length) / rows.length}%`;
    picture.addEventListener("load", () => {
      const stretch = (picture.naturalWidth / picture.naturalHeight) * (rows.length / own.length);
      strip.parentElement.style.setProperty("--stretch", stretch);
    });
    refill(strip, picture);
    sound.hidden = !source || isPicture;
    if (!sound.hidden) sound.src = source;
    return rows;
  };
  const file = { picture: "seen.png", sound: "said.wav" }[kind];
  const command = html("code", {}, `limen draw NET ${file} -o page.html`);
  const foot = file && html("p", { class: "aside" }, "For a file of your own: ", command);
  return { element: [sound, html("div", { class: "timeline" }, strip, marks)], marks, foot, take };
}

function make(session) {
  const { face, passages } = session.data;
  const refusal = html("p", { class: "refusal", role: "alert" });
  const source = face.framing.kind === "text" ? typed(session, refusal) : shown(session);
  const words = html("output", { class: "answer" });
  const oninput = () => session.move(slider.valueAsNumber - session.at);
  const slider = html("input", { type: "range", oninput });
  const place = html("output", { class: "place" });

  session.on("values", () => {
    const { net, ticks, at } = session;
    const said = spoken(ticks.map((tick) => net.outputsOf(tick)));
    const wordOf = ({ output }) => face.vocabulary[output - 1];
    const silence = !refusal.textContent && html("small", {}, "It says nothing.");
    refill(words, (!refusal.textContent && said.map(wordOf).join(" ")) || silence);
    const mark = (own) => {
      const style = `left: ${(100 * (own.tick + 0.5)) / ticks.length}%`;
      return html("i", { style, title: `${wordOf(own)}, at tick ${own.tick}` });
    };
    source.marks?.replaceChildren(...said.map(mark));
    Object.assign(slider, { max: ticks.length - 1, value: at });
    const now = said.find(({ tick }) => tick === at);
    place.textContent = `tick ${at}${now ? `: “${wordOf(now)}”` : ""}`;
  });

  const choose = (k) => {
    // A text can be typed over, so only a file stays marked as the chosen one.
    for (const [own, each] of source.marks ? choices.entries() : []) {
      each.setAttribute("aria-pressed", own === k);
    }
    return source.take(passages[k] ?? {});
  };
  const choices = range(passages.length > 1 ? passages.length : 0).map((k) =>
    button(passages[k].name, () => session.load(choose(k)), { class: "chip toggle" }),
  );
  session.rows = structuredClone(choose(0));
  session.at = session.rows.length - 1;
  return [
    source.element,
    refusal,
    words,
    line(choices),
    html("div", { class: "scrubber" }, labelled("look inside at", slider), place),
    source.foot,
  ];
}

export const transcript = { make, replaces: ["inputs", "stepping", "answer", "view"] };
