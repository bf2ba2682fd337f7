import { onKeys } from "./keys.js";

const query = document.getElementById("query");

// On the home page the box has the focus already, and the key that leads to it is no query.
query?.addEventListener("keydown", (event) => event.key === "/" && !query.value && event.preventDefault());

onKeys({
  "/": () => {
    query?.focus();
    query?.select();
  },
  n: () => document.querySelector("a[rel=next]")?.click(),
  p: () => document.querySelector("a[rel=prev]")?.click(),
});
