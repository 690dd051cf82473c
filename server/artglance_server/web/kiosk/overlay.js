// Outlines and the markers of details, drawn over the picture. Between the server's replies they
// slide with the camera.

import { button, byId, fill, svg } from "../common/dom.js";
import { isLive } from "./camera.js";
import { keepingFocus } from "./focus.js";
import { sketch } from "./frames.js";
import { shiftBetween } from "./motion.js";
import { boundsOf } from "./shapes.js";

// Following takes at most this share of the time, so a slow device follows fewer frames.
const FOLLOW_SHARE = 0.15;

const [overlay, layer, markers] = ["overlay", "outlines", "markers"].map(byId);
const paths = new Map();
let anchor = null; // the sketch of the frame that the drawing belongs to

/** `view` is a reply, with the `sketch` of its frame if that came from the camera. */
export function showOverlay(view, shownId, { onChoose, onDetail }) {
  const matches = view?.matches ?? [];
  byId("stage").classList.toggle("found", matches.length > 0);
  if (matches.length) {
    overlay.style.setProperty("--aspect", view.width / view.height);
    layer.setAttribute("viewBox", `0 0 ${view.width} ${view.height}`);
    const [width, height] = [view.width, view.height];
    const wall = `M${-width},${-height}H${2 * width}V${2 * height}H${-width}Z`;
    byId("shade").setAttribute("d", wall + matches.map(traced).join(""));
  }
  drawOutlines(matches, shownId, onChoose);
  const shown = matches.find(({ painting }) => painting.id === shownId);
  keepingFocus(() => drawMarkers(shown?.details ?? [], view, onDetail));
  const next = (matches.length && view.sketch) || null;
  if (next === anchor) return;
  anchor = next;
  overlay.style.translate = "";
  follow();
}

const traced = ({ outline }) => `M${outline.join("L")}Z`;

function drawOutlines(matches, shownId, onChoose) {
  for (const [id, path] of paths) {
    if (matches.some(({ painting }) => painting.id === id)) continue;
    path.remove();
    paths.delete(id);
  }
  for (const match of matches) {
    const { id } = match.painting;
    if (!paths.has(id)) paths.set(id, layer.appendChild(svg("path", { class: "outline" })));
    const path = paths.get(id);
    path.setAttribute("d", traced(match));
    path.classList.toggle("chosen", id === shownId);
    path.onclick = () => onChoose(match.painting);
  }
}

function drawMarkers(details, view, onDetail) {
  // A button is kept from frame to frame, or a tap on it would be lost.
  const kept = new Map([...markers.children].map((marker) => [marker.dataset.place, marker]));
  const wanted = details.map(({ index, title, outline }) => {
    const place = `marker ${index}`;
    const marker = kept.get(place) ?? button(index + 1, () => onDetail(index), { "data-place": place });
    const [x, y] = boundsOf(outline).centre;
    marker.setAttribute("aria-label", `${index + 1}. ${title}`);
    Object.assign(marker.style, { left: `${(100 * x) / view.width}%`, top: `${(100 * y) / view.height}%` });
    return marker;
  });
  if (wanted.length !== kept.size || wanted.some((marker) => !marker.isConnected)) fill(markers, wanted);
}

function follow() {
  const shift = anchor && isLive() && shiftBetween(anchor, sketch());
  if (shift) overlay.style.translate = shift.map((share) => `${100 * share}%`).join(" ");
}

let restUntil = 0;
byId("video").requestVideoFrameCallback?.(function onFrame() {
  byId("video").requestVideoFrameCallback(onFrame);
  const began = performance.now();
  if (began < restUntil) return;
  follow();
  restUntil = began + (performance.now() - began) / FOLLOW_SHARE;
});
