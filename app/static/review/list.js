// A list's page. Each change says what this page last saw, so it cannot undo another person's.
import { announce, send } from "../api.js";
import { onKeys } from "../keys.js";
import { done, inTurn } from "./changes.js";
import { refresh, whenReturnedTo } from "./live.js";

const byId = (id) => document.getElementById(id);
const listId = byId("items").dataset.list;
const api = `/api/lists/${listId}`;
const order = () => JSON.parse(byId("items").dataset.order);
const rows = () => [...document.querySelectorAll(".item")];
const rowOf = (id) => document.querySelector(`.item[data-key="${id}"]`);
const idOf = (element) => Number(element.closest(".item")?.dataset.key);
const after = (id) => order()[order().indexOf(id) + 1] ?? null;
const focus = (row) => row?.querySelector("a, button")?.focus();
const place = (id, before) => send("POST", `${api}/items/${id}/move`, { before });

/** Shows the list as it now is, whether or not the change went through. */
const change = (task) => inTurn(() => task().finally(refresh));

async function moveBefore(id, before) {
  const earlier = after(id);
  if (before === id || before === earlier) return;
  const { position } = await place(id, before);
  done(`Moved to place ${position}.`, () => place(id, earlier).finally(refresh));
}

async function moveBy(id, step) {
  await change(async () => {
    const target = order().indexOf(id) + step;
    if (target >= 0) await moveBefore(id, order()[target + (step > 0)] ?? null);
  });
  rowOf(id)?.scrollIntoView({ block: "nearest" });
}

async function remove(id) {
  const row = rowOf(id);
  if (!row) return;
  const { video, start, end } = row.dataset;
  const was = { start: Number(start), end: Number(end), note: row.querySelector("textarea").defaultValue };
  const before = after(id);
  await send("DELETE", `${api}/items/${id}`, { was });
  focus(row.nextElementSibling ?? row.previousElementSibling);
  done("Removed from the list.", async () => {
    const item = await send("POST", `${api}/items`, { video_id: Number(video), ...was });
    if (order().includes(before)) await place(item.id, before);
    await refresh();
  });
}

async function saveNote(id) {
  const box = () => rowOf(id)?.querySelector("textarea");
  if (!box() || box().value.trim() === box().defaultValue) return;
  const [note, seen] = [box().value, box().defaultValue];
  try {
    const saved = await send("PATCH", `${api}/items/${id}`, { note, was: { note: seen } });
    box().defaultValue = saved.note;
    announce("Note saved.");
  } catch (error) {
    const theirs = (await send("GET", `${api}/items/${id}`)).note;
    if (theirs === seen) throw error;
    box().defaultValue = theirs;
    if (theirs === note.trim()) return;
    box().value = `${theirs}\n${box().value}`.trim();
    await saveNote(id);
    announce("Someone else had changed this note, so it now holds both texts.");
  }
}

const ACTIONS = {
  up: (button) => moveBy(idOf(button), -1),
  down: (button) => moveBy(idOf(button), 1),
  remove: (button) => change(remove.bind(null, idOf(button))),
  open: (button) => byId(button.dataset.dialog).showModal(),
  close: (button) => button.closest("dialog").close(),
  "add-here": () => {
    localStorage.setItem("list", listId);
    announce("Clips that you add now go to this list.");
  },
  share: async () => {
    byId("sharing").showModal();
    byId("link").select();
    // Only secure origins have a clipboard; elsewhere the link is ready to be copied by hand.
    const copied = await navigator.clipboard?.writeText(byId("link").value).then(() => true, () => false);
    byId("copied").textContent = copied ? "The link has been copied." : "";
  },
};

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-action]");
  if (button) ACTIONS[button.dataset.action](button);
});
document.addEventListener("focusout", (event) => {
  const box = event.target;
  if (box.matches(".item textarea") && box.value.trim() !== box.defaultValue) inTurn(saveNote.bind(null, idOf(box)));
});
document.addEventListener("keydown", (event) => {
  const leaving = event.key === "Escape" || (event.key === "Enter" && !event.shiftKey && !event.isComposing);
  if (!leaving || !event.target.matches(".item textarea")) return;
  event.preventDefault();
  focus(event.target.closest(".item"));
});
addEventListener("beforeunload", (event) => {
  const unsaved = (box) => box.value.trim() !== box.defaultValue;
  if ([...document.querySelectorAll(".item textarea")].some(unsaved)) event.preventDefault();
});

for (const [id, task] of Object.entries({
  renaming: (form, { name }) => send("PATCH", api, { name: form.elements.name.value, was: { name } }),
  deleting: (form, { revision }) => send("DELETE", api, { was: { revision: Number(revision) } }),
})) {
  byId(id)?.addEventListener("submit", async (event) => {
    event.preventDefault();
    await inTurn(async () => {
      try {
        await task(event.target, byId("list-name").dataset);
        if (id === "deleting") return location.assign("/lists");
      } catch (error) {
        announce(error.message);
      }
      byId(id).close();
      await refresh();
      document.title = `${byId("list-name").dataset.name} · Floodreel`;
    });
  });
}
// One's own notes raise the revision too, and the question should show today's number of clips.
document.querySelector("[data-dialog=deleting]")?.addEventListener("click", () => inTurn(() => refresh()));

let dragged = null;
document.addEventListener("dragstart", (event) => (dragged = idOf(event.target)));
document.addEventListener("dragend", () => (dragged = null));
document.addEventListener("dragover", (event) => dragged && idOf(event.target) && event.preventDefault());
document.addEventListener("drop", (event) => {
  const [id, onto] = [dragged, idOf(event.target)];
  if (!id || !onto) return;
  event.preventDefault();
  change(() => moveBefore(id, order().indexOf(id) < order().indexOf(onto) ? after(onto) : onto));
});

const press = (action) => document.activeElement.closest(".item")?.querySelector(`[data-action=${action}]`)?.click();
const walk = (step, action) => (event) =>
  event.shiftKey ? press(action) : focus(rows()[rows().indexOf(document.activeElement.closest(".item")) + step]);

whenReturnedTo(() => inTurn(() => refresh()));

onKeys({
  arrowup: walk(-1, "up"),
  arrowdown: walk(1, "down"),
  delete: (event) => event.repeat || press("remove"),
  t: () => document.activeElement.closest(".item")?.querySelector("textarea")?.focus(),
});
