import { onKeys } from "./keys.js";

const query = document.getElementById("query");

onKeys({
  "/": () => {
    query?.focus();
    query?.select();
  },
  n: () => document.querySelector("a[rel=next]")?.click(),
  p: () => document.querySelector("a[rel=prev]")?.click(),
});
