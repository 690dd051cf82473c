// Keeps the keyboard's place when what it was on is redrawn or taken away.

const isShown = (element) => element.getClientRects().length > 0;

/** Makes a change. Lost focus goes to the element with the same `data-place`, or to a fallback. */
export function keepingFocus(change) {
  const before = document.activeElement;
  change();
  if (before === document.body) return;
  if (isShown(before)) {
    if (document.activeElement === document.body) before.focus({ preventScroll: true }); // it was moved
    return;
  }
  const within = document.querySelector("dialog[open]") ?? document;
  const twins = [...within.querySelectorAll("[data-place]")].filter(
    ({ dataset }) => dataset.place === before.dataset.place);
  [...twins, ...within.querySelectorAll("[data-fallback]")].find(isShown)?.focus({ preventScroll: true });
}
