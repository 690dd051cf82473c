// "My visit": the list of kept works, and taking it home.

import { button, byId, fill } from "../common/dom.js";
import { titleOf } from "../common/tile.js";
import { keepingFocus } from "./focus.js";
import { say, write } from "./i18n.js";
import { icon } from "./icons.js";
import { drop, isFull, isKept, keep, keptCodes } from "./kept.js";
import { visitLink } from "./links.js";
import { cardsByCode, qrCode, server } from "./service.js";
import { isKiosk } from "./settings.js";
import { share } from "./sharing.js";
import { showTiles } from "./tiles.js";
import * as viewing from "./viewing.js";

const [dialog, list, status, handOver] = ["visit", "visit-list", "visit-status", "hand-over"].map(byId);
let latest = 0;

export function open() {
  show([], null);
  dialog.showModal();
  refresh().catch(() => {}); // the page's loop tries again
}

export function toggle({ code }) {
  if (isKept(code)) drop(code);
  else if (isFull()) open();
  else keep([code]);
  showCount();
}

export function showCount() {
  fill(byId("kept-count"), keptCodes().length || null);
  viewing.draw();
}

export async function refresh() {
  if (!dialog.open) return;
  const request = ++latest;
  try {
    const paintings = await cardsByCode(keptCodes());
    const handsOver = isKiosk() && server.public && paintings.length > 0;
    const picture = handsOver && (await qrCode(visitLink(paintings.map(({ code }) => code))));
    if (request !== latest) return;
    show(paintings, picture);
    const someGone = paintings.length < keptCodes().length;
    write(status, isFull() ? "visitFull" : someGone ? "someNotOnView" : paintings.length ? null : "visitEmpty");
  } catch (error) {
    write(status, "away");
    throw error;
  }
}

function show(paintings, picture) {
  write(status, null);
  showTiles(list, paintings, { onChoose: pick, beside: remover });
  handOver.hidden = !picture;
  if (picture) handOver.querySelector("img").src = picture;
  keepingFocus(() => (byId("share-visit").hidden = isKiosk() || !paintings.length));
  byId("visit-note").hidden = !paintings.length;
  write(byId("visit-note"), isKiosk() ? "forgottenSoon" : "keptHere");
}

function pick(painting) {
  dialog.close();
  viewing.choose(painting);
}

function remover(painting) {
  const remove = () => {
    drop(painting.code);
    showCount();
    refresh().catch(() => {});
  };
  return button(icon("close"), remove, { class: "bare remove", "aria-label": `${say("remove")}: ${titleOf(painting)}` });
}

byId("share-visit").addEventListener("click", () => share(say("myVisit"), visitLink(keptCodes())));
