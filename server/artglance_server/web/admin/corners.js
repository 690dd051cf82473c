// A dialog for marking a painting's four corners on a picture, by pointer or arrow keys, and turning it.

import { button, h, icon, svg } from "../common/dom.js";
import { straightPreview } from "./preview.js";
import { takeBack } from "./undo.js";
import { action, notify, openDialog } from "./widgets.js";

const NAMES = ["Top left", "Top right", "Bottom right", "Bottom left"];
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const WHOLE = [[0, 0], [1, 0], [1, 1], [0, 1]];

export const asShares = (outline, size) => outline?.map((corner) => corner.map((value, axis) => value / size[axis]));

/** Dims what lies outside an outline, which is given as shares of the picture beneath. */
export const shadeOutside = (outline) =>
  svg("svg", { class: "shade", viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" },
    svg("path", { d: `M-1,-1H2V2H-1ZM${outline.join("L")}Z` }));

/**
 * `start` is in shares of the picture. `save` is given pixels of `size`, with the result's top left
 * first, and returns the change that it made. `onSaved` is given that change once the dialog has closed.
 */
export function chooseCorners({ title, advice, verb, source, size, start, save, onSaved }) {
  const corners = [];
  const preview = straightPreview(source, size);
  const crossed = h("p", { class: "problem note", role: "alert" });
  const inPixels = () => corners.map((corner) => corner.map((value, axis) => Math.round(value * size[axis])));

  function place(outline) {
    corners.splice(0, 4, ...outline.map((corner) => corner.map((value) => Math.min(1, Math.max(0, value)))));
    corners.forEach(([x, y], index) => Object.assign(handles[index].style, { left: `${100 * x}%`, top: `${100 * y}%` }));
    board.querySelector(".shade").replaceWith(shadeOutside(corners));
    accept.disabled = !preview.show(inPixels());
    crossed.textContent = accept.disabled ? "The corners cross. Move them back into a four-sided shape." : "";
  }
  const move = (index, point) => place(corners.map((corner, at) => (at === index ? point : corner)));
  const turn = (steps) => place(corners.map((_, index) => corners[(index + steps) % 4]));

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
    h("img", { src: source, alt: "The picture to mark", draggable: "false" }), shadeOutside(WHOLE), handles);

  const accept = button(verb, action(async () => {
    const waiting = notify("Saving…");
    const change = await save(inPixels()).finally(() => waiting.remove());
    // A request cannot be called back, so one that was cancelled on its way is undone.
    if (!dialog.open) return takeBack([change], "Cancelled. Nothing was changed.");
    dialog.close();
    onSaved(change);
  }), { class: "primary" });
  place(start ?? WHOLE);

  const dialog = openDialog(title, h("div", { class: "stack" },
    h("p", { class: "muted" }, advice),
    h("div", { class: "cropping" }, board,
      h("div", { class: "stack" }, h("h3", null, "Preview"), preview.element, crossed,
        h("div", { class: "row" },
          button(icon("left"), () => turn(1), { "aria-label": "Rotate left", title: "Rotate left" }),
          button(icon("right"), () => turn(3), { "aria-label": "Rotate right", title: "Rotate right" }),
          button("Whole picture", () => place(WHOLE), { class: "link" })))),
    h("div", { class: "row end" }, button("Cancel", () => dialog.close()), accept),
  ), { kind: "medium" });
}
