import { announce, send } from "../api.js";
import { onSubmit, refreshEntries } from "./forms.js";

const entries = document.getElementById("entries");
let chosen;

entries.addEventListener("click", (event) => {
  const { opens, role } = event.target.dataset;
  if (!opens) return;
  chosen = event.target.closest("li").dataset.name;
  const dialog = document.getElementById(opens);
  dialog.querySelector("form").reset();
  dialog.querySelector(".refusal").textContent = "";
  dialog.querySelector("[data-chosen]").textContent = chosen;
  if (role) dialog.querySelector("select").value = role;
  dialog.showModal();
});

function onAnswer(id, method, done) {
  const dialog = document.getElementById(id);
  dialog.querySelector("[data-closes]").addEventListener("click", () => dialog.close());
  onSubmit(dialog.querySelector("form"), async ({ role, password }) => {
    await send(method, `/api/users/${encodeURIComponent(chosen)}`, role && { role, password: password || undefined });
    dialog.close();
    await refreshEntries();
    entries.focus();
    announce(`${done} ${chosen}.`);
  });
}

onAnswer("edit", "PATCH", "Saved");
onAnswer("remove", "DELETE", "Removed");

onSubmit(document.getElementById("add"), async (values) => {
  const user = await send("POST", "/api/users", values);
  await refreshEntries();
  announce(`Added ${user.name}.`);
});
