// Every change to people's work goes through here: one at a time, in order, and with undo.
import { announce } from "../api.js";
import { onKeys } from "../keys.js";

const undoable = [];
let queue = Promise.resolve();
let waiting = 0;

/** Runs `task` after those before it, so that quick keys act in order. Shows its failure. */
export function inTurn(task) {
  waiting++;
  queue = queue
    .then(task)
    .catch((error) => announce(error.message))
    .finally(() => waiting--);
  return queue;
}

/** Says what was done. The Undo button, or Z, calls `undo`. */
export function done(message, undo) {
  undoable.push(undo);
  announce(message, () => inTurn(() => takeBack(undo)));
}

async function takeBack(undo) {
  if (!undoable.includes(undo)) return announce("There is nothing to undo.");
  undoable.splice(undoable.indexOf(undo), 1);
  await undo();
  announce("Undone.");
}

onKeys({ z: () => inTurn(() => takeBack(undoable.at(-1))) });

// Leaving the page would drop the changes that are still on their way.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]:not([download])");
  if (!link || !waiting || event.defaultPrevented || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  queue.then(() => location.assign(link.href));
});
