// What is drawn over the camera: outlines, paintings to choose from, and one line of status.

import { byId, fill, h, svg } from "../common/dom.js";
import { tile } from "../common/tile.js";
import { knows, say, write } from "./i18n.js";

const stage = byId("stage");
const outlines = new Map();
let choicesDrawn = null;

export const hint = (code) => (knows(code) ? code : null);

export const showStatus = (word) => write(byId("status"), word);

export function showCameraProblem(word) {
  stage.classList.toggle("blind", Boolean(word));
  byId("no-camera").hidden = !word;
  byId("retry").hidden = word === "needsHttps";
  write(byId("no-camera-reason"), word);
}

export function showOutlines(reply, chosenId, onChoose) {
  const layer = byId("outlines");
  const matches = reply?.matches ?? [];
  stage.classList.toggle("found", matches.length > 0);
  for (const [id, path] of outlines) {
    if (matches.some(({ painting }) => painting.id === id)) continue;
    path.remove();
    outlines.delete(id);
  }
  if (!reply) return;
  // The layer is scaled exactly as the picture under it: cropped if live, whole if a photo.
  const fit = stage.classList.contains("still") ? "meet" : "slice";
  layer.setAttribute("viewBox", `0 0 ${reply.width} ${reply.height}`);
  layer.setAttribute("preserveAspectRatio", `xMidYMid ${fit}`);
  const traced = (outline) => `M${outline.join("L")}Z`;
  if (matches.length) {
    const whole = `M0,0H${reply.width}V${reply.height}H0Z`;
    byId("shade").setAttribute("d", whole + matches.map(({ outline }) => traced(outline)).join(""));
  }
  for (const { painting, outline } of matches) {
    // Paths are kept from frame to frame, so that they glide.
    const path = outlines.get(painting.id) ?? layer.appendChild(svg("path", { class: "outline" }));
    outlines.set(painting.id, path);
    path.setAttribute("d", traced(outline));
    path.classList.toggle("chosen", painting.id === chosenId);
    path.onclick = () => onChoose(painting);
  }
}

export function showChoices(choices, chosenId, onChoose) {
  const paintings = choices?.paintings ?? [];
  // Redrawing the same choices would take the keyboard's focus away.
  const drawing = JSON.stringify([choices && say(choices.title), chosenId, paintings.map((p) => [p.id, p.title])]);
  if (drawing === choicesDrawn) return;
  choicesDrawn = drawing;
  byId("choices").hidden = !choices;
  write(byId("choices-title"), choices?.title);
  fill(byId("choices-list"), paintings.map((painting) => {
    const choice = tile(painting, () => onChoose(painting));
    choice.setAttribute("aria-current", painting.id === chosenId);
    return h("li", null, choice);
  }));
}
