// The ways to say what a network must do. Each has a form over its draft, and gives a task.

import {
  button,
  html,
  line,
  menu,
  numberField,
  refill,
} from "../../drawing/explorer/scripts/elements.js";
import { codeBox, field, fileButton, hint, textField } from "./controls.js";
import { shapeForm } from "./shape_form.js";
import { tableForm } from "./table_form.js";

const LOGIC_METHODS = [
  [{}, "the smallest found"],
  [{ method: "exact" }, "provably the smallest"],
  [{ method: "textbook" }, "a unit for each gate"],
  [{ method: "minterms" }, "a unit for each true row"],
  [{ method: "two-level" }, "two levels"],
  [{ hidden: [2] }, "one hidden layer of 2"],
  [{ hidden: [3] }, "one hidden layer of 3"],
  [{ method: "mcculloch-pitts" }, "McCulloch and Pitts' form"],
];
const REGION_METHODS = [
  [{}, "the smallest found"],
  [{ method: "textbook" }, "the textbook's"],
];
const FUNCTION_METHODS = [
  [{ activation: "threshold" }, "threshold units"],
  [{ activation: "relu" }, "ReLU units"],
  [{ activation: "sigmoid" }, "sigmoid units"],
];
const TABLE_KINDS = [
  ["logic", "a truth table"],
  ["vertices", "a shape's corners"],
  ["points", "labelled points"],
  ["function", "a function's samples"],
];

const code = (text) => html("code", {}, text);

/** A box of text, with examples that fill it. */
function typed(name, help, examples) {
  return (draft, { changed, submit, redraw }) => {
    const take = (text) => {
      draft.text = text;
      changed();
    };
    const tryIt = (example) => () => {
      Object.assign(draft, structuredClone(example));
      redraw();
      submit();
    };
    const links = Object.entries(examples).map(([words, example]) =>
      button(words, tryIt(example), { class: "small" }),
    );
    return [codeBox(name, draft.text, take, submit), hint(help), line(links)];
  };
}

const functionText = typed("Function", ["Such as ", code("sin(x)"), " or ", code("x*y"), "."], {
  sine: { text: "sin(x)", domain: [["x", "0", "2*pi"]], error: 0.1 },
  bell: { text: "exp(-x^2)", domain: [["x", "-3", "3"]], error: 0.05 },
  saddle: {
    text: "z = x*y",
    domain: [
      ["x", "-1", "1"],
      ["y", "-1", "1"],
    ],
    error: 0.1,
  },
});

function functionForm(draft, actions) {
  const { changed, redraw } = actions;
  const rows = draft.domain.map((own, k) => {
    const part = (place, name) => {
      const take = (text) => {
        own[place] = text.trim();
        changed();
      };
      return textField(`${name} of input ${k + 1}`, own[place], take, { class: "short" });
    };
    return line(part(0, "name"), "from", part(1, "low end"), "to", part(2, "high end"));
  });
  const resize = () => {
    if (draft.domain.length > 1) draft.domain.pop();
    else draft.domain.push(["y", "0", "1"]);
    changed();
    redraw();
  };
  const error = numberField(String(draft.error), ({ value }) => {
    draft.error = value;
    changed();
  });
  const other = draft.domain.length > 1 ? "− input" : "+ input";
  const last = line(
    html("label", {}, "within", error.field),
    button(other, resize, { class: "small" }),
  );
  return [functionText(draft, actions), rows, last, error.message];
}

function fileForm(draft, { changed, open }) {
  const more = html("div");
  const setter = (name) => (value) => {
    draft.reading[name] = value || undefined;
    if (name === "kind")
      draft.reading = value === "function" ? { kind: value, error: 0.1 } : { kind: value };
    changed();
    if (name === "kind") fill();
  };
  const fill = () => {
    const { kind = "logic", outputs = "", error } = draft.reading;
    const within = numberField(String(error), ({ value }) => setter("error")(value));
    const columns = textField("Outputs", outputs, setter("outputs"), {
      placeholder: "the last column",
    });
    refill(
      more,
      ["logic", "function"].includes(kind) && field("Outputs", columns),
      kind === "function" && [field("Within", within.field), within.message],
    );
  };
  if (draft.table) fill();
  return [
    html(
      "div",
      { class: "dropzone" },
      draft.file ? html("strong", {}, draft.file.name) : "Drop a file anywhere, or",
      fileButton(draft.file ? "Choose another" : "Choose a file", open),
    ),
    draft.table &&
      field("It holds", menu(TABLE_KINDS, draft.reading.kind ?? "logic", setter("kind"))),
    more,
    hint("Formulas, a truth table, a circuit, a shape, a picture, or a saved network."),
  ];
}

export const FORMS = {
  logic: {
    title: "Formula",
    draft: { text: "y = a ^ b" },
    methods: LOGIC_METHODS,
    form: typed(
      "Formula",
      [
        "Use ",
        code("&"),
        " and, ",
        code("|"),
        " or, ",
        code("~"),
        " not, ",
        code("^"),
        " xor, and ",
        code("a[t-1]"),
        " for a tick ago.",
      ],
      {
        XOR: { text: "y = a ^ b" },
        majority: { text: "y = a & b | a & c | b & c" },
        adder: { text: "sum = a ^ b ^ c\ncarry = a + b + c >= 2" },
        latch: { text: "q = (set | q[t-1]) & ~reset" },
      },
    ),
  },
  table: {
    title: "Table",
    draft: { inputs: ["a", "b", "c"], outputs: ["y"], cells: ["00010111"] },
    methods: LOGIC_METHODS,
    form: (draft, { changed }) => tableForm(draft, changed),
  },
  pattern: {
    title: "Pattern",
    draft: { text: "(a|b)*abb" },
    methods: [],
    form: typed("Pattern", "A regular expression. The network reads a character a tick.", {
      "ends in abb": { text: "(a|b)*abb" },
      "even ones": { text: "0*(10*10*)*" },
      "a number": { text: "-?[0-9]+" },
    }),
  },
  shape: {
    title: "Shape",
    draft: { rings: [[]] },
    methods: REGION_METHODS,
    form: (draft, { changed }) => shapeForm(draft.rings, changed),
  },
  region: {
    title: "Region",
    draft: { text: "x >= 0 & y >= 0 & x + y <= 1" },
    methods: REGION_METHODS,
    form: typed("Region", "Inequalities, joined as in a formula.", {
      triangle: { text: "x >= 0 & y >= 0 & x + y <= 1" },
      quadrants: { text: "(x >= 0) ^ (y >= 0)" },
      disc: { text: "x**2 + y**2 <= 1" },
    }),
  },
  function: {
    title: "Function",
    draft: { text: "sin(x)", domain: [["x", "0", "2*pi"]], error: 0.1 },
    methods: FUNCTION_METHODS,
    form: functionForm,
  },
  file: { title: "File", draft: { file: null, reading: {} }, methods: [], form: fileForm },
};

/** The task that a draft stands for. */
export function taskOf(kind, draft) {
  const { table, statement, ...rest } = structuredClone(draft);
  return { kind, ...rest };
}

/** A task in a few words. */
export function taskWords(task) {
  if (task.kind === "file") return task.file.name;
  if (task.kind === "table") return `the table of ${task.outputs.join(", ")}`;
  if (task.kind === "function") return `${task.text}, within ${task.error}`;
  return task.text ?? "the shape that you drew";
}
