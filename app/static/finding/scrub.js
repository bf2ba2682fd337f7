// Moving the pointer across a still moves through its clip: by key frames at once, and by the
// player's own preview once the pointer has stayed. Passing over a grid cuts no previews.
const STAY_MILLISECONDS = 600;
let current = null;
let cutting = false;

function enter(still) {
  const image = still.querySelector("img");
  const hover = { still, image, poster: image.src, at: 0, ...JSON.parse(still.dataset.scrub) };
  if (hover.preview) hover.timer = setTimeout(() => loadPreview(hover), STAY_MILLISECONDS);
  still.classList.add("scrubbing");
  return hover;
}

async function loadPreview(hover) {
  // One at a time. A source that is offline leaves the key frames.
  if (cutting) {
    hover.timer = setTimeout(() => loadPreview(hover), STAY_MILLISECONDS);
    return;
  }
  cutting = true;
  const response = await fetch(hover.preview, { method: "HEAD" }).catch(() => null);
  cutting = false;
  if (!response?.ok || hover !== current) return;
  const video = Object.assign(document.createElement("video"), { muted: true, preload: "auto", src: hover.preview });
  video.addEventListener("loadeddata", () => seek(hover), { once: true });
  video.addEventListener("seeked", () => {
    if (hover !== current) return;
    if (!video.isConnected) hover.image.after(video);
    if (hover.sought !== hover.at) seek(hover);
  });
  hover.video = video;
}

function seek(hover) {
  const { video } = hover;
  if (!video?.duration || video.seeking) return;
  hover.sought = hover.at;
  video.currentTime = hover.at * video.duration;
}

function leave() {
  if (!current) return;
  clearTimeout(current.timer);
  current.image.src = current.poster;
  current.video?.removeAttribute("src");
  current.video?.load();
  current.video?.remove();
  current.still.classList.remove("scrubbing");
  current = null;
}

document.addEventListener("pointermove", (event) => {
  const still = event.pointerType === "touch" ? null : event.target.closest?.("[data-scrub]");
  if (still !== current?.still) leave();
  if (!still) return;
  current ??= enter(still);
  const { left, width } = still.getBoundingClientRect();
  const at = (current.at = Math.min(Math.max((event.clientX - left) / width, 0), 0.999));
  still.style.setProperty("--at", at);
  const [, url] = current.frames.findLast(([from]) => from <= at) ?? current.frames[0];
  if (!current.image.src.endsWith(url)) current.image.src = url;
  seek(current);
});
document.documentElement.addEventListener("pointerleave", leave);
