import { send } from "../api.js";
import { inTurn } from "./changes.js";

document.getElementById("new-list")?.addEventListener("submit", (event) => {
  event.preventDefault();
  inTurn(async () => {
    const list = await send("POST", "/api/lists", { name: event.target.elements.name.value });
    localStorage.setItem("list", list.id);
    location.assign(`/lists/${list.id}`);
  });
});
