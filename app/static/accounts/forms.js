/** Hands a form's values to `act`. If that throws, the form shows why and keeps what was typed. */
export function onSubmit(form, act) {
  const refusal = form.querySelector(".refusal");
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    refusal.textContent = "";
    try {
      await act(Object.fromEntries(new FormData(form)));
      form.reset();
    } catch (error) {
      refusal.textContent = error.message;
    }
    form.ariaBusy = null;
  });
}

/** Has the server draw the page's list again. Reloads if the page is no longer ours to see. */
export async function refreshEntries() {
  const response = await fetch(location.pathname);
  if (!response.ok) return location.reload();
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  document.getElementById("entries").replaceChildren(...page.getElementById("entries").children);
}
