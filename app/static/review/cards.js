// The buttons and keys of the result cards.
import { onKeys } from "../keys.js";
import { inTurn } from "./changes.js";
import { addStoryToList, addToList, judge, verdictOf } from "./judging.js";
import { refresh, whenReturnedTo } from "./live.js";

const CARD = "li:has(> .review):not([hidden])";
const cards = () => [...document.querySelectorAll(CARD)];
const dataOf = (card) => card.querySelector(".review").dataset;
const byKey = (key) => document.querySelector(`[data-key="${key}"]`)?.closest("li");
const focus = (card) => card?.querySelector("a").focus();
const focused = () => document.activeElement.closest(CARD);

function act(button) {
  const card = button.closest("li");
  const { video, start, end, topic, key } = dataOf(card);
  const clip = { video: Number(video), start: Number(start), end: Number(end) };
  if (button.matches("[data-add-story]")) return inTurn(() => addStoryToList(clip, refresh));
  if (!button.dataset.verdict) return inTurn(() => addToList(clip, refresh));
  const verdict = verdictOf(button);
  if (verdict === "rejected") {
    const all = cards();
    focus(all[all.indexOf(card) + 1] ?? all.at(-2));
    card.hidden = true;
  }
  // The page is fetched again, or the next one would skip a clip for each that has left this one.
  const changed = async (undone) => {
    await refresh();
    if (undone) focus(byKey(key));
  };
  inTurn(() =>
    judge(clip, topic, verdict, changed).catch((error) => {
      card.hidden = false;
      throw error;
    }),
  );
}

/** Clicks the first of these buttons that the card has. */
function press(...selectors) {
  return (event) => {
    if (event.repeat) return;
    const card = focused() ?? document.querySelector(`${CARD}:hover`) ?? cards()[0];
    if (!focused()) focus(card);
    selectors.map((selector) => card?.querySelector(selector)).find(Boolean)?.click();
  };
}

function move(across, down) {
  const all = cards();
  const card = focused();
  if (!card) return focus(all[0]);
  if (across) return focus(all[all.indexOf(card) + across]);
  const { x, y } = card.getBoundingClientRect();
  const distance = (other) => {
    const box = other.getBoundingClientRect();
    return Math.abs(box.y - y) * 100 + Math.abs(box.x - x);
  };
  const beyond = all.filter((other) => (other.getBoundingClientRect().y - y) * down > 1);
  focus(beyond.sort((one, other) => distance(one) - distance(other))[0]);
}

document.addEventListener("click", (event) => {
  const button = event.target.closest(".review button");
  if (button) act(button);
});

whenReturnedTo(() => inTurn(() => refresh()));

onKeys({
  c: press("[data-verdict=confirmed]"),
  x: press("[data-verdict=rejected]"),
  a: (event) => (event.shiftKey ? press("[data-add-story]", "[data-add]") : press("[data-add]"))(event),
  arrowleft: () => move(-1, 0),
  arrowright: () => move(1, 0),
  arrowup: () => move(0, -1),
  arrowdown: () => move(0, 1),
});
