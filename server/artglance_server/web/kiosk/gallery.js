// Browsing and searching the room's paintings.

import { byId, debounced, fill, h } from "../common/dom.js";
import { tile } from "../common/tile.js";
import { list } from "./service.js";
import { settings } from "./settings.js";
import { choose } from "./visit.js";
import { roomName, say, write } from "./i18n.js";

const PAGE = 48;

const [dialog, search, tiles, more] = ["gallery", "search", "gallery-list", "more"].map(byId);
let latest = 0;

export function open() {
  byId("gallery-title").textContent = settings.room ? roomName(settings.room) : say("collection");
  search.value = "";
  search.placeholder = say("search");
  fill(tiles);
  dialog.showModal();
  load(0);
}

export const close = () => dialog.close();

async function load(offset) {
  const request = ++latest;
  const words = search.value.trim();
  const page = await list(words, offset, PAGE).catch(() => null);
  if (request !== latest) return;
  write(byId("gallery-status"), !page ? "away" : page.items.length ? null : "nothingFound");
  if (!page) return;
  if (!offset) fill(tiles);
  tiles.append(...page.items.map((painting) => h("li", null, tile(painting, () => {
    close();
    choose(painting, page.again);
  }))));
  if (offset) tiles.children[offset]?.firstChild.focus();
  more.hidden = Boolean(words) || tiles.children.length >= page.total;
}

search.addEventListener("input", debounced(() => load(0), 150));
more.addEventListener("click", () => load(tiles.children.length));
byId("gallery-close").addEventListener("click", close);
