// Wire by hand: edit the network on its diagram or as text, against the task if there is one.

import { button, html, line, refill } from "../../drawing/explorer/scripts/elements.js";
import { codeBox, errorBox, hint, section } from "./controls.js";
import { joining } from "./joining.js";
import { attempt } from "./notices.js";
import { Jobs } from "./server.js";
import { held } from "./stage.js";
import { taskWords } from "./task_forms.js";
import { unitTools } from "./unit_tools.js";
import { change, edit, endGesture, keep, onChange, work } from "./work.js";

const NOTHING_YET = "inputs: a, b\ny = 0 >= 1\noutputs: y";
const TYPING_PAUSE = 20; // milliseconds
const LONGEST_TEXT = 500_000; // characters that a box can hold without slowing the page

function taskCard(app) {
  const element = html("div");
  const drop = () => change({ ...work.bench, task: null, verdict: null }, "task");
  const fill = () => {
    const { task, statement } = work.bench ?? {};
    const small = { class: "small" };
    const set = button(task ? "Change it" : "Set a task", () => app.go("build"), small);
    if (!task)
      return refill(element, hint("With a task, the prover checks every edit."), line(set));
    const words = html("pre", { class: "task" }, statement || taskWords(task));
    return refill(element, words, line(set, button("Drop it", drop, small)));
  };
  onChange(fill);
  fill();
  return element;
}

/** The text form. A text that cannot be read stays in the box, and the figure keeps the last good one. */
function textEditor(stage) {
  const error = errorBox();
  let timer = null;
  const read = (text) => {
    const take = async () => {
      const figure = await stage.fetch({ text });
      if (text !== work.unread) return; // more has been typed since
      edit(text, "wire", "typing");
      stage.present(figure);
    };
    const refused = (refusal) => {
      error.show(refusal, text);
      stage.doubt("This is the last text that could be read");
    };
    attempt(take, refused);
  };
  const take = (text) => {
    work.unread = text;
    keep();
    clearTimeout(timer);
    timer = setTimeout(() => read(text), TYPING_PAUSE);
  };
  const box = codeBox("Text form", "", take);
  const show = () => {
    const text = work.unread ?? work.bench?.network.text ?? "";
    box.readOnly = text.length > LONGEST_TEXT;
    const shown = box.readOnly ? "# This network is too large to edit as text." : text;
    if (box.value !== shown) box.value = shown;
  };
  Object.assign(box, { rows: 9, onblur: endGesture });
  onChange(() => {
    work.unread = null;
    error.clear();
    show();
  });
  show();
  return { elements: [box, error.element], resume: () => work.unread && read(work.unread) };
}

export function wireScreen(app) {
  const { stage } = app;
  const jobs = new Jobs("Wiring");
  // Edits wait for each other, since each names signals by their places in the figure.
  let waiting = Promise.resolve();
  const rewire = (name, details = {}) => {
    const run = async () => {
      const asked = { network: held(work.bench.network), edit: name, details };
      const { text, signal } = await jobs.run("rewire", asked);
      edit(text, "wire");
      await stage.refresh(signal);
    };
    waiting = waiting.then(() => attempt(run));
  };
  stage.tools = unitTools(rewire);

  const next = html("p", { class: "next", role: "status" });
  const told = (words) => {
    next.textContent = words;
    joiner.setAttribute("aria-pressed", Boolean(words));
    if (words) app.reveal();
  };
  const join = (source, target) => rewire("join", { source, target });
  const joins = joining(stage.element, () => work.screen === "wire", join, told);
  const joiner = button("Join", joins.toggle, { class: "toggle", "aria-pressed": "false" });
  const text = textEditor(stage);
  const afresh = () => change({ network: { text: NOTHING_YET }, task: null }, "task");

  return {
    panel: [
      section("Task", taskCard(app)),
      section(
        "On the diagram",
        line(
          button("Add a unit", () => rewire("add_unit"), { class: "main" }),
          joiner,
        ),
        line(
          button("+ input", () => rewire("add_input", { real: false }), { class: "small" }),
          button("+ real input", () => rewire("add_input", { real: true }), { class: "small" }),
        ),
        next,
        hint("Drag from an input or a unit to join it to another. Choose a unit to edit it."),
      ),
      section("As text", text.elements, line(button("Start afresh", afresh, { class: "small" }))),
    ],
    async enter() {
      const { unread } = work;
      if (!work.bench) afresh();
      if (!unread) return;
      await stage.refresh();
      text.resume();
    },
    leave: joins.stop,
  };
}
