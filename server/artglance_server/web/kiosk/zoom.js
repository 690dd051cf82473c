// A picture that zooms by pinch or on request. It pans as any scrolling box does, or by dragging.

import { h, svg } from "../common/dom.js";
import { boundsOf, clamp } from "./shapes.js";

const MOST_ZOOM = 6;
const PART_FILLS = 0.7; // of the box, so that a detail is seen in its setting

export function zoomable(url, description) {
  const image = h("img", { src: url, alt: description, draggable: "false", onload: () => showPart(part) });
  const ring = svg("polygon");
  const canvas = h("div", { class: "canvas" }, image,
    svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" }, ring));
  const box = h("div", { class: "zoomable", tabindex: 0 }, canvas);
  let zoom = 1;
  let part = null;
  let pinched = null;

  /** The picture's width and height when all of it just fits. */
  function fitted() {
    const scale = Math.min(box.offsetWidth / image.naturalWidth, box.offsetHeight / image.naturalHeight);
    return [scale * image.naturalWidth, scale * image.naturalHeight];
  }

  /** Puts a point, in shares of the picture, in the middle of the box. */
  function show(wanted, [x, y]) {
    zoom = clamp(wanted, 1, MOST_ZOOM);
    const [width, height] = fitted().map((length) => zoom * length);
    canvas.style.width = `${width}px`;
    box.scrollTo(x * width - box.clientWidth / 2, y * height - box.clientHeight / 2);
  }

  function showPart(outline) {
    part = outline;
    if (!image.naturalWidth) return;
    ring.setAttribute("points", part?.join(" ") ?? "");
    if (!part) return show(1, [0.5, 0.5]);
    const { centre, size } = boundsOf(part);
    const [width, height] = fitted();
    show(PART_FILLS * Math.min(box.offsetWidth / (size[0] * width), box.offsetHeight / (size[1] * height)), centre);
  }

  function zoomBy(factor) {
    show(zoom * factor, [
      (box.scrollLeft + box.clientWidth / 2 - canvas.offsetLeft) / canvas.offsetWidth,
      (box.scrollTop + box.clientHeight / 2 - canvas.offsetTop) / canvas.offsetHeight,
    ]);
  }

  function pinch(event) {
    const [a, b] = event.touches;
    const span = b && Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    if (span && event.cancelable) event.preventDefault();
    if (span && pinched) zoomBy(span / pinched);
    pinched = span;
  }

  for (const name of ["touchstart", "touchmove", "touchend"]) box.addEventListener(name, pinch, { passive: false });
  box.addEventListener("mousemove", (event) => event.buttons && box.scrollBy(-event.movementX, -event.movementY));
  new ResizeObserver(() => showPart(part)).observe(box, { box: "border-box" });
  return { element: box, showPart, zoomBy };
}
