// The paintings ticked in the grid, and the bar that moves, hides or deletes them together.

import { button, fill, h } from "../common/dom.js";
import { printLabels } from "./labels.js";
import { roomInput } from "./rooms.js";
import { announceChange, write } from "./session.js";
import { done } from "./undo.js";
import { action, field, notify, number, openDialog, plural } from "./widgets.js";

// What the server takes in one request.
const IDS_AT_ONCE = 10_000;

export class Selection {
  rooms = [];
  #ids = new Set();
  #grid;
  #reload;
  #lastTicked = null;
  #count = h("p", { role: "status" });
  bar = h("div", { class: "row selection", role: "group", "aria-label": "Selected paintings", hidden: true },
    this.#count,
    button("Move to room", () => this.#askForRoom()),
    button("Hide", action(() => this.#edit({ hidden: true }, "Hid"))),
    button("Show", action(() => this.#edit({ hidden: false }, "Showing"))),
    button("Print labels", action(async () => (await this.#reload(), this.ids.length && printLabels(this.ids)))),
    button("Delete", action(() => this.#apply((ids) => write("POST", "/deleted", { json: { ids } }), "Deleted"))),
    button("Clear", () => this.set([])));

  /** `reload()` brings the grid up to date, and unticks what has left it. */
  constructor(grid, reload) {
    this.#grid = grid;
    this.#reload = reload;
  }

  get ids() {
    return [...this.#ids];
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
      await this.#edit({ room: target.elements.room.value }, "Moved", () => dialog.close());
    });
    const dialog = openDialog(`Move ${plural(this.#ids.size, "painting")}`,
      h("form", { class: "stack", onsubmit: move },
        field("Room", roomInput(this.rooms, { autofocus: true, required: true })),
        h("div", { class: "row end" }, h("button", { class: "primary" }, "Move"))));
  }

  #edit(changes, verb, onDone) {
    return this.#apply((ids) => write("PATCH", "/paintings", { json: { ids, changes, skip_missing: true } }), verb, onDone);
  }

  async #apply(send, verb, onDone) {
    const ticked = this.#ids.size;
    await this.#reload(); // a colleague may have moved or deleted some
    const { ids } = this;
    const changes = [];
    try {
      for (let start = 0; start < ids.length; start += IDS_AT_ONCE) changes.push((await send(ids.slice(start, start + IDS_AT_ONCE))).change);
    } catch (error) {
      announceChange();
      throw error;
    }
    onDone?.();
    this.set([]);
    if (!ids.length) return notify("Nothing was changed: what you selected has left this list.", true);
    const left = ids.length < ticked ? ` ${number(ticked - ids.length)} had left this list, and stayed unchanged.` : "";
    done(`${verb} ${plural(ids.length, "painting")}.${left}`, ...changes);
  }
}
