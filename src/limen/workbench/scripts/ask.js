// Ask: how far a point is from another label, why it has its label, and whether a property holds.

import { button, html, line, refill, svg } from "../../drawing/explorer/scripts/elements.js";
import { brief } from "../../drawing/explorer/scripts/numbers.js";
import { codeBox, errorBox, hint, section, textField } from "./controls.js";
import { attempt, notice } from "./notices.js";
import { Jobs } from "./server.js";
import { held } from "./stage.js";
import { keep, onChange, work } from "./work.js";

const MOST_RANGES = 12;
const LONGEST_REFUTATION = 80; // characters; a longer one is folded away

/** A question's button and the place for its answer, which is cleared when it no longer holds. */
function question(words, job, asked, answered = () => {}) {
  const [jobs, error] = [new Jobs("Proving"), errorBox()];
  const answer = html("div", { class: "reply", role: "status" });
  const clear = () => {
    jobs.cancel();
    error.clear();
    refill(answer);
  };
  const ask = (more = asked()) => {
    clear();
    const run = async () => {
      const found = await jobs.run(job, { network: held(work.bench.network), ...more });
      answered(found);
      const pill = html("strong", { class: "pill" }, found.status);
      const look = `status ${found.status}${found.status === "refuted" ? " wrong" : ""}`;
      const folds = found.witness && found.text.length > LONGEST_REFUTATION;
      const words = folds ? "by a counterexample." : `${found.text}.`;
      const again = found.witness && button("Show it", () => answered(found), { class: "link" });
      const whole = html("details", {}, html("summary", {}, "Its numbers"), `${found.text}.`);
      refill(answer, html("div", { class: look }, pill, " ", words, again, folds && whole));
      answer.scrollIntoView({ block: "nearest" });
    };
    attempt(run, (refusal) => error.show(refusal, more.text));
  };
  return { elements: [line(button(words, () => ask())), answer, error.element], ask, clear };
}

/** Draw on the plane a box of [low, high] for each input, and a point of another label. */
function annotate({ chart, axes }, { box, other } = {}) {
  if (!axes) return;
  const within = (k) =>
    box[axes[k]].map((end) => Math.min(Math.max(end, chart.box[k][0]), chart.box[k][1]));
  const [xs, ys] = box ? [within(0), within(1)] : [];
  const corners = box && [0, 1, 1, 0].map((side, k) => [xs[side], ys[k >> 1]]);
  const centre = other && { cx: chart.toX(other[axes[0]]), cy: chart.toY(other[axes[1]]) };
  refill(
    chart.notes,
    corners && svg("path", { class: "safe", d: `${chart.path(corners)}Z` }),
    centre && svg("circle", { class: "ring", ...centre, r: 5 }),
  );
}

export function askScreen({ stage }) {
  work.ask ??= { text: "", ranges: {} };
  const state = work.ask;
  const here = () => ({ row: stage.session.row });
  const draw = (found) => annotate(stage.session, found);
  const distance = question("Measure", "distance", here, draw);
  const reason = question(
    "Explain",
    "reason",
    () => ({ ...here(), shown: stage.session.data.box }),
    draw,
  );

  const [usage, ranges] = [hint(), html("div", { class: "ranges" })];
  let domain = () => [];
  const show = (found) => {
    if (found.witness) stage.session.load(found.witness.rows);
    draw(found);
  };
  const property = question(
    "Prove it",
    "prove",
    () => ({ text: box.value || box.placeholder, domain: domain() }),
    show,
  );
  const typed = (text) => {
    state.text = text;
    property.clear();
    keep();
  };
  const box = codeBox("Property", state.text, typed, () => property.ask());
  box.rows = 2;

  stage.followers.push((session) => {
    const { net, data } = session;
    const real = net.names
      .slice(0, net.first)
      .flatMap((name, k) => (net.switches[k] ? [] : [[name, k]]));
    const fields = (real.length <= MOST_RANGES ? real : []).map(([name, input]) => {
      const stops = data.stops?.[input];
      const usual = stops ? [stops[0], stops.at(-1)].map(String) : ["", ""];
      const ends = [...(state.ranges[`${name} ${usual}`] ?? usual)];
      const end = (k, words) => {
        const take = (text) => {
          ends[k] = text;
          state.ranges[`${name} ${usual}`] = ends;
          property.clear();
          keep();
        };
        return textField(`${words} ${name}`, ends[k], take, { class: "short" });
      };
      return {
        input,
        ends,
        row: [html("span", {}, name), end(0, "Least"), html("span", {}, "to"), end(1, "Greatest")],
      };
    });
    domain = () => fields.map(({ input, ends }) => [input, ...ends]);
    refill(
      ranges,
      fields.map(({ row }) => row),
    );
    const [[, signal]] = net.outputs;
    for (const each of ofLabels) each.hidden = !data.labels && !net.boolean[signal];
    box.placeholder = `${net.quotedOutputs[0]} >= ${net.boolean[signal] ? 1 : 0.5}`;
    const [input, place] = real[0] ?? [];
    const example =
      /^\w+$/.test(input ?? "") &&
      `${input} >= ${brief(session.row[place]).replace("−", "-")} -> ${box.placeholder}`;
    refill(
      usage,
      example
        ? ["Such as ", html("code", {}, example), ", for inputs in these ranges:"]
        : "For every input.",
    );
    let row = String(session.row);
    session.on("values", () => {
      if (row === String(session.row)) return;
      row = String(session.row);
      for (const each of [distance, reason]) each.clear();
      annotate(session);
    });
    all.disabled = false;
  });
  onChange((source) => {
    for (const each of [distance, reason, property]) each.clear();
    if (stage.session) annotate(stage.session);
    all.disabled = source !== "figure";
  });

  const ofLabels = [
    section(
      "How far is another label?",
      hint("From the point that is set, in every direction."),
      distance.elements,
    ),
    section("Why this label?", hint("The inputs that alone settle it."), reason.elements),
  ];
  const always = section("Is this always true?", box, usage, ranges, property.elements);
  const all = html("fieldset", { disabled: "" }, ofLabels, always);
  const take = (file) =>
    work.bench ? property.ask({ file }) : notice("Open a network first, and then its property.");
  return { panel: all, take };
}
