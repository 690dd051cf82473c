// The paintings ticked in the grid, and the bar that moves or hides them together.

import { button, fill, h } from "../common/dom.js";
import { announceChange, call } from "./session.js";
import { action, field, notify, number, openDialog, plural, roomInput } from "./widgets.js";

// Well within what the server takes in one request.
const IDS_AT_ONCE = 1000;

export class Selection {
  rooms = [];
  #ids = new Set();
  #grid;
  #lastTicked = null;
  #count = h("p", { role: "status" });
  bar = h("div", { class: "row selection", role: "group", "aria-label": "Selected paintings", hidden: true },
    this.#count,
    button("Move to room", () => this.#askForRoom()),
    button("Hide", action(() => this.#apply({ hidden: true }, "Hid"))),
    button("Show", action(() => this.#apply({ hidden: false }, "Showing"))),
    button("Clear", () => this.set([])));

  constructor(grid) {
    this.#grid = grid;
  }

  set(ids) {
    this.#ids = new Set(ids);
    for (const box of this.#boxes()) box.checked = this.#ids.has(box.value);
    this.bar.hidden = !this.#ids.size;
    fill(this.#count, `${number(this.#ids.size)} selected`);
  }

  checkbox(id, label) {
    return h("input", {
      type: "checkbox", value: id, checked: this.#ids.has(id), "aria-label": label,
      onclick: (event) => this.#tick(event),
    });
  }

  #boxes = () => [...this.#grid.querySelectorAll("input")];

  /** With Shift held, everything since the last tick follows. */
  #tick({ target, shiftKey }) {
    const boxes = this.#boxes();
    const from = shiftKey && boxes.includes(this.#lastTicked) ? this.#lastTicked : target;
    const ends = [boxes.indexOf(from), boxes.indexOf(target)];
    for (const box of boxes.slice(Math.min(...ends), Math.max(...ends) + 1)) {
      this.#ids[target.checked ? "add" : "delete"](box.value);
    }
    this.#lastTicked = target;
    this.set(this.#ids);
  }

  #askForRoom() {
    const move = action(async ({ target }) => {
      await this.#apply({ room: target.elements.room.value }, "Moved", () => dialog.close());
    });
    const dialog = openDialog(`Move ${plural(this.#ids.size, "painting")}`,
      h("form", { class: "stack", onsubmit: move },
        field("Room", roomInput(this.rooms, { autofocus: true, required: true })),
        h("div", { class: "row end" }, h("button", { class: "primary" }, "Move"))));
  }

  async #apply(changes, verb, onDone) {
    const ids = [...this.#ids];
    try {
      for (let start = 0; start < ids.length; start += IDS_AT_ONCE) {
        await call("PATCH", "/paintings", { json: { ids: ids.slice(start, start + IDS_AT_ONCE), changes } });
      }
    } finally {
      announceChange();
    }
    onDone?.();
    this.set([]);
    notify(`${verb} ${plural(ids.length, "painting")}.`);
  }
}
