// A button that takes one step after another, until it is pressed again or the work is over.

import { button } from "../elements.js";

export class Player {
  #timer = null;

  constructor(word, step, isOver, milliseconds) {
    Object.assign(this, { word, step, isOver, milliseconds });
    const press = () => (this.#timer === null ? this.#play() : this.stop());
    this.button = button(word, press, { class: "main" });
  }

  #play() {
    if (this.isOver() || !this.button.isConnected) return this.stop();
    this.#timer = setTimeout(() => this.#play(), this.milliseconds);
    this.step();
    return this.isOver() ? this.stop() : this.update();
  }

  stop() {
    clearTimeout(this.#timer);
    this.#timer = null;
    this.update();
  }

  /** The button is never disabled outright, which would take the keyboard's focus from it. */
  update() {
    this.button.textContent = this.#timer === null ? this.word : "Pause";
    this.button.setAttribute("aria-disabled", this.isOver());
  }
}
