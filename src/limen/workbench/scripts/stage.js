// The network on the bench as the explorer's live figure, with the prover's verdict after each edit.

import { button, html, refill } from "../../drawing/explorer/scripts/elements.js";
import { mount } from "../../drawing/explorer/scripts/figure.js";
import { refillKeepingFocus } from "./controls.js";
import { attempt } from "./notices.js";
import { Jobs } from "./server.js";
import { edit, endGesture, keep, onChange, work } from "./work.js";

/** A network as a job takes it. */
export const held = ({ text, file }) => (file ? { text: "", file } : { text });

export class Stage {
  #figure = html("div", { class: "explorer", onfocusout: endGesture });
  #drawing = new Jobs("Drawing");
  #proving = new Jobs("Proving");
  #stale = true;
  #doubt = null;
  /** The editor's extra controls, and what to do with each new session. */
  tools = {};
  followers = [];
  session = null;

  /** `empty` stands in while there is no network. */
  constructor(empty) {
    this.empty = empty;
    this.element = html("div", { class: "stage" }, empty, this.#figure);
    onChange((source) => {
      this.#proving.cancel();
      this.#doubt = null;
      if (source === "figure") return this.verify();
      this.#stale = true;
      if (this.session) this.session.conclude({ status: "checking" });
      return source === "wire" ? null : this.refresh();
    });
  }

  /** Draw the bench, if it has changed and is in view. `signal` is the unit to select. */
  async refresh(signal = null) {
    const { bench } = work;
    this.empty.hidden = Boolean(bench);
    this.#figure.hidden = !bench;
    if (!bench || !this.#stale || !this.element.isConnected) return;
    const failed = (error) => {
      this.session = null;
      refill(this.#figure, html("p", { class: "status unknown" }, `Not drawn: ${error.message}`));
    };
    const figure = await attempt(() => this.fetch(bench.network), failed);
    if (figure && bench === work.bench) this.present(figure, signal);
  }

  /** The figure of a network, which need not be on the bench yet. */
  fetch(network) {
    const { task = null, data = null } = work.bench ?? {};
    return this.#drawing.run("show", { network: held(network), task, data });
  }

  present(figure, signal = null) {
    const old = this.session;
    const [names, units] = ["names", "units"].map((part) => figure.frames[0].network[part]);
    const first = names.length - units.length;
    const same =
      old && String(old.net.names.slice(0, old.net.first)) === String(names.slice(0, first));
    // An edit leaves the inputs and the chosen unit as they were.
    const sameKind = same && old.net.clocked === figure.frames[0].network.clocked;
    if (sameKind && old.data.task === JSON.stringify(work.bench.task) && !figure.points) {
      Object.assign(figure, { rows: old.rows, start: old.at, text: old.text });
    }
    const chosen = signal ?? (same ? names.indexOf(old.net.names[first + old.selected]) : -1);
    if (chosen >= first) figure.selected = chosen - first;
    figure.task = JSON.stringify(work.bench.task);

    this.empty.hidden = true;
    this.#figure.hidden = false;
    this.#stale = false;
    const fill = () => mount(this.#figure, figure, this.tools);
    const session = refillKeepingFocus(this.#figure, fill);
    this.session = session;
    session.on("edited", () => edit(session.source, "figure", "numbers"));
    for (const follow of this.followers) follow(session);
    this.verify();
  }

  /** Say, in place of a verdict and until the next change, why the figure is not what was typed. */
  doubt(words) {
    this.#doubt = words;
    this.#proving.cancel();
    return this.#stale ? this.refresh() : this.verify();
  }

  async verify() {
    const { session } = this;
    const { bench } = work;
    if (!session) return;
    if (this.#doubt) return session.conclude({ status: "unchecked", text: this.#doubt });
    if (!bench.task) {
      return session.conclude({
        status: bench.data ? "learned" : "no task",
        text: session.data.size,
      });
    }
    if (bench.verdict) return this.#conclude(bench.verdict);
    session.conclude({ status: "checking" });
    const asked = { network: held(bench.network), task: bench.task };
    let verdict = { status: "unchecked", text: "The proof was cancelled" };
    const refused = ({ message }) => {
      verdict = { status: "unchecked", text: message };
    };
    const found = await attempt(() => this.#proving.run("check", asked), refused);
    if (bench !== work.bench || session !== this.session || this.#doubt) return;
    if (found) bench.verdict = found;
    keep();
    this.#conclude(found ?? verdict);
  }

  #conclude(verdict) {
    const { session } = this;
    const again =
      verdict.status === "unchecked" &&
      button("Check again", () => this.verify(), { class: "link" });
    const size = verdict.status === "proved" ? `. ${session.data.size}` : "";
    session.conclude({ ...verdict, text: verdict.text + size, more: again });
  }
}
