// A list that grows by a page at a time.

import { button, fill, h } from "../common/dom.js";
import { call } from "./session.js";
import { action } from "./widgets.js";

const PAGE = 30;
const LARGEST_PAGE = 500;

/** Returns the element and `load()`, which reads again as many items as are shown. */
export function growingList({ path, query, kind, item, whenEmpty }) {
  const list = h("ol", { class: kind });
  const empty = h("p", { class: "muted", hidden: true }, whenEmpty);
  let latest = 0;

  async function read(offset, limit) {
    const request = ++latest;
    const { items, total } = await call("GET", path, { query: { ...query, offset, limit } });
    if (request !== latest) return;
    fill(list, [...list.children].slice(0, offset), items.map(item));
    more.hidden = list.children.length >= total;
    empty.hidden = total > 0;
  }
  const more = button("Show more", action(() => read(list.children.length, PAGE)));
  return {
    element: h("div", { class: "stack" }, list, empty, h("div", null, more)),
    load: () => read(0, Math.min(LARGEST_PAGE, Math.max(PAGE, list.children.length))),
  };
}
