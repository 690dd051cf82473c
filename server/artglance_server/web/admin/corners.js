// A dialog for marking a painting's four corners on a picture, by pointer or arrow keys.

import { button, h, svg } from "../common/dom.js";
import { action, openDialog } from "./widgets.js";

const NAMES = ["Top left", "Top right", "Bottom right", "Bottom left"];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const WHOLE = [[0, 0], [1, 0], [1, 1], [0, 1]];

/** `outline` and what `onChosen` is given are in pixels of a picture of `size`. */
export function chooseCorners({ title, advice, verb, source, size, outline, onChosen }) {
  const corners = outline?.map((corner) => corner.map((value, axis) => value / size[axis])) ?? [...WHOLE];
  const shade = svg("path");

  function move(index, point) {
    corners[index] = point.map((value) => Math.min(1, Math.max(0, value)));
    handles[index].style.left = `${100 * corners[index][0]}%`;
    handles[index].style.top = `${100 * corners[index][1]}%`;
    shade.setAttribute("d", `M-1,-1H2V2H-1ZM${corners.join("L")}Z`);
  }

  const handles = NAMES.map((name, index) => button(null, null, {
    class: "handle",
    "aria-label": `${name} corner: move with the arrow keys`,
    onpointerdown: (event) => event.target.setPointerCapture(event.pointerId),
    onpointermove: (event) => {
      if (!event.target.hasPointerCapture(event.pointerId)) return;
      const { left, top, width, height } = board.getBoundingClientRect();
      move(index, [(event.clientX - left) / width, (event.clientY - top) / height]);
    },
    onkeydown: (event) => {
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      const stride = event.shiftKey ? 0.05 : 0.005;
      move(index, corners[index].map((value, axis) => value + stride * ARROWS[event.key][axis]));
    },
  }));
  const board = h("div", { class: "board" },
    h("img", { src: source, alt: "The picture to mark", draggable: "false" }),
    svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" }, shade),
    handles);
  corners.forEach((corner, index) => move(index, corner));

  const accept = action(async () => {
    await onChosen(corners.map((corner) => corner.map((value, axis) => Math.round(value * size[axis]))));
    dialog.close();
  });
  const dialog = openDialog(title, h("div", { class: "stack" },
    h("p", { class: "muted" }, advice),
    board,
    h("div", { class: "row end" }, button("Cancel", () => dialog.close()), button(verb, accept, { class: "primary" })),
  ), { kind: "medium" });
}
