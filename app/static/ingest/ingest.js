import { announce, send } from "../api.js";

const REFRESH_SECONDS = 3;
const refreshing = document.getElementById("refreshing");
const unreachable = document.getElementById("unreachable");

/** Replaces the parts that have changed, but for one that has the focus, unless `all`. */
async function refresh(all) {
  const response = await fetch(location.href).catch(() => null);
  const fresh = new DOMParser().parseFromString(response?.ok ? await response.text() : "", "text/html");
  unreachable.hidden = fresh.querySelector("[data-live]") !== null;
  for (const part of fresh.querySelectorAll("[data-live]")) {
    const shown = document.querySelector(`[data-live=${part.dataset.live}]`);
    if (!shown.isEqualNode(part) && (all || !shown.contains(document.activeElement))) shown.replaceWith(part);
  }
}

async function keepUpToDate() {
  if (refreshing.checked && !document.hidden) await refresh(false);
  setTimeout(keepUpToDate, REFRESH_SECONDS * 1000);
}
setTimeout(keepUpToDate, REFRESH_SECONDS * 1000);

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-retry]");
  if (!button) return;
  try {
    const { queued } = await send("POST", "/api/ingest/retry", { key: button.dataset.retry || null });
    announce(`${queued === 1 ? "1 file waits" : `${queued} files wait`} for the next index run.`);
    await refresh(true);
    (document.querySelector("[data-retry]") ?? refreshing).focus();
  } catch (error) {
    announce(error.message);
  }
});
