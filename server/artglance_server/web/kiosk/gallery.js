// Browsing and searching the room's paintings.

import { byId, debounced } from "../common/dom.js";
import { keepingFocus } from "./focus.js";
import { roomName, say, write } from "./i18n.js";
import { list } from "./service.js";
import { ownRoom } from "./settings.js";
import { showTiles } from "./tiles.js";
import { choose } from "./viewing.js";

const PAGE = 48;

const [dialog, search, tiles, more] = ["gallery", "search", "gallery-list", "more"].map(byId);
let paintings = [];
let latest = 0;

export function open() {
  byId("gallery-title").textContent = ownRoom() ? roomName(ownRoom()) : say("collection");
  search.value = "";
  search.placeholder = say("search");
  show([], 0, null);
  dialog.showModal();
  startOver();
}

/** Fetches again as many as are listed. */
export const refresh = () => dialog.open && load([], paintings.length);

// After a failure, the page's loop calls `refresh` until it works.
const startOver = () => load([], PAGE).catch(() => {});

/** Adds pages to `found` until it has `wanted` paintings, and shows them. */
async function load(found, wanted) {
  const request = ++latest;
  const words = search.value.trim();
  let page;
  do {
    page = await list(words, found.length, PAGE).catch((error) => {
      write(byId("gallery-status"), "away");
      throw error;
    });
    if (request !== latest) return;
    found = [...found, ...page.items];
  } while (page.items.length === PAGE && found.length < wanted);
  show(found, words ? 0 : page.total, found.length ? null : "nothingFound");
}

function show(found, total, status) {
  paintings = found;
  write(byId("gallery-status"), status);
  showTiles(tiles, paintings, { onChoose: pick });
  keepingFocus(() => (more.hidden = paintings.length >= total));
}

function pick(painting) {
  dialog.close();
  choose(painting);
}

search.addEventListener("input", debounced(startOver, 150));
more.addEventListener("click", () => {
  const first = paintings.length;
  load(paintings, first + PAGE).then(() => tiles.children[first]?.firstChild.focus(), () => {});
});
