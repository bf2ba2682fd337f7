import { announce, send } from "../api.js";
import { onSubmit, refreshEntries } from "./forms.js";

const entries = document.getElementById("entries");
const newToken = document.getElementById("new-token");

onSubmit(document.getElementById("change-password"), async (values) => {
  await send("PUT", "/api/account/password", values);
  announce("Your password is changed.");
});

onSubmit(document.getElementById("make-token"), async (values) => {
  const made = await send("POST", "/api/account/tokens", values);
  newToken.hidden = false;
  newToken.dataset.id = made.id;
  newToken.control.value = made.token;
  newToken.control.focus();
  newToken.control.select();
  await refreshEntries();
});

entries.addEventListener("click", async (event) => {
  const id = event.target.dataset.revoke;
  if (!id) return;
  try {
    await send("DELETE", `/api/account/tokens/${id}`);
    if (newToken.dataset.id === id) newToken.hidden = true;
    await refreshEntries();
    entries.focus();
    announce("The token is revoked.");
  } catch (error) {
    announce(error.message);
  }
});
