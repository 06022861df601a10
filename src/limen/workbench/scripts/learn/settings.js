// The Learn screen's panel: the data, and the rule.

import {
  button,
  checkbox,
  html,
  line,
  menu,
  refill,
  svg,
} from "../../../drawing/explorer/scripts/elements.js";
import { swatch } from "../../../drawing/explorer/scripts/labels.js";
import { counted } from "../../../drawing/explorer/scripts/numbers.js";
import { choices, field, fileButton, hint, refillKeepingFocus, section } from "../controls.js";
import { PAINTS } from "./boundary.js";
import { ABOVE, BELOW } from "./shades.js";

const disc = (x, y, r) => `M${x - r},${y}a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 ${-2 * r},0`;
/** Each set's name, and a sketch of its two classes. */
const SETS = {
  blobs: ["Blobs", disc(8, 16, 3), disc(16, 8, 3)],
  xor: ["XOR", "M15,5h4v4h-4zM5,15h4v4h-4z", "M5,5h4v4h-4zM15,15h4v4h-4z"],
  ring: ["Ring", disc(12, 12, 2), disc(12, 12, 9)],
  spiral: [
    "Spiral",
    "M14,12a4,4 0 0 1 -8,0a8,8 0 0 1 16,0",
    "M10,12a4,4 0 0 1 8,0a8,8 0 0 1 -16,0",
  ],
  waves: ["Waves", "M2,16q5,-7 10,0t10,0", "M2,8q5,-7 10,0t10,0"],
};
const FEATURES = { x: "x", y: "y", xx: "x²", yy: "y²", xy: "xy", sin_x: "sin x", sin_y: "sin y" };
const RULES = [
  ["adam", "backprop, Adam"],
  ["sgd", "backprop, SGD"],
  ["perceptron", "perceptron"],
  ["rosenblatt", "Rosenblatt, 1958"],
];
const NOISES = [
  [0, "none"],
  [0.15, "a little"],
  [0.4, "some"],
  [0.8, "much"],
];
const SHARES = [
  [0, "none"],
  [0.1, "10%"],
  [0.3, "30%"],
  [0.5, "50%"],
  [0.8, "80%"],
];

const PENALTIES = [0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3].map((each) => [
  each,
  String(each || "none"),
]);

/** Whether the rule is backpropagation. */
export const descends = ({ rule }) => ["adam", "sgd"].includes(rule);

function pointControls(state, actions) {
  const hasClasses = typeof state.points[0]?.[2] !== "number";
  const brushes = Object.entries(hasClasses ? PAINTS : {}).map(([name, colour]) => [
    name,
    [swatch("round", colour), name],
  ]);
  const pick = (brush) => {
    state.brush = brush;
  };
  const feature = ([name, words]) => {
    const on = state.features.includes(name);
    const toggle = () => {
      const chosen = Object.keys(FEATURES).filter(
        (each) => state.features.includes(each) !== (each === name),
      );
      if (chosen.length) actions.restartWith({ features: chosen });
    };
    return button(words, toggle, { "aria-pressed": String(on) });
  };
  const noise = (value) => actions.pickSet(state.set, value);
  return [
    html(
      "div",
      { class: "field roomy" },
      html("span", {}, "Paint"),
      choices("Brush", [...brushes, ["rubber", "erase"]], state.brush, pick).element,
    ),
    html(
      "div",
      { class: "field roomy" },
      html("span", {}, "Inputs"),
      html(
        "div",
        { class: "choices", role: "group", "aria-label": "Inputs" },
        Object.entries(FEATURES).map(feature),
      ),
    ),
    state.set && field("Noise", menu(NOISES, state.noise, noise)),
  ];
}

function tableControls(state, plane, actions) {
  const axis = (k, words) => {
    const choose = (input) =>
      actions.refreshWith({ axes: Object.assign([...plane.axes], { [k]: input }) });
    return field(words, menu([...plane.inputs.entries()], plane.axes[k], choose));
  };
  const { file, columns, ignored } = state;
  const target = state.target ?? plane?.chosen ?? columns.at(-1);
  const choose = (changes) => actions.restartWith({ ...changes, axes: null });
  const without = (name) => ignored.filter((each) => each !== name);
  const retarget = (name) => choose({ target: name, ignored: without(name) });
  const ignore = (name) => choose({ target, ignored: [...ignored, name] });
  const used = columns.filter((name) => name !== target && !ignored.includes(name));
  const chips = ignored.map((name) =>
    button(`${name} ×`, () => choose({ ignored: without(name) }), { "aria-label": `Use ${name}` }),
  );
  return [
    html("p", {}, html("strong", {}, file.name), plane?.rows && `, ${counted(plane.rows, "row")}`),
    field("Target", menu(columns, target, retarget)),
    field("Ignore", menu([[null, "a column…"], ...used], null, ignore)),
    html("div", { class: "choices" }, chips),
    plane?.axes && [
      axis(0, "Across"),
      axis(1, "Up"),
      plane.inputs.length > 2 &&
        hint("The picture is a slice: the other inputs are those of a typical row."),
    ],
  ];
}

function ruleControls({ settings }, actions) {
  const live = (name) => (value) =>
    actions.refreshWith({ settings: { ...settings, [name]: value } });
  const anew = (name) => (value) =>
    actions.restartWith({ settings: { ...settings, [name]: value } });
  const deepen = (count) =>
    anew("layers")(Array.from({ length: count }, (_, k) => settings.layers[k] ?? 4));
  const rule = (value) => {
    const layers =
      value === "rosenblatt" ? [48] : settings.rule === "rosenblatt" ? [8, 8] : settings.layers;
    actions.restartWith({ settings: { ...settings, rule: value, layers } });
  };
  return [
    field("Rule", menu(RULES, settings.rule, rule)),
    descends(settings) && [
      field("Hidden layers", menu([0, 1, 2, 3, 4, 5, 6], settings.layers.length, deepen)),
      field(
        "Activation",
        menu(["tanh", "relu", "sigmoid", "linear"], settings.activation, anew("activation")),
      ),
      field(
        "Rate",
        menu([0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3], settings.rate, live("rate")),
      ),
      field("Batch", menu([1, 4, 10, 32, 64, 256], settings.batch, live("batch"))),
      html(
        "div",
        { class: "field" },
        html("span", {}, "Penalty"),
        html(
          "div",
          { class: "pair" },
          menu(PENALTIES, settings.alpha, live("alpha"), { "aria-label": "Penalty" }),
          menu(["L1", "L2"], settings.penalty, live("penalty"), { "aria-label": "Norm" }),
        ),
      ),
    ],
    field("Held out", menu(SHARES, settings.held, anew("held"))),
  ];
}

/** `actions` has pickSet, clear, open, refreshWith and restartWith. `show` takes the last frame's plane. */
export function settingsPanel(state, actions) {
  const element = html("div");
  let plane = null;
  const fill = () => {
    const sketch = (d, stroke) => svg("path", { d, stroke });
    const sets = Object.entries(SETS).map(([name, [title, below, above]]) => {
      const drawing = svg(
        "svg",
        { viewBox: "0 0 24 24", "aria-hidden": "true" },
        sketch(below, BELOW),
        sketch(above, ABOVE),
      );
      return [name, [drawing, title]];
    });
    const view = (name, words) =>
      checkbox(words, state[name], (on) => actions.refreshWith({ [name]: on }));
    const [small, { settings }] = [{ class: "small" }, state];
    refill(
      element,
      section(
        "Data",
        choices(
          "Classic sets",
          sets,
          state.file ? null : state.set,
          (name) => actions.pickSet(name),
          "sets",
        ).element,
        line(
          fileButton("Your table…", actions.open, small),
          button("Blank page", actions.clear, small),
        ),
        state.file ? tableControls(state, plane, actions) : pointControls(state, actions),
      ),
      section(
        "Learning",
        ruleControls(state, actions),
        line(
          view("showTest", "held-out rows"),
          view("sharp", "sharp boundary"),
          (settings.activation === "relu" || !descends(settings)) &&
            view("exact", "exact linear pieces"),
        ),
      ),
    );
  };
  const redraw = () => refillKeepingFocus(element, fill);
  const show = (now) => {
    const about = (each) => JSON.stringify([each?.inputs, each?.rows, each?.chosen, each?.axes]);
    const changed = about(now) !== about(plane);
    plane = now;
    if (changed) redraw();
  };
  fill();
  return { element, redraw, show };
}
