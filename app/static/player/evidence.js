let shown = null;

/** Fills the panel of what each detector made of the span under the playhead. */
export function showEvidence(span) {
  if (span === shown) return;
  shown = span;
  document.getElementById("evidence").dataset.tier = span.tier;
  for (const measure of document.querySelectorAll("[data-score]")) {
    const { value, text } = span.scores[measure.dataset.score];
    measure.querySelector("b").textContent = text;
    measure.querySelector("progress").value = value;
  }
  Object.assign(document.getElementById("gain"), { hidden: !span.gain, textContent: span.gain ?? "" });
  document.getElementById("mask-evidence").textContent = span.mask_evidence
    ? `The water mask rests on ${span.mask_evidence}.`
    : "This shot has no water mask.";
}
