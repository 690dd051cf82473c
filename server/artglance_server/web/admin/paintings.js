// The catalogue: a searchable grid, one page at a time so that its size does not matter.

import { button, debounced, fill, h, option } from "../common/dom.js";
import { tile, titleOf } from "../common/tile.js";
import { edit } from "./editor.js";
import { acceptDrops, fileButton } from "./files.js";
import { among, everyFit, fetchPage, PAGE } from "./results.js";
import { fetchRooms } from "./rooms.js";
import { Selection } from "./selection.js";
import { upload } from "./upload.js";
import { action, badge, day, heading, notify, number, plural, rating, WEAK_RATING } from "./widgets.js";

const SHOWING = {
  "All paintings": {},
  "On view": { status: "on_view" },
  "Not yet on view": { status: "upcoming" },
  "No longer on view": { status: "ended" },
  Hidden: { status: "hidden" },
  "Weak references": { max_rating: WEAK_RATING },
  "Possible duplicates": { lookalikes: true },
};
const SORTS = { changed: "Latest first", title: "By title", artist: "By artist", room: "By room", id: "By id" };
// The server trims this to the blank room. A blank value would not be sent at all.
const NO_ROOM = " ";

// The filters last as long as the tab: through other views, and a reload.
const KEPT_AS = "artglance.filters.1";
const UNFILTERED = { q: "", room: "", showing: "All paintings", sort: "changed", offset: 0 };

const statusBadge = ({ status, show_from, show_until }) =>
  (status === "hidden" && badge("Hidden")) ||
  (status === "upcoming" && badge(`Starts ${day(show_from)}`)) ||
  (status === "ended" && badge(`Ended ${day(show_until)}`));

export const paintingCell = (painting, checkbox, isNear) =>
  h("li", { class: painting.status === "on_view" ? "cell" : "cell concealed", "data-id": painting.id },
    checkbox,
    tile(painting, action(() => edit(painting.id))),
    h("p", { class: "marks" },
      rating(painting.rating),
      h("span", { class: "where" }, [painting.id, painting.room].filter(Boolean).join(" · "))),
    h("p", { class: "marks" },
      isNear && badge("Near miss", "outlined"),
      statusBadge(painting),
      painting.indexed_as.shape === "round" && badge("In the round"),
      !painting.references.length && badge("No picture", "warning"),
      painting.lookalikes.length > 0 && badge("Possible duplicate", "warning")));

function tally({ items, total, isNear }) {
  if (!total) return "No painting fits this search.";
  const near = items.filter(isNear).length;
  if (!near) return plural(total, "painting");
  if (total > items.length) return `${plural(total, "painting")}, near misses included`;
  return `${near < total ? plural(total - near, "painting") : "No exact match"}, and ${number(near)} near ${near === 1 ? "miss" : "misses"}`;
}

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
  const state = { ...UNFILTERED, ...JSON.parse(sessionStorage.getItem(KEPT_AS)) };
  const filters = () => ({ q: state.q.trim(), room: state.room, sort: state.sort, ...SHOWING[state.showing] });
  const selection = new Selection(grid, refresh);
  const addFiles = (files) => upload(files, state.room.trim());
  let page;
  let latest = 0;
  let loading;
  const load = () => (loading = drawPage());

  const change = (changes) => {
    Object.assign(state, { offset: 0 }, changes);
    sessionStorage.setItem(KEPT_AS, JSON.stringify(state));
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
  const selectAll = action(async () => {
    await loading?.catch(load); // or it would take the results of the search before
    selection.set(await everyFit(page, filters()));
  });
  const roomMenu = menu("room", "Room", {});
  const catalogue = h("div", null,
    h("div", { class: "toolbar" }, search, roomMenu,
      menu("showing", "Show", Object.fromEntries(Object.keys(SHOWING).map((name) => [name, name]))),
      menu("sort", "Order", SORTS)),
    h("div", { class: "row tally" }, count,
      button("Select all", selectAll, { class: "link" })),
    grid, pager, selection.bar);
  const empty = firstSteps(addFiles);

  async function drawPage() {
    const request = ++latest;
    const fetched = await fetchPage(filters(), state.offset);
    if (request !== latest) return loading;
    if (state.offset && !fetched.items.length) return change({ offset: 0 });
    page = fetched;
    const focused = document.activeElement.closest(".cell")?.dataset.id;
    catalogue.hidden = !page.total && !state.q && !state.room && state.showing === "All paintings";
    empty.hidden = !catalogue.hidden;
    count.textContent = tally(page);
    count.nextSibling.hidden = page.total <= PAGE && page.items.every(page.isNear);
    fill(grid, page.items.map((painting) =>
      paintingCell(painting, selection.checkbox(painting.id, `Select ${titleOf(painting)}`), page.isNear(painting))));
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
    const rooms = await fetchRooms();
    // An emptied room stays chosen, or the list would widen beneath a selection.
    const emptied = state.room.trim() && !rooms.some(({ name }) => name === state.room) ? [{ name: state.room, paintings: 0 }] : [];
    fill(roomMenu, option("", "All rooms"), option(NO_ROOM, "No room", state.room),
      [...rooms, ...emptied].map(({ name, paintings }) => option(name, `${name} (${number(paintings)})`, state.room)));
    selection.rooms = rooms;
    await load();
    await untickDeparted();
  }

  async function untickDeparted() {
    const elsewhere = selection.ids.filter((id) => !page.items.some((painting) => painting.id === id));
    const departed = new Set(elsewhere);
    for (const { id } of await among(elsewhere, filters())) departed.delete(id);
    selection.set(selection.ids.filter((id) => !departed.has(id)));
  }

  await refresh();
  fill(acceptDrops(root, addFiles),
    heading("Paintings",
      h("span", { class: "muted wide-only" }, "Drop images anywhere, or"),
      fileButton("Add paintings", addFiles, { class: "primary" })),
    empty, catalogue);
  return refresh;
}
