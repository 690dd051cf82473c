// The list of a card's details, each with its part of the picture.

import { button, h } from "../common/dom.js";
import { boundsOf, clamp } from "./shapes.js";
import { openViewer } from "./viewer.js";

export function detailList(parts) {
  const { painting, words, text } = parts;
  const item = (detail, index) =>
    h("li", null, button([
      painting.picture_url && detail.outline.length > 0 && excerpt(painting.picture_url, detail.outline),
      h("span", { class: "number" }, index + 1),
      text("span", detail, "title", { class: "label" }),
    ], () => openViewer(parts, index), { "data-place": `detail ${index}` }));
  return painting.details?.length > 0 &&
    h("div", { class: "details" }, h("h3", null, words.lookCloser), h("ol", null, painting.details.map(item)));
}

/** The square of a picture that holds an outline, which is in shares of the picture. */
function excerpt(url, outline) {
  function place({ target: image }) {
    const { centre, size } = boundsOf(outline);
    const whole = [image.naturalWidth, image.naturalHeight];
    const side = clamp(Math.max(size[0] * whole[0], size[1] * whole[1]), 1, Math.min(...whole));
    const [left, top] = whole.map((length, axis) => clamp(centre[axis] * length - side / 2, 0, length - side));
    const percent = (pixels) => `${(100 * pixels) / side}%`;
    Object.assign(image.style, { width: percent(whole[0]), left: percent(-left), top: percent(-top) });
  }
  return h("span", { class: "excerpt" }, h("img", { src: url, alt: "", onload: place }));
}
