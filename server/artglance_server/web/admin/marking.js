// Marking a part of a picture with a box: by dragging over it, or by moving two corners with the keys.

import { button, h } from "../common/dom.js";
import { ARROWS, shadeOutside } from "./corners.js";

const LEAST = 0.01; // of the picture's side
const START = [[0.35, 0.35], [0.65, 0.35], [0.65, 0.65], [0.35, 0.65]];

const clamp = (value) => Math.round(1e4 * Math.min(1, Math.max(0, value))) / 1e4;
const extremes = (points) => [Math.min, Math.max].map((pick) => [0, 1].map((axis) => pick(...points.map((point) => point[axis]))));

/** Returns the element, `outline()` in shares of the picture, and `setSource(url)`. */
export function markingBoard(source, start = START) {
  let outline;

  function show(points) {
    outline = points;
    extremes(points).forEach(([x, y], index) => Object.assign(handles[index].style, { left: `${100 * x}%`, top: `${100 * y}%` }));
    element.querySelector(".shade").replaceWith(shadeOutside(points));
  }

  function span(...corners) {
    const [[left, top], [right, bottom]] = extremes(corners.map((corner) => corner.map(clamp)));
    if (right - left < LEAST || bottom - top < LEAST) return;
    show([[left, top], [right, top], [right, bottom], [left, bottom]]);
    element.dispatchEvent(new Event("input", { bubbles: true }));
  }

  const handles = ["Top left", "Bottom right"].map((name, index) => button(null, null, {
    class: "handle",
    "aria-label": `${name} corner: move with the arrow keys`,
    onkeydown: (event) => {
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      const [corners, stride] = [extremes(outline), event.shiftKey ? 0.05 : 0.005];
      span(corners[1 - index], corners[index].map((value, axis) => value + stride * ARROWS[event.key][axis]));
    },
  }));

  let fixed;
  const pointOf = ({ clientX, clientY }) => {
    const { left, top, width, height } = element.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height];
  };
  const picture = h("img", { src: source, alt: "The picture to mark", draggable: "false" });
  const element = h("div", {
    class: "board marking",
    onpointerdown: (event) => {
      const held = handles.indexOf(event.target);
      fixed = held < 0 ? pointOf(event) : extremes(outline)[1 - held];
      element.setPointerCapture(event.pointerId);
    },
    onpointermove: (event) => element.hasPointerCapture(event.pointerId) && span(fixed, pointOf(event)),
  }, picture, shadeOutside(start), handles);
  show(start);
  return { element, outline: () => outline, setSource: (url) => (picture.src = url) };
}
