// A search box for choosing one painting of the catalogue.

import { debounced, fill, h } from "../common/dom.js";
import { call } from "./session.js";
import { field, notify } from "./widgets.js";

const MOST = 4;

/** `item(painting)` makes each result's list item, or leaves it out. `first` are shown until something is typed. */
export function finder(label, item, first = []) {
  const found = h("ul", { class: "candidates" }, first.map(item));
  async function find() {
    const q = input.value.trim();
    const { items } = q ? await call("GET", "/search", { query: { q, all: true, limit: MOST } }) : { items: first };
    if (q !== input.value.trim()) return;
    const shown = items.map(item).filter(Boolean);
    fill(found, shown, q && !shown.length && h("li", { class: "muted" }, "No painting fits this search."));
  }
  const input = h("input", {
    type: "search", maxlength: 200, placeholder: "Title, artist or id",
    oninput: debounced(() => find().catch((error) => notify(error.message, true)), 150),
  });
  return [field(label, input), found];
}
