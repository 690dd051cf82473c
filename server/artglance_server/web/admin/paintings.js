// The catalogue: a searchable grid, one page at a time so that its size does not matter.

import { button, debounced, fill, h, option } from "../common/dom.js";
import { tile, titleOf } from "../common/tile.js";
import { edit } from "./editor.js";
import { acceptDrops, fileButton } from "./files.js";
import { Selection } from "./selection.js";
import { call } from "./session.js";
import { upload } from "./upload.js";
import { action, badge, heading, notify, number, plural, rating, WEAK_RATING } from "./widgets.js";

const PAGE = 60;
const SHOWING = {
  "All paintings": {},
  "Not hidden": { hidden: false },
  Hidden: { hidden: true },
  "Weak references": { max_rating: WEAK_RATING },
  "Possible duplicates": { lookalikes: true },
};
const SORTS = { changed: "Latest first", title: "By title", artist: "By artist", room: "By room", id: "By id" };

// Kept while the curator visits other views.
const state = { q: "", room: "", showing: "All paintings", sort: "changed", offset: 0 };

const filters = () => ({ q: state.q.trim(), room: state.room, sort: state.sort, ...SHOWING[state.showing] });

/** Paintings that spell the search exactly come first; near misses fill what room is left. */
async function fetchPage() {
  const query = filters();
  const page = await call("GET", "/paintings", { query: { ...query, offset: state.offset, limit: PAGE } });
  if (!query.q || page.total >= PAGE) return page;
  const near = await call("GET", "/search", { query: { q: query.q, all: true, limit: PAGE - page.total } });
  const ids = near.items.map(({ id }) => id).filter((id) => !page.items.some((p) => p.id === id));
  if (!ids.length) return page;
  const allowed = await call("GET", "/paintings", { query: { ...query, q: null, id: ids, limit: PAGE } });
  const items = [...page.items, ...allowed.items.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id))];
  return { ...page, items, total: items.length };
}

async function everyId(page) {
  if (page.total === page.items.length) return page.items.map(({ id }) => id);
  const ids = [];
  for (let offset = 0; offset < page.total; offset += 500) {
    const { items } = await call("GET", "/paintings", { query: { ...filters(), sort: "id", offset, limit: 500 } });
    ids.push(...items.map(({ id }) => id));
  }
  return ids;
}

export const paintingCell = (painting, checkbox) =>
  h("li", { class: painting.hidden ? "cell concealed" : "cell", "data-id": painting.id },
    checkbox,
    tile(painting, action(() => edit(painting.id))),
    h("p", { class: "marks" },
      rating(painting.rating),
      h("span", { class: "where" }, [painting.id, painting.room].filter(Boolean).join(" · "))),
    h("p", { class: "marks" },
      painting.hidden && badge("Hidden"),
      painting.lookalikes.length > 0 && badge("Possible duplicate", "warning")));

const firstSteps = (addFiles) =>
  h("section", { class: "sheet stack first-steps" },
    h("h2", null, "Hang your first painting"),
    h("ol", null,
      h("li", null, h("h3", null, "Add pictures"),
        h("p", null, "Drop images or a folder on this page. Each becomes a painting, named after its file. A straight picture without the frame works best."),
        fileButton("Choose images", addFiles, { class: "primary" })),
      h("li", null, h("h3", null, "Try a photo"),
        h("p", null, "Photograph one on the wall and ", h("a", { href: "#/try" }, "see it recognized"), ".")),
      h("li", null, h("h3", null, "Pair a kiosk"),
        h("p", null, "Scan ", h("a", { href: "#/devices" }, "a QR code"), " with a tablet, and visitors can begin."))),
    h("p", { class: "muted" }, "If your catalogue is in a spreadsheet, run ", h("code", null, "artglance import catalogue.csv"), " on the server."));

export async function paintingsView(root) {
  const grid = h("ul", { class: "tiles" });
  const count = h("p", { class: "muted", role: "status" });
  const pager = h("div", { class: "row pager" });
  const selection = new Selection(grid);
  const addFiles = (files) => upload(files, state.room);
  let page;
  let latest = 0;

  const change = (changes) => {
    Object.assign(state, { offset: 0 }, changes);
    // Paintings that the curator can no longer see must not be changed unawares.
    if (!("offset" in changes || "sort" in changes)) selection.set([]);
    return load().catch((error) => notify(error.message, true));
  };
  const menu = (name, label, choices) =>
    h("select", { "aria-label": label, onchange: (event) => change({ [name]: event.target.value }) },
      Object.entries(choices).map(([value, text]) => option(value, text, state[name])));
  const search = h("input", {
    type: "search", value: state.q, maxlength: 200, "aria-label": "Search", placeholder: "Search by title, artist or id",
    oninput: debounced(() => change({ q: search.value }), 150),
  });
  const roomMenu = menu("room", "Room", {});
  const catalogue = h("div", null,
    h("div", { class: "toolbar" }, search, roomMenu,
      menu("showing", "Show", Object.fromEntries(Object.keys(SHOWING).map((name) => [name, name]))),
      menu("sort", "Order", SORTS)),
    h("div", { class: "row tally" }, count,
      button("Select all", action(async () => selection.set(await everyId(page))), { class: "link" })),
    grid, pager, selection.bar);
  const empty = firstSteps(addFiles);

  async function load() {
    const request = ++latest;
    const fetched = await fetchPage();
    if (request !== latest) return;
    if (state.offset && !fetched.items.length) return change({ offset: 0 });
    page = fetched;
    const focused = document.activeElement.closest(".cell")?.dataset.id;
    catalogue.hidden = !page.total && !state.q && !state.room && state.showing === "All paintings";
    empty.hidden = !catalogue.hidden;
    count.textContent = page.total ? plural(page.total, "painting") : "No painting fits this search.";
    count.nextSibling.hidden = !page.total;
    fill(grid, page.items.map((painting) =>
      paintingCell(painting, selection.checkbox(painting.id, `Select ${titleOf(painting)}`))));
    [...grid.children].find((cell) => cell.dataset.id === focused)?.querySelector("button").focus({ preventScroll: true });
    drawPager();
  }

  function drawPager() {
    const turn = (label, offset) => button(label, async () => {
      await change({ offset });
      root.querySelector("h1").focus();
    }, { disabled: offset < 0 || offset >= page.total });
    fill(pager, page.total > PAGE && [
      turn("Previous", state.offset - PAGE),
      h("span", null, `Page ${number(state.offset / PAGE + 1)} of ${number(Math.ceil(page.total / PAGE))}`),
      turn("Next", state.offset + PAGE),
    ]);
  }

  async function refresh() {
    const { rooms } = await call("GET", "/rooms", { query: { all: true } });
    if (!rooms.some(({ name }) => name === state.room)) state.room = "";
    fill(roomMenu, option("", "All rooms"),
      rooms.map(({ name, paintings }) => option(name, `${name} (${number(paintings)})`, state.room)));
    selection.rooms = rooms;
    await load();
  }

  await refresh();
  fill(acceptDrops(root, addFiles),
    heading("Paintings",
      h("span", { class: "muted wide-only" }, "Drop images anywhere, or"),
      fileButton("Add paintings", addFiles, { class: "primary" })),
    empty, catalogue);
  return refresh;
}
