// The part of a picture inside four corners, seen head on. The browser does the warping.

import { h } from "../common/dom.js";

const SIDE = 240;

/** The perspective transform that takes the unit square to `corners`, or null if they cross. */
function squareTo(corners) {
  const turn = ([ax, ay], [bx, by], [cx, cy]) => (bx - ax) * (cy - by) - (by - ay) * (cx - bx);
  if (corners.some((corner, i) => turn(corner, corners[(i + 1) % 4], corners[(i + 2) % 4]) <= 0)) return null;
  const [[x0, y0], [x1, y1], [x2, y2], [x3, y3]] = corners;
  const [skewX, skewY] = [x0 - x1 + x2 - x3, y0 - y1 + y2 - y3];
  const determinant = (x1 - x2) * (y3 - y2) - (x3 - x2) * (y1 - y2);
  const g = (skewX * (y3 - y2) - skewY * (x3 - x2)) / determinant;
  const k = (skewY * (x1 - x2) - skewX * (y1 - y2)) / determinant;
  return new DOMMatrix([
    x1 - x0 + g * x1, y1 - y0 + g * y1, 0, g,
    x3 - x0 + k * x3, y3 - y0 + k * y3, 0, k,
    0, 0, 1, 0,
    x0, y0, 0, 1,
  ]);
}

/** Returns the element, and `show(corners)`, which takes pixels and says whether they make a picture. */
export function straightPreview(source, [width, height]) {
  const picture = h("img", { src: source, alt: "Preview of the result", width, height, draggable: "false" });
  const pane = h("div", { class: "pane" }, picture);

  function show(corners) {
    const warp = squareTo(corners);
    pane.hidden = !warp;
    if (!warp) return false;
    const [top, right, bottom, left] = corners.map(([x, y], i) => Math.hypot(x - corners[(i + 1) % 4][0], y - corners[(i + 1) % 4][1]));
    const size = [Math.max(top, bottom), Math.max(left, right)];
    const [across, down] = size.map((length) => (length * SIDE) / Math.max(...size));
    Object.assign(pane.style, { width: `${across}px`, height: `${down}px` });
    picture.style.transform = new DOMMatrix().scale(across, down).multiply(warp.inverse()).toString();
    return true;
  }
  return { element: h("div", { class: "preview" }, pane), show };
}
