/** Runs `actions[key]` on a key press, unless that key means something to the focused element. */
export function onKeys(actions) {
  document.addEventListener("keydown", (event) => {
    const action = actions[event.key.toLowerCase()];
    const typing = event.target.matches("input[type=search]");
    const pressing = event.key === " " && event.target.matches("button, input[type=checkbox]");
    if (!action || typing || pressing || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}
