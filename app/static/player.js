import { onKeys } from "./keys.js";
import { Overlay } from "./overlay.js";
import { Playback, currentAt } from "./playback.js";

const JUMP_SECONDS = 5;
const byId = (id) => document.getElementById(id);
const settings = byId("player").dataset;
const video = document.querySelector("video");
const position = byId("position");
const keyFrames = document.querySelectorAll("[data-span]");
const overlay = new Overlay(byId("overlay"));
const playback = new Playback({
  video,
  held: byId("held"),
  edges: JSON.parse(settings.edges),
  partUrl: settings.partUrl,
  report: (message) => (byId("message").textContent = message),
  changed: render,
});
let shownSpan = null;
let dragging = false;

function render() {
  const { part, time } = playback;
  byId("play").textContent = playback.wantsToPlay ? "Pause" : "Play";
  if (!dragging) position.value = time;
  if (!part) return;
  const frame = currentAt(part.frames, time) ?? part.frames[0];
  byId("timecode").textContent = frame.timecode;
  position.setAttribute("aria-valuetext", frame.timecode);
  showEvidence(currentAt(part.spans, frame.start) ?? part.spans[0]);
  const mask = currentAt(part.masks, frame.start);
  const fresh = mask && frame.start + 0.001 < mask.end && playback.showsPart;
  overlay.show(byId("water").checked && fresh ? mask : null);
}

function showEvidence(span) {
  if (span === shownSpan) return;
  shownSpan = span;
  byId("evidence").dataset.tier = span.tier;
  for (const measure of document.querySelectorAll("[data-score]")) {
    const { value, text } = span.scores[measure.dataset.score];
    measure.querySelector("b").textContent = text;
    measure.querySelector("progress").value = value;
  }
  byId("mask-evidence").textContent = span.mask_evidence
    ? `The water mask rests on ${span.mask_evidence}.`
    : "This shot has no water mask.";
  for (const button of keyFrames) {
    button.ariaCurrent = Number(button.dataset.span) === span.span ? "true" : null;
  }
}

function renderWhilePlaying() {
  render();
  if (!video.paused) requestAnimationFrame(renderWhilePlaying);
}

/** A switch keeps its setting from clip to clip. */
function remember(checkbox, apply) {
  checkbox.checked = JSON.parse(sessionStorage.getItem(checkbox.id)) ?? checkbox.checked;
  checkbox.addEventListener("change", () => {
    sessionStorage.setItem(checkbox.id, checkbox.checked);
    apply();
  });
  apply();
}

const toggle = () => (playback.wantsToPlay ? playback.pause() : playback.play());
const fullScreen = () =>
  document.fullscreenElement ? document.exitFullscreen() : byId("stage").requestFullscreen();

video.addEventListener("play", renderWhilePlaying);
video.addEventListener("timeupdate", render);
video.addEventListener("click", toggle);
byId("play").addEventListener("click", toggle);
byId("back").addEventListener("click", () => playback.step(-1));
byId("forward").addEventListener("click", () => playback.step(1));
byId("full").addEventListener("click", fullScreen);
remember(byId("water"), render);
remember(byId("sound"), () => (video.muted = !byId("sound").checked));

// A drag across a long video must not have every part on its way cut.
position.addEventListener("pointerdown", () => (dragging = true));
for (const name of ["pointerup", "pointercancel"]) {
  // After the change event, which needs the value that was dragged to.
  window.addEventListener(name, () => setTimeout(() => (dragging = false)));
}
position.addEventListener("input", () => {
  const time = position.valueAsNumber;
  if (!dragging || (time >= playback.part?.start && time < playback.part?.end)) playback.seek(time);
});
position.addEventListener("change", () => dragging && playback.seek(position.valueAsNumber));

for (const button of keyFrames) {
  button.addEventListener("click", () => {
    playback.seek(Number(button.dataset.time) + 0.001);
    byId("stage").scrollIntoView({ block: "nearest" });
  });
}

onKeys({
  " ": toggle,
  k: toggle,
  arrowleft: () => playback.step(-1),
  arrowright: () => playback.step(1),
  j: () => playback.seek(playback.time - JUMP_SECONDS),
  l: () => playback.seek(playback.time + JUMP_SECONDS),
  w: () => byId("water").click(),
  m: () => byId("sound").click(),
  f: fullScreen,
});

playback.play();
