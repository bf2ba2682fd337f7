import { announce } from "../api.js";
import { refresh } from "../review/live.js";

/** The grid of shots. It turns to the playhead's page when the playhead enters another shot. */
export class Shots {
  #current = null;

  constructor(url, perPage) {
    Object.assign(this, { url, perPage });
  }

  follow(number) {
    if (number === this.#current) return;
    this.#current = number;
    if (!this.#highlight()) this.turnTo(Math.floor(number / this.perPage) + 1);
  }

  turnTo(page) {
    refresh(`${this.url}?page=${page}`).then(
      () => this.#highlight(),
      (error) => announce(error.message),
    );
  }

  #highlight() {
    document.querySelector("[data-shot][aria-current]")?.removeAttribute("aria-current");
    const button = document.querySelector(`[data-shot="${this.#current}"]`);
    button?.setAttribute("aria-current", "true");
    return button;
  }
}
