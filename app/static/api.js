const TOAST_SECONDS = 8;
const csrfToken = document.querySelector("meta[name=csrf-token]").content;
const toast = document.getElementById("toast");
let timer;

/** Calls the API with a JSON body, or with FormData. Throws an Error with the server's message. */
export async function send(method, url, body) {
  const headers = { Accept: "application/json", "X-CSRFToken": csrfToken };
  if (body !== undefined && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(url, { method, headers, body }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  const reply = await response.json().catch(() => null);
  if (response.status === 401) throw new Error("You are logged out. Copy any text that you were writing, then load the page again to log in.");
  if (!response.ok) throw new Error(reply?.error ?? `The server answered ${response.status}.`);
  return reply;
}

/** Shows `text`, and reads it to a screen reader. With `undo`, an Undo button calls that once. */
export function announce(text, undo) {
  const message = document.createElement("p");
  message.append(text);
  if (undo) {
    const button = Object.assign(document.createElement("button"), { className: "button", textContent: "Undo" });
    button.addEventListener("click", async () => {
      toast.replaceChildren();
      try {
        await undo();
      } catch (error) {
        announce(error.message);
      }
    });
    message.append(button);
  }
  toast.replaceChildren(message);
  hideLater();
}

function hideLater() {
  clearTimeout(timer);
  const hide = () => (toast.matches(":hover, :focus-within") ? hideLater() : toast.replaceChildren());
  timer = setTimeout(hide, TOAST_SECONDS * 1000);
}
