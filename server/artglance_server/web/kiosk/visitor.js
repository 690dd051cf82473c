// The visitor's choices take effect here, and a kiosk forgets them when its visitor has left.

import { byId } from "../common/dom.js";
import { closeDialogs } from "./dialogs.js";
import { translatePage } from "./i18n.js";
import { isPlaying } from "./listening.js";
import { showCount } from "./my-visit.js";
import { lookAgain } from "./scanner.js";
import { forgetVisitor, isKiosk, prefer, visitor } from "./settings.js";
import { useCamera } from "./source.js";

const IDLE_MS = 90_000;

let activeAt = Date.now();
let idle = false;

export const isIdle = () => idle;

export function wake() {
  activeAt = Date.now();
  idle = false;
}

export function applyChoices() {
  const large = Boolean(visitor().largeText);
  document.body.classList.toggle("large-text", large);
  byId("larger").setAttribute("aria-pressed", large);
  translatePage();
  showCount();
}

export function choose(choices) {
  prefer(choices);
  applyChoices();
}

export function startAfresh() {
  forgetVisitor();
  closeDialogs();
  useCamera();
  applyChoices();
}

setInterval(() => {
  if (isPlaying()) wake();
  if (idle || Date.now() - activeAt < IDLE_MS) return;
  idle = true;
  if (isKiosk()) startAfresh();
}, 1000);

// A screen reader sends only the click.
for (const event of ["pointerdown", "click", "keydown", "wheel", "change"]) {
  addEventListener(event, () => {
    if (idle) lookAgain();
    wake();
  });
}
addEventListener("storage", applyChoices);
