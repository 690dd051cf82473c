// The paper side of the page: the welcome, or one painting's card with its buttons.

import { byId, fill } from "../common/dom.js";
import { titleOf } from "../common/tile.js";
import { cardView } from "./card.js";
import { keepingFocus } from "./focus.js";
import { offerLanguages, write } from "./i18n.js";
import { isKept } from "./kept.js";
import { server } from "./service.js";
import { visitorLanguage } from "./settings.js";

const [card, contents, tools, keep, share] = ["card", "card-contents", "tools", "keep", "share"].map(byId);
let drawn = null; // {painting, state}

export const current = () => drawn?.painting;

/** `presence` is the word for whether the painting is in view. */
export function show(painting, presence) {
  write(byId("presence"), presence);
  card.classList.toggle("past", presence === "lastSeen");
  keep.setAttribute("aria-pressed", isKept(painting.code));
  share.hidden = !server.public; // elsewhere a link would open nothing
  const options = { language: visitorLanguage(), original: server.language };
  const state = JSON.stringify([painting, options]);
  if (state === drawn?.state) return;
  keepingFocus(() => fill(contents, cardView(painting, { ...options, tools })));
  card.hidden = false;
  byId("welcome").hidden = true;
  offerLanguages(painting.languages);
  if (painting.id !== drawn?.painting.id) {
    const announcement = byId("announcement");
    announcement.lang = contents.querySelector("h2").lang;
    announcement.textContent = [titleOf(painting), painting.artist].filter(Boolean).join(", ");
    byId("reading").scrollTo(0, 0);
    scrollTo(0, 0);
  }
  drawn = { painting, state };
}

export function hide() {
  if (!drawn) return;
  drawn = null;
  keepingFocus(() => {
    card.append(tools);
    card.hidden = true;
    fill(contents);
  });
  fill(byId("announcement"));
  byId("welcome").hidden = false;
}

export const focus = () => contents.querySelector("h2").focus({ preventScroll: true });

export const openDetail = (index) => contents.querySelectorAll(".details button")[index]?.click();
