import { announce } from "../api.js";
import { refresh } from "../review/live.js";

const SHORTEST_SECONDS = 2;
const byId = (id) => document.getElementById(id);

/** The stretch of the video that the filmstrip and the curve show. It follows the playhead. */
export class View {
  constructor({ start, end, duration, url, changed }) {
    Object.assign(this, { start, end, duration, url, changed });
  }

  follow(time) {
    if (time < this.start || time > this.end) this.#centre(time, this.end - this.start);
  }

  zoom(factor, time) {
    this.#centre(time, (this.end - this.start) * factor);
  }

  #centre(time, length) {
    length = Math.min(Math.max(length, SHORTEST_SECONDS), this.duration);
    const start = Math.max(0, Math.min(time - length / 2, this.duration - length));
    if (start === this.start && start + length === this.end) return;
    Object.assign(this, { start, end: start + length });
    refresh(`${this.url}?${new URLSearchParams({ start, end: this.end })}`).catch((error) => announce(error.message));
    this.changed();
  }

  /** Places the marks on the curve, and the view and the marks on the whole video's strip. */
  draw(marks) {
    Object.assign(byId("position"), { min: this.start, max: this.end });
    place(byId("marked"), marks, this);
    place(byId("marked-in-whole"), marks, { start: 0, end: this.duration });
    place(byId("viewed"), this, { start: 0, end: this.duration });
  }
}

function place(element, range, { start, end }) {
  const share = (time) => `${Math.max(-1, Math.min((time - start) / (end - start), 2)) * 100}%`;
  element.style.left = share(range.start);
  element.style.right = `calc(100% - ${share(range.end)})`;
}
