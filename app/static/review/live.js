const CONTROLS = "a, button, textarea, summary";
const latest = new Map();

/**
 * Fetches a page, or a piece of one, and swaps in its elements that have `data-live`, by id.
 * Focus and unsaved text stay in the row that has the same `data-key`.
 */
export async function refresh(url = location.href) {
  const { pathname } = new URL(url, location.href);
  const request = fetch(url, { cache: "no-store" }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  latest.set(pathname, request);
  const response = await request;
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  if (latest.get(pathname) !== request) return;
  const page = new DOMParser().parseFromString(text, "text/html");
  for (const fresh of page.querySelectorAll("[data-live]")) {
    const stale = document.getElementById(fresh.id);
    if (stale) swap(stale, fresh);
  }
}

/** The browser's Back button shows a page as it was, before what was done in the player. */
export function whenReturnedTo(task) {
  if (performance.getEntriesByType("navigation")[0]?.type === "back_forward") task();
  addEventListener("pageshow", (event) => event.persisted && task());
}

/** A function that finds the same control in another copy of its part of the page. */
function placeOf(control, part) {
  if (control.id && !control.closest("li")) return (copy) => copy.querySelector(`#${control.id}`);
  const row = control.closest("li");
  const key = (row?.matches("[data-key]") ? row : row?.querySelector("[data-key]"))?.dataset.key;
  const index = [...(key ? row : part).querySelectorAll(CONTROLS)].indexOf(control);
  return (copy) => {
    const within = key ? copy.querySelector(`[data-key="${key}"]`)?.closest("li") : copy;
    return within?.querySelectorAll(CONTROLS)[index];
  };
}

function swap(stale, fresh) {
  const focused = document.activeElement;
  const refocus = stale.contains(focused) && placeOf(focused, stale);
  for (const box of stale.querySelectorAll("textarea")) {
    if (box === focused || box.value !== box.defaultValue) placeOf(box, stale)(fresh)?.replaceWith(box.cloneNode(true));
  }
  if (stale.querySelector("details[open]")) fresh.querySelector("details")?.setAttribute("open", "");
  stale.replaceWith(fresh);
  if (!refocus) return;
  const control = refocus(fresh) ?? fresh.querySelector(CONTROLS);
  control?.focus({ preventScroll: true });
  if (focused.matches("textarea")) control?.setSelectionRange?.(focused.selectionStart, focused.selectionEnd);
}
