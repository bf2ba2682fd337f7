// Stored times and the preview's clock are rounded differently.
const SLACK = 0.002;

/** The last of `items`, which are in order of `start`, to have begun by `time`. */
export function currentAt(items, time) {
  return items.findLast((item) => item.start <= time + SLACK);
}

async function fetchOrExplain(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The Floodreel server does not answer. Is it still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/**
 * Plays a time range of a video as consecutive previews, which meet at `edges`.
 * All times are the source's.
 * `report` is called with a message for the viewer, or with "" when there is none.
 */
export class Playback {
  part = null;
  wantsToPlay = false;
  #loading = new Map();
  #shown = null;
  #latestSeek = 0;
  /** Where a seek is heading, until the video element has the part that holds it. */
  #target = null;

  constructor({ video, held, edges, partUrl, report, changed }) {
    Object.assign(this, { video, held, edges, partUrl, report, changed });
    [this.start, this.end, this.parts] = [edges[0], edges.at(-1), edges.length - 1];
    // The poster is a key frame from later on, which the first mask would not fit.
    video.addEventListener("loadeddata", () => video.removeAttribute("poster"));
    video.addEventListener("ended", () => this.#playOn());
    video.addEventListener("error", () => this.#fail("The browser could not play the preview."));
  }

  get time() {
    const time = this.#target ?? (this.part ? this.part.start + this.video.currentTime : this.start);
    return this.#clamp(time);
  }

  /** False while the picture on screen is still another part's, or there is none. */
  get showsPart() {
    return this.part === this.#shown;
  }

  #clamp(time) {
    return Math.max(this.start, Math.min(time, this.end - 2 * SLACK));
  }

  #load(index) {
    if (!this.#loading.has(index)) {
      const loading = this.#fetchPart(index);
      this.#loading.set(index, loading);
      loading.then((part) => part.cut).catch(() => this.#loading.delete(index));
    }
    return this.#loading.get(index);
  }

  async #fetchPart(index) {
    const range = { start: this.edges[index], end: this.edges[index + 1] };
    const part = await (await fetchOrExplain(`${this.partUrl}?${new URLSearchParams(range)}`)).json();
    await Promise.all(
      part.masks.map((mask) => {
        mask.image = new Image();
        mask.image.src = `data:image/png;base64,${mask.png}`;
        return mask.image.decode();
      }),
    );
    // Has the preview cut, and learns why if it cannot be: a video element would not say.
    const cut = fetchOrExplain(part.preview, { headers: { Range: "bytes=0-0" }, cache: "no-store" });
    return { ...part, ...range, index, cut };
  }

  async seek(time) {
    const seek = ++this.#latestSeek;
    const overtaken = () => seek !== this.#latestSeek;
    time = this.#target = this.#clamp(time);
    const index = this.edges.findLastIndex((edge) => edge <= time);
    if (this.#shown?.index !== index) {
      this.video.pause();
      const slow = setTimeout(() => overtaken() || this.report("Preparing the preview…"), 300);
      try {
        const part = await this.#load(index);
        if (overtaken()) return;
        this.part = part;
        this.changed();
        await part.cut;
        if (overtaken()) return;
        this.#show(part);
      } catch (error) {
        if (!overtaken()) this.#fail(error.message);
        return;
      } finally {
        clearTimeout(slow);
      }
    }
    this.part = this.#shown;
    this.video.currentTime = time - this.part.start;
    this.#target = null;
    this.report("");
    if (this.wantsToPlay) this.#resume();
    this.changed();
  }

  #show(part) {
    // A video element is blank while it changes source, so its last picture stays behind it.
    if (this.video.readyState >= HTMLMediaElement.HAVE_CURRENT_DATA) {
      this.held.getContext("2d").drawImage(this.video, 0, 0, this.held.width, this.held.height);
    }
    this.#shown = part;
    this.video.src = part.preview;
    for (const index of this.#loading.keys()) {
      if (Math.abs(index - part.index) > 1) this.#loading.delete(index);
    }
    if (part.index + 1 < this.parts) this.#load(part.index + 1);
  }

  #fail(message) {
    if (this.video.error) this.#shown = null;
    this.wantsToPlay = false;
    this.report(message);
    this.changed();
  }

  #resume() {
    this.video.play().catch((error) => {
      // Browsers may refuse to start sound before the first click.
      if (error.name === "NotAllowedError") this.pause();
    });
  }

  #playOn() {
    if (this.#target !== null || !this.wantsToPlay) return;
    if (this.part.index + 1 < this.parts) this.seek(this.part.end);
    else this.pause();
  }

  play() {
    this.wantsToPlay = true;
    if (!this.#shown || this.#target !== null) this.seek(this.time);
    else if (!this.video.ended) this.#resume();
    else this.seek(this.part.index + 1 < this.parts ? this.part.end : this.start);
    this.changed();
  }

  pause() {
    this.wantsToPlay = false;
    this.video.pause();
    this.changed();
  }

  /** Moves by one frame, forwards (1) or back (-1). */
  step(direction) {
    this.pause();
    if (!this.part) return;
    const { frames, end } = this.part;
    const at = Math.max(0, frames.indexOf(currentAt(frames, this.time)));
    if (direction > 0) this.seek((frames[at + 1]?.start ?? end) + SLACK);
    else this.seek(frames[at].start - 2 * SLACK);
  }
}
