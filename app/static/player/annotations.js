// The dialogs in which notes and rights are written, edited and deleted.
import { announce, send } from "../api.js";
import { done, inTurn } from "../review/changes.js";

const FIELDS = { notes: ["text"], rights: ["status", "holder", "expires"] };
const NOUNS = { notes: "Note", rights: "Rights" };
const pick = (from, names) => Object.fromEntries(names.map((name) => [name, from[name]]));

export class Annotations {
  /** `changed` is awaited after every change. */
  constructor({ videoId, duration, marks, changed }) {
    Object.assign(this, { videoId, duration, marks, changed });
    document.addEventListener("click", ({ target }) => {
      const button = target.closest("[data-annotate]");
      if (button) this.#open(button.dataset.annotate, JSON.parse(button.dataset.entry ?? "null"));
      target.closest(".sheet [data-close]")?.closest("dialog").close();
    });
  }

  #open(kind, entry) {
    const dialog = document.getElementById(`${kind}-dialog`);
    const form = dialog.querySelector("form");
    form.reset();
    for (const part of form.querySelectorAll("[data-editing]")) part.hidden = !entry;
    form.querySelector(".error").textContent = "";
    form.querySelector("[data-vouching]")?.toggleAttribute("hidden", entry?.lapsed !== "file changed");
    if (entry) {
      for (const name of FIELDS[kind]) form.elements[name].value = entry[name] ?? "";
      form.elements.range.value = "kept";
    }
    const attempt = (task) =>
      inTurn(async () => {
        if (!dialog.open) return;
        try {
          await task();
          dialog.close();
        } catch (error) {
          form.querySelector(".error").textContent = error.message;
          if (entry) entry = await this.#catchUp(kind, entry, form);
        }
        await this.changed();
      });
    form.onsubmit = (event) => {
      event.preventDefault();
      attempt(() => this.#save(kind, entry, form));
    };
    form.onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing || !event.target.matches("textarea")) return;
      event.preventDefault();
      form.requestSubmit();
    };
    form.querySelector("[data-delete]").onclick = () => attempt(() => this.#delete(kind, entry));
    dialog.showModal();
    form.querySelector("textarea, :checked").focus();
  }

  /** After a refusal, shows what another person has saved meanwhile. What was typed here stays. */
  async #catchUp(kind, entry, form) {
    const fresh = await send("GET", `/api/${kind}/${entry.id}`).catch(() => entry);
    const changed = FIELDS[kind].filter((name) => fresh[name] !== entry[name]);
    for (const name of changed) {
      if (form.elements[name].value === (entry[name] ?? "")) form.elements[name].value = fresh[name] ?? "";
      form.querySelector(".error").append(`\nThe ${name} is now: ${fresh[name] ?? "none"}`);
    }
    if (changed.length) form.querySelector(".error").append("\nSave again to replace it with yours.");
    return fresh;
  }

  #add(kind, values) {
    return send("POST", `/api/videos/${this.videoId}/${kind}`, values);
  }

  #done(message, undo) {
    done(message, () => undo().finally(this.changed));
  }

  async #save(kind, entry, form) {
    const range = { marks: this.marks, whole: { start: 0, end: this.duration }, kept: entry };
    const values = pick(range[form.elements.range.value], ["start", "end"]);
    for (const name of FIELDS[kind]) values[name] = form.elements[name].value;
    if (values.expires === "") values.expires = null;
    const names = Object.keys(values);
    if (!entry) {
      const added = await this.#add(kind, values);
      return this.#done(`${NOUNS[kind]} saved.`, () => send("DELETE", `/api/${kind}/${added.id}`, { was: pick(added, names) }));
    }
    // Sending the status says that it holds for the present file, so it goes only if that is meant.
    const vouched = form.elements.vouch?.checked;
    const changed = names.filter((name) => values[name] !== entry[name] || (name === "status" && vouched));
    const url = `/api/${kind}/${entry.id}`;
    const saved = await send("PATCH", url, { ...pick(values, changed), was: pick(entry, changed) });
    if (entry.lapsed === "file changed") return announce(`${NOUNS[kind]} saved.`);
    this.#done(`${NOUNS[kind]} saved.`, () => send("PATCH", url, { ...pick(entry, changed), was: pick(saved, changed) }));
  }

  async #delete(kind, entry) {
    const was = pick(entry, ["start", "end", ...FIELDS[kind]]);
    await send("DELETE", `/api/${kind}/${entry.id}`, { was });
    // Entering it anew would make it hold for a file that it was never about.
    if (entry.lapsed === "file changed") return announce(`${NOUNS[kind]} deleted.`);
    this.#done(`${NOUNS[kind]} deleted.`, () => this.#add(kind, was));
  }
}
