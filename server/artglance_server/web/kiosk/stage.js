// What is said over the camera: one line of status, and paintings to choose from.

import { byId } from "../common/dom.js";
import { keepingFocus } from "./focus.js";
import { knows, write } from "./i18n.js";
import { showTiles } from "./tiles.js";

export const hint = (code) => (knows(code) ? code : null);

/** After a miss, the other ways to a card are offered too. */
export function showStatus(word, { missed = false } = {}) {
  write(byId("status"), word);
  keepingFocus(() => (byId("ways").hidden = !missed));
}

export function showCameraProblem(word) {
  byId("stage").classList.toggle("blind", Boolean(word));
  keepingFocus(() => (byId("no-camera").hidden = !word));
  byId("retry").hidden = word === "needsHttps";
  write(byId("no-camera-reason"), word);
}

export function showChoices(choices, shownId, onChoose) {
  keepingFocus(() => (byId("choices").hidden = !choices));
  write(byId("choices-title"), choices?.title);
  showTiles(byId("choices-list"), choices?.paintings ?? [], { onChoose, shownId });
}
