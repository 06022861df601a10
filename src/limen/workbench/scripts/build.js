// Build: say what a network must do, and get one with its proof, or a blank one to wire.

import { button, html, line, menu, refill } from "../../drawing/explorer/scripts/elements.js";
import { choices, errorBox, field, refillKeepingFocus, section } from "./controls.js";
import { attempt } from "./notices.js";
import { Jobs } from "./server.js";
import { held } from "./stage.js";
import { FORMS, taskOf } from "./task_forms.js";
import { change, keep, onChange, work } from "./work.js";

export function buildScreen(app) {
  work.build ??= { kind: "logic", drafts: {}, methods: {} };
  const state = work.build;
  const [jobs, error, form] = [new Jobs("Building"), errorBox(), html("div", { class: "form" })];
  const draft = () => {
    state.drafts[state.kind] ??= structuredClone(FORMS[state.kind].draft);
    return state.drafts[state.kind];
  };

  /** Put on the bench the task in the form, with all that `find(task)` gives for it. */
  const make = (find) => {
    const [task, { statement }] = [taskOf(state.kind, draft()), draft()];
    if (task.file === null) return error.show({ message: "Choose a file first." });
    const run = async () => {
      const found = await find(task);
      error.clear();
      change({ task, statement, ...found }, "build");
      return true;
    };
    return attempt(run, (refusal) => error.show(refusal, task.text));
  };
  const madeBy = (job, more) => async (task) => {
    const { text, ...rest } = await jobs.run(job, { task, ...more });
    return { network: { text }, ...rest };
  };
  const build = async () => {
    const [options = {}] = FORMS[state.kind].methods[state.methods[state.kind] ?? 0] ?? [];
    if (await make(madeBy("build", { options }))) app.reveal();
  };
  const wire = async () => (await make(madeBy("blank"))) && app.go("wire");
  const check = async () => {
    const { network } = work.bench;
    const checked = async (task) => ({
      network,
      verdict: await jobs.run("check", { network: held(network), task }),
    });
    if (await make(checked)) app.go("wire");
  };
  const checker = button("Check my network against it", check, { class: "link" });
  const offer = () => {
    checker.hidden = !work.bench;
  };
  onChange(offer);
  offer();

  const fill = () => {
    const { methods, form: makeForm } = FORMS[state.kind];
    const choose = (place) => {
      state.methods[state.kind] = place;
      keep();
    };
    const options = methods.map(([, words], k) => [k, words]);
    refill(
      form,
      makeForm(draft(), { changed: keep, submit: build, redraw, open: app.open }),
      methods.length > 0 && field("Network", menu(options, state.methods[state.kind] ?? 0, choose)),
    );
  };
  const redraw = () => refillKeepingFocus(form, fill);
  const select = (kind) => {
    state.kind = kind;
    kinds.show(kind);
    error.clear();
    keep();
    fill();
  };
  const pairs = Object.entries(FORMS).map(([kind, { title }]) => [kind, title]);
  const kinds = choices("Kind of task", pairs, state.kind, select);
  fill();

  return {
    panel: section(
      "What must it do?",
      kinds.element,
      form,
      error.element,
      line(button("Build it", build, { class: "main" }), button("Wire it myself", wire)),
      checker,
    ),
    build,
    wire,
    /** Show a task in its form. */
    take(kind, given) {
      if (given) state.drafts[kind] = given;
      select(kind);
    },
  };
}
