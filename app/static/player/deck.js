/** A video element that holds one preview. */
export class Deck {
  url = null;
  #loading = null;

  constructor(video) {
    this.video = video;
    video.addEventListener("error", () => (this.url = null));
  }

  /** Resolves once the first picture can be shown. Fails with a message for the viewer. */
  load(url) {
    if (url !== this.url) {
      this.url = url;
      this.#loading = this.#fetch(url);
      this.#loading.catch(() => this.url === url && (this.url = null));
    }
    return this.#loading;
  }

  async #fetch(url) {
    // Has the preview cut, and learns why if it cannot be: a video element would not say.
    const response = await fetch(url, { headers: { Range: "bytes=0-0" }, cache: "no-store" }).catch(() => {
      throw new Error("The server cannot be reached.");
    });
    if (!response.ok) throw new Error(await response.text());
    if (this.url !== url) return;
    this.video.src = url;
    await this.#next("loadeddata");
  }

  /** Whether it could play that preview from its start at once. */
  waitsWith(url) {
    const { src, readyState, currentTime } = this.video;
    return this.url === url && src.endsWith(url) && readyState >= HTMLMediaElement.HAVE_FUTURE_DATA && !currentTime;
  }

  seek(seconds) {
    this.video.currentTime = seconds;
    return this.#next("seeked");
  }

  #next(name) {
    const waiting = new AbortController();
    return new Promise((resolve, reject) => {
      const fail = () => reject(new Error("The browser could not play the preview."));
      this.video.addEventListener(name, resolve, { signal: waiting.signal });
      this.video.addEventListener("error", fail, { signal: waiting.signal });
    }).finally(() => waiting.abort());
  }
}
