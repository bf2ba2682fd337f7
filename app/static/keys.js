const TYPED_IN = "textarea, select, input:not([type=checkbox], [type=radio], [type=range], [type=file])";
const PRESSED = "button, summary, input:not([type=range])";

/** Runs `actions[key]` on a key press, unless that key means something to the focused element. */
export function onKeys(actions) {
  document.addEventListener("keydown", (event) => {
    const key = event.key?.toLowerCase();
    const typing = event.target.matches(TYPED_IN) || event.target.closest("dialog[open]");
    const pressing = (key === " " || key === "enter") && event.target.matches(PRESSED);
    if (!actions[key] || typing || pressing || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[key](event);
  });
}
